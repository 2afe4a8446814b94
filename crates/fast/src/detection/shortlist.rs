//! Finds the few observers worth visiting when there are only a few targets.

use super::observers::{Observers, SQUARE_ERROR, SQUARE_UNDERFLOW};
use super::targets::Targets;
use crate::buffer::Buffer;
use crate::lanes::*;

/// The most targets that are ever simply tested against every observer.
pub(super) const FEW_TARGETS: usize = 4 * BLOCK;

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
    let mut places = [[0.0; 2]; FEW_TARGETS];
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

/// Drops from a shortlist those who are not `busy` and have no near target in their cone.
#[inline(always)]
pub(super) fn keep_facing<S: Simd>(
    simd: S,
    observers: &Observers,
    targets: &Targets,
    list: &mut Buffer<u32>,
) {
    // Lanes past the end must be slots too.
    list.room(0).fill(0);
    let total = std::mem::take(&mut list.len);
    for at in vectors(simd, total) {
        let slots = &list.data[at..at + width::<S>()];
        let (eyes, forwards) =
            (observers.position.gather(simd, slots), observers.forward.gather(simd, slots));
        let ahead = forwards.scaled(splat(simd, 1.0) / forwards.dot(forwards).sqrt());
        let reach_squared = observers.reach_squared.gather(simd, slots);
        let cone = observers.cone.gather(simd, slots) - SQUARE_ERROR;
        let busy = slots
            .iter()
            .rev()
            .fold(0, |busy, &slot| busy << 1 | u64::from(observers.busy.get(slot as usize)));
        let mut keep = S::mask32s::from_bitmask(simd, busy);
        for target in 0..targets.roster.len() {
            let to_target = Triple::splat(simd, targets.position.get(target)) - eyes;
            let level = to_target.x.mul_add(to_target.x, to_target.y * to_target.y);
            let (along, squared) = (ahead.dot(to_target), to_target.z.mul_add(to_target.z, level));
            keep |= level.simd_le(reach_squared)
                & (along * along.abs()).simd_ge(squared.mul_add(cone, -SQUARE_UNDERFLOW));
        }
        keep &= first_lanes(simd, total - at);
        put(words(simd, slots, 0).compress(keep), &mut list.data, list.len);
        list.len += count::<S>(keep);
    }
}
