//! conda-build and rattler-build: the tools are in `BUILD_PREFIX`, and the target's libraries in `PREFIX`.

use camino::{Utf8Path, Utf8PathBuf};

use super::{Install, conda};
use crate::locate::Context;
use crate::machine::{real_path, same_file};
use crate::{Host, Platform};

/// The prefix that the package under construction is collected from, during a conda build.
pub fn package_prefix(host: &Host) -> Option<Utf8PathBuf> {
    // A package's tests run with `CONDA_BUILD` set too, in an ordinary environment.
    host.variable("CONDA_BUILD").filter(|_| host.variable("CONDA_BUILD_STATE") != Some("TEST"))?;
    host.variable("BUILD_PREFIX")?;
    real_path(&host.absolute(host.variable("PREFIX")?)).ok()
}

/// The platform that the package is for.
pub(crate) fn target(host: &Host) -> Option<Platform> {
    package_prefix(host)?;
    host.variable("target_platform")?.parse().ok()
}

/// The two prefixes as one install, if `prefix` is a build's.
pub(crate) fn installs(context: &Context, prefix: &Utf8Path) -> Option<Vec<Install>> {
    let libraries = package_prefix(context.host)?;
    let tools = real_path(&context.host.absolute(context.host.variable("BUILD_PREFIX")?)).ok()?;
    [&tools, &libraries].iter().any(|own| same_file(own, prefix)).then(|| conda::packages(context, &tools, &libraries))
}
