//! The spheres and capsules in some nodes of the loose tree, as seen from above.
//!
//! Each has an outer circle, which a ray must meet to be blocked. One that stands upright, as a
//! body does, has an inner circle too, which it fills at every height that the rays pass through.

use glam::Vec3;
use tickproof_spec::Layers;

use crate::lanes::*;
use crate::obstacles::Obstacles;
use crate::obstacles::part::{ANYONES, ROUND};
use crate::obstacles::round::FAR_ERROR;
use crate::tree::{Bounds, Link};

/// The most runs. A *run* is the sixteen lanes of one node.
pub(super) const RUNS: usize = 64;

/// The spare run keeps the fields from falling on the same cache sets.
const ROOM: usize = (RUNS + 1) * BLOCK;

#[derive(Debug)]
#[repr(align(64))]
pub(super) struct Circles {
    /// The least and the greatest corners of each one's box, which is empty in an unused lane.
    corners: [[[f32; ROOM]; 3]; 2],
    /// The x and y of each one's centre, its [`Radii`] and its item.
    records: [[f32; 4]; ROOM],
    /// Each one's obstacle.
    slots: [[u32; BLOCK]; RUNS],
    /// The corners of each run.
    runs: [[[f32; RUNS]; 3]; 2],
    len: usize,
    /// Whether the rays span less height than a circle, so that heights would tell few apart.
    is_level: bool,
}

impl Circles {
    pub(super) const NONE: Self = Self {
        corners: [[[0.0; _]; 3]; 2],
        records: [[0.0; 4]; _],
        slots: [[0; _]; _],
        runs: [[[0.0; _]; 3]; 2],
        len: 0,
        is_level: false,
    };

    /// Draws some lanes of some nodes, for rays within some bounds that are all `blocked_by` some layers.
    #[inline(always)]
    pub(super) fn draw<S: Simd>(
        &mut self,
        simd: S,
        (world, runs): (&Obstacles, &[(Link, u16)]),
        rays: Bounds,
        blocked_by: Layers,
    ) {
        self.len = runs.len().min(RUNS);
        let height = |&(link, lanes): &(Link, u16)| {
            2.0 * world.children(link).half[2][lanes.trailing_zeros() as usize % BLOCK]
        };
        self.is_level = runs.first().map(height) >= Some(rays.size().z);
        let far = Triple::splat(simd, Vec3::INFINITY);
        for (run, &(link, lanes)) in runs[..self.len].iter().enumerate() {
            let (node, mut least, mut greatest) = (world.children(link), far, -far);
            let posts = world.loose_tree.posts(link);
            self.slots[run] = node.owner;
            for lane in vectors(simd, BLOCK) {
                let ((middle, half), at) = (node.vector(simd, lane), run * BLOCK + lane);
                let counts = mask_of(simd, u64::from(lanes) >> lane);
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
                let layers = words(simd, posts, lane);
                let outer = layers.simd_ne(0).select(
                    (half.x.max(half.y) + slack) * (half.x.max(half.y) + slack),
                    (half.x + slack).mul_add(half.x + slack, (half.y + slack) * (half.y + slack)),
                );

                let radius = slack.mul_add(-4.0, half.x).max(0.0);
                let furthest = (middle.z - rays.min.z).max(-middle.z + rays.max.z);
                let past_the_axis = slack.mul_add(4.0, furthest - (half.z - half.x)).max(0.0);
                let inner = radius.mul_sub(radius, past_the_axis * past_the_axis);
                let is_solid = (layers & blocked_by.bits()).simd_ne(0);
                let radii = Radii::<S>::new(outer, is_solid.select(inner, splat(simd, -1.0)));
                let fields = [
                    middle.x,
                    middle.y,
                    radii.0.bitcast(),
                    words(simd, &node.item, lane).bitcast(),
                ];
                put_records(simd, fields, &mut self.records[at..]);
            }
            let found = Bounds::of_lanes(least, greatest);
            for (corner, found) in self.runs.iter_mut().zip([found.min, found.max]) {
                (0..3).for_each(|axis| corner[axis][run] = found[axis]);
            }
        }
    }

    /// A circle's obstacle. Only the low bits of its number count.
    #[inline(always)]
    pub(super) fn slot(&self, number: u32) -> u32 {
        self.slots.as_flattened()[number as usize % (RUNS * BLOCK)]
    }

    /// Writes where the runs that may be within some bounds start, each with `tag` added, and
    /// counts them.
    #[inline(always)]
    pub(super) fn runs_within<S: Simd>(
        &self,
        simd: S,
        bounds: Bounds,
        tag: u32,
        starts: &mut [u32],
    ) -> usize {
        let (runs, mut len) = (self.len.min(RUNS), 0);
        for at in vectors(simd, runs) {
            let within = self.overlaps(simd, &self.runs, at, bounds);
            let keep = Keep::of_bits(simd, within & low_bits(runs - at));
            put((keep.numbers() << BLOCK.ilog2()) + (tag + (at * BLOCK) as u32), starts, len);
            len += keep.count();
        }
        len
    }

    /// The records of a vector of circles, field by field. Only the low bits of their numbers count.
    #[inline(always)]
    pub(super) fn gather<S: Simd>(&self, simd: S, numbers: &[u32]) -> [S::f32s; 4] {
        fields_of(
            simd,
            #[inline(always)]
            |lane| load(simd, &self.records[numbers[lane] as usize % (RUNS * BLOCK)], 0),
        )
    }

    /// A bit for each circle of a run that may be within some bounds.
    #[inline(always)]
    pub(super) fn within<S: Simd>(&self, simd: S, run: usize, bounds: Bounds) -> u16 {
        let mut within = 0;
        for at in vectors(simd, BLOCK) {
            within |= self.overlaps(simd, &self.corners, run * BLOCK + at, bounds) << at;
        }
        within as u16
    }

    #[inline(always)]
    fn overlaps<S: Simd, const N: usize>(
        &self,
        simd: S,
        [least, greatest]: &[[[f32; N]; 3]; 2],
        at: usize,
        bounds: Bounds,
    ) -> u64 {
        let corners = [Triple::load(simd, least, at), Triple::load(simd, greatest, at)];
        bounds.overlaps_corners(simd, corners, !self.is_level).to_bitmask()
    }
}

/// The squares of the outer and the inner radii, each as the high half of its bits. An inner one is
/// negative where there is no such circle.
#[derive(Clone, Copy)]
pub(super) struct Radii<S: Simd>(pub(super) S::u32s);

impl<S: Simd> Radii<S> {
    #[inline(always)]
    fn new(outer: S::f32s, inner: S::f32s) -> Self {
        Self(outer.to_bits() & !0xffff | inner.to_bits() >> 16)
    }

    /// Rounded up.
    #[inline(always)]
    pub(super) fn outer(self) -> S::f32s {
        (self.0 | 0xffff).bitcast()
    }

    /// Rounded toward zero.
    #[inline(always)]
    pub(super) fn inner(self) -> S::f32s {
        (self.0 << 16).bitcast()
    }
}

#[inline(always)]
pub(super) fn is_round<S: Simd>(items: S::u32s) -> S::mask32s {
    (items & !ANYONES).simd_eq(ROUND)
}
