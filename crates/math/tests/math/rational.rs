//! Geometry with no rounding, by other formulas than the crate's.

use std::ops::{Add, Mul, Sub};

use glam::Vec3;
pub(crate) use num_rational::BigRational as Ratio;
use num_traits::{One, ToPrimitive, Zero};

pub(crate) fn exact(value: impl Into<f64>) -> Ratio {
    Ratio::from_float(value.into()).expect("a finite number")
}

pub(crate) fn rounded(value: &Ratio) -> f64 {
    value.to_f64().expect("a number in range")
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Point([Ratio; 3]);

impl Point {
    pub(crate) fn new(point: Vec3) -> Self {
        Self(point.to_array().map(exact))
    }

    pub(crate) fn dot(&self, other: &Self) -> Ratio {
        self.0.iter().zip(&other.0).map(|(a, b)| a * b).sum()
    }

    pub(crate) fn cross(&self, other: &Self) -> Self {
        let (a, b) = (&self.0, &other.0);
        Self([(1, 2), (2, 0), (0, 1)].map(|(i, j)| &a[i] * &b[j] - &a[j] * &b[i]))
    }

    pub(crate) fn toward(&self, other: &Self, share: &Ratio) -> Self {
        self + &(&(other - self) * share)
    }

    /// The squared distance to the segment from `a` to `b`.
    pub(crate) fn gap_to(&self, a: &Self, b: &Self) -> Ratio {
        let along = b - a;
        let share = if a == b { Ratio::zero() } else { (self - a).dot(&along) / along.dot(&along) };
        let apart = self - &a.toward(b, &share.clamp(Ratio::zero(), Ratio::one()));
        apart.dot(&apart)
    }
}

/// The squared distance between two segments.
pub(crate) fn gap_between([p, q]: [&Point; 2], [a, b]: [&Point; 2]) -> Ratio {
    let mut gaps = vec![p.gap_to(a, b), q.gap_to(a, b), a.gap_to(p, q), b.gap_to(p, q)];
    let (u, v, w) = (q - p, b - a, p - a);
    let determinant = u.dot(&u) * v.dot(&v) - u.dot(&v) * u.dot(&v);
    if !determinant.is_zero() {
        let share = (u.dot(&v) * v.dot(&w) - v.dot(&v) * u.dot(&w)) / determinant;
        gaps.push(p.toward(q, &share.clamp(Ratio::zero(), Ratio::one())).gap_to(a, b));
    }
    gaps.into_iter().min().expect("at least four gaps")
}

impl Add for &Point {
    type Output = Point;
    fn add(self, other: Self) -> Point {
        Point(std::array::from_fn(|i| &self.0[i] + &other.0[i]))
    }
}

impl Sub for &Point {
    type Output = Point;
    fn sub(self, other: Self) -> Point {
        Point(std::array::from_fn(|i| &self.0[i] - &other.0[i]))
    }
}

impl Mul<&Ratio> for &Point {
    type Output = Point;
    fn mul(self, scale: &Ratio) -> Point {
        Point(std::array::from_fn(|i| &self.0[i] * scale))
    }
}
