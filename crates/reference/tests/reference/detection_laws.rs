//! What must hold of every scene.

use proptest::collection::vec;
use proptest::prelude::*;
use tickproof_reference::Rules;
use tickproof_reference::detection::*;
use tickproof_reference::glam::{Vec3, vec3};

use crate::support::{GridShape, grid_point, grid_shape, seeded};

#[derive(Clone, Debug)]
struct Scene {
    eye: Vec3,
    forward: Vec3,
    sight: Sight,
    targets: Vec<Vec3>,
    shapes: Vec<GridShape>,
}

fn scene() -> impl Strategy<Value = Scene> {
    // A vertical observer's right is fixed to the world, so it does not turn with a scene.
    let forward = grid_point(3).prop_filter("vertical", |f| f.x != 0.0 || f.y != 0.0);
    let area = prop_oneof![
        (4..14u8).prop_map(|range| Area::Sphere { range: range.into() }),
        grid_point(6).prop_map(|half| Area::Box { half_extents: half.abs() + 3.0 }),
    ];
    let sight = (1..=12u8, area, grid_point(2)).prop_map(|(fov, area, offset)| {
        Sight::default().with_fov(f32::from(fov) * 30.0).with_area(area).with_offset(offset)
    });
    (grid_point(4), forward, sight, vec(grid_point(8), 20), vec(grid_shape(), 0..4)).prop_map(
        |(eye, forward, sight, targets, shapes)| Scene { eye, forward, sight, targets, shapes },
    )
}

impl Scene {
    fn report_after(&self, motion: impl Fn(Vec3) -> Vec3) -> Report {
        let mut world = Detection::new(Rules::Corrected);
        let forward = motion(self.forward) - motion(Vec3::ZERO);
        let observer = Observer::new(motion(self.eye)).with_forward(forward);
        world.set_observer(0, observer.with_sight(self.sight.clone())).unwrap();
        for (id, &target) in (1..).zip(&self.targets) {
            world.set_target(id, Target::new(motion(target))).unwrap();
        }
        for (id, shape) in (100..).zip(&self.shapes) {
            world.set_obstacle(id, shape.placed(&motion)).unwrap();
        }
        world.pass(0.0).unwrap();
        world.report(0).unwrap().clone()
    }

    fn seen(&self) -> Vec<u32> {
        self.report_after(|point| point).seen
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn moving_a_scene_changes_nothing(scene in scene(), by in grid_point(30_000)) {
        prop_assert_eq!(scene.report_after(|point| point + by), scene.report_after(|point| point));
    }

    #[test]
    fn a_quarter_turn_changes_nothing(scene in scene()) {
        let turned = scene.report_after(|point| vec3(-point.y, point.x, point.z));
        prop_assert_eq!(turned, scene.report_after(|point| point));
    }

    #[test]
    fn a_wider_cone_or_fewer_obstacles_hide_no_one(scene in scene()) {
        let (seen, mut easier) = (scene.seen(), scene);
        easier.sight.fov = (easier.sight.fov + 45.0).min(360.0);
        easier.shapes.pop();
        let more = easier.seen();
        prop_assert!(seen.iter().all(|id| more.contains(id)));
    }

    #[test]
    fn a_line_of_sight_is_the_same_from_both_ends(mut scene in scene()) {
        scene.sight = Sight::cone(360.0, 100.0);
        let seen = scene.seen();
        for (id, &eye) in (1..).zip(&scene.targets) {
            let back = Scene { eye, targets: vec![scene.eye], ..scene.clone() };
            prop_assert_eq!(back.seen() == [1], seen.contains(&id));
        }
    }
}
