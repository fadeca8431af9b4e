//! NVML, the library behind `nvidia-smi`. It starts faster than CUDA and sees every GPU.

use std::ffi::{c_int, c_uint, c_void};

use camino::Utf8Path;

use super::library::{call, load};
use super::{Driver, DriverError, parse_gpu, parse_release, parse_text};

type Device = *mut c_void;

/// The size of a buffer for a name or a version. It is more than `nvml.h` asks for.
const TEXT_SIZE: usize = 256;

pub(super) fn ask(path: &Utf8Path, driver: &mut Driver) -> Result<(), DriverError> {
    let nvml = load(path)?;
    // SAFETY: the signatures are those of `nvml.h`, and each pointer is to a live local of the stated size.
    unsafe {
        call!(nvml, nvmlInit_v2())?;
        let (mut version, mut release, mut count) = ([0; TEXT_SIZE], 0, 0);
        let answer = call!(nvml, nvmlSystemGetDriverVersion(version.as_mut_ptr() => *mut u8, TEXT_SIZE as _ => c_uint));
        driver.version = answer.ok().map(|()| parse_text(&version));
        let answer = call!(nvml, nvmlSystemGetCudaDriverVersion(&mut release => *mut c_int));
        driver.cuda = answer.ok().and_then(|()| parse_release(release));

        call!(nvml, nvmlDeviceGetCount_v2(&mut count => *mut c_uint))?;
        let gpu = |index| {
            let (mut device, mut name, mut major, mut minor) = (std::ptr::null_mut(), [0; TEXT_SIZE], 0, 0);
            call!(nvml, nvmlDeviceGetHandleByIndex_v2(index => c_uint, &mut device => *mut Device))?;
            call!(nvml, nvmlDeviceGetCudaComputeCapability(device => Device, &mut major => *mut c_int, &mut minor => *mut c_int))?;
            call!(nvml, nvmlDeviceGetName(device => Device, name.as_mut_ptr() => *mut u8, TEXT_SIZE as _ => c_uint))
                .ok();
            Ok(parse_gpu(&name, major, minor))
        };
        // A job may be barred from some of a machine's GPUs, which must not hide the rest.
        let answers: Vec<Result<_, DriverError>> = (0..count).map(gpu).collect();
        driver.gpus = answers.iter().flatten().cloned().collect();
        answers.into_iter().try_for_each(|answer| answer.map(drop))
    }
}
