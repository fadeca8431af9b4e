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
    library_from("int made_up(void) { return 0; }", soname, needed, linker_options)
}

/// The same, from this C source.
pub fn library_from(source: &str, soname: &str, needed: &[&str], linker_options: &[&str]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let folder = Utf8Path::from_path(folder.path()).unwrap();
    let mut options = ["-shared", "-nostdlib", "-Wl,--no-as-needed"].map(String::from).to_vec();
    options.push(format!("-Wl,-soname,{soname}"));
    options.extend(linker_options.iter().map(|option| format!("-Wl,{option}")));
    for name in needed {
        files::write(folder.join(name), library(name, &[]));
        options.push(format!("-l:{name}"));
    }
    compile(source, &options, folder)
}

/// C source for a fatbin's headers. A container is a list such as `sm_80 sm_90a compute_90:8.7`, where 8.7 is the PTX.
pub fn fatbin_source(containers: &[&str]) -> String {
    let mut bytes = Vec::new();
    for container in containers {
        let images: Vec<u8> = container.split(' ').flat_map(image_header).collect();
        bytes.extend([0x50, 0xed, 0x55, 0xba, 1, 0, 16, 0]);
        bytes.extend((images.len() as u64).to_le_bytes());
        bytes.extend(images);
    }
    let numbers: String = bytes.iter().map(|byte| format!("{byte},")).collect();
    format!("__attribute__((section(\".nv_fatbin\"), used)) static const unsigned char kernels[] = {{{numbers}}};\n")
}

fn image_header(image: &str) -> [u8; 64] {
    let (name, ptx) = image.split_once(':').unwrap_or((image, "0"));
    let (kind, architecture) = name.split_once('_').unwrap();
    let [ptx_major, ptx_minor, _] = super::numbers(ptx);
    let mut header = [0; 64];
    (header[0], header[4]) = (if kind == "sm" { 2 } else { 1 }, 64);
    (header[24], header[26]) = (ptx_minor as u8, ptx_major as u8);
    header[28] = architecture.trim_end_matches('a').parse().unwrap();
    header[42] = if architecture.ends_with('a') { 0x10 } else { 0 };
    header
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
