//! Tests a fan against one leaf of a mesh.
//!
//! ```text
//! set the leaf's triangles up for the eye, once for all the rays
//! find the rays that they surely block, and those that they may
//! take any in doubt through a closer filter, and then the precise test
//! ```

use glam::Vec3;
use tickproof_math::triangle;

use super::Fan;
use crate::lanes::*;
use crate::obstacles::mesh::{Facing, Leaf, MeshTree, Padded};

/// Up to this many rays are simply tested one by one against a leaf.
const FEW_RAYS: u32 = 9;

impl Fan {
    /// Those of the `asked` rays that it blocks.
    #[inline(always)]
    pub(super) fn blocked_by_leaf<S: Simd>(
        &self,
        simd: S,
        mesh: &MeshTree,
        leaf: &Leaf,
        asked: u64,
    ) -> u64 {
        let (mut sure, mut maybe) = (0, 0);
        for [first, second] in pairs_in_block(simd).take_while(|&[first, _]| leaf.holds(first)) {
            let (open, one) = (asked & !sure, self.facing(simd, mesh, leaf, first));
            let filtered = if second != first && leaf.holds(second) {
                let other = self.facing(simd, mesh, leaf, second);
                self.filter_each_ray(simd, [one.padded(), other.padded()], open)
            } else {
                self.filter(simd, &one, open)
            };
            (sure, maybe) = (sure | filtered.sure, maybe | filtered.maybe);
        }
        if cfg!(tickproof_audit) {
            let truth = apart!(simd, self.decide(simd, mesh, leaf, asked));
            assert!(sure & !truth == 0 && truth & !maybe == 0, "an f32 filter was sure, and wrong");
        }
        match maybe & !sure {
            0 => sure,
            doubts => sure | apart!(simd, self.decide(simd, mesh, leaf, doubts)),
        }
    }

    #[inline(always)]
    fn facing<S: Simd>(&self, simd: S, mesh: &MeshTree, leaf: &Leaf, at: usize) -> Facing<S> {
        Facing::new(simd, mesh, leaf, at, self.viewer.eye, self.span.longest)
    }

    /// Those of some rays that a leaf blocks, by a closer filter and then the precise test.
    #[inline(always)]
    fn decide<S: Simd>(&self, simd: S, mesh: &MeshTree, leaf: &Leaf, rays: u64) -> u64 {
        let mut blocked = 0;
        for at in vectors(simd, BLOCK).take_while(|&at| leaf.holds(at)) {
            let facing = self.facing(simd, mesh, leaf, at);
            for ray in Bits(rays & !blocked) {
                let (from, to) = (self.viewer.eye, self.end(ray));
                let direction = Triple::broadcast(simd, &self.direction, ray);
                let filtered = facing.test_above(simd, leaf, at, direction, from.z.min(to.z));
                let precise =
                    |lane| leaf.holds(at + lane) && blocks(mesh, leaf, at + lane, from, to);
                blocked |= u64::from(filtered.decide(low_bits(width::<S>()), precise) != 0) << ray;
            }
        }
        blocked
    }

    /// Those of `open` that a vector of triangles surely blocks, and those that it may. The loop is
    /// over the rays, or over the triangles within the fan's bounds if that takes fewer tests.
    #[inline(always)]
    fn filter<S: Simd>(&self, simd: S, facing: &Facing<S>, open: u64) -> Filtered {
        let (padded, mut sure, mut maybe) = (facing.padded(), 0, 0);
        if open.count_ones() > FEW_RAYS {
            let near = facing.near(
                Triple::splat(simd, self.span.middle.into()),
                Triple::splat(simd, self.span.half.into()),
            );
            if near.count_ones() as usize * self.count.div_ceil(width::<S>())
                <= open.count_ones() as usize
            {
                let (lanes, surely) = (padded.lanes(), padded.surely().reduce_max());
                for at in self.vectors(simd) {
                    let (rays, mut deepest) =
                        (Triple::load(simd, &self.direction, at), splat(simd, -1.0));
                    for lane in Bits(near) {
                        deepest = deepest.max(lanes.get(simd, lane).depth(rays));
                    }
                    sure |= deepest.simd_gt(surely).to_bitmask() << at;
                    maybe |= deepest.simd_gt(0.0).to_bitmask() << at;
                }
                return Filtered { sure: sure & open, maybe: maybe & open };
            }
        }
        self.filter_each_ray(simd, [padded], open)
    }

    /// The same for so many vectors of triangles in one loop over the rays, since the end of each
    /// such loop is mostly mispredicted.
    #[inline(always)]
    fn filter_each_ray<S: Simd, const N: usize>(
        &self,
        simd: S,
        triangles: [Padded<S>; N],
        open: u64,
    ) -> Filtered {
        // As integers with no sign, negative depths are the greatest.
        let (negative, mut maybe) = (S::u32s::splat(simd, u32::MAX), 0);
        let mut least = [negative; N];
        for ray in Bits(open) {
            let (direction, mut signs) = (Triple::broadcast(simd, &self.direction, ray), negative);
            for (least, triangles) in least.iter_mut().zip(&triangles) {
                let depth = triangles.depth(direction).to_bits();
                (*least, signs) = ((*least).min(depth), signs & depth);
            }
            maybe |= u64::from(signs.bitcast::<S::i32s>().simd_ge(0).any_true()) << ray;
        }
        let mut is_close = S::mask32s::splat(simd, false);
        for (least, triangles) in least.iter().zip(&triangles) {
            is_close |= least.simd_le(triangles.surely().to_bits());
        }
        Filtered { sure: if is_close.any_true() { 0 } else { maybe }, maybe }
    }
}

#[cold]
#[inline(never)]
fn blocks(mesh: &MeshTree, leaf: &Leaf, lane: usize, from: Vec3, to: Vec3) -> bool {
    triangle::blocks(mesh.corners(leaf, lane), from, to)
}
