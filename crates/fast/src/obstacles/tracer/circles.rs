//! The spheres and capsules in a cut of the loose tree, as seen from above.
//!
//! Each has an outer circle, which a ray must meet to be blocked. One that stands upright, as a
//! body does, has an inner circle too, which it fills at every height that the rays pass through.

use glam::Vec3;
use tickproof_spec::Layers;

use crate::lanes::*;
use crate::obstacles::Obstacles;
use crate::obstacles::part::{ANYONES, ROUND};
use crate::obstacles::round::FAR_ERROR;
use crate::tree::{Bounds, Cut};

/// The most runs of sixteen boxes in a cut, which is the bits of a word.
pub(super) const RUNS: usize = 64;

/// The room in that cut. The spare run also keeps its fields from falling on the same cache sets.
pub(super) const BOXES: usize = (RUNS + 1) * BLOCK;

#[derive(Debug)]
#[repr(align(64))]
pub(super) struct Circles {
    /// The least and the greatest corners of each one's box, which is empty if it is not round.
    corners: [[[f32; BOXES]; 3]; 2],
    /// The squares of the radii. An inner one is negative where there is no such circle.
    pub(super) outer: [f32; BOXES],
    pub(super) inner: [f32; BOXES],
    /// The corners of each run.
    runs: [[[f32; RUNS]; 3]; 2],
    len: usize,
}

impl Circles {
    pub(super) const NONE: Self = Self {
        corners: [[[0.0; _]; 3]; 2],
        outer: [0.0; _],
        inner: [0.0; _],
        runs: [[[0.0; _]; 3]; 2],
        len: 0,
    };

    /// Draws those of a cut, for rays within some bounds that are all `blocked_by` some layers.
    #[inline(always)]
    pub(super) fn draw<S: Simd>(
        &mut self,
        simd: S,
        (world, cut): (&Obstacles, &Cut<BOXES>),
        rays: Bounds,
        blocked_by: Layers,
    ) {
        self.len = cut.len.min(RUNS * BLOCK);
        let mut layers = [0; BOXES];
        for (layers, &slot) in layers.iter_mut().zip(&cut.boxes.owner[..self.len]) {
            *layers = world.posts.get(slot as usize).map_or(0, |layers| layers.bits());
        }
        let far = Triple::splat(simd, Vec3::INFINITY);
        for run in 0..self.len.div_ceil(BLOCK) {
            let (mut least, mut greatest) = (far, -far);
            for at in vectors(simd, BLOCK).map(|at| run * BLOCK + at) {
                let (middle, half) = cut.boxes.vector(simd, at);
                let counts = is_round::<S>(words(simd, &cut.boxes.item, at))
                    & first_lanes(simd, self.len.wrapping_sub(at));
                let (low, high) =
                    ((middle - half).only_in(counts, far), (middle + half).only_in(counts, -far));
                low.put(&mut self.corners[0], at);
                high.put(&mut self.corners[1], at);
                (least, greatest) = (least.min(low), greatest.max(high));

                // A box is larger than its capsule by no more than this, and no more off centre.
                let slack = middle
                    .abs()
                    .sum()
                    .mul_add(16.0 * ROUNDING, half.largest().mul_add(128.0 * ROUNDING, FAR_ERROR));
                let layers = words(simd, &layers, at);
                let outer = layers.simd_ne(0).select(
                    (half.x.max(half.y) + slack) * (half.x.max(half.y) + slack),
                    (half.x + slack).mul_add(half.x + slack, (half.y + slack) * (half.y + slack)),
                );
                put(outer, &mut self.outer, at);

                let radius = slack.mul_add(-4.0, half.x).max(0.0);
                let furthest = (middle.z - rays.min.z).max(-middle.z + rays.max.z);
                let past_the_axis = slack.mul_add(4.0, furthest - (half.z - half.x)).max(0.0);
                let inner = radius.mul_sub(radius, past_the_axis * past_the_axis);
                let is_solid = (layers & blocked_by.bits()).simd_ne(0);
                put(is_solid.select(inner, splat(simd, -1.0)), &mut self.inner, at);
            }
            let found = Bounds::of_lanes(least, greatest);
            for (corner, found) in self.runs.iter_mut().zip([found.min, found.max]) {
                (0..3).for_each(|axis| corner[axis][run] = found[axis]);
            }
        }
    }

    /// A bit for each run that may be within some bounds.
    #[inline(always)]
    pub(super) fn runs_within<S: Simd>(&self, simd: S, bounds: Bounds) -> u64 {
        let (runs, mut within) = (self.len.div_ceil(BLOCK).min(RUNS), 0);
        for at in vectors(simd, runs) {
            within |= overlaps(simd, &self.runs, at, bounds).to_bitmask() << at;
        }
        within & low_bits(runs)
    }

    /// Those of a vector that may be.
    #[inline(always)]
    pub(super) fn within<S: Simd>(&self, simd: S, at: usize, bounds: Bounds) -> S::mask32s {
        overlaps(simd, &self.corners, at, bounds)
    }
}

#[inline(always)]
fn overlaps<S: Simd, const N: usize>(
    simd: S,
    [least, greatest]: &[[[f32; N]; 3]; 2],
    at: usize,
    bounds: Bounds,
) -> S::mask32s {
    bounds.overlaps_corners(simd, Triple::load(simd, least, at), Triple::load(simd, greatest, at))
}

#[inline(always)]
pub(super) fn is_round<S: Simd>(items: S::u32s) -> S::mask32s {
    (items & !ANYONES).simd_eq(ROUND)
}
