//! Tiny real ELF files, compiled once and kept under `target`.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::process::Command;

use camino::Utf8Path;
use fs_err as fs;

use crate::support::files;

/// A shared library with this SONAME, which needs the libraries named.
pub fn library(soname: &str, needed: &[&str]) -> Vec<u8> {
    library_linked_with(soname, needed, &[])
}

/// The same, with further options for the linker, such as a run path.
pub fn library_linked_with(soname: &str, needed: &[&str], linker_options: &[&str]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let folder = Utf8Path::from_path(folder.path()).unwrap();
    let mut options = ["-shared", "-nostdlib", "-Wl,--no-as-needed"].map(String::from).to_vec();
    options.push(format!("-Wl,-soname,{soname}"));
    options.extend(linker_options.iter().map(|option| format!("-Wl,{option}")));
    for name in needed {
        files::write(folder.join(name), library(name, &[]));
        options.push(format!("-l:{name}"));
    }
    compile("int made_up(void) { return 0; }", &options, folder)
}

/// A static library with one member.
pub fn archive() -> Vec<u8> {
    let member = library("member", &[]);
    let header = format!("!<arch>\n{:16}{:<12}{:<6}{:<6}{:<8}{:<10}`\n", "member.o/", 0, 0, 0, 644, member.len());
    [header.into_bytes(), member].concat()
}

/// A program that holds and prints the banner of nvcc `major.minor.patch`.
pub fn nvcc(version: &str) -> Vec<u8> {
    let [major, minor, patch] = super::numbers(version);
    let banner = format!("Cuda compilation tools, release {major}.{minor}, V{major}.{minor}.{patch}");
    compile(&format!("int puts(const char *); int main(void) {{ puts(\"{banner}\"); }}"), &[], Utf8Path::new("."))
}

fn compile(source: &str, options: &[String], libraries: &Utf8Path) -> Vec<u8> {
    let mut hasher = DefaultHasher::new();
    (source, options).hash(&mut hasher);
    let cache = files::folder(Utf8Path::new(env!("CARGO_TARGET_TMPDIR")).join("made-up"));
    let cached = cache.join(format!("{:016x}", hasher.finish()));
    if !cached.exists() {
        let build = tempfile::tempdir_in(&cache).unwrap();
        fs::write(build.path().join("source.c"), source).unwrap();
        let mut compiler = Command::new("cc");
        compiler.current_dir(&build).args(["-s", "-fPIC", "source.c", "-L"]).arg(libraries).args(options);
        assert!(compiler.status().unwrap().success(), "{compiler:?} failed");
        fs::rename(build.path().join("a.out"), &cached).unwrap();
    }
    fs::read(cached).unwrap()
}
