//! A step of the bullets, among whichever obstacles they are given.

use fearless_simd::dispatch;
use tickproof_math::{DISTANCE_SLACK, store_position};
use tickproof_spec::projectiles::Hit;
use tickproof_spec::{Error, check};

use super::Outcome;
use super::flights::Flights;
use super::sweeps::Sweeps;
use crate::Backend;
use crate::buffer::Buffer;
use crate::lanes::*;
use crate::obstacles::{Change, Crossing, Obstacles, Version, Walker};

/// How many arrivals ahead a bullet's fields are asked for. They are scattered, and mostly cold.
const LEAD: usize = 4;

/// The bullets in flight, and what has been worked out about their paths.
#[derive(Debug)]
pub(super) struct Volley {
    pub(super) flights: Flights,
    /// The bullets before this have been cast.
    pub(super) cast: usize,
    pub(super) sweeps: Sweeps,
    pub(super) walker: Walker,
    pub(super) outcome: Outcome,
    /// The obstacles as the last step found them.
    seen: Version,
    /// Counts the times that what a cast found may have ceased to hold.
    version: u64,
    arrived: Buffer<u32>,
}

impl Volley {
    pub(super) fn new(capacity: usize) -> Self {
        let mut arrived = Buffer::default();
        arrived.room(capacity / 2 + BLOCK);
        let (hits, expired) = (Vec::with_capacity(capacity), Vec::with_capacity(capacity));
        Self {
            flights: Flights::with_capacity(capacity),
            cast: 0,
            sweeps: Sweeps::default(),
            walker: Walker::default(),
            outcome: Outcome { hits, expired },
            seen: Version::default(),
            version: 0,
            arrived,
        }
    }

    pub(super) fn step(
        &mut self,
        backend: Backend,
        world: &mut Obstacles,
        dt: f32,
    ) -> Result<&Outcome, Error> {
        let dt = f64::from(check::dt(dt)?);
        world.prepare();
        self.sweeps.keep_travelling(world);
        let change = world.change_since(std::mem::replace(&mut self.seen, world.version()));
        self.version += u64::from(change != Change::Nothing);
        self.outcome.hits.clear();
        self.outcome.expired.clear();
        dispatch!(backend.level, simd => {
            self.look_ahead(simd, world, change);
            if !self.sweeps.is_empty() {
                self.stop_near_sweeps(dt);
            }
            self.find_arrivals(simd, dt);
            // From the back, so that closing a gap moves no bullet that is still to be seen to.
            for arrival in (0..self.arrived.len).rev() {
                self.flights.prefetch(self.arrived[arrival.saturating_sub(LEAD)] as usize);
                self.arrive(simd, backend, world, self.arrived[arrival] as usize, dt);
            }
            self.flights.advance(simd, dt);
        });
        self.cast = self.flights.ids.len();
        if !self.sweeps.is_empty() {
            self.sweeps.clear();
            // This step's casts took those obstacles to stand still, so they hold for no other.
            self.version += 1;
        }
        Ok(&self.outcome)
    }

    /// Casts new bullets, and shortens the clear run of old ones that an obstacle has come across.
    #[inline(always)]
    fn look_ahead<S: Simd>(&mut self, simd: S, world: &Obstacles, change: Change) {
        let first = if change >= Change::Loose { 0 } else { self.cast };
        for bullet in first..self.flights.ids.len() {
            if change == Change::Loose && bullet < self.cast {
                let clear = self.flights.clear[bullet];
                if let Some(crossing) = self.search(simd, world, bullet, true, clear) {
                    self.flights.clear[bullet] = clear.min(crossing.distance * DISTANCE_SLACK);
                }
            } else {
                self.cast_from_here(simd, world, bullet);
            }
        }
    }

    #[inline(always)]
    fn cast_from_here<S: Simd>(&mut self, simd: S, world: &Obstacles, bullet: usize) {
        let crossing = self.search(simd, world, bullet, false, f64::INFINITY);
        let course = &mut self.flights.courses[bullet];
        let until = crossing.map_or(f64::INFINITY, |crossing| crossing.distance * DISTANCE_SLACK);
        self.flights.clear[bullet] = until.min(f64::from(course.range));
        course.version = self.version;
        course.ahead = match crossing {
            None => Some(Crossing { distance: f64::INFINITY, ..Crossing::default() }),
            Some(crossing) => (!crossing.contested).then_some(crossing),
        };
    }

    #[inline(always)]
    fn find_arrivals<S: Simd>(&mut self, simd: S, dt: f64) {
        let (flights, count) = (&self.flights, self.flights.ids.len());
        self.arrived.len = 0;
        for at in vectors(simd, count) {
            let past =
                Doubles::load(simd, &flights.clear, at).less(flights.flown_after(simd, at, dt));
            let past = Keep::of_bits(simd, past & low_bits(count - at));
            put(past.numbers() + at as u32, self.arrived.room(0), 0);
            self.arrived.len += past.count();
        }
    }

    /// Sees to a bullet that flies past its clear run in this step.
    #[inline(always)]
    fn arrive<S: Simd>(
        &mut self,
        simd: S,
        backend: Backend,
        world: &Obstacles,
        bullet: usize,
        dt: f64,
    ) {
        let flown = self.flights.will_fly(bullet, dt);
        let (id, course) = (self.flights.ids[bullet], self.flights.courses[bullet]);
        let hit = match course.ahead.filter(|_| course.version == self.version) {
            _ if !self.sweeps.is_empty() => self.search_among_sweeps(backend, world, bullet, flown),
            Some(ahead) => Some(ahead).filter(|it| it.distance * DISTANCE_SLACK < flown),
            None => self.search(simd, world, bullet, false, flown),
        };
        if let Some(Crossing { obstacle, distance, normal, .. }) = hit {
            let position = store_position(self.flights.at(bullet, distance));
            self.outcome.hits.push(Hit::new(id, obstacle, position, normal));
        } else if flown > f64::from(course.range) {
            self.outcome.expired.push(id);
        } else {
            // What it was going to hit has gone.
            return self.cast_from_here(simd, world, bullet);
        }
        self.flights.swap_remove(bullet);
    }

    /// The first crossing on a bullet's path from where it is up to `end`.
    #[inline(always)]
    fn search<S: Simd>(
        &mut self,
        simd: S,
        world: &Obstacles,
        bullet: usize,
        only_loose: bool,
        end: f64,
    ) -> Option<Crossing> {
        let (path, filter) = (self.flights.path(bullet, end), self.flights.courses[bullet].filter);
        let counts = |part: &_| filter.counts(part);
        apart!(simd, self.walker.first_crossing(simd, world, only_loose, &path, counts))
    }
}
