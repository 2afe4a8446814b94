use std::ops::{Add, Div, Mul, Neg, Sub};

use glam::{Vec3, Vec3A};

use super::*;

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

    /// The point at `index` in every lane.
    #[inline(always)]
    pub(crate) fn broadcast<const N: usize>(
        simd: S,
        [x, y, z]: &[[f32; N]; 3],
        index: usize,
    ) -> Self {
        Self::splat(simd, Vec3::new(x[index % N], y[index % N], z[index % N]))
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
        let Some(whole) = points.get(at..at + width::<S>()) else {
            // Not by copying them first, since a small batch with cold caches would have to load `memcpy`.
            let mut tail = Self::splat(simd, filler);
            for (&point, lane) in points.iter().skip(at).zip(0..) {
                tail = Self::splat(simd, point).only_in(lane_numbers(simd).simd_eq(lane), tail);
            }
            return tail;
        };
        let flat = flatten(whole);
        Self {
            x: every_third::<S, 0>(simd, flat),
            y: every_third::<S, 1>(simd, flat),
            z: every_third::<S, 2>(simd, flat),
        }
    }

    /// A vector's worth of points that each have a fourth number, and those numbers.
    #[inline(always)]
    pub(crate) fn of_fours(simd: S, fours: &[[f32; 4]]) -> (Self, S::f32s) {
        let [x, y, z, fourth] = fields_of(
            simd,
            #[inline(always)]
            |lane| load(simd, &fours[lane], 0),
        );
        (Self { x, y, z }, fourth)
    }

    #[inline(always)]
    pub(crate) fn flushed(self, simd: S) -> Self {
        Self { x: flush(simd, self.x), y: flush(simd, self.y), z: flush(simd, self.z) }
    }

    /// With only some bits of each height.
    #[inline(always)]
    pub(crate) fn with_z_bits(self, bits: S::u32s) -> Self {
        Self { z: S::f32s::from_bits(self.z.to_bits() & bits), ..self }
    }

    #[inline(always)]
    pub(crate) fn dot(self, other: Self) -> S::f32s {
        self.x.mul_add(other.x, self.y.mul_add(other.y, self.z * other.z))
    }

    #[inline(always)]
    pub(crate) fn dot_plus(self, other: Self, plus: S::f32s) -> S::f32s {
        self.x.mul_add(other.x, self.y.mul_add(other.y, self.z.mul_add(other.z, plus)))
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

    #[inline(always)]
    pub(crate) fn normalized(self, simd: S) -> Self {
        self.scaled(splat(simd, 1.0) / self.dot(self).sqrt())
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
    pub(crate) fn reduce_min(self) -> Vec3A {
        Vec3A::from_vec4(least_of_each::<S>([self.x, self.y, self.z, self.y]))
    }

    #[inline(always)]
    pub(crate) fn reduce_max(self) -> Vec3A {
        Vec3A::from_vec4(greatest_of_each::<S>([self.x, self.y, self.z, self.y]))
    }
}

/// glam offers this cast only with a proc-macro dependency.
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

operators!(Triple: Add add, Sub sub, Mul mul, Div div; [x y z]);

impl<S: Simd> Neg for Triple<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { x: -self.x, y: -self.y, z: -self.z }
    }
}
