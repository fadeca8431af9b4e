//! Variables and headers that lead a build astray.

use super::{DoctorFixture, Report};
use crate::support::made_up::{AddOn, Toolkit};
use crate::support::{Scratch, files, lab};

#[test]
fn another_nvcc_first_on_path_is_an_error_only_where_builds_run() {
    let fixture = DoctorFixture::real("wheels13");
    let other = lab::piece("conda129").join("bin");
    fixture.assert_mended(&format!("PATH={other}:$PATH"), "error", "other-cuda-on-path").names("is CUDA 12.9");
    Report::of(fixture.doctor().on_path(other)).finds("warning", "other-cuda-on-path").suggests("bin/activate");
}

#[test]
fn variables_that_name_another_release_are_listed_together() {
    let fixture = DoctorFixture::real("wheels13");
    let other = lab::piece("conda129");
    let setup = format!("export CUDA_PATH={other} CUDACXX={other}/bin/nvcc CUDNN_ROOT={other}");
    let finding = fixture.assert_mended(&setup, "error", "other-cuda-in-variable");
    finding.names("CUDA_PATH or CUDACXX or CUDNN_ROOT").names("is CUDA 12.9").names("is cuDNN 9.10.2");
    Report::of(fixture.doctor().env("CUDA_HOME", other)).finds("warning", "other-cuda-in-variable");
}

#[test]
fn another_copy_of_the_same_release_is_no_fault() {
    let fixture = DoctorFixture::made_up("12.4");
    let twin = Toolkit::new("12.4").system(&fixture.scratch.sysroot());
    let setup =
        format!("export CUDA_PATH={twin} PATH={twin}/bin:$PATH CPATH={twin}/include LD_LIBRARY_PATH={twin}/lib64");
    assert_eq!(fixture.report_after(&setup).codes("error"), [""; 0]);
}

#[test]
fn without_a_prefix_the_variables_and_path_must_agree() {
    let scratch = Scratch::new();
    let [old, new] = ["11.8", "12.4"].map(|release| Toolkit::new(release).system(&scratch.sysroot()));
    let run = scratch.shim(["doctor", "--json"]).env("CUDA_HOME", old).on_path(new.join("bin"));
    Report::of(run).finds("error", "other-cuda-on-path").names("is CUDA 12.4").names("chosen: CUDA 11.8");
}

#[test]
fn a_variable_that_names_nothing_gets_a_warning() {
    let fixture = DoctorFixture::made_up("12.4");
    fixture.assert_mended("export CUDA_HOME=$PWD/gone", "warning", "stray-variable").names("CUDA_HOME");
}

#[test]
fn exported_architectures_must_suit_the_toolkit() {
    let fixture = DoctorFixture::real("wheels13");
    for setup in ["export CUDAARCHS='70;80'", "export TORCH_CUDA_ARCH_LIST='7.0 8.0+PTX'"] {
        fixture.assert_mended(setup, "error", "unsupported-architecture").names("CUDA 9.0 to 12.x can");
    }
    fixture.report_after("export CUDAARCHS=native TORCH_CUDA_ARCH_LIST=Ampere").lacks("unsupported-architecture");
}

#[test]
fn a_recorded_architecture_can_be_dropped_by_an_upgrade() {
    let fixture = DoctorFixture::made_up("12.4");
    fixture.scratch.install(&fixture.prefix).args(["--arch", "70"]).succeeds();
    fixture.upgrade_to("13.0");
    let finding = fixture.report().finds("error", "unsupported-architecture").names("sm_70");
    fixture.scratch.bash(&finding.fix).succeeds();
    fixture.report().lacks("unsupported-architecture");
}

#[test]
fn a_header_ahead_of_the_chosen_one_is_an_error() {
    let fixture = DoctorFixture::real("wheels13");
    let other = lab::piece("conda129").join("include");
    for setup in [format!("export CPATH=/none:{other}"), format!("export CXXFLAGS='-O2 -isystem {other} -g'")] {
        fixture.assert_mended(&setup, "error", "stray-header").names("cudnn.h is 9.10.2");
    }
}

#[test]
fn a_header_in_a_default_folder_gets_a_warning() {
    let fixture = DoctorFixture::real("wheels13");
    let stray = files::write(fixture.scratch.sysroot().join("usr/local/include/cudnn.h"), "#define CUDNN_H_\n");
    fixture.assert_mended("", "warning", "stray-header").names(stray);
}

#[test]
fn a_header_that_hides_the_systems_own_is_an_error() {
    let scratch = Scratch::new();
    let sysroot = scratch.sysroot();
    Toolkit::new("12.4").system(&sysroot);
    AddOn::cudnn("9.1.0").for_cuda(12).system(&sysroot);
    let stray = files::write(sysroot.join("usr/local/include/cudnn.h"), "#define CUDNN_MAJOR 7\n");
    let report = Report::of(scratch.shim(["doctor", "--json"]));
    report.finds("error", "stray-header").suggests(&format!("sudo rm {stray}"));
}
