//! Traces the rays that are still clear among the obstacles that move.
//!
//! ```text
//! cut the loose tree for a batch of neighbours, or for each fan if they are scattered
//! for each fan:
//!     pack the spheres and capsules within its bounds into full vectors
//!     for each ray: note those that it comes near as seen from above, less its entities' own
//!     trace it among the cut's other boxes as in any tree
//! test the pairs that were noted, a ray and a body in each lane
//! ```
//!
//! In a crowd with bodies each ray comes near one or two of the dozens that are about. So the lanes
//! are boxes and then pairs, where a fan of rays would leave most of them idle.

use crate::prefetch::prefetch_at;
use glam::{Vec3, Vec3A};
use tickproof_spec::Id;

use super::descent::{FEWEST_RAYS, Measured};
use super::{Job, Outcome, SCATTERED, Tracer};
use crate::buffer::Buffer;
use crate::lanes::*;
use crate::obstacles::fan::FAN;
use crate::obstacles::{ANYONES, Form, Obstacles, ROUND, Rays, round, round_item};
use crate::tree::{Bounds, Cut, Cutter, MOST_BOXES};

/// The room for boxes: sixty-four runs, which is the bits of a word, and for one fan as many
/// as it is tested against at a time.
const BOXES: usize = 64 * BLOCK;
const PACKED: usize = 64;

/// How many fans may share a cut.
const NEIGHBOURS: usize = 64;

/// So many pairs are noted before they are tested.
const GRAZES: usize = 256;

/// Underflow may spoil the length of a line that is shorter than this.
const SHORTEST: f32 = 1e-12;

/// Room to trace among loose obstacles in.
#[derive(Debug)]
pub(super) struct Loose {
    cutter: Cutter<BOXES>,
    cut: Cut<BOXES>,
    /// The least and the greatest corners of each run of sixteen boxes.
    runs: [[[f32; BOXES / BLOCK]; 3]; 2],
    packed: Packed,
    lines: Lines,
    /// The ray of each pair, as its outcome × 64 + its lane, and the obstacle's slot.
    grazes: [Buffer<u32>; 2],
}

/// Circles about the spheres and capsules near one fan, as seen from above and from its eye.
#[derive(Debug)]
#[repr(align(64))]
struct Packed {
    centres: [[f32; PACKED + BLOCK]; 2],
    radii: [f32; PACKED + BLOCK],
    items: [u32; PACKED + BLOCK],
    slots: [u32; PACKED + BLOCK],
}

/// One fan's rays as seen from above.
#[derive(Debug)]
#[repr(align(64))]
struct Lines {
    /// Of unit length.
    directions: [[f32; FAN]; 2],
    half_lengths: [f32; FAN],
    /// The item of the body at each one's end.
    own_items: [u32; FAN],
}

impl Lines {
    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, rays: &Rays, eye: Vec3, outcome: &Outcome) {
        for at in vectors(simd, FAN.min(outcome.count as usize)) {
            let first = outcome.first as usize + at;
            let (x, y) = (
                floats(simd, &rays.ends[0], first) - eye.x,
                floats(simd, &rays.ends[1], first) - eye.y,
            );
            let length = x.mul_add(x, y * y).sqrt();
            // One that is too short to have a direction gets none, and so comes near everything.
            let scale =
                length.simd_gt(SHORTEST).select(splat(simd, 1.0) / length, splat(simd, 0.0));
            put(x * scale, &mut self.directions[0], at);
            put(y * scale, &mut self.directions[1], at);
            put(length * 0.5, &mut self.half_lengths, at);
            let ids = words(simd, &rays.ids, first);
            put(
                ids.simd_lt(ANYONES).select(ids | ROUND, S::u32s::splat(simd, 0)),
                &mut self.own_items,
                at,
            );
        }
    }
}

impl Loose {
    pub(super) fn new() -> Box<Self> {
        Box::new(Self {
            cutter: Cutter::default(),
            cut: Cut::default(),
            runs: [[[0.0; _]; 3]; 2],
            packed: Packed {
                centres: [[0.0; _]; 2],
                radii: [0.0; _],
                items: [0; _],
                slots: [0; _],
            },
            lines: Lines { directions: [[0.0; _]; 2], half_lengths: [0.0; _], own_items: [0; _] },
            grazes: [(); 2].map(|()| Buffer::with_room(GRAZES + FAN * (PACKED + BLOCK))),
        })
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>() + 2 * self.grazes[0].bytes()
    }

    /// Cuts the tree, and copies the boxes that are not round to `others`. It fails if there are
    /// too many of either.
    #[inline(always)]
    fn make_cut<S: Simd>(
        &mut self,
        simd: S,
        world: &Obstacles,
        bounds: Bounds,
        others: &mut Cut,
    ) -> bool {
        world.cut(simd, &mut self.cutter, Obstacles::LOOSE_ROOT, bounds, &mut self.cut);
        let (boxes, len) = (&self.cut.boxes, self.cut.len);
        others.len = 0;
        for run in 0..len.div_ceil(BLOCK) {
            let mut least = Triple::splat(simd, Vec3::INFINITY);
            let mut greatest = -least;
            for at in vectors(simd, BLOCK.min(len - run * BLOCK)).map(|at| run * BLOCK + at) {
                let (middle, half) = boxes.vector(simd, at);
                (least, greatest) = (least.min(middle - half), greatest.max(middle + half));
                let is_other =
                    !is_round::<S>(words(simd, &boxes.item, at)) & first_lanes(simd, len - at);
                if is_other.any_true() {
                    if others.len + BLOCK > MOST_BOXES {
                        return false;
                    }
                    others.append(simd, boxes, at, is_other);
                }
            }
            let found = Bounds::of_lanes(least, greatest);
            for (corner, found) in self.runs.iter_mut().zip([found.min, found.max]) {
                (0..3).for_each(|axis| corner[axis][run] = found[axis]);
            }
        }
        others.seal(simd);
        !self.cut.has_nodes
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

    /// Packs the round boxes within some bounds from as many `runs` as fit, which it takes, and
    /// counts them. The viewer's own is left out.
    #[inline(always)]
    fn pack<S: Simd>(
        &mut self,
        simd: S,
        runs: &mut Bits,
        bounds: Bounds,
        (id, eye): (Id, Vec3),
    ) -> usize {
        let (boxes, packed, mut len) = (&self.cut.boxes, &mut self.packed, 0);
        let longest = (bounds.max - bounds.min).max_element();
        let (own, padding) = (round_item(id).unwrap_or(0), 64.0 * ROUNDING * longest);
        while len + BLOCK <= PACKED
            && let Some(run) = runs.next()
        {
            for at in vectors(simd, BLOCK).map(|at| run % (BOXES / BLOCK) * BLOCK + at) {
                let ((middle, half), items) =
                    (boxes.vector(simd, at), words(simd, &boxes.item, at));
                let keep = bounds.overlaps_boxes(simd, middle, half)
                    & is_round::<S>(items)
                    & items.simd_ne(own)
                    & first_lanes(simd, self.cut.len.saturating_sub(at));
                let at_end = len % PACKED;
                put((middle.x - eye.x).compress(keep), &mut packed.centres[0], at_end);
                put((middle.y - eye.y).compress(keep), &mut packed.centres[1], at_end);
                // At most 9% over the length of a diagonal, and never under it.
                let radius = half.x.min(half.y).mul_add(0.42, half.x.max(half.y));
                put(
                    radius.mul_add(1.0 + 64.0 * ROUNDING, padding).compress(keep),
                    &mut packed.radii,
                    at_end,
                );
                put(items.compress(keep), &mut packed.items, at_end);
                put(words(simd, &boxes.owner, at).compress(keep), &mut packed.slots, at_end);
                len += count::<S>(keep);
            }
        }
        len
    }

    /// Notes the packed circles that each clear line of an outcome may meet.
    #[inline(always)]
    fn graze<S: Simd>(&mut self, simd: S, (home, clear): (u32, u64), packed: usize) {
        let Self {
            packed: Packed { centres, radii, items, slots },
            lines,
            grazes: [rays, grazed],
            ..
        } = self;
        let (mut len, ray_room) = (rays.len, &mut rays.data[..]);
        let slot_room = &mut grazed.data[..ray_room.len()];
        for at in vectors(simd, packed.min(PACKED)) {
            let (x, y) = (floats(simd, &centres[0], at), floats(simd, &centres[1], at));
            let radii =
                first_lanes(simd, packed - at).select(floats(simd, radii, at), splat(simd, -1.0));
            let (items, slots) = (words(simd, items, at), words(simd, slots, at));
            for lane in Bits(clear).map(|lane| lane % FAN) {
                let (line_x, line_y) = (lines.directions[0][lane], lines.directions[1][lane]);
                let half = splat(simd, lines.half_lengths[lane]);
                let aside = y.mul_sub(line_x, x * line_y).abs();
                let beyond = x.mul_add(line_x, y.mul_sub(line_y, half)).abs() - half;
                let keep = aside.max(beyond).simd_le(radii) & items.simd_ne(lines.own_items[lane]);
                put(slots.compress(keep), slot_room, len);
                put(S::u32s::splat(simd, home * FAN as u32 + lane as u32), ray_room, len);
                len += count::<S>(keep);
            }
        }
        (rays.len, grazed.len) = (len, len);
    }

    /// Takes the rays that are blocked out of their outcomes.
    #[inline(always)]
    fn test_grazes<S: Simd>(&mut self, simd: S, job: Job, outcomes: &mut [Outcome]) {
        let [rays, slots] = &mut self.grazes;
        let parts = &job.world.obstacles.parts[..];
        let mut later = slots.iter().skip(BLOCK);
        for (rays, slots) in rays.chunks(BLOCK).zip(slots.chunks(BLOCK)) {
            later.by_ref().take(BLOCK).for_each(|&slot| prefetch_at::<1, _>(parts, slot as usize));
            // The ends of the axis less the eye, with the radius after the first, and then the ray.
            let (mut fours, mut asked) = ([[[0.0; 4]; BLOCK]; 3], 0);
            for (number, (&ray, &slot)) in rays.iter().zip(slots).enumerate() {
                let (outcome, part) = (&mut outcomes[ray as usize / FAN], &parts[slot as usize]);
                let Form::Round(capsule) = &part.form else {
                    unreachable!("its link says otherwise")
                };
                let (viewer, index) = (
                    &job.bundles[outcome.bundle as usize].viewer,
                    outcome.first as usize + ray as usize % FAN,
                );
                let (eye, number) = (Vec3A::from(viewer.eye), number % BLOCK);
                fours[0][number] = (Vec3A::from(capsule.a) - eye).extend(capsule.radius).into();
                fours[1][number] = (Vec3A::from(capsule.b) - eye).extend(0.0).into();
                fours[2][number] = (Vec3A::from(job.rays.end(index)) - eye).extend(0.0).into();
                asked |=
                    u64::from(viewer.heeds(part) & !part.belongs_to(job.rays.ids[index])) << number;
                outcome.tests += 1;
            }
            for at in vectors(simd, rays.len()) {
                let (start, radius) = Triple::of_fours(simd, &fours[0][at..]);
                let (end, ray) = (
                    Triple::of_fours(simd, &fours[1][at..]).0,
                    Triple::of_fours(simd, &fours[2][at..]).0,
                );
                let precise = |lane: usize| {
                    let (ray, part) = (rays[at + lane] as usize, &parts[slots[at + lane] as usize]);
                    let [from, to] = outcomes[ray / FAN].ends(job, ray % FAN);
                    matches!(&part.form, Form::Round(capsule) if capsule.blocks(from, to))
                };
                let filtered = round::test(simd, [start, end], radius, ray);
                for lane in Bits(filtered.decide(asked >> at & low_bits(width::<S>()), precise)) {
                    let ray = rays[at + lane] as usize;
                    outcomes[ray / FAN].clear &= !(1 << (ray % FAN));
                }
            }
        }
        (rays.len, slots.len) = (0, 0);
    }
}

#[inline(always)]
fn is_round<S: Simd>(items: S::u32s) -> S::mask32s {
    (items & !ANYONES).simd_eq(ROUND)
}

impl Tracer {
    #[inline(always)]
    pub(super) fn trace_loose<S: Simd>(&mut self, simd: S, job: Job, loose: &mut Loose) {
        let (mut batch, mut len) = ([(0, Bounds::EMPTY); NEIGHBOURS], 0);
        for home in 0..self.outcomes.len as u32 {
            let outcome = &self.outcomes[home as usize];
            if outcome.clear != 0 {
                (batch[len], len) = ((home, outcome.bounds(simd, job)), len + 1);
            }
            if len == NEIGHBOURS || len > 0 && home + 1 == self.outcomes.len as u32 {
                self.trace_loose_batch(simd, job, loose, &batch[..std::mem::take(&mut len)]);
            }
        }
        apart!(test_bodies: simd, loose.test_grazes(simd, job, &mut self.outcomes.data));
        self.trace_strays(simd, job, Obstacles::LOOSE_ROOT);
    }

    /// A batch that is scattered, or among too many obstacles, is halved.
    #[inline(never)]
    fn trace_loose_batch<S: Simd>(
        &mut self,
        simd: S,
        job: Job,
        loose: &mut Loose,
        batch: &[Measured],
    ) {
        let all = batch.iter().fold(Bounds::EMPTY, |all, &(_, bounds)| all.union(bounds));
        let covered: f32 = batch.iter().map(|(_, bounds)| bounds.area()).sum();
        if let [(home, _)] = batch
            && self.outcomes[*home as usize].clear.count_ones() < FEWEST_RAYS
        {
            return self.add_strays(*home);
        }
        let is_cut = (batch.len() == 1 || covered >= SCATTERED / 2.0 * all.area())
            && apart!(cut_trees: simd, loose.make_cut(simd, job.world.obstacles, all, &mut self.cut));
        match batch {
            _ if is_cut => apart!(simd, self.trace_in_loose_cut(simd, job, loose, batch)),
            [(home, _)] => {
                apart!(simd, self.trace_in_tree(simd, job, Obstacles::LOOSE_ROOT, &[*home]))
            }
            _ => batch
                .chunks(batch.len().div_ceil(2))
                .for_each(|half| self.trace_loose_batch(simd, job, loose, half)),
        }
    }

    #[inline(always)]
    fn trace_in_loose_cut<S: Simd>(
        &mut self,
        simd: S,
        job: Job,
        loose: &mut Loose,
        batch: &[Measured],
    ) {
        if self.cut.len > 0 {
            self.trace_in_cut(simd, job, batch);
        }
        for &(home, bounds) in &batch[..if loose.cut.len > self.cut.len { batch.len() } else { 0 }]
        {
            let mut runs = Bits(loose.runs_within(simd, bounds));
            let outcome = self.outcomes[home as usize];
            let viewer = &job.bundles[outcome.bundle as usize].viewer;
            loose.lines.fill(simd, job.rays, viewer.eye, &outcome);
            while runs.0 != 0 {
                let packed = loose.pack(simd, &mut runs, bounds, (viewer.id, viewer.eye));
                loose.graze(simd, (home, outcome.clear), packed);
                if loose.grazes[0].len >= GRAZES {
                    apart!(test_bodies: simd, loose.test_grazes(simd, job, &mut self.outcomes.data));
                }
            }
        }
    }
}
