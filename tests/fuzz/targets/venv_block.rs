//! Our block in an activate script: putting it in and taking it out leaves what taking it out alone would.
#![no_main]

#[path = "../../../crates/cuda-shim-render/src/apply/block.rs"]
mod block;

libfuzzer_sys::fuzz_target!(|script: &[u8]| {
    for name in ["activate", "activate.bat"] {
        let replaced = |script: &[u8], lines| block::replaced(name.into(), script, lines);
        let with_block = replaced(script, Some("ours\n"));
        assert_eq!(replaced(&with_block, Some("ours\n")), with_block);
        assert_eq!(replaced(&with_block, None), replaced(script, None));
    }
});
