//! Joins installs of one release, so that a compiler from one serves the libraries of another.

use super::Criteria;
use crate::catalog::Tie;
use crate::inspect::candidate::{Contents, ToolkitCandidate};
use crate::inspect::completeness::compiles_kernels;
use crate::inspect::mixture::Mixture;
use crate::locate::{Context, Packager, packager};
use crate::pattern::any_matches;
use crate::{Component, Origin};

/// Each candidate, with what it lacks filled in from the others of its release.
pub(super) fn join_all(
    context: &Context,
    criteria: &Criteria,
    candidates: Vec<ToolkitCandidate>,
) -> Vec<ToolkitCandidate> {
    let admitted = || candidates.iter().filter(|other| criteria.admits(context, &other.source.origin));
    if !candidates.iter().any(|base| admitted().any(|other| may_fill(base, other))) {
        return candidates;
    }
    let joined = |base: &ToolkitCandidate| {
        let mut joined = base.clone();
        for other in admitted() {
            if may_fill(&joined, other) {
                joined.fill_from(context, other);
            }
        }
        joined
    };
    candidates.iter().map(joined).collect()
}

fn may_fill(base: &ToolkitCandidate, other: &ToolkitCandidate) -> bool {
    let is_alike = base.release() == other.release() && other.foreign_runtime.is_none();
    if base.source.path == other.source.path || !base.has_headers() || !is_alike {
        return false;
    }
    match (&base.source.origin, &other.source.origin) {
        (_, Origin::Prefix) => true,
        // An outside install only serves a compiler that the prefix has added to it.
        (Origin::Prefix, _) => base.has_nvcc() && !other.has_nvcc() && !other.source.is_fetched(),
        _ => other.source.is_fetched(),
    }
}

impl ToolkitCandidate {
    fn fill_from(&mut self, context: &Context, other: &Self) {
        let takes_compiler = self.takes_compiler_of(context, other);
        let is_wanted = |component: &&Component| match component.spec.release {
            // CCCL checks the compiler's release, so it comes with nvcc.
            _ if takes_compiler && component.name() == "cccl" => component.complete,
            Some(Tie::Compiler) if takes_compiler => true,
            // nvcc's own files work only with that nvcc.
            Some(Tie::Compiler) if self.has_nvcc() || component.name() == "nvcc" => false,
            _ if component.complete => self.contents.component(component.name()).is_none() || is_replacement(component),
            _ => self.contents.components.iter().all(|own| own.name() != component.name()),
        };
        let wanted: Vec<&Component> = other.contents.components.iter().filter(is_wanted).collect();
        let libraries_before = self.contents.libraries.len();
        for component in &wanted {
            self.contents.replace_component(component, &other.contents);
        }
        if takes_compiler {
            self.take_compiler(other);
        }
        self.contents.add_absent_archives(&other.contents);
        if !wanted.is_empty() || self.contents.libraries.len() > libraries_before {
            self.contents.add_absent_files(&other.contents);
            self.problems.extend(other.problems.iter().cloned());
            self.joined.push(other.source.clone());
        }
    }

    /// Any other install that lacks nvcc fills in the one that has it instead.
    fn takes_compiler_of(&self, context: &Context, other: &Self) -> bool {
        if !other.has_nvcc() {
            return false;
        }
        if other.source.is_fetched() {
            let is_mixed = Mixture::in_toolkit(self)
                .is_some_and(|mixture| mixture.components().any(|it| it.spec.release == Some(Tie::Compiler)));
            return is_mixed || !compiles_kernels(context, &self.contents);
        }
        self.source.origin == Origin::Choice && !self.has_nvcc()
    }

    fn take_compiler(&mut self, other: &Self) {
        self.version.clone_from(&other.version);
        self.contents.nvcc.clone_from(&other.contents.nvcc);
        // Programs such as cuobjdump are components of their own, and stay.
        let components = &self.contents.components;
        self.contents
            .tools
            .retain(|path, _| components.iter().any(|it| it.spec.release.is_none() && is_tool_of(it, path)));
        self.contents.tools.extend(other.contents.tools.clone());
        self.contents.cmake_packages.extend(other.contents.cmake_packages.clone());
        // It is the hook of conda's own nvcc that exports them.
        self.exports_headers = false;
    }
}

/// `fix` fetches a wheel only where the install has none that fits. The runtime's is the exception: it is always
/// fetched, since it tells the release.
fn is_replacement(component: &Component) -> bool {
    let source = &component.source;
    source.is_fetched() && packager(source.layout) == Packager::Pip && !["cudart", "driver"].contains(&component.name())
}

impl Contents {
    /// Takes a component whole, so that its headers and libraries are of one build.
    fn replace_component(&mut self, component: &Component, from: &Self) {
        let spec = &component.spec;
        let is_its_library = |name: &str| any_matches(spec.library_patterns(), name);
        self.libraries.retain(|library| !is_its_library(&library.name));
        self.libraries.extend(from.libraries.iter().filter(|library| is_its_library(&library.name)).cloned());
        let headers = from.headers.iter().filter(|(name, _)| any_matches(spec.header_patterns(), name));
        self.headers.extend(headers.map(|(name, path)| (name.clone(), path.clone())));
        let tools = from.tools.iter().filter(|(path, _)| is_tool_of(component, path));
        self.tools.extend(tools.map(|(name, path)| (name.clone(), path.clone())));
        self.components.retain(|own| own.name() != component.name());
        self.components.push(component.clone());
    }

    /// Static libraries are often packages of their own.
    fn add_absent_archives(&mut self, from: &Self) {
        for library in from.libraries.iter().filter(|library| library.is_static()) {
            if self.library(&library.name).is_none() {
                self.libraries.push(library.clone());
            }
        }
    }

    /// Adds the headers that the catalog does not list, the stubs and the CMake packages.
    fn add_absent_files(&mut self, from: &Self) {
        let pairs = [
            (&mut self.headers, &from.headers),
            (&mut self.stubs, &from.stubs),
            (&mut self.cmake_packages, &from.cmake_packages),
        ];
        for (own, theirs) in pairs {
            for (name, path) in theirs {
                own.entry(name.clone()).or_insert_with(|| path.clone());
            }
        }
    }
}

fn is_tool_of(component: &Component, path: &str) -> bool {
    let name = path.trim_start_matches("bin/").trim_end_matches(".exe");
    component.spec.tools.iter().any(|tool| tool == name)
}
