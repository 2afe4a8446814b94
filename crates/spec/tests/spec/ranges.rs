//! Each number is accepted up to its bounds, and refused by name one step past them.

use tickproof_spec::chase::{Agent, Movement};
use tickproof_spec::detection::{Area, Observer, Sight, Target};
use tickproof_spec::glam::{Quat, Vec3, vec3};
use tickproof_spec::projectiles::Shot;
use tickproof_spec::rotation::Turning;
use tickproof_spec::spawner::{Pose, Timer};
use tickproof_spec::{Error, Mesh, Obstacle, check};

const COORDINATE: [f32; 2] = [-1e9, 1e9];
const LENGTH: [f32; 2] = [0.0, 1e9];
/// The least number that is not flushed to zero.
const TINY: f32 = 1.0 / (1u64 << 60) as f32;

#[track_caller]
fn bounded<T>(field: &str, [low, high]: [f32; 2], build: impl Fn(f32) -> Result<T, Error>) {
    let refused = |value| build(value).err().map(|error| error.field());
    assert_eq!([low, high].map(refused), [None; 2], "{field}");
    let below = if low == 0.0 { -TINY } else { low.next_down() };
    let bad = [below, high.next_up(), f32::NAN, f32::INFINITY, f32::NEG_INFINITY];
    assert_eq!(bad.map(refused), [Some(field); 5]);
}

/// The same, for each coordinate of a vector.
#[track_caller]
fn vector<T>(field: &str, bounds: [f32; 2], build: impl Fn(Vec3) -> Result<T, Error>) {
    for with in [Vec3::with_x, Vec3::with_y, Vec3::with_z] {
        bounded(field, bounds, |value| build(with(Vec3::ONE, value)));
    }
}

#[test]
fn observers_and_targets() {
    let sight = Sight::default;
    bounded("fov", [TINY, 360.0], |v| sight().with_fov(v).validated());
    bounded("range", LENGTH, |v| Sight::cone(90.0, v).validated());
    bounded("lose_range", LENGTH, |v| sight().with_lose_range(v).validated());
    bounded("close_radius", LENGTH, |v| sight().with_close_radius(v).validated());
    bounded("memory", LENGTH, |v| sight().with_memory(v).validated());
    bounded("threshold", [0.0, 1.0], |v| sight().with_threshold(v).validated());
    bounded("interval", [0.001, 1e9], |v| sight().with_interval(v).validated());
    vector("offset", COORDINATE, |v| sight().with_offset(v).validated());
    vector("half_extents", LENGTH, |v| {
        sight().with_area(Area::Box { half_extents: v }).validated()
    });
    vector("position", COORDINATE, |v| Observer::new(v).validated());
    vector("forward", COORDINATE, |v| Observer::new(Vec3::ZERO).with_forward(v).validated());
    vector("position", COORDINATE, |v| Target::new(v).validated());
    vector("samples", COORDINATE, |v| Target::new(Vec3::ZERO).with_samples(vec![v]).validated());
}

#[test]
fn obstacles() {
    let zero = Vec3::ZERO;
    vector("center", COORDINATE, |v| Obstacle::cuboid(v, zero).validated());
    vector("half_extents", LENGTH, |v| Obstacle::cuboid(zero, v).validated());
    let turned = |rotation| Obstacle::turned_cuboid(zero, zero, rotation).validated();
    vector("rotation", COORDINATE, |v| turned(Quat::from_vec4(v.extend(0.0))));
    bounded("rotation", COORDINATE, |w| turned(Quat::from_xyzw(0.0, 0.0, 0.0, w)));
    vector("center", COORDINATE, |v| Obstacle::sphere(v, 1.0).validated());
    bounded("radius", LENGTH, |v| Obstacle::sphere(zero, v).validated());
    vector("a", COORDINATE, |v| Obstacle::capsule(v, zero, 1.0).validated());
    vector("b", COORDINATE, |v| Obstacle::capsule(zero, v, 1.0).validated());
    bounded("radius", LENGTH, |v| Obstacle::capsule(zero, zero, v).validated());
    vector("vertices", COORDINATE, |v| Mesh::new(vec![v], vec![]));
}

#[test]
fn agents() {
    let (turning, movement, agent) =
        (Turning::default(), Movement::default(), || Agent::new(Vec3::ZERO));
    bounded("speed", [0.1, 1e9], |v| turning.with_speed(v).validated());
    bounded("turn_rate", [TINY, 1e9], |v| turning.with_turn_rate(v).validated());
    bounded("aligned_within", LENGTH, |v| turning.with_aligned_within(v).validated());
    bounded("move_speed", LENGTH, |v| movement.with_move_speed(v).validated());
    bounded("stop_radius", LENGTH, |v| movement.with_stop_radius(v).validated());
    bounded("smoothing", [0.01, 1.0], |v| {
        agent().with_movement(movement.with_smoothing(v)).validated()
    });
    bounded("turn_speed", [0.1, 1e9], |v| agent().with_turning(turning.with_speed(v)).validated());
    bounded("range", LENGTH, |v| agent().with_sight(Sight::cone(90.0, v)).validated());
    bounded("yaw", COORDINATE, |v| agent().with_yaw(v).validated());
    vector("position", COORDINATE, |v| Agent::new(v).validated());
}

#[test]
fn shots_and_timers() {
    vector("position", COORDINATE, |v| Shot::new(v, Vec3::X, 1.0, 1.0).validated());
    vector("direction", COORDINATE, |v| Shot::new(Vec3::ZERO, v, 1.0, 1.0).validated());
    bounded("speed", LENGTH, |v| Shot::new(Vec3::ZERO, Vec3::X, v, 1.0).validated());
    bounded("range", LENGTH, |v| Shot::new(Vec3::ZERO, Vec3::X, 1.0, v).validated());
    bounded("delay", LENGTH, |v| Timer::new(v, 1.0).validated());
    bounded("interval", [0.001, 1e9], |v| Timer::new(1.0, v).validated());
    vector("position", COORDINATE, |v| Pose::new(v).validated());
    bounded("dt", [0.0, 60.0], check::dt);
}

#[test]
fn tiny_numbers_become_positive_zero() {
    let stored = Target::new(vec3(-0.0, -TINY.next_down(), -TINY)).validated().unwrap().position;
    assert_eq!(stored.to_array().map(f32::to_bits), [0, 0, (-TINY).to_bits()]);
}

#[test]
fn refusals_say_what_is_wrong() {
    fn message<T>(result: Result<T, Error>) -> String {
        result.err().expect("a refusal").to_string()
    }
    let looking = |forward| Observer::new(Vec3::ZERO).with_forward(forward);
    let planar = Sight::default().with_planar(true);
    let samples = |count| Target::new(Vec3::ZERO).with_samples(vec![Vec3::ZERO; count]).validated();
    let unturned = Pose::new(Vec3::ZERO).with_rotation(Quat::from_array([0.0; 4]));
    let found = [
        message(check::dt(61.0)),
        message(check::dt(f32::NAN)),
        message(Sight::cone(0.0, 1.0).validated()),
        message(Sight::cone(90.0, -1.0).validated()),
        message(looking(Vec3::X * 1e-30).validated()),
        message(looking(Vec3::Z).with_sight(planar.clone()).validated()),
        message(unturned.validated()),
        message(samples(33)),
        message(Mesh::new(vec![Vec3::ZERO; 3], vec![[0, 1, 2], [0, 3, 1]])),
        message(check::id(1 << 31)),
    ];
    let expected = [
        "`dt` must be from 0 to 60, but is 61",
        "`dt` must be a finite number, but is NaN",
        "`fov` must be above 0 and at most 360, but is 0",
        "`range` must be from 0 to 1e9, but is -1",
        "`forward` must not be zero",
        "`forward` must not be vertical for a planar observer",
        "`rotation` must not be zero",
        "`samples` has 33 points; the limit is 32",
        "`indices` has 3 at place 4, but there are 3 vertices",
        "`id` must be at most 2147483647, but is 2147483648",
    ];
    assert_eq!(found, expected);
    assert!(samples(32).is_ok() && check::id((1 << 31) - 1).is_ok());
    assert!(looking(Vec3::Z).validated().is_ok());
    assert!(looking(vec3(1.0, 0.0, 9.0)).with_sight(planar).validated().is_ok());
}
