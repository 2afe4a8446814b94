//! Spheres and capsules that move, in crowds and grazed by rays.

use glam::{Vec2, Vec3, vec3};
use tickproof_conformance::generate::Choices;
use tickproof_fast::detection::{Forced, Observer, Path, Sight, Target};
use tickproof_fast::{Id, Layers, Obstacle, Shape};

use crate::worlds::{agree, new_worlds, on_both};
use crate::{announce, setting};

const OBSERVERS: Id = 20;
const TARGETS: Id = 40;

#[test]
fn bodies_block_among_walls_however_many_are_near() {
    let choices = &mut Choices::from_seed(setting("TICKPROOF_SEED", 0).into());
    let (rounds, mut seen) = (setting("TICKPROOF_BODIES", 1500) / 50, 0);
    for round in 0..rounds {
        let (mut worlds, count) = (new_worlds(choices), choices.pick(&[3, 60, 400, 1300]));
        let path = Some([Path::Thin, Path::Dense][round as usize % 2]);
        worlds.1.force_paths(Forced { path, walls: Some(true) });
        // The tree holds the entities of bodies only if their ids are small.
        let first = choices.pick(&[0, 0, (1 << 29) - 3]);
        let wall = Obstacle::cuboid(vec3(8.0, 8.0, 1.0), vec3(0.2, 2.0, 2.0));
        on_both!(worlds.set_obstacle(5000, wall));
        let mut bodies = Vec::new();
        for id in first..first + count {
            let at = Vec3::from([16.0, 16.0, 2.0].map(|most| choices.between(0.0, most)));
            let radius = choices.between(0.0, 3.0) / (count as f32).sqrt();
            let mut body = match choices.below(8) {
                0 => Obstacle::cuboid(at, Vec3::splat(radius)),
                1 => Obstacle::sphere(at, radius),
                // These reach past every ray's heights, and so have inner circles.
                2 | 3 => Obstacle::capsule(at.with_z(-1.0), at.with_z(3.0), radius),
                _ => Obstacle::capsule(at.with_z(0.3), at, radius),
            };
            body.owner = choices.one_in(8).then(|| first + choices.below(OBSERVERS + TARGETS));
            body.layers = Layers::from_bits(1 + choices.below(3));
            // What has been moved stays loose.
            on_both!(worlds.set_obstacle(id, Obstacle::sphere(at, 9.0)));
            on_both!(worlds.set_obstacle(id, body));
            bodies.push((id, body));
            if id < first + OBSERVERS {
                let sight = Sight::cone(360.0, 30.0).with_blocked_by(Layers::FIRST);
                on_both!(worlds.set_observer(id, Observer::new(at).with_sight(sight.clone())));
            }
            if id < first + OBSERVERS + TARGETS {
                on_both!(worlds.set_target(id, Target::new(at)));
            }
        }
        seen += agree(&mut worlds, round);

        for (id, mut body) in bodies {
            if let Shape::Capsule { b, .. } = &mut body.shape {
                *b += Vec3::new(1.0, 1.0, 0.0) * choices.pick(&[0.0, 0.1, 0.6]);
            }
            body.owner = body.owner.filter(|_| choices.one_in(2));
            on_both!(worlds.set_obstacle(id, body));
        }
        seen += agree(&mut worlds, round);
    }
    assert!(seen > 40 * rounds as usize, "only {seen} sightings");
}

#[test]
fn a_ray_that_grazes_a_body_is_blocked_as_the_rule_says() {
    let choices = &mut Choices::from_seed(setting("TICKPROOF_SEED", 0).into());
    let (rounds, mut seen) = (setting("TICKPROOF_BODIES", 1500), 0);
    for round in 0..rounds {
        let (mut worlds, radius) =
            (new_worlds(choices), choices.pick(&[0.3, 0.3, 0.01, 1e-4, 40.0]));
        worlds.1.force_paths(Forced { path: Some(Path::Dense), walls: None });
        let foot = vec3(-7.0, 1.0, 0.3) * radius * choices.pick(&[0.0, 1.0, 1000.0, 1e5]);
        let axis = vec3(choices.pick(&[0.0, 0.0, 0.0, 1e-3, 0.5]), 0.0, 4.0) * radius;
        // The second move takes the short way that is kept for bodies.
        let mut body =
            Obstacle::capsule(foot, foot + axis * choices.pick(&[1.0, 1.0, 0.0]), radius);
        for shift in [9.0, 5.0] {
            on_both!(
                worlds.set_obstacle(100, Obstacle::capsule(foot, foot + shift * radius, radius))
            );
        }
        body.layers = Layers::from_bits(choices.pick(&[1, 1, 1, 1, 2]));
        body.owner = choices.one_in(10).then(|| choices.below(OBSERVERS + TARGETS));
        on_both!(worlds.set_obstacle(100, body));
        // A body that is alone in the loose tree has no node, and so no inner circle.
        if !choices.one_in(8) {
            for depth in [50.0, 60.0] {
                let below = foot - Vec3::Z * depth * radius;
                on_both!(worlds.set_obstacle(101, Obstacle::sphere(below, radius)));
            }
        }

        // Heights are in radii above the foot, and may be on either cap.
        let level = choices.pick(&[2.0, 2.0, 0.0, -0.6, 4.6, 4.99]);
        let past_the_axis = f32::max(-level, level - 4.0).max(0.0);
        let rim = radius * (1.0 - past_the_axis * past_the_axis).sqrt();
        let (middle, rise) = (foot + Vec3::Z * level * radius, choices.pick(&[0.0, 0.0, 3.0]));
        let distance = rim * choices.pick(&[0.5, 1.0, 1.001, 3.0, 60.0, 3000.0]);
        let toward = Vec2::from_angle(choices.between(0.0, 7.0));
        let eye = middle - toward.extend(0.0) * distance;
        for id in 0..2 {
            let blocked_by = choices.pick(&[Layers::ALL, Layers::FIRST]);
            let sight = Sight::cone(360.0, 1e6).with_blocked_by(blocked_by);
            on_both!(worlds.set_observer(id, Observer::new(eye).with_sight(sight.clone())));
        }
        for id in OBSERVERS..OBSERVERS + TARGETS {
            let off = choices.pick(&[0.0, 1e-6, 1e-4, 1e-2, 0.5]) * choices.between(-1.0, 1.0);
            let side = (rim * (1.0 + off) / distance).min(1.0).asin();
            let (turn, length) = match choices.below(4) {
                0 => (0.0, distance - rim * (1.0 + off)),
                1 => (side, 2.0 * distance + rim),
                _ => (-side, 2.0 * distance + rim),
            };
            let height = rise * radius * choices.between(-2.0, 2.0);
            let end = eye + (Vec2::from_angle(turn).rotate(toward) * length).extend(height);
            on_both!(worlds.set_target(id, Target::new(end)));
        }
        seen += agree(&mut worlds, round);
    }
    let rays = (rounds * 2 * TARGETS) as usize;
    assert!(seen > rays / 3 && seen < rays * 9 / 10, "{seen} of {rays} are clear");
    announce(format_args!("{rays} rays agree on the rims of bodies"));
}
