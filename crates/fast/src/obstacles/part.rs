//! One obstacle as the engine keeps it, and the link that stands for it in a tree.

use glam::Vec3Swizzles;
use tickproof_math::capsule::Capsule;
use tickproof_spec::{Error, Id, Layers, Shape};

use super::cuboid::Cuboid;
use super::loose_tree::Member;
use super::mesh::MeshTree;
use super::posed::Posed;
use super::upright::Upright;
use super::{Viewer, round};
use crate::lanes::*;
use crate::tree::{Bounds, Link};

/// The items of links to a cuboid, and to a sphere or a capsule. No mesh has so many leaves.
pub(super) const CUBOID: u32 = 1 << 30;
pub(super) const ROUND: u32 = 3 << 29;

/// The rest of a round item is the entity that sees through it, so that a ray can pass its own
/// body without a look at it. This stands for an id that is too large.
pub(super) const ANYONES: u32 = (1 << 29) - 1;

#[inline(always)]
pub(super) fn round_item(entity: Id) -> Option<u32> {
    (entity < ANYONES).then_some(ROUND | entity)
}

/// Above every id.
pub(super) const NOBODY: Id = Id::MAX;

/// Laid out so that a test reads only its first two cache lines, and a capsule only its first.
#[derive(Debug)]
#[repr(C, align(64))]
pub(crate) struct Part {
    pub(crate) id: Id,
    /// The other entity whose body it is a part of, or else [`NOBODY`].
    pub(super) owner: Id,
    pub(crate) layers: Layers,
    pub(super) home: Home,
    /// Tells a sphere from a capsule whose ends coincide.
    pub(super) is_sphere: bool,
    /// Whether it has been moved, and not set anew since.
    pub(super) was_moved: bool,
    pub(super) form: Form,
}

const _: () = assert!(size_of::<Part>() <= 256);

impl Part {
    #[inline(always)]
    pub(crate) fn belongs_to(&self, entity: Id) -> bool {
        (self.id == entity) | (self.owner == entity)
    }

    /// A bit for each of some entities that it does not belong to.
    #[inline(always)]
    pub(super) fn strangers<S: Simd>(&self, entities: S::u32s) -> u64 {
        (entities.simd_ne(self.id) & entities.simd_ne(self.owner)).to_bitmask()
    }

    /// The upright box that a leaf's link stands for, if it is one.
    #[inline(always)]
    pub(super) fn upright(&self, link: Link) -> Option<&Upright> {
        match &self.form {
            Form::Cuboid(cuboid) => cuboid.upright.as_ref(),
            Form::Mesh(mesh) => mesh.tree.uprights.get(link.item as usize)?.as_ref(),
            Form::Round(_) | Form::Posed(_) | Form::Vacant => None,
        }
    }

    /// Which rays from a viewer it blocks, as an upright box of its own. For the start of each vector,
    /// `rays` gives their directions, the inverses of their heights, and the entities at their ends.
    #[inline(always)]
    pub(super) fn test_upright<S: Simd>(
        &self,
        simd: S,
        (upright, viewer): (Upright, &Viewer),
        vectors: impl Iterator<Item = usize>,
        rays: impl Fn(usize) -> (Triple<S>, S::f32s, S::u32s),
    ) -> Filtered {
        let (mut sure, mut maybe, mut strangers) = (0, 0, 0);
        for at in vectors {
            let (directions, inverse_z, ids) = rays(at);
            let filtered = upright.test(simd, viewer.eye, directions, inverse_z);
            (sure, maybe) = (sure | filtered.sure << at, maybe | filtered.maybe << at);
            strangers |= self.strangers::<S>(ids) << at;
        }
        let heeding = if viewer.heeds(self) { strangers } else { 0 };
        Filtered { sure: sure & heeding, maybe: maybe & heeding }
    }

    pub(super) fn bounds(&self) -> Bounds {
        self.root(0).0
    }

    #[inline(always)]
    fn round_link(&self, slot: u32) -> Link {
        let item = round_item(if self.owner == NOBODY { self.id } else { self.owner });
        Link { item: item.unwrap_or(ROUND | ANYONES), owner: slot }
    }

    /// Itself as the loose tree keeps it, given its slot.
    pub(super) fn member(&self, slot: u32) -> Member {
        if let Form::Round(capsule) = &self.form {
            return self.round_member(capsule, slot);
        }
        let (bounds, link) = self.root(slot);
        Member { bounds, link, post: Layers::NONE }
    }

    /// The same, given its shape too.
    #[inline(always)]
    pub(super) fn round_member(&self, capsule: &Capsule, slot: u32) -> Member {
        let has_one_name = self.id < ANYONES && [NOBODY, self.id].contains(&self.owner);
        let is_post = has_one_name && capsule.a.xy() == capsule.b.xy();
        let post = if is_post { self.layers } else { Layers::NONE };
        Member { bounds: round::bounds(capsule), link: self.round_link(slot), post }
    }

    /// Its box in a tree, given its slot.
    pub(super) fn root(&self, slot: u32) -> (Bounds, Link) {
        let whole = Link::to_leaf(slot, 0);
        match &self.form {
            Form::Cuboid(cuboid) => (cuboid.bounds(), Link { item: CUBOID, ..whole }),
            Form::Round(capsule) => (round::bounds(capsule), self.round_link(slot)),
            Form::Mesh(mesh) => mesh.tree.root,
            Form::Posed(posed) => (posed.bounds(), whole),
            Form::Vacant => (Bounds::EMPTY, whole),
        }
    }
}

#[derive(Debug)]
#[repr(u32)]
pub(super) enum Form {
    Cuboid(Cuboid),
    Round(Capsule),
    Mesh(MeshTree),
    Posed(Posed),
    Vacant,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Home {
    /// In the static tree, unless it is empty.
    Static,
    /// At this place in the loose tree. It has not moved, so it may become static.
    New(u32),
    /// At this place in the loose tree, for good.
    Moving(u32),
}

impl Form {
    pub(super) fn new(shape: Shape, slot: u32) -> Result<Self, Error> {
        Ok(match shape {
            Shape::Mesh(mesh) => Self::Mesh(MeshTree::new(mesh, slot)),
            Shape::PosedMesh { mesh, pose } => Self::Posed(Posed::new(mesh, pose)),
            Shape::Box { center, half_extents, rotation } => {
                Self::Cuboid(Cuboid::new(center, half_extents, rotation))
            }
            Shape::Sphere { center, radius } => {
                Self::Round(Capsule { a: center, b: center, radius })
            }
            Shape::Capsule { a, b, radius } => Self::Round(Capsule { a, b, radius }),
            _ => return Err(Error::invalid("shape", "is newer than this engine")),
        })
    }

    /// Whether this was made from `shape`, so that setting it again is no move.
    pub(super) fn is(&self, shape: &Shape) -> bool {
        match (self, shape) {
            (Self::Mesh(tree), Shape::Mesh(mesh)) => tree.mesh == *mesh,
            (Self::Posed(posed), Shape::PosedMesh { mesh, pose }) => posed.is(mesh, pose),
            (Self::Cuboid(cuboid), &Shape::Box { center, half_extents, rotation }) => {
                cuboid.is(center, half_extents, rotation)
            }
            (Self::Round(round), &Shape::Sphere { center, radius }) => {
                (round.a, round.b, round.radius) == (center, center, radius)
            }
            (Self::Round(round), &Shape::Capsule { a, b, radius }) => {
                (round.a, round.b, round.radius) == (a, b, radius)
            }
            _ => false,
        }
    }
}
