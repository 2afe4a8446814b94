//! Which observers check in a pass, when intervals or a budget say that not all do.

use tickproof_spec::Id;

use super::observers::Observers;
use crate::column::Flags;
use crate::lanes::Bits;

#[derive(Debug, Default)]
pub(super) struct Schedule {
    pub(super) budget: Option<u32>,
    pub(super) last_served: Option<Id>,
    pub(super) chosen: Flags,
    /// The next in turn, and how many targets are in each one's area.
    next: Flags,
    pairs: Vec<u32>,
}

impl Schedule {
    /// Whether intervals or a budget decide who checks.
    #[inline(always)]
    pub(super) fn is_needed(&self, observers: &Observers) -> bool {
        self.budget.is_some() || observers.has_intervals()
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
        if self.budget.is_some() {
            observers.by_id.update(&observers.roster);
        }
    }

    pub(super) fn choose_all(&mut self, due: &Flags) {
        self.chosen.words.clone_from(&due.words);
    }

    /// Chooses among those who are due. `count` writes the number of targets in the areas of some,
    /// by slot. It is asked for a few more than last time's, and then for twice as many.
    #[inline(always)]
    pub(super) fn choose(
        &mut self,
        observers: &Observers,
        budget: u32,
        mut count: impl FnMut(&Flags, &mut [u32]),
    ) {
        let (by_id, mut share) = (observers.by_id.entries(), self.chosen.count() * 9 / 8 + 8);
        self.chosen.reset(by_id.len());
        self.pairs.resize(by_id.len(), 0);
        let (served, waiting) =
            by_id.split_at(by_id.partition_point(|&(id, _)| Some(id) <= self.last_served));
        let turns = waiting.iter().chain(served).map(|&(id, slot)| (id, slot as usize));
        let (mut turns, mut spent) = (turns.filter(|&(_, slot)| observers.due.get(slot)), 0);
        while turns.clone().next().is_some() {
            self.next.reset(by_id.len());
            turns.clone().take(share).for_each(|(_, slot)| self.next.raise(slot, 1));
            count(&self.next, &mut self.pairs);
            for (id, slot) in turns.by_ref().take(share) {
                let is_first = spent == 0;
                spent += u64::from(self.pairs[slot].max(1));
                if spent > u64::from(budget) && !is_first {
                    return;
                }
                self.chosen.raise(slot, 1);
                self.last_served = Some(id);
            }
            share *= 2;
        }
    }

    pub(super) fn clear_served(&self, due: &mut Flags) {
        due.words.iter_mut().zip(&self.chosen.words).for_each(|(due, chosen)| *due &= !chosen);
    }
}
