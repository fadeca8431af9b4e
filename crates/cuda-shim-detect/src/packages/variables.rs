//! What the packages ask of activation's variables.

use std::rc::Rc;

use super::CudaPackage;
use crate::locate::package_files::ptxas_of_wheel;
use crate::machine::same_file;
use crate::{Prefix, Toolkit};

/// How activation differs for the sake of the prefix's packages.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PackageVariables {
    /// The variables that must not name the root, since a package would then take another ptxas than its own.
    pub left_out: Vec<String>,
    /// Whether a package finds libdevice only if `XLA_FLAGS` names the root.
    pub needs_xla_flag: bool,
}

impl PackageVariables {
    pub(super) fn of(prefix: &Prefix, packages: &[Rc<CudaPackage>], toolkit: &Toolkit) -> Self {
        let mut variables = Self::default();
        for package in packages {
            let Some((spec, major)) = package.spec.zip(package.major) else { continue };
            let is_toolkits_major = major == toolkit.version.major();
            let is_replaced = match ptxas_of_wheel(prefix, major) {
                Some(own) => toolkit.tool("bin/ptxas").is_none_or(|ptxas| !same_file(&ptxas, &own)),
                None => {
                    variables.needs_xla_flag |=
                        spec.needs_xla_flag && is_toolkits_major && toolkit.component("nvvm").is_some();
                    !is_toolkits_major
                }
            };
            if is_replaced {
                variables.left_out.extend(spec.takes_compiler_from.iter().cloned());
            }
        }
        variables
    }
}
