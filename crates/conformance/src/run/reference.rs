//! Where the reference's interface differs from the fast engine's.

use tickproof_reference as engine;
use tickproof_reference::projectiles::{Hit, Outcome};
use tickproof_reference::spawner::{Spawner, Timer};
use tickproof_spec::{Error, Id, Rules};

use super::tally::Tally;
use crate::case::detection::{Observer, Remembered, Report, Target, Visible};
use crate::{Case, Feature, Features, Invalid, Results};

#[path = "drive.rs"]
mod drive;

pub(super) fn run(case: &Case, tally: &Tally) -> Result<Results, Invalid> {
    drive::run(case, &Settings, tally)
}

/// The reference has none.
struct Settings;

impl Settings {
    fn place(
        &self,
        world: &mut engine::detection::Detection,
        (observers, targets): (&[Observer], &[Target]),
        _: Features,
    ) -> Result<(), Error> {
        observers.iter().try_for_each(|it| world.set_observer(it.id, it.to_spec()))?;
        targets.iter().try_for_each(|it| world.set_target(it.id, it.to_spec()))
    }

    fn apply<T>(&self, engine: T, _: Features) -> T {
        engine
    }
}

fn reports(world: &engine::detection::Detection, features: Features) -> Vec<Report> {
    let report = |(id, report): (Id, &engine::detection::Report)| {
        let (remembered, forgotten) = memory(world, id, features);
        let shares = report.seen.iter().zip(&report.shares);
        Report {
            id,
            in_area: report.in_area.clone(),
            seen: report.seen.clone(),
            gained: report.gained.clone(),
            lost: report.lost.clone(),
            remembered,
            forgotten,
            visible: (features.contains(Feature::Samples))
                .then(|| shares.map(|(&id, &share)| Visible { id, share }).collect()),
        }
    };
    world.reports().map(report).collect()
}

fn memory(
    world: &engine::detection::Detection,
    observer: Id,
    features: Features,
) -> (Option<Vec<Remembered>>, Option<Vec<Id>>) {
    let report = features.contains(Feature::Memory).then(|| world.report(observer)).flatten();
    let lists = |report: &engine::detection::Report| {
        (report.remembered.iter().map(|&it| it.into()).collect(), report.forgotten.clone())
    };
    report.map(lists).unzip()
}

fn spawner(rules: Rules, points: u32, timer: Timer) -> Result<Spawner, Error> {
    Spawner::new(rules, points as usize, timer)
}

fn spawned_on(points: Vec<usize>) -> Vec<u32> {
    points.into_iter().map(|point| point as u32).collect()
}

fn ended(outcome: Outcome) -> (Vec<Hit>, Vec<Id>) {
    (outcome.hits, outcome.expired)
}
