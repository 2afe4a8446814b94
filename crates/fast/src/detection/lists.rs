//! What one thread writes in one pass: each kind of list, observer after observer.

use std::ops::Range;

use fearless_simd::{mask32x16, u32x16};
use tickproof_spec::Id;

use super::compare::{compare, compare_block, copy_ended};
use super::optional::{Extras, Memory, Optional};
use crate::buffer::Buffer;
use crate::lanes::*;
use crate::prefetch::prefetch_at;

/// Follows every `seen` list, so that vectors can compare two lists without knowing their lengths.
pub(super) const END: Id = Id::MAX;

/// The most observers that go through the stages of a pass together.
pub(super) const BATCH: usize = 4 * BLOCK;

/// What an observer's check took, for profiles.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Work {
    pub(super) rays: u32,
    pub(super) tests: u32,
}

/// Which thread's lists hold an observer's record, and which entry of them it is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place(u64);

impl Place {
    /// The entry that stands for every observer who has none.
    pub(super) const NOWHERE: Self = Self(0);

    #[inline(always)]
    pub(super) fn new(thread: usize, entry: usize) -> Self {
        Self((thread as u64) << 32 | entry as u64)
    }

    #[inline(always)]
    pub(super) fn only_if(self, is_current: bool) -> Self {
        Self(std::hint::select_unpredictable(is_current, self.0, 0))
    }

    #[inline(always)]
    pub(super) fn record(self, lists: &[Lists]) -> Record<'_> {
        lists[(self.0 >> 32) as usize].record(self.0 as u32 as usize)
    }
}

/// Where each of an observer's lists ends. They start where the entry before's end.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Entry {
    /// Whose it is.
    pub(super) slot: u32,
    pub(super) work: Work,
    seen: u32,
    gained: u32,
    lost: u32,
    /// The last [`Extras`] so far, which is its own unless it is the entry before's too.
    extras: u32,
}

/// What every pass reads comes first.
#[derive(Debug)]
#[repr(C, align(64))]
pub(super) struct Lists {
    /// The total over all the entries.
    pub(super) rays: u64,
    pub(super) has_in_area: bool,
    /// The first is all zeros, and stands for every observer that has no entry.
    pub(super) entries: Buffer<Entry>,
    pub(super) seen: Buffer<Id>,
    pub(super) gained: Buffer<Id>,
    pub(super) lost: Buffer<Id>,
    pub(super) optional: Optional,
}

impl Default for Lists {
    fn default() -> Self {
        let (entries, seen, gained, lost, optional) = Default::default();
        let mut lists = Self { rays: 0, has_in_area: false, entries, seen, gained, lost, optional };
        lists.clear();
        lists
    }
}

impl Lists {
    /// Empties the lists, with room for this thread's part of a pass like the `last`.
    #[inline(always)]
    pub(super) fn reset(
        &mut self,
        last: &[Self],
        observers: usize,
        threads: usize,
        has_in_area: bool,
    ) {
        let seen = share(last, threads, |it| it.seen.len);
        self.entries.reset_up_to(share(last, threads, |it| it.entries.len), observers);
        self.seen.reset(seen);
        // Far fewer change than are seen, but how many varies far more.
        self.gained.reset(seen / 8);
        self.lost.reset(seen / 8);
        if self.optional.is_used() || last.iter().any(|it| it.optional.is_used()) {
            self.optional.reset(last, threads);
        }
        // The first is never written, so it is still blank.
        (self.entries.len, self.has_in_area, self.rays) = (1, has_in_area, 0);
    }

    /// Empties the lists, whatever state they were left in.
    pub(super) fn clear(&mut self) {
        self.optional.reset(&[], 1);
        self.reset(&[], 0, 1, false);
    }

    /// Starts to load as much as a small pass uses.
    #[inline(always)]
    pub(super) fn prefetch(&self) {
        prefetch_at::<3, _>(&self.entries.data, 0);
        prefetch_at::<2, _>(&self.seen.data, 0);
    }

    /// Gives an observer the `seen` written since the last entry.
    #[inline(always)]
    pub(super) fn open_entry(&mut self, slot: u32, work: Work) {
        self.rays += u64::from(work.rays);
        self.entries.push(Entry {
            slot,
            work,
            seen: self.seen.len as u32,
            gained: self.gained.len as u32,
            lost: self.lost.len as u32,
            extras: self.optional.extras.len as u32 - 1,
        });
    }

    /// Gives it the other lists written since it was opened, and its `oldest`.
    #[inline(always)]
    pub(super) fn close_entry(&mut self, entry: usize, oldest: f64) {
        let [before, entry] = &mut self.entries.data[entry - 1..=entry] else { unreachable!() };
        (entry.gained, entry.lost) = (self.gained.len as u32, self.lost.len as u32);
        if entry.extras != before.extras {
            self.optional.close(entry.extras, oldest);
        }
    }

    /// Makes room for so many more entries, which have seen so many in all.
    #[inline(always)]
    pub(super) fn reserve(&mut self, entries: usize, seen: usize) {
        self.entries.room(entries);
        self.seen.room(seen + entries);
    }

    /// Gives a quick way to add entries that have no extras. They must have been reserved.
    #[inline(always)]
    pub(super) fn appender(&mut self) -> Appender<'_> {
        let blank = Entry {
            slot: 0,
            work: Work::default(),
            seen: self.seen.len as u32,
            gained: self.gained.len as u32,
            lost: self.lost.len as u32,
            extras: self.optional.extras.len as u32 - 1,
        };
        let Self { entries, seen, gained, lost, rays, .. } = self;
        Appender {
            entries: &mut entries.data[entries.len..],
            seen: &mut seen.data,
            gained: &mut gained.data,
            lost: &mut lost.data,
            last: blank,
            count: 0,
            rays: 0,
            lengths: [&mut entries.len, &mut seen.len, &mut gained.len, &mut lost.len],
            all_rays: rays,
        }
    }

    /// Entries hold lengths in 32 bits.
    pub(super) fn check_lengths(&self) {
        let longest = self.seen.len.max(self.lost.len).max(self.optional.longest());
        assert!(u32::try_from(longest).is_ok(), "a thread's results hold more than 2³² ids");
    }

    /// Where an open entry's `seen` is, its [`END`] aside.
    #[inline(always)]
    pub(super) fn seen_range(&self, entry: usize) -> Range<usize> {
        self.entries.data[entry - 1].seen as usize..self.entries.data[entry].seen as usize - 1
    }

    #[inline(always)]
    pub(super) fn record(&self, entry: usize) -> Record<'_> {
        let entries = &self.entries.data;
        Record { lists: self, before: &entries[entry.saturating_sub(1)], entry: &entries[entry] }
    }

    pub(super) fn bytes(&self) -> usize {
        let ids = self.seen.bytes() + self.gained.bytes() + self.lost.bytes();
        self.entries.bytes() + ids + self.optional.bytes()
    }
}

/// One thread's part of all that the `last` pass wrote to a list. Threads take work as they come,
/// so one may well do several times an even share.
#[inline(always)]
pub(super) fn share(last: &[Lists], threads: usize, len: impl Fn(&Lists) -> usize) -> usize {
    match last {
        [only] if threads == 1 => len(only),
        _ => last.iter().map(len).sum::<usize>() / threads.div_ceil(2),
    }
}

/// Adds entries that have no extras. It keeps its counts in registers until it is finished.
pub(super) struct Appender<'a> {
    entries: &'a mut [Entry],
    seen: &'a mut [Id],
    gained: &'a mut [Id],
    lost: &'a mut [Id],
    last: Entry,
    count: usize,
    rays: u64,
    lengths: [&'a mut usize; 4],
    all_rays: &'a mut u64,
}

impl Appender<'_> {
    /// `found` holds `count` ids and then a block of anything. It fails if they differ from the `last`
    /// pass's, and that `needs_extras` or there is no room for the changes.
    #[inline(always)]
    pub(super) fn append<S: Simd>(
        &mut self,
        simd: S,
        (slot, work): (u32, Work),
        (found, count): (&[Id], usize),
        last: Record,
        needs_extras: impl Fn() -> bool,
    ) -> bool {
        let (start, before) = (self.last.seen as usize, last.seen_and_beyond());
        let is_used = mask32x16::from_bitmask(simd, low_bits(count.min(BLOCK)));
        let first: u32x16<S> = is_used.select(load(simd, found, 0), u32x16::splat(simd, END));
        put(first, self.seen, start);
        let same = first.simd_eq(load::<S, u32x16<S>>(simd, before, 0)).to_bitmask();
        let may_differ = same.trailing_ones() as usize <= count;
        if may_differ {
            let (gained, lost, before_len) =
                (self.last.gained as usize, self.last.lost as usize, last.seen().len());
            let has_room =
                gained + count + BLOCK <= self.gained.len() && lost + before_len < self.lost.len();
            if !has_room || needs_extras() {
                return false;
            }
            let (gained, lost) = (&mut self.gained[gained..], &mut self.lost[lost..]);
            let [gains, losses] = if count < BLOCK {
                compare_block(simd, (first, is_used), &before[..before_len], gained, lost)
            } else {
                let seen = &mut self.seen[start..];
                copy_ended(simd, found, count, seen);
                compare(simd, seen, before, gained, lost)
            };
            self.last.gained += gains as u32;
            self.last.lost += losses as u32;
        }
        let is_kept = (work.rays > 0) | may_differ;
        self.last.seen += count as u32 + u32::from(is_kept);
        self.entries[self.count] = Entry { slot, work, ..self.last };
        (self.count, self.rays) =
            (self.count + usize::from(is_kept), self.rays + u64::from(work.rays));
        true
    }

    #[inline(always)]
    pub(super) fn finish(self) {
        let [entries, seen, gained, lost] = self.lengths;
        *entries += self.count;
        (*seen, *gained, *lost) =
            (self.last.seen as usize, self.last.gained as usize, self.last.lost as usize);
        *self.all_rays += self.rays;
    }
}

/// One observer's lists.
#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    lists: &'a Lists,
    before: &'a Entry,
    pub(super) entry: &'a Entry,
}

macro_rules! slices {
    ($ends:ident, $lists:ident; $($list:ident: $item:ty),*) => {$(
        #[inline(always)]
        pub(super) fn $list(self) -> &'a [$item] {
            let [before, own] = self.$ends();
            &self.$lists().$list.data[before.$list as usize..own.$list as usize]
        }
    )*};
}

impl<'a> Record<'a> {
    slices!(entries, lists; gained: Id, lost: Id);
    slices!(last_extras, optional; in_area: Id, partial: (Id, f32));
    slices!(last_extras, optional; sightings: Memory, memories: Memory, forgotten: Id);

    #[inline(always)]
    pub(super) fn lists(self) -> &'a Lists {
        self.lists
    }

    #[inline(always)]
    fn optional(self) -> &'a Optional {
        &self.lists.optional
    }

    #[inline(always)]
    fn entries(self) -> [&'a Entry; 2] {
        [self.before, self.entry]
    }

    #[inline(always)]
    fn last_extras(self) -> [&'a Extras; 2] {
        let extras = &self.optional().extras.data;
        [&extras[self.before.extras as usize], &extras[self.entry.extras as usize]]
    }

    #[inline(always)]
    fn has_extras(self) -> bool {
        self.entry.extras != self.before.extras
    }

    #[inline(always)]
    pub(super) fn extras(self) -> &'a Extras {
        &self.optional().extras.data[if self.has_extras() { self.entry.extras as usize } else { 0 }]
    }

    #[inline(always)]
    pub(super) fn has_memories(self) -> bool {
        self.has_extras() && !self.memories().is_empty()
    }

    #[inline(always)]
    pub(super) fn seen(self) -> &'a [Id] {
        &self.lists.seen.data[self.before.seen as usize..self.entry.seen.saturating_sub(1) as usize]
    }

    /// `seen`, then [`END`], then at least a block of anything.
    #[inline(always)]
    pub(super) fn seen_and_beyond(self) -> &'a [Id] {
        match self.entry.seen {
            0 => &[END; BLOCK],
            _ => &self.lists.seen.data[self.before.seen as usize..],
        }
    }

    /// Starts to load its `seen`, and an entry that the next batch most likely needs.
    #[inline(always)]
    pub(super) fn prefetch(self) {
        prefetch_at::<2, _>(&self.lists.seen.data, self.before.seen as usize);
        prefetch_at::<1, _>(std::slice::from_ref(self.entry), BATCH);
    }

    /// Starts to load the `seen` of some later entries, for a pass that reads them in order.
    #[inline(always)]
    pub(super) fn prefetch_later(self) {
        prefetch_at::<1, _>(&self.lists.seen.data, self.before.seen as usize + 4 * BLOCK);
    }

    /// Whether the next pass must visit this observer even with no target near it.
    #[inline(always)]
    pub(super) fn carries_on(self) -> bool {
        (self.entry.seen > self.before.seen + 1) | self.has_memories()
    }
}
