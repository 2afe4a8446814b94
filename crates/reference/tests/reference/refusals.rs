//! Every entry point checks its input, and a call that is refused changes nothing.

use tickproof_reference::chase::{Agent, Chase};
use tickproof_reference::collision::{Body, Collision, Move, Resize, Tile};
use tickproof_reference::detection::{Detectable, Observer, Sight, Target};
use tickproof_reference::glam::Vec3;
use tickproof_reference::pool::Pool;
use tickproof_reference::projectiles::{Projectiles, Shot};
use tickproof_reference::rotation::{Rotation, Turning};
use tickproof_reference::spawner::{Spawner, Timer};
use tickproof_reference::{Error, Id, Obstacle, Rules};

use crate::support::{level, map, pass, px, wall, watch};

const TOO_LARGE: Id = 1 << 31;

#[track_caller]
fn refuses<T>(result: Result<T, Error>, field: &str) {
    assert!(matches!(result.err(), Some(Error::Invalid { field: found, .. }) if found == field));
}

struct Deaf;

impl Detectable for Deaf {
    fn on_detected(&mut self, _: Id) {}
    fn on_not_detected(&mut self, _: Id) {}
}

#[test]
fn detection() {
    let world = &mut watch(Rules::Corrected, Sight::default());
    refuses(world.set_observer(1, Observer::new(Vec3::NAN)), "position");
    refuses(world.set_observer(TOO_LARGE, Observer::new(Vec3::ZERO)), "id");
    refuses(world.set_target(2, Target::new(Vec3::INFINITY)), "position");
    refuses(world.set_target(TOO_LARGE, Target::new(Vec3::ZERO)), "id");
    refuses(world.set_obstacle(3, Obstacle::sphere(Vec3::ZERO, -1.0)), "radius");
    refuses(world.set_obstacle(TOO_LARGE, wall(4.0)), "id");
    refuses(world.pass(-1.0), "dt");
    assert_eq!(world.set_detectable(1, Box::new(Deaf)), Err(Error::UnknownId(1)));
    assert_eq!(world.explain(5, 2), Err(Error::UnknownId(5)));
    assert_eq!(world.explain(1, 6), Err(Error::UnknownId(6)));
    assert_eq!(pass(world, 0.0).gained, [2]);
}

#[test]
fn rotation() {
    let mut world = Rotation::new(Rules::Classic);
    world.set_agent(1, 0.5, Turning::default()).unwrap();
    refuses(world.set_agent(1, f32::NAN, Turning::default()), "yaw");
    refuses(world.set_agent(1, 0.0, Turning::default().with_speed(0.0)), "speed");
    refuses(world.set_agent(TOO_LARGE, 0.0, Turning::default()), "id");
    let (from, to) = ([Vec3::ZERO; 2], [Vec3::X; 2]);
    refuses(world.step(61.0, &[], &[], &[]), "dt");
    refuses(world.step(1.0, &[1], &from, &to[..1]), "positions");
    refuses(world.step(1.0, &[1], &from[..1], &to), "targets");
    assert_eq!(world.step(1.0, &[1, 2], &from, &to), Err(Error::UnknownId(2)));
    assert_eq!(world.step(1.0, &[1, 1], &from, &to), Err(Error::DuplicateId(1)));
    assert_eq!(world.yaw(1), Some(0.5));
}

#[test]
fn pools() {
    refuses(Pool::new(Rules::Classic, usize::MAX, |_| ()), "capacity");
    refuses(Spawner::new(Rules::Classic, 0, Timer::default()), "points");
    refuses(Spawner::new(Rules::Classic, 1, Timer::new(0.0, 0.0)), "interval");
    let mut range = Spawner::new(Rules::Classic, 2, Timer::default()).unwrap();
    refuses(range.hit(2), "hit");
    refuses(range.step(f32::NAN, |_| 0), "dt");

    refuses(Projectiles::new((1 << 20) + 1), "capacity");
    let mut bullets = Projectiles::new(1).unwrap();
    refuses(bullets.fire(1, Shot::new(Vec3::ZERO, Vec3::ZERO, 1.0, 1.0)), "direction");
    refuses(bullets.fire(TOO_LARGE, Shot::new(Vec3::ZERO, Vec3::X, 1.0, 1.0)), "id");
    refuses(bullets.set_obstacle(TOO_LARGE, wall(1.0)), "id");
    refuses(bullets.step(-0.1), "dt");
    assert_eq!(bullets.bullets().count(), 0);
}

#[test]
fn collision() {
    refuses(Collision::new(Rules::Classic, map("-")), "map");
    let mut world = level(Rules::Classic, map("."), Body::new(px(0.0), px(0.0)));
    world.set_body(2, Body::new(px(0.0), px(0.0))).unwrap();
    let fine = Move::new(px(1.0), px(1.0));
    refuses(world.set_body(1, Body::new(px(3e6), px(0.0))), "x");
    refuses(world.set_tile(0, 0, Tile::Solid), "tiles");
    refuses(world.resize(1, Resize::To { width: px(1.0), height: px(1.0) }), "width");
    refuses(world.step(&[1], &[]), "moves");
    refuses(world.step(&[1, 2], &[fine, fine.with_drop(true)]), "drop");
    assert_eq!(world.resize(3, Resize::Grow), Err(Error::UnknownId(3)));
    assert_eq!(world.step(&[1, 1], &[fine; 2]), Err(Error::DuplicateId(1)));
    assert_eq!(world.body(1).unwrap().x, px(0.0));
}

#[test]
fn chase() {
    let mut world = Chase::new(Rules::Corrected);
    world.set_agent(1, Agent::new(Vec3::ZERO)).unwrap();
    world.set_target(2, Target::new(Vec3::NEG_Y * 5.0)).unwrap();
    world.set_obstacle(3, wall(9.0)).unwrap();
    refuses(world.set_target(1, Target::new(Vec3::ZERO)), "id");
    refuses(world.set_obstacle(1, wall(1.0)), "id");
    for taken in [2, 3, TOO_LARGE] {
        refuses(world.set_agent(taken, Agent::new(Vec3::ZERO)), "id");
    }
    refuses(world.step(99.0, &[], &[]), "dt");
    refuses(world.step(1.0, &[1], &[]), "destinations");
    refuses(world.step(1.0, &[1], &[Vec3::NAN]), "destination");
    assert_eq!(world.step(1.0, &[2], &[Vec3::X]), Err(Error::UnknownId(2)));
    assert_eq!(
        world.agent(1).map(|agent| (agent.position, agent.chasing)),
        Some((Vec3::ZERO, None))
    );
}
