//! Pooled bullets that fly straight until they hit something or pass their range.
//!
//! No speed tunnels through a still obstacle. The source has no defect here, so there is no rule
//! set to choose.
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

use fearless_simd::dispatch;
use glam::{DVec3, Vec3};
use tickproof_math::real::Real;
use tickproof_math::{DISTANCE_SLACK, store_point, store_position};
pub use tickproof_spec::projectiles::*;
use tickproof_spec::{Error, Id, Obstacle, check};

use crate::Backend;
use crate::buffer::Buffer;
use crate::column::{Column, Points};
use crate::lanes::*;
use crate::obstacles::{Change, Crossing, Obstacles, Segment, Walker};
use crate::prefetch::prefetch;

/// How many arrivals ahead a bullet's fields are asked for. They are scattered, and mostly cold.
const LEAD: usize = 4;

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
    backend: Backend,
    obstacles: Obstacles,
    /// Counts the steps before which an obstacle changed.
    version: u64,
    /// What has changed since the last step.
    change: Change,
    flights: Flights,
    /// The bullets before this have been cast.
    cast: usize,
    walker: Walker,
    arrived: Buffer<u32>,
    outcome: Outcome,
}

/// The bullets in flight, with no gaps. Every step reads the columns; few read a `Course`.
#[derive(Debug)]
struct Flights {
    speed: Column<f32>,
    flown: Column<f64>,
    /// Nothing happens to the bullet until it has flown further than this.
    clear: Column<f64>,
    origin: Points,
    unit: [Column<f64>; 3],
    position: Points,
    ids: Vec<Id>,
    courses: Vec<Course>,
}

#[derive(Clone, Copy, Debug)]
struct Course {
    range: f32,
    /// The obstacle that it will hit and how far along, if that was beyond dispute.
    ahead: Option<(Id, f64)>,
    /// The obstacles' version when it was cast.
    version: u64,
}

impl Projectiles {
    /// Room for `capacity` bullets in flight, on the best backend.
    pub fn new(capacity: usize) -> Result<Self, Error> {
        let capacity = check::capacity("capacity", capacity, 0)?;
        let mut arrived = Buffer::default();
        arrived.room(capacity / 2 + BLOCK);
        Ok(Self {
            capacity,
            backend: Backend::best(),
            obstacles: Obstacles::new(),
            version: 0,
            change: Change::Nothing,
            flights: Flights::with_capacity(capacity),
            cast: 0,
            walker: Walker::default(),
            arrived,
            outcome: Outcome {
                hits: Vec::with_capacity(capacity),
                expired: Vec::with_capacity(capacity),
            },
        })
    }

    /// Fires a bullet. Gives `false`, dropping the shot, when every object is in flight.
    ///
    /// The id only labels the bullet in results. It is apart from obstacles' ids.
    pub fn fire(&mut self, id: Id, shot: Shot) -> Result<bool, Error> {
        let (id, shot) = (check::id(id)?, shot.validated()?);
        let room = self.in_flight() < self.capacity;
        if room {
            self.flights.push(id, shot);
        }
        Ok(room)
    }

    /// Moves every bullet, those just fired included.
    pub fn step(&mut self, dt: f32) -> Result<&Outcome, Error> {
        let dt = f64::from(check::dt(dt)?);
        self.prepare();
        let change = std::mem::replace(&mut self.change, Change::Nothing);
        self.version += u64::from(change != Change::Nothing);
        self.outcome.hits.clear();
        self.outcome.expired.clear();
        dispatch!(self.backend.level, simd => {
            self.look_ahead(simd, change);
            self.find_arrivals(simd, dt);
            // From the back, so that closing a gap moves no bullet that is still to be seen to.
            for arrival in (0..self.arrived.len).rev() {
                self.flights.prefetch(self.arrived[arrival.saturating_sub(LEAD)] as usize);
                self.arrive(simd, self.arrived[arrival] as usize, dt);
            }
            self.flights.advance(simd, dt);
        });
        self.cast = self.in_flight();
        Ok(&self.outcome)
    }

    /// What the last step gave.
    pub fn outcome(&self) -> &Outcome {
        &self.outcome
    }

    /// Builds the hierarchy over the obstacles now, on a loading screen say, and not in the next step.
    pub fn prepare(&mut self) {
        self.change = self.change.max(self.obstacles.prepare());
    }

    /// The bullets in flight and where they are. Their order is repeatable, but means nothing.
    pub fn bullets(&self) -> impl ExactSizeIterator<Item = (Id, Vec3)> {
        let Points { x, y, z } = &self.flights.position;
        let positions = x.as_slice().iter().zip(y.as_slice()).zip(z.as_slice());
        self.flights.ids.iter().zip(positions).map(|(&id, ((&x, &y), &z))| (id, Vec3::new(x, y, z)))
    }

    /// How many bullets are in flight.
    pub fn in_flight(&self) -> usize {
        self.flights.ids.len()
    }

    /// Adds an obstacle, or moves or reshapes one. The rest of the level is not rebuilt.
    pub fn set_obstacle(&mut self, id: Id, obstacle: Obstacle) -> Result<(), Error> {
        self.obstacles.set(id, obstacle)
    }

    /// Removes an obstacle. An unknown id is ignored.
    pub fn remove_obstacle(&mut self, id: Id) {
        self.obstacles.remove(id);
    }

    /// Chooses the instruction set.
    pub fn set_backend(&mut self, backend: Backend) {
        self.backend = backend;
    }

    /// Casts new bullets, and shortens the clear run of old ones that an obstacle has come across.
    #[inline(always)]
    fn look_ahead<S: Simd>(&mut self, simd: S, change: Change) {
        let first = if change >= Change::Loose { 0 } else { self.cast };
        for bullet in first..self.in_flight() {
            if change == Change::Loose && bullet < self.cast {
                let clear = self.flights.clear[bullet];
                if let Some(crossing) = self.search(simd, bullet, true, clear) {
                    self.flights.clear[bullet] = clear.min(crossing.distance * DISTANCE_SLACK);
                }
            } else {
                self.cast_from_here(simd, bullet);
            }
        }
    }

    #[inline(always)]
    fn cast_from_here<S: Simd>(&mut self, simd: S, bullet: usize) {
        let crossing = self.search(simd, bullet, false, f64::INFINITY);
        let course = &mut self.flights.courses[bullet];
        let until = crossing.map_or(f64::INFINITY, |crossing| crossing.distance * DISTANCE_SLACK);
        self.flights.clear[bullet] = until.min(f64::from(course.range));
        course.version = self.version;
        course.ahead = match crossing {
            None => Some((0, f64::INFINITY)),
            Some(crossing) => {
                (!crossing.contested).then_some((crossing.obstacle, crossing.distance))
            }
        };
    }

    #[inline(always)]
    fn find_arrivals<S: Simd>(&mut self, simd: S, dt: f64) {
        let (flights, count) = (&self.flights, self.in_flight());
        self.arrived.len = 0;
        for at in vectors(simd, count) {
            let past =
                Doubles::load(simd, &flights.clear, at).less(flights.flown_after(simd, at, dt));
            let past = S::mask32s::from_bitmask(simd, past) & first_lanes(simd, count - at);
            put((lane_numbers(simd) + at as u32).compress(past), self.arrived.room(0), 0);
            self.arrived.len += crate::lanes::count::<S>(past);
        }
    }

    /// Sees to a bullet that flies past its clear run in this step.
    #[inline(always)]
    fn arrive<S: Simd>(&mut self, simd: S, bullet: usize, dt: f64) {
        let flown = self.flights.flown[bullet] + f64::from(self.flights.speed[bullet]) * dt;
        let (id, course) = (self.flights.ids[bullet], self.flights.courses[bullet]);
        let hit = match course.ahead.filter(|_| course.version == self.version) {
            Some(ahead) => Some(ahead).filter(|(_, distance)| distance * DISTANCE_SLACK < flown),
            None => self
                .search(simd, bullet, false, flown)
                .map(|found| (found.obstacle, found.distance)),
        };
        if let Some((obstacle, distance)) = hit {
            let position = store_position(self.flights.at(bullet, distance));
            self.outcome.hits.push(Hit::new(id, obstacle, position));
        } else if flown > f64::from(course.range) {
            self.outcome.expired.push(id);
        } else {
            // What it was going to hit has gone.
            return self.cast_from_here(simd, bullet);
        }
        self.flights.swap_remove(bullet);
    }

    /// The first crossing on a bullet's path from where it is up to `end`.
    #[inline(always)]
    fn search<S: Simd>(
        &mut self,
        simd: S,
        bullet: usize,
        only_loose: bool,
        end: f64,
    ) -> Option<Crossing> {
        let from = self.flights.origin.get(bullet);
        let to =
            store_point(self.flights.at(bullet, f64::from(self.flights.courses[bullet].range)));
        let length = (to.as_dvec3() - from.as_dvec3()).length();
        let path = Segment { from, to, length, start: self.flights.flown[bullet], end };
        apart!(
            simd,
            self.walker.first_crossing(simd, &self.obstacles, only_loose, &path, |_, _| true)
        )
    }
}

impl Flights {
    fn with_capacity(capacity: usize) -> Self {
        Self {
            speed: Column::with_capacity(capacity),
            flown: Column::with_capacity(capacity),
            clear: Column::with_capacity(capacity),
            origin: Points::with_capacity(capacity),
            unit: [(); 3].map(|()| Column::with_capacity(capacity)),
            position: Points::with_capacity(capacity),
            ids: Vec::with_capacity(capacity),
            courses: Vec::with_capacity(capacity),
        }
    }

    #[inline]
    fn push(&mut self, id: Id, shot: Shot) {
        let (bullet, direction) = (self.ids.len(), shot.direction.as_dvec3());
        let unit = direction / direction.length();
        self.speed.set(bullet, shot.speed);
        self.flown.set(bullet, 0.0);
        self.clear.set(bullet, 0.0);
        self.origin.set(bullet, shot.position);
        (0..3).for_each(|axis| self.unit[axis].set(bullet, unit[axis]));
        self.position.set(bullet, shot.position);
        self.ids.push(id);
        self.courses.push(Course { range: shot.range, ahead: None, version: 0 });
    }

    /// Leaves `position` to the [`advance`](Self::advance) that follows.
    #[inline]
    fn swap_remove(&mut self, bullet: usize) {
        self.speed.swap_remove(bullet);
        self.flown.swap_remove(bullet);
        self.clear.swap_remove(bullet);
        self.origin.swap_remove(bullet);
        self.unit.iter_mut().for_each(|axis| axis.swap_remove(bullet));
        self.ids.swap_remove(bullet);
        self.courses.swap_remove(bullet);
    }

    #[inline(always)]
    fn prefetch(&self, bullet: usize) {
        self.origin.prefetch(bullet);
        for column in self.unit.iter().chain([&self.flown, &self.clear]) {
            prefetch::<1>(&column[bullet]);
        }
        prefetch::<1>(&self.speed[bullet]);
        prefetch::<1>(&self.ids[bullet]);
        prefetch::<2>(&self.courses[bullet]);
    }

    #[inline(always)]
    fn at(&self, bullet: usize, distance: f64) -> DVec3 {
        let [x, y, z] = &self.unit;
        self.origin.get(bullet).as_dvec3() + DVec3::new(x[bullet], y[bullet], z[bullet]) * distance
    }

    #[inline(always)]
    fn flown_after<S: Simd>(&self, simd: S, at: usize, dt: f64) -> Doubles<S> {
        let speed = Doubles::widen(self.speed.floats(simd, at));
        Doubles::load(simd, &self.flown, at) + speed * speed.constant(dt)
    }

    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S, dt: f64) {
        self.position.set_len(self.ids.len());
        for at in vectors(simd, self.ids.len()) {
            let (flown, origin) = (self.flown_after(simd, at, dt), self.origin.load(simd, at));
            flown.put(&mut self.flown, at);
            let [x, y, z] = &self.unit;
            let x = Doubles::widen(origin.x) + Doubles::load(simd, x, at) * flown;
            let y = Doubles::widen(origin.y) + Doubles::load(simd, y, at) * flown;
            let z = Doubles::widen(origin.z) + Doubles::load(simd, z, at) * flown;
            let (x, y) = (x.stored_position(simd), y.stored_position(simd));
            self.position.put(at, Triple::<S> { x, y, z: z.stored_position(simd) });
        }
    }
}
