//! Structs that start with their own size, so that a later release can add fields to them.

use crate::status::{Failure, Outcome, guarded};
use crate::{TKP_ERROR_STRUCT_SIZE, TkpStatus, pointer};

/// # Safety
///
/// The type is `repr(C)`, starts with its size as a `usize`, and is valid whatever its bits.
pub(crate) unsafe trait Description: Copy {
    /// Its size in the first release. Fields are only ever added beyond the size it had before,
    /// never in its padding, and each one's default keeps the behaviour that there was without it.
    const FIRST_SIZE: usize;

    fn defaults() -> Self;
}

/// A [`Description::FIRST_SIZE`], from the last field that the first release had.
macro_rules! size_through {
    ($field:ident: $type:ty) => {
        (std::mem::offset_of!(Self, $field) + size_of::<$type>())
            .next_multiple_of(align_of::<Self>())
    };
}
pub(crate) use size_through;

/// The body of an `…_init` function.
pub(crate) unsafe fn init<T: Description>(out: *mut T, size: usize) -> TkpStatus {
    // SAFETY: the caller keeps the pointer rules.
    guarded(|| unsafe { store(out, size, T::defaults()) })
}

/// Writes as much of `value` as the caller's header knows about.
pub(crate) unsafe fn store<T: Description>(out: *mut T, size: usize, value: T) -> Outcome {
    pointer::check("out", out, 1)?;
    check_size::<T>("out", size)?;
    // SAFETY: `out` reaches `size` bytes, `value` has at least as many, and both start with a size.
    unsafe {
        out.cast::<u8>().copy_from_nonoverlapping((&raw const value).cast(), size);
        out.cast::<usize>().write(size);
    }
    Ok(())
}

/// The caller's struct, with defaults in the fields that its header does not have.
pub(crate) unsafe fn load<T: Description>(name: &str, given: *const T) -> Outcome<T> {
    pointer::check(name, given, 1)?;
    // SAFETY: every version of the struct starts with its size.
    let size = check_size::<T>(name, unsafe { given.cast::<usize>().read() })?;
    let mut value = T::defaults();
    // SAFETY: `given` reaches `size` bytes, `value` has at least as many, and any bits are valid.
    unsafe { (&raw mut value).cast::<u8>().copy_from_nonoverlapping(given.cast(), size) };
    Ok(value)
}

fn check_size<T: Description>(name: &str, size: usize) -> Outcome<usize> {
    let hint = if size < T::FIRST_SIZE || !size.is_multiple_of(align_of::<T>()) {
        "pass its sizeof to its init function"
    } else if size > size_of::<T>() {
        "it was not initialized, or the header is newer than the library"
    } else {
        return Ok(size);
    };
    let problem = format_args!("has size {size}, but this library's is {}: {hint}", size_of::<T>());
    Err(Failure::of(TKP_ERROR_STRUCT_SIZE, name, problem))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::TKP_OK;

    /// A struct as a later release would have it.
    #[repr(C)]
    #[derive(Clone, Copy)]
    struct Grown {
        size: usize,
        first: usize,
        added: usize,
    }

    // SAFETY: it is three integers, and the first is its size.
    unsafe impl Description for Grown {
        const FIRST_SIZE: usize = size_through!(first: usize);

        fn defaults() -> Self {
            Self { size: size_of::<Self>(), first: 1, added: 2 }
        }
    }

    #[test]
    fn an_old_caller_gets_defaults_for_added_fields_and_keeps_the_memory_after_its_struct() {
        let old_size = 2 * size_of::<usize>();
        let mut memory = [99_usize; 3];
        // SAFETY: the array is larger than the size given.
        assert_eq!(unsafe { init(memory.as_mut_ptr().cast::<Grown>(), old_size) }, TKP_OK);
        assert_eq!(memory, [old_size, 1, 99]);

        memory[1] = 5;
        // SAFETY: as above.
        let loaded = unsafe { load("grown", memory.as_ptr().cast::<Grown>()) }.unwrap();
        assert_eq!((loaded.first, loaded.added), (5, 2));
    }
}
