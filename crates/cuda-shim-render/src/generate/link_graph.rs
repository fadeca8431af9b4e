//! The libraries that can be linked, under the names that build tools know them by, and what each needs.

use std::collections::HashSet;

use cuda_shim_detect::catalog::{self, ComponentSpec, LibrarySpec, StubSpec};
use cuda_shim_detect::{Component, Library, Toolkit};

/// One linkable thing.
pub(super) struct Node<'a> {
    /// Its name in CMake, without the namespace.
    pub(super) name: &'a str,
    pub(super) artifact: Artifact<'a>,
    /// The component that it belongs to, if that component's headers are there too.
    pub(super) component: Option<&'a Component>,
    /// What the catalog says of it. An add-on's sub-libraries are found by pattern, and have no entry.
    pub(super) spec: Option<&'a LibrarySpec>,
}

/// What a node links to.
pub(super) enum Artifact<'a> {
    /// A library of the toolkit or of an add-on.
    Library(&'a Library),
    /// The stub of this name.
    Driver(&'a str),
    /// Archives that only work as a whole, as cuDNN's do.
    Archives(Vec<&'a Library>),
}

pub(super) struct Graph<'a> {
    toolkit: &'a Toolkit,
    pub(super) nodes: Vec<Node<'a>>,
}

/// The driver's libraries that get a stub: those that the install has one for, or has the headers of.
pub(super) fn driver_libraries(toolkit: &Toolkit) -> impl Iterator<Item = (&'static str, &'static StubSpec)> {
    catalog::built_in().iter().filter_map(|spec| {
        let name = spec.libraries.first()?.files[0].as_str();
        let is_available = toolkit.stubs.contains_key(name) || toolkit.component(&spec.name).is_some();
        Some((name, spec.stub.as_ref().filter(|_| is_available && !toolkit.platform.is_windows())?))
    })
}

impl<'a> Graph<'a> {
    pub(super) fn new(toolkit: &'a Toolkit) -> Self {
        let mut graph = Self { toolkit, nodes: Vec::new() };
        for spec in catalog::built_in().iter().filter(|spec| spec.addon.is_none()) {
            graph.add_listed(spec);
        }
        for component in toolkit.components.iter().filter(|component| component.is_addon()) {
            graph.add_listed(&component.spec);
            graph.add_sub_libraries(component);
        }
        graph
    }

    fn add_listed(&mut self, spec: &'a ComponentSpec) {
        let toolkit = self.toolkit;
        let mut seen = HashSet::new();
        for library in spec.libraries.iter().filter(|library| seen.insert(&library.name)) {
            let found = library.files.iter().find_map(|file| toolkit.library(file)).map(Artifact::Library);
            let stub = || driver_libraries(toolkit).map(|(name, _)| name).find(|name| *name == library.files[0]);
            if let Some(artifact) = found.or_else(|| stub().map(Artifact::Driver)) {
                let component = toolkit.component(&spec.name);
                self.nodes.push(Node { name: &library.name, artifact, component, spec: Some(library) });
            }
        }
    }

    /// Adds the libraries of an add-on that the catalog knows only by pattern.
    fn add_sub_libraries(&mut self, component: &'a Component) {
        let libraries =
            self.toolkit.libraries.iter().filter(|library| library.addon.as_deref() == Some(component.name()));
        let unlisted: Vec<&Library> = libraries.filter(|library| self.named(&library.name).is_none()).collect();
        let archives: Vec<&Library> = unlisted.iter().copied().filter(|library| library.is_static()).collect();
        let node = |name: &'a str, artifact, spec| Node { name, artifact, component: Some(component), spec };
        // If no single archive has the static name, that name links all the sub-libraries' archives.
        let is_absent_archive =
            |library: &&LibrarySpec| library.name.ends_with("_static") && self.named(&library.name).is_none();
        if let Some(whole) = component.spec.libraries.iter().find(is_absent_archive).filter(|_| !archives.is_empty()) {
            self.nodes.push(node(&whole.name, Artifact::Archives(archives), Some(whole)));
        }
        self.nodes.extend(unlisted.into_iter().map(|library| node(&library.name, Artifact::Library(library), None)));
    }

    pub(super) fn named(&self, name: &str) -> Option<&Node<'a>> {
        self.nodes.iter().find(|node| node.name == name)
    }

    /// `node` and all that it needs, each before what it needs. Names with no node, such as `z`, are given apart.
    ///
    /// A library comes once, unless the user's own list repeats it, as in the circular order `a b a`.
    pub(super) fn link_order<'g>(&'g self, node: &'g Node<'a>) -> (Vec<&'g Node<'a>>, Vec<&'g str>) {
        let listed: Vec<&str> = std::iter::once(node.name).chain(node.needs()).collect();
        let (mut seen, mut names) = (HashSet::from([node.name]), Vec::new());
        for need in listed[1..].iter().rev() {
            let is_repeated = listed.iter().filter(|name| *name == need).count() > 1;
            if is_repeated && seen.contains(need) {
                names.push(*need);
            } else {
                self.add_in_reverse(need, &mut seen, &mut names);
            }
        }
        names.push(node.name);
        names.dedup();

        let (mut nodes, mut others) = (Vec::new(), Vec::new());
        for name in names.into_iter().rev() {
            match if name == node.name { Some(node) } else { self.named(name) } {
                Some(found) => nodes.push(found),
                None => others.push(name),
            }
        }
        (nodes, others)
    }

    /// Adds what `name` needs and then `name`, depth first. `seen` ends any cycle.
    fn add_in_reverse(&self, name: &'a str, seen: &mut HashSet<&'a str>, names: &mut Vec<&'a str>) {
        if !seen.insert(name) {
            return;
        }
        for need in self.named(name).into_iter().flat_map(Node::needs).rev() {
            self.add_in_reverse(need, seen, names);
        }
        names.push(name);
    }
}

/// Where a link order first repeats a library, if it does.
pub(super) fn first_repeat(nodes: &[&Node]) -> Option<usize> {
    let mut seen = HashSet::new();
    nodes.iter().position(|node| !seen.insert(node.name))
}

impl<'a> Node<'a> {
    pub(super) fn library(&self) -> Option<&'a Library> {
        if let Artifact::Library(library) = self.artifact { Some(library) } else { None }
    }

    pub(super) fn needs(&self) -> impl DoubleEndedIterator<Item = &'a str> + use<'a> {
        self.spec.into_iter().flat_map(|spec| &spec.needs).map(String::as_str)
    }

    /// The linker options that let a program load this library's own needs.
    pub(super) fn loader_options(&self) -> Vec<String> {
        let Some(shared) = self.library().and_then(Library::shared) else { return Vec::new() };
        let mut options = Vec::new();
        // A library with a RUNPATH ignores the program's run path, but uses the libraries that the program has loaded.
        if !shared.unresolved_deps.is_empty() {
            let files: Vec<&str> = shared.unresolved_deps.iter().map(|file| file.as_str()).collect();
            options.push(format!("--push-state,--no-as-needed,{},--pop-state", files.join(",")));
            options.extend(
                shared.unresolved_deps.iter().filter_map(|file| file.parent()).map(|folder| format!("-rpath,{folder}")),
            );
        }
        if self.needs_rpath() {
            options.push("--disable-new-dtags".into());
        }
        options
    }

    /// A library without a run path can `dlopen` through the program's RPATH, but not through its RUNPATH.
    pub(super) fn needs_rpath(&self) -> bool {
        let Some(shared) = self.library().and_then(Library::shared) else { return false };
        let has_run_path = shared.dynamic.search_path.iter().any(|folder| folder.contains("ORIGIN"));
        self.spec.is_some_and(|spec| spec.opens_siblings) && !shared.found_by_loader && !has_run_path
    }

    pub(super) fn is_static(&self) -> bool {
        matches!(self.artifact, Artifact::Archives(_)) || self.library().is_some_and(Library::is_static)
    }

    /// The add-on that it belongs to.
    pub(super) fn addon(&self) -> Option<&'a Component> {
        self.component.filter(|component| component.is_addon())
    }
}

/// Whether a need that has no node is the system's, rather than a CUDA library that is not installed.
pub(super) fn is_system_library(need: &str) -> bool {
    need != catalog::SYSTEM_LIBRARIES
        && !catalog::built_in().iter().flat_map(|spec| &spec.libraries).any(|library| library.name == need)
}
