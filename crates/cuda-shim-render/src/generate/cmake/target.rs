//! Imported targets.

use cuda_shim_detect::{Library, LibraryKind};
use serde::Serialize;

use super::{Pairs, path};
use crate::generate::Inputs;
use crate::generate::link_graph::{Artifact, Node};

/// One imported target. Every target also gets the root's include folders.
#[derive(Serialize)]
pub(super) struct Target {
    name: String,
    kind: &'static str,
    /// Whether it is an ELF shared library, whose location may be a link.
    is_elf: bool,
    properties: Pairs,
}

impl Target {
    /// A target that only links to others.
    pub(super) fn interface(name: impl Into<String>, links: &[String]) -> Self {
        Self { name: name.into(), kind: "INTERFACE", is_elf: false, properties: Vec::new() }
            .with("INTERFACE_LINK_LIBRARIES", links.join(";"))
    }

    /// The target for a node, which links to `needs` after itself.
    pub(super) fn of(inputs: &Inputs, node: &Node, name: String, needs: Vec<String>) -> Self {
        match &node.artifact {
            // CMake would put the folder of an imported stub on the run path. It passes flags on unquoted.
            Artifact::Driver(library) => {
                let flags = [format!("-L\"{}\"", path(inputs.root().join("lib64/stubs"))), format!("-l{library}")];
                Self::interface(name, &[&flags[..], &needs].concat())
            }
            Artifact::Archives(archives) => {
                let mut links = vec!["-Wl,--whole-archive".to_owned()];
                links.extend(archives.iter().map(|archive| path(&archive.path)));
                links.push("-Wl,--no-whole-archive".into());
                Self::interface(name, &[links, needs].concat())
            }
            Artifact::Library(library) => Self::library(name, library)
                .with("INTERFACE_LINK_LIBRARIES", needs.join(";"))
                .with("INTERFACE_LINK_OPTIONS", link_options(node)),
        }
    }

    /// The location is the real file, so that CMake puts the real folder on the run path.
    fn library(name: String, library: &Library) -> Self {
        let kind = if library.is_static() { "STATIC" } else { "SHARED" };
        let target = Self { name, kind, is_elf: library.shared().is_some(), properties: Vec::new() };
        match &library.kind {
            LibraryKind::Dll(dll) => {
                target.with("IMPORTED_LOCATION", path(dll)).with("IMPORTED_IMPLIB", path(&library.path))
            }
            LibraryKind::Shared(shared) => match &shared.dynamic.soname {
                Some(soname) => target.with("IMPORTED_SONAME", soname),
                None => target.with("IMPORTED_NO_SONAME", "TRUE"),
            }
            .with("IMPORTED_LOCATION", path(&library.path)),
            _ => target.with("IMPORTED_LOCATION", path(&library.path)),
        }
    }

    /// Sets a property, unless the value is empty.
    pub(super) fn with(mut self, property: &str, value: impl Into<String>) -> Self {
        let value = value.into();
        if !value.is_empty() {
            self.properties.push((property.to_owned(), value));
        }
        self
    }
}

/// What the static runtime needs of the system. Naming them spares the compile checks of `find_package(Threads)`.
pub(super) fn system_libraries(inputs: &Inputs) -> Vec<String> {
    if inputs.toolkit.platform.is_windows() { Vec::new() } else { ["pthread", "dl", "rt"].map(String::from).into() }
}

/// A node's options for the host linker, as a CMake list.
pub(super) fn link_options(node: &Node) -> String {
    node.loader_options().iter().map(|option| for_host_linker(option)).collect::<Vec<_>>().join(";")
}

/// nvcc's device link would reject the option. Inside the expression, a comma would split it and `>` would end it.
pub(super) fn for_host_linker(option: &str) -> String {
    format!("$<HOST_LINK:LINKER:{}>", option.replace('>', "$<ANGLE-R>").replace(',', "$<COMMA>"))
}
