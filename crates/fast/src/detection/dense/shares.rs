//! One band's observers, and who has taken which of their batches.
//!
//! A thread starts on a band of its own, which is much the same place from pass to pass and so is in
//! its cache, and then helps with the others. Whichever comes to a band first divides it.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError, RwLock, RwLockReadGuard};

use super::regions::Regions;

/// How many batches a thread takes at a time.
const BATCHES_PER_TURN: usize = 2;

/// On cache lines of its own, since one thread mostly has it to itself.
#[derive(Debug, Default)]
#[repr(align(128))]
pub(super) struct Share {
    /// It has a lock of its own, since waiting to write the regions would mean waiting for their readers.
    is_divided: Mutex<bool>,
    regions: RwLock<Regions>,
    next_batch: AtomicUsize,
}

impl Share {
    pub(super) fn reset(&mut self) {
        *self.is_divided.get_mut().unwrap_or_else(PoisonError::into_inner) = false;
        *self.next_batch.get_mut() = 0;
    }

    /// The first caller since the reset must `divide` them, and any other waits for that.
    #[inline(always)]
    pub(super) fn regions(
        &self,
        divide: impl FnOnce(&mut Regions),
    ) -> RwLockReadGuard<'_, Regions> {
        let mut is_divided = self.is_divided.lock().unwrap_or_else(PoisonError::into_inner);
        if !*is_divided {
            divide(&mut self.regions.write().unwrap_or_else(PoisonError::into_inner));
            *is_divided = true;
        }
        self.regions.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes some of so many batches, unless all are taken.
    #[inline(always)]
    pub(super) fn take_turn(&self, batches: usize) -> Option<Range<usize>> {
        let first = self.next_batch.fetch_add(BATCHES_PER_TURN, Ordering::Relaxed);
        (first < batches).then(|| first..batches.min(first + BATCHES_PER_TURN))
    }

    pub(super) fn bytes(&self) -> usize {
        self.regions.read().map_or(0, |regions| regions.bytes())
    }
}
