//! Drivers that are old, new or broken, as real shared libraries.

use camino::{Utf8Path, Utf8PathBuf};

use super::MULTIARCH;
use crate::support::{Scratch, files};

pub struct MockDriver {
    release: u32,
    name: &'static str,
    capabilities: Vec<u32>,
    cuda_init: String,
    nvml_init: String,
}

impl MockDriver {
    /// A working driver for a CUDA release such as 12040, with GPUs such as 86.
    pub fn new(release: u32, capabilities: &[u32]) -> Self {
        let (cuda_init, nvml_init) = ("return gpus ? 0 : 100".to_owned(), "return 0".to_owned());
        Self { release, name: "Mock GPU", capabilities: capabilities.to_vec(), cuda_init, nvml_init }
    }

    /// Gives the GPUs another name, before their number.
    pub fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    /// Replaces the body of `cuInit` with this C.
    pub fn cuda_init(self, body: &str) -> Self {
        Self { cuda_init: body.to_owned(), ..self }
    }

    /// Replaces the body of `nvmlInit` with this C.
    pub fn nvml_init(self, body: &str) -> Self {
        Self { nvml_init: body.to_owned(), ..self }
    }

    /// Installs both libraries where the system's loader looks.
    pub fn system(&self, scratch: &Scratch) -> Utf8PathBuf {
        self.write(scratch, &scratch.sysroot().join("usr/lib").join(MULTIARCH))
    }

    pub fn write(&self, scratch: &Scratch, folder: &Utf8Path) -> Utf8PathBuf {
        let source = files::write(scratch.path("mock_driver.c"), include_str!("driver.c"));
        let capabilities: String = self.capabilities.iter().map(|number| format!("{number},")).collect();
        for (soname, kind) in [("libcuda.so.1", "-DCUDA"), ("libnvidia-ml.so.1", "-DNVML")] {
            let library = files::folder(folder).join(soname);
            let options = [
                format!("-Wl,-soname,{soname}"),
                format!("-DRELEASE={}", self.release),
                format!("-DNAME={:?}", self.name),
                format!("-DCAPABILITIES={capabilities}"),
                format!("-DCUDA_INIT={}", self.cuda_init),
                format!("-DNVML_INIT={}", self.nvml_init),
            ];
            let fixed = ["-shared", "-fPIC", kind, source.as_str(), "-o", library.as_str()];
            scratch.command("cc").args(fixed).args(options).succeeds();
        }
        folder.to_owned()
    }
}
