//! The enemy pipeline: perception, then movement, then rotation.
//!
//! ```
//! use tickproof_fast::chase::{Agent, Chase};
//! use tickproof_fast::detection::{Sight, Target};
//! use tickproof_fast::{Rules, glam::{Vec3, vec3}};
//!
//! let (guard, player) = (1, 2);
//! let mut world = Chase::new(Rules::Corrected);
//! world.set_agent(guard, Agent::new(Vec3::ZERO).with_sight(Sight::cone(120.0, 15.0)))?;
//! world.set_target(player, Target::new(Vec3::ZERO))?;
//!
//! for _frame in 0..300 {
//!     world.move_targets(&[player], &[vec3(3.0, -8.0, 0.0)])?;
//!     world.step(1.0 / 60.0, &[], &[])?;
//! }
//! let state = world.agent(guard).unwrap();
//! assert_eq!(state.chasing, Some(player));
//! assert!(state.position.distance(vec3(3.0, -8.0, 0.0)) < 1.0);
//! # Ok::<(), tickproof_fast::Error>(())
//! ```

mod state;
mod walkers;

use fearless_simd::dispatch;
use glam::Vec3;
use tickproof_math::real::Real;
use tickproof_math::trig;
pub use tickproof_spec::chase::*;
use tickproof_spec::{Error, Id, Layers, Obstacle, Rules, check};

use self::walkers::Walkers;
use crate::column::first_error;
use crate::column::{Flags, set_or_push};
use crate::detection::{Detection, Forced, Observer, Sight, Target, Verdict};
use crate::facings::Facings;
use crate::lanes::*;
use crate::points::Points;
use crate::rotation::Turning;
use crate::{Backend, Threads};

/// Agents, the targets that they chase, and the obstacles that hide those.
///
/// An agent chases the nearest target that it sees. With `memory` and nothing in sight, it makes
/// for where it last saw one. An agent that is on a layer is a target for the others. Agents do not
/// collide, and an obstacle that one owns is for the game to move.
#[derive(Debug)]
pub struct Chase {
    rules: Rules,
    /// Its observers are the agents: it holds their positions, and its slots are theirs.
    pub(crate) perception: Detection,
    facings: Facings,
    walkers: Walkers,
    chasing: Vec<Option<Id>>,
    /// Those who are targets too.
    hunted: Flags,
    /// What each agent walks toward and turns toward in this step. NaN for nothing.
    destination: Points,
    quarry: Points,
    faces_destinations: bool,
}

impl Chase {
    /// An empty world, on the best backend and the caller's thread.
    pub fn new(rules: Rules) -> Self {
        let (facings, walkers, chasing, destination, quarry) = Default::default();
        // Under either rule set an agent chases only what it sees now.
        let perception = Detection::new(Rules::Corrected);
        Self {
            rules,
            perception,
            facings,
            walkers,
            chasing,
            hunted: Flags::default(),
            destination,
            quarry,
            faces_destinations: false,
        }
    }

    /// Advances every agent. Each listed one heads for its destination, in this step only.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if the slices differ in length, or a destination is out of range, or `dt`
    /// is not from 0 to 60. [`Error::UnknownId`] or [`Error::DuplicateId`] if an id is not an
    /// agent's, or is listed twice.
    ///
    /// # Examples
    ///
    /// A patrol is an order that the game repeats in every step.
    ///
    /// ```
    /// # use tickproof_fast::chase::{Agent, Chase};
    /// # use tickproof_fast::{Rules, glam::{Vec3, vec3}};
    /// let (guard, gate) = (1, vec3(10.0, 0.0, 0.0));
    /// let mut world = Chase::new(Rules::Corrected);
    /// world.set_agent(guard, Agent::new(Vec3::ZERO))?;
    /// for _frame in 0..600 {
    ///     world.step(1.0 / 60.0, &[guard], &[gate])?;
    /// }
    /// assert!(world.agent(guard).unwrap().position.distance(gate) < 1.0);
    /// # Ok::<(), tickproof_fast::Error>(())
    /// ```
    pub fn step(&mut self, dt: f32, ordered: &[Id], destinations: &[Vec3]) -> Result<(), Error> {
        let dt = check::dt(dt)?;
        check::same_length("destinations", ordered.len(), destinations.len())?;
        self.perception.observers.roster.resolve(ordered)?;
        first_error(ordered, destinations, |point| check::point("destination", point))?;

        let level = self.perception.backend.level;
        dispatch!(level, simd => self.face_forward(simd));
        self.show_agents();
        self.perception.pass(dt)?;
        self.choose_quarry();
        self.destination.copy_from(&self.quarry);
        let slots = self.perception.observers.roster.resolve(ordered)?;
        for (place, destination) in destinations.iter().enumerate() {
            let slot = slots.map_or(place, |slots| slots[place] as usize);
            self.destination.set(slot, destination.map(check::flush));
            if self.faces_destinations && self.quarry.get(slot).x.is_nan() {
                self.quarry.set(slot, self.destination.get(slot));
            }
        }
        dispatch!(level, simd => self.walk_and_turn(simd, f64::from(dt)));
        Ok(())
    }

    /// Adds an agent, at rest and having seen nothing, in place of any with its id.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if the id or a field is out of range, or a target or obstacle has the id.
    pub fn set_agent(&mut self, id: Id, agent: Agent) -> Result<(), Error> {
        let Agent { position, yaw, sight, movement, turning, layers, .. } = agent.validated()?;
        let Detection { targets, obstacles, .. } = &self.perception;
        let is_taken = targets.roster.slot(id).is_some() || obstacles.contains(id);
        apart_from_agents(check::id(id)?, is_taken && self.slot(id).is_none())?;
        self.remove_agent(id);
        self.perception.set_observer(id, Observer::new(position).with_sight(sight))?;
        let slot = self.chasing.len();
        self.facings.set(slot, yaw, turning);
        self.walkers.set(slot, self.rules, movement);
        self.walkers.velocity.iter_mut().for_each(|axis| axis.set(slot, 0.0));
        set_or_push(&mut self.chasing, slot, None);
        self.set_layers(id, layers)
    }

    /// Changes the layers on which an agent is a target for the others. On none, it is no target.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownId`] if there is no such agent.
    pub fn set_layers(&mut self, id: Id, layers: Layers) -> Result<(), Error> {
        let slot = self.perception.observers.roster.known_slot(id)?;
        self.hunted.set(slot, layers != Layers::NONE);
        if layers == Layers::NONE {
            self.perception.remove_target(id);
            return Ok(());
        }
        let position = self.perception.observers.position.get(slot);
        self.perception.set_target(id, Target::new(position).with_layers(layers))
    }

    /// Changes what an agent can see. It keeps its pose, its velocity and what it has seen.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownId`] if there is no such agent, and [`Error::Invalid`] if a field is out of
    /// range.
    pub fn set_sight(&mut self, id: Id, sight: Sight) -> Result<(), Error> {
        self.perception.set_sight(id, sight)
    }

    /// Changes how an agent walks, from a stroll to a run say. It keeps its velocity.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownId`] if there is no such agent, and [`Error::Invalid`] if a field is out of
    /// range.
    pub fn set_movement(&mut self, id: Id, movement: Movement) -> Result<(), Error> {
        let slot = self.perception.observers.roster.known_slot(id)?;
        self.walkers.set(slot, self.rules, movement.validated()?);
        Ok(())
    }

    /// Gives an agent a yaw, and a way of turning.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownId`] if there is no such agent, and [`Error::Invalid`] if a value is out of
    /// range.
    pub fn set_facing(&mut self, id: Id, yaw: f32, turning: Turning) -> Result<(), Error> {
        let slot = self.perception.observers.roster.known_slot(id)?;
        self.facings.set(slot, check::signed("yaw", yaw)?, turning.validated()?);
        Ok(())
    }

    /// Makes an agent with no target to face turn toward its order's destination, so that a patrol
    /// looks where it walks. It is off at first, as in the rules.
    pub fn face_destinations(&mut self, on: bool) {
        self.faces_destinations = on;
    }

    /// Builds the hierarchy over the obstacles now, on a loading screen say, and not in the next step.
    pub fn prepare(&mut self) {
        self.perception.prepare();
    }

    /// Puts agents somewhere else, after the game's own physics has had its say for instance.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if the slices differ in length, or a position is out of range.
    /// [`Error::UnknownId`] or [`Error::DuplicateId`] if an id is not an agent's, or is listed
    /// twice.
    pub fn move_agents(&mut self, ids: &[Id], positions: &[Vec3]) -> Result<(), Error> {
        let observers = &mut self.perception.observers;
        self.destination.stage(self.perception.backend, ids, positions)?;
        observers.position.take(&mut self.destination, observers.roster.resolve(ids)?);
        Ok(())
    }

    /// Removes an agent. Any other id is ignored.
    pub fn remove_agent(&mut self, id: Id) {
        let Some(slot) = self.slot(id) else { return };
        self.perception.remove(id);
        self.facings.swap_remove(slot);
        self.walkers.swap_remove(slot);
        self.chasing.swap_remove(slot);
        self.hunted.swap_remove(slot, self.chasing.len());
    }

    /// Adds a target, or changes one. No agent may have its id.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if the id or a field is out of range, or an agent has the id.
    pub fn set_target(&mut self, id: Id, target: Target) -> Result<(), Error> {
        apart_from_agents(id, self.slot(id).is_some())?;
        self.perception.set_target(id, target)
    }

    /// Gives each listed target a position. An agent among them is still seen where it stands.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if the slices differ in length, or a position is out of range.
    /// [`Error::UnknownId`] or [`Error::DuplicateId`] if an id is not a target's, or is listed
    /// twice.
    pub fn move_targets(&mut self, ids: &[Id], positions: &[Vec3]) -> Result<(), Error> {
        self.perception.move_targets(ids, positions)
    }

    /// Adds an obstacle, or changes one. No agent may have its id.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if the id or a field is out of range, or an agent has the id.
    pub fn set_obstacle(&mut self, id: Id, obstacle: Obstacle) -> Result<(), Error> {
        apart_from_agents(id, self.slot(id).is_some())?;
        self.perception.set_obstacle(id, obstacle)
    }

    /// Removes a target and an obstacle. Any other id, an agent's too, is ignored.
    pub fn remove(&mut self, id: Id) {
        if self.slot(id).is_none() {
            self.perception.remove(id);
        }
    }

    /// Where an agent is and what it is doing.
    pub fn agent(&self, id: Id) -> Option<AgentState> {
        self.slot(id).map(|slot| self.state(slot))
    }

    /// Every agent, in the order that a batch is quickest in.
    pub fn agents(&self) -> impl ExactSizeIterator<Item = (Id, AgentState)> {
        self.perception.observer_ids().iter().enumerate().map(|(slot, &id)| (id, self.state(slot)))
    }

    /// What the agents saw at the start of the last step.
    pub fn perception(&self) -> &Detection {
        &self.perception
    }

    /// What a check by this agent of this target would find now.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownId`] if there is no such agent, or no such target.
    pub fn explain(&mut self, agent: Id, target: Id) -> Result<Verdict, Error> {
        let slot = self.perception.observers.roster.known_slot(agent)?;
        let (x, y) = forward(f64::from(self.facings.yaw[slot]));
        let forward = tickproof_math::store_point(glam::DVec3::new(x, y, 0.0));
        self.perception.observers.forward.set(slot, forward);
        let Some(hunted) = self.slot(target).zip(self.perception.targets.roster.slot(target))
        else {
            return self.perception.explain(agent, target);
        };
        // Asking must not change the state's hash.
        let Detection { observers, targets, .. } = &mut self.perception;
        let last_seen = targets.position.get(hunted.1);
        targets.position.set(hunted.1, observers.position.get(hunted.0));
        let verdict = self.perception.explain(agent, target);
        self.perception.targets.position.set(hunted.1, last_seen);
        verdict
    }

    /// Limits each step's perception, as [`Detection::set_budget`] does.
    pub fn set_budget(&mut self, pairs: Option<u32>) {
        self.perception.set_budget(pairs);
    }

    /// Chooses the instruction set.
    pub fn set_backend(&mut self, backend: Backend) {
        self.perception.set_backend(backend);
    }

    /// Chooses where perception runs.
    pub fn set_threads(&mut self, threads: Threads) {
        self.perception.set_threads(threads);
    }

    /// See [`Detection::force_paths`].
    #[doc(hidden)]
    pub fn force_paths(&mut self, forced: Forced) {
        self.perception.force_paths(forced);
    }

    fn slot(&self, id: Id) -> Option<usize> {
        self.perception.observers.roster.slot(id)
    }

    fn state(&self, slot: usize) -> AgentState {
        let mut state = AgentState::default();
        state.position = self.perception.observers.position.get(slot);
        state.velocity =
            Vec3::new(self.walkers.velocity[0][slot], self.walkers.velocity[1][slot], 0.0);
        (state.yaw, state.aligned) = (self.facings.yaw[slot], self.facings.aligned.get(slot));
        state.chasing = self.chasing[slot];
        state
    }

    #[inline(always)]
    fn face_forward<S: Simd>(&mut self, simd: S) {
        for at in vectors(simd, self.chasing.len()) {
            let (x, y) = forward(Doubles::<S>::widen(self.facings.yaw.floats(simd, at)));
            let forward = Triple::<S> { x: x.stored(simd), y: y.stored(simd), z: splat(simd, 0.0) };
            self.perception.observers.forward.put(at, forward);
        }
    }

    /// Puts the agents that are targets where they stand.
    fn show_agents(&mut self) {
        let Detection { observers, targets, .. } = &mut self.perception;
        for slot in self.hunted.iter() {
            if let Some(target) = targets.roster.slot(observers.roster.ids()[slot]) {
                targets.position.set(target, observers.position.get(slot));
            }
        }
    }

    fn choose_quarry(&mut self) {
        self.chasing.fill(None);
        self.quarry.set_len(self.chasing.len());
        self.quarry.columns_mut()[0].fill(f32::NAN);
        let world = &self.perception;
        for slot in world.observers.busy.iter() {
            let (report, eye) =
                (world.report_at(slot), world.observers.position.get(slot).as_dvec3());
            let planar = world.observers.sights[slot].planar;
            let seen = report.seen().iter().filter_map(|&id| {
                let position = world.target_position(id)?;
                let apart = position.as_dvec3() - eye;
                Some((
                    if planar { apart.with_z(0.0) } else { apart }.length_squared(),
                    id,
                    position,
                ))
            });
            // Of equals, `min_by` takes the first, which has the lowest id.
            if let Some((_, id, position)) = seen.min_by(|a, b| a.0.total_cmp(&b.0)) {
                self.chasing[slot] = Some(id);
                self.quarry.set(slot, position);
            } else if let Some(latest) = report.remembered().min_by(|a, b| a.age.total_cmp(&b.age))
            {
                self.quarry.set(slot, latest.position);
            }
        }
    }

    #[inline(always)]
    fn walk_and_turn<S: Simd>(&mut self, simd: S, dt: f64) {
        let positions = &mut self.perception.observers.position;
        for at in vectors(simd, self.chasing.len()) {
            let (position, destination) =
                (positions.load(simd, at), self.destination.load(simd, at));
            positions.put(at, self.walkers.walk(simd, self.rules, dt, at, position, destination));
        }
        self.facings.turn(
            simd,
            self.rules,
            dt,
            #[inline(always)]
            |at| [positions.load(simd, at), self.quarry.load(simd, at)],
        );
    }
}

/// The x and y of the direction that a yaw faces.
#[inline(always)]
fn forward<R: Real>(yaw: R) -> (R, R) {
    let (sin, cos) = trig::sin_cos(yaw);
    (sin, -cos)
}
