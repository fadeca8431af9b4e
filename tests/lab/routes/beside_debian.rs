//! A prefix with CUDA 13.0 on a machine whose `/usr` has 12.9, laid out as Debian's toolkit is.

use camino::Utf8PathBuf;

use super::RUNTIME_13;
use crate::support::doctor::Report;
use crate::support::made_up::{MULTIARCH, TARGET};
use crate::support::{Prefix, Run, Scratch, cmake, files, lab};

const TOOLS: &str = "lib/nvidia-cuda-toolkit/bin";
const ACTIVATE: &str = r#". "$PREFIX/bin/activate""#;
const CUBLAS_13: &str = "cublas: headers 13, library 13";

struct Machine {
    scratch: Scratch,
    prefix: Prefix,
}

impl Machine {
    fn new() -> Self {
        let scratch = Scratch::new();
        scratch.copy_consumers();
        let (conda, usr) = (lab::piece("conda129"), scratch.path("usr"));
        let link_all = |from: Utf8PathBuf, to: &str| {
            for file in files::children(from).into_iter().filter(|file| !file.ends_with("cmake")) {
                files::link(usr.join(to).join(file.file_name().unwrap()), &file);
            }
        };
        link_all(conda.join(TARGET).join("include"), "include");
        link_all(conda.join(TARGET).join("lib"), &format!("lib/{MULTIARCH}"));
        for tool in ["bin/nvcc", "bin/ptxas", "bin/cudafe++", "bin/fatbinary", "bin/nvlink", "bin/crt", "nvvm/bin/cicc"]
        {
            files::link(usr.join(TOOLS).join(tool.rsplit('/').next().unwrap()), conda.join(tool));
        }
        let profile = format!(
            "CICC_PATH = /usr/{TOOLS}\nNVVMIR_LIBRARY_DIR = {conda}/nvvm/libdevice\nPATH += /usr/{TOOLS}:\n\
             LIBRARIES =+ $(_SPACE_) -L/usr/lib/{MULTIARCH}/stubs -L/usr/lib/{MULTIARCH}\n"
        );
        files::write(usr.join(TOOLS).join("nvcc.profile"), profile);
        files::executable(usr.join("bin/nvcc"), format!("#!/bin/sh\nexec /usr/{TOOLS}/nvcc \"$@\"\n"));
        files::link(usr.join("lib/cuda/nvvm"), conda.join("nvvm"));

        let machine = Self { prefix: scratch.clone_of("wheels13", "env"), scratch };
        machine.bash(r#"cuda-shim install --prefix "$PREFIX""#).succeeds().omits("warning");
        machine
    }

    /// The toolkit lies over `/usr` only for this script.
    fn bash(&self, script: &str) -> Run {
        let usr = self.scratch.path("usr");
        let script = format!("mount -t overlay overlay -o lowerdir={usr}:/usr /usr\nunset CUDA_SHIM_SYSROOT\n{script}");
        let unshare = self.scratch.command("unshare").args(["--map-root-user", "--mount"]);
        unshare.args(["bash", "-e", "-o", "pipefail", "-c", &script]).env("PREFIX", self.prefix.as_str())
    }

    fn activated(&self, script: &str) -> Run {
        self.bash(&format!("{ACTIVATE}\n{script}"))
    }

    fn with_prefix_path(&self, script: &str) -> Run {
        self.bash(script).env("CMAKE_PREFIX_PATH", self.prefix.as_str())
    }
}

#[test]
fn plain_compilers_take_the_chosen_release_or_stop() {
    let machine = Machine::new();
    for cc in ["gcc".into(), lab::piece("clangd").join("bin/clang-22")] {
        machine.activated(&format!("{cc} runtime.c -lcudart; env -i ./a.out")).succeeds().prints(RUNTIME_13);
        let refused = machine.activated(&format!("{cc} runtime.c -lcudart -lcurand")).exits(1);
        refused.says("libcurand.so is CUDA 12.9's, and this build is for CUDA 13.0").says("--require curand");
    }
    machine.activated("echo '#include <curand_kernel.h>' | g++ -E -").exits(1).says("cuRAND is not installed");
    machine.activated("/usr/bin/nvcc -c saxpy.cu").exits(1).says("this nvcc is of another release");
}

#[test]
fn the_prefix_path_alone_gives_the_chosen_libraries() {
    let machine = Machine::new();
    let body = "find_package(CUDAToolkit REQUIRED)\nadd_executable(p cublas.c)\ntarget_link_libraries(p CUDA::cublas)";
    machine.scratch.cmake_project("C", body);
    for (version, compiler) in [("3.22", ""), ("4.4", ""), ("4.4", "gcc")] {
        let script = cmake::build(version, "") + "env -i build/p; ninja -C build -t commands";
        let outcome = machine.with_prefix_path(&script).env("CC", compiler).succeeds();
        outcome.prints(CUBLAS_13).omits(format!("/usr/lib/{MULTIARCH}/libcu"));
    }
}

#[test]
fn the_prefix_path_alone_gives_the_chosen_nvcc_or_stops() {
    let machine = Machine::new();
    let body = "find_package(CUDAToolkit REQUIRED)\nadd_executable(p saxpy.cu)\ntarget_link_libraries(p CUDA::cublas)";
    machine.scratch.cmake_project("CXX CUDA", body);
    let build = |version| cmake::build(version, "-DCMAKE_CUDA_ARCHITECTURES=80") + "env -i build/p";
    for version in ["3.22", "4.4"] {
        machine.with_prefix_path(&build(version)).succeeds().prints("nvcc 13.0, headers 13.0");
    }
    let refused = machine.with_prefix_path(&build("4.4")).env("CXX", "g++").exits(1);
    refused.tells("this build has the system's nvcc, and the libraries of CUDA 13.0");

    let doctor = r#"rm -rf build; cuda-shim doctor --json --prefix "$PREFIX""#;
    Report::of(machine.bash(doctor)).lacks("other-cuda-on-system");
    let fix = Report::of(machine.bash(doctor).env("CXX", "g++")).finds("warning", "other-cuda-on-system").fix;
    let script = format!("{fix}\n{}", build("4.4"));
    machine.with_prefix_path(&script).env("CXX", "g++").succeeds().prints("nvcc 13.0, headers 13.0");
}

#[test]
fn a_library_that_the_toolkit_lacks_stops_cmakes_link_and_doctor_names_it() {
    let machine = Machine::new();
    let doctor = || Report::of(machine.activated("cuda-shim doctor --json build"));
    let project = |libraries: &str| {
        let body =
            format!("find_package(CUDAToolkit)\nadd_executable(p cublas.c)\ntarget_link_libraries(p {libraries})");
        machine.scratch.cmake_project("C", &body);
    };
    project("CUDA::cublas");
    machine.activated(&(cmake::build("4.4", "") + "env -i build/p")).succeeds().prints(CUBLAS_13);
    doctor().lacks("stale-cmake-cache");

    project("CUDA::cublas CUDA::curand");
    for generator in ["Ninja", "Unix Makefiles"] {
        let script = cmake::configure("4.4", &format!("-G '{generator}'")) + "cmake --build build || exit 1";
        machine.activated(&script).exits(1).tells("libcurand.so is CUDA 12.9's");
        doctor().finds("error", "stale-cmake-cache").names("CUDA_curand_LIBRARY").suggests("curand");
    }
}

#[test]
fn only_a_machine_with_another_release_gets_the_extra_files() {
    let machine = Machine::new();
    let extra = ["sbin".to_owned(), format!("lib/{MULTIARCH}")].map(|folder| machine.prefix.join(folder));
    assert!(extra.iter().all(|folder| folder.is_dir()));
    machine.scratch.shim_in(&machine.prefix, "uninstall").succeeds();
    machine.scratch.install(&machine.prefix).succeeds();
    assert!(extra.iter().all(|folder| !folder.exists()));
}
