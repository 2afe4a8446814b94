//! Asks for memory ahead of its use. A game's other systems leave the caches cold between passes.

/// Starts to load the first `LINES` cache lines of a value. It changes nothing but timing.
#[inline(always)]
#[allow(unsafe_code)]
pub(crate) fn prefetch<const LINES: usize>(value: &impl Sized) {
    for line in 0..LINES {
        let address = std::ptr::from_ref(value).cast::<i8>().wrapping_add(64 * line);
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 CPU has SSE, and a prefetch never faults, whatever its address.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address);
        }
        #[cfg(not(target_arch = "x86_64"))]
        let _ = address;
    }
}
