//! Edits that concern a whole history.

use std::collections::HashSet;

use crate::case::{World, collision};
use crate::{Case, Results, Scenario};

/// Drops the first `skip` steps, and sets up what they left, as far as a setup can hold it.
pub(super) fn start_later(case: &mut Case, results: Option<&Results>, skip: usize) {
    match (&mut case.scenario, results) {
        (Scenario::Detection(script), _) => {
            let World { observers, targets, obstacles } = script.world_after(skip + 1);
            script.setup.observers = observers.into_values().collect();
            script.setup.targets = targets.into_values().collect();
            script.setup.obstacles = obstacles.into_values().collect();
            script.steps.drain(..skip);
            let first = &mut script.steps[0];
            (first.remove, first.observers, first.targets, first.obstacles) = Default::default();
        }
        (Scenario::Projectiles(script), _) => {
            script.setup.obstacles = script.world_after(skip).obstacles.into_values().collect();
            script.steps.drain(..skip);
        }
        (Scenario::Rotation(script), Some(Results::Rotation(outcomes))) => {
            script.setup.agents.sort_by_key(|agent| agent.id);
            for (agent, then) in script.setup.agents.iter_mut().zip(&outcomes[skip - 1].agents) {
                agent.yaw = then.yaw;
            }
            script.steps.drain(..skip);
        }
        (Scenario::Chase(script), Some(Results::Chase(outcomes))) => {
            let World { targets, obstacles, .. } = script.world_after(skip);
            script.setup.targets = targets.into_values().collect();
            script.setup.obstacles = obstacles.into_values().collect();
            script.setup.agents.sort_by_key(|agent| agent.id);
            for (agent, then) in script.setup.agents.iter_mut().zip(&outcomes[skip - 1].agents) {
                (agent.position, agent.yaw) = (then.position, then.yaw);
            }
            script.steps.drain(..skip);
        }
        (Scenario::Collision(script), Some(Results::Collision(outcomes))) => {
            start_collision_later(script, &outcomes[skip - 1], skip);
        }
        _ => {}
    }
}

fn start_collision_later(script: &mut collision::Script, then: &collision::Outcome, skip: usize) {
    let setup = &mut script.setup;
    setup.bodies.sort_by_key(|body| body.id);
    for (body, then) in setup.bodies.iter_mut().zip(&then.bodies) {
        (body.x, body.y) = (then.x, then.y);
        (body.width, body.height) = (then.width, then.width.and(Some(then.height)));
        body.big = then.width.is_none() && then.height.to_px() > f64::from(setup.tile);
    }
    for edit in script.steps.drain(..skip).flat_map(|step| step.tiles).flatten() {
        let (column, tile) = (edit.column as usize, edit.tile.to_char().to_string());
        setup.map[edit.row as usize].replace_range(column..=column, &tile);
    }
}

/// Drops what names an entity or a point that an edit has taken away.
pub(super) fn drop_dangling(scenario: &mut Scenario) {
    match scenario {
        Scenario::Detection(script) => {
            let mut world = script.world_after(0);
            for step in &mut script.steps {
                world.apply(&step.remove, &step.observers, &step.targets, &[]);
                if let Some(pairs) = &mut step.explain {
                    pairs.retain(|it| {
                        world.observers.contains_key(&it.observer)
                            && world.targets.contains_key(&it.target)
                    });
                }
            }
        }
        Scenario::Rotation(script) => {
            let agents: HashSet<_> = script.setup.agents.iter().map(|agent| agent.id).collect();
            script.steps.iter_mut().for_each(|step| step.aims.retain(|it| agents.contains(&it.id)));
        }
        Scenario::Chase(script) => {
            let agents: HashSet<_> = script.setup.agents.iter().map(|agent| agent.id).collect();
            script
                .steps
                .iter_mut()
                .for_each(|step| step.orders.retain(|it| agents.contains(&it.id)));
        }
        Scenario::Collision(script) => {
            let bodies: HashSet<_> = script.setup.bodies.iter().map(|body| body.id).collect();
            script
                .steps
                .iter_mut()
                .for_each(|step| step.moves.retain(|it| bodies.contains(&it.id)));
        }
        Scenario::Spawner(script) => {
            let last = script.setup.points.saturating_sub(1);
            script
                .steps
                .iter_mut()
                .flat_map(|step| &mut step.hit)
                .for_each(|point| *point = last.min(*point));
        }
        Scenario::Pool(_) | Scenario::Projectiles(_) => {}
    }
}
