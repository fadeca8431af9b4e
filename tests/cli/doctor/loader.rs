//! What the loader would load in place of the right library.

use camino::Utf8Path;

use super::{DoctorFixture, MockDriver};
use crate::support::made_up::Toolkit;

fn library_path(folder: &Utf8Path) -> String {
    format!("export LD_LIBRARY_PATH={folder}:$LD_LIBRARY_PATH")
}

#[test]
fn a_compat_driver_is_an_error_where_it_fails() {
    let fixture = DoctorFixture::made_up("12.4");
    let compat = Toolkit::new("12.4").system(&fixture.scratch.sysroot()).join("compat");
    MockDriver::new(12040, &[80]).system(&fixture.scratch);
    MockDriver::new(12040, &[80]).write(&fixture.scratch, &compat);
    fixture.report_after(&library_path(&compat)).lacks("compat-driver");
    MockDriver::new(12040, &[80]).cuda_init("return 804").write(&fixture.scratch, &compat);
    fixture.assert_fix_clears(&library_path(&compat), "error", "compat-driver").names("cuInit returned 804");
}

#[test]
fn on_wsl_a_linux_driver_shadows_windows() {
    let fixture = DoctorFixture::made_up("12.4");
    let windows =
        MockDriver::new(12040, &[86]).write(&fixture.scratch, &fixture.scratch.sysroot().join("usr/lib/wsl/lib"));
    let linux =
        MockDriver::new(12020, &[]).cuda_init("return printf(\"no device\") ? 100 : 0").system(&fixture.scratch);
    fixture.report().finds("error", "wsl-driver-shadowed").names(linux).suggests("apt purge");
    fixture.report_after(&library_path(&windows)).lacks("wsl-driver-shadowed");
}
