//! The fast engine against the reference, and the promises that it makes besides.

mod allocations;
mod bodies;
mod calls;
mod cells;
mod frames;
mod histories;
mod leaks;
mod levels;
mod long_runs;
mod poses;
mod saved;
mod scenes;
mod snapshots;
mod trees;
mod walls;
mod worlds;

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use tickproof_fast::Backend;
use tickproof_tests::History;

/// Prints past the test harness, which would hide `eprintln!` from a test that passes.
fn announce(what: std::fmt::Arguments<'_>) {
    let backends: Vec<_> = Backend::available().map(Backend::name).collect();
    let line = format!("{what}; backends: {}\n", backends.join(", "));
    _ = std::io::stderr().write_all(line.as_bytes());
}

/// A number from the environment, for the recipes that run these tests for longer.
fn setting(name: &str, default: u32) -> u32 {
    let parse = |text: String| text.parse().unwrap_or_else(|_| panic!("{name} must be a number"));
    std::env::var(name).map_or(default, parse)
}

/// Shrinks a failing history, saves it as a case, and says what to do next.
fn report(failing: &History) -> String {
    let patience = Duration::from_secs(setting("TICKPROOF_SHRINK_SECONDS", 20).into());
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("findings");
    failing.shrunk(patience).save(&folder).expect("the finding can be written")
}
