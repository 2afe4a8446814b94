//! Traces fans among spheres and capsules that move, which are mostly a crowd's bodies.
//!
//! ```text
//! for each sheaf of up to 32 rays: list its clear ones, and the runs of circles within its bounds
//! pack the circles of those runs that are within those bounds                       (circles)
//! for each sheaf: find the circles that each ray meets as seen from above, less its entities' own
//! a ray that meets an inner circle is blocked; test any other that meets an outer one   (grazes)
//! ```
//!
//! Each ray comes near one or two of the dozens that are about. So the lanes are circles and then
//! pairs, where a fan of rays would leave most of them idle. Each step is taken for many sheaves
//! before the next, since for one alone it would mostly wait on the step before.

use fearless_simd::u32x4;
use glam::{Vec2, Vec3Swizzles};

use super::circles::{Circles, RUNS, Radii};
use super::grazes::Grazes;
use super::{Job, Measured, Outcome};
use crate::lanes::*;
use crate::obstacles::fan::FAN;
use crate::obstacles::part::{ANYONES, ROUND, round_item};
use crate::tree::Bounds;

/// The most rays in a sheaf, which is the bits of a lane.
const SHEAF: usize = 32;

/// The steps are taken once there are so many sheaves, or might be over so many runs with the next.
const MOST_SHEAVES: usize = 32;
const MOST_RUNS: usize = 4 * RUNS;

const MOST_LINES: usize = MOST_SHEAVES * SHEAF;
const MOST_CIRCLES: usize = MOST_RUNS * BLOCK;

/// A circle's number takes the bits below this, and the number of a sheaf those above.
const SHEAF_SHIFT: u32 = 16;

/// How far off a squared distance from a line can be, for each square metre from its start.
const ERROR: f32 = 64.0 * ROUNDING;

/// Underflow may spoil the length of a line that is shorter than this.
const SHORTEST: f32 = 1e-12;

/// Room to trace among bodies in.
#[derive(Debug)]
pub(super) struct Bodies {
    sheaves: [Sheaf; MOST_SHEAVES],
    len: usize,
    lines: Lines,
    near: Near,
    pub(super) grazes: Grazes,
}

/// One half of a fan.
#[derive(Clone, Copy, Debug, Default)]
struct Sheaf {
    bounds: Bounds,
    eye: Vec2,
    /// The item of the viewer's body.
    own_item: u32,
    /// Its outcome × 64 + its first lane.
    first_ray: u32,
    /// Where its lines end, and its circles unless it has no runs.
    lines_end: u32,
    circles_end: u32,
    /// A bit for each ray that meets an inner circle.
    blocked: u32,
}

/// The sheaves' clear rays as seen from above.
#[derive(Debug)]
#[repr(align(64))]
struct Lines {
    directions: [[f32; MOST_LINES + BLOCK]; 2],
    lengths: [f32; MOST_LINES + BLOCK],
    /// The entity at each one's end, and then the item of its body.
    own_items: [u32; MOST_LINES + BLOCK],
    /// Each one's bit in its sheaf.
    bits: [u32; MOST_LINES + BLOCK],
    len: usize,
}

/// The circles near each sheaf.
#[derive(Debug)]
#[repr(align(64))]
struct Near {
    /// The number of each run's first circle, with its sheaf.
    runs: [u32; MOST_RUNS + BLOCK],
    /// Each circle's number, with its sheaf.
    places: [u32; MOST_CIRCLES + BLOCK],
    /// What [`Circles::gather`] gives for them.
    fields: [[u32; MOST_CIRCLES + BLOCK]; 4],
    /// A bit for each ray that meets each.
    met: [u32; MOST_CIRCLES + BLOCK],
    runs_len: usize,
    len: usize,
}

impl Lines {
    /// Gives the directions unit length, and turns the entities into items.
    #[inline(always)]
    fn finish<S: Simd>(&mut self, simd: S) {
        let [xs, ys] = &mut self.directions;
        for at in vectors(simd, MOST_LINES.min(self.len)) {
            let (x, y) = (floats(simd, xs, at), floats(simd, ys, at));
            let length = x.mul_add(x, y * y).sqrt();
            // One that is too short to have a direction gets none, and so is taken as its eye.
            let scale =
                length.simd_gt(SHORTEST).select(splat(simd, 1.0) / length, splat(simd, 0.0));
            put(x * scale, xs, at);
            put(y * scale, ys, at);
            put(length, &mut self.lengths, at);
            let ids = words(simd, &self.own_items, at);
            let items = ids.simd_lt(ANYONES).select(ids | ROUND, S::u32s::splat(simd, 0));
            put(items, &mut self.own_items, at);
        }
    }
}

impl Bodies {
    pub(super) fn new() -> Self {
        Self {
            sheaves: Default::default(),
            len: 0,
            lines: Lines {
                directions: [[0.0; _]; 2],
                lengths: [0.0; _],
                own_items: [0; _],
                bits: [0; _],
                len: 0,
            },
            near: Near {
                runs: [0; _],
                places: [0; _],
                fields: [[0; _]; 4],
                met: [0; _],
                runs_len: 0,
                len: 0,
            },
            grazes: Grazes::new(),
        }
    }

    /// Traces some fans among some circles. Some [`grazes`](Self::grazes) may be left to test.
    #[inline(always)]
    pub(super) fn trace<S: Simd>(
        &mut self,
        simd: S,
        job: Job,
        mut batch: &[Measured],
        circles: &Circles,
        outcomes: &mut [Outcome],
    ) {
        while !batch.is_empty() {
            (self.len, self.lines.len, self.near.runs_len) = (0, 0, 0);
            apart!(simd, {
                while self.len + 2 <= MOST_SHEAVES
                    && self.near.runs_len + 2 * RUNS <= MOST_RUNS
                    && let Some(&(home, bounds)) = batch.split_off_first()
                {
                    self.add_fan(simd, job, (home, bounds), circles, &mut outcomes[home as usize]);
                }
                self.lines.finish(simd);
            });
            apart!(simd, self.pack(simd, circles));
            apart!(simd, self.meet(simd));
            self.settle(simd, job, circles, outcomes);
        }
    }

    #[inline(always)]
    fn add_fan<S: Simd>(
        &mut self,
        simd: S,
        job: Job,
        (home, bounds): Measured,
        circles: &Circles,
        outcome: &mut Outcome,
    ) {
        let Self { sheaves, len, lines, near, .. } = self;
        let viewer = job.bundles[outcome.bundle as usize].viewer;
        let (rays, count) = (job.rays.fan(outcome.first as usize), FAN.min(outcome.count as usize));
        outcome.tests += 1;
        for first in (0..count).step_by(SHEAF) {
            let mut end = lines.len;
            for at in pairs_of_vectors(simd, SHEAF.min(count - first)).flatten() {
                let keep = Keep::of_bits(simd, outcome.clear >> (first + at));
                for axis in 0..2 {
                    let along = floats(simd, rays.ends[axis], first + at) - viewer.eye[axis];
                    put(keep.floats(along), &mut lines.directions[axis], end);
                }
                put(keep.words(words(simd, rays.ids, first + at)), &mut lines.own_items, end);
                put(S::u32s::splat(simd, 1 << at) << keep.numbers(), &mut lines.bits, end);
                end += keep.count();
            }
            lines.len = end;
            let tag = (*len as u32) << SHEAF_SHIFT;
            near.runs_len +=
                circles.runs_within(simd, bounds, tag, &mut near.runs[near.runs_len..]);
            sheaves[*len] = Sheaf {
                bounds,
                eye: viewer.eye.xy(),
                own_item: round_item(viewer.id).unwrap_or(0),
                first_ray: home * FAN as u32 + first as u32,
                lines_end: end as u32,
                ..Sheaf::default()
            };
            *len += 1;
        }
    }

    #[inline(always)]
    fn pack<S: Simd>(&mut self, simd: S, circles: &Circles) {
        let (near, mut len) = (&mut self.near, 0);
        let (runs, mut within) = (&near.runs[..near.runs_len], [0u16; MOST_RUNS]);
        for (&run, within) in runs.iter().zip(&mut within) {
            let (run, bounds) = (run as usize / BLOCK % RUNS, self.sheaves[sheaf_of(run)].bounds);
            *within = circles.within(simd, run, bounds);
        }
        for (&run, &within) in runs.iter().zip(&within) {
            for at in vectors(simd, BLOCK) {
                let keep = Keep::of_bits(simd, u64::from(within) >> at);
                put(keep.numbers() + run + at as u32, &mut near.places, len % MOST_CIRCLES);
                len += keep.count();
            }
            self.sheaves[sheaf_of(run)].circles_end = len as u32;
        }
        near.len = len;
        for at in vectors(simd, MOST_CIRCLES.min(len)) {
            let gathered = circles.gather(simd, &near.places[at..at + width::<S>()]);
            for (field, lanes) in near.fields.iter_mut().zip(gathered) {
                put(lanes.to_bits(), field, at);
            }
        }
    }

    #[inline(always)]
    fn meet<S: Simd>(&mut self, simd: S) {
        let (Near { fields: [x, y, radii, items], met, .. }, lines) = (&mut self.near, &self.lines);
        let (mut first, mut first_line, none) = (0, 0, S::u32s::splat(simd, 0));
        for sheaf in &mut self.sheaves[..self.len] {
            let (end, mut blocked) = (first.max(sheaf.circles_end as usize), none);
            let own_lines = first_line..MOST_LINES.min(sheaf.lines_end as usize);
            for at in vectors(simd, end - first).map(|at| (first + at) % MOST_CIRCLES) {
                let x = words(simd, x, at).bitcast::<S::f32s>() - sheaf.eye.x;
                let y = words(simd, y, at).bitcast::<S::f32s>() - sheaf.eye.y;
                let (radii, items) = (Radii::<S>(words(simd, radii, at)), words(simd, items, at));
                // How much of the squared distance from the eye a line must take off to come within each.
                let squared = x.mul_add(x, y * y);
                let to_meet = squared.mul_sub(1.0 - ERROR, radii.outer());
                let to_block = squared.mul_sub(1.0 + ERROR, radii.inner());
                let is_outside = to_meet.simd_gt(0.0);
                let to_meet = is_outside.select(to_meet, splat(simd, f32::NEG_INFINITY));
                let (mut meeting, mut blocking) = (none, none);
                for line in own_lines.clone() {
                    let along = x.mul_add(lines.directions[0][line], y * lines.directions[1][line]);
                    // As an integer with no sign, a distance behind the eye is the greater, and the
                    // ray then takes nothing off.
                    let nearest: S::f32s =
                        along.to_bits().min(lines.lengths[line].to_bits()).bitcast();
                    let taken = nearest * along.mul_sub(2.0, nearest);
                    let bit = ones::<S>(items.simd_ne(lines.own_items[line])) & lines.bits[line];
                    meeting |= ones::<S>(taken.simd_ge(to_meet)) & bit;
                    blocking |= ones::<S>(taken.simd_gt(to_block)) & bit;
                }
                let counts = first_lanes(simd, end - at) & items.simd_ne(sheaf.own_item);
                let blocking = ones::<S>(counts & is_outside) & blocking;
                put(ones::<S>(counts) & meeting & !blocking, met, at);
                blocked |= blocking;
            }
            (sheaf.blocked, first, first_line) = (union(simd, blocked), end, own_lines.end);
        }
    }

    /// Takes the blocked rays out of their outcomes, and notes the others that met a circle.
    #[inline(always)]
    fn settle<S: Simd>(&mut self, simd: S, job: Job, circles: &Circles, outcomes: &mut [Outcome]) {
        let Self {
            sheaves, near: Near { places, met, fields: [kept, ..], len, .. }, grazes, ..
        } = self;
        for &Sheaf { first_ray, blocked, .. } in &sheaves[..self.len] {
            let ray = first_ray as usize;
            outcomes[ray / FAN].clear &= !(u64::from(blocked) << (ray % FAN));
        }
        // The fields have been used, so one holds the circles that were met, and then those in doubt.
        let mut count = 0;
        for at in vectors(simd, MOST_CIRCLES.min(*len)) {
            let keep =
                Keep::new(simd, words(simd, met, at).simd_ne(0) & first_lanes(simd, *len - at));
            put(keep.numbers() + at as u32, kept, count % MOST_CIRCLES);
            count += keep.count();
        }
        let sheaf = |circle: usize| &sheaves[sheaf_of(places[circle])];
        let mut left = 0;
        for number in 0..MOST_CIRCLES.min(count) {
            let circle = kept[number] as usize % MOST_CIRCLES;
            met[circle] &= !sheaf(circle).blocked;
            kept[left % MOST_CIRCLES] = circle as u32;
            left += usize::from(met[circle] != 0);
        }
        for circle in kept[..left].iter().map(|&circle| circle as usize % MOST_CIRCLES) {
            let slot = circles.slot(places[circle]);
            for lane in Bits(met[circle].into()) {
                grazes.add(simd, job, [sheaf(circle).first_ray + lane as u32, slot], outcomes);
            }
        }
    }
}

#[inline(always)]
fn sheaf_of(place: u32) -> usize {
    (place >> SHEAF_SHIFT) as usize % MOST_SHEAVES
}

/// The bits that any lane has.
#[inline(always)]
fn union<S: Simd>(simd: S, lanes: S::u32s) -> u32 {
    let mut all = u32x4::splat(simd, 0);
    for at in (0..width::<S>()).step_by(4) {
        all |= load::<S, u32x4<S>>(simd, lanes.as_slice(), at);
    }
    all[0] | all[1] | all[2] | all[3]
}
