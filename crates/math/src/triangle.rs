//! Whether, and where, a segment crosses a triangle.

use glam::{DVec3, Vec3};
use robust::{Coord, Coord3D, orient2d, orient3d};

/// Whether the triangle blocks the segment, decided exactly.
#[inline]
pub fn blocks([a, b, c]: [Vec3; 3], from: Vec3, to: Vec3) -> bool {
    // Lets sight run along a floor, and stand on one.
    if a.z.max(b.z).max(c.z) <= from.z.min(to.z) {
        return false;
    }
    if side([a, b, c], from) * side([a, b, c], to) >= 0 {
        return false;
    }
    // The line is inside, or on an edge, unless it passes two edges on opposite sides.
    let edges = [side([from, a, b], to), side([from, b, c], to), side([from, c, a], to)];
    !(edges.contains(&1) && edges.contains(&-1))
}

/// 1 if the point is in front of the triangle's plane, −1 if behind, 0 if on it. Exact.
#[inline]
pub fn side([a, b, c]: [Vec3; 3], point: Vec3) -> i32 {
    let at = |v: Vec3| Coord3D { x: v.x, y: v.y, z: v.z };
    let behind = orient3d(at(a), at(b), at(c), at(point));
    i32::from(behind < 0.0) - i32::from(behind > 0.0)
}

/// Whether the triangle has no area. Exact.
pub fn is_degenerate(corners: [Vec3; 3]) -> bool {
    [(0, 1), (1, 2), (2, 0)].into_iter().all(|(x, y)| {
        let [a, b, c] = corners.map(|corner| Coord { x: corner[x], y: corner[y] });
        orient2d(a, b, c) == 0.0
    })
}

/// How far along the segment, 0 to 1, it crosses a triangle that [`blocks`] it.
///
/// Good to about 1e-12 relatively even at a grazing angle, so the triangles of a seam tie.
#[inline]
pub fn crossing(corners: [Vec3; 3], from: Vec3, to: Vec3) -> f64 {
    let (before, after) = (volume(corners, from), volume(corners, to));
    before / (before - after)
}

/// Six times the signed volume between a triangle and a point.
#[inline]
fn volume(corners: [Vec3; 3], point: Vec3) -> f64 {
    let ([a, b, c], p) = (corners.map(|corner| corner.as_dvec3()), point.as_dvec3());
    let (u, v, w) = (b - a, c - a, p - a);
    let estimate = u.cross(v).dot(w);
    let (u, v, w) = (u.abs(), v.abs(), w.abs());
    let size = DVec3::new(u.y * v.z + u.z * v.y, u.z * v.x + u.x * v.z, u.x * v.y + u.y * v.x);
    // The estimate is off by under 2⁻⁵⁰ of its terms' total size, so it serves unless they cancel.
    if estimate.abs() * 2048.0 >= size.dot(w) { estimate } else { exact_volume([a, b, c], p) }
}

#[cold]
fn exact_volume([a, b, c]: [DVec3; 3], p: DVec3) -> f64 {
    let mut sum = ExactSum { parts: [0.0; 48], len: 0 };
    for [u, v, w] in [[b, c, p], [c, a, p], [a, b, p], [b, a, c]] {
        for (i, j, k) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
            sum.add_product(u[i], v[j], w[k]);
            sum.add_product(-u[j], v[i], w[k]);
        }
    }
    sum.parts[..sum.len].iter().sum()
}

/// A sum with no rounding: parts whose bits do not overlap, smallest first.
struct ExactSum {
    parts: [f64; 48],
    len: usize,
}

impl ExactSum {
    /// Adds the product of three f32 values.
    fn add_product(&mut self, a: f64, b: f64, c: f64) {
        // a × b has 48 bits. Each half of it, times the 24 of c, still fits an f64.
        let pair = a * b;
        let high = f64::from_bits(pair.to_bits() & !((1 << 29) - 1));
        self.add(high * c);
        self.add((pair - high) * c);
    }

    fn add(&mut self, mut carry: f64) {
        let mut kept = 0;
        for index in 0..self.len {
            let part = self.parts[index];
            let sum = carry + part;
            let from_part = sum - carry;
            let lost = (carry - (sum - from_part)) + (part - from_part);
            if lost != 0.0 {
                self.parts[kept] = lost;
                kept += 1;
            }
            carry = sum;
        }
        self.parts[kept] = carry;
        self.len = kept + 1;
    }
}
