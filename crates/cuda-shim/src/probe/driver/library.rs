//! Calls into a library whose functions return 0 for success.

use std::error::Error;

use camino::Utf8Path;
use libloading::Library;

use super::DriverError;

/// Loads a library and never unloads it: a driver starts threads, which would crash if it were unloaded.
pub(super) fn load(path: &Utf8Path) -> Result<&'static Library, DriverError> {
    // SAFETY: this runs the initializers of the library that any CUDA program here would load.
    let library = unsafe { Library::new(path.as_std_path()) };
    Ok(Box::leak(Box::new(library.map_err(load_failure)?)))
}

/// Keeps the loader's own message, which is in the error's source.
pub(super) fn load_failure(error: libloading::Error) -> DriverError {
    DriverError::Load(error.source().unwrap_or(&error).to_string())
}

/// Calls `name(value => type, ...)`. It needs an `unsafe` block, since nothing checks the types.
macro_rules! call {
    ($library:expr, $name:ident($($value:expr => $type:ty),*)) => {
        match $library.get::<unsafe extern "C" fn($($type),*) -> std::ffi::c_int>(stringify!($name)) {
            Err(error) => Err($crate::probe::driver::library::load_failure(error)),
            Ok(function) => match function($($value),*) {
                0 => Ok(()),
                status => Err($crate::probe::driver::DriverError::Call { function: stringify!($name).to_owned(), status }),
            },
        }
    };
}
pub(super) use call;
