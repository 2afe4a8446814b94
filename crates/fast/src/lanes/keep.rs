//! Moves some of a vector's lanes to its front, which is how kernels append to lists.

use super::*;

/// A choice of lanes. Unlike `compress`, it leaves the other lanes holding any of the same values:
/// AVX2 would take two more steps to clear them.
#[derive(Clone, Copy)]
pub(crate) struct Keep<S: Simd> {
    simd: S,
    mask: S::mask32s,
    bits: u64,
}

impl<S: Simd> Keep<S> {
    #[inline(always)]
    pub(crate) fn new(simd: S, mask: S::mask32s) -> Self {
        Self { simd, mask, bits: mask.to_bitmask() }
    }

    /// From the lowest of some bits, one for each lane.
    #[inline(always)]
    pub(crate) fn of_bits(simd: S, bits: u64) -> Self {
        let bits = bits & low_bits(width::<S>());
        Self { simd, mask: S::mask32s::from_bitmask(simd, bits), bits }
    }

    #[inline(always)]
    pub(crate) fn count(self) -> usize {
        self.bits.count_ones() as usize
    }

    #[inline(always)]
    pub(crate) fn words(self, words: S::u32s) -> S::u32s {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = avx2::only(self.simd) {
            let all = load(avx2, words.as_slice(), 0);
            return load(self.simd, avx2::kept(avx2, all, self.bits as u8).as_slice(), 0);
        }
        words.compress(self.mask)
    }

    #[inline(always)]
    pub(crate) fn floats(self, floats: S::f32s) -> S::f32s {
        self.words(floats.to_bits()).bitcast()
    }

    #[inline(always)]
    pub(crate) fn triple(self, Triple { x, y, z }: Triple<S>) -> Triple<S> {
        Triple { x: self.floats(x), y: self.floats(y), z: self.floats(z) }
    }

    /// The lanes' own numbers, from 0.
    #[inline(always)]
    pub(crate) fn numbers(self) -> S::u32s {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = avx2::only(self.simd) {
            return load(self.simd, avx2::numbers(avx2, self.bits as u8).as_slice(), 0);
        }
        lane_numbers(self.simd).compress(self.mask)
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::{_mm_cvtsi64_si128, _mm256_cvtepu8_epi32, _mm256_permutevar8x32_epi32};

    use fearless_simd::{Avx2, Level, Simd, SimdInto, kernel, u32x8};

    /// For each choice of eight lanes, their numbers, a byte each.
    const NUMBERS: &[i64; 256] = &{
        let (mut table, mut bits) = ([0; 256], 1usize);
        while bits < 256 {
            table[bits] = table[bits & (bits - 1)] << 8 | bits.trailing_zeros() as i64;
            bits += 1;
        }
        table
    };

    /// AVX-512 has AVX2 too, but an instruction of its own for this.
    #[inline(always)]
    pub(super) fn only<S: Simd>(simd: S) -> Option<Avx2> {
        if let Level::Avx2(avx2) = simd.level() { Some(avx2) } else { None }
    }

    kernel!(
        #[inline(always)]
        pub(super) fn numbers(avx2: Avx2, bits: u8) -> u32x8<Avx2> {
            _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(NUMBERS[usize::from(bits)])).simd_into(avx2)
        }
    );

    kernel!(
        #[inline(always)]
        pub(super) fn kept(avx2: Avx2, all: u32x8<Avx2>, bits: u8) -> u32x8<Avx2> {
            _mm256_permutevar8x32_epi32(all.into(), numbers(avx2, bits).into()).simd_into(avx2)
        }
    );
}
