//! Takes a group of observers through a pass, stage by stage.
//!
//! Neighbours see much the same targets, so the tree is cut once for the group. Each stage is done
//! for the whole group before the next, so that its loops never wait on the stage before.

use std::ops::Range;
use std::time::{Duration, Instant};

use glam::Vec3;
use tickproof_spec::{Id, Rules};

use super::lists::{Lists, Record};
use super::observers::{Cone, Optics, SQUARE_ERROR};
use super::pass::Frame;
use super::refine;
use super::report::StageTimes;
use super::scan::{Eye, Scanned, Scanner};
use super::settle::{self, Findings, Settler};
use crate::buffer::Buffer;
use crate::lanes::*;
use crate::obstacles::{FANS, Rays, Tracer, Viewer};
use crate::tree::{Bounds, Cut, Cutter, Link};

/// Observers wait for the later stages until they have this many leaves of targets to look at.
const ENOUGH_LEAVES: usize = 1024;

/// One thread's room to work in.
#[derive(Debug)]
pub(super) struct Worker {
    eyes: [Eye; BLOCK],
    looks: [Look; BLOCK],
    cutter: Cutter,
    near_targets: Cut,
    scanner: Scanner,
    tracer: Tracer,
    settler: Settler,
    rays: Rays,
    /// Where each fan's rays start, how many it has, and whose they are.
    fans: Buffer<[u32; 3]>,
    /// The ids at the ends of the clear rays, unsorted.
    found: Buffer<Id>,
    /// The ids in the areas, unsorted, where they are needed.
    in_area: Buffer<Id>,
    clock: Option<Instant>,
    pub(super) times: StageTimes,
}

/// One observer's parts of the worker's buffers.
#[derive(Clone, Debug, Default)]
struct Look {
    checks: bool,

    rays: Range<usize>,
    in_area: Range<usize>,
    /// Where its `found` ids start, and how many there are.
    found: (usize, usize),
    tests: u32,
}

impl Default for Worker {
    fn default() -> Self {
        let (optics, zero) = (Optics::new(0, &Default::default()), Vec3::ZERO);
        let eye = Eye {
            optics,
            slot: 0,
            position: zero,
            ahead: zero,
            scanned: optics.cone,
            planar: 0,
            maybe_close: 0.0,
        };
        let (looks, cutter, near_targets, scanner, tracer, settler) = Default::default();
        let (rays, fans, found, in_area, clock, times) = Default::default();
        Self {
            eyes: [eye; BLOCK],
            looks,
            cutter,
            near_targets,
            scanner,
            tracer,
            settler,
            rays,
            fans,
            found,
            in_area,
            clock,
            times,
        }
    }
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
        let all_round = frame.tracks_area || frame.looks_all_round;
        self.gather(frame, slots, all_round);
        let scans = |look: &Look| look.checks || frame.tracks_area;
        if are_neighbours {
            let scanning =
                self.eyes[..slots.len()].iter().zip(&self.looks).filter(|(_, look)| scans(look));
            let reach = scanning.fold(Bounds::EMPTY, |all, (eye, _)| all.union(eye.bounds()));
            let children = |link: Link| &frame.targets.nodes[link.index()];
            self.cutter.cut(simd, frame.targets.root(), children, reach, &mut self.near_targets);
        }

        let mut last = [frame.last_lists[0].record(0); BLOCK];
        for (last, &slot) in last.iter_mut().zip(slots) {
            *last = frame.record(slot as usize);
            last.prefetch();
        }

        let mut batch = 0..0;
        while batch.end < slots.len() {
            batch.start = batch.end;
            while batch.end < slots.len() && self.scanner.planned() < ENOUGH_LEAVES {
                if scans(&self.looks[batch.end]) {
                    self.scanner.plan(
                        simd,
                        frame.targets,
                        &self.near_targets,
                        &self.eyes[batch.end],
                        batch.end,
                    );
                }
                batch.end += 1;
            }
            let scanned = self.scan(simd, frame);
            self.divide(simd, frame, &scanned, batch.clone(), all_round);
            lap(&mut self.clock, &mut self.times.broad_phase);
            apart!(simd, self.trace(simd, frame, batch.clone(), are_neighbours));
            lap(&mut self.clock, &mut self.times.rays);
            apart!(simd, self.write(simd, frame, &last, batch.clone(), lists));
            lap(&mut self.clock, &mut self.times.lists);
        }
    }

    /// How many targets are in an observer's area. Valid after [`begin`](Self::begin).
    #[inline(always)]
    pub(super) fn count_in_area<S: Simd>(&mut self, simd: S, frame: &Frame, slot: usize) -> usize {
        self.gather(frame, &[slot as u32], true);
        self.scanner.plan(simd, frame.targets, &self.near_targets, &self.eyes[0], 0);
        self.scan(simd, frame);
        self.keep_in_area(simd, frame, 0, 0..self.rays.len).len()
    }

    /// Slots are scattered, so the first two loops are kept short: their cache misses overlap.
    #[inline(always)]
    fn gather(&mut self, frame: &Frame, slots: &[u32], all_round: bool) {
        let observers = frame.observers;
        for (eye, &slot) in self.eyes.iter_mut().zip(slots) {
            (eye.slot, eye.optics) = (slot, observers.optics[slot as usize]);
        }
        let (positions, forwards) = (observers.position.reader(), observers.forward.reader());
        for (eye, &slot) in self.eyes.iter_mut().zip(slots) {
            (eye.position, eye.ahead) = (positions(slot as usize), forwards(slot as usize));
        }
        for (eye, look) in self.eyes[..slots.len()].iter_mut().zip(&mut self.looks) {
            eye.planar = u32::from(eye.optics.planar).wrapping_neg();
            eye.ahead.z = f32::from_bits(eye.ahead.z.to_bits() & !eye.planar);
            eye.ahead *= 1.0 / eye.ahead.length();
            eye.scanned = if all_round { Cone::ALL_ROUND } else { eye.optics.cone };
            eye.maybe_close =
                eye.optics.close_radius * eye.optics.close_radius * (1.0 + SQUARE_ERROR);
            look.checks = frame.checks(eye.slot as usize, &eye.optics);
        }
    }

    #[inline(always)]
    fn scan<S: Simd>(&mut self, simd: S, frame: &Frame) -> Scanned {
        apart!(simd, self.scanner.run(simd, frame.targets, &self.eyes, &mut self.rays))
    }

    /// Gives each observer its rays, deciding whatever the scan could not.
    #[inline(always)]
    fn divide<S: Simd>(
        &mut self,
        simd: S,
        frame: &Frame,
        scanned: &Scanned,
        batch: Range<usize>,
        all_round: bool,
    ) {
        let mut start = 0;
        self.in_area.len = 0;
        for number in batch {
            let mut rays = start..scanned.ends[number].max(start);
            start = rays.end;
            let (doubt, first_in_area) = (scanned.has_doubts, self.in_area.len);
            if doubt || !self.eyes[number].optics.is_plain {
                rays = self.keep_in_area(simd, frame, number, rays);
            }
            let (eye, checks) = (&self.eyes[number], self.looks[number].checks);
            if frame.tracks_area || frame.rules == Rules::Classic {
                self.in_area.extend(&self.rays.ids[rays.clone()]);
            }
            if !checks {
                rays.end = rays.start;
            } else if doubt || all_round || eye.optics.close_radius > 0.0 {
                let sampled = !frame.targets.samples.is_empty();
                if sampled {
                    rays = refine::spread_samples(frame, eye, &mut self.rays, rays);
                }
                rays = apart!(
                    simd,
                    refine::keep_in_cone(
                        simd,
                        frame.observers,
                        eye,
                        !sampled,
                        &mut self.rays,
                        rays
                    )
                );
            }
            let look = &mut self.looks[number];
            (look.rays, look.in_area) = (rays, first_in_area..self.in_area.len);
        }
    }

    #[inline(always)]
    fn keep_in_area<S: Simd>(
        &mut self,
        simd: S,
        frame: &Frame,
        number: usize,
        rays: Range<usize>,
    ) -> Range<usize> {
        apart!(simd, {
            let eye = &self.eyes[number];
            let held = self.settler.held(frame, eye.slot as usize);
            refine::keep_in_area(simd, frame.observers, eye, held, &mut self.rays, rays)
        })
    }

    #[inline(always)]
    fn trace<S: Simd>(
        &mut self,
        simd: S,
        frame: &Frame,
        batch: Range<usize>,
        are_neighbours: bool,
    ) {
        self.fans.len = 0;
        for number in batch {
            let look = &mut self.looks[number];
            (look.found, look.tests) = ((0, 0), 0);
            let (first, total) = (look.rays.start as u32, look.rays.len() as u32);
            let fan = |skipped: u32| {
                [first + skipped, total.wrapping_sub(skipped).min(BLOCK as u32), number as u32]
            };
            // Writing the first few whether or not they count spares most observers a branch.
            let count = look.rays.len().div_ceil(BLOCK);
            let room = self.fans.room(count);
            (0..4).for_each(|index| room[index] = fan((index * BLOCK) as u32));
            (4..count).for_each(|index| room[index] = fan((index * BLOCK) as u32));
            self.fans.len += count;
        }

        let (found, mut len) = (self.found.emptied_room(self.fans.len * BLOCK), 0);
        for fans in
            self.fans.chunks(self.fans.len.div_ceil(self.fans.len.div_ceil(FANS).max(1)).max(1))
        {
            self.tracer.clear();
            for &[first, count, number] in fans {
                let eye = &self.eyes[number as usize % BLOCK];
                let viewer = Viewer {
                    id: eye.optics.id,
                    eye: eye.position,
                    blocked_by: eye.optics.blocked_by,
                };
                self.tracer.add(simd, viewer, &self.rays, first as usize, count as usize);
            }
            self.tracer.trace(simd, frame.obstacles, &self.rays, are_neighbours);
            for ((first, clear, tests), &[.., number]) in self.tracer.results().zip(fans) {
                for at in vectors(simd, BLOCK) {
                    let keep = S::mask32s::from_bitmask(
                        simd,
                        u64::from(clear) >> at & low_bits(width::<S>()),
                    );
                    put(words(simd, &self.rays.ids, first + at).compress(keep), found, len);
                    len += count::<S>(keep);
                }
                let look = &mut self.looks[number as usize % BLOCK];
                let count = look.found.1 + clear.count_ones() as usize;
                (look.found, look.tests) = ((len - count, count), look.tests + tests);
            }
        }
    }

    #[inline(always)]
    fn write<S: Simd>(
        &mut self,
        simd: S,
        frame: &Frame,
        last: &[Record; BLOCK],
        batch: Range<usize>,
        lists: &mut Lists,
    ) {
        let mut with_news = 0;
        for number in batch {
            let look = &self.looks[number % BLOCK];
            let has_news = !look.rays.is_empty()
                | !look.in_area.is_empty()
                | last[number % BLOCK].carries_on();
            with_news |= u64::from(has_news) << number;
        }
        self.in_area.room(0);
        let first_entry = lists.entries.len;
        for number in Bits(with_news) {
            let (eye, look) = (&self.eyes[number % BLOCK], &self.looks[number % BLOCK]);
            let findings = Findings {
                checks: look.checks,
                found: (&self.found.data[look.found.0..], look.found.1),
                in_area: (&self.in_area.data[look.in_area.start..], look.in_area.len()),
            };
            self.settler.write_seen(simd, frame, eye.slot as usize, findings, lists);
            lists.open_entry(eye.slot, look.rays.len() as u32, look.tests);
        }
        for (number, entry) in Bits(with_news).zip(first_entry..) {
            let memory = self.eyes[number % BLOCK].optics.memory;
            settle::write_changes(simd, frame, last[number % BLOCK], memory, entry, lists);
        }
    }

    pub(super) fn bytes(&self) -> usize {
        16 * self.rays.ids.len() + self.found.bytes() + self.in_area.bytes() + self.fans.bytes()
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
