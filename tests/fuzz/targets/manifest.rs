//! Manifests. Whatever one says, no step of a change leaves the prefix.
#![no_main]

use cuda_shim_fuzz::{file, folder};
use cuda_shim_render::apply::Installation;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let prefix = folder().join("env");
    file("env/lib/cuda-shim/manifest.toml", text);
    let Ok(installation) = Installation::read(&prefix) else { return };
    installation.manifest().unwrap().record_for(&prefix);
    // Only compared and never carried out, since the paths are arbitrary.
    let Ok(changes) = installation.changes(&Default::default(), &Default::default(), false) else { return };
    for (path, _) in changes.steps {
        assert!(!path.starts_with('/') && !path.split('/').any(|part| part == ".."), "{path}");
    }
});
