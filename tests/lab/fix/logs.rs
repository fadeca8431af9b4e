//! The fix that `doctor` prints for a failed build's log.

use super::{COMPILER_13, online_shell, uv_environment};
use crate::support::doctor::Report;
use crate::support::files;

#[test]
fn a_build_passes_in_the_same_shell_after_the_fix() {
    let fixture = uv_environment(COMPILER_13).installed();
    files::write(fixture.scratch.work().join("a.c"), "#include <cuda_profiler_api.h>\n");
    let build = r#"gcc -c a.c -I"$CUDA_HOME/include""#;
    let activated =
        |script: String| online_shell(&fixture.scratch, &format!(". {}/bin/activate\n{script}", fixture.prefix));
    let report = Report::of(activated(format!("{build} 2>&1 | cuda-shim doctor --json -")));
    let fix = report.finds("error", "component-not-installed").suggests("profiler").fix;
    activated(format!("{}\n{build}", fix.replace("cuda-shim fix", "cuda-shim fix --yes"))).succeeds();
}
