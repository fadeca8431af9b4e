//! `cuda-shim python-hook`, which the Python hook starts when the prefix has changed.
//!
//! It prints nothing. Its exit status says whether the prefix's files are fit for use, and `doctor` names any cause.

use camino::Utf8Path;
use cuda_shim_detect::Host;

use crate::resolve::refresh;
use crate::ui::failure::Result;

/// `prefix` has its links resolved.
pub fn python_hook(prefix: &Utf8Path) -> Result<()> {
    if refresh::activation(prefix, &Host::current(), &mut Vec::new()).is_err() {
        // On Windows it shares Python's streams.
        std::process::exit(1);
    }
    Ok(())
}
