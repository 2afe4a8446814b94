//! Refusing a case whose results are over the limit, before time or memory is spent on them.

use std::collections::{BTreeSet, HashSet};

use tickproof_fast::{Backend, Threads};
use tickproof_spec::Id;

use super::fast::Settings;
use super::tally::{
    PER_BODY, PER_CHASING_AGENT, PER_OBSERVER, PER_TURNING_AGENT, Tally, within_limit,
};
use crate::case::detection::{Observer, Script};
use crate::{Case, Invalid, Scenario};

/// The most values that one target adds to one observer's result.
const PER_PAIR: usize = 8;

/// A pass over this many pairs fits in memory whatever it finds.
const SAFE_PAIRS: usize = 2_000_000;

pub(super) fn refuse_oversized(case: &Case) -> Result<(), Invalid> {
    let in_all =
        |each_step: usize| within_limit(each_step.saturating_mul(case.scenario.step_count()));
    match &case.scenario {
        Scenario::Rotation(script) => in_all(script.setup.agents.len() * PER_TURNING_AGENT),
        Scenario::Spawner(script) => in_all(script.setup.points as usize),
        Scenario::Collision(script) => in_all(script.setup.bodies.len() * PER_BODY),
        Scenario::Chase(script) => in_all(script.setup.agents.len() * PER_CHASING_AGENT),
        Scenario::Pool(script) => {
            let most_active = script.steps.len().min(script.setup.capacity as usize);
            in_all(most_active).or_else(|_| count(case, &Tally::counting()))
        }
        Scenario::Projectiles(script) => {
            let shots: usize = script.steps.iter().map(|step| step.fire.len()).sum();
            let most_flying = shots.min(script.setup.capacity as usize);
            in_all(5 * most_flying).or_else(|_| count(case, &Tally::counting()))
        }
        Scenario::Detection(script) => {
            let (observers, targets) = everyone(script)?;
            let each = PER_OBSERVER + PER_PAIR * targets;
            in_all(observers.len().saturating_mul(each))
                .or_else(|_| count_in_groups(case, script, &observers, targets))
        }
    }
}

/// Runs a case on the fast engine, keeping nothing but the count.
fn count(case: &Case, tally: &Tally) -> Result<(), Invalid> {
    let settings = Settings { backend: Backend::best(), threads: Threads::Off, as_game: false };
    settings.run(case, tally).map(drop)
}

/// The sorted ids of all observers, and how many targets there ever are.
fn everyone(script: &Script) -> Result<(Vec<Id>, usize), Invalid> {
    let mut ever: BTreeSet<Id> = script.setup.observers.iter().map(|it| it.id).collect();
    let (mut present, mut reports) = (ever.clone(), 0);
    for step in &script.steps {
        for id in &step.remove {
            present.remove(id);
        }
        present.extend(step.observers.iter().map(|it| it.id));
        ever.extend(step.observers.iter().map(|it| it.id));
        reports += present.len();
        within_limit(reports * PER_OBSERVER)?;
    }
    let targets = script.steps.iter().flat_map(|step| &step.targets).chain(&script.setup.targets);
    Ok((Vec::from_iter(ever), targets.map(|it| it.id).collect::<HashSet<_>>().len()))
}

/// One pass alone can be too large, so observers are counted in groups that double in size.
fn count_in_groups(
    case: &Case,
    script: &Script,
    ids: &[Id],
    targets: usize,
) -> Result<(), Invalid> {
    let tally = Tally::counting();
    let (mut rest, mut size) = (ids, (SAFE_PAIRS / targets.max(1)).max(1));
    while !rest.is_empty() {
        let (group, later) = rest.split_at(size.min(rest.len()));
        let narrow = |observers: &mut Vec<Observer>| {
            observers.retain(|observer| group.binary_search(&observer.id).is_ok());
            // A budget ties observers together, so then only their areas are counted here.
            observers.iter_mut().for_each(|it| it.watching &= script.setup.budget.is_none());
        };
        let mut part = script.clone();
        narrow(&mut part.setup.observers);
        for step in &mut part.steps {
            narrow(&mut step.observers);
            step.explain = None;
        }
        count(&Case::new("", case.rules, Scenario::Detection(part)), &tally)?;
        (rest, size) = (later, ids.len() - later.len());
    }
    Ok(())
}
