//! Pooled bullets that fly straight until they hit something or pass their range.
//!
//! The source has no defect here, so there is no rule set to choose.
//!
//! ```
//! use tickproof_reference::projectiles::{Projectiles, Shot};
//! use tickproof_reference::{Obstacle, glam::{Vec3, vec3}};
//!
//! let mut bullets = Projectiles::new(300)?;
//! bullets.set_obstacle(7, Obstacle::cuboid(vec3(5.0, 0.0, 0.0), vec3(0.25, 2.0, 2.0)))?;
//! bullets.fire(1, Shot::new(Vec3::ZERO, Vec3::X, 600.0, 50.0))?;
//! let outcome = bullets.step(1.0 / 60.0)?;
//! assert_eq!((outcome.hits[0].obstacle, outcome.hits[0].position.x), (7, 4.75));
//! # Ok::<(), tickproof_reference::Error>(())
//! ```

use std::collections::BTreeMap;

use glam::{DVec3, Vec3};
use tickproof_math::{DISTANCE_SLACK, store_point, store_position};
pub use tickproof_spec::projectiles::*;
use tickproof_spec::{Error, Id, Obstacle, check};

use crate::obstacles::{Solid, first_crossing};

/// The bullets that ended in one step, in the order that they were fired.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// Those that met an obstacle.
    pub hits: Vec<Hit>,
    /// Those that passed their range.
    pub expired: Vec<Id>,
}

/// Bullets, and what they can hit.
#[derive(Clone, Debug)]
pub struct Projectiles {
    capacity: usize,
    bullets: Vec<Bullet>,
    obstacles: BTreeMap<Id, Solid>,
}

#[derive(Clone, Debug)]
struct Bullet {
    id: Id,
    shot: Shot,
    unit: DVec3,
    flown: f64,
}

impl Bullet {
    fn at(&self, distance: f64) -> DVec3 {
        self.shot.position.as_dvec3() + self.unit * distance
    }

    /// The first obstacle on the stretch of the path flown since `before`.
    fn hit(&self, before: f64, obstacles: &BTreeMap<Id, Solid>) -> Option<Hit> {
        // The whole path is tested every time, so where the steps fall changes no crossing.
        let (origin, end) = (self.shot.position, store_point(self.at(f64::from(self.shot.range))));
        let length = (end.as_dvec3() - origin.as_dvec3()).length();
        let mut crossings = Vec::new();
        for (&id, solid) in obstacles {
            for distance in solid.crossings(origin, end).into_iter().map(|share| share * length) {
                if (before..self.flown).contains(&(distance * DISTANCE_SLACK)) {
                    crossings.push((distance, id));
                }
            }
        }
        let (distance, obstacle) = first_crossing(&crossings)?;
        Some(Hit::new(self.id, obstacle, store_position(self.at(distance))))
    }
}

impl Projectiles {
    /// Moves every bullet, those just fired included.
    pub fn step(&mut self, dt: f32) -> Result<Outcome, Error> {
        let dt = f64::from(check::dt(dt)?);
        let mut outcome = Outcome::default();
        self.bullets.retain_mut(|bullet| {
            let before = bullet.flown;
            bullet.flown += f64::from(bullet.shot.speed) * dt;
            if let Some(hit) = bullet.hit(before, &self.obstacles) {
                outcome.hits.push(hit);
                false
            } else if bullet.flown > f64::from(bullet.shot.range) {
                outcome.expired.push(bullet.id);
                false
            } else {
                true
            }
        });
        Ok(outcome)
    }

    /// Room for `capacity` bullets in flight.
    pub fn new(capacity: usize) -> Result<Self, Error> {
        let capacity = check::capacity("capacity", capacity, 0)?;
        Ok(Self { capacity, bullets: Vec::new(), obstacles: BTreeMap::new() })
    }

    /// Fires a bullet. Gives `false`, dropping the shot, when every object is in flight.
    pub fn fire(&mut self, id: Id, shot: Shot) -> Result<bool, Error> {
        let (id, shot) = (check::id(id)?, shot.validated()?);
        let room = self.bullets.len() < self.capacity;
        if room {
            let direction = shot.direction.as_dvec3();
            self.bullets.push(Bullet {
                id,
                shot,
                unit: direction / direction.length(),
                flown: 0.0,
            });
        }
        Ok(room)
    }

    /// Adds an obstacle, or changes one.
    pub fn set_obstacle(&mut self, id: Id, obstacle: Obstacle) -> Result<(), Error> {
        self.obstacles.insert(check::id(id)?, Solid::new(obstacle)?);
        Ok(())
    }

    /// Removes an obstacle. An unknown id is ignored.
    pub fn remove_obstacle(&mut self, id: Id) {
        self.obstacles.remove(&id);
    }

    /// The bullets in flight and where they are, in the order that they were fired.
    pub fn bullets(&self) -> impl Iterator<Item = (Id, Vec3)> {
        self.bullets.iter().map(|bullet| (bullet.id, store_position(bullet.at(bullet.flown))))
    }
}
