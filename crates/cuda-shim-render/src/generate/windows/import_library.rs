//! Import libraries for the DLLs that come without one, as most wheels' do.

use std::io::{self, Cursor};

use ar_archive_writer::{COFFShortExport, MachineTypes, write_import_library};
use camino::Utf8Path;
use cuda_shim_detect::Cpu;
use cuda_shim_detect::formats::pe::{Export, Pe};

/// A library in Microsoft's format, which GNU's and LLVM's linkers read too, for all that `dll` exports.
pub(super) fn build(dll: &Utf8Path, cpu: Cpu) -> io::Result<Vec<u8>> {
    let exports = Pe::open(dll).and_then(|file| file.exports());
    let exports = exports.map_err(|error| io::Error::new(error.kind(), format!("{dll}: {error}")))?;
    let exports: Vec<_> = exports.into_iter().map(by_name).collect();
    let machine = if cpu == Cpu::Aarch64 { MachineTypes::ARM64 } else { MachineTypes::AMD64 };
    let mut library = Cursor::new(Vec::new());
    let (is_for_mingw, allows_whole_archive) = (false, true);
    let file = dll.file_name().unwrap_or_default();
    write_import_library(&mut library, file, &exports, machine, is_for_mingw, allows_whole_archive, &[])?;
    Ok(library.into_inner())
}

fn by_name(export: Export) -> COFFShortExport {
    COFFShortExport {
        name: export.name,
        data: export.is_data,
        ext_name: None,
        symbol_name: None,
        import_name: None,
        export_as: None,
        ordinal: 0,
        noname: false,
        private: false,
        constant: false,
    }
}
