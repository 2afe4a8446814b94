//! One f64, or a vector of them, so that a function is written once for both engines.

use std::ops::{Add, Div, Mul, Neg, Sub};

/// Adding 1.5 × 2⁵² rounds to an integer, and leaves that integer in the low bits.
pub const ROUNDER: f64 = 6_755_399_441_055_744.0;

/// IEEE 754 double arithmetic, lane by lane, with nothing fused or reordered.
pub trait Real:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// `value` in every lane. `self` only proves that the instructions exist.
    fn constant(self, value: f64) -> Self;

    /// The size.
    fn abs(self) -> Self;

    /// `then` where `self < other`, and `otherwise` elsewhere.
    fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self;

    /// The number whose exponent field is the low bits of `self`.
    fn low_bits_as_exponent(self) -> Self;

    /// The nearest integer, ties to even, for sizes under 2⁵¹.
    #[inline(always)]
    fn nearest_integer(self) -> Self {
        (self + self.constant(ROUNDER)) - self.constant(ROUNDER)
    }

    /// The polynomial with these coefficients, lowest power first, by Horner's rule.
    #[inline(always)]
    fn polynomial<const N: usize>(self, coefficients: [f64; N]) -> Self {
        let mut sum = self.constant(coefficients[N - 1]);
        for power in (0..N - 1).rev() {
            sum = sum * self + self.constant(coefficients[power]);
        }
        sum
    }
}

impl Real for f64 {
    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn abs(self) -> Self {
        f64::abs(self)
    }

    #[inline(always)]
    fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self {
        if self < other { then } else { otherwise }
    }

    #[inline(always)]
    fn low_bits_as_exponent(self) -> Self {
        f64::from_bits(self.to_bits() << 52)
    }
}
