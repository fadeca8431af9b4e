//! What one install holds of a toolkit. Only a chosen candidate becomes a [`Toolkit`].

use camino::Utf8PathBuf;

use crate::model::toolkit::{find, find_component, find_header, find_library};
use crate::{Component, Files, Library, Need, Nvcc, Platform, Problem, Shortfall, Source, Toolkit, Version};

/// An install that holds something of a toolkit, which may be too little to use.
#[derive(Clone)]
pub(crate) struct ToolkitCandidate {
    pub(crate) source: Source,
    /// nvcc's version where there is one, else the runtime's. `None` if no file tells.
    pub(crate) version: Option<Version>,
    /// NVIDIA's number for the release and its update, such as 13.0.2, if a record states it.
    pub(crate) release_number: Option<Version>,
    /// Whether activating the install's environment puts its headers in `CFLAGS`.
    pub(crate) exports_headers: bool,
    pub(crate) contents: Contents,
    /// The other installs that components were taken from.
    pub(crate) joined: Vec<Source>,
    /// The files that could not be read.
    pub(crate) problems: Vec<Problem>,
    /// The problem, if there is one, that keeps `cuda.h` from being read.
    pub(crate) header_damage: Option<Problem>,
    /// Set if a copy of the runtime is built for another processor.
    pub(crate) foreign_runtime: Option<Problem>,
}

/// A candidate's files. Each field means what the [`Toolkit`]'s of the same name does.
#[derive(Clone, Default)]
pub(crate) struct Contents {
    pub(crate) nvcc: Option<Nvcc>,
    pub(crate) components: Vec<Component>,
    pub(crate) tools: Files,
    pub(crate) headers: Files,
    pub(crate) libraries: Vec<Library>,
    pub(crate) stubs: Files,
    pub(crate) cmake_packages: Files,
}

impl Contents {
    pub(crate) fn component(&self, name: &str) -> Option<&Component> {
        find_component(&self.components, name)
    }

    pub(crate) fn library(&self, name: &str) -> Option<&Library> {
        find_library(&self.libraries, name)
    }

    pub(crate) fn header(&self, name: &str) -> Option<Utf8PathBuf> {
        find_header(&self.headers, name)
    }

    pub(crate) fn tool(&self, name: &str) -> Option<Utf8PathBuf> {
        find(&self.tools, name)
    }
}

impl ToolkitCandidate {
    pub(crate) fn release(&self) -> Option<Version> {
        self.version.as_ref().map(Version::release)
    }

    pub(crate) fn major(&self) -> Option<u32> {
        self.version.as_ref().map(Version::major)
    }

    pub(crate) fn has_nvcc(&self) -> bool {
        self.contents.nvcc.is_some()
    }

    /// Whether it has a `cuda.h` that states its release.
    pub(crate) fn has_headers(&self) -> bool {
        self.version.is_some() && self.contents.component("driver").is_some()
    }

    /// What it would take to meet `needs`, unless no file tells its release.
    pub(crate) fn shortfall(&self, needs: Vec<Need>) -> Option<Shortfall> {
        Some(Shortfall::new(needs, self.version.as_ref()?, &self.source, &self.contents.components))
    }

    /// How messages name it.
    pub(crate) fn name(&self) -> String {
        let path = &self.source.path;
        self.release().map_or(path.to_string(), |release| format!("CUDA {release} in {path}"))
    }

    /// The toolkit without add-ons, unless no file tells its version.
    pub(crate) fn into_toolkit(self, platform: Platform) -> Option<Toolkit> {
        let Contents { nvcc, components, tools, headers, libraries, stubs, cmake_packages } = self.contents;
        Some(Toolkit {
            version: self.version?,
            platform,
            source: self.source,
            nvcc,
            foreign_nvcc: None,
            torch: None,
            components,
            tools,
            headers,
            libraries,
            stubs,
            cmake_packages,
            bundled_deps: Files::new(),
        })
    }
}
