//! Takes a group of observers through a pass, stage by stage.
//!
//! Neighbours see much the same targets and obstacles, so each tree is cut once for the group.

use std::ops::Range;
use std::time::{Duration, Instant};

use glam::Vec3;
use tickproof_spec::{Id, Rules};

use super::lists::Lists;
use super::observers::Cone;
use super::pass::Frame;
use super::refine;
use super::report::StageTimes;
use super::scan::{Eye, Scanner};
use super::settle::{Findings, Settler};
use crate::buffer::Buffer;
use crate::lanes::*;
use crate::obstacles::{Fan, PACKET, Rays, Tracer};
use crate::tree::{Bounds, Cut, Cutter};

/// Rays wait to be traced together until there are this many, which still fit the L2 cache.
const ENOUGH_RAYS: usize = 4096;

/// One thread's room to work in.
#[derive(Debug, Default)]
pub(super) struct Worker {
    cutter: Cutter,
    near_targets: Cut,
    near_obstacles: Cut,
    scanner: Scanner,
    tracer: Tracer,
    settler: Settler,
    rays: Rays,
    /// The ids at the ends of the clear rays, unsorted.
    found: Buffer<Id>,
    /// The ids in the areas, unsorted, where they are needed.
    in_area: Buffer<Id>,
    unsampled: Buffer<(Vec3, Id)>,
    looks: [Look; BLOCK],
    look_count: usize,
    clock: Option<Instant>,
    pub(super) times: StageTimes,
}

/// One observer's parts of the worker's buffers.
#[derive(Clone, Debug, Default)]
struct Look {
    eye: Eye,
    checks: bool,
    rays: Range<usize>,
    in_area: Range<usize>,
    found: Range<usize>,
    tests: u32,
}

impl Worker {
    /// Gets ready for observers that are not neighbours, whose searches start at the root.
    #[inline(always)]
    pub(super) fn begin<S: Simd>(&mut self, simd: S, frame: &Frame) {
        self.times = StageTimes::default();
        self.clock = frame.times_stages.then(Instant::now);
        self.near_targets.copy_node(simd, frame.targets.root());
    }

    /// Writes the lists of up to sixteen observers.
    #[inline(always)]
    pub(super) fn run<S: Simd>(
        &mut self,
        simd: S,
        frame: &Frame,
        slots: &[u32],
        are_neighbours: bool,
        lists: &mut Lists,
    ) {
        let (mut eyes, mut reach) = ([Eye::default(); BLOCK], Bounds::EMPTY);
        for (eye, &slot) in eyes.iter_mut().zip(slots) {
            *eye = Eye::of(frame.observers, slot as usize);
            if are_neighbours && (frame.checks(slot as usize) || frame.tracks_area) {
                reach = reach.union(eye.bounds(&frame.observers.optics[slot as usize]));
            }
        }
        if are_neighbours {
            let children = |link: crate::tree::Link| &frame.targets.nodes[link.index()];
            self.cutter.cut(simd, frame.targets.root(), children, reach, &mut self.near_targets);
        }

        let mut eyes = &eyes[..slots.len()];
        while !eyes.is_empty() {
            (self.rays.len, self.found.len, self.in_area.len, self.look_count) = (0, 0, 0, 0);
            while let Some((eye, rest)) = eyes.split_first().filter(|_| self.rays.len < ENOUGH_RAYS)
            {
                self.look(simd, frame, eye);
                eyes = rest;
            }
            lap(&mut self.clock, &mut self.times.broad_phase);
            simd.vectorize(
                #[inline(always)]
                || self.trace(simd, frame, are_neighbours),
            );
            lap(&mut self.clock, &mut self.times.rays);
            simd.vectorize(
                #[inline(always)]
                || self.write(simd, frame, lists),
            );
            lap(&mut self.clock, &mut self.times.lists);
        }
    }

    /// How many targets are in an observer's area. Valid after [`begin`](Self::begin).
    #[inline(always)]
    pub(super) fn count_in_area<S: Simd>(&mut self, simd: S, frame: &Frame, slot: usize) -> usize {
        self.rays.len = 0;
        self.find_in_area(simd, frame, &Eye::of(frame.observers, slot));
        self.rays.len
    }

    /// Finds an observer's rays, and keeps it for the later stages if they have anything to do.
    #[inline(always)]
    fn look<S: Simd>(&mut self, simd: S, frame: &Frame, eye: &Eye) {
        let slot = eye.slot as usize;
        let optics = &frame.observers.optics[slot];
        let (first_ray, first_in_area, checks) =
            (self.rays.len, self.in_area.len, frame.checks(slot));
        if frame.tracks_area || (checks && frame.looks_all_round) {
            simd.vectorize(
                #[inline(always)]
                || self.look_all_round(simd, frame, eye, checks),
            );
        } else if checks {
            let near = &self.near_targets;
            let sure = self.scanner.scan(
                simd,
                frame.targets,
                near,
                (eye, optics),
                optics.cone,
                &mut self.rays,
            );
            if !(sure.in_range && optics.is_plain) {
                self.keep_in_area(simd, frame, eye, first_ray);
            }
            if !sure.in_cone || optics.close_radius > 0.0 {
                self.keep_in_cone(simd, frame, eye, true, first_ray);
            }
        }

        let (rays, in_area) = (first_ray..self.rays.len, first_in_area..self.in_area.len);
        let has_work = !rays.is_empty() | !in_area.is_empty() | frame.observers.busy.get(slot);
        self.looks[self.look_count % BLOCK] =
            Look { eye: *eye, checks, rays, in_area, found: 0..0, tests: 0 };
        self.look_count += usize::from(has_work);
    }

    /// For when targets outside the cone matter: to `in_area`, to the classic rules, or because
    /// a sample point of theirs may be inside it.
    #[inline(always)]
    fn look_all_round<S: Simd>(&mut self, simd: S, frame: &Frame, eye: &Eye, checks: bool) {
        let start = self.rays.len;
        self.find_in_area(simd, frame, eye);
        if frame.tracks_area || frame.rules == Rules::Classic {
            self.in_area.extend(&self.rays.ids[start..self.rays.len]);
        }
        if !checks {
            self.rays.len = start;
            return;
        }
        let sampled = !frame.targets.samples.is_empty();
        if sampled && self.rays.len > start {
            let view = frame.observers.view(eye.slot as usize);
            refine::spread_samples(
                &view,
                eye,
                frame.targets,
                &mut self.unsampled,
                &mut self.rays,
                start,
            );
        }
        self.keep_in_cone(simd, frame, eye, !sampled, start);
    }

    #[inline(always)]
    fn find_in_area<S: Simd>(&mut self, simd: S, frame: &Frame, eye: &Eye) {
        let (optics, start) = (&frame.observers.optics[eye.slot as usize], self.rays.len);
        let near = &self.near_targets;
        let sure = self.scanner.scan(
            simd,
            frame.targets,
            near,
            (eye, optics),
            Cone::ALL_ROUND,
            &mut self.rays,
        );
        if !(sure.in_range && optics.is_plain) {
            self.keep_in_area(simd, frame, eye, start);
        }
    }

    #[inline(always)]
    fn keep_in_area<S: Simd>(&mut self, simd: S, frame: &Frame, eye: &Eye, start: usize) {
        simd.vectorize(
            #[inline(always)]
            || {
                let held = self.settler.held(frame, eye.slot as usize);
                refine::keep_in_area(simd, frame.observers, eye, held, &mut self.rays, start);
            },
        );
    }

    #[inline(always)]
    fn keep_in_cone<S: Simd>(
        &mut self,
        simd: S,
        frame: &Frame,
        eye: &Eye,
        by_closeness: bool,
        start: usize,
    ) {
        simd.vectorize(
            #[inline(always)]
            || {
                refine::keep_in_cone(
                    simd,
                    frame.observers,
                    eye,
                    by_closeness,
                    &mut self.rays,
                    start,
                )
            },
        );
    }

    #[inline(always)]
    fn trace<S: Simd>(&mut self, simd: S, frame: &Frame, are_neighbours: bool) {
        let (world, looks) = (frame.obstacles, &mut self.looks[..self.look_count]);
        let shares_cut = are_neighbours && self.rays.len > 0;
        if shares_cut {
            let eyes =
                looks.iter().filter(|look| !look.rays.is_empty()).map(|look| look.eye.position);
            let bounds = self.rays.bounds(simd).union(Bounds::of(eyes));
            self.cutter.cut(
                simd,
                world.root(),
                |link| world.children(link),
                bounds,
                &mut self.near_obstacles,
            );
        }
        let near = shares_cut.then_some(&self.near_obstacles);

        for look in looks {
            let optics = &frame.observers.optics[look.eye.slot as usize];
            let (observer, eye, blocked_by) = (optics.id, look.eye.position, optics.blocked_by);
            (look.found.start, self.tracer.tests) = (self.found.len, 0);
            self.found.room(look.rays.len());
            for first in look.rays.clone().step_by(PACKET) {
                let count = (look.rays.end - first).min(PACKET);
                let fan = Fan { observer, eye, blocked_by, rays: &self.rays, first, count };
                let clear = self.tracer.clear_rays(simd, world, near, fan);
                for at in vectors(simd, count) {
                    let keep = S::mask32s::from_bitmask(simd, clear >> at & low_bits(width::<S>()));
                    let ids = words(simd, &self.rays.ids, first + at);
                    put(ids.compress(keep), &mut self.found.data, self.found.len);
                    self.found.len += crate::lanes::count::<S>(keep);
                }
            }
            (look.found.end, look.tests) = (self.found.len, self.tracer.tests);
        }
    }

    #[inline(always)]
    fn write<S: Simd>(&mut self, simd: S, frame: &Frame, lists: &mut Lists) {
        self.in_area.room(0);
        for look in &self.looks[..self.look_count] {
            let findings = Findings {
                checks: look.checks,
                found: (&self.found.data[look.found.start..], look.found.len()),
                in_area: (&self.in_area.data[look.in_area.start..], look.in_area.len()),
            };
            let has_news =
                self.settler.settle(simd, frame, look.eye.slot as usize, findings, lists);
            if has_news || !look.rays.is_empty() {
                lists.close_entry(look.eye.slot, look.rays.len() as u32, look.tests);
            } else {
                // Takes back the end mark of its empty `seen`.
                lists.seen.len -= 1;
            }
        }
    }

    pub(super) fn bytes(&self) -> usize {
        16 * self.rays.ids.len()
            + self.found.bytes()
            + self.in_area.bytes()
            + self.unsampled.bytes()
    }
}

/// Adds the time since the last lap to a stage, if stages are being timed.
#[inline(always)]
pub(super) fn lap(clock: &mut Option<Instant>, stage: &mut Duration) {
    if let Some(clock) = clock {
        let now = Instant::now();
        *stage += now - std::mem::replace(clock, now);
    }
}
