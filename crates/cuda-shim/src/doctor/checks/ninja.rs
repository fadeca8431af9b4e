//! ninja, without which PyTorch compiles nothing at run time.

use crate::doctor::{DoctorContext, Finding, FindingCode, Severity};
use crate::resolve::python_hook::ninja_folders;

pub fn check(doctor: &DoctorContext) -> Vec<Finding> {
    let Some(prefix) = doctor.prefix.filter(|prefix| prefix.torch_cuda().is_some()) else { return Vec::new() };
    let compiles = doctor.has_aim || doctor.toolkit().is_some_and(|toolkit| toolkit.nvcc.is_some());
    let program = doctor.host.platform().program("ninja");
    let mut folders = ninja_folders(prefix).into_iter().chain(doctor.host.folders("PATH"));
    // Only the Python hook puts a fetched ninja on PATH.
    if !compiles || doctor.effective.options.no_python_hook || folders.any(|folder| folder.join(&program).is_file()) {
        return Vec::new();
    }
    let message = "PyTorch's cpp_extension.load needs ninja, and there is none";
    vec![
        Finding::new(FindingCode::MissingNinja, Severity::Warning, message)
            .remedy(doctor.installer().provide_tool("ninja")),
    ]
}
