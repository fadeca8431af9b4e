//! The driver library, which is what CUDA programs load. Where it answers, it overrules NVML.

use std::ffi::{c_int, c_uint};

use camino::Utf8Path;

use super::library::{call, load};
use super::{Driver, DriverError, parse_gpu, parse_release};

/// `CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR` and `_MINOR`.
const MAJOR: c_int = 75;
const MINOR: c_int = 76;

pub(super) fn ask(path: &Utf8Path, initialize: bool, driver: &mut Driver) -> Result<(), DriverError> {
    let cuda = load(path)?;
    // SAFETY: the signatures are those of `cuda.h`, and each pointer is to a live local of the stated size.
    unsafe {
        let (mut release, mut count) = (0, 0);
        call!(cuda, cuDriverGetVersion(&mut release => *mut c_int))?;
        driver.cuda = parse_release(release);
        if !initialize {
            return Ok(());
        }

        call!(cuda, cuInit(0 => c_uint))?;
        call!(cuda, cuDeviceGetCount(&mut count => *mut c_int))?;
        let gpu = |index| {
            let (mut device, mut name, mut major, mut minor) = (0, [0; 256], 0, 0);
            call!(cuda, cuDeviceGet(&mut device => *mut c_int, index => c_int))?;
            call!(cuda, cuDeviceGetAttribute(&mut major => *mut c_int, MAJOR => c_int, device => c_int))?;
            call!(cuda, cuDeviceGetAttribute(&mut minor => *mut c_int, MINOR => c_int, device => c_int))?;
            call!(cuda, cuDeviceGetName(name.as_mut_ptr() => *mut u8, name.len() as _ => c_int, device => c_int)).ok();
            Ok(parse_gpu(&name, major, minor))
        };
        driver.gpus = (0..count).map(gpu).collect::<Result<_, DriverError>>()?;
    }
    Ok(())
}
