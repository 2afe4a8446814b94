//! All that the threads of one pass read.

use tickproof_spec::{Id, Rules};

use super::lists::{Lists, Record};
use super::observers::Observers;
use super::optics::Optics;
use super::shortcuts::Shortcuts;
use super::targets::Targets;
use crate::column::Flags;
use crate::obstacles::{Obstacles, Surroundings};

#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub(super) rules: Rules,
    pub(super) observers: &'a Observers,
    pub(super) targets: &'a Targets,
    pub(super) obstacles: &'a Obstacles,
    pub(super) last_lists: &'a [Lists],
    /// Who checks, if not everyone who is watching.
    pub(super) chosen: Option<&'a Flags>,
    pub(super) tracks_area: bool,
    /// Those that the settings of this pass leave to an observer.
    pub(super) shortcuts: Shortcuts,
    /// No target has moved further than this since the last pass.
    pub(super) drift: f32,
    /// The times of the last pass and of this one.
    pub(super) before: f64,
    pub(super) now: f64,
}

impl<'a> Context<'a> {
    #[inline(always)]
    pub(super) fn checks(&self, slot: usize, optics: &Optics) -> bool {
        self.chosen.map_or(optics.watching, |chosen| chosen.get(slot))
    }

    /// Who needs the targets near it found, if not everyone.
    #[inline(always)]
    pub(super) fn lookers(&self) -> Option<&'a Flags> {
        (!self.tracks_area).then(|| self.chosen.unwrap_or(&self.observers.watching))
    }

    #[inline(always)]
    pub(super) fn surroundings(&self) -> Surroundings<'a> {
        let entities = [&self.observers.roster, &self.targets.roster];
        Surroundings { obstacles: self.obstacles, entities, reach: self.observers.usual.reach }
    }

    /// Like [`record`](Self::record), for loops.
    #[inline(always)]
    pub(super) fn records(&self) -> impl Fn(usize) -> Record<'a> + use<'a> {
        let (places, busy) = (&self.observers.places[..], &self.observers.busy.words[..]);
        let lists = self.last_lists;
        #[inline(always)]
        move |slot| {
            let is_busy = busy[slot / 64] >> (slot % 64) & 1 == 1;
            places[slot].only_if(is_busy).record(lists)
        }
    }

    /// An observer's lists from the last pass.
    #[inline(always)]
    pub(super) fn record(&self, slot: usize) -> Record<'a> {
        self.observers.record(slot, self.last_lists)
    }

    /// Holds a filter's word on the targets in a plain observer's view to the precise tests.
    pub(super) fn audit(&self, observer: usize, is_in_view: impl Fn(Id) -> bool) {
        let (view, optics) = (self.observers.view(observer), self.observers.optics.get(observer));
        for (slot, &id) in self.targets.roster.ids().iter().enumerate() {
            let (position, is_in_view) = (self.targets.position.get(slot), is_in_view(id));
            let wanted = id != self.observers.roster.ids()[observer]
                && optics.looks_for.intersects(self.targets.layers[slot]);
            let in_reach = view.in_area(position) || !is_in_view && view.in_lose_range(position);
            let counts = wanted && in_reach && (view.in_cone(position) || view.is_close(position));
            assert_eq!(is_in_view, counts, "an f32 filter was sure, and wrong");
        }
    }
}
