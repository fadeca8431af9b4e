//! 64-bit Windows programs and DLLs. Only the few parts that are asked for are read.

use std::fs::File;
use std::io;

use camino::Utf8Path;
use memchr::memmem;
use object::pe::{self, ImageDosHeader, ImageImportDescriptor, ImageNtHeaders64};
use object::read::pe::{DataDirectories, ExportTable, ExportTarget, ImageNtHeaders, SectionTable};
use object::{LittleEndian as LE, ReadCache, ReadRef};

use super::text;
use crate::{Cpu, Version};

/// The most that is read of any one table or section.
const SECTION_LIMIT: u32 = 8 << 20;

/// An open program or DLL.
pub struct Pe(ReadCache<File>);

/// One name that a DLL offers.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Export {
    /// The name as the linker sees it.
    pub name: String,
    /// Whether it is a variable, and not a function.
    pub is_data: bool,
}

struct Headers<'a> {
    machine: pe::Machine,
    directories: DataDirectories<'a>,
    sections: SectionTable<'a>,
}

impl Pe {
    /// Opens a file. Nothing of it is read yet.
    pub fn open(path: &Utf8Path) -> io::Result<Self> {
        Ok(Self(ReadCache::new(text::open(path)?.0)))
    }

    /// The file's processor; `None` is one that CUDA does not exist for. It fails for a truncated file.
    pub fn cpu(&self) -> io::Result<Option<Cpu>> {
        if object::read::pe::optional_header_magic(&self.0) == Ok(pe::IMAGE_NT_OPTIONAL_HDR32_MAGIC) {
            return Ok(None);
        }
        let is_whole =
            |headers: &Headers| (&self.0).len().is_ok_and(|len| headers.sections.max_section_file_offset() <= len);
        Ok(match self.headers().filter(is_whole).ok_or_else(damaged)?.machine {
            pe::IMAGE_FILE_MACHINE_AMD64 => Some(Cpu::X86_64),
            pe::IMAGE_FILE_MACHINE_ARM64 => Some(Cpu::Aarch64),
            _ => None,
        })
    }

    /// Every name that the DLL exports.
    pub fn exports(&self) -> io::Result<Vec<Export>> {
        let headers = self.headers().ok_or_else(damaged)?;
        if headers.directories.get(pe::IMAGE_DIRECTORY_ENTRY_EXPORT).is_none() {
            return Ok(Vec::new());
        }
        let is_code = |address| {
            let section = headers.sections.section_containing(address);
            section.is_some_and(|section| section.characteristics.get(LE).contains(pe::IMAGE_SCN_MEM_EXECUTE))
        };
        let listed = self.export_table(&headers).and_then(|table| table.exports().ok()).ok_or_else(damaged)?;
        let named = listed.into_iter().filter_map(|export| {
            let is_data = matches!(export.target, ExportTarget::Address(address) if !is_code(address));
            Some(Export { name: str::from_utf8(export.name?).ok()?.to_owned(), is_data })
        });
        Ok(named.collect())
    }

    /// The DLLs that must load with the file. `object`'s own table would read their whole section, of up to 200 MB.
    pub fn imports(&self) -> Option<Vec<String>> {
        let headers = self.headers()?;
        let table = self.directory(&headers, pe::IMAGE_DIRECTORY_ENTRY_IMPORT)?;
        let count = (table.len() / size_of::<ImageImportDescriptor>()).min(1024);
        let name = |descriptor: &ImageImportDescriptor| {
            let bytes = self.at(&headers, descriptor.name.get(LE), 256)?;
            Some(String::from_utf8_lossy(bytes.split(|byte| *byte == 0).next()?).into_owned())
        };
        Some(table.read_slice_at(0, count).ok()?.iter().map_while(name).collect())
    }

    /// The version that follows `marker` in the file's constant data.
    pub fn version_after(&self, marker: &str) -> Option<Version> {
        let headers = self.headers()?;
        let constants = headers.sections.iter().find(|section| section.raw_name() == b".rdata")?;
        let bytes = self.at(&headers, constants.virtual_address.get(LE), SECTION_LIMIT)?;
        memmem::find_iter(bytes, marker).find_map(|at| {
            let rest = &bytes[at + marker.len()..];
            Version::leading(&String::from_utf8_lossy(&rest[..rest.len().min(32)]))
        })
    }

    /// The first three numbers of the file version that Explorer shows.
    pub fn file_version(&self) -> Option<Version> {
        // `VS_FIXEDFILEINFO` has this signature, its own version, then the file's as two words of two numbers each.
        const SIGNATURE: [u8; 4] = 0xfeef_04bd_u32.to_le_bytes();
        let resources = self.directory(&self.headers()?, pe::IMAGE_DIRECTORY_ENTRY_RESOURCE)?;
        let words = resources.get(memmem::find(resources, &SIGNATURE)? + 8..)?.get(..8)?;
        Some(Version::new([2, 0, 6].map(|at| u16::from_le_bytes([words[at], words[at + 1]]).into())))
    }

    /// The x86 machine code of an exported function, if it is short.
    pub(crate) fn function_code(&self, name: &str) -> Option<&[u8]> {
        // Exports have no size, but MSVC pads a function's closing `ret` with `int3`.
        const END: [u8; 2] = [0xc3, 0xcc];
        let headers = self.headers()?;
        let exports = self.export_table(&headers)?.exports().ok()?;
        let export = exports.into_iter().find(|export| export.name == Some(name.as_bytes()))?;
        let ExportTarget::Address(address) = export.target else { return None };
        let code = self.at(&headers, address, 4096)?;
        Some(&code[..memmem::find(code, &END)?])
    }

    fn headers(&self) -> Option<Headers<'_>> {
        let mut offset = ImageDosHeader::parse(&self.0).ok()?.nt_headers_offset().into();
        let (header, directories) = ImageNtHeaders64::parse(&self.0, &mut offset).ok()?;
        let sections = header.sections(&self.0, offset).ok()?;
        Some(Headers { machine: header.file_header.machine.get(LE), directories, sections })
    }

    fn export_table(&self, headers: &Headers) -> Option<ExportTable<'_>> {
        let address = headers.directories.get(pe::IMAGE_DIRECTORY_ENTRY_EXPORT)?.address_range().0;
        ExportTable::parse(self.directory(headers, pe::IMAGE_DIRECTORY_ENTRY_EXPORT)?, address).ok()
    }

    fn directory(&self, headers: &Headers, index: usize) -> Option<&[u8]> {
        let (address, size) = headers.directories.get(index)?.address_range();
        self.at(headers, address, size.min(SECTION_LIMIT))
    }

    /// At most `count` bytes from an address of the loaded file.
    fn at(&self, headers: &Headers, address: u32, count: u32) -> Option<&[u8]> {
        let (offset, rest) = headers.sections.pe_file_range_at(address)?;
        self.0.read_bytes_at(offset.into(), rest.min(count).into()).ok()
    }
}

fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "truncated, or not a Windows program or DLL")
}
