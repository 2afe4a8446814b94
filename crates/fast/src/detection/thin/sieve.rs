//! Finds the observers that have each target in range and in their cone, among those of its patch.
//!
//! It works in short loops with no branch to mispredict, since long ones wait on themselves.

use std::hint::select_unpredictable;

use tickproof_spec::Layers;

use super::cells::{Cells, EVERYWHERE};
use super::handed::Handed;
use super::watchers::{Reader, Watchers};
use crate::buffer::Buffer;
use crate::detection::eye::{Candidates, Lens};
use crate::detection::targets::Targets;
use crate::lanes::*;
use crate::obstacles::{Bundle, Rays, Viewer};

/// With fewer watchers than this to a row, most rows have none in reach.
const SPARSE: usize = 3;

/// That is judged by about this many rows.
const SAMPLE: usize = 32;

/// A target, and the watchers in one row of its patch.
#[derive(Clone, Copy, Debug, Default)]
struct Row {
    slot: u32,
    watchers: [u32; 2],
}

impl Row {
    #[inline(always)]
    fn len(&self) -> usize {
        (self.watchers[1] - self.watchers[0]) as usize
    }
}

/// The lanes of a vector of watchers that may have a row's target in view.
#[derive(Clone, Copy, Debug, Default)]
struct Find {
    row: u32,
    first: u32,
    lanes: u16,
    /// Those of them for which a clear ray may not be enough.
    doubts: u16,
}

#[derive(Debug, Default)]
pub(super) struct Sieve {
    rows: Buffer<Row>,
    finds: Buffer<Find>,
    /// The rays of each target that has any.
    pub(super) bundles: Buffer<Bundle>,
    /// The slot of the observer at the end of each ray.
    pub(super) casters: Buffer<u32>,
}

impl Sieve {
    /// Lists the rows that hold anyone, for the targets in order of id.
    #[inline(never)]
    pub(super) fn plan(&mut self, targets: &Targets, cells: &Cells, watchers: &Watchers) {
        let (grid, stretches, ids) = (cells.grid, watchers.stretches(), targets.roster.ids());
        let everywhere = stretches(EVERYWHERE as usize..EVERYWHERE as usize + 1);
        let room = self.rows.emptied_room((grid.runs(0).count() + 1) * ids.len());
        let (patches, mut len) = (&cells.patches.as_slice()[..ids.len()], 0);
        for &(_, slot) in targets.by_id.entries() {
            let mut add = |watchers @ [start, end]: [u32; 2]| {
                room[len] = Row { slot, watchers };
                len += usize::from(start < end);
            };
            for run in grid.runs(patches[slot as usize]) {
                add(stretches(run..run + grid.columns as usize));
            }
            if everywhere[0] < everywhere[1] {
                add(everywhere);
            }
        }
        self.rows.len = len;
    }

    /// Drops the rows whose few watchers are all out of reach as seen from above. In a sparse crowd
    /// most are, and this takes under half the time of testing them.
    #[inline(always)]
    fn drop_far_rows<S: Simd>(
        &mut self,
        simd: S,
        targets: &Targets,
        watchers: Reader,
        usual: Option<Lens>,
    ) {
        let (rows, mut len) = (&mut self.rows.data[..self.rows.len], 0);
        let positions = targets.position.reader();
        for first in (0..rows.len()).step_by(64) {
            let mut near = 0;
            for (number, &Row { slot, watchers: [start, end] }) in
                rows[first..].iter().take(64).enumerate()
            {
                let target = Triple::splat(simd, positions(slot as usize));
                let reach = watchers.eyes(simd, start as usize, usual).may_reach(target);
                // A row of over a vector is always kept.
                let first_near = (reach.to_bitmask() | 1 << width::<S>()).trailing_zeros();
                near |= u64::from(first_near < end - start) << number;
            }
            for number in Bits(near) {
                (rows[len], len) = (rows[first + number], len + 1);
            }
        }
        self.rows.len = len;
    }

    /// Tests every row. An observer with a target in any doubt is handed over.
    #[inline(always)]
    pub(super) fn look<S: Simd>(
        &mut self,
        simd: S,
        targets: &Targets,
        watchers: Reader,
        usual: Option<Lens>,
        handed: &mut Handed,
    ) {
        let rows = self.rows.len;
        let sample = self.rows.iter().step_by(rows.div_ceil(SAMPLE).max(1));
        if sample.clone().map(Row::len).sum::<usize>() < SPARSE * sample.len() {
            self.drop_far_rows(simd, targets, watchers, usual);
        }
        let looks: usize = self.rows.iter().map(|row| row.len().div_ceil(width::<S>())).sum();
        // How many rows are left varies far more than how many there were.
        self.finds.reset(looks.max(rows));
        let (rows, finds) = (&self.rows.data[..=self.rows.len], &mut self.finds.data[..]);
        let ids = targets.roster.ids();
        let (positions, layers) = (targets.position.reader(), &targets.layers[..ids.len()]);
        let (mut number, mut first, mut len, mut any_doubts) = (0, rows[0].watchers[0], 0, 0);
        for _ in 0..looks {
            let Row { slot, watchers: [_, end] } = rows[number];
            let target = Candidates {
                positions: Triple::splat(simd, positions(slot as usize)),
                ids: S::u32s::splat(simd, ids[slot as usize]),
                layers: S::u32s::splat(simd, layers[slot as usize].bits()),
            };
            let sifted = watchers.eyes(simd, first as usize, usual).sift(target);
            let used = low_bits(width::<S>().min((end - first) as usize));
            let lanes = (sifted.likely.to_bitmask() & used) as u16;
            let doubts = sifted.needs_more(target).to_bitmask() as u16 & lanes;
            finds[len] = Find { row: number as u32, first, lanes, doubts };
            (len, any_doubts) = (len + usize::from(lanes != 0), any_doubts | doubts);
            first += width::<S>() as u32;
            let is_done = first >= end;
            first = select_unpredictable(is_done, rows[number + 1].watchers[0], first);
            number += usize::from(is_done);
        }
        self.finds.len = len;
        for find in self.finds.iter().take_while(|_| any_doubts != 0) {
            for lane in Bits(find.doubts.into()) {
                handed.observers.raise(watchers.slot(find.first as usize + lane), 1);
            }
        }
    }

    /// Takes the pairs of the observers that are handed over out of the finds.
    #[inline(never)]
    pub(super) fn hand_over(&mut self, watchers: Reader, handed: &mut Handed) {
        // Backwards, so that each chain is in order of id.
        for find in self.finds.data[..self.finds.len].iter_mut().rev() {
            for lane in Bits(find.lanes.into()) {
                let observer = watchers.slot(find.first as usize + lane);
                if handed.observers.get(observer) {
                    handed.add(observer, self.rows[find.row as usize].slot);
                    find.lanes &= !(1 << lane);
                }
            }
        }
        let mut kept = 0;
        for place in 0..self.finds.len {
            self.finds.data[kept] = self.finds[place];
            kept += usize::from(self.finds[place].lanes != 0);
        }
        self.finds.len = kept;
    }

    /// Turns the finds into rays that lead from each target back to the eyes.
    #[inline(always)]
    pub(super) fn bundle<S: Simd>(
        &mut self,
        simd: S,
        targets: &Targets,
        watchers: Reader,
        blocked_by: Layers,
        rays: &mut Rays,
    ) {
        let total = self.finds.iter().map(|find| find.lanes.count_ones() as usize).sum();
        rays.len = 0;
        self.casters.reset(total);
        self.bundles.reset(self.rows.len);
        let (casters, bundles) = (&mut self.casters.data[..], &mut self.bundles.data[..]);
        let (rows, mut writer) = (&self.rows[..], rays.writer(total));
        let (ids, positions) = (targets.roster.ids(), targets.position.reader());
        let (mut len, mut last_target, mut start) = (0, u32::MAX, 0);
        for &Find { row, first, lanes, .. } in self.finds.iter() {
            let slot = rows[row as usize].slot;
            let (id, eye) = (ids[slot as usize], positions(slot as usize));
            let is_new = std::mem::replace(&mut last_target, slot) != slot;
            (len, start) =
                (len + usize::from(is_new), select_unpredictable(is_new, writer.len, start));
            let (at, keep) = (first as usize, Keep::of_bits(simd, lanes.into()));
            put(keep.words(watchers.slots(simd, at)), casters, writer.len);
            writer.append(watchers.positions(simd, at), watchers.ids(simd, at), keep);
            let viewer = Viewer { id, eye, blocked_by, looks_back: true };
            bundles[len - 1] = Bundle::new(viewer, start..writer.len);
        }
        (rays.len, self.casters.len, self.bundles.len) = (total, total, len);
    }

    pub(super) fn bytes(&self) -> usize {
        self.rows.bytes() + self.finds.bytes() + self.bundles.bytes() + self.casters.bytes()
    }
}
