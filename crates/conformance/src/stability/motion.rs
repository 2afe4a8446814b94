//! The decisions of turning and chasing.

use std::f64::consts::PI;

use glam::{DVec3, Vec3};
use tickproof_math::{store, trig};
use tickproof_spec::{Id, Rules};

use super::{Gauge, Margins, Unstable, each_step, in_setup, reach, sight};
use crate::case::rotation::{self, Steering};
use crate::case::{World, chase, detection};
use crate::{Case, Engine, Results, Scenario};

/// An aim must be this many distance margins long: engines ignore a short one at differing sizes.
const SHORTEST_AIM: f64 = 10.0;

pub(super) fn check_rotation(
    rotation::Script { setup, steps }: &rotation::Script,
    outcomes: &[rotation::Outcome],
    margins: &Margins,
) -> Result<(), Unstable> {
    let points =
        steps.iter().flat_map(|step| &step.aims).flat_map(|aim| [aim.position, aim.target]);
    let gauge = Gauge::new(margins, reach(points, []));
    let mut agents = setup.agents.clone();
    agents.sort_by_key(|agent| agent.id);
    each_step(steps.iter().zip(outcomes), |_, (step, outcome)| {
        for aim in &step.aims {
            let at = agents.partition_point(|agent| agent.id < aim.id);
            let yaws = [agents[at].yaw, outcome.agents[at].yaw];
            check_turn(&gauge, aim.id, agents[at].steering, yaws, [aim.position, aim.target])?;
        }
        agents.iter_mut().zip(&outcome.agents).for_each(|(agent, now)| agent.yaw = now.yaw);
        Ok(())
    })
}

fn check_turn(
    gauge: &Gauge,
    id: Id,
    steering: Steering,
    [before, after]: [f32; 2],
    [position, target]: [Vec3; 2],
) -> Result<(), String> {
    let toward = level(position, target);
    if toward.length() <= SHORTEST_AIM * f64::from(gauge.distance) {
        return Err(format!("agent {id} aims at a point only {:.5} m away", toward.length()));
    }
    let to_go = |yaw: f32| trig::wrap(trig::atan2(toward.x, -toward.y) - f64::from(yaw)).abs();
    gauge.turn(PI - to_go(before), format_args!("agent {id} has a half turn to make"))?;
    steering.aligned_within.filter(|&within| within >= 0.0).map_or(Ok(()), |within| {
        let what = format_args!("agent {id} ends at the edge of being aligned");
        gauge.turn(to_go(after) - f64::from(within), what)
    })
}

fn level(from: Vec3, to: Vec3) -> DVec3 {
    (to.as_dvec3() - from.as_dvec3()).with_z(0.0)
}

pub(super) fn check_chase(
    script: &chase::Script,
    outcomes: &[chase::Outcome],
    margins: &Margins,
) -> Result<(), Unstable> {
    let mut agents = script.setup.agents.clone();
    agents.sort_by_key(|agent| agent.id);
    let perception = as_detection(script, &agents, outcomes);
    let case = Case::new("", Rules::Corrected, Scenario::Detection(perception.clone()));
    let Results::Detection(sightings) = Engine::Reference.run(&case).map_err(in_setup)? else {
        unreachable!("a detection case has detection results");
    };
    let orders = script.steps.iter().flat_map(|step| &step.orders).map(|order| order.destination);
    let gauge = Gauge::new(margins, sight::reach(&perception).max(reach(orders, [])));

    let mut world = World::default();
    world.apply(&[], &[], &script.setup.targets, &[]);
    let moves = each_step(&script.steps, |index, step| {
        world.apply(&step.remove, &[], &step.targets, &[]);
        let reports = outcomes[index].agents.iter().zip(&sightings[index].observers);
        agents.iter_mut().zip(reports).try_for_each(|(agent, (report, saw))| {
            let quarry = choose_quarry(&gauge, agent, &world, saw)?;
            let order = step.orders.iter().find(|order| order.id == agent.id);
            if let Some(destination) = order.map(|order| order.destination).or(quarry) {
                let gap =
                    level(agent.position, destination).length() - f64::from(agent.stop_radius);
                gauge.length(gap, format_args!("agent {} is at its stop radius", agent.id))?;
            }
            let yaws = [std::mem::replace(&mut agent.yaw, report.yaw), report.yaw];
            agent.position = report.position;
            quarry.map_or(Ok(()), |quarry| {
                check_turn(&gauge, agent.id, agent.steering, yaws, [agent.position, quarry])
            })
        })
    });
    let faults = [sight::check(&perception, &sightings, &gauge).err(), moves.err()];
    faults.into_iter().flatten().min_by_key(|fault| fault.step).map_or(Ok(()), Err)
}

/// The point that an agent goes for, if no other target comes close to being chosen.
fn choose_quarry(
    gauge: &Gauge,
    agent: &chase::Agent,
    world: &World,
    saw: &detection::Report,
) -> Result<Option<Vec3>, String> {
    let measured = |&id: &Id| {
        let position = world.targets[&id].position;
        let distance = match agent.perception.planar {
            Some(true) => level(agent.position, position).length(),
            _ => position.as_dvec3().distance(agent.position.as_dvec3()),
        };
        (distance, id, position)
    };
    let mut seen: Vec<_> = saw.seen.iter().map(measured).collect();
    seen.sort_by(|a, b| a.0.total_cmp(&b.0));
    if let [(near, first, _), (far, second, _), ..] = seen[..] {
        let what = format_args!("targets {first} and {second} are equally near agent {}", agent.id);
        gauge.length(far - near, what)?;
    }
    let freshest = saw.remembered.iter().flatten().min_by(|a, b| a.age.total_cmp(&b.age));
    Ok(seen.first().map(|nearest| nearest.2).or(freshest.map(|memory| memory.position)))
}

/// What the agents perceive in each step, as a detection case. Results do not list it.
fn as_detection(
    chase::Script { setup, steps }: &chase::Script,
    agents: &[chase::Agent],
    outcomes: &[chase::Outcome],
) -> detection::Script {
    let pass = |(index, step): (usize, &chase::Step)| {
        let observer = |(at, agent): (usize, &chase::Agent)| {
            let last = index.checked_sub(1).map(|before| &outcomes[before].agents[at]);
            let (position, yaw) =
                last.map_or((agent.position, agent.yaw), |it| (it.position, it.yaw));
            let (sin, cos) = trig::sin_cos(trig::wrap(f64::from(yaw)));
            let chase::Agent { id, fov, range, perception, .. } = *agent;
            let forward = Vec3::new(store(sin), store(-cos), 0.0);
            detection::Observer {
                forward,
                fov,
                range,
                perception,
                ..detection::Observer::new(id, position)
            }
        };
        let is_agent = |id: &Id| agents.binary_search_by_key(id, |agent| agent.id).is_ok();
        detection::Step {
            remove: step.remove.iter().copied().filter(|id| !is_agent(id)).collect(),
            observers: agents.iter().enumerate().map(observer).collect(),
            targets: step.targets.clone(),
            obstacles: step.obstacles.clone(),
            dt: step.dt,
            explain: None,
        }
    };
    let (targets, obstacles) = (setup.targets.clone(), setup.obstacles.clone());
    let setup =
        detection::Setup { observers: Vec::new(), targets, obstacles, budget: setup.budget };
    detection::Script { setup, steps: steps.iter().enumerate().map(pass).collect() }
}
