//! A mesh's own tree, and the f32 filter that tests one ray against a leaf of triangles.

use std::sync::Arc;

use glam::Vec3;
use tickproof_math::triangle;
use tickproof_spec::Mesh;

use super::tilts::{Tilts, tilts};
use super::upright::{BOX_TRIANGLES, Upright};
use super::walls::{Outline, outlines};
use crate::column::bytes;
use crate::lanes::*;
use crate::tree::{Bounds, Builder, Item, Link, Node};

/// Builds a mesh's hierarchy now, on this thread, and keeps it with the mesh and all of its clones.
///
/// Otherwise it is built by the first call that places the mesh. A mesh that is set without a
/// pose takes a copy of the hierarchy.
///
/// ```
/// use tickproof_fast::detection::Detection;
/// use tickproof_fast::{Mesh, Obstacle, MeshPose, Rules, glam::Vec3, prepare_mesh};
///
/// let loading = std::thread::spawn(|| {
///     Mesh::new(vec![Vec3::ZERO, Vec3::X, Vec3::Z], vec![[0, 1, 2]]).inspect(prepare_mesh)
/// });
/// let sail = loading.join().unwrap()?;
///
/// let mut world = Detection::new(Rules::Corrected);
/// for id in 0..2000 {
///     let pose = MeshPose::at(Vec3::Y * id as f32);
///     world.set_obstacle(id, Obstacle::posed_mesh(sail.clone(), pose))?;
/// }
/// # Ok::<(), tickproof_fast::Error>(())
/// ```
pub fn prepare_mesh(mesh: &Mesh) {
    Hierarchy::shared(mesh);
}

/// A tree over a mesh's triangles, in the mesh's own space.
#[derive(Clone, Debug)]
pub(super) struct Hierarchy {
    pub(super) root: (Bounds, Link),
    pub(super) nodes: Vec<Node>,
    pub(super) leaves: Vec<Leaf>,
    /// The box that each leaf is, up to the last that is one.
    pub(super) uprights: Vec<Option<Upright>>,
}

impl Hierarchy {
    /// The one that every pose of a mesh shares.
    pub(super) fn shared(mesh: &Mesh) -> &Arc<Self> {
        // Three corners in a line are kept, since rounding them into place can give them an area.
        mesh.attach(|| Arc::new(Self::new(mesh, 0, |[a, b, c]| a != b && b != c && c != a)))
    }

    fn new(mesh: &Mesh, owner: u32, can_block: fn([Vec3; 3]) -> bool) -> Self {
        let mut builder = Builder::default();
        let items = &mut builder.items;
        items.reserve(mesh.indices().len());
        let (mut index, mut boxes) = (0, Vec::new());
        while index < mesh.indices().len() {
            let (corners, mut size, mut count) = (mesh.triangle(index), 1, 1);
            let mut bounds = Bounds::of(corners);
            // A box gets a leaf to itself, which then has a quicker test.
            if let Some(upright) = Upright::in_mesh(mesh, index) {
                (size, count) = (BLOCK as u32, BOX_TRIANGLES);
                bounds = Bounds::of((index..index + count).flat_map(|at| mesh.triangle(at)));
                boxes.push((index as u32, upright));
            }
            if can_block(corners) {
                items.push(Item { bounds, index: index as u32, size });
            }
            index += count;
        }
        let room = boxes.len() + (items.len() - boxes.len()).div_ceil(12);
        let (mut nodes, mut leaves, mut uprights) =
            (Vec::new(), Vec::with_capacity(room), Vec::new());
        let root = builder.build(BLOCK, owner, &mut nodes, &mut |items| {
            match *items {
                [Item { index, size: 2.., .. }] => {
                    uprights.resize(leaves.len(), None);
                    uprights.push(Some(boxes[boxes.partition_point(|it| it.0 < index)].1));
                    leaves.push(Leaf::new(mesh, index..index + BOX_TRIANGLES as u32));
                }
                _ => leaves.push(Leaf::new(mesh, items.iter().map(|item| item.index))),
            }
            Link::to_leaf(owner, leaves.len() - 1)
        });
        uprights.shrink_to_fit();
        nodes.shrink_to_fit();
        leaves.shrink_to_fit();
        Self { root, nodes, leaves, uprights }
    }

    fn copy_for(&self, owner: u32) -> Self {
        let mut copy = self.clone();
        copy.root.1.owner = owner;
        copy.nodes.iter_mut().for_each(|node| node.owner = [owner; BLOCK]);
        copy
    }

    /// With those of the mesh that it is over.
    pub(super) fn bytes(&self, mesh: &Mesh) -> usize {
        let source = size_of_val(mesh.vertices()) + size_of_val(mesh.indices());
        source + bytes(&self.nodes) + bytes(&self.leaves) + bytes(&self.uprights)
    }
}

/// A mesh in world space. Its links name its slot, so its tree is one with those above it.
#[derive(Debug)]
pub(super) struct MeshTree {
    pub(super) mesh: Mesh,
    pub(super) tree: Hierarchy,
    /// One for each leaf, or none.
    pub(super) outlines: Vec<Outline>,
    /// One for each node, or none.
    pub(super) tilts: Vec<Tilts>,
}

impl MeshTree {
    pub(super) fn new(mesh: Mesh, owner: u32) -> Self {
        let tree = match mesh.attached::<Arc<Hierarchy>>() {
            Some(prepared) => prepared.copy_for(owner),
            None => Hierarchy::new(&mesh, owner, |corners| !triangle::is_degenerate(corners)),
        };
        Self { outlines: outlines(&mesh, &tree.leaves), tilts: tilts(&mesh, &tree), mesh, tree }
    }

    pub(super) fn bytes(&self) -> usize {
        self.tree.bytes(&self.mesh) + bytes(&self.outlines) + bytes(&self.tilts)
    }

    pub(super) fn corners(&self, leaf: &Leaf, lane: usize) -> [Vec3; 3] {
        leaf.corners(&self.mesh, lane)
    }
}

/// Up to sixteen triangles, each as a corner and the two edges from it.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(super) struct Leaf {
    pub(super) corner: [[f32; BLOCK]; 3],
    pub(super) first_edge: [[f32; BLOCK]; 3],
    pub(super) second_edge: [[f32; BLOCK]; 3],
    /// The edges' cross product, from f64, so that slivers keep an accurate plane.
    normal: [[f32; BLOCK]; 3],
    /// The sum of both edges' 1-norms, or 0 in an unused lane.
    pub(super) edge_size: [f32; BLOCK],
    /// The highest corner's z.
    top: [f32; BLOCK],
    triangle: [u32; BLOCK],
}

impl Leaf {
    /// The cache lines that every test reads: all but `top` and `triangle`.
    pub(super) const HOT_LINES: usize = 13;

    fn new(mesh: &Mesh, triangles: impl Iterator<Item = u32>) -> Self {
        let zeros = [[0.0; BLOCK]; 3];
        let mut leaf = Self {
            corner: zeros,
            first_edge: zeros,
            second_edge: zeros,
            normal: zeros,
            edge_size: [0.0; BLOCK],
            top: [0.0; BLOCK],
            triangle: [0; BLOCK],
        };
        for (lane, index) in triangles.enumerate() {
            let [a, b, c] = mesh.triangle(index as usize);
            let normal = (b.as_dvec3() - a.as_dvec3()).cross(c.as_dvec3() - a.as_dvec3()).as_vec3();
            for axis in 0..3 {
                leaf.corner[axis][lane] = a[axis];
                leaf.first_edge[axis][lane] = (b - a)[axis];
                leaf.second_edge[axis][lane] = (c - a)[axis];
                leaf.normal[axis][lane] = normal[axis];
            }
            leaf.edge_size[lane] = ((b - a).abs() + (c - a).abs()).element_sum();
            leaf.top[lane] = a.z.max(b.z).max(c.z);
            leaf.triangle[lane] = index;
        }
        leaf
    }

    pub(super) fn normal(&self, lane: usize) -> Vec3 {
        Vec3::from_array(self.normal.each_ref().map(|axis| axis[lane]))
    }

    pub(super) fn corners(&self, mesh: &Mesh, lane: usize) -> [Vec3; 3] {
        mesh.triangle(self.triangle[lane] as usize)
    }

    /// Whether it surely blocks one ray, and whether it may, in the lowest bit. It is quicker than a
    /// [`Facing`], and leaves more in doubt.
    #[inline(always)]
    pub(super) fn test_ray<S: Simd>(&self, simd: S, eye: Triple<S>, ray: Triple<S>) -> Filtered {
        let (mut sure, mut maybe) =
            (S::mask32s::splat(simd, false), S::mask32s::splat(simd, false));
        for at in vectors(simd, BLOCK) {
            let corner = Triple::load(simd, &self.corner, at) - eye;
            let (normal, across) = (Triple::load(simd, &self.normal, at), ray.cross(corner));
            let whole = ray.dot(normal);
            let first = flip::<S>(across.dot(Triple::load(simd, &self.first_edge, at)), whole);
            let second = flip::<S>(across.dot(Triple::load(simd, &self.second_edge, at)), -whole);
            let (volume, whole) = (flip::<S>(corner.dot(normal), whole), whole.abs());
            let least = first.min(second).min(volume).min(whole - volume.max(first + second));

            let edge_size = floats(simd, &self.edge_size, at);
            let squares = corner.dot_plus(corner, ray.dot_plus(ray, edge_size * edge_size));
            let error = squares.mul_add(edge_size * (24.0 * ROUNDING), TINY);
            sure |= least.simd_gt(error);
            maybe |= least.simd_ge(-error) & edge_size.simd_gt(0.0);
        }
        Filtered { sure: sure.any_true().into(), maybe: maybe.any_true().into() }
    }

    /// Whether a lane is used. Used lanes come first, and a leaf has at least one.
    #[inline(always)]
    pub(super) fn holds(&self, lane: usize) -> bool {
        lane == 0 || self.edge_size[lane] > 0.0
    }
}

/// A vector of triangles, set up once for every ray from one eye.
///
/// With `A` the corner less the eye and `D` a ray, the line meets a triangle when `D·(A×E₁)`,
/// `D·(E₂×A)` and `D·N` less those two all have the sign of `A·N`, and the segment reaches it
/// when `D·N − A·N` has too. `docs/bounds.md` derives the error bounds.
pub(super) struct Facing<S: Simd> {
    first: Triple<S>,
    second: Triple<S>,
    normal: Triple<S>,
    edge_error: S::f32s,
    plane_error: S::f32s,
    /// `A·N`, or infinity where the triangle cannot block.
    volume: S::f32s,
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

        let distance = corner.abs().largest();
        let normal_size = (edge_size * edge_size).mul_add(ROUNDING / 16.0, normal.abs().sum());
        let plane_error = (normal_size * (10.0 * ROUNDING)).mul_add(distance + longest, TINY);
        let edge_error = edge_size.mul_add(distance + distance, normal_size);
        let edge_error = edge_error.mul_add(12.0 * ROUNDING * longest, TINY);

        let volume = corner.dot(normal);
        let mut sign = splat(simd, 1.0).copysign(volume);
        let mut can_block = edge_size.simd_gt(0.0);
        let unsure = volume.abs().simd_le(plane_error) & can_block;
        if unsure.any_true() {
            let mut exact = [0.0; BLOCK];
            exact_signs(tree, leaf, at, eye, unsure.to_bitmask(), &mut exact);
            sign = unsure.select(floats(simd, &exact, 0), sign);
            // An eye in a triangle's plane is never blocked by it.
            can_block &= sign.simd_ne(0.0);
        }

        let toward = corner.scaled(sign);
        let volume = can_block.select(volume * sign, splat(simd, f32::INFINITY));
        Self {
            first: toward.cross(Triple::load(simd, &leaf.first_edge, at)),
            second: Triple::load(simd, &leaf.second_edge, at).cross(toward),
            normal: normal.scaled(sign),
            edge_error,
            plane_error,
            volume,
        }
    }

    /// The triangles that surely block the ray, and those that may.
    #[inline(always)]
    fn test(&self, ray: Triple<S>) -> (S::mask32s, S::mask32s) {
        let (first, second, whole) =
            (ray.dot(self.first), ray.dot(self.second), ray.dot(self.normal));
        let inside = first.min(second).min(whole - first - second);
        (
            inside.simd_gt(self.edge_error) & whole.simd_gt(self.volume + self.plane_error),
            inside.simd_ge(-self.edge_error) & whole.simd_ge(self.volume - self.plane_error),
        )
    }

    /// The bits of the triangles that may block some ray within a box of directions.
    #[inline(always)]
    pub(super) fn near(&self, middle: Triple<S>, half: Triple<S>) -> u64 {
        let third = self.normal - self.first - self.second;
        let inside = greatest(self.first, middle, half)
            .min(greatest(self.second, middle, half))
            .min(greatest(third, middle, half));
        (inside.simd_ge(-self.edge_error)
            & greatest(self.normal, middle, half).simd_ge(self.volume - self.plane_error))
        .to_bitmask()
    }

    /// A quicker form for many rays, which leaves more in doubt.
    #[inline(always)]
    pub(super) fn padded(&self) -> Padded<S> {
        let Self { first, second, normal, edge_error, plane_error, volume } = *self;
        let error = edge_error + plane_error;
        Padded { first, second, normal, error, volume: error.mul_add(2.0, volume) }
    }

    /// The same as [`test`](Self::test), without the doubt about floors at or below `low`, the ray's lower end.
    #[inline(always)]
    pub(super) fn test_above(
        &self,
        simd: S,
        leaf: &Leaf,
        at: usize,
        ray: Triple<S>,
        low: f32,
    ) -> Filtered {
        let (sure, maybe) = self.test(ray);
        Filtered::new::<S>(sure, maybe & floats(simd, &leaf.top, at).simd_gt(low))
    }
}

/// The greatest dot product of `normal` with any point of a box.
#[inline(always)]
fn greatest<S: Simd>(normal: Triple<S>, middle: Triple<S>, half: Triple<S>) -> S::f32s {
    normal.dot(middle) + normal.abs().dot(half)
}

/// A [`Facing`] with one error for all its tests, which is added to each as it is worked out.
pub(super) struct Padded<S: Simd> {
    first: Triple<S>,
    second: Triple<S>,
    normal: Triple<S>,
    error: S::f32s,
    /// `A·N` plus twice the error.
    volume: S::f32s,
}

impl<S: Simd> Padded<S> {
    /// The least of the four tests plus the error. It is positive if the triangle may block the ray.
    #[inline(always)]
    pub(super) fn depth(&self, ray: Triple<S>) -> S::f32s {
        let (first, second) =
            (ray.dot_plus(self.first, self.error), ray.dot_plus(self.second, self.error));
        let whole = ray.dot_plus(self.normal, self.error * 3.0);
        first.min(second).min(whole - self.volume.max(first + second))
    }

    /// Past this depth it surely does.
    #[inline(always)]
    pub(super) fn surely(&self) -> S::f32s {
        self.error + self.error
    }

    #[inline(always)]
    pub(super) fn lanes(&self) -> Lanes<S> {
        let Self { first: a, second: b, normal: n, error, volume } = *self;
        Lanes([a.x, a.y, a.z, b.x, b.y, b.z, n.x, n.y, n.z, error, volume])
    }
}

/// A [`Padded`] in memory, to take single triangles from.
pub(super) struct Lanes<S: Simd>([S::f32s; 11]);

impl<S: Simd> Lanes<S> {
    /// One triangle in every lane, to test against a vector of rays.
    #[inline(always)]
    pub(super) fn get(&self, simd: S, lane: usize) -> Padded<S> {
        let field = |number: usize| self.0[number][lane % width::<S>()];
        let triple = |first: usize| Vec3::new(field(first), field(first + 1), field(first + 2));
        Padded {
            first: Triple::splat(simd, triple(0)),
            second: Triple::splat(simd, triple(3)),
            normal: Triple::splat(simd, triple(6)),
            error: splat(simd, field(9)),
            volume: splat(simd, field(10)),
        }
    }
}

#[cold]
#[inline(never)]
fn exact_signs(tree: &MeshTree, leaf: &Leaf, at: usize, eye: Vec3, lanes: u64, signs: &mut [f32]) {
    for lane in Bits(lanes) {
        signs[lane] = -triangle::side(tree.corners(leaf, at + lane), eye) as f32;
    }
}
