//! Agents that walk a scene.

use std::f32::consts::{FRAC_PI_2, PI};
use std::ops::Range;
use std::sync::Arc;

use fastrand::Rng;
use glam::{Vec2, Vec3};
use tickproof_math::trig::wrap;
use tickproof_spec::Id;

use super::ground::{Ground, Surface};
use super::{between, sin_cos};

/// How far above the floor an observer's eye is, in metres.
pub const EYE_HEIGHT: f32 = 1.7;

/// How far above the floor a target is, in metres.
pub const TARGET_HEIGHT: f32 = 1.2;

/// The time that one [`Crowd::step`] stands for.
pub const FRAME_SECONDS: f32 = 1.0 / 60.0;

/// The most observers in a crowd, and the most targets.
pub const MAX_AGENTS: usize = 4_000_000;

/// Metres walked, and the most radians wandered, in a frame.
const PACE: f32 = 0.05;
const JITTER: f32 = 0.03;

/// The way is checked once for a stride of up to this many frames, which keeps a million quick.
const STRIDE_FRAMES: u8 = 10;

/// Observers and targets, each at its own place.
#[derive(Clone, Debug)]
pub struct Crowd {
    ground: Arc<Ground>,
    observers: Agents,
    targets: Agents,
}

impl Crowd {
    pub(super) fn new(ground: Arc<Ground>, observers: usize, targets: usize, seed: u64) -> Self {
        assert!(observers.max(targets) <= MAX_AGENTS, "a crowd has at most {MAX_AGENTS} of a kind");
        let (split, end) = (observers as Id, (observers + targets) as Id);
        let mut random = Rng::with_seed(seed);
        let observers = Agents::new(&ground, 0..split, EYE_HEIGHT, random.fork());
        let targets = Agents::new(&ground, split..end, TARGET_HEIGHT, random.fork());
        Self { ground, observers, targets }
    }

    /// The observers. Their positions are their eyes.
    pub fn observers(&self) -> &Agents {
        &self.observers
    }

    /// The targets.
    pub fn targets(&self) -> &Agents {
        &self.targets
    }

    /// Walks everyone for one frame: 0.05 m along the floor, or a turn for those who are blocked.
    pub fn step(&mut self) {
        self.observers.step(&self.ground);
        self.targets.step(&self.ground);
    }
}

/// One side of a crowd, as the slices that an engine takes. Ids say nothing about place.
#[derive(Clone, Debug)]
pub struct Agents {
    ids: Vec<Id>,
    positions: Vec<Vec3>,
    forwards: Vec<Vec3>,
    walkers: Vec<Walker>,
    height: f32,
    random: Rng,
}

#[derive(Clone, Debug)]
struct Walker {
    feet: Vec3,
    yaw: f32,
    /// Where this stride ends, and in how many frames.
    goal: Vec3,
    frames_left: u8,
}

impl Agents {
    fn new(ground: &Ground, ids: Range<Id>, height: f32, mut random: Rng) -> Self {
        let mut column = Vec::new();
        let place = |_| {
            let (feet, yaw) =
                (ground.spot(&mut random, &mut column), between(&mut random, -PI, PI));
            Walker { feet, yaw, goal: feet, frames_left: 0 }
        };
        let walkers: Vec<Walker> = ids.clone().map(place).collect();
        let positions = walkers.iter().map(|walker| walker.feet + Vec3::Z * height).collect();
        let forwards = walkers.iter().map(|walker| walker.heading().extend(0.0)).collect();
        Self { ids: ids.collect(), positions, forwards, walkers, height, random }
    }

    /// Their ids, rising.
    pub fn ids(&self) -> &[Id] {
        &self.ids
    }

    /// Where each is in this frame.
    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// Where each faces in this frame: level, and of unit length.
    pub fn forwards(&self) -> &[Vec3] {
        &self.forwards
    }

    fn step(&mut self, ground: &Ground) {
        let mut column = Vec::new();
        let poses = self.positions.iter_mut().zip(&mut self.forwards);
        for (walker, (position, forward)) in self.walkers.iter_mut().zip(poses) {
            walker.step(ground, &mut self.random, &mut column);
            *position = walker.feet + Vec3::Z * self.height;
            *forward = walker.heading().extend(0.0);
        }
    }
}

impl Walker {
    fn heading(&self) -> Vec2 {
        let (sin, cos) = sin_cos(self.yaw);
        Vec2::new(sin, -cos)
    }

    fn turn(&mut self, angle: f32) {
        self.yaw = wrap(f64::from(self.yaw + angle)) as f32;
    }

    fn step(&mut self, ground: &Ground, random: &mut Rng, column: &mut Vec<Surface>) {
        self.turn(between(random, -JITTER, JITTER));
        if self.frames_left == 0 {
            let frames = random.u8(STRIDE_FRAMES / 2..=STRIDE_FRAMES);
            match ground.stride(self.feet, self.heading(), PACE * f32::from(frames), column) {
                Some(goal) => (self.goal, self.frames_left) = (goal, frames),
                None => {
                    self.turn(between(random, FRAC_PI_2, 3.0 * FRAC_PI_2));
                    return;
                }
            }
        }
        self.feet += (self.goal - self.feet) / f32::from(self.frames_left);
        self.frames_left -= 1;
    }
}
