//! `cuda-shim run`.

use std::io;
use std::process::{Command, ExitCode};

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect::catalog::release_for;
use cuda_shim_detect::locate::is_generated;
use cuda_shim_detect::machine::interpreter::python_in;
use cuda_shim_detect::machine::same_file;
use cuda_shim_detect::{Host, Prefix, PrefixKind, ProblemKind, Requirement, Version};
use cuda_shim_render::activation::{self, MISSING_NVCC_DIR, Operation, nvcc_guard};
use cuda_shim_render::text::quoted;

use super::args::RunArgs;
use crate::probe::compat;
use crate::resolve::context::CommandContext;
use crate::resolve::mixing;
use crate::resolve::output_dir::Refresh;
use crate::resolve::prefix::has_first_python;
use crate::resolve::python_hook::preloads;
use crate::resolve::request::EffectiveRequest;
use crate::ui::failure::{Failure, Result};
use crate::ui::report;

pub fn run(args: &RunArgs) -> Result<ExitCode> {
    let context = super::open(&args.prefix)?;
    let effective = context.effective_request(&args.selection.choices())?;
    super::install::fail_without_required_compat(&context, &effective)?;
    let mut operations = context.prefix.as_ref().map(|prefix| own_python(prefix, &context.host)).unwrap_or_default();
    match super::env::activation(&context, &effective, Refresh::Never) {
        Ok(file) => {
            // The prefix's own folder of programs may hold another release's nvcc.
            let host = with_path_of(&operations, &context.host);
            operations.extend(mixing::guarded(&file.run_operations, file.release_without_nvcc(), &host));
        }
        Err(failure) => {
            let Some(release) = release_of_packages(&context, &effective) else { return Err(failure) };
            report::message("warning", &format!("builds will not work: {}", failure.message), failure.fix.as_deref());
            operations.push(nvcc_guard(&release));
        }
    }

    if let Some(folder) = context.prefix.as_ref().and_then(|prefix| compat::usable_folder(&prefix.path, &context.host))
    {
        operations.push(Operation::Prepend { name: "LD_LIBRARY_PATH".into(), value: folder.into() });
    }

    note_replaced_compiler(&operations, &context.host);

    let mut command = Command::new(&args.command[0]);
    command.args(&args.command[1..]);
    let variables = activation::os_variables(context.prefix_path(), &operations, &context.host);
    for (name, value) in variables {
        match value {
            // An unset PATH means the system's folders, which the root's must not displace.
            Some(mut value) if name == "PATH" && context.host.raw_variable("PATH").is_none() && cfg!(unix) => {
                value.push(":/usr/bin:/bin");
                command.env(name, value)
            }
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    let error = exec(command);
    let status = if error.kind() == io::ErrorKind::NotFound { 127 } else { 126 };
    Err(Failure { status, ..Failure::machine(format!("cannot run {}: {error}", args.command[0].display())) })
}

/// The CUDA that the prefix's packages are built for, if only builds lack a toolkit and nothing was asked for by name.
fn release_of_packages(context: &CommandContext, effective: &EffectiveRequest) -> Option<Version> {
    if effective.names_components() {
        return None;
    }
    let detection = context.detect(effective);
    let can_run = match detection.toolkit.err()?.kind {
        ProblemKind::MissingPart => true,
        // Another major's toolkit was passed over for the packages' sake, or they have their libraries without one.
        ProblemKind::NoToolkit => {
            !detection.candidates.is_empty() || !preloads(context.needs_without_toolkit()).is_empty()
        }
        _ => false,
    };
    let of_packages = || release_for(Some(&Requirement::of_major(context.packages.newest_major()?)), None);
    context.prefix.as_ref().filter(|_| can_run)?.torch_cuda().or_else(of_packages)
}

/// Says so if the command will not get the compiler that the user has named.
fn note_replaced_compiler(operations: &[Operation], host: &Host) {
    let Some(theirs) = host.variable("CUDACXX").map(Utf8Path::new) else { return };
    if is_generated(theirs) || theirs.starts_with(MISSING_NVCC_DIR) {
        return;
    }
    for operation in operations {
        if let Operation::Set { name, value } = operation
            && name == "CUDACXX"
            && !same_file(theirs, value.as_ref())
        {
            report::line(&format!(
                "cuda-shim: note: CUDACXX was {theirs}, and is {value} for this command; \
                 to keep yours, put `env CUDACXX={}` before the command",
                quoted(theirs.as_str())
            ));
        }
    }
}

/// The operations that make `python` and `pip` the prefix's own, unless they already are.
fn own_python(prefix: &Prefix, host: &Host) -> Vec<Operation> {
    let folder = prefix.program_folder();
    if python_in(&folder, host).is_none() || has_first_python(host, prefix) {
        return Vec::new();
    }
    if let Some(active) = Prefix::active(host).filter(|active| !same_file(active, &prefix.path)) {
        report::line(&format!(
            "cuda-shim: note: python and pip are those of {} for this command, and not those of {active}",
            prefix.path
        ));
    }
    let mut operations = vec![Operation::Prepend { name: "PATH".into(), value: folder.into() }];
    // uv, Poetry and cuda-shim itself go by this variable.
    if matches!(prefix.kind, PrefixKind::Venv | PrefixKind::Uv) {
        operations.push(Operation::Set { name: "VIRTUAL_ENV".into(), value: prefix.path.to_string() });
    }
    operations
}

/// `host`, with the folders that `operations` add to `PATH`.
fn with_path_of(operations: &[Operation], host: &Host) -> Host {
    let added = operations.iter().filter_map(|operation| match operation {
        Operation::Prepend { name, value } if name == "PATH" => Some(Utf8PathBuf::from(value)),
        _ => None,
    });
    let mut host = host.clone();
    if let Ok(path) = std::env::join_paths(added.chain(host.folders("PATH"))) {
        host.set_variable("PATH", Some(path));
    }
    host
}

/// The command takes this process's place, so signals and the exit status are its own. Only a failure to start returns.
#[cfg(unix)]
fn exec(mut command: Command) -> io::Error {
    std::os::unix::process::CommandExt::exec(&mut command)
}

/// No process can take another's place on Windows, so this one waits. Only a failure to start returns.
#[cfg(windows)]
fn exec(mut command: Command) -> io::Error {
    // Ctrl-C reaches every process of the console, and only the command may decide what it means.
    match ctrlc::set_handler(|| ()).map_err(io::Error::other).and_then(|()| command.status()) {
        // `ExitCode` has 8 bits, and Windows' statuses have 32.
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}
