//! Checks a batch of observers in full, whatever features they use.
//!
//! Each stage is done for the whole batch before the next, so that its loops never wait on the
//! stage before. What only a feature needs is in loops of its own, over those who use it.

use std::ops::Range;

use tickproof_spec::{Id, Rules};

use super::context::Context;
use super::eye::{ENOUGH_RAYS, Eye, Finder, Scanned};
use super::lists::{BATCH, Lists, Work};
use super::optics::Cone;
use super::refine;
use super::seen::{self, Findings, SeenWriter};
use super::seen_ball::SeenBall;
use super::shortcuts::Shortcuts;
use super::sorted::write_sorted;
use super::stopwatch::Stopwatch;
use crate::buffer::Buffer;
use crate::lanes::*;
use crate::obstacles::{Bundle, Rays, Tracer, Viewer};

/// One thread's room to check in.
#[derive(Debug)]
pub(super) struct Checker {
    pub(super) tracer: Tracer,
    pub(super) rays: Rays,
    pub(super) stopwatch: Stopwatch,
    eyes: [Eye; BATCH],
    /// A bit for each observer that checks in this pass, and for each that is not *plain*. For one
    /// that is, the scan decides unless it is in doubt, and the lists hold nothing but what it sees.
    checks: u64,
    featured: u64,
    scanned: Scanned,
    bundles: [Bundle; BATCH],
    looks: [Look; BATCH],
    features: [Features; BATCH],
    writer: SeenWriter,
    /// The ids at the ends of the clear rays.
    found: Buffer<Id>,
    /// The ids in the areas, where they are needed.
    in_area: Buffer<Id>,
}

/// One observer's parts of the checker's buffers.
#[derive(Clone, Debug, Default)]
struct Look {
    rays: Range<u32>,
    found: Range<u32>,
    tests: u32,
}

/// The rest of that, for an observer that is not plain.
#[derive(Clone, Debug, Default)]
struct Features {
    /// Kept only where a lose range has a use for it.
    seen_ball: Option<SeenBall>,
    in_area: Range<usize>,
}

#[inline(always)]
fn wide(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl Look {
    #[inline(always)]
    fn work(&self) -> Work {
        Work { rays: self.rays.end - self.rays.start, tests: self.tests }
    }
}

impl Checker {
    /// On the thin path its first use may come in a steady frame, which must not allocate.
    pub(super) fn new() -> Self {
        let room = || Buffer::with_room(1024);
        Self {
            tracer: Tracer::default(),
            rays: Rays::default(),
            stopwatch: Stopwatch::default(),
            eyes: [Eye::default(); _],
            checks: 0,
            featured: 0,
            scanned: Scanned::NOTHING,
            bundles: [Bundle::default(); _],
            looks: std::array::from_fn(|_| Look::default()),
            features: std::array::from_fn(|_| Features::default()),
            writer: SeenWriter::new(room),
            found: Buffer::with_room(4 * ENOUGH_RAYS),
            in_area: room(),
        }
    }

    /// Writes the lists of a batch of observers.
    #[inline(always)]
    pub(super) fn run<S: Simd>(
        &mut self,
        simd: S,
        pass: &Context,
        finder: &mut impl Finder,
        slots: &[u32],
        lists: &mut Lists,
    ) {
        self.gather(pass, finder, slots, !pass.shortcuts.allow(Shortcuts::CONE_ONLY));
        self.drop_idle_lose_ranges(pass);

        let mut unwritten = low_bits(slots.len());
        let mut wanted = if pass.tracks_area { unwritten } else { self.checks };
        while unwritten != 0 {
            let Self { eyes, rays, scanned, .. } = self;
            apart!(scan_targets: simd, finder.scan(simd, eyes, wanted, rays, scanned));
            let (left, part) =
                (scanned.left, unwritten & low_bits(scanned.left.trailing_zeros() as usize));
            self.finish(simd, pass, part, wanted, lists);
            (unwritten, wanted) = (unwritten & !part, left);
        }
    }

    /// The stages after the scan, for a part of the batch. They are compiled once, for every kind
    /// of finder.
    #[inline(never)]
    fn finish<S: Simd>(
        &mut self,
        simd: S,
        pass: &Context,
        part: u64,
        looked: u64,
        lists: &mut Lists,
    ) {
        apart!(refine_candidates: simd, self.divide(simd, pass, part, looked));
        self.stopwatch.lap(|times| &mut times.broad_phase);
        apart!(stage_rays: simd, self.trace(simd, pass, part));
        self.stopwatch.lap(|times| &mut times.rays);
        apart!(stage_lists: simd, {
            let listed = Bits(part & !self.featured).map(|number| {
                let look = &self.looks[number % BATCH];
                (self.eyes[number % BATCH].pose.slot, look.work(), wide(&look.found))
            });
            write_sorted(simd, pass, listed, (&self.found.data, self.found.len), lists);
        });
        if part & self.featured != 0 {
            apart!(stage_lists: simd, self.write_featured(simd, pass, part & self.featured, lists));
        }
        self.stopwatch.lap(|times| &mut times.lists);
    }

    /// Writes how many targets are in the area of each of a batch of observers, by slot.
    #[inline(always)]
    pub(super) fn count_in_areas<S: Simd>(
        &mut self,
        simd: S,
        pass: &Context,
        finder: &mut impl Finder,
        slots: &[u32],
        counts: &mut [u32],
    ) {
        self.gather(pass, finder, slots, true);
        let mut wanted = low_bits(slots.len());
        while wanted != 0 {
            finder.scan(simd, &self.eyes, wanted, &mut self.rays, &mut self.scanned);
            let (mut start, left) = (0, self.scanned.left);
            for number in Bits(std::mem::replace(&mut wanted, left) & !left) {
                let end = self.scanned.ends[number] as usize;
                let rays = std::mem::replace(&mut start, end)..end;
                counts[slots[number] as usize] =
                    self.keep_in_area(simd, pass, number, rays).len() as u32;
            }
        }
    }

    #[inline(always)]
    fn gather(&mut self, pass: &Context, finder: &impl Finder, slots: &[u32], all_round: bool) {
        let (poses, records) = (finder.poses(), pass.records());
        let (mut checks, mut plain) = (0, 0);
        for (number, (eye, &slot)) in self.eyes.iter_mut().zip(slots).enumerate() {
            let optics = pass.observers.optics.get(slot as usize);
            *eye = Eye { optics: *optics, pose: poses(slot) };
            records(slot as usize).prefetch();
            checks |= u64::from(pass.checks(slot as usize, optics)) << number;
            plain |= u64::from(optics.shortcuts.allow(Shortcuts::PLAIN)) << number;
        }
        if all_round {
            for Eye { optics, .. } in &mut self.eyes[..slots.len()] {
                optics.scanned = Cone::ALL_ROUND.lenience;
                optics.shortcuts = optics.shortcuts.within(pass.shortcuts);
            }
            plain = 0;
        }
        (self.checks, self.featured) = (checks, low_bits(slots.len()) & !(checks & plain));
    }

    /// Drops the lose ranges that can hold nobody in this pass, and starts the balls that will
    /// tell the next pass so.
    #[inline(always)]
    fn drop_idle_lose_ranges(&mut self, pass: &Context) {
        for number in Bits(self.featured) {
            let (Eye { optics, pose }, own) =
                (&mut self.eyes[number % BATCH], &mut self.features[number % BATCH]);
            own.seen_ball = None;
            if optics.shortcuts.allow(Shortcuts::RANGE_DECIDES) {
                continue;
            }
            if optics.shortcuts.allow(Shortcuts::SPHERE) {
                let (checks, last) =
                    (self.checks >> number & 1 == 1, pass.record(pose.slot as usize));
                own.seen_ball = (checks && optics.shortcuts.allow(Shortcuts::SEEN_AT_ENDS))
                    .then_some(SeenBall { eye: pose.position, radius_squared: 0.0 });
                let ball = last.extras().seen_ball;
                if !last.carries_on() || ball.is_within(optics.range, pose.position, pass.drift) {
                    optics.let_go();
                    continue;
                }
            }
            // Its area is tested after the scan in any case, so the scan need raise no doubt.
            optics.surely_in_range = f32::INFINITY;
        }
    }

    /// Gives each observer of a part its rays, deciding whatever the scan could not.
    #[inline(always)]
    fn divide<S: Simd>(&mut self, simd: S, pass: &Context, part: u64, looked: u64) {
        let mut start = 0;
        for number in Bits(part) {
            let end =
                if looked >> number & 1 == 1 { self.scanned.ends[number % BATCH] } else { start };
            self.looks[number % BATCH] = Look { rays: start..end, found: 0..0, tests: 0 };
            start = end;
        }
        // An audit sends every lane on to the filters that are checked against the precise test.
        let doubts = if cfg!(tickproof_audit) { u64::MAX } else { self.scanned.doubts };
        self.in_area.len = 0;
        for number in Bits(part & (self.featured | doubts)).map(|number| number % BATCH) {
            let (mut rays, has_doubts) =
                (wide(&self.looks[number].rays), doubts >> number & 1 == 1);
            let (shortcuts, first_in_area) = (self.eyes[number].optics.shortcuts, self.in_area.len);
            if has_doubts || !shortcuts.allow(Shortcuts::RANGE_DECIDES) {
                rays = self.keep_in_area(simd, pass, number, rays);
            }
            let eye = &self.eyes[number];
            if pass.tracks_area || pass.rules == Rules::Classic {
                self.in_area.extend(&self.rays.ids[rays.clone()]);
            }
            if self.checks >> number & 1 == 0 {
                rays.end = rays.start;
            } else if has_doubts || !shortcuts.allow(Shortcuts::CONE_DECIDES) {
                let sampled = !pass.targets.samples.is_empty();
                if sampled {
                    rays = refine::spread_samples(pass, eye, &mut self.rays, rays);
                }
                rays = apart!(
                    simd,
                    refine::keep_in_cone(simd, pass, eye, !sampled, &mut self.rays, rays)
                );
            }
            self.looks[number].rays = rays.start as u32..rays.end as u32;
            self.features[number].in_area = first_in_area..self.in_area.len;
        }
    }

    #[inline(always)]
    fn keep_in_area<S: Simd>(
        &mut self,
        simd: S,
        pass: &Context,
        number: usize,
        rays: Range<usize>,
    ) -> Range<usize> {
        let eye = &self.eyes[number];
        let held = self.writer.held_blocks(simd, pass, pass.record(eye.pose.slot as usize));
        refine::keep_in_area(simd, pass, eye, held, &mut self.rays, rays)
    }

    /// Finds the ids at the ends of each observer's clear rays.
    #[inline(always)]
    fn trace<S: Simd>(&mut self, simd: S, pass: &Context, part: u64) {
        let (mut numbers, mut len) = ([0u8; BATCH], 0);
        for number in Bits(part).map(|number| number % BATCH) {
            let (Eye { optics, pose }, rays) = (&self.eyes[number], &self.looks[number].rays);
            let viewer = Viewer {
                id: pose.id,
                eye: pose.position,
                blocked_by: optics.blocked_by,
                looks_back: false,
            };
            (self.bundles[len % BATCH], numbers[len % BATCH]) =
                (Bundle::new(viewer, wide(rays)), number as u8);
            len += usize::from(rays.start != rays.end);
        }
        self.tracer.trace(simd, pass.surroundings(), &self.rays, &self.bundles[..len]);

        let (found, mut len) = (self.found.emptied_room(self.rays.len + 2 * BLOCK), 0);
        for fan in self.tracer.outcomes() {
            let (number, first) =
                (usize::from(numbers[fan.bundle as usize % BATCH]) % BATCH, fan.first as usize);
            let ids = self.rays.fan(first).ids;
            // Two blocks in any case, since a branch between one and two would often be mispredicted.
            for start in [0, 2 * BLOCK] {
                for at in vectors(simd, 2 * BLOCK).map(|at| start + at) {
                    let keep = Keep::of_bits(simd, fan.clear >> at);
                    put(keep.words(words(simd, ids, at)), found, len);
                    len += keep.count();
                }
                if fan.count as usize <= 2 * BLOCK {
                    break;
                }
            }
            let look = &mut self.looks[number];
            let count = look.found.end - look.found.start + fan.clear.count_ones();
            (look.found, look.tests) = (len as u32 - count..len as u32, look.tests + fan.tests);
            if self.featured >> number & 1 == 1
                && let Some(ball) = &mut self.features[number].seen_ball
            {
                for at in vectors(simd, fan.count as usize) {
                    ball.include(
                        simd,
                        Triple::load(simd, &self.rays.ends, first + at),
                        fan.clear_lanes(simd, at),
                    );
                }
            }
        }
        self.found.len = len;
    }

    /// Writes the lists of some who are not plain.
    #[inline(always)]
    fn write_featured<S: Simd>(
        &mut self,
        simd: S,
        pass: &Context,
        mut part: u64,
        lists: &mut Lists,
    ) {
        let (first_entry, records) = (lists.entries.len, pass.records());
        for number in Bits(part).map(|number| number % BATCH) {
            let (Eye { optics, pose }, look) = (&self.eyes[number], &self.looks[number]);
            let (Features { seen_ball, in_area }, slot) =
                (&self.features[number], pose.slot as usize);
            if look.rays.is_empty() && in_area.is_empty() && !records(slot).carries_on() {
                part &= !(1 << number);
                continue;
            }
            let checks = self.checks >> number & 1 == 1;
            let findings = Findings {
                checks,
                found: &self.found.data[look.found.start as usize..],
                count: look.found.len(),
                in_area: &self.in_area[in_area.clone()],
            };
            self.writer.write_seen(simd, pass, slot, findings, lists);
            let has_only_seen = checks & pass.shortcuts.allow(Shortcuts::CONE_ONLY);
            if !has_only_seen | seen_ball.is_some() | (optics.memory >= 0.0) {
                lists.optional.open(seen_ball.unwrap_or_default());
            }
            lists.open_entry(pose.slot, look.work());
        }
        for (number, entry) in Bits(part).zip(first_entry..) {
            let Eye { optics, pose } = &self.eyes[number % BATCH];
            seen::write_changes(
                simd,
                pass,
                records(pose.slot as usize),
                optics.memory,
                entry,
                lists,
            );
        }
    }

    pub(super) fn bytes(&self) -> usize {
        16 * self.rays.ids.len() + self.found.bytes() + self.in_area.bytes() + self.tracer.bytes()
    }
}
