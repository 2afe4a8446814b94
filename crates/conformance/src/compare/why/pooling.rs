//! Why a pool, a spawner or a bullet does what it does.

use tickproof_spec::Rules;

use super::Question;
use crate::case::pool::Op;
use crate::case::{pool, projectiles, spawner};
use crate::compare::shown::{point, short};

impl Question<'_> {
    pub(super) fn pool(&self, script: &pool::Script, right: &[pool::Outcome]) -> Option<String> {
        let (pool::Step { op, ticket }, now) = (*script.steps.last()?, right.last()?);
        let active = self.before(right).map_or(&[][..], |before| &before.tickets);
        let capacity = script.setup.capacity;
        let acquire = pool::Step::new(Op::Acquire, ticket);
        let had_slot = script.steps.iter().zip(right).any(|(step, it)| *step == acquire && it.ok);
        Some(match (op, now.slot) {
            (Op::Acquire, None) => format!("all {capacity} objects are active, so it is refused"),
            (Op::Acquire, Some(slot)) => format!(
                "{} of {capacity} objects were active, so ticket {ticket} takes the lowest \
                 inactive slot, {slot}",
                active.len()
            ),
            (Op::Release, Some(slot)) if active.contains(&ticket) => {
                format!("ticket {ticket} held slot {slot}, and frees it")
            }
            (Op::Release, Some(slot)) => format!(
                "ticket {ticket}'s handle is old, but under `classic` it frees whoever has slot \
                 {slot} now"
            ),
            (Op::Release, None) if had_slot => {
                format!(
                    "ticket {ticket}'s object was released already, so its handle frees nothing"
                )
            }
            (Op::Release, None) => {
                format!("ticket {ticket} never got an object, so it has no handle")
            }
        })
    }

    pub(super) fn spawner(
        &self,
        script: &spawner::Script,
        right: &[spawner::Outcome],
    ) -> Option<String> {
        let (setup, now) = (&script.setup, right.last()?);
        if let Some(at) = self.mismatch.culprit {
            if at >= setup.points {
                return Some(format!("there is one count for each of the {} points", setup.points));
            }
            let count = |points: &[u32]| points.iter().filter(|&&point| point == at).count();
            return Some(format!(
                "point {at} had {} before this step; hits on it: {}; spawns on it: {}",
                self.before(right).map_or(1, |before| before.occupancy[at as usize]),
                count(&script.steps.last()?.hit),
                count(&now.spawned),
            ));
        }
        let time =
            |steps: usize| script.steps[..steps].iter().map(|it| f64::from(it.dt)).sum::<f64>();
        let firings = |steps: usize| {
            let since = time(steps) * (1.0 + f64::from(f32::EPSILON)) - f64::from(setup.delay);
            if steps == 0 || since < 0.0 {
                0
            } else {
                (since / f64::from(setup.interval)) as u64 + 1
            }
        };
        let (steps, earlier) = (script.steps.len(), firings(self.mismatch.step));
        let clock = format!(
            "time goes from {} to {} s, and the timer is due at {} + k × {} s",
            short(time(steps - 1)),
            short(time(steps)),
            setup.delay,
            setup.interval,
        );
        let due = firings(steps) - earlier;
        if due == 0 {
            return Some(format!("{clock}, so it does not fire"));
        }
        let inactive =
            (setup.points - now.occupancy.iter().sum::<u32>()) as usize + now.spawned.len();
        let draw = setup.draws[(earlier % setup.draws.len() as u64) as usize];
        let among = if self.rules == Rules::Classic { "all the" } else { "the free" };
        Some(format!(
            "{clock}; firings due: {due}; inactive objects: {inactive}; the next draw, {draw}, \
             picks among {among} points (every firing uses one, even if nothing spawns)"
        ))
    }

    pub(super) fn projectiles(
        &self,
        script: &projectiles::Script,
        right: &[projectiles::Outcome],
    ) -> Option<String> {
        let id = self.subject().or(self.mismatch.culprit)?;
        let fired = script.steps.iter().enumerate().find_map(|(at, step)| {
            step.fire.iter().find(|shot| shot.id == id).map(|shot| (at, shot))
        });
        let Some((fired_at, shot)) = fired else {
            return Some(format!("bullet {id} has not been fired"));
        };
        let now = right.last()?;
        let flown = |end: usize| {
            let seconds: f64 = script.steps[fired_at..end].iter().map(|it| f64::from(it.dt)).sum();
            short(seconds * f64::from(shot.speed))
        };
        let flight = format!(
            "bullet {id} flies from {} to {} m along its path from {}",
            flown(script.steps.len() - 1),
            flown(script.steps.len()),
            point(shot.position, self.frame),
        );
        let (capacity, range) = (script.setup.capacity, shot.range);
        Some(if now.dropped.contains(&id) {
            format!(
                "all {capacity} objects were in use; one is free only in the step after it ends"
            )
        } else if self.mismatch.field == "dropped" && fired_at == self.mismatch.step {
            format!("one of the {capacity} objects was free for bullet {id}")
        } else if let Some(hit) = now.hits.iter().find(|hit| hit.id == id) {
            format!("{flight}, and obstacle {} is the first on that stretch", hit.obstacle)
        } else if now.expired.contains(&id) {
            format!("{flight}, meets nothing, and so passes its range of {range}")
        } else if now.bullets.iter().any(|bullet| bullet.id == id) {
            format!("{flight}, meets nothing, and is still within its range of {range}")
        } else {
            format!("bullet {id} was dropped, hit or expired in an earlier step")
        })
    }
}
