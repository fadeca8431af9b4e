//! Real build tools against real CUDA installs.

mod add_ons;
mod components;
mod meson;
mod nvcc;
mod paths;
mod pkg_config;
mod stock_module;
mod stubs;
mod toolkit_config;

use crate::support::{Prefix, Scratch};

/// A lab piece, and what the programs of `tests/consumers` print when built against it.
struct Real {
    piece: &'static str,
    release: &'static str,
    runtime: &'static str,
}

const WHEELS_13: Real = Real { piece: "wheels13", release: "13.0", runtime: "runtime: headers 13000, library 13000" };
const WHEELS_12: Real = Real { piece: "wheels12", release: "12.9", runtime: "runtime: headers 12090, library 12090" };
/// This runtime tells its version only where there is a driver.
const WHEELS_11: Real = Real { piece: "wheels11", release: "11.8", runtime: "runtime: headers 11080" };
const CONDA_129: Real = Real { piece: "conda129", release: "12.9", runtime: "runtime: headers 12090, library 12090" };
const CONDA_124: Real = Real { piece: "conda124", release: "12.4", runtime: "runtime: headers 12040, library 12040" };

impl Real {
    /// A clone after `cuda-shim install`, with the consumers' sources in the working folder.
    fn installed(&self) -> (Scratch, Prefix) {
        let scratch = Scratch::new();
        let prefix = scratch.clone_of(self.piece, "env");
        scratch.install(&prefix).succeeds();
        scratch.copy_consumers();
        (scratch, prefix)
    }

    /// What `saxpy` prints.
    fn compiled(&self) -> String {
        format!("nvcc {0}, headers {0}", self.release)
    }

    fn nvrtc(&self) -> String {
        format!("nvrtc {}: NVRTC_SUCCESS", self.release)
    }
}

/// Asserts that a program asks for the real driver, and that no stub could stand in for it at run time.
#[track_caller]
fn assert_links_the_driver(scratch: &Scratch, program: &str) {
    scratch.command("readelf").args(["-d", program]).succeeds().prints("[libcuda.so.1]").omits("stubs");
}
