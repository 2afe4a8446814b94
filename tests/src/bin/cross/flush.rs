//! The mode in which many game engines run their threads: subnormal numbers count as zero.

// Rust assumes the default mode, but a host does not ask. That it changes nothing is the test.
#![allow(unsafe_code)]

use std::arch::asm;
use std::hint::black_box;

/// Turns the mode on for the rest of this thread's life, and checks that it took.
pub(crate) fn flush_to_zero() {
    assert!(!is_flushing());
    #[cfg(target_arch = "x86_64")]
    {
        // The default, with flush-to-zero and denormals-are-zero.
        let mode: u32 = 0x1f80 | 1 << 15 | 1 << 6;
        // SAFETY: this reads four valid bytes, and sets no reserved bit.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &mode) };
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: the register is writable from user code, and its default is zero.
    unsafe {
        asm!("msr fpcr, {}", in(reg) 1u64 << 24);
    }
    assert!(is_flushing(), "flush-to-zero cannot be set on this CPU");
}

#[inline(never)]
fn is_flushing() -> bool {
    black_box(black_box(f32::MIN_POSITIVE) * black_box(0.5)).to_bits() == 0
}
