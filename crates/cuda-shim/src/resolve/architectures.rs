//! Turns a request for GPU architectures into a list.

use cuda_shim_detect::Toolkit;
use cuda_shim_detect::machine::Loader;
use cuda_shim_render::arch::{ArchError, ArchSpec, Resolved};

use super::context::CommandContext;
use crate::probe::driver::Driver;
use crate::probe::gpus::DriverLibraries;
use crate::probe::nvcc::supported_architectures;
use crate::ui::failure::{Failure, Result};

/// Resolves a request for architectures. Only `native` asks the driver.
pub fn resolve(spec: &ArchSpec, toolkit: &Toolkit, context: &CommandContext) -> Result<Resolved> {
    let host = &context.host;
    let driver = if *spec == ArchSpec::Native {
        // NVML ignores this variable, so CUDA has to be initialized to tell which GPUs are visible.
        let is_narrowed = host.variable("CUDA_VISIBLE_DEVICES").is_some();
        let answer = DriverLibraries::find(host, &Loader::new(host, host.platform())).ask(host, is_narrowed);
        answer.map_err(|cause| Failure::machine(cause).with_fix("ask for `all-major`, or see `cuda-shim doctor`"))?
    } else {
        Driver::default()
    };
    let nvcc = context.trust.nvcc(toolkit);
    spec.resolve_for(&supported_architectures(&toolkit.version, nvcc), &driver.gpus).map_err(|error| {
        let failure = Failure::machine(error.to_string());
        match driver.cuda_failure.or(driver.nvml_failure).filter(|_| error == ArchError::NoGpu) {
            Some(cause) => failure.with_fix(format!("if there is one, see `cuda-shim doctor`: {cause}")),
            None => failure,
        }
    })
}
