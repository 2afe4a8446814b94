use glam::{Quat, Vec3};

use crate::{Error, Id, Layers, Mesh, MeshPose, check};

/// Something that blocks sight and stops bullets.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Obstacle {
    /// Its shape, in world space.
    pub shape: Shape,
    /// It blocks the sight, the rays and the shots whose `blocked_by` shares one of these. A shot
    /// with no `blocked_by` hits it whatever its layers.
    pub layers: Layers,
    /// Makes it a part of this entity's body, as well as of the one that has its id. A body hides
    /// neither its entity nor that entity's view, and does not stop its shots.
    pub owner: Option<Id>,
}

impl Obstacle {
    /// An obstacle on layer 0.
    pub fn new(shape: Shape) -> Self {
        Self { shape, layers: Layers::FIRST, owner: None }
    }

    /// A box along the world's axes.
    pub fn cuboid(center: Vec3, half_extents: Vec3) -> Self {
        Self::turned_cuboid(center, half_extents, Quat::IDENTITY)
    }

    /// A box turned about its centre.
    pub fn turned_cuboid(center: Vec3, half_extents: Vec3, rotation: Quat) -> Self {
        Self::new(Shape::Box { center, half_extents, rotation })
    }

    /// A sphere.
    pub fn sphere(center: Vec3, radius: f32) -> Self {
        Self::new(Shape::Sphere { center, radius })
    }

    /// A capsule around the axis from `a` to `b`.
    pub fn capsule(a: Vec3, b: Vec3, radius: f32) -> Self {
        Self::new(Shape::Capsule { a, b, radius })
    }

    /// A triangle mesh whose vertices are in world space.
    pub fn mesh(mesh: Mesh) -> Self {
        Self::new(Shape::Mesh(mesh))
    }

    /// A mesh placed by a pose. The fast engine builds one hierarchy for a mesh and its clones, so
    /// placing it again, or moving it, costs about what a box does.
    ///
    /// ```
    /// use tickproof_spec::{Mesh, Obstacle, MeshPose, glam::{Quat, Vec3}};
    ///
    /// let sail = Mesh::new(vec![Vec3::ZERO, Vec3::X, Vec3::Z], vec![[0, 1, 2]])?;
    /// let fleet = [0.0, 8.0, 16.0].map(|x| {
    ///     let pose = MeshPose::at(Vec3::X * x).with_rotation(Quat::from_rotation_z(0.5));
    ///     Obstacle::posed_mesh(sail.clone(), pose.with_scale(Vec3::splat(4.0)))
    /// });
    /// # Ok::<(), tickproof_spec::Error>(())
    /// ```
    pub fn posed_mesh(mesh: Mesh, pose: MeshPose) -> Self {
        Self::new(Shape::PosedMesh { mesh, pose })
    }

    builders!(with_layers => layers: Layers, with_owner => owner: Id as Some);

    /// The obstacle as an engine stores it, or why it is refused.
    pub fn validated(self) -> Result<Self, Error> {
        let shape = match self.shape {
            Shape::Mesh(mesh) => Shape::Mesh(mesh),
            Shape::PosedMesh { mesh, pose } => {
                Shape::PosedMesh { pose: pose.validated(&mesh)?, mesh }
            }
            Shape::Box { center, half_extents, rotation } => Shape::Box {
                center: check::point("center", center)?,
                half_extents: check::extents("half_extents", half_extents)?,
                rotation: check::rotation("rotation", rotation)?,
            },
            Shape::Sphere { center, radius } => Shape::Sphere {
                center: check::point("center", center)?,
                radius: check::length("radius", radius)?,
            },
            Shape::Capsule { a, b, radius } => Shape::Capsule {
                a: check::point("a", a)?,
                b: check::point("b", b)?,
                radius: check::length("radius", radius)?,
            },
        };
        let owner = self.owner.map(|id| check::named_id("owner", id)).transpose()?;
        Ok(Self { shape, owner, ..self })
    }
}

/// The form of an obstacle. Only its surface blocks: a segment wholly inside is clear.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// Triangles that block from both sides.
    Mesh(Mesh),
    /// A box, which blocks as its 12 triangles would.
    Box {
        /// Its middle.
        center: Vec3,
        /// Half its size along each of its own axes.
        half_extents: Vec3,
        /// How it is turned. Any length but zero.
        rotation: Quat,
    },
    /// A sphere.
    Sphere {
        /// Its middle.
        center: Vec3,
        /// Its radius.
        radius: f32,
    },
    /// All points within `radius` of the segment from `a` to `b`.
    Capsule {
        /// One end of the axis.
        a: Vec3,
        /// The other end of the axis.
        b: Vec3,
        /// Its radius.
        radius: f32,
    },
    /// A mesh in a space of its own. It blocks as the mesh would whose vertices were placed by the
    /// pose in f64, and rounded to f32.
    PosedMesh {
        /// The triangles, before they are placed.
        mesh: Mesh,
        /// Where they are placed.
        pose: MeshPose,
    },
}
