//! Which rays of some bundles are blocked.
//!
//! ```text
//! split the bundles into fans of sixteen rays
//! for each bundle that a plan serves: test its walls and its other boxes,          (by_plan)
//!     and then the obstacles that move                                             (loose)
//! take the other fans a batch at a time
//! for the whole batch if its fans are neighbours, or else for each bundle of several rays:
//!     cut the obstacles' trees down to the boxes within the rays' bounds           (shared_cut)
//!     pair those boxes with the fans whose bounds they overlap, then with the rays that meet them
//!     test what is in those boxes
//! take all other rays down the trees from the root                                 (descent)
//! ```
//!
//! Each step is one flat loop. Few of its turns wait for the one before, which matters more than
//! the count of operations does.

mod by_plan;
mod descent;
mod loose;
mod shared_cut;

use std::ops::Range;

use glam::{Vec3, Vec3A};

use self::by_plan::{BUNDLES, ByPlan};
use self::descent::Task;
use self::loose::Loose;
use super::fan::{Fan, Span, Viewer};
use super::posed::Pending;
use super::{Obstacles, Rays};
use crate::buffer::Buffer;
use crate::lanes::*;
use crate::roster::Roster;
use crate::tree::{Bounds, Cut, Cutter, MOST_BOXES};

/// The most fans in a batch. They fit the L1 cache together.
const FANS: usize = 64;

/// Fans that cover less than this share of their common bounds are too far apart to repay a cut.
const SCATTERED: f32 = 0.125;

/// A bundle of this many rays repays a cut of its own.
const RAYS_PER_CUT: usize = 3;

/// A bundle's own cut is a loss if it leaves this many boxes for each fan. For every
/// such loss, [`PATIENCE`] bundles go without one.
const BOXES_PER_FAN: usize = 40;
const PATIENCE: usize = 8;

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
        let outcome = |fan: usize| {
            let first = self.first + (fan * BLOCK) as u32;
            let count = self.end.wrapping_sub(first).min(BLOCK as u32);
            Outcome { bundle: number, first, count, clear: (1 << count) - 1, tests: 0 }
        };
        let (start, fans) = (outcomes.len, self.len().div_ceil(BLOCK));
        let room = outcomes.room(fans);
        // Two in any case, since a branch between one and two would often be mispredicted.
        room[..2].copy_from_slice(&[outcome(0), outcome(1)]);
        (2..fans).for_each(|fan| room[fan] = outcome(std::hint::black_box(fan)));
        outcomes.len += fans;
        start as u32..outcomes.len as u32
    }

    /// The bounds of its eye and of its rays' ends.
    #[inline(always)]
    fn bounds<S: Simd>(&self, simd: S, rays: &Rays) -> Bounds {
        let eye = Triple::splat(simd, self.viewer.eye);
        let (mut min, mut max) = (eye, eye);
        for at in vectors(simd, self.len()) {
            let ends = Triple::load(simd, &rays.ends, self.first as usize + at);
            let ends = ends.only_in(first_lanes(simd, self.len() - at), eye);
            (min, max) = (min.min(ends), max.max(ends));
        }
        Bounds::new(min.reduce_min(), max.reduce_max())
    }
}

/// What became of one fan.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Outcome {
    /// The number of its bundle.
    pub(crate) bundle: u32,
    /// Its part of the rays.
    pub(crate) first: u32,
    pub(crate) count: u32,
    /// A bit for each ray that nothing blocks.
    pub(crate) clear: u32,
    /// How many boxes, leaves and lists were opened for it, for profiles.
    pub(crate) tests: u32,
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
    /// The numbers of the outcomes that are left to the trees.
    unplanned: Buffer<u32>,
    fans: [Fan; FANS],
    /// The number of each fan's outcome.
    homes: [u32; FANS],
    len: usize,
    extents: Extents,
    cutter: Cutter,
    cut: Cut,
    /// The least and the greatest corners of the cut's boxes.
    corners: [[[f32; MOST_BOXES]; 3]; 2],
    /// A box of the cut × 256 + a fan, and once they are known, the rays that meet it × 2¹⁶.
    pairs: Buffer<u32>,
    tasks: Buffer<Task>,
    in_mesh: Pending,
}

/// The least and the greatest x, y and z: a vector for each fan at first, and then one lane.
#[derive(Debug)]
#[repr(align(64))]
struct Extents([[[f32; (FANS + 1) * BLOCK]; 3]; 2]);

impl Extents {
    #[inline(always)]
    fn of(&self, fan: usize) -> Bounds {
        let corner = |[x, y, z]: &[[f32; _]; 3]| Vec3A::new(x[fan], y[fan], z[fan]);
        Bounds::new(corner(&self.0[0]), corner(&self.0[1]))
    }
}

impl Default for Tracer {
    fn default() -> Self {
        Self {
            forced_walls: None,
            outcomes: Buffer::default(),
            by_plan: ByPlan::new(),
            unplanned: Buffer::with_room(4 * FANS),
            loose: None,
            fans: [Fan::EMPTY; FANS],
            homes: [0; FANS],
            len: 0,
            extents: Extents([[[0.0; _]; 3]; 2]),
            cutter: Cutter::default(),
            cut: Cut::default(),
            corners: [[[0.0; _]; 3]; 2],
            pairs: Buffer::with_room(MOST_BOXES * FANS),
            tasks: Buffer::with_room(MOST_BOXES * FANS),
            in_mesh: Buffer::with_room(256),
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
        let lists = self.outcomes.bytes() + self.unplanned.bytes();
        lists + self.by_plan.bytes() + self.pairs.bytes() + self.tasks.bytes()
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
        self.trace_by_plans(simd, job);
        let unplanned = std::mem::take(&mut self.unplanned);
        self.trace_in_trees(simd, job, &unplanned);
        self.unplanned = unplanned;
        if cfg!(tickproof_audit) {
            apart!(simd, self.audit(simd, job));
        }
    }

    /// Adds an outcome's clear rays to the batch, and gives lanes that bound them.
    #[inline(always)]
    fn add_fan<S: Simd>(&mut self, simd: S, job: Job, home: u32) -> [Triple<S>; 2] {
        let Outcome { bundle, first, count, clear, .. } = self.outcomes[home as usize];
        let (fan, viewer) = (&mut self.fans[self.len % FANS], job.bundles[bundle as usize].viewer);
        let extents = fan.fill(simd, viewer, job.rays, first as usize, count as usize);
        (fan.clear, self.homes[self.len % FANS]) = (clear, home);
        self.len += 1;
        extents
    }

    /// Runs the batch's tasks, and empties it into the outcomes.
    #[inline(never)]
    fn finish_fans<S: Simd>(&mut self, simd: S, job: Job) {
        if self.tasks.len > 0 {
            apart!(descend_trees: simd, self.run_tasks(simd, job.world.obstacles, job.rays));
        }
        for (fan, &home) in self.fans[..self.len].iter().zip(&self.homes) {
            let outcome = &mut self.outcomes.data[home as usize];
            // Several fans may stand for one outcome, each among other obstacles.
            (outcome.clear, outcome.tests) = (outcome.clear & fan.clear, outcome.tests + fan.tests);
        }
        self.len = 0;
    }

    /// Traces the clear rays of some outcomes among all obstacles.
    #[inline(never)]
    fn trace_in_trees<S: Simd>(&mut self, simd: S, job: Job, outcomes: &[u32]) {
        for batch in outcomes.chunks(FANS) {
            let (all, covered) = apart!(simd, {
                for (number, &home) in batch.iter().enumerate() {
                    let [min, max] = self.add_fan(simd, job, home);
                    min.put(&mut self.extents.0[0], number * width::<S>());
                    max.put(&mut self.extents.0[1], number * width::<S>());
                }
                self.measure(simd)
            });
            // Targets come in no order, so they share a cut only in a level that is small for their rays.
            let are_targets = self.fans[0].viewer.looks_back;
            let least_cover = all.area() * if are_targets { 1.0 } else { SCATTERED };
            let are_neighbours = covered >= least_cover && {
                self.make_cut(simd, job.world.obstacles, all);
                !(are_targets && self.cut.has_nodes)
            };
            if are_neighbours {
                self.trace_in_cut(simd, job, 0..self.len);
            } else {
                self.trace_apart(simd, job);
            }
            self.finish_fans(simd, job);
        }
    }

    /// Gives each bundle a cut of its own, for as long as those come out small.
    #[inline(always)]
    fn trace_apart<S: Simd>(&mut self, simd: S, job: Job) {
        let (mut fans, mut wait) = (0..0, 0usize);
        while fans.end < self.len {
            let bundle_of = |fan: usize| self.outcomes[self.homes[fan] as usize].bundle;
            let is_its = |&fan: &usize| bundle_of(fan) == bundle_of(fans.end);
            fans = fans.end..fans.end + (fans.end..self.len).take_while(is_its).count();
            wait = wait.saturating_sub(1);
            if self.fans[fans.start].count >= RAYS_PER_CUT && wait == 0 {
                let bounds =
                    fans.clone().fold(Bounds::EMPTY, |all, fan| all.union(self.extents.of(fan)));
                self.make_cut(simd, job.world.obstacles, bounds);
                self.trace_in_cut(simd, job, fans.clone());
                wait = (self.cut.len / (BOXES_PER_FAN * fans.len())) * PATIENCE;
            } else {
                fans.clone().for_each(|fan| self.start_at_root(fan));
            }
        }
    }

    /// Folds each fan's extents into one lane, and gives the bounds of them all, and the sum of
    /// their own bounds' areas.
    #[inline(always)]
    fn measure<S: Simd>(&mut self, simd: S) -> (Bounds, f32) {
        let [min, max] = &mut self.extents.0;
        let mut lanes = width::<S>();
        while lanes > 1 {
            lanes /= 2;
            for at in vectors(simd, self.len * lanes) {
                for axis in 0..3 {
                    let (even, odd) = floats(simd, &min[axis], 2 * at).deinterleave(floats(
                        simd,
                        &min[axis],
                        2 * at + width::<S>(),
                    ));
                    put(even.min(odd), &mut min[axis], at);
                    let (even, odd) = floats(simd, &max[axis], 2 * at).deinterleave(floats(
                        simd,
                        &max[axis],
                        2 * at + width::<S>(),
                    ));
                    put(even.max(odd), &mut max[axis], at);
                }
            }
        }

        let nothing =
            [Triple::splat(simd, Vec3::INFINITY), Triple::splat(simd, Vec3::NEG_INFINITY)];
        let (mut all, mut covered) = (nothing, splat(simd, 0.0));
        for at in vectors(simd, self.len) {
            let used = first_lanes(simd, self.len - at);
            let least = Triple::load(simd, min, at).only_in(used, nothing[0]);
            let greatest = Triple::load(simd, max, at).only_in(used, nothing[1]);
            let size = (greatest - least).max(Triple::splat(simd, Vec3::ZERO));
            covered += size.x.mul_add(size.y, size.z * (size.x + size.y));
            all = [all[0].min(least), all[1].max(greatest)];
        }
        for (number, fan) in self.fans[..self.len].iter_mut().enumerate() {
            fan.set_span(Span::new(fan.viewer.eye.into(), self.extents.of(number)));
        }
        (Bounds::new(all[0].reduce_min(), all[1].reduce_max()), covered.reduce_sum())
    }
}
