//! The twelve triangles that a box stands for.

use glam::{DVec3, Quat, Vec3};

use crate::store_point;

/// Indices into [`corners`], wound counter-clockwise from outside: two each for −X, +X, −Y, +Y,
/// −Z and +Z.
#[rustfmt::skip]
pub const TRIANGLES: [[u32; 3]; 12] = [
    [0, 4, 6], [0, 6, 2], [1, 3, 7], [1, 7, 5],
    [0, 1, 5], [0, 5, 4], [2, 6, 7], [2, 7, 3],
    [0, 2, 3], [0, 3, 1], [4, 5, 7], [4, 7, 6],
];

/// The box's own X, Y and Z axes in the world.
pub fn axes(rotation: Quat) -> [DVec3; 3] {
    let [x, y, z, w] = rotation.to_array().map(f64::from);
    let length = (x * x + y * y + z * z + w * w).sqrt();
    let [x, y, z, w] = [x, y, z, w].map(|part| part / length);
    [
        DVec3::new(1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y + w * z), 2.0 * (x * z - w * y)),
        DVec3::new(2.0 * (x * y - w * z), 1.0 - 2.0 * (x * x + z * z), 2.0 * (y * z + w * x)),
        DVec3::new(2.0 * (x * z + w * y), 2.0 * (y * z - w * x), 1.0 - 2.0 * (x * x + y * y)),
    ]
}

/// The corners. Bits 0, 1 and 2 of an index choose the positive end of the box's X, Y and Z.
pub fn corners(center: Vec3, half_extents: Vec3, rotation: Quat) -> [Vec3; 8] {
    let axes = axes(rotation);
    std::array::from_fn(|index| {
        let arm = |axis: usize| {
            let sign = if index >> axis & 1 == 1 { 1.0 } else { -1.0 };
            axes[axis] * (sign * f64::from(half_extents[axis]))
        };
        store_point(center.as_dvec3() + (arm(0) + arm(1) + arm(2)))
    })
}

/// The triangles over a box's corners.
#[inline]
pub fn triangles(corners: &[Vec3; 8]) -> impl Iterator<Item = [Vec3; 3]> + '_ {
    let corner = |index| corners[index as usize];
    TRIANGLES.iter().map(move |&[a, b, c]| [corner(a), corner(b), corner(c)])
}
