//! View balls, the thin path's cells and the dense path's regions, with targets on the rims of views.

use glam::{Quat, Vec3, vec3};
use tickproof_conformance::generate::Choices;
use tickproof_fast::detection::{Detection, Forced, Observer, Path, Sight, Target};
use tickproof_fast::{Backend, Id, Obstacle, Rules};
use tickproof_reference::detection as reference;
use tickproof_tests::pool_of;

use crate::{announce, setting};

#[test]
fn every_path_finds_the_targets_on_the_rims_of_views() {
    let choices = &mut Choices::from_seed(setting("TICKPROOF_SEED", 0).into());
    let (rounds, threads, mut seen) = (setting("TICKPROOF_CELLS", 450), pool_of(3), 0);
    for round in 0..rounds {
        let range = choices.pick(&[20.0, 20.0, 0.37, 1e-4, 900.0]);
        let fov = choices.pick(&[90.0, 90.0, 20.0, 120.0, 179.0, 360.0]);
        let middle =
            vec3(1.0, -0.7, 0.0) * range * choices.pick(&[0.0, 0.0, 9000.0, 16_000.0, 1e6]);
        // The path for few targets, and both shapes of patch.
        let (observers, targets): (Id, Id) =
            choices.pick(&[(40, 3), (20, 9), (30, 60), (600, 140), (60, 200), (1, 30)]);
        // Regions are tightest about those who stand in one place, and deepest about a stray.
        let (spread, has_strays) = (choices.pick(&[1.0, 1.0, 1.0, 0.0]), choices.one_in(5));
        let are_alike = choices.one_in(2);
        let mut expected = reference::Detection::new(Rules::Corrected);
        let mut world = Detection::new(Rules::Corrected);
        let mut rims = Vec::new();
        for id in 0..observers {
            let place = [9.0, 9.0, 0.2].map(|size| choices.between(-size, size));
            let spread = if has_strays && id < 20 { 1.5f32.powi(id as i32) } else { spread };
            let eye = middle + Vec3::from(place) * range * spread;
            let turn = choices.between(0.0, 7.0);
            let facing =
                Quat::from_rotation_z(choices.pick(&[turn, 0.0, std::f32::consts::FRAC_PI_4]));
            let reach = range * if choices.one_in(50) && !are_alike { 4.0 } else { 1.0 };
            let sight = match (Sight::cone(fov, reach), choices.below(30)) {
                (sight, _) if are_alike => sight,
                (sight, 0) => sight.with_planar(true),
                (sight, 1) => sight.with_close_radius(reach * 0.4),
                (sight, 2) => sight.with_memory(0.05),
                (sight, _) => sight,
            };
            let forward = facing * vec3(1.0, 0.0, choices.pick(&[0.0, 0.0, 0.0, 2.0]));
            let observer = Observer::new(eye).with_forward(forward).with_sight(sight);
            expected.set_observer(id, observer.clone()).unwrap();
            world.set_observer(id, observer).unwrap();
            let aside =
                Quat::from_rotation_z(choices.pick(&[0.0, 0.4999, -0.4999]) * fov.to_radians());
            let share = choices.pick(&[0.9999, 0.9999, 1.0, 0.5, -0.39]);
            let height = Vec3::Z * reach * if choices.one_in(20) { -50.0 } else { 0.0 };
            rims.push(eye + aside * facing * Vec3::X * reach * share + height);
        }
        for id in 2000..2010 {
            let ball = Obstacle::sphere(choices.pick(&rims), range * 0.3);
            expected.set_obstacle(id, ball.clone()).unwrap();
            world.set_obstacle(id, ball).unwrap();
        }
        let path = Some(choices.pick(&[Path::Few, Path::Few, Path::Dense]));
        world.force_paths(Forced { path, walls: None });
        if choices.one_in(3) {
            world.set_threads(threads.clone());
        }
        for backend in Backend::available() {
            // Ids fall as slots rise, and some are an observer's too.
            for id in (0..targets).rev().map(|number| 7 * number) {
                let target = Target::new(choices.pick(&rims));
                expected.set_target(id, target.clone()).unwrap();
                world.set_target(id, target).unwrap();
            }
            world.set_backend(backend);
            expected.pass(0.02).unwrap();
            world.pass(0.02).unwrap();
            for (id, got) in world.reports() {
                let right = expected.report(id).unwrap();
                assert_eq!(
                    [got.seen(), got.gained(), got.lost(), got.forgotten()],
                    [&right.seen, &right.gained, &right.lost, &right.forgotten],
                    "the engines disagree in round {round}: observer {id} on {backend}"
                );
                seen += got.seen().len();
            }
        }
    }
    assert!(seen > 100 * rounds as usize, "only {seen} sightings");
    announce(format_args!("{seen} sightings agree on the rims of views"));
}
