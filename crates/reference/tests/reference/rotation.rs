//! Rotation: examples, the formula on the platform's functions, and its laws.

use std::f64::consts::{PI, TAU};

use proptest::prelude::*;
use tickproof_reference::Rules;
use tickproof_reference::glam::{Vec3, vec3};
use tickproof_reference::rotation::{Rotation, Turning};

use crate::support::{BOTH_RULES, any_rules, assert_near, seeded};

const HALF_TURN: f32 = std::f32::consts::PI;

fn agent(rules: Rules, yaw: f32, turning: Turning) -> Rotation {
    let mut world = Rotation::new(rules);
    world.set_agent(1, yaw, turning).unwrap();
    world
}

/// Turns agent 1, standing at the origin, and gives its yaw.
fn turn(world: &mut Rotation, dt: f32, target: Vec3) -> f32 {
    world.step(dt, &[1], &[Vec3::ZERO], &[target]).unwrap();
    world.yaw(1).unwrap()
}

fn facing(yaw: f32) -> Vec3 {
    vec3(yaw.sin(), -yaw.cos(), 0.0)
}

/// From one direction to another, the short way.
fn between(from: impl Into<f64>, to: impl Into<f64>) -> f64 {
    (to.into() - from.into() + PI).rem_euclid(TAU) - PI
}

fn at_speed(speed: f32) -> Turning {
    Turning::default().with_speed(speed)
}

#[test]
fn the_worked_example() {
    for (rules, degrees) in [(Rules::Classic, -170.0), (Rules::Corrected, -178.9866)] {
        let world = &mut agent(rules, 170f32.to_radians(), Turning::default());
        assert_near(turn(world, 0.1, facing(-170f32.to_radians())).to_degrees(), degrees, 1e-3);
    }
}

#[test]
fn a_half_turn_goes_counter_clockwise() {
    // From 0 to just short of −π, inside and outside the band; and from −π/2 to just past +π/2.
    let turns = [
        (0.0, vec3(0.0, 1.0, 0.0), 90.0),
        (0.0, vec3(-9e-6, 1.0, 0.0), 90.0),
        (0.0, vec3(-1.1e-5, 1.0, 0.0), -90.0),
        (-HALF_TURN / 2.0, vec3(1.0, 9e-6, 0.0), 0.0),
        (HALF_TURN / 2.0, vec3(-1.0, 0.0, 0.0), 180.0),
    ];
    for (yaw, target, degrees) in turns {
        let yaw = turn(&mut agent(Rules::Classic, yaw, at_speed(0.5)), 1.0 / 60.0, target);
        assert_near(between(yaw, f64::to_radians(degrees)), 0.0, 1e-4);
    }
}

#[test]
fn a_yaw_is_wrapped_only_when_it_is_beyond_a_half_turn() {
    let stored = |yaw| agent(Rules::Corrected, yaw, Turning::default()).yaw(1).unwrap();
    let inside = -HALF_TURN.next_down();
    assert_eq!(
        [1.0, inside, HALF_TURN, -HALF_TURN].map(stored),
        [1.0, inside, HALF_TURN, HALF_TURN]
    );
    assert_near(stored(7.0), 7.0 - TAU, 1e-7);
    assert_near(stored(-1e6), 0.357_564_17, 1e-7);
}

#[test]
fn with_no_direction_the_yaw_is_kept_to_the_bit() {
    let turning = Turning::default().with_smooth(false).with_aligned_within(9.0);
    for target in [Vec3::ZERO, Vec3::Z, Vec3::NAN, vec3(f32::INFINITY, 1.0, 0.0), Vec3::X * 1e-30] {
        let world = &mut agent(Rules::Corrected, 0.3, turning);
        assert_eq!((turn(world, 1.0, target), world.is_aligned(1)), (0.3, false), "{target}");
    }
}

#[test]
fn aims_go_by_id_and_last_one_step() {
    let snap = Turning::default().with_smooth(false).with_aligned_within(0.0);
    let mut world = agent(Rules::Corrected, 0.3, snap);
    world.set_agent(2, 0.0, snap).unwrap();
    world.set_agent(3, 0.0, snap).unwrap();
    world.step(0.0, &[3, 2], &[Vec3::X, Vec3::ZERO], &[Vec3::ZERO, Vec3::X]).unwrap();
    let quarter = HALF_TURN / 2.0;
    assert_eq!([1, 2, 3].map(|id| world.yaw(id)), [0.3, quarter, -quarter].map(Some));
    assert_eq!([1, 2, 3, 4].map(|id| world.is_aligned(id)), [false, true, true, false]);

    world.remove(3);
    world.step(1.0, &[], &[], &[]).unwrap();
    assert_eq!((world.yaw(2), world.is_aligned(2), world.yaw(3)), (Some(quarter), false, None));
}

#[test]
fn a_constant_rate_stops_on_the_target_and_is_aligned_near_it() {
    let turning =
        Turning::default().with_smooth(false).with_turn_rate(2.0).with_aligned_within(0.1);
    for (rules, sign) in BOTH_RULES.into_iter().zip([1.0, -1.0]) {
        let world = &mut agent(rules, 0.0, turning);
        let steps =
            [(); 4].map(|()| (turn(world, 0.25, Vec3::X * sign) * sign, world.is_aligned(1)));
        assert_eq!(steps, [(0.5, false), (1.0, false), (1.5, true), (HALF_TURN / 2.0, true)]);
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn a_step_is_within_2e_6_of_the_formula_and_never_overshoots(
        rules in any_rules(),
        yaw in -3.2f32..3.2,
        position in [-50f32..50.0, -50f32..50.0, -50f32..50.0],
        target in [-50f32..50.0, -50f32..50.0, -50f32..50.0],
        speed in prop_oneof![0.1f32..1.0, 0.1f32..100.0],
        dt in prop_oneof![0f32..0.05, 0f32..60.0],
        smooth in prop::bool::weighted(0.9),
    ) {
        let mut world = agent(rules, yaw, at_speed(speed).with_smooth(smooth));
        world.step(dt, &[1], &[position.into()], &[target.into()]).unwrap();
        let after = world.yaw(1).unwrap();

        let d = Vec3::from(target).as_dvec3() - Vec3::from(position).as_dvec3();
        let (fx, fy) = (f64::from(yaw).sin(), -f64::from(yaw).cos());
        let angle = (fx * d.y - fy * d.x).atan2(fx * d.x + fy * d.y);
        prop_assume!(angle.abs() < PI - 1e-4);
        let share = match (smooth, rules, f64::from(speed) * f64::from(dt)) {
            (false, ..) => 1.0,
            (true, Rules::Classic, scaled) => (scaled * 60.0).min(1.0),
            (true, Rules::Corrected, scaled) => 1.0 - (-scaled).exp(),
        };
        let turned = between(yaw, after);
        prop_assert!(after.abs() <= HALF_TURN && (turned - angle * share).abs() <= 2e-6);
        prop_assert!((-1e-6..=angle.abs() + 1e-6).contains(&(turned * angle.signum())));
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn corrected_turns_the_same_at_30_60_and_240_hz(
        yaw in -3f32..3.0,
        angle in -3f32..3.0,
        speed in 0.1f32..20.0,
    ) {
        let [slow, medium, fast] = [30u8, 60, 240].map(|hz| {
            let world = &mut agent(Rules::Corrected, yaw, at_speed(speed));
            (0..hz / 5).fold(yaw, |_, _| turn(world, 1.0 / f32::from(hz), facing(yaw + angle)))
        });
        prop_assert!(between(slow, medium).abs() < 1e-5 && between(slow, fast).abs() < 1e-5);
    }
}
