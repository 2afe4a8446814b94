//! Tests fans against one cut of the obstacles' trees.

use std::ops::Range;

use super::{FANS, Job, Tracer};
use crate::lanes::*;
use crate::obstacles::{CUBOID, Form, Leaf, Obstacles, Part, ROUND, Rays};
use crate::prefetch::prefetch;
use crate::tree::{Bounds, Link, MOST_BOXES};

/// How many pairs ahead a leaf of triangles is asked for.
const LEAD: usize = 4;

impl Tracer {
    #[inline(never)]
    pub(super) fn make_cut<S: Simd>(&mut self, simd: S, world: &Obstacles, bounds: Bounds) {
        let Self { cutter, cut, .. } = self;
        simd.vectorize(
            #[inline(always)]
            || world.cut(simd, cutter, Obstacles::ROOT, bounds, cut),
        );
    }

    /// Tests some fans against the cut.
    #[inline(always)]
    pub(super) fn trace_in_cut<S: Simd>(&mut self, simd: S, job: Job, fans: Range<usize>) {
        if self.cut.len > 0 {
            apart!(simd, self.pair_up(simd, job.world.obstacles, fans));
            self.test_pairs(simd, job);
        }
    }

    /// Tests each pair's fan against what is in its box, but for the tasks that this leaves.
    #[inline(never)]
    pub(super) fn test_pairs<S: Simd>(&mut self, simd: S, Job { world, rays, .. }: Job) {
        apart!(simd, self.meet_pairs(simd));
        apart!(test_boxes: simd, self.test_solids(simd, world.obstacles, rays));
        apart!(test_triangles: simd, self.test_leaves(simd, world.obstacles, rays));
    }

    /// Rounding a box's ends cannot carry them past the f32 coordinates that they bound, and a
    /// difference keeps its sign however it is rounded.
    #[inline(always)]
    fn pair_up<S: Simd>(&mut self, simd: S, world: &Obstacles, fans: Range<usize>) {
        let (boxes, [least, greatest]) = (self.cut.len.min(MOST_BOXES), &mut self.corners);
        for at in vectors(simd, boxes) {
            let (middle, half) = self.cut.boxes.vector(simd, at);
            (middle - half).put(least, at);
            (middle + half).put(greatest, at);
        }
        let owners = self.cut.boxes.owner[..boxes].iter();
        owners.filter_map(|&owner| world.parts.get(owner as usize)).for_each(prefetch::<2>);
        let room = self.pairs.emptied_room(boxes * FANS);
        let mut len = 0;
        for at in fans.clone().step_by(width::<S>()) {
            let [min, max] = &self.extents.0;
            let (min, max) = (Triple::load(simd, min, at), Triple::load(simd, max, at));
            let (numbers, used) =
                (lane_numbers(simd) + at as u32, first_lanes(simd, fans.end - at));
            for index in 0..boxes {
                let ahead = max - Triple::broadcast(simd, least, index);
                let behind = Triple::broadcast(simd, greatest, index) - min;
                let overlaps = (ahead.signs() | behind.signs()).simd_ge(0) & used;
                put((numbers + 256 * index as u32).compress(overlaps), room, len);
                len += count::<S>(overlaps);
            }
        }
        self.pairs.len = len;
    }

    #[inline(always)]
    fn meet_pairs<S: Simd>(&mut self, simd: S) {
        let (pairs, mut met) = (&mut self.pairs.data[..self.pairs.len], 0);
        for place in 0..pairs.len() {
            let pair = pairs[place];
            let (fan, (middle, half)) =
                (&self.fans[pair as usize % FANS], self.cut.boxes.get(pair as usize / 256 % 256));
            let rays = fan.meet_box(simd, middle, half) & fan.clear;
            pairs[met] = rays << 16 | pair;
            met += usize::from(rays != 0);
        }
        self.pairs.len = met;
    }

    /// Tests the pairs whose box is a cuboid's, a sphere's or a capsule's, and keeps the rest.
    #[inline(always)]
    fn test_solids<S: Simd>(&mut self, simd: S, world: &Obstacles, rays: &Rays) {
        let (parts, pairs, mut kept) =
            (&world.parts[..], &mut self.pairs.data[..self.pairs.len], 0);
        for place in 0..pairs.len() {
            let pair = pairs[place];
            let link = self.cut.boxes.link(pair as usize / 256 % 256);
            let fan = &mut self.fans[pair as usize % FANS];
            if !matches!(link.item, CUBOID | ROUND) {
                pairs[kept] = pair;
                kept += 1;
            } else if pair >> 16 & fan.clear != 0 {
                let part = &parts[link.owner as usize];
                let asked = pair >> 16 & fan.clear & fan.heeds(part);
                fan.tests += 1;
                fan.clear &= !match &part.form {
                    Form::Cuboid(cuboid) => fan.blocked_by_cuboid(simd, part, cuboid, rays, asked),
                    Form::Round(capsule) => fan.blocked_by_round(simd, part, capsule, rays, asked),
                    Form::Mesh(_) | Form::Posed(_) | Form::Vacant => {
                        unreachable!("its link says otherwise")
                    }
                };
            }
        }
        self.pairs.len = kept;
    }

    /// Tests the pairs whose box is a leaf of triangles, and makes tasks of the rest.
    #[inline(always)]
    fn test_leaves<S: Simd>(&mut self, simd: S, world: &Obstacles, rays: &Rays) {
        let (parts, pairs) = (&world.parts[..], &self.pairs[..]);
        let link_of = |pair: u32| self.cut.boxes.link(pair as usize / 256 % 256);
        let leaf_of = |link: Link| match parts.get(link.owner as usize) {
            Some(part @ Part { form: Form::Mesh(mesh), .. }) => {
                Some((part, mesh, mesh.tree.leaves.get(link.item as usize)?))
            }
            _ => None,
        };
        for (place, &pair) in pairs.iter().enumerate() {
            if let Some((.., leaf)) =
                pairs.get(place + LEAD).and_then(|&later| leaf_of(link_of(later)))
            {
                prefetch::<{ Leaf::HOT_LINES }>(leaf);
            }
            let (link, fan) = (link_of(pair), &mut self.fans[pair as usize % FANS]);
            let asked = pair >> 16 & fan.clear;
            if asked == 0 {
                continue;
            }
            if let Some((part, mesh, leaf)) = leaf_of(link) {
                let asked = asked & fan.heeds(part);
                fan.tests += 1;
                fan.clear &= !fan.blocked_by_leaf(simd, part, mesh, leaf, rays, asked);
            } else {
                self.tasks.push([link.item, link.owner, pair % 256, asked]);
            }
        }
    }
}
