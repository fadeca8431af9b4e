//! The CUDA libraries that the prefix's Python packages need, and that are not there.

use cuda_shim_detect::machine::distributions::{self, Distribution};
use cuda_shim_detect::machine::{Loader, same_file};
use cuda_shim_detect::needs::{CudaLibrary, NeededLibrary, PackageNeeds, wheel_major};
use cuda_shim_detect::remedy::{Installer, Package, Remedy, Step, release_for};
use cuda_shim_detect::{Choice, Origin, Prefix, Requirement, Version};

use crate::diagnose::{DoctorContext, Finding, FindingCode, Severity};

pub fn check(doctor: &DoctorContext) -> Vec<Finding> {
    let Some(prefix) = doctor.prefix.filter(|_| reason_to_skip(doctor).is_none()) else { return Vec::new() };
    let check = PackageCheck { doctor, prefix, installed: distributions::installed(prefix) };
    let mut findings = Vec::new();
    for needs in &doctor.package_needs {
        let (optional, required): (Vec<_>, Vec<_>) = check.missing(needs).partition(|needed| needed.is_optional);
        let mut installable = Vec::new();
        for needed in required {
            match check.conflict(needs, needed) {
                Some(finding) => findings.push(finding),
                None => installable.push(needed),
            }
        }
        findings.extend(check.missing_libraries(needs, &installable));
        findings.extend(check.addons_of_other_major(needs));
        findings.extend(optional_libraries(needs, &optional));
    }
    findings
}

/// What `install` says of missing libraries. It leaves their packages to `fix`.
pub fn in_brief(needs: &[PackageNeeds], installer: &Installer) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut loader = None;
    for needs in needs {
        let required = needs.libraries.iter().filter(|needed| !needed.is_optional && needed.file.is_none());
        let mut missing: Vec<&NeededLibrary> = required.collect();
        missing.retain(|needed| {
            let loader = loader.get_or_insert_with(|| Loader::new(installer.host, installer.host.platform()));
            loader.resolve(&needed.library.soname, &[]).is_none()
        });
        if !missing.is_empty() {
            let finding = Finding::new(FindingCode::MissingLibrary, Severity::Error, missing_message(needs, &missing));
            findings.push(finding.remedy(installer.fix_command().with(["--runtime-only"])));
        }
    }
    findings
}

/// Why the packages' needs cannot be checked here.
pub fn reason_to_skip(doctor: &DoctorContext) -> Option<&'static str> {
    if doctor.prefix.is_none() {
        Some("no prefix")
    } else if doctor.host.platform().is_windows() {
        Some("their DLLs are not read")
    } else if doctor.host.system_path("/") == "/" && !doctor.can_predict_loader() {
        Some("this system's loader cannot be predicted")
    } else {
        None
    }
}

struct PackageCheck<'a> {
    doctor: &'a DoctorContext<'a>,
    prefix: &'a Prefix,
    installed: Vec<Distribution>,
}

impl PackageCheck<'_> {
    /// A library that the loader finds in this shell, such as on `LD_LIBRARY_PATH`, is not missing.
    fn missing<'n>(&self, needs: &'n PackageNeeds) -> impl Iterator<Item = &'n NeededLibrary> {
        let loader = &self.doctor.loader;
        needs.libraries.iter().filter(|it| it.file.is_none() && loader.resolve(&it.library.soname, &[]).is_none())
    }

    fn missing_libraries(&self, needs: &PackageNeeds, missing: &[&NeededLibrary]) -> Option<Finding> {
        if missing.is_empty() {
            return None;
        }
        let message = missing_message(needs, missing);
        let libraries: Vec<&CudaLibrary> = missing.iter().map(|needed| &needed.library).collect();
        let remedy = self.provide(&libraries, needs.major).unwrap_or_else(|| {
            Remedy::manual(format!(
                "install {}, or a build of {} for a newer CUDA",
                sonames(missing),
                needs.package.name
            ))
        });
        let finding = Finding::new(FindingCode::MissingLibrary, Severity::Error, message);
        Some(finding.evidence(evidence(needs, missing)).remedy(remedy))
    }

    fn provide(&self, libraries: &[&CudaLibrary], major: Option<u32>) -> Option<Remedy> {
        let installer = self.doctor.installer();
        let release = self.release_in_use()?;
        if let Some(major) = major.filter(|major| *major != release.major()) {
            return installer.provide_second_major(libraries, major);
        }
        Some(installer.provide_libraries(libraries, &release, self.doctor.toolkit().map(|toolkit| &toolkit.source)))
    }

    /// The toolkit's release or, without one, the release that `fix` installs.
    fn release_in_use(&self) -> Option<Version> {
        let doctor = self.doctor;
        if let Some(toolkit) = doctor.toolkit() {
            return Some(toolkit.version.release());
        }
        let torch = self.prefix.torch_cuda();
        let major = torch.as_ref().map(Version::major).or(doctor.command.packages.newest_major());
        let wanted = match &doctor.effective.request.cuda {
            Some(Choice::Version(wanted)) => Some(wanted.clone()),
            _ => major.map(Requirement::of_major),
        };
        let own =
            doctor.detection.candidates.iter().filter(|it| it.name == "cuda" && it.source.origin == Origin::Prefix);
        let own = own.filter_map(|candidate| candidate.version.clone()).find(|version| Some(version.major()) == major);
        release_for(wanted.as_ref(), own.or(torch).or(doctor.aimed_release.clone()).as_ref())
    }

    /// An add-on has one wheel in an environment, so installing the version that one package needs can break another.
    fn conflict(&self, needs: &PackageNeeds, needed: &NeededLibrary) -> Option<Finding> {
        let library = Some(&needed.library).filter(|library| library.is_addon())?;
        let (rival, reason) = self.rival(needs, library)?;
        let (name, component) = (&needs.package.name, &library.component.title);
        let message = format!(
            "{} needs {component} {} ({}), but {rival} {reason}, and an environment holds only one {component}",
            title(needs),
            library.abi.major(),
            library.soname
        );
        let separate = format!("give {name} an environment without {rival}");
        let remedy = match self.upgrade(needs, library) {
            Some(step) => Remedy::manual(step.to_string()).with_note(format!("or {separate}")),
            None => {
                Remedy::manual(format!("install versions of the two that need the same {component}, or {separate}"))
            }
        };
        let finding = Finding::new(FindingCode::LibraryConflict, Severity::Error, message);
        Some(finding.evidence(evidence(needs, &[needed])).remedy(remedy))
    }

    /// The package that holds an add-on to another version than `library`'s, and how.
    fn rival(&self, needs: &PackageNeeds, library: &CudaLibrary) -> Option<(String, String)> {
        for other in self.doctor.package_needs.iter().filter(|other| other.package.name != needs.package.name) {
            let same_component =
                other.libraries.iter().filter(|it| it.library.component.name == library.component.name);
            // Where neither version is installed, the newer one prevails.
            let mut prevailing =
                same_component.filter(|it| !it.is_optional && (it.file.is_some() || it.library.abi > library.abi));
            if let Some(theirs) = prevailing.find(|it| it.library.abi.major() != library.abi.major()) {
                return Some((
                    title(other),
                    format!("needs {} {}", library.component.title, theirs.library.abi.major()),
                ));
            }
        }
        let versions = library.wheel_versions()?;
        let wheel = self.wheels_of(library).find(|wheel| wheel.release().is_some_and(|it| !versions.accepts(&it)))?;
        let pinning = self.installed.iter().find(|other| other.bounded_requirements().contains(&wheel.name))?;
        Some((format!("{} {}", pinning.name, pinning.version), format!("requires {} {}", wheel.name, wheel.version)))
    }

    /// The step to a version of the package that does without `library`. It is the user's to take.
    fn upgrade(&self, needs: &PackageNeeds, library: &CudaLibrary) -> Option<Step> {
        let version = needs.package.first_version_without(&library.soname)?;
        let packages = vec![Package::new(&needs.package.name, format!(">={version}"))];
        Some(Step::Install { manager: self.doctor.installer().wheel_manager()?, packages, keep: Vec::new() })
    }

    /// An add-on keeps its SONAME from one CUDA major to the next, and its wheels for both own the same files.
    fn addons_of_other_major(&self, needs: &PackageNeeds) -> Vec<Finding> {
        let mut findings: Vec<Finding> = Vec::new();
        let Some((toolkit, major)) = self.doctor.toolkit().zip(needs.major) else { return findings };
        // Only an add-on that fits the toolkit's major is among its components.
        let built_for = toolkit.version.major();
        if major == built_for {
            return findings;
        }
        for needed in needs.libraries.iter().filter(|needed| !needed.is_optional) {
            let mut addons = toolkit.libraries.iter().filter(|library| library.addon.is_some());
            let Some(file) = needed.file.as_ref().filter(|file| addons.any(|it| same_file(&it.path, file))) else {
                continue;
            };
            let name = &needs.package.name;
            let message = format!(
                "{} is built for CUDA {major}, and gets the {} for CUDA {built_for}, since an environment holds only one",
                title(needs),
                needed.library.component.title
            );
            let advice =
                format!("install a build of {name} for CUDA {built_for}, or give it an environment of its own");
            if findings.iter().all(|known| known.message != message) {
                findings.push(
                    Finding::new(FindingCode::LibraryConflict, Severity::Warning, message)
                        .evidence([file])
                        .advice(advice),
                );
            }
        }
        findings
    }

    /// The installed wheels of a library's component, for any major.
    fn wheels_of(&self, library: &CudaLibrary) -> impl Iterator<Item = &Distribution> {
        let stem = library.component.packages.wheel.as_deref();
        self.installed.iter().filter(move |wheel| Some(wheel_major(&wheel.name).0) == stem)
    }
}

fn missing_message(needs: &PackageNeeds, missing: &[&NeededLibrary]) -> String {
    let of_major = needs.major.map(|major| format!(" of CUDA {major}")).unwrap_or_default();
    let verb = if missing.len() == 1 { "is" } else { "are" };
    format!("{} needs {}{of_major}, which {verb} not installed", title(needs), sonames(missing))
}

fn optional_libraries(needs: &PackageNeeds, missing: &[&NeededLibrary]) -> Option<Finding> {
    if missing.is_empty() {
        return None;
    }
    let message = format!("{} has optional plug-ins that do not load without {}", title(needs), sonames(missing));
    Some(Finding::new(FindingCode::OptionalLibrary, Severity::Note, message))
}

pub(super) fn title(needs: &PackageNeeds) -> String {
    format!("{} {}", needs.package.name, needs.package.version)
}

fn sonames(libraries: &[&NeededLibrary]) -> String {
    libraries.iter().map(|needed| needed.library.soname.as_str()).collect::<Vec<_>>().join(", ")
}

/// One line for each file that asks for some of the libraries.
fn evidence(needs: &PackageNeeds, libraries: &[&NeededLibrary]) -> Vec<String> {
    let line = |group: &[&NeededLibrary]| match &group[0].needer {
        Some(needer) => format!("{needer} needs {}", sonames(group)),
        None => format!("{} opens {} when it first uses the GPU", needs.package.name, sonames(group)),
    };
    libraries.chunk_by(|a, b| a.needer == b.needer).map(line).collect()
}
