//! Boxes kept as boxes. Their twelve triangles are needed only near a face, edge or corner.

use glam::{Quat, Vec3, Vec3Swizzles};
use tickproof_math::{cuboid, triangle};
use tickproof_spec::Shape;
use tickproof_spec::limits::MIN_MAGNITUDE;

use super::upright::Upright;
use super::walls::Ring;
use crate::lanes::*;
use crate::tree::{Bounds, invert};

/// What turning a ray into the box's axes and clipping it there can be off by, for each metre.
pub(super) const ERROR: f32 = 24.0 * ROUNDING;

/// The fields that every test reads come first.
#[derive(Debug)]
#[repr(C)]
pub(super) struct Cuboid {
    /// For a quicker test, if it is turned about Z alone and not too thin.
    pub(super) upright: Option<Upright>,
    center: Vec3,
    half: Vec3,
    axes: [Vec3; 3],
    /// How far the triangles, whose corners are rounded, can stray from the ideal faces, and the
    /// part of a test's error that the box's own size accounts for.
    slack: f32,
    /// The highest corner's z.
    top: f32,
    corners: [Vec3; 8],
    /// A `Quat` would be aligned, and take a [`Part`](super::Part) past four cache lines.
    rotation: [f32; 4],
}

impl Cuboid {
    pub(super) fn new(center: Vec3, half: Vec3, rotation: Quat) -> Self {
        let (axes, corners) = (cuboid::axes(rotation), cuboid::corners(center, half, rotation));
        let mut stray = 0f64;
        for (index, corner) in corners.iter().enumerate() {
            for axis in 0..3 {
                let ideal = if index >> axis & 1 == 1 { half[axis] } else { -half[axis] };
                let actual = axes[axis].dot(corner.as_dvec3() - center.as_dvec3());
                stray = stray.max((actual - f64::from(ideal)).abs());
            }
        }
        let bounds = Bounds::of(corners);
        let extent = (Vec3::from(bounds.max) - center).max(center - Vec3::from(bounds.min));
        let (is_level, ring) =
            (rotation.x == 0.0 && rotation.y == 0.0, [0, 1, 3, 2].map(|at| corners[at].xy()));
        Self {
            upright: is_level.then(|| Upright::new(ring, bounds.min.z, bounds.max.z)).flatten(),
            center,
            half,
            axes: axes.map(|axis| axis.as_vec3()),
            slack: 6.0 * stray as f32
                + 32.0 * ROUNDING * half.element_sum()
                + 2.0 * ERROR * extent.element_sum()
                + MIN_MAGNITUDE,
            top: bounds.max.z,
            corners,
            rotation: rotation.to_array(),
        }
    }

    pub(super) fn is(&self, center: Vec3, half: Vec3, rotation: Quat) -> bool {
        (self.center, self.half, self.rotation) == (center, half, rotation.to_array())
    }

    pub(super) fn shape(&self) -> Shape {
        let rotation = Quat::from_array(self.rotation);
        Shape::Box { center: self.center, half_extents: self.half, rotation }
    }

    pub(super) fn bounds(&self) -> Bounds {
        Bounds::of(self.corners)
    }

    /// Its sides, if it is upright and reaches past two heights.
    #[inline(always)]
    pub(super) fn ring(&self, [low, high]: [f32; 2]) -> Option<Ring> {
        let [a, d, b, c, ..] = &self.corners;
        (self.upright.is_some() && a.z < low && high < self.top)
            .then_some(Ring { x: [a.x, b.x, c.x, d.x], y: [a.y, b.y, c.y, d.y] })
    }

    /// Which rays from `eye` it blocks. The answer holds only for those that meet its bounds.
    /// `low` gives the heights of their lower ends.
    #[inline(always)]
    pub(super) fn test<S: Simd>(
        &self,
        simd: S,
        eye: Vec3,
        rays: Triple<S>,
        low: impl FnOnce() -> S::f32s,
    ) -> Filtered {
        let apart = Triple::splat(simd, self.center) - Triple::splat(simd, eye);
        let rays = rays.along(simd, &self.axes);
        let (inverse, size) = invert(simd, rays);
        let through_middle = apart.along(simd, &self.axes) * inverse;
        // The real surface lies between the box grown by this and the box shrunk by this.
        let margin = rays.abs().sum().mul_add(4.0 * ERROR, self.slack);
        let margin = Triple { x: margin, y: margin, z: margin };
        let outer = Triple::splat(simd, self.half) + margin;
        let inner = Triple::splat(simd, self.half) - margin;
        let enters = (-outer).mul_add(size, through_middle).largest();
        let leaves = outer.mul_add(size, through_middle).smallest();
        let enters_core = (-inner).mul_add(size, through_middle).largest();
        let leaves_core = inner.mul_add(size, through_middle).smallest();

        let touches = enters.max(0.0).simd_le(leaves.min(1.0));
        let pierces = enters_core.simd_lt(leaves_core.min(1.0)) & enters.simd_gt(0.0);
        let usual = Filtered::new::<S>(pierces, touches);
        if usual.sure == usual.maybe {
            return usual;
        }
        let stays_inside = enters_core.simd_lt(0.0) & leaves_core.simd_gt(1.0);
        let leaves_from_inside = enters_core.max(0.0).simd_lt(leaves_core) & leaves.simd_lt(1.0);
        Filtered::new::<S>(
            pierces | leaves_from_inside,
            touches & !stays_inside & low().simd_lt(self.top),
        )
    }

    /// Calls `visit` with each triangle that blocks the segment within a window of its length,
    /// and perhaps others that block it. `visit` gives the window's new end.
    #[inline]
    pub(super) fn blockers(
        &self,
        from: Vec3,
        to: Vec3,
        [start, mut end]: [f32; 2],
        mut visit: impl FnMut([Vec3; 3]) -> f32,
    ) {
        let Self { axes: [x, y, z], half, corners, .. } = self;
        let local = |v: Vec3| Vec3::new(x.dot(v), y.dot(v), z.dot(v));
        let (apart, ray) = (self.center - from, local(to - from));
        let margin = self.slack + ERROR * (apart.abs() + (to - from).abs()).element_sum();
        let size = 1.0 / ray.abs().max(Vec3::splat(TINY));
        let through_middle = local(apart) * size.copysign(ray);
        let (to_face, blur) = (*half * size, margin * size);
        let start = start.max((through_middle - to_face - blur).max_element());
        end = end.min((through_middle + to_face + blur).min_element());
        if start > end {
            return;
        }
        // The faces that it enters by come first, so that a hit can rule out the rest.
        for (leaving, at_face) in
            [(false, through_middle - to_face), (true, through_middle + to_face)]
        {
            let near = (at_face - blur).cmple(Vec3::splat(end))
                & (at_face + blur).cmpge(Vec3::splat(start));
            for axis in Bits(u64::from(near.bitmask())) {
                let face = 2 * axis + usize::from(leaving == ray[axis].is_sign_positive());
                for indices in &cuboid::TRIANGLES[2 * face..][..2] {
                    let triangle = indices.map(|corner| corners[corner as usize]);
                    if triangle::blocks(triangle, from, to) {
                        end = end.min(visit(triangle));
                    }
                }
            }
        }
    }

    /// The precise answer.
    #[cold]
    #[inline(never)]
    pub(super) fn blocks(&self, from: Vec3, to: Vec3) -> bool {
        if cfg!(tickproof_audit) {
            let mut triangles = cuboid::triangles(&self.corners);
            return triangles.any(|corners| triangle::blocks(corners, from, to));
        }
        let mut blocked = false;
        self.blockers(from, to, [0.0, 1.0], |_| {
            blocked = true;
            f32::NEG_INFINITY
        });
        blocked
    }
}
