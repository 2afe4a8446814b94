//! The thin path, for crowds in which most observers have few targets near them, or none.
//!
//! ```text
//! find each observer's cell, and the patch of cells from which each target can be seen  (cells)
//! sort the observers that are in some patch by their cell                               (watchers)
//! for each target, in order of id:
//!     test the observers in its patch, a vector at a time                               (sieve)
//!     trace the rays of all who have it in view together, back to their eyes
//! sort the clear rays by observer, which leaves each `seen` in order                    (tallies)
//! ```
//!
//! An observer costs a few instructions until a target is near, and nothing is kept from pass to
//! pass, so teleporting costs nothing. A guard has one ray or so, but a player has dozens, which
//! share their search of the obstacles. An observer whose features or near misses need more than
//! that is handed to the [`Checker`] (`handed`).

mod cells;
mod handed;
mod sieve;
mod tallies;
mod watchers;

use tickproof_spec::Layers;

use self::cells::Cells;
use self::handed::Handed;
use self::sieve::Sieve;
use self::tallies::Tallies;
use self::watchers::Watchers;
use super::bands::{Band, Bands};
use super::checker::Checker;
use super::context::Context;
use super::eye::Lens;
use super::lists::{BATCH, Lists};
use super::observers::Observers;
use super::shortcuts::Shortcuts;
use super::targets::Targets;
use crate::buffer::Buffer;
use crate::column::Flags;
use crate::lanes::*;

/// Waking a thread costs about as much as this many observers with a target near them.
const OBSERVERS_PER_THREAD: usize = 1024;

/// The candidates are counted for about this many observers.
const SAMPLE: usize = 256;

#[derive(Debug, Default)]
pub(super) struct Thin {
    cells: Cells,
    /// In bands, most targets have all their rays on one thread.
    bands: Bands,
}

/// One thread's room to work in.
#[derive(Debug, Default)]
pub(super) struct Room {
    /// The slots of its observers that have a target near them, or lists to carry on.
    visited: Buffer<u32>,
    watchers: Watchers,
    sieve: Sieve,
    handed: Handed,
    tallies: Tallies,
}

/// How much work a thin pass would be.
pub(super) struct Counts {
    /// The observers that are in some target's patch.
    pub(super) watchers: usize,
    /// The pairs of a target and an observer in its patch.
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
        self.cells.place(simd, observers, targets, all_round);
        let (total, watchers) = (observers.roster.len(), self.cells.has_company.count());
        let step = total.div_ceil(SAMPLE).max(1);
        let candidates =
            step * (0..total).step_by(step).map(|slot| self.cells.company(slot)).sum::<usize>();
        Counts { watchers, candidates }
    }

    /// Gets ready for a pass that was counted, and gives how many of `threads` can be kept busy.
    #[inline(always)]
    pub(super) fn index(
        &mut self,
        observers: &Observers,
        threads: usize,
        is_forced: bool,
    ) -> usize {
        let flags = &self.cells.has_company;
        let watchers = if threads > 1 { flags.count() } else { 0 };
        // A test's small crowd must reach the threads too.
        let threads = threads.min(watchers / if is_forced { 4 } else { OBSERVERS_PER_THREAD });
        self.bands.draw(observers, (flags.iter(), watchers), threads)
    }

    /// Finds the targets that may be in the areas of all who are due, for a budget to count.
    #[inline(always)]
    pub(super) fn survey<S: Simd>(&self, simd: S, pass: &Context, room: &mut Room) {
        room.visit(simd, pass.observers, &self.cells, Some(&pass.observers.due), Band::WHOLE);
        self.find(simd, pass, None, room);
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
        let band = self.bands.get(thread);
        room.visit(simd, pass.observers, &self.cells, pass.lookers(), band);
        if room.visited.is_empty() {
            return;
        }
        let blocked_by = usual_blocked_by(pass.observers);
        self.find(
            simd,
            pass,
            pass.shortcuts.allow(Shortcuts::CONE_ONLY).then_some(blocked_by),
            room,
        );
        let Room { visited, watchers, sieve, handed, tallies } = room;
        apart!(scan_targets: simd, sieve.bundle(simd, pass.targets, watchers.reader(), blocked_by, &mut checker.rays));
        if cfg!(tickproof_audit) {
            audit(pass, (visited, handed), sieve);
        }
        checker.stopwatch.lap(|times| &mut times.broad_phase);
        named!(
            stage_rays,
            checker.tracer.trace(simd, pass.surroundings(), &checker.rays, &sieve.bundles)
        );
        checker.stopwatch.lap(|times| &mut times.rays);
        apart!(stage_lists: simd, tallies.count(simd, pass, (band, handed), sieve, checker.tracer.outcomes()));
        apart!(stage_lists: simd, tallies.write(simd, pass, lists));
        checker.stopwatch.lap(|times| &mut times.lists);

        let has_news =
            |&slot: &usize| pass.observers.busy.get(slot) || handed.chain(slot).next().is_some();
        visited.len = 0;
        handed.observers.iter().filter(has_news).for_each(|slot| visited.push(slot as u32));
        for batch in visited.chunks(BATCH) {
            apart!(simd, checker.run(simd, pass, &mut handed.finder(pass), batch, lists));
        }
    }

    /// Finds the visited observers' pairs. Those of the plain observers, who are `blocked_by` just
    /// these layers, stay in the sieve. With no layers nobody is plain, and cones are left aside.
    #[inline(always)]
    fn find<S: Simd>(&self, simd: S, pass: &Context, blocked_by: Option<Layers>, room: &mut Room) {
        let Room { visited, watchers, sieve, handed, .. } = room;
        let (observers, all_round) = (pass.observers, blocked_by.is_none());
        handed.reset(observers.roster.len());
        if visited.is_empty() {
            return;
        }
        let is_plain = |slot: usize| {
            let optics = observers.optics.get(slot);
            optics.shortcuts.allow(Shortcuts::RAY_DECIDES)
                & (Some(optics.blocked_by) == blocked_by)
                & pass.checks(slot, optics)
        };
        let usual = observers.optics.common().map(|optics| Lens::of(optics, all_round));
        if !(usual.is_some() && pass.chosen.is_none() && is_plain(0)) {
            for slot in visited.iter().map(|&slot| slot as usize) {
                handed.observers.raise(slot, u64::from(!is_plain(slot)));
            }
        }
        apart!(scan_targets: simd, {
            watchers.fill(simd, observers, (&self.cells, visited), all_round);
            sieve.plan(pass.targets, &self.cells, watchers);
        });
        // Spelled out, so that the usual loop has nothing of the other in it.
        match usual {
            Some(usual) => {
                apart!(scan_targets: simd, sieve.look(simd, pass.targets, watchers.reader(), Some(usual), handed))
            }
            None => {
                apart!(scan_targets: simd, sieve.look(simd, pass.targets, watchers.reader(), None, handed))
            }
        }
        if handed.begin_chains() {
            sieve.hand_over(watchers.reader(), handed);
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.cells.bytes() + self.bands.bytes()
    }
}

impl Room {
    /// Counts the targets in the areas of some who were surveyed.
    #[inline(always)]
    pub(super) fn count_in_areas<S: Simd>(
        &mut self,
        simd: S,
        pass: &Context,
        checker: &mut Checker,
        wanted: &Flags,
        counts: &mut [u32],
    ) {
        self.visited.len = 0;
        wanted.iter().for_each(|slot| self.visited.push(slot as u32));
        for batch in self.visited.chunks(BATCH) {
            checker.count_in_areas(simd, pass, &mut self.handed.finder(pass), batch, counts);
        }
    }

    /// Lists those in a band who have lists to carry on, or are `lookers` with company.
    #[inline(always)]
    fn visit<S: Simd>(
        &mut self,
        simd: S,
        observers: &Observers,
        cells: &Cells,
        lookers: Option<&Flags>,
        band: Band,
    ) {
        let total = observers.roster.len();
        let (visited, mut len) = (self.visited.emptied_room(total), 0);
        for (word, has_company) in cells.has_company.words.iter().enumerate() {
            let looks = lookers.map_or(u64::MAX, |lookers| lookers.words[word]);
            let wanted = (has_company & looks | observers.busy.words[word])
                & band.members(simd, observers, word);
            for at in vectors(simd, 64.min(total - 64 * word)) {
                let keep = Keep::of_bits(simd, wanted >> at);
                put(keep.numbers() + (64 * word + at) as u32, visited, len);
                len += keep.count();
            }
        }
        self.visited.len = len;
    }

    pub(super) fn bytes(&self) -> usize {
        let pairs = self.sieve.bytes() + self.handed.bytes() + self.tallies.bytes();
        self.visited.bytes() + self.watchers.bytes() + pairs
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

/// Holds the filter's word on the plain observers' pairs to the precise tests.
fn audit(pass: &Context, (visited, handed): (&[u32], &Handed), sieve: &Sieve) {
    let mut pairs = rustc_hash::FxHashSet::default();
    for bundle in sieve.bundles.iter() {
        let casters = sieve.casters[bundle.rays()].iter();
        pairs.extend(casters.map(|&slot| (slot as usize, bundle.viewer.id)));
    }
    let observers = visited.iter().map(|&slot| slot as usize);
    for observer in observers.filter(|&slot| !handed.observers.get(slot)) {
        pass.audit(observer, |id| pairs.contains(&(observer, id)));
    }
}
