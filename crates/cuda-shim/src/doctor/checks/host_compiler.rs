//! The compiler that nvcc will really use in this shell, and that compiler's C library.

use crate::probe::compiler::{Identifier, Limits, Verdict};
use crate::remedy::{Installer, Package, Remedy};
use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::formats::{c_header, text};
use cuda_shim_detect::machine::real_path;
use cuda_shim_detect::{Cpu, Host, Toolkit, Version};

use crate::doctor::remedies::without_flag;
use crate::doctor::{DoctorContext, Finding, FindingCode, Severity};
use crate::resolve::resolution::Resolution;
use crate::resolve::{flags, host_compiler};

/// A glibc minor, a function that it began to declare `noexcept`, and the CUDA release that followed suit.
const GLIBC_CLASHES: [(u32, &str, [u32; 2]); 2] = [(42, "rsqrt", [13, 2]), (41, "cospi", [13, 0])];

/// The first release whose nvcc is known to read `NVCC_CCBIN`.
const READS_NVCC_CCBIN: [u32; 2] = [12, 6];

/// A compiler that a variable names.
struct Named {
    variable: &'static str,
    path: Utf8PathBuf,
    /// What takes the choice back.
    undo: Remedy,
}

pub fn check(doctor: &DoctorContext) -> Vec<Finding> {
    let Some(resolution) = doctor.resolution().filter(|resolution| resolution.toolkit.nvcc.is_some()) else {
        return Vec::new();
    };
    let toolkit = &resolution.toolkit;
    let Some(host_config) = toolkit.header("crt/host_config.h") else { return Vec::new() };
    if toolkit.platform.is_windows() {
        return Vec::from_iter(judge_default(doctor, resolution, &host_config));
    }
    let (for_nvcc, for_cmake) = (named_for_nvcc(doctor.host, toolkit), named(doctor.host, "CUDAHOSTCXX"));
    let mut findings: Vec<_> = for_nvcc
        .iter()
        .chain(&for_cmake)
        .filter_map(|named| judge_named(doctor, resolution, named, "nvcc", Limits::read(&host_config)))
        .collect();
    if for_nvcc.is_none() {
        findings.extend(judge_default(doctor, resolution, &host_config));
    }
    findings.extend(for_torch(doctor, resolution));
    let replacement = || resolution.verdicts.nvcc.replacement().map(|with| with.cxx.clone());
    let used = for_nvcc.map(|named| named.path).or_else(replacement).or_else(|| doctor.host.programs("gcc").next());
    findings.extend(used.and_then(|compiler| glibc(doctor, toolkit, &host_config, &compiler)));
    findings
}

/// nvcc takes the last `-ccbin`, and only without any does it read `NVCC_CCBIN`.
fn named_for_nvcc(host: &Host, toolkit: &Toolkit) -> Option<Named> {
    let in_flags = |variable: &'static str| {
        let ccbin = flags::find(host, variable, |word| {
            let (option, value) = word.split_once('=').unwrap_or((word, ""));
            matches!(option, "-ccbin" | "--compiler-bindir").then_some(value)
        });
        let last = ccbin.into_iter().next_back()?;
        Some(Named { variable, path: program(host, &last.value), undo: without_flag(&last) })
    };
    let of_its_own = || named(host, "NVCC_CCBIN").filter(|_| toolkit.version >= Version::new(READS_NVCC_CCBIN));
    in_flags("NVCC_APPEND_FLAGS").or_else(|| in_flags("NVCC_PREPEND_FLAGS")).or_else(of_its_own)
}

fn named(host: &Host, variable: &'static str) -> Option<Named> {
    Some(Named { variable, path: program(host, host.variable(variable)?), undo: Remedy::unset(&[variable]) })
}

/// `-ccbin` takes a name on `PATH`, a path, or the folder that gcc is in.
fn program(host: &Host, value: &str) -> Utf8PathBuf {
    let path = host.programs(value).next().filter(|_| !value.contains('/')).unwrap_or_else(|| host.absolute(value));
    if path.is_dir() { path.join("gcc") } else { path }
}

fn judge_named(
    doctor: &DoctorContext,
    resolution: &Resolution,
    named: &Named,
    judge: &str,
    limits: Limits,
) -> Option<Finding> {
    let Named { variable, path, undo } = named;
    let verdict = Identifier::new(&resolution.record.result.compilers, &|_| true).judge_named(path, limits);
    let finding = match verdict {
        Verdict::Missing => Finding::new(
            FindingCode::HostCompilerMissing,
            Severity::Error,
            format!("{variable} names no working C++ compiler"),
        ),
        _ => Finding::new(FindingCode::HostCompilerRejected, Severity::Error, verdict.problem(judge)?),
    };
    // conda's hook would name its compiler again at the next activation.
    let fix = if is_condas(doctor, path) {
        doctor.installer().replace_condas_compiler(&verdict, resolution.toolkit.platform)
    } else {
        undo.clone()
    };
    Some(finding.evidence([format!("{variable} names {path}")]).remedy(fix))
}

fn is_condas(doctor: &DoctorContext, compiler: &Utf8Path) -> bool {
    doctor.prefix.is_some_and(|prefix| prefix.is_conda() && compiler.starts_with(&prefix.path))
}

/// PyTorch checks `CXX` against a table of its own. The Python hook names another compiler, unless the user has.
fn for_torch(doctor: &DoctorContext, resolution: &Resolution) -> Option<Finding> {
    let limits = host_compiler::torch_limits(doctor.prefix?, &resolution.toolkit)?;
    if let Some(users) = named(doctor.host, "CXX").filter(|it| it.path.is_file() && !is_condas(doctor, &it.path)) {
        return judge_named(doctor, resolution, &users, "PyTorch", limits);
    }
    let verdict = &resolution.verdicts.torch;
    let finding = |severity, message| Finding::new(FindingCode::HostCompilerRejected, severity, message);
    if let Some(with) = verdict.replacement().filter(|_| doctor.effective.options.no_python_hook) {
        let message =
            "PyTorch rejects the default compiler, and without the Python hook nothing names another".to_owned();
        return Some(finding(Severity::Warning, message).remedy(Remedy::set("CXX", with.cxx.as_str())));
    }
    // The remedy for nvcc's compiler meets PyTorch's limits too.
    if resolution.verdicts.nvcc.is_failure() {
        return None;
    }
    let remedy = doctor.installer().provide_host_compiler(verdict, resolution.toolkit.platform);
    Some(finding(Severity::Error, verdict.problem("PyTorch")?).remedy(remedy))
}

/// An install chose from the `PATH` of its own shell, and nvcc takes its default from this one's.
fn judge_default(doctor: &DoctorContext, resolution: &Resolution, host_config: &Utf8Path) -> Option<Finding> {
    if resolution.verdicts.nvcc.replacement().is_some() {
        return of_verdict(&resolution.verdicts.nvcc, resolution, &doctor.installer());
    }
    let may_run = |program: &Utf8Path| doctor.command.trust.allows(program);
    let mut identifier = Identifier::new(&resolution.record.result.compilers, &may_run);
    let (path, limits) = (doctor.host.folders("PATH"), Limits::read(host_config));
    let verdict = host_compiler::verdict(doctor.command, &resolution.toolkit, &path, None, limits, &mut identifier);
    if let Verdict::Replace { rejected, with } = &verdict {
        let message = "nvcc cannot use this shell's default compiler, which is not the one that `install` saw";
        let finding = Finding::new(FindingCode::HostCompilerRejected, Severity::Error, message);
        let lines = rejected.iter().map(|default| format!("default: {default}")).chain([format!("accepted: {with}")]);
        return Some(finding.evidence(lines).remedy(doctor.install_again()));
    }
    Some(
        of_verdict(&verdict, resolution, &doctor.installer())?
            .evidence([format!("{host_config} states what nvcc accepts")]),
    )
}

/// What there is to say about nvcc's default compiler.
pub fn of_verdict(verdict: &Verdict, resolution: &Resolution, installer: &Installer) -> Option<Finding> {
    if let Verdict::Replace { rejected, with } = verdict {
        let message = format!("nvcc will use {with}, since it cannot use the default compiler");
        let finding = Finding::new(FindingCode::HostCompilerReplaced, Severity::Note, message);
        return Some(finding.evidence(rejected.iter().map(|default| format!("default: {default}"))));
    }
    let code =
        if *verdict == Verdict::Missing { FindingCode::HostCompilerMissing } else { FindingCode::HostCompilerRejected };
    let strictest = if resolution.verdicts.torch.is_failure() { &resolution.verdicts.torch } else { verdict };
    let remedy = installer.provide_host_compiler(strictest, resolution.toolkit.platform);
    Some(Finding::new(code, Severity::Error, verdict.problem("nvcc")?).remedy(remedy))
}

fn glibc(doctor: &DoctorContext, toolkit: &Toolkit, host_config: &Utf8Path, compiler: &Utf8Path) -> Option<Finding> {
    // conda's compilers bring a C library of their own.
    let own = format!("{}-conda-linux-gnu/sysroot/usr/include/features.h", toolkit.platform.cpu);
    let own = real_path(compiler).ok()?.ancestors().nth(2).map(|top| top.join(own)).filter(|path| path.is_file());
    let features = own.or(doctor.native_toolkit().map(|_| doctor.host.system_path("/usr/include/features.h")))?;
    let minor = c_header::number(&text::read_bytes(&features).ok()?, "__GLIBC_MINOR__")?;

    // Distributions and users patch the header, so its text decides and not the release.
    let header = toolkit.header("crt/math_functions.h")?;
    let clashes = |(since, function, _): &(u32, &str, _)| {
        minor >= *since && text::read(&header).is_ok_and(|source| source.contains(&format!(" {function}(double x);")))
    };
    let (_, function, fixed_in) = GLIBC_CLASHES.into_iter().find(clashes)?;
    let pin = Limits::read(host_config).gcc.map(|major| format!("<{}", major.saturating_add(1))).unwrap_or_default();
    let message = format!(
        "glibc 2.{minor} is too new for CUDA {}'s headers: under any gcc, every .cu file fails with \"exception specification is incompatible\"",
        toolkit.version.release()
    );
    let evidence = [format!("{features} is glibc 2.{minor}"), format!("{header} declares {function} without noexcept")];
    // conda-forge's compilers come with an older C library, which keeps the CUDA release as it is.
    let fix = if doctor.prefix.is_some() && toolkit.platform.cpu == Cpu::X86_64 {
        doctor
            .installer()
            .fetch_from_conda_forge(vec![Package::new("gxx_linux-64", pin), Package::new("sysroot_linux-64", "=2.28")])
    } else {
        let switch =
            doctor.switch_release(|release| *release >= Version::new(fixed_in) && doctor.suits_machine(release));
        switch.unwrap_or_else(|| {
            Remedy::manual(format!("upgrade the driver, and move to CUDA {}", Version::new(fixed_in)))
        })
    };
    Some(Finding::new(FindingCode::GlibcTooNew, Severity::Error, message).evidence(evidence).remedy(fix))
}
