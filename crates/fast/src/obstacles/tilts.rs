//! Closer bounds for the leaves of a mesh that is mostly sloping ground.
//!
//! The box of a patch of hillside is mostly air, and a ray that skims the ground meets one after
//! another. A *tilted* box is the same as seen from above, but its top and bottom follow the slope.
//! `docs/bounds.md` covers the rounding.

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use tickproof_spec::Mesh;
use tickproof_spec::limits::MIN_MAGNITUDE;

use super::mesh::{Hierarchy, Leaf};
use crate::lanes::*;
use crate::tree::{Node, meets};

/// The steepest slope along x or y.
const STEEPEST: f64 = 2.0;

/// A box is tilted if that leaves less than this share of its height.
const WORTH_TILTING: f64 = 0.5;

/// A mesh gets tilts only if it has a tilted box for every so many leaves.
const LEAVES_PER_TILT: usize = 4;

/// How far off a test can be, for each metre of the ray and of the box.
const ERROR: f32 = 128.0 * ROUNDING;

/// What stands for the heights of one node's boxes.
#[derive(Clone, Debug)]
#[repr(align(64))]
pub(super) struct Tilts {
    slope: [[f32; BLOCK]; 2],
    /// Where each is halfway up, at the middle of its box, and half its height.
    level: [f32; BLOCK],
    half: [f32; BLOCK],
}

/// One for each node, or none at all.
pub(super) fn tilts(mesh: &Mesh, tree: &Hierarchy) -> Vec<Tilts> {
    let mut tilted = 0;
    let mut of_node = |node: &Node| {
        let mut tilts = Tilts { slope: [[0.0; _]; 2], level: node.middle[2], half: node.half[2] };
        for lane in (0..BLOCK).filter(|&lane| node.half[0][lane] >= 0.0) {
            let (link, (middle, half)) = (node.link(lane), node.get(lane));
            let leaf = tree.leaves.get(link.item as usize);
            let fitted = leaf.and_then(|leaf| fit(mesh, leaf, middle));
            if let Some((slope, level, height)) =
                fitted.filter(|it| it.2 < WORTH_TILTING * f64::from(half.z))
            {
                [tilts.slope[0][lane], tilts.slope[1][lane]] = slope.as_vec2().into();
                (tilts.level[lane], tilts.half[lane], tilted) = (level, height as f32, tilted + 1);
            }
            tilts.half[lane] += ERROR * (half.max_element() + tilts.half[lane]) + MIN_MAGNITUDE;
        }
        tilts
    };
    let all: Vec<Tilts> = tree.nodes.iter().map(&mut of_node).collect();
    if tilted * LEAVES_PER_TILT < tree.leaves.len() { Vec::new() } else { all }
}

/// A leaf's mean slope, and the level and half height that hold it at that slope.
fn fit(mesh: &Mesh, leaf: &Leaf, middle: Vec3) -> Option<(DVec2, f32, f64)> {
    let lanes = (0..BLOCK).take_while(|&lane| leaf.holds(lane));
    let upward = |normal: DVec3| normal * normal.z.signum();
    let normal: DVec3 = lanes.clone().map(|lane| upward(leaf.normal(lane).as_dvec3())).sum();
    let slope = (-normal.xy() / normal.z).as_vec2().as_dvec2();
    if !slope.abs().cmple(DVec2::splat(STEEPEST)).all() || slope == DVec2::ZERO {
        return None;
    }
    let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
    for corner in lanes.flat_map(|lane| leaf.corners(mesh, lane)) {
        let from_middle = corner.as_dvec3() - middle.as_dvec3();
        let height = from_middle.z - slope.dot(from_middle.xy());
        (low, high) = (low.min(height), high.max(height));
    }
    let level = (f64::from(middle.z) + (low + high) / 2.0) as f32;
    let offset = f64::from(level) - f64::from(middle.z);
    Some((slope, level, (high - offset).max(offset - low)))
}

/// A vector of tilted boxes, as seen from an eye.
pub(super) struct Tilted<S: Simd> {
    middle: [S::f32s; 2],
    half: [S::f32s; 2],
    slope: [S::f32s; 2],
    /// The heights of their bottoms and tops, carried back along the slope to the eye.
    heights: [S::f32s; 2],
}

impl<S: Simd> Tilted<S> {
    /// `longest` bounds every coordinate of every ray that will be tested.
    #[inline(always)]
    pub(super) fn new(
        simd: S,
        node: &Node,
        tilts: &Tilts,
        at: usize,
        eye: Triple<S>,
        longest: S::f32s,
    ) -> Self {
        let middle =
            [floats(simd, &node.middle[0], at) - eye.x, floats(simd, &node.middle[1], at) - eye.y];
        let half = [floats(simd, &node.half[0], at), floats(simd, &node.half[1], at)];
        let slope = [floats(simd, &tilts.slope[0], at), floats(simd, &tilts.slope[1], at)];
        let level = above::<S>(slope, middle, floats(simd, &tilts.level, at) - eye.z);
        let reach = longest.mul_add(ERROR, floats(simd, &tilts.half, at));
        Self { middle, half, slope, heights: [level - reach, level + reach] }
    }

    /// Those that a ray may meet. `inverse` is what [`invert`](crate::tree::invert) gives for it.
    #[inline(always)]
    pub(super) fn meet(&self, ray: Triple<S>, inverse: Triple<S>) -> S::mask32s {
        let Self { middle, half, slope, heights } = *self;
        let (x, y) = (middle[0] * inverse.x, middle[1] * inverse.y);
        let (size_x, size_y) = (inverse.x.abs(), inverse.y.abs());
        let enter = (-half[0]).mul_add(size_x, x).max((-half[1]).mul_add(size_y, y)).max(0.0);
        let leave = half[0].mul_add(size_x, x).min(half[1].mul_add(size_y, y)).min(1.0);
        let rise = above::<S>(slope, [ray.x, ray.y], ray.z);
        let (first, last) = (enter * rise, leave * rise);
        meets::<S>([enter, leave])
            & first.min(last).max(heights[0]).simd_le(first.max(last).min(heights[1]))
    }
}

/// How far a point is above a slope through the eye.
#[inline(always)]
fn above<S: Simd>(slope: [S::f32s; 2], [x, y]: [S::f32s; 2], z: S::f32s) -> S::f32s {
    (-slope[0]).mul_add(x, (-slope[1]).mul_add(y, z))
}
