//! What has to be installed to end a problem. It names no package and no package manager.

use crate::catalog::ComponentSpec;
use crate::{Component, Requirement, Source, Version};

/// The components that a toolkit lacks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shortfall {
    /// What is to be installed.
    pub needs: Vec<Need>,
    /// The releases that will do, the best first. Once there is a toolkit, that is only its own.
    pub releases: Vec<Version>,
    /// The install that falls short, if there is one.
    pub source: Option<Source>,
    /// The names of the components that it has.
    pub present: Vec<String>,
}

/// A component that is to be installed or repaired.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Need {
    /// The component's name.
    pub component: String,
    /// One of its libraries, if that very library is wanted.
    pub library: Option<String>,
    /// The version that an add-on must have.
    pub version: Option<Requirement>,
    /// What is wrong now.
    pub defect: Defect,
}

/// Why a component is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Defect {
    /// Nothing of it was found.
    Missing,
    /// Some of its files are gone, broken or another package's.
    Damaged,
    /// It is of another version, or for another CUDA major, than the toolkit or the request calls for.
    WrongVersion,
    /// The environment's own copy forces itself on every build, so another beside it does not help.
    Conflicting,
}

impl Shortfall {
    /// What the install at `source`, which is of `release` and has `components`, lacks.
    pub fn new(needs: Vec<Need>, release: &Version, source: &Source, components: &[Component]) -> Self {
        let present = components.iter().filter(|it| it.complete).map(|it| it.name().to_owned()).collect();
        Self { needs, releases: vec![release.release()], source: Some(source.clone()), present }
    }

    /// What is needed where there is no toolkit yet.
    pub fn without_toolkit(needs: Vec<Need>, releases: Vec<Version>) -> Self {
        Self { needs, releases, source: None, present: Vec::new() }
    }
}

impl Need {
    /// The whole of a component.
    pub fn new(component: &str, defect: Defect) -> Self {
        Self { component: component.to_owned(), library: None, version: None, defect }
    }

    /// What `--require name` asks of a component.
    pub fn named(component: &ComponentSpec, name: &str) -> Self {
        let library = component.library_named(name).map(|library| library.name.clone());
        Self { library, ..Self::new(&component.name, Defect::Missing) }
    }
}
