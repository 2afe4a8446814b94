//! Traces fans among spheres and capsules that move, which are mostly a crowd's bodies.
//!
//! ```text
//! for each fan:
//!     pack circles about those within its bounds into full vectors
//!     for each clear ray: note those that it meets as seen from above, less its entities' own
//! test the pairs that were noted, a ray and a body in each lane
//! ```
//!
//! Each ray comes near one or two of the dozens that are about. So the lanes are circles and then
//! pairs, where a fan of rays would leave most of them idle.

use glam::{Vec3, Vec3A};
use tickproof_spec::Id;

use super::descent::Measured;
use super::{Job, Outcome};
use crate::buffer::Buffer;
use crate::lanes::*;
use crate::obstacles::fan::FAN;
use crate::obstacles::part::{ANYONES, ROUND, round_item};
use crate::obstacles::{Form, Rays, round};
use crate::prefetch::prefetch_at;
use crate::tree::{Bounds, Cut};

/// The room in a cut: sixty-four runs of sixteen boxes, which is the bits of a word.
pub(super) const BOXES: usize = 64 * BLOCK;

/// A fan is held against up to this many circles at a time.
const PACKED: usize = 64;

/// So many pairs are noted before they are tested.
const GRAZES: usize = 256;

/// Underflow may spoil the length of a line that is shorter than this.
const SHORTEST: f32 = 1e-12;

/// Room to trace among bodies in.
#[derive(Debug)]
pub(super) struct Bodies {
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

impl Bodies {
    pub(super) fn new() -> Self {
        Self {
            packed: Packed {
                centres: [[0.0; _]; 2],
                radii: [0.0; _],
                items: [0; _],
                slots: [0; _],
            },
            lines: Lines { directions: [[0.0; _]; 2], half_lengths: [0.0; _], own_items: [0; _] },
            grazes: [(); 2].map(|()| Buffer::with_room(GRAZES + FAN * PACKED)),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        2 * self.grazes[0].bytes()
    }

    /// Notes the pairs of a fan among some runs of a cut. Some may wait for
    /// [`test_grazes`](Self::test_grazes).
    #[inline(always)]
    pub(super) fn add_fan<S: Simd>(
        &mut self,
        simd: S,
        job: Job,
        (home, bounds): Measured,
        (cut, mut runs): (&Cut<BOXES>, Bits),
        outcomes: &mut [Outcome],
    ) {
        let outcome = outcomes[home as usize];
        let viewer = &job.bundles[outcome.bundle as usize].viewer;
        self.lines.fill(simd, job.rays, viewer.eye, &outcome);
        while runs.0 != 0 {
            let packed = self.pack(simd, (cut, &mut runs), bounds, (viewer.id, viewer.eye));
            self.graze(simd, (home, outcome.clear), packed);
            if self.grazes[0].len >= GRAZES {
                apart!(test_bodies: simd, self.test_grazes(simd, job, outcomes));
            }
        }
    }

    /// Packs the round boxes within some bounds from as many `runs` as fit, which it takes, and
    /// counts them. The viewer's own is left out.
    #[inline(always)]
    fn pack<S: Simd>(
        &mut self,
        simd: S,
        (cut, runs): (&Cut<BOXES>, &mut Bits),
        bounds: Bounds,
        (id, eye): (Id, Vec3),
    ) -> usize {
        let (boxes, packed, mut len) = (&cut.boxes, &mut self.packed, 0);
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
                    & first_lanes(simd, cut.len.saturating_sub(at));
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
    pub(super) fn test_grazes<S: Simd>(&mut self, simd: S, job: Job, outcomes: &mut [Outcome]) {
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
pub(super) fn is_round<S: Simd>(items: S::u32s) -> S::mask32s {
    (items & !ANYONES).simd_eq(ROUND)
}
