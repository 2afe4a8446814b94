//! A roster in order of id.

use tickproof_spec::Id;

use crate::column::{Flags, bytes};
use crate::prefetch::prefetch_at;
use crate::roster::Roster;

#[derive(Debug, Default)]
pub(super) struct ById {
    /// Whether anyone has come or gone since the last update.
    pub(super) is_stale: bool,
    /// Each id and its slot.
    entries: Vec<(Id, u32)>,
    newcomers: Vec<(Id, u32)>,
    is_listed: Flags,
}

impl ById {
    #[inline(always)]
    pub(super) fn entries(&self) -> &[(Id, u32)] {
        debug_assert!(!self.is_stale);
        &self.entries
    }

    #[inline(always)]
    pub(super) fn prefetch(&self) {
        prefetch_at::<1, _>(&self.entries, 0);
    }

    #[inline(always)]
    pub(super) fn update(&mut self, roster: &Roster) {
        if std::mem::take(&mut self.is_stale) {
            self.merge_changes(roster.ids());
        }
    }

    /// In most games a few come and go in every frame, so only those are sorted.
    #[inline(never)]
    fn merge_changes(&mut self, ids: &[Id]) {
        let Self { entries, newcomers, is_listed, .. } = self;
        entries.retain(|(id, slot)| ids.get(*slot as usize) == Some(id));
        is_listed.reset(ids.len());
        entries.iter().for_each(|&(_, slot)| is_listed.raise(slot as usize, 1));
        newcomers.clear();
        newcomers.reserve(ids.len());
        let all = ids.iter().copied().zip(0..);
        newcomers.extend(all.filter(|&(_, slot)| !is_listed.get(slot as usize)));
        newcomers.sort_unstable();

        let mut unmoved = entries.len();
        entries.resize(ids.len(), (0, 0));
        for (earlier, &newcomer) in newcomers.iter().enumerate().rev() {
            let place = entries[..unmoved].partition_point(|&entry| entry < newcomer);
            entries.copy_within(place..unmoved, place + earlier + 1);
            (entries[place + earlier], unmoved) = (newcomer, place);
        }
    }

    pub(super) fn bytes(&self) -> usize {
        bytes(&self.entries) + bytes(&self.newcomers)
    }
}
