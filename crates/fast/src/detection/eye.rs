//! One observer as the scans need it, and its test of a vector of targets.

use glam::Vec3;
use tickproof_spec::Id;

use super::lists::BATCH;
use super::optics::{ANY_HEIGHT, Cone, Optics, SQUARE_ERROR, SQUARE_UNDERFLOW};
use crate::lanes::*;
use crate::obstacles::Rays;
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
    /// The cone to scan, which is wider than its own when targets outside that matter.
    pub(super) scanned: Cone,
}

/// The part of an observer's optics that the first filter reads.
#[derive(Clone, Copy)]
pub(super) struct Lens([u32; Self::FIELDS]);

/// An observer in each lane.
#[derive(Clone, Copy)]
pub(super) struct Eyes<S: Simd> {
    ids: S::u32s,
    position: Triple<S>,
    pub(super) ahead: Triple<S>,
    reach_squared: S::f32s,
    surely_in_range: S::f32s,
    maybe_close: S::f32s,
    lenience: S::f32s,
    looks_for: S::u32s,
    pub(super) height_bits: S::u32s,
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
    ends: Triple<S>,
    /// The lanes that may be in the area, and in the cone or close.
    pub(super) likely: S::mask32s,
    /// Over [`SURE`] in the lanes that are surely within the range and the cone, likely or not.
    pub(super) margin: S::f32s,
    /// Negative in the lanes that are surely beyond the close radius.
    closeness: S::f32s,
}

impl<S: Simd> Sifted<S> {
    /// The lanes in which a clear ray to the target's own place may not be all that it takes to be seen.
    #[inline(always)]
    pub(super) fn needs_more(&self, targets: Candidates<S>) -> S::mask32s {
        self.margin.min(-self.closeness).simd_le(SURE) | self.ends.z.simd_ne(targets.positions.z)
    }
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
        let (position, ahead) = Default::default();
        Self { optics, id: 0, slot: 0, position, ahead, scanned: optics.cone }
    }
}

impl Eye {
    /// Holds every target that can be in its area.
    #[inline(always)]
    pub(super) fn bounds(&self) -> Bounds {
        let reach = self.optics.reach;
        let height = if self.optics.is_planar() { ANY_HEIGHT } else { reach };
        Bounds::around(self.position, Vec3::new(reach, reach, height))
    }

    /// A point, level with the eye if it is planar.
    #[inline(always)]
    pub(super) fn looks_at_point(&self, point: Vec3) -> Vec3 {
        if self.optics.is_planar() { point.with_z(self.position.z) } else { point }
    }

    #[inline(always)]
    pub(super) fn in_every_lane<S: Simd>(&self, simd: S) -> Eyes<S> {
        let mut lens = [S::u32s::splat(simd, 0); Lens::FIELDS];
        for (lanes, field) in lens.iter_mut().zip(Lens::new(&self.optics, self.scanned).0) {
            *lanes = S::u32s::splat(simd, field);
        }
        let (position, ahead) =
            (Triple::splat(simd, self.position), Triple::splat(simd, self.ahead));
        Eyes::new(S::u32s::splat(simd, self.id), position, ahead, lens)
    }
}

impl Lens {
    pub(super) const FIELDS: usize = 6;

    #[inline(always)]
    fn new(optics: &Optics, cone: Cone) -> Self {
        Self([
            optics.reach_squared.to_bits(),
            optics.surely_in_range.to_bits(),
            optics.maybe_close.to_bits(),
            cone.lenience.to_bits(),
            optics.looks_for.bits(),
            optics.height_bits,
        ])
    }

    #[inline(always)]
    pub(super) fn of(optics: &Optics, all_round: bool) -> Self {
        Self::new(optics, if all_round { Cone::ALL_ROUND } else { optics.cone })
    }

    #[inline(always)]
    pub(super) fn fields(self) -> [u32; Self::FIELDS] {
        self.0
    }
}

impl<S: Simd> Eyes<S> {
    /// `lens` has a vector for each of a [`Lens`]'s fields.
    #[inline(always)]
    pub(super) fn new(
        ids: S::u32s,
        position: Triple<S>,
        ahead: Triple<S>,
        [reach, range, close, lenience, looks_for, height_bits]: [S::u32s; Lens::FIELDS],
    ) -> Self {
        Self {
            ids,
            position,
            ahead,
            reach_squared: reach.bitcast(),
            surely_in_range: range.bitcast(),
            maybe_close: close.bitcast(),
            lenience: lenience.bitcast(),
            looks_for,
            height_bits,
        }
    }

    /// Some points, level with the eyes that are planar.
    #[inline(always)]
    pub(super) fn look_at(&self, points: Triple<S>) -> Triple<S> {
        let z =
            points.z.to_bits() & self.height_bits | self.position.z.to_bits() & !self.height_bits;
        Triple { z: S::f32s::from_bits(z), ..points }
    }

    /// The [`margin`](Sifted::margin) of some points.
    #[inline(always)]
    pub(super) fn margin(&self, positions: Triple<S>) -> S::f32s {
        self.sift(Candidates { positions, ids: self.ids, layers: self.looks_for }).margin
    }

    /// It joins the signs of differences, where comparisons would all wait for one unit of the CPU.
    #[inline(always)]
    pub(super) fn sift(&self, candidates: Candidates<S>) -> Sifted<S> {
        let ends = self.look_at(candidates.positions);
        let wanted =
            (candidates.layers & self.looks_for).simd_ne(0) & candidates.ids.simd_ne(self.ids);
        let to_point = ends - self.position;
        let squared = to_point.dot(to_point);
        let (in_cone, near_cone) = in_cone::<S>(self.ahead.dot(to_point), squared, self.lenience);
        let (closeness, in_reach) = (self.maybe_close - squared, self.reach_squared - squared);
        let signs = near_cone.to_bits() & closeness.to_bits() | in_reach.to_bits();
        Sifted {
            ends,
            likely: wanted & signs.bitcast::<S::i32s>().simd_ge(0),
            margin: in_cone.min(self.surely_in_range - squared),
            closeness,
        }
    }
}

/// Two margins for points that are so far `along` a cone's axis, at these `squared` distances. The
/// first is over [`SURE`] for those that are surely in it, and the second is negative for those that
/// surely are not.
#[inline(always)]
pub(super) fn in_cone<S: Simd>(
    along: S::f32s,
    squared: S::f32s,
    lenience: S::f32s,
) -> (S::f32s, S::f32s) {
    let at_most = along.mul_add(along.abs(), squared.mul_add(lenience, SQUARE_UNDERFLOW));
    (squared.mul_add(-2.0 * SQUARE_ERROR, at_most), at_most)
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
