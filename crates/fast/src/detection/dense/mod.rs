//! The dense path, for crowds in which each observer has many targets near it.
//!
//! ```text
//! give each thread a band of the world                                          (shares)
//! halve its observers by where they look, down to teams of a dozen or so        (regions)
//! for each batch of neighbouring teams:
//!     for each team:
//!         sift the targets, in order of id, down to those that it may see       (shortlists)
//!         test them for each of its observers, a vector at a time               (scan)
//!     fetch the fields of those that were found, which are the ends of rays     (everyone)
//!     trace the batch's rays, and write its lists
//! ```
//!
//! Sifting keeps the order, so no list needs sorting. Nothing is kept from pass to pass, so
//! teleporting costs nothing here. A batch's rays lie close together, and share their search of the
//! obstacles.

mod everyone;
mod poses;
mod regions;
mod scan;
mod shares;
mod shortlists;

use self::everyone::Everyone;
use self::poses::Poses;
use self::regions::Regions;
use self::scan::{Notes, Scanner};
use self::shares::Share;
use self::shortlists::Shortlists;
use super::bands::{Band, Bands};
use super::checker::Checker;
use super::context::Context;
use super::lists::Lists;
use super::observers::Observers;
use super::shortcuts::Shortcuts;
use crate::column::Flags;
use crate::lanes::*;

/// Waking a thread costs about as much as this many observers.
const OBSERVERS_PER_THREAD: usize = 128;

#[derive(Debug, Default)]
pub(super) struct Dense {
    /// How many passes it has begun.
    passes: u64,
    bands: Bands,
    /// One for each band.
    shares: Vec<Share>,
    threads: usize,
}

/// One thread's room to work in. Each makes its own copy of the crowd, since filling one that other
/// cores have read would keep them all waiting.
#[derive(Debug, Default)]
pub(super) struct Room {
    /// The pass that the copy is of.
    pass: u64,
    everyone: Everyone,
    poses: Poses,
    shortlists: Shortlists,
    notes: Notes,
}

impl Room {
    #[inline(always)]
    fn update<S: Simd>(&mut self, simd: S, pass: &Context, number: u64) {
        if std::mem::replace(&mut self.pass, number) != number {
            apart!(stage_index: simd, {
                self.everyone.update(pass.targets);
                self.shortlists.update(simd, &self.everyone);
                self.poses.update(simd, pass.observers);
            });
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.everyone.bytes() + self.poses.bytes() + self.shortlists.bytes() + self.notes.bytes()
    }
}

impl Dense {
    /// Begins a pass, and gives how many of `threads` can be kept busy.
    pub(super) fn index(&mut self, observers: &Observers, threads: usize) -> usize {
        self.passes += 1;
        let total = observers.roster.len();
        let threads = threads.min(total / OBSERVERS_PER_THREAD);
        self.threads = self.bands.draw(observers, (0..total, total), threads);
        self.shares.resize_with(self.threads.max(self.shares.len()), Share::default);
        self.shares.iter_mut().for_each(Share::reset);
        self.threads
    }

    /// Counts the targets in the areas of some observers, for a budget.
    #[inline(always)]
    pub(super) fn count_in_areas<S: Simd>(
        &mut self,
        simd: S,
        pass: &Context,
        (checker, room): (&mut Checker, &mut Room),
        wanted: &Flags,
        counts: &mut [u32],
    ) {
        let (observers, total) = (pass.observers, pass.observers.roster.len());
        room.update(simd, pass, self.passes);
        let regions = self.shares[0].regions(
            #[inline(always)]
            |regions| regions.divide(simd, (observers, total), true, |word| wanted.words[word]),
        );
        room.shortlists.reset();
        for batch in 0..regions.batches() {
            let finder = &mut Scanner::new(observers, (&regions, batch), room);
            checker.count_in_areas(simd, pass, finder, regions.batch(batch).0, counts);
        }
        drop(regions);
        self.shares[0].reset();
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
        room.update(simd, pass, self.passes);
        for number in (thread..self.threads).chain(0..thread) {
            let (share, band) = (&self.shares[number], self.bands.get(number));
            let regions = share.regions(
                #[inline(always)]
                |regions| apart!(stage_index: simd, self.divide(simd, pass, band, regions)),
            );
            checker.stopwatch.lap(|times| &mut times.index);
            room.shortlists.reset();
            for batch in std::iter::from_fn(|| share.take_turn(regions.batches())).flatten() {
                let finder = &mut Scanner::new(pass.observers, (&regions, batch), room);
                checker.run(simd, pass, finder, regions.batch(batch).0, lists);
            }
        }
    }

    /// Divides those in a band who look or have lists to carry on.
    #[inline(always)]
    fn divide<S: Simd>(&self, simd: S, pass: &Context, band: Band, regions: &mut Regions) {
        let (observers, total) = (pass.observers, pass.observers.roster.len());
        let (lookers, all_round) = (pass.lookers(), !pass.shortcuts.allow(Shortcuts::CONE_ONLY));
        let looks = |word: usize| lookers.map_or(u64::MAX, |lookers| lookers.words[word]);
        let mut population = 0;
        for word in 0..total.div_ceil(64) {
            population += band.members(simd, observers, word).count_ones() as usize;
        }
        // A band has room to spare, since borders move.
        let most = (3 * total / (2 * self.threads)).clamp(population, total);
        regions.divide(
            simd,
            (observers, most),
            all_round,
            #[inline(always)]
            |word| band.members(simd, observers, word) & looks(word),
        );
        let mut idle = 0;
        for word in 0..total.div_ceil(64) {
            let carry_on = observers.busy.words[word] & !looks(word);
            for bit in Bits(carry_on & band.members(simd, observers, word)) {
                regions.add_idle(64 * word + bit, idle);
                idle += 1;
            }
        }
    }

    pub(super) fn bytes(&self) -> usize {
        let shares: usize = self.shares.iter().map(Share::bytes).sum();
        self.bands.bytes() + shares
    }
}
