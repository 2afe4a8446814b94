//! Checks a batch of observers in full, whatever features they use.
//!
//! Each stage is done for the whole batch before the next, so that its loops never wait on the
//! stage before.

use std::ops::Range;

use tickproof_spec::{Id, Rules};

use super::context::Context;
use super::eye::{ENOUGH_BLOCKS, Eye, Finder, Scanned, ahead};
use super::lists::{BATCH, Lists, Record, Work};
use super::optics::Cone;
use super::refine;
use super::seen::{self, Findings, SeenWriter, Unsorted};
use super::seen_ball::SeenBall;
use super::shortcuts::Shortcuts;
use super::stopwatch::Stopwatch;
use crate::buffer::Buffer;
use crate::lanes::*;
use crate::obstacles::{Bundle, Rays, Tracer, Viewer};
use crate::tree::Bounds;

/// One thread's room to check in.
#[derive(Debug)]
pub(super) struct Checker {
    /// The slots of the observers to check next.
    pub(super) enlisted: Buffer<u32>,
    pub(super) tracer: Tracer,
    pub(super) rays: Rays,
    pub(super) stopwatch: Stopwatch,
    eyes: [Eye; BATCH],
    looks: [Look; BATCH],
    writer: SeenWriter,
    /// The ids at the ends of the clear rays, unsorted.
    found: Buffer<Id>,
    /// The ids in the areas, unsorted, where they are needed.
    in_area: Buffer<Id>,
}

/// One observer's parts of the checker's buffers.
#[derive(Clone, Debug, Default)]
struct Look {
    checks: bool,
    /// Kept only where a lose range has a use for it.
    seen_ball: Option<SeenBall>,
    rays: Range<usize>,
    in_area: Range<usize>,
    found: Range<usize>,
    tests: u32,
}

impl Checker {
    /// On the thin path its first use may come in a steady frame, which must not allocate.
    pub(super) fn new() -> Self {
        let room = || Buffer::with_room(1024);
        Self {
            enlisted: room(),
            tracer: Tracer::default(),
            rays: Rays::default(),
            stopwatch: Stopwatch::default(),
            eyes: [Eye::default(); BATCH],
            looks: std::array::from_fn(|_| Look::default()),
            writer: SeenWriter::new(room),
            found: Buffer::with_room(ENOUGH_BLOCKS * BLOCK),
            in_area: room(),
        }
    }

    /// Writes the lists of the enlisted observers. `upcoming` are most likely the next.
    #[inline(always)]
    pub(super) fn run_enlisted<S: Simd>(
        &mut self,
        simd: S,
        pass: &Context,
        finder: &mut impl Finder,
        upcoming: &[u32],
        lists: &mut Lists,
    ) {
        let enlisted = std::mem::take(&mut self.enlisted);
        let mut batches = enlisted.chunks(BATCH).peekable();
        while let Some(batch) = batches.next() {
            self.run(simd, pass, finder, batch, batches.peek().unwrap_or(&upcoming), lists);
        }
        self.enlisted = enlisted;
    }

    #[inline(always)]
    fn run<S: Simd>(
        &mut self,
        simd: S,
        pass: &Context,
        finder: &mut impl Finder,
        slots: &[u32],
        next: &[u32],
        lists: &mut Lists,
    ) {
        self.gather(pass, slots, !pass.shortcuts.allow(Shortcuts::CONE_ONLY));
        let mut last = [pass.last_lists[0].record(0); BATCH];
        for (last, &slot) in last.iter_mut().zip(slots) {
            *last = pass.record(slot as usize);
            last.prefetch();
        }
        self.drop_idle_lose_ranges(pass, &last[..slots.len()]);

        let scans = |look: &Look| look.checks || pass.tracks_area;
        finder.cover(simd, || {
            let eyes = self.eyes[..slots.len()].iter().zip(&self.looks);
            let scanning = eyes.filter(|(_, look)| scans(look));
            scanning.fold(Bounds::EMPTY, |all, (eye, _)| all.union(eye.bounds()))
        });

        let mut part = 0..0;
        while part.end < slots.len() {
            part.start = part.end;
            while part.end < slots.len() && finder.planned() < ENOUGH_BLOCKS {
                if scans(&self.looks[part.end]) {
                    finder.plan(simd, &self.eyes[part.end], part.end);
                }
                // Asked for all at once, these would wait for each other.
                if let Some(&slot) = next.get(part.end) {
                    pass.observers.prefetch(slot as usize);
                }
                part.end += 1;
            }
            let scanned = apart!(scan_targets: simd, finder.scan(simd, &self.eyes, &mut self.rays));
            self.finish(simd, pass, &scanned, &last, part.clone(), lists);
        }
    }

    /// The stages after the scan. They are compiled once, for every kind of finder.
    #[inline(never)]
    fn finish<S: Simd>(
        &mut self,
        simd: S,
        pass: &Context,
        scanned: &Scanned,
        last: &[Record; BATCH],
        part: Range<usize>,
        lists: &mut Lists,
    ) {
        let with_news =
            apart!(refine_candidates: simd, self.divide(simd, pass, scanned, last, part.clone()));
        self.stopwatch.lap(|times| &mut times.broad_phase);
        apart!(stage_rays: simd, self.trace(simd, pass, part.clone()));
        self.stopwatch.lap(|times| &mut times.rays);
        apart!(stage_lists: simd, self.write(simd, pass, last, with_news, lists));
        self.stopwatch.lap(|times| &mut times.lists);
    }

    /// How many targets are in an observer's area.
    #[inline(always)]
    pub(super) fn count_in_area<S: Simd>(
        &mut self,
        simd: S,
        pass: &Context,
        finder: &mut impl Finder,
        slot: usize,
    ) -> usize {
        self.gather(pass, &[slot as u32], true);
        finder.plan(simd, &self.eyes[0], 0);
        finder.scan(simd, &self.eyes, &mut self.rays);
        self.keep_in_area(simd, pass, 0, pass.record(slot), 0..self.rays.len).len()
    }

    /// Slots are scattered, so the first two loops are kept short: their cache misses overlap.
    #[inline(always)]
    fn gather(&mut self, pass: &Context, slots: &[u32], all_round: bool) {
        let observers = pass.observers;
        let (ids, optics) = (observers.roster.ids(), observers.optics.reader());
        for (eye, &slot) in self.eyes.iter_mut().zip(slots) {
            (eye.slot, eye.id, eye.optics) = (slot, ids[slot as usize], *optics(slot as usize));
        }
        let (positions, forwards) = (observers.position.reader(), observers.forward.reader());
        for (eye, &slot) in self.eyes.iter_mut().zip(slots) {
            (eye.position, eye.ahead) = (positions(slot as usize), forwards(slot as usize));
        }
        for (eye, look) in self.eyes[..slots.len()].iter_mut().zip(&mut self.looks) {
            eye.ahead = ahead(eye.ahead, eye.optics.height_bits);
            eye.scanned = if all_round { Cone::ALL_ROUND } else { eye.optics.cone };
            eye.optics.shortcuts = eye.optics.shortcuts.within(pass.shortcuts);
            look.checks = pass.checks(eye.slot as usize, &eye.optics);
        }
    }

    /// Drops the lose ranges that can hold nobody in this pass, and starts the balls that will
    /// tell the next pass so.
    #[inline(always)]
    fn drop_idle_lose_ranges(&mut self, pass: &Context, last: &[Record]) {
        for ((eye, look), last) in self.eyes.iter_mut().zip(&mut self.looks).zip(last) {
            let (optics, position) = (&mut eye.optics, eye.position);
            look.seen_ball = None;
            if optics.shortcuts.allow(Shortcuts::RANGE_DECIDES) {
                continue;
            }
            if optics.shortcuts.allow(Shortcuts::SPHERE) {
                look.seen_ball = (look.checks && optics.shortcuts.allow(Shortcuts::SEEN_AT_ENDS))
                    .then_some(SeenBall { eye: position, radius_squared: 0.0 });
                let ball = last.extras().seen_ball;
                if !last.carries_on() || ball.is_within(optics.range, position, pass.drift) {
                    optics.let_go();
                    continue;
                }
            }
            // Its area is tested after the scan in any case, so the scan need raise no doubt.
            optics.surely_in_range = f32::INFINITY;
        }
    }

    /// Gives each observer its rays, deciding whatever the scan could not, and gives a bit for
    /// each one that needs lists.
    #[inline(always)]
    fn divide<S: Simd>(
        &mut self,
        simd: S,
        pass: &Context,
        scanned: &Scanned,
        last: &[Record; BATCH],
        part: Range<usize>,
    ) -> u64 {
        // An audit sends every lane on to the filters that are checked against the precise test.
        let doubt = scanned.has_doubts || cfg!(tickproof_audit);
        let (mut start, mut with_news) = (0, 0);
        self.in_area.len = 0;
        for number in part {
            let mut rays = start..scanned.ends[number].max(start);
            start = rays.end;
            let (shortcuts, first_in_area) = (self.eyes[number].optics.shortcuts, self.in_area.len);
            if doubt || !shortcuts.allow(Shortcuts::RANGE_DECIDES) {
                rays = self.keep_in_area(simd, pass, number, last[number], rays);
            }
            let (eye, checks) = (&self.eyes[number], self.looks[number].checks);
            if pass.tracks_area || pass.rules == Rules::Classic {
                self.in_area.extend(&self.rays.ids[rays.clone()]);
            }
            if !checks {
                rays.end = rays.start;
            } else if doubt || !shortcuts.allow(Shortcuts::CONE_DECIDES) {
                let sampled = !pass.targets.samples.is_empty();
                if sampled {
                    rays = refine::spread_samples(pass, eye, &mut self.rays, rays);
                }
                rays = apart!(
                    simd,
                    refine::keep_in_cone(simd, pass, eye, !sampled, &mut self.rays, rays)
                );
            }
            let look = &mut self.looks[number];
            (look.rays, look.in_area) = (rays, first_in_area..self.in_area.len);
            let has_news =
                !look.rays.is_empty() | !look.in_area.is_empty() | last[number].carries_on();
            with_news |= u64::from(has_news) << number;
        }
        with_news
    }

    #[inline(always)]
    fn keep_in_area<S: Simd>(
        &mut self,
        simd: S,
        pass: &Context,
        number: usize,
        last: Record,
        rays: Range<usize>,
    ) -> Range<usize> {
        let (eye, held) = (&self.eyes[number], self.writer.held_blocks(simd, pass, last));
        refine::keep_in_area(simd, pass, eye, held, &mut self.rays, rays)
    }

    /// Finds the ids at the ends of each observer's clear rays.
    #[inline(always)]
    fn trace<S: Simd>(&mut self, simd: S, pass: &Context, part: Range<usize>) {
        let (mut bundles, mut numbers, mut len) = ([Bundle::default(); BATCH], [0; BATCH], 0);
        for number in part {
            let (eye, look) = (&self.eyes[number], &mut self.looks[number]);
            let (id, blocked_by) = (eye.id, eye.optics.blocked_by);
            let viewer = Viewer { id, eye: eye.position, blocked_by, looks_back: false };
            bundles[len % BATCH] = Bundle::new(viewer, look.rays.clone());
            numbers[len % BATCH] = number;
            len += usize::from(!look.rays.is_empty());
            (look.found, look.tests) = (0..0, 0);
        }
        self.tracer.trace(simd, pass.surroundings(), &self.rays, &bundles[..len]);

        let fans = self.tracer.outcomes();
        let (found, mut len) = (self.found.emptied_room(self.rays.len + BLOCK), 0);
        for fan in fans {
            let (look, first) =
                (&mut self.looks[numbers[fan.bundle as usize % BATCH] % BATCH], fan.first as usize);
            // Two blocks in any case, since a branch between one and two would often be mispredicted.
            for at in vectors(simd, (fan.count as usize).max(2 * BLOCK)) {
                let keep = fan.clear_lanes(simd, at);
                put(words(simd, &self.rays.ids, first + at).compress(keep), found, len);
                len += count::<S>(keep);
                if let Some(ball) = &mut look.seen_ball {
                    ball.include(simd, Triple::load(simd, &self.rays.ends, first + at), keep);
                }
            }
            let count = look.found.end - look.found.start + fan.clear.count_ones() as usize;
            (look.found, look.tests) = (len - count..len, look.tests + fan.tests);
        }
    }

    #[inline(always)]
    fn write<S: Simd>(
        &mut self,
        simd: S,
        pass: &Context,
        last: &[Record; BATCH],
        with_news: u64,
        lists: &mut Lists,
    ) {
        self.in_area.room(0);
        let first_entry = lists.entries.len;
        for number in Bits(with_news) {
            let (eye, look) = (&self.eyes[number % BATCH], &self.looks[number % BATCH]);
            let findings = Findings {
                checks: look.checks,
                found: Unsorted::new(&self.found, &look.found),
                in_area: Unsorted::new(&self.in_area, &look.in_area),
            };
            self.writer.write_seen(simd, pass, eye.slot as usize, findings, lists);
            let work = Work { rays: look.rays.len() as u32, tests: look.tests };
            let has_only_seen = look.checks & pass.shortcuts.allow(Shortcuts::CONE_ONLY);
            if !has_only_seen | look.seen_ball.is_some() | (eye.optics.memory >= 0.0) {
                lists.open_extras(look.seen_ball.unwrap_or_default());
            }
            lists.open_entry(eye.slot, work);
        }
        for (number, entry) in Bits(with_news).zip(first_entry..) {
            let memory = self.eyes[number % BATCH].optics.memory;
            seen::write_changes(simd, pass, last[number % BATCH], memory, entry, lists);
        }
    }

    pub(super) fn bytes(&self) -> usize {
        let lists = self.enlisted.bytes() + self.found.bytes() + self.in_area.bytes();
        16 * self.rays.ids.len() + lists + self.tracer.bytes()
    }
}
