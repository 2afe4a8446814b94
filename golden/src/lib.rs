//! tickproof's golden cases and starter ports, embedded so that an installed program has them.
//!
//! ```
//! let case = &tickproof_golden::CASES[0];
//! assert!(case.path.ends_with(".json") && case.text.contains("\"expect\""));
//! ```

mod starters;

pub use starters::{STARTERS, Starter};

/// A case, or a file of a starter port.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct File {
    /// Its path inside `golden/cases` or the starter, with forward slashes.
    pub path: &'static str,
    /// Its contents.
    pub text: &'static str,
}

macro_rules! embed {
    ($path:literal) => {
        File {
            path: $path,
            text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/cases/", $path)),
        }
    };
}

/// Every golden case, sorted by path.
pub static CASES: &[File] = include!(concat!(env!("OUT_DIR"), "/cases.rs"));
