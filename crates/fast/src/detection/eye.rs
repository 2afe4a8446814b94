//! One observer as the scans need it, and its test of a vector of targets.

use glam::Vec3;
use tickproof_spec::Id;

use super::lists::BATCH;
use super::optics::{Cone, Optics, SQUARE_ERROR, SQUARE_UNDERFLOW};
use crate::lanes::*;
use crate::obstacles::Rays;

/// With this many rays, the observers so far go through the later stages before the next.
pub(super) const ENOUGH_RAYS: usize = 4096;

/// A margin up to this may be an effect of underflow.
pub(super) const SURE: f32 = 2.0 * SQUARE_UNDERFLOW;

/// One observer, gathered from its columns.
#[derive(Clone, Copy, Debug)]
pub(super) struct Eye {
    pub(super) optics: Optics,
    pub(super) pose: Pose,
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(super) struct Pose {
    pub(super) position: Vec3,
    pub(super) id: Id,
    /// Of unit length, and level if the observer is planar.
    pub(super) ahead: Vec3,
    pub(super) slot: u32,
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
#[derive(Debug)]
pub(super) struct Scanned {
    /// Where the rays end of each one that looked.
    pub(super) ends: [u32; BATCH],
    /// A bit for each one that is yet to look, and for each with a target's range or cone in doubt.
    pub(super) left: u64,
    pub(super) doubts: u64,
}

impl Scanned {
    pub(super) const NOTHING: Self = Self { ends: [0; _], left: 0, doubts: 0 };

    /// The observer must be the first that is left.
    #[inline(always)]
    pub(super) fn add(&mut self, number: usize, end: usize, has_doubts: bool) {
        self.ends[number % BATCH] = end as u32;
        self.left &= self.left.wrapping_sub(1);
        self.doubts |= u64::from(has_doubts) << number;
    }
}

/// A forward direction at unit length, with only the bits of its height that count.
#[inline(always)]
pub(super) fn ahead(forward: Vec3, height_bits: u32) -> Vec3 {
    let forward = forward.with_z(f32::from_bits(forward.z.to_bits() & height_bits));
    forward * (1.0 / forward.length())
}

impl Default for Eye {
    fn default() -> Self {
        Self { optics: Optics::new(&Default::default(), 0.0), pose: Pose::default() }
    }
}

impl Eye {
    /// A point, level with the eye if it is planar.
    #[inline(always)]
    pub(super) fn looks_at_point(&self, point: Vec3) -> Vec3 {
        if self.optics.is_planar() { point.with_z(self.pose.position.z) } else { point }
    }

    #[inline(always)]
    pub(super) fn in_every_lane<S: Simd>(&self, simd: S) -> Eyes<S> {
        let mut lens = [S::u32s::splat(simd, 0); Lens::FIELDS];
        for (lanes, field) in lens.iter_mut().zip(Lens::new(&self.optics, self.optics.scanned).0) {
            *lanes = S::u32s::splat(simd, field);
        }
        let Pose { position, id, ahead, .. } = self.pose;
        let (position, ahead) = (Triple::splat(simd, position), Triple::splat(simd, ahead));
        Eyes::new(S::u32s::splat(simd, id), position, ahead, lens)
    }
}

impl Lens {
    pub(super) const FIELDS: usize = 6;

    #[inline(always)]
    fn new(optics: &Optics, lenience: f32) -> Self {
        Self([
            optics.reach_squared.to_bits(),
            optics.surely_in_range.to_bits(),
            optics.maybe_close.to_bits(),
            lenience.to_bits(),
            optics.looks_for.bits(),
            optics.height_bits,
        ])
    }

    #[inline(always)]
    pub(super) fn of(optics: &Optics, all_round: bool) -> Self {
        Self::new(optics, if all_round { Cone::ALL_ROUND } else { optics.cone }.lenience)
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

    /// A quicker [`sift`](Self::sift) for one observer in every lane, which leaves more in doubt and
    /// asks nothing about who the targets are. It gives the bits of their *depths*, whose sign is set
    /// unless the lane is likely. Those that are deeper than [`Optics::shallow`] are surely within
    /// the range and the cone. An observer `IS_PLAIN` if it is not planar and has no close radius.
    #[inline(always)]
    pub(super) fn glance<const IS_PLAIN: bool>(&self, points: Triple<S>) -> S::u32s {
        let to_point = if IS_PLAIN { points } else { self.look_at(points) } - self.position;
        let squared = to_point.dot(to_point);
        let (_, mut near_cone) = in_cone::<S>(self.ahead.dot(to_point), squared, self.lenience);
        if !IS_PLAIN {
            near_cone = near_cone.max(self.maybe_close - squared);
        }
        near_cone.min(self.reach_squared - squared).to_bits()
    }

    /// The lanes in which a point is in reach, height aside. They include all that are
    /// [`likely`](Sifted::likely), since the square of a height cannot make a rounded sum less.
    #[inline(always)]
    pub(super) fn may_reach(&self, points: Triple<S>) -> S::mask32s {
        let Triple { x, y, .. } = points - self.position;
        x.mul_add(x, y * y).simd_le(self.reach_squared)
    }

    #[inline(always)]
    pub(super) fn wants(&self, candidates: Candidates<S>) -> S::mask32s {
        (candidates.layers & self.looks_for).simd_ne(0) & candidates.ids.simd_ne(self.ids)
    }

    /// It joins the signs of differences, where comparisons would all wait for one unit of the CPU.
    #[inline(always)]
    pub(super) fn sift(&self, candidates: Candidates<S>) -> Sifted<S> {
        let ends = self.look_at(candidates.positions);
        let to_point = ends - self.position;
        let squared = to_point.dot(to_point);
        let (in_cone, near_cone) = in_cone::<S>(self.ahead.dot(to_point), squared, self.lenience);
        let (closeness, in_reach) = (self.maybe_close - squared, self.reach_squared - squared);
        let signs = near_cone.to_bits() & closeness.to_bits() | in_reach.to_bits();
        Sifted {
            ends,
            likely: self.wants(candidates) & signs.bitcast::<S::i32s>().simd_ge(0),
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
    /// Gives a way to read poses by slot.
    fn poses(&self) -> impl Fn(u32) -> Pose;

    /// Replaces `rays` with the targets that may be in view of the `wanted` eyes, each one's in order
    /// of id. It may stop once there are [`ENOUGH_RAYS`].
    fn scan<S: Simd>(
        &mut self,
        simd: S,
        eyes: &[Eye; BATCH],
        wanted: u64,
        rays: &mut Rays,
        scanned: &mut Scanned,
    );
}
