//! Small pieces that the kernels share, over the CPU's own vector width.
//!
//! Everything that touches a vector is `#[inline(always)]`, closures too: code gets a backend's
//! instructions only by being inlined into the function that `dispatch!` or `apart!` made.

use std::ops::{Add, Div, Mul, Neg, Sub};

pub(crate) use fearless_simd::prelude::*;
use glam::Vec3;
use tickproof_math::real::Real;
use tickproof_spec::limits::{MAX_MAGNITUDE, MIN_MAGNITUDE};

use crate::column::Column;

/// Data is laid out in blocks of the widest vector, and narrower ones take a block in parts.
pub(crate) const BLOCK: usize = 16;

/// 2⁻²⁴: the most that one f32 operation is off by, relatively.
pub(crate) const ROUNDING: f32 = f32::EPSILON / 2.0;

/// 2⁻⁹⁰: under any difference of two stored values, and over any error from underflow.
pub(crate) const TINY: f32 = 1.0 / (1u128 << 90) as f32;

/// Compiles vector code as a function of its own, which keeps the registers of a hot loop for that
/// loop, and a rare path out of the way.
macro_rules! apart {
    ($simd:expr, $body:expr) => {
        $crate::lanes::out_of_line(
            $simd,
            #[inline(always)]
            || $body,
        )
    };
}
pub(crate) use apart;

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

#[inline(always)]
pub(crate) fn splat<S: Simd>(simd: S, value: f32) -> S::f32s {
    S::f32s::splat(simd, value)
}

#[inline(always)]
pub(crate) fn load<S: Simd, V: SimdBase<S>>(simd: S, from: &[V::Element], at: usize) -> V {
    V::from_slice(simd, &from[at..at + V::LEN])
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
pub(crate) fn put<S: Simd, V: SimdBase<S>>(vector: V, to: &mut [V::Element], at: usize) {
    vector.store_slice(&mut to[at..at + V::LEN]);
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

/// A mask of the first `count` lanes, or of all if there are fewer.
#[inline(always)]
pub(crate) fn first_lanes<S: Simd>(simd: S, count: usize) -> S::mask32s {
    let count = S::i32s::splat(simd, count as i32);
    lane_numbers(simd).bitcast::<S::i32s>().simd_lt(count)
}

#[inline(always)]
pub(crate) fn count<S: Simd>(mask: S::mask32s) -> usize {
    mask.to_bitmask().count_ones() as usize
}

/// Replaces −0 and anything under 2⁻⁶⁰ in size with +0.
#[inline(always)]
pub(crate) fn flush<S: Simd>(simd: S, value: S::f32s) -> S::f32s {
    value.abs().simd_lt(MIN_MAGNITUDE).select(splat(simd, 0.0), value)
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
}

/// What an f32 filter can tell about each lane. Those in `maybe` but not in `sure` are in doubt,
/// and go to the precise test.
#[derive(Clone, Copy)]
pub(crate) struct Filtered {
    pub(crate) sure: u64,
    pub(crate) maybe: u64,
}

impl Filtered {
    pub(crate) const NO: Self = Self { sure: 0, maybe: 0 };

    #[inline(always)]
    pub(crate) fn new<S: Simd>(sure: S::mask32s, maybe: S::mask32s) -> Self {
        Self { sure: sure.to_bitmask(), maybe: maybe.to_bitmask() }
    }

    /// The lanes among `asked` for which `precise` is true, calling it only for those in doubt.
    #[inline(always)]
    pub(crate) fn decide(self, asked: u64, mut precise: impl FnMut(usize) -> bool) -> u64 {
        let mut yes = self.sure & asked;
        for lane in Bits(self.maybe & !self.sure & asked) {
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

/// A point or a direction in each lane. For filters only: its products may be fused.
#[derive(Clone, Copy)]
pub(crate) struct Triple<S: Simd> {
    pub(crate) x: S::f32s,
    pub(crate) y: S::f32s,
    pub(crate) z: S::f32s,
}

impl<S: Simd> Triple<S> {
    #[inline(always)]
    pub(crate) fn splat(simd: S, value: Vec3) -> Self {
        Self { x: splat(simd, value.x), y: splat(simd, value.y), z: splat(simd, value.z) }
    }

    #[inline(always)]
    pub(crate) fn load(simd: S, [x, y, z]: &[impl AsRef<[f32]>; 3], at: usize) -> Self {
        let (x, y, z) = (x.as_ref(), y.as_ref(), z.as_ref());
        Self { x: floats(simd, x, at), y: floats(simd, y, at), z: floats(simd, z, at) }
    }

    #[inline(always)]
    pub(crate) fn put(self, [x, y, z]: &mut [impl AsMut<[f32]>; 3], at: usize) {
        put(self.x, x.as_mut(), at);
        put(self.y, y.as_mut(), at);
        put(self.z, z.as_mut(), at);
    }

    /// A vector's worth of points from `at`. Past the end of the slice it is all `filler`.
    #[inline(always)]
    pub(crate) fn transposed(simd: S, points: &[Vec3], at: usize, filler: Vec3) -> Self {
        let mut tail;
        let points = match points.get(at..at + width::<S>()) {
            Some(whole) => whole,
            None => {
                tail = [filler; BLOCK];
                tail[..points.len() - at].copy_from_slice(&points[at..]);
                &tail[..width::<S>()]
            }
        };
        let flat = flatten(points);
        Self {
            x: every_third::<S, 0>(simd, flat),
            y: every_third::<S, 1>(simd, flat),
            z: every_third::<S, 2>(simd, flat),
        }
    }

    #[inline(always)]
    pub(crate) fn flushed(self, simd: S) -> Self {
        Self { x: flush(simd, self.x), y: flush(simd, self.y), z: flush(simd, self.z) }
    }

    #[inline(always)]
    pub(crate) fn dot(self, other: Self) -> S::f32s {
        self.x.mul_add(other.x, self.y.mul_add(other.y, self.z * other.z))
    }

    #[inline(always)]
    pub(crate) fn cross(self, other: Self) -> Self {
        Self {
            x: self.y.mul_sub(other.z, self.z * other.y),
            y: self.z.mul_sub(other.x, self.x * other.z),
            z: self.x.mul_sub(other.y, self.y * other.x),
        }
    }

    #[inline(always)]
    pub(crate) fn scaled(self, by: S::f32s) -> Self {
        Self { x: self.x * by, y: self.y * by, z: self.z * by }
    }

    /// `self × by + plus`, axis by axis.
    #[inline(always)]
    pub(crate) fn mul_add(self, by: Self, plus: Self) -> Self {
        Self {
            x: self.x.mul_add(by.x, plus.x),
            y: self.y.mul_add(by.y, plus.y),
            z: self.z.mul_add(by.z, plus.z),
        }
    }

    /// The coordinates along three axes.
    #[inline(always)]
    pub(crate) fn along(self, simd: S, axes: &[Vec3; 3]) -> Self {
        Self {
            x: self.dot(Self::splat(simd, axes[0])),
            y: self.dot(Self::splat(simd, axes[1])),
            z: self.dot(Self::splat(simd, axes[2])),
        }
    }

    #[inline(always)]
    pub(crate) fn abs(self) -> Self {
        Self { x: self.x.abs(), y: self.y.abs(), z: self.z.abs() }
    }

    #[inline(always)]
    pub(crate) fn min(self, other: Self) -> Self {
        Self { x: self.x.min(other.x), y: self.y.min(other.y), z: self.z.min(other.z) }
    }

    #[inline(always)]
    pub(crate) fn max(self, other: Self) -> Self {
        Self { x: self.x.max(other.x), y: self.y.max(other.y), z: self.z.max(other.z) }
    }

    #[inline(always)]
    pub(crate) fn sum(self) -> S::f32s {
        self.x + self.y + self.z
    }

    #[inline(always)]
    pub(crate) fn smallest(self) -> S::f32s {
        self.x.min(self.y).min(self.z)
    }

    #[inline(always)]
    pub(crate) fn largest(self) -> S::f32s {
        self.x.max(self.y).max(self.z)
    }

    /// The lanes where no axis exceeds `other`'s.
    #[inline(always)]
    pub(crate) fn all_le(self, other: Self) -> S::mask32s {
        self.x.simd_le(other.x) & self.y.simd_le(other.y) & self.z.simd_le(other.z)
    }

    /// `self` in the lanes of `mask`, and `otherwise` in the rest.
    #[inline(always)]
    pub(crate) fn only_in(self, mask: S::mask32s, otherwise: Self) -> Self {
        Self {
            x: mask.select(self.x, otherwise.x),
            y: mask.select(self.y, otherwise.y),
            z: mask.select(self.z, otherwise.z),
        }
    }

    #[inline(always)]
    pub(crate) fn compress(self, mask: S::mask32s) -> Self {
        Self { x: self.x.compress(mask), y: self.y.compress(mask), z: self.z.compress(mask) }
    }

    #[inline(always)]
    pub(crate) fn reduce_min(self) -> Vec3 {
        Vec3::new(self.x.reduce_min(), self.y.reduce_min(), self.z.reduce_min())
    }

    #[inline(always)]
    pub(crate) fn reduce_max(self) -> Vec3 {
        Vec3::new(self.x.reduce_max(), self.y.reduce_max(), self.z.reduce_max())
    }
}

/// The crate's only unsafe code. glam offers this cast only with a proc-macro dependency.
#[inline(always)]
#[allow(unsafe_code)]
fn flatten(points: &[Vec3]) -> &[f32] {
    const { assert!(size_of::<Vec3>() == 12 && align_of::<Vec3>() == 4) };
    // SAFETY: `Vec3` is `repr(C)` with three `f32` fields, and the assertion rules out padding.
    unsafe { std::slice::from_raw_parts(points.as_ptr().cast(), 3 * points.len()) }
}

/// Three is coprime to the width, so two blends bring one axis into distinct lanes, and one
/// shuffle puts them in order.
#[inline(always)]
fn every_third<S: Simd, const AXIS: usize>(simd: S, flat: &[f32]) -> S::f32s {
    let width = width::<S>();
    let mut blended = floats(simd, flat, 0);
    for part in 1..3 {
        let first = (AXIS + 3 * width - part * width) % 3;
        let wanted = S::mask32s::from_bitmask(simd, 0x9249 << first & low_bits(width));
        blended = wanted.select(floats(simd, flat, part * width), blended);
    }
    let order = S::u8s::from_fn(
        simd,
        #[inline(always)]
        |byte| ((3 * (byte / 4) + AXIS) % width * 4 + byte % 4) as u8,
    );
    blended.swizzle_dyn(order)
}

/// As many f64 lanes as a vector has f32 ones, with exactly the arithmetic of one f64: for results
/// that must match to the bit.
#[derive(Clone, Copy)]
pub(crate) struct Doubles<S: Simd>(S::f64s, S::f64s);

impl<S: Simd> Doubles<S> {
    #[inline(always)]
    pub(crate) fn widen(floats: S::f32s) -> Self {
        let (low, high) = floats.widen();
        Self(low, high)
    }

    #[inline(always)]
    pub(crate) fn load(simd: S, column: &Column<f64>, at: usize) -> Self {
        Self(column.load(simd, at), column.load(simd, at + S::f64s::LEN))
    }

    #[inline(always)]
    pub(crate) fn put(self, column: &mut Column<f64>, at: usize) {
        column.put(at, self.0);
        column.put(at + S::f64s::LEN, self.1);
    }

    /// Rounded as a value kept between steps is.
    #[inline(always)]
    pub(crate) fn stored(self, simd: S) -> S::f32s {
        flush(simd, self.0.narrow(self.1))
    }

    /// Rounded as an integrated position is.
    #[inline(always)]
    pub(crate) fn stored_position(self, simd: S) -> S::f32s {
        self.stored(simd).max(-MAX_MAGNITUDE).min(MAX_MAGNITUDE)
    }

    #[inline(always)]
    pub(crate) fn sqrt(self) -> Self {
        Self(self.0.sqrt(), self.1.sqrt())
    }

    /// The bits of the lanes where `self < other`.
    #[inline(always)]
    pub(crate) fn less(self, other: Self) -> u64 {
        self.0.simd_lt(other.0).to_bitmask() | self.1.simd_lt(other.1).to_bitmask() << S::f64s::LEN
    }
}

impl<S: Simd> Real for Doubles<S> {
    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        let half = S::f64s::splat(self.0.token(), value);
        Self(half, half)
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.abs(), self.1.abs())
    }

    #[inline(always)]
    fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self {
        Self(
            self.0.simd_lt(other.0).select(then.0, otherwise.0),
            self.1.simd_lt(other.1).select(then.1, otherwise.1),
        )
    }

    #[inline(always)]
    fn low_bits_as_exponent(self) -> Self {
        Self(S::f64s::from_bits(self.0.to_bits() << 52), S::f64s::from_bits(self.1.to_bits() << 52))
    }
}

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

operators!(Triple: Add add, Sub sub, Mul mul, Div div; [x y z]);
operators!(Doubles: Add add, Sub sub, Mul mul, Div div; [0 1]);

impl<S: Simd> Neg for Triple<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { x: -self.x, y: -self.y, z: -self.z }
    }
}

impl<S: Simd> Neg for Doubles<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0, -self.1)
    }
}
