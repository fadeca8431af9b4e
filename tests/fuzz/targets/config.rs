//! `cuda-shim.toml`. An error names a line that exists, and a BOM changes nothing.
#![no_main]

use cuda_shim::config;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let parse = |text: &str| {
        config::Config::parse(text, "/file".into(), Some("/home".into())).map(|config| config.choices.cuda)
    };
    let result = parse(text);
    assert_eq!(parse(&format!("\u{feff}{text}")), result);
    if let Err(message) = result {
        let line: usize = message.strip_prefix("/file, line ").unwrap().split(',').next().unwrap().parse().unwrap();
        assert!(line <= text.split('\n').count() + 1, "{message}");
    }
});
