//! The variables in which a shell keeps its stack of activations, as `NAME=VALUE` lines.
#![no_main]

use cuda_shim_detect::Host;
use cuda_shim_render::activation::{Activator, EnvScript, Format, enter, is_active};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let variables = text.lines().filter_map(|line| line.split_once('='));
    let host = Host::new(variables.map(|(name, value)| (name.to_owned(), value.to_owned())), "/");
    is_active("/env".into(), &host);
    EnvScript::new(Format::Json, &host).undo_latest().unwrap();
    // This also works out how to leave without the binary.
    enter(Format::Sh, Activator::Venv, "/env".into(), &[], &host).unwrap();
});
