//! Up to sixteen rays from one eye, and their tests against one box, node or obstacle.

use glam::{Vec3, Vec3A};
use tickproof_math::capsule::Capsule;
use tickproof_math::triangle;
use tickproof_spec::{Id, Layers};

use super::cuboid::Cuboid;
use super::mesh::{Facing, Leaf, MeshTree};
use super::posed::Pending;
use super::{Form, Part, Rays, round};
use crate::lanes::*;
use crate::tree::{Bounds, Link, Relative, invert, meets};

/// Up to this many rays are simply tested one by one against a leaf.
const FEW_RAYS: u32 = 7;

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
}

/// How far some rays' directions spread.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    /// The middle and the half size of a box that holds them all.
    middle: Vec3A,
    half: Vec3A,
    /// Bounds each of their coordinates.
    longest: f32,
}

impl Span {
    /// From the bounds of the eye and the rays' ends.
    #[inline(always)]
    pub(super) fn new(eye: Vec3A, Bounds { min, max }: Bounds) -> Self {
        let (min, max) = (min - eye, max - eye);
        let longest = max.max(-min).max_element();
        let half = (max - min) * 0.5 + 16.0 * ROUNDING * longest;
        Self { middle: (min + max) * 0.5, half, longest }
    }
}

#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(super) struct Fan {
    direction: [[f32; BLOCK]; 3],
    inverse: [[f32; BLOCK]; 3],
    /// The rays that nothing has blocked so far, a bit each.
    pub(super) clear: u32,
    /// How many boxes and leaves have been opened for it, for profiles.
    pub(super) tests: u32,
    span: Span,
    pub(super) viewer: Viewer,
    /// Where its rays are among all the rays.
    pub(super) first: usize,
    pub(super) count: usize,
}

impl Fan {
    pub(super) const EMPTY: Self = Self {
        direction: [[0.0; BLOCK]; 3],
        inverse: [[0.0; BLOCK]; 3],
        clear: 0,
        tests: 0,
        span: Span { longest: 0.0, middle: Vec3A::ZERO, half: Vec3A::ZERO },
        viewer: Viewer::NOBODY,
        first: 0,
        count: 0,
    };

    /// Takes `count` rays from `first`, and gives lanes whose least and greatest bound them.
    #[inline(always)]
    pub(super) fn fill<S: Simd>(
        &mut self,
        simd: S,
        viewer: Viewer,
        rays: &Rays,
        first: usize,
        count: usize,
    ) -> [Triple<S>; 2] {
        (self.viewer, self.first, self.count) = (viewer, first, count);
        (self.clear, self.tests) = ((1 << count) - 1, 0);
        let eye = Triple::splat(simd, viewer.eye);
        let (mut min, mut max) = (eye, eye);
        for at in vectors(simd, BLOCK) {
            if self.reaches(at) {
                let end = Triple::load(simd, &rays.ends, first + at)
                    .only_in(first_lanes(simd, count - at), eye);
                (end - eye).put(&mut self.direction, at);
                invert(simd, end - eye).0.put(&mut self.inverse, at);
                (min, max) = (min.min(end), max.max(end));
            }
        }
        [min, max]
    }

    #[inline(always)]
    pub(super) fn set_span(&mut self, span: Span) {
        self.span = span;
    }

    #[inline(always)]
    pub(super) fn direction(&self, ray: usize) -> Vec3 {
        Vec3::from_array(self.direction.each_ref().map(|axis| axis[ray % BLOCK]))
    }

    #[inline(always)]
    fn reaches(&self, at: usize) -> bool {
        at == 0 || at < self.count
    }

    /// The rays that meet one box. Bits past the last ray mean nothing.
    #[inline(always)]
    pub(super) fn meet_box<S: Simd>(&self, simd: S, middle: Vec3, half: Vec3) -> u32 {
        let middle = Triple::splat(simd, middle) - Triple::splat(simd, self.viewer.eye);
        let (bounds, mut met) = (Relative { middle, half: Triple::splat(simd, half) }, 0);
        for at in vectors(simd, BLOCK) {
            if self.reaches(at) {
                let inverse = Triple::load(simd, &self.inverse, at);
                met |=
                    meets::<S>(bounds.span(inverse, inverse.abs(), whole(simd))).to_bitmask() << at;
            }
        }
        met as u32
    }

    /// For each of a vector of boxes, those of `rays` that meet it.
    #[inline(always)]
    pub(super) fn meet_boxes<S: Simd>(&self, simd: S, boxes: Relative<S>, rays: u32) -> S::u32s {
        let mut met = S::u32s::splat(simd, 0);
        for ray in Bits(rays.into()) {
            let inverse = Triple::broadcast(simd, &self.inverse, ray);
            let span = boxes.span(inverse, inverse.abs(), whole(simd));
            met = meets::<S>(span).select(met | (1 << ray), met);
        }
        met
    }

    /// The same for its clear rays, less any that ends at the entity `whose` box it is.
    #[inline(always)]
    pub(super) fn meet_strangers<S: Simd>(
        &self,
        simd: S,
        boxes: Relative<S>,
        whose: S::u32s,
        rays: &Rays,
    ) -> S::u32s {
        let (ids, mut met) = (&rays.ids[self.first..][..BLOCK], S::u32s::splat(simd, 0));
        for ray in Bits(self.clear.into()).map(|ray| ray % BLOCK) {
            let inverse = Triple::broadcast(simd, &self.inverse, ray);
            let span = boxes.span(inverse, inverse.abs(), whole(simd));
            met = (meets::<S>(span) & whose.simd_ne(ids[ray])).select(met | (1 << ray), met);
        }
        met
    }

    /// Those of the `asked` rays that one obstacle, or one leaf of a mesh, blocks.
    #[inline(always)]
    pub(super) fn blocked<S: Simd>(
        &self,
        simd: S,
        part: &Part,
        link: Link,
        rays: &Rays,
        asked: u32,
        pending: &mut Pending,
    ) -> u32 {
        match &part.form {
            Form::Mesh(mesh) => {
                self.blocked_by_leaf(simd, part, mesh, &mesh.tree.leaves[link.index()], rays, asked)
            }
            Form::Cuboid(cuboid) => self.blocked_by_cuboid(simd, part, cuboid, rays, asked),
            Form::Round(capsule) => self.blocked_by_round(simd, part, capsule, rays, asked),
            Form::Posed(posed) => apart!(simd, {
                let mut blocked = 0;
                for ray in Bits((asked & self.strangers(simd, part, rays)).into()) {
                    let (from, to) = (self.viewer.eye, rays.end(self.first + ray));
                    blocked |= u32::from(posed.blocks(simd, from, to, pending)) << ray;
                }
                blocked
            }),
            Form::Vacant => 0,
        }
    }

    /// Every ray, or none if the obstacle is the viewer's own or on a layer that it sees through.
    #[inline(always)]
    pub(super) fn heeds(&self, part: &Part) -> u32 {
        let heeds =
            !part.belongs_to(self.viewer.id) & part.layers.intersects(self.viewer.blocked_by);
        u32::from(heeds).wrapping_neg()
    }

    /// The `asked` rays must meet the cuboid's bounds.
    #[inline(always)]
    pub(super) fn blocked_by_cuboid<S: Simd>(
        &self,
        simd: S,
        part: &Part,
        cuboid: &Cuboid,
        rays: &Rays,
        asked: u32,
    ) -> u32 {
        let eye = self.viewer.eye;
        self.blocked_by_solid(
            simd,
            rays,
            asked & self.strangers(simd, part, rays),
            #[inline(always)]
            |direction, at, asked| {
                let inverse_z = floats(simd, &self.inverse[2], at);
                match cuboid.test_upright(simd, eye, direction, inverse_z) {
                    Some(filtered) if filtered.doubts() & asked == 0 => filtered,
                    _ => cuboid.test(
                        simd,
                        eye,
                        direction,
                        #[inline(always)]
                        || floats(simd, &rays.ends[2], self.first + at).min(eye.z),
                    ),
                }
            },
            |from, to| cuboid.blocks(from, to),
        )
    }

    #[inline(always)]
    pub(super) fn blocked_by_round<S: Simd>(
        &self,
        simd: S,
        part: &Part,
        capsule: &Capsule,
        rays: &Rays,
        asked: u32,
    ) -> u32 {
        // Most often the only ray that meets a body is the one to its owner.
        match asked & self.strangers(simd, part, rays) {
            0 => 0,
            asked => apart!(
                simd,
                self.blocked_by_solid(
                    simd,
                    rays,
                    asked,
                    #[inline(always)]
                    |direction, _, _| {
                        let (start, end) =
                            (capsule.a - self.viewer.eye, capsule.b - self.viewer.eye);
                        let axis = [Triple::splat(simd, start), Triple::splat(simd, end)];
                        round::test(simd, axis, splat(simd, capsule.radius), direction)
                    },
                    |from, to| capsule.blocks(from, to),
                )
            ),
        }
    }

    /// `filter` gets a vector of directions, its first ray's number, and the lanes that matter.
    #[inline(always)]
    fn blocked_by_solid<S: Simd>(
        &self,
        simd: S,
        rays: &Rays,
        asked: u32,
        filter: impl Fn(Triple<S>, usize, u64) -> Filtered,
        blocks: impl Fn(Vec3, Vec3) -> bool,
    ) -> u32 {
        let mut blocked = 0;
        for at in vectors(simd, BLOCK) {
            let asked = u64::from(asked) >> at & low_bits(width::<S>());
            if width::<S>() < BLOCK && asked == 0 {
                continue;
            }
            let filtered = filter(Triple::load(simd, &self.direction, at), at, asked);
            blocked |= filtered.decide(
                asked,
                #[inline(always)]
                |lane| self.precisely(rays, at + lane, &blocks),
            ) << at;
        }
        blocked as u32
    }

    #[inline(always)]
    pub(super) fn blocked_by_leaf<S: Simd>(
        &self,
        simd: S,
        part: &Part,
        mesh: &MeshTree,
        leaf: &Leaf,
        rays: &Rays,
        asked: u32,
    ) -> u32 {
        let (asked, mut blocked) = (asked & self.strangers(simd, part, rays), 0);
        for at in vectors(simd, BLOCK) {
            if !leaf.holds(at) {
                break;
            }
            let facing = Facing::new(simd, mesh, leaf, at, self.viewer.eye, self.span.longest);
            let open = asked & !blocked;
            let (mut sure, mut maybe) = self.filter(simd, &facing, open);
            if cfg!(tickproof_audit) {
                let truly = |ray: &usize| {
                    let (from, to) = (self.viewer.eye, rays.end(self.first + ray));
                    (at..at + width::<S>())
                        .any(|lane| leaf.holds(lane) && blocks(mesh, leaf, lane, from, to))
                };
                let truth = Bits(open.into()).filter(truly).fold(0, |truth, ray| truth | 1 << ray);
                assert!(
                    sure & !truth == 0 && truth & !maybe == 0,
                    "an f32 filter was sure, and wrong"
                );
                (sure, maybe) = (0, open);
            }
            blocked |= sure;
            for ray in Bits((maybe & !blocked).into()) {
                let (from, to) = (self.viewer.eye, rays.end(self.first + ray));
                let filtered = facing.test_above(
                    simd,
                    leaf,
                    at,
                    Triple::broadcast(simd, &self.direction, ray),
                    from.z.min(to.z),
                );
                let precise =
                    |lane| leaf.holds(at + lane) && blocks(mesh, leaf, at + lane, from, to);
                blocked |= u32::from(filtered.decide(low_bits(width::<S>()), precise) != 0) << ray;
            }
        }
        blocked
    }

    /// Those of `open` that a vector of triangles surely blocks, and those that it may. The loop is
    /// over the rays, or over the triangles within the fan's bounds if those are fewer.
    #[inline(always)]
    fn filter<S: Simd>(&self, simd: S, facing: &Facing<S>, open: u32) -> (u32, u32) {
        let (mut sure, mut maybe) = (0, 0);
        if open.count_ones() > FEW_RAYS {
            let near = facing.near(
                Triple::splat(simd, self.span.middle.into()),
                Triple::splat(simd, self.span.half.into()),
            );
            if near.count_ones() as usize * self.count.div_ceil(width::<S>())
                <= open.count_ones() as usize
            {
                let lanes = facing.lanes();
                for lane in Bits(near) {
                    let one = lanes.get(simd, lane);
                    for at in vectors(simd, BLOCK) {
                        if self.reaches(at) {
                            let (surely, possibly) =
                                one.test(Triple::load(simd, &self.direction, at));
                            (sure, maybe) = (
                                sure | surely.to_bitmask() << at,
                                maybe | possibly.to_bitmask() << at,
                            );
                        }
                    }
                }
                return (sure as u32 & open, maybe as u32 & open);
            }
        }
        for ray in Bits(open.into()) {
            let (surely, possibly) = facing.test(Triple::broadcast(simd, &self.direction, ray));
            (sure, maybe) = (
                sure | u64::from(surely.any_true()) << ray,
                maybe | u64::from(possibly.any_true()) << ray,
            );
        }
        (sure as u32, maybe as u32)
    }

    #[cold]
    #[inline(never)]
    pub(super) fn precisely(
        &self,
        rays: &Rays,
        ray: usize,
        blocks: &dyn Fn(Vec3, Vec3) -> bool,
    ) -> bool {
        let (eye, end) = (self.viewer.eye, rays.end(self.first + ray));
        // A capsule's test is rounded, so it must get the observer first.
        if self.viewer.looks_back { blocks(end, eye) } else { blocks(eye, end) }
    }

    /// The rays that do not end at the obstacle's own entity.
    #[inline(always)]
    fn strangers<S: Simd>(&self, simd: S, part: &Part, rays: &Rays) -> u32 {
        let mut strangers = 0;
        for at in vectors(simd, BLOCK) {
            let ids = words(simd, &rays.ids, self.first + at);
            strangers |= (ids.simd_ne(part.id) & ids.simd_ne(part.owner)).to_bitmask() << at;
        }
        strangers as u32
    }
}

#[cold]
#[inline(never)]
fn blocks(mesh: &MeshTree, leaf: &Leaf, lane: usize, from: Vec3, to: Vec3) -> bool {
    triangle::blocks(mesh.corners(leaf, lane), from, to)
}

#[inline(always)]
fn whole<S: Simd>(simd: S) -> [S::f32s; 2] {
    [splat(simd, 0.0), splat(simd, 1.0)]
}
