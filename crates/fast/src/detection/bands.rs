//! Divides the world along x into a band for each thread, with about as many observers in each.

use super::observers::Observers;
use crate::column::bytes;
use crate::lanes::*;

/// Borders are drawn through about this many observers.
const SAMPLE: usize = 256;

/// The x at which each band ends, but for the last.
#[derive(Debug, Default)]
pub(super) struct Bands(Vec<f32>);

#[derive(Clone, Copy, Debug)]
pub(super) struct Band {
    low: f32,
    high: f32,
}

impl Bands {
    /// Shares so many `slots` out evenly, and gives how many bands there are: at least one.
    #[inline(always)]
    pub(super) fn draw(
        &mut self,
        observers: &Observers,
        (slots, count): (impl Iterator<Item = usize>, usize),
        threads: usize,
    ) -> usize {
        self.0.clear();
        if threads > 1 {
            let sample = slots.step_by(count.div_ceil(SAMPLE));
            self.draw_through(&mut sample.map(|slot| observers.position.get(slot).x), threads);
        }
        self.0.len() + 1
    }

    #[inline(never)]
    fn draw_through(&mut self, xs: &mut impl Iterator<Item = f32>, threads: usize) {
        let mut sample = [0.0; SAMPLE];
        let len = sample.iter_mut().zip(xs).map(|(room, x)| *room = x).count();
        sample[..len].sort_unstable_by(f32::total_cmp);
        self.0.extend((1..threads).map(|thread| sample[thread * len / threads]));
    }

    #[inline(always)]
    pub(super) fn get(&self, number: usize) -> Band {
        let low = number.checked_sub(1).map_or(Band::WHOLE.low, |before| self.0[before]);
        Band { low, high: self.0.get(number).copied().unwrap_or(Band::WHOLE.high) }
    }

    pub(super) fn bytes(&self) -> usize {
        bytes(&self.0)
    }
}

impl Band {
    pub(super) const WHOLE: Self = Self { low: f32::NEG_INFINITY, high: f32::INFINITY };

    /// A bit for each observer that is in it, among those of one word of flags.
    #[inline(always)]
    pub(super) fn members<S: Simd>(self, simd: S, observers: &Observers, word: usize) -> u64 {
        let count = 64.min(observers.roster.len() - 64 * word);
        if !self.low.is_finite() && !self.high.is_finite() {
            return low_bits(count);
        }
        let mut members = 0;
        for at in vectors(simd, count) {
            let x = observers.position.load(simd, 64 * word + at).x;
            members |= (x.simd_ge(self.low) & x.simd_lt(self.high)).to_bitmask() << at;
        }
        members & low_bits(count)
    }
}
