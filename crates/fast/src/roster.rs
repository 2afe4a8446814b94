//! From the caller's ids to dense slots.

use rustc_hash::FxHashMap;
use tickproof_spec::{Error, Id};

use crate::column::{Flags, bytes};
use crate::prefetch::prefetch_at;
use crate::recent::Recent;
use crate::snapshot::{Reader, Writer, require};

/// Slots are in order of adding, except that a removal moves the last entity into the gap.
#[derive(Clone, Debug, Default)]
pub(crate) struct Roster {
    ids: Vec<Id>,
    slots: FxHashMap<Id, u32>,
    /// The last batch that needed looking up. Games repeat theirs every frame.
    batch_ids: Vec<Id>,
    batch_slots: Vec<u32>,
    listed: Flags,
    arrivals: Recent<Id>,
    /// The least and the greatest id that it has ever had.
    span: Option<[Id; 2]>,
}

impl Roster {
    pub(crate) fn ids(&self) -> &[Id] {
        &self.ids
    }

    pub(crate) fn len(&self) -> usize {
        self.ids.len()
    }

    #[inline]
    pub(crate) fn slot(&self, id: Id) -> Option<usize> {
        self.slots.get(&id).map(|&slot| slot as usize)
    }

    /// It is quick for the ids of a level, which are mostly handed out before or after a crowd's.
    #[inline(always)]
    pub(crate) fn lacks(&self, id: Id) -> bool {
        self.span.is_none_or(|[low, high]| id < low || id > high) || self.slot(id).is_none()
    }

    pub(crate) fn known_slot(&self, id: Id) -> Result<usize, Error> {
        self.slot(id).ok_or(Error::UnknownId(id))
    }

    /// The id's slot, and whether it is new.
    pub(crate) fn enter(&mut self, id: Id) -> (usize, bool) {
        let slot = *self.slots.entry(id).or_insert(self.ids.len() as u32) as usize;
        let new = slot == self.ids.len();
        if new {
            self.ids.push(id);
            self.arrivals.push(id);
            self.span = Some(self.span.map_or([id; 2], |[low, high]| [low.min(id), high.max(id)]));
        }
        (slot, new)
    }

    /// Visits the ids that have entered since the first `known` did, and perhaps others.
    #[inline]
    pub(crate) fn visit_arrivals(&self, known: &mut u64, visit: impl FnMut(Id)) {
        match self.arrivals.catch_up(known) {
            Some(ids) => ids.for_each(visit),
            None => self.ids.iter().copied().for_each(visit),
        }
    }

    /// The slot that the id had. Every column must now `swap_remove` it.
    pub(crate) fn remove(&mut self, id: Id) -> Option<usize> {
        let slot = self.slots.remove(&id)?;
        self.ids.swap_remove(slot as usize);
        if let Some(&moved) = self.ids.get(slot as usize) {
            self.slots.insert(moved, slot);
        }
        self.batch_ids.clear();
        self.batch_slots.clear();
        Some(slot as usize)
    }

    pub(crate) fn clear(&mut self) {
        self.ids.clear();
        self.slots.clear();
        self.batch_ids.clear();
        self.batch_slots.clear();
    }

    pub(crate) fn write(&self, out: &mut Writer<'_>) {
        out.count(self.len());
        out.all(&self.ids);
    }

    /// Takes a saved roster's place, and gives its length. It is left alone if it is the same.
    pub(crate) fn read(&mut self, from: &mut Reader<'_>) -> Result<usize, Error> {
        let count = from.count()?;
        for slot in 0..count {
            let id = from.id()?;
            if self.ids.get(slot) != Some(&id) {
                self.truncate(slot);
                require(self.enter(id).1, "an id is listed twice")?;
            }
        }
        self.truncate(count);
        Ok(count)
    }

    fn truncate(&mut self, len: usize) {
        while let Some(id) = self.last_past(len) {
            self.remove(id);
        }
    }

    /// The last entity, unless there are no more than `len`.
    pub(crate) fn last_past(&self, len: usize) -> Option<Id> {
        self.ids.get(len..)?.last().copied()
    }

    /// Starts to load what [`resolve`](Self::resolve) compares, as far as a small batch goes.
    #[inline(always)]
    pub(crate) fn prefetch(&self, ids: &[Id]) {
        prefetch_at::<8, _>(ids, 0);
        prefetch_at::<8, _>(&self.ids, 0);
    }

    /// The slot of each id in a batch, or `None` if it lists everyone in slot order.
    #[inline(always)]
    pub(crate) fn resolve(&mut self, ids: &[Id]) -> Result<Option<&[u32]>, Error> {
        // A small batch with cold caches would spend longer on loading `memcmp` than on this.
        let differences = ids.iter().zip(&self.ids).fold(0, |bits, (id, own)| bits | id ^ own);
        if differences == 0 && ids.len() == self.ids.len() {
            Ok(None)
        } else {
            self.look_up(ids).map(Some)
        }
    }

    #[inline(never)]
    fn look_up(&mut self, ids: &[Id]) -> Result<&[u32], Error> {
        if ids != self.batch_ids {
            self.batch_ids.clear();
            self.batch_slots.clear();
            self.batch_ids.reserve(self.ids.len());
            self.batch_slots.reserve(self.ids.len());
            self.listed.reset(self.ids.len());
            for &id in ids {
                let slot = self.known_slot(id)?;
                if self.listed.get(slot) {
                    return Err(Error::DuplicateId(id));
                }
                self.listed.raise(slot, 1);
                self.batch_ids.push(id);
                self.batch_slots.push(slot as u32);
            }
        }
        Ok(&self.batch_slots)
    }

    pub(crate) fn bytes(&self) -> usize {
        let table = self.slots.capacity() * (size_of::<(Id, u32)>() + 1);
        table + bytes(&self.ids) + bytes(&self.batch_ids) + bytes(&self.batch_slots)
    }
}
