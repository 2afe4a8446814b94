//! Turning about Z to face a point.
//!
//! ```
//! use tickproof_reference::rotation::{Rotation, Turning};
//! use tickproof_reference::{Rules, glam::{Vec3, vec3}};
//!
//! let mut agents = Rotation::new(Rules::Classic);
//! agents.set_agent(1, 0.0, Turning::default().with_speed(0.5))?;
//! agents.step(1.0 / 60.0, &[1], &[Vec3::ZERO], &[vec3(5.0, 0.0, 0.0)])?;
//! assert!((agents.yaw(1).unwrap().to_degrees() - 45.0).abs() < 1e-4);
//! # Ok::<(), tickproof_reference::Error>(())
//! ```

use std::collections::BTreeMap;
use std::f64::consts::{PI, TAU};

use glam::Vec3;
use tickproof_math::{store, trig};
pub use tickproof_spec::rotation::*;
use tickproof_spec::{Error, Id, Rules, check};

use crate::batch;

/// One agent's facing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Facing {
    pub(crate) yaw: f32,
    pub(crate) aligned: bool,
    turning: Turning,
}

impl Facing {
    /// Turns for one step, given the agent's position and the point to face, if it has one.
    pub(crate) fn step(&mut self, rules: Rules, dt: f64, aim: Option<(Vec3, Vec3)>) {
        self.aligned = false;
        let Some((position, target)) = aim else { return };
        let to_target = target.map(check::flush).as_dvec3() - position.map(check::flush).as_dvec3();
        if !to_target.is_finite() || (to_target.x == 0.0 && to_target.y == 0.0) {
            return;
        }

        // The short way round. A half turn goes counter-clockwise.
        let mut angle = trig::atan2(to_target.x, -to_target.y) - f64::from(self.yaw);
        if angle > PI {
            angle -= TAU;
        }
        if angle < -PI + 1e-5 {
            angle += TAU;
        }

        let speed = f64::from(self.turning.speed);
        let turn = match (self.turning.turn_rate, self.turning.smooth, rules) {
            (Some(rate), _, _) => angle.clamp(-f64::from(rate) * dt, f64::from(rate) * dt),
            (None, false, _) => angle,
            (None, true, Rules::Classic) => angle * (speed * dt * 60.0).min(1.0),
            (None, true, Rules::Corrected) => angle * (1.0 - trig::exp(-speed * dt)),
        };
        self.yaw = stored_yaw(f64::from(self.yaw) + turn);
        let left_to_go = (angle - turn).abs();
        self.aligned = self.turning.aligned_within.is_some_and(|at| left_to_go <= f64::from(at));
    }

    pub(crate) fn new(yaw: f32, turning: Turning) -> Result<Self, Error> {
        let yaw = stored_yaw(f64::from(check::signed("yaw", yaw)?));
        Ok(Self { yaw, aligned: false, turning: turning.validated()? })
    }
}

/// Wraps and rounds a yaw, so that each direction has one value.
fn stored_yaw(yaw: f64) -> f32 {
    const HALF_TURN: f32 = std::f32::consts::PI;
    let yaw = store(if yaw.abs() > f64::from(HALF_TURN) { trig::wrap(yaw) } else { yaw });
    if yaw == -HALF_TURN { HALF_TURN } else { yaw }
}

/// Agents that turn.
#[derive(Clone, Debug)]
pub struct Rotation {
    rules: Rules,
    agents: BTreeMap<Id, Facing>,
}

impl Rotation {
    /// No agents yet.
    pub fn new(rules: Rules) -> Self {
        Self { rules, agents: BTreeMap::new() }
    }

    /// Adds an agent, or replaces one.
    pub fn set_agent(&mut self, id: Id, yaw: f32, turning: Turning) -> Result<(), Error> {
        self.agents.insert(check::id(id)?, Facing::new(yaw, turning)?);
        Ok(())
    }

    /// Removes an agent. An unknown id is ignored.
    pub fn remove(&mut self, id: Id) {
        self.agents.remove(&id);
    }

    /// Turns each listed agent, which stands at its position, toward its target.
    pub fn step(
        &mut self,
        dt: f32,
        ids: &[Id],
        positions: &[Vec3],
        targets: &[Vec3],
    ) -> Result<(), Error> {
        let dt = f64::from(check::dt(dt)?);
        check::same_length("positions", ids.len(), positions.len())?;
        check::same_length("targets", ids.len(), targets.len())?;
        let listed = batch::places(ids, &self.agents)?;
        for (id, facing) in &mut self.agents {
            facing.step(self.rules, dt, listed.get(id).map(|&at| (positions[at], targets[at])));
        }
        Ok(())
    }

    /// An agent's yaw.
    pub fn yaw(&self, id: Id) -> Option<f32> {
        self.agents.get(&id).map(|facing| facing.yaw)
    }

    /// Whether the last step left an agent within its `aligned_within` of its aim.
    pub fn is_aligned(&self, id: Id) -> bool {
        self.agents.get(&id).is_some_and(|facing| facing.aligned)
    }
}
