//! Reading a pass's results in place.

use std::fmt;
use std::time::Duration;

use tickproof_math::store;
use tickproof_spec::Id;
use tickproof_spec::detection::Remembered;

use super::lists::Record;

/// What the last pass left one observer with. Every list is sorted by id.
#[derive(Clone, Copy)]
pub struct Report<'a> {
    record: Record<'a>,
    now: f64,
}

impl<'a> Report<'a> {
    #[inline]
    pub(super) fn new(record: Record<'a>, now: f64) -> Self {
        Self { record, now }
    }

    /// The targets that it sees.
    #[inline]
    pub fn seen(&self) -> &'a [Id] {
        self.record.seen()
    }

    /// In `seen` now, and not after the pass before.
    #[inline]
    pub fn gained(&self) -> &'a [Id] {
        self.record.gained()
    }

    /// In `seen` after the pass before, and not now.
    #[inline]
    pub fn lost(&self) -> &'a [Id] {
        self.record.lost()
    }

    /// The targets in its area, whether or not it is watching. `None` unless the pass
    /// [tracked that](super::Detection::track_in_area).
    pub fn in_area(&self) -> Option<&'a [Id]> {
        self.record.lists().has_in_area.then(|| self.record.in_area())
    }

    /// The share of a seen target's sample points that was visible when it was last detected.
    pub fn share(&self, target: Id) -> Option<f32> {
        let partial = self.record.partial();
        match partial.binary_search_by_key(&target, |&(id, _)| id) {
            Ok(at) => Some(partial[at].1),
            Err(_) => self.seen().binary_search(&target).ok().map(|_| 1.0),
        }
    }

    /// The targets that are not in `seen`, and not yet forgotten.
    pub fn remembered(&self) -> impl ExactSizeIterator<Item = Remembered> + use<'a> {
        let (memories, now) = (self.record.memories().iter(), self.now);
        memories.map(move |memory| {
            Remembered::new(memory.id, memory.position, store(now - memory.time))
        })
    }

    /// The targets forgotten in this pass.
    #[inline]
    pub fn forgotten(&self) -> &'a [Id] {
        self.record.forgotten()
    }

    /// How many sight lines it traced: its targets, or their sample points, in the area and the cone.
    pub fn rays(&self) -> u32 {
        self.record.entry.work.rays
    }

    /// How many obstacles, or parts of them, those lines were tested against. It is a measure of
    /// cost for profiles, and may differ between backends and releases.
    pub fn tests(&self) -> u32 {
        self.record.entry.work.tests
    }

    #[inline]
    pub(super) fn has_changes(&self) -> bool {
        !(self.gained().is_empty() && self.lost().is_empty() && self.forgotten().is_empty())
    }
}

impl fmt::Debug for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Report");
        fields.field("seen", &self.seen()).field("gained", &self.gained());
        fields.field("lost", &self.lost()).finish_non_exhaustive()
    }
}

/// Where a pass spent its time. With several threads, their times are summed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StageTimes {
    /// Indexing the crowd and the obstacles, and choosing who checks.
    pub index: Duration,
    /// Finding the targets in each area and cone.
    pub broad_phase: Duration,
    /// Tracing the sight lines.
    pub rays: Duration,
    /// Writing `seen`, and finding what was gained, lost and forgotten.
    pub lists: Duration,
}
