//! Tells a link-time stub of a driver library from the real one.

use camino::Utf8Path;

use crate::formats::elf::Elf;

use crate::machine::real_path;

/// `CUDA_ERROR_STUB_LIBRARY`.
const STUB_LIBRARY: u8 = 34;
/// A function that only returns a constant is no longer than this, even without optimization.
const LONGEST_STUB_FUNCTION: usize = 32;

/// Whether the library is in a `stubs` folder, or is a copy of the driver's stub.
pub fn is_stub_library(path: &Utf8Path) -> bool {
    is_in_stubs_folder(path)
        || Elf::open(path).is_ok_and(|elf| elf.function_code("cuInit").is_some_and(returns_stub_status))
}

/// Whether the file, or the one that it leads to, is in a `stubs` folder.
fn is_in_stubs_folder(path: &Utf8Path) -> bool {
    let real = real_path(path).unwrap_or(path.to_owned());
    [path, &real].iter().any(|path| path.parent().is_some_and(|folder| folder.ends_with("stubs")))
}

fn returns_stub_status(code: &[u8]) -> bool {
    let mov_eax = [0xb8, STUB_LIBRARY, 0, 0, 0];
    let movz_w0 = (0x5280_0000 | u32::from(STUB_LIBRARY) << 5).to_le_bytes();
    code.len() <= LONGEST_STUB_FUNCTION
        && (code.windows(5).any(|bytes| bytes == mov_eax) || code.chunks(4).any(|word| word == movz_w0))
}
