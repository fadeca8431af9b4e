//! Parts that are missing or do not belong together.

use super::{DoctorFixture, Report};
use crate::support::made_up::{self, AddOn, Part, TARGET, Toolkit, binaries};
use crate::support::{Prefix, Scratch, files, lab};

#[test]
fn a_part_missing_from_real_wheels_is_named_with_its_wheel() {
    for (path, severity, code, wheel) in [
        ("cu13/include/crt", "error", "missing-part", "nvidia-cuda-crt==13.0.*"),
        ("cu13/include/cccl", "error", "missing-part", "nvidia-cuda-cccl 'cuda-toolkit[cccl]==13.0.*'"),
        ("cu13/nvvm/libdevice", "error", "missing-part", "nvidia-nvvm==13.0.*"),
        ("cu13/lib/libnvrtc-builtins.so.13.0", "error", "missing-part", "nvidia-cuda-nvrtc==13.0.*"),
        ("cu13/bin/ptxas", "error", "missing-part", "nvidia-cuda-nvcc==13.0.*"),
        ("cu13/lib/libcudart_static.a", "error", "missing-part", "nvidia-cuda-runtime==13.0.*' --force-reinstall"),
        ("cu13/bin/nvcc", "warning", "missing-nvcc", "nvidia-cuda-nvcc==13.0.*"),
        ("cudnn/include", "warning", "incomplete-addon", "nvidia-cudnn-cu13"),
    ] {
        let fixture = DoctorFixture::real("wheels13");
        files::remove(fixture.wheel(path));
        fixture.report().finds(severity, code).suggests("pip install").suggests(wheel);
    }
}

#[test]
fn the_fix_is_worded_for_the_kind_of_environment() {
    let scratch = Scratch::new();
    let toolkit = Toolkit::new("12.4").without(Part::Cccl);
    let [conda, pixi] = ["conda", "pixi"].map(|name| scratch.conda_prefix(name));
    let [pip, uv] = ["pip", "uv"].map(|name| scratch.venv(name));
    files::write(pixi.join("conda-meta/pixi"), "{}");
    files::write(uv.join("pyvenv.cfg"), "uv = 0.13.0\n");
    for (of_conda, of_wheels) in [(&conda, &pip), (&pixi, &uv)] {
        toolkit.conda(of_conda);
        toolkit.wheels(of_wheels);
    }
    let fix =
        |prefix: &Prefix| Report::of(scratch.shim_in(prefix, "doctor").arg("--json")).finds("error", "missing-part");
    fix(&conda).suggests("conda install -p").suggests("cuda-cccl cuda-version=12.4");
    fix(&pixi).suggests("pixi add cuda-cccl");
    fix(&pip).suggests("python -m pip install 'nvidia-cuda-cccl-cu12==12.4.*'");
    fix(&uv).suggests("uv pip install");
    toolkit.system(&scratch.sysroot());
    fix(&scratch.plain_prefix("plain")).suggests("sudo apt install cuda-cccl-12-4");
}

#[test]
fn no_toolkit_still_gets_the_other_checks() {
    let scratch = Scratch::new();
    let report = Report::of(scratch.shim(["doctor", "--json"]));
    report.finds("error", "no-toolkit").suggests("install");
    report.finds("note", "no-driver");
}

#[test]
fn the_config_file_can_require_a_library_or_choose_an_install() {
    let fixture = DoctorFixture::real("conda124");
    let config = fixture.scratch.work().join("cuda-shim.toml");
    files::write(&config, "require = [\"cufft\"]\n");
    fixture.report().finds("error", "missing-part").suggests("libcufft-dev");
    files::write(&config, "cuda = \"11\"\n");
    fixture.report().finds("error", "unmet-choice").names("12.4");
    files::write(&config, "cuda = \n");
    fixture.doctor().exits(2).says("cuda-shim.toml");
}

#[test]
fn an_nvcc_of_another_release_than_the_headers_is_an_error() {
    let fixture = DoctorFixture::real("wheels13");
    files::link(fixture.wheel("cu13/bin/nvcc"), lab::piece("nvcc118").join("bin/nvcc"));
    fixture.report().finds("error", "mixed-release").names("11.8").names("13.0").suggests("nvidia-cuda-nvcc==13.0.*");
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
fn a_prefix_without_nvcc_is_warned_of_another_releases() {
    let fixture = DoctorFixture::real("conda124");
    Toolkit::new("13.0").system(&fixture.scratch.sysroot());
    let report = fixture.report_after("");
    report.finds("warning", "foreign-nvcc").names("13.0").suggests("cuda-nvcc cuda-version=12.4");
    assert_eq!(report.codes("error"), [""; 0]);
    report.lacks("stray-variable");
}

#[test]
fn cudnns_header_must_be_its_librarys() {
    for (piece, header, line, planted) in [
        ("conda129", "include/cudnn_version.h", "CUDNN_MINOR 10", "CUDNN_MINOR 1"),
        ("wheels13", "cudnn/include/cudnn_version.h", "CUDNN_MAJOR 9", "CUDNN_MAJOR 8"),
        ("wheels13", "cudnn/include/cudnn_version.h", "CUDNN_MINOR 29", "CUDNN_MINOR 1"),
    ] {
        let fixture = DoctorFixture::real(piece);
        let header = if piece == "wheels13" { fixture.wheel(header) } else { fixture.prefix.join(header) };
        files::write(&header, files::read(&header).replace(line, planted));
        fixture.report().finds("error", "addon-mismatch").names("libcudnn.so.9").suggests("cudnn");
    }
}

#[test]
fn real_add_ons_of_another_major_are_errors() {
    for name in ["cudnn", "nccl"] {
        let fixture = DoctorFixture::real("wheels12");
        files::link(fixture.wheel(name), Prefix::at(lab::piece("wheels13")).site_packages().join("nvidia").join(name));
        fixture
            .report()
            .finds("error", "wrong-major")
            .names("CUDA 13")
            .suggests(&format!("nvidia-{name}-cu12 --force-reinstall"));
    }
}

#[test]
fn an_add_on_of_unknown_major_gets_a_note() {
    let fixture = DoctorFixture::made_up("12.4");
    AddOn::nccl("2.21.5").conda(&fixture.prefix);
    fixture.report().finds("note", "unknown-major").names("NCCL");
}

#[test]
fn pytorch_of_another_major_is_an_error() {
    let fixture = DoctorFixture::real("wheels13");
    made_up::torch(&fixture.prefix, Some("12.8"));
    fixture.report().finds("error", "torch-mismatch").names("12.8");
    fixture.scratch.install(&fixture.prefix).args(["--cuda", "13"]).succeeds();
    fixture.report().finds("error", "torch-mismatch").names("12.8");
    made_up::torch(&fixture.prefix, None);
    fixture.report().lacks("torch-mismatch");
}

#[test]
fn a_damaged_library_or_one_for_another_processor_is_an_error() {
    let fixture = DoctorFixture::real("wheels13");
    let cublas = fixture.wheel("cu13/lib/libcublas.so.13");
    let mut bytes = binaries::library("libcublas.so.13", &[]);
    files::write(&cublas, &bytes[..200]);
    fixture.report().finds("error", "unreadable").names(&cublas);

    const E_MACHINE: usize = 18;
    const EM_AARCH64: u8 = 183;
    bytes[E_MACHINE] = EM_AARCH64;
    files::write(&cublas, bytes);
    fixture.report().finds("error", "wrong-processor").names("aarch64");
}
