//! The libraries that the Python hook loads for the packages that need them.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use cuda_shim_detect::Toolkit;

use super::context::CommandContext;

/// By top-level import name, the libraries that the loader would miss, in the order of loading.
pub fn preloads(context: &CommandContext, toolkit: Option<&Toolkit>) -> BTreeMap<String, Vec<Utf8PathBuf>> {
    let mut by_import: BTreeMap<String, Vec<Utf8PathBuf>> = BTreeMap::new();
    for needs in context.packages.needs(&context.host, toolkit) {
        for name in needs.package.imports() {
            for library in &needs.preloads {
                // Several packages can share a namespace.
                let libraries = by_import.entry(name.clone()).or_default();
                if !libraries.contains(library) {
                    libraries.push(library.clone());
                }
            }
        }
    }
    by_import
}
