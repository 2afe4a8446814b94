//! The dense path, for crowds in which each observer has many targets near it.
//!
//! ```text
//! keep observers and targets in groups of 16 neighbours, and a tree over the targets' groups
//! for each batch of 64 neighbouring observers:
//!     cut the tree down to the groups that the batch can reach
//!     for each observer: test the groups that touch its cone, a vector of targets at a time
//!     trace the batch's rays, and write its lists
//! ```
//!
//! Neighbours see much the same targets and the same walls, so they share one search of each tree.

mod scan;
mod tree;
mod turns;

pub(super) use self::scan::Room;
use self::scan::Scanner;
use self::tree::TargetTree;
use self::turns::Turns;
use super::checker::Checker;
use super::context::Context;
use super::eye::Finder;
use super::lists::{BATCH, Lists};
use super::observers::Observers;
use super::targets::Targets;
use crate::lanes::*;

/// Waking a thread costs about as much as this many groups.
const GROUPS_PER_THREAD: usize = 8;

#[derive(Debug, Default)]
pub(super) struct Dense {
    tree: TargetTree,
    turns: Turns,
}

impl Dense {
    /// Brings the groups and the tree up to date, and gives how many of `threads` can be kept busy.
    #[inline(always)]
    pub(super) fn index<S: Simd>(
        &mut self,
        simd: S,
        observers: &mut Observers,
        targets: &mut Targets,
        threads: usize,
    ) -> usize {
        let reach = observers.usual.typical_reach;
        let sorted_targets = self.tree.update(simd, targets, reach);
        let Observers { clusters, position, .. } = observers;
        clusters.measure(simd, position, |_, _, _| {});
        // Two sorts in one frame would make its spike twice as high.
        if clusters.is_worn(reach, if sorted_targets { 4.0 } else { 1.5 }) {
            clusters.sort(position);
        }
        let groups = clusters.groups().len();
        let threads = threads.min(groups / GROUPS_PER_THREAD).max(1);
        self.turns.reset(groups, threads);
        threads
    }

    #[inline(always)]
    pub(super) fn finder<'a, S: Simd>(&'a self, simd: S, room: &'a mut Room) -> impl Finder {
        Scanner::new(simd, &self.tree, room)
    }

    /// Does one thread's part of a pass.
    #[inline(always)]
    pub(super) fn run<S: Simd>(
        &self,
        simd: S,
        pass: &Context,
        (checker, room): (&mut Checker, &mut Room),
        lists: &mut Lists,
    ) {
        let (groups, mut finder) = (pass.observers.clusters.groups(), self.finder(simd, room));
        for turn in self.turns.take() {
            checker.enlisted.len = 0;
            groups[turn.clone()].iter().for_each(|group| checker.enlisted.extend(group.slots()));
            let mut upcoming = [[0; BLOCK]; BATCH / BLOCK];
            for (slots, group) in upcoming.iter_mut().zip(&groups[turn.end..]) {
                *slots = *group.padded_slots();
            }
            checker.run_enlisted(simd, pass, &mut finder, upcoming.as_flattened(), lists);
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.tree.bytes()
    }
}
