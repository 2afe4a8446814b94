//! Reads the bytes as an OBJ, glTF or GLB file, and checks whatever comes of that.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    tickproof_tests::parsers::level(bytes);
});
