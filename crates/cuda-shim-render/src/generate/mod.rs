//! Turns a toolkit into a plan. Each submodule adds one kind of output.

mod arch_variables;
mod beside_system;
mod cmake;
mod environment;
mod implicit;
mod link_graph;
mod linker;
mod loader_path;
mod nvcc;
mod pkg_config;
mod python;
mod root;
mod stub;
mod windows;

use std::collections::BTreeMap;
use std::io;
use std::time::SystemTime;

use crate::host_compiler::HostCompiler;
use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::packages::{CACHE_FILE, PackageVariables};
use cuda_shim_detect::{Library, Platform, Toolkit};

pub use environment::ROOT_VARIABLES;
pub use python::PythonInputs;

use crate::activation::{ActivationFile, Operation, ShellHooks, add_hooks, nvcc_guard};
use crate::paths::{ACTIVATION, PROGRAM, ROOT, WATCHED};
use crate::plan::{Entry, Plan};
use crate::text::{forward_slashes, quoted};
use crate::watch::WatchList;
use crate::{Architectures, Options, Result, path_rules};

/// Everything that the generated files depend on.
pub struct Inputs<'a> {
    /// The chosen toolkit.
    pub toolkit: &'a Toolkit,
    /// The prefix or the cache folder that holds the files, with links resolved.
    pub home: &'a Utf8Path,
    /// Where `<home>/lib` really is, which relative links start from.
    pub real_lib: &'a Utf8Path,
    /// How it is presented.
    pub options: &'a Options,
    /// What [`Options::arch`] stands for.
    pub architectures: Option<&'a Architectures>,
    /// How activation differs for the sake of the prefix's packages.
    pub package_variables: Option<&'a PackageVariables>,
    /// The compiler for nvcc to use in place of its default.
    pub host_compiler: Option<&'a HostCompiler>,
    /// The folder of nvcc's default `gcc` and `g++`, if it accepts them.
    pub default_compiler_folder: Option<&'a Utf8Path>,
    /// The compiler that conda's activation gives nvcc, if the prefix has one.
    pub conda_compiler: Option<&'a Utf8Path>,
    /// The system's `/usr`, if it has a toolkit of another release.
    pub other_toolkit: Option<&'a Utf8Path>,
    /// The prefix that the toolkit was chosen for, which messages name. Only a cache folder's differs from `home`.
    pub chosen_for: Option<&'a Utf8Path>,
    /// Set for a prefix. A cache folder gets neither hooks nor anything outside `lib/cuda-shim`.
    pub prefix: Option<&'a PrefixInputs>,
    /// The binary to keep a copy of, for hooks and saved `env` output.
    pub program: Option<&'a OwnBinary>,
}

/// What the files of a prefix, as opposed to a cache folder, also depend on.
#[derive(Clone, Debug, Default)]
pub struct PrefixInputs {
    /// Its own activation scripts.
    pub shell_hooks: ShellHooks,
    /// Whether something other than our launcher is its `bin/nvcc`.
    pub has_nvcc: bool,

    /// The paths whose change calls for a refresh.
    pub watched: WatchList,
    /// The Python that the Python hook is for. `None` leaves the hook out.
    pub python: Option<PythonInputs>,

    /// What was read of its Python packages, so that they need not be read again.
    pub package_cache: Option<String>,
    /// By top-level import name, the libraries that the Python hook loads, in order. Each file is named by its SONAME.
    pub preloads: BTreeMap<String, Vec<Utf8PathBuf>>,
}

impl PrefixInputs {
    /// The watch list and the package cache, which let later commands skip work.
    fn add_freshness_files(&self, plan: &mut Plan) {
        plan.add(WATCHED, Entry::Watch(self.watched.clone()));
        if let Some(text) = &self.package_cache {
            plan.add(CACHE_FILE, Entry::Cache(text.clone()));
        }
    }
}

/// A cuda-shim binary.
#[derive(Clone, Debug)]
pub struct OwnBinary {
    path: Utf8PathBuf,
    size: u64,
    modified: SystemTime,
}

impl OwnBinary {
    /// Looks at the file, so that planning need not.
    pub fn at(path: &Utf8Path) -> io::Result<Self> {
        let metadata = fs_err::metadata(path)?;
        Ok(Self { path: path.to_owned(), size: metadata.len(), modified: metadata.modified()? })
    }

    fn add_copy(&self, plan: &mut Plan) {
        plan.add(PROGRAM, Entry::Program { source: self.path.clone(), size: self.size, modified: self.modified });
    }
}

/// The files for a toolkit, and the variables that make them found in the shell that it was detected from.
#[derive(Clone, Debug)]
pub struct Rendered {
    /// The files.
    pub plan: Plan,
    /// For hooks and `env`.
    pub operations: Vec<Operation>,
    /// For `run`, which also puts the libraries on the loader's path.
    pub run_operations: Vec<Operation>,
}

/// Plans the files for a toolkit. The same inputs give the same plan.
pub fn render(inputs: &Inputs) -> Result<Rendered> {
    let is_for_windows = inputs.toolkit.platform.is_windows();
    let presented = is_for_windows.then(|| windows::as_presented(inputs));
    let toolkit = presented.as_ref().unwrap_or(inputs.toolkit);
    let inputs = &Inputs { toolkit, ..*inputs };
    path_rules::check(inputs.home)?;
    toolkit.library_folders().iter().try_for_each(|folder| path_rules::check(folder))?;

    let mut plan = Plan::default();
    let graph = link_graph::Graph::new(toolkit);
    if is_for_windows {
        windows::add_root(&mut plan, inputs)?;
    } else {
        root::add(&mut plan, inputs)?;
    }
    if inputs.is_native_linux() {
        implicit::add(&mut plan, inputs)?;
        linker::add(&mut plan, inputs, &graph)?;
        beside_system::add(&mut plan, inputs)?;
    }
    pkg_config::add(&mut plan, inputs, &graph)?;
    cmake::add(&mut plan, inputs, &graph)?;
    let folders = loader_path::add(&mut plan, inputs);
    let activation = ActivationFile {
        home: inputs.home.to_owned(),
        release: toolkit.version.release(),
        has_nvcc: toolkit.nvcc.is_some(),
        operations: environment::operations(inputs, &folders.activated),
        run_operations: environment::operations(inputs, &folders.run),
    };
    plan.add_file(ACTIVATION, activation.to_text());
    if let Some(program) = inputs.program {
        program.add_copy(&mut plan);
    }
    if let Some(prefix) = inputs.prefix {
        add_hooks(&mut plan, inputs.home, &prefix.shell_hooks)?;
        python::add(&mut plan, inputs.home, prefix, Some(&activation));
        prefix.add_freshness_files(&mut plan);
    }
    if cfg!(windows) {
        plan.fold_case();
    }

    let ActivationFile { mut operations, mut run_operations, .. } = activation;
    if toolkit.nvcc.is_none() && toolkit.foreign_nvcc.is_some() {
        operations.push(nvcc_guard(&toolkit.version));
        run_operations.push(nvcc_guard(&toolkit.version));
    }
    Ok(Rendered { plan, operations, run_operations })
}

/// Plans a prefix that has no toolkit: nothing for a build to find, and the hooks, which notice when one arrives.
pub fn render_hooks_only(prefix: &Utf8Path, inputs: &PrefixInputs, program: &OwnBinary) -> Result<Plan> {
    let mut plan = Plan::default();
    program.add_copy(&mut plan);
    add_hooks(&mut plan, prefix, &inputs.shell_hooks)?;
    python::add(&mut plan, prefix, inputs, None);
    inputs.add_freshness_files(&mut plan);
    Ok(plan)
}

impl Inputs<'_> {
    pub(crate) fn root(&self) -> Utf8PathBuf {
        self.home.join(ROOT).components().collect()
    }

    /// Whether this Linux machine runs the programs that are built.
    fn is_native_linux(&self) -> bool {
        self.toolkit.platform == Platform::current() && !self.toolkit.platform.is_windows()
    }

    /// The command that installs a component. The caller appends the component's name.
    fn fix_command(&self) -> String {
        match self.chosen_for {
            Some(prefix) => format!("cuda-shim fix --prefix {} --require", quoted(&forward_slashes(prefix))),
            None => "cuda-shim fix --require".into(),
        }
    }

    /// The folder of the root that programs link from.
    pub(crate) fn library_folder(&self) -> &'static str {
        if self.toolkit.platform.is_windows() { "lib/x64" } else { "lib64" }
    }

    /// The folder of the root that has `cmake` and `pkgconfig`.
    pub(crate) fn package_folder(&self) -> &'static str {
        if self.toolkit.platform.is_windows() { "lib" } else { "lib64" }
    }

    /// CUDA 13 keeps Thrust, CUB and libcu++ in a folder that only nvcc adds by itself.
    fn has_cccl_folder(&self) -> bool {
        self.toolkit.headers.contains_key("cccl")
    }

    /// The release as one number, as `CUDART_VERSION` has it.
    fn release_number(&self) -> u32 {
        let version = &self.toolkit.version;
        version.major().saturating_mul(1000).saturating_add(version.minor().saturating_mul(10))
    }

    /// Adds a link at `path`, which is under `lib`. A link within the home is relative, so it survives a move.
    fn link<'p>(&'p self, plan: &mut Plan, path: String, target: &'p Utf8Path) {
        // Comparing strings is quicker for hundreds of links, and both paths are already normalized.
        let inside = |path: &'p Utf8Path| path.as_str().strip_prefix(self.home.as_str())?.strip_prefix('/');
        let target = match inside(target).zip(inside(self.real_lib)) {
            Some((target, lib)) => relative_link(&format!("{lib}{}", &path["lib".len()..]), target),
            None => target.to_owned(),
        };
        plan.add(path, Entry::Link(target));
    }

    /// Adds a file that build tools look for under a prefix's `lib`: in the root, and in the prefix itself.
    fn publish(&self, plan: &mut Plan, path: &str, text: String) {
        if let Some(prefix) = &self.prefix {
            let lib = if prefix.shell_hooks.is_conda && cfg!(windows) { "Library/lib" } else { "lib" };
            plan.add_file(format!("{lib}/{path}"), text.clone());
        }
        plan.add_file(format!("{ROOT}/{}/{path}", self.package_folder()), text);
    }
}

/// How a link at `link` spells `target`. Both are paths from one folder.
fn relative_link(link: &str, target: &str) -> Utf8PathBuf {
    let folder = Utf8Path::new(link).parent().unwrap_or("".into());
    pathdiff::diff_utf8_paths(target, folder).unwrap_or_else(|| target.into())
}

/// Every name that a shared library should be found under in a folder of links.
fn link_names(library: &Library) -> Vec<String> {
    match library.shared() {
        Some(shared) => vec![format!("lib{}.so", library.name), shared.soname.clone()],
        None => vec![format!("lib{}.a", library.name)],
    }
}
