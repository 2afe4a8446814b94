//! The observers who need a check in full, each with a chain of the targets that may be in its view.

use crate::buffer::Buffer;
use crate::column::{Column, Flags};
use crate::detection::eye::{Eye, Finder, SURE, Scanned};
use crate::detection::lists::BATCH;
use crate::detection::targets::Targets;
use crate::lanes::*;
use crate::obstacles::Rays;
use crate::tree::Bounds;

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
    pub(super) fn finder<'a>(&'a self, targets: &'a Targets) -> impl Finder {
        Chains { handed: self, targets, planned: 0 }
    }

    pub(super) fn bytes(&self) -> usize {
        self.heads.bytes() + self.links.bytes()
    }
}

struct Chains<'a> {
    handed: &'a Handed,
    targets: &'a Targets,
    /// A bit for each eye that is to look.
    planned: u64,
}

impl Finder for Chains<'_> {
    #[inline(always)]
    fn cover<S: Simd>(&mut self, _: S, _: impl FnOnce() -> Bounds) {}

    #[inline(always)]
    fn plan<S: Simd>(&mut self, _: S, _: &Eye, number: usize) {
        self.planned |= 1 << number;
    }

    /// The chains are in memory already, so a batch is never too large.
    #[inline(always)]
    fn planned(&self) -> usize {
        0
    }

    #[inline(always)]
    fn scan<S: Simd>(&mut self, simd: S, eyes: &[Eye; BATCH], rays: &mut Rays) -> Scanned {
        let (ids, positions) = (self.targets.roster.ids(), self.targets.position.reader());
        let (planned, mut ends) = (std::mem::take(&mut self.planned), [0; BATCH]);
        let mut writer = rays.writer(self.handed.links.len.min(BATCH * ids.len()));
        for number in Bits(planned) {
            let eye = &eyes[number % BATCH];
            for target in self.handed.chain(eye.slot as usize) {
                writer.push(eye.looks_at_point(positions(target)), ids[target]);
            }
            ends[number % BATCH] = writer.len;
        }
        rays.len = writer.len;

        let (mut start, mut least) = (0, splat(simd, f32::INFINITY));
        for number in Bits(planned) {
            let (eye, end) = (eyes[number % BATCH].in_every_lane(simd), ends[number % BATCH]);
            for at in (start..end).step_by(width::<S>()) {
                let margin = eye.margin(Triple::load(simd, &rays.ends, at));
                least = first_lanes(simd, end - at).select(least.min(margin), least);
            }
            start = end;
        }
        Scanned { ends, has_doubts: least.simd_le(SURE).any_true() }
    }
}
