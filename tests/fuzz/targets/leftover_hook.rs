//! The hook that `uninstall` leaves for an active shell. Whatever it says, only it and its folders are claimed.
#![no_main]

use cuda_shim_render::apply::Installation;
use cuda_shim_render::apply::manifest::Record;
use cuda_shim_render::paths::STATE;
use cuda_shim_render::plan::Plan;

const HOOK: &str = "etc/conda/deactivate.d/00-cuda-shim.sh";

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    cuda_shim_fuzz::file(HOOK, text);
    let installation = Installation::read(cuda_shim_fuzz::folder()).unwrap();
    for (path, _) in installation.changes(&Plan::default(), &Record::default(), false).unwrap().steps {
        assert!(HOOK.starts_with(&path) || STATE.starts_with(&path), "{path}");
    }
});
