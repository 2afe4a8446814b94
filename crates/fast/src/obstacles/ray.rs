//! Where one segment first crosses an obstacle: for bullets, ray queries and explanations.

use fearless_simd::dispatch;
use glam::Vec3;
use tickproof_math::{DISTANCE_SLACK, hit, triangle};
use tickproof_spec::{Id, Layers};

use super::mesh::{Facing, Leaf, MeshTree};
use super::posed::Pending;
use super::{Form, Obstacles, Part, Viewer};
use crate::Backend;
use crate::buffer::Buffer;
use crate::lanes::*;
use crate::prefetch::prefetch;
use crate::tree::{Link, Node, Relative, SPAN_ERROR, invert, meets};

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

impl Segment {
    /// All of a segment, with shares of it for distances.
    pub(crate) fn whole(from: Vec3, to: Vec3) -> Self {
        Self { from, to, length: 1.0, start: 0.0, end: f64::INFINITY }
    }
}

/// Which obstacles a segment passes through.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Filter {
    /// This entity's body.
    pub(crate) ignore: Option<Id>,
    /// Those on none of these layers, if any are given.
    pub(crate) blocked_by: Option<Layers>,
}

impl Filter {
    #[inline(always)]
    pub(crate) fn counts(self, part: &Part) -> bool {
        self.ignore.is_none_or(|entity| !part.belongs_to(entity))
            && self.blocked_by.is_none_or(|mask| mask.intersects(part.layers))
    }
}

/// Where a segment crosses an obstacle.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Crossing {
    pub(crate) distance: f64,
    pub(crate) obstacle: Id,
    pub(crate) normal: Vec3,
    /// Whether another obstacle or face tied, so that a shorter stretch might name that one.
    pub(crate) contested: bool,
}

/// Room to search in.
#[derive(Debug, Default)]
pub(crate) struct Walker {
    /// Where the segment enters each link's box, then the link. The nearest is on top.
    pending: Buffer<(f32, u32, u32)>,
    /// Every crossing that ties for nearest, and perhaps others.
    found: Buffer<Crossing>,
    in_mesh: Pending,
    /// While this is there, each triangle that blocks goes here, and none counts as a crossing.
    blockers: Option<Vec<[Vec3; 3]>>,
}

impl Walker {
    /// Fills `out` with every triangle that blocks a segment, of the obstacles that `counts` accepts.
    pub(crate) fn list_blockers(
        &mut self,
        backend: Backend,
        world: &Obstacles,
        segment: &Segment,
        counts: &dyn Fn(&Part) -> bool,
        out: &mut Vec<[Vec3; 3]>,
    ) {
        out.clear();
        self.blockers = Some(std::mem::take(out));
        self.cast(backend, world, segment, counts);
        *out = self.blockers.take().unwrap_or_default();
    }

    /// The first crossing of the obstacles that `counts` accepts.
    pub(crate) fn cast(
        &mut self,
        backend: Backend,
        world: &Obstacles,
        segment: &Segment,
        counts: &dyn Fn(&Part) -> bool,
    ) -> Option<Crossing> {
        dispatch!(backend.level, simd => self.first_crossing(simd, world, false, segment, counts))
    }

    /// Whether any obstacle blocks a segment. It stops at the first that it finds.
    pub(crate) fn is_blocked(
        &mut self,
        backend: Backend,
        world: &Obstacles,
        segment: &Segment,
        filter: Filter,
    ) -> bool {
        dispatch!(backend.level, simd => {
            self.walk::<_, true>(simd, world, false, segment, #[inline(always)] |part| filter.counts(part))
        })
    }

    /// Holds a tracer's word on the ray from a viewer to the entity at `end` to a plain search.
    pub(crate) fn audit<S: Simd>(
        simd: S,
        world: &Obstacles,
        viewer: &Viewer,
        (end, id): (Vec3, Id),
        is_blocked: bool,
    ) {
        let ([from, to], mut walker) = (viewer.ends(end), Self::default());
        let counts = |part: &Part| viewer.heeds(part) && !part.belongs_to(id);
        let truth = apart!(
            simd,
            walker.walk::<S, true>(simd, world, false, &Segment::whole(from, to), counts)
        );
        assert_eq!(is_blocked, truth, "an f32 filter was sure, and wrong");
    }

    /// Searches the obstacles that `counts` accepts, or only those of them that are loose.
    #[inline(always)]
    pub(crate) fn first_crossing<S: Simd>(
        &mut self,
        simd: S,
        world: &Obstacles,
        only_loose: bool,
        segment: &Segment,
        counts: impl Fn(&Part) -> bool,
    ) -> Option<Crossing> {
        self.walk::<S, false>(simd, world, only_loose, segment, counts);
        self.nearest(segment, &[])
    }

    /// The nearest of what the last search found and some `rivals`. Of those that tie, the lowest
    /// id wins, and then the face that is met most squarely.
    #[inline]
    pub(crate) fn nearest(
        &self,
        &Segment { from, to, .. }: &Segment,
        rivals: &[Crossing],
    ) -> Option<Crossing> {
        let all = || self.found.iter().chain(rivals);
        let least = all().map(|it| it.distance).reduce(f64::min)?;
        let tied = all().filter(|it| it.distance <= least * DISTANCE_SLACK).copied();
        let first = tied.reduce(|a, b| {
            let order =
                a.obstacle.cmp(&b.obstacle).then(hit::by_squareness(a.normal, b.normal, from, to));
            Crossing {
                contested: a.contested || order.is_ne(),
                ..if order.is_le() { a } else { b }
            }
        })?;
        Some(Crossing { distance: least, ..first })
    }

    /// Fills `found`, or with `ANY` says whether there is anything to find.
    #[inline(always)]
    fn walk<S: Simd, const ANY: bool>(
        &mut self,
        simd: S,
        world: &Obstacles,
        only_loose: bool,
        segment: &Segment,
        counts: impl Fn(&Part) -> bool,
    ) -> bool {
        let mut search = Search::new(segment, &mut self.found, self.blockers.as_mut());
        if segment.from == segment.to {
            return false;
        }
        let origin = Triple::splat(simd, segment.from);
        let (inverse, size) = invert(simd, Triple::splat(simd, segment.to - segment.from));
        let pending = &mut self.pending;
        pending.len = 0;

        // The root is out of date from a change until the next `prepare`.
        let from_root = !only_loose && !world.is_stale;
        let mut node: Option<&Node> = from_root.then(|| world.root());
        if !from_root {
            let static_tree = (!only_loose).then(|| world.static_tree.top());
            let window = [splat(simd, search.window[0]), splat(simd, search.window[1])];
            let loose = world.loose_tree.starts().iter().map(|it| (it.bounds, it.link));
            for (bounds, link) in static_tree.into_iter().chain(loose) {
                let (middle, half) = bounds.centred();
                let (middle, half) =
                    (Triple::splat(simd, middle) - origin, Triple::splat(simd, half));
                if meets::<S>(Relative { middle, half }.span(inverse, size, window)).any_true() {
                    pending.push((0.0, link.item, link.owner));
                }
            }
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

            let Some(&(entry, item, owner)) = pending.last() else { return false };
            pending.len -= 1;
            let link = Link { item, owner };
            if entry > search.window[1] * SPAN_ERROR {
                continue;
            }
            if link.is_node() {
                node = Some(world.children(link));
            } else {
                let part = &world.parts[owner as usize];
                if !counts(part) {
                    continue;
                } else if !ANY {
                    search.cross(simd, part, link, &mut self.in_mesh);
                } else if part.blocks(simd, link, segment.from, segment.to, &mut self.in_mesh) {
                    return true;
                }
            }
        }
    }
}

impl Part {
    /// Whether it blocks a segment that meets its bounds, or if it is a mesh, whether one leaf does.
    #[inline(always)]
    pub(super) fn blocks<S: Simd>(
        &self,
        simd: S,
        link: Link,
        from: Vec3,
        to: Vec3,
        in_mesh: &mut Pending,
    ) -> bool {
        match &self.form {
            Form::Mesh(mesh) => {
                blocking_triangles(simd, mesh, &mesh.tree.leaves[link.index()], from, to) != 0
            }
            Form::Cuboid(cuboid) => {
                let low = splat(simd, from.z.min(to.z));
                let filtered = cuboid.test(simd, from, Triple::splat(simd, to - from), || low);
                filtered.decide(filtered.maybe & 1, |_| cuboid.blocks(from, to)) & 1 == 1
            }
            Form::Round(capsule) => capsule.blocks(from, to),
            Form::Posed(posed) => apart!(simd, posed.blocks(simd, from, to, in_mesh)),
            Form::Vacant => false,
        }
    }
}

/// A bit for each triangle of a leaf that blocks a segment.
#[inline(always)]
fn blocking_triangles<S: Simd>(simd: S, mesh: &MeshTree, leaf: &Leaf, from: Vec3, to: Vec3) -> u64 {
    let mut blocking = 0;
    for at in vectors(simd, BLOCK) {
        if leaf.holds(at) {
            let facing = Facing::new(simd, mesh, leaf, at, from, (to - from).abs().max_element());
            let ray = Triple::splat(simd, to - from);
            let filtered = facing.test_above(simd, leaf, at, ray, from.z.min(to.z));
            let precise = |lane| triangle::blocks(mesh.corners(leaf, at + lane), from, to);
            blocking |= filtered.decide(filtered.maybe, precise) << at;
        }
    }
    blocking
}

struct Search<'a> {
    segment: &'a Segment,
    /// The shares of the segment between which a crossing could still matter, rounded outward.
    window: [f32; 2],
    found: &'a mut Buffer<Crossing>,
    least: f64,
    blockers: Option<&'a mut Vec<[Vec3; 3]>>,
}

/// Wider than the slack of a tie and the rounding to f32 together.
const WINDOW_SLACK: f64 = 1.0 + 1e-6;

impl<'a> Search<'a> {
    #[inline(always)]
    fn new(
        segment: &'a Segment,
        found: &'a mut Buffer<Crossing>,
        blockers: Option<&'a mut Vec<[Vec3; 3]>>,
    ) -> Self {
        found.len = 0;
        let start = (segment.start / (segment.length * WINDOW_SLACK)) as f32 - TINY;
        let end = (segment.end * WINDOW_SLACK / segment.length) as f32 + TINY;
        Self {
            segment,
            window: [start.max(0.0), end.min(1.0)],
            found,
            least: f64::INFINITY,
            blockers,
        }
    }

    /// Adds a leaf's crossings.
    #[inline(always)]
    fn cross<S: Simd>(&mut self, simd: S, part: &Part, link: Link, in_mesh: &mut Pending) {
        let Segment { from, to, .. } = *self.segment;
        match &part.form {
            Form::Mesh(mesh) => {
                let leaf = &mesh.tree.leaves[link.index()];
                for lane in Bits(blocking_triangles(simd, mesh, leaf, from, to)) {
                    self.add_triangle(mesh.corners(leaf, lane), part.id);
                }
            }
            Form::Cuboid(cuboid) => {
                cuboid.blockers(from, to, self.window, |corners| {
                    self.add_triangle(corners, part.id);
                    self.window[1]
                });
            }
            Form::Round(capsule) => {
                for (share, normal) in hit::capsule_crossings(capsule, from, to) {
                    self.add(share, part.id, || normal);
                }
            }
            Form::Posed(posed) => apart!(simd, {
                posed.blockers(simd, [from, to], self.window, in_mesh, |corners| {
                    self.add_triangle(corners, part.id);
                    self.window[1]
                });
            }),
            Form::Vacant => {}
        }
    }

    #[inline(always)]
    fn add_triangle(&mut self, corners: [Vec3; 3], obstacle: Id) {
        if let Some(blockers) = &mut self.blockers {
            return blockers.push(corners);
        }
        let Segment { from, to, .. } = *self.segment;
        self.add(triangle::crossing(corners, from, to), obstacle, || {
            hit::triangle_normal(corners, from, to)
        });
    }

    #[inline(always)]
    fn add(&mut self, share: f64, obstacle: Id, normal: impl FnOnce() -> Vec3) {
        let distance = share * self.segment.length;
        let counts = (self.segment.start..self.segment.end).contains(&(distance * DISTANCE_SLACK));
        if counts && distance <= self.least * DISTANCE_SLACK {
            self.found.push(Crossing { distance, obstacle, normal: normal(), contested: false });
            self.least = self.least.min(distance);
            self.window[1] = self.window[1].min((share * WINDOW_SLACK) as f32 + TINY);
        }
    }
}
