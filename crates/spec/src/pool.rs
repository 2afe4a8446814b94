//! Handles to pooled objects.

/// Names one use of one pooled object. Under `classic` rules only its slot counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Handle {
    slot: u32,
    generation: u32,
}

impl Handle {
    #[doc(hidden)]
    #[inline]
    pub fn new(slot: usize, generation: u32) -> Self {
        Self { slot: slot as u32, generation }
    }

    /// The object's place in the pool.
    #[inline]
    pub fn slot(self) -> usize {
        self.slot as usize
    }

    #[doc(hidden)]
    #[inline]
    pub fn generation(self) -> u32 {
        self.generation
    }

    /// The handle as one number, to keep in a component or pass through C.
    pub fn to_bits(self) -> u64 {
        u64::from(self.generation) << 32 | u64::from(self.slot)
    }

    /// The handle that [`to_bits`](Self::to_bits) gave this number for.
    pub fn from_bits(bits: u64) -> Self {
        Self { slot: bits as u32, generation: (bits >> 32) as u32 }
    }
}
