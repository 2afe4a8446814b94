//! A fixed number of objects, all made at the start.
//!
//! ```
//! use tickproof_reference::{Rules, pool::Pool};
//!
//! let mut pool = Pool::new(Rules::Corrected, 1, |_| ())?;
//! let first = pool.acquire().unwrap();
//! assert!(pool.release(first));
//! pool.acquire().unwrap();
//! assert!(!pool.release(first), "an old handle does not free the next owner");
//! # Ok::<(), tickproof_reference::Error>(())
//! ```

use std::collections::BTreeSet;

pub use tickproof_spec::pool::*;
use tickproof_spec::{Error, Rules, check};

/// Objects that are handed out and taken back, never made or destroyed.
#[derive(Clone, Debug)]
pub struct Pool<T> {
    rules: Rules,
    objects: Vec<T>,
    /// How many times each slot has been released.
    generations: Vec<u32>,
    active: BTreeSet<usize>,
}

impl<T> Pool<T> {
    /// A pool of inactive objects, each made from its slot number.
    pub fn new(rules: Rules, capacity: usize, make: impl FnMut(usize) -> T) -> Result<Self, Error> {
        let objects = (0..check::capacity("capacity", capacity, 0)?).map(make).collect();
        Ok(Self { rules, objects, generations: vec![0; capacity], active: BTreeSet::new() })
    }

    /// Activates the object in the lowest inactive slot, if there is one.
    pub fn acquire(&mut self) -> Option<Handle> {
        let slot = (0..self.objects.len()).find(|slot| !self.active.contains(slot))?;
        self.active.insert(slot);
        Some(Handle::new(slot, self.generations[slot]))
    }

    /// Deactivates the handle's object, and says whether there was one.
    pub fn release(&mut self, handle: Handle) -> bool {
        let Some(slot) = self.slot_of(handle) else { return false };
        self.active.remove(&slot);
        self.generations[slot] = self.generations[slot].wrapping_add(1);
        true
    }

    /// The handle's object.
    pub fn get_mut(&mut self, handle: Handle) -> Option<&mut T> {
        self.slot_of(handle).map(|slot| &mut self.objects[slot])
    }

    /// The active objects, lowest slot first.
    pub fn iter(&self) -> impl Iterator<Item = (Handle, &T)> {
        let entry =
            |&slot: &usize| (Handle::new(slot, self.generations[slot]), &self.objects[slot]);
        self.active.iter().map(entry)
    }

    fn slot_of(&self, handle: Handle) -> Option<usize> {
        let slot = *self.active.get(&handle.slot())?;
        // The classic defect: an old handle reaches whoever has the slot now.
        let current = self.rules == Rules::Classic || handle.generation() == self.generations[slot];
        current.then_some(slot)
    }
}
