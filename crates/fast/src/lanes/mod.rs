//! Small pieces that the kernels share, over the CPU's own vector width.
//!
//! Everything that touches a vector is `#[inline(always)]`, closures too: code gets a backend's
//! instructions only by being inlined into the function that `dispatch!` or `apart!` made.

/// Implements arithmetic traits for a wrapper of vectors, field by field.
macro_rules! operators {
    ($type:ident: $($trait:ident $method:ident),*; $fields:tt) => {$(
        impl<S: Simd> $trait for $type<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                operators!(@each self other $method $fields)
            }
        }
    )*};
    (@each $a:ident $b:ident $method:ident [$($field:tt)*]) => {
        Self { $($field: $a.$field.$method($b.$field)),* }
    };
}

mod doubles;
mod fours;
mod keep;
mod triple;

pub(crate) use fearless_simd::prelude::*;
use glam::Vec4;
use tickproof_spec::limits::MIN_MAGNITUDE;

pub(crate) use self::doubles::{Both, Doubles};
pub(crate) use self::fours::{FOURS, fields_of, put_records, shuffled, side_by_side};
pub(crate) use self::keep::Keep;
pub(crate) use self::triple::Triple;

/// Data is laid out in blocks of the widest vector, and narrower ones take a block in parts.
pub(crate) const BLOCK: usize = 16;

/// 2⁻²⁴: the most that one f32 operation is off by, relatively.
pub(crate) const ROUNDING: f32 = f32::EPSILON / 2.0;

/// 2⁻⁹⁰: under any difference of two stored values, and over any error from underflow.
pub(crate) const TINY: f32 = 1.0 / (1u128 << 90) as f32;

/// Compiles vector code as a function of its own, which keeps the registers of a hot loop for that
/// loop, and a rare path out of the way. With a name first, it is [`named`] too.
macro_rules! apart {
    ($name:ident: $simd:expr, $body:expr) => {
        $crate::lanes::named!(
            $name,
            $simd.vectorize(
                #[inline(always)]
                || $body
            )
        )
    };
    ($simd:expr, $body:expr) => {
        $crate::lanes::out_of_line(
            $simd,
            #[inline(always)]
            || $body,
        )
    };
}
pub(crate) use apart;

/// Runs code under a function of this name. Without debug information, a profiler would otherwise
/// see only the backend's one name for all vector code. `tickproof profile` looks for these names.
macro_rules! named {
    ($name:ident, $body:expr) => {{
        #[inline(never)]
        fn $name<R>(body: impl FnOnce() -> R) -> R {
            let result = body();
            // A tail call would take this function off the stack.
            std::hint::black_box(());
            result
        }
        $name(
            #[inline(always)]
            || $body,
        )
    }};
}
pub(crate) use named;

#[inline(never)]
pub(crate) fn out_of_line<S: Simd, R>(simd: S, body: impl FnOnce() -> R) -> R {
    simd.vectorize(body)
}

/// How many f32 lanes a vector has.
#[inline(always)]
pub(crate) const fn width<S: Simd>() -> usize {
    S::f32s::LEN
}

/// The starts of the vectors that cover `count` items.
#[inline(always)]
pub(crate) fn vectors<S: Simd>(_: S, count: usize) -> impl Iterator<Item = usize> {
    (0..count.div_ceil(width::<S>())).map(|vector| vector * width::<S>())
}

/// The same for a whole number of vectors, in a form that shows the compiler that each is in bounds.
#[inline(always)]
pub(crate) fn whole_vectors<S: Simd>(_: S, count: usize) -> impl Iterator<Item = usize> {
    let mut next = 0;
    std::iter::from_fn(move || {
        (next < count.saturating_sub(width::<S>() - 1)).then(|| {
            next += width::<S>();
            next - width::<S>()
        })
    })
}

/// [`vectors`] two at a time, for loops in which a branch between one and two would often be mispredicted.
#[inline(always)]
pub(crate) fn pairs_of_vectors<S: Simd>(_: S, count: usize) -> impl Iterator<Item = [usize; 2]> {
    let width = width::<S>();
    (0..count.div_ceil(2 * width)).map(move |pair| [2 * pair * width, (2 * pair + 1) * width])
}

/// The same for one block. If that is one vector, it stands for both, and the compiler drops the repeat.
#[inline(always)]
pub(crate) fn pairs_in_block<S: Simd>(simd: S) -> impl Iterator<Item = [usize; 2]> {
    pairs_of_vectors(simd, BLOCK).map(|[first, second]| [first, second % BLOCK])
}

#[inline(always)]
pub(crate) fn splat<S: Simd>(simd: S, value: f32) -> S::f32s {
    S::f32s::splat(simd, value)
}

/// Panics unless a whole vector starts there. Slicing would take two comparisons, and keep both
/// numbers at hand for its message, which in a short loop is a third of the instructions.
#[inline(always)]
fn check_room(len: usize, at: usize, lanes: usize) {
    assert!(at < len.saturating_sub(lanes - 1), "a vector is out of bounds");
}

#[inline(always)]
#[allow(unsafe_code)]
pub(crate) fn load<S: Simd, V: SimdBase<S>>(simd: S, from: &[V::Element], at: usize) -> V {
    check_room(from.len(), at, V::LEN);
    // SAFETY: that was just checked.
    V::from_slice(simd, unsafe { from.get_unchecked(at..at + V::LEN) })
}

#[inline(always)]
pub(crate) fn floats<S: Simd>(simd: S, from: &[f32], at: usize) -> S::f32s {
    load(simd, from, at)
}

#[inline(always)]
pub(crate) fn words<S: Simd>(simd: S, from: &[u32], at: usize) -> S::u32s {
    load(simd, from, at)
}

#[inline(always)]
#[allow(unsafe_code)]
pub(crate) fn put<S: Simd, V: SimdBase<S>>(vector: V, to: &mut [V::Element], at: usize) {
    check_room(to.len(), at, V::LEN);
    // SAFETY: that was just checked.
    vector.store_slice(unsafe { to.get_unchecked_mut(at..at + V::LEN) });
}

/// A mask of the low `count` bits, for any count.
#[inline(always)]
pub(crate) fn low_bits(count: usize) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}

/// 0, 1, 2, … across the lanes.
#[inline(always)]
pub(crate) fn lane_numbers<S: Simd>(simd: S) -> S::u32s {
    words(simd, &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15], 0)
}

/// A mask of the first `count` lanes, or of all if there are fewer. A count that has wrapped
/// below zero gives none.
#[inline(always)]
pub(crate) fn first_lanes<S: Simd>(simd: S, count: usize) -> S::mask32s {
    let count = S::i32s::splat(simd, count as i32);
    lane_numbers(simd).bitcast::<S::i32s>().simd_lt(count)
}

/// A mask from the lowest of some bits, one for each lane.
#[inline(always)]
pub(crate) fn mask_of<S: Simd>(simd: S, bits: u64) -> S::mask32s {
    S::mask32s::from_bitmask(simd, bits & low_bits(width::<S>()))
}

/// All ones in the lanes of a mask, and zeros in the rest.
#[inline(always)]
pub(crate) fn ones<S: Simd>(mask: S::mask32s) -> S::u32s {
    mask.to_vector().bitcast()
}

/// Replaces −0 and anything under 2⁻⁶⁰ in size with +0.
#[inline(always)]
pub(crate) fn flush<S: Simd>(simd: S, value: S::f32s) -> S::f32s {
    value.abs().simd_lt(MIN_MAGNITUDE).select(splat(simd, 0.0), value)
}

/// `value`, negated in the lanes where `sign` has its sign bit set.
#[inline(always)]
pub(crate) fn flip<S: Simd>(value: S::f32s, sign: S::f32s) -> S::f32s {
    S::f32s::from_bits(value.to_bits() ^ sign.to_bits() & 1 << 31)
}

#[inline(always)]
pub(crate) fn least_of_each<S: Simd>(vectors: [S::f32s; 4]) -> Vec4 {
    reduce_each::<S>(
        vectors,
        #[inline(always)]
        |a, b| a.min(b),
        Vec4::min,
    )
}

#[inline(always)]
pub(crate) fn greatest_of_each<S: Simd>(vectors: [S::f32s; 4]) -> Vec4 {
    reduce_each::<S>(
        vectors,
        #[inline(always)]
        |a, b| a.max(b),
        Vec4::max,
    )
}

/// Each round halves the lanes of a vector and interleaves it with another, which takes half the
/// steps of four reductions.
#[inline(always)]
fn reduce_each<S: Simd>(
    [x, y, z, w]: [S::f32s; 4],
    join: impl Fn(S::f32s, S::f32s) -> S::f32s,
    join_fours: impl Fn(Vec4, Vec4) -> Vec4,
) -> Vec4 {
    let (xz, yw) = (fours::zip(x.token(), x, z), fours::zip(x.token(), y, w));
    let [low, high] = fours::zip(x.token(), join(xz[0], xz[1]), join(yw[0], yw[1]));
    let all = join(low, high);
    let fours = all.as_slice().as_chunks().0.iter().map(|&four| Vec4::from_array(four));
    fours.reduce(join_fours).unwrap_or_default()
}

/// The numbers of the set bits, lowest first.
pub(crate) struct Bits(pub(crate) u64);

impl Iterator for Bits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.0 == 0 {
            return None;
        }
        let lowest = self.0.trailing_zeros() as usize;
        self.0 &= self.0 - 1;
        Some(lowest)
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.count_ones() as usize, Some(self.0.count_ones() as usize))
    }
}

impl ExactSizeIterator for Bits {}

/// What an f32 filter can tell about each lane. Those in `maybe` but not in `sure` are in doubt,
/// and go to the precise test.
#[derive(Clone, Copy)]
pub(crate) struct Filtered {
    pub(crate) sure: u64,
    pub(crate) maybe: u64,
}

impl Filtered {
    #[inline(always)]
    pub(crate) fn new<S: Simd>(sure: S::mask32s, maybe: S::mask32s) -> Self {
        Self { sure: sure.to_bitmask(), maybe: maybe.to_bitmask() }
    }

    #[inline(always)]
    pub(crate) fn doubts(self) -> u64 {
        self.maybe & !self.sure
    }

    /// The lanes among `asked` for which `precise` is true, calling it only for those in doubt.
    #[inline(always)]
    pub(crate) fn decide(self, asked: u64, mut precise: impl FnMut(usize) -> bool) -> u64 {
        let mut yes = self.sure & asked;
        for lane in Bits(self.doubts() & asked) {
            yes |= u64::from(precise(lane)) << lane;
        }
        if cfg!(tickproof_audit) {
            for lane in Bits(asked) {
                assert_eq!(
                    yes >> lane & 1 == 1,
                    precise(lane),
                    "an f32 filter was sure, and wrong"
                );
            }
        }
        yes
    }
}
