//! Runs the same frames through several contenders, interleaved, and prints the ratios.

mod changes;
mod clock;
mod peers;
mod rays;
mod variations;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use tickproof_fast::Backend;

#[derive(Parser)]
struct Options {
    /// What to race
    race: Race,
    /// Level files to add to the peers' scenes, each with 2,000 observers, 2,000 or 40 targets and a range of 12 m
    levels: Vec<PathBuf>,
    /// Run only the scenes whose name contains this, or one of its parts between bars
    #[arg(long, default_value = "")]
    only: String,
    /// Frames in each run
    #[arg(long, default_value_t = 40, value_parser = clap::value_parser!(u32).range(4..))]
    frames: u32,
    /// Runs of each contender; a frame counts with its quickest
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// The engine's instruction set, in place of the best
    #[arg(long, value_parser = |name: &str| Backend::from_name(name).ok_or("this CPU has no such backend"))]
    backend: Option<Backend>,
    /// Leave out the slower peers
    #[arg(long)]
    quick: bool,
}

impl Options {
    fn wants(&self, scene: &str) -> bool {
        self.only.split('|').any(|part| scene.contains(part))
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Race {
    /// The engine against Embree, obvhs and parry3d
    Peers,
    /// The engine against Embree in the town, with from 1 to 10,000 targets
    Sweep,
    /// A world that changes: a moving mesh, streaming, and rolling back
    Changes,
    /// Ray queries against Embree and parry3d
    Rays,
    /// The engine against itself: threads, larger crowds, features and awkward scenes
    Variations,
}

fn main() -> ExitCode {
    let options = Options::parse();
    println!("backend: {}", options.backend.unwrap_or_default());
    let outcome = match options.race {
        Race::Peers => peers::run(&options),
        Race::Sweep => peers::sweep(&options),
        Race::Changes => changes::run(&options),
        Race::Rays => rays::run(&options),
        Race::Variations => variations::run(&options),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::from(2)
        },
        |()| ExitCode::SUCCESS,
    )
}
