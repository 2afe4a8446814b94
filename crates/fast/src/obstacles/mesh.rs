//! A mesh's own tree, and the f32 filter that tests one ray against a leaf of triangles.

use glam::Vec3;
use tickproof_math::triangle;
use tickproof_spec::Mesh;

use crate::column::bytes;
use crate::lanes::*;
use crate::tree::{self, Bounds, Item, Link, Node};

#[derive(Debug)]
pub(super) struct MeshTree {
    mesh: Mesh,
    pub(super) root: (Bounds, Link),
    pub(super) nodes: Vec<Node>,
    pub(super) leaves: Vec<Leaf>,
}

impl MeshTree {
    pub(super) fn new(mesh: Mesh, owner: u32) -> Self {
        let mut items = Vec::with_capacity(mesh.indices().len());
        for (corners, index) in mesh.triangles().zip(0..) {
            if !triangle::is_degenerate(corners) {
                items.push(Item { bounds: Bounds::of(corners), index });
            }
        }
        let (mut nodes, mut leaves) = (Vec::new(), Vec::with_capacity(items.len().div_ceil(12)));
        let root = tree::build(&mut items, BLOCK, owner, &mut nodes, &mut |items| {
            leaves.push(Leaf::new(&mesh, items));
            Link::to_leaf(owner, leaves.len() - 1)
        });
        nodes.shrink_to_fit();
        leaves.shrink_to_fit();
        Self { mesh, root, nodes, leaves }
    }

    pub(super) fn is(&self, mesh: &Mesh) -> bool {
        // Clones share their storage, which spares comparing a whole level.
        let shared = std::ptr::eq(self.mesh.vertices(), mesh.vertices())
            && std::ptr::eq(self.mesh.indices(), mesh.indices());
        shared || self.mesh == *mesh
    }

    pub(super) fn corners(&self, leaf: &Leaf, lane: usize) -> [Vec3; 3] {
        self.mesh.triangle(leaf.triangle[lane] as usize)
    }

    pub(super) fn bytes(&self) -> usize {
        let source = size_of_val(self.mesh.vertices()) + size_of_val(self.mesh.indices());
        source + bytes(&self.nodes) + bytes(&self.leaves)
    }
}

/// Up to sixteen triangles, each as a corner and the two edges from it.
#[derive(Debug)]
#[repr(align(64))]
pub(super) struct Leaf {
    corner: [[f32; BLOCK]; 3],
    first_edge: [[f32; BLOCK]; 3],
    second_edge: [[f32; BLOCK]; 3],
    /// The edges' cross product, from f64, so that slivers keep an accurate plane.
    normal: [[f32; BLOCK]; 3],
    /// The sum of both edges' 1-norms.
    edge_size: [f32; BLOCK],
    /// The highest corner's z. It is −∞ in an unused lane, which therefore never blocks.
    top: [f32; BLOCK],
    triangle: [u32; BLOCK],
}

impl Leaf {
    fn new(mesh: &Mesh, items: &[Item]) -> Self {
        let zeros = [[0.0; BLOCK]; 3];
        let mut leaf = Self {
            corner: zeros,
            first_edge: zeros,
            second_edge: zeros,
            normal: zeros,
            edge_size: [0.0; BLOCK],
            top: [f32::NEG_INFINITY; BLOCK],
            triangle: [0; BLOCK],
        };
        for (lane, item) in items.iter().enumerate() {
            let [a, b, c] = mesh.triangle(item.index as usize);
            let normal = (b.as_dvec3() - a.as_dvec3()).cross(c.as_dvec3() - a.as_dvec3()).as_vec3();
            for axis in 0..3 {
                leaf.corner[axis][lane] = a[axis];
                leaf.first_edge[axis][lane] = (b - a)[axis];
                leaf.second_edge[axis][lane] = (c - a)[axis];
                leaf.normal[axis][lane] = normal[axis];
            }
            leaf.edge_size[lane] = ((b - a).abs() + (c - a).abs()).element_sum();
            leaf.top[lane] = item.bounds.max.z;
            leaf.triangle[lane] = item.index;
        }
        leaf
    }

    /// Whether a lane is used. Used lanes come first, and a leaf has at least one.
    #[inline(always)]
    pub(super) fn holds(&self, lane: usize) -> bool {
        lane == 0 || self.top[lane] > f32::NEG_INFINITY
    }
}

/// A vector of triangles, set up once for every ray from one eye.
///
/// With `A` the corner less the eye and `D` a ray, the line meets a triangle when `D·(A×E₁)`,
/// `D·(E₂×A)` and `D·N` less those two all have the sign of `A·N`, and the segment reaches it
/// when `D·N − A·N` has too. `docs/performance.md` derives the error bounds.
pub(super) struct Facing<S: Simd> {
    first: Triple<S>,
    second: Triple<S>,
    normal: Triple<S>,
    volume: S::f32s,
    edge_error: S::f32s,
    plane_error: S::f32s,
    top: S::f32s,
}

impl<S: Simd> Facing<S> {
    /// `longest` bounds every coordinate of every ray that will be tested.
    #[inline(always)]
    pub(super) fn new(
        simd: S,
        tree: &MeshTree,
        leaf: &Leaf,
        at: usize,
        eye: Vec3,
        longest: f32,
    ) -> Self {
        let corner = Triple::load(simd, &leaf.corner, at) - Triple::splat(simd, eye);
        let normal = Triple::load(simd, &leaf.normal, at);
        let edge_size = floats(simd, &leaf.edge_size, at);
        let mut top = floats(simd, &leaf.top, at);

        let distance = corner.abs().largest();
        let normal_size = (edge_size * edge_size).mul_add(ROUNDING / 16.0, normal.abs().sum());
        let plane_error = (normal_size * (8.0 * ROUNDING)).mul_add(distance + longest, TINY);
        let edge_error = edge_size.mul_add(distance + distance, normal_size);
        let edge_error = edge_error.mul_add(12.0 * ROUNDING * longest, TINY);

        let volume = corner.dot(normal);
        let mut sign = splat(simd, 1.0).copysign(volume);
        let unsure = volume.abs().simd_le(plane_error) & top.simd_gt(f32::NEG_INFINITY);
        if unsure.any_true() {
            let mut exact = [0.0; BLOCK];
            exact_signs(tree, leaf, at, eye, unsure.to_bitmask(), &mut exact);
            sign = unsure.select(floats(simd, &exact, 0), sign);
            // An eye in a triangle's plane is never blocked by it.
            top = sign.simd_eq(0.0).select(splat(simd, f32::NEG_INFINITY), top);
        }

        let toward = corner.scaled(sign);
        Self {
            first: toward.cross(Triple::load(simd, &leaf.first_edge, at)),
            second: Triple::load(simd, &leaf.second_edge, at).cross(toward),
            normal: normal.scaled(sign),
            volume: volume * sign,
            edge_error,
            plane_error,
            top,
        }
    }

    /// Which triangles block the ray, whose lower end is at height `low`.
    #[inline(always)]
    pub(super) fn test(&self, ray: Triple<S>, low: S::f32s) -> Filtered {
        let (first, second, whole) =
            (ray.dot(self.first), ray.dot(self.second), ray.dot(self.normal));
        let inside = first.min(second).min(whole - first - second);
        let beyond = whole - self.volume;
        let maybe = self.top.simd_gt(low)
            & inside.simd_ge(-self.edge_error)
            & beyond.simd_ge(-self.plane_error);
        let sure = maybe & inside.simd_gt(self.edge_error) & beyond.simd_gt(self.plane_error);
        Filtered::new::<S>(sure, maybe)
    }
}

#[cold]
#[inline(never)]
fn exact_signs(tree: &MeshTree, leaf: &Leaf, at: usize, eye: Vec3, lanes: u64, signs: &mut [f32]) {
    for lane in Bits(lanes) {
        signs[lane] = -triangle::side(tree.corners(leaf, at + lane), eye) as f32;
    }
}
