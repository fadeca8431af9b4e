//! The facts that several checks share, each gathered once.

use std::cell::OnceCell;

use camino::Utf8PathBuf;
use cuda_shim_detect::machine::{Loader, same_file};
use cuda_shim_detect::packages::PackageNeeds;
use cuda_shim_detect::{DetectOptions, Detection, Host, Prefix, Toolkit, Version};
use cuda_shim_render::activation;
use cuda_shim_render::arch::Gpu;

use super::{Finding, Stage};
use crate::probe::compat::{self, CompatDriver};
use crate::probe::driver::Driver;
use crate::probe::gpus::DriverLibraries;
use crate::remedy::Installer;
use crate::resolve::context::CommandContext;
use crate::resolve::request::EffectiveRequest;
use crate::resolve::resolution::Resolution;
use crate::ui::failure::Failure;

pub struct DoctorContext<'a> {
    pub command: &'a CommandContext,
    pub host: &'a Host,
    pub prefix: Option<&'a Prefix>,
    pub effective: EffectiveRequest,
    pub detection: Detection,
    /// `None` where there is no toolkit, and an error where the recorded architectures no longer suit it.
    pub resolution: Option<Result<Resolution, Failure>>,
    /// The build folders to check.
    pub build_folders: Vec<Utf8PathBuf>,
    pub loader: Loader,
    pub driver_libraries: DriverLibraries,
    /// The driver's answer, or why the child process that asks it failed.
    pub driver: Result<Driver, String>,
    /// The prefix's compatibility driver, if it has one and this machine has a driver.
    pub compat: Option<CompatDriver>,
    /// Whether nothing is compiled here.
    pub runtime_only: bool,
    /// Whether this is for `fix`, which aims at a prefix that can compile.
    pub has_aim: bool,
    needs_without_resolution: OnceCell<Vec<PackageNeeds>>,
}

impl<'a> DoctorContext<'a> {
    /// `aim` names the components whose absence is a finding too.
    pub fn examine(
        command: &'a CommandContext,
        effective: EffectiveRequest,
        aim: Option<&[&str]>,
        runtime_only: bool,
    ) -> Self {
        let host = &command.host;
        let detection = command.detect_all(&effective, DetectOptions { aim, ..DetectOptions::default() });
        let resolve = |toolkit| Resolution::of(command, &effective, toolkit, detection.problems.clone());
        let resolution = detection.toolkit.clone().ok().map(resolve);
        let loader = Loader::new(host, host.platform());
        let driver_libraries = DriverLibraries::find(host, &loader);
        let driver = driver_libraries.ask(host, true);
        let trusted_prefix = command.prefix.as_ref().filter(|prefix| {
            compat::folder_in(&prefix.path).is_some_and(|it| command.trust.allows(&it.join("libcuda.so.1")))
        });
        let compat = trusted_prefix
            .zip(driver.as_ref().ok())
            .and_then(|(prefix, system)| CompatDriver::probe(&prefix.path, host, system));
        Self {
            driver,
            compat,
            prefix: command.prefix.as_ref(),
            build_folders: Vec::new(),
            has_aim: aim.is_some(),
            needs_without_resolution: OnceCell::new(),
            command,
            host,
            effective,
            detection,
            resolution,
            loader,
            driver_libraries,
            runtime_only,
        }
    }

    pub fn installer(&self) -> Installer<'_> {
        if self.runtime_only { self.run_time_installer() } else { self.build_installer() }
    }

    /// The installer for what only running needs, whose `fix` fetches no compiler.
    pub fn run_time_installer(&self) -> Installer<'_> {
        self.build_installer().with_flags(&["--runtime-only"])
    }

    fn build_installer(&self) -> Installer<'_> {
        Installer { driver: self.driver.as_ref().ok(), ..self.command.installer(&self.effective) }
    }

    /// What each Python package that uses CUDA needs.
    pub fn package_needs(&self) -> &[PackageNeeds] {
        match (self.resolution(), self.toolkit()) {
            (Some(resolution), _) => resolution.package_needs(self.command),
            (None, None) => self.command.needs_without_toolkit(),
            (None, toolkit) => {
                self.needs_without_resolution.get_or_init(|| self.command.packages.needs(self.host, toolkit))
            }
        }
    }

    pub fn toolkit(&self) -> Option<&Toolkit> {
        self.detection.toolkit.as_ref().ok()
    }

    /// The toolkit, if what it builds is meant to run on this machine.
    pub fn native_toolkit(&self) -> Option<&Toolkit> {
        self.toolkit().filter(|toolkit| toolkit.platform == self.host.platform())
    }

    pub fn resolution(&self) -> Option<&Resolution> {
        self.resolution.as_ref()?.as_ref().ok()
    }

    /// The driver that Python packages get, and programs under `run`.
    pub fn driver_with_compat(&self) -> Option<&Driver> {
        let system = self.driver.as_ref().ok()?;
        Some(self.compat.as_ref().and_then(|compat| compat.improving_on(system)).unwrap_or(system))
    }

    pub fn gpus(&self) -> &[Gpu] {
        self.driver.as_ref().map_or(&[], |driver| &driver.gpus)
    }

    /// Whether the loader searches in the usual way. Nix's, for one, does not find even the C library like that.
    pub fn can_predict_loader(&self) -> bool {
        self.loader.find("libc.so.6").is_some()
    }

    /// The newest CUDA release that the driver supports.
    pub fn driver_release(&self) -> Option<&Version> {
        self.driver.as_ref().ok()?.cuda.as_ref()
    }

    /// Whether a finding concerns this user. What they asked for by name does, even if they compile nothing.
    pub fn is_in_scope(&self, finding: &Finding) -> bool {
        let request = &self.effective.request;
        let is_asked_for = finding.leaves_no_toolkit && (!request.require.is_empty() || !request.addons.is_empty());
        !self.runtime_only || finding.code.stage() == Stage::Run || is_asked_for
    }

    /// Whether the prefix's variables were put into this shell, by a hook, `env` or `run`.
    pub fn is_activated(&self) -> bool {
        self.prefix.is_some_and(|prefix| activation::is_active(&prefix.path, self.host))
    }

    /// Whether this is a shell that builds are run in, and not one that only looks at a prefix from outside.
    pub fn builds_here(&self) -> bool {
        let is_active = |prefix: &Prefix| Prefix::active(self.host).is_some_and(|it| same_file(&it, &prefix.path));
        self.prefix.is_none_or(is_active) || self.is_activated()
    }
}

/// The line of evidence that names the chosen toolkit.
pub fn chosen(toolkit: &Toolkit) -> String {
    format!("chosen: CUDA {} in {}", toolkit.version, toolkit.source.path)
}
