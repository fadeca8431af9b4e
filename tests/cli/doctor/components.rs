//! Components that are missing or do not belong together.

use super::{DoctorFixture, Report};
use crate::support::made_up::{AddOn, Part, TARGET, Toolkit, binaries};
use crate::support::{Prefix, Scratch, files};

#[test]
fn the_fix_is_worded_for_the_kind_of_environment() {
    let scratch = Scratch::new();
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
    fix(&conda).suggests("conda install -p").suggests("cuda-cccl cuda-version=12.4");
    fix(&pixi).suggests("pixi add --manifest-path /p/pixi.toml").suggests("--environment gpu");
    fix(&pip).suggests("python -m pip install 'nvidia-cuda-cccl-cu12==12.4.*'");
    fix(&uv).suggests("uv pip install");
    toolkit.system(&scratch.sysroot());
    fix(&scratch.plain_prefix("plain")).suggests("sudo apt install cuda-cccl-12-4");
}

#[test]
fn no_toolkit_still_gets_the_other_checks() {
    let scratch = Scratch::new();
    let report = Report::of(scratch.shim(["doctor", "--json"]));
    report.finds("error", "no-toolkit").suggests("cuda-shim fix --prefix");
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
    fixture.report().finds("warning", "mixed-release").names("nvJitLink 12.1.105").suggests("libnvjitlink-dev");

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
