//! Remedies that several findings offer.

use camino::Utf8Path;
use cuda_shim_detect::catalog::known_releases;
use cuda_shim_detect::{Candidate, Choice, Defect, Host, Need, Shortfall, Toolkit, Version};
use cuda_shim_render::arch::ArchSpec;
use cuda_shim_render::{Choices, activation};

use super::DoctorContext;
use crate::remedy::{Installer, Remedy, activation_command, env_command};
use crate::resolve::flags::Flag;
use crate::resolve::request::as_flags;
use crate::ui::CommandLine;

impl DoctorContext<'_> {
    /// Gives this shell the chosen toolkit's variables.
    pub fn activate(&self) -> Remedy {
        Remedy::manual(match self.prefix {
            // Activating an environment that is active already may do nothing.
            Some(prefix) if self.effective.repeats_install && !self.builds_here() => {
                activation_command(self.host, prefix)
            }
            prefix => env_command(prefix),
        })
    }

    /// Whether this shell has the chosen toolkit's variables, with a prefix or without one.
    pub fn has_variables(&self) -> bool {
        activation::is_active(self.command.prefix_path(), self.host)
    }

    /// Activates, unless the shell has done so, and then asks for `next`.
    pub fn activate_then(&self, next: &str) -> Remedy {
        if self.has_variables() { Remedy::manual(next) } else { self.activate().with_note(format!("then {next}")) }
    }

    /// `install` with the present choices.
    pub fn install_again(&self) -> CommandLine {
        self.command.install_command(&self.effective.flags)
    }

    /// `install` with the present choices, but for other architectures.
    pub fn install_for(&self, arch: ArchSpec) -> CommandLine {
        self.command.install_command(&Choices { arch: Some(arch), ..self.effective.flags.clone() })
    }

    /// Adds a component to the chosen toolkit, or replaces the one that it has.
    pub fn provide(&self, component: &str, defect: Defect) -> Remedy {
        let Some(toolkit) = self.toolkit() else { return Remedy::default() };
        let present = toolkit.components.iter().find(|present| present.name() == component);
        let source = present.map_or(&toolkit.source, |present| &present.source);
        self.installer().provide(&Shortfall::new(
            vec![Need::new(component, defect)],
            &toolkit.version,
            source,
            &toolkit.components,
        ))
    }

    /// Whether the driver and the first GPU run what this release builds. Without either, every release does.
    pub fn suits_machine(&self, release: &Version) -> bool {
        self.driver.as_ref().map_or(true, |driver| driver.runs(release))
    }

    /// Makes an installed toolkit of an `acceptable` release the chosen one.
    pub fn switch_to_installed(&self, acceptable: impl Fn(&Version) -> bool) -> Option<Remedy> {
        let toolkit = self.toolkit()?;
        // A conda environment with its own nvcc refuses every other release.
        if toolkit.nvcc.is_some() && self.prefix.is_some_and(|it| it.is_conda() && it.path == toolkit.source.path) {
            return None;
        }
        let release = |candidate: &Candidate| candidate.version.as_ref().map(Version::release);
        let is_suitable = |candidate: &&Candidate| {
            candidate.name == "cuda"
                && candidate.has_nvcc
                && release(candidate).is_some_and(|it| acceptable(&it) && fits_torch(toolkit, &it))
        };
        let suitable = self.detection.candidates.iter().filter(is_suitable);
        let path = &suitable.min_by_key(|it| release(it).is_none_or(|it| !self.suits_machine(&it)))?.source.path;
        Some(match self.prefix {
            Some(_) => self.command.install_command(&self.choosing(Choice::Path(path.clone()))).into(),
            None => {
                let mut remedy = Remedy::set("CUDA_HOME", path.as_str());
                remedy.extend(self.activate());
                remedy
            }
        })
    }

    fn choosing(&self, cuda: Choice) -> Choices {
        Choices { cuda: Some(cuda), ..self.effective.flags.clone() }
    }

    /// Makes a toolkit of an `acceptable` release the chosen one: one that is installed, or else a new one.
    pub fn switch_release(&self, acceptable: impl Fn(&Version) -> bool) -> Option<Remedy> {
        let toolkit = self.toolkit()?;
        if let Some(remedy) = self.switch_to_installed(&acceptable) {
            return Some(remedy);
        }

        // A driver may know a later release than cuda-shim does.
        let unlisted = self.driver_release().filter(|newest| known_releases().all(|known| known < *newest));
        let known = known_releases().filter(|release| acceptable(release));
        let known = known.min_by_key(|release| release.major() != toolkit.version.major());
        let release = known.or(unlisted.filter(|release| acceptable(release)))?;
        if !fits_torch(toolkit, release) {
            return Some(Remedy::manual(format!(
                "install a PyTorch built for CUDA {release}, then run `cuda-shim fix`"
            )));
        }
        let flags = as_flags(&self.choosing(release.to_string().parse().ok()?));
        Some(Installer { flags, ..self.installer() }.fix_command().into())
    }
}

fn fits_torch(toolkit: &Toolkit, release: &Version) -> bool {
    toolkit.torch.as_ref().is_none_or(|torch| torch.major() == release.major())
}

/// Takes a folder out of a list such as `LD_LIBRARY_PATH`.
pub fn without_folder(host: &Host, name: &str, folder: &Utf8Path) -> Remedy {
    let separator = if host.platform().is_windows() { ";" } else { ":" };
    let elements = host.variable(name).unwrap_or_default().split(separator);
    let kept: Vec<&str> = elements.filter(|element| !element.is_empty() && host.absolute(element) != folder).collect();
    if kept.is_empty() { Remedy::unset(&[name]) } else { Remedy::set(name, kept.join(separator)) }
}

/// Takes an option out of a variable of compiler flags.
pub fn without_flag(flag: &Flag) -> Remedy {
    if flag.rest.is_empty() { Remedy::unset(&[flag.variable]) } else { Remedy::set(flag.variable, &flag.rest) }
}
