//! Traces the bundles that had a plan among the obstacles that move, which no plan holds.
//!
//! ```text
//! cut the loose tree once for the batch, and find the bounds of each run of sixteen boxes
//! for each bundle: pack the boxes within its bounds into full vectors
//!     for each ray that is still clear: find those that it meets, less its own entity's
//! test the spheres and capsules among those, a ray and a body in each lane
//! ```
//!
//! In a crowd with bodies each ray meets one or two of the dozens that are near. So the lanes are
//! boxes and then pairs, where a fan of rays would leave most of them idle.

use glam::Vec3;
use tickproof_spec::Id;

use super::by_plan::Visit;
use super::{FANS, Job, Tracer};
use crate::lanes::*;
use crate::obstacles::fan::{Fan, Span};
use crate::obstacles::{Form, NOBODY, Obstacles, Rays, round};
use crate::tree::{Bounds, Boxes, Cut, Cutter, Link};

/// The room for boxes: sixty-four runs, which is the bits of a word, and for one bundle as many
/// as it is tested against at a time.
const BOXES: usize = 64 * BLOCK;
const PACKED: usize = 128;

/// Up to this many boxes are taken one by one, with the rays in the lanes.
const FEW_BOXES: usize = 4;

/// The most grazes that wait for their test.
const GRAZES: usize = 256;

/// Room to trace among loose obstacles in.
#[derive(Debug)]
pub(super) struct Loose {
    cutter: Cutter<BOXES>,
    cut: Cut<BOXES>,
    /// An entity that sees through each box of the cut, or else [`NOBODY`].
    whose: [Id; BOXES],
    /// The least and the greatest corners of each run.
    runs: [[[f32; BOXES / BLOCK]; 3]; 2],
    /// The boxes near one bundle. An item is a box's number in the cut, and an owner is `whose`.
    packed: Boxes<{ PACKED + BLOCK }>,
    grazes: Grazes,
}

/// Pairs of a ray and a sphere or a capsule whose box it meets.
#[derive(Debug)]
#[repr(align(64))]
struct Grazes {
    /// The ends of the axis less the eye, and the ray.
    starts: [[f32; GRAZES]; 3],
    ends: [[f32; GRAZES]; 3],
    rays: [[f32; GRAZES]; 3],
    radii: [f32; GRAZES],
    /// The fan × 16 + the ray, and the obstacle's slot.
    pairs: [[u32; 2]; GRAZES],
    len: usize,
}

impl Loose {
    pub(super) fn new() -> Box<Self> {
        let points = [[0.0; GRAZES]; 3];
        let (radii, pairs) = ([0.0; _], [[0; 2]; _]);
        Box::new(Self {
            cutter: Cutter::default(),
            cut: Cut::default(),
            whose: [NOBODY; _],
            runs: [[[0.0; _]; 3]; 2],
            packed: Boxes::EMPTY,
            grazes: Grazes { starts: points, ends: points, rays: points, radii, pairs, len: 0 },
        })
    }

    #[inline(always)]
    fn make_cut<S: Simd>(&mut self, simd: S, world: &Obstacles, bounds: Bounds) {
        world.cut(simd, &mut self.cutter, Obstacles::LOOSE_ROOT, bounds, &mut self.cut);
        let (boxes, len) = (&self.cut.boxes, self.cut.len);
        for (whose, &owner) in self.whose[..len].iter_mut().zip(&boxes.owner) {
            let part = world.parts.get(owner as usize);
            *whose = part.map_or(NOBODY, |it| if it.owner == NOBODY { it.id } else { it.owner });
        }
        for run in 0..len.div_ceil(BLOCK) {
            let mut least = Triple::splat(simd, Vec3::INFINITY);
            let mut greatest = -least;
            for at in vectors(simd, BLOCK.min(len - run * BLOCK)).map(|at| run * BLOCK + at) {
                let (middle, half) = boxes.vector(simd, at);
                (least, greatest) = (least.min(middle - half), greatest.max(middle + half));
            }
            for (corner, found) in
                self.runs.iter_mut().zip([least.reduce_min(), greatest.reduce_max()])
            {
                (0..3).for_each(|axis| corner[axis][run] = found[axis]);
            }
        }
    }

    /// A bit for each run that may be within some bounds.
    #[inline(always)]
    fn runs_within<S: Simd>(&self, simd: S, bounds: Bounds) -> u64 {
        let (runs, mut within) = (self.cut.len.div_ceil(BLOCK).min(BOXES / BLOCK), 0);
        for at in vectors(simd, runs) {
            let (least, greatest) =
                (Triple::load(simd, &self.runs[0], at), Triple::load(simd, &self.runs[1], at));
            within |= bounds.overlaps_corners(simd, least, greatest).to_bitmask() << at;
        }
        within & low_bits(runs)
    }

    /// Packs the boxes within some bounds from as many `runs` as fit, which it takes, and counts them.
    #[inline(always)]
    fn pack<S: Simd>(&mut self, simd: S, runs: &mut Bits, bounds: Bounds, viewer: Id) -> usize {
        let (packed, mut len) = (&mut self.packed, 0);
        while len + BLOCK <= PACKED
            && let Some(run) = runs.next()
        {
            for at in vectors(simd, BLOCK).map(|at| run % (BOXES / BLOCK) * BLOCK + at) {
                let ((middle, half), whose) =
                    (self.cut.boxes.vector(simd, at), words(simd, &self.whose, at));
                let keep = bounds.overlaps_boxes(simd, middle, half)
                    & whose.simd_ne(viewer)
                    & first_lanes(simd, self.cut.len.saturating_sub(at));
                middle.compress(keep).put(&mut packed.middle, len);
                half.compress(keep).put(&mut packed.half, len);
                put((lane_numbers(simd) + at as u32).compress(keep), &mut packed.item, len);
                put(whose.compress(keep), &mut packed.owner, len);
                len += count::<S>(keep);
            }
        }
        len
    }
}

impl Grazes {
    #[inline(always)]
    fn push(&mut self, [start, end, ray]: [Vec3; 3], radius: f32, pair: [u32; 2]) {
        let at = self.len % GRAZES;
        for axis in 0..3 {
            (self.starts[axis][at], self.ends[axis][at]) = (start[axis], end[axis]);
            self.rays[axis][at] = ray[axis];
        }
        (self.radii[at], self.pairs[at], self.len) = (radius, pair, self.len + 1);
    }

    /// Takes the rays that are blocked out of their fans.
    #[inline(always)]
    fn test<S: Simd>(&mut self, simd: S, world: &Obstacles, rays: &Rays, fans: &mut [Fan; FANS]) {
        let len = std::mem::take(&mut self.len).min(GRAZES);
        for at in vectors(simd, len) {
            let axis = [Triple::load(simd, &self.starts, at), Triple::load(simd, &self.ends, at)];
            let directions = Triple::load(simd, &self.rays, at);
            let filtered = round::test(simd, axis, floats(simd, &self.radii, at), directions);
            let precise = |lane: usize| {
                let [ray, slot] = self.pairs[at + lane].map(|number| number as usize);
                let Form::Round(capsule) = &world.parts[slot].form else { return false };
                fans[ray / BLOCK].precisely(rays, ray % BLOCK, &|from, to| capsule.blocks(from, to))
            };
            for lane in Bits(filtered.decide(first_lanes(simd, len - at).to_bitmask(), precise)) {
                let ray = self.pairs[(at + lane) % GRAZES][0] as usize;
                fans[ray / BLOCK % FANS].clear &= !(1 << (ray % BLOCK));
            }
        }
    }
}

impl Tracer {
    #[inline(always)]
    pub(super) fn test_loose<S: Simd>(&mut self, simd: S, job: Job, loose: &mut Loose) {
        let visits = self.by_plan.visits();
        let all = visits.iter().fold(Bounds::EMPTY, |all, visit| all.union(visit.bounds));
        apart!(simd, loose.make_cut(simd, job.world.obstacles, all));
        for number in 0..visits.len() {
            let visit = self.by_plan.visits()[number];
            let viewer = job.bundles[visit.bundle as usize].viewer.id;
            let mut runs = Bits(loose.runs_within(simd, visit.bounds));
            while runs.0 != 0 {
                let len = loose.pack(simd, &mut runs, visit.bounds, viewer);
                if len > 0 {
                    self.meet_packed(simd, job, &visit, loose, len);
                }
            }
        }
        self.finish_loose(simd, job, loose);
    }

    #[inline(always)]
    fn meet_packed<S: Simd>(
        &mut self,
        simd: S,
        job: Job,
        visit: &Visit,
        loose: &mut Loose,
        len: usize,
    ) {
        let span = Span::new(visit.eye, visit.bounds);
        for outcome in visit.fans() {
            if self.outcomes[outcome as usize].clear == 0 {
                continue;
            } else if self.len == FANS {
                self.finish_loose(simd, job, loose);
            }
            let number = self.len % FANS;
            self.add_fan(simd, job, outcome);
            self.fans[number].set_span(span);

            let (fan, eye) = (&self.fans[number], Triple::splat(simd, visit.eye.into()));
            let (met, mut count_met) = (self.pairs.emptied_room(PACKED), 0);
            let packed = &loose.packed;
            for place in 0..if len <= FEW_BOXES { len } else { 0 } {
                let (middle, half) = packed.get(place);
                let rays = fan.meet_box(simd, middle, half) & fan.clear;
                met[count_met] = packed.item[place] << 16 | rays;
                count_met += usize::from(rays != 0);
            }
            for at in vectors(simd, if len <= FEW_BOXES { 0 } else { len.min(PACKED) }) {
                let (boxes, whose) =
                    (packed.relative_to(simd, at, eye), words(simd, &packed.owner, at));
                let rays = fan.meet_strangers(simd, boxes, whose, job.rays);
                let keep = rays.simd_ne(0) & first_lanes(simd, len - at);
                put((words(simd, &packed.item, at) << 16 | rays).compress(keep), met, count_met);
                count_met += count::<S>(keep);
            }
            for place in 0..count_met {
                let pair = self.pairs.data[place];
                let link = loose.cut.boxes.link((pair >> 16) as usize % BOXES);
                self.add_grazes(simd, job, (number, pair & 0xffff), link, &mut loose.grazes);
            }
        }
    }

    /// Any other obstacle becomes a task.
    #[inline(always)]
    fn add_grazes<S: Simd>(
        &mut self,
        simd: S,
        job: Job,
        (number, met): (usize, u32),
        link: Link,
        grazes: &mut Grazes,
    ) {
        let (world, rays) = (job.world.obstacles, job.rays);
        let Some((part, Form::Round(capsule))) =
            world.parts.get(link.owner as usize).map(|it| (it, &it.form))
        else {
            return self.tasks.push([link.item, link.owner, number as u32, met]);
        };
        if grazes.len + BLOCK > GRAZES {
            apart!(test_boxes: simd, grazes.test(simd, world, rays, &mut self.fans));
        }
        let fan = &mut self.fans[number];
        let (start, end) = (capsule.a - fan.viewer.eye, capsule.b - fan.viewer.eye);
        fan.tests += 1;
        for ray in Bits((met & fan.heeds(part)).into()) {
            if !part.belongs_to(rays.ids[fan.first + ray]) {
                let pair = [(number * BLOCK + ray) as u32, link.owner];
                grazes.push([start, end, fan.direction(ray)], capsule.radius, pair);
            }
        }
    }

    #[inline(always)]
    fn finish_loose<S: Simd>(&mut self, simd: S, job: Job, loose: &mut Loose) {
        if self.len > 0 {
            apart!(test_boxes: simd, loose.grazes.test(simd, job.world.obstacles, job.rays, &mut self.fans));
            self.finish_fans(simd, job);
        }
    }
}
