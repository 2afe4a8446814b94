//! How an agent turns about Z.
//!
//! A yaw is in radians, counter-clockwise seen from above, and faces `(sin yaw, −cos yaw, 0)`.

use crate::limits::MAX_MAGNITUDE;
use crate::{Error, check};

/// How quickly an agent comes to face its aim. The default is smooth, at speed 8.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Turning {
    /// How quickly the remaining angle shrinks. At least 0.1.
    pub speed: f32,
    /// When false, the agent faces its aim at once.
    pub smooth: bool,
    /// A constant rate in radians a second, used in place of `speed` and `smooth`.
    pub turn_rate: Option<f32>,
    /// The agent is aligned when a step leaves at most this angle to go, in radians.
    /// With `None` it never is.
    pub aligned_within: Option<f32>,
}

impl Default for Turning {
    fn default() -> Self {
        Self { speed: 8.0, smooth: true, turn_rate: None, aligned_within: None }
    }
}

impl Turning {
    builders! {
        with_speed => speed: f32,
        with_smooth => smooth: bool,
        with_turn_rate => turn_rate: f32 as Some,
        with_aligned_within => aligned_within: f32 as Some,
    }

    /// The settings as an engine stores them, or why they are refused.
    pub fn validated(self) -> Result<Self, Error> {
        let rate = |rate| check::positive("turn_rate", rate, MAX_MAGNITUDE);
        let within = |angle| check::length("aligned_within", angle);
        Ok(Self {
            speed: check::within("speed", self.speed, 0.1, MAX_MAGNITUDE)?,
            smooth: self.smooth,
            turn_rate: self.turn_rate.map(rate).transpose()?,
            aligned_within: self.aligned_within.map(within).transpose()?,
        })
    }
}
