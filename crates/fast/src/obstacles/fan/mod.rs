//! Up to 64 rays from one eye, and their tests against one obstacle or one leaf of a mesh.

mod leaves;

use glam::{Vec3, Vec3A};
use tickproof_math::capsule::Capsule;
use tickproof_spec::{Id, Layers};

use super::cuboid::Cuboid;
use super::posed::Pending;
use super::tilts::{Tilted, Tilts};
use super::{Form, Obstacles, Outcome, Part, Rays, TOP, round};
use crate::lanes::*;
use crate::tree::{Bounds, Link, Node, invert, meets};

/// The most rays in a fan, which is the bits of a word.
pub(super) const FAN: usize = 64;

/// Whose rays they are.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Viewer {
    pub(crate) id: Id,
    pub(crate) eye: Vec3,
    pub(crate) blocked_by: Layers,
    /// Whether it is the target, and the observers are at the rays' ends.
    pub(crate) looks_back: bool,
}

impl Viewer {
    pub(super) const NOBODY: Self =
        Self { id: 0, eye: Vec3::ZERO, blocked_by: Layers::NONE, looks_back: false };

    /// Whether an obstacle is neither its own nor on a layer that it sees through.
    #[inline(always)]
    pub(super) fn heeds(&self, part: &Part) -> bool {
        !part.belongs_to(self.id) & part.layers.intersects(self.blocked_by)
    }

    /// A ray from the observer to the target, as the precise tests need it. A capsule's is rounded.
    #[inline(always)]
    pub(super) fn ends(&self, end: Vec3) -> [Vec3; 2] {
        if self.looks_back { [end, self.eye] } else { [self.eye, end] }
    }
}

/// How far some rays' directions spread.
#[derive(Clone, Copy, Debug)]
struct Span {
    /// The middle and the half size of a box that holds them all.
    middle: Vec3A,
    half: Vec3A,
    /// Bounds each of their coordinates.
    longest: f32,
}

impl Span {
    /// From the bounds of the eye and the rays' ends.
    #[inline(always)]
    fn new(eye: Vec3A, Bounds { min, max }: Bounds) -> Self {
        let (min, max) = (min - eye, max - eye);
        let longest = max.max(-min).max_element();
        let half = (max - min) * 0.5 + 16.0 * ROUNDING * longest;
        Self { middle: (min + max) * 0.5, half, longest }
    }
}

/// The clear rays of an outcome, packed into as few vectors as will hold them.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(super) struct Fan {
    ends: [[f32; FAN + BLOCK]; 3],
    /// The entity at each end.
    ids: [Id; FAN + BLOCK],
    direction: [[f32; FAN]; 3],
    inverse: [[f32; FAN]; 3],
    /// The rays that nothing has blocked so far, a bit each.
    pub(super) clear: u64,
    span: Span,
    viewer: Viewer,
    count: usize,
    /// The last owner that was asked about, and the rays that heed it.
    heeded: (u32, u64),
}

impl Fan {
    pub(super) const EMPTY: Self = Self {
        ends: [[0.0; _]; 3],
        ids: [0; _],
        direction: [[0.0; _]; 3],
        inverse: [[0.0; _]; 3],
        clear: 0,
        span: Span { longest: 0.0, middle: Vec3A::ZERO, half: Vec3A::ZERO },
        viewer: Viewer::NOBODY,
        count: 0,
        heeded: (TOP, u64::MAX),
    };

    /// `bounds` hold the eye and the outcome's clear rays.
    #[inline(always)]
    pub(super) fn fill<S: Simd>(
        &mut self,
        simd: S,
        viewer: &Viewer,
        rays: &Rays,
        outcome: &Outcome,
        bounds: Bounds,
    ) {
        let (rays, mut count) = (rays.fan(outcome.first as usize), 0);
        for at in vectors(simd, FAN.min(outcome.count as usize)) {
            let keep = Keep::of_bits(simd, outcome.clear >> at);
            keep.triple(Triple::load(simd, &rays.ends, at)).put(&mut self.ends, count % FAN);
            put(keep.words(words(simd, rays.ids, at)), &mut self.ids, count % FAN);
            count += keep.count();
        }
        (self.viewer, self.count, self.clear) = (*viewer, count, low_bits(count));
        (self.span, self.heeded) = (Span::new(viewer.eye.into(), bounds), Self::EMPTY.heeded);
        let eye = Triple::splat(simd, viewer.eye);
        for at in self.vectors(simd) {
            let direction = Triple::load(simd, &self.ends, at) - eye;
            direction.put(&mut self.direction, at);
            invert(simd, direction).0.put(&mut self.inverse, at);
        }
    }

    /// Takes the rays that were blocked out of the outcome that it was filled from.
    #[inline(always)]
    pub(super) fn report(&self, outcome: &mut Outcome) {
        if self.count == outcome.count as usize {
            outcome.clear = self.clear;
        } else if self.clear != low_bits(self.count) {
            let lanes = Bits(outcome.clear).enumerate();
            outcome.clear = lanes.fold(0, |all, (ray, lane)| all | (self.clear >> ray & 1) << lane);
        }
    }

    #[inline(always)]
    fn end(&self, ray: usize) -> Vec3 {
        Vec3::from_array(self.ends.each_ref().map(|axis| axis[ray % FAN]))
    }

    #[inline(always)]
    pub(super) fn vectors<S: Simd>(&self, simd: S) -> impl Iterator<Item = usize> + use<S> {
        vectors(simd, self.count.min(FAN))
    }

    /// The starts of the vectors that have any of some rays.
    #[inline(always)]
    pub(super) fn vectors_with<S: Simd>(mut rays: u64) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let at = Bits(rays).next()? % FAN / width::<S>() * width::<S>();
            rays &= !(low_bits(width::<S>()) << at);
            Some(at)
        })
    }

    #[inline(always)]
    pub(super) fn inverses<S: Simd>(&self, simd: S, at: usize) -> Triple<S> {
        Triple::load(simd, &self.inverse, at)
    }

    /// The low and the high half of the bits of the `asked` rays that meet each child of a node, and
    /// a bit for each child that any meets.
    #[inline(always)]
    pub(super) fn meet_children<S: Simd>(
        &self,
        simd: S,
        node: &Node,
        tilts: Option<&Tilts>,
        asked: u64,
    ) -> ([[u32; BLOCK]; 2], u64) {
        let (eye, longest) = (Triple::splat(simd, self.viewer.eye), splat(simd, self.span.longest));
        let (mut all, whole) = ([[0; BLOCK]; 2], [splat(simd, 0.0), splat(simd, 1.0)]);
        let mut lanes = 0;
        for pair in pairs_in_block(simd) {
            let met = match tilts {
                Some(tilts) => self.for_each_box(
                    simd,
                    asked,
                    pair,
                    #[inline(always)]
                    |at| Tilted::new(simd, node, tilts, at, eye, longest),
                    #[inline(always)]
                    |boxes, ray, inverse| boxes.meet(ray, inverse),
                ),
                None => self.for_each_box(
                    simd,
                    asked,
                    pair,
                    #[inline(always)]
                    |at| node.relative_to(simd, at, eye),
                    #[inline(always)]
                    |boxes, _, inverse| meets::<S>(boxes.span(inverse, inverse.abs(), whole)),
                ),
            };
            for (vector, at) in pair.into_iter().enumerate() {
                let (low, high) = (met[0][vector], met[1][vector]);
                put(low, &mut all[0], at);
                put(high, &mut all[1], at);
                lanes |= (low | high).simd_ne(0).to_bitmask() << at;
            }
        }
        (all, lanes)
    }

    /// The halves of the bits of the `asked` rays that `meet` each lane of a pair of vectors.
    #[inline(always)]
    fn for_each_box<S: Simd, B>(
        &self,
        simd: S,
        asked: u64,
        pair: [usize; 2],
        boxes: impl Fn(usize) -> B,
        meet: impl Fn(&B, Triple<S>, Triple<S>) -> S::mask32s,
    ) -> [[S::u32s; 2]; 2] {
        let (boxes, mut halves) =
            ([boxes(pair[0]), boxes(pair[1])], [[S::u32s::splat(simd, 0); 2]; 2]);
        for (met, first) in halves.iter_mut().zip([0, 32]) {
            for bit in Bits(asked >> first & low_bits(32)) {
                let ray = Triple::broadcast(simd, &self.direction, first + bit);
                let inverse = Triple::broadcast(simd, &self.inverse, first + bit);
                for (met, boxes) in met.iter_mut().zip(&boxes) {
                    *met = meet(boxes, ray, inverse).select(*met | 1 << bit, *met);
                }
            }
        }
        halves
    }

    /// The rays that do not see through what a link's owner has. Most often it is the last one's.
    #[inline(always)]
    pub(super) fn heeds<S: Simd>(&mut self, simd: S, world: &Obstacles, owner: u32) -> u64 {
        if self.heeded.0 != owner {
            let Some(part) = world.parts.get(owner as usize) else { return u64::MAX };
            let mut strangers = 0;
            for at in self.vectors(simd) {
                strangers |= part.strangers::<S>(words(simd, &self.ids, at)) << at;
            }
            self.heeded = (owner, if self.viewer.heeds(part) { strangers } else { 0 });
        }
        self.heeded.1
    }

    /// Those of the `asked` rays that one obstacle, or one leaf of a mesh, blocks. They must meet its box.
    #[inline(always)]
    pub(super) fn blocked<S: Simd>(
        &mut self,
        simd: S,
        world: &Obstacles,
        link: Link,
        asked: u64,
        pending: &mut Pending,
    ) -> u64 {
        let part = &world.parts[link.owner as usize];
        let (sure, asked) = match part.upright(link) {
            Some(&upright) => {
                let filtered = part.test_upright(
                    simd,
                    (upright, &self.viewer),
                    Self::vectors_with::<S>(asked),
                    #[inline(always)]
                    |at| {
                        let directions = Triple::load(simd, &self.direction, at);
                        (directions, self.inverses(simd, at).z, words(simd, &self.ids, at))
                    },
                );
                (filtered.sure & asked, filtered.doubts() & asked)
            }
            None => (0, asked & self.heeds(simd, world, link.owner)),
        };
        sure | match &part.form {
            _ if asked == 0 => 0,
            Form::Mesh(mesh) => {
                self.blocked_by_leaf(simd, mesh, &mesh.tree.leaves[link.index()], asked)
            }
            Form::Cuboid(cuboid) => apart!(simd, self.blocked_by_cuboid(simd, cuboid, asked)),
            Form::Round(capsule) => apart!(simd, self.blocked_by_round(simd, capsule, asked)),
            Form::Posed(posed) => apart!(simd, {
                let mut blocked = 0;
                for ray in Bits(asked) {
                    let (from, to) = (self.viewer.eye, self.end(ray));
                    blocked |= u64::from(posed.blocks(simd, from, to, pending)) << ray;
                }
                blocked
            }),
            Form::Vacant => 0,
        }
    }

    #[inline(always)]
    fn blocked_by_cuboid<S: Simd>(&self, simd: S, cuboid: &Cuboid, asked: u64) -> u64 {
        let eye = self.viewer.eye;
        self.blocked_by_solid(
            simd,
            asked,
            #[inline(always)]
            |direction, at| {
                cuboid.test(
                    simd,
                    eye,
                    direction,
                    #[inline(always)]
                    || floats(simd, &self.ends[2], at).min(eye.z),
                )
            },
            |from, to| cuboid.blocks(from, to),
        )
    }

    #[inline(always)]
    fn blocked_by_round<S: Simd>(&self, simd: S, capsule: &Capsule, asked: u64) -> u64 {
        let (start, end) = (capsule.a - self.viewer.eye, capsule.b - self.viewer.eye);
        let axis = [Triple::splat(simd, start), Triple::splat(simd, end)];
        self.blocked_by_solid(
            simd,
            asked,
            #[inline(always)]
            |direction, _| round::test(simd, axis, splat(simd, capsule.radius), direction),
            |from, to| capsule.blocks(from, to),
        )
    }

    /// `filter` gets a vector of directions, and its first ray's number.
    #[inline(always)]
    fn blocked_by_solid<S: Simd>(
        &self,
        simd: S,
        asked: u64,
        filter: impl Fn(Triple<S>, usize) -> Filtered,
        blocks: impl Fn(Vec3, Vec3) -> bool,
    ) -> u64 {
        let mut blocked = 0;
        for at in Self::vectors_with::<S>(asked) {
            blocked |= filter(Triple::load(simd, &self.direction, at), at).decide(
                asked >> at & low_bits(width::<S>()),
                #[inline(always)]
                |lane| self.precisely(at + lane, &blocks),
            ) << at;
        }
        blocked
    }

    #[cold]
    #[inline(never)]
    fn precisely(&self, ray: usize, blocks: &dyn Fn(Vec3, Vec3) -> bool) -> bool {
        let [from, to] = self.viewer.ends(self.end(ray));
        blocks(from, to)
    }
}
