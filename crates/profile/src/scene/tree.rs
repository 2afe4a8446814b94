//! Finds the triangles near a box. Built for a quick start, since walking is never timed.

use glam::Vec3;
use tickproof_spec::Mesh;

use crate::Bounds;

const LEAF_TRIANGLES: usize = 6;

/// A hierarchy over triangles in Morton order, stored depth first.
#[derive(Debug)]
pub(crate) struct Tree {
    mesh: Mesh,
    order: Vec<u32>,
    nodes: Vec<Node>,
}

#[derive(Debug)]
struct Node {
    bounds: Bounds,
    /// Where its triangles start in `order`.
    first: u32,
    /// The first node that is not below it.
    after: u32,
}

impl Tree {
    pub(crate) fn new(mesh: Mesh) -> Self {
        let bounds = Bounds::of(mesh.vertices().iter().copied());
        let scale = ((1 << 21) - 1) as f32 / bounds.size().max_element();
        let code = |[a, b, c]: [Vec3; 3]| {
            let cell = (((a + b + c) / 3.0 - bounds.min) * scale).as_uvec3();
            spread(cell.x) << 2 | spread(cell.y) << 1 | spread(cell.z)
        };
        let mut keys: Vec<(u64, u32)> = mesh.triangles().map(code).zip(0..).collect();
        keys.sort_unstable();
        let mut tree = Self { mesh, order: keys.iter().map(|key| key.1).collect(), nodes: vec![] };
        tree.add_node(&keys, 0);
        tree
    }

    pub(crate) fn mesh(&self) -> &Mesh {
        &self.mesh
    }

    pub(crate) fn bounds(&self) -> Bounds {
        self.nodes[0].bounds
    }

    fn add_node(&mut self, keys: &[(u64, u32)], first: usize) -> Bounds {
        let index = self.nodes.len();
        self.nodes.push(Node { bounds: Bounds::EMPTY, first: first as u32, after: 0 });
        let bounds = if keys.len() <= LEAF_TRIANGLES {
            Bounds::of(keys.iter().flat_map(|key| self.mesh.triangle(key.1 as usize)))
        } else {
            let middle = match (keys[0].0 ^ keys[keys.len() - 1].0).checked_ilog2() {
                Some(bit) => keys.partition_point(|key| key.0 >> bit & 1 == 0),
                None => keys.len() / 2,
            };
            let low = self.add_node(&keys[..middle], first);
            low.union(self.add_node(&keys[middle..], first + middle))
        };
        (self.nodes[index].bounds, self.nodes[index].after) = (bounds, self.nodes.len() as u32);
        bounds
    }

    /// Visits every triangle whose bounds touch `region`.
    pub(crate) fn for_each_near(&self, region: &Bounds, mut visit: impl FnMut(u32, [Vec3; 3])) {
        let mut at = 0;
        while let Some(node) = self.nodes.get(at) {
            if !node.bounds.touches(region) {
                at = node.after as usize;
                continue;
            }
            at += 1;
            if node.after as usize == at {
                let end = self.nodes.get(at).map_or(self.order.len(), |next| next.first as usize);
                for &index in &self.order[node.first as usize..end] {
                    let corners = self.mesh.triangle(index as usize);
                    if Bounds::of(corners).touches(region) {
                        visit(index, corners);
                    }
                }
            }
        }
    }
}

/// Puts two zeros after each of the low 21 bits.
fn spread(cell: u32) -> u64 {
    let mut bits = u64::from(cell.min((1 << 21) - 1));
    bits = (bits | bits << 32) & 0x001f_0000_0000_ffff;
    bits = (bits | bits << 16) & 0x001f_0000_ff00_00ff;
    bits = (bits | bits << 8) & 0x100f_00f0_0f00_f00f;
    bits = (bits | bits << 4) & 0x10c3_0c30_c30c_30c3;
    (bits | bits << 2) & 0x1249_2492_4924_9249
}
