//! From the caller's pointers to references, refusing those that are seen to be bad.

use std::mem::MaybeUninit;

use tickproof_fast::Id;

use crate::status::{Failure, Outcome};
use crate::{TKP_ERROR_POINTER, TKP_ERROR_TOO_SMALL, TKP_ERROR_VALUE, TkpId};

/// Refuses a pointer that cannot be the start of `count` values.
pub(crate) fn check<T>(name: &str, pointer: *const T, count: usize) -> Outcome {
    if pointer.is_null() {
        Err(Failure::of(TKP_ERROR_POINTER, name, "is null"))
    } else if !pointer.is_aligned() {
        let problem = format_args!("is not aligned to {} bytes", align_of::<T>());
        Err(Failure::of(TKP_ERROR_POINTER, name, problem))
    } else if count > isize::MAX as usize / size_of::<T>() {
        // Most likely a negative count.
        Err(Failure::of(TKP_ERROR_VALUE, name, format_args!("cannot have {count} entries")))
    } else {
        Ok(())
    }
}

/// Refuses an array that is too long, before any of it is read or copied.
pub(crate) fn at_most(name: &str, count: usize, limit: usize) -> Outcome<usize> {
    if count > limit {
        let problem = format_args!("has {count} entries; the limit is {limit}");
        return Err(Failure::of(TKP_ERROR_VALUE, name, problem));
    }
    Ok(count)
}

/// An array to read.
pub(crate) unsafe fn input<'a, T>(name: &str, start: *const T, count: usize) -> Outcome<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check(name, start, count)?;
    // SAFETY: just checked, and the caller keeps the pointer rules.
    Ok(unsafe { std::slice::from_raw_parts(start, count) })
}

/// The ids of a batch. A negative one becomes an id that no entity can have.
pub(crate) unsafe fn input_ids<'a>(ids: *const TkpId, count: usize) -> Outcome<&'a [Id]> {
    // SAFETY: the caller keeps the pointer rules, and the two types differ only in sign.
    unsafe { input("ids", ids.cast(), count) }
}

/// An array to write, which may not be initialized.
pub(crate) unsafe fn outputs<'a, T>(
    name: &str,
    start: *mut T,
    count: usize,
) -> Outcome<&'a mut [MaybeUninit<T>]> {
    if count == 0 {
        return Ok(&mut []);
    }
    check(name, start, count)?;
    // SAFETY: just checked, and the caller keeps the pointer rules.
    Ok(unsafe { std::slice::from_raw_parts_mut(start.cast(), count) })
}

/// One value to write.
pub(crate) unsafe fn output<'a, T>(name: &str, place: *mut T) -> Outcome<&'a mut MaybeUninit<T>> {
    // SAFETY: the caller keeps the pointer rules.
    Ok(&mut unsafe { outputs(name, place, 1) }?[0])
}

/// A result that the caller may decline by passing null.
pub(crate) struct Optional<'a, T>(Option<&'a mut MaybeUninit<T>>);

impl<T> Optional<'_, T> {
    pub(crate) unsafe fn new(name: &str, place: *mut T) -> Outcome<Self> {
        // SAFETY: the caller keeps the pointer rules.
        Ok(Self((!place.is_null()).then(|| unsafe { output(name, place) }).transpose()?))
    }

    pub(crate) fn set(self, value: impl Into<T>) {
        if let Some(place) = self.0 {
            place.write(value.into());
        }
    }
}

/// The `out`, `capacity` and `count` of a function that lists results.
pub(crate) struct List<'a, T> {
    /// `None` when the caller only asks how many there are.
    room: Option<&'a mut [MaybeUninit<T>]>,
    count: &'a mut MaybeUninit<usize>,
}

impl<T> List<'_, T> {
    pub(crate) unsafe fn new(out: *mut T, capacity: usize, count: *mut usize) -> Outcome<Self> {
        // SAFETY: the caller keeps the pointer rules.
        let (room, count) = unsafe { (outputs("out", out, capacity)?, output("count", count)?) };
        Ok(Self { room: (!out.is_null()).then_some(room), count })
    }

    pub(crate) fn fill(self, items: impl Iterator<Item = T>) -> Outcome {
        let Some(room) = self.room else {
            self.count.write(items.count());
            return Ok(());
        };
        let total = items.fold(0, |at, item| {
            if let Some(place) = room.get_mut(at) {
                place.write(item);
            }
            at + 1
        });
        if *self.count.write(total) > room.len() {
            let problem = format_args!("is {}, but there are {total} results", room.len());
            return Err(Failure::of(TKP_ERROR_TOO_SMALL, "capacity", problem));
        }
        Ok(())
    }
}
