//! Nothing is seen through the seams of a closed mesh.

use glam::{Quat, Vec3};
use tickproof_math::{DISTANCE_SLACK, cuboid, triangle};

use crate::random::Random;

/// A turned box or octahedron about `center`, at least `size / 2` thick in every direction.
fn closed_mesh(random: &mut Random, center: Vec3, size: f32) -> Vec<[Vec3; 3]> {
    let (half, rotation): (_, Quat) = ((random.point(1.0).abs() + 1.0) * size, random.rotation());
    if random.0.bool() {
        return cuboid::triangles(&cuboid::corners(center, half, rotation)).collect();
    }
    let tip = |axis: usize, face: usize| {
        let sign = if face >> axis & 1 == 1 { 1.0 } else { -1.0 };
        center + rotation * (Vec3::AXES[axis] * half * sign)
    };
    (0..8).map(|face| [0, 1, 2].map(|axis| tip(axis, face))).collect()
}

#[test]
fn a_million_segments_aimed_at_edges_and_vertices_leak_nothing() {
    let (mut random, mut on_a_seam) = (Random::new(10), 0);
    for _ in 0..2000 {
        let size = 10f32.powi(random.0.i32(-3..=4));
        // About the origin, doubling a vertex aims through it exactly.
        let center = random.point(f64::from(size) * 100.0) * f32::from(random.0.bool());
        let mesh = closed_mesh(&mut random, center, size);
        for _ in 0..500 {
            let (corners, edge) = (mesh[random.0.usize(..mesh.len())], random.0.usize(..3));
            let along = [0.0, 0.5, random.0.f32()][random.0.usize(..3)];
            let aim = corners[edge].lerp(corners[(edge + 1) % 3], along);
            let inside = center + random.point(f64::from(size) / 4.0) * f32::from(random.0.bool());
            let outside = inside + (aim - inside) * 2.0;

            let crossings: Vec<f64> = (mesh.iter())
                .filter(|&&corners| triangle::blocks(corners, outside, inside))
                .map(|&corners| triangle::crossing(corners, outside, inside))
                .collect();
            assert!(!crossings.is_empty(), "{outside} to {inside} leaks through {mesh:?}");
            let tie = crossings.iter().all(|t| *t <= crossings[0] * DISTANCE_SLACK);
            assert!(tie, "the triangles of one seam are crossed at {crossings:?}");
            on_a_seam += usize::from(crossings.len() > 1);
        }
    }
    assert!(on_a_seam > 50_000, "only {on_a_seam} segments met a seam exactly");
}
