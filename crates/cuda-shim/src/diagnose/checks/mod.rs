//! One file per family of checks. None writes anything.

mod build_folder;
mod components;
mod driver;
mod driver_path;
pub mod files;
mod headers;
mod host_compiler;
mod libraries;
mod variables;

use super::{DoctorContext, Finding};

/// Every finding, with causes before what they lead to.
pub fn all(doctor: &DoctorContext) -> Vec<Finding> {
    let families = [
        components::check,
        variables::check,
        headers::check,
        libraries::check,
        host_compiler::check,
        driver::check,
        files::check,
        build_folder::check,
    ];
    families.into_iter().flat_map(|check| check(doctor)).collect()
}
