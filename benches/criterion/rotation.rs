use std::cell::LazyCell;
use std::f32::consts::{PI, TAU};

use criterion::{BenchmarkId, Criterion, Throughput};
use glam::Vec3;
use tickproof_fast::rotation::{Rotation, Turning};
use tickproof_fast::{Id, Rules};

use crate::{DT, SIZES};

/// Agents whose targets swap in every step so that they never settle.
struct Turrets {
    ids: Vec<Id>,
    points: [Vec<Vec3>; 2],
    speeds: Vec<f32>,
    has_one_speed: bool,
    yaws: Vec<f32>,
    fast: Rotation,
}

impl Turrets {
    fn new(count: usize, spread: f32) -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        let mut points =
            || (0..count).map(|_| Vec3::new(random.f32(), random.f32(), 0.0) * 400.0).collect();
        let points = [points(), points()];
        let speeds: Vec<f32> = (0..count).map(|_| 8.0 + spread * (random.f32() - 0.5)).collect();
        let (ids, mut fast) = ((0..count as Id).collect(), Rotation::new(Rules::Corrected));
        for (&speed, id) in speeds.iter().zip(0..) {
            fast.set_agent(id, 0.0, Turning::default().with_speed(speed)).unwrap();
        }
        let mut turrets = Self {
            ids,
            points,
            speeds,
            has_one_speed: spread == 0.0,
            yaws: vec![0.0; count],
            fast,
        };
        turrets.step_fast();
        turrets.points.swap(0, 1);
        turrets.step_std();
        // Plain f32 may take a near half turn the other way.
        let differing =
            turrets.yaws.iter().zip(turrets.fast.yaws()).filter(|(a, b)| (*a - *b).abs() > 1e-5);
        assert!(differing.count() <= count / 50_000, "the scalar loop gives other yaws");
        turrets
    }

    fn step_fast(&mut self) {
        self.fast.step(DT, &self.ids, &self.points[0], &self.points[1]).unwrap();
        self.points.swap(0, 1);
    }

    /// The least that a scalar loop must do: one `atan2` for each agent, and one `exp` for each speed.
    fn step_std(&mut self) {
        let share = |speed: f32| 1.0 - (-speed * DT).exp();
        let shared = self.has_one_speed.then(|| share(self.speeds[0]));
        let aims = self.points[0].iter().zip(&self.points[1]);
        for ((yaw, speed), (position, target)) in self.yaws.iter_mut().zip(&self.speeds).zip(aims) {
            let wrap =
                |angle: f32| angle - TAU * f32::from(i8::from(angle > PI) - i8::from(angle < -PI));
            let angle = wrap((target.x - position.x).atan2(position.y - target.y) - *yaw);
            *yaw = wrap(*yaw + angle * shared.unwrap_or_else(|| share(*speed)));
        }
        self.points.swap(0, 1);
    }
}

pub(crate) fn bench(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("rotation");
    for (name, spread, count) in [
        ("one speed", 0.0, SIZES[0]),
        ("one speed", 0.0, SIZES[1]),
        ("mixed speeds", 10.0, SIZES[0]),
    ] {
        let mut turrets = LazyCell::new(|| Turrets::new(count, spread));
        group.throughput(Throughput::Elements(count as u64));
        group.bench_function(BenchmarkId::new(format!("{name}/fast"), count), |bencher| {
            let turrets = &mut *turrets;
            bencher.iter(|| turrets.step_fast());
        });
        if count == SIZES[0] {
            group.bench_function(BenchmarkId::new(format!("{name}/std atan2"), count), |bencher| {
                let turrets = &mut *turrets;
                bencher.iter(|| turrets.step_std());
            });
        }
    }
}
