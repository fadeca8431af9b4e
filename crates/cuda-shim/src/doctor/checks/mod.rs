//! One file per family of checks. None writes anything.

mod build_folder;
mod driver;
mod driver_path;
pub(super) mod files;
mod headers;
mod host_compiler;
mod libraries;
mod parts;
mod variables;

use super::{Finding, Patient};

/// Every finding, with causes before what they lead to.
pub fn all(patient: &Patient) -> Vec<Finding> {
    let families = [
        parts::check,
        variables::check,
        headers::check,
        libraries::check,
        host_compiler::check,
        driver::check,
        files::check,
        build_folder::check,
    ];
    families.into_iter().flat_map(|check| check(patient)).collect()
}
