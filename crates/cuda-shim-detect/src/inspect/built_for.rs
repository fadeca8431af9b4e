//! Reads from an add-on's libraries which CUDA major they are built for.

use super::dlls;
use crate::catalog::AddonSpec;
use crate::formats::elf::Elf;
use crate::formats::pe::Pe;
use crate::formats::soname::version_in;
use crate::model::toolkit::{Library, LibraryKind};

/// Libraries whose SONAME carries the CUDA major.
const SONAMES_WITH_CUDA_MAJOR: [&str; 5] =
    ["libcudart.so.", "libcublas.so.", "libcublasLt.so.", "libnvrtc.so.", "libnvJitLink.so."];

/// Their Windows counterparts.
const DLLS_WITH_CUDA_MAJOR: [&str; 5] = ["cudart64_", "cublas64_", "cublasLt64_", "nvrtc64_", "nvJitLink_"];

pub(super) fn cuda_major(addon: &AddonSpec, libraries: &[Library]) -> Option<u32> {
    of_shared_libraries(addon, libraries).or_else(|| of_dlls(addon, libraries))
}

fn of_dlls(addon: &AddonSpec, libraries: &[Library]) -> Option<u32> {
    let open = |library: &Library| if let LibraryKind::Dll(dll) = &library.kind { Pe::open(dll).ok() } else { None };
    let mut imports = libraries.iter().filter_map(open).filter_map(|dll| dll.imports()).flatten();
    let with_major = imports.find(|name| DLLS_WITH_CUDA_MAJOR.iter().any(|start| name.starts_with(start)));
    with_major.and_then(|name| dlls::major_in(&name)).or_else(|| {
        let name = addon.cuda_function.as_ref()?;
        let returned = |dll: Pe| returned_cuda_version(dll.function_code(name)?);
        libraries.iter().filter_map(open).find_map(returned).map(|version| version / 1000)
    })
}

fn of_shared_libraries(addon: &AddonSpec, libraries: &[Library]) -> Option<u32> {
    let mut needed = libraries.iter().filter_map(Library::shared).flat_map(|shared| &shared.dynamic.needed);
    let with_major = needed.find(|name| SONAMES_WITH_CUDA_MAJOR.iter().any(|start| name.starts_with(start)));
    if let Some(version) = with_major.and_then(|name| version_in(name)) {
        return Some(version.major());
    }
    let shared = libraries.iter().filter(|library| library.shared().is_some());
    let mut files = shared.filter_map(|library| Elf::open(&library.path).ok()).peekable();
    if let Some(marker) = &addon.cuda_text
        && let Some(version) = files.peek()?.version_after(marker)
    {
        return Some(version.major());
    }
    let name = addon.cuda_function.as_ref()?;
    files.find_map(|elf| returned_cuda_version(elf.function_code(name)?)).map(|version| version / 1000)
}

/// The `CUDART_VERSION` that a function loads into its return register, if it loads just one.
fn returned_cuda_version(code: &[u8]) -> Option<u32> {
    const MOV_EAX: u8 = 0xb8;
    // `movz w0, #n` or `movz x0, #n`, with the 16 bits of n masked out.
    const MOVZ_R0: (u32, u32) = (0x7fe0_001f, 0x5280_0000);
    let word = |bytes: &[u8]| bytes.try_into().ok().map(u32::from_le_bytes);
    let x86 = code.windows(5).filter(|bytes| bytes[0] == MOV_EAX).filter_map(|bytes| word(&bytes[1..]));
    let arm =
        code.chunks(4).filter_map(word).filter(|word| word & MOVZ_R0.0 == MOVZ_R0.1).map(|word| word >> 5 & 0xffff);
    let mut versions = x86.chain(arm).filter(|number| (8000..40_000).contains(number) && number % 10 == 0);
    let first = versions.next()?;
    versions.all(|other| other == first).then_some(first)
}

#[cfg(test)]
mod tests {
    use super::returned_cuda_version;

    #[test]
    fn reads_the_returned_constant_on_both_processors() {
        assert_eq!(returned_cuda_version(&[0x55, 0xb8, 0x3a, 0x2f, 0, 0, 0xc3]), Some(12090));
        assert_eq!(returned_cuda_version(&(0xd280_0000_u32 | 13020 << 5).to_le_bytes()), Some(13020));
        assert_eq!(returned_cuda_version(&[0xb8, 1, 0, 0, 0, 0xc3]), None);
    }
}
