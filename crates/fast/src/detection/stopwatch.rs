//! Adds up the time that each stage takes, when that is asked for.

use std::time::{Duration, Instant};

use super::report::StageTimes;

#[derive(Debug, Default)]
#[repr(C)]
pub(super) struct Stopwatch {
    last: Option<Instant>,
    pub(super) times: StageTimes,
}

impl Stopwatch {
    #[inline(always)]
    pub(super) fn restart(&mut self, is_on: bool) {
        // One that was off is still all zeros.
        if is_on || self.last.is_some() {
            *self = Self { last: is_on.then(Instant::now), times: StageTimes::default() };
        }
    }

    /// Counts some threads' times in place of its own since the last lap.
    pub(super) fn take_over<'a>(&mut self, threads: impl Iterator<Item = &'a Self>) {
        for Self { times, .. } in threads {
            self.times.index += times.index;
            self.times.broad_phase += times.broad_phase;
            self.times.rays += times.rays;
            self.times.lists += times.lists;
        }
        self.last = self.last.map(|_| Instant::now());
    }

    /// Adds the time since the last lap to a stage.
    #[inline(always)]
    pub(super) fn lap(&mut self, stage: fn(&mut StageTimes) -> &mut Duration) {
        if let Some(last) = &mut self.last {
            add_lap(last, stage(&mut self.times));
        }
    }
}

#[cold]
fn add_lap(last: &mut Instant, total: &mut Duration) {
    let now = Instant::now();
    *total += now - std::mem::replace(last, now);
}
