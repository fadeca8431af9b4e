//! `list --target` finds each Windows layout.

use super::{chosen, installs, list};
use crate::support::{Scratch, files};

#[test]
fn wheels_13_in_a_venv() {
    let scratch = Scratch::new();
    let prefix = installs::venv(&scratch, "venv", 13);
    let toolkit = chosen(list(&scratch).env("VIRTUAL_ENV", prefix.as_str()));
    let tree = prefix.join("Lib/site-packages/nvidia/cu13");
    assert_eq!(toolkit["nvcc"]["version"], "13.0.88");
    assert_eq!(toolkit["libraries"]["cudart"], tree.join("lib/x64/cudart.lib").as_str());
    assert_eq!(toolkit["libraries"]["nvrtc"], tree.join("bin/x86_64/nvrtc64_130_0.dll").as_str());
    assert_eq!(toolkit["components"]["cudnn"]["version"], "9.29.0");
}

#[test]
fn wheels_12_in_a_venv() {
    let scratch = Scratch::new();
    let prefix = installs::venv(&scratch, "venv", 12);
    let toolkit = chosen(list(&scratch).env("VIRTUAL_ENV", prefix.as_str()));
    let nvidia = prefix.join("Lib/site-packages/nvidia");
    assert_eq!(toolkit["version"], "12.9.79");
    assert!(toolkit["nvcc"].is_null(), "{toolkit}");
    assert_eq!(toolkit["libraries"]["cuda"], nvidia.join("cuda_runtime/lib/x64/cuda.lib").as_str());
    assert_eq!(toolkit["libraries"]["nvrtc"], nvidia.join("cuda_nvrtc/bin/nvrtc64_120_0.dll").as_str());
}

#[test]
fn installers_side_by_side() {
    let scratch = Scratch::new();
    let [old, new] = [12, 13].map(|major| installs::installer_in(&scratch.sysroot().join("Program Files"), major));
    let newest = chosen(list(&scratch));
    assert_eq!(newest["path"], new.as_str());
    assert_eq!(newest["libraries"]["nvrtc"], new.join("bin/x64/nvrtc64_130_0.dll").as_str());
    let asked = chosen(list(&scratch).args(["--cuda", "12"]));
    assert_eq!(asked["libraries"]["nvrtc"], old.join("bin/nvrtc64_120_0.dll").as_str());
    list(&scratch).args(["--cuda", "11"]).exits(1).says("12.9").says("13.0");
    // None of it is of use to a Linux build.
    scratch.shim(["list"]).exits(1);
}

#[test]
fn an_installer_elsewhere_is_found_by_its_variables_or_named() {
    let scratch = Scratch::new();
    let top = installs::installer(&scratch.path("D/My CUDA"), 13);
    list(&scratch).exits(1);
    for (variable, origin) in [("CUDA_PATH", "CUDA_PATH"), ("CUDA_PATH_V13_0", "system")] {
        let toolkit = chosen(list(&scratch).env(variable, &top));
        assert_eq!((toolkit["path"].as_str(), toolkit["origin"].as_str()), (Some(top.as_str()), Some(origin)));
    }
    for inside in ["", "bin/x64", "bin/nvcc.exe", "lib/x64"] {
        assert_eq!(chosen(list(&scratch).arg("--cuda").arg(top.join(inside)))["path"], top.as_str(), "{inside}");
    }
}

#[test]
fn cudnns_installer_has_a_build_for_each_cuda() {
    let scratch = Scratch::new();
    let programs = scratch.sysroot().join("Program Files");
    installs::installer_in(&programs, 13);
    let top = programs.join("NVIDIA/CUDNN/v9.29");
    installs::cudnn(&top.join("include/13.0"), &top.join("bin/13.0/x64"));
    // Without the DLL that states its CUDA, only the folder's name tells.
    installs::cudnn(&top.join("include/12.9"), &top.join("bin/12.9"));
    files::remove(top.join("bin/12.9/cudnn_graph64_9.dll"));
    let import = files::write(top.join("lib/13.0/x64/cudnn.lib"), "!<arch>\n");

    assert_eq!(chosen(list(&scratch))["libraries"]["cudnn"], import.as_str());
    installs::installer_in(&programs, 12);
    let toolkit = chosen(list(&scratch).args(["--cuda", "12"]));
    assert_eq!(toolkit["libraries"]["cudnn"], top.join("bin/12.9/cudnn64_9.dll").as_str());
}

#[test]
fn condas_library_folder() {
    let scratch = Scratch::new();
    for (major, import) in [(12, "Library/lib/cudart.lib"), (13, "Library/lib/x64/cudart.lib")] {
        let prefix = installs::conda(&scratch, &format!("env{major}"), major);
        installs::place(
            installs::wheel_file(12, "nvidia/cuda_runtime/bin/cudart64_12.dll"),
            prefix.join("Library/bin/zlib.dll"),
        );
        let toolkit = chosen(list(&scratch).env("CONDA_PREFIX", prefix.as_str()));
        assert_eq!(toolkit["layout"], "conda");
        assert_eq!(toolkit["libraries"]["cudart"], prefix.join(import).as_str());
        assert_eq!(toolkit["components"]["nvrtc"]["complete"], true);
        assert!(toolkit["libraries"]["zlib"].is_null(), "another package's DLL was taken");
        assert_eq!(toolkit["components"]["cccl"]["complete"] == true, major == 13);
    }
}
