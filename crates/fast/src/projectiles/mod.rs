//! Pooled bullets that fly straight until they hit something or pass their range.
//!
//! No speed tunnels through an obstacle that stands still, or that is
//! [moved](Projectiles::move_obstacle). The source has no defect here, so there is no rule set to
//! choose.
//!
//! ```
//! use tickproof_fast::projectiles::{Projectiles, Shot};
//! use tickproof_fast::{Obstacle, glam::{Vec3, vec3}};
//!
//! let mut bullets = Projectiles::new(300)?;
//! bullets.set_obstacle(7, Obstacle::cuboid(vec3(15.0, 0.0, 0.0), vec3(0.25, 2.0, 2.0)))?;
//! bullets.fire(1, Shot::new(Vec3::ZERO, Vec3::X, 600.0, 50.0))?;
//!
//! while bullets.in_flight() > 0 {
//!     for hit in bullets.step(1.0 / 60.0)?.hits() {
//!         assert_eq!((hit.obstacle, hit.position.x), (7, 14.75));
//!     }
//!     for (id, position) in bullets.bullets() {
//!         println!("draw bullet {id} at {position}");
//!     }
//! }
//! # Ok::<(), tickproof_fast::Error>(())
//! ```

mod among;
mod flights;
mod state;
mod sweeps;
mod volley;

use glam::Vec3;
pub use tickproof_spec::projectiles::*;
use tickproof_spec::{Error, Id, Obstacle, check};

pub use self::among::{Among, Scenery};
use self::volley::Volley;
use crate::Backend;
use crate::obstacles::Obstacles;

/// The bullets that ended in one step. Their order is repeatable, but means nothing.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    hits: Vec<Hit>,
    expired: Vec<Id>,
}

impl Outcome {
    /// Those that met an obstacle.
    pub fn hits(&self) -> &[Hit] {
        &self.hits
    }

    /// Those that passed their range.
    pub fn expired(&self) -> &[Id] {
        &self.expired
    }
}

/// Bullets, and what they can hit.
///
/// A bullet's path is fixed, so it is cast once, and a step only checks whether the bullet has
/// reached what that cast found. While obstacles move, each step also casts against those alone.
#[derive(Debug)]
pub struct Projectiles {
    capacity: usize,
    pub(crate) backend: Backend,
    pub(crate) obstacles: Obstacles,
    volley: Volley,
}

impl Projectiles {
    /// Room for `capacity` bullets in flight, on the best backend.
    ///
    /// # Errors
    ///
    /// If that is over 2²⁰.
    pub fn new(capacity: usize) -> Result<Self, Error> {
        let capacity = check::capacity("capacity", capacity, 0)?;
        let (obstacles, volley) = (Obstacles::new(), Volley::new(capacity));
        Ok(Self { capacity, backend: Backend::best(), obstacles, volley })
    }

    /// Fires a bullet. Gives `false`, dropping the shot, when every object is in flight.
    ///
    /// The id only labels the bullet in results. It is apart from obstacles' ids.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if the id or a field is out of range, or the direction is zero.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tickproof_fast::projectiles::{Projectiles, Shot};
    /// # use tickproof_fast::glam::Vec3;
    /// let mut bullets = Projectiles::new(1)?;
    /// let shot = Shot::new(Vec3::ZERO, Vec3::X, 600.0, 50.0);
    /// assert!(bullets.fire(1, shot)?);
    /// assert!(!bullets.fire(2, shot)?, "the only object is in flight");
    /// # Ok::<(), tickproof_fast::Error>(())
    /// ```
    pub fn fire(&mut self, id: Id, shot: Shot) -> Result<bool, Error> {
        let (id, shot) = (check::id(id)?, shot.validated()?);
        let room = self.in_flight() < self.capacity;
        if room {
            self.volley.flights.push(id, shot);
        }
        Ok(room)
    }

    /// Takes every bullet with this id out of flight, and says whether there was one. Its object is
    /// free at once, and it is in no list of the next step.
    pub fn cancel(&mut self, id: Id) -> bool {
        let before = self.in_flight();
        while let Some(bullet) = self.volley.flights.ids.iter().position(|&other| other == id) {
            // One not yet cast may fill the gap. It has no clear run, so it is cast as it arrives.
            self.volley.flights.swap_remove(bullet);
            self.volley.flights.position.swap_remove(bullet);
        }
        self.volley.cast = self.volley.cast.min(self.in_flight());
        self.in_flight() < before
    }

    /// Moves every bullet, those just fired included.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if `dt` is not from 0 to 60.
    pub fn step(&mut self, dt: f32) -> Result<&Outcome, Error> {
        self.volley.step(self.backend, &mut self.obstacles, dt)
    }

    /// What the last step gave.
    pub fn outcome(&self) -> &Outcome {
        &self.volley.outcome
    }

    /// Builds the hierarchy over the obstacles now, on a loading screen say, and not in the next step.
    pub fn prepare(&mut self) {
        self.obstacles.prepare();
    }

    /// The bullets in flight and where they are. Their order is repeatable, but means nothing.
    pub fn bullets(&self) -> impl ExactSizeIterator<Item = (Id, Vec3)> {
        let [x, y, z] = self.volley.flights.position.columns();
        let positions = x.iter().zip(y).zip(z);
        self.volley
            .flights
            .ids
            .iter()
            .zip(positions)
            .map(|(&id, ((&x, &y), &z))| (id, Vec3::new(x, y, z)))
    }

    /// How many bullets are in flight.
    pub fn in_flight(&self) -> usize {
        self.volley.flights.ids.len()
    }

    /// Adds an obstacle, or sets one anew. The rest of the level is not rebuilt.
    ///
    /// It is in its new place at once, and hits nothing on the way there. For that, see
    /// [`move_obstacle`](Self::move_obstacle).
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if the id or a field is out of range.
    pub fn set_obstacle(&mut self, id: Id, obstacle: Obstacle) -> Result<(), Error> {
        self.obstacles.set(id, obstacle)
    }

    /// Has an obstacle travel to a new place during the next step, meeting the bullets in its way.
    ///
    /// A box, a capsule or a mesh with a pose may turn as it goes, by up to a quarter turn in a
    /// step. A mesh without one slides as its first vertex does. `docs/rules/projectiles.md` says
    /// exactly what is promised.
    ///
    /// # Errors
    ///
    /// If no obstacle has this id, or the new one is invalid or has another kind of shape.
    pub fn move_obstacle(&mut self, id: Id, obstacle: Obstacle) -> Result<(), Error> {
        self.volley.sweeps.start(&mut self.obstacles, id, obstacle)
    }

    /// Removes an obstacle. An unknown id is ignored.
    pub fn remove_obstacle(&mut self, id: Id) {
        self.obstacles.remove(id);
    }

    /// Chooses the instruction set.
    pub fn set_backend(&mut self, backend: Backend) {
        self.backend = backend;
    }
}
