//! conda's package records and history, PyTorch's `version.py` and `pyvenv.cfg`, through a whole detection.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let names = [
        "conda-meta/cudnn-9.1.0-0.json",
        "conda-meta/history",
        "lib/python3.12/site-packages/torch/version.py",
        "pyvenv.cfg",
    ];
    cuda_shim_fuzz::detect_with(&names.map(|name| (name, text)));
});
