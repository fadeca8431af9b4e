//! Each printed fix is run with the real package manager, and its finding must be gone with no new one in its place.

mod apt;
mod cache;
mod command;
mod conda;
mod logs;
mod starts;
mod wheels;

use crate::support::doctor::{DoctorFixture, Finding};
use crate::support::{Outcome, Prefix, Run, Scratch, files, lab};

/// The smallest set of wheels that compiles a kernel, as shell words.
const COMPILER_13: &str =
    "nvidia-{cuda-nvcc,cuda-crt,nvvm}==13.0.88 nvidia-cuda-runtime==13.0.96 nvidia-cuda-cccl==13.0.85";

/// A command that reaches the package registries, through the machine's settings and the lab's caches.
pub fn online(run: Run) -> Run {
    let is_setting = |name: &str| {
        let name = name.to_uppercase();
        ["PIP_", "UV_", "CONDA_CHANNEL", "SSL_", "REQUESTS_", "CURL_"].iter().any(|start| name.starts_with(start))
            || name.ends_with("_PROXY")
    };
    let settings = std::env::vars().filter(|(name, _)| is_setting(name));
    let run = settings.fold(run, |run, (name, value)| run.env(&name, value));
    let caches = [
        ("XDG_CACHE_HOME", ".downloads"),
        ("UV_CACHE_DIR", ".uv"),
        ("PIP_CACHE_DIR", ".pip"),
        ("MAMBA_ROOT_PREFIX", ".mamba"),
        ("PIXI_CACHE_DIR", ".pixi"),
    ];
    let run = caches.into_iter().fold(run, |run, (name, folder)| run.env(name, lab::folder().join(folder)));
    run.env("UV_NATIVE_TLS", "1").env("PIXI_TLS_ROOT_CERTS", "native").env("MAMBA_ALWAYS_YES", "true")
}

/// Runs a shell command online, with uv and pixi on `PATH`.
fn online_shell(scratch: &Scratch, command: &str) -> Run {
    for name in ["uv", "pixi"] {
        files::link(scratch.path("managers").join(name), lab::piece("shells").join("bin").join(name));
    }
    online(scratch.bash(command)).on_path(scratch.path("managers"))
}

/// A uv environment with these wheels, which are links into the lab's cache.
fn uv_environment(wheels: &str) -> DoctorFixture {
    let scratch = Scratch::new();
    let prefix = Prefix::at(scratch.path("env"));
    online_shell(&scratch, &format!("uv venv --python python3 {prefix}")).succeeds();
    let fixture = DoctorFixture { scratch, prefix };
    if !wheels.is_empty() {
        add_wheels(&fixture, wheels);
    }
    fixture
}

fn add_wheels(fixture: &DoctorFixture, wheels: &str) {
    online_shell(&fixture.scratch, &format!("uv pip install --python {} --no-deps {wheels}", fixture.prefix))
        .succeeds();
}

/// Asserts that there is such a finding, that its printed fix ends it, that no other takes its place, and that
/// the records of the packages stay as they are.
#[track_caller]
fn assert_fix_works(fixture: &DoctorFixture, severity: &str, code: &str) -> Finding {
    let before = fixture.report_after("");
    let (finding, records) = (before.finds(severity, code), package_records(&fixture.prefix));
    // There is no terminal to answer `fix` on.
    online_shell(&fixture.scratch, &finding.fix.replace("cuda-shim fix", "cuda-shim fix --yes")).succeeds();
    fixture.report_after("").lacks(code).has_nothing_new_since(&before);
    assert_eq!(package_records(&fixture.prefix), records);
    finding
}

/// Writes `cuda-shim.toml` in the working folder.
fn write_config(fixture: &DoctorFixture, text: &str) {
    files::write(fixture.scratch.work().join("cuda-shim.toml"), text);
}

/// The text of every record that the prefix's own package managers keep.
fn package_records(prefix: &Prefix) -> Vec<(String, String)> {
    let is_record = |path: &str| {
        (path.contains(".dist-info/") || path.contains("/conda-meta/")) && !path.contains("/lib/cuda-shim/")
    };
    let records = files::descendants(prefix).into_iter().filter(|path| is_record(path.as_str()) && path.is_file());
    records.map(|path| (path.to_string(), files::read(path))).collect()
}

/// `cuda-shim fix --yes`, online, which must leave the records of the prefix's packages alone.
#[track_caller]
fn fix(fixture: &DoctorFixture, flags: &str) -> Outcome {
    let records = package_records(&fixture.prefix);
    let outcome =
        online_shell(&fixture.scratch, &format!("cuda-shim fix --yes --prefix {} {flags}", fixture.prefix)).succeeds();
    assert_eq!(package_records(&fixture.prefix), records);
    outcome
}

/// Builds and starts a program with a kernel, and checks that its compiler and headers are of `release`.
#[track_caller]
fn assert_compiles(fixture: &DoctorFixture, release: &str) {
    let source = "#include <cstdio>\n__global__ void kernel() {}\n\
int main() { printf(\"nvcc %d.%d, headers %d.%d\", __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__, CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10); }\n";
    files::write(fixture.scratch.work().join("kernel.cu"), source);
    fixture
        .scratch
        .activated(&fixture.prefix, "nvcc kernel.cu && ./a.out")
        .succeeds()
        .prints(format!("nvcc {release}, headers {release}"));
}

const RUNTIME_12_9: &str = "nvidia-cuda-runtime-cu12==12.9.79";
