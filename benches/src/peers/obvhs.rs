use std::time::Duration;

use glam::Vec3;
use obvhs::BvhBuildParams;
use obvhs::cwbvh::CwBvh;
use obvhs::cwbvh::builder::build_cwbvh_from_tris;
use obvhs::ray::Ray;
use obvhs::rt_triangle::RtTriangle;
use obvhs::triangle::Triangle;
use tickproof_fast::Mesh;

use super::Tracer;

/// obvhs's compressed wide BVH, from its slow builder, with an any-hit walk.
pub struct Obvhs {
    bvh: CwBvh,
    /// In the tree's order.
    triangles: Vec<RtTriangle>,
}

impl Obvhs {
    /// A level as triangles.
    pub fn new(mesh: &Mesh) -> Self {
        let triangle = |[a, b, c]: [Vec3; 3]| Triangle { v0: a.into(), v1: b.into(), v2: c.into() };
        let source: Vec<Triangle> = mesh.triangles().map(triangle).collect();
        let bvh =
            build_cwbvh_from_tris(&source, BvhBuildParams::slow_build(), &mut Duration::default());
        let ordered = bvh.primitive_indices.iter().map(|&index| source[index as usize]);
        Self { triangles: ordered.map(|t| RtTriangle::new(t.v0, t.v1, t.v2)).collect(), bvh }
    }
}

impl Tracer for Obvhs {
    fn keep_clear(
        &self,
        pairs: &[(u32, u32)],
        ends: impl Fn((u32, u32)) -> [Vec3; 2],
        clear: &mut Vec<(u32, u32)>,
    ) {
        clear.extend(pairs.iter().filter(|&&pair| {
            let [from, to] = ends(pair);
            let ray = Ray::new(from.into(), (to - from).into(), 0.0, 1.0);
            self.bvh.ray_traverse_miss(ray, |ray, index| self.triangles[index].intersect(ray))
        }));
    }
}
