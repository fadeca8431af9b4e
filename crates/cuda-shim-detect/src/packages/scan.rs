//! Reads what one package's record and shared libraries say about CUDA.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use camino::Utf8Path;
use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::pytorch::{TORCH, labelled_release};
use crate::Version;
use crate::catalog::python::{PythonPackageSpec, package_spec, specs_of};
use crate::catalog::{CudaLibrary, METAPACKAGE, component_of_wheel, is_cuda_itself, wheel_major};
use crate::formats::elf::{Dynamic, Elf};
use crate::formats::fatbin::GpuCode;
use crate::formats::text;
use crate::machine::distributions::{Distribution, record_line};
use crate::machine::{LoadMap, Loaded, LoadedFile};
use crate::pattern::any_matches;

/// What one package's own files say. Every path starts from its `site-packages`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Scan {
    /// The CUDA libraries that it holds under their own names.
    pub(super) provides: Vec<String>,
    /// Its entry points that lead to a CUDA library.
    pub(super) entry_points: Vec<EntryPoint>,
    /// The files on the way from those to a CUDA library.
    pub(super) files: Vec<ScannedFile>,
    /// The SONAME of each renamed copy that it holds without the sublibraries which that copy opens, and the copy.
    pub(super) renamed: Vec<(String, String)>,
    /// The top-level names that lead to its libraries when they are imported.
    pub(super) imports: Vec<String>,
    /// Whether it lacks what the catalog expects of a build with CUDA.
    pub(super) is_cpu_build: bool,
    /// The components whose wheels it always requires.
    pub(super) required_components: Vec<String>,
    /// The major of the toolkit's wheels that it always requires, if they agree.
    pub(super) required_major: Option<u32>,
    /// Whether it requires or links to a package that loads CUDA's libraries.
    pub(super) builds_on_loader: bool,
    /// Whether it links to PyTorch's libraries, and is not PyTorch.
    pub(super) extends_torch: bool,
    /// The CUDA release that such an extension says it is built for.
    pub(super) release: Option<Version>,
    /// The file that opens the libraries which the catalog lists.
    pub(super) opener: Option<ScannedFile>,
    /// Each of its own libraries that has kernels.
    pub(super) gpu_code: Vec<(String, GpuCode)>,
}

/// A shared library that Python or the package's code opens, since no other file of the package links to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct EntryPoint {
    /// Whether it is an extension module, and not a plug-in.
    pub(super) is_module: bool,
    pub(super) links: Vec<Link>,
}

/// A `NEEDED` entry that names a CUDA library which the package does not hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Link {
    pub(super) soname: String,
    /// Indices into [`Scan::files`]: the file that has the entry, then each that led to it.
    pub(super) needers: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct ScannedFile {
    pub(super) path: String,
    search_path: Vec<String>,
    is_runpath: bool,
}

impl ScannedFile {
    fn new(path: &str, dynamic: &Dynamic) -> Self {
        Self { path: path.to_owned(), search_path: dynamic.search_path.clone(), is_runpath: dynamic.is_runpath }
    }

    /// As much of its dynamic section as the loader's search depends on.
    pub(super) fn dynamic(&self) -> Dynamic {
        Dynamic { search_path: self.search_path.clone(), is_runpath: self.is_runpath, ..Dynamic::default() }
    }
}

impl Scan {
    pub(super) fn of(package: &Distribution) -> Self {
        let record = text::read(&package.record.join("RECORD")).unwrap_or_default();
        let paths = shared_library_paths(&record);
        let provides = paths.iter().filter(|path| CudaLibrary::named(file_name(path)).is_some()).cloned().collect();
        let mut scan = Self { provides, ..Self::default() };
        if is_cuda_itself(&package.name) {
            return scan;
        }
        let (site_packages, spec) = (package.site_packages(), package_spec(&package.name, &package.version));
        scan.is_cpu_build = spec.is_some_and(|spec| is_cpu_build(site_packages, spec));
        scan.renamed = renamed_without_sublibraries(&paths);
        scan.opener = spec.and_then(|spec| opener(site_packages, spec));
        scan.gpu_code = match spec.and_then(|spec| spec.kernels.as_ref()) {
            Some(library) => gpu_code(site_packages, [library]),
            None => gpu_code(site_packages, paths.iter().filter(|path| !is_bundled_cuda(path))),
        };
        scan.add_links(&LinkGraph::read(site_packages, &paths));
        scan.add_requirements(&package.requirements());
        if scan.has_cuda_code() || specs_of(&package.name).next().is_some() {
            scan.imports = imports(&record, &paths);
        } else {
            // The package does not use CUDA itself, and the cache stores nothing for an empty scan.
            (scan.builds_on_loader, scan.extends_torch) = (false, false);
        }
        if scan.extends_torch {
            scan.release = scan.imports.iter().find_map(|name| labelled_release(&site_packages.join(name)));
        }
        scan
    }

    /// Whether its own files have kernels, or lead to a library of CUDA.
    pub(super) fn has_cuda_code(&self) -> bool {
        !self.entry_points.is_empty() || !self.renamed.is_empty() || !self.gpu_code.is_empty()
    }

    fn add_links(&mut self, graph: &LinkGraph) {
        let needed = graph.needed();
        let of_torch = || specs_of(TORCH).flat_map(|spec| &spec.libraries).map(String::as_str);
        self.extends_torch =
            needed.iter().any(|name| any_matches(of_torch(), name) && !graph.by_name.contains_key(name));
        self.builds_on_loader = self.extends_torch;
        if needed.iter().all(|name| CudaLibrary::named(name).is_none()) {
            return;
        }
        for start in graph.entry_points() {
            let mut links = Vec::new();
            let loaded = graph.load(start);
            for need in
                loaded.needs.iter().filter(|need| need.file.is_none() && CudaLibrary::named(&need.name).is_some())
            {
                let needers = loaded.needers(need.needer).into_iter().map(|file| self.index_of(file)).collect();
                links.push(Link { soname: need.name.clone(), needers });
            }
            if !links.is_empty() {
                self.entry_points.push(EntryPoint { is_module: is_module(graph.files[start].0), links });
            }
        }
    }

    fn index_of(&mut self, (path, dynamic): Loaded) -> usize {
        self.files.iter().position(|file| file.path == path.as_str()).unwrap_or_else(|| {
            self.files.push(ScannedFile::new(path.as_str(), dynamic));
            self.files.len() - 1
        })
    }

    fn add_requirements(&mut self, requirements: &[(String, String)]) {
        let mut majors = BTreeSet::new();
        for (name, rest) in requirements {
            self.builds_on_loader |= specs_of(name).any(|spec| spec.loads_its_own);
            if let Some(component) = component_of_wheel(name) {
                self.required_components.push(component.name.clone());
                // XGBoost requires NCCL's wheel for CUDA 12, and works beside any toolkit.
                if component.addon.is_none() {
                    majors.extend(wheel_major(name).1);
                }
            } else if name == METAPACKAGE {
                majors.extend(rest.split_once("==").and_then(|(_, pin)| Version::leading(pin)).map(|pin| pin.major()));
            }
        }
        self.required_major = majors.first().copied().filter(|_| majors.len() == 1);
    }
}

/// A package's shared libraries, and which links to which.
struct LinkGraph<'a> {
    files: Vec<(&'a str, Rc<Dynamic>)>,
    by_name: HashMap<&'a str, Vec<usize>>,
}

impl<'a> LinkGraph<'a> {
    fn read(site_packages: &Utf8Path, paths: &'a [String]) -> Self {
        let mut graph = Self { files: Vec::new(), by_name: HashMap::new() };
        for path in paths {
            if let Ok(dynamic) = Dynamic::read(&site_packages.join(path)) {
                graph.by_name.entry(file_name(path)).or_default().push(graph.files.len());
                graph.files.push((path, Rc::new(dynamic)));
            }
        }
        graph
    }

    fn needed(&self) -> BTreeSet<&str> {
        self.files.iter().flat_map(|(_, dynamic)| &dynamic.needed).map(String::as_str).collect()
    }

    /// The extension modules, and the libraries that no other file links to.
    ///
    /// A bundled CUDA library is never one: if nothing links to it, it is a tool's or a sublibrary.
    fn entry_points(&self) -> Vec<usize> {
        let needed = self.needed();
        let is_entry_point = |path: &str| {
            let name = file_name(path);
            is_module(path) || (!needed.contains(name) && CudaLibrary::named(name).is_none())
        };
        (0..self.files.len()).filter(|&index| is_entry_point(self.files[index].0)).collect()
    }

    /// What loading `start` takes from the package itself. Any other name stays without a file.
    fn load(&self, start: usize) -> LoadMap {
        let file = |index: usize| LoadedFile::new(self.files[index].0.into(), self.files[index].1.clone());
        let mut loaded = LoadMap::starting_at(file(start));
        loaded.follow(|name, needers| self.nearest(name, needers[0].0.as_str()).map(file));
        loaded
    }

    /// The package's file of this name that is closest to `needer`. A package may have a folder for each CUDA release.
    fn nearest(&self, name: &str, needer: &str) -> Option<usize> {
        let shared_folders =
            |index: &usize| self.files[*index].0.split('/').zip(needer.split('/')).take_while(|(a, b)| a == b).count();
        self.by_name.get(name)?.iter().copied().max_by_key(shared_folders)
    }
}

fn is_cpu_build(site_packages: &Utf8Path, spec: &PythonPackageSpec) -> bool {
    spec.has_cuda_if.as_ref().is_some_and(|expected| {
        !text::read(&site_packages.join(&expected.file)).is_ok_and(|source| source.contains(&expected.text))
    })
}

fn opener(site_packages: &Utf8Path, spec: &PythonPackageSpec) -> Option<ScannedFile> {
    let path = spec.opener.as_ref()?;
    Some(ScannedFile::new(path, &Dynamic::read(&site_packages.join(path)).ok()?))
}

fn gpu_code<'a>(site_packages: &Utf8Path, paths: impl IntoIterator<Item = &'a String>) -> Vec<(String, GpuCode)> {
    let read = |path: &String| Some((path.clone(), Elf::open(&site_packages.join(path)).ok()?.gpu_code()?));
    paths.into_iter().filter_map(read).collect()
}

/// Whether a file is one of CUDA's libraries, under its own name or with a hash after a `-` or a `.`.
fn is_bundled_cuda(path: &str) -> bool {
    let stem = file_name(path).split(['-', '.']).next().unwrap_or_default();
    CudaLibrary::named(&format!("{stem}.so.0")).is_some()
}

/// A record can have tens of thousands of lines, so only those with `.so` in them are parsed.
fn shared_library_paths(record: &str) -> Vec<String> {
    let mut paths: Vec<String> = Vec::new();
    for at in memmem::find_iter(record.as_bytes(), ".so") {
        let start = record[..at].rfind('\n').map_or(0, |end| end + 1);
        let Some((path, _)) = record[start..].lines().next().and_then(record_line) else { continue };
        let is_library =
            path.ends_with(".so") || path.rsplit_once(".so.").is_some_and(|(_, end)| end.parse::<Version>().is_ok());
        if is_library && paths.last() != Some(&path) {
            paths.push(path);
        }
    }
    paths
}

fn renamed_without_sublibraries(paths: &[String]) -> Vec<(String, String)> {
    let lacking = paths.iter().filter_map(|path| {
        let original = CudaLibrary::renamed_to(file_name(path)).filter(CudaLibrary::opens_sublibraries)?;
        let is_whole = paths.iter().any(|other| original.has_sublibrary(file_name(other)));
        (!is_whole).then(|| (original.soname, path.clone()))
    });
    lacking.collect()
}

/// The package's top-level names that hold a library or, if none does, all of them.
fn imports(record: &str, libraries: &[String]) -> Vec<String> {
    let code = record.lines().filter_map(record_line).filter(|(path, _)| path.ends_with(".py") || is_module(path));
    let mut names: BTreeSet<String> = code.filter_map(|(path, _)| top_level_name(&path).map(str::to_owned)).collect();
    let with_library: BTreeSet<&str> = libraries.iter().filter_map(|path| top_level_name(path)).collect();
    if names.iter().any(|name| with_library.contains(name.as_str())) {
        names.retain(|name| with_library.contains(name.as_str()));
    }
    // NVIDIA's wheels share this name, and packages that load their own libraries import it.
    names.remove("nvidia");
    names.into_iter().collect()
}

fn top_level_name(path: &str) -> Option<&str> {
    let name = path.split_once('/').or_else(|| path.split_once('.'))?.0;
    (!name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_')).then_some(name)
}

fn is_module(path: &str) -> bool {
    path.ends_with(".so")
        && (!file_name(path).starts_with("lib") || path.contains(".cpython-") || path.contains(".abi3."))
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_shared_libraries_are_taken_from_a_record() {
        let record =
            "a/x.so,h,1\na/my.sort.py,h,1\n\"a.so/b,c.so.1.2\",h,\r\na/d.so.txt,h,1\na/e.py,x.so,1\nlibf.so.9,,";
        assert_eq!(shared_library_paths(record), ["a/x.so", "a.so/b,c.so.1.2", "libf.so.9"]);
    }

    #[test]
    fn the_imports_are_the_names_that_hold_a_library() {
        let imports_of = |paths: &[&str]| {
            let record: String = paths.iter().map(|path| format!("{path},,\n")).collect();
            imports(&record, &shared_library_paths(&record))
        };
        assert_eq!(imports_of(&["a/__init__.py", "a/libx.so", "tests/t.py", "lib/libx.so", "b.abi3.so"]), ["a", "b"]);
        assert_eq!(imports_of(&["a/__init__.py", "a.libs/libx.so", "../../bin/c.py", "nvidia/d.py"]), ["a"]);
    }
}
