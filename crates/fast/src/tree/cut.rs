//! The part of a tree that a group of neighbours needs, flattened once for all of them.

use glam::Vec3;

use super::{Bounds, Boxes, Link, Node};
use crate::lanes::*;
use crate::prefetch::prefetch;

/// The most boxes in a cut.
pub(crate) const MOST_BOXES: usize = 256;
pub(crate) const ROOM: usize = MOST_BOXES + BLOCK;

/// Boxes that between them cover all of a tree within some bounds: its leaves there, or inner
/// nodes in their place when the leaves are too many. A vector's worth of its room stays spare.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cut {
    pub(crate) boxes: Boxes<ROOM>,
    pub(crate) len: usize,
    /// Whether some of the boxes may be inner nodes.
    pub(crate) has_nodes: bool,
}

impl Cut {
    /// Readers load whole vectors, so the lanes after the last box must be empty.
    #[inline(always)]
    pub(crate) fn seal<S: Simd>(&mut self, simd: S) {
        Triple::splat(simd, Vec3::NEG_INFINITY).put(&mut self.boxes.half, self.len);
    }

    /// Adds a box as another cut stored it.
    #[inline(always)]
    pub(crate) fn push(&mut self, middle: Vec3, half: Vec3, link: Link) {
        let (to, end) = (&mut self.boxes, self.len % MOST_BOXES);
        for axis in 0..3 {
            (to.middle[axis][end], to.half[axis][end]) = (middle[axis], half[axis]);
        }
        (to.item[end], to.owner[end]) = (link.item, link.owner);
        self.len += 1;
    }

    #[inline(always)]
    pub(crate) fn append<S: Simd, const M: usize>(
        &mut self,
        simd: S,
        from: &Boxes<M>,
        at: usize,
        lanes: S::mask32s,
    ) {
        let (to, end, keep) = (&mut self.boxes, self.len, Keep::new(simd, lanes));
        let ((middle, half), item, owner) =
            (from.vector(simd, at), words(simd, &from.item, at), words(simd, &from.owner, at));
        keep.triple(middle).put(&mut to.middle, end);
        keep.triple(half).put(&mut to.half, end);
        put(keep.words(item), &mut to.item, end);
        put(keep.words(owner), &mut to.owner, end);
        self.len += keep.count();
    }
}

/// Room to make cuts in.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cutter {
    unopened: Cut,
}

impl Cutter {
    /// Cuts the tree under `root`, breadth first so that what stays unopened is of one size.
    /// It stops once more than `most_nodes` are waiting to be opened.
    #[inline(always)]
    pub(crate) fn cut<'a, S: Simd>(
        &mut self,
        simd: S,
        root: &'a Node,
        children: impl Fn(Link) -> &'a Node,
        (bounds, most_nodes): (Bounds, usize),
        cut: &mut Cut,
    ) {
        let (middle, half) = bounds.centred();
        let (middle, half) = (Triple::splat(simd, middle), Triple::splat(simd, half));
        let queue = &mut self.unopened;
        (cut.len, queue.len) = (0, 0);
        let (mut node, mut opened) = (root, 0);
        loop {
            for at in vectors(simd, BLOCK) {
                let boxes = node.relative_to(simd, at, middle);
                let near = boxes.middle.abs().all_le(boxes.half + half);
                let inner = words(simd, &node.item, at).simd_ge(Link::INNER);
                // A node's children are mostly of one kind.
                if !inner.all_true() {
                    cut.append(simd, node, at, near & !inner);
                }
                if inner.any_true() {
                    queue.append(simd, node, at, near & inner);
                }
            }
            let fullest = queue.len.max(cut.len + queue.len - opened);
            if opened == queue.len || fullest + 2 * BLOCK > ROOM || queue.len - opened > most_nodes
            {
                break;
            }
            node = children(queue.boxes.link(opened));
            opened += 1;
            if opened < queue.len {
                prefetch::<8>(children(queue.boxes.link(opened)));
            }
        }
        cut.has_nodes = opened < queue.len;
        for at in vectors(simd, queue.len - opened) {
            let rest = first_lanes(simd, queue.len - opened - at);
            cut.append(simd, &queue.boxes, opened + at, rest);
        }
        cut.seal(simd);
    }
}
