//! The variables in which a shell keeps its stack of activations, as `NAME=VALUE` lines.
#![no_main]

use cuda_shim_detect::Host;
use cuda_shim_render::activation::{Activator, Format, enter, is_active, undo_latest_script};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let variables = text.lines().filter_map(|line| line.split_once('='));
    let host = Host::new(variables.map(|(name, value)| (name.to_owned(), value.to_owned())), "/");
    is_active("/env".into(), &host);
    undo_latest_script(Format::Json, &host).unwrap();
    // This also works out how to leave without the binary.
    enter(Format::Sh, Activator::Venv, "/env".into(), &[], &host).unwrap();
});
