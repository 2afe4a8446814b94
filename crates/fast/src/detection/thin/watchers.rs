//! A copy of the visited observers, sorted by bucket, so that a row of a patch is a stretch of them.

use std::ops::Range;

use fearless_simd::u32x4;

use super::cells::{Cells, EVERYWHERE, LONGEST_RUN};
use crate::buffer::Buffer;
use crate::column::bytes;
use crate::detection::eye::{Eyes, Lens};
use crate::detection::observers::Observers;
use crate::lanes::*;

/// The columns of the copy.
const POSITION: usize = 0;
const AHEAD: usize = 3;
const ID: usize = 6;
const SLOT: usize = 7;
/// These are filled in only if observers' sights differ.
const LENS: usize = 8;
const COLUMNS: usize = LENS + Lens::FIELDS;

#[derive(Debug, Default)]
pub(super) struct Watchers {
    /// Where each bucket starts.
    starts: Vec<u32>,
    /// Column after column, so that a small crowd takes few pages.
    numbers: Buffer<u32>,
    /// How far apart the columns are.
    stride: usize,
    len: usize,
}

impl Watchers {
    /// `all_round` opens every cone.
    #[inline(always)]
    pub(super) fn fill<S: Simd>(
        &mut self,
        simd: S,
        observers: &Observers,
        (cells, visited): (&Cells, &[u32]),
        all_round: bool,
    ) {
        // Room for everyone, since the share that is visited may vary widely.
        self.numbers.emptied_room(COLUMNS * (observers.roster.len() + 3 * BLOCK));
        apart!(simd, self.sort(simd, cells, visited));

        let (len, stride) = (self.len, self.stride);
        let (poses, rest) = self.numbers.data.split_at_mut(SLOT * stride);
        let (slots, lenses) = rest.split_at_mut(stride);
        let (slots, mut columns) = (&slots[..len], poses.chunks_exact_mut(stride));
        let axes = [observers.position.columns(), observers.forward.columns()];
        for (from, to) in axes.as_flattened().iter().zip(&mut columns) {
            gather(from, slots, to, f32::to_bits);
        }
        gather(observers.roster.ids(), slots, &mut poses[ID * stride..], |id| id);
        let usual = observers.optics.common().map(|optics| Lens::of(optics, all_round));
        if usual.is_none() {
            for (entry, &slot) in slots.iter().enumerate() {
                let fields = Lens::of(observers.optics.get(slot as usize), all_round).fields();
                (0..Lens::FIELDS).for_each(|field| lenses[field * stride + entry] = fields[field]);
            }
        }

        for at in vectors(simd, len) {
            let eyes = self.reader().eyes(simd, at, usual);
            let ahead = eyes.ahead.with_z_bits(eyes.height_bits).normalized(simd);
            for (column, axis) in
                self.columns_mut::<3>(AHEAD).into_iter().zip([ahead.x, ahead.y, ahead.z])
            {
                put(axis.to_bits(), column, at);
            }
        }
    }

    /// The first buckets are repeated after the last, for the runs that go past it.
    #[inline(always)]
    fn sort<S: Simd>(&mut self, simd: S, cells: &Cells, visited: &[u32]) {
        let (buckets, end) = (cells.of_observer.as_slice(), cells.grid.buckets as usize + 1);
        let mut starts = std::mem::take(&mut self.starts);
        starts.clear();
        starts.resize(end + LONGEST_RUN, 0);
        visited.iter().for_each(|&slot| starts[buckets[slot as usize] as usize] += 1);
        let total = add_up(simd, &mut starts[..(end + 1).next_multiple_of(4)]);
        let repeated = starts[EVERYWHERE as usize] as usize..starts[LONGEST_RUN - 1] as usize;
        for bucket in 1..LONGEST_RUN {
            starts[end + bucket] = total + starts[bucket] - starts[EVERYWHERE as usize];
        }

        self.set_len(visited.len() + repeated.len());
        let [slots] = self.columns_mut(SLOT);
        for &slot in visited {
            let start = &mut starts[buckets[slot as usize] as usize];
            *start -= 1;
            slots[*start as usize] = slot;
        }
        slots.copy_within(repeated, visited.len());
        self.starts = starts;
    }

    #[inline(always)]
    fn set_len(&mut self, len: usize) {
        // An odd number of cache lines keeps the columns from falling on the same sets.
        (self.len, self.stride) = (len, ((len.div_ceil(BLOCK) + 1) | 1) * BLOCK);
        self.numbers.emptied_room(COLUMNS * self.stride);
    }

    #[inline(always)]
    fn columns_mut<const N: usize>(&mut self, first: usize) -> [&mut [u32]; N] {
        let mut columns = self.numbers.data[first * self.stride..].chunks_exact_mut(self.stride);
        std::array::from_fn(|_| columns.next().expect("there is room for every column"))
    }

    /// The entries of some buckets.
    #[inline(always)]
    pub(super) fn stretches(&self) -> impl Fn(Range<usize>) -> [u32; 2] {
        let starts = &self.starts[..];
        move |buckets| [starts[buckets.start], starts[buckets.end]]
    }

    #[inline(always)]
    pub(super) fn reader(&self) -> Reader<'_> {
        let mut columns = [&[][..]; COLUMNS];
        for (number, column) in columns.iter_mut().enumerate() {
            *column = &self.numbers.data[number * self.stride..][..self.stride];
        }
        Reader(columns)
    }

    pub(super) fn bytes(&self) -> usize {
        bytes(&self.starts) + self.numbers.bytes()
    }
}

/// Adds to each count all those before it, and gives the total.
#[inline(always)]
fn add_up<S: Simd>(simd: S, counts: &mut [u32]) -> u32 {
    let mut total = u32x4::splat(simd, 0);
    for four in counts.as_chunks_mut().0 {
        let own = u32x4::simd_from(simd, *four);
        let own = own + own.shift_elements_right::<1>(0);
        let own = own + own.shift_elements_right::<2>(0);
        *four = (total + own).into();
        total += own[3];
    }
    total[0]
}

/// One column at a time, so that it stays in the L1 cache.
#[inline(never)]
fn gather<T: Copy>(from: &[T], places: &[u32], to: &mut [u32], bits: impl Fn(T) -> u32) {
    let ((fours, rest), (rooms, _)) = (places.as_chunks::<4>(), to.as_chunks_mut::<4>());
    for (room, four) in rooms.iter_mut().zip(fours) {
        (0..4).for_each(|lane| room[lane] = bits(from[four[lane] as usize]));
    }
    for (room, &place) in to[4 * fours.len()..].iter_mut().zip(rest) {
        *room = bits(from[place as usize]);
    }
}

/// Slices known to be equally long, so that one bounds check serves them all.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a>([&'a [u32]; COLUMNS]);

impl Reader<'_> {
    /// A vector of observers. `usual` is the lens that all have, if there is one.
    #[inline(always)]
    pub(super) fn eyes<S: Simd>(&self, simd: S, at: usize, usual: Option<Lens>) -> Eyes<S> {
        let mut lens = [S::u32s::splat(simd, 0); Lens::FIELDS];
        for (field, lanes) in lens.iter_mut().enumerate() {
            *lanes = match usual {
                Some(usual) => S::u32s::splat(simd, usual.fields()[field]),
                None => words(simd, self.0[LENS + field], at),
            };
        }
        Eyes::new(self.ids(simd, at), self.positions(simd, at), self.triple(simd, AHEAD, at), lens)
    }

    #[inline(always)]
    pub(super) fn positions<S: Simd>(&self, simd: S, at: usize) -> Triple<S> {
        self.triple(simd, POSITION, at)
    }

    #[inline(always)]
    pub(super) fn ids<S: Simd>(&self, simd: S, at: usize) -> S::u32s {
        words(simd, self.0[ID], at)
    }

    #[inline(always)]
    pub(super) fn slots<S: Simd>(&self, simd: S, at: usize) -> S::u32s {
        words(simd, self.0[SLOT], at)
    }

    #[inline(always)]
    pub(super) fn slot(&self, entry: usize) -> usize {
        self.0[SLOT][entry] as usize
    }

    #[inline(always)]
    fn triple<S: Simd>(&self, simd: S, first: usize, at: usize) -> Triple<S> {
        Triple {
            x: words(simd, self.0[first], at).bitcast(),
            y: words(simd, self.0[first + 1], at).bitcast(),
            z: words(simd, self.0[first + 2], at).bitcast(),
        }
    }
}
