//! Host compilers, and the header that limits their versions.

use camino::Utf8Path;

use crate::support::{Scratch, files};

/// Writes a `host_config.h` that accepts these majors and no later ones.
pub fn write_limits(header: &Utf8Path, gcc: u32, clang: u32) {
    let check =
        |name: &str, word: &str, newest| format!("#if {name} > {newest}\n#error unsupported {word} version\n#endif\n");
    files::write(header, check("__GNUC__", "GNU", gcc) + &check("__clang_major__", "clang", clang));
}

/// Writes `cxx` and its C compiler. They print the macros of this major, and log each run to `compiler-runs`.
pub fn made_up_compiler(scratch: &Scratch, cxx: &Utf8Path, major: u32) {
    let name = cxx.file_name().unwrap();
    let (c, [first, second, third]) = if name.contains("clang++") {
        (name.replace("clang++", "clang"), ["__clang_major__", "__clang_minor__", "__clang_patchlevel__"])
    } else {
        (name.replace("g++", "gcc"), ["__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__"])
    };
    let log = scratch.path("compiler-runs");
    let script = format!("#!/bin/sh\necho >>'{log}'\nprintf '#define %s %s\\n' {first} {major} {second} 1 {third} 0\n");
    files::executable(cxx.with_file_name(c), &script);
    files::executable(cxx, &script);
}
