//! Tests pairs of a ray and a sphere or a capsule that it comes near, a pair in each lane.

use glam::Vec3A;

use super::{Job, Outcome};
use crate::buffer::Buffer;
use crate::lanes::*;
use crate::obstacles::fan::FAN;
use crate::obstacles::{Form, round};
use crate::prefetch::prefetch_at;

/// So many pairs are noted before they are tested.
const MOST: usize = 256;

/// The ray of each pair, as its outcome × 64 + its lane, and the obstacle's slot.
#[derive(Debug)]
pub(super) struct Grazes(Buffer<[u32; 2]>);

impl Grazes {
    pub(super) fn new() -> Self {
        Self(Buffer::with_room(MOST))
    }

    pub(super) fn bytes(&self) -> usize {
        self.0.bytes()
    }

    /// The pair may wait for the next [`test`](Self::test).
    #[inline(always)]
    pub(super) fn add<S: Simd>(
        &mut self,
        simd: S,
        job: Job,
        pair: [u32; 2],
        outcomes: &mut [Outcome],
    ) {
        prefetch_at::<1, _>(&job.world.obstacles.parts, pair[1] as usize);
        self.0.push(pair);
        if self.0.len == MOST {
            self.test(simd, job, outcomes);
        }
    }

    /// Takes the rays that are blocked out of their outcomes.
    #[inline(never)]
    pub(super) fn test<S: Simd>(&mut self, simd: S, job: Job, outcomes: &mut [Outcome]) {
        apart!(test_bodies: simd, self.test_all(simd, job, outcomes));
    }

    #[inline(always)]
    fn test_all<S: Simd>(&mut self, simd: S, job: Job, outcomes: &mut [Outcome]) {
        let parts = &job.world.obstacles.parts[..];
        for pairs in self.0.chunks(BLOCK) {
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
        self.0.len = 0;
    }
}
