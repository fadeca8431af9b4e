//! Components that are missing or do not belong together.

use super::DoctorFixture;
use crate::support::made_up::{self, Toolkit, binaries};
use crate::support::{Prefix, files, lab};

#[test]
fn a_component_missing_from_real_wheels_is_named_with_its_wheel() {
    for (path, severity, code, wheel) in [
        ("cu13/include/crt", "error", "missing-part", "nvidia-cuda-crt==13.0.88"),
        ("cu13/include/cccl", "error", "missing-part", "nvidia-cuda-cccl==13.0.85"),
        ("cu13/nvvm/libdevice", "error", "missing-part", "nvidia-nvvm==13.0.88"),
        ("cu13/lib/libnvrtc-builtins.so.13.0", "error", "missing-part", "nvidia-cuda-nvrtc==13.0.88"),
        ("cu13/bin/ptxas", "error", "missing-part", "nvidia-cuda-nvcc==13.0.88"),
        ("cu13/lib/libcudart_static.a", "error", "missing-part", "nvidia-cuda-runtime==13.0.96"),
        ("cu13/bin/nvcc", "warning", "missing-nvcc", "nvidia-cuda-nvcc==13.0.88"),
        ("cudnn/include", "warning", "incomplete-addon", "nvidia-cudnn-cu13==9.29.0.40"),
    ] {
        let fixture = DoctorFixture::real("wheels13");
        files::remove(fixture.wheel(path));
        fixture.report().finds(severity, code).suggests("cuda-shim fix").suggests(wheel);
    }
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
    fixture.report().finds("error", "mixed-release").names("11.8").names("13.0").suggests("nvidia-cuda-nvcc==13.0.88");
}

#[test]
fn a_prefix_without_nvcc_is_warned_of_another_releases() {
    let fixture = DoctorFixture::real("conda124");
    Toolkit::new("13.0").system(&fixture.scratch.sysroot());
    let report = fixture.report_after("");
    report.finds("warning", "foreign-nvcc").names("13.0").suggests("cuda-nvcc-impl for CUDA 12.4");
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
            .suggests(&format!("fetches nvidia-{name}-cu12"));
    }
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
