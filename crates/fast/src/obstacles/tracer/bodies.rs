//! Traces fans among spheres and capsules that move, which are mostly a crowd's bodies.
//!
//! ```text
//! for each fan:
//!     pack the circles within its bounds into full vectors                        (circles)
//!     for each clear ray: find those that it meets as seen from above, less its entities' own
//!     a ray that meets an inner circle is blocked; note the pairs of any other that meets an outer one
//! test the pairs that were noted, a ray and a body in each lane
//! ```
//!
//! Each ray comes near one or two of the dozens that are about. So the lanes are circles and then
//! pairs, where a fan of rays would leave most of them idle.

use fearless_simd::u32x4;
use glam::{Vec3, Vec3A};

use super::circles::{BOXES, Circles, RUNS};
use super::{Job, Measured, Outcome};
use crate::buffer::Buffer;
use crate::lanes::*;
use crate::obstacles::fan::FAN;
use crate::obstacles::part::{ANYONES, ROUND, round_item};
use crate::obstacles::{Form, Rays, Viewer, round};
use crate::prefetch::prefetch_at;
use crate::tree::{Bounds, Cut};

/// A fan is held against up to this many circles at a time.
const PACKED: usize = 64;

/// So many pairs are noted before they are tested.
const GRAZES: usize = 256;

/// How far off a squared distance from a line can be, for each square metre from its start.
const ERROR: f32 = 64.0 * ROUNDING;

/// Underflow may spoil the length of a line that is shorter than this.
const SHORTEST: f32 = 1e-12;

/// A vector takes a number from memory more cheaply than from a register.
static BITS: [u32; 32] = {
    let (mut bits, mut lane) = ([0; 32], 0);
    while lane < 32 {
        (bits[lane], lane) = (1 << lane, lane + 1);
    }
    bits
};

/// Room to trace among bodies in.
#[derive(Debug)]
pub(super) struct Bodies {
    packed: Packed,
    lines: Lines,
    /// The ray of each pair, as its outcome × 64 + its lane, and the obstacle's slot.
    grazes: Buffer<[u32; 2]>,
}

/// Circles about the spheres and capsules near one fan, as seen from above and from its eye.
#[derive(Debug)]
#[repr(align(64))]
struct Packed {
    centres: [[f32; PACKED + BLOCK]; 2],
    outer: [f32; PACKED + BLOCK],
    inner: [f32; PACKED + BLOCK],
    items: [u32; PACKED + BLOCK],
    slots: [u32; PACKED + BLOCK],
}

/// One fan's rays as seen from above.
#[derive(Debug)]
#[repr(align(64))]
struct Lines {
    /// Of unit length.
    directions: [[f32; FAN]; 2],
    lengths: [f32; FAN],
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
            // One that is too short to have a direction gets none, and so is taken as its eye.
            let scale =
                length.simd_gt(SHORTEST).select(splat(simd, 1.0) / length, splat(simd, 0.0));
            put(x * scale, &mut self.directions[0], at);
            put(y * scale, &mut self.directions[1], at);
            put(length, &mut self.lengths, at);
            let ids = words(simd, &rays.ids, first);
            put(
                ids.simd_lt(ANYONES).select(ids | ROUND, S::u32s::splat(simd, 0)),
                &mut self.own_items,
                at,
            );
        }
    }
}

impl Bodies {
    pub(super) fn new() -> Self {
        Self {
            packed: Packed {
                centres: [[0.0; _]; 2],
                outer: [0.0; _],
                inner: [0.0; _],
                items: [0; _],
                slots: [0; _],
            },
            lines: Lines { directions: [[0.0; _]; 2], lengths: [0.0; _], own_items: [0; _] },
            grazes: Buffer::with_room(GRAZES + FAN * PACKED),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.grazes.bytes()
    }

    /// Traces a fan among the circles of a cut. Some pairs may wait for
    /// [`test_grazes`](Self::test_grazes).
    #[inline(always)]
    pub(super) fn add_fan<S: Simd>(
        &mut self,
        simd: S,
        job: Job,
        (home, bounds): Measured,
        (cut, circles): (&Cut<BOXES>, &Circles),
        outcomes: &mut [Outcome],
    ) {
        let (outcome, mut runs) =
            (outcomes[home as usize], Bits(circles.runs_within(simd, bounds)));
        let viewer = &job.bundles[outcome.bundle as usize].viewer;
        while runs.0 != 0 {
            let packed = self.pack(simd, (cut, circles, &mut runs), bounds, viewer);
            // Meanwhile the circles reach the cache, from where whole vectors of them can be loaded.
            self.lines.fill(simd, job.rays, viewer.eye, &outcome);
            let outcome = &mut outcomes[home as usize];
            for half in 0..(outcome.count as usize).div_ceil(32).min(2) {
                let clear = (outcome.clear >> (32 * half)) as u32;
                outcome.clear &=
                    !(u64::from(self.meet(simd, home, (half, clear), packed)) << (32 * half));
            }
            outcome.tests += 1;
            if self.grazes.len >= GRAZES {
                apart!(test_bodies: simd, self.test_grazes(simd, job, outcomes));
            }
        }
    }

    /// Packs the circles within some bounds from as many `runs` as fit, which it takes, and counts
    /// them. The viewer's own is left out.
    #[inline(always)]
    fn pack<S: Simd>(
        &mut self,
        simd: S,
        (cut, circles, runs): (&Cut<BOXES>, &Circles, &mut Bits),
        bounds: Bounds,
        viewer: &Viewer,
    ) -> usize {
        let (boxes, packed, mut len) = (&cut.boxes, &mut self.packed, 0);
        let (own, eye) = (round_item(viewer.id).unwrap_or(0), viewer.eye);
        while len + BLOCK <= PACKED
            && let Some(run) = runs.next()
        {
            for at in vectors(simd, BLOCK).map(|at| run % RUNS * BLOCK + at) {
                let (items, end) = (words(simd, &boxes.item, at), len % PACKED);
                let keep = Keep::new(simd, circles.within(simd, at, bounds) & items.simd_ne(own));
                for axis in 0..2 {
                    let centres = floats(simd, &boxes.middle[axis], at) - eye[axis];
                    put(keep.floats(centres), &mut packed.centres[axis], end);
                }
                put(keep.floats(floats(simd, &circles.outer, at)), &mut packed.outer, end);
                put(keep.floats(floats(simd, &circles.inner, at)), &mut packed.inner, end);
                put(keep.words(items), &mut packed.items, end);
                put(keep.words(words(simd, &boxes.owner, at)), &mut packed.slots, end);
                len += keep.count();
            }
        }
        len
    }

    /// Gives those of the `clear` lines in one half of an outcome that a packed circle surely
    /// blocks, and notes the pairs of the others.
    #[inline(always)]
    fn meet<S: Simd>(
        &mut self,
        simd: S,
        home: u32,
        (half, clear): (usize, u32),
        len: usize,
    ) -> u32 {
        let Self { packed: Packed { centres, outer, inner, items, slots }, lines, grazes } = self;
        // In each lane, a bit for each line.
        let (mut blocked, mut met) = (S::u32s::splat(simd, 0), [0; PACKED]);
        for at in vectors(simd, len.min(PACKED)) {
            let (x, y) = (floats(simd, &centres[0], at), floats(simd, &centres[1], at));
            let (squared, used) = (x.mul_add(x, y * y), first_lanes(simd, len - at));
            // How much of the squared distance from the eye a line must take off to come within each.
            let (items, never) = (words(simd, items, at), splat(simd, f32::INFINITY));
            let to_meet = squared.mul_sub(1.0 - ERROR, floats(simd, outer, at));
            let to_block = squared.mul_sub(1.0 + ERROR, floats(simd, inner, at));
            let to_block = (used & to_meet.simd_gt(0.0)).select(to_block, never);
            let (to_meet, mut meeting) = (used.select(to_meet, never), S::u32s::splat(simd, 0));
            for lane in Bits(clear.into()) {
                let (line, bit) = ((32 * half + lane) % FAN, BITS[lane % 32]);
                let along = x.mul_add(lines.directions[0][line], y * lines.directions[1][line]);
                let nearest = along.max(0.0).min(lines.lengths[line]);
                let taken = nearest * along.mul_sub(2.0, nearest);
                let is_another = items.simd_ne(lines.own_items[line]);
                meeting = (is_another & taken.simd_ge(to_meet)).select(meeting | bit, meeting);
                blocked = (is_another & taken.simd_gt(to_block)).select(blocked | bit, blocked);
            }
            put(meeting, &mut met, at);
        }
        let fours = (0..width::<S>())
            .step_by(4)
            .map(|at| load::<S, u32x4<S>>(simd, blocked.as_slice(), at));
        let blocked = fours.fold(
            u32x4::splat(simd, 0),
            #[inline(always)]
            |all, four| all | four,
        );
        let blocked = blocked[0] | blocked[1] | blocked[2] | blocked[3];

        let mut in_doubt = 0;
        for at in vectors(simd, len.min(PACKED)) {
            in_doubt |= (words(simd, &met, at) & !blocked).simd_ne(0).to_bitmask() << at;
        }
        while let Some(place) = Bits(in_doubt).next().map(|place| place % PACKED) {
            let left = met[place] & !blocked;
            grazes
                .push([home * FAN as u32 + 32 * half as u32 + left.trailing_zeros(), slots[place]]);
            met[place] = left & (left - 1);
            in_doubt &= !(u64::from(met[place] == 0) << place);
        }
        blocked
    }

    /// Takes the rays that are blocked out of their outcomes.
    #[inline(always)]
    pub(super) fn test_grazes<S: Simd>(&mut self, simd: S, job: Job, outcomes: &mut [Outcome]) {
        let parts = &job.world.obstacles.parts[..];
        let mut later = self.grazes.iter().skip(BLOCK);
        for pairs in self.grazes.chunks(BLOCK) {
            later
                .by_ref()
                .take(BLOCK)
                .for_each(|&[_, slot]| prefetch_at::<1, _>(parts, slot as usize));
            // The ends of the axis less the eye, with the radius after the first, and then the ray.
            let (mut fours, mut asked) = ([[[0.0; 4]; BLOCK]; 3], 0);
            for (number, &[ray, slot]) in pairs.iter().enumerate() {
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
            for at in vectors(simd, pairs.len()) {
                let (start, radius) = Triple::of_fours(simd, &fours[0][at..]);
                let (end, ray) = (
                    Triple::of_fours(simd, &fours[1][at..]).0,
                    Triple::of_fours(simd, &fours[2][at..]).0,
                );
                let precise = |lane: usize| {
                    let (ray, part) =
                        (pairs[at + lane][0] as usize, &parts[pairs[at + lane][1] as usize]);
                    let [from, to] = outcomes[ray / FAN].ends(job, ray % FAN);
                    matches!(&part.form, Form::Round(capsule) if capsule.blocks(from, to))
                };
                let filtered = round::test(simd, [start, end], radius, ray);
                for lane in Bits(filtered.decide(asked >> at & low_bits(width::<S>()), precise)) {
                    let ray = pairs[at + lane][0] as usize;
                    outcomes[ray / FAN].clear &= !(1 << (ray % FAN));
                }
            }
        }
        self.grazes.len = 0;
    }
}
