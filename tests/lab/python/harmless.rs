//! What never asked for CUDA is not affected, and what was built goes on working.

use super::{PRINT_VARIABLES, assert_not_served, assert_served_by, oldest_and_newest, preloads, python, venv_of};
use crate::real::installed;
use crate::support::made_up::Toolkit;
use crate::support::{Prefix, Run, Scratch, cmake, files, lab, source};

const USES_RUNTIME: &str =
    "find_package(CUDAToolkit REQUIRED)\nadd_executable(p runtime.c)\ntarget_link_libraries(p CUDA::cudart)";

/// A bash script that the prefix's Python starts.
fn from_python(scratch: &Scratch, prefix: &Prefix, script: &str) -> Run {
    python(scratch, prefix).args(["-c", "import os, sys; os.execvp('bash', ['bash', '-ec', sys.argv[1]])", script])
}

#[test]
fn another_environment_loads_its_own_copy_of_a_library() {
    let (scratch, prefix) = installed("wheels12");
    // As PyTorch's wheels do, it finds its CUDA by a run path, which LD_LIBRARY_PATH would outrank.
    let own = preloads::library(&scratch, &scratch.path("other/lib/libnvrtc.so.12"), "");
    let link = format!("{own} -Wl,--enable-new-dtags,-rpath,{}", own.parent().unwrap());
    let extension = preloads::library(&scratch, &scratch.path("other/libextension.so"), &link);
    let script = format!("{}/bin/python -c 'import ctypes; ctypes.CDLL(\"{extension}\")'", scratch.venv("other"));
    for parent in [from_python(&scratch, &prefix, &script), scratch.activated(&prefix, &script)] {
        parent.succeeds().prints(&own);
    }
}

#[test]
fn programs_that_start_other_environments_get_nothing() {
    let scratch = Scratch::new();
    let venv = scratch.clone_of("python-tools", "env");
    Toolkit::new("13.0").wheels(&venv);
    scratch.install(&venv).succeeds();
    assert_served_by(&venv, python(&scratch, &venv));

    // Each of them runs its configuration, or a plug-in of the project's, in its own process.
    let report = "import os; print('sees', os.environ.get('CUDA_HOME'), flush=True); os._exit(0)";
    for name in ["jupyter_server_config.py", "noxfile.py", "toxfile.py"] {
        files::write(scratch.work().join(name), report);
    }
    files::write(scratch.work().join("tox.ini"), "[tox]\n");
    for (script, module) in [("jupyter-server", "jupyter_server"), ("nox", "nox"), ("tox", "tox")] {
        let start = || python(&scratch, &venv).env("JUPYTER_CONFIG_DIR", scratch.work());
        start().arg(lab::piece("python-tools").join("bin").join(script)).succeeds().prints("sees None");
        start().args(["-X", "utf8", "-m", module]).succeeds().prints("sees None");
    }
}

#[test]
fn the_oldest_python_tells_such_a_module_from_a_kernel_too() {
    let scratch = Scratch::new();
    let venv = venv_of(&scratch, &oldest_and_newest()[0], "env", &[]);
    Toolkit::new("13.0").wheels(&venv);
    scratch.install(&venv).succeeds();
    for module in ["jupyterlab", "ipykernel_launcher"] {
        files::write(scratch.work().join(format!("{module}.py")), PRINT_VARIABLES[1]);
    }
    assert_not_served(python(&scratch, &venv).args(["-m", "jupyterlab"]));
    assert_served_by(&venv, python(&scratch, &venv).args(["-m", "ipykernel_launcher", "tox"]));
}

#[test]
fn a_program_and_its_build_folder_outlive_the_upgrade_of_one_wheel() {
    let (scratch, prefix) = installed("wheels13");
    scratch.cmake_project("C", USES_RUNTIME);
    from_python(&scratch, &prefix, &cmake::build("4.4", "")).succeeds();

    let newer = scratch.venv("newer");
    Toolkit::new("13.1").wheels(&newer);
    let nvcc = "nvidia/cu13/bin/nvcc";
    files::executable(prefix.site_packages().join(nvcc), fs_err::read(newer.site_packages().join(nvcc)).unwrap());
    assert_not_served(python(&scratch, &prefix));
    let rebuild = "env -i build/p; touch CMakeLists.txt runtime.c; ninja -C build; env -i build/p";
    scratch.bash(rebuild).succeeds().prints("Building C").prints("runtime: headers 13000, library 13000");
}

#[test]
fn a_program_outlives_an_install_of_another_major() {
    let (scratch, prefix) = installed("wheels13");
    scratch.cmake_project("C", USES_RUNTIME);
    from_python(&scratch, &prefix, &cmake::build("4.4", "")).succeeds();
    scratch.install(&prefix).arg("--cuda").arg(lab::piece("conda124")).succeeds();
    scratch.bash("env -i build/p").succeeds().prints("runtime: headers 13000, library 13000");
    from_python(&scratch, &prefix, &(cmake::build("4.4", "") + "build/p")).succeeds().prints("12040, library 12040");
}

#[test]
fn a_build_folder_without_cuda_outlives_cudas_wheels() {
    let (scratch, prefix) = installed("wheels12");
    files::write(scratch.work().join("plain.c"), "int main(void) { return 0; }\n");
    scratch.cmake_project("C", "add_executable(p plain.c)");
    from_python(&scratch, &prefix, "cmake -B by-python").succeeds();
    assert!(!files::read(scratch.work().join("by-python/CMakeCache.txt")).contains("toolchain.cmake"));
    scratch.activated(&prefix, "cmake -B by-shell").succeeds();

    files::remove(prefix.site_packages().join("nvidia"));
    assert_not_served(python(&scratch, &prefix));
    scratch.bash("touch CMakeLists.txt; ninja -C by-python; ninja -C by-shell; by-python/p; by-shell/p").succeeds();
}

#[test]
fn keops_builds_its_engine_on_wheels_without_pytorch() {
    let scratch = Scratch::new();
    let prefix = scratch.clone_of("wheels13", "env");
    let tools = Prefix::at(lab::piece("python-tools")).site_packages();
    scratch.bash(r#"cp -r "$1"/keopscore* "$2""#).args([tools, prefix.site_packages()]).succeeds();
    scratch.install(&prefix).succeeds();
    let driver = r#"
        mkdir driver
        grep -ohE '\bcu[A-Z]\w+' "$1/include/cuda.h" | sort -u |
            sed 's/.*/__attribute__((weak)) int &(void) { return 801; }/' >unsupported.c
        cc -shared -fPIC -Wl,-soname,libcuda.so.1 -o driver/libcuda.so.1 "$2" unsupported.c"#;
    scratch.bash(driver).args([prefix.root(), source("projects/sources/driver.c")]).succeeds();

    let code = "import ctypes, keopscore; from keopscore.binders.nvrtc.Gpu_link_compile import jit_compile_dll; \
        ctypes.CDLL(jit_compile_dll()); print('loaded')";
    let start = python(&scratch, &prefix).env("LD_LIBRARY_PATH", scratch.work().join("driver"));
    start.args(["-c", code]).succeeds().prints("loaded").omits("cannot find").omits("CPU only");
}

#[test]
fn ctypes_opens_the_toolkits_libraries_by_name_and_fails_as_usual_for_others() {
    let (scratch, prefix) = installed("wheels13");
    let code = r#"
import ctypes
nvrtc, program = ctypes.CDLL("libnvrtc.so"), ctypes.c_void_p()
nvrtc.nvrtcCreateProgram(ctypes.byref(program), b"__global__ void kernel() {}", None, 0, None, None)
print("compiled", nvrtc.nvrtcCompileProgram(program, 0, None))
ctypes.CDLL("libabsent.so")"#;
    let outcome = python(&scratch, &prefix).args(["-c", code]).exits(1);
    outcome.prints("compiled 0").says("OSError: libabsent.so: cannot open shared object file");
}
