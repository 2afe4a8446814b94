//! Feeds a case to an engine. Compiled once for each, since they share names but no trait.

use std::collections::{BTreeSet, HashMap};

use tickproof_spec::spawner::Timer;
use tickproof_spec::{Id, Rules};

use super::{Settings, ended, engine, memory, reports, spawned_on, spawner};
use crate::case::{chase, collision, detection, pool, projectiles, rotation, spawner};
use crate::run::tally::Tally;
use crate::{Case, Feature, Features, Invalid, Results, Scenario};

type Outcomes<T> = Result<Vec<T>, Invalid>;

pub(super) fn run(case: &Case, settings: &Settings, tally: &Tally) -> Result<Results, Invalid> {
    let run = Run { rules: case.rules, features: case.features(), settings, tally };
    Ok(match &case.scenario {
        Scenario::Detection(script) => Results::Detection(run.detection(script)?),
        Scenario::Rotation(script) => Results::Rotation(run.rotation(script)?),
        Scenario::Pool(script) => Results::Pool(run.pool(script)?),
        Scenario::Spawner(script) => Results::Spawner(run.spawner(script)?),
        Scenario::Projectiles(script) => Results::Projectiles(run.projectiles(script)?),
        Scenario::Collision(script) => Results::Collision(run.collision(script)?),
        Scenario::Chase(script) => Results::Chase(run.chase(script)?),
    })
}

struct Run<'a> {
    rules: Rules,
    features: Features,
    settings: &'a Settings,
    tally: &'a Tally,
}

impl Run<'_> {
    fn detection(&self, script: &detection::Script) -> Outcomes<detection::Outcome> {
        let setup = &script.setup;
        let mut world =
            self.settings.apply(engine::detection::Detection::new(self.rules), self.features);
        world.set_budget(setup.budget);
        self.settings.place(&mut world, (&setup.observers, &setup.targets), self.features)?;
        setup.obstacles.iter().try_for_each(|it| world.set_obstacle(it.id, it.to_spec()))?;
        self.tally.collect(&script.steps, |step| {
            step.remove.iter().for_each(|&id| world.remove(id));
            self.settings.place(&mut world, (&step.observers, &step.targets), self.features)?;
            step.obstacles.iter().try_for_each(|it| world.set_obstacle(it.id, it.to_spec()))?;
            world.pass(step.dt)?;
            let mut explanations = Vec::new();
            for &pair in step.explain.iter().flatten() {
                let verdict = world.explain(pair.observer, pair.target)?;
                explanations.push(detection::Explanation::of(pair, verdict));
            }
            explanations.sort_by_key(|it| (it.observer, it.target));
            Ok(detection::Outcome {
                observers: reports(&world, self.features),
                explanations: self.features.contains(Feature::Explain).then_some(explanations),
            })
        })
    }

    fn rotation(&self, script: &rotation::Script) -> Outcomes<rotation::Outcome> {
        let mut world =
            self.settings.apply(engine::rotation::Rotation::new(self.rules), self.features);
        let agents = &script.setup.agents;
        agents.iter().try_for_each(|it| world.set_agent(it.id, it.yaw, it.turning()))?;
        let everyone = sorted(agents.iter().map(|it| it.id));
        self.tally.collect(&script.steps, |step| {
            let (ids, positions, targets): (Vec<_>, Vec<_>, Vec<_>) =
                step.aims.iter().map(|aim| (aim.id, aim.position, aim.target)).collect();
            world.step(step.dt, &ids, &positions, &targets)?;
            let report = |&id: &Id| {
                let aligned =
                    self.features.contains(Feature::Aligned).then(|| world.is_aligned(id));
                Some(rotation::Report { id, yaw: world.yaw(id)?, aligned })
            };
            Ok(rotation::Outcome { agents: everyone.iter().filter_map(report).collect() })
        })
    }

    fn pool(&self, script: &pool::Script) -> Outcomes<pool::Outcome> {
        let mut objects =
            engine::pool::Pool::new(self.rules, script.setup.capacity as usize, |_| 0)?;
        let mut handles = HashMap::new();
        self.tally.collect(&script.steps, |&pool::Step { op, ticket }| {
            let changed = match op {
                pool::Op::Acquire => objects.acquire().inspect(|&handle| {
                    objects.get_mut(handle).into_iter().for_each(|object| *object = ticket);
                    handles.insert(ticket, handle);
                }),
                pool::Op::Release => {
                    handles.get(&ticket).copied().filter(|&it| objects.release(it))
                }
            };
            Ok(pool::Outcome {
                ok: changed.is_some(),
                slot: changed.map(|handle| handle.slot() as u32),
                tickets: sorted(objects.iter().map(|(_, &ticket)| ticket)),
            })
        })
    }

    fn spawner(&self, script: &spawner::Script) -> Outcomes<spawner::Outcome> {
        let spawner::Setup { points, delay, interval, ref draws } = script.setup;
        let timer = Timer::new(delay, interval);
        let mut world = spawner(self.rules, points, timer)?;
        self.tally.collect(&script.steps, |step| {
            step.hit.iter().try_for_each(|&point| world.hit(point as usize).map(drop))?;
            let spawned =
                world.step(step.dt, |firing| draws[(firing % draws.len() as u64) as usize])?;
            let spawned = spawned_on(spawned);
            Ok(spawner::Outcome { spawned, occupancy: world.occupancy().to_vec() })
        })
    }

    fn projectiles(&self, script: &projectiles::Script) -> Outcomes<projectiles::Outcome> {
        let setup = &script.setup;
        let world = engine::projectiles::Projectiles::new(setup.capacity as usize)?;
        let mut world = self.settings.apply(world, self.features);
        setup.obstacles.iter().try_for_each(|it| world.set_obstacle(it.id, it.to_spec()))?;
        self.tally.collect(&script.steps, |step| {
            step.remove.iter().for_each(|&id| world.remove_obstacle(id));
            step.obstacles.iter().try_for_each(|it| world.set_obstacle(it.id, it.to_spec()))?;
            let mut dropped = BTreeSet::new();
            for shot in &step.fire {
                if !world.fire(shot.id, shot.to_spec())? {
                    dropped.insert(shot.id);
                }
            }
            let (hits, expired) = ended(world.step(step.dt)?);
            let hits = hits.iter().map(|hit| projectiles::Hit::new(hit.id, hit.obstacle));
            let mut hits: Vec<_> = hits.collect();
            hits.sort_by_key(|hit| hit.id);
            let expired = sorted(expired.into_iter());
            let bullets =
                world.bullets().map(|(id, position)| projectiles::Bullet { id, position });
            let mut bullets: Vec<_> = bullets.collect();
            bullets.sort_by_key(|bullet| bullet.id);
            Ok(projectiles::Outcome { dropped: Vec::from_iter(dropped), hits, expired, bullets })
        })
    }

    fn collision(&self, script: &collision::Script) -> Outcomes<collision::Outcome> {
        let setup = &script.setup;
        let world = engine::collision::Collision::new(self.rules, setup.tile_map()?)?;
        let mut world = self.settings.apply(world, self.features);
        setup.bodies.iter().try_for_each(|it| world.set_body(it.id, it.to_spec(setup.tile)))?;
        let everyone = sorted(setup.bodies.iter().map(|it| it.id));
        self.tally.collect(&script.steps, |step| {
            for edit in step.tiles.iter().flatten() {
                world.set_tile(edit.column, edit.row, edit.tile)?;
            }
            let (mut ids, mut moves) = (Vec::new(), Vec::new());
            for listed in &step.moves {
                let (resize, motion) = listed.to_spec();
                resize.map(|resize| world.resize(listed.id, resize)).transpose()?;
                ids.push(listed.id);
                moves.push(motion);
            }
            world.step(&ids, &moves)?;
            let mut strikes = world.strikes().to_vec();
            strikes.sort_by_key(|strike| strike.id);
            let struck = |id: Id| {
                let own = strikes[strikes.partition_point(|it| it.id < id)..].iter();
                let own = own.take_while(|it| it.id == id);
                own.map(|it| collision::Struck::new(it.side, it.column, it.row)).collect()
            };
            let report = |&id: &Id| {
                let body = world.body(id)?;
                Some(collision::Report {
                    id,
                    x: body.x,
                    y: body.y,
                    height: body.height,
                    left: body.left,
                    right: body.right,
                    floor: body.floor,
                    ceiling: body.ceiling,
                    width: self.features.contains(Feature::BodySize).then_some(body.width),
                    struck: self.features.contains(Feature::Struck).then(|| struck(id)),
                })
            };
            Ok(collision::Outcome { bodies: everyone.iter().filter_map(report).collect() })
        })
    }

    fn chase(&self, script: &chase::Script) -> Outcomes<chase::Outcome> {
        let setup = &script.setup;
        let mut world = self.settings.apply(engine::chase::Chase::new(self.rules), self.features);
        world.set_budget(setup.budget);
        setup.agents.iter().try_for_each(|it| world.set_agent(it.id, it.to_spec()))?;
        setup.targets.iter().try_for_each(|it| world.set_target(it.id, it.to_spec()))?;
        setup.obstacles.iter().try_for_each(|it| world.set_obstacle(it.id, it.to_spec()))?;
        let everyone = sorted(setup.agents.iter().map(|it| it.id));
        self.tally.collect(&script.steps, |step| {
            step.remove.iter().for_each(|&id| world.remove(id));
            step.targets.iter().try_for_each(|it| world.set_target(it.id, it.to_spec()))?;
            step.obstacles.iter().try_for_each(|it| world.set_obstacle(it.id, it.to_spec()))?;
            let (ids, destinations): (Vec<_>, Vec<_>) =
                step.orders.iter().map(|order| (order.id, order.destination)).unzip();
            world.step(step.dt, &ids, &destinations)?;
            let report = |&id: &Id| {
                let agent = world.agent(id)?;
                let (remembered, forgotten) = memory(world.perception(), id, self.features);
                Some(chase::Report {
                    id,
                    position: agent.position,
                    yaw: agent.yaw,
                    chasing: agent.chasing,
                    aligned: self.features.contains(Feature::Aligned).then_some(agent.aligned),
                    remembered,
                    forgotten,
                })
            };
            Ok(chase::Outcome { agents: everyone.iter().filter_map(report).collect() })
        })
    }
}

fn sorted(ids: impl Iterator<Item = Id>) -> Vec<Id> {
    let mut ids: Vec<Id> = ids.collect();
    ids.sort_unstable();
    ids
}
