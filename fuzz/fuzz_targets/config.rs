//! Reads the bytes as a `tickproof.toml`, and checks whatever comes of that.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    tickproof_tests::parsers::config(bytes);
});
