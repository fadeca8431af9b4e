//! `cuda-shim python-hook`, which the Python hook starts when it cannot set the variables from its own data.
//!
//! It prints `name=value` for each variable to set and `name` for each to unset, each followed by a zero byte.

use camino::Utf8Path;
use cuda_shim_detect::Host;
use cuda_shim_render::activation::{enter_python, without_unrecorded};

use crate::resolve::{mixing, refresh, run_roots};
use crate::ui::failure::Result;
use crate::ui::report;

/// `prefix` has its links resolved.
pub fn python_hook(prefix: &Utf8Path) -> Result<()> {
    let inherited = Host::current();
    // A `.env` file, a modulefile or GITHUB_ENV has set the variables already, without recording an activation.
    if run_roots::is_in_effect_for(prefix, &inherited) {
        return Ok(());
    }
    let host = without_unrecorded(prefix, &inherited);
    let operations = match refresh::activation(prefix, &host, &mut Vec::new()) {
        Ok(file) => mixing::guarded(&file.operations, file.release_without_nvcc(), &host),
        // The hook prints nothing, and `doctor` names the cause.
        Err(_) => Vec::new(),
    };
    Ok(report::bytes(&differences(&inherited, &enter_python(prefix, &operations, &host)))?)
}

fn differences(before: &Host, after: &Host) -> Vec<u8> {
    let mut output = Vec::new();
    for (name, value) in after.os_variables().filter(|(name, value)| before.os_variable(name) != Some(value)) {
        output.extend([name.as_bytes(), b"=", value.as_encoded_bytes(), b"\0"].concat());
    }
    for (name, _) in before.variables().filter(|(name, _)| after.raw_variable(name).is_none()) {
        output.extend([name.as_bytes(), b"\0"].concat());
    }
    output
}
