//! `cuda-shim-auto`, with no cuda-shim on `PATH` and no command of ours typed.

use camino::Utf8PathBuf;

use crate::fix::online;
use crate::support::{BINARY, Prefix, Run, Scratch, Snapshot, files, lab, made_up, source};

const CUDA_12: &str = r#""nvidia-cuda-runtime-cu12==12.9.79", "nvidia-cuda-nvrtc-cu12==12.9.86""#;
const CUDA_13: &str = r#""nvidia-cuda-runtime==13.0.96", "nvidia-cuda-nvrtc==13.0.88""#;

struct Machine {
    scratch: Scratch,
    /// Our two wheels as requirements, by file.
    ours: [String; 2],
}

impl Machine {
    fn new() -> Self {
        let scratch = Scratch::new();
        for (piece, name) in [("shells", "uv"), ("tools", "cmake"), ("tools", "ninja")] {
            files::link(scratch.path("bin").join(name), lab::piece(piece).join("bin").join(name));
        }
        let mut machine = Self { scratch, ours: Default::default() };
        let made = machine
            .bash(r#""$@""#)
            .arg(source("support/own-wheels"))
            .arg(BINARY)
            .arg(machine.scratch.path("wheels"))
            .succeeds();
        machine.ours = made.stdout.lines().map(str::to_owned).collect::<Vec<_>>().try_into().unwrap();
        machine
    }

    fn bash(&self, script: &str) -> Run {
        let path = format!("{}:/usr/bin:/bin", self.scratch.path("bin"));
        online(self.scratch.bash(script)).env("PATH", path).env("UV_PYTHON", lab::piece("tools").join("bin/python3"))
    }

    /// A package in the working folder that needs `cuda` to build and to run.
    fn source_package(&self, backend: &str, module: &str, cuda: &str) {
        for file in files::children(source("data/packages")) {
            files::write(self.scratch.work().join(file.file_name().unwrap()), files::read(&file));
        }
        let [tool, auto] = &self.ours;
        let project = format!(
            "[build-system]\nrequires = ['{backend}', '{tool}', '{auto}', {cuda}]\nbuild-backend = '{module}'\n\
             [project]\nname = 'small'\nversion = '1'\ndependencies = [{cuda}]\n"
        );
        files::write(self.scratch.work().join("pyproject.toml"), project);
    }

    /// A venv with our wheels, these others, and a package `kernels` that is built for CUDA 13.
    fn environment(&self, wheels: &str) -> Prefix {
        let install = format!(
            r#"uv venv --quiet --clear ../env; uv pip install --quiet --python ../env/bin/python "$@" {}"#,
            wheels.replace(',', "")
        );
        self.bash(&install).args(&self.ours).succeeds();
        let prefix = Prefix::at(self.scratch.home().join("env"));
        let site = prefix.site_packages();
        files::write(site.join("kernels/__init__.py"), "");
        files::write(site.join("kernels-1+cu130.dist-info/RECORD"), "kernels/__init__.py,,\n");
        files::write(site.join("unrelated/__init__.py"), "");
        prefix
    }

    fn python(&self, code: &str) -> Run {
        self.bash(r#"~/env/bin/python -c "$1""#).arg(code)
    }

    fn empty_cache(&self) -> Utf8PathBuf {
        self.scratch.path("empty-cache")
    }
}

const SHOW_VERSIONS: &str = "import small._small as module; print(module.versions())";
const RUN_NVCC: &str = "import kernels, os; os.system('$CUDA_HOME/bin/nvcc --version')";

#[test]
fn pip_builds_with_scikit_build_core_on_cuda_13() {
    let machine = Machine::new();
    machine.source_package("scikit-build-core", "scikit_build_core.build", CUDA_13);
    machine
        .bash("uv venv --quiet --seed ../env; ../env/bin/pip install --verbose .")
        .succeeds()
        .tells("cuda-shim: fetching");
    machine
        .python(SHOW_VERSIONS)
        .cwd(files::folder(machine.scratch.home().join("elsewhere")))
        .succeeds()
        .prints("compiled with 13.0, loaded 13.0");
    machine.bash("readelf -d ../env/lib/*/site-packages/small/*.so").succeeds().omits("pip-build-env");
}

#[test]
fn uv_builds_with_meson_python_on_cuda_12() {
    let machine = Machine::new();
    machine.source_package("meson-python", "mesonpy", CUDA_12);
    machine
        .bash("uv build --wheel; uv venv --quiet ../env; uv pip install --python ../env/bin/python dist/*.whl")
        .succeeds();
    machine.python(SHOW_VERSIONS).succeeds().prints("compiled with 12.9, loaded 12.9");
    machine.bash("readelf -d ../env/lib/*/site-packages/small/*.so").succeeds().omits("builds-v");
}

#[test]
fn it_fetches_once_when_a_cuda_package_is_imported_and_then_from_the_cache() {
    let machine = Machine::new();
    let prefix = machine.environment(CUDA_13);
    assert_eq!(
        machine.python("import json, unrelated, importlib.util as u; u.find_spec('kernels')").succeeds().stderr,
        ""
    );
    assert!(!prefix.join("lib/cuda-shim/wheels").exists());

    let many = format!(r#"for _ in 1 2 3 4; do ~/env/bin/python -c "{}" & done; wait"#, RUN_NVCC.replace('$', r"\$"));
    let at_once = machine.bash(&many).succeeds();
    assert_eq!(at_once.stdout.matches("release 13.0").count(), 4, "{at_once}");
    assert_eq!(at_once.says("cuda-shim: fetching").stderr.lines().count(), 1, "{at_once}");
    assert_eq!(machine.python(RUN_NVCC).succeeds().prints("release 13.0").stderr, "");

    machine.environment(CUDA_13);
    machine
        .python(RUN_NVCC)
        .env("UV_OFFLINE", "1")
        .env("UV_CACHE_DIR", machine.empty_cache())
        .succeeds()
        .prints("release 13.0");
}

#[test]
fn a_failure_is_one_line_and_is_not_repeated() {
    let machine = Machine::new();
    machine.environment(CUDA_13);
    let offline = || {
        let run = machine.python("import kernels; print('imported')").env("UV_OFFLINE", "1");
        run.env("UV_CACHE_DIR", machine.empty_cache()).env("XDG_CACHE_HOME", machine.empty_cache()).succeeds()
    };
    let first = offline();
    first.prints("imported").says("CUDA is not set up").says("network");
    assert_eq!(first.stderr.lines().filter(|line| !line.starts_with("cuda-shim: fetching")).count(), 1, "{first}");
    assert_eq!(offline().prints("imported").stderr, "");
}

#[test]
fn it_does_nothing_beside_a_cpu_pytorch_or_in_another_users_environment() {
    let machine = Machine::new();
    let prefix = machine.environment("");
    machine.scratch.command("chown").arg("65534").arg(prefix.site_packages()).outcome();
    machine.scratch.command("chmod").arg("a-w").arg(prefix.site_packages()).succeeds();
    let before = Snapshot::of(&prefix);
    assert_eq!(machine.python("import kernels").env("PYTHONDONTWRITEBYTECODE", "1").succeeds().stderr, "");
    before.assert_untouched();
    machine.scratch.command("chmod").arg("u+w").arg(prefix.site_packages()).succeeds();

    let prefix = machine.environment("");
    files::remove(prefix.site_packages().join("kernels-1+cu130.dist-info"));
    made_up::torch(&prefix, None);
    files::write(prefix.site_packages().join("torch-2.9.0+cpu.dist-info/RECORD"), "torch/version.py,,\n");
    assert_eq!(machine.python("import torch.version").succeeds().stderr, "");
    assert_eq!(files::children(prefix.join("lib/cuda-shim")), [prefix.join("lib/cuda-shim/auto.txt")]);
}

#[test]
fn both_packages_have_one_version() {
    let project = files::read(source("../packaging/auto/pyproject.toml"));
    let version = env!("CARGO_PKG_VERSION");
    assert!(
        project.contains(&format!("version = \"{version}\"")) && project.contains(&format!("cuda-shim=={version};"))
    );
}
