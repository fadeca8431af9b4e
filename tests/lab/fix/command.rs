//! The fixes that only `cuda-shim fix` can carry out, and its failures with real managers.

use super::{COMPILER_13, RUNTIME_12_9, assert_fix_works, online, online_shell, uv_environment};
use crate::support::made_up::{MockDriver, Part, Toolkit, made_up_compiler};
use crate::support::{Snapshot, files, lab};

#[test]
fn conda_forges_nvcc_serves_the_wheels_until_uninstall() {
    let fixture = uv_environment(&format!("{RUNTIME_12_9} nvidia-cuda-nvrtc-cu12==12.9.86"));
    let (scratch, prefix) = (&fixture.scratch, &fixture.prefix);
    let before = Snapshot::of(prefix);
    Toolkit::new("12.4").without(Part::Nvrtc).system(&scratch.sysroot());
    scratch.install(prefix).succeeds();
    assert_fix_works(&fixture, "warning", "unused-components").names("NVRTC");

    files::write(
        scratch.work().join("both.cu"),
        "#include <nvrtc.h>\n__global__ void kernel() {}\nint main() { int a, b; return nvrtcVersion(&a, &b); }\n",
    );
    scratch.activated(prefix, "nvcc both.cu -lnvrtc && ./a.out && nvcc --version").succeeds().prints("release 12.9");
    // The program loads the wheel's runtime, and was linked to the compiler folder's.
    scratch
        .activated(prefix, "nvcc -cudart shared both.cu -lnvrtc && cuda-shim doctor a.out")
        .succeeds()
        .prints("0 warnings");
    scratch.shim_in(prefix, "uninstall").succeeds();
    before.assert_restored();
}

#[test]
fn a_driver_that_is_too_old_gets_a_release_that_it_runs() {
    let fixture = uv_environment(COMPILER_13).installed();
    MockDriver::new(12090, &[86]).named("GeForce RTX").system(&fixture.scratch);
    assert_fix_works(&fixture, "error", "driver-too-old").suggests("--cuda 12.9");
}

#[test]
fn a_host_compiler_comes_from_conda_forge_where_none_will_do() {
    let fixture = uv_environment(RUNTIME_12_9);
    let (scratch, prefix) = (&fixture.scratch, &fixture.prefix);
    // A PATH whose only compiler is too new.
    made_up_compiler(scratch, &scratch.path("bin/g++"), 99);
    files::link(scratch.path("bin/micromamba"), lab::piece("micromamba").join("bin/micromamba"));
    let fix = online(scratch.shim_in(prefix, "fix")).arg("--yes").env("PATH", scratch.path("bin"));
    fix.succeeds().says("nvcc will use gcc 14");

    // The compiler's own C library also ends the clash with a glibc that is too new.
    files::write(scratch.sysroot().join("usr/include/features.h"), "#define __GLIBC_MINOR__ 42\n");
    fixture.report_after("").lacks("glibc-too-new");
    files::write(scratch.work().join("kernel.cu"), "__global__ void kernel() {}\nint main() {}\n");
    scratch.activated(prefix, "nvcc kernel.cu && ./a.out").on_path(scratch.path("bin")).succeeds();
}

#[test]
fn a_failed_solve_shows_the_managers_error_and_leaves_nothing() {
    let fixture = uv_environment(RUNTIME_12_9);
    let before = Snapshot::of(&fixture.prefix);
    let fix = |flags: &str| {
        online_shell(&fixture.scratch, &format!("cuda-shim fix --yes --prefix {} {flags}", fixture.prefix))
    };
    fix("--cuda 99.1").exits(1).says("No solution found").says("nothing was changed");
    before.assert_restored();
}

#[test]
fn on_a_terminal_it_asks_and_takes_no_for_an_answer() {
    let fixture = uv_environment(RUNTIME_12_9);
    let before = Snapshot::of(&fixture.prefix);
    let script = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";
    let command = format!(r#"echo n | python3 -c "$1" cuda-shim fix --prefix {}"#, fixture.prefix);
    fixture.scratch.bash(&command).arg(script).exits(1).prints("Go ahead? [y/N]").prints("declined");
    before.assert_untouched();
}
