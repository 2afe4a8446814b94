//! Decides what the broad phase could not: doubtful lanes, and areas that are not plain spheres.
//!
//! Each step appends what is left of one observer's range of the rays, and gives that range.

use std::ops::Range;

use glam::Vec3;
use tickproof_math::store_point;
use tickproof_math::view::is_round;
use tickproof_spec::Id;
use tickproof_spec::detection::{Area, Sight};
use tickproof_spec::limits::MIN_MAGNITUDE;

use super::context::Context;
use super::eye::{Eye, SURE, in_cone};
use super::observers::{Edges, Observers};
use super::optics::{SQUARE_ERROR, SQUARE_UNDERFLOW};
use super::shortcuts::Shortcuts;
use crate::lanes::*;
use crate::obstacles::Rays;

/// Keeps the targets in the area, which those in `held` stay in out to the lose range.
#[inline(always)]
pub(super) fn keep_in_area<S: Simd>(
    simd: S,
    pass: &Context,
    eye: &Eye,
    held: &[[Id; BLOCK]],
    rays: &mut Rays,
    range: Range<usize>,
) -> Range<usize> {
    let (slot, optics, observers) = (eye.pose.slot as usize, &eye.optics, pass.observers);
    // A sphere about the eye needs nothing that is not in its optics.
    let shape = (!optics.shortcuts.allow(Shortcuts::SPHERE))
        .then(|| (&observers.sights[slot], own_axes(eye.pose.ahead, observers.forward.get(slot))));

    let (start, total, first_kept) = (range.start, range.len(), rays.len);
    rays.reserve(total);
    for at in vectors(simd, total) {
        let (ends, ids) =
            (Triple::load(simd, &rays.ends, start + at), words(simd, &rays.ids, start + at));
        let to_point = ends - Triple::splat(simd, eye.pose.position);
        let squared = to_point.dot(to_point);
        let (in_shape, in_lose_range) = match &shape {
            None => (within::<S>(squared, optics.range), within::<S>(squared, optics.lose_range)),
            Some((sight, axes)) => in_shape(simd, sight, axes, to_point, observers.margin),
        };
        let asked = first_lanes(simd, total - at).to_bitmask();
        let precisely =
            |lane: usize, test| decide_precisely(pass, slot, rays, start + at + lane, test);
        let mut keep = in_shape.decide(
            asked,
            #[inline(always)]
            |lane| precisely(lane, Test::Area),
        );
        if optics.lose_range > 0.0 {
            let held = among(simd, ids, held, asked & !keep);
            keep |= in_lose_range.decide(
                held,
                #[inline(always)]
                |lane| precisely(lane, Test::LoseRange),
            );
        }
        rays.append(ends, ids, Keep::of_bits(simd, keep));
    }
    first_kept..rays.len
}

/// Keeps the points in the cone. Those within the close radius are kept too, if `by_closeness`,
/// and moved to the eye, where nothing can block them.
#[inline(always)]
pub(super) fn keep_in_cone<S: Simd>(
    simd: S,
    pass: &Context,
    eye: &Eye,
    by_closeness: bool,
    rays: &mut Rays,
    range: Range<usize>,
) -> Range<usize> {
    let slot = eye.pose.slot as usize;
    let (optics, origin) = (&eye.optics, Triple::splat(simd, eye.pose.position));

    let (start, total, first_kept) = (range.start, range.len(), rays.len);
    rays.reserve(total);
    for at in vectors(simd, total) {
        let (mut ends, ids) =
            (Triple::load(simd, &rays.ends, start + at), words(simd, &rays.ids, start + at));
        let to_point = ends - origin;
        let squared = to_point.dot(to_point);
        let filtered = if !optics.shortcuts.allow(Shortcuts::ROUND_CONE) {
            in_view(simd, pass.observers, eye, to_point)
        } else {
            let along = Triple::splat(simd, eye.pose.ahead).dot(to_point);
            let (least, most) = in_cone::<S>(along, squared, splat(simd, optics.cone.lenience));
            let is_at_eye = to_point.abs().largest().simd_eq(0.0);
            Filtered::new::<S>(least.simd_gt(SURE) | is_at_eye, most.simd_ge(0.0))
        };

        let asked = first_lanes(simd, total - at).to_bitmask();
        let precisely =
            |lane: usize, test| decide_precisely(pass, slot, rays, start + at + lane, test);
        let mut keep = filtered.decide(asked, |lane| precisely(lane, Test::Cone));
        if by_closeness && optics.close_radius > 0.0 {
            let furthest = optics.close_radius + pass.observers.margin;
            let close = Filtered {
                maybe: within::<S>(squared, furthest).maybe,
                ..within::<S>(squared, optics.close_radius)
            };
            let close = close.decide(asked, |lane| precisely(lane, Test::Closeness));
            ends = origin.only_in(S::mask32s::from_bitmask(simd, close), ends);
            keep |= close;
        }
        rays.append(ends, ids, Keep::of_bits(simd, keep));
    }
    first_kept..rays.len
}

/// Appends each target's sample points, and gives where they are. All of a close target's are put
/// at the eye.
#[inline(never)]
pub(super) fn spread_samples(
    pass: &Context,
    eye: &Eye,
    rays: &mut Rays,
    targets: Range<usize>,
) -> Range<usize> {
    let (view, start) = (pass.observers.view(eye.pose.slot as usize), rays.len);
    for target in targets {
        let (position, id) = (rays.end(target), rays.ids[target]);
        let offsets = pass.targets.offsets(id);
        let close = eye.optics.close_radius > 0.0
            && view.of_spheres(pass.targets.radius(id)).is_close(position);
        rays.reserve(offsets.len());
        for offset in offsets {
            let point = view.looked_at(store_point(position.as_dvec3() + offset.as_dvec3()));
            rays.push(if close { eye.pose.position } else { point }, id);
        }
    }
    start..rays.len
}

#[cold]
#[inline(never)]
fn decide_precisely(pass: &Context, slot: usize, rays: &Rays, ray: usize, test: Test) -> bool {
    let (view, point, id) = (pass.observers.view(slot), rays.end(ray), rays.ids[ray]);
    let sphere = view.of_spheres(pass.targets.radius(id));
    match test {
        Test::Area => sphere.in_area(point),
        Test::LoseRange => sphere.in_lose_range(point),
        Test::Closeness => sphere.is_close(point),
        Test::Cone => view.of_spheres(pass.targets.radius_in_cone(id)).in_cone(point),
    }
}

#[derive(Clone, Copy)]
enum Test {
    Area,
    LoseRange,
    Closeness,
    Cone,
}

/// The points that are surely in a view that is no round cone, and those that may be with a radius.
/// It measures how far each is beyond the view's edges.
#[inline(always)]
fn in_view<S: Simd>(simd: S, observers: &Observers, eye: &Eye, to_point: Triple<S>) -> Filtered {
    let slot = eye.pose.slot as usize;
    let Edges { side, up, down } = observers.edges[slot];
    let Triple { x, y, z } =
        to_point.along(simd, &own_axes(eye.pose.ahead, observers.forward.get(slot)));
    let beyond = if is_round(&observers.sights[slot]) {
        x.mul_add(x, z * z).sqrt() * side.cos + y * side.sin
    } else {
        let level = x.mul_add(x, y * y).sqrt();
        (x.abs() * side.cos + y * side.sin)
            .max(z * up.cos - level * up.sin)
            .max(-z * down.cos - level * down.sin)
    };
    let error = to_point.abs().sum().mul_add(128.0 * ROUNDING, MIN_MAGNITUDE);
    at_most_zero::<S>(beyond, error, observers.margin)
}

#[inline(always)]
fn within<S: Simd>(squared: S::f32s, radius: f32) -> Filtered {
    Filtered::new::<S>(
        squared.simd_lt(radius * radius * (1.0 - SQUARE_ERROR) - SQUARE_UNDERFLOW),
        squared.simd_le(radius * radius * (1.0 + SQUARE_ERROR) + SQUARE_UNDERFLOW),
    )
}

/// Whether each point, given from the eye, is in an area's own shape, and whether it is within the
/// lose range.
#[inline(always)]
fn in_shape<S: Simd>(
    simd: S,
    sight: &Sight,
    axes: &[Vec3; 3],
    to_point: Triple<S>,
    margin: f32,
) -> (Filtered, Filtered) {
    let offset = if sight.planar { sight.offset.with_z(0.0) } else { sight.offset };
    let local = to_point.along(simd, axes) - Triple::splat(simd, offset);
    let size = to_point.abs().sum() + offset.abs().element_sum();
    let error = size.mul_add(32.0 * ROUNDING, MIN_MAGNITUDE);
    let distance = local.dot(local).sqrt();
    let in_shape = match &sight.area {
        Area::Sphere { range } => at_most_zero::<S>(distance - *range, error, margin),
        Area::Box { half_extents } => at_most_zero::<S>(
            (local.abs() - Triple::splat(simd, *half_extents)).largest(),
            error,
            margin,
        ),
        Area::Custom(_) => Filtered { sure: 0, maybe: u64::MAX },
    };
    (in_shape, at_most_zero::<S>(distance - sight.lose_range, error, margin))
}

/// An excess of up to `margin` may be made up by a target's radius.
#[inline(always)]
fn at_most_zero<S: Simd>(excess: S::f32s, error: S::f32s, margin: f32) -> Filtered {
    Filtered::new::<S>(
        excess.simd_lt(-error),
        excess.simd_le(error + margin * (1.0 + 4.0 * ROUNDING)),
    )
}

/// The observer's left, back and top.
#[inline(always)]
fn own_axes(ahead: Vec3, forward: Vec3) -> [Vec3; 3] {
    let right = match Vec3::new(forward.y, -forward.x, 0.0) {
        Vec3::ZERO => Vec3::NEG_X,
        across => across / across.length(),
    };
    [-right, -ahead, right.cross(ahead)]
}

/// The lanes among `asked` whose id is in a sorted list.
#[inline(always)]
fn among<S: Simd>(simd: S, ids: S::u32s, list: &[[Id; BLOCK]], asked: u64) -> u64 {
    if list.len() > 4 {
        let list = list.as_flattened();
        let listed = Bits(asked).filter(|&lane| list.binary_search(&ids[lane]).is_ok());
        return listed.fold(0, |lanes, lane| lanes | 1 << lane);
    }
    let mut least_difference = S::u32s::splat(simd, u32::MAX);
    for block in list {
        for &id in block {
            least_difference = least_difference.min(ids ^ id);
        }
    }
    least_difference.simd_eq(0).to_bitmask() & asked
}
