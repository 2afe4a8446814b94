//! The dense path, for crowds in which each observer has many targets near it.
//!
//! ```text
//! halve the observers by where they look, down to teams of a dozen or so        (regions)
//! for each batch of neighbouring teams:
//!     for each team:
//!         sift the targets, in order of id, down to those that it may see       (shortlists)
//!         test them for each of its observers, a vector at a time               (scan)
//!     trace the batch's rays, and write its lists
//! ```
//!
//! Sifting keeps the order, so no list needs sorting. Nothing is kept from pass to pass, so
//! teleporting costs nothing here. A batch's rays lie close together, and share their search of the
//! obstacles.

mod poses;
mod regions;
mod scan;
mod shortlists;
mod turns;

use self::poses::Poses;
use self::regions::Regions;
use self::scan::Scanner;
use self::shortlists::Everyone;
pub(super) use self::shortlists::Shortlists;
use self::turns::Turns;
use super::checker::Checker;
use super::context::Context;
use super::lists::Lists;
use super::observers::Observers;
use super::shortcuts::Shortcuts;
use super::targets::Targets;
use crate::column::Flags;
use crate::lanes::*;

/// Waking a thread costs about as much as this many observers.
const OBSERVERS_PER_THREAD: usize = 128;

#[derive(Debug, Default)]
pub(super) struct Dense {
    everyone: Everyone,
    poses: Poses,
    regions: Regions,
    turns: Turns,
}

impl Dense {
    /// Lists everyone, and gives how many of `threads` can be kept busy.
    #[inline(always)]
    pub(super) fn index<S: Simd>(
        &mut self,
        simd: S,
        observers: &Observers,
        targets: &Targets,
        threads: usize,
    ) -> usize {
        self.everyone.update(targets);
        self.poses.update(simd, observers);
        threads.min(observers.roster.len() / OBSERVERS_PER_THREAD).max(1)
    }

    /// Counts the targets in the areas of some observers, for a budget.
    #[inline(always)]
    pub(super) fn count_in_areas<S: Simd>(
        &mut self,
        simd: S,
        pass: &Context,
        (checker, shortlists): (&mut Checker, &mut Shortlists),
        wanted: &Flags,
        counts: &mut [u32],
    ) {
        self.regions.divide(simd, pass.observers, true, |word| wanted.words[word]);
        shortlists.reset(&self.everyone);
        for number in 0..self.regions.batches() {
            let (slots, first, teams) = self.regions.batch(number);
            let finder = &mut Scanner {
                dense: self,
                observers: pass.observers,
                shortlists,
                first,
                teams,
                next: &[],
            };
            checker.count_in_areas(simd, pass, finder, slots, counts);
        }
    }

    /// Shares out the observers who look or have lists to carry on.
    #[inline(always)]
    pub(super) fn divide<S: Simd>(&mut self, simd: S, pass: &Context, threads: usize) {
        let (lookers, all_round) = (pass.lookers(), !pass.shortcuts.allow(Shortcuts::CONE_ONLY));
        let looks = |word: usize| lookers.map_or(u64::MAX, |lookers| lookers.words[word]);
        self.regions.divide(simd, pass.observers, all_round, looks);
        let busy = &pass.observers.busy.words[..pass.observers.roster.len().div_ceil(64)];
        let idle = |word: usize| Bits(busy[word] & !looks(word)).map(move |bit| 64 * word + bit);
        self.regions.add_idle((0..busy.len()).flat_map(idle));
        self.turns.reset(self.regions.batches(), threads);
    }

    /// Does one thread's part of a pass.
    #[inline(always)]
    pub(super) fn run<S: Simd>(
        &self,
        simd: S,
        pass: &Context,
        (checker, shortlists): (&mut Checker, &mut Shortlists),
        lists: &mut Lists,
    ) {
        shortlists.reset(&self.everyone);
        for number in self.turns.take().flatten() {
            let (slots, first, teams) = self.regions.batch(number);
            let (observers, next) = (pass.observers, self.regions.batch(number + 1).0);
            let finder = &mut Scanner { dense: self, observers, shortlists, first, teams, next };
            checker.run(simd, pass, finder, slots, lists);
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.everyone.bytes() + self.poses.bytes() + self.regions.bytes()
    }
}
