//! Shots, and what they hit.

use glam::Vec3;

use crate::{Error, Id, check};

/// A bullet about to be fired.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shot {
    /// Where it starts.
    pub position: Vec3,
    /// Which way it flies. Any length but zero.
    pub direction: Vec3,
    /// Metres a second.
    pub speed: f32,
    /// It expires once it has flown further than this.
    pub range: f32,
}

impl Shot {
    /// A shot from `position` along `direction`.
    pub fn new(position: Vec3, direction: Vec3, speed: f32, range: f32) -> Self {
        Self { position, direction, speed, range }
    }

    /// The shot as an engine stores it, or why it is refused.
    #[inline]
    pub fn validated(self) -> Result<Self, Error> {
        Ok(Self {
            position: check::point("position", self.position)?,
            direction: check::direction("direction", self.direction)?,
            speed: check::length("speed", self.speed)?,
            range: check::length("range", self.range)?,
        })
    }
}

/// A bullet that met an obstacle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The bullet.
    pub id: Id,
    /// What it hit.
    pub obstacle: Id,
    /// Where.
    pub position: Vec3,
}

impl Hit {
    #[doc(hidden)]
    pub fn new(id: Id, obstacle: Id, position: Vec3) -> Self {
        Self { id, obstacle, position }
    }
}
