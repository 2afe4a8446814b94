//! Traces the rays that are still clear among the obstacles that move.
//!
//! ```text
//! search the loose tree for a batch of neighbours, or for each fan if they are scattered
//! for each fan:
//!     trace it among the spheres and capsules found, a node's at a time           (bodies)
//!     trace it among a cut of the other boxes, as in any tree                     (descent)
//! ```

use tickproof_spec::Layers;

use super::bodies::Bodies;
use super::circles::{Circles, RUNS, is_round};
use super::descent::FEWEST_RAYS;
use super::{Job, Measured, SCATTERED, Tracer};
use crate::lanes::*;
use crate::obstacles::Obstacles;
use crate::prefetch::prefetch;
use crate::tree::{Bounds, Cut, Link, MOST_BOXES};

/// The most nodes that a batch may open.
const MOST_NODES: usize = 2 * RUNS;

/// Room to trace among loose obstacles in.
#[derive(Debug)]
pub(super) struct Loose {
    nodes: [Link; MOST_NODES + BLOCK],
    /// The nodes that have spheres or capsules near the batch, and a bit for each of those.
    runs: [(Link, u16); RUNS],
    runs_len: usize,
    circles: Circles,
    bodies: Bodies,
}

impl Loose {
    pub(super) fn new() -> Box<Self> {
        Box::new(Self {
            nodes: [Obstacles::LOOSE_ROOT; _],
            runs: [Default::default(); _],
            runs_len: 0,
            circles: Circles::NONE,
            bodies: Bodies::new(),
        })
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>() + self.bodies.grazes.bytes()
    }

    /// Finds the runs within some bounds, and makes a cut of the `others` there. It fails if there
    /// are too many of either.
    #[inline(always)]
    fn search<S: Simd>(
        &mut self,
        simd: S,
        world: &Obstacles,
        bounds: Bounds,
        others: &mut Cut,
    ) -> bool {
        let (mut opened, mut len) = (0, 1);
        (self.runs_len, others.len) = (0, 0);
        while opened < len {
            if len > MOST_NODES || self.runs_len == RUNS || others.len + BLOCK > MOST_BOXES {
                return false;
            }
            let link = self.nodes[opened];
            let (node, mut inner, mut round) = (world.children(link), 0, 0);
            for at in vectors(simd, BLOCK) {
                let ((middle, half), items) = (node.vector(simd, at), words(simd, &node.item, at));
                let near = bounds.overlaps_boxes(simd, middle, half);
                let (is_inner, is_round) = (items.simd_ge(Link::INNER), is_round::<S>(items));
                inner |= (near & is_inner).to_bitmask() << at;
                round |= (near & is_round).to_bitmask() << at;
                let is_other = near & !(is_inner | is_round);
                if is_other.any_true() {
                    others.append(simd, node, at, is_other);
                }
            }
            for child in Bits(inner).map(|lane| node.link(lane % BLOCK)) {
                (self.nodes[len], len) = (child, len + 1);
                prefetch::<8>(world.children(child));
            }
            self.runs[self.runs_len] = (link, round as u16);
            (opened, self.runs_len) = (opened + 1, self.runs_len + usize::from(round != 0));
        }
        others.seal(simd);
        true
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
            && apart!(cut_trees: simd, loose.search(simd, job.world.obstacles, all, &mut self.cut));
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
        if loose.runs_len > 0 {
            let (Loose { runs, runs_len, circles, bodies, .. }, outcomes) =
                (loose, &mut self.outcomes.data);
            let viewer = |home: u32| &job.bundles[outcomes[home as usize].bundle as usize].viewer;
            let blocked_by =
                batch.iter().fold(u32::MAX, |all, &(home, _)| all & viewer(home).blocked_by.bits());
            apart!(
                simd,
                circles.draw(
                    simd,
                    (job.world.obstacles, &runs[..*runs_len]),
                    bounds,
                    Layers::from_bits(blocked_by)
                )
            );
            bodies.trace(simd, job, batch, circles, outcomes);
        }
    }
}
