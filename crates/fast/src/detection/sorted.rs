//! Writes the lists of plain observers, whose `seen` was found in order.

use std::ops::Range;

use tickproof_spec::Id;

use super::context::Context;
use super::lists::{END, Lists, Work};
use super::seen;
use crate::lanes::*;

/// `listed` gives each observer's slot, its work and its part of `found`, in which they have `total`
/// ids in all and a vector to spare.
#[inline(always)]
pub(super) fn write_sorted<S: Simd>(
    simd: S,
    pass: &Context,
    mut listed: impl ExactSizeIterator<Item = (u32, Work, Range<usize>)>,
    (found, total): (&[Id], usize),
    lists: &mut Lists,
) {
    let records = pass.records();
    let optics = pass.observers.optics.reader();
    lists.reserve(listed.len(), total);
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
        apart!(simd, write_in_full(simd, pass, (slot, work), &found[seen], lists));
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
