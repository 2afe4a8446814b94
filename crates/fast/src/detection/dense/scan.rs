//! Finds the targets near each observer in the targets' tree.

use glam::Vec3;
use tickproof_spec::limits::MIN_MAGNITUDE;

use super::tree::TargetTree;
use crate::buffer::Buffer;
use crate::detection::eye::{ENOUGH_BLOCKS, Eye, Finder, SURE, Scanned, Sifted};
use crate::detection::lists::BATCH;
use crate::detection::optics::{Cone, SQUARE_UNDERFLOW};
use crate::lanes::*;
use crate::obstacles::Rays;
use crate::tree::{Bounds, Boxes, Cut, Cutter, Link, MOST_BOXES, Relative};

/// How far off culling's sum of squares can be, relatively.
const CULL_ERROR: f32 = 256.0 * ROUNDING;

/// Lists, with `tag` added, the boxes within reach whose bounding sphere touches the cone. It
/// does if its middle is in the same cone with the apex set back, which takes no square root.
#[inline(always)]
fn cull<S: Simd, const N: usize>(
    simd: S,
    viewer: &Eye,
    (boxes, radii): (&Boxes<N>, &Radii<N>),
    len: usize,
    tag: u32,
    kept: &mut Buffer<u32>,
) {
    let (room, mut count_kept) = (kept.room(len), 0);
    let (eye, ahead) = (Triple::splat(simd, viewer.position), Triple::splat(simd, viewer.ahead));
    let Cone { culled_square, setback, .. } = viewer.scanned;
    let padding = viewer.optics.close_radius + CULL_ERROR * viewer.optics.reach + MIN_MAGNITUDE;
    let nothing_behind = if culled_square > 0.0 { padding } else { f32::INFINITY };
    for at in vectors(simd, len.min(N)) {
        let Relative { mut middle, half } = boxes.relative_to(simd, at, eye);
        middle.z = S::f32s::from_bits(middle.z.to_bits() & viewer.optics.height_bits);
        let gap = (middle.abs() - half).max(Triple::splat(simd, Vec3::ZERO));
        let in_reach = gap.dot(gap).simd_le(viewer.optics.reach_squared);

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
const EYE_SHIFT: u32 = 31 - BATCH.ilog2();

/// One thread's room to scan in.
#[derive(Debug, Default)]
pub(in crate::detection) struct Room {
    cutter: Cutter,
    /// The part of the targets' tree that the next eyes can reach.
    near: Cut,
    radii: Radii<{ MOST_BOXES + BLOCK }>,
    /// Leaves to look at, eye by eye.
    visits: Buffer<u32>,
    finds: Buffer<Find>,
}

/// The lanes of one vector of a visited leaf that may be in view.
#[derive(Clone, Copy, Debug, Default)]
struct Find {
    visit: u32,
    /// The vector's first lane × 2¹⁶, and a bit for each of its lanes.
    lanes: u32,
}

pub(super) struct Scanner<'a> {
    tree: &'a TargetTree,
    room: &'a mut Room,
}

impl<'a> Scanner<'a> {
    /// It is ready for eyes that may look anywhere.
    #[inline(always)]
    pub(super) fn new<S: Simd>(simd: S, tree: &'a TargetTree, room: &'a mut Room) -> Self {
        room.finds.reset(ENOUGH_BLOCKS * BLOCK / width::<S>());
        room.near.copy_node(simd, tree.root());
        room.radii.measure(simd, &room.near.boxes, room.near.len);
        Self { tree, room }
    }
}

impl Finder for Scanner<'_> {
    #[inline(always)]
    fn cover<S: Simd>(&mut self, simd: S, reach: impl FnOnce() -> Bounds) {
        if self.tree.nodes.len() > 1 {
            let Room { cutter, near, radii, .. } = self.room;
            self.tree.cut(simd, cutter, reach(), near);
            radii.measure(simd, &near.boxes, near.len);
        }
    }

    #[inline(always)]
    fn plan<S: Simd>(&mut self, simd: S, eye: &Eye, number: usize) {
        let Room { near, radii, visits, .. } = self.room;
        let (tag, mut next) = ((number as u32) << EYE_SHIFT, visits.len);
        cull(simd, eye, (&near.boxes, radii), near.len, tag, visits);
        while near.has_nodes && next < visits.len {
            let link = Link { item: visits[next] ^ tag, owner: 0 };
            if link.is_node() {
                visits.len -= 1;
                visits.data[next] = visits.data[visits.len];
                let (node, mut radii) = (&self.tree.nodes[link.index()], Radii::default());
                radii.measure(simd, node, BLOCK);
                cull(simd, eye, (node, &radii), BLOCK, tag, visits);
            } else {
                next += 1;
            }
        }
    }

    #[inline(always)]
    fn planned(&self) -> usize {
        self.room.visits.len
    }

    /// Two loops with no branch. As one, each turn would be too long a chain to overlap the next.
    #[inline(always)]
    fn scan<S: Simd>(&mut self, simd: S, eyes: &[Eye; BATCH], rays: &mut Rays) -> Scanned {
        let (mut ends, mut least) = ([0; BATCH], splat(simd, f32::INFINITY));
        let (leaves, Room { visits, finds, .. }) = (&self.tree.leaves[..], &mut *self.room);
        let parts = |visit: u32| {
            let number = (visit >> EYE_SHIFT) as usize % BATCH;
            (number, &eyes[number], &leaves[(visit % (1 << EYE_SHIFT)) as usize])
        };
        let (finds, mut len) = (finds.emptied_room(visits.len * BLOCK / width::<S>()), 0);
        for &visit in visits.iter() {
            let (_, eye, leaf) = parts(visit);
            for at in vectors(simd, BLOCK) {
                let Sifted { likely, margin, .. } =
                    eye.in_every_lane(simd).sift(leaf.candidates(simd, at));
                least = likely.select(least.min(margin), least);
                let lanes = likely.to_bitmask() as u32;
                finds[len] = Find { visit, lanes: (at as u32) << 16 | lanes };
                len += usize::from(lanes != 0);
            }
        }

        let mut writer = rays.writer(len * width::<S>());
        for &Find { visit, lanes } in &finds[..len] {
            let (number, eye, leaf) = parts(visit);
            let found = leaf.candidates(simd, (lanes >> 16) as usize & (BLOCK - width::<S>()));
            let keep = S::mask32s::from_bitmask(simd, u64::from(lanes) & low_bits(width::<S>()));
            writer.append(eye.in_every_lane(simd).look_at(found.positions), found.ids, keep);
            ends[number] = writer.len;
        }
        (rays.len, visits.len) = (writer.len, 0);
        Scanned { ends, has_doubts: least.simd_le(SURE).any_true() }
    }
}
