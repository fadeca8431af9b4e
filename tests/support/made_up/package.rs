//! One component's headers and libraries, and the records that package managers keep of them.

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::json;

use super::binaries;
use crate::support::{Prefix, files};

/// How a layout names a shared library.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Names {
    /// `libx.so` and `libx.so.1` are links to `libx.so.1.2.3`.
    Linked,
    /// `libx.so.1` alone, as in a wheel.
    SonameOnly,
}

#[derive(Default)]
pub(super) struct Package {
    pub version: String,
    headers: Vec<(String, String)>,
    libraries: Vec<(String, Vec<u8>)>,
    archives: Vec<String>,
}

impl Package {
    pub fn new(version: impl Into<String>) -> Self {
        Self { version: version.into(), ..Self::default() }
    }

    pub fn header(mut self, name: &str, macros: &[(&str, u32)]) -> Self {
        let lines = macros.iter().map(|(name, value)| format!("#define {name} {value}\n"));
        self.headers.push((name.to_owned(), lines.collect()));
        self
    }

    /// Adds a function to the header last added.
    pub fn declaring(mut self, declaration: &str) -> Self {
        self.headers.last_mut().unwrap().1 += &format!("{declaration};\n");
        self
    }

    pub fn library(mut self, soname: String, needed: &[&str]) -> Self {
        self.libraries.push((soname.clone(), binaries::library(&soname, needed)));
        self
    }

    pub fn archives(mut self, names: &[&str]) -> Self {
        self.archives.extend(names.iter().map(|name| format!("lib{name}.a")));
        self
    }

    /// Returns the paths written.
    pub fn write(&self, include: &Utf8Path, lib: &Utf8Path, names: Names) -> Vec<Utf8PathBuf> {
        let mut written: Vec<_> =
            self.headers.iter().map(|(name, text)| files::write(include.join(name), text)).collect();
        written.extend(self.archives.iter().map(|name| files::write(lib.join(name), binaries::archive())));
        for (soname, bytes) in &self.libraries {
            if names == Names::SonameOnly {
                written.push(files::write(lib.join(soname), bytes));
                continue;
            }
            let (stem, _) = soname.split_once(".so").unwrap();
            let file = format!("{stem}.so.{}", self.version);
            written.push(files::write(lib.join(&file), bytes));
            written.push(files::link(lib.join(soname), &file));
            written.push(files::link(lib.join(format!("{stem}.so")), soname));
        }
        written
    }

    pub fn record_in_conda(&self, prefix: &Prefix, name: &str, cuda_major: Option<u32>, paths: &[Utf8PathBuf]) {
        let version = &self.version;
        let depends = cuda_major.map(|major| format!("cuda-version >={major},<{}.0a0", major + 1));
        let paths: Vec<_> = paths.iter().map(|path| path.strip_prefix(prefix.as_std_path()).unwrap()).collect();
        let record = json!({
            "name": name, "version": version, "build": "h0_0", "build_number": 0,
            "depends": Vec::from_iter(depends), "files": paths,
        });
        files::write(prefix.join(format!("conda-meta/{name}-{version}-h0_0.json")), format!("{record:#}"));
    }

    /// Writes `site-packages/nvidia/<folder>` and the record of the distribution `name`.
    pub fn write_wheel(&self, prefix: &Prefix, folder: &str, name: &str) {
        let (site, version) = (prefix.site_packages(), &self.version);
        let folder = site.join("nvidia").join(folder);
        let paths = self.write(&folder.join("include"), &folder.join("lib"), Names::SonameOnly);
        let record = paths.iter().map(|path| format!("{},,\n", path.strip_prefix(&site).unwrap()));
        let info = site.join(format!("{}-{version}.dist-info", name.replace('-', "_")));
        files::write(info.join("RECORD"), record.collect::<String>());
        files::write(info.join("METADATA"), format!("Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"));
    }
}
