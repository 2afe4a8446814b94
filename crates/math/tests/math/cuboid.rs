//! A box's corners and triangles.

use glam::{Quat, Vec3, vec3};
use tickproof_math::{cuboid, triangle};

use crate::random::Random;

#[test]
fn bits_of_an_index_choose_the_positive_ends() {
    let corners = cuboid::corners(vec3(10.0, 20.0, 30.0), vec3(1.0, 2.0, 3.0), Quat::IDENTITY);
    let expected = [[9.0, 18.0, 27.0], [11.0, 18.0, 27.0], [9.0, 22.0, 27.0], [9.0, 18.0, 33.0]];
    assert_eq!([0, 1, 2, 4].map(|index| corners[index].to_array()), expected);
    assert_eq!(corners[7], vec3(11.0, 22.0, 33.0));
}

#[test]
fn axes_turn_as_glam_does_at_any_quaternion_length() {
    let mut random = Random::new(8);
    for _ in 0..1000 {
        let rotation = random.rotation() * random.between(0.001, 1000.0);
        for (axis, unit) in cuboid::axes(rotation).into_iter().zip(Vec3::AXES) {
            let expected = rotation.as_dquat().normalize() * unit.as_dvec3();
            assert!(axis.abs_diff_eq(expected, 1e-14), "{rotation}: {axis} for {expected}");
        }
    }
}

#[test]
fn triangles_close_the_box_and_face_outward() {
    let edges: Vec<_> =
        cuboid::TRIANGLES.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
    for &(a, b) in &edges {
        assert_eq!(edges.iter().filter(|&&edge| edge == (b, a)).count(), 1, "edge {a}–{b}");
    }
    let corners = cuboid::corners(Vec3::ZERO, Vec3::ONE, Quat::IDENTITY);
    let sides: Vec<_> =
        cuboid::triangles(&corners).map(|t| triangle::side(t, Vec3::ZERO)).collect();
    assert_eq!(sides, [-1; 12]);
}

#[test]
fn diagonals_are_those_in_the_docs() {
    let diagonals = [[0, 6], [1, 7], [0, 5], [2, 7], [0, 3], [4, 7]];
    for (face, diagonal) in cuboid::TRIANGLES.chunks(2).zip(diagonals) {
        assert!(face.iter().all(|triangle| diagonal.iter().all(|end| triangle.contains(end))));
    }
}
