//! parry3d as a third opinion, on segments where its f32 ray casts are not in doubt.

use glam::Vec3;
use parry3d::math::Pose;
use parry3d::query::{Ray, RayCast};
use parry3d::shape;
use tickproof_math::capsule::Capsule;
use tickproof_math::{cuboid, triangle};

use crate::random::Random;

const MARGIN: f32 = 0.01;

/// Where parry has a segment enter a shape. A start inside it gives 0.
fn cast(shape: &impl RayCast, pose: &Pose, from: Vec3, to: Vec3) -> Option<f64> {
    shape.cast_ray(pose, &Ray::new(from, to - from), 1.0, true).map(f64::from)
}

/// `draw` gives our first crossing, and parry's for the shape a little smaller and a little larger.
fn agrees(mut draw: impl FnMut(&mut Random, Vec3, Vec3) -> (Option<f64>, [Option<f64>; 2])) {
    let (mut random, mut clear, mut blocked) = (Random::new(9), 0, 0);
    for _ in 0..10_000 {
        let (from, to) = (random.point(8.0), random.point(8.0));
        match draw(&mut random, from, to) {
            (ours, [None, None]) => {
                assert_eq!(ours, None, "{from} to {to}");
                clear += 1;
            }
            (ours, [Some(small), Some(large)]) if large > 0.0 => {
                let between = small.min(large) - 1e-4..small.max(large) + 1e-4;
                assert!(ours.is_some_and(|t| between.contains(&t)), "{ours:?} for {between:?}");
                blocked += 1;
            }
            _ => {}
        }
    }
    assert!(clear > 300 && blocked > 300, "{clear} clear and {blocked} blocked");
}

fn first(triangles: impl Iterator<Item = [Vec3; 3]>, from: Vec3, to: Vec3) -> Option<f64> {
    let blocking = triangles.filter(|&corners| triangle::blocks(corners, from, to));
    blocking.map(|corners| triangle::crossing(corners, from, to)).reduce(f64::min)
}

fn entry(capsule: Capsule, from: Vec3, to: Vec3) -> Option<f64> {
    capsule.blocks(from, to).then(|| capsule.crossings(from, to)[0]).flatten()
}

#[test]
fn turned_boxes() {
    agrees(|random, from, to| {
        let (center, half) = (random.point(3.0), random.point(3.0).abs() + 0.1);
        let rotation = random.rotation();
        let ours = first(cuboid::triangles(&cuboid::corners(center, half, rotation)), from, to);
        let pose = Pose::from_parts(center, rotation);
        (ours, [-MARGIN, MARGIN].map(|by| cast(&shape::Cuboid::new(half + by), &pose, from, to)))
    });
}

#[test]
fn triangles() {
    agrees(|random, from, to| {
        let corners = [(); 3].map(|()| random.point(8.0));
        let middle = corners.iter().sum::<Vec3>() / 3.0;
        let theirs = [-MARGIN, MARGIN].map(|by| {
            let [a, b, c] = corners.map(|corner| middle.lerp(corner, 1.0 + by));
            cast(&shape::Triangle::new(a, b, c), &Pose::IDENTITY, from, to)
        });
        (first([corners].into_iter(), from, to), theirs)
    });
}

#[test]
fn spheres() {
    agrees(|random, from, to| {
        let (center, radius) = (random.point(3.0), random.between(0.1, 4.0));
        let pose = Pose::from_translation(center);
        let theirs =
            [-MARGIN, MARGIN].map(|by| cast(&shape::Ball::new(radius + by), &pose, from, to));
        (entry(Capsule { a: center, b: center, radius }, from, to), theirs)
    });
}

#[test]
fn capsules() {
    agrees(|random, from, to| {
        let (a, b, radius) = (random.point(4.0), random.point(4.0), random.between(0.1, 2.0));
        let theirs = [-MARGIN, MARGIN]
            .map(|by| cast(&shape::Capsule::new(a, b, radius + by), &Pose::IDENTITY, from, to));
        (entry(Capsule { a, b, radius }, from, to), theirs)
    });
}
