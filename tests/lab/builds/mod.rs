//! Real build tools against real CUDA installs.

mod add_ons;
mod components;
mod meson;
mod nvcc;
mod paths;
mod pkg_config;
mod plain_compilers;
mod stock_module;
mod stubs;
mod toolkit_config;

use crate::real;
use crate::support::{Prefix, Scratch};

/// A lab piece, and what the programs of `tests/data/consumers` print when built against it.
struct RealInstall {
    piece: &'static str,
    release: &'static str,
    runtime: &'static str,
}

const WHEELS_13: RealInstall =
    RealInstall { piece: "wheels13", release: "13.0", runtime: "runtime: headers 13000, library 13000" };
const WHEELS_12: RealInstall =
    RealInstall { piece: "wheels12", release: "12.9", runtime: "runtime: headers 12090, library 12090" };
/// This runtime tells its version only where there is a driver.
const WHEELS_11: RealInstall = RealInstall { piece: "wheels11", release: "11.8", runtime: "runtime: headers 11080" };
const CONDA_129: RealInstall =
    RealInstall { piece: "conda129", release: "12.9", runtime: "runtime: headers 12090, library 12090" };
const CONDA_124: RealInstall =
    RealInstall { piece: "conda124", release: "12.4", runtime: "runtime: headers 12040, library 12040" };

impl RealInstall {
    fn installed(&self) -> (Scratch, Prefix) {
        real::installed(self.piece)
    }

    /// What `saxpy.cu` prints.
    fn saxpy(&self) -> String {
        format!("nvcc {0}, headers {0}", self.release)
    }

    /// What `nvrtc.c` prints.
    fn nvrtc(&self) -> String {
        format!("nvrtc {}: NVRTC_SUCCESS", self.release)
    }
}

/// Asserts that a program asks for the real driver, and that no stub could stand in for it at run time.
#[track_caller]
fn assert_links_the_driver(scratch: &Scratch, program: &str) {
    scratch.command("readelf").args(["-d", program]).succeeds().prints("[libcuda.so.1]").omits("stubs");
}
