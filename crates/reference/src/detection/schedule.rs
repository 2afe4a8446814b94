//! Which observers check in a pass: the `interval` and `budget` features.

use std::collections::{BTreeMap, BTreeSet};

use tickproof_spec::Id;

use super::Watcher;

#[derive(Default)]
pub(super) struct Schedule {
    pub(super) budget: Option<u32>,
    last_served: Option<Id>,
}

impl Schedule {
    /// The observers that check now. With neither feature, that is all who are watching.
    pub(super) fn choose(
        &mut self,
        watchers: &mut BTreeMap<Id, Watcher>,
        before: f64,
        now: f64,
    ) -> BTreeSet<Id> {
        for (&id, watcher) in watchers.iter_mut() {
            let sight = &watcher.observer.sight;
            let interval = f64::from(sight.interval);
            let ticks = |time: f64| (time / interval + phase(id)).floor();
            let comes_due = interval == 0.0 || ticks(now) > ticks(before);
            watcher.due = sight.watching && (watcher.due || comes_due);
        }

        // Round-robin: those after the last one served come first.
        let due = watchers.iter_mut().filter(|(_, watcher)| watcher.due);
        let (next, wrapped): (Vec<_>, Vec<_>) =
            due.partition(|(id, _)| Some(**id) > self.last_served);

        let (mut chosen, mut spent) = (BTreeSet::new(), 0);
        for (&id, watcher) in next.into_iter().chain(wrapped) {
            if let Some(budget) = self.budget {
                spent += watcher.report.in_area.len().max(1) as u64;
                // The first is served whatever it costs, so that no one starves.
                if spent > u64::from(budget) && !chosen.is_empty() {
                    break;
                }
                self.last_served = Some(id);
            }
            watcher.due = false;
            chosen.insert(id);
        }
        chosen
    }
}

/// Where in its interval an observer starts, 0 to 1. Steps of the golden ratio spread a run of
/// ids evenly.
fn phase(id: Id) -> f64 {
    ((u64::from(id) * 40_503 % 65_537) as f64 + 0.5) / 65_537.0
}
