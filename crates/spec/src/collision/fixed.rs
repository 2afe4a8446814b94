use std::fmt;
use std::ops::{Add, Neg, Sub};

use crate::Error;

/// A coordinate or a length in 1/256 px. Its arithmetic saturates, at values that engines refuse.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fixed(i32);

impl Fixed {
    /// No distance.
    pub const ZERO: Self = Self(0);
    /// One pixel.
    pub const ONE: Self = Self(256);

    /// The nearest value to so many pixels, halves away from zero.
    ///
    /// A number too large to hold, or NaN, gives a value that every engine refuses.
    pub fn from_px(pixels: impl Into<f64>) -> Self {
        let pixels = pixels.into();
        Self(if pixels.is_nan() { i32::MAX } else { (pixels * 256.0).round() as i32 })
    }

    /// The value in pixels, exactly.
    pub fn to_px(self) -> f64 {
        f64::from(self.0) / 256.0
    }

    /// So many 256ths of a pixel.
    #[inline]
    pub const fn from_raw(raw: i32) -> Self {
        Self(raw)
    }

    /// The value in 256ths of a pixel.
    #[inline]
    pub const fn raw(self) -> i32 {
        self.0
    }

    /// The value, if it is at most `limit` pixels either way.
    #[inline]
    pub(super) fn within(self, field: &'static str, limit: i32) -> Result<Self, Error> {
        if self.0.unsigned_abs() <= (limit * Self::ONE.0).unsigned_abs() {
            return Ok(self);
        }
        let saturated = self.0 == i32::MAX || self.0 == i32::MIN;
        let found = if saturated { String::new() } else { format!(", but is {self}") };
        Err(Error::invalid(field, format!("must be within ±{limit} px{found}")))
    }
}

impl Add for Fixed {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sub for Fixed {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl Neg for Fixed {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self(self.0.saturating_neg())
    }
}

impl fmt::Display for Fixed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_px().fmt(f)
    }
}
