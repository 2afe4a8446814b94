//! Turns the targets' clear rays into the observers' lists.

use tickproof_spec::Id;

use super::handed::Handed;
use super::sieve::Sieve;
use crate::buffer::Buffer;
use crate::column::Flags;
use crate::detection::bands::Band;
use crate::detection::context::Context;
use crate::detection::lists::{Lists, Work};
use crate::detection::sorted::write_sorted;
use crate::lanes::*;
use crate::obstacles::Outcome;

#[derive(Debug, Default)]
pub(super) struct Tallies {
    /// Each ray's share of its fan's tests, in sixteenths.
    shares: Buffer<u32>,
    /// The slot of the observer, and the target's id, for each clear ray.
    clear: [Buffer<u32>; 2],
    /// For each observer, its rays plus their shares × 2³². Then where its next target goes in `found`.
    /// They are zero between passes, since clearing all would cost more than the few rays do.
    tallies: Buffer<u64>,
    /// Who has any rays.
    casting: Flags,
    /// The observers that need lists.
    listed: Buffer<Listed>,
    /// The targets that each one sees, in order of id, with a gap for each blocked ray.
    found: Buffer<Id>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Listed {
    slot: u32,
    work: Work,
}

impl Tallies {
    /// Sorts the clear rays by observer. The targets came in order of id, and stay so.
    #[inline(always)]
    pub(super) fn count<S: Simd>(
        &mut self,
        simd: S,
        pass: &Context,
        (band, handed): (Band, &Handed),
        sieve: &Sieve,
        fans: &[Outcome],
    ) {
        let (casters, total) = (&sieve.casters.data[..], sieve.casters.len);
        let [slots, ids] = &mut self.clear;
        let [shares, slots, ids, found] =
            [&mut self.shares, slots, ids, &mut self.found].map(|it| {
                it.reset(total);
                &mut it.data[..]
            });
        let (bundles, mut clear) = (&sieve.bundles[..], 0);
        for fan in fans {
            let share = S::u32s::splat(simd, fan.tests.min(1 << 12) * 16 / fan.count);
            let id = S::u32s::splat(simd, bundles[fan.bundle as usize].viewer.id);
            for at in vectors(simd, fan.count as usize) {
                let (at, keep) = (fan.first as usize + at, Keep::of_bits(simd, fan.clear >> at));
                put(share, shares, at);
                put(keep.words(words(simd, casters, at)), slots, clear);
                put(id, ids, clear);
                clear += keep.count();
            }
        }

        let everyone = pass.observers.roster.len();
        let tallies = self.tallies.emptied_room(everyone);
        self.casting.reset(everyone);
        for (&slot, &share) in casters[..total].iter().zip(&*shares) {
            let tally = &mut tallies[slot as usize];
            *tally = tally.wrapping_add(u64::from(share) << 32 | 1);
            self.casting.raise(slot as usize, 1);
        }

        let (listed, mut len, mut start) = (self.listed.emptied_room(everyone), 0, 0);
        let (busy, handed) = (&pass.observers.busy.words[..], &handed.observers.words[..]);
        for (word, &casting) in self.casting.words.iter().enumerate() {
            let carry_on = busy[word] & !handed[word] & band.members(simd, pass.observers, word);
            for slot in Bits(casting | carry_on).map(|bit| 64 * word + bit) {
                let tally = std::mem::replace(&mut tallies[slot], start);
                let work = Work { rays: tally as u32, tests: (tally >> 32).div_ceil(16) as u32 };
                listed[len] = Listed { slot: slot as u32, work };
                (len, start) = (len + 1, start + u64::from(work.rays));
            }
        }
        for (&slot, &id) in slots[..clear].iter().zip(&*ids) {
            let next = &mut tallies[slot as usize];
            found[*next as usize] = id;
            *next += 1;
        }
        (self.listed.len, self.found.len) = (len, clear);
    }

    /// Writes what was counted, and sets the tallies back to zero.
    #[inline(always)]
    pub(super) fn write<S: Simd>(&mut self, simd: S, pass: &Context, lists: &mut Lists) {
        let (found, ends, mut start) = (&self.found.data[..], &mut self.tallies.data[..], 0);
        let findings = |&Listed { slot, work }: &Listed| {
            let seen = start..std::mem::take(&mut ends[slot as usize]) as usize;
            start += work.rays as usize;
            (slot, work, seen)
        };
        write_sorted(simd, pass, self.listed.iter().map(findings), (found, self.found.len), lists);
    }

    pub(super) fn bytes(&self) -> usize {
        4 * self.found.bytes() + self.tallies.bytes() + self.listed.bytes()
    }
}
