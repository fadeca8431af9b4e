//! Where downloads come from, where they are kept, and what a kill leaves.

use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::time::Duration;

use super::{RUNTIME_12_9, add_wheels, assert_compiles, fix, online, online_shell, uv_environment};
use crate::support::doctor::DoctorFixture;
use crate::support::{Run, Scratch, Snapshot, files, lab};

/// A `PATH` with a compiler and uv, and with micromamba or with no conda at all.
fn with_client(run: Run, scratch: &Scratch, has_conda: bool) -> Run {
    let folder = scratch.path(format!("client-{has_conda}"));
    files::link(folder.join("uv"), lab::piece("shells").join("bin/uv"));
    if has_conda {
        files::link(folder.join("micromamba"), lab::piece("micromamba").join("bin/micromamba"));
    }
    run.env("PATH", format!("{folder}:/usr/bin:/bin"))
}

#[test]
fn a_second_environment_needs_no_network_and_then_no_cache() {
    for has_conda in [true, false] {
        let [first, second] = [(); 2].map(|()| uv_environment(RUNTIME_12_9));
        let cache = first.scratch.path("cache");
        let fix = |it: &DoctorFixture| {
            let run = online(it.scratch.shim_in(&it.prefix, "fix")).args(["--yes", "--require", "nvtx"]);
            with_client(run, &it.scratch, has_conda).env("XDG_CACHE_HOME", &cache)
        };
        fix(&first).succeeds();

        // A proxy that takes no connection stands for a machine that is offline.
        let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let offline = ["https_proxy", "HTTPS_PROXY", "http_proxy"]
            .iter()
            .fold(fix(&second), |run, name| run.env(name, format!("http://{closed}")));
        offline.env("no_proxy", "").env("NO_PROXY", "").env("UV_CACHE_DIR", second.scratch.path("empty")).succeeds();
        drop(first);
        assert_compiles(&second, "12.9");
        assert!(second.prefix.root().join("include/nvtx3/nvToolsExt.h").is_file());
    }
}

#[test]
fn a_kill_leaves_no_compiler_that_is_taken_for_whole() {
    let fixture = uv_environment(RUNTIME_12_9);
    let state = fixture.prefix.join("lib/cuda-shim");
    let mut command =
        online_shell(&fixture.scratch, &format!("cuda-shim fix --yes --prefix {}", fixture.prefix)).into_command();
    let mut child = command.process_group(0).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let is_being_filled = || state.is_dir() && files::children(&state).iter().any(|draft| draft.join("bin").exists());
    while !is_being_filled() {
        assert!(child.try_wait().unwrap().is_none(), "fix ended before it had filled a folder");
        std::thread::sleep(Duration::from_millis(1));
    }
    fixture.scratch.bash(&format!("kill -KILL -- -{}", child.id())).succeeds();
    child.wait().unwrap();

    fix(&fixture, "");
    assert_compiles(&fixture, "12.9");
    let drafts =
        files::children(&state).into_iter().filter(|path| path.as_str().contains(".fetched-") && !path.is_symlink());
    assert_eq!(drafts.count(), 0);
}

#[test]
fn the_mirror_of_the_conda_settings_is_used_and_never_bypassed() {
    let make_channel = r#"mkdir -p package/{info,cuda-compat} mirror/{noarch,linux-64}
        index='{"name": "cuda-compat", "version": "12.9", "build": "0", "build_number": 0, "depends": [], "subdir": "linux-64"}'
        echo "$index" >package/info/index.json; echo cuda-compat/libcuda.so.1 >package/info/files
        echo from the mirror >package/cuda-compat/libcuda.so.1
        tar -C package -cjf mirror/linux-64/cuda-compat-12.9-0.tar.bz2 info cuda-compat
        echo "{\"packages\": {\"cuda-compat-12.9-0.tar.bz2\": $index}}" >mirror/linux-64/repodata.json
        echo '{"packages": {}}' >mirror/noarch/repodata.json"#;
    for has_conda in [true, false] {
        let fixture = uv_environment(RUNTIME_12_9);
        let scratch = &fixture.scratch;
        scratch.bash(make_channel).succeeds();
        files::write(scratch.home().join(".condarc"), format!("channels:\n  - file://{}/mirror\n", scratch.work()));
        let fix = || {
            with_client(online(scratch.shim_in(&fixture.prefix, "fix")).arg("--yes"), scratch, has_conda)
                .env("XDG_CACHE_HOME", scratch.path("cache"))
        };

        let before = Snapshot::of(&fixture.prefix);
        fix().exits(1).says("only at the mirror that your conda settings name");
        before.assert_untouched();
        fix().args(["--runtime-only", "--require", "compat"]).succeeds();
        assert_eq!(
            files::read(fixture.prefix.join("lib/cuda-shim/compat/cuda-compat/libcuda.so.1")),
            "from the mirror\n"
        );
    }
}

#[test]
fn a_wheel_that_is_installed_later_joins_the_fetched_toolkit_of_its_release() {
    let fixture = uv_environment("nvidia-nvtx==13.1.115");
    let has_nvtx = || fixture.prefix.root().join("include/nvtx3").exists();
    fix(&fixture, "--cuda 13.0");
    assert!(!has_nvtx());
    add_wheels(&fixture, "nvidia-nvtx==13.0.85");
    fixture.scratch.install(&fixture.prefix).succeeds();
    assert!(has_nvtx());
}
