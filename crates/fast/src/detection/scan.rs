//! The broad phase: the targets that may be in one observer's area and cone.

use glam::Vec3;
use tickproof_spec::limits::MIN_MAGNITUDE;

use super::observers::{Cone, Observers, Optics, SQUARE_ERROR, SQUARE_UNDERFLOW};
use super::targets::{Leaf, Targets};
use crate::buffer::Buffer;
use crate::lanes::*;
use crate::obstacles::Rays;
use crate::tree::{Bounds, Boxes, Cut, Link};

/// An observer's pose, gathered from its columns.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Eye {
    pub(super) slot: u32,
    pub(super) position: Vec3,
    /// Of unit length, and level if the observer is planar.
    pub(super) ahead: Vec3,
}

impl Eye {
    #[inline(always)]
    pub(super) fn of(observers: &Observers, slot: usize) -> Self {
        let mut forward = observers.forward.get(slot);
        if observers.optics[slot].planar {
            forward.z = 0.0;
        }
        let ahead = forward * (1.0 / forward.length());
        Self { slot: slot as u32, position: observers.position.get(slot), ahead }
    }

    /// Holds every target that can be in its area.
    #[inline(always)]
    pub(super) fn bounds(&self, optics: &Optics) -> Bounds {
        let height = if optics.planar { 4e9 } else { optics.reach };
        Bounds::around(self.position, Vec3::new(optics.reach, optics.reach, height))
    }
}

/// The cone test of one observer, over a vector of points.
#[derive(Clone, Copy)]
pub(super) struct ConeFilter<S: Simd> {
    ahead: Triple<S>,
    signed_square: f32,
}

impl<S: Simd> ConeFilter<S> {
    #[inline(always)]
    pub(super) fn new(simd: S, eye: &Eye, cone: Cone) -> Self {
        Self { ahead: Triple::splat(simd, eye.ahead), signed_square: cone.signed_square }
    }

    /// The lanes surely in the cone, and those that may be.
    #[inline(always)]
    pub(super) fn test(self, to_point: Triple<S>, squared: S::f32s) -> (S::mask32s, S::mask32s) {
        let along = self.ahead.dot(to_point);
        let along = along * along.abs();
        (
            along.simd_gt(squared.mul_add(self.signed_square + SQUARE_ERROR, SQUARE_UNDERFLOW)),
            along.simd_ge(squared.mul_add(self.signed_square - SQUARE_ERROR, -SQUARE_UNDERFLOW)),
        )
    }
}

/// What holds beyond doubt for all the targets that a scan found.
pub(super) struct Sure {
    /// They are in the area, if it is a plain sphere.
    pub(super) in_range: bool,
    pub(super) in_cone: bool,
}

impl Sure {
    #[inline(always)]
    fn unless<S: Simd>([range, cone]: [S::mask32s; 2]) -> Self {
        // An audit sends every lane on to the filters that are checked against the precise test.
        let trusted = !cfg!(tickproof_audit);
        Self { in_range: trusted && range.all_false(), in_cone: trusted && cone.all_false() }
    }
}

/// Room to scan in.
#[derive(Debug, Default)]
pub(super) struct Scanner {
    pending: Buffer<u32>,
}

impl Scanner {
    /// Appends every target under `near` that may be within the observer's reach and `cone`.
    #[inline(always)]
    pub(super) fn scan<S: Simd>(
        &mut self,
        simd: S,
        targets: &Targets,
        near: &Cut,
        (eye, optics): (&Eye, &Optics),
        cone: Cone,
        rays: &mut Rays,
    ) -> Sure {
        let query = Query {
            eye: Triple::splat(simd, eye.position),
            planar: S::mask32s::splat(simd, optics.planar),
            filter: ConeFilter::new(simd, eye, cone),
            cone,
            optics,
        };
        let mut doubt = [S::mask32s::splat(simd, false); 2];
        if let [only] = &targets.leaves[..] {
            query.take(simd, only, rays, &mut doubt);
            return Sure::unless::<S>(doubt);
        }

        self.pending.len = 0;
        query.cull(simd, &near.boxes, near.len, &mut self.pending);
        while let Some(&item) = self.pending.last() {
            self.pending.len -= 1;
            let link = Link { item, owner: 0 };
            if link.is_node() {
                query.cull(simd, &targets.nodes[link.index()], BLOCK, &mut self.pending);
            } else {
                query.take(simd, &targets.leaves[link.index()], rays, &mut doubt);
            }
        }
        Sure::unless::<S>(doubt)
    }
}

struct Query<'a, S: Simd> {
    eye: Triple<S>,
    planar: S::mask32s,
    filter: ConeFilter<S>,
    cone: Cone,
    optics: &'a Optics,
}

impl<S: Simd> Query<'_, S> {
    /// Pushes the boxes within reach whose bounding sphere touches the cone.
    #[inline(always)]
    fn cull<const N: usize>(
        &self,
        simd: S,
        boxes: &Boxes<N>,
        len: usize,
        pending: &mut Buffer<u32>,
    ) {
        let zero = splat(simd, 0.0);
        for at in vectors(simd, len) {
            let mut relative = boxes.relative_to(simd, at, self.eye);
            relative.middle.z = self.planar.select(zero, relative.middle.z);
            let (middle, half) = (relative.middle, relative.half);
            let gap = (middle.abs() - half).max(Triple::splat(simd, Vec3::ZERO));
            let in_reach = gap.dot(gap).simd_le(self.optics.reach_squared);

            // Near the axis the root magnifies rounding to a thousandth of the distance.
            let (along, squared) = (self.filter.ahead.dot(middle), middle.dot(middle));
            let across = (-along).mul_add(along, squared).max(zero).sqrt();
            let outside = across * self.cone.cos - along * self.cone.sin;
            let slack = middle.abs().sum().mul_add(2e-3, self.optics.close_radius + MIN_MAGNITUDE);
            let in_cone = outside.simd_le(half.dot(half).sqrt() + slack);

            let keep = in_reach & in_cone;
            put(words(simd, &boxes.item, at).compress(keep), pending.room(0), 0);
            pending.len += count::<S>(keep);
        }
    }

    /// Appends a leaf's likely targets, and marks the lanes in doubt about the range and the cone.
    #[inline(always)]
    fn take(&self, simd: S, leaf: &Leaf, rays: &mut Rays, doubt: &mut [S::mask32s; 2]) {
        let optics = self.optics;
        let close = optics.close_radius * optics.close_radius * (1.0 + SQUARE_ERROR);
        rays.reserve(BLOCK);
        for at in vectors(simd, BLOCK) {
            let mut end = Triple::load(simd, &leaf.position, at);
            end.z = self.planar.select(self.eye.z, end.z);
            let ids = words(simd, &leaf.id, at);
            let wanted = (words(simd, &leaf.layers, at) & optics.looks_for.bits()).simd_ne(0)
                & ids.simd_ne(optics.id);

            let to_point = end - self.eye;
            let squared = to_point.dot(to_point);
            let (in_cone, near_cone) = self.filter.test(to_point, squared);
            let keep = wanted
                & squared.simd_le(optics.reach_squared)
                & (near_cone | squared.simd_le(close));
            doubt[0] |= keep & squared.simd_ge(optics.surely_in_range);
            doubt[1] |= keep & !in_cone;
            rays.append(end, ids, keep);
        }
    }
}

/// With only a few targets, lanes are better spent on observers: lists those with a target
/// within reach, height aside, and those that are `busy` already.
#[inline(always)]
pub(super) fn shortlist<S: Simd>(
    simd: S,
    observers: &Observers,
    targets: &Targets,
    list: &mut Buffer<u32>,
) {
    /// Vectors of observers taken together, so that each target is loaded once for them all.
    const TOGETHER: usize = 4;
    let (eyes, count_of_observers) = (&observers.position, observers.roster.len());
    let mut places = [[0.0; 2]; super::pass::FEW_TARGETS];
    let places = &mut places[..targets.roster.len()];
    for (slot, place) in places.iter_mut().enumerate() {
        *place = [targets.position.x[slot], targets.position.y[slot]];
    }

    list.len = 0;
    list.room(count_of_observers + TOGETHER * BLOCK);
    let last_vector = count_of_observers.saturating_sub(1) / width::<S>() * width::<S>();
    for first in (0..count_of_observers).step_by(TOGETHER * width::<S>()) {
        let mut nearest = [splat(simd, f32::INFINITY); TOGETHER];
        let (mut x, mut y) = (nearest, nearest);
        for part in 0..TOGETHER {
            let at = (first + part * width::<S>()).min(last_vector);
            (x[part], y[part]) = (eyes.x.floats(simd, at), eyes.y.floats(simd, at));
        }
        for &[target_x, target_y] in places.iter() {
            for part in 0..TOGETHER {
                let (dx, dy) = (x[part] - target_x, y[part] - target_y);
                nearest[part] = nearest[part].min(dx.mul_add(dx, dy * dy));
            }
        }
        let busy = observers.busy.words.get(first / 64).map_or(0, |word| word >> (first % 64));
        for (part, nearest) in nearest.into_iter().enumerate() {
            let at = first + part * width::<S>();
            if at <= last_vector {
                let busy = S::mask32s::from_bitmask(
                    simd,
                    busy >> (part * width::<S>()) & low_bits(width::<S>()),
                );
                let near = nearest.simd_le(observers.reach_squared.floats(simd, at));
                let keep = (near | busy) & first_lanes(simd, count_of_observers - at);
                put((lane_numbers(simd) + at as u32).compress(keep), &mut list.data, list.len);
                list.len += count::<S>(keep);
            }
        }
    }
}
