//! An installed Python package.

use camino::Utf8Path;

use crate::support::made_up::binaries;
use crate::support::{Prefix, files};

pub struct Wheel {
    name: String,
    version: String,
    requirements: Vec<String>,
    files: Vec<(String, Vec<u8>)>,
}

impl Wheel {
    pub fn new(name: &str, version: &str) -> Self {
        Self { name: name.into(), version: version.into(), requirements: Vec::new(), files: Vec::new() }
    }

    pub fn requiring(mut self, requirement: &str) -> Self {
        self.requirements.push(requirement.into());
        self
    }

    /// An empty file.
    pub fn file(mut self, path: &str) -> Self {
        self.files.push((path.into(), Vec::new()));
        self
    }

    /// A shared library whose SONAME is its file's name.
    pub fn library(self, path: &str, needed: &[&str]) -> Self {
        self.library_linked_with(path, needed, &[])
    }

    pub fn library_linked_with(mut self, path: &str, needed: &[&str], linker_options: &[&str]) -> Self {
        let soname = Utf8Path::new(path).file_name().unwrap();
        self.files.push((path.into(), binaries::library_linked_with(soname, needed, linker_options)));
        self
    }

    pub fn install(&self, prefix: &Prefix) {
        let Self { name, version, .. } = self;
        let site = prefix.site_packages();
        let mut record = String::new();
        for (path, bytes) in &self.files {
            files::write(site.join(path), bytes);
            record += &format!("{path},sha256=x,{}\n", bytes.len());
        }
        let requirements: String = self.requirements.iter().map(|it| format!("Requires-Dist: {it}\n")).collect();
        let info = site.join(format!("{}-{version}.dist-info", name.replace('-', "_")));
        files::write(info.join("METADATA"), format!("Name: {name}\nVersion: {version}\n{requirements}"));
        files::write(info.join("RECORD"), record);
    }
}
