//! One field of every entity, laid out so that vectors load it whole.

use std::ops::{Index, IndexMut};

use fearless_simd::dispatch;
use glam::Vec3;
use tickproof_spec::limits::MAX_MAGNITUDE;
use tickproof_spec::{Error, Id, check};

use crate::Backend;
use crate::lanes::*;
use crate::prefetch::prefetch_at;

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

    /// Its first so many lanes, which may go past its length to the end of the block.
    #[inline(always)]
    pub(crate) fn lanes(&self, count: usize) -> &[T] {
        // The remainder shows that the sum cannot overflow, which leaves one check.
        let start = self.start % BLOCK;
        self.data.get(start..start + count).expect("a column has whole blocks")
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

    #[inline(never)]
    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.set_len(other.len);
        match other.len {
            // This spares a small pass with cold caches the loading of `memcpy`.
            1..=BLOCK => self.data[self.start..][..BLOCK].copy_from_slice(other.lanes(BLOCK)),
            _ => self.as_mut_slice().copy_from_slice(other.as_slice()),
        }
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

/// A column of points or directions.
#[derive(Clone, Debug, Default)]
pub(crate) struct Points {
    pub(crate) x: Column<f32>,
    pub(crate) y: Column<f32>,
    pub(crate) z: Column<f32>,
}

impl Points {
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        let column = || Column::with_capacity(capacity);
        Self { x: column(), y: column(), z: column() }
    }

    pub(crate) fn len(&self) -> usize {
        self.x.len()
    }

    #[inline]
    pub(crate) fn set_len(&mut self, len: usize) {
        self.axes().into_iter().for_each(|axis| axis.set_len(len));
    }

    #[inline(always)]
    pub(crate) fn get(&self, slot: usize) -> Vec3 {
        Vec3::new(self.x[slot], self.y[slot], self.z[slot])
    }

    /// The slot may be past the end.
    #[inline(always)]
    pub(crate) fn prefetch(&self, slot: usize) {
        [&self.x, &self.y, &self.z]
            .into_iter()
            .for_each(|axis| prefetch_at::<1, _>(&axis.data, axis.start + slot));
    }

    /// Like [`get`](Self::get), but with one bounds check, for loops.
    #[inline(always)]
    pub(crate) fn reader(&self) -> impl Fn(usize) -> Vec3 {
        self.reader_of(self.len())
    }

    /// The same for the first so many, so that one check can serve other columns too.
    #[inline(always)]
    pub(crate) fn reader_of(&self, len: usize) -> impl Fn(usize) -> Vec3 {
        let (x, y, z) = (self.x.lanes(len), self.y.lanes(len), self.z.lanes(len));
        move |slot| Vec3::new(x[slot], y[slot], z[slot])
    }

    /// Writes an entry, which may be the one just past the end.
    #[inline]
    pub(crate) fn set(&mut self, slot: usize, point: Vec3) {
        self.x.set(slot, point.x);
        self.y.set(slot, point.y);
        self.z.set(slot, point.z);
    }

    #[inline]
    pub(crate) fn swap_remove(&mut self, slot: usize) {
        self.axes().into_iter().for_each(|axis| axis.swap_remove(slot));
    }

    #[inline]
    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.x.copy_from(&other.x);
        self.y.copy_from(&other.y);
        self.z.copy_from(&other.z);
    }

    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S, at: usize) -> Triple<S> {
        Triple { x: self.x.load(simd, at), y: self.y.load(simd, at), z: self.z.load(simd, at) }
    }

    #[inline(always)]
    pub(crate) fn put<S: Simd>(&mut self, at: usize, points: Triple<S>) {
        self.x.put(at, points.x);
        self.y.put(at, points.y);
        self.z.put(at, points.z);
    }

    /// Becomes a checked copy of a batch of positions.
    #[inline(always)]
    pub(crate) fn stage(
        &mut self,
        backend: Backend,
        ids: &[Id],
        positions: &[Vec3],
    ) -> Result<(), Error> {
        check::same_length("positions", ids.len(), positions.len())?;
        match self.read(backend, positions, false) {
            true => Ok(()),
            false => first_error(ids, positions, |position| check::point("position", position)),
        }
    }

    /// Becomes a checked copy of a batch of forward directions.
    #[inline(always)]
    pub(crate) fn stage_forwards(
        &mut self,
        backend: Backend,
        ids: &[Id],
        forwards: &[Vec3],
    ) -> Result<(), Error> {
        check::same_length("forwards", ids.len(), forwards.len())?;
        match self.read(backend, forwards, true) {
            true => Ok(()),
            false => first_error(ids, forwards, |forward| check::direction("forward", forward)),
        }
    }

    /// Becomes a flushed copy of `points`, and says whether all are valid: within the world, and
    /// not zero if they `are_directions`. One function serves both, since it is mostly loaded cold.
    #[inline(never)]
    fn read(&mut self, backend: Backend, points: &[Vec3], are_directions: bool) -> bool {
        dispatch!(backend.level, simd => self.read_with(simd, points, are_directions))
    }

    #[inline(always)]
    fn read_with<S: Simd>(&mut self, simd: S, points: &[Vec3], are_directions: bool) -> bool {
        self.set_len(points.len());
        // As integers, sizes keep their order, and what is not a number is the greatest.
        let (mut least, mut greatest) = (S::u32s::splat(simd, u32::MAX), S::u32s::splat(simd, 0));
        let len = points.len().next_multiple_of(BLOCK);
        let mut axes = self.axes().map(|axis| &mut axis.data[axis.start..][..len]);
        for at in vectors(simd, points.len()) {
            let read = Triple::transposed(simd, points, at, Vec3::ONE).flushed(simd);
            let Triple { x, y, z } = read.abs();
            let size = x.to_bits().max(y.to_bits()).max(z.to_bits());
            (least, greatest) = (least.min(size), greatest.max(size));
            read.put(&mut axes, at);
        }
        greatest.simd_le(MAX_MAGNITUDE.to_bits()).all_true()
            && !(are_directions && least.simd_eq(0).any_true())
    }

    /// Takes the points that a batch staged: all of them in order, or else one for each slot.
    #[inline(never)]
    pub(crate) fn take(&mut self, staged: &mut Self, slots: Option<&[u32]>) {
        match slots {
            None => std::mem::swap(self, staged),
            Some(slots) => self.scatter(staged, slots),
        }
    }

    #[inline(never)]
    fn scatter(&mut self, staged: &mut Self, slots: &[u32]) {
        for (to, from) in self.axes().into_iter().zip(staged.axes()) {
            let to = to.as_mut_slice();
            slots.iter().zip(from.as_slice()).for_each(|(&slot, &value)| to[slot as usize] = value);
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        3 * self.x.bytes()
    }

    #[inline(always)]
    fn axes(&mut self) -> [&mut Column<f32>; 3] {
        [&mut self.x, &mut self.y, &mut self.z]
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
