//! What the loader would load in place of the right library.

use camino::Utf8Path;

use super::DoctorFixture;
use crate::support::made_up::{AddOn, MULTIARCH, TARGET};
use crate::support::{files, lab};

fn library_path(folder: &Utf8Path) -> String {
    format!("export LD_LIBRARY_PATH={folder}")
}

#[test]
fn another_cudnn_on_the_library_path_is_an_error() {
    let fixture = DoctorFixture::real("wheels13");
    let other = fixture.scratch.path("other");
    files::link(other.join("libcudnn.so.9"), lab::piece("conda129").join("lib/libcudnn.so.9"));
    fixture.assert_fix_clears(&library_path(&other), "error", "shadowed-library").names("(9.10.2) wins over");
}

#[test]
fn an_older_toolkit_library_is_an_error_and_a_newer_one_a_warning() {
    // conda's LDFLAGS give programs an RPATH, which comes before LD_LIBRARY_PATH.
    for (chosen, other, flags, severity) in [
        ("conda129", "conda124", "unset LDFLAGS", "error"),
        ("conda129", "conda124", "", "warning"),
        ("conda124", "conda129", "", "warning"),
    ] {
        let setup = format!("{flags}\n{}", library_path(&lab::piece(other).join(TARGET).join("lib")));
        DoctorFixture::real(chosen).assert_fix_clears(&setup, severity, "shadowed-library").names("libcudart.so.12");
    }
}

#[test]
fn the_systems_cudnn_is_no_finding() {
    let fixture = DoctorFixture::real("wheels13");
    AddOn::cudnn("9.1.0").for_cuda(12).system(&fixture.scratch.sysroot());
    fixture.report_after("").lacks("shadowed-library").lacks("stray-header");
}

#[test]
fn a_dependency_that_the_loader_cannot_find_is_named() {
    let fixture = DoctorFixture::real("wheels13");
    let sysroot_lib = fixture.scratch.sysroot().join("usr/lib").join(MULTIARCH);
    let real_lib = Utf8Path::new("/lib").join(MULTIARCH);
    let system = "libc.so.6 libm.so.6 libdl.so.2 librt.so.1 libpthread.so.0 libgcc_s.so.1 libstdc++.so.6 libz.so.1 ld-linux-x86-64.so.2";
    for name in system.split(' ') {
        files::link(sysroot_lib.join(name), real_lib.join(name));
    }
    fixture.report().lacks("missing-dependency");

    files::remove(fixture.wheel("cu13/lib/libcublasLt.so.13"));
    fixture
        .report()
        .finds("error", "missing-dependency")
        .names("libcublas.so.13 needs libcublasLt")
        .suggests("nvidia-cublas");
    files::link(sysroot_lib.join("libcublasLt.so.13"), real_lib.join("libm.so.6"));
    files::remove(sysroot_lib.join("libz.so.1"));
    fixture.report().finds("error", "missing-dependency").names("libcudnn").suggests("zlib");
}

#[test]
fn a_stub_is_found_under_either_name_wherever_it_was_put() {
    let fixture = DoctorFixture::real("conda129");
    let stubs = fixture.prefix.join(TARGET).join("lib/stubs");
    let mut folders = vec![stubs.clone(), fixture.prefix.root().join("lib64/stubs")];
    for name in ["libcuda.so", "libcuda.so.1"] {
        let [linked, copied] = ["linked", "copied"].map(|how| fixture.scratch.path(format!("{how}-{name}")));
        files::link(linked.join(name), stubs.join("libcuda.so"));
        files::write(copied.join(name), std::fs::read(stubs.join("libcuda.so")).unwrap());
        folders.extend([linked, copied]);
    }
    for folder in folders {
        fixture.assert_fix_clears(&library_path(&folder), "error", "stub-on-loader-path").names(&folder);
        assert_eq!(fixture.report_after(&library_path(&folder)).codes("error"), ["stub-on-loader-path"]);
    }
}

#[test]
fn a_generated_stub_copied_into_the_system_is_found() {
    let fixture = DoctorFixture::real("wheels13");
    let stub = std::fs::read(fixture.prefix.root().join("lib64/stubs/libcuda.so")).unwrap();
    let copy = files::write(fixture.scratch.sysroot().join("usr/lib/libcuda.so.1"), stub);
    fixture.report().finds("error", "stub-on-loader-path").suggests(&format!("sudo rm {copy}"));
}
