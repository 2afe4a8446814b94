//! Little-endian numbers, in and out of a snapshot's body.

use glam::Vec3;
use tickproof_spec::detection::Area;
use tickproof_spec::limits::{MAX_ID, MAX_MAGNITUDE, MIN_MAGNITUDE};
use tickproof_spec::{Error, Id};

use super::Snapshot;
use crate::column::{Column, Flags};
use crate::points::Points;

/// A number with a byte form.
pub(crate) trait Word: Copy + Default {
    fn put(self, bytes: &mut [u8]);
    fn decode(bytes: &[u8]) -> Self;
}

macro_rules! words {
    ($($type:ty),+) => {$(
        impl Word for $type {
            #[inline(always)]
            fn put(self, bytes: &mut [u8]) {
                bytes.copy_from_slice(&self.to_le_bytes());
            }

            #[inline(always)]
            fn decode(bytes: &[u8]) -> Self {
                Self::from_le_bytes(std::array::from_fn(|at| bytes[at]))
            }
        }
    )+};
}

words!(u8, u32, i32, u64, f32, f64);

#[cold]
pub(crate) fn damaged(problem: &str) -> Error {
    Error::invalid("snapshot", format!("is damaged: {problem}"))
}

/// For a description in a snapshot that fails its own checks.
#[cold]
pub(crate) fn refused(error: Error) -> Error {
    damaged(&error.to_string())
}

#[inline]
pub(crate) fn require(holds: bool, problem: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(damaged(problem)) }
}

/// Whether an engine could have stored a number.
#[inline(always)]
pub(crate) fn is_coordinate(value: f32) -> bool {
    (value.abs() <= MAX_MAGNITUDE) & ((value.abs() >= MIN_MAGNITUDE) | (value == 0.0))
}

/// Writes over what a snapshot held.
pub(crate) struct Writer<'a> {
    snapshot: &'a mut Snapshot,
    at: usize,
    has_sights: bool,
}

impl<'a> Writer<'a> {
    pub(super) fn new(snapshot: &'a mut Snapshot) -> Self {
        Self { snapshot, at: 0, has_sights: false }
    }

    pub(super) fn finish(self) {
        self.snapshot.body.truncate(self.at);
        if !self.has_sights {
            self.snapshot.sights = None;
            self.snapshot.areas.clear();
        }
    }

    /// Calls `write`, unless the snapshot holds these very sights already.
    pub(crate) fn sights(&mut self, stamp: u64, write: impl FnOnce(&mut Self)) {
        match self.snapshot.sights {
            Some((held, end)) if held == stamp => self.at = end,
            _ => {
                self.snapshot.areas.clear();
                write(self);
                self.snapshot.areas.sort_unstable_by_key(|&(id, _)| id);
                self.snapshot.sights = Some((stamp, self.at));
            }
        }
        self.has_sights = true;
    }

    pub(crate) fn keep_area(&mut self, observer: Id, area: &Area) {
        self.snapshot.areas.push((observer, area.clone()));
    }

    #[inline]
    pub(crate) fn room(&mut self, bytes: usize) -> &mut [u8] {
        let (body, end) = (&mut self.snapshot.body, self.at + bytes);
        if end > body.len() {
            body.resize(end, 0);
        }
        &mut body[std::mem::replace(&mut self.at, end)..end]
    }

    #[inline]
    pub(crate) fn one<T: Word>(&mut self, value: T) {
        value.put(self.room(size_of::<T>()));
    }

    #[inline]
    pub(crate) fn all<T: Word>(&mut self, values: &[T]) {
        let places = self.room(size_of_val(values)).chunks_exact_mut(size_of::<T>());
        places.zip(values).for_each(|(place, value)| value.put(place));
    }

    #[inline]
    pub(crate) fn count(&mut self, count: usize) {
        self.one(count as u32);
    }

    #[inline]
    pub(crate) fn flag(&mut self, value: bool) {
        self.one(u8::from(value));
    }

    #[inline]
    pub(crate) fn optional<T: Word>(&mut self, value: Option<T>) {
        self.flag(value.is_some());
        value.into_iter().for_each(|value| self.one(value));
    }

    #[inline]
    pub(crate) fn point(&mut self, point: Vec3) {
        self.all(&point.to_array());
    }

    pub(crate) fn points(&mut self, points: &Points) {
        points.columns().into_iter().for_each(|axis| self.all(axis));
    }

    pub(crate) fn flags(&mut self, flags: &Flags, len: usize) {
        for word in 0..len.div_ceil(64) {
            self.one(
                flags
                    .words
                    .get(word)
                    .map_or(0, |bits| bits & crate::lanes::low_bits(len - 64 * word)),
            );
        }
    }
}

/// Reads a snapshot, trusting none of it.
pub(crate) struct Reader<'a> {
    snapshot: &'a Snapshot,
    rest: &'a [u8],
    areas: &'a [(Id, Area)],
}

impl<'a> Reader<'a> {
    pub(super) fn new(snapshot: &'a Snapshot, areas: &'a [(Id, Area)]) -> Self {
        Self { snapshot, rest: &snapshot.body, areas }
    }

    pub(super) fn finish(&self) -> Result<(), Error> {
        require(self.rest.is_empty(), "it goes on past its end")
    }

    /// The stamp of its sights, unless it came from bytes.
    pub(crate) fn stamp(&self) -> Option<u64> {
        self.snapshot.sights.map(|(stamp, _)| stamp)
    }

    /// Skips the sights if they are those with this stamp, and says whether they were.
    pub(crate) fn skip_sights(&mut self, stamp: u64) -> bool {
        let same = self.snapshot.sights.filter(|&(held, _)| held == stamp);
        same.map(|(_, end)| self.rest = &self.snapshot.body[end..]).is_some()
    }

    pub(crate) fn area(&self, observer: Id) -> Result<Area, Error> {
        let place = self.areas.binary_search_by_key(&observer, |&(id, _)| id).map_err(|_| {
            let problem = "bytes cannot hold; set that observer before restoring";
            Error::invalid(
                "snapshot",
                format!("gives observer {observer} a custom area, which {problem}"),
            )
        })?;
        Ok(self.areas[place].1.clone())
    }

    #[inline]
    pub(super) fn skip(&mut self, bytes: usize) -> Result<&'a [u8], Error> {
        self.rest.split_off(..bytes).ok_or_else(|| damaged("it is cut short"))
    }

    #[inline]
    pub(crate) fn one<T: Word>(&mut self) -> Result<T, Error> {
        self.skip(size_of::<T>()).map(T::decode)
    }

    /// Reads as many numbers as `values` holds. If one is not `valid`, none is kept.
    #[inline]
    pub(crate) fn fill<T: Word>(
        &mut self,
        values: &mut [T],
        valid: impl Fn(T) -> bool,
        problem: &str,
    ) -> Result<(), Error> {
        let read = self.skip(size_of_val(values))?.chunks_exact(size_of::<T>()).map(T::decode);
        require(read.clone().fold(true, |all, value| all & valid(value)), problem)?;
        values.iter_mut().zip(read).for_each(|(place, value)| *place = value);
        Ok(())
    }

    #[inline]
    pub(crate) fn column<T: Word>(
        &mut self,
        column: &mut Column<T>,
        valid: impl Fn(T) -> bool,
    ) -> Result<(), Error> {
        self.fill(column.as_mut_slice(), valid, "a number is out of range")
    }

    /// A count of things that each take a byte or more, so that it bounds the memory for them.
    #[inline]
    pub(crate) fn count(&mut self) -> Result<usize, Error> {
        let count = self.one::<u32>()? as usize;
        require(count <= self.rest.len(), "it is cut short").map(|()| count)
    }

    #[inline]
    pub(crate) fn id(&mut self) -> Result<Id, Error> {
        let id = self.one()?;
        require(id <= MAX_ID, "an id is out of range").map(|()| id)
    }

    #[inline]
    pub(crate) fn flag(&mut self) -> Result<bool, Error> {
        let byte = self.one::<u8>()?;
        require(byte <= 1, "a flag is neither set nor clear").map(|()| byte == 1)
    }

    #[inline]
    pub(crate) fn optional<T: Word>(&mut self) -> Result<Option<T>, Error> {
        self.flag()?.then(|| self.one()).transpose()
    }

    /// A time, or a distance flown.
    #[inline]
    pub(crate) fn up_to(&mut self, most: f64) -> Result<f64, Error> {
        let value = self.one()?;
        require((0.0..=most).contains(&value), "a time or a distance is out of range")
            .map(|()| value)
    }

    /// A world's clock. It allows 30,000 years, which keeps every count of ticks exact.
    pub(crate) fn clock(&mut self) -> Result<f64, Error> {
        self.up_to(1e12)
    }

    #[inline]
    pub(crate) fn point(&mut self) -> Result<Vec3, Error> {
        let mut point = [0.0; 3];
        self.fill(&mut point, is_coordinate, "a point is out of range").map(|()| point.into())
    }

    pub(crate) fn points(&mut self, points: &mut Points) -> Result<(), Error> {
        let mut axes = points.columns_mut().into_iter();
        axes.try_for_each(|axis| self.fill(axis, is_coordinate, "a number is out of range"))
    }

    pub(crate) fn flags(&mut self, flags: &mut Flags, len: usize) -> Result<(), Error> {
        flags.reset(len);
        self.fill(&mut flags.words, |_| true, "")?;
        let spare_bits = flags.words.last().map_or(0, |word| word >> ((len - 1) % 64) >> 1);
        require(spare_bits == 0, "it has flags for more entities than it has")
    }
}
