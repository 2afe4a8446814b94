//! The settings of a fast engine that must never change a result.
//!
//! Every agreement test and fuzz target configures its engines here and nowhere else, so a new
//! setting needs one line in this file.

use std::sync::{Arc, LazyLock};

use rayon::{ThreadPool, ThreadPoolBuilder};
use tickproof_conformance::generate::Choices;
use tickproof_fast::chase::Chase;
use tickproof_fast::collision::Collision;
use tickproof_fast::detection::{Detection, Forced, Path};
use tickproof_fast::projectiles::Projectiles;
use tickproof_fast::rotation::Rotation;
use tickproof_fast::{Backend, Threads};

/// A world of the fast engine. The simplest choices must give it its default settings.
pub(crate) trait Configure {
    fn configure(&mut self, backend: Backend, choices: &mut Choices<'_>);
}

impl Configure for Detection {
    fn configure(&mut self, backend: Backend, choices: &mut Choices<'_>) {
        self.set_backend(backend);
        self.set_threads(any_threads(choices));
        self.track_stage_times(choices.one_in(16));
        self.force_paths(any_paths(choices));
    }
}

impl Configure for Chase {
    fn configure(&mut self, backend: Backend, choices: &mut Choices<'_>) {
        self.set_backend(backend);
        self.set_threads(any_threads(choices));
        self.force_paths(any_paths(choices));
    }
}

impl Configure for Rotation {
    fn configure(&mut self, backend: Backend, _: &mut Choices<'_>) {
        self.set_backend(backend);
    }
}

impl Configure for Projectiles {
    fn configure(&mut self, backend: Backend, _: &mut Choices<'_>) {
        self.set_backend(backend);
    }
}

impl Configure for Collision {
    fn configure(&mut self, backend: Backend, _: &mut Choices<'_>) {
        self.set_backend(backend);
    }
}

/// A pool of so many threads.
pub fn pool_of(threads: usize) -> Threads {
    Threads::Pool(new_pool(threads))
}

fn new_pool(threads: usize) -> Arc<ThreadPool> {
    Arc::new(ThreadPoolBuilder::new().num_threads(threads).build().expect("threads can be started"))
}

fn any_paths(choices: &mut Choices<'_>) -> Forced {
    let path = choices.pick(&[None, Some(Path::Dense), Some(Path::Thin), Some(Path::Few)]);
    Forced { path, walls: choices.pick(&[None, Some(false), Some(true)]) }
}

fn any_threads(choices: &mut Choices<'_>) -> Threads {
    static POOLS: LazyLock<[Arc<ThreadPool>; 2]> = LazyLock::new(|| [2, 5].map(new_pool));
    match choices.below(4) {
        0 => Threads::Off,
        1 => Threads::Ambient,
        pool => Threads::Pool(POOLS[pool as usize - 2].clone()),
    }
}
