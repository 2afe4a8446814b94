//! Rays that go down deep trees: over sloping ground, in fans of every width, and one by one.

use glam::{Vec2, Vec3, vec2};
use tickproof_conformance::generate::Choices;
use tickproof_fast::detection::{Detection, Forced, Observer, Path, Sight, Target};
use tickproof_fast::{Backend, Id, Mesh, Obstacle, Rules};
use tickproof_reference::detection as reference;

use crate::{announce, setting};

/// Holds every path and backend to the reference, and gives how many rays are clear.
fn clear_rays(obstacles: &[Obstacle], eyes: &[Vec3], ends: &[Vec3], round: u32) -> usize {
    let mut expected = reference::Detection::new(Rules::Corrected);
    let mut world = Detection::new(Rules::Corrected);
    for (obstacle, id) in obstacles.iter().zip(1000..) {
        expected.set_obstacle(id, obstacle.clone()).unwrap();
        world.set_obstacle(id, obstacle.clone()).unwrap();
    }
    for (&eye, id) in eyes.iter().zip(0..) {
        let observer = Observer::new(eye).with_sight(Sight::cone(360.0, 1e9));
        expected.set_observer(id, observer.clone()).unwrap();
        world.set_observer(id, observer).unwrap();
    }
    for (&end, id) in ends.iter().zip(eyes.len() as Id..) {
        expected.set_target(id, Target::new(end)).unwrap();
        world.set_target(id, Target::new(end)).unwrap();
    }
    expected.pass(0.0).unwrap();
    for backend in Backend::available() {
        for path in [Path::Dense, Path::Thin, Path::Few] {
            world.set_backend(backend);
            world.force_paths(Forced { path: Some(path), walls: None });
            world.pass(0.0).unwrap();
            for (id, report) in world.reports() {
                assert_eq!(
                    report.seen(),
                    expected.report(id).unwrap().seen,
                    "the engines disagree in round {round}: observer {id} on {backend}, {path:?}"
                );
            }
        }
    }
    expected.reports().map(|(_, report)| report.seen.len()).sum()
}

#[test]
fn rays_that_skim_a_hillside_are_stopped_as_its_triangles_stop_them() {
    let choices = &mut Choices::from_seed(setting("TICKPROOF_SEED", 0).into());
    let (rounds, mut rays, mut clear) = (setting("TICKPROOF_HILLS", 120), 0, 0);
    for round in 0..rounds {
        let (side, unit) = (choices.pick(&[6, 16, 48u32]), choices.pick(&[1.0, 1.0, 1e-3, 37.0]));
        let origin = Vec3::new(-3.0, 1.0, 0.5) * choices.pick(&[0.0, 0.0, 1e4]) * unit;
        // On a plane whose corners need no rounding, the leaves have no thickness at all.
        let slope = vec2(choices.pick(&[0.25, -1.5, 0.3]), choices.pick(&[0.0, 0.5, -0.7]));
        let bumps = choices.pick(&[0.0, 0.0, 1e-5, 0.6]);
        let ground = |at: Vec2| {
            let height = slope.dot(at) + bumps * (0.4 * at.x).sin() * (0.3 * at.y).cos();
            origin + at.extend(height) * unit
        };
        let corner =
            |number: u32| ground(vec2((number % (side + 1)) as f32, (number / (side + 1)) as f32));
        let squares = (0..side * side).map(|square| square + square / side);
        let triangles = squares
            .flat_map(|at| [[at, at + 1, at + side + 2], [at, at + side + 2, at + side + 1]]);
        let mesh = Mesh::new((0..(side + 1).pow(2)).map(corner).collect(), triangles.collect());

        let [eyes, ends] = choices.pick(&[[2, 150], [5, 40], [60, 4], [12, 14]]).map(|count| {
            let spot = |_| {
                let beyond = choices.pick(&[0.0, 0.0, 0.0, 2000.0]);
                let at = [0; 2].map(|_| choices.between(-beyond, side as f32 + beyond).round());
                let at = Vec2::from(at) + choices.pick(&[0.0, 0.37]);
                let above = choices.pick(&[0.0, 1e-6, -1e-6, 1e-4, -1e-4, 0.5, 0.5, -0.5]);
                ground(at) + Vec3::Z * above * unit
            };
            Vec::from_iter((0..count).map(spot))
        });
        clear += clear_rays(&[Obstacle::mesh(mesh.unwrap())], &eyes, &ends, round);
        rays += eyes.len() * ends.len();
    }
    assert!(clear > rays / 5 && clear < rays * 4 / 5, "{clear} of {rays} are clear");
    announce(format_args!("{rays} rays agree on hillsides, and {clear} are clear"));
}

/// Each split of such a level parts one obstacle from all the rest. The smallest balls are lost in
/// the rounding of the rule's own test, from the eye that is far from them.
#[test]
fn a_level_whose_obstacles_halve_in_size_is_traced_alike() {
    let places = (-55..28).flat_map(|power| Vec3::AXES.map(|axis| axis * 2f32.powi(power)));
    let ends = Vec::from_iter(places.clone().map(|at| at * 1.5 + at.max_element() * 0.1));
    for shape in [Obstacle::sphere, |at, half| Obstacle::cuboid(at, Vec3::splat(half))] {
        let level = Vec::from_iter(places.clone().map(|at| shape(at, at.max_element() / 8.0)));
        let clear = clear_rays(&level, &[Vec3::ZERO, Vec3::NEG_ONE], &ends, 0);
        assert!((1..2 * ends.len()).contains(&clear), "{clear} are clear");
    }
}

#[test]
fn every_obstacle_counts_where_a_cut_has_no_room_for_all() {
    let choices = &mut Choices::from_seed(setting("TICKPROOF_SEED", 0).into());
    for (round, count) in (0..).zip([300, 450, 900]) {
        let spot = |_| Vec3::from([20.0, 20.0, 2.0].map(|most| choices.between(-most, most)));
        let spots = Vec::from_iter((0..count).map(spot));
        // All but a tenth of the ends have a ball of their own to hide behind.
        let balls =
            Vec::from_iter(spots[count / 10..].iter().map(|&at| Obstacle::sphere(at, 0.001)));
        let ends = Vec::from_iter(spots.iter().map(|&at| 2.0 * at));
        let clear = clear_rays(&balls, &[Vec3::ZERO], &ends, round);
        assert!((count / 11..=count / 10).contains(&clear), "{clear} of {count} are clear");
    }
}
