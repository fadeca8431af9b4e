//! Checks a toolkit against `--require`.

use std::sync::Arc;

use crate::Toolkit;
use crate::catalog::Spec;
use crate::context::Context;

/// Something that was required and is not there.
pub(super) struct Unmet<'c> {
    pub(super) part: &'c Arc<Spec>,
    /// The name that it was asked for by.
    pub(super) asked: &'c str,
}

/// The required parts and add-ons that `toolkit` lacks.
pub(super) fn unmet<'c>(context: &'c Context, toolkit: &Toolkit) -> Vec<Unmet<'c>> {
    let named = context.request.require.iter().filter_map(|asked| Some((context.catalog.named(asked)?, asked)));
    named
        .filter(|(part, asked)| !is_met(context, toolkit, part, asked))
        .map(|(part, asked)| Unmet { part, asked })
        .collect()
}

fn is_met(context: &Context, toolkit: &Toolkit, part: &Spec, asked: &str) -> bool {
    // A cross build takes these from the build machine's toolkit.
    if part.file.is_some() && toolkit.platform != context.host.platform() {
        return true;
    }
    // A library's name, such as `cudart_static`, asks for that very library.
    let library =
        part.libraries.iter().find(|library| library.name.eq_ignore_ascii_case(asked) && !part.answers_to(asked));
    let has_library = library.is_none_or(|library| library.files.iter().any(|file| toolkit.library(file).is_some()));
    toolkit.component(&part.name).is_some() && has_library
}
