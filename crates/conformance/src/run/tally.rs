//! The limit on the size of results. Every number, flag and list counts as one value.

use std::cell::Cell;

use crate::Invalid;
use crate::case::{chase, collision, detection, pool, projectiles, rotation, spawner};
use crate::limits::MAX_RESULT_VALUES;

pub(super) const PER_OBSERVER: usize = 5;
pub(super) const PER_TURNING_AGENT: usize = 2;
pub(super) const PER_BODY: usize = 8;
pub(super) const PER_CHASING_AGENT: usize = 7;

pub(super) trait Values {
    fn values(&self) -> usize;
}

/// A running count of values.
pub(super) struct Tally {
    values: Cell<usize>,
    keeps_outcomes: bool,
}

impl Tally {
    pub(super) fn keeping() -> Self {
        Self { values: Cell::new(0), keeps_outcomes: true }
    }

    pub(super) fn counting() -> Self {
        Self { keeps_outcomes: false, ..Self::keeping() }
    }

    /// Runs each step, and stops once the outcomes so far are over the limit.
    pub(super) fn collect<Step, Outcome: Values>(
        &self,
        steps: &[Step],
        mut run: impl FnMut(&Step) -> Result<Outcome, Invalid>,
    ) -> Result<Vec<Outcome>, Invalid> {
        let mut outcomes = Vec::new();
        for step in steps {
            let outcome = run(step)?;
            self.values.update(|values| values + outcome.values());
            within_limit(self.values.get())?;
            outcomes.extend(self.keeps_outcomes.then_some(outcome));
        }
        Ok(outcomes)
    }
}

pub(super) fn within_limit(values: usize) -> Result<(), Invalid> {
    if values <= MAX_RESULT_VALUES {
        return Ok(());
    }
    let problem = format!(
        "the results would hold too many values; the limit is {MAX_RESULT_VALUES}, so use fewer \
         steps or entities"
    );
    Err(Invalid::new("steps", problem))
}

fn optional<T>(list: &Option<Vec<T>>, each: usize) -> usize {
    list.as_ref().map_or(0, |items| 1 + items.len() * each)
}

impl Values for detection::Outcome {
    fn values(&self) -> usize {
        let report = |it: &detection::Report| {
            let ids = it.in_area.len() + it.seen.len() + it.gained.len() + it.lost.len();
            let memory = optional(&it.remembered, 6) + optional(&it.forgotten, 1);
            PER_OBSERVER + ids + memory + optional(&it.visible, 2)
        };
        self.observers.iter().map(report).sum::<usize>() + optional(&self.explanations, 4)
    }
}

impl Values for rotation::Outcome {
    fn values(&self) -> usize {
        let agent = |it: &rotation::Report| PER_TURNING_AGENT + usize::from(it.aligned.is_some());
        self.agents.iter().map(agent).sum::<usize>()
    }
}

impl Values for pool::Outcome {
    fn values(&self) -> usize {
        3 + self.tickets.len()
    }
}

impl Values for spawner::Outcome {
    fn values(&self) -> usize {
        2 + self.spawned.len() + self.occupancy.len()
    }
}

impl Values for projectiles::Outcome {
    fn values(&self) -> usize {
        4 + self.dropped.len() + 2 * self.hits.len() + self.expired.len() + 5 * self.bullets.len()
    }
}

impl Values for collision::Outcome {
    fn values(&self) -> usize {
        let body = |it: &collision::Report| {
            PER_BODY + usize::from(it.width.is_some()) + optional(&it.struck, 3)
        };
        self.bodies.iter().map(body).sum::<usize>()
    }
}

impl Values for chase::Outcome {
    fn values(&self) -> usize {
        let agent = |it: &chase::Report| {
            let memory = optional(&it.remembered, 6) + optional(&it.forgotten, 1);
            PER_CHASING_AGENT + usize::from(it.aligned.is_some()) + memory
        };
        self.agents.iter().map(agent).sum::<usize>()
    }
}
