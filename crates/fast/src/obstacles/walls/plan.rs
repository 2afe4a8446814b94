//! How the plan of one place is laid out: its walls, and the boxes of all else that is there.
//!
//! A plan is one stretch of numbers. It holds the bounds of its groups of walls, the groups
//! themselves, and then its other boxes. Bounds and boxes are in blocks of sixteen lanes.

use glam::Vec3;

use crate::lanes::*;
use crate::prefetch::prefetch_at;
use crate::tree::{Bounds, Cut, Link, MOST_BOXES};

/// Neighbouring walls are kept in groups of this many, which is one box's.
pub(super) const GROUP: usize = 4;
pub(in crate::obstacles) const MOST_GROUPS: usize = 240;

/// A wall has the x and y of its start and of the way to its end, clockwise if it is in a ring. Its
/// last field is its length times how far its ring reaches behind it. That is infinity if it is in
/// none, [`WHOLE_RING`] if its group is all of its ring, and −∞ where there is no wall, which puts
/// every eye behind it.
pub(super) const FIELDS: usize = 5;
pub(super) const WHOLE_RING: f32 = 0.0;
pub(super) type Group = [[f32; GROUP]; FIELDS];

/// A block of groups' bounds has their least x and y, and their greatest.
const BOUNDS_BLOCK: usize = 4 * BLOCK;

/// A block of boxes has their middles, half sizes and links.
const BOX_BLOCK: usize = 8 * BLOCK;

/// A plan is read through a window of this fixed size, so that a mask can stand for a bounds check.
const MASKED: usize = 8192;
pub(super) const WINDOW: usize = MASKED + BOX_BLOCK;

const _: () = assert!((MOST_GROUPS + BLOCK) * (4 + GROUP * FIELDS) + 8 * MOST_BOXES <= MASKED);

/// A *sighting* names a group of walls and one of so many eyes that it is near. It is the eye's
/// number, plus this for every four numbers that come before the group in the ring of plans.
pub(in crate::obstacles) const EYES: usize = 64;

/// The group of a sighting.
#[inline(always)]
pub(super) fn sighted(ring: &[f32], sighting: u32) -> &[f32] {
    let start = sighting as usize / EYES * GROUP;
    &ring[start..start + GROUP * FIELDS]
}

/// Where a plan is, and how large its parts are.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::obstacles) struct Plan {
    pub(super) start: u32,
    /// Where its bounds end, its groups and its boxes start, and it ends, within it.
    bounds_end: u16,
    first_group: u16,
    first_box: u16,
    pub(super) size: u16,
    /// No group is wider than this along x or y.
    longest: f32,
}

impl Plan {
    pub(super) const NONE: Self =
        Self { start: 0, bounds_end: 0, first_group: 0, first_box: 0, size: 0, longest: 0.0 };
}

/// A plan that is being written.
pub(super) struct Draft<'a> {
    numbers: &'a mut [f32; WINDOW],
    groups: usize,
    first_group: usize,
}

impl<'a> Draft<'a> {
    /// It will have room for about so many groups.
    #[inline(always)]
    pub(super) fn new(numbers: &'a mut [f32; WINDOW], groups: usize) -> Self {
        let first_group = groups.min(MOST_GROUPS).div_ceil(BLOCK) * BOUNDS_BLOCK;
        // An unused lane's greatest corner is then near nothing.
        numbers[..first_group].fill(f32::NEG_INFINITY);
        Self { numbers, groups: 0, first_group }
    }

    #[inline(always)]
    pub(super) fn has_room(&self, groups: usize) -> bool {
        self.groups + groups <= MOST_GROUPS
    }

    #[inline(always)]
    fn block(&mut self, at: usize) -> &mut [f32] {
        &mut self.numbers[at % MASKED..][..BOX_BLOCK]
    }

    /// `bounds` are its least x and y, and its greatest.
    #[inline(always)]
    pub(super) fn add_group(&mut self, group: Group, bounds: [f32; 4]) {
        let lane = self.block(self.groups / BLOCK * BOUNDS_BLOCK + self.groups % BLOCK);
        (0..4).for_each(|field| lane[field * BLOCK] = bounds[field]);
        let room = self.block(self.first_group + self.groups * GROUP * FIELDS);
        room[..GROUP * FIELDS].copy_from_slice(group.as_flattened());
        self.groups += 1;
    }

    /// Adds so many of a cut's boxes, by their numbers.
    #[inline(always)]
    pub(super) fn finish<S: Simd>(
        mut self,
        simd: S,
        cut: &Cut,
        boxes: impl Iterator<Item = usize>,
        count: usize,
    ) -> Plan {
        let first_group = self.first_group;
        let first_box = (first_group + self.groups * GROUP * FIELDS).next_multiple_of(BLOCK);
        let end = first_box + count.div_ceil(BLOCK) * BOX_BLOCK;
        self.numbers[first_box..end].fill(f32::NEG_INFINITY);
        for (place, index) in boxes.enumerate() {
            let ((middle, half), link) = (cut.boxes.get(index), cut.boxes.link(index));
            let (item, owner) = (f32::from_bits(link.item), f32::from_bits(link.owner));
            let fields = [middle.x, middle.y, middle.z, half.x, half.y, half.z, item, owner];
            let lane = self.block(first_box + place / BLOCK * BOX_BLOCK + place % BLOCK);
            (0..8).for_each(|field| lane[field * BLOCK] = fields[field]);
        }

        let mut longest = splat(simd, 0.0);
        for group in vectors(simd, self.groups) {
            let used = first_lanes(simd, self.groups - group);
            let block = self.block(group / BLOCK * BOUNDS_BLOCK + group % BLOCK);
            let across = floats(simd, block, 2 * BLOCK) - floats(simd, block, 0);
            let along = floats(simd, block, 3 * BLOCK) - floats(simd, block, BLOCK);
            longest = used.select(longest.max(across.max(along)), longest);
        }
        Plan {
            start: 0,
            bounds_end: (self.groups.div_ceil(BLOCK) * BOUNDS_BLOCK) as u16,
            first_group: first_group as u16,
            first_box: first_box as u16,
            size: end as u16,
            longest: longest.reduce_max(),
        }
    }
}

#[derive(Clone, Copy)]
pub(in crate::obstacles) struct PlanView<'a> {
    pub(super) plan: Plan,
    pub(super) numbers: &'a [f32; WINDOW],
}

impl<'a> PlanView<'a> {
    #[inline(always)]
    pub(super) fn longest(self) -> f32 {
        self.plan.longest
    }

    /// How many groups of walls it has. Its boxes start less than a group after the last.
    #[inline(always)]
    pub(in crate::obstacles) fn groups(self) -> usize {
        usize::from(self.plan.first_box - self.plan.first_group) / (GROUP * FIELDS)
    }

    #[inline(always)]
    fn block(self, at: usize) -> &'a [f32] {
        &self.numbers[at % MASKED..][..BOX_BLOCK]
    }

    /// Starts to load what says which walls and boxes are where.
    #[inline(always)]
    pub(in crate::obstacles) fn prefetch_bounds(self) {
        for at in (0..usize::from(self.plan.bounds_end)).step_by(BOUNDS_BLOCK) {
            prefetch_at::<4, _>(self.numbers, at);
        }
        prefetch_at::<6, _>(self.numbers, self.plan.first_box.into());
    }

    /// Writes one eye's sightings of the groups within some bounds, and counts them.
    #[inline(always)]
    pub(in crate::obstacles) fn groups_within<S: Simd>(
        self,
        simd: S,
        Bounds { min, max }: Bounds,
        eye: u32,
        sightings: &mut [u32],
    ) -> usize {
        let first = (self.plan.start + u32::from(self.plan.first_group)) / GROUP as u32;
        let (mut next, size, mut len) =
            (S::u32s::splat(simd, first * EYES as u32 + eye), (FIELDS * EYES) as u32, 0);
        for block in 0..usize::from(self.plan.bounds_end) / BOUNDS_BLOCK {
            let block = self.block(block * BOUNDS_BLOCK);
            for at in vectors(simd, BLOCK) {
                let (low_x, low_y) = (floats(simd, block, at), floats(simd, block, at + BLOCK));
                let (high_x, high_y) =
                    (floats(simd, block, at + 2 * BLOCK), floats(simd, block, at + 3 * BLOCK));
                let overlaps = low_x.simd_le(max.x)
                    & low_y.simd_le(max.y)
                    & high_x.simd_ge(min.x)
                    & high_y.simd_ge(min.y);
                let keep = Keep::new(simd, overlaps);
                put(keep.numbers() * size + next, sightings, len);
                len += keep.count();
                next += size * width::<S>() as u32;
            }
        }
        len
    }

    /// Writes the places of the other boxes that may be within some bounds, each with `tag` added,
    /// and counts them.
    #[inline(always)]
    pub(in crate::obstacles) fn boxes_within<S: Simd>(
        self,
        simd: S,
        bounds: Bounds,
        tag: u32,
        places: &mut [u32],
    ) -> usize {
        let (mut first, mut len) = (usize::from(self.plan.first_box), 0);
        while first < usize::from(self.plan.size) {
            let block = self.block(first);
            for at in vectors(simd, BLOCK) {
                // Unused lanes come last.
                if block[3 * BLOCK + at] < 0.0 {
                    break;
                }
                let (middle, half) = (triple(simd, block, at), triple(simd, block, at + 3 * BLOCK));
                let keep = Keep::new(simd, bounds.overlaps_boxes(simd, middle, half));
                put(keep.numbers() + (tag + (first + at) as u32), places, len);
                len += keep.count();
            }
            first += BOX_BLOCK;
        }
        len
    }

    #[inline(always)]
    pub(in crate::obstacles) fn link(self, place: u32) -> Link {
        let block = self.block(place as usize);
        Link { item: block[6 * BLOCK].to_bits(), owner: block[7 * BLOCK].to_bits() }
    }

    /// Makes a cut of the boxes at some places.
    #[inline(always)]
    pub(in crate::obstacles) fn fill_cut<S: Simd>(
        self,
        simd: S,
        places: impl Iterator<Item = u32>,
        cut: &mut Cut,
    ) {
        cut.len = 0;
        for place in places {
            let block = self.block(place as usize);
            let field = |number: usize| block[number * BLOCK];
            let middle = Vec3::new(field(0), field(1), field(2));
            cut.push(middle, Vec3::new(field(3), field(4), field(5)), self.link(place));
        }
        cut.seal(simd);
    }
}

#[inline(always)]
fn triple<S: Simd>(simd: S, block: &[f32], at: usize) -> Triple<S> {
    let (x, y) = (floats(simd, block, at), floats(simd, block, at + BLOCK));
    Triple { x, y, z: floats(simd, block, at + 2 * BLOCK) }
}
