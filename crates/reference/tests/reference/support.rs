//! Scenes, strategies and assertions that several mechanics' tests use.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tickproof_reference::collision::{Body, BodyState, Collision, Fixed, Move, TileMap};
use tickproof_reference::detection::{Detection, Observer, Report, Sight, Target};
use tickproof_reference::glam::{Vec3, vec3};
use tickproof_reference::{Id, Mesh, Obstacle, Rules};

pub(crate) const BOTH_RULES: [Rules; 2] = [Rules::Classic, Rules::Corrected];

/// The same cases in every run.
pub(crate) fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

pub(crate) fn any_rules() -> impl Strategy<Value = Rules> {
    prop::sample::select(&BOTH_RULES)
}

/// A point with whole coordinates. Moving and turning it is exact, and ties are common.
pub(crate) fn grid_point(size: i16) -> impl Strategy<Value = Vec3> {
    [-size..=size, -size..=size, -size..=size].prop_map(|point| point.map(f32::from).into())
}

/// An obstacle of any shape on the grid, which can be built after any exact motion.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GridShape {
    kind: u8,
    points: [Vec3; 3],
    radius: f32,
}

pub(crate) fn grid_shape() -> impl Strategy<Value = GridShape> {
    let points = [grid_point(6), grid_point(6), grid_point(6)];
    (0..4u8, points, 0..4u8).prop_map(|(kind, points, radius)| GridShape {
        kind,
        points,
        radius: radius.into(),
    })
}

impl GridShape {
    pub(crate) fn placed(self, motion: impl Fn(Vec3) -> Vec3) -> Obstacle {
        let [a, b, c] = self.points.map(motion);
        match self.kind {
            0 => Obstacle::cuboid(a.midpoint(b), (a - b).abs() / 2.0),
            1 => Obstacle::mesh(Mesh::new(vec![a, b, c], vec![[0, 1, 2]]).unwrap()),
            2 => Obstacle::sphere(a, self.radius),
            _ => Obstacle::capsule(a, b, self.radius),
        }
    }
}

/// A point so far along −Y from the origin.
pub(crate) fn ahead(distance: f32) -> Vec3 {
    vec3(0.0, -distance, 0.0)
}

/// A wall 1 m thick whose near face is so far ahead of the origin.
pub(crate) fn wall(distance: f32) -> Obstacle {
    Obstacle::cuboid(ahead(distance + 0.5), vec3(2.0, 0.5, 2.0))
}

/// Observer 1 at the origin, with target 2 in view 8 m ahead.
pub(crate) fn watch(rules: Rules, sight: Sight) -> Detection {
    let mut world = Detection::new(rules);
    set_sight(&mut world, sight);
    world.set_target(2, Target::new(ahead(8.0))).unwrap();
    world
}

pub(crate) fn set_sight(world: &mut Detection, sight: Sight) {
    world.set_observer(1, Observer::new(Vec3::ZERO).with_sight(sight)).unwrap();
}

/// Runs a pass, and gives observer 1's report.
pub(crate) fn pass(world: &mut Detection, dt: f32) -> Report {
    world.pass(dt).unwrap();
    world.report(1).unwrap().clone()
}

/// Puts target 2 so far ahead, which is behind if negative, and runs a pass.
pub(crate) fn pass_at(world: &mut Detection, distance: f32, dt: f32) -> Report {
    world.set_target(2, Target::new(ahead(distance))).unwrap();
    pass(world, dt)
}

/// `seen`, `gained` and `lost`.
pub(crate) fn lists(report: &Report) -> [&[Id]; 3] {
    [&report.seen, &report.gained, &report.lost]
}

pub(crate) fn px(pixels: f64) -> Fixed {
    Fixed::from_px(pixels)
}

/// A map of 32 px tiles, from rows with spaces between them.
pub(crate) fn map(rows: &str) -> TileMap {
    TileMap::from_rows(32, &rows.split(' ').collect::<Vec<_>>()).unwrap()
}

/// A map with body 1 on it.
pub(crate) fn level(rules: Rules, map: TileMap, body: Body) -> Collision {
    let mut world = Collision::new(rules, map).unwrap();
    world.set_body(1, body).unwrap();
    world
}

pub(crate) fn advance(world: &mut Collision, motion: Move) -> BodyState {
    world.step(&[1], &[motion]).unwrap();
    world.body(1).unwrap()
}

#[track_caller]
pub(crate) fn assert_near(found: impl Into<f64>, expected: f64, tolerance: f64) {
    let found = found.into();
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}
