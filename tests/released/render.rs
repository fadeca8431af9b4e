//! Every public item of `cuda-shim-render` 0.1.0, as a program could use it. Lines are never changed or removed.

use std::collections::BTreeMap;
use std::fmt::{Debug, Display};
use std::str::FromStr;
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};
use cuda_shim_detect as detect;
use cuda_shim_render::{
    Activated, Architectures, Error, Inputs, LibraryPath, NOWHERE, Options, ROOT_VARIABLES, Rendered, Result,
    activation, apply, engine, manifest, path_rules, paths, plan, render,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::any;

fn activation_items() {
    let _: fn(activation::Format, &Utf8Path, &[activation::Operation], &detect::Host) -> Result<String> =
        activation::script;
    let _: fn(activation::Format, &detect::Host) -> Result<Option<String>> = activation::undo_latest_script;
    let _: fn(activation::Format, &Utf8Path, &detect::Host) -> Result<String> = activation::undo_script;
    let _: fn(&Utf8Path, &detect::Host) -> bool = activation::is_active;
    let _: fn(&Utf8Path, &[activation::Operation], &detect::Host) -> BTreeMap<String, Option<String>> =
        activation::variables;
}

fn activation_format() {
    implements!(activation::Format: Clone + Copy + Debug + Display + Eq + FromStr<Err = String> + PartialEq + Send + Sync);
    let _ = [
        activation::Format::Sh,
        activation::Format::Fish,
        activation::Format::Csh,
        activation::Format::Powershell,
        activation::Format::Cmd,
        activation::Format::Github,
        activation::Format::Dotenv,
        activation::Format::Modulefile,
        activation::Format::Json,
    ];
    const _: &[activation::Format] = activation::Format::ALL;
    let _: fn(activation::Format) -> bool = activation::Format::has_undo;
    let _: fn(activation::Format) -> &'static str = activation::Format::name;
}

fn activation_operation() {
    implements!(activation::Operation: Clone + Debug + DeserializeOwned + Eq + PartialEq + Send + Serialize + Sync);
    let _ = activation::Operation::Set { name: any::<String>(), value: any::<String>() };
    let _ = activation::Operation::SetIfUnset { name: any::<String>(), value: any::<String>() };
    let _ = activation::Operation::Prepend { name: any::<String>(), value: any::<String>() };
    match any() {
        activation::Operation::Set { .. }
        | activation::Operation::SetIfUnset { .. }
        | activation::Operation::Prepend { .. } => {}
    }
}

fn apply_items() {
    let _: fn(&Utf8Path) -> bool = apply::is_this_users;
    fn hash(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
        apply::hash(parts)
    }
}

fn apply_action() {
    implements!(apply::Action: Clone + Copy + Debug + Eq + Ord + PartialEq + PartialOrd + Send + Sync);
    match any() {
        apply::Action::Remove
        | apply::Action::RemoveBlock
        | apply::Action::Restore
        | apply::Action::RemoveFolder
        | apply::Action::MakeFolder
        | apply::Action::Save
        | apply::Action::Create
        | apply::Action::Replace
        | apply::Action::Stamp => {}
    }
}

fn apply_changes() {
    implements!(apply::Changes: Debug + Default + Send + Sync);
    let value: apply::Changes = any();
    let _: Vec<(String, apply::Action)> = value.steps;
    let _: Vec<apply::Kept> = value.kept;
    let _: fn(&apply::Changes) -> bool = apply::Changes::is_empty;
    let _: fn(&apply::Changes) -> bool = apply::Changes::files_are_current;
}

fn apply_kept() {
    implements!(apply::Kept: Clone + Debug + Eq + PartialEq + Send + Sync);
    let _ = apply::Kept { path: any::<String>(), reason: any::<apply::Reason>() };
}

fn apply_reason() {
    implements!(apply::Reason: Clone + Copy + Debug + Eq + PartialEq + Send + Sync);
    match any() {
        apply::Reason::Foreign | apply::Reason::Edited | apply::Reason::Unreachable | apply::Reason::Displaced => {}
    }
}

fn apply_lock() {
    implements!(apply::Lock: Send + Sync);
    let _: fn(&Utf8Path) -> Result<apply::Lock> = apply::Lock::wait;
    let _: fn(&Utf8Path) -> Result<Option<apply::Lock>> = apply::Lock::try_take;
}

fn apply_installation() {
    implements!(apply::Installation: Send + Sync);
    let _: fn(&Utf8Path) -> Result<apply::Installation> = apply::Installation::read;
    let _: fn(&apply::Installation) -> Option<&manifest::Manifest> = apply::Installation::manifest;
    let _: fn(&apply::Installation, &plan::Plan, &manifest::Record, bool) -> Result<apply::Changes> =
        apply::Installation::changes;
    let _: fn(&apply::Installation, &plan::Plan, &apply::Changes, &apply::Lock) -> Result<()> =
        apply::Installation::install;
    let _: fn(&apply::Installation, &detect::Host, &apply::Lock) -> Result<apply::Changes> =
        apply::Installation::uninstall;
}

fn engine_items() {
    fn render(name: &str, context: impl Serialize) -> Result<String> {
        engine::render(name, context)
    }
}

fn manifest_record() {
    implements!(manifest::Record: Clone + Debug + Default + DeserializeOwned + Eq + PartialEq + Send + Serialize + Sync);
    let _ = manifest::Record {
        request: any::<detect::Request>(),
        options: any::<Options>(),
        result: any::<manifest::Outcome>(),
    };
}

fn manifest_outcome() {
    implements!(manifest::Outcome: Clone + Debug + Default + DeserializeOwned + Eq + PartialEq + Send + Serialize + Sync);
    let _ = manifest::Outcome {
        version: any::<Option<detect::Version>>(),
        path: any::<Utf8PathBuf>(),
        outside: any::<Vec<Utf8PathBuf>>(),
        compiler_folders: any::<Vec<Utf8PathBuf>>(),
        program: any::<Utf8PathBuf>(),
        architectures: any::<Option<Architectures>>(),
        components: any::<BTreeMap<String, String>>(),
        compilers: any::<detect::compiler::Memory>(),
    };
}

fn manifest_manifest() {
    implements!(manifest::Manifest: Clone + Debug + DeserializeOwned + Eq + PartialEq + Send + Serialize + Sync);
    let value: manifest::Manifest = any();
    let _: Utf8PathBuf = value.prefix;
    let _: manifest::Record = value.record;
    let _: fn(&Utf8Path) -> Result<Option<manifest::Record>> = manifest::Manifest::recorded;
    let _: fn(&str, &Utf8Path) -> Result<manifest::Manifest> = manifest::Manifest::parse;
    let _: fn(&manifest::Manifest, &Utf8Path) -> manifest::Record = manifest::Manifest::record_for;
}

fn path_rules_items() {
    let _: fn(&Utf8Path) -> Result<()> = path_rules::check;
    let _: fn(&Utf8Path) -> Option<String> = path_rules::warning;
}

fn paths_items() {
    const _: &str = paths::STATE;
    const _: &str = paths::MANIFEST;
    const _: &str = paths::JOURNAL;
    const _: &str = paths::CMAKE_MODULES;
    const _: &str = paths::TOOLCHAIN_FILE;
    const _: &str = paths::ROOT;
}

fn plan_entry() {
    implements!(plan::Entry: Clone + Debug + Eq + PartialEq + Send + Sync);
    let _ = plan::Entry::File { contents: any::<Vec<u8>>(), executable: any::<bool>() };
    let _ = plan::Entry::Link(any::<Utf8PathBuf>());
    let _ = plan::Entry::HardLink { target: any::<Utf8PathBuf>(), size: any::<u64>(), modified: any::<SystemTime>() };
    let _ = plan::Entry::Block(any::<String>());
    let _ = plan::Entry::Stamp(any::<SystemTime>());
    let _ = [plan::Entry::Folder];
}

fn plan_plan() {
    implements!(plan::Plan: Clone + Debug + Default + Eq + PartialEq + Send + Sync);
    fn entries(this: &plan::Plan) -> impl Iterator<Item = (&str, &plan::Entry)> {
        plan::Plan::entries(this)
    }
    let _: for<'s> fn(&'s plan::Plan, &str) -> Option<&'s plan::Entry> = plan::Plan::get;
}

fn root_items() {
    const _: &str = NOWHERE;
    const _: [&str; 6] = ROOT_VARIABLES;
    fn result<T>(value: std::result::Result<T, Error>) -> Result<T> {
        value
    }
    let _: fn(&Inputs<'_>) -> Result<Rendered> = render;
}

fn error() {
    implements!(Error: Debug + Display + From<std::io::Error> + Send + Sync + std::error::Error);
    let _ = Error::Io(any::<std::io::Error>());
    let _ = Error::RefusedPath { path: any::<Utf8PathBuf>(), character: any::<String>() };
    let _ = Error::Damaged { path: any::<Utf8PathBuf>(), cause: any::<String>() };
    let _ = Error::NewerFormat { path: any::<Utf8PathBuf>(), format: any::<i64>() };
    let _ = Error::Obstructed(any::<Utf8PathBuf>());
    let _ = Error::Stub(any());
    let _ = Error::Template(any());
    let _: fn(&Error) -> Option<String> = Error::fix;
}

fn architectures() {
    implements!(Architectures: Clone + Debug + DeserializeOwned + Eq + PartialEq + Send + Serialize + Sync);
    let _ = Architectures { cmake: any::<String>(), torch: any::<String>() };
}

fn library_path() {
    implements!(LibraryPath: Clone + Copy + Debug + DeserializeOwned + Display + Eq + FromStr<Err = String> + PartialEq + Send + Serialize + Sync);
    match any() {
        LibraryPath::Auto | LibraryPath::Always | LibraryPath::Never => {}
    }
    const _: [(&str, LibraryPath); 3] = LibraryPath::NAMED;
}

fn options() {
    implements!(Options: Clone + Debug + Default + DeserializeOwned + Eq + PartialEq + Send + Serialize + Sync);
    let _ = Options {
        arch: any::<Option<detect::arch::Spec>>(),
        library_path: any::<LibraryPath>(),
        toolchain_file: any::<bool>(),
    };
}

fn activated<'a>() {
    implements!(Activated<'static>: Clone + Copy + Send + Sync);
    let _ = Activated {
        is_conda: any::<bool>(),
        has_nvcc: any::<bool>(),
        venv_scripts: any::<&'a [String]>(),
        watched: any::<&'a [(Utf8PathBuf, SystemTime)]>(),
        program: any::<&'a Utf8Path>(),
    };
}

fn inputs<'a>() {
    implements!(Inputs<'static>: Send + Sync);
    let _ = Inputs {
        toolkit: any::<&'a detect::Toolkit>(),
        home: any::<&'a Utf8Path>(),
        real_lib: any::<&'a Utf8Path>(),
        options: any::<&'a Options>(),
        architectures: any::<Option<&'a Architectures>>(),
        host_compiler: any::<Option<&'a detect::compiler::HostCompiler>>(),
        prefix: any::<Option<Activated<'a>>>(),
    };
}

fn rendered() {
    implements!(Rendered: Clone + Debug + Send + Sync);
    let _ = Rendered {
        plan: any::<plan::Plan>(),
        operations: any::<Vec<activation::Operation>>(),
        run_operations: any::<Vec<activation::Operation>>(),
    };
}
