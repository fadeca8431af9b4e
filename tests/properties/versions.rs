//! Version requests, to CMake and to `--cuda`.

use proptest::prelude::*;

use crate::support::made_up::{AddOn, Toolkit};
use crate::support::{Scratch, cmake, files};

/// Near each other, and with numbers that sort differently as text.
const RELEASES: [[u32; 2]; 5] = [[11, 8], [12, 0], [12, 2], [12, 10], [13, 0]];

fn dotted(numbers: &[u32]) -> String {
    numbers.iter().map(u32::to_string).collect::<Vec<_>>().join(".")
}

/// One to three numbers. Made-up components have the patch number 99.
fn bound() -> impl Strategy<Value = Vec<u32>> {
    (prop::sample::select(&RELEASES), prop::sample::select(&[0, 99, 100]), 1..=3usize)
        .prop_map(|([major, minor], patch, length)| [major, minor, patch][..length].to_vec())
}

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

#[test]
fn a_request_chooses_the_newest_release_that_meets_it() {
    let scratch = Scratch::new();
    let prefix = scratch.plain_prefix("env");
    for release in RELEASES {
        Toolkit::new(&dotted(&release)).system(&scratch.sysroot());
    }
    let clause = (prop::sample::select(&["", ">=", ">", "<=", "<"]), bound());
    proptest!(super::seeded(48), |(clauses in prop::collection::vec(clause, 1..3))| {
        let meets = |[major, minor]: &[u32; 2]| clauses.iter().all(|(operator, bound)| {
            let (version, bound) = (&[*major, *minor, 99][..bound.len()], bound.as_slice());
            (version == bound && !["<", ">"].contains(operator))
                || (version > bound && operator.starts_with('>'))
                || (version < bound && operator.starts_with('<'))
        });
        let request: Vec<_> = clauses.iter().map(|(operator, bound)| format!("{operator}{}", dotted(bound))).collect();
        let install = scratch.install(&prefix).args(["--cuda", &request.join(",")]);
        match RELEASES.into_iter().rfind(meets) {
            None => drop(install.exits(1)),
            Some(release) => {
                install.succeeds();
                let chosen = files::read(prefix.root().join("version.txt"));
                assert!(chosen.contains(&format!(" {}.", dotted(&release))), "{request:?} chose {chosen}");
            }
        }
    });
}
