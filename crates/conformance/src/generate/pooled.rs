//! Histories for the pool and the spawner.

use super::Choices;
use super::stage::{Ids, Stage};
use crate::case::pool::{self, Op};
use crate::case::spawner;

pub(super) fn pool(choices: &mut Choices<'_>, stage: &dyn Stage) -> pool::Script {
    let capacity = if choices.one_in(30) { 0 } else { stage.crowd(choices, 1..=5) };
    let (mut ids, mut steps) = (Ids::new(choices), Vec::new());
    let (mut held, mut released) = (Vec::new(), Vec::new());
    // Tides fill the pool and drain it, so that it is often full and often nearly empty.
    for _ in 0..choices.count(1..=5) {
        let acquires_in_eight = if steps.is_empty() { 7 } else { choices.pick(&[4, 2, 7]) };
        for _ in 0..choices.count(1..=2 * capacity + 4) {
            let ticket = if choices.below(8) < acquires_in_eight {
                let ticket = ids.fresh();
                held.push(ticket);
                steps.push(pool::Step { op: Op::Acquire, ticket });
                continue;
            } else if !held.is_empty() && !choices.one_in(3) {
                released.push(held.swap_remove(choices.index(held.len())));
                released[released.len() - 1]
            } else {
                let recent = &released[released.len().saturating_sub(3)..];
                choices
                    .pick_if_any(recent)
                    .filter(|_| !choices.one_in(8))
                    .unwrap_or_else(|| ids.fresh())
            };
            steps.push(pool::Step { op: Op::Release, ticket });
        }
    }
    pool::Script { setup: pool::Setup { capacity: capacity as u32 }, steps }
}

pub(super) fn spawner(choices: &mut Choices<'_>, stage: &dyn Stage) -> spawner::Script {
    // Past 4,096 a bit set of words needs a third level.
    let vast = stage.is_wild() && choices.one_in(40);
    let points = if vast { 4100 } else { stage.crowd(choices, 1..=6).max(1) };
    let usual = choices.pick(&[1.0, 3.0, 0.1]);
    let delay = if choices.one_in(8) { 0.0 } else { stage.at_least(choices, usual, 0.0) };
    let interval = stage.at_least(choices, if vast { 0.001 } else { usual }, 0.001);
    let largest = choices.pick(&[points as u32, 100, 1 << 31]);
    let draws = choices.several(1..=7, |choices| choices.below(largest));
    let steps = choices.several(1..=14, |choices| {
        let most = choices.pick(&[1, 0, 2, 2 * points]);
        let pace = usual * choices.pick(&[0.5, 0.1, 1.0, 3.0]);
        let hit = choices.several(0..=most, |choices| choices.below(points as u32));
        spawner::Step { hit, dt: stage.dt(choices, pace) }
    });
    spawner::Script {
        setup: spawner::Setup { points: points as u32, delay, interval, draws },
        steps,
    }
}
