//! The targets that each region's observers may see, in order of id.
//!
//! A region's list is sifted from that of the region that it is in. A thread keeps only the lists
//! on the way down to the region that it is working in.

use glam::{Vec3A, Vec4Swizzles};

use super::regions::{DEEPEST, Extent, Regions};
use crate::column::{Column, split_evenly};
use crate::detection::eye::Candidates;
use crate::detection::optics::{ANY_HEIGHT, BALL_SLACK, SQUARE_UNDERFLOW};
use crate::detection::targets::Targets;
use crate::lanes::*;

/// A target's x, y, z, id and layers.
const FIELDS: usize = 5;

/// Some targets, field by field. The lanes that fill up its last vector are on no layer.
#[derive(Clone, Copy)]
pub(super) struct Shortlist<'a> {
    fields: [&'a [f32]; FIELDS],
    pub(super) len: usize,
}

impl<'a> Shortlist<'a> {
    /// `room` is [`room_for`] at least so many.
    #[inline(always)]
    fn new(room: &'a [f32], len: usize) -> Self {
        let (stride, used) = (room.len() / FIELDS, len.next_multiple_of(BLOCK));
        let mut fields = [&[][..]; FIELDS];
        for (number, field) in fields.iter_mut().enumerate() {
            *field = &room[number * stride..][..used];
        }
        Self { fields, len }
    }

    #[inline(always)]
    pub(super) fn candidates<S: Simd>(&self, simd: S, at: usize) -> Candidates<S> {
        let [x, y, z, ids, layers] = self.fields;
        Candidates {
            positions: Triple::load(simd, &[x, y, z], at),
            ids: floats(simd, ids, at).to_bits(),
            layers: floats(simd, layers, at).to_bits(),
        }
    }

    /// Writes the targets that may be in some balls, and counts them.
    #[inline(always)]
    fn sift<S: Simd>(self, simd: S, balls: Extent, room: &mut [f32]) -> usize {
        let (mut min, mut max) = (balls.min.xyz(), balls.max.xyz());
        let mut furthest = Vec3A::from(min).abs().max(Vec3A::from(max).abs());
        if max.z >= ANY_HEIGHT {
            (min.z, max.z, furthest.z) = (-ANY_HEIGHT, ANY_HEIGHT, 0.0);
        }
        let radius = balls.max.w * BALL_SLACK + 4.0 * ROUNDING * furthest.element_sum();
        let (min, max) = (Triple::splat(simd, min), Triple::splat(simd, max));
        let (mut fields, mut len) = (split_evenly::<_, FIELDS>(room), 0);
        for at in vectors(simd, self.len) {
            let Candidates { positions, ids, layers } = self.candidates(simd, at);
            let gap = positions - positions.max(min).min(max);
            let is_near = gap.dot(gap).simd_le(radius * radius + SQUARE_UNDERFLOW);
            let keep = Keep::new(simd, is_near & layers.simd_ne(0));
            let Triple { x, y, z } = keep.triple(positions);
            let (ids, layers) = (keep.words(ids).bitcast(), keep.words(layers).bitcast());
            for (field, lanes) in fields.iter_mut().zip([x, y, z, ids, layers]) {
                put(lanes, field, len);
            }
            len += keep.count();
        }
        fields.iter_mut().for_each(
            #[inline(always)]
            |field| put(splat(simd, 0.0), field, len),
        );
        len
    }
}

/// How many numbers a list of up to so many targets takes.
#[inline(always)]
fn room_for(targets: usize) -> usize {
    FIELDS * (targets.next_multiple_of(BLOCK) + BLOCK)
}

/// The list of the whole world.
#[derive(Debug, Default)]
pub(super) struct Everyone {
    room: Column<f32>,
    len: usize,
}

impl Everyone {
    pub(super) fn update(&mut self, targets: &Targets) {
        let entries = targets.by_id.entries();
        self.len = entries.len();
        self.room.set_len(room_for(self.len));
        let (positions, all_layers) = (targets.position.reader(), &targets.layers[..self.len]);
        let [x, y, z, ids, layers] = split_evenly(self.room.as_mut_slice());
        layers[self.len..].fill(0.0);
        for (place, &(id, slot)) in entries.iter().enumerate().take(x.len()) {
            (x[place], y[place], z[place]) = positions(slot as usize).into();
            ids[place] = f32::from_bits(id);
            layers[place] = f32::from_bits(all_layers[slot as usize].bits());
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.room.bytes()
    }
}

/// One thread's lists.
#[derive(Debug, Default)]
pub(super) struct Shortlists {
    room: Column<f32>,
    /// The list at each depth. The first stands for [`Everyone`].
    stack: [Listed; DEEPEST + 1],
    depth: usize,
}

#[derive(Clone, Copy, Debug, Default)]
struct Listed {
    region: u32,
    /// Its part of the room.
    start: usize,
    end: usize,
    len: usize,
}

impl Shortlists {
    /// Forgets the lists of earlier regions.
    #[inline(always)]
    pub(super) fn reset(&mut self, everyone: &Everyone) {
        (self.stack[0].len, self.depth) = (everyone.len, 0);
        self.room.set_len(self.room.len().max(3 * everyone.room.len()));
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
            let end = from.end + room_for(from.len);
            if end > self.room.len() {
                self.room.set_len(2 * end);
            }
            let (below, room) = self.room.as_mut_slice()[..end].split_at_mut(from.end);
            let source = if depth == 0 { everyone.room.as_slice() } else { &below[from.start..] };
            let balls = regions.all[region as usize].extent;
            let len = Shortlist::new(source, from.len).sift(simd, balls, room);
            self.stack[depth + 1] = Listed { region, start: from.end, end, len };
        }
        self.depth = deepest;
        let Listed { start, end, len, .. } = self.stack[deepest];
        Shortlist::new(&self.room.as_slice()[start..end], len)
    }

    pub(super) fn bytes(&self) -> usize {
        self.room.bytes()
    }
}
