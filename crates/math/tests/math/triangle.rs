//! The triangle predicates against big rationals.

use glam::{Vec3, vec3};
use num_traits::{Signed, Zero};
use tickproof_math::triangle;

use crate::random::Random;
use crate::rational::{Point, Ratio, rounded};

/// The rule as the docs word it: find the crossing point, and ask whether it is inside.
fn true_crossing(corners: [Vec3; 3], from: Vec3, to: Vec3) -> Option<Ratio> {
    if corners.iter().all(|corner| corner.z <= from.z.min(to.z)) {
        return None;
    }
    let ([a, b, c], p, q) = (corners.map(Point::new), Point::new(from), Point::new(to));
    let normal = (&b - &a).cross(&(&c - &a));
    let (before, after) = (normal.dot(&(&p - &a)), normal.dot(&(&q - &a)));
    if !(&before * &after).is_negative() {
        return None;
    }
    let share = &before / (&before - after);
    let point = p.toward(&q, &share);
    let outside =
        |(u, v): (&Point, &Point)| (v - u).cross(&(&point - u)).dot(&normal).is_negative();
    (![(&a, &b), (&b, &c), (&c, &a)].into_iter().any(outside)).then_some(share)
}

/// Checks `count` triangles and segments, of which a fair share must block and a fair share not.
fn agrees(count: usize, mut draw: impl FnMut(&mut Random) -> ([Vec3; 3], Vec3, Vec3)) {
    let (mut random, mut blocked) = (Random::new(4), 0);
    for _ in 0..count {
        let (corners, from, to) = draw(&mut random);
        let truth = true_crossing(corners, from, to).map(|share| rounded(&share));
        let input = (corners, from, to);
        assert_eq!(triangle::blocks(corners, from, to), truth.is_some(), "{input:?}");
        if let Some(truth) = truth {
            let found = triangle::crossing(corners, from, to);
            assert!((found - truth).abs() <= 2e-12 * truth, "{found} for {truth}: {input:?}");
            blocked += 1;
        }
    }
    assert!((count / 50..count - count / 50).contains(&blocked), "{blocked} of {count} blocked");
}

fn any_five(mut point: impl FnMut() -> Vec3) -> ([Vec3; 3], Vec3, Vec3) {
    ([point(), point(), point()], point(), point())
}

#[test]
fn on_a_grid_full_of_ties() {
    agrees(6000, |random| any_five(|| random.grid_point(2)));
}

#[test]
fn at_unrelated_magnitudes() {
    agrees(1000, |random| any_five(|| random.wild_point()));
}

#[test]
fn through_an_edge_to_within_rounding() {
    agrees(800, |random| {
        let (corners, from, _) = any_five(|| random.point(100.0));
        let edge = random.0.usize(..3);
        let aim = corners[edge].lerp(corners[(edge + 1) % 3], random.0.f32());
        (corners, from, from.lerp(aim, 2.0))
    });
}

#[test]
fn at_grazing_angles() {
    agrees(1200, |random| {
        let ([a, b, c], ..) = any_five(|| random.point(1000.0));
        let lift = 10f64.powi(random.0.i32(-7..=1));
        let mut near_plane =
            || a.lerp(b, random.0.f32()).lerp(c, random.0.f32()) + random.point(lift);
        ([a, b, c], near_plane(), near_plane())
    });
}

/// Only an exact sum tells how far the start is from a plane that it all but lies in.
#[test]
fn from_a_hair_off_the_plane() {
    agrees(600, |random| {
        let (a, b) = (random.point(1000.0), random.point(1000.0));
        let hair = random.point(1.0) * 2f32.powi(random.0.i32(-50..=-10));
        ([a, -a, b], hair, random.point(100.0))
    });
}

#[test]
fn the_front_is_counter_clockwise() {
    let sides =
        [1.0, 0.0, -1.0].map(|z| triangle::side([Vec3::ZERO, Vec3::X, Vec3::Y], vec3(7.0, 7.0, z)));
    assert_eq!(sides, [1, 0, -1]);
}

#[test]
fn degenerate_means_no_area() {
    let (mut random, mut degenerate) = (Random::new(5), 0);
    for _ in 0..2000 {
        let (corners, ..) = any_five(|| random.grid_point(1) * 0.1);
        let [a, b, c] = corners.map(Point::new);
        let normal = (&b - &a).cross(&(&c - &a));
        assert_eq!(triangle::is_degenerate(corners), normal.dot(&normal).is_zero(), "{corners:?}");
        degenerate += usize::from(triangle::is_degenerate(corners));
    }
    assert!(degenerate > 100);
}

/// Powers of two change no rounding, so any difference is a term of the wrong degree.
#[test]
fn a_crossing_has_the_same_bits_at_any_scale() {
    let (mut random, mut crossed) = (Random::new(11), 0);
    for _ in 0..2000 {
        let points = [(); 5].map(|()| random.point(4.0) * random.between(0.1, 1.0));
        let crossing = |scale: f32| {
            let [a, b, c, from, to] = points.map(|point| point * scale);
            triangle::blocks([a, b, c], from, to).then(|| triangle::crossing([a, b, c], from, to))
        };
        let scaled = [2f32.powi(-30), 2f32.powi(25)].map(crossing);
        assert_eq!(scaled, [crossing(1.0); 2], "{points:?}");
        crossed += usize::from(scaled[0].is_some());
    }
    assert!(crossed > 50, "only {crossed} segments crossed");
}
