//! Variables and headers that make a build use the wrong CUDA.

use super::{DoctorFixture, Report};
use crate::support::{files, lab};

#[test]
fn another_nvcc_first_on_path_is_an_error_only_where_builds_run() {
    let fixture = DoctorFixture::real("wheels13");
    let other = lab::piece("conda129").join("bin");
    fixture.assert_fix_clears(&format!("PATH={other}:$PATH"), "error", "other-cuda-on-path").names("is CUDA 12.9");
    Report::of(fixture.doctor().on_path(other)).finds("warning", "other-cuda-on-path").suggests("bin/activate");
}

#[test]
fn variables_that_name_another_release_are_listed_together() {
    let fixture = DoctorFixture::real("wheels13");
    let other = lab::piece("conda129");
    let setup = format!("export CUDA_PATH={other} CUDACXX={other}/bin/nvcc CUDNN_ROOT={other}");
    let finding = fixture.assert_fix_clears(&setup, "error", "other-cuda-in-variable");
    finding.names("CUDA_PATH or CUDACXX or CUDNN_ROOT").names("is CUDA 12.9").names("is cuDNN 9.10.2");
    Report::of(fixture.doctor().env("CUDA_HOME", other)).finds("warning", "other-cuda-in-variable");
}

#[test]
fn exported_architectures_must_suit_the_toolkit() {
    let fixture = DoctorFixture::real("wheels13");
    for setup in ["export CUDAARCHS='70;80'", "export TORCH_CUDA_ARCH_LIST='7.0 8.0+PTX'"] {
        fixture.assert_fix_clears(setup, "error", "unsupported-architecture").names("CUDA 9.0 to 12.x can");
    }
    fixture.report_after("export CUDAARCHS=native TORCH_CUDA_ARCH_LIST=Ampere").lacks("unsupported-architecture");
}

#[test]
fn a_header_ahead_of_the_chosen_one_is_an_error() {
    let fixture = DoctorFixture::real("wheels13");
    let other = lab::piece("conda129").join("include");
    for setup in [format!("export CPATH=/none:{other}"), format!("export CXXFLAGS='-O2 -isystem {other} -g'")] {
        fixture.assert_fix_clears(&setup, "error", "stray-header").names("cudnn.h is 9.10.2");
    }
}

#[test]
fn an_appended_flag_is_an_error_only_where_nvcc_takes_its_header() {
    let fixture = DoctorFixture::real("wheels13");
    let other = lab::piece("conda129").join("include");
    let source = files::write(fixture.scratch.path("uses_cudnn.cu"), "#include <cudnn.h>\n");
    let root = fixture.prefix.root().join("bin/../targets/x86_64-linux/include");
    for (option, severity, winner) in [("-I", "error", &other), ("-isystem", "warning", &root)] {
        let setup = format!("export NVCC_APPEND_FLAGS='{option} {other}'");
        let list_headers = format!("{setup}; nvcc -M {source}");
        fixture.scratch.activated(&fixture.prefix, &list_headers).succeeds().prints(winner.join("cudnn.h"));
        fixture.assert_fix_clears(&setup, severity, "stray-header").names("cudnn.h is 9.10.2");
    }
}
