//! An installed Python package.

use camino::Utf8Path;

use super::binaries;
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

    /// The program that its record names as its installer.
    pub fn installed_by(self, installer: &str) -> Self {
        self.in_record("INSTALLER", installer)
    }

    /// A further file of its `.dist-info` folder.
    pub fn in_record(self, name: &str, text: &str) -> Self {
        let path = format!("{}/{name}", self.record_name());
        self.file_with(&path, text)
    }

    /// An empty file.
    pub fn file(self, path: &str) -> Self {
        self.file_with(path, "")
    }

    pub fn file_with(mut self, path: &str, contents: impl Into<Vec<u8>>) -> Self {
        self.files.push((path.into(), contents.into()));
        self
    }

    /// A shared library with these containers, as [`binaries::fatbin_source`] takes them.
    pub fn kernels(self, path: &str, containers: &[&str], needed: &[&str]) -> Self {
        let soname = Utf8Path::new(path).file_name().unwrap();
        self.file_with(path, binaries::library_from(&binaries::fatbin_source(containers), soname, needed, &[]))
    }

    /// A PyTorch whose kernels have these images. `cuda` is `None` for a CPU build.
    pub fn torch(version: &str, cuda: Option<&str>, images: &str) -> Self {
        let release = cuda.map_or("None".to_owned(), |release| format!("'{release}'"));
        let source = format!("__version__ = '{version}'\ncuda: Optional[str] = {release}\nhip: Optional[str] = None\n");
        let torch = Self::new("torch", version).file_with("torch/version.py", source);
        let Some(cuda) = cuda else { return torch };
        let runtime = format!("libcudart.so.{}", &cuda[..2]);
        let run_path =
            ["--disable-new-dtags", "-rpath=$ORIGIN/../../nvidia/cuda_runtime/lib:$ORIGIN/../../nvidia/cu13/lib"];
        let kernels = binaries::fatbin_source(&[images, images, "sm_90a"]);
        torch.file_with(
            "torch/lib/libtorch_cuda.so",
            binaries::library_from(&kernels, "libtorch_cuda.so", &[&runtime], &run_path),
        )
    }

    fn record_name(&self) -> String {
        format!("{}-{}.dist-info", self.name.replace('-', "_"), self.version)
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
        let info = site.join(self.record_name());
        files::write(info.join("METADATA"), format!("Name: {name}\nVersion: {version}\n{requirements}"));
        files::write(info.join("RECORD"), record);
    }
}
