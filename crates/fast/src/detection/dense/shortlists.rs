//! The targets that each region's observers may see, in order of id.
//!
//! A region's list is sifted from that of the region that it is in. A thread keeps only the lists
//! on the way down to the region that it is working in.

use glam::{Vec3A, Vec4Swizzles};

use super::everyone::{Everyone, FIELDS};
use super::regions::{DEEPEST, Extent, Regions};
use crate::buffer::Buffer;
use crate::column::Column;
use crate::detection::optics::{ANY_HEIGHT, BALL_SLACK, SQUARE_UNDERFLOW};
use crate::lanes::*;
use crate::table::Table;

/// A bit for each lane of one vector of a list. Tests only note these, and a later loop picks the
/// lanes out. In one loop, each step would wait so long on the last that few could overlap.
pub(super) type Finds = u16;

/// Some whole vectors of targets, field by field.
#[derive(Clone, Copy)]
pub(super) struct Shortlist<'a> {
    fields: [&'a [f32]; FIELDS],
    pub(super) places: &'a [u32],
}

impl<'a> Shortlist<'a> {
    #[inline(always)]
    fn new(table: &'a Table<FIELDS>, places: &'a [u32], Listed { start, end, .. }: Listed) -> Self {
        let [x, y, z, ids] = table.lanes();
        Self {
            fields: [&x[start..end], &y[start..end], &z[start..end], &ids[start..end]],
            places: &places[start..end],
        }
    }

    /// Shows the compiler that its fields are equally long, so that one bounds check serves all.
    #[inline(always)]
    pub(super) fn evened(self) -> Self {
        let (Self { fields: [x, y, z, ids], places }, len) = (self, self.places.len());
        Self { fields: [&x[..len], &y[..len], &z[..len], &ids[..len]], places }
    }

    #[inline(always)]
    pub(super) fn positions<S: Simd>(self, simd: S, at: usize) -> Triple<S> {
        let [x, y, z, _] = self.fields;
        Triple::load(simd, &[x, y, z], at)
    }

    #[inline(always)]
    pub(super) fn ids<S: Simd>(self, simd: S, at: usize) -> S::u32s {
        floats(simd, self.fields[3], at).to_bits()
    }

    /// Adds the places of some finds in one vector to a list of `len`, and gives its new length.
    #[inline(always)]
    pub(super) fn pick<S: Simd>(
        self,
        simd: S,
        (at, finds): (usize, Finds),
        places: &mut [u32],
        len: usize,
    ) -> usize {
        let keep = Keep::of_bits(simd, finds.into());
        put(keep.words(words(simd, self.places, at)), places, len);
        len + keep.count()
    }

    /// The same for every vector.
    #[inline(always)]
    pub(super) fn pick_all<S: Simd>(
        self,
        simd: S,
        finds: &[Finds],
        places: &mut [u32],
        mut len: usize,
    ) -> usize {
        for (at, &finds) in whole_vectors(simd, self.places.len()).zip(finds) {
            len = self.pick(simd, (at, finds), places, len);
        }
        len
    }

    /// Finds the targets that may be in some balls.
    #[inline(always)]
    fn sift<S: Simd>(self, simd: S, balls: Extent, finds: &mut [Finds]) {
        let (mut min, mut max) = (balls.min.xyz(), balls.max.xyz());
        let mut furthest = Vec3A::from(min).abs().max(Vec3A::from(max).abs());
        if max.z >= ANY_HEIGHT {
            (min.z, max.z, furthest.z) = (-ANY_HEIGHT, ANY_HEIGHT, 0.0);
        }
        let radius = balls.max.w * BALL_SLACK + 4.0 * ROUNDING * furthest.element_sum();
        let (min, max) = (Triple::splat(simd, min), Triple::splat(simd, max));
        for (at, finds) in whole_vectors(simd, self.places.len()).zip(finds) {
            let positions = self.positions(simd, at);
            let gap = positions - positions.max(min).min(max);
            let is_near = gap.dot(gap).simd_le(radius * radius + SQUARE_UNDERFLOW);
            *finds = is_near.to_bitmask() as Finds;
        }
    }
}

/// One thread's lists, one after the other.
#[derive(Debug, Default)]
pub(super) struct Shortlists {
    fields: Table<FIELDS>,
    places: Column<u32>,
    finds: Buffer<Finds>,
    /// The list at each depth. The first is of the whole world.
    stack: [Listed; DEEPEST + 1],
    depth: usize,
}

#[derive(Clone, Copy, Debug, Default)]
struct Listed {
    region: u32,
    start: usize,
    end: usize,
}

impl Shortlists {
    /// Lists the whole world.
    #[inline(always)]
    pub(super) fn update<S: Simd>(&mut self, simd: S, everyone: &Everyone) {
        let len = everyone.places().len();
        self.make_room(3 * len + 16 * BLOCK);
        self.places
            .as_mut_slice()
            .iter_mut()
            .zip(everyone.places())
            .for_each(|(room, place)| *room = place);
        self.stack[0].end = self.complete(simd, everyone, 0, len);
    }

    /// Forgets the lists of earlier regions.
    #[inline(always)]
    pub(super) fn reset(&mut self) {
        self.depth = 0;
    }

    #[inline(always)]
    pub(super) fn of<S: Simd>(
        &mut self,
        simd: S,
        (everyone, regions): (&Everyone, &Regions),
        region: u32,
    ) -> Shortlist<'_> {
        let deepest = regions.all[region as usize].depth as usize;
        let (mut missing, mut depth) = (region, deepest);
        while depth > self.depth || self.stack[depth].region != missing {
            self.stack[depth].region = missing;
            (missing, depth) = (regions.all[missing as usize].parent, depth - 1);
        }
        for depth in depth..deepest {
            let (from, region) = (self.stack[depth], self.stack[depth + 1].region);
            self.make_room(2 * from.end - from.start);
            let (below, room) = self.places.as_mut_slice().split_at_mut(from.end);
            let list = Shortlist::new(&self.fields, below, from);
            let finds = self.finds.emptied_room(list.places.len() / width::<S>());
            list.sift(simd, regions.all[region as usize].extent, finds);
            let len = list.pick_all(simd, finds, room, 0);
            let end = self.complete(simd, everyone, from.end, len);
            self.stack[depth + 1] = Listed { region, start: from.end, end };
        }
        self.depth = deepest;
        Shortlist::new(&self.fields, self.places.as_slice(), self.stack[deepest])
    }

    #[inline(always)]
    fn make_room(&mut self, targets: usize) {
        if targets + BLOCK > self.places.len() {
            self.fields.set_len(targets + BLOCK);
            self.places.set_len(targets + BLOCK);
        }
    }

    /// Makes a list of so many places from `start` on, and gives its end.
    #[inline(always)]
    fn complete<S: Simd>(
        &mut self,
        simd: S,
        everyone: &Everyone,
        start: usize,
        len: usize,
    ) -> usize {
        let mut fields = self.fields.lanes_mut();
        everyone.fetch(
            simd,
            (&mut self.places.as_mut_slice()[start..], len),
            #[inline(always)]
            |at, fetched| {
                for (field, lanes) in fields.iter_mut().zip(fetched) {
                    put(lanes, field, start + at);
                }
            },
        );
        start + len.next_multiple_of(width::<S>())
    }

    pub(super) fn bytes(&self) -> usize {
        self.fields.bytes() + self.places.bytes() + self.finds.bytes()
    }
}
