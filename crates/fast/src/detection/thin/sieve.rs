//! Finds the targets that each observer has in range and in its cone, among those of its cell.
//!
//! It works in short loops with no branch to mispredict, since long ones wait on themselves.

use tickproof_spec::Layers;

use super::cells::{Cells, Reader};
use crate::buffer::Buffer;
use crate::detection::context::Context;
use crate::detection::eye::{Eye, SURE, Sifted};
use crate::detection::optics::Cone;
use crate::detection::shortcuts::Shortcuts;
use crate::lanes::*;

/// One observer's look at up to a vector of entries.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Look {
    pub(super) observer: u32,
    pub(super) first: u32,
    /// At first how many entries are left from there, and then a bit for each that is in view.
    pub(super) entries: u32,
}

#[derive(Debug, Default)]
pub(super) struct Sieve {
    looks: Buffer<Look>,
}

impl Sieve {
    /// Gives the looks of some observers that find a target, or whose lists must be carried on.
    /// Those with a target in any doubt, or who are not `blocked_by` just these layers, are added
    /// to `others` instead.
    #[inline(always)]
    pub(super) fn sift<S: Simd>(
        &mut self,
        simd: S,
        pass: &Context,
        (cells, observers): (&Cells, &[u32]),
        blocked_by: Layers,
        others: &mut Buffer<u32>,
    ) -> &[Look] {
        let first_other = others.len;
        self.plan(simd, cells.reader(), observers);
        // Spelled out, so that the usual loop has nothing of the other in it.
        match pass.shortcuts.allow(Shortcuts::CONE_ONLY) && pass.chosen.is_none() {
            true => self.look::<S, true>(simd, pass, cells, blocked_by, others),
            false => self.look::<S, false>(simd, pass, cells, blocked_by, others),
        }
        if others.len > first_other {
            self.drop_looks_of(&others[first_other..]);
        }
        &self.looks
    }

    /// Everyone gets a look, even at nothing.
    #[inline(always)]
    fn plan<S: Simd>(&mut self, _: S, cells: Reader, observers: &[u32]) {
        let (mut room, mut len) = (self.looks.emptied_room(2 * observers.len()), 0);
        for &observer in observers {
            let near = cells.near(observer as usize);
            let (first, entries, width) =
                (near.start as u32, (near.end - near.start) as u32, width::<S>() as u32);
            let look = |skipped| Look {
                observer,
                first: first + skipped,
                entries: entries.wrapping_sub(skipped),
            };
            room[len..len + 2].copy_from_slice(&[look(0), look(width)]);
            len += 1 + usize::from(entries > width);
            if entries > 2 * width {
                self.looks.len = len;
                (2 * width..entries)
                    .step_by(width as usize)
                    .for_each(|at| self.looks.push(look(at)));
                self.looks.room(2 * observers.len());
                (len, room) = (self.looks.len, &mut self.looks.data);
            }
        }
        self.looks.len = len;
    }

    #[inline(always)]
    fn look<S: Simd, const IS_USUAL: bool>(
        &mut self,
        simd: S,
        pass: &Context,
        cells: &Cells,
        blocked_by: Layers,
        others: &mut Buffer<u32>,
    ) {
        let (reader, all) = (cells.reader(), pass.observers);
        let (ids, optics_of) = (all.roster.ids(), all.optics.reader());
        let (positions, aheads) =
            (all.position.reader_of(ids.len()), cells.ahead.reader_of(ids.len()));
        let busy = &all.busy.words[..ids.len().div_ceil(64)];
        let all_round = !IS_USUAL && !pass.shortcuts.allow(Shortcuts::CONE_ONLY);
        let (looks, mut kept) = (&mut self.looks.data[..self.looks.len], 0);
        for place in 0..looks.len() {
            let Look { observer: slot, first, entries } = looks[place];
            let (index, at) = (slot as usize, first as usize);
            let optics = *optics_of(index);
            let scanned = if all_round { Cone::ALL_ROUND } else { optics.cone };
            let eye =
                Eye::new(optics, (ids[index], slot), positions(index), aheads(index), scanned);
            let candidates = reader.candidates(simd, at, entries);
            let Sifted { ends, likely, margin, closeness } = eye.sift(simd, candidates);
            let is_moved = ends.z.simd_ne(candidates.positions.z);
            let doubts = likely & (margin.min(-closeness).simd_le(SURE) | is_moved);

            let found = likely.to_bitmask() as u32;
            let matters = (found != 0) | (busy[index / 64] >> (index % 64) & 1 == 1);
            looks[kept] = Look { observer: slot, first, entries: found };
            kept += usize::from(matters);
            let checks =
                if IS_USUAL { optics.watching } else { !all_round && pass.checks(index, &optics) };
            let is_plain =
                optics.shortcuts.allow(Shortcuts::RAY_DECIDES) & (optics.blocked_by == blocked_by);
            if !(is_plain & checks) || doubts.any_true() {
                hand_over(slot, matters, others);
            }
        }
        self.looks.len = kept;
    }

    /// Both lists are in order of slot.
    #[inline(never)]
    fn drop_looks_of(&mut self, others: &[u32]) {
        let (mut kept, mut next) = (0, 0);
        for place in 0..self.looks.len {
            let look = self.looks.data[place];
            next += usize::from(others.get(next).is_some_and(|&other| other < look.observer));
            self.looks.data[kept] = look;
            kept += usize::from(others.get(next) != Some(&look.observer));
        }
        self.looks.len = kept;
    }

    pub(super) fn bytes(&self) -> usize {
        self.looks.bytes()
    }
}

#[cold]
#[inline(never)]
fn hand_over(observer: u32, matters: bool, others: &mut Buffer<u32>) {
    let is_new = others.last() != Some(&observer);
    others.room(0)[0] = observer;
    others.len += usize::from(matters & is_new);
}
