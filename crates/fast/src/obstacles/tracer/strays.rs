//! Takes *strays* down the obstacles' trees: rays that have no neighbours left to share a test with.
//!
//! ```text
//! for each batch of strays, until it has no steps left:
//!     open some of its nodes, and make steps of the children that their ray meets
//!     test its leaves
//! ```
//!
//! A step is one ray and one box, so no loop has a length or a branch that depends on the ray, and
//! the CPU overlaps the cache misses of several steps by itself.

use std::ops::Range;

use glam::Vec3A;
use tickproof_spec::{Id, Layers};

use super::{Job, Outcome, Tracer};
use crate::buffer::Buffer;
use crate::lanes::*;
use crate::obstacles::fan::FAN;
use crate::obstacles::posed::Pending;
use crate::obstacles::tilts::Tilted;
use crate::obstacles::{Form, Obstacles, Part};
use crate::tree::{Link, meets};

/// How many strays make a batch, and how many of their nodes are opened before the leaves' turn.
const TOGETHER: usize = 64;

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

/// Adds the lanes in `keep` to some steps, and counts them.
#[inline(always)]
fn append<S: Simd>(
    [items, owners, places]: &mut [&mut [u32]; 3],
    at: usize,
    [item, owner, place]: [S::u32s; 3],
    keep: S::mask32s,
) -> usize {
    put(item.compress(keep), items, at);
    put(owner.compress(keep), owners, at);
    put(place, places, at);
    count::<S>(keep)
}

#[derive(Clone, Copy, Debug, Default)]
struct Stray {
    from: Vec3A,
    direction: Vec3A,
    /// `1 / direction`, as [`invert`](crate::tree::invert) gives it.
    inverse: Vec3A,
    /// The entities at its ends.
    ids: [Id; 2],
    /// None once it is blocked.
    blocked_by: u32,
    /// Its outcome × 64 + its lane.
    ray: u32,
}

impl Stray {
    #[inline(always)]
    fn new(job: Job, outcomes: &[Outcome], ray: u32) -> Self {
        let outcome = &outcomes[ray as usize / FAN];
        let viewer = &job.bundles[outcome.bundle as usize].viewer;
        let (from, index) = (Vec3A::from(viewer.eye), outcome.first as usize + ray as usize % FAN);
        let direction = Vec3A::from(job.rays.end(index)) - from;
        let inverse = (1.0 / direction.abs().max(Vec3A::splat(TINY))).copysign(direction);
        let (ids, blocked_by) = ([viewer.id, job.rays.ids[index]], viewer.blocked_by.bits());
        Self { from, direction, inverse, ids, blocked_by, ray }
    }

    #[inline(always)]
    fn heeds(&self, part: &Part) -> bool {
        !part.belongs_to(self.ids[0])
            & !part.belongs_to(self.ids[1])
            & part.layers.intersects(Layers::from_bits(self.blocked_by))
    }
}

#[inline(always)]
fn lanes<S: Simd>(simd: S, value: &Vec3A) -> Triple<S> {
    Triple { x: splat(simd, value.x), y: splat(simd, value.y), z: splat(simd, value.z) }
}

/// Room to trace strays in.
#[derive(Debug)]
pub(super) struct Strays {
    /// Each as its outcome × 64 + its lane.
    waiting: Buffer<u32>,
    batch: [Stray; TOGETHER],
    /// How many steps each has taken.
    steps: [u32; TOGETHER],
    /// The nodes that are being opened, those still to be, and the leaves.
    opening: [(Link, u32); TOGETHER],
    nodes: Steps,
    leaves: Steps,
    in_mesh: Pending,
}

impl Strays {
    pub(super) fn new() -> Self {
        Self {
            waiting: Buffer::with_room(4096),
            batch: [Stray::default(); _],
            steps: [0; _],
            opening: [Default::default(); _],
            nodes: Steps::with_room(65 * TOGETHER),
            leaves: Steps::with_room(17 * TOGETHER + BLOCK),
            in_mesh: Buffer::with_room(256),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.waiting.bytes() + self.nodes.fields.bytes() + self.leaves.fields.bytes()
    }

    /// Makes some rays of an outcome wait.
    #[inline(always)]
    pub(super) fn add(&mut self, home: u32, lanes: u64) {
        Bits(lanes).for_each(|lane| self.waiting.push(home * FAN as u32 + lane as u32));
    }

    /// Fills the batch from some of those that wait.
    #[inline(always)]
    fn start(&mut self, job: Job, outcomes: &[Outcome], root: Link, waiting: Range<usize>) {
        for (place, &ray) in (0..TOGETHER).zip(&self.waiting[waiting]) {
            (self.batch[place], self.steps[place]) = (Stray::new(job, outcomes, ray), 0);
            self.opening[place] = (root, place as u32);
        }
    }

    /// Takes the next nodes to open off their stack, less those whose ray is blocked.
    #[inline(always)]
    fn take(&mut self) -> usize {
        let (taken, mut len) = (self.nodes.len.saturating_sub(TOGETHER)..self.nodes.len, 0);
        let [items, owners, places] = self.nodes.fields(0).map(|field| &field[taken.clone()]);
        for ((&item, &owner), &place) in items.iter().zip(owners).zip(places) {
            self.opening[len % TOGETHER] = (Link { item, owner }, place);
            len += usize::from(self.batch[place as usize % TOGETHER].blocked_by != 0);
        }
        self.nodes.len = taken.start;
        len
    }

    #[inline(always)]
    fn open<S: Simd>(&mut self, simd: S, world: &Obstacles, count: usize) {
        let (mut node_len, mut leaf_len) = (self.nodes.len, 0);
        let (mut nodes, mut leaves) =
            (self.nodes.fields(count * BLOCK), self.leaves.fields(count * BLOCK));
        let whole = [splat(simd, 0.0), splat(simd, 1.0)];
        for &(link, place) in &self.opening[..count] {
            let (stray, node) = (&self.batch[place as usize % TOGETHER], world.children(link));
            let (from, inverse) = (lanes(simd, &stray.from), lanes(simd, &stray.inverse));
            self.steps[place as usize % TOGETHER] += 1;
            let tilts = world.tilts(link);
            for at in vectors(simd, BLOCK) {
                let met = match tilts {
                    Some(tilts) => {
                        let ray = lanes(simd, &stray.direction);
                        Tilted::new(simd, node, tilts, at, from, ray.abs().largest())
                            .meet(ray, inverse)
                    }
                    None => meets::<S>(node.relative_to(simd, at, from).span(
                        inverse,
                        inverse.abs(),
                        whole,
                    )),
                };
                let step = [
                    words(simd, &node.item, at),
                    words(simd, &node.owner, at),
                    S::u32s::splat(simd, place),
                ];
                let is_leaf = step[0].bitcast::<S::i32s>().simd_ge(0);
                node_len += append::<S>(&mut nodes, node_len, step, met & !is_leaf);
                leaf_len += append::<S>(&mut leaves, leaf_len, step, met & is_leaf);
            }
        }
        (self.nodes.len, self.leaves.len) = (node_len, leaf_len);
    }

    #[inline(always)]
    fn test_leaves<S: Simd>(&mut self, simd: S, job: Job, outcomes: &[Outcome]) {
        let (len, parts) = (std::mem::take(&mut self.leaves.len), &job.world.obstacles.parts[..]);
        let [items, owners, places] = self.leaves.fields(0).map(|field| &field[..len]);
        for ((&item, &owner), &place) in items.iter().zip(owners).zip(places) {
            let (link, part) = (Link { item, owner }, &parts[owner as usize]);
            let stray = &mut self.batch[place as usize % TOGETHER];
            self.steps[place as usize % TOGETHER] += 1;
            let filtered = match &part.form {
                Form::Mesh(mesh) => {
                    let (from, ray) = (lanes(simd, &stray.from), lanes(simd, &stray.direction));
                    mesh.tree.leaves[link.index()].test_ray(simd, from, ray)
                }
                _ => Filtered { sure: 0, maybe: 1 },
            };
            let blocked = filtered.decide(
                stray.heeds(part).into(),
                #[inline(always)]
                |_| {
                    let [from, to] =
                        outcomes[stray.ray as usize / FAN].ends(job, stray.ray as usize % FAN);
                    apart!(simd, part.blocks(simd, link, from, to, &mut self.in_mesh))
                },
            );
            stray.blocked_by &= (blocked as u32).wrapping_sub(1);
        }
    }
}

impl Tracer {
    /// Traces the strays that are waiting among the obstacles under a root.
    #[inline(never)]
    pub(super) fn trace_strays<S: Simd>(&mut self, simd: S, job: Job, root: Link) {
        let (strays, outcomes) = (&mut self.strays, &mut self.outcomes.data[..]);
        apart!(stray_rays: simd, for first in (0..strays.waiting.len).step_by(TOGETHER) {
            let count = TOGETHER.min(strays.waiting.len - first);
            strays.start(job, outcomes, root, first..first + count);
            let mut opening = count;
            while opening > 0 || strays.nodes.len > 0 {
                strays.open(simd, job.world.obstacles, opening);
                strays.test_leaves(simd, job, outcomes);
                opening = strays.take();
            }
            for (stray, steps) in strays.batch[..count].iter().zip(strays.steps) {
                let outcome = &mut outcomes[stray.ray as usize / FAN];
                let could_be = job.bundles[outcome.bundle as usize].viewer.blocked_by.bits();
                outcome.clear &= !(u64::from(stray.blocked_by != could_be) << (stray.ray as usize % FAN));
                outcome.tests += steps;
            }
        });
        self.strays.waiting.len = 0;
    }
}
