//! Each kind of file that `doctor` can be given, including those that it cannot examine.

use std::io::Write;
use std::process::Stdio;

use super::{DoctorFixture, Report};
use crate::support::files;
use crate::support::made_up::binaries;

const MISSING_HEADER: &str = "a.c:1:10: fatal error: cufft.h: No such file or directory\n";

#[test]
fn a_log_with_nothing_recognised_is_never_healthy() {
    let fixture = DoctorFixture::made_up("12.4");
    let junk: Vec<u8> = (0..100_000_u32).map(|index| (index.wrapping_mul(2_654_435_761) >> 13) as u8).collect();
    for (contents, expected) in [
        (
            b"a.c:1:10: fatal error: zlib.h: No such file or directory\nmake: *** Error 1\n".to_vec(),
            "in the 2 lines of",
        ),
        (b"-- Could NOT find CUDNN (missing: CUDNN_LIBRARY)\nsomething else failed\n".to_vec(), "in the 2 lines of"),
        (Vec::new(), "is empty"),
        (junk, "is not text"),
    ] {
        let log = files::write(fixture.scratch.work().join("build.log"), contents);
        Report::of(fixture.doctor().arg(log)).finds("error", "nothing-recognised").names(expected);
    }
}

#[test]
fn what_cannot_be_examined_is_named_and_never_run() {
    let fixture = DoctorFixture::made_up("12.4");
    let work = fixture.scratch.work();
    files::executable(work.join("script"), "#!/bin/sh\ntouch ran\n");
    files::write(work.join("liba.a"), binaries::archive());
    files::write(work.join("cut.so"), &binaries::library("cut.so", &[])[..200]);
    files::write(work.join("log.gz"), b"\x1f\x8b\x08\0");
    files::folder(work.join("src"));
    fixture.scratch.bash("echo 'int a;' | cc -x c -c - -o a.o").succeeds();
    for (path, expected) in [
        ("script", "is a script"),
        ("liba.a", "is a static archive"),
        ("cut.so", "truncated"),
        ("log.gz", "compressed with gzip"),
        ("src", "neither CMakeCache.txt nor meson-info"),
        ("a.o", "an object file"),
        ("/dev/zero", "a device"),
    ] {
        let report = Report::of(fixture.doctor().arg(path));
        report.finds("error", "not-examined").names(expected);
        assert_eq!(report.json["paths"][0]["kind"], "other");
    }
    assert!(!work.join("ran").exists());
    fixture.doctor().arg("absent.log").exits(2).says("absent.log: No such file").says("fix: pass the path of a log");
}

#[test]
fn a_log_may_be_a_pipe_or_utf_16() {
    let fixture = DoctorFixture::made_up("12.4");
    let work = fixture.scratch.work();
    files::write(work.join("log"), MISSING_HEADER);
    files::write(
        work.join("wide"),
        Vec::from_iter(format!("\u{feff}{MISSING_HEADER}").encode_utf16().flat_map(u16::to_le_bytes)),
    );
    for script in ["cat log | d -", "d <(cat log)", "mkfifo fifo; cat log >fifo & d fifo", "d wide", "d log wide"] {
        let script = format!(r#"d() {{ cuda-shim doctor --json "$@"; }}; {script}"#);
        let report = Report::of(fixture.scratch.activated(&fixture.prefix, &script));
        report.finds("error", "component-not-installed").names(format!(":1: {}", MISSING_HEADER.trim()));
        assert_eq!(report.json["paths"][0]["lines"], 1);
    }
}

#[test]
fn memory_does_not_grow_with_a_log_or_with_a_line() {
    let fixture = DoctorFixture::made_up("12.4");
    let mut command = fixture.doctor().arg("-").into_command();
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut log, status) = (child.stdin.take().unwrap(), format!("/proc/{}/status", child.id()));
    let peak_kib = || -> u64 {
        let status = files::read(&status);
        status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap()
    };
    // A pipe holds 64 KiB, so once a write has ended, nearly all of it has been read.
    log.write_all(&[b'x'; 1 << 20]).unwrap();
    let before = peak_kib();
    log.write_all(&vec![b'x'; 4 << 20]).unwrap();
    log.write_all("\na".repeat(200_000).as_bytes()).unwrap();
    let after = peak_kib();
    log.write_all(format!("\n{MISSING_HEADER}").as_bytes()).unwrap();
    drop(log);
    let output = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    assert!(output.contains("standard input:200002: a.c:1:10"), "{output}");
    assert!(after < before + 2048, "{before} KiB, then {after} KiB");
}
