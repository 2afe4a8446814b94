//! Histories for the four mechanics that happen in space.

use glam::Vec3;
use tickproof_math::trig;
use tickproof_spec::limits::MAX_MAGNITUDE;

use super::geometry::{any_line, facing, nonzero, settle};
use super::scene::{Changes, Scene};
use super::stage::batch;
use crate::Feature;
use crate::case::detection::{Observer, Pair};
use crate::case::rotation::Steering;
use crate::case::{chase, detection, projectiles, rotation};

impl Scene<'_, '_> {
    pub(super) fn detection(mut self) -> detection::Script {
        let (Changes { observers, targets, obstacles, .. }, count) = self.populate(1..=7);
        let setup = detection::Setup { observers, targets, obstacles, budget: self.budget() };
        let step = |index| {
            let Changes { remove, observers, targets, obstacles } =
                self.evolve(if index == 0 { 8 } else { 1 });
            let dt = self.stage.dt(self.choices, 0.25);
            let explain = self.option(Feature::Explain, Vec::new(), Self::questions);
            detection::Step { remove, observers, targets, obstacles, dt, explain }
        };
        detection::Script { setup, steps: (0..count).map(step).collect() }
    }

    fn budget(&mut self) -> Option<u32> {
        let pairs = self.world.observers.len() * self.world.targets.len();
        self.features.contains(Feature::Budget).then(|| self.choices.below(pairs as u32 + 2))
    }

    fn questions(&mut self) -> Vec<Pair> {
        let observers: Vec<_> = self.world.observers.keys().copied().collect();
        let targets: Vec<_> = self.world.targets.keys().copied().collect();
        let mut pairs = Vec::new();
        for _ in 0..self.choices.count(1..=8) {
            let asked =
                self.choices.pick_if_any(&observers).zip(self.choices.pick_if_any(&targets));
            let pair = asked.map(|(observer, target)| Pair { observer, target });
            pairs.extend(pair.filter(|pair| !pairs.contains(pair)));
        }
        pairs
    }

    pub(super) fn rotation(mut self) -> rotation::Script {
        let count = self.stage.crowd(self.choices, 1..=4);
        let mut agents: Vec<rotation::Agent> = (0..count).map(|_| self.turner()).collect();
        if self.choices.one_in(2) {
            agents.sort_by_key(|agent| agent.id);
        }
        // Each aim is drawn against the last. The edge of a full cone is then a half turn away.
        let mut eyes: Vec<(Observer, Vec3)> = Vec::new();
        for agent in &agents {
            let mut eye = Observer::new(agent.id, self.stage.place(self.choices, &self.world));
            (eye.forward, eye.fov, eye.range) =
                (nonzero(facing(agent.yaw.into())), 360.0, self.length(12.0));
            let target = self.stage.place_for(self.choices, &eye, &self.world);
            eyes.push((eye, target));
        }
        let (count, pace) = (self.choices.count(1..=12), self.pace());
        let step = |_| {
            let aims =
                eyes.iter().map(|(eye, target)| rotation::Aim::new(eye.id, eye.position, *target));
            let aims = batch(self.choices, aims.collect());
            for (eye, target) in &mut eyes {
                if self.choices.one_in(2) {
                    eye.forward =
                        nonzero((target.as_dvec3() - eye.position.as_dvec3()).with_z(0.0));
                    eye.position = self.stage.place(self.choices, &self.world);
                    *target = self.stage.place_for(self.choices, eye, &self.world);
                }
            }
            rotation::Step { dt: self.frame(pace), aims }
        };
        rotation::Script {
            setup: rotation::Setup { agents },
            steps: (0..count).map(step).collect(),
        }
    }

    fn turner(&mut self) -> rotation::Agent {
        // Only a slow agent turns by degrees under the classic rules.
        let usual = self.choices.pick(&[8.0, 0.3]);
        rotation::Agent {
            id: self.ids.fresh(),
            yaw: self.stage.yaw(self.choices),
            speed: self.stage.at_least(self.choices, usual, 0.1),
            smooth: !self.choices.one_in(5),
            steering: Steering {
                turn_rate: self
                    .option(Feature::TurnRate, 0.0, |it| it.stage.at_least(it.choices, 9.0, 1e-6)),
                aligned_within: self
                    .option(Feature::Aligned, -1.0, |it| it.stage.at_least(it.choices, 0.5, 0.0)),
            },
        }
    }

    fn pace(&mut self) -> f32 {
        self.choices.pick(&[0.1, 1.0 / 60.0, 1.0 / 30.0, 0.02, 0.25])
    }

    /// The length of a step: the game's own, or an uneven one.
    fn frame(&mut self, pace: f32) -> f32 {
        if self.choices.one_in(2) { self.stage.dt(self.choices, pace) } else { pace }
    }

    pub(super) fn chase(mut self) -> chase::Script {
        self.fixed_observers = true;
        let (Changes { observers, targets, obstacles, .. }, count) = self.populate(3..=24);
        let agents = observers.iter().map(|observer| self.chaser(observer)).collect();
        let setup = chase::Setup { agents, targets, obstacles, budget: self.budget() };
        let (pace, bossy) = (self.pace().max(0.05), self.choices.pick(&[8, 3, 2]));
        let step = |_| {
            let Changes { remove, targets, obstacles, .. } = self.evolve(2);
            let ordered =
                if self.choices.one_in(bossy) { observers.iter().collect() } else { Vec::new() };
            let order = |eye: &Observer| {
                let eye = Observer { range: self.length(4.0), ..eye.clone() };
                chase::Order::new(eye.id, self.stage.place_for(self.choices, &eye, &self.world))
            };
            let orders = ordered.into_iter().map(order).collect();
            let orders = batch(self.choices, orders);
            chase::Step { remove, targets, obstacles, orders, dt: self.frame(pace) }
        };
        chase::Script { setup, steps: (0..count).map(step).collect() }
    }

    fn chaser(&mut self, observer: &Observer) -> chase::Agent {
        let Observer { id, position, forward, fov, range, perception, .. } = *observer;
        let rotation::Agent { yaw, speed: turn_speed, smooth, steering, .. } = self.turner();
        let heading = trig::atan2(f64::from(forward.x), f64::from(-forward.y)) as f32;
        let yaw = if heading.is_nan() || self.choices.one_in(6) { yaw } else { heading };
        let (move_speed, stop_radius) = (self.length(5.0), self.length(2.0));
        let smoothing = self.stage.amount(self.choices, 0.4, 0.01..=1.0);
        let smoothing = self.choices.pick(&[smoothing, smoothing, 0.05, 1.0]);
        chase::Agent {
            id,
            position,
            yaw,
            fov,
            range,
            turn_speed,
            smooth,
            move_speed,
            stop_radius,
            smoothing,
            perception,
            steering,
        }
    }

    /// The scene's observers are the guns, and its targets the marks that they shoot at.
    pub(super) fn projectiles(mut self) -> projectiles::Script {
        self.fixed_observers = true;
        self.features.remove(Feature::Layers);
        let (Changes { obstacles, .. }, count) = self.populate(2..=12);
        let capacity =
            if self.choices.one_in(2) { self.stage.crowd(self.choices, 1..=3) as u32 } else { 300 };
        let (pace, volley) = (self.pace(), self.stage.crowd(self.choices, 1..=3));
        let step = |index| {
            let Changes { remove, obstacles, .. } = self.evolve(2);
            let shots =
                if index == 0 { volley } else { self.choices.count(0..=volley.clamp(1, 9)) };
            let fire = (0..shots).map(|_| self.shot(pace)).collect();
            projectiles::Step { remove, obstacles, fire, dt: self.frame(pace) }
        };
        let steps = (0..count).map(step).collect();
        projectiles::Script { setup: projectiles::Setup { capacity, obstacles }, steps }
    }

    fn shot(&mut self, pace: f32) -> projectiles::Shot {
        let [from, to] = any_line(self.choices, &self.world).unwrap_or_else(|| {
            [(); 2].map(|()| self.stage.place(self.choices, &self.world).as_dvec3())
        });
        let distance = (from.distance(to) as f32).min(MAX_MAGNITUDE);
        let unit = self.choices.one_in(2).then(|| (to - from).normalize_or_zero());
        // A wild stage often gives these as they are, so steps and paths end on the mark.
        let [steps, paths] =
            [self.choices.pick(&[2.0, 1.0, 4.0, 0.5]), self.choices.pick(&[1.0, 2.0, 0.5])];
        let speed =
            self.stage.at_least(self.choices, (distance / steps / pace).min(MAX_MAGNITUDE), 0.0);
        let range = self.stage.at_least(self.choices, distance * paths, 0.0);
        projectiles::Shot::new(
            self.ids.fresh(),
            settle(from),
            nonzero(unit.unwrap_or(to - from)),
            speed,
            range,
        )
    }
}
