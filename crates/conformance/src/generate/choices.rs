//! The source of every decision that a generator makes.

use std::ops::RangeInclusive;

/// A stream of choices, from a seed or from bytes. It is the same on every platform.
///
/// Low values mean simple things, so bytes that a property test or a fuzzer has shortened or
/// zeroed give a simpler case.
#[derive(Clone, Debug)]
pub struct Choices<'a>(Source<'a>);

#[derive(Clone, Debug)]
enum Source<'a> {
    Seed(u64),
    Bytes(&'a [u8]),
}

impl<'a> Choices<'a> {
    /// An endless stream.
    pub fn from_seed(seed: u64) -> Self {
        Self(Source::Seed(seed))
    }

    /// The stream for one numbered case of a campaign, unrelated to its neighbours'.
    pub fn from_seed_and_index(seed: u64, index: u64) -> Self {
        Self::from_seed(mix(mix(seed) ^ index))
    }

    /// Choices read from bytes. Once those run out, every choice is the simplest.
    pub fn from_bytes(bytes: &'a [u8]) -> Self {
        Self(Source::Bytes(bytes))
    }

    /// A number under `bound`, or 0 if there is none.
    pub fn below(&mut self, bound: u32) -> u32 {
        if bound <= 1 {
            return 0;
        }
        match &mut self.0 {
            // SplitMix64.
            Source::Seed(state) => {
                *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
                (((mix(*state) >> 32) * u64::from(bound)) >> 32) as u32
            }
            Source::Bytes(bytes) => {
                let wanted = (bound - 1).ilog2() as usize / 8 + 1;
                let (taken, rest) = bytes.split_at(wanted.min(bytes.len()));
                *bytes = rest;
                taken.iter().fold(0, |value, &byte| value << 8 | u32::from(byte)) % bound
            }
        }
    }

    /// A stream of its own, for bulk that would use up a fuzzer's bytes.
    pub fn fork(&mut self) -> Choices<'static> {
        Choices::from_seed(u64::from(self.below(u32::MAX)))
    }

    /// A place in a list of `count` things, or 0 if it is empty.
    pub fn index(&mut self, count: usize) -> usize {
        self.below(count as u32) as usize
    }

    /// A number in the range, which must not be empty.
    pub fn count(&mut self, range: RangeInclusive<usize>) -> usize {
        range.start() + self.index(range.end() - range.start() + 1)
    }

    /// 0, 1, −1, 2, −2 and so on, up to `size` either way.
    pub fn signed(&mut self, size: u32) -> i32 {
        let choice = self.below(2 * size + 1);
        if choice % 2 == 1 { choice.div_ceil(2) as i32 } else { -((choice / 2) as i32) }
    }

    /// True once in so many times. The simplest choice is false.
    pub fn one_in(&mut self, odds: u32) -> bool {
        self.below(odds) == odds - 1
    }

    /// One of the options, of which there must be some.
    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.index(options.len())].clone()
    }

    /// One of the options, unless there are none.
    pub fn pick_if_any<T: Clone>(&mut self, options: &[T]) -> Option<T> {
        (!options.is_empty()).then(|| self.pick(options))
    }

    /// A number from `low` to `high`.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * (self.below(1 << 24) as f32 / (1 << 24) as f32)
    }

    /// Puts the items in any order. The simplest is the one that they have.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for at in 0..items.len() {
            items.swap(at, at + self.index(items.len() - at));
        }
    }

    /// So many things, each made from these choices.
    pub(crate) fn several<T>(
        &mut self,
        count: RangeInclusive<usize>,
        mut make: impl FnMut(&mut Self) -> T,
    ) -> Vec<T> {
        (0..self.count(count)).map(|_| make(self)).collect()
    }
}

fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}
