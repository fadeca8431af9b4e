//! Tells what kind of thing a `PATH` is, by its contents.

use std::fs::File;
use std::io::{self, Cursor, Read};

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::Host;
use cuda_shim_detect::formats::elf::{Dynamic, Elf};

use crate::doctor::checks::build_folder;
use crate::resolve::request::typed_path;
use crate::ui::failure::{Failure, Result};

const PASS_A_LOG: &str = "pass its output: COMMAND 2>&1 | cuda-shim doctor -";
const PASS_THE_PROGRAM: &str = "pass the program or shared library that it is linked into, or the linker's output";
const UNPACK: &str = "unpack it, and pass the log or the library inside";

/// How files begin that cannot be examined, what they are, and what to do instead.
const OTHER_FORMATS: [(&[u8], &str, &str); 8] = [
    (b"#!/", "a script, whose needs show only when it runs", PASS_A_LOG),
    (b"!<arch>\n", "a static archive, which the loader never sees", PASS_THE_PROGRAM),
    (b"!<thin>\n", "a static archive, which the loader never sees", PASS_THE_PROGRAM),
    (b"MZ\x90\0", "a Windows program or DLL, whose loader is not modelled", PASS_A_LOG),
    (b"\x1f\x8b", "compressed with gzip", UNPACK),
    (b"\xfd7zXZ", "compressed with xz", UNPACK),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd", UNPACK),
    (b"PK\x03\x04", "a zip file or a wheel", UNPACK),
];

/// A `PATH` that exists and can be read.
pub struct Input {
    /// Absolute, or `-`.
    pub(super) path: Utf8PathBuf,
    pub(super) kind: Kind,
}

pub(super) enum Kind {
    Log(Box<dyn Read>),
    /// Or a shared library.
    Program(Dynamic),
    BuildFolder,
    Other {
        what: &'static str,
        advice: &'static str,
    },
}

impl Input {
    /// A pipe is read as a log, so this waits for its writer, as `cat` does.
    pub fn open(typed: &Utf8Path, host: &Host) -> Result<Self> {
        if typed == "-" {
            return Ok(Self { path: typed.to_owned(), kind: Kind::Log(Box::new(io::stdin())) });
        }
        let path = typed_path(typed, host)?;
        let kind = kind_of(&path, host).map_err(|error| {
            Failure::usage(format!("cannot read {path}: {error}")).with_fix(
                "pass the path of a log, a program, a shared library or a build folder, or - for standard input",
            )
        })?;
        Ok(Self { path, kind })
    }

    pub fn is_program(&self) -> bool {
        matches!(self.kind, Kind::Program(_))
    }

    pub(super) fn is_log(&self) -> bool {
        matches!(self.kind, Kind::Log(_))
    }
}

fn kind_of(path: &Utf8Path, host: &Host) -> io::Result<Kind> {
    let metadata = path.metadata()?;
    if metadata.is_dir() {
        let what = "a folder with neither CMakeCache.txt nor meson-info";
        let other = Kind::Other { what, advice: "pass a build folder of CMake or Meson, or the build's output" };
        return Ok(if build_folder::is_build_folder(path) { Kind::BuildFolder } else { other });
    }
    if is_device(&metadata) {
        return Ok(Kind::Other { what: "a device, which may never end", advice: PASS_A_LOG });
    }
    let (mut file, mut start) = (File::open(path)?, Vec::new());
    file.by_ref().take(18).read_to_end(&mut start)?;
    if let Some((_, what, advice)) = OTHER_FORMATS.iter().find(|(magic, ..)| start.starts_with(magic)) {
        return Ok(Kind::Other { what, advice });
    }
    if start.starts_with(b"\x7fELF") {
        return Ok(kind_of_elf(path, &start, host));
    }
    Ok(Kind::Log(Box::new(Cursor::new(start).chain(file))))
}

fn kind_of_elf(path: &Utf8Path, start: &[u8], host: &Host) -> Kind {
    let damaged = Kind::Other { what: "a truncated or damaged ELF file", advice: "build or download it again" };
    let Ok(elf) = Elf::open(path) else { return damaged };
    let Ok(cpu) = elf.cpu() else { return damaged };
    if cpu != Some(host.platform().cpu) || host.platform().is_windows() {
        return Kind::Other { what: "built for another platform", advice: "run `doctor` on it where it is to run" };
    }
    // `e_type` is 2 for a program, and 3 for a shared library or a position-independent program.
    if !matches!(start.get(16), Some(2 | 3)) {
        return Kind::Other { what: "an object file or a core dump", advice: PASS_THE_PROGRAM };
    }
    elf.dynamic().map_or(damaged, Kind::Program)
}

#[cfg(unix)]
fn is_device(metadata: &std::fs::Metadata) -> bool {
    use std::os::unix::fs::FileTypeExt;
    metadata.file_type().is_char_device() || metadata.file_type().is_block_device()
}

#[cfg(not(unix))]
fn is_device(_: &std::fs::Metadata) -> bool {
    false
}
