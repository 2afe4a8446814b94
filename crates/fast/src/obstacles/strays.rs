//! Takes *strays* down the obstacles' trees: rays that have no neighbours left to share a test with.
//!
//! ```text
//! for each batch of strays, level by level:
//!     open its nodes, and make steps of the children that their ray meets
//!     part those into leaves and the next level's nodes, and test the leaves
//! ```
//!
//! A step is one ray and one box, so no loop has a length or a branch that depends on the ray, and
//! the CPU overlaps the cache misses of several steps by itself. A handful has too few steps for
//! that to repay its code and buffers, which a small pass finds cold, so it goes through one queue.

use std::hint::select_unpredictable;

use glam::{Vec3, Vec3A};
use tickproof_spec::{Id, Layers};

use super::posed::Pending;
use super::tilts::{Tilted, Tilts};
use super::{Form, Obstacles, Part, Viewer, Walker};
use crate::buffer::Buffer;
use crate::lanes::*;
use crate::prefetch::{prefetch, prefetch_at};
use crate::tree::{Link, Node, meets};

/// How many strays go down together.
pub(crate) const STRAYS: usize = 64;

/// Up to so many go through one queue.
const HANDFUL: usize = 12;

/// Pairs of a link and a place in the batch, field by field so that vectors can write them.
#[derive(Debug)]
struct Steps {
    fields: Buffer<u32>,
    /// The room in each field, which come one after the other.
    room: usize,
    len: usize,
}

impl Steps {
    fn with_room(room: usize) -> Self {
        Self { fields: Buffer::with_room(3 * room), room, len: 0 }
    }

    /// The items, the owners and the places, with room for so many more.
    #[inline(always)]
    fn fields(&mut self, extra: usize) -> [&mut [u32]; 3] {
        if self.len + extra + BLOCK > self.room {
            self.grow(2 * (self.len + extra + BLOCK));
        }
        let (items, rest) = self.fields.data.split_at_mut(self.room);
        let (owners, places) = rest.split_at_mut(self.room);
        [items, owners, &mut places[..self.room]]
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, room: usize) {
        let (mut larger, len) = (Self::with_room(room), self.len);
        for (to, from) in larger.fields(0).into_iter().zip(self.fields.data.chunks(self.room)) {
            to[..len].copy_from_slice(&from[..len]);
        }
        *self = Self { len, ..larger };
    }
}

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct Stray {
    from: Vec3,
    to: Vec3,
    /// `1 / (to − from)`, as [`invert`](crate::tree::invert) gives it.
    inverse: Vec3,
    /// The entities at its ends.
    ids: [Id; 2],
    blocked_by: Layers,
    /// How many nodes and leaves were opened for it.
    pub(crate) steps: u32,
    /// What its caller knows it by.
    pub(crate) tag: u32,
    looks_back: bool,
    pub(crate) is_blocked: bool,
}

impl Stray {
    pub(crate) const NONE: Self = Self {
        from: Vec3::ZERO,
        to: Vec3::ZERO,
        inverse: Vec3::ZERO,
        ids: [0; 2],
        blocked_by: Layers::NONE,
        steps: 0,
        tag: 0,
        looks_back: false,
        is_blocked: false,
    };

    /// The ray from a viewer to the entity at `end`.
    #[inline(always)]
    pub(crate) fn new(viewer: &Viewer, (end, id): (Vec3, Id), tag: u32) -> Self {
        let &Viewer { eye, blocked_by, looks_back, .. } = viewer;
        let direction = Vec3A::from(end) - Vec3A::from(eye);
        let inverse = (1.0 / direction.abs().max(Vec3A::splat(TINY))).copysign(direction).into();
        let (ids, steps, is_blocked) = ([viewer.id, id], 0, false);
        Self { from: eye, to: end, inverse, ids, blocked_by, steps, tag, looks_back, is_blocked }
    }

    /// The entity at its end.
    #[inline(always)]
    pub(crate) fn id(&self) -> Id {
        self.ids[1]
    }

    /// Holds what became of it to a plain search.
    pub(crate) fn audit<S: Simd>(&self, simd: S, world: &Obstacles) {
        let &Self { from: eye, to, ids: [id, other], blocked_by, looks_back, .. } = self;
        let viewer = Viewer { id, eye, blocked_by, looks_back };
        Walker::audit(simd, world, &viewer, (to, other), self.is_blocked);
    }

    #[inline(always)]
    fn heeds(&self, part: &Part) -> bool {
        !part.belongs_to(self.ids[0])
            & !part.belongs_to(self.ids[1])
            & part.layers.intersects(self.blocked_by)
    }

    /// Those of a vector of a node's children that it may meet.
    #[inline(always)]
    fn meets<S: Simd>(&self, simd: S, node: &Node, tilts: Option<&Tilts>, at: usize) -> S::mask32s {
        let (from, inverse) = (Triple::splat(simd, self.from), Triple::splat(simd, self.inverse));
        match tilts {
            Some(tilts) => {
                let ray = Triple::splat(simd, self.to) - from;
                Tilted::new(simd, node, tilts, at, from, ray.abs().largest()).meet(ray, inverse)
            }
            None => {
                let whole = [splat(simd, 0.0), splat(simd, 1.0)];
                meets::<S>(node.relative_to(simd, at, from).span(inverse, inverse.abs(), whole))
            }
        }
    }

    #[inline(always)]
    fn test_leaf<S: Simd>(&mut self, simd: S, part: &Part, link: Link, in_mesh: &mut Pending) {
        let from = Triple::splat(simd, self.from);
        let ray = Triple::splat(simd, self.to) - from;
        let filtered = match (part.upright(link), &part.form) {
            (Some(upright), _) => upright.test(simd, self.from, ray, splat(simd, self.inverse.z)),
            (None, Form::Mesh(mesh)) => mesh.tree.leaves[link.index()].test_ray(simd, from, ray),
            _ => Filtered { sure: 0, maybe: 1 },
        };
        let blocked = filtered.decide(
            (self.heeds(part) & !self.is_blocked).into(),
            #[inline(always)]
            |_| self.is_blocked_by(simd, part, link, in_mesh),
        );
        (self.is_blocked, self.steps) = (self.is_blocked | (blocked != 0), self.steps + 1);
    }

    #[inline(never)]
    fn is_blocked_by<S: Simd>(
        &self,
        simd: S,
        part: &Part,
        link: Link,
        in_mesh: &mut Pending,
    ) -> bool {
        // A capsule's test is rounded, so it must get the observer first.
        let (from, to) = if self.looks_back { (self.to, self.from) } else { (self.from, self.to) };
        simd.vectorize(
            #[inline(always)]
            || part.blocks(simd, link, from, to, in_mesh),
        )
    }
}

/// Room to trace strays in.
#[derive(Debug)]
pub(crate) struct Strays {
    met: Steps,
    nodes: Steps,
    leaves: Steps,
    in_mesh: Pending,
    /// A handful's steps.
    queue: Buffer<(Link, u32)>,
}

impl Strays {
    pub(crate) fn new() -> Self {
        let room = || Steps::with_room(65 * STRAYS + BLOCK);
        Self {
            met: room(),
            nodes: room(),
            leaves: room(),
            in_mesh: Buffer::with_room(256),
            queue: Buffer::with_room(1024),
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        let steps = [&self.met, &self.nodes, &self.leaves].map(|steps| steps.fields.bytes());
        steps.iter().sum::<usize>() + self.queue.bytes()
    }

    /// Starts to load what the first rays need.
    #[inline(always)]
    pub(crate) fn prefetch(&self, world: &Obstacles) {
        prefetch::<8>(world.root());
        prefetch_at::<3, _>(&world.parts, 0);
        prefetch_at::<4, _>(&self.queue.data, 0);
    }

    /// Traces some strays among the obstacles under a root.
    #[inline(always)]
    pub(crate) fn trace<S: Simd>(
        &mut self,
        simd: S,
        world: &Obstacles,
        root: Link,
        strays: &mut [Stray],
    ) {
        match strays.len() {
            ..=HANDFUL => self.trace_handful(simd, world, root, strays),
            _ => apart!(
                simd,
                for batch in strays.chunks_mut(STRAYS) {
                    self.trace_by_levels(simd, world, root, batch);
                }
            ),
        }
    }

    #[inline(always)]
    fn trace_handful<S: Simd>(
        &mut self,
        simd: S,
        world: &Obstacles,
        root: Link,
        batch: &mut [Stray],
    ) {
        let (Self { queue, in_mesh, .. }, mut next) = (self, 0);
        queue.len = 0;
        (0..batch.len() as u32).for_each(|place| queue.push((root, place)));
        while let Some(&(link, place)) = queue.get(next) {
            let stray = &mut batch[place as usize];
            next += 1;
            if stray.is_blocked {
                continue;
            } else if !link.is_node() {
                stray.test_leaf(simd, &world.parts[link.owner as usize], link, in_mesh);
                continue;
            }
            let (node, tilts, mut lanes) = (world.children(link), world.tilts(link), 0);
            for at in vectors(simd, BLOCK) {
                lanes |= stray.meets(simd, node, tilts, at).to_bitmask() << at;
            }
            for child in Bits(lanes).map(|lane| node.link(lane % BLOCK)) {
                queue.push((child, place));
                if child.is_node() {
                    prefetch::<8>(world.children(child));
                }
            }
            stray.steps += 1;
        }
    }

    #[inline(always)]
    fn trace_by_levels<S: Simd>(
        &mut self,
        simd: S,
        world: &Obstacles,
        root: Link,
        batch: &mut [Stray],
    ) {
        let [items, owners, places] = self.nodes.fields(STRAYS);
        for place in 0..batch.len() {
            (items[place], owners[place], places[place]) = (root.item, root.owner, place as u32);
        }
        self.nodes.len = batch.len();
        while self.nodes.len > 0 {
            self.open(simd, world, batch);
            self.part(simd);
            self.test_leaves(simd, world, batch);
        }
    }

    #[inline(always)]
    fn open<S: Simd>(&mut self, simd: S, world: &Obstacles, batch: &mut [Stray]) {
        let (nodes, mut len) = (std::mem::take(&mut self.nodes.len), 0);
        let ([items, owners, places], mut met) = (self.nodes.fields(0), self.met.fields(0));
        let mut later = items[..nodes].iter().zip(&*owners).skip(4);
        for ((&item, &owner), &place) in items[..nodes].iter().zip(&*owners).zip(&*places) {
            if let Some((&item, &owner)) = later.next() {
                prefetch::<8>(world.children(Link { item, owner }));
            }
            if len + 2 * BLOCK > met[0].len() {
                self.met.len = len;
                met = self.met.fields(BLOCK);
            }
            let (link, stray) = (Link { item, owner }, &mut batch[place as usize]);
            let (node, tilts, start) = (world.children(link), world.tilts(link), len);
            for at in vectors(simd, BLOCK) {
                let keep = Keep::new(simd, stray.meets(simd, node, tilts, at));
                put(keep.words(words(simd, &node.item, at)), met[0], len);
                put(keep.words(words(simd, &node.owner, at)), met[1], len);
                put(S::u32s::splat(simd, place), met[2], len);
                len += keep.count();
            }
            (len, stray.steps) =
                (select_unpredictable(stray.is_blocked, start, len), stray.steps + 1);
        }
        self.met.len = len;
    }

    #[inline(always)]
    fn part<S: Simd>(&mut self, simd: S) {
        let (total, mut lens) = (std::mem::take(&mut self.met.len), [0; 2]);
        let (met, kinds) =
            (self.met.fields(0), [self.nodes.fields(total), self.leaves.fields(total)]);
        for at in vectors(simd, total) {
            let (used, is_node) =
                (first_lanes(simd, total - at), words(simd, met[0], at).simd_ge(Link::INNER));
            for (kind, lanes) in [used & is_node, used & !is_node].into_iter().enumerate() {
                let keep = Keep::new(simd, lanes);
                for field in 0..3 {
                    put(keep.words(words(simd, met[field], at)), kinds[kind][field], lens[kind]);
                }
                lens[kind] += keep.count();
            }
        }
        [self.nodes.len, self.leaves.len] = lens;
    }

    #[inline(always)]
    fn test_leaves<S: Simd>(&mut self, simd: S, world: &Obstacles, batch: &mut [Stray]) {
        let (len, parts) = (std::mem::take(&mut self.leaves.len), &world.parts[..]);
        let [items, owners, places] = self.leaves.fields(0);
        for (&item, &owner) in items[..len].iter().zip(&*owners) {
            world.prefetch(Link { item, owner });
        }
        for ((&item, &owner), &place) in items[..len].iter().zip(&*owners).zip(&*places) {
            let stray = &mut batch[place as usize];
            stray.test_leaf(simd, &parts[owner as usize], Link { item, owner }, &mut self.in_mesh);
        }
    }
}
