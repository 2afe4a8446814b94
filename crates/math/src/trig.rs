//! Elementary functions from + − × ÷ alone, so that every CPU gives the same bits.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, PI, SQRT_2, TAU};

use crate::real::{ROUNDER, Real};

// Each constant is split so that its first part times a whole number of periods is exact.
const HALF_PI_PARTS: [f64; 2] = [1.570_796_251_296_997, 7.549_789_954_891_882e-8];
const TAU_PARTS: [f64; 2] = [6.283_185_005_187_988, 3.019_915_981_956_753e-7];
const LN_2_PARTS: [f64; 2] = [0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10];

/// A Chebyshev fit of `(atan(t)/t − 1)/t²` in `t²`, for `|t| ≤ tan(π/8)`.
const ATAN_TAIL: [f64; 9] = [
    -0.333_333_333_333_309_2,
    0.199_999_999_977_232_08,
    -0.142_857_139_301_518_92,
    0.111_110_896_376_475_14,
    -0.090_902_556_651_390_77,
    0.076_810_413_440_297_22,
    -0.065_508_787_762_982_72,
    0.051_687_256_000_396_12,
    -0.027_231_188_880_779_692,
];

/// Taylor coefficients: `1/first!`, `sign/(first + step)!`, and so on.
const fn taylor<const N: usize>(first: usize, step: usize, sign: f64) -> [f64; N] {
    let mut terms = [0.0; N];
    let (mut term, mut power, mut factorial, mut numerator) = (0, 0, 1.0, 1.0);
    while term < N {
        while power < first + term * step {
            power += 1;
            factorial *= power as f64;
        }
        terms[term] = numerator / factorial;
        numerator *= sign;
        term += 1;
    }
    terms
}

#[inline(always)]
fn reduce<R: Real>(x: R, periods: R, parts: [f64; 2]) -> R {
    (x - periods * x.constant(parts[0])) - periods * x.constant(parts[1])
}

/// The sine and cosine, within 3e-16 for angles up to a few turns.
#[inline(always)]
pub fn sin_cos<R: Real>(angle: R) -> (R, R) {
    let quarters = (angle * angle.constant(FRAC_2_PI)).nearest_integer();
    let rest = reduce(angle, quarters, HALF_PI_PARTS);
    let sin = rest * (rest * rest).polynomial(const { taylor::<9>(1, 2, -1.0) });
    let cos = (rest * rest).polynomial(const { taylor::<9>(0, 2, -1.0) });

    let turns = (quarters * angle.constant(0.25)).nearest_integer();
    let quadrant = quarters - turns * angle.constant(4.0); // −2 to 2
    let (size, half, more) = (quadrant.abs(), angle.constant(0.5), angle.constant(1.5));
    (
        size.if_less(half, sin, size.if_less(more, cos * quadrant, -sin)),
        size.if_less(half, cos, size.if_less(more, -sin * quadrant, -cos)),
    )
}

/// The angle of `(x, y)` in (−π, π], within 3e-15. NaN at the origin; −0 counts as +0.
#[inline(always)]
pub fn atan2<R: Real>(y: R, x: R) -> R {
    let (across, along, zero) = (y.abs(), x.abs(), x.constant(0.0));
    let small = across.if_less(along, across, along);
    let large = across.if_less(along, along, across);

    // Past tan(π/8), measure from the diagonal. One division serves both cases.
    let split = large * x.constant(SQRT_2 - 1.0);
    let t = small.if_less(split, small, small - large) / small.if_less(split, large, small + large);
    let base = small.if_less(split, zero, x.constant(FRAC_PI_4));
    let square = t * t;
    let octant = base + (t + t * square * square.polynomial(ATAN_TAIL));

    let quadrant = across.if_less(along, octant, x.constant(FRAC_PI_2) - octant);
    let half = x.if_less(zero, x.constant(PI) - quadrant, quadrant);
    y.if_less(zero, -half, half)
}

/// `eˣ` for `x ≤ 700`, within 5e-16 relatively. Below −700 it is `e⁻⁷⁰⁰`, never subnormal.
#[inline(always)]
pub fn exp<R: Real>(x: R) -> R {
    let x = x.if_less(x.constant(-700.0), x.constant(-700.0), x);
    let doublings = (x * x.constant(LOG2_E)).nearest_integer();
    let scale = (doublings + x.constant(ROUNDER + 1023.0)).low_bits_as_exponent();
    reduce(x, doublings, LN_2_PARTS).polynomial(const { taylor::<14>(0, 1, 1.0) }) * scale
}

/// The natural logarithm of a positive normal number, within 5e-16 relatively.
pub fn ln(x: f64) -> f64 {
    // x = mantissa × 2^exponent, with the mantissa in [√½, √2).
    let exponent = (x.to_bits() as i64 - (SQRT_2 / 2.0).to_bits() as i64) >> 52;
    let mantissa = f64::from_bits((x.to_bits() as i64 - (exponent << 52)) as u64);
    let t = (mantissa - 1.0) / (mantissa + 1.0);
    let atanh = t * (t * t).polynomial::<11>(std::array::from_fn(|n| 1.0 / (2 * n + 1) as f64));
    exponent as f64 * LN_2 + 2.0 * atanh
}

/// The same direction in [−π, π], for angles up to 1e9.
#[inline(always)]
pub fn wrap<R: Real>(angle: R) -> R {
    reduce(angle, (angle * angle.constant(1.0 / TAU)).nearest_integer(), TAU_PARTS)
}
