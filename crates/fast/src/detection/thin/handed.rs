//! The observers who need a check in full, each with a chain of the targets that may be in its view.

use crate::buffer::Buffer;
use crate::column::{Column, Flags};
use crate::detection::context::Context;
use crate::detection::eye::{Eye, Finder, Pose, SURE, Scanned};
use crate::detection::lists::BATCH;
use crate::detection::observers::Observers;
use crate::detection::targets::Targets;
use crate::lanes::*;
use crate::obstacles::Rays;

/// Ends a chain.
const NO_LINK: u32 = u32::MAX;

#[derive(Debug, Default)]
pub(super) struct Handed {
    pub(super) observers: Flags,
    /// The first link of each of those.
    heads: Column<u32>,
    /// A target's slot, and the next link.
    links: Buffer<[u32; 2]>,
}

impl Handed {
    #[inline(always)]
    pub(super) fn reset(&mut self, observers: usize) {
        self.observers.reset(observers);
        self.heads.set_len(observers);
        self.links.reset(self.links.len);
    }

    /// Gives each observer an empty chain, and says whether there are any.
    #[inline(always)]
    pub(super) fn begin_chains(&mut self) -> bool {
        self.observers.iter().map(|slot| self.heads[slot] = NO_LINK).count() > 0
    }

    /// Puts a target at the start of an observer's chain.
    #[inline(always)]
    pub(super) fn add(&mut self, observer: usize, target: u32) {
        let next = std::mem::replace(&mut self.heads[observer], self.links.len as u32);
        self.links.push([target, next]);
    }

    /// The slots of an observer's targets.
    #[inline(always)]
    pub(super) fn chain(&self, observer: usize) -> impl Iterator<Item = usize> {
        let head = if self.observers.get(observer) { self.heads[observer] } else { NO_LINK };
        let link = |number: u32| self.links.get(number as usize);
        std::iter::successors(link(head), move |&&[_, next]| link(next)).map(|it| it[0] as usize)
    }

    #[inline(always)]
    pub(super) fn finder<'a>(&'a self, pass: &Context<'a>) -> impl Finder + use<'a> {
        Chains { handed: self, observers: pass.observers, targets: pass.targets }
    }

    pub(super) fn bytes(&self) -> usize {
        self.heads.bytes() + self.links.bytes()
    }
}

struct Chains<'a> {
    handed: &'a Handed,
    observers: &'a Observers,
    targets: &'a Targets,
}

impl Finder for Chains<'_> {
    #[inline(always)]
    fn poses(&self) -> impl Fn(u32) -> Pose {
        |slot| self.observers.pose(slot as usize)
    }

    /// The chains are in memory already, so a batch is never too large.
    #[inline(always)]
    fn scan<S: Simd>(
        &mut self,
        simd: S,
        eyes: &[Eye; BATCH],
        wanted: u64,
        rays: &mut Rays,
        scanned: &mut Scanned,
    ) {
        let (ids, positions) = (self.targets.roster.ids(), self.targets.position.reader());
        (rays.len, scanned.left, scanned.doubts) = (0, wanted, 0);
        rays.reserve(self.handed.links.len.min(BATCH * ids.len()));
        let mut ends = [0; BATCH];
        for number in Bits(wanted) {
            let eye = &eyes[number % BATCH];
            for target in self.handed.chain(eye.pose.slot as usize) {
                rays.push(eye.looks_at_point(positions(target)), ids[target]);
            }
            ends[number % BATCH] = rays.len;
        }

        let mut start = 0;
        for number in Bits(wanted) {
            let (eye, end) = (eyes[number % BATCH].in_every_lane(simd), ends[number % BATCH]);
            let mut has_doubts = false;
            for at in (start..end).step_by(width::<S>()) {
                let margin = eye.margin(Triple::load(simd, &rays.ends, at));
                has_doubts |= (first_lanes(simd, end - at) & margin.simd_le(SURE)).any_true();
            }
            scanned.add(number, end, has_doubts);
            start = end;
        }
    }
}
