//! Windows installs as Linux sees them. What needs the Windows binary is in `tests/wine`, which `just windows` runs.

mod cross_build;
mod dlls;
mod installs;
mod layouts;
mod msvc;

use serde_json::Value;

use crate::support::{Run, Scratch};

const TARGET: [&str; 2] = ["--target", "x86_64-pc-windows-msvc"];

fn list(scratch: &Scratch) -> Run {
    scratch.shim(["list", "--json"]).args(TARGET)
}

/// The toolkit that a `list` chooses.
#[track_caller]
fn chosen(list: Run) -> Value {
    list.succeeds().json()["toolkit"].take()
}
