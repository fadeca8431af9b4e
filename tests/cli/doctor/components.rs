//! Components that are missing or do not belong together.

use super::{DoctorFixture, Report};
use crate::support::made_up::{AddOn, Part, TARGET, Toolkit, binaries};
use crate::support::{Prefix, Scratch, files};

#[test]
fn the_fix_names_the_package_of_the_source_that_the_environment_uses() {
    let scratch = Scratch::new().with_apt();
    let toolkit = Toolkit::new("12.4").without(Part::Cccl);
    let [conda, pixi] = ["conda", "pixi"].map(|name| scratch.conda_prefix(name));
    let [pip, uv] = ["pip", "uv"].map(|name| scratch.venv(name));
    files::write(pixi.join("conda-meta/pixi"), r#"{"manifest_path": "/p/pixi.toml", "environment_name": "gpu"}"#);
    files::write(uv.join("pyvenv.cfg"), "uv = 0.13.0\n");
    for (of_conda, of_wheels) in [(&conda, &pip), (&pixi, &uv)] {
        toolkit.conda(of_conda);
        toolkit.wheels(of_wheels);
    }
    let fix =
        |prefix: &Prefix| Report::of(scratch.shim_in(prefix, "doctor").arg("--json")).finds("error", "missing-part");
    for prefix in [&conda, &pixi] {
        fix(prefix).suggests("cuda-shim fix").suggests("cuda-cccl").suggests("12.4 from conda-forge");
    }
    for prefix in [&pip, &uv] {
        fix(prefix).suggests("cuda-shim fix").suggests("nvidia-cuda-cccl-cu12").suggests("12.4 from PyPI");
    }
    toolkit.system(&scratch.sysroot());
    Report::of(scratch.shim(["doctor", "--json"]))
        .finds("error", "missing-part")
        .suggests("sudo apt install cuda-cccl-12-4");
}

#[test]
fn no_toolkit_still_gets_the_other_checks() {
    let scratch = Scratch::new();
    let report = Report::of(scratch.shim(["doctor", "--json"]));
    report.finds("error", "no-toolkit").suggests("cuda-shim fix");
    report.finds("note", "no-driver");
}

#[test]
fn libraries_of_an_earlier_minor_get_a_warning() {
    let fixture = DoctorFixture::made_up("12.4");
    let (include, lib) = (fixture.prefix.join(TARGET).join("include"), fixture.prefix.join(TARGET).join("lib"));
    files::write(include.join("nvJitLink.h"), "");
    for soname in ["libnvJitLink.so.12", "libcusparse.so.12"] {
        files::write(lib.join(soname), binaries::library(soname, &[]));
    }
    files::write(fixture.prefix.join("conda-meta/libnvjitlink-dev-12.1.105-h0_0.json"), "{}");
    fixture.report().finds("warning", "mixed-release").names("nvJitLink 12.1.105").suggests("nvjitlink");

    files::link(
        lib.join("libcudart.so.12"),
        files::write(lib.join("libcudart.so.12.1.55"), binaries::library("libcudart.so.12", &[])),
    );
    fixture.report().finds("warning", "mixed-release").names("cudart is 12.1.55");
}

#[test]
fn an_add_on_of_unknown_major_gets_a_note() {
    let fixture = DoctorFixture::made_up("12.4");
    AddOn::nccl("2.21.5").conda(&fixture.prefix);
    fixture.report().finds("note", "unknown-major").names("NCCL");
}
