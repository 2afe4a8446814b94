//! Spawn points and their timer.

use glam::{Quat, Vec3};

use crate::limits::MAX_MAGNITUDE;
use crate::{Error, check};

/// Where a spawned object stands and how it is turned.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// Where it stands.
    pub position: Vec3,
    /// How it is turned. Any length but zero.
    pub rotation: Quat,
}

impl Pose {
    /// A pose that is not turned.
    pub fn new(position: Vec3) -> Self {
        Self { position, rotation: Quat::IDENTITY }
    }

    builders!(with_rotation => rotation: Quat);

    /// The pose as an engine stores it, or why it is refused.
    pub fn validated(self) -> Result<Self, Error> {
        Ok(Self {
            position: check::point("position", self.position)?,
            rotation: check::rotation("rotation", self.rotation)?,
        })
    }
}

/// A timer that is due at `delay + k × interval`. The default is 3 s for each.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Timer {
    /// Seconds until the first firing.
    pub delay: f32,
    /// Seconds between firings. At least 0.001.
    pub interval: f32,
}

impl Default for Timer {
    fn default() -> Self {
        Self::new(3.0, 3.0)
    }
}

impl Timer {
    /// A timer that first fires after `delay` seconds, then every `interval`.
    pub fn new(delay: f32, interval: f32) -> Self {
        Self { delay, interval }
    }

    /// The timer as an engine stores it, or why it is refused.
    pub fn validated(self) -> Result<Self, Error> {
        Ok(Self {
            delay: check::length("delay", self.delay)?,
            interval: check::within("interval", self.interval, 0.001, MAX_MAGNITUDE)?,
        })
    }
}
