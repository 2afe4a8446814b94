//! Detection's rules, by example.

use std::sync::{Arc, mpsc};

use tickproof_reference::detection::*;
use tickproof_reference::glam::{DVec3, Quat, Vec3, vec3};
use tickproof_reference::{Id, Mesh, Obstacle, Rules};

use crate::support::{BOTH_RULES, ahead, lists, pass, pass_at, set_sight, wall, watch};

#[test]
fn the_worked_example() {
    let mut world = Detection::new(Rules::Corrected);
    world.set_observer(1, Observer::new(Vec3::Z)).unwrap();
    let targets = [[0.25, -8.0, 1.5], [5.0, -8.0, 1.0], [6.0, -2.0, 1.0], [-3.0, -13.0, 1.0]];
    for (id, position) in (2..).zip(targets) {
        world.set_target(id, Target::new(position.into())).unwrap();
    }
    world.set_obstacle(9, Obstacle::cuboid(vec3(0.0, -4.0, 1.0), vec3(1.0, 0.25, 1.0))).unwrap();

    let report = pass(&mut world, 0.0);
    assert_eq!((&report.in_area[..], &report.seen[..]), (&[2, 3, 4][..], &[3][..]));
    let expected = [
        Verdict::Blocked { obstacle: 9 },
        Verdict::Detected { share: 1.0 },
        Verdict::OutsideCone,
        Verdict::OutOfArea,
    ];
    assert_eq!([2, 3, 4, 5].map(|id| world.explain(1, id).unwrap()), expected);
}

#[test]
fn gained_and_lost_are_reported_once() {
    for rules in BOTH_RULES {
        let world = &mut watch(rules, Sight::default());
        assert_eq!(lists(&pass(world, 0.0)), [&[2][..], &[2], &[]]);
        assert_eq!(lists(&pass(world, 0.0)), [&[2][..], &[], &[]]);
        assert_eq!(lists(&pass_at(world, -3.0, 0.0)), [&[][..], &[], &[2]]);
        assert_eq!(lists(&pass(world, 0.0)), [&[0; 0]; 3]);
    }
}

#[test]
fn only_classic_keeps_a_target_that_gets_no_signal() {
    for (rules, stuck) in [(Rules::Classic, vec![2]), (Rules::Corrected, vec![])] {
        let world = &mut watch(rules, Sight::default());
        pass(world, 0.0);
        let left = pass_at(world, 20.0, 0.0);
        assert_eq!((&left.in_area, &left.seen), (&vec![], &stuck));

        pass_at(world, 8.0, 0.0);
        set_sight(world, Sight::default().with_watching(false));
        let stopped = pass(world, 0.0);
        assert_eq!((&stopped.in_area, &stopped.seen), (&vec![2], &stuck));
        assert_eq!(world.explain(1, 2), Ok(Verdict::NotWatching));
    }
}

#[test]
fn remove_takes_every_part_and_the_last_signal() {
    let world = &mut watch(Rules::Classic, Sight::default());
    world.set_observer(3, Observer::new(ahead(3.0))).unwrap();
    world.set_target(3, Target::new(ahead(3.0))).unwrap();
    world.set_obstacle(3, wall(4.0)).unwrap();
    assert_eq!(pass(world, 0.0).seen, [3]);
    assert_eq!(world.reports().map(|(id, _)| id).collect::<Vec<_>>(), [1, 3]);

    world.remove(3);
    world.remove(77);
    assert_eq!(lists(&pass(world, 0.0)), [&[2], &[2], &[3]]);
    assert_eq!(world.report(3), None);
}

#[test]
fn an_entity_neither_sees_nor_hides_itself() {
    let world = &mut watch(Rules::Corrected, Sight::default());
    world.set_target(1, Target::new(ahead(1.0))).unwrap();
    world.set_obstacle(1, wall(2.0)).unwrap();
    world.set_obstacle(2, wall(4.0)).unwrap();
    let report = pass(world, 0.0);
    assert_eq!((report.in_area, report.seen), (vec![2], vec![2]));
    assert_eq!(world.explain(1, 1), Ok(Verdict::Itself));
}

#[test]
fn every_shape_blocks_the_line_that_it_lies_on() {
    let turned = Quat::from_rotation_z(1.5);
    let corners = [vec3(-1.0, 0.0, -1.0), vec3(1.0, 0.0, -1.0), Vec3::Z];
    for (center, seen) in [(ahead(4.0), false), (ahead(4.0) + 4.0 * Vec3::X, true)] {
        for obstacle in [
            Obstacle::turned_cuboid(center + Vec3::X, vec3(0.1, 2.0, 1.0), turned),
            Obstacle::sphere(center, 1.0),
            Obstacle::capsule(center - 3.0 * Vec3::Z, center + 3.0 * Vec3::Z, 0.5),
            Obstacle::mesh(Mesh::new(corners.map(|c| c + center).into(), vec![[0, 1, 2]]).unwrap()),
        ] {
            let world = &mut watch(Rules::Corrected, Sight::default());
            world.set_obstacle(9, obstacle.clone()).unwrap();
            assert_eq!(pass(world, 0.0).seen == [2], seen, "{obstacle:?}");
        }
    }
}

#[test]
fn the_nearest_obstacle_is_named_even_outside_the_cone() {
    let world = &mut watch(Rules::Corrected, Sight::default());
    world.set_observer(1, Observer::new(Vec3::ZERO).with_forward(Vec3::Y)).unwrap();
    for (id, distance) in [(6, 5.0), (7, 2.0), (8, 2.0), (5, 2f32.next_up())] {
        world.set_obstacle(id, wall(distance)).unwrap();
    }
    assert_eq!(world.explain(1, 2), Ok(Verdict::Blocked { obstacle: 7 }));
}

struct Listener(mpsc::Sender<(Id, bool)>);

impl Detectable for Listener {
    fn on_detected(&mut self, observer: Id) {
        self.0.send((observer, true)).unwrap();
    }

    fn on_not_detected(&mut self, observer: Id) {
        self.0.send((observer, false)).unwrap();
    }
}

#[test]
fn a_detectable_gets_one_signal_a_pass_from_each_watcher_in_range() {
    for rules in BOTH_RULES {
        let (sender, receiver) = mpsc::channel();
        let signals = || receiver.try_iter().collect::<Vec<_>>();
        let world = &mut watch(rules, Sight::default());
        let asleep = Sight::default().with_watching(false);
        world.set_observer(3, Observer::new(Vec3::ZERO).with_forward(Vec3::Y)).unwrap();
        world.set_observer(4, Observer::new(Vec3::ZERO).with_sight(asleep)).unwrap();
        world.set_detectable(2, Box::new(Listener(sender))).unwrap();

        for _ in 0..2 {
            pass(world, 0.0);
            assert_eq!(signals(), [(1, true), (3, false)]);
        }
        pass_at(world, 20.0, 0.0);
        assert_eq!(signals(), [], "out of every area");
        world.remove(2);
        pass_at(world, 8.0, 0.0);
        assert_eq!(signals(), [], "the listener went with its target");
    }
}

/// A ring on the ground, from 3 m to 6 m.
#[derive(Debug)]
struct Ring;

impl DetectionArea for Ring {
    fn contains(&self, local: DVec3) -> bool {
        local.truncate().length() >= 3.0
    }

    fn reach(&self) -> f32 {
        6.0
    }
}

#[test]
fn an_area_of_any_shape_is_bounded_by_its_reach_and_moved_by_the_offset() {
    let sight = Sight::default().with_area(Area::Custom(Arc::new(Ring))).with_offset(ahead(10.0));
    let world = &mut watch(Rules::Corrected, sight);
    let seen = [3.0, 5.0, 9.0, 16.0, 17.0].map(|at| pass_at(world, at, 0.0).seen == [2]);
    assert_eq!(seen, [false, true, false, true, false]);
}
