//! One field of every entity, laid out so that vectors load it whole.

use std::ops::{Index, IndexMut};

use tickproof_spec::{Error, Id};

use crate::lanes::*;

/// A growable array that starts on a cache line. Lanes past its length hold old values or zeros,
/// which kernels may compute on but never report.
#[derive(Debug, Default)]
pub(crate) struct Column<T> {
    /// Some slack to reach a cache line, then whole blocks.
    data: Vec<T>,
    start: usize,
    len: usize,
}

impl<T: Copy + Default> Column<T> {
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        let data = vec![T::default(); capacity.next_multiple_of(BLOCK) + BLOCK];
        let start = data.as_ptr().addr().wrapping_neg() % 64 / size_of::<T>() % BLOCK;
        Self { data, start, len: 0 }
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn as_slice(&self) -> &[T] {
        &self.data[self.start..][..self.len]
    }

    pub(crate) fn as_mut_slice(&mut self) -> &mut [T] {
        &mut self.data[self.start..][..self.len]
    }

    /// New entries hold arbitrary values.
    #[inline]
    pub(crate) fn set_len(&mut self, len: usize) {
        if len + BLOCK > self.data.len() {
            self.grow(len);
        }
        self.len = len;
    }

    #[cold]
    fn grow(&mut self, len: usize) {
        let mut larger = Self::with_capacity(len.max(2 * self.len));
        larger.copy_from(self);
        *self = larger;
    }

    /// Writes an entry, which may be the one just past the end.
    #[inline]
    pub(crate) fn set(&mut self, slot: usize, value: T) {
        self.set_len(self.len.max(slot + 1));
        self[slot] = value;
    }

    #[inline]
    pub(crate) fn swap_remove(&mut self, slot: usize) {
        self.len -= 1;
        self[slot] = self[self.len];
    }

    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.set_len(other.len);
        self.as_mut_slice().copy_from_slice(other.as_slice());
    }

    /// The vector that starts at `at`, a multiple of its width.
    #[inline(always)]
    pub(crate) fn load<S: Simd, V: SimdBase<S, Element = T>>(&self, simd: S, at: usize) -> V {
        load(simd, &self.data, self.start + at)
    }

    #[inline(always)]
    pub(crate) fn put<S: Simd, V: SimdBase<S, Element = T>>(&mut self, at: usize, vector: V) {
        put(vector, &mut self.data, self.start + at);
    }

    pub(crate) fn bytes(&self) -> usize {
        bytes(&self.data)
    }
}

impl<T: Copy + Default> Clone for Column<T> {
    fn clone(&self) -> Self {
        let mut copy = Self::with_capacity(self.data.len().saturating_sub(BLOCK));
        copy.copy_from(self);
        copy
    }
}

impl Column<f32> {
    #[inline(always)]
    pub(crate) fn floats<S: Simd>(&self, simd: S, at: usize) -> S::f32s {
        self.load(simd, at)
    }
}

impl<T> Index<usize> for Column<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, slot: usize) -> &T {
        &self.data[self.start + slot]
    }
}

impl<T> IndexMut<usize> for Column<T> {
    #[inline(always)]
    fn index_mut(&mut self, slot: usize) -> &mut T {
        &mut self.data[self.start + slot]
    }
}

/// One bit for every entity.
#[derive(Clone, Debug, Default)]
pub(crate) struct Flags {
    pub(crate) words: Vec<u64>,
}

impl Flags {
    /// Makes room for `len` flags, all clear.
    #[inline]
    pub(crate) fn reset(&mut self, len: usize) {
        self.words.clear();
        self.words.resize(len.div_ceil(64), 0);
    }

    /// It calls no `memset`, which a small pass with cold caches would have to load.
    #[inline(always)]
    pub(crate) fn clear(&mut self) {
        self.words.iter_mut().filter(|word| **word != 0).for_each(|word| *word = 0);
    }

    /// Makes sure of a word for each of `len` flags.
    #[inline(always)]
    pub(crate) fn cover(&mut self, len: usize) {
        if self.words.len() < len.div_ceil(64) {
            self.words.resize(len.div_ceil(64), 0);
        }
    }

    #[inline(always)]
    pub(crate) fn get(&self, slot: usize) -> bool {
        self.words.get(slot / 64).is_some_and(|word| word >> (slot % 64) & 1 == 1)
    }

    /// Raises the flags from `at` that `bits` has. They must lie in one word.
    #[inline(always)]
    pub(crate) fn raise(&mut self, at: usize, bits: u64) {
        self.words[at / 64] |= bits << (at % 64);
    }

    pub(crate) fn set(&mut self, slot: usize, value: bool) {
        self.cover(slot + 1);
        self.words[slot / 64] &= !(1 << (slot % 64));
        self.raise(slot, u64::from(value));
    }

    /// Moves the flag of the `last` entity to `slot`.
    pub(crate) fn swap_remove(&mut self, slot: usize, last: usize) {
        self.set(slot, self.get(last));
        self.set(last, false);
    }

    #[inline(always)]
    pub(crate) fn count(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The slots whose flag is set, lowest first.
    #[inline(always)]
    pub(crate) fn iter(&self) -> impl Iterator<Item = usize> {
        let words = self.words.iter().enumerate();
        words.flat_map(|(index, &word)| Bits(word).map(move |bit| index * 64 + bit))
    }
}

/// Writes an entry of a `Vec`, which may be the one just past the end.
pub(crate) fn set_or_push<T>(items: &mut Vec<T>, slot: usize, value: T) {
    match items.get_mut(slot) {
        Some(item) => *item = value,
        None => items.push(value),
    }
}

/// Equally long parts, so that one bounds check serves them all.
#[inline(always)]
pub(crate) fn split_evenly<T, const N: usize>(mut items: &mut [T]) -> [&mut [T]; N] {
    let len = items.len() / N;
    std::array::from_fn(|_| items.split_off_mut(..len).expect("there are so many"))
}

/// The heap memory that a `Vec` holds.
pub(crate) fn bytes<T>(items: &Vec<T>) -> usize {
    items.capacity() * size_of::<T>()
}

/// The error for the first bad entry of a batch, naming its id.
#[cold]
pub(crate) fn first_error<T: Copy, U>(
    ids: &[Id],
    entries: &[T],
    check: impl Fn(T) -> Result<U, Error>,
) -> Result<(), Error> {
    ids.iter().zip(entries).try_for_each(|(id, &entry)| match check(entry) {
        Err(Error::Invalid { field, problem }) => {
            Err(Error::invalid(field, format!("of id {id} {problem}")))
        }
        other => other.map(drop),
    })
}
