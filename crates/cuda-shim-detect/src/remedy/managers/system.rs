//! The distributions' package managers. cuda-shim prints their commands and never runs them.

use super::Manager;
use crate::formats::text;
use crate::remedy::{CommandLine, Package};
use crate::{Host, Version};

/// The CUDA release in the `nvidia-cuda-toolkit` package, by `ID` and `VERSION_ID`.
const OWN_CUDA: [(&str, &str, [u32; 2]); 4] =
    [("debian", "12", [11, 8]), ("debian", "13", [12, 4]), ("ubuntu", "22.04", [11, 5]), ("ubuntu", "24.04", [12, 0])];

/// A Linux distribution.
pub(in crate::remedy) struct Distribution {
    pub(in crate::remedy) manager: Manager,
    /// The CUDA release of its own packages, where that is known.
    pub(in crate::remedy) cuda: Option<Version>,
}

/// `None` on Windows.
pub(in crate::remedy) fn distribution(host: &Host) -> Option<Distribution> {
    if host.platform().is_windows() {
        return None;
    }
    let os_release = text::read(&host.system_path("/etc/os-release")).unwrap_or_default();
    let value = |key: &str| {
        let line = os_release.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix('='));
        line.unwrap_or_default().trim_matches(['"', '\''])
    };
    let is_like = |family: &str| value("ID") == family || value("ID_LIKE").split(' ').any(|like| like == family);
    let manager = if is_like("arch") || host.system_path("/etc/arch-release").exists() {
        Manager::Pacman
    } else if is_like("suse") {
        Manager::Zypper
    } else if is_like("fedora") || host.system_path("/etc/redhat-release").exists() {
        Manager::Dnf
    } else {
        Manager::Apt
    };
    let own = OWN_CUDA.into_iter().find(|(id, version, _)| (value("ID"), value("VERSION_ID")) == (*id, *version));
    Some(Distribution { manager, cuda: own.map(|(.., release)| Version::new(release)) })
}

pub(super) fn install(manager: &Manager, packages: &[Package]) -> CommandLine {
    let words = match manager {
        Manager::Dnf => ["dnf", "install"],
        Manager::Zypper => ["zypper", "install"],
        Manager::Pacman => ["pacman", "-S"],
        _ => ["apt", "install"],
    };
    CommandLine::new(["sudo"]).with(words).with(packages.iter().map(|package| spelled(manager, package)))
}

pub(super) fn reinstall(manager: &Manager, packages: &[Package]) -> CommandLine {
    match manager {
        Manager::Dnf => {
            CommandLine::new(["sudo", "dnf", "reinstall"]).with(packages.iter().map(|package| &package.name))
        }
        Manager::Zypper => install(manager, packages).with(["--force"]),
        Manager::Apt => install(manager, packages).with(["--reinstall"]),
        _ => install(manager, packages),
    }
}

/// apt and dnf match a version pattern, which for apt must not end in `*`. zypper has none, and takes the newest.
fn spelled(manager: &Manager, package: &Package) -> String {
    match manager {
        Manager::Apt => package.to_string(),
        Manager::Dnf => package.to_string().replace('=', "-"),
        _ => package.name.clone(),
    }
}
