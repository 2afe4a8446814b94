//! What one thread writes in one pass: each kind of list, observer after observer.

use std::ops::Range;

use fearless_simd::{mask32x16, u32x16};
use glam::Vec3;
use tickproof_spec::Id;

use super::compare::{compare, compare_block, copy_ended};
use super::seen_ball::SeenBall;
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
        Self(self.0 * u64::from(is_current))
    }

    #[inline(always)]
    pub(super) fn record(self, lists: &[Lists]) -> Record<'_> {
        lists[(self.0 >> 32) as usize].record(self.0 as u32 as usize)
    }
}

/// A target, and when and where a check last saw it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Memory {
    pub(super) id: Id,
    pub(super) position: Vec3,
    pub(super) time: f64,
}

/// Where each of an observer's lists ends. They start where the entry before's end.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Entry {
    pub(super) work: Work,
    seen: u32,
    gained: u32,
    lost: u32,
    /// The last [`Extras`] so far, which is its own unless it is the entry before's too.
    extras: u32,
}

/// The same for optional features. It is apart, since every pass reads and writes every entry.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Extras {
    /// None of its memories is from before this time.
    pub(super) oldest: f64,
    pub(super) seen_ball: SeenBall,
    in_area: u32,
    partial: u32,
    sightings: u32,
    memories: u32,
    forgotten: u32,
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
    /// The first is for no entry.
    extras: Buffer<Extras>,
    /// Whose each entry after the first is.
    pub(super) slots: Buffer<u32>,
    pub(super) seen: Buffer<Id>,
    pub(super) gained: Buffer<Id>,
    pub(super) lost: Buffer<Id>,
    pub(super) in_area: Buffer<Id>,
    /// The seen targets that are not wholly visible, with the share that is.
    pub(super) partial: Buffer<(Id, f32)>,
    /// One for each seen target of an observer whose check was put off. The others have none,
    /// since the targets' own last positions serve.
    pub(super) sightings: Buffer<Memory>,
    pub(super) memories: Buffer<Memory>,
    pub(super) forgotten: Buffer<Id>,
    /// The new memories, by place and target, that still need their position.
    pub(super) unplaced: Buffer<(u32, Id)>,
}

impl Default for Lists {
    fn default() -> Self {
        Self {
            entries: Buffer { data: vec![Entry::default()], len: 1 },
            extras: Buffer { data: vec![Extras::default()], len: 1 },
            slots: Buffer::default(),
            seen: Buffer::default(),
            gained: Buffer::default(),
            lost: Buffer::default(),
            in_area: Buffer::default(),
            partial: Buffer::default(),
            sightings: Buffer::default(),
            memories: Buffer::default(),
            forgotten: Buffer::default(),
            unplaced: Buffer::default(),
            has_in_area: false,
            rays: 0,
        }
    }
}

impl Lists {
    /// Empties the lists, with room for this thread's part of a pass like the `last`.
    #[inline(always)]
    pub(super) fn reset(&mut self, last: &[Self], threads: usize, has_in_area: bool) {
        let (entries, seen) =
            (share(last, threads, |it| it.entries.len), share(last, threads, |it| it.seen.len));
        self.entries.reset(entries);
        self.slots.reset(entries);
        self.seen.reset(seen);
        // Far fewer change than are seen, but how many varies far more.
        self.gained.reset(seen / 8);
        self.lost.reset(seen / 8);
        let is_new = self.extras.data.len() == 1;
        if is_new || last.iter().chain([&*self]).any(Self::has_extras) {
            self.reset_extras(last, threads);
        }
        // The first of each is never written, so it is still blank.
        (self.entries.len, self.extras.len) = (1, 1);
        (self.has_in_area, self.rays) = (has_in_area, 0);
    }

    /// If not, the lists after `lost` are empty.
    #[inline(always)]
    pub(super) fn has_extras(&self) -> bool {
        self.extras.len > 1
    }

    /// Resets the lists that only an entry with [`Extras`] writes to.
    #[inline(never)]
    fn reset_extras(&mut self, last: &[Self], threads: usize) {
        let share = |len: fn(&Self) -> usize| share(last, threads, len);
        let memories = share(|it| it.memories.len);
        self.extras.reset(share(|it| it.extras.len));
        self.in_area.reset(share(|it| it.in_area.len));
        self.partial.reset(share(|it| it.partial.len));
        self.sightings.reset(share(|it| it.sightings.len));
        self.memories.reset(memories);
        self.forgotten.reset(memories / 4 + share(|it| it.forgotten.len));
        self.unplaced.reset(memories / 4 + share(|it| it.unplaced.len));
    }

    /// Starts to load the lists that every pass uses.
    #[inline(always)]
    pub(super) fn prefetch(&self) {
        prefetch_at::<2, _>(&self.entries.data, 0);
        for list in [&self.slots, &self.seen, &self.gained, &self.lost] {
            prefetch_at::<1, _>(&list.data, 0);
        }
    }

    /// Empties the lists, to be filled from a snapshot. One that was refused may have left some
    /// with no extras to show for them.
    pub(super) fn clear(&mut self) {
        self.reset_extras(&[], 1);
        self.reset(&[], 1, false);
    }

    /// Gives the next entry its [`Extras`], with the `in_area`, `partial` and `sightings` written
    /// since the last. An observer that has any of those, or a memory, must get them.
    #[inline(always)]
    pub(super) fn open_extras(&mut self, seen_ball: SeenBall) {
        self.extras.push(Extras {
            oldest: 0.0,
            seen_ball,
            in_area: self.in_area.len as u32,
            partial: self.partial.len as u32,
            sightings: self.sightings.len as u32,
            memories: self.memories.len as u32,
            forgotten: self.forgotten.len as u32,
        });
    }

    /// Gives an observer the `seen` written since the last entry.
    #[inline(always)]
    pub(super) fn open_entry(&mut self, slot: u32, work: Work) {
        self.rays += u64::from(work.rays);
        self.slots.push(slot);
        self.entries.push(Entry {
            work,
            seen: self.seen.len as u32,
            gained: self.gained.len as u32,
            lost: self.lost.len as u32,
            extras: self.extras.len as u32 - 1,
        });
    }

    /// Gives it the other lists written since it was opened, and its `oldest`.
    #[inline(always)]
    pub(super) fn close_entry(&mut self, entry: usize, oldest: f64) {
        let [before, entry] = &mut self.entries.data[entry - 1..=entry] else { unreachable!() };
        (entry.gained, entry.lost) = (self.gained.len as u32, self.lost.len as u32);
        if entry.extras != before.extras {
            let extras = &mut self.extras.data[entry.extras as usize];
            (extras.memories, extras.forgotten, extras.oldest) =
                (self.memories.len as u32, self.forgotten.len as u32, oldest);
        }
    }

    /// Makes room for so many more entries, which have seen so many in all.
    #[inline(always)]
    pub(super) fn reserve(&mut self, entries: usize, seen: usize) {
        self.entries.room(entries);
        self.slots.room(entries);
        self.seen.room(seen + entries);
    }

    /// Gives a quick way to add entries that have no extras. They must have been reserved.
    #[inline(always)]
    pub(super) fn appender(&mut self) -> Appender<'_> {
        let blank = Entry {
            work: Work::default(),
            seen: self.seen.len as u32,
            gained: self.gained.len as u32,
            lost: self.lost.len as u32,
            extras: self.extras.len as u32 - 1,
        };
        let Self { entries, slots, seen, gained, lost, rays, .. } = self;
        Appender {
            entries: &mut entries.data[entries.len..],
            slots: &mut slots.data[slots.len..],
            seen: &mut seen.data,
            gained: &mut gained.data,
            lost: &mut lost.data,
            last: blank,
            count: 0,
            rays: 0,
            counts: [&mut entries.len, &mut slots.len],
            lengths: [&mut seen.len, &mut gained.len, &mut lost.len],
            all_rays: rays,
        }
    }

    /// Entries hold lengths in 32 bits.
    pub(super) fn check_lengths(&self) {
        let mut longest = self.seen.len.max(self.lost.len);
        if self.has_extras() {
            longest = longest.max(self.in_area.len).max(self.forgotten.len).max(self.memories.len);
        }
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
        let ids =
            [&self.slots, &self.seen, &self.gained, &self.lost, &self.in_area, &self.forgotten];
        let others = self.entries.bytes()
            + self.extras.bytes()
            + self.partial.bytes()
            + self.sightings.bytes()
            + self.memories.bytes()
            + self.unplaced.bytes();
        ids.map(Buffer::bytes).iter().sum::<usize>() + others
    }
}

/// One thread's part of all that the `last` pass wrote to a list. Threads take work as they come,
/// so one may well do several times an even share.
#[inline(always)]
fn share(last: &[Lists], threads: usize, len: impl Fn(&Lists) -> usize) -> usize {
    match last {
        [only] if threads == 1 => len(only),
        _ => last.iter().map(len).sum::<usize>() / threads.div_ceil(2),
    }
}

/// Adds entries that have no extras. It keeps its counts in registers until it is finished.
pub(super) struct Appender<'a> {
    entries: &'a mut [Entry],
    slots: &'a mut [u32],
    seen: &'a mut [Id],
    gained: &'a mut [Id],
    lost: &'a mut [Id],
    last: Entry,
    count: usize,
    rays: u64,
    counts: [&'a mut usize; 2],
    lengths: [&'a mut usize; 3],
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
        (self.entries[self.count], self.slots[self.count]) = (Entry { work, ..self.last }, slot);
        (self.count, self.rays) =
            (self.count + usize::from(is_kept), self.rays + u64::from(work.rays));
        true
    }

    #[inline(always)]
    pub(super) fn finish(self) {
        self.counts.into_iter().for_each(|count| *count += self.count);
        let [seen, gained, lost] = self.lengths;
        (*seen, *gained, *lost) =
            (self.last.seen as usize, self.last.gained as usize, self.last.lost as usize);
        *self.all_rays += self.rays;
    }
}

/// One observer's lists.
#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    pub(super) lists: &'a Lists,
    before: &'a Entry,
    pub(super) entry: &'a Entry,
}

macro_rules! slices {
    ($ends:ident; $($list:ident: $item:ty),*) => {$(
        #[inline(always)]
        pub(super) fn $list(self) -> &'a [$item] {
            let [before, own] = self.$ends();
            &self.lists.$list.data[before.$list as usize..own.$list as usize]
        }
    )*};
}

impl<'a> Record<'a> {
    slices!(entries; gained: Id, lost: Id);
    slices!(last_extras; in_area: Id, partial: (Id, f32));
    slices!(last_extras; sightings: Memory, memories: Memory, forgotten: Id);

    #[inline(always)]
    fn entries(self) -> [&'a Entry; 2] {
        [self.before, self.entry]
    }

    #[inline(always)]
    fn last_extras(self) -> [&'a Extras; 2] {
        let extras = &self.lists.extras.data;
        [&extras[self.before.extras as usize], &extras[self.entry.extras as usize]]
    }

    #[inline(always)]
    fn has_extras(self) -> bool {
        self.entry.extras != self.before.extras
    }

    #[inline(always)]
    pub(super) fn extras(self) -> &'a Extras {
        &self.lists.extras.data[if self.has_extras() { self.entry.extras as usize } else { 0 }]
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
