//! Takes fans down the obstacles' trees.
//!
//! ```text
//! cut the tree down to the bounds of a batch of neighbours, or else of each fan
//! for each fan:
//!     queue the cut's boxes that its rays meet, those that many meet first
//!     for each box in the queue, with those of its rays that are still clear:
//!         test it if it is a leaf, and queue the children that they meet if it is a node
//! ```
//!
//! Nearly all of a fan's rays are to be held against a cut's boxes, so there the lanes are rays.
//! Only a few meet each node, so there the lanes are its children.

use super::{Job, Measured, Outcome, SCATTERED, Tracer};
use crate::buffer::Buffer;
use crate::lanes::*;
use crate::obstacles::fan::Fan;
use crate::obstacles::posed::Pending;
use crate::obstacles::{Obstacles, Viewer};
use crate::tree::{Bounds, Cut, Link, MOST_BOXES, ROOM, Relative, meets};

/// A fan with fewer rays than this is no quicker than its rays are as strays.
pub(super) const FEWEST_RAYS: u32 = 3;

/// A fan with this many rays repays a cut of its own, unless that has too many boxes for each ray.
/// For every such loss, [`PATIENCE`] fans go without one.
const RAYS_PER_CUT: usize = 6;
const BOXES_PER_RAY: usize = 6;
const PATIENCE: usize = 8;

/// A cut is opened no further once it has more nodes than this. Every fan would be held against
/// their children, of which each ray meets few.
const MOST_NODES: usize = 32;

/// Room to take one fan down a tree in.
#[derive(Debug)]
#[repr(C, align(64))]
pub(super) struct Descent {
    /// The middles of the cut's boxes, less the eye.
    middles: [[f32; ROOM]; 3],
    /// The numbers of those within the fan's bounds, and the rays that meet each.
    near: [u32; ROOM],
    met: [u64; MOST_BOXES],
    fan: Fan,
    /// Links, and the rays that meet their boxes. It has room before its start for a cut's.
    queue: Buffer<(Link, u64)>,
    in_mesh: Pending,
    /// How many more scattered fans go without a cut.
    wait: usize,
}

impl Descent {
    pub(super) fn new() -> Self {
        Self {
            middles: [[0.0; _]; 3],
            near: [0; _],
            met: [0; _],
            fan: Fan::EMPTY,
            queue: Buffer::with_room(16 * MOST_BOXES),
            in_mesh: Buffer::with_room(256),
            wait: 0,
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.queue.bytes()
    }

    /// Finds the boxes within some bounds, and counts them.
    #[inline(always)]
    fn find_near<S: Simd>(&mut self, simd: S, cut: &Cut, viewer: &Viewer, bounds: Bounds) -> usize {
        let (eye, mut len) = (Triple::splat(simd, viewer.eye), 0);
        let mut first = S::u32s::splat(simd, 0);
        for at in vectors(simd, cut.len.min(MOST_BOXES)) {
            let (middle, half) = cut.boxes.vector(simd, at);
            (middle - eye).put(&mut self.middles, at);
            let keep = Keep::new(simd, bounds.overlaps_boxes(simd, middle, half));
            put(keep.numbers() + first, &mut self.near, len % MOST_BOXES);
            (len, first) = (len + keep.count(), first + width::<S>() as u32);
        }
        len.min(MOST_BOXES)
    }

    /// Finds the rays that meet each of so many near boxes.
    #[inline(always)]
    fn meet<S: Simd>(&mut self, simd: S, cut: &Cut, near: usize) {
        let whole = [splat(simd, 0.0), splat(simd, 1.0)];
        for at in self.fan.vectors(simd) {
            let inverse = self.fan.inverses(simd, at);
            let (size, earlier) = (inverse.abs(), low_bits(at));
            for (&number, met) in self.near[..near].iter().zip(&mut self.met) {
                let number = number as usize % MOST_BOXES;
                let middle = Triple::broadcast(simd, &self.middles, number);
                let half = Triple::broadcast(simd, &cut.boxes.half, number);
                let span = Relative { middle, half }.span(inverse, size, whole);
                *met = *met & earlier | meets::<S>(span).to_bitmask() << at;
            }
        }
    }

    /// Queues the boxes that clear rays meet, and gives where the queue starts. Those that many meet
    /// are mostly close, and go first so that fewer rays are left for the rest.
    #[inline(always)]
    fn queue_met(&mut self, cut: &Cut, near: usize) -> usize {
        let queue: &mut [_; 2 * MOST_BOXES] =
            self.queue.data.first_chunk_mut().expect("it has room");
        let (clear, mut before, mut end) = (self.fan.clear, MOST_BOXES - 1, MOST_BOXES);
        let many = clear.count_ones() / 3;
        for (&number, met) in self.near[..near].iter().zip(&self.met) {
            let (link, rays) = (cut.boxes.link(number as usize % MOST_BOXES), met & clear);
            let goes_first = rays.count_ones() > many;
            queue[std::hint::select_unpredictable(goes_first, before, end) % (2 * MOST_BOXES)] =
                (link, rays);
            before = before.wrapping_sub(goes_first.into());
            end += usize::from(rays != 0) - usize::from(goes_first);
        }
        self.queue.len = end;
        before.wrapping_add(1)
    }

    /// Works through the queue from `next` on.
    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, job: Job, mut next: usize, outcome: &mut Outcome) {
        let (Self { fan, queue, in_mesh, .. }, world) = (self, job.world.obstacles);
        while let Some(&(link, met)) = queue.get(next) {
            let asked = met & fan.clear;
            next += 1;
            if asked == 0 {
                continue;
            }
            outcome.tests += 1;
            if !link.is_node() {
                fan.clear &= !fan.blocked(simd, world, link, asked, in_mesh);
                continue;
            }
            let (node, asked) = (world.children(link), asked & fan.heeds(simd, world, link.owner));
            let (met, lanes) = fan.meet_children(simd, node, world.tilts(link), asked);
            for (entry, lane) in queue.room(BLOCK).iter_mut().zip(Bits(lanes)) {
                let lane = lane % BLOCK;
                *entry = (node.link(lane), u64::from(met[0][lane]) | u64::from(met[1][lane]) << 32);
                world.prefetch(entry.0);
            }
            queue.len += lanes.count_ones() as usize;
        }
        fan.report(outcome);
    }
}

impl Tracer {
    /// Traces the clear rays of some outcomes among the obstacles under a root. It may leave some
    /// strays waiting.
    #[inline(always)]
    pub(super) fn trace_in_tree<S: Simd>(&mut self, simd: S, job: Job, root: Link, homes: &[u32]) {
        self.in_batches(simd, job, (homes.iter().copied(), FEWEST_RAYS), |tracer, batch| {
            tracer.trace_batch(simd, job, root, batch);
        });
    }

    #[inline(never)]
    fn trace_batch<S: Simd>(&mut self, simd: S, job: Job, root: Link, batch: &[Measured]) {
        let world = job.world.obstacles;
        let all = batch.iter().fold(Bounds::EMPTY, |all, &(_, bounds)| all.union(bounds));
        let covered: f32 = batch.iter().map(|(_, bounds)| bounds.area()).sum();
        // Targets come in no order, so they share a cut only in a level that is small for their rays.
        let are_targets = job.bundles[0].viewer.looks_back;
        if covered >= all.area() * if are_targets { 1.0 } else { SCATTERED } {
            self.make_cut(simd, world, root, all);
            if !(are_targets && self.cut.has_nodes) {
                return self.trace_in_cut(simd, job, batch);
            }
        }
        for fan @ &(home, bounds) in batch {
            let rays = self.outcomes[home as usize].clear.count_ones() as usize;
            if rays >= RAYS_PER_CUT && self.descent.wait == 0 {
                self.make_cut(simd, world, root, bounds);
                self.descent.wait = self.cut.len / (BOXES_PER_RAY * rays) * PATIENCE;
            } else {
                let (middle, half) = bounds.centred();
                (self.cut.len, self.descent.wait) = (0, self.descent.wait.saturating_sub(1));
                self.cut.push(middle, half, root);
                self.cut.seal(simd);
            }
            self.trace_in_cut(simd, job, std::slice::from_ref(fan));
        }
    }

    #[inline(never)]
    fn make_cut<S: Simd>(&mut self, simd: S, world: &Obstacles, root: Link, bounds: Bounds) {
        apart!(cut_trees: simd, world.cut(simd, &mut self.cutter, root, (bounds, MOST_NODES), &mut self.cut));
    }

    /// Traces some outcomes' clear rays among the boxes of the cut.
    #[inline(never)]
    pub(super) fn trace_in_cut<S: Simd>(&mut self, simd: S, job: Job, batch: &[Measured]) {
        simd.vectorize(
            #[inline(always)]
            || {
                let Self { descent, cut, outcomes, .. } = self;
                for &(home, bounds) in batch {
                    let outcome = &mut outcomes.data[home as usize];
                    let viewer = &job.bundles[outcome.bundle as usize].viewer;
                    let near = descent.find_near(simd, cut, viewer, bounds);
                    if near > 0 {
                        descent.fan.fill(simd, viewer, job.rays, outcome, bounds);
                        descent.meet(simd, cut, near);
                        let first = descent.queue_met(cut, near);
                        descent.run(simd, job, first, outcome);
                    }
                }
            },
        );
    }
}
