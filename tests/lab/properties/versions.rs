//! Version requests to CMake.

use proptest::prelude::*;

use crate::support::made_up::{AddOn, Toolkit};
use crate::support::properties::{RELEASES, bound, dotted};
use crate::support::{Scratch, cmake, files};

fn cmake_request() -> impl Strategy<Value = String> {
    let range = (bound(), bound(), "<?").prop_map(|(one, other, exclusive)| {
        // CMake rejects an empty range.
        let padded = |bound: &[u32]| [bound, &[0, 0]].concat()[..3].to_vec();
        let exclusive = if padded(&one) == padded(&other) { "" } else { &exclusive };
        format!("{}...{exclusive}{}", dotted(&one.clone().min(other.clone())), dotted(&one.max(other)))
    });
    prop_oneof![(bound(), "( EXACT)?").prop_map(|(bound, exact)| dotted(&bound) + &exact), range]
}

/// Answers as CMake's own FindCUDAToolkit would for the version `$ENV{INSTALLED}`.
const ORACLE: &str = "include(FindPackageHandleStandardArgs)
    set(version $ENV{INSTALLED})
    find_package_handle_standard_args(Oracle REQUIRED_VARS version VERSION_VAR version HANDLE_VERSION_RANGE)";

proptest! {
    #![proptest_config(super::seeded(8))]

    #[test]
    fn our_packages_answer_as_cmakes_own_modules_do(
        release in prop::sample::select(&RELEASES),
        requests in prop::collection::vec(cmake_request(), 40),
        version in prop::sample::select(&["3.22", "3.28", "4.4"]),
    ) {
        let scratch = Scratch::new();
        let prefix = scratch.conda_prefix("env");
        let installed = format!("{}.99", dotted(&release));
        Toolkit::new(&installed).conda(&prefix);
        AddOn::nccl(&installed).conda(&prefix);
        scratch.install(&prefix).succeeds();

        files::write(scratch.work().join("FindOracle.cmake"), ORACLE);
        let checks: String = requests.iter().map(|request| format!("check({request})\n")).collect();
        scratch.cmake_project("NONE", &format!(r#"
            set(CMAKE_MODULE_PATH ${{CMAKE_SOURCE_DIR}} $ENV{{PREFIX}}/lib/cuda-shim/cmake)
            function(check)
              find_package(Oracle ${{ARGN}} QUIET)
              find_package(CUDAToolkit ${{ARGN}} QUIET CONFIG)
              find_package(NCCL ${{ARGN}} QUIET MODULE)
              foreach(found CUDAToolkit_FOUND NCCL_FOUND)
                if((${{found}} AND NOT Oracle_FOUND) OR (Oracle_FOUND AND NOT ${{found}}))
                  message(SEND_ERROR "${{found}} is ${{${{found}}}} for ${{ARGN}} of $ENV{{INSTALLED}}")
                endif()
              endforeach()
            endfunction()
            {checks}"#));
        scratch.activated(&prefix, &cmake::configure(version, "")).env("INSTALLED", installed).succeeds();
    }
}
