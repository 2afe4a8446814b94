//! A list that kernels append whole vectors to, keeping only some of the lanes.

use std::ops::Deref;

use crate::lanes::BLOCK;

/// Unlike a `Vec`, its spare room is initialized, so safe code can write past the length first
/// and decide afterwards how much of that counts.
#[derive(Clone, Debug, Default)]
pub(crate) struct Buffer<T> {
    /// The list, then the spare room.
    pub(crate) data: Vec<T>,
    pub(crate) len: usize,
}

impl<T: Copy + Default> Buffer<T> {
    /// An empty list with room from the start, for scratch whose peaks come late and rarely.
    pub(crate) fn with_room(items: usize) -> Self {
        Self { data: vec![T::default(); items + BLOCK], len: 0 }
    }

    /// Empties the list, with so much room for `expected` items that a steady scene's ups and
    /// downs never need more.
    #[inline(always)]
    pub(crate) fn reset(&mut self, expected: usize) {
        self.reset_up_to(expected, usize::MAX / 2);
    }

    /// The same for a list that never holds more than the `most`.
    #[inline(always)]
    pub(crate) fn reset_up_to(&mut self, expected: usize, most: usize) {
        self.len = 0;
        if self.data.len() < most.min(expected + expected / 2) + 256 {
            self.replace((most + most / 8).min(3 * expected) + 1024);
        }
    }

    #[cold]
    #[inline(never)]
    fn replace(&mut self, room: usize) {
        self.data = vec![T::default(); room];
    }

    /// The spare room: `extra` items, and a whole vector more.
    #[inline(always)]
    pub(crate) fn room(&mut self, extra: usize) -> &mut [T] {
        let end = self.len + extra + BLOCK;
        if end > self.data.len() {
            self.grow(end);
        }
        &mut self.data[self.len..end]
    }

    /// Empties the list, and gives the [`room`](Self::room).
    #[inline(always)]
    pub(crate) fn emptied_room(&mut self, extra: usize) -> &mut [T] {
        self.len = 0;
        self.room(extra)
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, item: T) {
        self.room(1)[0] = item;
        self.len += 1;
    }

    #[inline(always)]
    pub(crate) fn extend(&mut self, items: &[T]) {
        self.room(items.len())[..items.len()].copy_from_slice(items);
        self.len += items.len();
    }

    pub(crate) fn bytes(&self) -> usize {
        crate::column::bytes(&self.data)
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, needed: usize) {
        lengthen(&mut self.data, (2 * needed).max(1024));
    }
}

/// `Vec::resize` writes one item at a time, which a fuzzer's build counts one by one.
pub(crate) fn lengthen<T: Copy + Default>(items: &mut Vec<T>, len: usize) {
    let mut longer = vec![T::default(); len];
    longer[..items.len()].copy_from_slice(items);
    *items = longer;
}

impl<T> Deref for Buffer<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.data[..self.len]
    }
}
