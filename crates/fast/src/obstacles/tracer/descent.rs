//! Takes rays down the obstacles' trees, for all that no cut has decided.

use super::{FANS, Job, Tracer};
use crate::buffer::Buffer;
use crate::lanes::*;
use crate::obstacles::fan::{Fan, Span};
use crate::obstacles::{Obstacles, Rays};
use crate::tree::{Link, Node};

/// How many tasks are taken off the stack together, so that they overlap in the CPU.
const TOGETHER: usize = 32;

/// Some of a fan's rays, which meet a link's box: the link's two words, the fan, and a mask.
/// It is an array so that vectors can write it.
pub(super) type Task = [u32; 4];

impl Tracer {
    #[inline(always)]
    pub(super) fn start_at_root(&mut self, fan: usize) {
        let Link { item, owner } = Obstacles::ROOT;
        self.tasks.push([item, owner, fan as u32, self.fans[fan].clear]);
    }

    /// Depth first, so that a ray blocked early is spared the rest of its way.
    #[inline(always)]
    pub(super) fn run_tasks<S: Simd>(&mut self, simd: S, world: &Obstacles, rays: &Rays) {
        let parts = &world.parts[..];
        while self.tasks.len > 0 {
            let taken = self.tasks.len.saturating_sub(TOGETHER)..self.tasks.len;
            let mut batch = [Task::default(); TOGETHER];
            let mut count = 0;
            for &[item, owner, number, asked] in &self.tasks[taken.clone()] {
                let fan = &self.fans[number as usize % FANS];
                world.prefetch(Link { item, owner });
                let heeded = parts.get(owner as usize).map_or(u32::MAX, |part| fan.heeds(part));
                let asked = asked & fan.clear & heeded;
                batch[count % TOGETHER] = [item, owner, number, asked];
                count += usize::from(asked != 0);
            }
            self.tasks.len = taken.start;

            for &[item, owner, number, asked] in &batch[..count] {
                let (link, fan) = (Link { item, owner }, &mut self.fans[number as usize % FANS]);
                fan.tests += 1;
                if link.is_node() {
                    open(simd, world.children(link), (fan, number), asked, &mut self.tasks);
                } else {
                    let part = &parts[owner as usize];
                    fan.clear &= !fan.blocked(simd, part, link, rays, asked, &mut self.in_mesh);
                }
            }
        }
    }

    /// Holds the cuts and the wall lists to a search from the root.
    #[inline(always)]
    pub(super) fn audit<S: Simd>(&mut self, simd: S, job: Job) {
        for home in 0..self.outcomes.len {
            let found = self.outcomes[home];
            self.outcomes.data[home].clear = low_bits(found.count as usize) as u32;
            let bounds = job.bundles[found.bundle as usize].bounds(simd, job.rays);
            self.add_fan(simd, job, home as u32);
            self.fans[0].set_span(Span::new(self.fans[0].viewer.eye.into(), bounds));
            self.start_at_root(0);
            self.finish_fans(simd, job);
            let truth = std::mem::replace(&mut self.outcomes.data[home], found);
            assert_eq!(found.clear, truth.clear, "an f32 filter was sure, and wrong");
        }
    }
}

/// Adds a task for each of a node's children that some of the `asked` rays meet.
#[inline(always)]
fn open<S: Simd>(
    simd: S,
    node: &Node,
    (fan, number): (&Fan, u32),
    asked: u32,
    tasks: &mut Buffer<Task>,
) {
    let eye = Triple::splat(simd, fan.viewer.eye);
    for at in vectors(simd, BLOCK) {
        let met = fan.meet_boxes(simd, node.relative_to(simd, at, eye), asked);
        let keep = met.simd_ne(0);
        let (item, owner) = (
            words(simd, &node.item, at).compress(keep),
            words(simd, &node.owner, at).compress(keep),
        );
        let fields = [item, owner, S::u32s::splat(simd, number), met.compress(keep)];
        let (first, second) = (fields[0].interleave(fields[2]), fields[1].interleave(fields[3]));
        let (low, high) = (first.0.interleave(second.0), first.1.interleave(second.1));
        let room = tasks.room(0).as_flattened_mut();
        for (part, four) in [low.0, low.1, high.0, high.1].into_iter().enumerate() {
            put(four, room, part * width::<S>());
        }
        tasks.len += count::<S>(keep);
    }
}
