//! Where one segment first crosses an obstacle: for bullets, and for explaining a blocked line.

use glam::Vec3;
use tickproof_math::{DISTANCE_SLACK, triangle};
use tickproof_spec::{Id, Layers};

use super::mesh::Facing;
use super::{Form, Obstacles, Part};
use crate::buffer::Buffer;
use crate::lanes::*;
use crate::prefetch::prefetch;
use crate::tree::{Link, Node, SPAN_ERROR, invert, meets};

/// A segment, and the stretch of it in which crossings count.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment {
    pub(crate) from: Vec3,
    pub(crate) to: Vec3,
    /// The distance that stands for the whole segment.
    pub(crate) length: f64,
    /// A crossing at `s` counts when `start ≤ s × DISTANCE_SLACK < end`.
    pub(crate) start: f64,
    pub(crate) end: f64,
}

/// The nearest crossing. Of obstacles that tie, it names the lowest id.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Crossing {
    pub(crate) distance: f64,
    pub(crate) obstacle: Id,
    /// Whether another obstacle tied, so that a shorter stretch might name that one.
    pub(crate) contested: bool,
}

/// Room to search in.
#[derive(Debug, Default)]
pub(crate) struct Walker {
    /// Where the segment enters each link's box, then the link. The nearest is on top.
    pending: Buffer<(f32, u32, u32)>,
    found: Buffer<(f64, Id)>,
}

impl Walker {
    /// Searches the obstacles that `counts` accepts, or only those of them that are loose.
    #[inline(always)]
    pub(crate) fn first_crossing<S: Simd>(
        &mut self,
        simd: S,
        world: &Obstacles,
        only_loose: bool,
        segment: &Segment,
        counts: impl Fn(Id, Layers) -> bool,
    ) -> Option<Crossing> {
        if segment.from == segment.to {
            return None;
        }
        let origin = Triple::splat(simd, segment.from);
        let (inverse, size) = invert(simd, Triple::splat(simd, segment.to - segment.from));
        let mut search = Search::new(segment, &mut self.found);
        let pending = &mut self.pending;
        pending.len = 0;

        let mut node: Option<&Node> = (!only_loose).then(|| world.root());
        if let (true, (bounds, top)) = (only_loose, world.loose.top())
            && !bounds.is_empty()
        {
            pending.push((0.0, top.item, top.owner));
        }
        loop {
            if let Some(node) = node.take() {
                let window = [splat(simd, search.window[0]), splat(simd, search.window[1])];
                let (mut met, mut entries) = (0, [0.0; BLOCK]);
                for at in vectors(simd, BLOCK) {
                    let [enter, leave] =
                        node.relative_to(simd, at, origin).span(inverse, size, window);
                    met |= meets::<S>([enter, leave]).to_bitmask() << at;
                    put(enter, &mut entries, at);
                }
                let room = pending.room(BLOCK);
                for (count, lane) in Bits(met).enumerate() {
                    let lane = lane % BLOCK;
                    if let Some(part) = world.parts.get(node.owner[lane] as usize) {
                        prefetch::<4>(part);
                    }
                    let mut place = count;
                    while place > 0 && room[place - 1].0 < entries[lane] {
                        room[place] = room[place - 1];
                        place -= 1;
                    }
                    room[place] = (entries[lane], node.item[lane], node.owner[lane]);
                }
                pending.len += met.count_ones() as usize;
            }

            let Some(&(entry, item, owner)) = pending.last() else { return search.nearest() };
            pending.len -= 1;
            let link = Link { item, owner };
            if entry > search.window[1] * SPAN_ERROR {
                continue;
            }
            if link.is_node() {
                node = Some(world.children(link));
            } else {
                let part = &world.parts[owner as usize];
                if counts(part.id, part.layers) {
                    search.cross(simd, part, link);
                }
            }
        }
    }
}

struct Search<'a> {
    segment: &'a Segment,
    /// The shares of the segment between which a crossing could still matter, rounded outward.
    window: [f32; 2],
    found: &'a mut Buffer<(f64, Id)>,
    least: f64,
}

/// Wider than the slack of a tie and the rounding to f32 together.
const WINDOW_SLACK: f64 = 1.0 + 1e-6;

impl<'a> Search<'a> {
    #[inline(always)]
    fn new(segment: &'a Segment, found: &'a mut Buffer<(f64, Id)>) -> Self {
        found.len = 0;
        let start = (segment.start / (segment.length * WINDOW_SLACK)) as f32 - TINY;
        let end = (segment.end * WINDOW_SLACK / segment.length) as f32 + TINY;
        Self { segment, window: [start.max(0.0), end.min(1.0)], found, least: f64::INFINITY }
    }

    #[inline(always)]
    fn cross<S: Simd>(&mut self, simd: S, part: &Part, link: Link) {
        let Segment { from, to, .. } = *self.segment;
        let longest = (to - from).abs().max_element();
        match &part.form {
            Form::Mesh(mesh) => {
                let leaf = &mesh.leaves[link.index()];
                for at in vectors(simd, BLOCK) {
                    if leaf.holds(at) {
                        let facing = Facing::new(simd, mesh, leaf, at, from, longest);
                        let ray = Triple::splat(simd, to - from);
                        let filtered = facing.test_above(simd, leaf, at, ray, from.z.min(to.z));
                        let precise =
                            |lane| triangle::blocks(mesh.corners(leaf, at + lane), from, to);
                        for lane in Bits(filtered.decide(filtered.maybe, precise)) {
                            self.add(
                                triangle::crossing(mesh.corners(leaf, at + lane), from, to),
                                part.id,
                            );
                        }
                    }
                }
            }
            Form::Cuboid(cuboid) => {
                cuboid.blockers(from, to, self.window, |corners| {
                    self.add(triangle::crossing(corners, from, to), part.id);
                    self.window[1]
                });
            }
            Form::Round(capsule) if capsule.blocks(from, to) => {
                for share in capsule.crossings(from, to).into_iter().flatten() {
                    self.add(share, part.id);
                }
            }
            Form::Round(_) | Form::Vacant => {}
        }
    }

    #[inline(always)]
    fn add(&mut self, share: f64, obstacle: Id) {
        let distance = share * self.segment.length;
        let counts = (self.segment.start..self.segment.end).contains(&(distance * DISTANCE_SLACK));
        if counts && distance <= self.least * DISTANCE_SLACK {
            self.found.push((distance, obstacle));
            self.least = self.least.min(distance);
            self.window[1] = self.window[1].min((share * WINDOW_SLACK) as f32 + TINY);
        }
    }

    #[inline(always)]
    fn nearest(&self) -> Option<Crossing> {
        let tied =
            self.found.iter().filter(|(distance, _)| *distance <= self.least * DISTANCE_SLACK);
        let (lowest, highest) =
            tied.map(|&(_, id)| (id, id)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        Some(Crossing { distance: self.least, obstacle: lowest, contested: lowest != highest })
    }
}
