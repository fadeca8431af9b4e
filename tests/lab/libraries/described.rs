//! Libraries that users describe in `cuda-shim.toml`.

use crate::support::{Prefix, Scratch, cmake, files, made_up::binaries};

const RAPIDS: &str = r#"
[[library]]
name = "rmm"
headers = ["rmm"]
libraries = ["rmm"]

[[library]]
name = "cudf"
headers = ["cudf", "nvtext"]
libraries = ["cudf"]
"#;

fn rapids() -> (Scratch, Prefix) {
    let scratch = Scratch::new();
    let prefix = scratch.clone_of("add-ons12", "env");
    files::write(scratch.work().join("cuda-shim.toml"), RAPIDS);
    scratch.install(&prefix).args(["--require", "rmm,cudf"]).succeeds().prints("26.10.2");
    let source = "#include <cudf/types.hpp>\n#include <rmm/aligned.hpp>\n\
        int main() { return rmm::align_up(cudf::size_of(cudf::data_type{cudf::type_id::INT32}), 16) != 16; }\n";
    files::write(scratch.work().join("frame.cpp"), source);
    (scratch, prefix)
}

#[test]
fn rapids_wheels_link_through_pkg_config() {
    let (scratch, prefix) = rapids();
    scratch
        .activated(
            &prefix,
            "c++ -std=c++20 frame.cpp $(pkgconf --cflags --libs cudf rmm)\nenv -u LD_LIBRARY_PATH ./a.out",
        )
        .succeeds();
}

#[test]
fn rapids_own_cmake_packages_win() {
    let (scratch, prefix) = rapids();
    let body = "find_package(cudf 26 REQUIRED)
        get_property(definitions TARGET rmm::rmm PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
        message(STATUS \"rmm: ${definitions}\")
        add_executable(frame frame.cpp)
        target_link_libraries(frame cudf::cudf)";
    scratch.cmake_project("CXX", body);
    let outcome = scratch
        .activated(&prefix, &(cmake::build("4.4", "-DCMAKE_CXX_STANDARD=20") + "env -u LD_LIBRARY_PATH build/frame"))
        .succeeds();
    outcome.prints(format!("rmm: {}/librmm/include", prefix.site_packages()));
}

#[test]
fn a_library_with_a_root_and_no_package_gets_ours() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_venv("env");
    files::write(scratch.work().join("vendor/include/acme/fast.h"), "#define ACME 0\n");
    files::write(scratch.work().join("vendor/lib/libacme.so.3"), binaries::library("libacme.so.3", &[]));
    scratch.bash("cc -c -x c /dev/null -o core.o; ar rcs vendor/lib/libacme_core.a core.o").succeeds();
    let entry =
        "[[library]]\nname = 'Acme'\nheaders = ['acme/fast.h']\nlibraries = ['acme', 'acme_core']\nroot = 'vendor'\n";
    files::write(scratch.work().join("cuda-shim.toml"), entry);
    scratch.install(&prefix).succeeds().says("nothing says which CUDA Acme");

    files::write(scratch.work().join("use.c"), "#include <acme/fast.h>\nint main(void) { return ACME; }\n");
    scratch.cmake_project(
        "C",
        "find_package(Acme REQUIRED)\nadd_executable(use use.c)\ntarget_link_libraries(use Acme::Acme)",
    );
    let run = "build/use; cc use.c $(pkgconf --cflags --libs Acme); ./a.out; pkgconf --libs Acme";
    scratch.activated(&prefix, &(cmake::build("3.18", "") + run)).succeeds().prints("-lacme -lacme_core");

    files::remove(scratch.work().join("vendor/lib/libacme.so.3"));
    scratch.install(&prefix).exits(1).says("lacks its library");
}

#[test]
fn a_package_of_the_prefixs_own_is_left_alone() {
    let scratch = Scratch::new();
    let prefix = scratch.made_up_conda("env");
    files::write(prefix.join("lib/cmake/NCCL/NCCLConfig.cmake"), "message(STATUS \"the library's own\")\n");
    scratch.install(&prefix).succeeds();
    assert!(!prefix.join("lib/cmake/nccl").exists());
    scratch.cmake_project("NONE", "find_package(NCCL REQUIRED)");
    scratch.activated(&prefix, &cmake::configure("3.28", "")).succeeds().prints("the library's own");
}
