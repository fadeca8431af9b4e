//! ELF libraries, programs and archives. Only the few parts that are asked for are read.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;

use camino::Utf8Path;
use itertools::Itertools;
use memchr::memmem;
use object::elf::{self, FileHeader64};
use object::read::archive::ArchiveFile;
use object::read::elf::{Dyn, FileHeader, SectionHeader, SectionTable, Sym};
use object::{LittleEndian as LE, ReadCache, ReadRef, SectionIndex};

use super::fatbin::{self, GpuCode};
use super::text;
use crate::{Cpu, Version};

/// The most that is read of any one table or section.
const SECTION_LIMIT: u64 = 8 << 20;

/// The most entries that are taken from any one list, since a damaged file may claim any number.
const ENTRY_LIMIT: usize = 1024;

/// Every processor that CUDA exists for is 64-bit and little-endian.
type Header = FileHeader64<LE>;
type Sections<'a> = SectionTable<'a, Header, &'a ReadCache<File>>;

/// An open ELF file.
pub struct Elf(ReadCache<File>);

/// What a library tells the loader.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dynamic {
    /// The name that programs record when they link to it.
    pub soname: Option<String>,
    /// The libraries that it needs.
    pub needed: Vec<String>,
    /// Where it looks for them: its `RUNPATH` or `RPATH`, with `$ORIGIN` as written.
    pub search_path: Vec<String>,
    /// Whether that is a `RUNPATH`, which the loader searches after `LD_LIBRARY_PATH`.
    pub is_runpath: bool,
}

impl Dynamic {
    /// The dynamic section of the file at `path`.
    pub fn read(path: &Utf8Path) -> io::Result<Self> {
        Elf::open(path)?.dynamic()
    }
}

impl Elf {
    /// Opens a library, a program or a static archive.
    pub fn open(path: &Utf8Path) -> io::Result<Self> {
        Ok(Self(ReadCache::new(text::open(path)?.0)))
    }

    /// The processor of the file, or of an archive's first member. `None` is one that CUDA does not exist for.
    pub fn cpu(&self) -> io::Result<Option<Cpu>> {
        let first_member =
            || ArchiveFile::parse(&self.0).ok()?.members().next()?.ok().map(|member| member.file_range().0);
        let is_archive = self.0.read_bytes_at(0, 8) == Ok(b"!<arch>\n");
        let start = if is_archive { first_member().ok_or_else(damaged)? } else { 0 };
        let header: &Header = self.0.read_at(start).map_err(|()| damaged())?;
        if header.e_ident.magic != elf::ELFMAG {
            return Err(damaged());
        }
        Ok(match header.e_machine(LE) {
            _ if !header.is_class_64() => None,
            elf::EM_X86_64 => Some(Cpu::X86_64),
            elf::EM_AARCH64 => Some(Cpu::Aarch64),
            elf::EM_PPC64 => Some(Cpu::Ppc64le),
            _ => None,
        })
    }

    /// The dynamic section. It fails for a truncated file, since the section table comes last.
    pub fn dynamic(&self) -> io::Result<Dynamic> {
        let sections = self.sections_with_small(&[elf::SHT_DYNAMIC])?;
        let mut dynamic = Dynamic::default();
        // `dynamic_table` would read every symbol's name too, and cuSPARSELt has 26 MB of those.
        let Some((entries, link)) = sections.dynamic(LE, &self.0).map_err(|_| damaged())? else { return Ok(dynamic) };
        let entries = entries.iter().take_while(|entry| entry.tag(LE) != elf::DT_NULL);
        for entry in entries.filter(|entry| entry.is_string(LE)).take(ENTRY_LIMIT) {
            let bytes = self.string(&sections, link, entry.val(LE)).ok_or_else(damaged)?;
            let text = String::from_utf8_lossy(bytes).into_owned();
            match entry.tag(LE) {
                elf::DT_SONAME => dynamic.soname = Some(text),
                elf::DT_NEEDED => dynamic.needed.push(text),
                // The loader ignores an RPATH beside a RUNPATH.
                elf::DT_RPATH | elf::DT_RUNPATH if !dynamic.is_runpath => {
                    dynamic.search_path = text.split(':').unique().map(str::to_owned).collect();
                    dynamic.is_runpath = entry.tag(LE) == elf::DT_RUNPATH;
                }
                _ => {}
            }
        }
        Ok(dynamic)
    }

    /// The version that follows `marker` in the file's constant data.
    pub fn version_after(&self, marker: &str) -> Option<Version> {
        const STEP: u64 = 64 << 10;
        const OVERLAP: u64 = 128;
        let (start, size) = self.sections_with_small(&[]).ok()?.section_by_name(LE, b".rodata")?.1.file_range(LE)?;
        (0..size.min(SECTION_LIMIT)).step_by(STEP as usize).find_map(|offset| {
            let bytes = self.0.read_bytes_at(start.checked_add(offset)?, (size - offset).min(STEP + OVERLAP)).ok()?;
            let mut starts = memmem::find_iter(bytes, marker).take_while(|at| (*at as u64) < STEP);
            starts.find_map(|at| {
                let rest = &bytes[at + marker.len()..];
                Version::leading(&String::from_utf8_lossy(&rest[..rest.len().min(32)]))
            })
        })
    }

    /// What its kernels were built for. `None` if it has none, or if they cannot be read.
    pub fn gpu_code(&self) -> Option<GpuCode> {
        let sections = self.sections_with_small(&[]).ok()?;
        let names = SectionIndex(Header::parse(&self.0).ok()?.shstrndx(LE, &self.0).ok()? as usize);
        let holds_kernels = |section: &&elf::SectionHeader64<LE>| {
            let name = self.string(&sections, names, section.sh_name(LE).into());
            fatbin::SECTIONS.iter().any(|wanted| name == Some(wanted.as_bytes()))
        };
        let ranges = sections.iter().filter(holds_kernels).filter_map(|section| section.file_range(LE));
        GpuCode::read(&self.0, ranges.map(|(start, size)| start..start.saturating_add(size)))
    }

    /// The machine code of an exported function, if it is short.
    pub(crate) fn function_code(&self, name: &str) -> Option<&[u8]> {
        let sections = self.sections_with_small(&[elf::SHT_DYNSYM]).ok()?;
        let symbols = sections.symbols(LE, &self.0, elf::SHT_DYNSYM).ok()?;
        // One read of all the names is far quicker than one read per name.
        let (start, size) = sections.section(symbols.string_section()).ok()?.file_range(LE)?;
        let names = self.0.read_bytes_at(start, size.min(SECTION_LIMIT)).ok()?;
        let wanted = [name.as_bytes(), b"\0"].concat();
        let is_wanted = |at: u32| names.get(at as usize..).is_some_and(|rest| rest.starts_with(&wanted));
        let (index, symbol) = symbols.enumerate().find(|(_, symbol)| is_wanted(symbol.st_name(LE)))?;
        let section = sections.section(symbols.symbol_section(LE, symbol, index).ok()??).ok()?;
        let offset = symbol.st_value(LE).checked_sub(section.sh_addr(LE))?.checked_add(section.sh_offset(LE))?;
        self.0.read_bytes_at(offset, symbol.st_size(LE).min(4096)).ok()
    }

    /// The symbol versions that the file needs of the library `soname`, such as `GLIBCXX_3.4.30`.
    pub fn versions_needed(&self, soname: &str) -> Option<BTreeSet<&[u8]>> {
        let sections = self.sections_with_small(&[elf::SHT_GNU_VERNEED]).ok()?;
        let mut versions = BTreeSet::new();
        if let Some((libraries, link)) = sections.gnu_verneed(LE, &self.0).ok()? {
            let string = |offset: u32| self.string(&sections, link, offset.into());
            for (library, needs) in libraries.map_while(Result::ok).take(ENTRY_LIMIT) {
                if string(library.vn_file.get(LE)) == Some(soname.as_bytes()) {
                    versions.extend(
                        needs.map_while(Result::ok).take(ENTRY_LIMIT).filter_map(|need| string(need.vna_name.get(LE))),
                    );
                }
            }
        }
        Some(versions)
    }

    /// The names of the symbols that the file takes from other libraries and that start with `start`.
    pub fn imports(&self, start: &str) -> Option<Vec<String>> {
        self.symbols_named(start, true)
    }

    /// The names of the symbols that the file offers and that start with `start`.
    pub fn exports(&self, start: &str) -> Option<Vec<String>> {
        self.symbols_named(start, false)
    }

    fn symbols_named(&self, start: &str, is_undefined: bool) -> Option<Vec<String>> {
        let sections = self.sections_with_small(&[elf::SHT_DYNSYM]).ok()?;
        let symbols = sections.symbols(LE, &self.0, elf::SHT_DYNSYM).ok()?;
        let wanted = symbols.iter().filter(|symbol| symbol.is_undefined(LE) == is_undefined);
        let names =
            wanted.filter_map(|symbol| self.string(&sections, symbols.string_section(), symbol.st_name(LE).into()));
        Some(
            names
                .filter(|name| name.starts_with(start.as_bytes()))
                .map(|name| String::from_utf8_lossy(name).into())
                .collect(),
        )
    }

    /// The symbol versions that the file defines.
    pub fn versions_defined(&self) -> Option<BTreeSet<&[u8]>> {
        let sections = self.sections_with_small(&[elf::SHT_GNU_VERDEF]).ok()?;
        let Some((versions, link)) = sections.gnu_verdef(LE, &self.0).ok()? else { return Some(BTreeSet::new()) };
        let named = versions.map_while(Result::ok).take(ENTRY_LIMIT);
        Some(
            named
                .filter_map(|(_, mut names)| self.string(&sections, link, names.next().ok()??.vda_name.get(LE).into()))
                .collect(),
        )
    }

    /// A string of a string table. It is read in aligned blocks, so that nearby strings share one cached read.
    fn string(&self, sections: &Sections, table: SectionIndex, offset: u64) -> Option<&[u8]> {
        // TensorFlow's run path takes tens of kilobytes.
        const BLOCK_SIZES: [u64; 2] = [4 << 10, 256 << 10];
        let (start, size) = sections.section(table).ok()?.file_range(LE)?;
        BLOCK_SIZES.into_iter().find_map(|block_size| {
            let block = offset / block_size * block_size;
            let length = size.checked_sub(block)?.min(2 * block_size);
            let rest =
                self.0.read_bytes_at(start.checked_add(block)?, length).ok()?.get((offset - block) as usize..)?;
            Some(&rest[..memchr::memchr(0, rest)?])
        })
    }

    /// The section table, unless a section of one of these types is too large to read.
    fn sections_with_small(&self, types: &[elf::SectionType]) -> io::Result<Sections<'_>> {
        let header = Header::parse(&self.0).ok().filter(|header| header.is_little_endian()).ok_or_else(damaged)?;
        let count = header.shnum(LE, &self.0).ok().filter(|count| *count <= u16::MAX.into());
        let sections = count.and_then(|_| header.sections(LE, &self.0).ok()).ok_or_else(damaged)?;
        let too_large = |section: &elf::SectionHeader64<LE>| {
            types.contains(&section.sh_type(LE)) && section.sh_size(LE) > SECTION_LIMIT
        };
        if sections.iter().any(too_large) { Err(damaged()) } else { Ok(sections) }
    }
}

fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "truncated, or not an ELF file")
}
