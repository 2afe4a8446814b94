//! Several numbers of every entity, column after column in one piece of memory.
//!
//! One bounds check serves all the columns, and a small crowd's lie side by side, which cold caches
//! load twice as quickly as scattered lines.

use std::array::from_fn;
use std::slice;

use crate::lanes::BLOCK;
use crate::prefetch::prefetch_at;

#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
struct Line([f32; BLOCK]);

/// Each column starts on a cache line. Lanes past the length hold old values or zeros, which kernels
/// may compute on but never report.
#[derive(Clone, Debug, Default)]
pub(crate) struct Table<const N: usize> {
    /// Only the total counts: each column has as many lines as this has items.
    lines: Box<[[Line; N]]>,
    len: usize,
}

impl<const N: usize> Table<N> {
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        // An odd number of lines keeps the columns from falling on the same cache sets.
        let lines = vec![[Line([0.0; _]); N]; capacity.div_ceil(BLOCK) | 1];
        Self { lines: lines.into(), len: 0 }
    }

    #[inline(always)]
    fn capacity(&self) -> usize {
        self.lines.len() * BLOCK
    }

    /// The columns, with the lanes past their length.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub(crate) fn lanes(&self) -> [&[f32]; N] {
        let (first, len) = (self.lines.as_ptr().cast::<f32>(), self.capacity());
        // SAFETY: a line is all floats with no padding, so the lines hold `N` times `len` of them.
        from_fn(|column| unsafe { slice::from_raw_parts(first.add(column * len), len) })
    }

    #[inline(always)]
    #[allow(unsafe_code)]
    pub(crate) fn lanes_mut(&mut self) -> [&mut [f32]; N] {
        let (len, first) = (self.capacity(), self.lines.as_mut_ptr().cast::<f32>());
        // SAFETY: as in `lanes`, and the columns do not overlap.
        from_fn(|column| unsafe { slice::from_raw_parts_mut(first.add(column * len), len) })
    }

    #[inline(always)]
    pub(crate) fn columns(&self) -> [&[f32]; N] {
        self.lanes().map(|column| &column[..self.len])
    }

    #[inline(always)]
    pub(crate) fn columns_mut(&mut self) -> [&mut [f32]; N] {
        let len = self.len;
        self.lanes_mut().map(|column| &mut column[..len])
    }

    /// The slot may be past the end.
    #[inline(always)]
    pub(crate) fn prefetch(&self, slot: usize) {
        self.lanes().into_iter().for_each(|column| prefetch_at::<1, _>(column, slot));
    }

    /// New entries hold arbitrary values.
    #[inline(always)]
    pub(crate) fn set_len(&mut self, len: usize) {
        if len > self.capacity() {
            self.grow(len);
        }
        self.len = len;
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, len: usize) {
        let mut larger = Self::with_capacity(len.max(2 * self.len));
        larger.copy_from(self);
        *self = larger;
    }

    /// Writes an entry, which may be the one just past the end.
    #[inline]
    pub(crate) fn set(&mut self, slot: usize, entry: impl Into<[f32; N]>) {
        self.set_len(self.len.max(slot + 1));
        for (column, value) in self.lanes_mut().into_iter().zip(entry.into()) {
            column[slot] = value;
        }
    }

    #[inline]
    pub(crate) fn swap_remove(&mut self, slot: usize) {
        let last = self.len - 1;
        self.lanes_mut().into_iter().for_each(|column| column[slot] = column[last]);
        self.len = last;
    }

    #[inline(always)]
    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.set_len(other.len);
        for (to, from) in self.lanes_mut().into_iter().zip(other.lanes()) {
            match other.len {
                // This spares a small pass with cold caches the loading of `memcpy`.
                1..=BLOCK => to[..BLOCK].copy_from_slice(&from[..BLOCK]),
                len => to[..len].copy_from_slice(&from[..len]),
            }
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&*self.lines)
    }
}
