//! Build systems that have ways of their own to find CUDA.

use super::installed;
use crate::support::made_up::MockDriver;
use crate::support::{files, lab};

const GO: &str = r#"package main

// #cgo pkg-config: cudart-13.0
// #include <cuda_runtime_api.h>
import "C"

func main() {
	var library C.int
	C.cudaRuntimeGetVersion(&library)
	println("library", library)
}
"#;

#[test]
fn cgo_finds_nvidias_versioned_names() {
    let (scratch, prefix) = installed("wheels13");
    let go = lab::piece("go");
    files::write(scratch.work().join("main.go"), GO);
    let script = format!("cp -r {go}/cache cache; GOCACHE=$PWD/cache CC=gcc CGO_ENABLED=1 {go}/bin/go build main.go");
    scratch.activated(&prefix, &script).succeeds();
    scratch.bash("./main").succeeds().says("library 13000");

    let script = "pkg-config --modversion cuda-13.0 cublas-13.0 nvToolsExt-13.0; ! pkg-config --exists cudart-12.9";
    let versions = scratch.bash(script).env("PKG_CONFIG_PATH", prefix.join("lib/pkgconfig")).succeeds().stdout;
    assert_eq!(versions, "13.0\n13.0\n13.0\n");
}

#[test]
fn condas_own_versioned_files_stay_and_ours_come_first() {
    let (scratch, prefix) = installed("conda124");
    scratch.install(&prefix).succeeds().omits("-12.4.pc");
    // conda's file cannot link on a machine with no driver.
    scratch.activated(&prefix, "unset LIBRARY_PATH; cc driver.c $(pkg-config --cflags --libs cuda-12.4)").succeeds();
}

#[test]
fn rust_crates_get_their_variables() {
    let (scratch, prefix) = installed("wheels13");
    let script = r#"echo "[$CUDA_LIBRARY_PATH] [${CUDA_COMPUTE_CAP-}]""#;
    scratch.activated(&prefix, script).succeeds().prints(format!("[{}] []", prefix.root()));
    scratch.install(&prefix).args(["--arch", "120,90a"]).succeeds();
    scratch.activated(&prefix, script).succeeds().prints("[90]");
}

/// As cudarc and cust do: a build script names a folder and a library, and no run path.
#[test]
fn a_rust_program_starts() {
    let (scratch, prefix) = installed("wheels13");
    let source = r#"#[link(name = "nvrtc")]
        unsafe extern "C" { fn nvrtcVersion(major: &mut i32, minor: &mut i32) -> i32; }
        fn main() { let mut major = 0; unsafe { nvrtcVersion(&mut major, &mut 0) }; println!("nvrtc {major}"); }"#;
    files::write(scratch.work().join("main.rs"), source);
    let rustc = camino::Utf8Path::new(env!("CARGO")).with_file_name("rustc");
    let script = r#""$1" main.rs -L "native=$CUDA_HOME/lib"; env -i ./main"#;
    scratch.activated(&prefix, script).arg(rustc).succeeds().prints("nvrtc 13");
}

#[test]
fn flashinfer_and_tvm_ffi_get_the_architectures_in_their_spelling() {
    let (scratch, prefix) = installed("conda129");
    scratch.install(&prefix).args(["--arch", "7.0;8.6;9.0a;10.0f;12.0+PTX"]).succeeds();
    let printed = scratch.activated(&prefix, "printenv FLASHINFER_CUDA_ARCH_LIST TVM_FFI_CUDA_ARCH_LIST").succeeds();
    assert_eq!(printed.stdout, "8.6 9.0a 10.0f 12.0\n7.0 8.6 9.0a 10.0f 12.0\n");
}

#[test]
fn open_mpis_search_finds_one_driver_library() {
    for piece in ["wheels13", "conda124"] {
        let (scratch, prefix) = installed(piece);
        let found = scratch.activated(&prefix, r#"find -H "$CUDA_HOME" -name libcuda.so"#).succeeds().stdout;
        assert_eq!(found, format!("{}/lib64/stubs/libcuda.so\n", prefix.root()));
    }
}

#[test]
fn nvml_links_without_its_header() {
    let (scratch, prefix) = installed("wheels13");
    assert!(!prefix.root().join("include/nvml.h").exists());
    let meson = "project('p', 'c')
        executable('p', 'runtime.c', dependencies: dependency('cuda', modules: ['cudart', 'nvidia-ml']))";
    files::write(scratch.work().join("meson.build"), meson);
    let script = r#"
        nvcc runtime.c -lnvidia-ml; ./a.out
        for linker in bfd lld; do
          cc -fuse-ld=$linker -I"$CUDA_HOME/include" runtime.c -L"$CUDA_HOME/lib64" -lcudart -lnvidia-ml; ./a.out
        done
        meson setup build; ninja -C build; build/p"#;
    scratch.activated(&prefix, script).on_path(lab::piece("linkers").join("bin")).succeeds();

    // A project that declares the functions itself still gets the driver's.
    let driver = MockDriver::new(13000, &[86]).write(&scratch, &scratch.path("driver"));
    files::write(scratch.work().join("own.c"), "int nvmlInit_v2(void); int main(void) { return nvmlInit_v2(); }");
    scratch.activated(&prefix, &format!(r#"cc own.c -L"$CUDA_HOME/lib64/stubs" -L{driver} -lnvidia-ml"#)).succeeds();
}
