//! Sorts entities into groups of sixteen neighbours, and keeps that order for as long as it serves.
//!
//! The groups come from median splits, so unlike a grid they do not care how large the world is,
//! how uneven the crowd, or how far one stray has gone. Entities move little between frames, so
//! most passes only measure the groups again.

use glam::{Vec3, Vec3A};

use crate::column::{Points, bytes};
use crate::lanes::*;
use crate::tree::Bounds;

/// Sort again once the groups are met by this much more of the queries than when they were made.
const TOLERATED_WEAR: f32 = 0.2;

#[derive(Clone, Debug)]
pub(super) struct Group {
    /// Unused lanes repeat the first, so that bounds need no mask.
    slots: [u32; BLOCK],
    len: u32,
    /// Its longest side just after the sort, or `None` if it was added since.
    size_when_sorted: Option<f32>,
    pub(super) bounds: Bounds,
}

impl Group {
    #[inline(always)]
    pub(super) fn slots(&self) -> &[u32] {
        &self.slots[..self.len as usize]
    }

    #[inline(always)]
    pub(super) fn padded_slots(&self) -> &[u32; BLOCK] {
        &self.slots
    }

    fn pad(&mut self) {
        let first = self.slots[0];
        self.slots[self.len as usize..].fill(first);
    }

    fn size(&self) -> f32 {
        self.bounds.size().max_element()
    }
}

#[derive(Debug, Default)]
pub(super) struct Clusters {
    groups: Vec<Group>,
    /// For each slot, its group × 16 + its lane.
    seats: Vec<u32>,
    sorting: Vec<(Vec3, u32)>,
}

impl Clusters {
    #[inline(always)]
    pub(super) fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// Adds the next slot, among the other newcomers so that it stretches no sorted group.
    pub(super) fn push(&mut self) {
        let has_room =
            |group: &Group| group.size_when_sorted.is_none() && (group.len as usize) < BLOCK;
        if !self.groups.last().is_some_and(has_room) {
            let bounds = Bounds::EMPTY;
            self.groups.push(Group { slots: [0; BLOCK], len: 0, size_when_sorted: None, bounds });
        }
        let index = self.groups.len() - 1;
        let group = &mut self.groups[index];
        group.slots[group.len as usize] = self.seats.len() as u32;
        self.seats.push((index * BLOCK) as u32 + group.len);
        group.len += 1;
        group.pad();
        // Room for the next sort, which may come in a frame that must not allocate.
        self.sorting.clear();
        self.sorting.reserve(self.seats.len());
    }

    pub(super) fn swap_remove(&mut self, slot: usize) {
        let seat = self.seats[slot] as usize;
        let group = &mut self.groups[seat / BLOCK];
        group.len -= 1;
        let neighbour = group.slots[group.len as usize];
        group.slots[seat % BLOCK] = neighbour;
        group.pad();
        self.seats[neighbour as usize] = seat as u32;

        self.seats.swap_remove(slot);
        if let Some(&seat) = self.seats.get(slot) {
            let group = &mut self.groups[seat as usize / BLOCK];
            group.slots[seat as usize % BLOCK] = slot as u32;
            group.pad();
        }
    }

    /// Finds each group's bounds, and shows `visit` the group's number, a lane and the positions
    /// from that lane on.
    #[inline(always)]
    pub(super) fn measure<S: Simd>(
        &mut self,
        simd: S,
        positions: &Points,
        mut visit: impl FnMut(usize, usize, Triple<S>),
    ) {
        for (index, group) in self.groups.iter_mut().enumerate() {
            group.bounds = Bounds::EMPTY;
            if group.len == 0 {
                continue;
            }
            let mut min = Triple::splat(simd, Vec3::INFINITY);
            let mut max = -min;
            for at in vectors(simd, BLOCK) {
                let some = positions.gather(simd, &group.slots[at..]);
                visit(index, at, some);
                (min, max) = (min.min(some), max.max(some));
            }
            group.bounds = Bounds::of_lanes(min, max);
        }
    }

    /// Whether the groups, as last measured, have spread or thinned enough to be sorted again.
    pub(super) fn is_worn(&self, query_reach: f32, patience: f32) -> bool {
        let growth = |group: &Group| {
            let ratio = (group.size() + query_reach)
                / (group.size_when_sorted.unwrap_or(0.0) + query_reach);
            ratio * ratio
        };
        let fewest = self.seats.len().div_ceil(BLOCK) as f32;
        self.groups.iter().map(growth).sum::<f32>() > fewest * (1.0 + TOLERATED_WEAR * patience)
    }

    pub(super) fn sort(&mut self, positions: &Points) {
        self.sorting.clear();
        self.sorting.extend((0..positions.len()).map(|slot| (positions.get(slot), slot as u32)));
        split(&mut self.sorting);
        self.groups.clear();
        for members in self.sorting.chunks(BLOCK) {
            let bounds = Bounds::of(members.iter().map(|&(position, _)| position));
            let mut group = Group {
                slots: [0; BLOCK],
                len: members.len() as u32,
                size_when_sorted: None,
                bounds,
            };
            for (lane, &(_, slot)) in members.iter().enumerate() {
                group.slots[lane] = slot;
                self.seats[slot as usize] = (self.groups.len() * BLOCK + lane) as u32;
            }
            group.size_when_sorted = Some(group.size());
            group.pad();
            self.groups.push(group);
        }
    }

    pub(super) fn bytes(&self) -> usize {
        bytes(&self.groups) + bytes(&self.seats) + bytes(&self.sorting)
    }
}

/// Halves along the longest axis, always at a whole number of the largest power of sixteen that
/// fits. So every aligned run of 16, 256, 4096, … items is compact, and so is each half of a
/// group, which is a vector on most CPUs.
fn split(items: &mut [(Vec3, u32)]) {
    if items.len() <= BLOCK / 2 {
        return;
    }
    let unit = (1 << ((items.len() - 1).ilog2() / BLOCK.ilog2() * BLOCK.ilog2())).max(BLOCK / 2);
    let middle = items.len().div_ceil(unit) / 2 * unit;
    // A sample is enough to choose the axis, and mostly misses a stray.
    let sample = items.iter().step_by(items.len().div_ceil(32));
    let bounds = Bounds::of(sample.map(|&(position, _)| position));
    let size: Vec3A = bounds.max - bounds.min;
    let by = |axis: usize| move |item: &(Vec3, u32)| ordered_bits(item.0[axis]);
    match size.max_position() {
        0 => items.select_nth_unstable_by_key(middle, by(0)),
        1 => items.select_nth_unstable_by_key(middle, by(1)),
        _ => items.select_nth_unstable_by_key(middle, by(2)),
    };
    let (low, high) = items.split_at_mut(middle);
    split(low);
    split(high);
}

/// An integer that sorts as the number does.
#[inline(always)]
fn ordered_bits(value: f32) -> i32 {
    let bits = value.to_bits() as i32;
    bits ^ ((bits >> 31) as u32 >> 1) as i32
}
