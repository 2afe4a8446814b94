//! Which observers check in a pass, when intervals or a budget say that not all do.

use tickproof_spec::Id;

use super::observers::Observers;
use crate::column::Flags;
use crate::lanes::Bits;

#[derive(Debug, Default)]
pub(super) struct Schedule {
    pub(super) budget: Option<u32>,
    pub(super) last_served: Option<Id>,
    /// Every observer's id and slot, by id.
    by_id: Vec<(Id, u32)>,
    pub(super) chosen: Flags,
}

impl Schedule {
    /// Whether intervals or a budget decide who checks.
    #[inline(always)]
    pub(super) fn is_needed(&self, observers: &Observers) -> bool {
        self.budget.is_some() || observers.has_interval.words.iter().any(|&word| word != 0)
    }

    pub(super) fn mark_due(&mut self, observers: &mut Observers, before: f64, now: f64) {
        observers.due.words.resize(observers.roster.len().div_ceil(64), 0);
        let flags = observers.watching.words.iter().zip(&observers.has_interval.words);
        for (index, (due, (watching, has_interval))) in
            observers.due.words.iter_mut().zip(flags).enumerate()
        {
            let mut comes_due = !has_interval;
            for bit in Bits(*has_interval) {
                let slot = index * 64 + bit;
                let phase = ((u64::from(observers.roster.ids()[slot]) * 40_503 % 65_537) as f64
                    + 0.5)
                    / 65_537.0;
                let ticks =
                    |time: f64| (time / f64::from(observers.interval[slot]) + phase).floor();
                comes_due |= u64::from(ticks(now) > ticks(before)) << bit;
            }
            *due = watching & (*due | comes_due);
        }
        if self.budget.is_some() && std::mem::take(&mut observers.roster_changed) {
            self.by_id.clear();
            self.by_id.extend(observers.roster.ids().iter().copied().zip(0..));
            self.by_id.sort_unstable();
        }
    }

    pub(super) fn choose_all(&mut self, due: &Flags) {
        self.chosen.words.clone_from(&due.words);
    }

    /// Chooses among those who are `due`. `pairs` gives the number of targets in an observer's area.
    #[inline(always)]
    pub(super) fn choose(
        &mut self,
        due: &Flags,
        budget: u32,
        mut pairs: impl FnMut(usize) -> usize,
    ) {
        self.chosen.reset(self.by_id.len());
        let served = self.by_id.partition_point(|&(id, _)| Some(id) <= self.last_served);
        let mut spent = 0;
        for turn in (served..self.by_id.len()).chain(0..served) {
            let (id, slot) = (self.by_id[turn].0, self.by_id[turn].1 as usize);
            if due.get(slot) {
                let is_first = spent == 0;
                spent += pairs(slot).max(1) as u64;
                if spent > u64::from(budget) && !is_first {
                    break;
                }
                self.chosen.raise(slot, 1);
                self.last_served = Some(id);
            }
        }
    }

    pub(super) fn clear_served(&self, due: &mut Flags) {
        due.words.iter_mut().zip(&self.chosen.words).for_each(|(due, chosen)| *due &= !chosen);
    }
}
