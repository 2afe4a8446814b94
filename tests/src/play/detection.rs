use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DVec3, Vec3};
use tickproof_conformance::detection::{self as case, Script};
use tickproof_conformance::generate::Choices;
use tickproof_fast::{Backend, detection as fast};
use tickproof_reference::detection as reference;
use tickproof_spec::detection::{Area, DetectionArea, Observer, Remembered};
use tickproof_spec::{Id, Rules};

use super::scenery::{self, Scenery, any_id};
use super::{batch, each_step};
use crate::Agreed;
use crate::twins::{Exact, Twins, Within, both, exact, same};

pub(crate) fn play(
    rules: Rules,
    script: &Script,
    mut choices: Choices<'static>,
    only: Option<Backend>,
) -> Agreed {
    let twins = Twins::on(only, reference::Detection::new(rules), || fast::Detection::new(rules));
    let (tracks_area, custom_areas) = (choices.one_in(8), choices.one_in(10));
    let scene = Scenery::new(twins, choices);
    let mut game = Game { scene, observers: BTreeMap::new(), tracks_area, custom_areas };

    let setup = &script.setup;
    game.scene.twins.configure(&mut game.scene.choices);
    game.set_budget(setup.budget);
    game.place(&setup.observers, &setup.targets)?;
    game.scene.set_obstacles(&setup.obstacles)?;
    each_step(&script.steps, |step| {
        step.remove.iter().for_each(|&id| game.remove(id));
        game.place(&step.observers, &step.targets)?;
        if game.scene.choices.one_in(4) {
            game.scene.twins.fast.iter_mut().for_each(|(_, fast)| fast.prepare());
        }
        game.scene.set_obstacles(&step.obstacles)?;
        game.cast_some_rays().within(|| "before the pass".into())?;
        game.pass(step.dt)?;
        for pair in step.explain.iter().flatten() {
            both!(game.scene.twins, world => world.explain(pair.observer, pair.target))?;
        }
        if game.scene.choices.one_in(3) {
            game.disturb().within(|| "between passes".into())?;
            if game.scene.choices.one_in(2) {
                game.pass(step.dt).within(|| "in an extra pass".into())?;
            }
        }
        Ok(())
    })
}

struct Game {
    scene: Scenery<reference::Detection, fast::Detection>,
    observers: BTreeMap<Id, Observer>,
    tracks_area: bool,
    custom_areas: bool,
}

/// The half of an upright cylinder that is ahead. Its reach cuts it short, above and below.
#[derive(Debug)]
struct HalfCylinder(f32);

impl DetectionArea for HalfCylinder {
    fn contains(&self, local: DVec3) -> bool {
        local.y <= 0.0 && local.truncate().length() <= f64::from(self.0)
    }

    fn reach(&self) -> f32 {
        self.0
    }
}

impl Game {
    fn pass(&mut self, dt: f32) -> Agreed {
        let Scenery { twins, choices, .. } = &mut self.scene;
        twins.configure(choices);
        let roamer_tracks_area = !choices.one_in(2);
        for (home, fast) in &mut twins.fast {
            fast.track_in_area(if home.is_some() { self.tracks_area } else { roamer_tracks_area });
        }
        twins.roll_some_back(choices)?;
        both!(twins, world => world.pass(dt))?;
        twins.each(|reference, fast| compare(reference, fast))?;
        let (first, tracked) = (&twins.fast[0].1, self.tracks_area);
        first
            .reports()
            .try_for_each(|(_, it)| same("has in_area", tracked, it.in_area().is_some()))?;
        twins.roll_some_back(choices)?;
        twins.each(|reference, fast| compare(reference, fast)).within(|| "restored".into())?;
        self.cast_some_rays()?;
        self.explain_some()
    }

    fn cast_some_rays(&mut self) -> Agreed {
        let Scenery { choices, targets, .. } = &mut self.scene;
        // Among few pairs, more lines would mostly repeat the first.
        let count = (self.observers.len() * targets.len()).div_ceil(8).min(3);
        let line = |_| {
            let (observer, target) =
                any_id(choices, &self.observers).zip(any_id(choices, targets))?;
            Some([self.observers[&observer].position, targets[&target].position])
        };
        let lines: Vec<_> = (0..count).filter_map(line).collect();
        self.scene.cast_rays(lines)
    }

    fn explain_some(&mut self) -> Agreed {
        let Scenery { twins, choices, targets, .. } = &mut self.scene;
        for _ in 0..choices.below(4) {
            let Some(observer) = any_id(choices, &self.observers) else { break };
            let nearby =
                twins.reference.report(observer).and_then(|it| choices.pick_if_any(&it.in_area));
            let target = nearby.or_else(|| any_id(choices, targets)).unwrap_or(observer);
            both!(twins, world => world.explain(observer, target))
                .within(|| format!("observer {observer}, target {target}"))?;
        }
        Ok(())
    }

    fn set_budget(&mut self, pairs: Option<u32>) {
        self.scene.twins.reference.set_budget(pairs);
        self.scene.twins.fast.iter_mut().for_each(|(_, fast)| fast.set_budget(pairs));
    }

    fn remove(&mut self, id: Id) {
        self.scene.remove(id);
        self.observers.remove(&id);
    }

    fn place(&mut self, observers: &[case::Observer], targets: &[case::Target]) -> Agreed {
        let custom_areas = self.custom_areas;
        self.set_observers(observers.iter().map(|it| {
            let mut observer = it.to_spec();
            if custom_areas && it.id % 3 != 0 {
                observer.sight.area = Area::Custom(Arc::new(HalfCylinder(it.range)));
            }
            (it.id, observer)
        }))?;
        self.scene.set_targets(scenery::to_spec(targets))
    }

    /// Those that only move go in a batch, as a rule.
    fn set_observers(&mut self, observers: impl IntoIterator<Item = (Id, Observer)>) -> Agreed {
        let Scenery { twins, choices, .. } = &mut self.scene;
        let (one_by_one, mut moved) = (choices.one_in(5), Vec::new());
        for (id, new) in observers {
            same("set_observer", twins.reference.set_observer(id, new.clone()), Ok(()))?;
            match self.observers.get(&id).filter(|_| !one_by_one) {
                Some(old) if old.sight == new.sight => moved.push(id),
                Some(old) if (old.position, old.forward) == (new.position, new.forward) => {
                    twins.accept("set_sight", |fast| fast.set_sight(id, new.sight.clone()))?;
                }
                _ => twins.accept("set_observer", |fast| fast.set_observer(id, new.clone()))?,
            }
            self.observers.insert(id, new);
        }
        if moved.is_empty() && choices.one_in(2) {
            return Ok(());
        }
        let ids = batch::listing(choices, moved, twins.fast[0].1.observer_ids());
        let pose = |id| {
            let Observer { position, forward, .. } = self.observers[id];
            (batch::dusty(choices, position), batch::dusty(choices, forward))
        };
        let (positions, forwards): (Vec<_>, Vec<_>) = ids.iter().map(pose).unzip();
        twins.accept("move_observers", |fast| fast.move_observers(&ids, &positions, &forwards))
    }

    fn disturb(&mut self) -> Agreed {
        self.scene.disturb_targets()?;
        self.scene.disturb_obstacles()?;
        // An observer goes with a target or an obstacle that has its id, and must be put back.
        let reference = &self.scene.twins.reference;
        let gone: Vec<_> =
            self.observers.extract_if(.., |&id, _| reference.report(id).is_none()).collect();
        self.set_observers(gone)?;

        let choices = &mut self.scene.choices;
        match choices.below(8) {
            3 => {
                let pairs = choices.pick(&[None, None, Some(0), Some(3), Some(40), Some(2000)]);
                self.set_budget(pairs);
            }
            4 => {
                let mut others: Vec<Observer> = self.observers.values().cloned().collect();
                choices.shuffle(&mut others);
                let ids: Vec<Id> = self.observers.keys().copied().collect();
                self.set_observers(ids.into_iter().zip(others))?;
            }
            5 => {
                if let Some(id) = any_id(choices, &self.observers) {
                    let observer = self.observers[&id].clone();
                    self.remove(id);
                    self.set_observers([(id, observer)])?;
                }
            }
            2 => self.remove_one_part()?,
            6 | 7 => self.make_bad_calls()?,
            _ => {}
        }
        self.explain_some()
    }

    /// Takes an entity's observer or its target away and puts it back, leaving its other parts.
    fn remove_one_part(&mut self) -> Agreed {
        let Scenery { twins, choices, targets, .. } = &mut self.scene;
        if let Some(id) = any_id(choices, &self.observers) {
            twins.reference.remove_observer(id);
            twins.fast.iter_mut().for_each(|(_, fast)| fast.remove_observer(id));
            both!(twins, world => world.set_observer(id, self.observers[&id].clone()))?;
        }
        let Some(id) = any_id(choices, targets) else { return Ok(()) };
        twins.reference.remove_target(id);
        twins.fast.iter_mut().for_each(|(_, fast)| fast.remove_target(id));
        both!(twins, world => world.set_target(id, targets[&id].clone()))
    }

    fn make_bad_calls(&mut self) -> Agreed {
        let Scenery { twins, choices, .. } = &mut self.scene;
        let (bad, everyone) = (batch::bad_point(choices), twins.fast[0].1.observer_ids());
        let mut faults = vec![(bad, Vec3::X), (Vec3::ONE, bad), (Vec3::ONE, Vec3::splat(1e-30))];
        if self.observers.values().all(|it| it.sight.planar) {
            faults.push((Vec3::ONE, Vec3::Z));
        }
        let fault = choices.pick(&faults);
        let (ids, poses) = batch::spoiled(choices, everyone, (Vec3::ONE, Vec3::X), Some(fault));
        let (positions, forwards): (Vec<_>, Vec<_>) = poses.into_iter().unzip();
        twins.refuse("bad observer moves", |fast| {
            fast.move_observers(&ids, &positions, &forwards)
        })?;
        let (id, dt) = (ids.first().copied().unwrap_or(0), batch::bad_dt(choices));
        twins.refuse("a bad observer", |fast| fast.set_observer(id, Observer::new(bad)))?;
        twins.refuse("a bad dt", |fast| fast.pass(dt))
    }
}

/// Compares every list of every observer.
pub(crate) fn compare(reference: &reference::Detection, fast: &fast::Detection) -> Agreed {
    same("observers", reference.reports().count(), fast.reports().len())?;
    let mut changed = Vec::new();
    for (id, expected) in reference.reports() {
        compare_reports(expected, fast.report(id)).within(|| format!("observer {id}"))?;
        if [&expected.gained, &expected.lost, &expected.forgotten].iter().any(|it| !it.is_empty()) {
            changed.push(id);
        }
    }
    let mut listed: Vec<Id> = fast.changes().map(|(id, _)| id).collect();
    listed.sort_unstable();
    same("changes", changed, listed)
}

fn compare_reports(expected: &reference::Report, actual: Option<fast::Report<'_>>) -> Agreed {
    let Some(actual) = actual else { return same("a report", true, false) };
    actual.in_area().map_or(Ok(()), |in_area| same("in_area", &expected.in_area[..], in_area))?;
    same("seen", &expected.seen[..], actual.seen())?;
    same("gained", &expected.gained[..], actual.gained())?;
    same("lost", &expected.lost[..], actual.lost())?;
    same("forgotten", &expected.forgotten[..], actual.forgotten())?;
    for (&id, &share) in expected.seen.iter().zip(&expected.shares) {
        same("share", (id, Some(Exact(share))), (id, actual.share(id).map(Exact)))?;
    }
    expected.lost.iter().try_for_each(|&id| same("share", (id, None), (id, actual.share(id))))?;
    let bits = |it: Remembered| (it.id, exact(it.position), Exact(it.age));
    let remembered: Vec<_> = expected.remembered.iter().copied().map(bits).collect();
    same("remembered", remembered, actual.remembered().map(bits).collect())
}
