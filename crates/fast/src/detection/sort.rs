//! Sorts an observer's ids with a bitonic network, which has no branch to mispredict.

use super::lists::END;
use crate::lanes::*;

/// Past this many ids, the network's extra log factor costs more than branches do.
const LONGEST: usize = 1 << 14;

/// Writes the first `count` of `from` to `to` in order, followed by [`END`]. Both slices must have
/// a vector to spare, and `to` one item more.
#[inline(always)]
pub(super) fn sort_into<S: Simd>(simd: S, from: &[u32], count: usize, to: &mut [u32]) {
    let end = S::u32s::splat(simd, END);
    if count <= width::<S>() {
        put(sort_lanes(simd, first_lanes(simd, count).select(words(simd, from, 0), end)), to, 0);
        to[width::<S>()] = END;
        return;
    }
    if count > LONGEST {
        to[..count].copy_from_slice(&from[..count]);
        to[..count].sort_unstable();
    } else {
        apart!(simd, sort_vectors(simd, from, count, to));
    }
    to[count] = END;
}

/// Every comparison puts the smaller value first, so missing vectors at the end can be skipped.
#[inline(always)]
fn sort_vectors<S: Simd>(simd: S, from: &[u32], count: usize, to: &mut [u32]) {
    let (width, end) = (width::<S>(), S::u32s::splat(simd, END));
    for at in vectors(simd, count) {
        let some = first_lanes(simd, count - at).select(words(simd, from, at), end);
        put(sort_lanes(simd, some), to, at);
    }
    let mut run = width;
    while run < count {
        for high in vectors(simd, count).filter(|high| high & run != 0) {
            let low = high ^ (2 * run - width);
            let (a, b) = (words(simd, to, low), words(simd, to, high).reverse());
            put(a.min(b), to, low);
            put(a.max(b).reverse(), to, high);
        }
        let mut gap = run / 2;
        while gap >= width {
            for high in vectors(simd, count).filter(|high| high & gap != 0) {
                let (a, b) = (words(simd, to, high - gap), words(simd, to, high));
                put(a.min(b), to, high - gap);
                put(a.max(b), to, high);
            }
            gap /= 2;
        }
        for at in vectors(simd, count) {
            put(exchanges::<S, 8, 4, 2, 1>(simd, words(simd, to, at)), to, at);
        }
        run *= 2;
    }
}

#[inline(always)]
fn sort_lanes<S: Simd>(simd: S, ids: S::u32s) -> S::u32s {
    let fours = exchanges::<S, 1, 3, 1, 0>(simd, ids);
    if width::<S>() == 4 {
        return fours;
    }
    let eights = exchanges::<S, 7, 2, 1, 0>(simd, fours);
    if width::<S>() == 8 { eights } else { exchanges::<S, 15, 4, 2, 1>(simd, eights) }
}

#[inline(always)]
fn exchanges<S: Simd, const A: usize, const B: usize, const C: usize, const D: usize>(
    simd: S,
    ids: S::u32s,
) -> S::u32s {
    let ids = exchange::<S, B>(simd, exchange::<S, A>(simd, ids));
    exchange::<S, D>(simd, exchange::<S, C>(simd, ids))
}

/// Orders each lane with lane `^ PARTNER`, if there is one.
#[inline(always)]
fn exchange<S: Simd, const PARTNER: usize>(simd: S, ids: S::u32s) -> S::u32s {
    if PARTNER == 0 || PARTNER >= width::<S>() {
        return ids;
    }
    let partners = ids.swizzle_dyn(load::<S, S::u8s>(simd, &const { partner_bytes(PARTNER) }, 0));
    let higher =
        S::mask32s::from_bitmask(simd, const { higher_lanes(PARTNER) } & low_bits(width::<S>()));
    higher.select(ids.max(partners), ids.min(partners))
}

const fn partner_bytes(partner: usize) -> [u8; 4 * BLOCK] {
    let (mut bytes, mut byte) = ([0; 4 * BLOCK], 0);
    while byte < bytes.len() {
        bytes[byte] = (byte ^ (4 * partner)) as u8;
        byte += 1;
    }
    bytes
}

const fn higher_lanes(partner: usize) -> u64 {
    let (mut lanes, mut lane) = (0, 0);
    while lane < BLOCK {
        lanes |= ((lane > lane ^ partner) as u64) << lane;
        lane += 1;
    }
    lanes
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;
    use crate::Backend;

    #[test]
    fn sorts_every_length_with_repeats_on_every_backend() {
        for backend in Backend::available() {
            for count in (0..300).chain([1000, 4097, LONGEST, LONGEST + 1]) {
                let scrambled = |n: usize| (n as u32 % 211).wrapping_mul(2_654_435_761) >> 1;
                let from: Vec<u32> = (count..2 * count + BLOCK).map(scrambled).collect();
                let mut to = vec![0; count + BLOCK + 1];
                dispatch!(backend.level, simd => sort_into(simd, &from, count, &mut to));
                let mut expected = from[..count].to_vec();
                expected.sort_unstable();
                expected.push(END);
                assert_eq!(to[..=count], expected, "{count} ids on {backend}");
            }
        }
    }
}
