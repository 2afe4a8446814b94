//! A quick filter for a box that stands upright, be it an obstacle of its own or a leaf of a mesh.
//!
//! ```text
//! turn the ray into the box's axes, as seen from above
//! clip it between the two pairs of sides, and between the bottom and the top
//! it is blocked if some of it is left, and its start is not in that
//! ```

use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};
use tickproof_spec::Mesh;
use tickproof_spec::limits::MIN_MAGNITUDE;

use super::cuboid::ERROR;
use crate::lanes::*;

pub(super) const BOX_TRIANGLES: usize = 12;

/// Its sides are vertical and its top and bottom are level, all exactly. Seen from above it is a
/// rectangle, but for the rounding of its corners.
#[derive(Clone, Copy, Debug)]
pub(super) struct Upright {
    centre: Vec2,
    half: Vec2,
    /// The direction of its own x.
    along: Vec2,
    /// How far its sides can stray from the rectangle's, and the part of a test's error that its own
    /// size accounts for.
    slack: f32,
    bottom: f32,
    top: f32,
}

impl Upright {
    /// From its corners in order round it, unless those are too far from a rectangle.
    pub(super) fn new(ring: [Vec2; 4], bottom: f32, top: f32) -> Option<Self> {
        let [a, b, c, d] = ring.map(|corner| corner.as_dvec2());
        let (sides, centre) = ([b - a + c - d, d - a + c - b], ((a + b + c + d) / 4.0).as_vec2());
        let half = DVec2::new(sides[0].length(), sides[1].length()) / 4.0;
        let turn = sides[0].perp_dot(sides[1]).signum();
        // The longer side gives the better direction.
        let along =
            if half.x >= half.y { sides[0] } else { -turn * sides[1].perp() }.try_normalize()?;
        let (half, mut stray) = (half.as_vec2(), 0f64);
        for (corner, signs) in [a, b, c, d].into_iter().zip([[-1, -1], [1, -1], [1, 1], [-1, 1]]) {
            let (actual, ideal) =
                (corner - centre.as_dvec2(), half.as_dvec2() * DVec2::from(signs.map(f64::from)));
            let actual = DVec2::new(along.dot(actual), turn * along.perp_dot(actual));
            stray = stray.max((actual - ideal).abs().max_element());
        }
        let slack = 6.0 * stray as f32 + 6.0 * ERROR * half.element_sum() + MIN_MAGNITUDE;
        (slack < half.min_element() && bottom < top).then_some(Self {
            centre,
            half,
            along: along.as_vec2(),
            slack,
            bottom,
            top,
        })
    }

    /// The box that a mesh's next triangles make, if there is one. Boxes that were merged into a
    /// mesh lie in it so.
    pub(super) fn in_mesh(mesh: &Mesh, first: usize) -> Option<Self> {
        let is_level_or_upright = |[a, b, c]: [Vec3; 3]| {
            a.z == b.z && a.z == c.z || a.xy() == b.xy() || b.xy() == c.xy() || c.xy() == a.xy()
        };
        if first + BOX_TRIANGLES > mesh.indices().len()
            || !is_level_or_upright(mesh.triangle(first))
        {
            return None;
        }
        let triangles: [_; BOX_TRIANGLES] = std::array::from_fn(|at| mesh.triangle(first + at));
        let heights = || triangles.as_flattened().iter().map(|corner| corner.z);
        let (bottom, top) = (heights().reduce(f32::min)?, heights().reduce(f32::max)?);
        let mut lid =
            triangles.iter().filter(|corners| corners.iter().all(|corner| corner.z == top));
        let (one, other) = (lid.next()?.map(Vec3::xy), lid.next()?.map(Vec3::xy));
        let tip = one.iter().position(|corner| !other.contains(corner))?;
        let opposite = *other.iter().find(|corner| !one.contains(corner))?;
        let ring = [one[tip], one[(tip + 1) % 3], opposite, one[(tip + 2) % 3]];

        // Each triangle as a bit for each corner: those of the bottom, and then those of the top.
        let bit = |corner: &Vec3| {
            let level = [bottom, top].iter().position(|&height| height == corner.z)?;
            Some(1u8 << (4 * level + ring.iter().position(|&post| post == corner.xy())?))
        };
        let mut sets = [0; BOX_TRIANGLES];
        for (set, [a, b, c]) in sets.iter_mut().zip(&triangles) {
            *set = bit(a)? | bit(b)? | bit(c)?;
        }
        // A face is covered if it has the two triangles that lack the ends of one diagonal.
        let is_covered = |[a, b, c, d]: [u8; 4]| {
            let face = 1 << a | 1 << b | 1 << c | 1 << d;
            let lacks = |corner: u8| sets.contains(&(face ^ 1 << corner));
            lacks(a) && lacks(c) || lacks(b) && lacks(d)
        };
        let faces =
            [[0, 1, 2, 3], [4, 5, 6, 7], [0, 1, 5, 4], [1, 2, 6, 5], [2, 3, 7, 6], [3, 0, 4, 7]];
        faces.into_iter().all(is_covered).then(|| Self::new(ring, bottom, top))?
    }

    /// Which rays from an eye it blocks. It measures along a ray in units of the product of its
    /// turned x and y, and so needs no division.
    #[inline(always)]
    pub(super) fn test<S: Simd>(
        &self,
        simd: S,
        eye: Vec3,
        rays: Triple<S>,
        inverse_z: S::f32s,
    ) -> Filtered {
        let (eye, cos, sin) =
            (Triple::splat(simd, eye), splat(simd, self.along.x), splat(simd, self.along.y));
        let (apart_x, apart_y) = (-eye.x + self.centre.x, -eye.y + self.centre.y);
        let (x, y) = (rays.x.mul_add(cos, rays.y * sin), rays.y.mul_sub(cos, rays.x * sin));
        let (size_x, size_y) = (x.abs(), y.abs());
        let middle_x = apart_x.mul_add(cos, apart_y * sin) * flip::<S>(size_y, x);
        let middle_y = apart_y.mul_sub(cos, apart_x * sin) * flip::<S>(size_x, y);

        let (low, high) = ((-eye.z + self.bottom) * inverse_z, (-eye.z + self.top) * inverse_z);
        let whole = size_x * size_y;
        let enters = (-size_y)
            .mul_add(self.half.x, middle_x)
            .max((-size_x).mul_add(self.half.y, middle_y))
            .max(low.min(high) * whole);
        let leaves = size_y
            .mul_add(self.half.x, middle_x)
            .min(size_x.mul_add(self.half.y, middle_y))
            .min(low.max(high) * whole);

        let size = size_x + size_y;
        let blur = size.mul_add(8.0 * ERROR, 2.0 * self.slack).mul_add(size, TINY);
        let inside = leaves.min(whole) - enters.max(0.0);
        Filtered::new::<S>(inside.min(enters).simd_gt(blur), inside.simd_ge(-blur))
    }
}
