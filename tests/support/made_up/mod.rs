//! Installs of any release in any layout. They have the shape of real ones, and compile nothing.

mod add_on;
pub mod binaries;
mod compiler;
mod driver;
pub(super) mod environment;
mod package;
mod toolkit;
mod wheel;

pub use add_on::{AddOn, torch};
pub use compiler::{made_up_compiler, write_limits};
pub use driver::MockDriver;
pub use environment::CONDA_FUNCTION;
pub use toolkit::{Part, Toolkit};
pub use wheel::Wheel;

use super::{Prefix, Scratch, files};

/// The folder under `targets`, and Debian's multiarch name, for the machine that runs the tests.
pub const TARGET: &str = "targets/x86_64-linux";
pub const MULTIARCH: &str = "x86_64-linux-gnu";

/// The first three numbers of a version such as `12.4`.
fn numbers(version: &str) -> [u32; 3] {
    let mut parts = version.split('.').map(|part| part.parse().unwrap());
    [(); 3].map(|()| parts.next().unwrap_or(0))
}

impl Scratch {
    /// A compiler folder as `fix` leaves it in the prefix `env`, with no package yet.
    pub fn compiler_folder(&self, release: &str) -> Prefix {
        let folder = self.conda_prefix("env/lib/cuda-shim/compiler");
        files::write(folder.join("cuda-shim-packages.txt"), format!("cuda-nvcc-impl\ncuda-version={release}\n"));
        folder
    }

    /// Makes the made-up system Debian 12.
    pub fn with_apt(self) -> Self {
        files::write(self.sysroot().join("etc/os-release"), "ID=debian\nVERSION_ID=\"12\"\n");
        self
    }

    /// A conda environment with CUDA 12.4, cuDNN 9.1.7 and NCCL 2.21.5.
    pub fn made_up_conda(&self, name: &str) -> Prefix {
        let prefix = self.conda_prefix(name);
        Toolkit::new("12.4").conda(&prefix);
        AddOn::cudnn("9.1.7").for_cuda(12).conda(&prefix);
        AddOn::nccl("2.21.5").for_cuda(12).conda(&prefix);
        prefix
    }

    /// A venv with the wheels of CUDA 13.0 and cuDNN 9.1.7.
    pub fn made_up_venv(&self, name: &str) -> Prefix {
        let prefix = self.venv(name);
        Toolkit::new("13.0").wheels(&prefix);
        AddOn::cudnn("9.1.7").for_cuda(13).wheel(&prefix);
        prefix
    }
}
