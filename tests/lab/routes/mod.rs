//! The ways to a build other than an activated shell with a new build folder. None may mix releases, and each
//! program must start.

mod beside_debian;
mod changed_toolkit;
mod consumers;
mod editors;
mod nvcc;
mod run;
mod shipping;
mod unactivated;

use camino::Utf8PathBuf;

use crate::real::installed;
use crate::support::{Prefix, Scratch, files, lab};

/// What `tests/data/consumers/cudnn.c` prints on the wheels of CUDA 13.
const CUDNN_13: &str = "cudnn: headers 92900, library 92900";
const RUNTIME_13: &str = "runtime: headers 13000, library 13000";

fn toolchain_file(prefix: &Prefix) -> Utf8PathBuf {
    prefix.join("lib/cuda-shim/cmake/toolchain.cmake")
}

/// The real toolkit of CUDA 12.9, with nvcc, in NVIDIA's layout and with no trace of cuda-shim in its files.
fn other_toolkit(scratch: &Scratch) -> Utf8PathBuf {
    let conda = lab::piece("conda129");
    let top = scratch.path("other");
    files::link(top.join("bin/nvcc"), conda.join("bin/nvcc"));
    files::link(top.join("bin/nvcc.profile"), conda.join("bin/nvcc.profile"));
    for tool in ["ptxas", "cudafe++", "fatbinary", "nvlink", "crt"] {
        files::link(top.join("bin").join(tool), conda.join("bin").join(tool));
    }
    files::link(top.join("nvvm"), conda.join("nvvm"));
    files::link(top.join("targets"), conda.join("targets"));
    files::link(top.join("lib"), conda.join("targets/x86_64-linux/lib"));
    top
}
