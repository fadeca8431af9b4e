//! One file per family of checks. None writes anything.

pub mod architectures;
pub mod build_folder;
mod components;
pub mod driver;
mod driver_path;
pub mod files;
mod gpu_code;
mod headers;
pub mod host_compiler;
pub mod libraries;
mod ninja;
mod package_builds;
mod package_surroundings;
pub mod packages;
mod preloads;
mod sublibraries;
pub mod system_cuda;
mod variables;
pub mod wheels;

use super::{DoctorContext, Finding};

/// Every finding, with causes before what they lead to.
pub fn all(doctor: &DoctorContext) -> Vec<Finding> {
    let families = [
        wheels::check,
        packages::check,
        gpu_code::check,
        components::check,
        variables::check,
        system_cuda::check,
        architectures::check,
        headers::check,
        libraries::shadowed,
        libraries::missing_dependencies,
        sublibraries::check,
        preloads::check,
        host_compiler::check,
        ninja::check,
        driver::check,
        files::check,
        build_folder::check,
    ];
    families.into_iter().flat_map(|check| check(doctor)).collect()
}

/// The findings about what is installed, which is what `fix` can change.
pub fn of_environment(doctor: &DoctorContext) -> Vec<Finding> {
    let families = [
        wheels::check,
        packages::check,
        components::check,
        libraries::missing_dependencies,
        host_compiler::check,
        ninja::check,
    ];
    families.into_iter().flat_map(|check| check(doctor)).collect()
}
