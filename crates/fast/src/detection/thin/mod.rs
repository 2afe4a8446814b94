//! The thin path, for crowds in which most observers have few targets near them, or none.
//!
//! ```text
//! enter each target, in order of id, in the cells of a grid about it
//! for each observer whose cell is not empty:
//!     test the cell's targets, and note the pairs in range and in the cone
//! for each target:
//!     trace all its pairs' rays together, from the target back to the eyes
//! for each observer: its clear pairs are its `seen`, already in order
//! ```
//!
//! An observer costs a few instructions until it has a pair, and nothing is kept from pass to
//! pass, so teleporting costs nothing. A guard has one ray or so, but a player has dozens, which
//! share their search of the obstacles. An observer whose features or near misses need more than
//! that is handed to the [`Checker`].

mod cells;
mod pairs;
mod scan;
mod sieve;

use tickproof_spec::Layers;

use self::cells::Cells;
use self::pairs::Pairs;
use self::scan::Scanner;
use super::checker::Checker;
use super::context::Context;
use super::eye::Finder;
use super::lists::Lists;
use super::observers::Observers;
use super::targets::Targets;
use crate::buffer::Buffer;
use crate::column::bytes;
use crate::lanes::*;

/// Waking a thread costs about as much as this many observers with a target near them.
const OBSERVERS_PER_THREAD: usize = 1024;

/// The candidates are counted for about this many observers.
const SAMPLE: usize = 1024;

#[derive(Debug, Default)]
pub(super) struct Thin {
    cells: Cells,
    /// The observers that have a target near them, or lists to carry on.
    visited: Buffer<u32>,
    /// The x at which each thread's band of the world ends, but for the last.
    borders: Vec<f32>,
}

/// One thread's room to work in.
#[derive(Debug, Default)]
pub(super) struct Room {
    visited: Buffer<u32>,
    pairs: Pairs,
}

/// How much work a thin pass would be.
pub(super) struct Counts {
    /// The places that the targets take in the cells.
    pub(super) entries: usize,
    /// The pairs of an observer and a target in its cell.
    pub(super) candidates: usize,
}

impl Thin {
    /// Finds everyone's cells, and who is worth visiting. With `all_round`, cones are left aside.
    #[inline(always)]
    pub(super) fn count<S: Simd>(
        &mut self,
        simd: S,
        observers: &Observers,
        targets: &Targets,
        all_round: bool,
    ) -> Counts {
        self.cells.count(simd, observers, targets, all_round);
        let (sizes, buckets) = (self.cells.sizes(), self.cells.of_observer.as_slice());
        let (visited, mut len) = (self.visited.emptied_room(buckets.len()), 0);
        let flags = self.cells.has_company.words.iter().enumerate();
        for (word, has_company) in flags {
            let wanted = has_company | observers.busy.words[word];
            for at in vectors(simd, 64) {
                let keep = S::mask32s::from_bitmask(simd, wanted >> at & low_bits(width::<S>()));
                put((lane_numbers(simd) + (64 * word + at) as u32).compress(keep), visited, len);
                len += count::<S>(keep);
            }
        }
        self.visited.len = len;
        let near = |&slot: &u32| sizes[buckets[slot as usize] as usize] as usize;
        let step = len.div_ceil(SAMPLE).max(1);
        let candidates = step * self.visited.iter().step_by(step).map(near).sum::<usize>();
        Counts { entries: self.cells.entries(), candidates }
    }

    /// Fills the cells that were counted, and gives how many of `threads` can be kept busy.
    pub(super) fn index(
        &mut self,
        observers: &Observers,
        targets: &Targets,
        threads: usize,
        is_forced: bool,
    ) -> usize {
        self.cells.fill(targets);
        self.cells.face(observers, &self.visited);
        // A test's small crowd must reach the threads too.
        let share = if is_forced { 4 } else { OBSERVERS_PER_THREAD };
        let threads = threads.min(self.visited.len / share).max(1);
        // In bands, most targets have all their rays on one thread.
        self.borders.clear();
        if threads > 1 {
            let sample = |number: usize| self.visited[number * self.visited.len / 256] as usize;
            let mut sample: [f32; 256] = std::array::from_fn(|n| observers.position.x[sample(n)]);
            sample.sort_unstable_by(f32::total_cmp);
            self.borders.extend((1..threads).map(|thread| sample[thread * 256 / threads]));
        }
        threads
    }

    #[inline(always)]
    pub(super) fn finder(&self) -> impl Finder {
        Scanner::new(self.cells.reader())
    }

    /// Does the part of a pass that falls to the thread of this number.
    #[inline(always)]
    pub(super) fn run<S: Simd>(
        &self,
        simd: S,
        pass: &Context,
        thread: usize,
        (checker, room): (&mut Checker, &mut Room),
        lists: &mut Lists,
    ) {
        let slots = self.in_band(pass.observers, thread, &mut room.visited);
        let (pairs, blocked_by) = (&mut room.pairs, usual_blocked_by(pass.observers));
        checker.enlisted.len = 0;
        apart!(scan_targets: simd, {
            pairs.find(simd, pass, (&self.cells, slots), blocked_by, &mut checker.enlisted);
        });
        checker.stopwatch.lap(|times| &mut times.broad_phase);
        apart!(stage_rays: simd, {
            pairs.bundle(pass, blocked_by, &mut checker.rays);
            checker.tracer.trace(simd, pass.surroundings(), &checker.rays, &pairs.bundles);
        });
        checker.stopwatch.lap(|times| &mut times.rays);
        apart!(stage_lists: simd, pairs.write(simd, pass, checker.tracer.outcomes(), lists));
        checker.stopwatch.lap(|times| &mut times.lists);
        if checker.enlisted.len > 0 {
            apart!(simd, checker.run_enlisted(simd, pass, &mut self.finder(), &[], lists));
        }
    }

    fn in_band<'a>(
        &'a self,
        observers: &Observers,
        thread: usize,
        own: &'a mut Buffer<u32>,
    ) -> &'a [u32] {
        if self.borders.is_empty() {
            return &self.visited;
        }
        let low = thread.checked_sub(1).map_or(f32::NEG_INFINITY, |before| self.borders[before]);
        let high = self.borders.get(thread).copied().unwrap_or(f32::INFINITY);
        let (room, mut len) = (own.emptied_room(self.visited.len), 0);
        for &slot in self.visited.iter() {
            let x = observers.position.x[slot as usize];
            room[len] = slot;
            len += usize::from((low <= x) & (x < high));
        }
        &room[..len]
    }

    pub(super) fn bytes(&self) -> usize {
        self.cells.bytes() + self.visited.bytes() + bytes(&self.borders)
    }
}

impl Room {
    pub(super) fn bytes(&self) -> usize {
        self.visited.bytes() + self.pairs.bytes()
    }
}

/// Rays can be traced together only if the same layers block them. Three observers vote on which.
fn usual_blocked_by(observers: &Observers) -> Layers {
    let count = observers.roster.len();
    let vote = |slot: usize| {
        if slot < count { observers.optics.get(slot).blocked_by } else { Layers::ALL }
    };
    let [a, b, c] = [0, count / 3, 2 * count / 3].map(vote);
    if b == c { b } else { a }
}
