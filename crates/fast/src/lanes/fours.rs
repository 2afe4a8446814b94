//! Vectors as rows of records that have four numbers each.
//!
//! No number leaves its four lanes here, since a shuffle across a whole vector takes far longer.

use fearless_simd::f32x4;

use super::*;

/// How many records the widest vector holds.
pub(crate) const FOURS: usize = BLOCK / 4;

/// As many records as fill a vector, side by side.
#[inline(always)]
pub(crate) fn side_by_side<S: Simd>(simd: S, record: impl Fn(usize) -> f32x4<S>) -> S::f32s {
    let fours = width::<S>() / 4;
    let low = record(0).combine(record(1 % fours));
    floats(simd, low.combine(record(2 % fours).combine(record(3 % fours))).as_slice(), 0)
}

/// The fields of each lane's `record`.
#[inline(always)]
pub(crate) fn fields_of<S: Simd>(simd: S, record: impl Fn(usize) -> f32x4<S>) -> [S::f32s; 4] {
    let mut rows = [splat(simd, 0.0); 4];
    for (number, row) in rows.iter_mut().enumerate() {
        *row = side_by_side(
            simd,
            #[inline(always)]
            |four| record(4 * four + number),
        );
    }
    transposed(simd, rows)
}

/// Writes a record for each lane.
#[inline(always)]
pub(crate) fn put_records<S: Simd>(simd: S, fields: [S::f32s; 4], records: &mut [[f32; 4]]) {
    let rows = transposed(simd, fields);
    for (lane, record) in records[..width::<S>()].iter_mut().enumerate() {
        *record = rows[lane % 4].as_slice().as_chunks().0[lane / 4];
    }
}

/// Each record in another order.
#[inline(always)]
pub(crate) fn shuffled<S: Simd>(simd: S, records: S::f32s, order: [usize; 4]) -> S::f32s {
    records.swizzle_dyn_within_blocks(S::u8s::from_fn(
        simd,
        #[inline(always)]
        |byte| (4 * order[byte / 4 % 4] + byte % 4) as u8,
    ))
}

/// Interleaves each record of one vector with the same of another.
#[inline(always)]
pub(super) fn zip<S: Simd>(simd: S, a: S::f32s, b: S::f32s) -> [S::f32s; 2] {
    let (is_even, low, high) = (mask_of(simd, 0x5555), [0, 0, 1, 1], [2, 2, 3, 3]);
    [
        is_even.select(shuffled(simd, a, low), shuffled(simd, b, low)),
        is_even.select(shuffled(simd, a, high), shuffled(simd, b, high)),
    ]
}

#[inline(always)]
fn transposed<S: Simd>(simd: S, [a, b, c, d]: [S::f32s; 4]) -> [S::f32s; 4] {
    let (even, odd) = (zip(simd, a, c), zip(simd, b, d));
    let (low, high) = (zip(simd, even[0], odd[0]), zip(simd, even[1], odd[1]));
    [low[0], low[1], high[0], high[1]]
}
