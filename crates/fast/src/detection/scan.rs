//! The broad phase: the targets that may be in each observer's area and cone.

use glam::Vec3;
use tickproof_spec::limits::MIN_MAGNITUDE;

use super::observers::{ANY_HEIGHT, Cone, Optics, SQUARE_ERROR, SQUARE_UNDERFLOW};
use super::targets::{Leaf, Targets};
use crate::buffer::Buffer;
use crate::lanes::*;
use crate::obstacles::{Rays, Writer};
use crate::tree::{Bounds, Boxes, Cut, Cutter, Link, Relative};

/// The most observers that go through a pass together.
pub(super) const PARTY: usize = 2 * BLOCK;

/// How far off culling's sum of squares can be, relatively.
const CULL_ERROR: f32 = 256.0 * ROUNDING;

/// One observer, gathered from its columns.
#[derive(Clone, Copy, Debug)]
pub(super) struct Eye {
    pub(super) optics: Optics,
    pub(super) slot: u32,
    pub(super) position: Vec3,
    /// Of unit length, and level if the observer is planar.
    pub(super) ahead: Vec3,
    /// The cone to scan, which is wider than its own when targets outside that matter.
    pub(super) scanned: Cone,
    /// All ones for a planar observer.
    pub(super) planar: u32,
    /// A squared distance up to this may be within its close radius.
    pub(super) maybe_close: f32,
}

impl Eye {
    /// Holds every target that can be in its area.
    #[inline(always)]
    pub(super) fn bounds(&self) -> Bounds {
        let reach = self.optics.reach;
        Bounds::around(
            self.position,
            Vec3::new(reach, reach, if self.optics.planar { ANY_HEIGHT } else { reach }),
        )
    }

    /// The lanes surely in a cone about its forward, and those that may be.
    #[inline(always)]
    pub(super) fn in_cone<S: Simd>(
        &self,
        simd: S,
        cone: Cone,
        to_point: Triple<S>,
        squared: S::f32s,
    ) -> (S::mask32s, S::mask32s) {
        let along = Triple::splat(simd, self.ahead).dot(to_point);
        let shortfall = (-along).mul_add(along.abs(), squared * cone.signed_square);
        let error = squared.mul_add(SQUARE_ERROR, SQUARE_UNDERFLOW);
        (shortfall.simd_lt(-error), shortfall.simd_le(error))
    }

    /// Lists, with `tag` added, the boxes within reach whose bounding sphere touches the cone. It
    /// does if its middle is in the same cone with the apex set back, which takes no square root.
    #[inline(always)]
    fn cull<S: Simd, const N: usize>(
        &self,
        simd: S,
        (boxes, radii): (&Boxes<N>, &Radii<N>),
        len: usize,
        tag: u32,
        kept: &mut Buffer<u32>,
    ) {
        let (room, mut count_kept) = (kept.room(len), 0);
        let (eye, ahead) = (Triple::splat(simd, self.position), Triple::splat(simd, self.ahead));
        let Cone { culled_square, setback, .. } = self.scanned;
        let padding = self.optics.close_radius + CULL_ERROR * self.optics.reach + MIN_MAGNITUDE;
        let nothing_behind = if culled_square > 0.0 { padding } else { f32::INFINITY };
        for at in vectors(simd, len.min(N)) {
            let Relative { mut middle, half } = boxes.relative_to(simd, at, eye);
            middle.z = S::f32s::from_bits(middle.z.to_bits() & !self.planar);
            let gap = (middle.abs() - half).max(Triple::splat(simd, Vec3::ZERO));
            let in_reach = gap.dot(gap).simd_le(self.optics.reach_squared);

            let (radius, along) = (floats(simd, &radii.0, at), ahead.dot(middle));
            let back = (radius + padding) * setback;
            let squares = back.mul_add(back, middle.dot(middle));
            let least = squares.mul_add(
                culled_square - CULL_ERROR,
                (back * (2.0 * culled_square)).mul_sub(along, SQUARE_UNDERFLOW),
            );
            let keep = in_reach
                & (along + radius).simd_ge(-nothing_behind)
                & ((along + back) * (along + back).abs()).simd_ge(least);

            put((words(simd, &boxes.item, at) | tag).compress(keep), room, count_kept);
            count_kept += count::<S>(keep);
        }
        kept.len += count_kept;
    }

    /// Appends a leaf's likely targets, and gives the lanes that are in doubt.
    #[inline(always)]
    fn take<S: Simd>(&self, simd: S, leaf: &Leaf, rays: &mut Writer) -> S::mask32s {
        let (eye, optics) = (Triple::splat(simd, self.position), &self.optics);
        let mut doubt = S::mask32s::splat(simd, false);
        for at in vectors(simd, BLOCK) {
            let mut end = Triple::load(simd, &leaf.position, at);
            end.z =
                S::f32s::from_bits(end.z.to_bits() & !self.planar | eye.z.to_bits() & self.planar);
            let ids = words(simd, &leaf.id, at);
            let wanted = (words(simd, &leaf.layers, at) & optics.looks_for.bits()).simd_ne(0)
                & ids.simd_ne(optics.id);

            let to_point = end - eye;
            let squared = to_point.dot(to_point);
            let (in_cone, near_cone) = self.in_cone(simd, self.scanned, to_point, squared);
            let keep = wanted
                & squared.simd_le(optics.reach_squared)
                & (near_cone | squared.simd_le(self.maybe_close));
            doubt |= keep & !(in_cone & squared.simd_lt(optics.surely_in_range));
            rays.append(end, ids, keep);
        }
        doubt
    }
}

/// The radii of the spheres about some boxes.
#[derive(Debug)]
#[repr(align(64))]
struct Radii<const N: usize>([f32; N]);

impl<const N: usize> Radii<N> {
    #[inline(always)]
    fn measure<S: Simd>(&mut self, simd: S, boxes: &Boxes<N>, len: usize) {
        for at in vectors(simd, len.min(N)) {
            let half = Triple::load(simd, &boxes.half, at);
            put(half.dot(half).sqrt(), &mut self.0, at);
        }
    }
}

impl<const N: usize> Default for Radii<N> {
    fn default() -> Self {
        Self([0.0; N])
    }
}

/// A leaf's number takes the bits below this, and the eye that is to look at it those above.
const EYE_SHIFT: u32 = 31 - PARTY.ilog2();

/// Room to scan in.
#[derive(Debug, Default)]
pub(super) struct Scanner {
    cutter: Cutter,
    /// The part of the targets' tree that the next eyes can reach.
    near: Cut,
    radii: Radii<{ Cut::MOST + BLOCK }>,
    /// Leaves to look at, eye by eye.
    visits: Buffer<u32>,
}

/// What a scan found for a party.
pub(super) struct Scanned {
    /// Where each one's rays end, or 0 if it looked at no leaf.
    pub(super) ends: [usize; PARTY],
    /// Whether any target's range or cone is in doubt. That is rare enough not to ask whose.
    pub(super) has_doubts: bool,
}

impl Scanner {
    /// Gets ready for eyes that may look anywhere.
    #[inline(always)]
    pub(super) fn cover_all<S: Simd>(&mut self, simd: S, targets: &Targets) {
        self.near.copy_node(simd, targets.root());
        self.radii.measure(simd, &self.near.boxes, self.near.len);
    }

    /// Gets ready for eyes that reach no further than some bounds.
    #[inline(always)]
    pub(super) fn cover<S: Simd>(&mut self, simd: S, targets: &Targets, reach: Bounds) {
        targets.cut(simd, &mut self.cutter, reach, &mut self.near);
        self.radii.measure(simd, &self.near.boxes, self.near.len);
    }

    /// Lists the leaves that an eye must look at. Eyes must come in order.
    #[inline(always)]
    pub(super) fn plan<S: Simd>(&mut self, simd: S, targets: &Targets, eye: &Eye, number: usize) {
        let (tag, mut next) = ((number as u32) << EYE_SHIFT, self.visits.len);
        if targets.leaves.len() == 1 {
            return self.visits.push(tag);
        }
        eye.cull(simd, (&self.near.boxes, &self.radii), self.near.len, tag, &mut self.visits);
        while self.near.has_nodes && next < self.visits.len {
            let link = Link { item: self.visits[next] ^ tag, owner: 0 };
            if link.is_node() {
                self.visits.len -= 1;
                self.visits.data[next] = self.visits.data[self.visits.len];
                let (node, mut radii) = (&targets.nodes[link.index()], Radii::default());
                radii.measure(simd, node, BLOCK);
                eye.cull(simd, (node, &radii), BLOCK, tag, &mut self.visits);
            } else {
                next += 1;
            }
        }
    }

    /// How many leaves are planned.
    #[inline(always)]
    pub(super) fn planned(&self) -> usize {
        self.visits.len
    }

    /// Looks at the planned leaves, in one loop with no branch, and writes what may be in view.
    #[inline(always)]
    pub(super) fn run<S: Simd>(
        &mut self,
        simd: S,
        targets: &Targets,
        eyes: &[Eye; PARTY],
        rays: &mut Rays,
    ) -> Scanned {
        let (mut ends, mut doubts) = ([0; PARTY], S::mask32s::splat(simd, false));
        let (leaves, mut writer) = (&targets.leaves[..], rays.writer(self.visits.len * BLOCK));
        for &visit in self.visits.iter() {
            let (number, leaf) = ((visit >> EYE_SHIFT) as usize % PARTY, visit % (1 << EYE_SHIFT));
            doubts |= eyes[number].take(simd, &leaves[leaf as usize], &mut writer);
            ends[number] = writer.len;
        }
        (rays.len, self.visits.len) = (writer.len, 0);
        // An audit sends every lane on to the filters that are checked against the precise test.
        Scanned { ends, has_doubts: doubts.any_true() || cfg!(tickproof_audit) }
    }
}
