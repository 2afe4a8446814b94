//! Opaque handles. Each knows its kind, and refuses a call that would race with another.

use std::ffi::c_char;
use std::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard, TryLockError};

use tickproof_fast::{Backend, Error, Id};

use crate::library::backend_named;
use crate::status::{Failure, Outcome, guarded};
use crate::{TKP_ERROR_BUSY, TKP_ERROR_INTERNAL, TKP_ERROR_POINTER, TkpId, TkpStatus, pointer};

/// What a handle can hold. C's `T *` really points at a [`Tagged<T>`].
pub(crate) trait Kind: Send + Sync + Sized {
    /// What the header calls the argument.
    const ARGUMENT: &'static str;
    /// Differs for each kind.
    const TAG: [u8; 8];
}

#[repr(C)]
struct Tagged<T> {
    tag: u64,
    /// Never waited for. It turns a data race into an error, and remembers a panic.
    state: RwLock<T>,
}

/// The body of a `…_create` function. `*out` is null unless it succeeds.
pub(crate) unsafe fn create<T: Kind>(
    out: *mut *mut T,
    make: impl FnOnce() -> Outcome<T>,
) -> TkpStatus {
    guarded(|| {
        // SAFETY: the caller keeps the pointer rules.
        let out = unsafe { pointer::output("out", out) }?.write(std::ptr::null_mut());
        let tagged = Tagged { tag: u64::from_ne_bytes(T::TAG), state: RwLock::new(make()?) };
        *out = Box::into_raw(Box::new(tagged)).cast();
        Ok(())
    })
}

/// The body of a `…_destroy` function.
pub(crate) unsafe fn destroy<T: Kind>(handle: *mut T) -> TkpStatus {
    guarded(|| {
        if handle.is_null() {
            return Ok(());
        }
        // SAFETY: the caller keeps the pointer rules.
        if let Err(busy @ TryLockError::WouldBlock) = unsafe { state(handle) }?.try_write() {
            return Err(refusal::<T, _>(busy));
        }
        // SAFETY: its tag shows that `create` boxed it as this type, and no call is using it.
        drop(unsafe { Box::from_raw(handle.cast::<Tagged<T>>()) });
        Ok(())
    })
}

pub(crate) unsafe fn read<'a, T: Kind>(handle: *const T) -> Outcome<RwLockReadGuard<'a, T>> {
    // SAFETY: the caller keeps the pointer rules.
    unsafe { state(handle) }?.try_read().map_err(refusal::<T, _>)
}

pub(crate) unsafe fn write<'a, T: Kind>(handle: *mut T) -> Outcome<RwLockWriteGuard<'a, T>> {
    // SAFETY: the caller keeps the pointer rules.
    unsafe { state(handle) }?.try_write().map_err(refusal::<T, _>)
}

/// The body of a function that changes a handle.
pub(crate) unsafe fn change<T: Kind>(
    handle: *mut T,
    body: impl FnOnce(&mut T) -> Outcome,
) -> TkpStatus {
    // SAFETY: the caller keeps the pointer rules.
    guarded(|| body(&mut *unsafe { write(handle) }?))
}

/// The body of a function that changes a handle in a way that cannot be refused.
pub(crate) unsafe fn set<T: Kind>(handle: *mut T, body: impl FnOnce(&mut T)) -> TkpStatus {
    let body = |state: &mut T| {
        body(state);
        Ok(())
    };
    // SAFETY: the caller keeps the pointer rules.
    unsafe { change(handle, body) }
}

/// The body of a `…_set_backend` function.
pub(crate) unsafe fn set_backend<T: Kind>(
    handle: *mut T,
    name: *const c_char,
    body: impl FnOnce(&mut T, Backend),
) -> TkpStatus {
    // SAFETY: the caller keeps the pointer rules.
    unsafe { change(handle, |state| backend_named(name).map(|backend| body(state, backend))) }
}

/// The body of a function that does the same for each id of a batch.
pub(crate) unsafe fn each_id<T: Kind>(
    handle: *mut T,
    ids: *const TkpId,
    count: usize,
    body: impl Fn(&mut T, Id),
) -> TkpStatus {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        change(handle, |state| {
            pointer::input_ids(ids, count)?.iter().for_each(|&id| body(state, id));
            Ok(())
        })
    }
}

/// The body of a function that writes what `find` gives for each id to the same place of `out`.
pub(crate) unsafe fn look_up<T: Kind, Item>(
    handle: *const T,
    (ids, out, count): (*const TkpId, *mut Item, usize),
    find: impl Fn(&T, Id) -> Option<Item>,
) -> TkpStatus {
    guarded(|| {
        // SAFETY: the caller keeps the pointer rules.
        let (state, ids, out) = unsafe {
            (read(handle)?, pointer::input_ids(ids, count)?, pointer::outputs("out", out, count)?)
        };
        for (&id, place) in ids.iter().zip(out) {
            place.write(find(&state, id).ok_or(Error::UnknownId(id))?);
        }
        Ok(())
    })
}

/// The body of a function that lists results.
pub(crate) unsafe fn list<T: Kind, Item>(
    handle: *const T,
    (out, capacity, count): (*mut Item, usize, *mut usize),
    body: impl FnOnce(&T, pointer::List<'_, Item>) -> Outcome,
) -> TkpStatus {
    guarded(|| {
        // SAFETY: the caller keeps the pointer rules.
        let (state, list) = unsafe { (read(handle)?, pointer::List::new(out, capacity, count)?) };
        body(&state, list)
    })
}

unsafe fn state<'a, T: Kind>(handle: *const T) -> Outcome<&'a RwLock<T>> {
    let tag = handle.cast::<u64>();
    pointer::check(T::ARGUMENT, tag, 1)?;
    // SAFETY: a live handle of any kind starts with its tag.
    if unsafe { tag.read() } != u64::from_ne_bytes(T::TAG) {
        let problem = "is not the kind of handle that this function takes";
        return Err(Failure::of(TKP_ERROR_POINTER, T::ARGUMENT, problem));
    }
    // SAFETY: its tag shows that `create` boxed it as this type.
    Ok(unsafe { &(*handle.cast::<Tagged<T>>()).state })
}

fn refusal<T: Kind, Guard>(error: TryLockError<Guard>) -> Failure {
    let (status, problem) = match error {
        TryLockError::WouldBlock => (TKP_ERROR_BUSY, "is in use by another call"),
        TryLockError::Poisoned(_) => {
            (TKP_ERROR_INTERNAL, "met a bug in an earlier call, and can only be destroyed")
        }
    };
    Failure::of(status, T::ARGUMENT, problem)
}

#[cfg(test)]
mod tests {
    use crate::status::last_message;
    use crate::*;

    #[test]
    fn a_panic_becomes_a_code_and_leaves_a_handle_that_can_only_be_destroyed() {
        let mut pool = std::ptr::null_mut();
        // SAFETY: the handle is used between its creation and its destruction.
        unsafe {
            assert_eq!(tkp_pool_create(TKP_RULES_CORRECTED, 4, &mut pool), TKP_OK);
            assert_eq!(super::change(pool, |_| panic!("slot {}", 7)), TKP_ERROR_INTERNAL);
            assert_eq!(last_message(), "a bug in tickproof: slot 7");
            assert_eq!(tkp_pool_release_all(pool), TKP_ERROR_INTERNAL);
            assert!(last_message().ends_with("can only be destroyed"));
            assert_eq!(tkp_pool_destroy(pool), TKP_OK);
        }
    }
}
