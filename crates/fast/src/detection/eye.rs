//! One observer as the scans need it, and its test of a vector of targets.

use glam::Vec3;
use tickproof_spec::Id;

use super::lists::BATCH;
use super::optics::{ANY_HEIGHT, Cone, Optics, SQUARE_ERROR, SQUARE_UNDERFLOW};
use crate::lanes::*;
use crate::obstacles::{Rays, Writer};
use crate::tree::Bounds;

/// Observers wait for the later stages until they have this many blocks of targets to look at.
pub(super) const ENOUGH_BLOCKS: usize = 1024;

/// A margin up to this may be an effect of underflow.
pub(super) const SURE: f32 = 2.0 * SQUARE_UNDERFLOW;

/// One observer, gathered from its columns.
#[derive(Clone, Copy, Debug)]
pub(super) struct Eye {
    pub(super) optics: Optics,
    pub(super) id: Id,
    pub(super) slot: u32,
    pub(super) position: Vec3,
    /// Of unit length, and level if the observer is planar.
    pub(super) ahead: Vec3,
    /// The bits of its height if it is planar, and none otherwise.
    pub(super) level_bits: u32,
    /// The cone to scan, which is wider than its own when targets outside that matter.
    pub(super) scanned: Cone,
}

/// A target in each lane. An unused lane is on no layer.
#[derive(Clone, Copy)]
pub(super) struct Candidates<S: Simd> {
    pub(super) positions: Triple<S>,
    pub(super) ids: S::u32s,
    pub(super) layers: S::u32s,
}

/// What the f32 filter makes of some candidates.
pub(super) struct Sifted<S: Simd> {
    /// The points looked at, which are level with a planar observer's eye.
    pub(super) ends: Triple<S>,
    /// The lanes that may be in the area, and in the cone or close.
    pub(super) likely: S::mask32s,
    /// Over [`SURE`] in the lanes that are surely within the range and the cone, likely or not.
    pub(super) margin: S::f32s,
    /// Negative in the lanes that are surely beyond the close radius.
    pub(super) closeness: S::f32s,
}

/// What a scan found for a batch of observers.
pub(super) struct Scanned {
    /// Where each one's rays end, or 0 if it looked at no target.
    pub(super) ends: [usize; BATCH],
    /// Whether any target's range or cone is in doubt. That is rare enough not to ask whose.
    pub(super) has_doubts: bool,
}

/// A forward direction at unit length, with only the bits of its height that count.
#[inline(always)]
pub(super) fn ahead(forward: Vec3, height_bits: u32) -> Vec3 {
    let forward = forward.with_z(f32::from_bits(forward.z.to_bits() & height_bits));
    forward * (1.0 / forward.length())
}

impl Default for Eye {
    fn default() -> Self {
        let optics = Optics::new(&Default::default(), 0.0);
        Self::new(optics, (0, 0), Vec3::ZERO, Vec3::ZERO, optics.cone)
    }
}

impl Eye {
    #[inline(always)]
    pub(super) fn new(
        optics: Optics,
        (id, slot): (Id, u32),
        position: Vec3,
        ahead: Vec3,
        scanned: Cone,
    ) -> Self {
        let level_bits = position.z.to_bits() & !optics.height_bits;
        Self { optics, id, slot, position, ahead, level_bits, scanned }
    }

    /// Holds every target that can be in its area.
    #[inline(always)]
    pub(super) fn bounds(&self) -> Bounds {
        let reach = self.optics.reach;
        let height = if self.optics.is_planar() { ANY_HEIGHT } else { reach };
        Bounds::around(self.position, Vec3::new(reach, reach, height))
    }

    /// Two margins for a cone about its forward. The first is over [`SURE`] in the lanes that are
    /// surely in it, and the second is negative in those that surely are not.
    #[inline(always)]
    pub(super) fn in_cone<S: Simd>(
        &self,
        simd: S,
        cone: Cone,
        to_point: Triple<S>,
        squared: S::f32s,
    ) -> (S::f32s, S::f32s) {
        let along = Triple::splat(simd, self.ahead).dot(to_point);
        let at_most = along.mul_add(along.abs(), squared.mul_add(cone.lenience, SQUARE_UNDERFLOW));
        (squared.mul_add(-2.0 * SQUARE_ERROR, at_most), at_most)
    }

    /// Some points, level with the eye if it is planar.
    #[inline(always)]
    pub(super) fn looks_at<S: Simd>(&self, points: Triple<S>) -> Triple<S> {
        let z = points.z.to_bits() & self.optics.height_bits | self.level_bits;
        Triple { z: S::f32s::from_bits(z), ..points }
    }

    /// It joins the signs of differences, where comparisons would all wait for one unit of the CPU.
    #[inline(always)]
    pub(super) fn sift<S: Simd>(&self, simd: S, candidates: Candidates<S>) -> Sifted<S> {
        let (ends, optics) = (self.looks_at(candidates.positions), &self.optics);
        let wanted = (candidates.layers & optics.looks_for.bits()).simd_ne(0)
            & candidates.ids.simd_ne(self.id);
        let to_point = ends - Triple::splat(simd, self.position);
        let squared = to_point.dot(to_point);
        let (in_cone, near_cone) = self.in_cone(simd, self.scanned, to_point, squared);
        let closeness = splat(simd, optics.maybe_close) - squared;
        let in_reach = splat(simd, optics.reach_squared) - squared;
        let signs = near_cone.to_bits() & closeness.to_bits() | in_reach.to_bits();
        Sifted {
            ends,
            likely: wanted & signs.bitcast::<S::i32s>().simd_ge(0),
            margin: in_cone.min(splat(simd, optics.surely_in_range) - squared),
            closeness,
        }
    }

    /// Appends the likely candidates, and gives the lanes that are in doubt.
    #[inline(always)]
    pub(super) fn take<S: Simd>(
        &self,
        simd: S,
        candidates: Candidates<S>,
        rays: &mut Writer,
    ) -> S::mask32s {
        let Sifted { ends, likely, margin, .. } = self.sift(simd, candidates);
        rays.append(ends, candidates.ids, likely);
        likely & margin.simd_le(SURE)
    }
}

/// A path's way of finding the targets near each of a batch of observers.
pub(super) trait Finder {
    /// Gets ready for eyes whose areas are all within what `reach` gives.
    fn cover<S: Simd>(&mut self, simd: S, reach: impl FnOnce() -> Bounds);

    /// Notes what the eye of this number must look at. Eyes must come in order.
    fn plan<S: Simd>(&mut self, simd: S, eye: &Eye, number: usize);

    /// How many blocks of targets are planned.
    fn planned(&self) -> usize;

    /// Looks at all that is planned, and writes the targets that may be in view.
    fn scan<S: Simd>(&mut self, simd: S, eyes: &[Eye; BATCH], rays: &mut Rays) -> Scanned;
}
