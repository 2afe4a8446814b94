//! Traces bundles against [plans](crate::obstacles::walls), and leaves the rest to the trees.

use std::ops::Range;

use glam::Vec3A;
use tickproof_spec::Layers;

use super::{Bundle, Job, Outcome, SCATTERED, Surroundings, Tracer};
use crate::buffer::Buffer;
use crate::lanes::*;
use crate::obstacles::fan::FAN;
use crate::obstacles::walls::{
    Brief, EYES, MOST_GROUPS, MOST_SIGHTINGS, Near, Plan, Plans, Standpoint, VECTORS,
};
use crate::tree::{Bounds, Link, MOST_BOXES, invert};

/// A target with fewer rays than this does not repay the loading of a plan.
const FEWEST_RAYS: usize = 3;

/// Where plans keep on not paying, up to so many batches go by between tries.
const MOST_PATIENCE: u32 = 15;

/// A plan is no quicker than the tree if it has more other boxes than this for each box of walls.
/// A tile's must have fewer, since its bundles cannot share them as a cut.
const BOXES_PER_WALLED: usize = 6;
const BOXES_PER_WALLED_IN_A_TILE: usize = 2;

/// How many bundles go through each step together.
pub(super) const BUNDLES: usize = EYES;

/// A box's place in a plan takes the bits below this, and the number of its visit those above.
const VISIT_SHIFT: u32 = 16;

/// Room to trace by plans in.
#[derive(Debug)]
pub(super) struct ByPlan {
    pub(super) plans: Plans,
    visits: [Visit; BUNDLES],
    len: usize,
    /// How many more batches of neighbours go without a plan, and how many will after the next loss.
    wait: u32,
    patience: u32,
    /// Whether the visits have one plan, whose other boxes outnumber its groups and so are in the cut.
    shares_boxes: bool,
    /// Each visit's sightings of groups of walls, and its other boxes.
    sightings: Buffer<u32>,
    boxes: Buffer<u32>,
    standpoints: [Standpoint; BUNDLES],
    near: Near,
}

/// A bundle, and the plan that serves it.
#[derive(Clone, Copy, Debug, Default)]
struct Visit {
    bounds: Bounds,
    eye: Vec3A,
    plan: Plan,
    is_cold: bool,
    bundle: u32,
    /// Where its outcomes start and end.
    fans: [u32; 2],
    /// Where its sightings start and end.
    sightings: [u16; 2],
}

impl Visit {
    #[inline(always)]
    fn fans(&self) -> Range<u32> {
        self.fans[0]..self.fans[1]
    }

    #[inline(always)]
    fn outcomes(&self) -> Range<usize> {
        self.fans[0] as usize..self.fans[1] as usize
    }

    #[inline(always)]
    fn sightings(&self) -> Range<usize> {
        self.sightings[0].into()..self.sightings[1].into()
    }
}

/// Sorts bundles by how many vectors their rays take, so that the CPU can foresee the loops over those.
#[derive(Default)]
struct Sizes {
    /// A bit for each bundle, and the two bits of its class.
    all: u64,
    low: u64,
    high: u64,
}

impl Sizes {
    #[inline(always)]
    fn add(&mut self, bundle: usize, vectors: usize) {
        let class = (vectors.min(VECTORS) % VECTORS) as u64;
        self.all |= 1 << bundle;
        self.low |= (class & 1) << bundle;
        self.high |= (class >> 1) << bundle;
    }

    #[inline(always)]
    fn classes(self) -> [u64; VECTORS] {
        let Self { all, low, high } = self;
        [low & !high, high & !low, high & low, all & !(high | low)]
    }
}

impl ByPlan {
    pub(super) fn new() -> Self {
        Self {
            plans: Plans::default(),
            visits: [Visit::default(); BUNDLES],
            len: 0,
            wait: 0,
            patience: 0,
            shares_boxes: false,
            sightings: Buffer::with_room(2048),
            boxes: Buffer::with_room(2048),
            near: Near::NONE,
            standpoints: [Standpoint::default(); _],
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.plans.bytes() + self.sightings.bytes() + self.boxes.bytes()
    }

    #[inline(always)]
    fn waits(&mut self) -> bool {
        let waits = self.wait > 0;
        self.wait -= u32::from(waits);
        waits
    }

    #[inline(always)]
    fn cull<S: Simd>(&mut self, simd: S) {
        let Self { plans, visits, len, sightings, boxes, standpoints, .. } = self;
        let view = plans.reader();
        (sightings.len, boxes.len) = (0, 0);
        for ((visit, standpoint), number) in visits[..*len].iter_mut().zip(standpoints).zip(0..) {
            let (plan, first) = (view(visit.plan), sightings.len);
            *standpoint = Standpoint::new(plan, visit.eye, visit.bounds);
            sightings.len +=
                plan.groups_within(simd, visit.bounds, number, sightings.room(MOST_GROUPS));
            visit.sightings = [first as u16, sightings.len as u16];
            if visit.is_cold {
                plans.prefetch(&sightings[first..]);
            }
            if !self.shares_boxes {
                let room = boxes.room(MOST_BOXES);
                boxes.len += plan.boxes_within(simd, visit.bounds, number << VISIT_SHIFT, room);
            }
        }
        // The last fills up its vector.
        let last = S::u32s::splat(simd, sightings.last().copied().unwrap_or(0));
        put(last, sightings.room(0), 0);
    }
}

impl Tracer {
    /// Gives the bundles their fans' outcomes. The fans that are left go to `unplanned`.
    #[inline(always)]
    pub(super) fn trace_by_plans<S: Simd>(&mut self, simd: S, job: Job) {
        for first in (0..job.bundles.len()).step_by(BUNDLES) {
            let first_fan = self.outcomes.len as u32;
            apart!(find_plans: simd, self.find_plans(simd, job, first));
            if self.by_plan.len == 0 {
                continue;
            }
            apart!(cull_walls: simd, self.by_plan.cull(simd));
            apart!(test_walls: simd, self.test_walls(simd, job));
            if self.by_plan.shares_boxes {
                apart!(other_boxes: simd, self.trace_shared_boxes(simd, job, first_fan));
            } else if self.by_plan.boxes.len > 0 {
                apart!(other_boxes: simd, self.test_other_boxes(simd, job));
            }
        }
    }

    /// Makes visits of the bundles from `first` on.
    #[inline(always)]
    fn find_plans<S: Simd>(&mut self, simd: S, job: Job, first: usize) {
        let bundles = &job.bundles[first..job.bundles.len().min(first + BUNDLES)];
        let (by_plan, is_forced) = (&mut self.by_plan, self.forced_walls == Some(true));
        let are_targets = bundles[0].viewer.looks_back;
        let fewest = match self.forced_walls {
            None if are_targets => FEWEST_RAYS,
            None if by_plan.waits() => usize::MAX,
            Some(false) => usize::MAX,
            None | Some(true) => 0,
        };
        let (mut starts, mut sizes) = ([self.outcomes.len as u32; BUNDLES + 1], Sizes::default());
        for (bundle, at) in bundles.iter().zip(0..BUNDLES) {
            let fans = bundle.add_outcomes((first + at) as u32, &mut self.outcomes);
            starts[at + 1] = fans.end;
            match bundle.len() {
                rays if rays < fewest => fans.for_each(|fan| self.unplanned.push(fan)),
                rays => sizes.add(at, rays.div_ceil(width::<S>())),
            }
        }
        let (mut len, mut all, mut covered, mut blocked_by) = (0, Bounds::EMPTY, 0.0, u32::MAX);
        for alike in sizes.classes() {
            for at in Bits(alike).map(|at| at % BUNDLES) {
                let (visit, bundle) = (&mut by_plan.visits[len % BUNDLES], &bundles[at]);
                (visit.bounds, visit.eye) =
                    (bundle.bounds(simd, job.rays), bundle.viewer.eye.into());
                (visit.bundle, visit.fans) = ((first + at) as u32, [starts[at], starts[at + 1]]);
                (blocked_by, len) = (blocked_by & bundle.viewer.blocked_by.bits(), len + 1);
            }
        }
        for &Visit { bounds, .. } in &by_plan.visits[..len] {
            (all, covered) = (all.union(bounds), covered + bounds.area());
        }
        (by_plan.len, by_plan.shares_boxes) = (len, false);
        if len > 0 {
            let Surroundings { entities, reach, .. } = job.world;
            let blocked_by = Layers::from_bits(blocked_by);
            let is_shared = !are_targets && covered >= SCATTERED * all.area();
            let most = if is_shared { BOXES_PER_WALLED } else { BOXES_PER_WALLED_IN_A_TILE };
            let boxes_per_walled = (!is_forced).then_some(most);
            let brief = Brief { bounds: all, blocked_by, reach, entities, boxes_per_walled };
            // A test's ring stays small, so that it is gone round.
            by_plan.plans.make_room(!is_forced);
            match is_shared {
                true => self.share_a_plan(simd, job, &brief),
                false => apart!(simd, self.look_plans_up(simd, job, &brief)),
            }
        }
    }

    #[inline(always)]
    fn share_a_plan<S: Simd>(&mut self, simd: S, job: Job, brief: &Brief) {
        let (by_plan, room) = (&mut self.by_plan, (&mut self.cutter, &mut self.cut));
        let drawn = by_plan.plans.draw_up(simd, job.world.obstacles, brief, room);
        let visits = &mut by_plan.visits[..by_plan.len];
        if let Some(plan) = drawn {
            visits.iter_mut().for_each(|visit| (visit.plan, visit.is_cold) = (plan, false));
            let plan = by_plan.plans.reader()(plan);
            let places = by_plan.boxes.emptied_room(MOST_BOXES);
            let count = plan.boxes_within(simd, brief.bounds, 0, places);
            (by_plan.patience, by_plan.shares_boxes) = (0, count > plan.groups());
            if by_plan.shares_boxes {
                plan.fill_cut(simd, places[..count].iter().copied(), &mut self.cut);
            }
        } else {
            visits.iter().flat_map(Visit::fans).for_each(|fan| self.unplanned.push(fan));
            (by_plan.len, by_plan.wait) = (0, by_plan.patience);
            by_plan.patience = MOST_PATIENCE.min(2 * by_plan.patience + 1);
        }
    }

    /// Keeps the visits whose tiles have a plan for them, or are given one.
    #[inline(always)]
    fn look_plans_up<S: Simd>(&mut self, simd: S, job: Job, brief: &Brief) {
        let ByPlan { plans, visits, len, .. } = &mut self.by_plan;
        let mut tiles = [Default::default(); BUNDLES];
        for (tile, visit) in tiles.iter_mut().zip(&visits[..*len]) {
            *tile = plans.locate(visit.eye);
        }
        for (number, &tile) in tiles[..std::mem::take(len)].iter().enumerate() {
            let visit = visits[number];
            let bundle @ Bundle { viewer, .. } = job.bundles[visit.bundle as usize];
            let mut found = plans.find(tile, &viewer, visit.bounds);
            if found.is_none()
                && (plans.miss(tile, bundle.len()) || self.forced_walls.is_some())
                && plans.has_room()
            {
                let wanted =
                    Brief { bounds: visit.bounds, blocked_by: viewer.blocked_by, ..*brief };
                let room = (&mut self.cutter, &mut self.cut);
                plans.renew(simd, job.world.obstacles, (tile, viewer.eye, &wanted), room);
                found = plans.find(tile, &viewer, visit.bounds);
            }
            let Some((plan, is_cold)) = found else {
                visit.fans().for_each(|fan| self.unplanned.push(fan));
                continue;
            };
            if is_cold {
                plans.reader()(plan).prefetch_bounds();
            }
            visits[*len] = Visit { plan, is_cold, ..visit };
            *len += 1;
        }
    }

    #[inline(always)]
    fn test_walls<S: Simd>(&mut self, simd: S, Job { rays, .. }: Job) {
        let ByPlan { plans, visits, len, sightings, near, standpoints, .. } = &mut self.by_plan;
        let (outcomes, mut taken, mut unsided) = (&mut self.outcomes.data[..], 0..0, 0);
        for (number, (visit, &standpoint)) in visits[..*len].iter().zip(&*standpoints).enumerate() {
            let own = visit.sightings();
            if own.end > taken.end {
                taken = own.start..sightings.len.min(own.start + MOST_SIGHTINGS);
                let some = (&sightings.data[taken.start..], taken.len());
                unsided = apart!(simd, near.take(simd, (plans, standpoints), some));
            }
            if unsided >> number & 1 == 1 || own.len() > MOST_SIGHTINGS {
                visit.fans().for_each(|fan| self.unplanned.push(fan));
                continue;
            }
            for fan in visit.fans() {
                let outcome = &mut outcomes[fan as usize];
                let (first, count, mut maybe) = (outcome.first as usize, outcome.count as usize, 0);
                for at in
                    (0..FAN).step_by(VECTORS * width::<S>()).take_while(|&at| at == 0 || at < count)
                {
                    let own = own.start - taken.start..own.end - taken.start;
                    let filtered = near.test(simd, (standpoint, own), rays, first + at, count - at);
                    (outcome.clear, maybe) =
                        (outcome.clear & !(filtered.sure << at), maybe | filtered.maybe << at);
                }
                outcome.tests = 1;
                if outcome.clear & maybe != 0 {
                    self.unplanned.push(fan);
                }
            }
        }
    }

    /// Traces the rays that the walls have left among the boxes that all the visits share.
    #[inline(always)]
    fn trace_shared_boxes<S: Simd>(&mut self, simd: S, job: Job, first_fan: u32) {
        let homes = first_fan..self.outcomes.len as u32;
        self.in_batches(simd, job, (homes, 1), |tracer, batch| {
            tracer.trace_in_cut(simd, job, batch)
        });
    }

    /// Traces each visit's fans among the boxes that are near it.
    #[inline(always)]
    fn test_other_boxes<S: Simd>(&mut self, simd: S, job: Job) {
        let (mut boxes, mut left) = (std::mem::take(&mut self.by_plan.boxes), 0);
        let (view, visits) = (self.by_plan.plans.reader(), &self.by_plan.visits);
        for number in 0..boxes.len {
            let (tagged, outcomes) = (boxes[number], &mut self.outcomes.data);
            let visit = &visits[(tagged >> VISIT_SHIFT) as usize % BUNDLES];
            let link = view(visit.plan).link(tagged % (1 << VISIT_SHIFT));
            let is_done = test_upright(simd, job, link, &mut outcomes[visit.outcomes()]);
            (boxes.data[left], left) = (tagged, left + usize::from(!is_done));
        }
        drop(view);
        for of_one in boxes[..left].chunk_by(|a, b| a >> VISIT_SHIFT == b >> VISIT_SHIFT) {
            let visit = self.by_plan.visits[(of_one[0] >> VISIT_SHIFT) as usize % BUNDLES];
            let plan = self.by_plan.plans.reader()(visit.plan);
            let places = of_one.iter().map(|place| place % (1 << VISIT_SHIFT));
            plan.fill_cut(simd, places, &mut self.cut);
            for home in visit.fans() {
                let outcome = &self.outcomes[home as usize];
                if outcome.clear != 0 {
                    self.trace_in_cut(simd, job, &[(home, outcome.bounds(simd, job))]);
                }
            }
        }
        self.by_plan.boxes = boxes;
    }
}

/// A short way for a low wall or a crate. It says whether it could decide all of one bundle's fans.
#[inline(always)]
fn test_upright<S: Simd>(simd: S, job: Job, link: Link, outcomes: &mut [Outcome]) -> bool {
    let part = &job.world.obstacles.parts[link.owner as usize];
    let Some(&upright) = part.upright(link) else { return false };
    for outcome in outcomes {
        let (viewer, rays) =
            (job.bundles[outcome.bundle as usize].viewer, job.rays.fan(outcome.first as usize));
        let count = FAN.min(outcome.count as usize);
        let filtered = part.test_upright(
            simd,
            (upright, &viewer),
            vectors(simd, count),
            #[inline(always)]
            |at| {
                let directions =
                    Triple::load(simd, &rays.ends, at) - Triple::splat(simd, viewer.eye);
                (directions, invert(simd, directions).0.z, words(simd, rays.ids, at))
            },
        );
        (outcome.clear, outcome.tests) = (outcome.clear & !filtered.sure, outcome.tests + 1);
        if filtered.maybe & outcome.clear != 0 {
            return false;
        }
    }
    true
}
