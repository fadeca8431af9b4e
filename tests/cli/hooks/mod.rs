//! The activation hooks, in `sh` and bash, under made-up environments. `tests/lab/activation` has the real managers.

mod leaving;
mod mixing;
mod refresh;
mod values;

use crate::support::made_up::Toolkit;
use crate::support::{Prefix, Scratch};

/// A venv with the wheels of a release, after `install`. Those of CUDA 12 have no nvcc.
fn installed_venv(scratch: &Scratch, name: &str, release: &str) -> Prefix {
    let prefix = scratch.venv(name);
    Toolkit::new(release).wheels(&prefix);
    scratch.install(&prefix).succeeds();
    prefix
}
