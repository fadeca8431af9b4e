//! Commands that several findings offer.

use camino::Utf8Path;
use cuda_shim_detect::model::arch::ArchSpec;
use cuda_shim_detect::remedy::quoted;
use cuda_shim_detect::{Host, Toolkit, Version};
use cuda_shim_render::LibraryPath;

use super::DoctorContext;
use crate::cli::report;

impl DoctorContext<'_> {
    /// The command that gives this shell the chosen toolkit's variables.
    pub fn activate(&self) -> String {
        match self.prefix {
            // Activating an environment that is active already may do nothing.
            Some(prefix) if self.effective.repeats_install && !self.builds_here() => {
                report::activation(self.host, prefix)
            }
            prefix => report::evaluation(prefix),
        }
    }

    /// The `install` command with the present choices, since `install` itself remembers none.
    pub fn install_again(&self) -> String {
        self.install_for(self.effective.options.arch.as_ref())
    }

    /// The same, but for other architectures.
    pub fn install_for(&self, arch: Option<&ArchSpec>) -> String {
        let (request, options) = (&self.effective.request, &self.effective.options);
        let addon = |name: &str| request.addons.get(name).map(ToString::to_string);
        let flags = [
            ("prefix", self.prefix.map(|prefix| prefix.path.to_string())),
            ("cuda", request.cuda.as_ref().map(ToString::to_string)),
            ("cudnn", addon("cudnn")),
            ("nccl", addon("nccl")),
            ("require", (!request.require.is_empty()).then(|| request.require.join(","))),
            ("target", request.target.map(|target| target.to_string())),
            ("arch", arch.map(ToString::to_string)),
            ("library-path", (options.library_path != LibraryPath::Auto).then(|| options.library_path.to_string())),
        ];
        let flags = flags.into_iter().filter_map(|(name, value)| Some(format!(" --{name} {}", quoted(&value?))));
        let last = if options.toolchain_file { "" } else { " --no-toolchain-file" };
        format!("cuda-shim install{}{last}", flags.collect::<String>())
    }

    /// The command that adds a component to the chosen toolkit.
    pub fn add_component(&self, component: &str) -> String {
        let toolkit = self.toolkit();
        self.advisor.install(&[component], toolkit.map(|it| &it.version), toolkit.map(|it| &it.source))
    }

    /// The command that puts back the files that a component of `toolkit` has lost.
    pub fn reinstall_component(&self, toolkit: &Toolkit, component: &str) -> String {
        self.advisor.mending(&toolkit.source).install(&[component], Some(&toolkit.version), Some(&toolkit.source))
    }

    /// The command that installs another release of the toolkit, in the way that the chosen one was installed.
    pub fn switch_to(&self, release: &Version) -> String {
        let source = self.toolkit().map(|toolkit| &toolkit.source);
        self.advisor.install(&["nvcc", "cudart"], Some(release), source)
    }
}

/// The command that takes a folder out of a list such as `LD_LIBRARY_PATH`.
pub fn without_folder(host: &Host, name: &str, folder: &Utf8Path) -> String {
    let elements = host.variable(name).unwrap_or_default().split(':');
    let kept: Vec<&str> = elements.filter(|element| !element.is_empty() && host.absolute(element) != folder).collect();
    if kept.is_empty() { format!("unset {name}") } else { format!("export {name}={}", quoted(&kept.join(":"))) }
}
