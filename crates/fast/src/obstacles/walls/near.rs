//! The walls near some bundles, as seen from each one's eye, and their test against its rays.

use std::ops::Range;

use glam::{Vec3A, Vec3Swizzles, Vec4};

use super::plan::{EYES, FIELDS, GROUP, PlanView, WHOLE_RING, sighted};
use super::plans::Plans;
use crate::lanes::*;
use crate::obstacles::Rays;
use crate::tree::Bounds;

/// How far off a test can be, for each square metre of the largest coordinate in it.
const ERROR: f32 = 64.0 * ROUNDING;

/// So many are held at once. With more groups than this near one bundle, the tree is the quicker.
pub(in crate::obstacles) const MOST_SIGHTINGS: usize = 128;
const WALLS: usize = MOST_SIGHTINGS * GROUP;

/// The most vectors of rays that are held against a wall together.
pub(in crate::obstacles) const VECTORS: usize = 4;

/// An eye, and then how far off the tests of a plan's walls can be for its rays.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::obstacles) struct Standpoint(Vec4);

impl Standpoint {
    /// The rays are within `bounds`.
    #[inline(always)]
    pub(in crate::obstacles) fn new(plan: PlanView, eye: Vec3A, bounds: Bounds) -> Self {
        let furthest = (bounds.max - eye).max(eye - bounds.min);
        let size = furthest.xy().max_element() + plan.longest();
        Self(eye.extend(ERROR * size * size + TINY))
    }
}

#[derive(Debug)]
#[repr(C, align(64))]
pub(in crate::obstacles) struct Near {
    /// With `a` and `b` each wall's ends less the eye, in the order that makes `a × b` positive:
    /// the x and y of `a + b` and of `b − a`, and that product. The spare block keeps the fields
    /// from falling on the same cache sets.
    fields: [[f32; WALLS + BLOCK]; FIELDS],
    /// A bit for each wall that must be tested.
    wanted: [u64; WALLS / 64 + 1],
}

impl Near {
    pub(in crate::obstacles) const NONE: Self = Self { fields: [[0.0; _]; _], wanted: [0; _] };

    /// Takes the walls of the first `count` of some sightings, and of any more that fill a vector.
    /// It gives a bit for each eye that is too nearly on a wall to tell its side.
    #[inline(always)]
    pub(in crate::obstacles) fn take<S: Simd>(
        &mut self,
        simd: S,
        (plans, eyes): (&Plans, &[Standpoint; EYES]),
        (sightings, count): (&[u32], usize),
    ) -> u64 {
        let (ring, together, mut unsided) = (plans.ring(), width::<S>() / GROUP, 0);
        let mut sightings = sightings[..count.next_multiple_of(together)].chunks_exact(together);
        for word in 0..WALLS.min(GROUP * count).div_ceil(64) {
            let mut wanted = 0;
            for (lane, some) in vectors(simd, 64).zip(&mut sightings) {
                let groups = std::array::from_fn(|number| sighted(ring, some[number % together]));
                let eye = side_by_side(
                    simd,
                    #[inline(always)]
                    |at| load(simd, eyes[some[at] as usize % EYES].0.as_ref(), 0),
                );
                let error = shuffled(simd, eye, [3; 4]);
                let ax = field(simd, groups, 0) - shuffled(simd, eye, [0; 4]);
                let ay = field(simd, groups, 1) - shuffled(simd, eye, [1; 4]);
                let (way_x, way_y) = (field(simd, groups, 2), field(simd, groups, 3));
                let (area, behind) = (ax.mul_sub(way_y, ay * way_x), field(simd, groups, 4));
                // An eye that is in front of one of a ring's walls is outside it.
                let may_be_inside =
                    behind.simd_eq(WHOLE_RING) & greatest_of_fours(simd, area).simd_le(error);
                let is_wanted = (area + behind).simd_ge(-error) | may_be_inside;
                wanted |= is_wanted.to_bitmask() << lane;

                let (sum_x, sum_y) = (ax.mul_add(2.0, way_x), ay.mul_add(2.0, way_y));
                let fields =
                    [sum_x, sum_y, flip::<S>(way_x, area), flip::<S>(way_y, area), area.abs()];
                for (field, lanes) in self.fields.iter_mut().zip(fields) {
                    put(lanes, field, 64 * word + lane);
                }
                let is_in_line = area.abs().simd_le(error);
                if is_in_line.any_true() {
                    // On a wall's line but well beyond its ends, the eye's side makes no difference.
                    let near = way_x.mul_add(way_x, way_y * way_y).mul_add(4.0, error);
                    let is_near = sum_x.mul_add(sum_x, sum_y * sum_y).simd_le(near);
                    for wall in Bits((is_in_line & is_near & is_wanted).to_bitmask()) {
                        unsided |= 1 << (some[wall / GROUP % together] as usize % EYES);
                    }
                }
            }
            self.wanted[word] = wanted;
        }
        unsided
    }

    /// Which of the first [`VECTORS`] of some rays are blocked by the walls of some sightings that
    /// it took. Bits past the last mean nothing.
    #[inline(always)]
    pub(in crate::obstacles) fn test<S: Simd>(
        &self,
        simd: S,
        walls: (Standpoint, Range<usize>),
        rays: &Rays,
        first: usize,
        count: usize,
    ) -> Filtered {
        // Spelled out, so that each loop is unrolled.
        match count.div_ceil(width::<S>()) {
            0 | 1 => self.test_vectors::<S, 1>(simd, walls, rays, first),
            2 => self.test_vectors::<S, 2>(simd, walls, rays, first),
            3 => self.test_vectors::<S, 3>(simd, walls, rays, first),
            _ => self.test_vectors::<S, VECTORS>(simd, walls, rays, first),
        }
    }

    /// A wall blocks a ray `d` if `d × (b − a)` exceeds both `|(a + b) × d|` and `a × b`.
    #[inline(always)]
    fn test_vectors<S: Simd, const N: usize>(
        &self,
        simd: S,
        (Standpoint(eye), sightings): (Standpoint, Range<usize>),
        rays: &Rays,
        first: usize,
    ) -> Filtered {
        let mut deepest = [splat(simd, f32::NEG_INFINITY); N];
        let mut directions = [(deepest[0], deepest[0]); N];
        let [xs, ys] = [&rays.ends[0], &rays.ends[1]];
        let (xs, ys) = (&xs[first..first + N * width::<S>()], &ys[first..first + N * width::<S>()]);
        for (vector, direction) in directions.iter_mut().enumerate() {
            let at = vector * width::<S>();
            *direction = (floats(simd, xs, at) - eye.x, floats(simd, ys, at) - eye.y);
        }
        let (mut start, end) = (GROUP * sightings.start, GROUP * sightings.end);
        while start < end {
            let word = start % WALLS / 64;
            let both = u128::from(self.wanted[word + 1]) << 64 | u128::from(self.wanted[word]);
            for wall in Bits((both >> (start % 64)) as u64 & low_bits(end - start)) {
                let number = |field: usize| self.fields[field][(start + wall) % WALLS];
                let (sum_x, sum_y) = (splat(simd, number(0)), splat(simd, number(1)));
                let (way_x, way_y) = (splat(simd, number(2)), splat(simd, number(3)));
                let area = splat(simd, number(4)).to_bits();
                for (deepest, (x, y)) in deepest.iter_mut().zip(directions) {
                    // Positive numbers are in the order of their bits, which more of the CPU's units can compare.
                    let least = sum_x.mul_sub(y, sum_y * x).abs().to_bits().max(area);
                    *deepest = deepest.max(x.mul_sub(way_y, y * way_x) - S::f32s::from_bits(least));
                }
            }
            start += 64;
        }
        let mut all = Filtered { sure: 0, maybe: 0 };
        for (vector, deepest) in deepest.iter().enumerate() {
            all.sure |= deepest.simd_gt(eye.w).to_bitmask() << (vector * width::<S>());
            all.maybe |= deepest.simd_ge(-eye.w).to_bitmask() << (vector * width::<S>());
        }
        all
    }
}

/// One field of as many groups as fill a vector.
#[inline(always)]
fn field<S: Simd>(simd: S, groups: [&[f32]; FOURS], number: usize) -> S::f32s {
    side_by_side(
        simd,
        #[inline(always)]
        |at| load(simd, groups[at], number * GROUP),
    )
}

/// In each lane, the greatest of its group.
#[inline(always)]
fn greatest_of_fours<S: Simd>(simd: S, numbers: S::f32s) -> S::f32s {
    let pairs = numbers.max(shuffled(simd, numbers, [1, 0, 3, 2]));
    pairs.max(shuffled(simd, pairs, [2, 3, 0, 1]))
}
