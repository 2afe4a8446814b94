//! Finds what was gained and lost between two lists that are in order of id.

use fearless_simd::{mask32x16, u32x16};
use tickproof_spec::Id;

use super::lists::END;
use crate::lanes::*;

/// Copies so many ids, and an [`END`] after them. Both sides must have a block to spare.
#[inline(always)]
pub(super) fn copy_ended<S: Simd>(simd: S, from: &[Id], count: usize, to: &mut [Id]) {
    for at in vectors(simd, BLOCK.max(count + 1)) {
        let is_used = first_lanes(simd, count.saturating_sub(at));
        put(is_used.select(words(simd, from, at), S::u32s::splat(simd, END)), to, at);
    }
}

/// Writes the ids only in `now`, and those only in `before`, and gives how many of each.
/// Both lists end with [`END`]. They are mostly the same, so whole vectors are skipped.
#[inline(always)]
pub(super) fn compare<S: Simd>(
    simd: S,
    now: &[Id],
    before: &[Id],
    gained: &mut [Id],
    lost: &mut [Id],
) -> [usize; 2] {
    let (mut in_now, mut in_before, mut gains, mut losses) = (0, 0, 0, 0);
    loop {
        let new = words(simd, now, in_now);
        let stops = (new.simd_ne(words(simd, before, in_before)) | new.simd_eq(END)).to_bitmask();
        let same = (stops | 1 << width::<S>()).trailing_zeros() as usize;
        (in_now, in_before) = (in_now + same, in_before + same);
        if stops == 0 {
            continue;
        }
        let (new, old) = (now[in_now], before[in_before]);
        if new == old {
            return [gains, losses];
        }
        (gained[gains], lost[losses]) = (new, old);
        let (gain, loss) = (usize::from(new < old), usize::from(new > old));
        (gains, in_now, losses, in_before) =
            (gains + gain, in_now + gain, losses + loss, in_before + loss);
    }
}

/// The same for the used lanes of one block, at a cost that does not depend on how many differ.
#[inline(always)]
pub(super) fn compare_block<S: Simd>(
    simd: S,
    (now, is_used): (u32x16<S>, mask32x16<S>),
    before: &[Id],
    gained: &mut [Id],
    lost: &mut [Id],
) -> [usize; 2] {
    let (mut is_new, mut losses) = (is_used, 0);
    for &id in before {
        let is_here = now.simd_eq(id);
        (is_new, lost[losses]) = (is_new & !is_here, id);
        losses += usize::from(!is_here.any_true());
    }
    let (is_new, mut gains) = (is_new.to_bitmask(), 0);
    for at in vectors(simd, BLOCK) {
        let keep = Keep::of_bits(simd, is_new >> at);
        put(keep.words(words(simd, now.as_slice(), at)), gained, gains);
        gains += keep.count();
    }
    [gains, losses]
}
