//! Targets and obstacles, which detection, chase and projectiles take in the same way.

use std::collections::BTreeMap;

use glam::Vec3;
use tickproof_conformance::generate::Choices;
use tickproof_conformance::{detection, scenery};
use tickproof_spec::detection::Target;
use tickproof_spec::{Error, Id, Obstacle};
use {tickproof_fast as fast, tickproof_reference as reference};

use super::batch::{self, NOBODY};
use crate::Agreed;
use crate::twins::{Twins, both, same};

pub(super) trait HasObstacles {
    fn set_obstacle(&mut self, id: Id, obstacle: Obstacle) -> Result<(), Error>;
    fn remove(&mut self, id: Id);
}

pub(super) trait HasTargets: HasObstacles {
    fn set_target(&mut self, id: Id, target: Target) -> Result<(), Error>;
}

pub(super) trait MovesTargets: HasTargets {
    fn move_targets(&mut self, ids: &[Id], positions: &[Vec3]) -> Result<(), Error>;
    fn target_ids(&self) -> &[Id];
}

macro_rules! forward {
    (obstacles, $remove:ident: $($engine:ty),*) => {$(
        impl HasObstacles for $engine {
            fn set_obstacle(&mut self, id: Id, obstacle: Obstacle) -> Result<(), Error> {
                self.set_obstacle(id, obstacle)
            }

            fn remove(&mut self, id: Id) {
                self.$remove(id);
            }
        }
    )*};
    (targets: $($engine:ty),*) => {$(
        forward!(obstacles, remove: $engine);

        impl HasTargets for $engine {
            fn set_target(&mut self, id: Id, target: Target) -> Result<(), Error> {
                self.set_target(id, target)
            }
        }
    )*};
    (moves: $engine:ty $(, $perception:ident)?) => {
        forward!(targets: $engine);

        impl MovesTargets for $engine {
            fn move_targets(&mut self, ids: &[Id], positions: &[Vec3]) -> Result<(), Error> {
                self.move_targets(ids, positions)
            }

            fn target_ids(&self) -> &[Id] {
                self$(.$perception())?.target_ids()
            }
        }
    };
}

forward!(obstacles, remove_obstacle: fast::projectiles::Projectiles, reference::projectiles::Projectiles);
forward!(targets: reference::detection::Detection, reference::chase::Chase);
forward!(moves: fast::detection::Detection);
forward!(moves: fast::chase::Chase, perception);

/// The engines, with a copy of the targets and obstacles that they hold.
pub(super) struct Scenery<Reference, Fast> {
    pub(super) twins: Twins<Reference, Fast>,
    pub(super) choices: Choices<'static>,
    pub(super) targets: BTreeMap<Id, Target>,
    pub(super) obstacles: BTreeMap<Id, Obstacle>,
}

pub(super) fn any_id<T>(choices: &mut Choices<'_>, entities: &BTreeMap<Id, T>) -> Option<Id> {
    entities.keys().nth(choices.index(entities.len())).copied()
}

impl<Reference: HasObstacles, Fast: HasObstacles> Scenery<Reference, Fast> {
    pub(super) fn new(twins: Twins<Reference, Fast>, choices: Choices<'static>) -> Self {
        Self { twins, choices, targets: BTreeMap::new(), obstacles: BTreeMap::new() }
    }

    pub(super) fn remove(&mut self, id: Id) {
        self.twins.reference.remove(id);
        self.twins.fast.iter_mut().for_each(|(_, fast)| fast.remove(id));
        self.targets.remove(&id);
        self.obstacles.remove(&id);
    }

    pub(super) fn set_obstacles(&mut self, obstacles: &[scenery::Obstacle]) -> Agreed {
        obstacles.iter().try_for_each(|it| self.set_obstacle(it.id, it.to_spec()))
    }

    /// Does something to the obstacles that the case does not.
    pub(super) fn disturb_obstacles(&mut self) -> Agreed {
        for _ in 0..self.choices.pick(&[0, 0, 0, 0, 1, 1, 2, 9]) {
            let [Some(one), Some(other)] =
                [(); 2].map(|()| any_id(&mut self.choices, &self.obstacles))
            else {
                break;
            };
            let (first, second) = (self.obstacles[&one].clone(), self.obstacles[&other].clone());
            match self.choices.below(6) {
                // Every tie that the two made is still there, under another id and in another tree.
                0 | 1 => {
                    self.set_obstacle(one, second)?;
                    self.set_obstacle(other, first)?;
                }
                // Two in one place tie for every crossing.
                2 => self.set_obstacle(one, second)?,
                3 => {
                    let mut relabelled = first.with_layers(second.layers);
                    relabelled.owner = second.owner;
                    self.set_obstacle(one, relabelled)?;
                }
                4 if !self.targets.contains_key(&one) => {
                    self.remove(one);
                    self.set_obstacle(one, first)?;
                }
                _ => {
                    let bad = Obstacle::sphere(batch::bad_point(&mut self.choices), 1.0);
                    self.twins
                        .refuse("a bad obstacle", |fast| fast.set_obstacle(one, bad.clone()))?;
                    self.twins
                        .refuse("a bad id", |fast| fast.set_obstacle(NOBODY, first.clone()))?;
                }
            }
        }
        Ok(())
    }

    fn set_obstacle(&mut self, id: Id, obstacle: Obstacle) -> Agreed {
        both!(self.twins, world => world.set_obstacle(id, obstacle.clone()))?;
        self.obstacles.insert(id, obstacle);
        Ok(())
    }
}

impl<Reference: HasTargets, Fast: MovesTargets> Scenery<Reference, Fast> {
    /// Those that only move go in a batch, as a rule.
    pub(super) fn set_targets(
        &mut self,
        targets: impl IntoIterator<Item = (Id, Target)>,
    ) -> Agreed {
        let (one_by_one, mut moved) = (self.choices.one_in(5), Vec::new());
        for (id, target) in targets {
            let only_moves = (self.targets.get(&id)).is_some_and(|old| {
                (old.layers, old.radius, &old.samples)
                    == (target.layers, target.radius, &target.samples)
            });
            if only_moves && !one_by_one {
                same("set_target", self.twins.reference.set_target(id, target.clone()), Ok(()))?;
                moved.push(id);
            } else {
                both!(self.twins, world => world.set_target(id, target.clone()))?;
            }
            self.targets.insert(id, target);
        }
        if moved.is_empty() && self.choices.one_in(2) {
            return Ok(());
        }
        let ids = batch::listing(&mut self.choices, moved, self.twins.fast[0].1.target_ids());
        // A chasing agent may be listed too, and must be seen where it stands all the same.
        let position = |id| {
            batch::dusty(
                &mut self.choices,
                self.targets.get(id).map_or(Vec3::ONE, |it| it.position),
            )
        };
        let positions: Vec<Vec3> = ids.iter().map(position).collect();
        self.twins.accept("move_targets", |fast| fast.move_targets(&ids, &positions))
    }

    /// Does something to the targets that the case does not.
    pub(super) fn disturb_targets(&mut self) -> Agreed {
        match self.choices.below(12) {
            // Every boundary is still met, by another id in another lane.
            9 => {
                let mut places: Vec<Vec3> = self.targets.values().map(|it| it.position).collect();
                self.choices.shuffle(&mut places);
                let mut targets = self.targets.clone();
                targets
                    .values_mut()
                    .zip(places)
                    .for_each(|(target, place)| target.position = place);
                self.set_targets(targets)
            }
            10 => (0..self.choices.pick(&[1, 2, 20])).try_for_each(|_| self.replace_any_target()),
            11 => {
                let (everyone, bad) =
                    (self.twins.fast[0].1.target_ids(), batch::bad_point(&mut self.choices));
                let (ids, positions) =
                    batch::spoiled(&mut self.choices, everyone, Vec3::ONE, Some(bad));
                self.twins
                    .refuse("bad target moves", |fast| fast.move_targets(&ids, &positions))?;
                let id = ids.first().copied().unwrap_or(0);
                self.twins.refuse("a bad target", |fast| fast.set_target(id, Target::new(bad)))
            }
            _ => Ok(()),
        }
    }

    fn replace_any_target(&mut self) -> Agreed {
        let Some(id) = any_id(&mut self.choices, &self.targets) else { return Ok(()) };
        let (target, obstacle) = (self.targets[&id].clone(), self.obstacles.get(&id).cloned());
        self.remove(id);
        both!(self.twins, world => world.set_target(id, target.clone()))?;
        self.targets.insert(id, target);
        obstacle.map_or(Ok(()), |obstacle| self.set_obstacle(id, obstacle))
    }
}

pub(super) fn to_spec(targets: &[detection::Target]) -> impl Iterator<Item = (Id, Target)> {
    targets.iter().map(|target| (target.id, target.to_spec()))
}
