//! The last few events of a kind, for whoever keeps something that they can outdate.

const KEPT: usize = 32;

#[derive(Clone, Debug, Default)]
pub(crate) struct Recent<T> {
    count: u64,
    last: [T; KEPT],
}

impl<T: Copy> Recent<T> {
    pub(crate) fn push(&mut self, event: T) {
        self.last[self.count as usize % KEPT] = event;
        self.count += 1;
    }

    /// The events after the first `known`, which then counts them too, or `None` if they are too
    /// many to have been kept.
    #[inline]
    pub(crate) fn catch_up(&self, known: &mut u64) -> Option<impl Iterator<Item = T> + use<'_, T>> {
        let first = std::mem::replace(known, self.count);
        let events = (first..self.count).map(|number| self.last[number as usize % KEPT]);
        (self.count.wrapping_sub(first) <= KEPT as u64).then_some(events)
    }
}
