//! Checks the observers for whom only their rays are left to decide, as one list of pairs.

use tickproof_spec::{Id, Layers};

use super::cells::Cells;
use super::sieve::{Look, Sieve};
use crate::buffer::Buffer;
use crate::column::bytes;
use crate::detection::context::Context;
use crate::detection::lists::{END, Lists, Work};
use crate::detection::seen;
use crate::lanes::*;
use crate::obstacles::{Bundle, Outcome, Rays, Viewer};

/// How many observers are sifted at a time, so that their looks stay in the L1 cache.
const TOGETHER: usize = 256;

/// Pairs of an observer and a target that is surely in its range and its cone, in order of the
/// observer's slot and then of the target's id.
#[derive(Debug, Default)]
pub(super) struct Pairs {
    sieve: Sieve,
    observers: Buffer<u32>,
    targets: Buffer<u32>,
    /// Each pair's ray, as its fan × 16 + its lane.
    lanes: Buffer<u32>,
    /// The observer at the end of each ray.
    casters: Buffer<u32>,
    /// The observers that need lists.
    listed: Buffer<Listed>,
    /// For each target, how many rays it has, and then where its next one goes.
    cursors: Vec<Cursor>,
    /// The rays of each target that has any.
    pub(super) bundles: Buffer<Bundle>,
    /// For each fan, each ray's share of its tests × 2¹⁶, and a bit for each clear ray.
    verdicts: Buffer<u32>,
    /// The targets of the pairs whose ray is clear.
    found: Buffer<Id>,
    /// Totals over the pairs before each one, and over them all.
    before: Buffer<Totals>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Listed {
    slot: u32,
    /// Where its pairs end. They start where those of the one before end.
    end: u32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Cursor {
    ray: u32,
    lane: u32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Totals {
    found: u32,
    /// In sixteenths, since a fan's tests are shared out among its rays.
    tests: u32,
}

impl Pairs {
    /// Finds the pairs of some observers. Those whose pairs are in any doubt, or who are not
    /// `blocked_by` just these layers, are added to `others`.
    #[inline(always)]
    pub(super) fn find<S: Simd>(
        &mut self,
        simd: S,
        pass: &Context,
        (cells, slots): (&Cells, &[u32]),
        blocked_by: Layers,
        others: &mut Buffer<u32>,
    ) {
        self.make_room(slots.len(), 2 * TOGETHER * width::<S>());
        // One before the first gives it a start.
        let (listed, mut last) = (self.listed.emptied_room(slots.len()), 0);
        listed[0] = Listed { slot: u32::MAX, end: 0 };
        let (reader, mut last_slot) = (cells.reader(), u32::MAX);
        for some in slots.chunks(TOGETHER) {
            let looks =
                apart!(simd, self.sieve.sift(simd, pass, (cells, some), blocked_by, others));
            let most = looks.len() * width::<S>();
            let (first, mut len) = (self.targets.len, 0);
            let (observers, targets) = (self.observers.room(most), self.targets.room(most));
            for &Look { observer, first: entry, entries } in looks {
                let found = S::mask32s::from_bitmask(simd, entries.into());
                put(reader.slots(simd, entry as usize).compress(found), targets, len);
                put(S::u32s::splat(simd, observer), observers, len);
                len += entries.count_ones() as usize;
                last += usize::from(std::mem::replace(&mut last_slot, observer) != observer);
                listed[last] = Listed { slot: observer, end: (first + len) as u32 };
            }
            (self.observers.len, self.targets.len) = (first + len, first + len);
        }
        self.listed.len = last + 1;
        if cfg!(tickproof_audit) {
            for [before, Listed { slot, end }] in self.listed.array_windows() {
                audit(pass, *slot as usize, &self.targets[before.end as usize..*end as usize]);
            }
        }
    }

    /// Empties the lists, with room to spare for a pass like the last.
    fn make_room(&mut self, observers: usize, unused_lanes: usize) {
        let pairs = self.targets.len;
        self.observers.reset(pairs + unused_lanes);
        self.targets.reset(pairs + unused_lanes);
        self.lanes.reset(pairs);
        self.casters.reset(pairs);
        self.verdicts.reset(pairs);
        self.found.reset(pairs);
        self.before.reset(pairs);
        self.listed.reset(observers);
    }

    /// Sorts the pairs by target, into rays that lead from each target back to the eyes.
    #[inline(always)]
    pub(super) fn bundle(&mut self, pass: &Context, blocked_by: Layers, rays: &mut Rays) {
        let (targets, total) = (pass.targets, self.targets.len);
        self.cursors.clear();
        self.cursors.resize(targets.roster.len(), Cursor::default());
        let cursors = &mut self.cursors[..];
        self.targets.iter().for_each(|&target| cursors[target as usize].ray += 1);

        let (bundles, mut len) = (self.bundles.emptied_room(cursors.len()), 0);
        let (mut next, positions) = (Cursor::default(), targets.position.reader());
        for (slot, (cursor, &id)) in cursors.iter_mut().zip(targets.roster.ids()).enumerate() {
            let count = std::mem::replace(cursor, next).ray;
            let viewer = Viewer { id, eye: positions(slot), blocked_by, looks_back: true };
            bundles[len] = Bundle::new(viewer, next.ray as usize..(next.ray + count) as usize);
            len += usize::from(count > 0);
            next.ray += count;
            next.lane += count.next_multiple_of(BLOCK as u32);
        }
        self.bundles.len = len;

        // One scattered write for each ray, and then the other columns in order.
        let (lanes, casters) = (self.lanes.emptied_room(total), self.casters.emptied_room(total));
        for ((&observer, &target), lane) in self.observers.iter().zip(&*self.targets).zip(lanes) {
            let cursor = &mut cursors[target as usize];
            (casters[cursor.ray as usize], *lane) = (observer, cursor.lane);
            *cursor = Cursor { ray: cursor.ray + 1, lane: cursor.lane + 1 };
        }
        let (eyes, ids) = (pass.observers.position.reader(), pass.observers.roster.ids());
        rays.fill(casters[..total].iter().map(|&slot| (eyes(slot as usize), ids[slot as usize])));
        self.lanes.len = total;
    }

    /// Writes the lists, given what became of the bundles' fans.
    #[inline(always)]
    pub(super) fn write<S: Simd>(
        &mut self,
        simd: S,
        pass: &Context,
        fans: &[Outcome],
        lists: &mut Lists,
    ) {
        let (ids, total) = (pass.targets.roster.ids(), self.targets.len);
        let verdicts = &mut self.verdicts.emptied_room(fans.len())[..fans.len()];
        for (verdict, fan) in verdicts.iter_mut().zip(fans) {
            let share = fan.tests.saturating_mul(SIXTEENTHS[(fan.count as usize).min(BLOCK)]);
            *verdict = share.min(u16::MAX.into()) << BLOCK | fan.clear;
        }
        let (found, before) = (self.found.emptied_room(total), self.before.emptied_room(total));
        let mut totals = Totals::default();
        for ((&target, &lane), before) in self.targets.iter().zip(&*self.lanes).zip(&mut *before) {
            let verdict = verdicts[lane as usize / BLOCK];
            (*before, found[totals.found as usize]) = (totals, ids[target as usize]);
            totals.found += verdict >> (lane as usize % BLOCK) & 1;
            totals.tests = totals.tests.wrapping_add(verdict >> BLOCK);
        }
        before[total] = totals;

        let findings = |[Listed { end: start, .. }, Listed { slot, end }]: &[Listed; 2]| {
            let (from, to) = (before[*start as usize], before[*end as usize]);
            let work =
                Work { rays: end - start, tests: to.tests.wrapping_sub(from.tests).div_ceil(16) };
            (*slot, work, from.found as usize..to.found as usize)
        };
        let (mut listed, records) = (self.listed.array_windows().map(findings), pass.records());
        let optics = pass.observers.optics.reader();
        lists.reserve(self.listed.len, totals.found as usize);
        loop {
            // Most lists fit a vector and need no extras, and those have a loop of their own.
            let (mut appender, mut other) = (lists.appender(), None);
            for (slot, work, seen) in listed.by_ref() {
                let (last, count) = (records(slot as usize), seen.end - seen.start);
                last.prefetch_later();
                let ended = first_lanes(simd, count)
                    .select(words(simd, found, seen.start), S::u32s::splat(simd, END));
                let same = ended.simd_eq(words(simd, last.seen_and_beyond(), 0)).to_bitmask();
                let is_same = same.trailing_ones() as usize > count;
                let is_simple = !last.has_memories()
                    && (is_same || count < width::<S>() && optics(slot as usize).memory < 0.0);
                let changed = (!is_same).then_some(last);
                if !(is_simple && appender.append(simd, (slot, work), (ended, count), changed)) {
                    other = Some((slot, work, seen));
                    break;
                }
            }
            appender.finish();
            let Some((slot, work, seen)) = other else { return };
            write_in_full(simd, pass, (slot, work), &found[seen], lists);
        }
    }

    pub(super) fn bytes(&self) -> usize {
        let pairs = 6 * self.targets.bytes() + self.before.bytes();
        pairs
            + self.sieve.bytes()
            + self.listed.bytes()
            + bytes(&self.cursors)
            + self.bundles.bytes()
    }
}

#[inline(always)]
fn write_in_full<S: Simd>(
    simd: S,
    pass: &Context,
    (slot, work): (u32, Work),
    seen: &[Id],
    lists: &mut Lists,
) {
    let last = pass.record(slot as usize);
    lists.seen.extend(seen);
    lists.seen.push(END);
    let (memory, entry) = (pass.observers.optics.get(slot as usize).memory, lists.entries.len);
    if memory >= 0.0 {
        lists.open_extras(Default::default());
    }
    lists.open_entry(slot, work);
    seen::write_changes(simd, pass, last, memory, entry, lists);
}

/// Each ray's share of a fan of so many, about.
const SIXTEENTHS: [u32; 17] = [0, 16, 8, 5, 4, 3, 3, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1];

/// Holds the filter's word on an observer's pairs to the precise tests.
fn audit(pass: &Context, observer: usize, found: &[u32]) {
    let (view, optics) = (pass.observers.view(observer), pass.observers.optics.get(observer));
    for (slot, &id) in pass.targets.roster.ids().iter().enumerate() {
        let position = pass.targets.position.get(slot);
        let wanted = id != pass.observers.roster.ids()[observer]
            && optics.looks_for.intersects(pass.targets.layers[slot]);
        let is_paired = found.contains(&(slot as u32));
        let in_reach = view.in_area(position) || !is_paired && view.in_lose_range(position);
        let counts = wanted && in_reach && (view.in_cone(position) || view.is_close(position));
        assert_eq!(is_paired, counts, "an f32 filter was sure, and wrong");
    }
}
