//! Tells the versions of copies that detection did not choose, so that they can be compared with the chosen ones.

use camino::Utf8Path;

use super::header_version;
use crate::Version;
use crate::catalog::ComponentSpec;
use crate::machine::real_path;

impl ComponentSpec {
    /// The version that this component's headers in an include folder state.
    pub fn version_in(&self, folder: &Utf8Path) -> Option<Version> {
        let headers = self.version.as_ref()?.headers.iter().map(|name| (name.clone(), folder.join(name)));
        header_version(self, &headers.collect()).ok()?
    }

    /// The same, if it is another version than `chosen`.
    pub fn other_version_in(&self, folder: &Utf8Path, chosen: &Version) -> Option<Version> {
        self.version_in(folder).filter(|version| !version.agrees_with(chosen))
    }
}

impl Version {
    /// The version in the name of the file that a shared library's path leads to.
    pub fn of_library(path: &Utf8Path) -> Option<Self> {
        crate::formats::soname::version_in(real_path(path).ok()?.file_name()?)
    }
}
