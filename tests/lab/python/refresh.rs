//! The hook follows changes by itself.

use std::process::Stdio;

use super::{assert_not_served, assert_served_by, count_binary_starts, hooked_venv, python, variables};
use crate::support::made_up::{AddOn, Toolkit};
use crate::support::{Prefix, Scratch, files};

#[test]
fn a_later_package_is_followed_by_one_refresh() {
    let scratch = Scratch::new();
    let venv = hooked_venv(&scratch, "env", "13.0");
    assert!(!variables(python(&scratch, &venv)).contains_key("CUDNN_ROOT"));
    AddOn::cudnn("9.1.7").for_cuda(13).wheel(&venv);
    assert_eq!(variables(python(&scratch, &venv))["CUDNN_ROOT"], venv.root());
    assert!(venv.root().join("include/cudnn.h").is_file());
    let starts = count_binary_starts(&scratch, &venv);
    assert_served_by(&venv, python(&scratch, &venv));
    assert!(!starts.exists(), "the refresh did not settle");
}

#[test]
fn a_child_follows_what_its_parent_installed() {
    let scratch = Scratch::new();
    let (venv, newer) = (hooked_venv(&scratch, "env", "12.4"), scratch.made_up_venv("newer"));
    let upgrade = "import shutil, subprocess, sys; _, new, site, *rest = sys.argv; shutil.rmtree(site + '/nvidia'); \
                   shutil.copytree(new, site, dirs_exist_ok=True); subprocess.run([sys.executable, *rest])";
    assert!(!variables(python(&scratch, &venv)).contains_key("CUDACXX"));
    let parent = python(&scratch, &venv).args(["-c", upgrade]).args([newer.site_packages(), venv.site_packages()]);
    let of_child = variables(parent);
    assert_eq!(of_child["CUDACXX"], venv.root().join("bin/nvcc"));
    assert_eq!(of_child, variables(python(&scratch, &venv)));
}

#[test]
fn cuda_can_go_and_come_back() {
    let scratch = Scratch::new();
    let venv = hooked_venv(&scratch, "env", "13.0");
    files::remove(venv.site_packages().join("nvidia"));
    assert_not_served(python(&scratch, &venv));
    let starts = count_binary_starts(&scratch, &venv);
    assert_not_served(python(&scratch, &venv));
    assert!(!starts.exists(), "a prefix with no toolkit is refreshed at every start");
    Toolkit::new("13.0").wheels(&venv);
    assert_served_by(&venv, python(&scratch, &venv));
}

#[test]
fn many_interpreters_can_start_at_once_after_a_change() {
    let scratch = Scratch::new();
    let venv = hooked_venv(&scratch, "env", "13.0");
    AddOn::cudnn("9.1.7").for_cuda(13).wheel(&venv);
    let code = "import os; print(os.path.exists(os.environ['CUDNN_ROOT'] + '/include/cudnn.h'))";
    let start = |_| {
        let mut command = python(&scratch, &venv).args(["-c", code]).into_command();
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    for child in (0..12).map(start).collect::<Vec<_>>() {
        let output = child.wait_with_output().unwrap();
        assert_eq!(String::from_utf8_lossy(&[output.stdout, output.stderr].concat()), "True\n");
    }
    scratch.install(&venv).succeeds().says("Nothing to change");
}

#[test]
fn a_copy_or_a_link_serves_the_files_that_it_leads_to() {
    let scratch = Scratch::new();
    let venv = hooked_venv(&scratch, "env", "13.0");
    assert_served_by(&venv, python(&scratch, &files::link(scratch.path("link"), &venv)));
    let copy = Prefix::at(scratch.path("copy"));
    scratch.command("cp").args(["-a", venv.as_str(), copy.as_str()]).succeeds();
    assert_served_by(&copy, python(&scratch, &copy));
    assert_served_by(&venv, python(&scratch, &venv));
}

#[test]
fn another_programs_lock_on_the_environment_does_not_hold_a_refresh_up() {
    let scratch = Scratch::new();
    let venv = hooked_venv(&scratch, "env", "13.0");
    AddOn::cudnn("9.1.7").for_cuda(13).wheel(&venv);
    let locked = scratch.command("flock").args([venv.as_str(), venv.join("bin/python").as_str()]);
    assert_eq!(variables(locked)["CUDNN_ROOT"], venv.root());
}
