//! Shares batches out among threads.
//!
//! Each thread starts on a stretch of its own, which is much the same place from pass to pass and
//! so is in its cache, and then helps with the others'.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

/// How many batches a thread takes at a time.
const BATCHES_PER_TURN: usize = 2;

#[derive(Debug, Default)]
pub(super) struct Turns {
    stretches: Vec<Stretch>,
    arrived: AtomicUsize,
}

/// On cache lines of its own, since one thread mostly has it to itself.
#[derive(Debug)]
#[repr(align(128))]
struct Stretch {
    next: AtomicUsize,
    end: usize,
}

impl Turns {
    pub(super) fn reset(&mut self, batches: usize, threads: usize) {
        let length = batches.div_ceil(threads).next_multiple_of(BATCHES_PER_TURN);
        let stretch = |thread: usize| Stretch {
            next: AtomicUsize::new(thread * length),
            end: batches.min((thread + 1) * length),
        };
        self.stretches.clear();
        self.stretches.extend((0..threads).map(stretch));
        self.arrived = AtomicUsize::new(0);
    }

    /// The batches for one more thread, a turn at a time.
    pub(super) fn take(&self) -> impl Iterator<Item = Range<usize>> {
        let (earlier, own_and_later) =
            self.stretches.split_at(self.arrived.fetch_add(1, Ordering::Relaxed));
        own_and_later.iter().chain(earlier).flat_map(|stretch| {
            std::iter::from_fn(|| {
                let first = stretch.next.fetch_add(BATCHES_PER_TURN, Ordering::Relaxed);
                (first < stretch.end).then(|| first..stretch.end.min(first + BATCHES_PER_TURN))
            })
        })
    }
}
