//! Who sees whom.
//!
//! ```
//! use tickproof_fast::detection::{Detection, Observer, Sight, Target};
//! use tickproof_fast::{Obstacle, Rules, glam::{Vec3, vec3}};
//!
//! let (guard, player, wall) = (1, 2, 3);
//! let sight = Sight::cone(90.0, 12.0).with_memory(5.0);
//! let mut world = Detection::new(Rules::Corrected);
//! world.set_observer(guard, Observer::new(vec3(0.0, 0.0, 1.7)).with_sight(sight))?;
//! world.set_target(player, Target::new(vec3(5.0, -8.0, 1.2)))?;
//! world.set_obstacle(wall, Obstacle::cuboid(vec3(0.0, -4.0, 1.0), vec3(1.0, 0.25, 1.0)))?;
//!
//! // Every frame: hand over the poses, run the pass, read what changed.
//! for x in [5.0, 0.0] {
//!     world.move_observers(&[guard], &[vec3(0.0, 0.0, 1.7)], &[Vec3::NEG_Y])?;
//!     world.move_targets(&[player], &[vec3(x, -8.0, 1.2)])?;
//!     world.pass(1.0 / 60.0)?;
//!     for (observer, report) in world.changes() {
//!         println!("{observer} gained {:?} and lost {:?}", report.gained(), report.lost());
//!     }
//! }
//!
//! let last_seen = world.report(guard).unwrap().remembered().next().unwrap();
//! assert_eq!(last_seen.position.x, 5.0);
//! assert_eq!(world.explain(guard, player)?.to_string(), "is behind obstacle 3");
//! # Ok::<(), tickproof_fast::Error>(())
//! ```
//!
//! # How a pass works
//!
//! It gives what this loop would, to the bit:
//!
//! ```text
//! for each observer that checks in this pass:                  (schedule)
//!     for each target that it looks for, in order of id:       (by_id)
//!         skip it unless it is in the area and in the cone     (eye, refine)
//!         skip it if an obstacle blocks the ray to it          (obstacles::tracer)
//!         add it to `seen`
//!     compare `seen` with the last pass's                      (compare, seen)
//!     remember what was lost, and forget what is too old       (memory)
//! ```
//!
//! All else is a shortcut, and each has a reason.
//!
//! - **Most targets are far away**, so a pass first indexes them. The *dense* path halves the
//!   observers into regions, and sifts the targets down to a shortlist for each. The *thin* path is
//!   for crowds in which an observer has few targets near it. It uses a grid, and traces from the
//!   targets, which then have more rays to share a search than the observers have. With only a
//!   *few* targets and rays, a pass needs no index at all. Each pass chooses from counts (`choice`).
//! - **Most decisions are not close**, so they are made in f32, a vector at a time. Such a *filter*
//!   knows its own error, and what is within that goes to the reference's precise test.
//! - **Most observers use no optional feature.** The first filter tests a sphere and a round cone,
//!   and for them that is all. `shortcuts` is the one place that says which feature needs more.
//! - **Most observers see alike**, so they share what is derived from their sight (`palette`).
//! - **Most walls are upright**, so the tracer tests them in two dimensions (`obstacles::walls`).
//! - **A lose range mostly holds nobody**, which one ball about all that was seen can show (`seen_ball`).
//! - **Most lists do not change**, so they are compared a vector at a time, and an observer with
//!   nothing to report gets no entry at all (`lists`).
//!
//! To read the code, start at `pass`, and then follow `checker`, which takes a batch of observers
//! through every stage.

mod bands;
mod by_id;
mod checker;
mod choice;
mod compare;
mod context;
mod dense;
mod explain;
mod eye;
mod few;
mod lists;
mod memory;
mod observers;
mod optics;
mod optional;
mod palette;
mod pass;
mod refine;
mod report;
mod schedule;
mod seen;
mod seen_ball;
mod shortcuts;
mod sorted;
mod state;
mod stopwatch;
mod targets;
mod thin;

use std::mem::offset_of;

#[doc(hidden)]
pub use choice::{Forced, Path};
use glam::Vec3;
pub use report::{Report, StageTimes};
pub use tickproof_spec::detection::*;
use tickproof_spec::{Error, Id, Obstacle, Rules, check};

use self::choice::Chooser;
use self::dense::Dense;
use self::few::Few;
use self::lists::Lists;
use self::observers::Observers;
use self::pass::Worker;
use self::schedule::Schedule;
use self::stopwatch::Stopwatch;
use self::targets::Targets;
use self::thin::Thin;
use crate::column::bytes;
use crate::obstacles::{Obstacles, Walker};
use crate::points::Points;
use crate::prefetch::prefetch;
use crate::{Backend, Threads};

/// Observers, targets and obstacles. One id may be all three at once: an observer ignores itself,
/// and an obstacle never blocks a line whose observer or target has its id.
#[derive(Debug)]
// What a small pass reads lies together, and comes first in each part.
#[repr(C)]
pub struct Detection {
    rules: Rules,
    tracks_area: bool,
    times_stages: bool,
    pub(crate) backend: Backend,
    time: f64,
    /// A batch is checked here before any of it counts.
    staged: [Points; 2],
    /// What the last pass wrote, one for each thread that took part.
    lists: Vec<Lists>,
    /// What the pass before wrote. The next pass writes over it.
    spare_lists: Vec<Lists>,
    workers: Vec<Worker>,
    chooser: Chooser,
    few: Option<Box<Few>>,
    stopwatch: Stopwatch,
    schedule: Schedule,
    pub(crate) targets: Targets,
    pub(crate) observers: Observers,
    pub(crate) obstacles: Obstacles,
    threads: Threads,
    /// How many arrivals of observers, and of targets, the obstacles have been told of.
    known_arrivals: [u64; 2],
    dense: Dense,
    thin: Thin,
    walker: Walker,
}

impl Detection {
    /// An empty world, on the best backend and the caller's thread.
    pub fn new(rules: Rules) -> Self {
        Self {
            rules,
            backend: Backend::best(),
            threads: Threads::Off,
            time: 0.0,
            observers: Observers::default(),
            targets: Targets::default(),
            obstacles: Obstacles::new(),
            known_arrivals: [0; 2],
            schedule: Schedule::default(),
            tracks_area: false,
            times_stages: false,
            lists: vec![Lists::default()],
            spare_lists: Vec::new(),
            workers: Vec::new(),
            chooser: Chooser::default(),
            dense: Dense::default(),
            thin: Thin::default(),
            few: None,
            staged: Default::default(),
            stopwatch: Stopwatch::default(),
            walker: Walker::default(),
        }
    }

    /// Adds an observer, or changes one. A changed observer keeps what it has seen.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if the id or a field is out of range, or `forward` is zero, or is
    /// vertical for a planar observer.
    pub fn set_observer(&mut self, id: Id, observer: Observer) -> Result<(), Error> {
        self.observers.set(check::id(id)?, observer.validated()?);
        Ok(())
    }

    /// Changes what an observer can see, or stops or starts its watching, keeping its pose.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownId`] if there is no such observer, and [`Error::Invalid`] as for
    /// [`set_observer`](Self::set_observer).
    pub fn set_sight(&mut self, id: Id, sight: Sight) -> Result<(), Error> {
        let observer = self.observer(id).ok_or(Error::UnknownId(id))?;
        self.set_observer(id, observer.with_sight(sight))
    }

    /// Adds a target, or changes one.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if the id or a field is out of range, or there are too many sample
    /// points.
    pub fn set_target(&mut self, id: Id, target: Target) -> Result<(), Error> {
        self.targets.set(check::id(id)?, target.validated()?);
        Ok(())
    }

    /// Adds an obstacle, or moves or reshapes one. The rest of the level is not rebuilt.
    ///
    /// A mesh without a pose has its hierarchy built in this call. Give a mesh that moves, or that
    /// stands in many places, [a pose](Obstacle::posed_mesh).
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if the id or a field is out of range.
    #[inline]
    pub fn set_obstacle(&mut self, id: Id, obstacle: Obstacle) -> Result<(), Error> {
        self.obstacles.set(id, obstacle)
    }

    /// Removes an entity's observer, target and obstacle. An unknown id is ignored.
    pub fn remove(&mut self, id: Id) {
        self.remove_observer(id);
        self.remove_target(id);
        self.remove_obstacle(id);
    }

    /// Removes only an entity's observer, with what it had seen. An unknown id is ignored.
    pub fn remove_observer(&mut self, id: Id) {
        self.observers.remove(id);
    }

    /// Removes only an entity's target, which those who saw it lose. An unknown id is ignored.
    pub fn remove_target(&mut self, id: Id) {
        self.targets.remove(id);
    }

    /// Removes only an entity's obstacle. An unknown id is ignored.
    pub fn remove_obstacle(&mut self, id: Id) {
        self.obstacles.remove(id);
    }

    /// Gives each listed observer a position and a forward direction, of any length but zero.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if the slices differ in length, or [`set_observer`](Self::set_observer)
    /// would refuse a pose. [`Error::UnknownId`] or [`Error::DuplicateId`] if an id is not an
    /// observer's, or is listed twice.
    pub fn move_observers(
        &mut self,
        ids: &[Id],
        positions: &[Vec3],
        forwards: &[Vec3],
    ) -> Result<(), Error> {
        // A frame mostly starts here, with cold caches, so what comes later is asked for meanwhile.
        prefetch::<{ offset_of!(Self, observers.sights) / 64 }>(self);
        prefetch::<1>(&self.obstacles);
        self.observers.roster.prefetch(ids);
        let [staged_positions, staged_forwards] = &mut self.staged;
        staged_positions.stage(self.backend, ids, positions)?;
        staged_forwards.stage_forwards(self.backend, ids, forwards)?;
        self.observers.take_poses(ids, staged_positions, staged_forwards)?;
        self.prefetch_pass();
        Ok(())
    }

    /// Gives each listed target a position.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if the slices differ in length, or a position is out of range.
    /// [`Error::UnknownId`] or [`Error::DuplicateId`] if an id is not a target's, or is listed
    /// twice.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tickproof_fast::detection::{Detection, Target};
    /// # use tickproof_fast::{Error, Rules, glam::Vec3};
    /// let mut world = Detection::new(Rules::Corrected);
    /// world.set_target(1, Target::new(Vec3::ZERO))?;
    /// world.move_targets(&[1], &[Vec3::X])?;
    ///
    /// // A batch is taken whole or not at all.
    /// assert_eq!(world.move_targets(&[1, 9], &[Vec3::Y; 2]), Err(Error::UnknownId(9)));
    /// assert_eq!(world.target_position(1), Some(Vec3::X));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn move_targets(&mut self, ids: &[Id], positions: &[Vec3]) -> Result<(), Error> {
        self.targets.take_positions(self.backend, ids, positions)
    }

    /// Checks every pair once, `dt` seconds after the last pass. Only memory and intervals use `dt`.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if `dt` is not from 0 to 60.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tickproof_fast::detection::{Detection, Observer, Target};
    /// # use tickproof_fast::{Rules, glam::{Vec3, vec3}};
    /// let (guard, player) = (1, 2);
    /// let mut world = Detection::new(Rules::Corrected);
    /// world.set_observer(guard, Observer::new(Vec3::ZERO))?;
    /// world.set_target(player, Target::new(vec3(0.0, -8.0, 0.0)))?;
    ///
    /// world.pass(1.0 / 60.0)?;
    /// assert_eq!(world.report(guard).unwrap().gained(), [player]);
    /// world.pass(1.0 / 60.0)?;
    /// assert_eq!(world.report(guard).unwrap().seen(), [player]);
    /// assert_eq!(world.changes().count(), 0);
    /// # Ok::<(), tickproof_fast::Error>(())
    /// ```
    pub fn pass(&mut self, dt: f32) -> Result<(), Error> {
        let before = self.time;
        self.time += f64::from(check::dt(dt)?);
        self.run_pass(before);
        Ok(())
    }

    /// What the last pass left one observer with.
    pub fn report(&self, observer: Id) -> Option<Report<'_>> {
        self.observers.roster.slot(observer).map(|slot| self.report_at(slot))
    }

    /// Every observer's report, in the order of [`observer_ids`](Self::observer_ids).
    pub fn reports(&self) -> impl ExactSizeIterator<Item = (Id, Report<'_>)> {
        self.observer_ids().iter().enumerate().map(|(slot, &id)| (id, self.report_at(slot)))
    }

    /// The reports in which something was gained, lost or forgotten, in the same order.
    /// Observers with nothing near them cost this nothing.
    pub fn changes(&self) -> impl Iterator<Item = (Id, Report<'_>)> {
        let ids = self.observer_ids();
        let busy = self.observers.busy.iter().map(|slot| (ids[slot], self.report_at(slot)));
        busy.filter(|(_, report)| report.has_changes())
    }

    /// An observer as it is now.
    pub fn observer(&self, id: Id) -> Option<Observer> {
        self.observers.roster.slot(id).map(|slot| self.observers.get(slot))
    }

    /// Where a target is now.
    pub fn target_position(&self, id: Id) -> Option<Vec3> {
        self.targets.roster.slot(id).map(|slot| self.targets.position.get(slot))
    }

    /// The observers, in the order that a batch is quickest in.
    pub fn observer_ids(&self) -> &[Id] {
        self.observers.roster.ids()
    }

    /// The targets, in the order that a batch is quickest in.
    pub fn target_ids(&self) -> &[Id] {
        self.targets.roster.ids()
    }

    /// Limits each pass to this many pairs of an observer and a target in its area.
    ///
    /// Observers are served whole, round-robin by id, and the first one whatever it costs.
    /// The others keep what they saw.
    pub fn set_budget(&mut self, pairs: Option<u32>) {
        self.schedule.budget = pairs;
    }

    /// Makes later passes fill in [`Report::in_area`]. It is off at first, because targets outside
    /// the cone can then no longer be skipped.
    pub fn track_in_area(&mut self, on: bool) {
        self.tracks_area = on;
    }

    /// Chooses the instruction set.
    pub fn set_backend(&mut self, backend: Backend) {
        self.backend = backend;
    }

    /// The instruction set in use.
    pub fn backend(&self) -> Backend {
        self.backend
    }

    /// Chooses where passes run.
    pub fn set_threads(&mut self, threads: Threads) {
        self.threads = threads;
    }

    /// Makes later passes take these paths. It is for this project's tests.
    #[doc(hidden)]
    pub fn force_paths(&mut self, forced: Forced) {
        self.chooser.forced = forced;
    }

    /// Builds the hierarchy over the obstacles now, on a loading screen say, and not in the next pass.
    pub fn prepare(&mut self) {
        self.obstacles.prepare();
    }

    /// Makes later passes read the clock between stages, which slows them by a few percent.
    pub fn track_stage_times(&mut self, on: bool) {
        self.times_stages = on;
    }

    /// Where the last pass spent its time. All zero unless that was being tracked.
    pub fn stage_times(&self) -> StageTimes {
        self.stopwatch.times
    }

    /// The heap memory held, meshes included.
    pub fn memory_bytes(&self) -> usize {
        let lists: usize = self.lists.iter().chain(&self.spare_lists).map(Lists::bytes).sum();
        let scratch = bytes(&self.workers) + self.workers.iter().map(Worker::bytes).sum::<usize>();
        let staged = self.staged.iter().map(Points::bytes).sum::<usize>();
        self.observers.bytes()
            + self.targets.bytes()
            + self.obstacles.bytes()
            + self.dense.bytes()
            + self.thin.bytes()
            + self.few.as_ref().map_or(0, |few| few.bytes())
            + lists
            + scratch
            + staged
    }

    #[inline]
    pub(crate) fn report_at(&self, slot: usize) -> Report<'_> {
        Report::new(self.observers.record(slot, &self.lists), self.time)
    }
}
