//! The wheels that give a package its libraries where the toolkit is of another major.
//!
//! These are always wheels, since a conda environment holds one `cuda-version`. They name no `cuda-toolkit`, whose one
//! version is the toolkit's.

use super::{Installer, Package, Remedy, Step, add_packages, managers, wheels};
use crate::locate::records::{UNIFIED_WHEELS, wheel_name};
use crate::machine::distributions::{self, Distribution};
use crate::needs::CudaLibrary;

impl Installer<'_> {
    /// The remedy that installs `libraries` for CUDA `major`, beside the toolkit. `None` if one of them has no wheel.
    pub fn provide_second_major(&self, libraries: &[&CudaLibrary], major: u32) -> Option<Remedy> {
        let prefix = self.prefix.filter(|_| super::known_releases().any(|release| release.major() == major))?;
        let installed = distributions::installed(prefix);
        let (mut add, mut rewrite) = (Vec::new(), Vec::new());
        for library in libraries {
            let name = wheel_name(&library.component.packages, library.is_addon(), major)?;
            match installed.iter().find(|wheel| wheel.name == name).filter(|wheel| has_abi(wheel, library)) {
                Some(wheel) => add_packages(&mut rewrite, [wheels::at_installed_version(wheel)]),
                None => add_packages(&mut add, [Package::new(name, specifier(library, major))]),
            }
        }
        let manager = managers::for_wheels(self.host, prefix);
        let mut remedy = Remedy::default();
        remedy.add(Step::Install {
            manager: manager.clone(),
            packages: add,
            keep: wheels::pinning_packages(&installed),
        });
        remedy.add(Step::Reinstall { manager, packages: rewrite });
        Some(remedy)
    }
}

fn has_abi(wheel: &Distribution, library: &CudaLibrary) -> bool {
    library.wheel_versions().zip(wheel.release()).is_none_or(|(versions, release)| versions.accepts(&release))
}

/// A wheel's version starts as its library's SONAME does. A toolkit's wheel with `-cu12` in its name needs no bound.
fn specifier(library: &CudaLibrary, major: u32) -> String {
    let is_bounded = library.is_addon() || major >= UNIFIED_WHEELS;
    if is_bounded { library.wheel_versions().map(|it| it.specifier()).unwrap_or_default() } else { String::new() }
}
