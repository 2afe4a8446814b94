//! Traces the rays that are still clear among the obstacles that move.
//!
//! ```text
//! cut the loose tree for a batch of neighbours, or for each fan if they are scattered
//! for each fan:
//!     trace it among the cut's spheres and capsules, sixteen boxes at a time      (bodies)
//!     trace it among the cut's other boxes as in any tree                         (descent)
//! ```

use tickproof_spec::Layers;

use super::bodies::Bodies;
use super::circles::{BOXES, Circles, is_round};
use super::descent::FEWEST_RAYS;
use super::{Job, Measured, SCATTERED, Tracer};
use crate::lanes::*;
use crate::obstacles::Obstacles;
use crate::tree::{Bounds, Cut, Cutter, MOST_BOXES};

/// Room to trace among loose obstacles in.
#[derive(Debug)]
pub(super) struct Loose {
    cutter: Cutter<BOXES>,
    cut: Cut<BOXES>,
    circles: Circles,
    bodies: Bodies,
}

impl Loose {
    pub(super) fn new() -> Box<Self> {
        Box::new(Self {
            cutter: Cutter::default(),
            cut: Cut::default(),
            circles: Circles::NONE,
            bodies: Bodies::new(),
        })
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>() + self.bodies.grazes.bytes()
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
        world.cut(
            simd,
            &mut self.cutter,
            Obstacles::LOOSE_ROOT,
            (bounds, BOXES / 4),
            &mut self.cut,
        );
        others.len = 0;
        for at in vectors(simd, self.cut.len) {
            let is_other = !is_round::<S>(words(simd, &self.cut.boxes.item, at))
                & first_lanes(simd, self.cut.len - at);
            if is_other.any_true() {
                if others.len + BLOCK > MOST_BOXES {
                    return false;
                }
                others.append(simd, &self.cut.boxes, at, is_other);
            }
        }
        others.seal(simd);
        !self.cut.has_nodes
    }
}

impl Tracer {
    #[inline(always)]
    pub(super) fn trace_loose<S: Simd>(&mut self, simd: S, job: Job, loose: &mut Loose) {
        self.in_batches(simd, job, (0..self.outcomes.len as u32, 1), |tracer, batch| {
            tracer.trace_loose_batch(simd, job, loose, batch);
        });
        loose.bodies.grazes.test(simd, job, &mut self.outcomes.data);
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
            _ if is_cut => apart!(simd, self.trace_in_loose_cut(simd, job, loose, batch, all)),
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
        bounds: Bounds,
    ) {
        if self.cut.len > 0 {
            self.trace_in_cut(simd, job, batch);
        }
        if loose.cut.len > self.cut.len {
            let (Loose { cut, circles, bodies, .. }, outcomes) = (loose, &mut self.outcomes.data);
            let viewer = |home: u32| &job.bundles[outcomes[home as usize].bundle as usize].viewer;
            let blocked_by =
                batch.iter().fold(u32::MAX, |all, &(home, _)| all & viewer(home).blocked_by.bits());
            apart!(
                simd,
                circles.draw(
                    simd,
                    (job.world.obstacles, cut),
                    bounds,
                    Layers::from_bits(blocked_by)
                )
            );
            bodies.trace(simd, job, batch, (cut, circles), outcomes);
        }
    }
}
