//! Which cuDNN and NCCL go with the toolkit.

use crate::support::made_up::{AddOn, Toolkit};
use crate::support::root::{assert_comes_from, root_has};
use crate::support::{Prefix, Scratch, files};

fn conda_with_cuda_12() -> (Scratch, Prefix) {
    let scratch = Scratch::new();
    let prefix = scratch.conda_prefix("env");
    Toolkit::new("12.4").conda(&prefix);
    (scratch, prefix)
}

#[test]
fn every_cudnn_generation_is_read() {
    for version in ["7.6.5", "8.9.7", "9.1.0", "10.0.2"] {
        let (scratch, prefix) = conda_with_cuda_12();
        AddOn::cudnn(version).for_cuda(12).conda(&prefix);
        scratch.install(&prefix).succeeds().tells(version);
        assert_eq!(scratch.activated_pc_field(&prefix, "cudnn", "Version"), version);
    }
}

#[test]
fn the_prefix_comes_before_a_newer_one_of_the_system() {
    let (scratch, prefix) = conda_with_cuda_12();
    AddOn::cudnn("9.8.0").for_cuda(12).system(&scratch.sysroot());
    AddOn::nccl("2.21.5").for_cuda(12).system(&scratch.sysroot());
    AddOn::cudnn("8.9.7").for_cuda(12).conda(&prefix);
    scratch.install(&prefix).succeeds();
    assert_comes_from(&prefix, "include/cudnn_version.h", &prefix);
    assert_comes_from(&prefix, "lib64/libnccl.so", scratch.sysroot());
    assert!(!root_has(&prefix, "lib64/libcudnn_graph.so"), "a part of the other cuDNN was mixed in");

    scratch.install(&prefix).args(["--cudnn", "9"]).succeeds();
    assert_comes_from(&prefix, "lib64/libcudnn.so", scratch.sysroot());
    assert!(!root_has(&prefix, "include/cudnn_ops_infer.h"), "a header of the earlier choice stayed");
}

#[test]
fn one_built_for_another_major_is_left_out_with_the_reason() {
    let sources: [fn(&AddOn, &Scratch, &Prefix); 3] = [
        |add_on, _, prefix| add_on.conda(prefix),
        |add_on, _, prefix| add_on.wheel(prefix),
        |add_on, scratch, _| add_on.system(&scratch.sysroot()),
    ];
    for place in sources {
        let (scratch, prefix) = conda_with_cuda_12();
        place(&AddOn::cudnn("9.1.0").for_cuda(13), &scratch, &prefix);
        place(&AddOn::nccl("2.21.5").for_cuda(11), &scratch, &prefix);
        scratch.shim_in(&prefix, "list").succeeds().prints("built for CUDA 13").prints("built for CUDA 11");
        scratch.install(&prefix).succeeds();
        assert!(!root_has(&prefix, "include/cudnn.h") && !root_has(&prefix, "lib64/libnccl.so"));
        scratch.activated(&prefix, r#"echo "[${CUDNN_ROOT-}${NCCL_ROOT-}]""#).succeeds().prints("[]");
        scratch.install(&prefix).args(["--require", "cudnn"]).exits(1).says("built for CUDA 13");
    }
}

#[test]
fn a_repair_is_planned_only_where_a_damaged_copy_is_on_record() {
    let (scratch, prefix) = conda_with_cuda_12();
    AddOn::cudnn("9.1.0").for_cuda(13).system(&scratch.sysroot());
    scratch.install(&prefix).args(["--require", "cudnn"]).exits(1).says("fetches cudnn for CUDA 12.4");

    AddOn::cudnn("9.1.0").for_cuda(13).conda(&prefix);
    scratch.install(&prefix).succeeds().says("fetches cudnn for CUDA 12.4");

    AddOn::cudnn("9.1.0").for_cuda(12).conda(&prefix);
    files::remove(prefix.join("include/cudnn.h"));
    scratch.install(&prefix).succeeds().says("the files of cudnn=9.1.0");
}

#[test]
fn a_wrong_major_in_the_prefix_gives_way_to_the_right_one_elsewhere() {
    let (scratch, prefix) = conda_with_cuda_12();
    AddOn::cudnn("9.8.0").for_cuda(13).wheel(&prefix);
    AddOn::cudnn("9.1.0").for_cuda(12).system(&scratch.sysroot());
    scratch.install(&prefix).succeeds().says("built for CUDA 13");
    assert_comes_from(&prefix, "lib64/libcudnn.so", scratch.sysroot());
}

#[test]
fn one_whose_major_nothing_tells_is_accepted_with_a_note() {
    let (scratch, prefix) = conda_with_cuda_12();
    AddOn::nccl("2.21.5").conda(&prefix);
    scratch.install(&prefix).succeeds().says("note: nothing says which CUDA NCCL");
    assert_comes_from(&prefix, "lib64/libnccl.so", &prefix);
}

#[test]
fn a_folder_can_be_named_but_must_fit() {
    let (scratch, prefix) = conda_with_cuda_12();
    AddOn::cudnn("9.1.0").for_cuda(12).conda(&prefix);
    let cudnn = AddOn::cudnn("8.9.7").for_cuda(12).tarball(scratch.work().join("cudnn"));
    let nccl = AddOn::nccl("2.21.5").for_cuda(12).tarball(scratch.path("nccl"));
    scratch.install(&prefix).args(["--cudnn", "./cudnn", "--nccl", nccl.as_str()]).succeeds();
    assert_comes_from(&prefix, "lib64/libcudnn.so", cudnn);
    assert_comes_from(&prefix, "include/nccl.h", nccl);

    let wrong = AddOn::cudnn("9.8.0").for_cuda(13).tarball(scratch.path("wrong"));
    scratch.install(&prefix).args(["--cudnn", wrong.as_str()]).exits(1).says("CUDA 13");
    scratch.install(&prefix).args(["--cudnn", "7"]).exits(1).says("9.1.0");
}
