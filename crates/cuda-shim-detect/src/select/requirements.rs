//! Checks a toolkit against `--require`.

use std::sync::Arc;

use crate::Toolkit;
use crate::catalog::ComponentSpec;
use crate::context::DetectContext;

/// Something that was required and is not there.
pub(super) struct Unmet<'c> {
    pub(super) component: &'c Arc<ComponentSpec>,
    /// The name that it was asked for by.
    pub(super) asked: &'c str,
}

/// The required components and add-ons that `toolkit` lacks.
pub(super) fn unmet<'c>(context: &'c DetectContext, toolkit: &Toolkit) -> Vec<Unmet<'c>> {
    let named = context.request.require.iter().filter_map(|asked| Some((context.catalog.named(asked)?, asked)));
    named
        .filter(|(component, asked)| !is_met(context, toolkit, component, asked))
        .map(|(component, asked)| Unmet { component, asked })
        .collect()
}

fn is_met(context: &DetectContext, toolkit: &Toolkit, component: &ComponentSpec, asked: &str) -> bool {
    // A cross build takes these from the build machine's toolkit.
    if component.file.is_some() && toolkit.platform != context.host.platform() {
        return true;
    }
    // A library's name, such as `cudart_static`, asks for that very library.
    let library = component
        .libraries
        .iter()
        .find(|library| library.name.eq_ignore_ascii_case(asked) && !component.answers_to(asked));
    let has_library = library.is_none_or(|library| library.files.iter().any(|file| toolkit.library(file).is_some()));
    toolkit.component(&component.name).is_some() && has_library
}
