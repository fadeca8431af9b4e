//! Stubs of the driver's libraries, so that programs link on a machine that has no driver.

use std::collections::BTreeSet;

use cuda_shim_detect::catalog::StubSpec;
use cuda_shim_detect::formats::{c_header, text};
use cuda_shim_detect::{Cpu, Toolkit};
use object::build::elf::{Builder, Dynamic, SectionData, SectionId};
use object::{Endianness, elf};

use crate::Result;

/// The largest page size of the processors served.
const PAGE: u64 = 0x10000;

/// The functions that a stub of a driver library must export.
pub(super) fn functions(toolkit: &Toolkit, stub: &StubSpec) -> BTreeSet<String> {
    let sources = stub.headers.iter().filter_map(|name| text::read_bytes(&toolkit.header(name)?).ok());
    sources.flat_map(|source| c_header::functions(&source, &stub.marker)).chain(stub.always.clone()).collect()
}

/// A shared library named `soname`, each of whose `functions` returns `error`.
pub(super) fn build(cpu: Cpu, soname: &str, functions: &BTreeSet<String>, error: u8) -> Result<Vec<u8>> {
    let words = |words: [u32; 2]| words.map(u32::to_le_bytes).concat();
    let error = u32::from(error);
    let (machine, abi, code) = match cpu {
        // movz w0, #error; ret
        Cpu::Aarch64 => (elf::EM_AARCH64, 0, words([0x5280_0000 | error << 5, 0xd65f_03c0])),
        // li r3, error; blr
        Cpu::Ppc64le => (elf::EM_PPC64, 2, words([0x3860_0000 | error, 0x4e80_0020])),
        // mov eax, error; ret; padding
        _ => (elf::EM_X86_64, 0, words([0xb8 | error << 8, 0xcccc_c300])),
    };
    let mut builder = Builder::new(Endianness::Little, true);
    builder.header.e_type = elf::ET_DYN;
    builder.header.e_machine = machine;
    builder.header.e_flags = elf::FileFlags(abi);
    builder.header.e_phoff = builder.file_header_size();
    builder.load_align = PAGE;
    builder.hash_bucket_count = 251;

    let mut add = |name: &'static str, kind, flags, data| {
        let section = builder.sections.add();
        (section.name, section.sh_type, section.sh_flags, section.data) = (name.into(), kind, flags, data);
        section.sh_addralign = 8;
        section.id()
    };
    let tables = [elf::DT_HASH, elf::DT_SYMTAB, elf::DT_STRTAB, elf::DT_STRSZ].map(|tag| Dynamic::Auto { tag });
    let entries = [
        Dynamic::String { tag: elf::DT_SONAME, val: soname.into() },
        Dynamic::Integer { tag: elf::DT_SYMENT, val: size_of::<elf::Sym64<Endianness>>() as u64 },
    ];
    add(".shstrtab", elf::SHT_STRTAB, Default::default(), SectionData::SectionString);
    let hash = add(".hash", elf::SHT_HASH, elf::SHF_ALLOC, SectionData::Hash);
    let symbols = add(".dynsym", elf::SHT_DYNSYM, elf::SHF_ALLOC, SectionData::DynamicSymbol);
    let strings = add(".dynstr", elf::SHT_STRTAB, elf::SHF_ALLOC, SectionData::DynamicString);
    // Each function has an address of its own, or linkers would take them for aliases.
    let text = add(
        ".text",
        elf::SHT_PROGBITS,
        elf::SHF_ALLOC | elf::SHF_EXECINSTR,
        SectionData::Data(code.repeat(functions.len()).into()),
    );
    let dynamic = add(
        ".dynamic",
        elf::SHT_DYNAMIC,
        elf::SHF_ALLOC | elf::SHF_WRITE,
        SectionData::Dynamic(entries.into_iter().chain(tables).collect()),
    );
    // lld checks the size of each table's entries.
    for (section, linked, entry_size) in [(hash, symbols, 4), (symbols, strings, 24), (dynamic, strings, 16)] {
        let section = builder.sections.get_mut(section);
        (section.sh_link_section, section.sh_entsize) = (Some(linked), entry_size);
    }
    for name in functions {
        let symbol = builder.dynamic_symbols.add();
        (symbol.name, symbol.section, symbol.st_size) = (name.as_str().into(), Some(text), code.len() as u64);
        symbol.set_st_info(elf::STB_GLOBAL, elf::STT_FUNC);
    }
    builder.set_section_sizes();
    add_segments(&mut builder, [hash, symbols, strings, text], dynamic);

    let start = builder.sections.get(text).sh_addr;
    for (index, symbol) in builder.dynamic_symbols.iter_mut().enumerate() {
        symbol.st_value = start + (index * code.len()) as u64;
    }
    let mut bytes = Vec::new();
    builder.write(&mut bytes)?;
    Ok(bytes)
}

fn add_segments(builder: &mut Builder, read_only: [SectionId; 4], dynamic: SectionId) {
    // The file's header and its four program headers come first.
    const HEADERS: u64 = 0x200;
    let code = builder.segments.add();
    (code.p_type, code.p_flags, code.p_align) = (elf::PT_LOAD, elf::PF_R | elf::PF_X, PAGE);
    (code.p_filesz, code.p_memsz) = (HEADERS, HEADERS);
    for section in read_only {
        code.append_section(builder.sections.get_mut(section));
    }
    let data = builder.segments.add_load_segment(elf::PF_R | elf::PF_W, PAGE);
    data.append_section(builder.sections.get_mut(dynamic));

    let table = builder.segments.add();
    (table.p_type, table.p_flags, table.p_align) = (elf::PT_DYNAMIC, elf::PF_R | elf::PF_W, 8);
    table.append_section_range(builder.sections.get(dynamic));
    table.sections.push(dynamic);
    // Without this, the loader would ask for an executable stack.
    let stack = builder.segments.add();
    (stack.p_type, stack.p_flags) = (elf::PT_GNU_STACK, elf::PF_R | elf::PF_W);
}
