//! The decisions of pools, spawners and tile collision.

use std::collections::HashMap;

use tickproof_spec::{Id, Rules};

use super::{Gauge, Margins, Unstable, each_step, in_setup};
use crate::case::collision::{self, Fixed};
use crate::case::pool::{self, Op};
use crate::case::spawner;

/// Up to this many pixels, f32 holds every multiple of 1/256 with a bit to spare.
const EXACT_PIXELS: f64 = 32_768.0;

/// Under `classic`, an old handle frees whoever has its slot now. That is the engine's choice as
/// soon as an acquire has had that slot and another to pick from.
pub(super) fn check_pool(
    pool::Script { setup, steps }: &pool::Script,
    outcomes: &[pool::Outcome],
    rules: Rules,
) -> Result<(), Unstable> {
    if rules == Rules::Corrected {
        return Ok(());
    }
    // Each ticket's slot and step, and for an old handle the step from which its slot is in doubt.
    let mut taken: HashMap<Id, (u32, usize)> = HashMap::new();
    let mut in_doubt: HashMap<Id, usize> = HashMap::new();
    let mut active: &[Id] = &[];
    each_step(steps.iter().zip(outcomes), |index, (&pool::Step { op, ticket }, outcome)| {
        let may_own = |since: usize| active.iter().any(|other| taken[other].1 >= since);
        if op == Op::Release && in_doubt.get(&ticket).is_some_and(|&since| may_own(since)) {
            return Err(format!("whom old ticket {ticket} releases depends on the order of reuse"));
        }
        if let (Op::Acquire, Some(slot)) = (op, outcome.slot) {
            if setup.capacity as usize - active.len() > 1 {
                let busy: Vec<u32> = active.iter().map(|ticket| taken[ticket].0).collect();
                for (&old, _) in taken.iter().filter(|(_, (slot, _))| !busy.contains(slot)) {
                    in_doubt.entry(old).or_insert(index);
                }
            }
            taken.insert(ticket, (slot, index));
        }
        active = &outcome.tickets;
        Ok(())
    })
}

pub(super) fn check_spawner(script: &spawner::Script, margins: &Margins) -> Result<(), Unstable> {
    let (delay, interval) = (f64::from(script.setup.delay), f64::from(script.setup.interval));
    let (gauge, mut now) = (Gauge::new(margins, 0.0), 0.0);
    each_step(&script.steps, |index, step| {
        now += f64::from(step.dt);
        let due = delay + ((now - delay) / interval).round().max(0.0) * interval;
        gauge.moment(now - due, now, index, format_args!("the step ends as the timer comes due"))
    })
}

pub(super) fn check_collision(
    collision::Script { setup, steps }: &collision::Script,
    outcomes: &[collision::Outcome],
) -> Result<(), Unstable> {
    let exact = |id: Id, values: &[Fixed]| {
        if values.iter().any(|value| value.to_px().abs() > EXACT_PIXELS) {
            return Err(format!("body {id} goes past ±{EXACT_PIXELS} px, where f32 is not exact"));
        }
        Ok(())
    };
    setup.bodies.iter().try_for_each(|it| exact(it.id, &[it.x, it.y])).map_err(in_setup)?;
    each_step(steps.iter().zip(outcomes), |_, (step, outcome)| {
        step.moves.iter().try_for_each(|it| exact(it.id, &[it.dx, it.dy]))?;
        let width = |body: &collision::Report| body.width.unwrap_or_default();
        outcome.bodies.iter().try_for_each(|it| exact(it.id, &[it.x, it.y, width(it), it.height]))
    })
}
