//! Sixteen-wide bounding volume hierarchies, for obstacles.

mod build;
mod cut;
mod split;

pub(crate) use build::{Builder, Item};
pub(crate) use cut::{Cut, Cutter, MOST_BOXES, ROOM};
use glam::{Vec3, Vec3A};
use tickproof_spec::limits::MIN_MAGNITUDE;

use crate::lanes::*;

/// An axis-aligned box.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub(crate) min: Vec3A,
    pub(crate) max: Vec3A,
}

impl Default for Bounds {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Bounds {
    pub(crate) const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    #[inline(always)]
    pub(crate) fn new(min: impl Into<Vec3A>, max: impl Into<Vec3A>) -> Self {
        Self { min: min.into(), max: max.into() }
    }

    #[inline(always)]
    pub(crate) fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| all.union(Self::new(point, point)))
    }

    /// From the least and the greatest corners of a box in each lane.
    #[inline(always)]
    pub(crate) fn of_lanes<S: Simd>(least: Triple<S>, greatest: Triple<S>) -> Self {
        Self { min: least.reduce_min(), max: greatest.reduce_max() }
    }

    #[inline(always)]
    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline(always)]
    pub(crate) fn is_empty(self) -> bool {
        self.min.x > self.max.x
    }

    #[inline(always)]
    pub(crate) fn overlaps(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    #[inline(always)]
    pub(crate) fn holds(self, other: Self) -> bool {
        (self.min.cmple(other.min) & other.max.cmple(self.max)).all()
    }

    /// Those of a vector of boxes that it may overlap. Rounding a box's ends cannot carry
    /// them past the f32 coordinates that they bound.
    #[inline(always)]
    pub(crate) fn overlaps_boxes<S: Simd>(
        self,
        simd: S,
        middle: Triple<S>,
        half: Triple<S>,
    ) -> S::mask32s {
        self.overlaps_corners(simd, [middle - half, middle + half], true)
    }

    /// The same from their least and greatest corners. Without `heights`, it is as seen from above.
    #[inline(always)]
    pub(crate) fn overlaps_corners<S: Simd>(
        self,
        simd: S,
        [least, greatest]: [Triple<S>; 2],
        heights: bool,
    ) -> S::mask32s {
        // A difference keeps its sign however it is rounded, and signs are quicker to join than masks.
        let ahead = greatest - Triple::splat(simd, self.min.into());
        let behind = Triple::splat(simd, self.max.into()) - least;
        let mut signs =
            ahead.x.to_bits() | behind.x.to_bits() | ahead.y.to_bits() | behind.y.to_bits();
        if heights {
            signs |= ahead.z.to_bits() | behind.z.to_bits();
        }
        signs.bitcast::<S::i32s>().simd_ge(0)
    }

    #[inline(always)]
    pub(crate) fn size(self) -> Vec3A {
        (self.max - self.min).max(Vec3A::ZERO)
    }

    /// How likely a sight line is to meet it. Most are nearly level, so its top counts for less.
    #[inline(always)]
    pub(crate) fn exposure(self) -> f32 {
        let size = self.size();
        0.5 * size.x * size.y + size.z * (size.x + size.y)
    }

    /// Half the surface area.
    #[inline(always)]
    pub(crate) fn area(self) -> f32 {
        let size = self.size();
        size.x * size.y + size.z * (size.x + size.y)
    }

    /// The middle and the half size of a box that holds this one with room for the rounding of
    /// any one test. An empty one gets a half size of −∞, which fails every test.
    #[inline(always)]
    pub(crate) fn centred(self) -> (Vec3, Vec3) {
        if self.is_empty() {
            return (Vec3::ZERO, Vec3::NEG_INFINITY);
        }
        let middle = (self.min + self.max) * 0.5;
        let half = (self.max - middle).max(middle - self.min);
        (middle.into(), (half * (1.0 + 24.0 * ROUNDING) + MIN_MAGNITUDE).into())
    }
}

/// What a box in a tree stands for: a kind, and an index that only the tree's user understands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Link {
    /// The index, with [`Link::INNER`] set if it is a node's.
    pub(crate) item: u32,
    /// Whose array the index is into.
    pub(crate) owner: u32,
}

impl Link {
    pub(crate) const INNER: u32 = 1 << 31;

    #[inline(always)]
    pub(crate) fn to_node(owner: u32, index: usize) -> Self {
        Self { item: Self::INNER | index as u32, owner }
    }

    #[inline(always)]
    pub(crate) fn to_leaf(owner: u32, index: usize) -> Self {
        Self { item: index as u32, owner }
    }

    #[inline(always)]
    pub(crate) fn is_node(self) -> bool {
        self.item & Self::INNER != 0
    }

    #[inline(always)]
    pub(crate) fn index(self) -> usize {
        (self.item & !Self::INNER) as usize
    }
}

/// Up to `N` boxes and what each stands for, field by field.
#[derive(Clone, Debug)]
#[repr(align(64))]
pub(crate) struct Boxes<const N: usize> {
    pub(crate) middle: [[f32; N]; 3],
    pub(crate) half: [[f32; N]; 3],
    pub(crate) item: [u32; N],
    pub(crate) owner: [u32; N],
}

/// The children of one node. Unused lanes are empty boxes.
pub(crate) type Node = Boxes<BLOCK>;

impl<const N: usize> Boxes<N> {
    pub(crate) const EMPTY: Self = Self {
        middle: [[0.0; N]; 3],
        half: [[f32::NEG_INFINITY; N]; 3],
        item: [0; N],
        owner: [0; N],
    };

    #[inline(always)]
    pub(crate) fn set(&mut self, lane: usize, bounds: Bounds, link: Link) {
        let (middle, half) = bounds.centred();
        for axis in 0..3 {
            (self.middle[axis][lane], self.half[axis][lane]) = (middle[axis], half[axis]);
        }
        (self.item[lane], self.owner[lane]) = (link.item, link.owner);
    }

    #[inline(always)]
    pub(crate) fn link(&self, lane: usize) -> Link {
        Link { item: self.item[lane], owner: self.owner[lane] }
    }

    /// One box's middle and half size.
    #[inline(always)]
    pub(crate) fn get(&self, lane: usize) -> (Vec3, Vec3) {
        let at = |[x, y, z]: &[[f32; N]; 3]| Vec3::new(x[lane], y[lane], z[lane]);
        (at(&self.middle), at(&self.half))
    }

    /// The middles and half sizes of a vector of boxes.
    #[inline(always)]
    pub(crate) fn vector<S: Simd>(&self, simd: S, at: usize) -> (Triple<S>, Triple<S>) {
        (Triple::load(simd, &self.middle, at), Triple::load(simd, &self.half, at))
    }

    /// A vector of boxes as seen from `origin`.
    #[inline(always)]
    pub(crate) fn relative_to<S: Simd>(
        &self,
        simd: S,
        at: usize,
        origin: Triple<S>,
    ) -> Relative<S> {
        let (middle, half) = self.vector(simd, at);
        Relative { middle: middle - origin, half }
    }
}

impl<const N: usize> Default for Boxes<N> {
    fn default() -> Self {
        Self::EMPTY
    }
}

/// A vector of boxes around the origin of a query.
#[derive(Clone, Copy)]
pub(crate) struct Relative<S: Simd> {
    pub(crate) middle: Triple<S>,
    pub(crate) half: Triple<S>,
}

impl<S: Simd> Relative<S> {
    /// The span of `t` in which the ray `t / inverse` is inside each box, clipped to a window.
    #[inline(always)]
    pub(crate) fn span(
        self,
        inverse: Triple<S>,
        size: Triple<S>,
        window: [S::f32s; 2],
    ) -> [S::f32s; 2] {
        let through_middle = self.middle * inverse;
        let enter = (-self.half).mul_add(size, through_middle);
        let leave = self.half.mul_add(size, through_middle);
        [
            enter.x.max(enter.y).max(enter.z.max(window[0])),
            leave.x.min(leave.y).min(leave.z.min(window[1])),
        ]
    }
}

/// The start of a span can be too late by this factor, and its end too early.
pub(crate) const SPAN_ERROR: f32 = 1.0 + 16.0 * ROUNDING;

/// The lanes whose span may not be empty.
#[inline(always)]
pub(crate) fn meets<S: Simd>([enter, leave]: [S::f32s; 2]) -> S::mask32s {
    enter.simd_le(leave * SPAN_ERROR)
}

/// `1 / direction` and its size, with zeros replaced so that both stay finite.
#[inline(always)]
pub(crate) fn invert<S: Simd>(simd: S, direction: Triple<S>) -> (Triple<S>, Triple<S>) {
    let size = Triple::splat(simd, Vec3::ONE)
        / direction.abs().max(Triple::splat(simd, Vec3::splat(TINY)));
    let (x, y) = (size.x.copysign(direction.x), size.y.copysign(direction.y));
    (Triple { x, y, z: size.z.copysign(direction.z) }, size)
}
