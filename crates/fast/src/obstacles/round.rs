//! The f32 filter for spheres and capsules.

use glam::Vec3A;
use tickproof_math::capsule::Capsule;
use tickproof_spec::limits::MIN_MAGNITUDE;

use crate::lanes::*;
use crate::tree::Bounds;

/// 2⁻¹⁶: over what the precise test can be off by at the far end of the longest segment.
pub(super) const FAR_ERROR: f32 = 1.0 / 65_536.0;

#[inline(always)]
pub(super) fn bounds(capsule: &Capsule) -> Bounds {
    let (a, b) = (Vec3A::from(capsule.a), Vec3A::from(capsule.b));
    // The precise test is itself rounded, and most of all where a path grazes the surface.
    let reach = capsule.radius * (1.0 + 24.0 * ROUNDING) + FAR_ERROR * (1.0 + 8.0 * ROUNDING);
    let size = a.abs().max(b.abs()) * (4.0 * ROUNDING) + reach;
    let size = size + (b - a).abs().element_sum() * (20.0 * ROUNDING);
    Bounds::new(a.min(b) - size, a.max(b) + size)
}

/// Which rays from an eye are blocked by the capsule in their lane, whose axis is given less the eye.
///
/// It estimates the nearest pair of points, and trusts the estimate only as a witness: a pair
/// that is close enough proves a hit, and a plane between the two segments proves a miss.
#[inline(always)]
pub(super) fn test<S: Simd>(
    simd: S,
    [a, b]: [Triple<S>; 2],
    radius: S::f32s,
    rays: Triple<S>,
) -> Filtered {
    let size = rays.abs().largest().mul_add(3.0, a.abs().sum() + b.abs().sum() + radius);
    let margin = size.mul_add(16.0 * ROUNDING, MIN_MAGNITUDE);
    let axis = b - a;

    let (ray_ray, ray_axis, ray_a) = (rays.dot(rays), rays.dot(axis), rays.dot(a));
    let (axis_axis, axis_a) = (axis.dot(axis), axis.dot(a));
    let skew = ray_ray * axis_axis - ray_axis * ray_axis;
    let on_ray = share(simd, ray_a * axis_axis - ray_axis * axis_a, skew);
    let on_axis = share(simd, on_ray * ray_axis - axis_a, axis_axis);
    let on_ray = share(simd, on_axis * ray_axis + ray_a, ray_ray);
    let gap = rays.scaled(on_ray) - (a + axis.scaled(on_axis));
    let distance = gap.dot(gap).sqrt();

    let parted = gap.dot(rays).min(0.0) - gap.dot(a).max(gap.dot(b));
    let misses = parted.simd_gt((distance + MIN_MAGNITUDE).mul_add(radius + margin, TINY));

    // A plane between the eye and the axis shows in the same way that the eye is outside.
    let toward = a + axis.scaled(share(simd, -axis_a, axis_axis));
    let least = (toward.dot(toward).sqrt() + MIN_MAGNITUDE).mul_add(radius + margin, TINY);
    let eye_is_outside = toward.dot(a).min(toward.dot(b)).simd_gt(least);
    Filtered::new::<S>(distance.simd_lt(radius - margin) & eye_is_outside, !misses)
}

/// `part / whole`, kept within 0 to 1 even when it is not a number.
#[inline(always)]
fn share<S: Simd>(simd: S, part: S::f32s, whole: S::f32s) -> S::f32s {
    let share = part / whole;
    share.simd_gt(0.0).select(share.min(1.0), splat(simd, 0.0))
}
