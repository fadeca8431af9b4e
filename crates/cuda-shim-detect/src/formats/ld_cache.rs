//! glibc's `ld.so.cache`, as its `sysdeps/generic/dl-cache.h` lays it out.

use crate::Cpu;

const MAGIC: &[u8] = b"glibc-ld.so.cache1.1";
const HEADER_SIZE: usize = 48;
/// An entry starts with three 32-bit numbers: its flags, the offset of its name and the offset of its path.
const ENTRY_SIZE: usize = 24;

/// The paths of the libraries for `cpu` whose name starts with `start`, in the loader's order of preference.
pub(crate) fn paths<'a>(cache: &'a [u8], cpu: Cpu, start: &'a str) -> impl Iterator<Item = &'a str> {
    // Before glibc 2.32 a table in an older format comes first.
    let table = &cache[memchr::memmem::find(cache, MAGIC).unwrap_or(cache.len())..];
    let count = number(table, MAGIC.len()).unwrap_or(0);
    let processor_flag = match cpu {
        Cpu::X86_64 => 0x0300,
        Cpu::Aarch64 => 0x0a00,
        Cpu::Ppc64le => 0x0500,
    };
    let string = move |offset: usize| {
        let rest = table.get(offset..)?;
        str::from_utf8(&rest[..memchr::memchr(0, &rest[..rest.len().min(4096)])?]).ok()
    };
    let entries = table.get(HEADER_SIZE..).unwrap_or_default().chunks_exact(ENTRY_SIZE).take(count);
    let is_named = move |entry: &&[u8]| {
        number(entry, 4).and_then(|name| table.get(name..)).is_some_and(|name| name.starts_with(start.as_bytes()))
    };
    entries
        .filter(is_named)
        .filter(move |entry| number(entry, 0).is_some_and(|flags| flags & 0xff00 == processor_flag))
        .filter_map(move |entry| string(number(entry, 8)?))
}

fn number(bytes: &[u8], offset: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?) as usize)
}
