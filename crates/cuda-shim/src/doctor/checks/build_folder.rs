//! A build folder that was configured with another toolkit. Neither CMake nor Meson looks again by itself.

use crate::remedy::{Remedy, Step};
use crate::ui::CommandLine;
use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::catalog::{Lookup, Owner};
use cuda_shim_detect::formats::text;
use cuda_shim_detect::{Defect, Host, Toolkit, Version};
use itertools::Itertools;

use super::libraries::is_same_library;
use super::variables::release_at;
use crate::doctor::context::chosen;
use crate::doctor::{DoctorContext, Finding, FindingCode, Severity, cmake_cache, meson_info};
use crate::resolve::mixing::other_toolkit_in_usr;

const CMAKE_CACHE: &str = "CMakeCache.txt";
const MESON_INFO: &str = "meson-info";

/// Where people, editors and presets keep build folders: the parent, and how the names begin.
const USUAL_PLACES: [(&str, &str); 4] = [("", "build"), ("", "cmake-build-"), ("build", ""), ("out/build", "")];

/// The entries of the CUDA language, FindCUDAToolkit and the old FindCUDA that name an nvcc or a toolkit's folder.
const TOOLKIT_ENTRIES: [&str; 5] = [
    "CMAKE_CUDA_COMPILER",
    "CUDAToolkit_NVCC_EXECUTABLE",
    "CUDAToolkit_ROOT",
    "CUDA_NVCC_EXECUTABLE",
    "CUDA_TOOLKIT_ROOT_DIR",
];

/// The most entries that one finding lists.
const SHOWN: usize = 8;

pub fn is_build_folder(folder: &Utf8Path) -> bool {
    folder.join(CMAKE_CACHE).is_file() || folder.join(MESON_INFO).is_dir()
}

/// The working folder and the usual places in it, where they are build folders.
pub fn usual(host: &Host) -> Vec<Utf8PathBuf> {
    let mut folders = vec![host.working_folder().to_owned()];
    for (parent, start) in USUAL_PLACES {
        let entries = host.working_folder().join(parent).read_dir_utf8().into_iter().flatten().flatten();
        folders.extend(entries.filter(|it| it.file_name().starts_with(start)).map(|it| host.absolute(it.path())));
    }
    folders.retain(|folder| is_build_folder(folder));
    folders.sort();
    folders
}

/// No program that a folder names is run.
pub fn check(doctor: &DoctorContext) -> Vec<Finding> {
    doctor
        .build_folders
        .iter()
        .filter_map(|folder| stale(doctor, folder).or_else(|| borrowed(doctor, folder)))
        .collect()
}

fn configure_again(folder: &Utf8Path) -> Remedy {
    let paths = vec![folder.join(CMAKE_CACHE), folder.join("CMakeFiles")];
    Remedy::from(Step::Delete { paths, needs_root: false }).with_note("then configure again, with your -D options")
}

/// CMake's module takes a library that the toolkit lacks from the system's release. It does so for every library, so
/// only those that are linked count.
fn borrowed(doctor: &DoctorContext, folder: &Utf8Path) -> Option<Finding> {
    let toolkit = doctor.toolkit()?;
    let (usr, other) = other_toolkit_in_usr(doctor.host, toolkit)?;
    let check = FolderCheck { folder, toolkit: Some(toolkit), lookup: Lookup::new(&[]) };
    let (cache, commands) = (check.read(CMAKE_CACHE), check.link_commands());
    let (mut evidence, mut needs) = (Vec::new(), Vec::new());
    for (entry, path) in cmake_cache::paths(&cache).filter(|(_, path)| path.starts_with(&usr)) {
        let Some((owner, name)) = path.file_name().and_then(|file| check.lookup.library_file(file)) else { continue };
        let spec = &owner.component;
        let is_of_release = spec.addon.is_none() && spec.stub.is_none() && spec.header.is_some();
        if is_of_release && toolkit.library(name).is_none() && commands.contains(path.as_str()) {
            evidence.push(format!("{entry}={path}").replace(char::is_control, "?"));
            needs.push(spec.name.clone());
        }
    }
    if needs.is_empty() {
        return None;
    }
    let mut remedy = Remedy::default();
    needs.iter().unique().for_each(|component| remedy.extend(doctor.provide(component, Defect::Missing)));
    remedy.extend(configure_again(folder));
    let message = format!("{folder} links libraries of CUDA {} that the chosen toolkit lacks", other.release());
    let finding = Finding::new(FindingCode::StaleCmakeCache, Severity::Error, message);
    Some(finding.evidence(evidence).evidence([chosen(toolkit)]).remedy(remedy))
}

fn stale(doctor: &DoctorContext, folder: &Utf8Path) -> Option<Finding> {
    let lookup = Lookup::new(&doctor.effective.request.libraries);
    let check = FolderCheck { folder, toolkit: doctor.toolkit(), lookup };
    let is_cmakes = folder.join(CMAKE_CACHE).is_file();
    let (code, record, mut evidence, remedy) = if is_cmakes {
        (FindingCode::StaleCmakeCache, folder.join(CMAKE_CACHE), check.of_cmake(), configure_again(folder))
    } else {
        (FindingCode::StaleMesonBuild, folder.to_owned(), check.of_meson(), wipe(doctor, &check))
    };
    if evidence.is_empty() {
        return None;
    }
    evidence.truncate(SHOWN);
    let message =
        format!("{record} remembers another toolkit, so the next build there fails, uses it or mixes the two");
    let lines = evidence.iter().map(|line| line.replace(char::is_control, "?"));
    Some(
        Finding::new(code, Severity::Error, message).evidence(lines).evidence(check.toolkit.map(chosen)).remedy(remedy),
    )
}

/// Meson configures again at once, so the shell has to be ready first.
fn wipe(doctor: &DoctorContext, check: &FolderCheck) -> Remedy {
    let source = meson_info::source_folder(&check.read("meson-info/meson-info.json")).filter(|it| it.is_absolute());
    let command = CommandLine::new(["meson", "setup", "--wipe", check.folder.as_str()]).with(source);
    let mut remedy = if doctor.toolkit().is_some() { doctor.activate() } else { Remedy::default() };
    remedy.add(Step::Run { command });
    remedy
}

/// Each method gives a line of evidence for what is wrong.
struct FolderCheck<'a> {
    folder: &'a Utf8Path,
    toolkit: Option<&'a Toolkit>,
    lookup: Lookup,
}

impl FolderCheck<'_> {
    fn read(&self, file: impl AsRef<Utf8Path>) -> String {
        text::read(&self.folder.join(file)).unwrap_or_default()
    }

    /// The text of CMake's link commands, for Ninja or for Make.
    fn link_commands(&self) -> String {
        let targets = self.read("CMakeFiles/TargetDirectories.txt");
        let of_make = targets.lines().map(|target| self.read(Utf8Path::new(target).join("link.txt")));
        of_make.chain([self.read("build.ninja"), self.read("CMakeFiles/impl-Release.ninja")]).collect()
    }

    fn of_cmake(&self) -> Vec<String> {
        let cache = self.read(CMAKE_CACHE);
        let mut lines = Vec::from_iter(self.identified_compiler());
        for (package, version) in cmake_cache::found_versions(&cache) {
            let owner = match package {
                "CUDA" | "CUDAToolkit" => self.lookup.required("cudart"),
                _ => self.lookup.cmake_package(package),
            };
            lines.extend(owner.and_then(|owner| self.other_version(package, &owner, &version)));
        }
        for (module, version) in cmake_cache::pc_versions(&cache) {
            lines.extend(self.lookup.pc(module).and_then(|owner| self.other_version(module, &owner, &version)));
        }
        let mut of_paths = Vec::new();
        for (name, path) in cmake_cache::paths(&cache).filter(|(_, path)| !path.as_str().contains(';')) {
            let fault = if TOOLKIT_ENTRIES.contains(&name) {
                self.other_toolkit(path)
            } else if let Some(root) = root_of_generated(name, path) {
                if path.exists() { self.other_toolkit(&root) } else { Some("no longer exists".into()) }
            } else {
                self.other_library(path)
            };
            of_paths.extend(fault.map(|fault| (name, format!("{name}={path} {fault}"))));
        }
        // A toolkit has dozens of libraries, which would crowd the rest out.
        of_paths.sort_by_key(|(name, _)| name.ends_with("_LIBRARY"));
        lines.extend(of_paths.into_iter().map(|(_, line)| line));
        lines
    }

    /// The root keeps its path when the toolkit behind it changes. Only the version that CMake recorded shows the change.
    fn identified_compiler(&self) -> Option<String> {
        let of_each_cmake = self.folder.join("CMakeFiles").read_dir_utf8().ok()?.flatten();
        let records = of_each_cmake.map(|entry| entry.path().join("CMakeCUDACompiler.cmake"));
        let newest = records.filter_map(|path| Some((path.metadata().ok()?.modified().ok()?, path))).max()?.1;
        let version = cmake_cache::nvcc_version(&self.read(&newest))?;
        (version.release() != self.toolkit?.version.release()).then(|| format!("{newest} records nvcc {version}"))
    }

    fn of_meson(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if let Some(nvcc) = meson_info::cuda_compiler(&self.read("meson-info/intro-compilers.json")) {
            if self.toolkit.is_some_and(|toolkit| toolkit.version.release() != nvcc.version.release()) {
                lines.push(format!("it records nvcc {}", nvcc.version));
            }
            for path in nvcc.exelist.iter().filter(|path| path.is_absolute() && path.as_str().contains("nvcc")) {
                lines.extend(self.other_toolkit(path).map(|fault| format!("{path} {fault}")));
            }
        }
        for dependency in meson_info::dependencies(&self.read("meson-info/intro-dependencies.json")) {
            let name = &dependency.name;
            let Some(owner) = self.lookup.pc(name).or_else(|| self.lookup.required(name)) else { continue };
            lines.extend(Version::leading(&dependency.version).and_then(|it| self.other_version(name, &owner, &it)));
            for path in dependency.link_args.iter().map(Utf8Path::new).filter(|path| path.is_absolute()) {
                lines.extend(self.other_library(path).map(|fault| format!("{name}: {path} {fault}")));
            }
        }
        lines
    }

    /// A toolkit's library may be recorded with its own version or with the release.
    fn other_version(&self, name: &str, owner: &Owner, recorded: &Version) -> Option<String> {
        let toolkit = self.toolkit?;
        let own = toolkit.component(&owner.component.name).and_then(|component| component.version.as_ref());
        let is_same = match owner.component.addon {
            Some(_) => own?.agrees_with(recorded),
            None => own.into_iter().chain([&toolkit.version]).any(|it| it.release() == recorded.release()),
        };
        (!is_same).then(|| format!("it records {name} {recorded}"))
    }

    fn other_toolkit(&self, path: &Utf8Path) -> Option<String> {
        if !path.exists() {
            return Some("no longer exists".into());
        }
        let toolkit = self.toolkit?;
        release_at(path, toolkit).filter(|it| *it != toolkit.version.release()).map(|it| format!("is CUDA {it}"))
    }

    /// A library that the project builds itself is not judged.
    fn other_library(&self, path: &Utf8Path) -> Option<String> {
        let (_, name) = self.lookup.library_file(path.file_name()?).filter(|_| !path.starts_with(self.folder))?;
        if !path.exists() {
            return Some("no longer exists".into());
        }
        let is_archive = path.extension() == Some("a");
        let ours = self.toolkit?.library(name).filter(|ours| ours.is_static() == is_archive)?;
        (!is_same_library(path, &ours.path)).then(|| format!("is not {}", ours.path))
    }
}

/// The root that goes with a toolchain file or a package's folder that cuda-shim generated.
fn root_of_generated(entry: &str, path: &Utf8Path) -> Option<Utf8PathBuf> {
    if entry == "CMAKE_TOOLCHAIN_FILE" {
        return path.ancestors().find(|folder| folder.ends_with("lib/cuda-shim")).map(|folder| folder.join("toolkit"));
    }
    let root = path.ancestors().find(|folder| folder.ends_with(cuda_shim_render::paths::ROOT));
    root.filter(|_| entry.ends_with("_DIR")).map(Utf8Path::to_owned)
}
