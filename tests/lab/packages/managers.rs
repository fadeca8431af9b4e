//! Real package managers run the commands that `doctor` prints for them, on made-up wheels and a local index.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use camino::{Utf8Path, Utf8PathBuf};

use crate::support::doctor::Report;
use crate::support::made_up::{MockDriver, Toolkit, Wheel};
use crate::support::{Prefix, Run, Scratch, files, lab};

/// Packs the one package of a venv as a wheel.
pub(super) fn pack(scratch: &Scratch, unpacked: &Prefix, into: &Utf8Path) {
    let contents = files::children(unpacked.site_packages());
    let record = contents.iter().find(|path| path.extension() == Some("dist-info")).unwrap();
    files::write(record.join("WHEEL"), "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-linux_x86_64\n");
    let metadata = files::read(record.join("METADATA")).replace("Metadata-Version: 2.1\n", "");
    files::write(record.join("METADATA"), format!("Metadata-Version: 2.1\n{metadata}"));
    let wheel = into.join(format!("{}-py3-none-linux_x86_64.whl", record.file_stem().unwrap()));
    scratch.command("python3").args(["-m", "zipfile", "--create", wheel.as_str()]).args(&contents).succeeds();
}

/// A server of two indexes: `cpu` has PyTorch 2.11 for the CPU, and `cu128` has it for CUDA 12.8.
struct Indexes {
    server: Child,
    address: String,
}

impl Indexes {
    fn serve(scratch: &Scratch) -> Self {
        for (label, cuda) in [("cpu", None), ("cu128", Some("12.8"))] {
            let unpacked = scratch.venv(label);
            Wheel::torch(&format!("2.11.0+{label}"), cuda, "sm_86").install(&unpacked);
            pack(scratch, &unpacked, &files::folder(scratch.path(format!("indexes/{label}/torch"))));
        }
        let server = scratch.command("python3").args(["-u", "-m", "http.server", "--bind", "127.0.0.1", "0"]);
        let mut server = server.cwd(scratch.path("indexes")).into_command();
        let mut server = server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let banner = BufReader::new(server.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let address = banner.split(['(', ')']).nth(1).unwrap().trim_end_matches('/').to_owned();
        Self { server, address }
    }
}

impl Drop for Indexes {
    fn drop(&mut self) {
        self.server.kill().unwrap();
        self.server.wait().unwrap();
    }
}

/// `set_up` puts the CPU build from `$CPU` in `.venv`. `sync` must not undo the fix.
fn assert_replaced(set_up: &str, manager: &str, sync: &str) {
    let scratch = Scratch::new();
    let indexes = Indexes::serve(&scratch);
    let tools = files::folder(scratch.path("tools"));
    // The wheels that are published depend on the Python.
    files::link(tools.join("python3"), lab::piece("shells").join("packages/bin/python3.12"));
    files::link(tools.join("uv"), lab::piece("shells").join("bin/uv"));
    files::link(tools.join("poetry"), lab::piece("poetry").join("bin/poetry"));
    let shell = |script: &str| -> Run {
        let cpu = format!("{}/cpu", indexes.address);
        scratch
            .bash(script)
            .on_path(&tools)
            .env("CPU", &cpu)
            .env("UV_DEFAULT_INDEX", &cpu)
            .env("UV_PYTHON_DOWNLOADS", "never")
    };
    let doctor = || Report::of(shell("cuda-shim doctor --json --runtime-only --prefix .venv"));
    let project =
        "[project]\nname = 'app'\nversion = '1'\nrequires-python = '>=3.10'\n[tool.poetry]\npackage-mode = false\n";
    files::write(scratch.work().join("pyproject.toml"), project);
    MockDriver::new(12080, &[86]).system(&scratch);
    shell(set_up).succeeds();

    let fix = doctor().finds("error", "cpu-build").suggests(manager).fix;
    let (start, end) = (fix.find("https://").unwrap(), fix.rfind("/whl/cu128").unwrap() + "/whl".len());
    shell(&format!("{}{}{} && {sync}", &fix[..start], indexes.address, &fix[end..])).succeeds();
    doctor().lacks("cpu-build").lacks("unsupported-gpu");
}

#[test]
fn pip() {
    assert_replaced("python3 -m venv .venv && .venv/bin/pip install --index-url $CPU torch", "-m pip install", "true");
}

#[test]
fn uv_pip() {
    assert_replaced("uv venv --python python3 && uv pip install torch", "uv pip install", "true");
}

#[test]
fn a_uv_project() {
    assert_replaced("uv add --python python3 torch --index cpu=$CPU", "uv add", "uv sync");
}

#[test]
fn a_poetry_project() {
    let set_up = "python3 -m venv .venv && poetry source add cpu $CPU && poetry add --source cpu torch";
    assert_replaced(set_up, "poetry add", "poetry sync");
}

/// A build backend whose result is the wheel in the folder that `BUILT` names.
const BACKEND: &str = "import os, shutil
def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    [name] = os.listdir(os.environ['BUILT'])
    shutil.copy(os.path.join(os.environ['BUILT'], name), wheel_directory)
    return name
";

fn packed(scratch: &Scratch, name: &str, wheel: &Wheel) -> Utf8PathBuf {
    let (unpacked, folder) = (scratch.venv(&format!("{name}-unpacked")), files::folder(scratch.path(name)));
    wheel.install(&unpacked);
    pack(scratch, &unpacked, &folder);
    folder
}

#[test]
fn a_wheel_that_was_built_for_another_major_is_built_again() {
    for set_up in [
        "python3 -m venv .venv && .venv/bin/pip install ./solver",
        "uv venv && uv pip install ./solver",
        "uv init --bare --name app && uv add --no-workspace ./solver",
    ] {
        let scratch = Scratch::new();
        let system = "[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']\n";
        files::write(
            scratch.work().join("solver/pyproject.toml"),
            format!("[project]\nname = 'solver'\nversion = '1.0'\n{system}"),
        );
        files::write(scratch.work().join("solver/backend.py"), BACKEND);
        let [earlier, later] = ["12", "13"].map(|major| {
            packed(
                &scratch,
                major,
                &Wheel::new("solver", "1.0").library("solver/_core.so", &[&format!("libcudart.so.{major}")]),
            )
        });
        let shell = |script: &str, built: &Utf8Path| {
            let shell = scratch.bash(script).on_path(lab::piece("shells").join("bin")).env("BUILT", built);
            shell.env("PIP_NO_INDEX", "1").env("UV_OFFLINE", "1")
        };
        let doctor = || Report::of(shell("cuda-shim doctor --json --runtime-only --prefix .venv", &later));
        shell(set_up, &earlier).succeeds();
        Toolkit::new("13.0").wheels(&Prefix::at(scratch.work().join(".venv")));
        shell(&doctor().finds("error", "library-conflict").fix, &later).succeeds();
        assert_eq!(doctor().codes("error"), [""; 0], "{set_up}");
    }
}

#[test]
fn cudnn_frontend_is_upgraded() {
    let scratch = Scratch::new();
    let prefix = scratch.venv("env");
    let frontend = |version: &str| {
        packed(&scratch, version, &Wheel::new("nvidia-cudnn-frontend", version).file("cudnn/__init__.py"))
    };
    let offering = |version: &str, script: &str| {
        scratch.bash(script).env("PIP_NO_INDEX", "1").env("PIP_FIND_LINKS", frontend(version))
    };
    offering(
        "1.18.0",
        &format!("{prefix}/bin/python -m ensurepip && {prefix}/bin/python -m pip install nvidia-cudnn-frontend"),
    )
    .succeeds();
    let folders =
        ["12.4", "13.0"].map(|release| Toolkit::new(release).nvidia(scratch.path(release)).join("lib64").into_string());
    let doctor =
        || Report::of(scratch.shim_in(&prefix, "doctor").arg("--json").env("LD_LIBRARY_PATH", folders.join(":")));
    offering("1.25.0", &doctor().finds("error", "library-conflict").fix).succeeds();
    doctor().lacks("library-conflict");
}
