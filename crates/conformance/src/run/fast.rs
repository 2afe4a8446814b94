//! Where the fast engine's interface differs from the reference's.

use tickproof_fast as engine;
use tickproof_fast::chase::Chase;
use tickproof_fast::collision::Collision;
use tickproof_fast::detection::Detection;
use tickproof_fast::projectiles::{Hit, Outcome, Projectiles};
use tickproof_fast::rotation::Rotation;
use tickproof_fast::spawner::{Pose, Spawned, Spawner, Timer};
use tickproof_fast::{Backend, Error, Id, Rules, Threads};

use super::tally::Tally;
use crate::case::detection::{Observer, Remembered, Report, Target, Visible};
use crate::{Case, Feature, Features, Invalid, Results};

#[allow(clippy::duplicate_mod)]
#[path = "drive.rs"]
mod drive;

pub(super) struct Settings {
    pub(super) backend: Backend,
    pub(super) threads: Threads,
    /// Calls it as a game would: entities move in batches, and every `in_area` is left empty.
    pub(super) as_game: bool,
}

impl Settings {
    pub(super) fn run(&self, case: &Case, tally: &Tally) -> Result<Results, Invalid> {
        drive::run(case, self, tally)
    }

    /// Adds or changes observers and targets.
    fn place(
        &self,
        world: &mut Detection,
        (observers, targets): (&[Observer], &[Target]),
        features: Features,
    ) -> Result<(), Error> {
        let (mut ids, mut positions, mut forwards) = (Vec::new(), Vec::new(), Vec::new());
        for observer in observers {
            let (id, new) = (observer.id, observer.to_spec());
            if self.as_game && world.observer(id).is_some_and(|old| old.sight == new.sight) {
                ids.push(id);
                positions.push(new.position);
                forwards.push(new.forward);
            } else {
                world.set_observer(id, new)?;
            }
        }
        world.move_observers(&ids, &positions, &forwards)?;

        let only_points =
            !features.contains(Feature::Layers) && !features.contains(Feature::Samples);
        let only_moves =
            |it: &&Target| self.as_game && only_points && world.target_position(it.id).is_some();
        let (moved, others): (Vec<_>, Vec<_>) = targets.iter().partition(only_moves);
        others.into_iter().try_for_each(|it| world.set_target(it.id, it.to_spec()))?;
        let (ids, positions): (Vec<_>, Vec<_>) =
            moved.iter().map(|it| (it.id, it.position)).unzip();
        world.move_targets(&ids, &positions)
    }

    fn apply<T: Tunable>(&self, mut engine: T, features: Features) -> T {
        engine.tune(self, features);
        engine
    }
}

trait Tunable {
    fn tune(&mut self, settings: &Settings, features: Features);
}

impl Tunable for Detection {
    fn tune(&mut self, settings: &Settings, _: Features) {
        self.set_backend(settings.backend);
        self.set_threads(settings.threads.clone());
        self.track_in_area(!settings.as_game);
    }
}

impl Tunable for Rotation {
    fn tune(&mut self, settings: &Settings, _: Features) {
        self.set_backend(settings.backend);
    }
}

impl Tunable for Projectiles {
    fn tune(&mut self, settings: &Settings, _: Features) {
        self.set_backend(settings.backend);
    }
}

impl Tunable for Collision {
    fn tune(&mut self, settings: &Settings, features: Features) {
        self.set_backend(settings.backend);
        self.track_strikes(features.contains(Feature::Struck));
    }
}

impl Tunable for Chase {
    fn tune(&mut self, settings: &Settings, _: Features) {
        self.set_backend(settings.backend);
        self.set_threads(settings.threads.clone());
    }
}

fn reports(world: &Detection, features: Features) -> Vec<Report> {
    let report = |(id, report): (Id, engine::detection::Report<'_>)| {
        let (remembered, forgotten) = memory(world, id, features);
        let visible = |&id: &Id| Some(Visible { id, share: report.share(id)? });
        Report {
            id,
            in_area: report.in_area().unwrap_or_default().into(),
            seen: report.seen().into(),
            gained: report.gained().into(),
            lost: report.lost().into(),
            remembered,
            forgotten,
            visible: (features.contains(Feature::Samples))
                .then(|| report.seen().iter().filter_map(visible).collect()),
        }
    };
    let mut reports: Vec<Report> = world.reports().map(report).collect();
    reports.sort_by_key(|report| report.id);
    reports
}

fn memory(
    world: &Detection,
    observer: Id,
    features: Features,
) -> (Option<Vec<Remembered>>, Option<Vec<Id>>) {
    let report = features.contains(Feature::Memory).then(|| world.report(observer)).flatten();
    report.map(|it| (it.remembered().map(Into::into).collect(), it.forgotten().into())).unzip()
}

fn spawner(rules: Rules, points: u32, timer: Timer) -> Result<Spawner, Error> {
    Spawner::new(rules, &vec![Pose::default(); points as usize], timer)
}

fn spawned_on(spawned: &[Spawned]) -> Vec<u32> {
    spawned.iter().map(|spawned| spawned.point as u32).collect()
}

fn ended(outcome: &Outcome) -> (Vec<Hit>, Vec<Id>) {
    (outcome.hits().into(), outcome.expired().into())
}
