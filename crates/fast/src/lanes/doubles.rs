use std::ops::{Add, Div, Mul, Neg, Sub};

use tickproof_math::real::Real;
use tickproof_spec::limits::MAX_MAGNITUDE;

use super::*;
use crate::column::Column;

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

operators!(Doubles: Add add, Sub sub, Mul mul, Div div; [0 1]);

impl<S: Simd> Neg for Doubles<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0, -self.1)
    }
}

/// Two vectors worked on in turn. A polynomial is one long chain of operations, and the CPU
/// overlaps chains only when they are interleaved.
#[derive(Clone, Copy)]
pub(crate) struct Both<S: Simd>(pub(crate) Doubles<S>, pub(crate) Doubles<S>);

impl<S: Simd> Both<S> {
    #[inline(always)]
    pub(crate) fn widen(first: S::f32s, second: S::f32s) -> Self {
        Self(Doubles::widen(first), Doubles::widen(second))
    }

    #[inline(always)]
    pub(crate) fn load(simd: S, column: &Column<f32>, [first, second]: [usize; 2]) -> Self {
        Self::widen(column.floats(simd, first), column.floats(simd, second))
    }

    #[inline(always)]
    pub(crate) fn stored(self, simd: S) -> [S::f32s; 2] {
        [self.0.stored(simd), self.1.stored(simd)]
    }
}

impl<S: Simd> Real for Both<S> {
    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        Self(self.0.constant(value), self.1.constant(value))
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.abs(), self.1.abs())
    }

    #[inline(always)]
    fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self {
        Self(
            self.0.if_less(other.0, then.0, otherwise.0),
            self.1.if_less(other.1, then.1, otherwise.1),
        )
    }

    #[inline(always)]
    fn low_bits_as_exponent(self) -> Self {
        Self(self.0.low_bits_as_exponent(), self.1.low_bits_as_exponent())
    }
}

operators!(Both: Add add, Sub sub, Mul mul, Div div; [0 1]);

impl<S: Simd> Neg for Both<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0, -self.1)
    }
}
