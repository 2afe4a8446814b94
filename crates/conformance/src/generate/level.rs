//! One spot in a user's level.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3};
use tickproof_spec::Mesh;

use super::Choices;

/// The most triangles in a case, which keeps it small enough to send and to read.
const MOST_TRIANGLES: usize = 1000;
/// How far from the spot triangles are taken, in metres.
const SURROUNDINGS: f64 = 25.0;

pub(super) struct Spot {
    pub(super) mesh: Mesh,
    pub(super) middle: DVec3,
    /// The mesh holds every triangle of the level that is this near to the middle.
    radius: f64,
}

impl Spot {
    /// A spot on the floor, if the level has one. `None` if it has no triangles.
    pub(super) fn new(choices: &mut Choices<'_>, level: &Mesh) -> Option<Self> {
        let middle = on_floor(choices, level)?;
        let distance = |[a, b, c]: [Vec3; 3]| {
            middle.distance(middle.clamp(a.min(b).min(c).as_dvec3(), a.max(b).max(c).as_dvec3()))
        };
        let measured = level.triangles().map(distance).zip(level.indices());
        let mut near: Vec<_> = measured.filter(|(distance, _)| *distance <= SURROUNDINGS).collect();
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        let radius =
            near.get(MOST_TRIANGLES).map_or(SURROUNDINGS, |first_left_out| first_left_out.0);

        let (mut vertices, mut places) = (Vec::new(), BTreeMap::new());
        let mut renumber = |index: u32| {
            *places.entry(index).or_insert_with(|| {
                vertices.push(level.vertices()[index as usize]);
                vertices.len() as u32 - 1
            })
        };
        let indices =
            near.iter().take(MOST_TRIANGLES).map(|(_, it)| it.map(&mut renumber)).collect();
        Some(Self { mesh: Mesh::new(vertices, indices).ok()?, middle, radius })
    }

    /// Where someone's eye or chest might be.
    pub(super) fn place(&self, choices: &mut Choices<'_>) -> DVec3 {
        let apart = on_floor(choices, &self.mesh).map_or(DVec3::ZERO, |foot| foot - self.middle);
        let reach = self.radius.clamp(1.0, 10.0) * f64::from(choices.between(0.3, 1.0));
        self.middle
            + apart.clamp_length_max(reach)
            + DVec3::Z * f64::from(choices.between(0.5, 1.8))
    }
}

/// A point on the most floor-like of a few triangles.
fn on_floor(choices: &mut Choices<'_>, mesh: &Mesh) -> Option<DVec3> {
    let count = mesh.indices().len();
    let draws =
        (0..count.min(8)).map(|_| mesh.triangle(choices.index(count)).map(|it| it.as_dvec3()));
    let footprint = |[a, b, c]: &[DVec3; 3]| (b - a).cross(c - a).z;
    let [a, b, c] = draws.max_by(|x, y| footprint(x).total_cmp(&footprint(y)))?;
    let [u, v] = [(); 2].map(|()| f64::from(choices.between(0.0, 1.0)));
    let (u, v) = if u + v > 1.0 { (1.0 - u, 1.0 - v) } else { (u, v) };
    Some(a + (b - a) * u + (c - a) * v)
}
