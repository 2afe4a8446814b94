//! Every observer's optics. A crowd has few kinds of sight, and those who have the same share one
//! copy, so a pass reads a few cache lines and not one for each observer.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::optics::Optics;
use crate::column::{bytes, set_or_push};
use crate::prefetch::prefetch_at;

/// How many kinds can be shared. Each has the one place that its hash gives it.
const SHARED: usize = 32;

#[derive(Debug)]
#[repr(C)]
pub(super) struct Palette {
    common: Option<Optics>,
    /// The shared ones, and then a place for each observer.
    optics: Vec<Optics>,
    /// How many observers use each shared one.
    users: [u32; SHARED],
    /// Where each observer's optics are.
    places: Vec<u32>,
}

impl Default for Palette {
    fn default() -> Self {
        let optics = vec![Optics::new(&Default::default(), 0.0); SHARED];
        Self { common: None, optics, users: [0; SHARED], places: Vec::new() }
    }
}

impl Palette {
    #[inline(always)]
    pub(super) fn get(&self, slot: usize) -> &Optics {
        self.common().unwrap_or_else(|| &self.optics[self.places[slot] as usize])
    }

    /// What everyone has, if all have the same.
    #[inline(always)]
    pub(super) fn common(&self) -> Option<&Optics> {
        self.common.as_ref()
    }

    fn find_common(&mut self) {
        let first = self.places.first().map(|&place| place as usize);
        let is_common = |&place: &usize| self.users.get(place) == Some(&(self.places.len() as u32));
        self.common = first.filter(is_common).map(|place| self.optics[place]);
    }

    /// The slot may be the one just past the end.
    pub(super) fn set(&mut self, slot: usize, optics: Optics) {
        if slot < self.places.len() {
            self.release(slot);
        }
        set_or_push(&mut self.optics, SHARED + slot, optics);
        let traits = [optics.reach, optics.cone.lenience, optics.memory].map(f32::to_bits);
        let key = (traits, optics.looks_for.bits(), optics.blocked_by.bits(), optics.watching);
        let mut place = FxBuildHasher.hash_one(key) as usize % SHARED;
        if self.users[place] == 0 || self.optics[place] == optics {
            (self.optics[place], self.users[place]) = (optics, self.users[place] + 1);
        } else {
            place = SHARED + slot;
        }
        set_or_push(&mut self.places, slot, place as u32);
        self.find_common();
    }

    pub(super) fn swap_remove(&mut self, slot: usize) {
        self.release(slot);
        self.optics.swap_remove(SHARED + slot);
        self.places.swap_remove(slot);
        if let Some(place) = self.places.get_mut(slot).filter(|place| **place as usize >= SHARED) {
            *place = (SHARED + slot) as u32;
        }
        self.find_common();
    }

    fn release(&mut self, slot: usize) {
        if let Some(users) = self.users.get_mut(self.places[slot] as usize) {
            *users -= 1;
        }
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, slot: usize) {
        if self.common.is_none() {
            prefetch_at::<1, _>(&self.places, slot);
            prefetch_at::<1, _>(&self.optics, SHARED + slot);
        }
    }

    pub(super) fn bytes(&self) -> usize {
        bytes(&self.optics) + bytes(&self.places)
    }
}
