//! conda-build and rattler-build, by the variables that they set.

use super::{all, place, wheel};
use crate::support::{Scratch, Snapshot, files, lab};

#[test]
fn tools_come_from_the_build_prefix_and_nothing_enters_the_package() {
    let arm = lab::piece("arm");
    for (platform, target, libraries, machine) in [
        ("linux-64", "x86_64-linux", wheel("cu13"), "X86-64"),
        ("linux-aarch64", "sbsa-linux", arm.join("site-packages/nvidia/cu13"), "AArch64"),
    ] {
        let scratch = Scratch::new();
        let (build, host) = (scratch.conda_prefix("build"), scratch.conda_prefix("host"));
        place(&wheel("cu13"), &build, |folder| ["bin", "nvvm"].contains(&folder));
        // The compiler's packages bring the runtime's headers with them.
        place(&libraries.join("include"), &build.join("targets").join(target).join("include"), all);
        place(&libraries.join("lib"), &host.join("targets").join(target).join("lib"), all);
        let package = Snapshot::of(&*host);

        scratch.copy_consumers();
        let script = "cuda-shim install --prefix \"$PREFIX\"; eval \"$(cuda-shim env)\"; nvcc saxpy.cu -lnvrtc; readelf -h a.out";
        let run =
            scratch.bash(script).env("CONDA_BUILD", "1").env("target_platform", platform).on_path(arm.join("bin"));
        run.env("BUILD_PREFIX", build.as_str())
            .env("PREFIX", host.as_str())
            .env("CONDA_PREFIX", host.as_str())
            .succeeds()
            .prints(machine);

        package.assert_untouched();
        assert!(files::real(build.root().join("bin/nvcc")).starts_with(&*build));
        assert!(files::real(build.root().join("lib64/libnvrtc.so")).starts_with(&*host));
    }
}
