//! Which rays of some bundles are blocked.
//!
//! ```text
//! split the bundles into fans of up to 64 rays
//! for each bundle that a plan serves: test its walls and its other boxes         (by_plan)
//! take the other fans down the static tree                                       (descent)
//! trace the rays that are still clear among the obstacles that move              (loose)
//! ```
//!
//! At each step, rays that are too few to share a test go on one by one ([`strays`](super::strays)).

mod bodies;
mod by_plan;
mod circles;
mod descent;
mod grazes;
mod loose;

use std::ops::Range;

use glam::Vec3;

use self::by_plan::{BUNDLES, ByPlan};
use self::descent::Descent;
use self::loose::Loose;
use super::fan::{FAN, Viewer};
use super::{Obstacles, Rays, STRAYS, Stray, Strays, Walker};
use crate::buffer::Buffer;
use crate::lanes::*;
use crate::roster::Roster;
use crate::tree::{Bounds, Cut, Cutter, Link};

/// Fans that cover less than this share of their common bounds are too far apart to repay a cut.
const SCATTERED: f32 = 0.125;

/// How many fans may share a cut.
const NEIGHBOURS: usize = 64;

/// An outcome's number, and the bounds of its eye and its clear rays.
type Measured = (u32, Bounds);

/// All that rays are traced among.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    pub(crate) obstacles: &'a Obstacles,
    /// Everyone who may be at an end of a ray, and so see through a body of their own.
    pub(crate) entities: [&'a Roster; 2],
    /// About how long rays usually are at most.
    pub(crate) reach: f32,
}

/// What one call is to trace.
#[derive(Clone, Copy)]
struct Job<'a> {
    world: Surroundings<'a>,
    rays: &'a Rays,
    bundles: &'a [Bundle],
}

/// Rays from one point.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bundle {
    pub(crate) viewer: Viewer,
    first: u32,
    end: u32,
}

impl Default for Bundle {
    fn default() -> Self {
        Self::new(Viewer::NOBODY, 0..0)
    }
}

impl Bundle {
    #[inline(always)]
    pub(crate) fn new(viewer: Viewer, rays: Range<usize>) -> Self {
        Self { viewer, first: rays.start as u32, end: rays.end as u32 }
    }

    pub(crate) fn rays(&self) -> Range<usize> {
        self.first as usize..self.end as usize
    }

    #[inline(always)]
    fn len(&self) -> usize {
        (self.end - self.first) as usize
    }

    /// Gives its fans their outcomes, with every ray clear, and gives their numbers.
    #[inline(always)]
    fn add_outcomes(&self, number: u32, outcomes: &mut Buffer<Outcome>) -> Range<u32> {
        let (start, mut first) = (outcomes.len as u32, self.first);
        while first < self.end {
            let count = (self.end - first).min(FAN as u32);
            let clear = u64::MAX >> (FAN as u32 - count);
            outcomes.push(Outcome { bundle: number, first, count, clear, tests: 0 });
            first += count;
        }
        start..outcomes.len as u32
    }

    /// The bounds of its eye and of its rays' ends.
    #[inline(always)]
    fn bounds<S: Simd>(&self, simd: S, rays: &Rays) -> Bounds {
        rays.bounds(
            simd,
            self.viewer.eye,
            self.rays(),
            #[inline(always)]
            |at| first_lanes(simd, self.len().wrapping_sub(at)),
        )
    }
}

/// What became of one fan.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Outcome {
    /// A bit for each ray that nothing blocks.
    pub(crate) clear: u64,
    /// The number of its bundle.
    pub(crate) bundle: u32,
    /// Its part of the rays.
    pub(crate) first: u32,
    pub(crate) count: u32,
    /// How many boxes, leaves and lists were opened for it, for profiles.
    pub(crate) tests: u32,
}

impl Outcome {
    /// The clear rays among a vector of them.
    #[inline(always)]
    pub(crate) fn clear_lanes<S: Simd>(&self, simd: S, at: usize) -> S::mask32s {
        mask_of(simd, self.clear >> at)
    }

    /// The bounds of its eye and of its clear rays' ends.
    #[inline(always)]
    fn bounds<S: Simd>(&self, simd: S, job: Job) -> Bounds {
        let (eye, first) = (job.bundles[self.bundle as usize].viewer.eye, self.first as usize);
        job.rays.bounds(
            simd,
            eye,
            first..first + self.count as usize,
            #[inline(always)]
            |at| self.clear_lanes(simd, at),
        )
    }

    /// One of its rays, from the observer to the target.
    #[inline(always)]
    fn ends(&self, job: Job, lane: usize) -> [Vec3; 2] {
        job.bundles[self.bundle as usize].viewer.ends(job.rays.end(self.first as usize + lane))
    }
}

/// Room to trace in.
#[derive(Debug)]
pub(crate) struct Tracer {
    /// Whether a test wants wall lists wherever they apply, or nowhere.
    forced_walls: Option<bool>,
    outcomes: Buffer<Outcome>,
    by_plan: ByPlan,
    /// It is large, so only a world with loose obstacles has one.
    loose: Option<Box<Loose>>,
    /// The numbers of the outcomes that are left to the static tree.
    unplanned: Buffer<u32>,
    cutter: Cutter,
    cut: Cut,
    descent: Descent,
    /// The rays that are to go on as strays, each as its outcome × 64 + its lane.
    waiting: Buffer<u32>,
    batch: [Stray; STRAYS],
    strays: Strays,
}

impl Default for Tracer {
    fn default() -> Self {
        Self {
            forced_walls: None,
            outcomes: Buffer::default(),
            by_plan: ByPlan::new(),
            loose: None,
            unplanned: Buffer::with_room(256),
            cutter: Cutter::default(),
            cut: Cut::default(),
            descent: Descent::new(),
            waiting: Buffer::with_room(1024),
            batch: [Stray::NONE; _],
            strays: Strays::new(),
        }
    }
}

impl Tracer {
    /// One for each fan of the bundles last traced, in their order.
    #[inline(always)]
    pub(crate) fn outcomes(&self) -> &[Outcome] {
        &self.outcomes
    }

    pub(crate) fn bytes(&self) -> usize {
        let lists = self.outcomes.bytes() + self.unplanned.bytes() + self.waiting.bytes();
        let loose = self.loose.as_ref().map_or(0, |loose| loose.bytes());
        lists + loose + self.by_plan.bytes() + self.descent.bytes() + self.strays.bytes()
    }

    pub(crate) fn begin_pass(&mut self, world: Surroundings, forced_walls: Option<bool>) {
        self.forced_walls = forced_walls;
        if world.obstacles.has_loose {
            self.loose.get_or_insert_with(Loose::new);
        }
        self.by_plan.plans.begin_pass(world, BUNDLES);
    }

    /// Finds which of the bundles' rays are clear. It is compiled once for each backend.
    #[inline(never)]
    pub(crate) fn trace<S: Simd>(
        &mut self,
        simd: S,
        world: Surroundings,
        rays: &Rays,
        bundles: &[Bundle],
    ) {
        let (job, expected) = (Job { world, rays, bundles }, self.outcomes.len);
        self.outcomes.reset(expected);
        self.unplanned.reset(expected);
        self.waiting.reset(2 * expected);
        self.trace_by_plans(simd, job);
        if self.unplanned.len > 0 {
            let unplanned = std::mem::take(&mut self.unplanned);
            apart!(simd, self.trace_in_tree(simd, job, Obstacles::STATIC_ROOT, &unplanned));
            self.unplanned = unplanned;
            self.trace_strays(simd, job, Obstacles::STATIC_ROOT);
        }
        if let Some(mut loose) = self.loose.take_if(|_| world.obstacles.has_loose) {
            apart!(moving_obstacles: simd, self.trace_loose(simd, job, &mut loose));
            self.loose = Some(loose);
        }
        if cfg!(tickproof_audit) {
            self.audit(simd, job);
        }
    }

    /// Visits some outcomes in batches, but makes strays of those with under `fewest` clear rays.
    #[inline(always)]
    fn in_batches<S: Simd>(
        &mut self,
        simd: S,
        job: Job,
        (mut homes, fewest): (impl ExactSizeIterator<Item = u32>, u32),
        mut visit: impl FnMut(&mut Self, &[Measured]),
    ) {
        let (mut batch, mut len) = ([(0, Bounds::EMPTY); NEIGHBOURS], 0);
        while let Some(home) = homes.next() {
            let outcome = &self.outcomes[home as usize];
            if outcome.clear.count_ones() < fewest {
                self.add_strays(home);
            } else {
                (batch[len], len) = ((home, outcome.bounds(simd, job)), len + 1);
            }
            if len == NEIGHBOURS || len > 0 && homes.len() == 0 {
                visit(self, &batch[..std::mem::take(&mut len)]);
            }
        }
    }

    /// Makes an outcome's clear rays wait for [`trace_strays`](Self::trace_strays).
    #[inline(always)]
    fn add_strays(&mut self, home: u32) {
        let lanes = Bits(self.outcomes[home as usize].clear);
        lanes.for_each(|lane| self.waiting.push(home * FAN as u32 + lane as u32));
    }

    #[inline(never)]
    fn trace_strays<S: Simd>(&mut self, simd: S, job: Job, root: Link) {
        let outcomes = &mut self.outcomes.data[..];
        apart!(stray_rays: simd, for rays in self.waiting.chunks(STRAYS) {
            let batch = &mut self.batch[..rays.len()];
            for (stray, &ray) in batch.iter_mut().zip(rays) {
                let outcome = &outcomes[ray as usize / FAN];
                let index = outcome.first as usize + ray as usize % FAN;
                let viewer = &job.bundles[outcome.bundle as usize].viewer;
                *stray = Stray::new(viewer, (job.rays.end(index), job.rays.ids[index]), ray);
            }
            self.strays.trace(simd, job.world.obstacles, root, batch);
            for stray in batch {
                let outcome = &mut outcomes[stray.tag as usize / FAN];
                outcome.clear &= !(u64::from(stray.is_blocked) << (stray.tag as usize % FAN));
                outcome.tests += stray.steps;
            }
        });
        self.waiting.len = 0;
    }

    fn audit<S: Simd>(&self, simd: S, Job { world, rays, bundles }: Job) {
        for outcome in self.outcomes.iter() {
            for (lane, ray) in (outcome.first as usize..).take(outcome.count as usize).enumerate() {
                let (viewer, end) =
                    (&bundles[outcome.bundle as usize].viewer, (rays.end(ray), rays.ids[ray]));
                Walker::audit(simd, world.obstacles, viewer, end, outcome.clear >> lane & 1 == 0);
            }
        }
    }
}
