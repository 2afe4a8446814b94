//! Compares the engines, on every backend, over a history of rotation.

#![no_main]

use tickproof_conformance::Mechanic;
use tickproof_tests::History;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    History::from_bytes(Mechanic::Rotation, bytes).check().unwrap();
});
