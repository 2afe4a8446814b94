//! Finds the targets near each observer in its cell, for those who need a check in full.

use super::cells::Reader;
use crate::detection::eye::{Eye, Finder, Scanned};
use crate::detection::lists::BATCH;
use crate::lanes::*;
use crate::obstacles::Rays;
use crate::tree::Bounds;

pub(super) struct Scanner<'a> {
    cells: Reader<'a>,
    /// A bit for each eye that is to look.
    planned: u64,
    blocks: usize,
}

impl<'a> Scanner<'a> {
    #[inline(always)]
    pub(super) fn new(cells: Reader<'a>) -> Self {
        Self { cells, planned: 0, blocks: 0 }
    }
}

impl Finder for Scanner<'_> {
    #[inline(always)]
    fn cover<S: Simd>(&mut self, _: S, _: impl FnOnce() -> Bounds) {}

    #[inline(always)]
    fn plan<S: Simd>(&mut self, _: S, eye: &Eye, number: usize) {
        self.planned |= 1 << number;
        self.blocks += self.cells.near(eye.slot as usize).len().div_ceil(BLOCK);
    }

    #[inline(always)]
    fn planned(&self) -> usize {
        self.blocks
    }

    #[inline(always)]
    fn scan<S: Simd>(&mut self, simd: S, eyes: &[Eye; BATCH], rays: &mut Rays) -> Scanned {
        let (mut ends, mut doubts) = ([0; BATCH], S::mask32s::splat(simd, false));
        let mut writer = rays.writer(std::mem::take(&mut self.blocks) * BLOCK);
        for number in Bits(std::mem::take(&mut self.planned)) {
            let eye = &eyes[number % BATCH];
            let near = self.cells.near(eye.slot as usize);
            for at in near.clone().step_by(width::<S>()) {
                doubts |= eye.take(
                    simd,
                    self.cells.candidates(simd, at, (near.end - at) as u32),
                    &mut writer,
                );
            }
            ends[number % BATCH] = writer.len;
        }
        rays.len = writer.len;
        Scanned { ends, has_doubts: doubts.any_true() }
    }
}
