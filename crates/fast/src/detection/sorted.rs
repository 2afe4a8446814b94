//! Writes the lists of plain observers, who see just what is at the ends of their clear rays.

use std::ops::Range;

use tickproof_spec::Id;

use super::context::Context;
use super::lists::{END, Lists, Work};
use super::seen;
use crate::lanes::*;

/// `listed` gives each observer's slot, its work and its part of `found`, in which they have `total`
/// ids in all and a block to spare.
#[inline(always)]
pub(super) fn write_sorted<S: Simd>(
    simd: S,
    pass: &Context,
    mut listed: impl ExactSizeIterator<Item = (u32, Work, Range<usize>)>,
    (found, total): (&[Id], usize),
    lists: &mut Lists,
) {
    let records = pass.records();
    lists.reserve(listed.len(), total);
    loop {
        // Most lists need no extras, and those have a loop of their own.
        let (mut appender, mut other) = (lists.appender(), None);
        for (slot, work, seen) in listed.by_ref() {
            let (last, found) =
                (records(slot as usize), (&found[seen.start..], seen.end - seen.start));
            last.prefetch_later();
            let remembers = || pass.observers.optics.get(slot as usize).memory >= 0.0;
            if last.has_memories() || !appender.append(simd, (slot, work), found, last, remembers) {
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
        lists.optional.open(Default::default());
    }
    lists.open_entry(slot, work);
    seen::write_changes(simd, pass, last, memory, entry, lists);
}
