//! Finds the observers worth visiting when targets are few or far between. Lanes are observers here.

use glam::Vec3;

use super::clusters::Group;
use super::observers::{ANY_HEIGHT, Cone, Observers, SQUARE_ERROR, SQUARE_UNDERFLOW};
use super::pass::Frame;
use super::targets::Targets;
use crate::buffer::Buffer;
use crate::lanes::*;
use crate::tree::{Bounds, Cut, Cutter};

/// The most targets that are ever simply tested against every observer.
pub(super) const FEW_TARGETS: usize = 4 * BLOCK;

/// A group with more leaves of targets than this within reach is not worth sifting.
const FEW_LEAVES: usize = 12;

/// Lists the observers with a target within reach, height aside, and those that are `busy` already.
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
        let lookouts = Lookouts::gather(simd, observers, slots, false);
        let mut keep = S::mask32s::from_bitmask(simd, observers.busy.gather(slots));
        for target in 0..targets.roster.len() {
            keep |= lookouts.may_see(Triple::splat(simd, targets.position.get(target)));
        }
        keep &= first_lanes(simd, total - at);
        put(words(simd, slots, 0).compress(keep), &mut list.data, list.len);
        list.len += count::<S>(keep);
    }
}

/// Room to sift groups of neighbours in.
#[derive(Debug, Default)]
pub(super) struct Sieve {
    cutter: Cutter,
    leaves: Cut,
}

impl Sieve {
    /// Appends the members of a group that may have something to report. A group that was mostly
    /// busy in the last pass most likely still is, and is taken whole.
    #[inline(always)]
    pub(super) fn sift<S: Simd>(
        &mut self,
        simd: S,
        frame: &Frame,
        group: &Group,
        list: &mut Buffer<u32>,
    ) {
        let busy = frame.observers.busy.gather(group.slots());
        if 2 * busy.count_ones() as usize >= group.slots().len() {
            return list.extend(group.slots());
        }
        apart!(simd, self.sift_quiet(simd, frame, group, busy, list));
    }

    #[inline(always)]
    fn sift_quiet<S: Simd>(
        &mut self,
        simd: S,
        frame: &Frame,
        group: &Group,
        busy: u64,
        list: &mut Buffer<u32>,
    ) {
        let Frame { observers, targets, .. } = *frame;
        let reaches = group.slots().iter().map(|&slot| observers.reach_squared[slot as usize]);
        let reach = reaches.fold(0.0, |most, reach| if reach > most { reach } else { most }).sqrt();
        let reach =
            Vec3::new(reach, reach, if observers.has_planar() { ANY_HEIGHT } else { reach });
        let [low, high] =
            [group.bounds.min, group.bounds.max].map(|corner| Bounds::around(corner.into(), reach));
        targets.cut(simd, &mut self.cutter, low.union(high), &mut self.leaves);
        if self.leaves.has_nodes || self.leaves.len > FEW_LEAVES {
            return list.extend(group.slots());
        }

        let (min, max) =
            (Triple::splat(simd, low.min.into()), Triple::splat(simd, high.max.into()));
        for at in vectors(simd, group.slots().len()) {
            let slots = &group.padded_slots()[at..];
            let lookouts = Lookouts::gather(simd, observers, slots, frame.scans_all_round());
            let mut keep = S::mask32s::from_bitmask(simd, busy >> at & low_bits(width::<S>()));
            for &leaf in &self.leaves.boxes.item[..self.leaves.len] {
                let (leaf, mut near) = (&targets.leaves[leaf as usize], 0);
                for at in vectors(simd, BLOCK) {
                    let points = Triple::load(simd, &leaf.position, at);
                    near |= (min.all_le(points) & points.all_le(max)).to_bitmask() << at;
                }
                for lane in Bits(near) {
                    keep |= lookouts.may_see(Triple::broadcast(simd, &leaf.position, lane));
                }
            }
            keep &= first_lanes(simd, group.slots().len() - at);
            put(words(simd, slots, 0).compress(keep), list.room(0), 0);
            list.len += count::<S>(keep);
        }
    }
}

/// An observer in each lane.
struct Lookouts<S: Simd> {
    eyes: Triple<S>,
    ahead: Triple<S>,
    reach_squared: S::f32s,
    /// The signed square of the cone's cosine, less its error.
    cone: S::f32s,
}

impl<S: Simd> Lookouts<S> {
    #[inline(always)]
    fn gather(simd: S, observers: &Observers, slots: &[u32], all_round: bool) -> Self {
        let forwards = observers.forward.gather(simd, slots);
        let cone = match all_round {
            true => splat(simd, Cone::ALL_ROUND.signed_square),
            false => observers.cone.gather(simd, slots),
        };
        Self {
            eyes: observers.position.gather(simd, slots),
            ahead: forwards.scaled(splat(simd, 1.0) / forwards.dot(forwards).sqrt()),
            reach_squared: observers.reach_squared.gather(simd, slots),
            cone: cone - SQUARE_ERROR,
        }
    }

    /// The lanes that may have a point in their cone, and within reach if height is left aside.
    #[inline(always)]
    fn may_see(&self, point: Triple<S>) -> S::mask32s {
        let to_point = point - self.eyes;
        let level = to_point.x.mul_add(to_point.x, to_point.y * to_point.y);
        let (along, squared) = (self.ahead.dot(to_point), to_point.z.mul_add(to_point.z, level));
        level.simd_le(self.reach_squared)
            & (along * along.abs()).simd_ge(squared.mul_add(self.cone, -SQUARE_UNDERFLOW))
    }
}
