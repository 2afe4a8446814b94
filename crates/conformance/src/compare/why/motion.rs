//! Why an agent faces and stands where it does.

use std::f64::consts::{PI, TAU};

use glam::{Vec3, vec3};
use tickproof_spec::Rules;
use tickproof_spec::detection::Observer;
use tickproof_spec::rotation::Turning;

use super::Question;
use super::sight::{Look, memory, no_such_target};
use crate::case::{World, chase, rotation};
use crate::compare::shown::{degrees, point, short};

/// One agent's turn in one step.
struct Turn {
    from: f32,
    to: f32,
    /// Where it stands, and the point to face.
    aim: Option<(Vec3, Vec3)>,
    turning: Turning,
    dt: f32,
}

impl Question<'_> {
    pub(super) fn rotation(
        &self,
        script: &rotation::Script,
        right: &[rotation::Outcome],
    ) -> Option<String> {
        let (id, step) = (self.subject()?, script.steps.last()?);
        let agent = script.setup.agents.iter().find(|agent| agent.id == id)?;
        let yaw =
            |outcome: &rotation::Outcome| Some(outcome.agents.iter().find(|it| it.id == id)?.yaw);
        Some(self.turn(&Turn {
            from: self.before(right).and_then(yaw).unwrap_or(agent.yaw),
            to: yaw(right.last()?)?,
            aim: step.aims.iter().find(|aim| aim.id == id).map(|aim| (aim.position, aim.target)),
            turning: agent.turning(),
            dt: step.dt,
        }))
    }

    fn turn(&self, &Turn { from, to, aim, turning, dt }: &Turn) -> String {
        let asks_aligned = self.mismatch.field == "aligned";
        let unturned = if asks_aligned { "it is not aligned" } else { "it keeps its yaw" };
        let line = match aim.map(|(position, target)| (target - position).as_dvec3()) {
            None => return format!("it has nothing to face in this step, so {unturned}"),
            Some(line) if line.x == 0.0 && line.y == 0.0 => {
                return format!("its aim is straight above or below it, so {unturned}");
            }
            Some(line) => line,
        };
        let goal = line.x.atan2(-line.y);
        let to_go = |yaw: f32| degrees(((goal - f64::from(yaw) + PI).rem_euclid(TAU) - PI).abs());
        if asks_aligned {
            let within = turning.aligned_within.map_or("off".into(), degrees);
            return format!("it ends {} from its aim, and `aligned_within` is {within}", to_go(to));
        }
        let (speed, seconds) = (turning.speed, short(dt));
        let covers = match (turning.turn_rate, turning.smooth, self.rules) {
            (Some(rate), ..) => format!("at most `turn_rate` × dt = {}", degrees(rate * dt)),
            (None, false, _) => "all of that, since `smooth` is false".into(),
            (None, true, Rules::Classic) => {
                let share = short((speed * dt * 60.0).min(1.0));
                format!("min(1, {speed} × {seconds} × 60) = {share} of that")
            }
            (None, true, Rules::Corrected) => {
                format!(
                    "1 − exp(−{speed} × {seconds}) = {} of that",
                    short(1.0 - (-speed * dt).exp())
                )
            }
        };
        let [start, goal] = [from, goal as f32].map(|yaw| degrees(self.frame.yaw(yaw)));
        format!(
            "from {start} to its aim at {goal} is {} the short way; it turns {covers}",
            to_go(from)
        )
    }

    pub(super) fn chase(&self, script: &chase::Script, right: &[chase::Outcome]) -> Option<String> {
        let (id, step) = (self.subject()?, script.steps.last()?);
        let mut agent = *script.setup.agents.iter().find(|agent| agent.id == id)?;
        if let Some(before) = self.before(right) {
            let before = before.agents.iter().find(|it| it.id == id)?;
            (agent.position, agent.yaw) = (before.position, before.yaw);
        }
        let now = right.last()?.agents.iter().find(|it| it.id == id)?;
        let world = script.world_after(script.steps.len());
        let seen = now.chasing.and_then(|id| world.targets.get(&id)).map(|target| target.position);
        let recalled = now.remembered.iter().flatten().min_by(|a, b| a.age.total_cmp(&b.age));
        let quarry = seen.or(recalled.map(|memory| memory.position));

        Some(match self.mismatch.field {
            "chasing" => self.choice(&agent, now, &world)?,
            "position" => {
                let order = step.orders.iter().find(|order| order.id == id);
                let goal = match (order, now.chasing) {
                    (Some(_), _) => "its order".into(),
                    (None, Some(target)) => format!("target {target}"),
                    (None, None) => "the target that it remembers".into(),
                };
                match order.map(|order| order.destination).or(quarry) {
                    Some(destination) => self.walk(&agent, &goal, destination, step.dt),
                    None => "it has no order and no target, so it stops dead".into(),
                }
            }
            "yaw" | "aligned" => {
                let (aim, turning) = (quarry.map(|at| (now.position, at)), agent.to_spec().turning);
                let turn = Turn { from: agent.yaw, to: now.yaw, aim, turning, dt: step.dt };
                format!("after moving, {}", self.turn(&turn))
            }
            field => memory(field, self.mismatch.culprit?, &agent.perception),
        })
    }

    fn choice(&self, agent: &chase::Agent, now: &chase::Report, world: &World) -> Option<String> {
        let eye = Observer::new(agent.position)
            .with_forward(vec3(agent.yaw.sin(), -agent.yaw.cos(), 0.0))
            .with_sight(agent.to_spec().sight);
        let look =
            |target| Look::new(world, (agent.id, eye.clone()), target, now.chasing == Some(target));
        let target = self.mismatch.culprit?;
        let Some(chosen) = look(target) else { return Some(no_such_target(target)) };
        let is_right = now.chasing == Some(target);
        Some(match now.chasing.and_then(|id| Some((id, look(id)?))) {
            _ if chosen.is_detected() == is_right => chosen.sentence(),
            Some((id, nearest)) if !is_right && nearest.distance() <= chosen.distance() => format!(
                "target {id} at {} m comes before target {target} at {} m: the nearest in view \
                 wins, then the lowest id",
                short(nearest.distance()),
                short(chosen.distance()),
            ),
            _ => format!(
                "{}, but by its `interval` or the `budget`, the agent goes by an earlier check",
                chosen.sentence()
            ),
        })
    }

    fn walk(&self, agent: &chase::Agent, goal: &str, destination: Vec3, dt: f32) -> String {
        let distance = (destination - agent.position).truncate().length();
        let wanted = if distance <= agent.stop_radius {
            format!("zero, since that is within `stop_radius` {}", agent.stop_radius)
        } else {
            format!("{} m/s that way", agent.move_speed)
        };
        let blend = match self.rules {
            Rules::Classic => format!("`smoothing` {}", agent.smoothing),
            Rules::Corrected => {
                let blend = short(1.0 - (1.0 - agent.smoothing).powf(60.0 * dt));
                format!("1 − (1 − {})^(60 × {}) = {blend}", agent.smoothing, short(dt))
            }
        };
        format!(
            "it heads for {goal} at {}, {} m away on the level; its velocity is blended by {blend} \
             toward {wanted}, and then it moves",
            point(destination, self.frame),
            short(distance),
        )
    }
}
