//! The chase pipeline, by example.

use std::f64::consts::FRAC_PI_4;

use tickproof_reference::chase::{Agent, AgentState, Chase, Movement};
use tickproof_reference::detection::{Sight, Target};
use tickproof_reference::glam::{Vec3, vec3};
use tickproof_reference::rotation::Turning;
use tickproof_reference::{Id, Rules};

use crate::support::{BOTH_RULES, ahead, assert_near, wall};

/// Agent 1, and targets numbered from 2.
fn scene(rules: Rules, agent: Agent, targets: &[Vec3]) -> Chase {
    let mut world = Chase::new(rules);
    world.set_agent(1, agent).unwrap();
    (2..).zip(targets).for_each(|(id, &at)| world.set_target(id, Target::new(at)).unwrap());
    world
}

/// An agent at the origin that reaches its speed, and faces its aim, at once.
fn nimble(move_speed: f32) -> Agent {
    let movement = Movement::default().with_move_speed(move_speed).with_smoothing(1.0);
    Agent::new(Vec3::ZERO)
        .with_movement(movement)
        .with_turning(Turning::default().with_smooth(false))
}

fn step(world: &mut Chase, dt: f32, order: Option<Vec3>) -> AgentState {
    world.step(dt, order.map(|_| 1).as_slice(), order.as_slice()).unwrap();
    world.agent(1).unwrap()
}

#[test]
fn the_worked_example() {
    for (rules, blend, yaw) in
        [(Rules::Classic, 0.2, 0.6435), (Rules::Corrected, 0.737_856, 0.3544)]
    {
        let world = &mut scene(rules, Agent::new(Vec3::ZERO), &[vec3(3.0, -4.0, 0.0)]);
        let state = step(world, 0.1, None);
        let velocity = vec3(1.8, -2.4, 0.0) * blend;
        assert!(state.velocity.abs_diff_eq(velocity, 1e-6), "{state:?}");
        assert!(state.position.abs_diff_eq(velocity * 0.1, 1e-6), "{state:?}");
        assert_near(state.yaw, yaw, 1e-4);
        assert_eq!(world.perception().report(1).unwrap().seen, [2]);
    }
}

#[test]
fn it_perceives_then_moves_then_turns() {
    let world = &mut scene(Rules::Corrected, nimble(16.0), &[ahead(2.0)]);
    let state = step(world, 0.125, Some(vec3(10.0, 0.0, 7.0)));
    assert_eq!((state.position, state.chasing), (vec3(2.0, 0.0, 0.0), Some(2)));
    assert_near(state.yaw, -FRAC_PI_4, 1e-6);

    let world = &mut scene(Rules::Corrected, nimble(3.0), &[ahead(13.0)]);
    assert_eq!([(); 2].map(|()| step(world, 1.0, Some(ahead(9.0))).chasing), [None, Some(2)]);
}

#[test]
fn it_chases_the_nearest_that_it_sees() {
    let chosen = |agent: Agent, targets: &[[f32; 3]]| -> Option<Id> {
        let offset = vec3(20.0, 30.0, 40.0);
        let mut agent = agent;
        agent.position = offset;
        let targets: Vec<_> = targets.iter().map(|&at| Vec3::from(at) + offset).collect();
        step(&mut scene(Rules::Classic, agent, &targets), 0.0, None).chasing
    };
    let high_and_low = [[0.0, -4.0, 3.5], [0.0, -5.0, 0.0], [0.0, 1.0, 0.0]];
    assert_eq!(chosen(nimble(0.0), &high_and_low), Some(3));
    let planar = nimble(0.0).with_sight(Sight::default().with_planar(true));
    assert_eq!(chosen(planar, &high_and_low), Some(2));
    assert_eq!(
        chosen(nimble(0.0), &[[0.0, -9.0, 0.0], [3.0, -4.0, 0.0], [0.0, -5.0, 0.0]]),
        Some(3)
    );
    assert_eq!(chosen(nimble(0.0).with_yaw(1.5), &[[-3.0, 0.0, 0.0], [8.0, 0.0, 0.0]]), Some(3));
}

#[test]
fn it_stops_dead_when_it_sees_no_one_under_either_rules() {
    for rules in BOTH_RULES {
        let world = &mut scene(rules, Agent::new(Vec3::ZERO), &[ahead(8.0)]);
        let position = step(world, 0.1, None).position;
        world.set_target(2, Target::new(ahead(30.0))).unwrap();
        let state = step(world, 0.1, None);
        assert_eq!((state.position, state.velocity, state.chasing), (position, Vec3::ZERO, None));

        world.set_target(2, Target::new(ahead(8.0))).unwrap();
        world.set_obstacle(9, wall(4.0)).unwrap();
        assert_eq!(step(world, 0.1, None).chasing, None);
        world.remove(9);
        assert_eq!(step(world, 0.1, None).chasing, Some(2));
    }
}

#[test]
fn it_coasts_once_it_is_at_the_stop_radius() {
    let movement =
        Movement::default().with_move_speed(4.0).with_smoothing(0.5).with_stop_radius(2.5);
    let world = &mut scene(Rules::Classic, nimble(0.0).with_movement(movement), &[ahead(5.0)]);
    let path = [(); 4].map(|()| step(world, 0.5, None).position);
    assert_eq!(path, [1.0, 2.5, 3.25, 3.625].map(ahead));
}

#[test]
fn only_classic_blends_in_a_step_of_no_time() {
    for (rules, speed) in [(Rules::Classic, 3.0), (Rules::Corrected, 0.0)] {
        let state = step(&mut scene(rules, nimble(3.0), &[ahead(8.0)]), 0.0, None);
        assert_eq!((state.position, state.velocity), (Vec3::ZERO, ahead(speed)));
    }
    // A smoothing of 1 blends wholly in any time at all.
    let state = step(&mut scene(Rules::Corrected, nimble(3.0), &[ahead(8.0)]), 1e-6, None);
    assert_eq!(state.velocity, ahead(3.0));
}

#[test]
fn corrected_reaches_the_same_speed_at_30_60_and_240_hz() {
    for hz in [30u8, 60, 240] {
        let world = &mut scene(Rules::Corrected, Agent::new(Vec3::ZERO), &[]);
        let steps = (0..hz / 10).map(|_| step(world, 1.0 / f32::from(hz), Some(Vec3::X * 99.0)));
        let last = steps.reduce(|_, state| state).unwrap();
        assert_near(last.velocity.x, 3.0 * (1.0 - 0.8f64.powi(6)), 1e-5);
        assert_eq!(last.yaw, 0.0, "an order does not turn it");
    }
}

#[test]
fn it_heads_for_the_freshest_memory() {
    let turning = Turning::default().with_smooth(false).with_aligned_within(0.1);
    let agent = nimble(5.0).with_sight(Sight::default().with_memory(2.0)).with_turning(turning);
    let world = &mut scene(Rules::Corrected, agent, &[ahead(3.0), vec3(6.0, -8.0, 0.0)]);
    let stay = Some(Vec3::ZERO);
    step(world, 0.25, stay);
    world.remove(2);
    step(world, 0.25, stay);
    world.remove(3);
    let state = step(world, 1.0, None);
    assert_eq!((state.position, state.chasing, state.aligned), (vec3(3.0, -4.0, 0.0), None, true));
    let state = step(world, 1.0, None);
    assert_eq!((state.velocity, state.aligned), (Vec3::ZERO, false), "it has forgotten");
}

#[test]
fn agents_share_a_budget_and_outlive_remove() {
    let world = &mut scene(Rules::Corrected, nimble(0.0), &[ahead(8.0)]);
    world.set_agent(5, nimble(0.0)).unwrap();
    world.set_budget(Some(1));
    assert_eq!(step(world, 0.1, None).chasing, Some(2));
    assert_eq!(world.agent(5).unwrap().chasing, None);

    // Agent 5 has this turn, so agent 1 chases only if it still has what it saw.
    world.remove(1);
    world.remove_agent(2);
    assert_eq!(step(world, 0.1, None).chasing, Some(2));
    world.set_agent(5, nimble(0.0)).unwrap();
    assert_eq!(world.perception().report(5).unwrap().seen, [], "a replaced agent starts afresh");
    world.remove_agent(5);
    assert_eq!((world.agent(5), world.perception().report(5)), (None, None));
}

#[test]
fn positions_stay_within_the_world() {
    let world = &mut scene(Rules::Corrected, nimble(1e9), &[]);
    assert_eq!(step(world, 60.0, Some(Vec3::X * 9.0)).position, Vec3::X * 1e9);
}
