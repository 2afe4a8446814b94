//! Splits a face into triangles that cover it and nothing else.

use earcut::Earcut;
use glam::{DVec2, DVec3};

use super::Parsed;

/// Ear clipping is quadratic at worst, so a face that needs it has a limit.
const MAX_CONCAVE_CORNERS: usize = 20_000;

/// Keeps its buffers between faces.
#[derive(Default)]
pub(super) struct Triangulator {
    earcut: Earcut<f64>,
    flat: Vec<DVec2>,
    indices: Vec<u32>,
}

impl Triangulator {
    /// Gives `n − 2` triangles for `n ≥ 3` corners, wound as the outline is.
    pub(super) fn split(&mut self, outline: &[DVec3]) -> Parsed<&[[u32; 3]]> {
        let count = outline.len();
        self.indices.clear();
        if count == 3 || self.flatten(outline).is_none() || self.is_convex() {
            self.indices.extend((2..count as u32).flat_map(|last| [0, last - 1, last]));
        } else if count > MAX_CONCAVE_CORNERS {
            return Err(format!(
                "a face that is not convex has {count} corners; the limit is \
                 {MAX_CONCAVE_CORNERS}, so export triangles"
            ));
        } else {
            self.clip_ears();
        }
        Ok(self.indices.as_chunks().0)
    }

    /// Projects the outline so that it runs counter-clockwise. `None` if it has no area.
    fn flatten(&mut self, outline: &[DVec3]) -> Option<()> {
        let arms = || outline.iter().map(|&corner| corner - outline[0]);
        let normal: DVec3 = arms().zip(arms().skip(1)).map(|(a, b)| a.cross(b)).sum();
        let axis = normal.try_normalize()?.abs().max_position();
        // Dropping a coordinate is exact, so corners that are in line stay in line.
        let (u, v, side) = ((axis + 1) % 3, (axis + 2) % 3, normal[axis].signum());
        self.flat.clear();
        self.flat.extend(outline.iter().map(|corner| DVec2::new(corner[u] * side, corner[v])));
        Some(())
    }

    fn is_convex(&self) -> bool {
        let count = self.flat.len();
        let edge = |at: usize| self.flat[(at + 1) % count] - self.flat[at % count];
        // A doubled corner would hide the turn that is made there.
        (0..count).all(|at| edge(at) != DVec2::ZERO && edge(at).perp_dot(edge(at + 1)) >= 0.0)
    }

    fn clip_ears(&mut self) {
        let flat = &self.flat;
        self.earcut.earcut(flat.iter().map(DVec2::to_array), &[], &mut self.indices);
        for triangle in self.indices.as_chunks_mut::<3>().0 {
            let [a, b, c] = triangle.map(|corner| flat[corner as usize]);
            if (b - a).perp_dot(c - a) < 0.0 {
                triangle.swap(1, 2);
            }
        }
        // Corners in line are dropped. Triangles of no area keep the count that other tools give.
        self.indices.resize(3 * (flat.len() - 2), 0);
    }
}
