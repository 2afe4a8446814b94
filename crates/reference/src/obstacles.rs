//! What blocks a segment, for sight lines and bullets alike.

use glam::Vec3;
use tickproof_math::capsule::Capsule;
use tickproof_math::{DISTANCE_SLACK, cuboid, triangle};
use tickproof_spec::{Error, Id, Layers, Obstacle, Shape};

/// An obstacle reduced to the two forms that the rules know.
#[derive(Clone, Debug)]
pub(crate) struct Solid {
    pub(crate) layers: Layers,
    surface: Surface,
}

#[derive(Clone, Debug)]
enum Surface {
    Triangles(Vec<[Vec3; 3]>),
    Round(Capsule),
}

impl Solid {
    pub(crate) fn new(obstacle: Obstacle) -> Result<Self, Error> {
        let obstacle = obstacle.validated()?;
        let surface = match obstacle.shape {
            Shape::Mesh(mesh) => Surface::Triangles(mesh.triangles().collect()),
            Shape::Box { center, half_extents, rotation } => {
                let corners = cuboid::corners(center, half_extents, rotation);
                Surface::Triangles(cuboid::triangles(&corners).collect())
            }
            Shape::Sphere { center, radius } => {
                Surface::Round(Capsule { a: center, b: center, radius })
            }
            Shape::Capsule { a, b, radius } => Surface::Round(Capsule { a, b, radius }),
            _ => return Err(Error::invalid("shape", "is newer than this engine")),
        };
        Ok(Self { layers: obstacle.layers, surface })
    }

    /// Every place, as a share of the segment, where this crosses it. Empty if it does not block.
    pub(crate) fn crossings(&self, from: Vec3, to: Vec3) -> Vec<f64> {
        match &self.surface {
            Surface::Triangles(triangles) => triangles
                .iter()
                .filter(|corners| triangle::blocks(**corners, from, to))
                .map(|corners| triangle::crossing(*corners, from, to))
                .collect(),
            Surface::Round(capsule) if capsule.blocks(from, to) => {
                capsule.crossings(from, to).into_iter().flatten().collect()
            }
            Surface::Round(_) => Vec::new(),
        }
    }
}

/// The nearest of some `(distance, obstacle)` crossings. Of those that tie, the lowest id wins.
pub(crate) fn first_crossing(crossings: &[(f64, Id)]) -> Option<(f64, Id)> {
    let least = crossings.iter().map(|&(distance, _)| distance).reduce(f64::min)?;
    let tied = |&&(distance, _): &&(f64, _)| distance <= least * DISTANCE_SLACK;
    crossings.iter().filter(tied).map(|&(_, id)| id).min().map(|id| (least, id))
}
