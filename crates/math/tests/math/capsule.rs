//! Spheres and capsules against big rationals.

use glam::{Vec3, vec3};
use tickproof_math::capsule::Capsule;

use crate::random::Random;
use crate::rational::{Point, exact, gap_between, rounded};

/// Checks one segment, and says whether it was blocked.
fn check(capsule: Capsule, from: Vec3, to: Vec3) -> bool {
    let [a, b, p, q] = [capsule.a, capsule.b, from, to].map(Point::new);
    let limit = exact(capsule.radius) * exact(capsule.radius);
    let (nearest, ends) = (gap_between([&p, &q], [&a, &b]), [&p, &q].map(|end| end.gap_to(&a, &b)));
    let input = (capsule, from, to);

    // The rules leave a slanted tangent to rounding.
    let level = |v: Vec3| v.cmpne(Vec3::ZERO).bitmask().count_ones() <= 1;
    if nearest == limit && !(level(to - from) && level(capsule.b - capsule.a)) {
        return false;
    }
    let blocked = nearest < limit && ends.iter().any(|end| *end > limit);
    assert_eq!(capsule.blocks(from, to), blocked, "{input:?}");
    if !blocked {
        return false;
    }

    let crossings = capsule.crossings(from, to);
    let depth = |t: f64| {
        f64::from(capsule.radius) - rounded(&p.toward(&q, &exact(t)).gap_to(&a, &b)).sqrt()
    };
    for (crossing, end) in crossings.iter().zip(&ends) {
        assert_eq!(crossing.is_none(), *end < limit, "{crossings:?}: {input:?}");
        let on_surface = |t: f64| (0.0..=1.0).contains(&t) && depth(t).abs() < 1e-11;
        assert!(crossing.is_none_or(on_surface), "{crossings:?}: {input:?}");
    }
    // The shape is convex, so the way in and the way out have its inside between them.
    let (entry, exit) = (crossings[0].unwrap_or(0.0), crossings[1].unwrap_or(1.0));
    assert!(entry < exit && depth(entry.midpoint(exit)) > 0.0, "{crossings:?}: {input:?}");
    true
}

fn agrees(count: usize, mut draw: impl FnMut(&mut Random) -> (Capsule, Vec3, Vec3)) {
    let mut random = Random::new(6);
    let draws = (0..count).map(|_| draw(&mut random));
    let blocked = draws.filter(|&(capsule, from, to)| check(capsule, from, to)).count();
    assert!((count / 20..count - count / 20).contains(&blocked), "{blocked} of {count} blocked");
}

#[test]
fn capsules_anywhere() {
    agrees(300, |random| {
        let radius = random.between(0.1, 5.0);
        let [a, b, from, to] = [(); 4].map(|()| random.point(8.0));
        (Capsule { a, b, radius }, from, to)
    });
}

#[test]
fn spheres_anywhere() {
    agrees(200, |random| {
        let (center, radius) = (random.point(4.0), random.between(0.1, 6.0));
        (Capsule { a: center, b: center, radius }, random.point(8.0), random.point(8.0))
    });
}

#[test]
fn on_a_grid_full_of_ties() {
    agrees(1200, |random| {
        let [a, b, from, to] = [(); 4].map(|()| random.grid_point(3));
        (Capsule { a, b, radius: random.0.i32(0..=3) as f32 }, from, to)
    });
}

#[test]
fn along_the_axes_where_tangents_are_exact() {
    agrees(1500, |random| {
        let mut along_an_axis = |size| {
            let start = random.grid_point(size);
            (start, start + Vec3::AXES[random.0.usize(..3)] * random.0.i32(-6..=6) as f32)
        };
        let ((a, b), (from, to)) = (along_an_axis(1), along_an_axis(3));
        (Capsule { a, b, radius: random.0.i32(1..=3) as f32 }, from, to)
    });
}

/// Rounding may call a tangent blocked while it finds no root. A bullet still needs a distance.
#[test]
fn a_tangent_that_blocks_crosses_where_it_touches() {
    let (mut random, mut blocked) = (Random::new(7), 0);
    for _ in 0..20_000 {
        // The segment lies in the plane x = radius, which touches the capsule along its side.
        let radius = random.between(0.1, 3.0);
        let [a, b, from, to] = [0.0, 0.0, radius, radius].map(|x| random.point(10.0).with_x(x));
        let capsule = Capsule { a, b, radius };
        let [a, b, p, q] = [a, b, from, to].map(|point| point.as_dvec3());
        let (path, axis) = (q - p, b - a);
        if capsule.blocks(from, to) && path.normalize().cross(axis.normalize()).x.abs() > 0.1 {
            let touch = (a - p).cross(axis).x / path.cross(axis).x;
            let near = |t: Option<f64>| t.is_some_and(|t| (t - touch).abs() < 1e-5);
            assert!(capsule.crossings(from, to).into_iter().all(near), "{capsule:?} {from} {to}");
            blocked += 1;
        }
    }
    assert!(blocked > 100, "only {blocked} tangents were called blocked");
}

#[test]
fn an_end_on_the_surface_is_a_crossing() {
    let sphere = Capsule { a: Vec3::ZERO, b: Vec3::ZERO, radius: 5.0 };
    let (surface, beyond) = (vec3(3.0, 4.0, 0.0), vec3(-9.0, -12.0, 0.0));
    assert_eq!(sphere.crossings(surface, beyond), [Some(0.0), Some(0.5)]);
    assert_eq!(sphere.crossings(beyond, surface), [Some(0.5), Some(1.0)]);
    assert!(!sphere.blocks(surface, -beyond) && !sphere.blocks(surface, -surface));
}
