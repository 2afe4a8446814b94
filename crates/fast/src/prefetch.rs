//! Asks for memory ahead of its use. A game's other systems leave the caches cold between passes.

/// Starts to load the first `LINES` cache lines of a value. It changes nothing but timing.
#[inline(always)]
pub(crate) fn prefetch<const LINES: usize>(value: &impl Sized) {
    prefetch_address::<LINES>(std::ptr::from_ref(value).cast());
}

/// The same from an index in a slice, which may be past its end.
#[inline(always)]
pub(crate) fn prefetch_at<const LINES: usize, T>(items: &[T], index: usize) {
    prefetch_address::<LINES>(items.as_ptr().wrapping_add(index).cast());
}

#[inline(always)]
#[allow(unsafe_code)]
fn prefetch_address<const LINES: usize>(first: *const i8) {
    for line in 0..LINES {
        let address = first.wrapping_add(64 * line);
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 CPU has SSE, and a prefetch never faults, whatever its address.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address);
        }
        #[cfg(not(target_arch = "x86_64"))]
        let _ = address;
    }
}
