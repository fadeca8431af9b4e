//! Every public item of `cuda-shim-detect` 0.1.0, as a program could use it. Lines are never changed or removed.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{Debug, Display};
use std::fs::File;
use std::hash::Hash;
use std::str::FromStr;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::{
    Advisor, Candidate, Choice, Component, Cpu, Detection, Files, GENERATED_MARK, Host, Library, LibraryKind, Loader,
    Nvcc, Origin, Os, Packages, Platform, Prefix, PrefixKind, Problem, ProblemKind, ROOT, Request, Requirement, Shared,
    Source, Toolkit, UserLibrary, Version, VersionError, arch, catalog, compiler, detect, detect_for_listing, driver,
    format, is_generated, package_prefix, quoted, real_path, same_file,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::any;

fn arch_items() {
    let _: fn(arch::Capability) -> Option<(Version, Option<u32>)> = arch::releases_for;
}

fn arch_capability() {
    implements!(arch::Capability: Clone + Copy + Debug + DeserializeOwned + Display + Eq + Ord + PartialEq + PartialOrd + Send + Serialize + Sync);
    let _: fn(u32, u32) -> arch::Capability = arch::Capability::new;
    let _: fn(arch::Capability) -> u32 = arch::Capability::major;
}

fn arch_list() {
    implements!(arch::List: Clone + Debug + Default + Display + Eq + FromStr<Err = arch::ArchError> + PartialEq + Send + Sync);
}

fn arch_fit() {
    implements!(arch::Fit: Clone + Copy + Debug + Eq + PartialEq + Send + Sync);
    let _ = arch::Fit::Relative(any::<arch::Capability>());
    let _ = arch::Fit::PtxOnly(any::<arch::Capability>());
    let _ = [arch::Fit::Exact, arch::Fit::TooOld];
}

fn arch_support() {
    implements!(arch::Support: Clone + Debug + Eq + PartialEq + Send + Sync);
    let _: fn(&Version, Option<&Utf8Path>) -> arch::Support = arch::Support::of;
    let _: fn(&Version) -> arch::Support = arch::Support::known;
    let _: fn(&arch::Support, arch::Capability) -> arch::Fit = arch::Support::fit;
}

fn arch_spec() {
    implements!(arch::Spec: Clone + Debug + Default + DeserializeOwned + Display + Eq + FromStr<Err = arch::ArchError> + PartialEq + Send + Serialize + Sync + TryFrom<String, Error = <arch::Spec as FromStr>::Err>);
    let _ = arch::Spec::List(any::<arch::List>());
    let _ = [arch::Spec::Native, arch::Spec::All, arch::Spec::AllMajor];
    let _: fn(&arch::Spec, &Version, Option<&Utf8Path>, &[driver::Gpu]) -> Result<arch::Resolved, arch::ArchError> =
        arch::Spec::resolve;
    implements!(String: From<arch::Spec>);
}

fn arch_arch_error() {
    implements!(arch::ArchError: Clone + Debug + Display + Eq + PartialEq + Send + Sync + std::error::Error);
    let _ = arch::ArchError::Spelling(any::<String>());
    let _ = arch::ArchError::Unsupported {
        release: any::<Version>(),
        wanted: any::<String>(),
        alternative: any::<String>(),
    };
    let _ = arch::ArchError::Clash(any::<String>());
    let _ = arch::ArchError::UnknownRelease(any::<Version>());
    let _ = [arch::ArchError::NoGpu];
}

fn arch_resolved() {
    implements!(arch::Resolved: Clone + Debug + Eq + PartialEq + Send + Sync);
    let _: fn(&arch::Resolved) -> String = arch::Resolved::cmake;
    let _: fn(&arch::Resolved) -> String = arch::Resolved::gencode;
    let _: fn(&arch::Resolved) -> String = arch::Resolved::torch;
    let _: fn(&arch::Resolved) -> &[String] = arch::Resolved::notes;
}

fn catalog_items() {
    const _: &str = catalog::SYSTEM_LIBRARIES;
    let _: fn() -> &'static [Arc<catalog::Spec>] = catalog::built_in;
}

fn catalog_spec() {
    implements!(catalog::Spec: Clone + Debug + Default + DeserializeOwned + From<&'static UserLibrary> + Send + Sync);
    let _ = catalog::Spec {
        name: any::<String>(),
        aliases: any::<Vec<String>>(),
        title: any::<String>(),
        header: any::<Option<String>>(),
        file: any::<Option<String>>(),
        header_only: any::<bool>(),
        headers: any::<Vec<String>>(),
        files: any::<Vec<String>>(),
        tools: any::<Vec<String>>(),
        needs: any::<Vec<String>>(),
        version: any::<Option<catalog::VersionMacros>>(),
        release: any::<Option<catalog::Tie>>(),
        packages: any::<catalog::Packages>(),
        libraries: any::<Vec<catalog::LibrarySpec>>(),
        stub: any::<Option<catalog::StubSpec>>(),
        addon: any::<Option<catalog::AddonSpec>>(),
    };
    let _: fn(&catalog::Spec, &Utf8Path) -> Option<Version> = catalog::Spec::version_in;
}

fn catalog_tie() {
    implements!(catalog::Tie: Clone + Copy + Debug + DeserializeOwned + Eq + PartialEq + Send + Sync);
    match any() {
        catalog::Tie::Compiler | catalog::Tie::Runtime | catalog::Tie::Loose => {}
    }
}

fn catalog_version_macros() {
    implements!(catalog::VersionMacros: Clone + Debug + DeserializeOwned + Send + Sync);
    let _ = catalog::VersionMacros {
        headers: any::<Vec<String>>(),
        macros: any::<Vec<String>>(),
        units: any::<Vec<u32>>(),
    };
}

fn catalog_packages() {
    implements!(catalog::Packages: Clone + Debug + Default + DeserializeOwned + Send + Sync);
    let _ = catalog::Packages {
        conda: any::<Option<String>>(),
        wheel: any::<Option<String>>(),
        split_wheel: any::<Option<String>>(),
        nvidia: any::<Option<String>>(),
        debian: any::<Option<String>>(),
    };
}

fn catalog_library_spec() {
    implements!(catalog::LibrarySpec: Clone + Debug + Default + DeserializeOwned + Send + Sync);
    let _ = catalog::LibrarySpec {
        name: any::<String>(),
        files: any::<Vec<String>>(),
        pc: any::<Option<Vec<String>>>(),
        needs: any::<Vec<String>>(),
        static_needs: any::<Option<Vec<String>>>(),
        opens_siblings: any::<bool>(),
        self_contained: any::<bool>(),
        generic: any::<bool>(),
    };
}

fn catalog_stub_spec() {
    implements!(catalog::StubSpec: Clone + Debug + DeserializeOwned + Send + Sync);
    let _ = catalog::StubSpec {
        marker: any::<String>(),
        returns: any::<u8>(),
        headers: any::<Vec<String>>(),
        always: any::<Vec<String>>(),
    };
}

fn catalog_addon_spec() {
    implements!(catalog::AddonSpec: Clone + Debug + Default + DeserializeOwned + Send + Sync);
    let _ = catalog::AddonSpec {
        is_described: any::<bool>(),
        cmake: any::<Vec<String>>(),
        always_a_module: any::<bool>(),
        targets: any::<Vec<String>>(),
        variables: any::<Vec<String>>(),
        plugins: any::<Vec<String>>(),
        cuda_function: any::<Option<String>>(),
        cuda_text: any::<Option<String>>(),
    };
}

fn compiler_items() {
    let _: fn(&Utf8Path, &[Utf8PathBuf], &Host) -> compiler::Verdict = compiler::choose_msvc;
    let _: fn(&Utf8Path, &[Utf8PathBuf], Platform, &mut compiler::Memory) -> compiler::Verdict = compiler::choose;
    let _: fn(&Utf8Path, &Utf8Path, &compiler::Memory) -> compiler::Verdict = compiler::judge;
}

fn compiler_limits() {
    implements!(compiler::Limits: Clone + Copy + Debug + Default + Eq + PartialEq + Send + Sync);
    let value: compiler::Limits = any();
    let _: Option<u32> = value.gcc;
    let _: Option<u32> = value.clang;
    let _: Option<(u32, u32)> = value.msvc;
    let _: fn(&Utf8Path) -> compiler::Limits = compiler::Limits::read;
    let _: fn(&compiler::Limits, compiler::Family) -> Option<u32> = compiler::Limits::newest;
    let _: fn(&compiler::Limits, &compiler::HostCompiler) -> bool = compiler::Limits::accepts;
}

fn compiler_memory() {
    implements!(compiler::Memory: Clone + Debug + Default + DeserializeOwned + Eq + PartialEq + Send + Serialize + Sync);
}

fn compiler_family() {
    implements!(compiler::Family: Clone + Copy + Debug + DeserializeOwned + Display + Eq + PartialEq + Send + Serialize + Sync);
    let _ = [compiler::Family::Gcc, compiler::Family::Clang, compiler::Family::Msvc];
}

fn compiler_host_compiler() {
    implements!(compiler::HostCompiler: Clone + Debug + DeserializeOwned + Display + Eq + PartialEq + Send + Serialize + Sync);
    let value: compiler::HostCompiler = any();
    let _: Utf8PathBuf = value.c;
    let _: Utf8PathBuf = value.cxx;
    let _: compiler::Family = value.family;
    let _: Version = value.version;
}

fn compiler_verdict() {
    implements!(compiler::Verdict: Clone + Debug + Eq + PartialEq + Send + Sync);
    let _ = compiler::Verdict::Replace {
        rejected: any::<Option<compiler::HostCompiler>>(),
        with: any::<compiler::HostCompiler>(),
    };
    let _ =
        compiler::Verdict::Rejected { rejected: any::<compiler::HostCompiler>(), limits: any::<compiler::Limits>() };
    let _ = [compiler::Verdict::Accepted, compiler::Verdict::Missing];
    let _: fn(&compiler::Verdict) -> Option<String> = compiler::Verdict::problem;
    let _: fn(&compiler::Verdict, Platform) -> Option<Packages> = compiler::Verdict::packages;
}

fn driver_items() {
    let _: fn(Option<&Utf8Path>, Option<&Utf8Path>, bool) -> driver::Driver = driver::probe;
}

fn driver_gpu() {
    implements!(driver::Gpu: Clone + Debug + DeserializeOwned + Display + Eq + PartialEq + Send + Serialize + Sync);
    let value: driver::Gpu = any();
    let _: String = value.name;
    let _: arch::Capability = value.capability;
}

fn driver_failure() {
    implements!(driver::Failure: Clone + Debug + DeserializeOwned + Display + Eq + PartialEq + Send + Serialize + Sync + std::error::Error);
    let _ = driver::Failure::Load(any::<String>());
    let _ = driver::Failure::Call { function: any::<String>(), status: any::<i32>() };
}

fn driver_driver() {
    implements!(driver::Driver: Clone + Debug + Default + DeserializeOwned + Eq + PartialEq + Send + Serialize + Sync);
    let value: driver::Driver = any();
    let _: Option<String> = value.version;
    let _: Option<Version> = value.cuda;
    let _: Vec<driver::Gpu> = value.gpus;
    let _: Option<driver::Failure> = value.nvml_failure;
    let _: Option<driver::Failure> = value.cuda_failure;
}

fn format_c_header_items() {
    let _: fn(&Utf8Path, &[String]) -> std::io::Result<Option<Vec<u32>>> = format::c_header::read_numbers;
    let _: fn(&[u8], &str) -> Option<u32> = format::c_header::number;
    let _: fn(&[u8], &str) -> BTreeSet<String> = format::c_header::functions;
}

fn format_elf_elf() {
    implements!(format::elf::Elf: Send);
    let _: fn(&Utf8Path) -> std::io::Result<format::elf::Elf> = format::elf::Elf::open;
    let _: fn(&format::elf::Elf) -> std::io::Result<Option<Cpu>> = format::elf::Elf::cpu;
    let _: fn(&format::elf::Elf) -> std::io::Result<format::elf::Dynamic> = format::elf::Elf::dynamic;
    let _: fn(&format::elf::Elf, &str) -> Option<Version> = format::elf::Elf::version_after;
    let _: for<'s> fn(&'s format::elf::Elf, &str) -> Option<BTreeSet<&'s [u8]>> = format::elf::Elf::versions_needed;
    let _: fn(&format::elf::Elf) -> Option<BTreeSet<&[u8]>> = format::elf::Elf::versions_defined;
}

fn format_elf_dynamic() {
    implements!(format::elf::Dynamic: Clone + Debug + Default + Eq + PartialEq + Send + Sync);
    let value: format::elf::Dynamic = any();
    let _: Option<String> = value.soname;
    let _: Vec<String> = value.needed;
    let _: Vec<String> = value.search_path;
}

fn format_pe_pe() {
    implements!(format::pe::Pe: Send);
    let _: fn(&Utf8Path) -> std::io::Result<format::pe::Pe> = format::pe::Pe::open;
    let _: fn(&format::pe::Pe) -> std::io::Result<Option<Cpu>> = format::pe::Pe::cpu;
    let _: fn(&format::pe::Pe) -> std::io::Result<Vec<format::pe::Export>> = format::pe::Pe::exports;
    let _: fn(&format::pe::Pe) -> Option<Vec<String>> = format::pe::Pe::imports;
    let _: fn(&format::pe::Pe, &str) -> Option<Version> = format::pe::Pe::version_after;
    let _: fn(&format::pe::Pe) -> Option<Version> = format::pe::Pe::file_version;
}

fn format_pe_export() {
    implements!(format::pe::Export: Clone + Debug + Eq + PartialEq + Send + Sync);
    let value: format::pe::Export = any();
    let _: String = value.name;
    let _: bool = value.is_data;
}

fn format_text_items() {
    const _: u64 = format::text::SIZE_LIMIT;
    let _: fn(&Utf8Path) -> std::io::Result<(File, u64)> = format::text::open;
    let _: fn(&Utf8Path, u64) -> std::io::Result<Vec<u8>> = format::text::read_start;
    let _: fn(&Utf8Path) -> std::io::Result<Vec<u8>> = format::text::read_bytes;
    let _: fn(&Utf8Path) -> std::io::Result<String> = format::text::read;
}

fn root_items() {
    let _: fn(&str) -> String = quoted;
    let _: fn(&Host, Option<&Prefix>, &Request) -> Detection = detect;
    let _: fn(&Host, Option<&Prefix>, &Request) -> Detection = detect_for_listing;
    let _: fn(&Utf8Path) -> std::io::Result<Utf8PathBuf> = real_path;
    let _: fn(&Utf8Path, &Utf8Path) -> bool = same_file;
    let _: fn(&Host) -> Option<Utf8PathBuf> = package_prefix;
    let _: fn(&Utf8Path) -> bool = is_generated;
    const _: &str = ROOT;
    fn files(value: BTreeMap<String, Utf8PathBuf>) -> Files {
        value
    }
    const _: &str = GENERATED_MARK;
}

fn advisor() {
    implements!(Advisor: Clone + Debug + Send + Sync);
    let _: fn(&Host, Option<&Prefix>) -> Advisor = Advisor::new;
    let _: fn(&Advisor, &[&str], Option<&Version>, Option<&Source>) -> String = Advisor::install;
    let _: fn(&Advisor, &Source) -> Advisor = Advisor::mending;
    let _: fn(&Advisor, &[&str]) -> String = Advisor::unset;
    let _: fn(&Advisor) -> &str = Advisor::conda_program;
    let _: fn(&Advisor, &str) -> Option<String> = Advisor::conda_command;
    let _: fn(&Advisor, &Packages) -> String = Advisor::install_other;
    let _: fn(&Advisor, &str) -> String = Advisor::pip_command;
}

fn packages() {
    implements!(Packages: Clone + Debug + Eq + PartialEq + Send + Sync);
    let value: Packages = any();
    let _: String = value.conda;
    let _: String = value.apt;
    let _: String = value.dnf;
    let _: String = value.pacman;
    let _: fn([&str; 4]) -> Packages = Packages::new;
}

fn candidate() {
    implements!(Candidate: Clone + Debug + Send + Serialize + Sync);
    let value: Candidate = any();
    let _: String = value.name;
    let _: Option<Version> = value.version;
    let _: Source = value.source;
    let _: bool = value.has_nvcc;
    let _: Option<String> = value.lost_because;
}

fn detection() {
    implements!(Detection: Clone + Debug + Send + Sync);
    let value: Detection = any();
    let _: Result<Toolkit, Problem> = value.toolkit;
    let _: Vec<Candidate> = value.candidates;
    let _: Vec<Problem> = value.problems;
    let _: Vec<String> = value.searched;
}

fn host() {
    implements!(Host: Clone + Debug + Send + Sync);
    let _: fn() -> Host = Host::current;
    fn new(variables: impl IntoIterator<Item = (String, String)>, working_folder: impl Into<Utf8PathBuf>) -> Host {
        Host::new(variables, working_folder)
    }
    let _: fn(&Host) -> Host = Host::without_choices;
    let _: fn(&Host) -> Platform = Host::platform;
    let _: fn(&Host) -> &Utf8Path = Host::working_folder;
    let _: for<'s> fn(&'s Host, &str) -> Option<&'s str> = Host::raw_variable;
    let _: for<'s> fn(&'s Host, &str) -> Option<&'s str> = Host::variable;
    fn variables(this: &Host) -> impl Iterator<Item = (&str, &str)> {
        Host::variables(this)
    }
    let _: fn(&Host, &str) -> Vec<Utf8PathBuf> = Host::folders;
    fn programs(this: &Host, name: &str) -> impl Iterator<Item = Utf8PathBuf> + use<> {
        Host::programs(this, name)
    }
    fn absolute(this: &Host, path: impl AsRef<Utf8Path>) -> Utf8PathBuf {
        Host::absolute(this, path)
    }
    let _: fn(&Host, &str) -> Utf8PathBuf = Host::system_path;
    let _: fn(&Host) -> Option<Utf8PathBuf> = Host::home;
}

fn loader() {
    implements!(Loader: Send + Sync);
    let _: fn(&Host, Platform) -> Loader = Loader::new;
    let _: fn(&Loader, &str) -> Option<Utf8PathBuf> = Loader::find;
}

fn cpu() {
    implements!(Cpu: Clone + Copy + Debug + Display + Eq + PartialEq + Send + Sync);
    let _ = [Cpu::X86_64, Cpu::Aarch64, Cpu::Ppc64le];
}

fn os() {
    implements!(Os: Clone + Copy + Debug + Eq + PartialEq + Send + Sync);
    let _ = [Os::Linux, Os::Windows];
}

fn platform() {
    implements!(Platform: Clone + Copy + Debug + DeserializeOwned + Display + Eq + FromStr<Err = String> + PartialEq + Send + Serialize + Sync + TryFrom<String, Error = <Platform as FromStr>::Err>);
    let _ = Platform { os: any::<Os>(), cpu: any::<Cpu>() };
    let _: fn() -> Platform = Platform::current;
    let _: fn(Platform) -> bool = Platform::is_windows;
    let _: fn(Platform) -> &'static [&'static str] = Platform::target_folders;
    let _: fn(Platform) -> String = Platform::multiarch;
    let _: fn(Platform, &str) -> String = Platform::program;
    implements!(String: From<Platform>);
}

fn prefix() {
    implements!(Prefix: Clone + Debug + Send + Sync);
    let value: Prefix = any();
    let _: Utf8PathBuf = value.path;
    let _: PrefixKind = value.kind;
    let _: Vec<Utf8PathBuf> = value.site_packages;
    let _: fn(&Utf8Path) -> std::io::Result<Prefix> = Prefix::open;
    let _: fn(&Host) -> Option<Utf8PathBuf> = Prefix::active;
    let _: fn(&Prefix) -> bool = Prefix::is_conda;
    let _: fn(&Prefix) -> Vec<Utf8PathBuf> = Prefix::package_folders;
    let _: fn(&Prefix) -> Option<Version> = Prefix::torch_cuda;
}

fn prefix_kind() {
    implements!(PrefixKind: Clone + Copy + Debug + Eq + PartialEq + Send + Sync);
    let _ = [PrefixKind::Conda, PrefixKind::Pixi, PrefixKind::Venv, PrefixKind::Uv, PrefixKind::Plain];
}

fn problem() {
    implements!(Problem: Clone + Debug + Display + Eq + PartialEq + Send + Serialize + Sync + std::error::Error);
    let value: Problem = any();
    let _: ProblemKind = value.kind;
    let _: String = value.message;
    let _: Option<String> = value.fix;
}

fn problem_kind() {
    implements!(ProblemKind: Clone + Copy + Debug + Eq + PartialEq + Send + Serialize + Sync);
    let _ = [
        ProblemKind::NoToolkit,
        ProblemKind::UnmetChoice,
        ProblemKind::MissingPart,
        ProblemKind::MissingNvcc,
        ProblemKind::ForeignNvcc,
        ProblemKind::MixedRelease,
        ProblemKind::IncompleteAddon,
        ProblemKind::AddonMismatch,
        ProblemKind::WrongMajor,
        ProblemKind::UnknownMajor,
        ProblemKind::TorchMismatch,
        ProblemKind::Unreadable,
        ProblemKind::WrongProcessor,
        ProblemKind::StrayVariable,
    ];
}

fn choice() {
    implements!(Choice: Clone + Debug + DeserializeOwned + Display + Eq + FromStr<Err = String> + PartialEq + Send + Serialize + Sync + TryFrom<String, Error = <Choice as FromStr>::Err>);
    let _ = Choice::Path(any::<Utf8PathBuf>());
    let _ = Choice::Version(any::<Requirement>());
    match any() {
        Choice::Path(..) | Choice::Version(..) => {}
    }
    let _: fn(Choice, &Utf8Path) -> Choice = Choice::anchored;
    implements!(String: From<Choice>);
}

fn request() {
    implements!(Request: Clone + Debug + Default + DeserializeOwned + Eq + PartialEq + Send + Serialize + Sync);
    let value: Request = any();
    let _: Option<Choice> = value.cuda;
    let _: Vec<String> = value.require;
    let _: Option<Platform> = value.target;
    let _: BTreeMap<String, Choice> = value.addons;
    let _: Vec<UserLibrary> = value.libraries;
    let _: Vec<Utf8PathBuf> = value.remembered;
    let _: fn(&Request) -> Result<(), String> = Request::validate;
}

fn user_library() {
    implements!(UserLibrary: Clone + Debug + Default + DeserializeOwned + Eq + PartialEq + Send + Serialize + Sync);
    let value: UserLibrary = any();
    let _: String = value.name;
    let _: Vec<String> = value.headers;
    let _: Vec<String> = value.libraries;
    let _: Option<Utf8PathBuf> = value.root;
    let _: fn(&UserLibrary) -> Result<(), String> = UserLibrary::validate;
}

fn component() {
    implements!(Component: Clone + Debug + Send + Sync);
    let value: Component = any();
    let _: Arc<catalog::Spec> = value.spec;
    let _: Option<Version> = value.version;
    let _: Source = value.source;
    let _: Option<Utf8PathBuf> = value.path;
    let _: bool = value.complete;
    let _: Option<u32> = value.cuda_major;
    let _: Option<Utf8PathBuf> = value.own_cmake_package;
    let _: Option<Utf8PathBuf> = value.own_cccl;
    let _: fn(&Component) -> &str = Component::name;
    let _: fn(&Component) -> &str = Component::title;
    let _: fn(&Component) -> bool = Component::is_addon;
}

fn library() {
    implements!(Library: Clone + Debug + Send + Sync);
    let value: Library = any();
    let _: String = value.name;
    let _: Utf8PathBuf = value.path;
    let _: Option<String> = value.addon;
    let _: LibraryKind = value.kind;
    let _: fn(&Library) -> &Utf8Path = Library::folder;
    let _: fn(&Library) -> Option<&Shared> = Library::shared;
    let _: fn(&Library) -> bool = Library::is_static;
}

fn library_kind() {
    implements!(LibraryKind: Clone + Debug + Send + Sync);
    let _ = LibraryKind::Shared(any::<Shared>());
    let _ = LibraryKind::Dll(any::<Utf8PathBuf>());
    let _ = [LibraryKind::Static];
}

fn nvcc() {
    implements!(Nvcc: Clone + Debug + Eq + PartialEq + Send + Serialize + Sync);
    let value: Nvcc = any();
    let _: Utf8PathBuf = value.path;
    let _: Option<Version> = value.version;
    let _: fn(&Utf8Path) -> Option<Nvcc> = Nvcc::at;
}

fn origin() {
    implements!(Origin: Clone + Debug + Display + Eq + PartialEq + Send + Serialize + Sync);
    let _ = Origin::Variable(any::<String>());
    let _ = [Origin::Choice, Origin::Prefix, Origin::Remembered, Origin::Path, Origin::System];
    implements!(String: From<Origin>);
}

fn shared() {
    implements!(Shared: Clone + Debug + Send + Sync);
    let value: Shared = any();
    let _: String = value.soname;
    let _: bool = value.has_unversioned_name;
    let _: format::elf::Dynamic = value.dynamic;
    let _: bool = value.has_own_folder;
    let _: bool = value.found_by_loader;
    let _: bool = value.has_twin_in_prefix;
    let _: Vec<Utf8PathBuf> = value.out_of_reach;
    let _: bool = value.loads_without_companions;
}

fn source() {
    implements!(Source: Clone + Debug + Eq + PartialEq + Send + Serialize + Sync);
    let value: Source = any();
    let _: &'static str = value.layout;
    let _: Utf8PathBuf = value.path;
    let _: Origin = value.origin;
}

fn toolkit() {
    implements!(Toolkit: Clone + Debug + Send + Sync);
    let value: Toolkit = any();
    let _: Version = value.version;
    let _: Platform = value.platform;
    let _: Source = value.source;
    let _: Option<Nvcc> = value.nvcc;
    let _: Option<Nvcc> = value.foreign_nvcc;
    let _: Option<Version> = value.torch;
    let _: Vec<Component> = value.components;
    let _: Files = value.tools;
    let _: Files = value.headers;
    let _: Vec<Library> = value.libraries;
    let _: Files = value.stubs;
    let _: Files = value.cmake_packages;
    let _: Files = value.companions;
    let _: fn(&Toolkit, Option<&Utf8Path>) -> Vec<Utf8PathBuf> = Toolkit::outside_installs;
    let _: for<'s> fn(&'s Toolkit, &str) -> Option<&'s Component> = Toolkit::component;
    let _: for<'s> fn(&'s Toolkit, &str) -> Option<&'s Library> = Toolkit::library;
    let _: fn(&Toolkit, &str) -> Option<Utf8PathBuf> = Toolkit::header;
    let _: fn(&Toolkit, &str) -> Option<Utf8PathBuf> = Toolkit::tool;
    let _: fn(&Toolkit) -> Vec<Utf8PathBuf> = Toolkit::include_folders;
    let _: fn(&Toolkit) -> Vec<Utf8PathBuf> = Toolkit::library_folders;
    let _: fn(&Toolkit, &catalog::StubSpec) -> BTreeSet<String> = Toolkit::driver_functions;
}

fn requirement() {
    implements!(Requirement: Clone + Debug + DeserializeOwned + Display + Eq + FromStr<Err = VersionError> + PartialEq + Send + Serialize + Sync + TryFrom<String, Error = <Requirement as FromStr>::Err>);
    let _: fn(&Requirement, &Version) -> bool = Requirement::accepts;
    let _: fn(&Requirement) -> Option<&Version> = Requirement::lowest;
    implements!(String: From<Requirement>);
}

fn version() {
    implements!(Version: Clone + Debug + DeserializeOwned + Display + Eq + FromStr<Err = VersionError> + Hash + Ord + PartialEq + PartialOrd + Send + Serialize + Sync + TryFrom<String, Error = <Version as FromStr>::Err>);
    let _: fn(&Utf8Path) -> Option<Version> = Version::of_library;
    fn new(numbers: impl Into<Vec<u32>>) -> Version {
        Version::new(numbers)
    }
    let _: fn(&Version) -> u32 = Version::major;
    let _: fn(&Version) -> u32 = Version::minor;
    let _: fn(&Version) -> u32 = Version::patch;
    let _: fn(&Version) -> Version = Version::release;
    let _: fn(&Version) -> Version = Version::triple;
    let _: fn(&str) -> Option<Version> = Version::leading;
    let _: fn(&Version, &Version) -> Ordering = Version::compare_to_bound;
    let _: fn(&Version, &Version) -> bool = Version::agrees_with;
    implements!(String: From<Version>);
}

fn version_error() {
    implements!(VersionError: Clone + Debug + Display + Eq + PartialEq + Send + Sync + std::error::Error);
}
