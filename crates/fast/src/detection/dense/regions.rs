//! Halves the observers again and again, into regions of those who look at much the same place.
//!
//! An observer is taken as its view ball, which is a point in four dimensions: its centre and its
//! radius. Unlike a grid's cells, regions do not care how large the world is, how uneven the crowd
//! or its ranges, or how far one stray has gone.

use std::ops::Range;

use glam::Vec4;

use crate::buffer::Buffer;
use crate::column::{Column, split_evenly};
use crate::detection::lists::BATCH;
use crate::detection::observers::Observers;
use crate::lanes::*;

/// Halving pays if it spares this many observers a look at all of a region's targets.
const PRICE: f32 = 4.0;

/// A part is a region if it has at most one in so many of the observers of the region that it is in.
const FAN_OUT: usize = 4;

/// The most regions within each other.
pub(super) const DEEPEST: usize = u32::MAX.ilog(FAN_OUT as u32) as usize + 2;

/// Parts are halved so as to leave batches of about this many, which chance rarely takes past a full one.
const USUAL_BATCH: usize = BATCH * 13 / 16;

/// The least and the greatest x, y, z and radius of some balls.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Extent {
    pub(super) min: Vec4,
    pub(super) max: Vec4,
}

impl Extent {
    const EMPTY: Self = Self { min: Vec4::INFINITY, max: Vec4::NEG_INFINITY };
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Region {
    pub(super) extent: Extent,
    /// The region that it is in. The first is the whole world, at a depth of 0.
    pub(super) parent: u32,
    pub(super) depth: u32,
}

/// The observers of a region that was halved no further. They end at this place in the order.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Team {
    pub(super) region: u32,
    pub(super) end: u32,
}

/// Some of the balls, waiting to be halved.
#[derive(Clone, Copy, Debug, Default)]
struct Part {
    start: usize,
    len: usize,
    /// It holds them, and may be larger than it need be.
    cell: Extent,
    has_batch: bool,
    /// The region that it is in, and how many observers that has.
    region: u32,
    crowd: usize,
}

#[derive(Debug, Default)]
pub(super) struct Regions {
    pub(super) all: Buffer<Region>,
    /// The observers' slots, team after team.
    order: Buffer<u32>,
    teams: Buffer<Team>,
    /// Where each batch starts in the order, and among the teams.
    batches: Buffer<[u32; 2]>,
    /// A stack of the parts' balls and slots, field by field.
    balls: Column<f32>,
    waiting: Buffer<Part>,
}

/// The fields of a ball, and its observer's slot.
const FIELDS: usize = 5;
const SLOT: usize = 4;

impl Regions {
    /// Divides the observers that `wanted` gives, a word of flags at a time. They are at `most` so many.
    #[inline(always)]
    pub(super) fn divide<S: Simd>(
        &mut self,
        simd: S,
        (observers, most): (&Observers, usize),
        all_round: bool,
        wanted: impl Fn(usize) -> u64,
    ) {
        let total = observers.roster.len();
        self.all.reset(self.all.len.max(most / 8));
        self.teams.reset(self.teams.len.max(most / 8));
        self.batches.reset(self.batches.len.max(most / 32));
        self.order.emptied_room(most);
        self.waiting.reset(0);
        // See `halve` for how high the stack can get.
        self.balls.set_len(FIELDS * (4 * most + 64 * BLOCK));

        let (balls, mut stack, mut len) =
            (observers.view_balls(simd, all_round), fields(&mut self.balls), 0);
        for word in 0..total.div_ceil(64) {
            let (count, first) = (64.min(total - 64 * word), 64 * word);
            let bits = wanted(word) & low_bits(count);
            for at in vectors(simd, count) {
                let (Triple { x, y, z }, radius) = balls(first + at);
                let ball = [x, y, z, radius, (lane_numbers(simd) + (first + at) as u32).bitcast()];
                len = append(&mut stack, len, ball, Keep::of_bits(simd, bits >> at));
            }
        }
        self.all.push(Region { extent: Extent::EMPTY, parent: 0, depth: 0 });
        if len > 0 {
            let cell = measure(simd, &stack, 0..len);
            self.waiting.push(Part { len, cell, crowd: len, ..Part::default() });
            apart!(
                simd,
                while let Some(&part) = self.waiting.last() {
                    self.waiting.len -= 1;
                    self.take(simd, part);
                }
            );
        }
        for number in (1..self.all.len).rev() {
            let Region { extent: Extent { min, max }, parent, .. } = self.all[number];
            let all = &mut self.all.data[parent as usize].extent;
            (all.min, all.max) = (all.min.min(min), all.max.max(max));
        }
    }

    /// Halves the part that is on top of the stack, or makes it a team.
    #[inline(always)]
    fn take<S: Simd>(&mut self, simd: S, mut part: Part) {
        let Extent { min, max } = part.cell;
        let size = max - min;
        let (axis, longest) = (size.max_position(), size.max_element());
        let pays = part.len as f32 * longest > 2.0 * PRICE * (longest + 2.0 * min.w);
        if !pays || part.len * FAN_OUT <= part.crowd {
            let depth = self.all[part.region as usize].depth + 1;
            self.all.push(Region { extent: Extent::EMPTY, parent: part.region, depth });
            (part.region, part.crowd) = (self.all.len as u32 - 1, part.len);
        }
        if !part.has_batch && part.len <= BATCH {
            self.open_batch();
            part.has_batch = true;
        }
        if pays {
            return self.halve(simd, part, axis);
        }
        let balls = part.start..part.start + part.len;
        self.all.data[part.region as usize].extent =
            measure(simd, &fields(&mut self.balls), balls.clone());
        for first in balls.clone().step_by(BATCH) {
            if !part.has_batch {
                self.open_batch();
            }
            let (slots, count) = (&fields(&mut self.balls)[SLOT], BATCH.min(balls.end - first));
            for at in vectors(simd, count) {
                let some = floats(simd, slots, first + at).to_bits();
                put(some, &mut self.order.data, self.order.len + at);
            }
            self.order.len += count;
            self.teams.push(Team { region: part.region, end: self.order.len as u32 });
        }
    }

    /// The high half stays where it is, and the low half goes on top. That leaves a gap, which is
    /// closed if it is over two thirds of the part. So the stack stays under four times the crowd.
    #[inline(always)]
    fn halve<S: Simd>(&mut self, simd: S, part: Part, axis: usize) {
        let (Part { start, len, cell, .. }, mut stack) = (part, fields(&mut self.balls));
        let batches = if part.has_batch { 2 } else { len.div_ceil(USUAL_BATCH) };
        let (min, max) = (cell.min[axis], cell.max[axis]);
        let middle = min + (max - min) * ((batches / 2) as f32 / batches as f32);
        let middle = if middle < max { middle } else { min };

        let mut low_start = start + len.next_multiple_of(width::<S>());
        let (mut low_end, mut high_end) = (low_start, start);
        for at in vectors(simd, len) {
            let is_high = floats(simd, stack[axis], start + at).simd_gt(middle);
            let (mut ball, used) = ([splat(simd, 0.0); FIELDS], first_lanes(simd, len - at));
            for (lanes, field) in ball.iter_mut().zip(&stack) {
                *lanes = floats(simd, field, start + at);
            }
            high_end = append(&mut stack, high_end, ball, Keep::new(simd, used & is_high));
            low_end = append(&mut stack, low_end, ball, Keep::new(simd, used & !is_high));
        }
        let (low_len, high_len) = (low_end - low_start, high_end - start);
        if low_len > 2 * high_len {
            stack.iter_mut().for_each(|field| field.copy_within(low_start..low_end, high_end));
            low_start = high_end;
        }

        let (mut low, mut high) = (cell, cell);
        (low.max[axis], high.min[axis]) = (middle, middle);
        // Balls that leave half of a cell nearly empty may well fill little of the other half.
        let is_lopsided = 8 * low_len.min(high_len) < len;
        for (start, len, cell) in [(start, high_len, high), (low_start, low_len, low)] {
            if len > 0 {
                let cell =
                    if is_lopsided { measure(simd, &stack, start..start + len) } else { cell };
                self.waiting.push(Part { start, len, cell, ..part });
            }
        }
    }

    #[inline(always)]
    fn open_batch(&mut self) {
        self.batches.push([self.order.len as u32, self.teams.len as u32]);
    }

    /// Adds an observer who looks at nothing, after so many `earlier` ones. They have batches of their own.
    #[inline(always)]
    pub(super) fn add_idle(&mut self, slot: usize, earlier: usize) {
        if earlier.is_multiple_of(BATCH) {
            self.open_batch();
        }
        self.order.push(slot as u32);
    }

    #[inline(always)]
    pub(super) fn batches(&self) -> usize {
        self.batches.len
    }

    /// A batch's slots, the place in the order at which they start, and the teams from there on.
    #[inline(always)]
    pub(super) fn batch(&self, number: usize) -> (&[u32], u32, &[Team]) {
        let end = [self.order.len as u32, self.teams.len as u32];
        let start = |number: usize| *self.batches.get(number).unwrap_or(&end);
        let ([first, team], [last, _]) = (start(number), start(number + 1));
        (&self.order[first as usize..last as usize], first, &self.teams[team as usize..])
    }

    pub(super) fn bytes(&self) -> usize {
        let tree = self.all.bytes() + self.teams.bytes() + self.batches.bytes();
        tree + self.order.bytes() + self.balls.bytes() + self.waiting.bytes()
    }
}

#[inline(always)]
fn fields(balls: &mut Column<f32>) -> [&mut [f32]; FIELDS] {
    split_evenly(balls.as_mut_slice())
}

/// Writes the lanes in `keep` at `end`, and gives the new end.
#[inline(always)]
fn append<S: Simd>(
    stack: &mut [&mut [f32]; FIELDS],
    end: usize,
    ball: [S::f32s; FIELDS],
    keep: Keep<S>,
) -> usize {
    for (field, lanes) in stack.iter_mut().zip(ball) {
        put(keep.floats(lanes), field, end);
    }
    end + keep.count()
}

#[inline(always)]
fn measure<S: Simd>(simd: S, stack: &[&mut [f32]; FIELDS], balls: Range<usize>) -> Extent {
    let (mut min, mut max) = ([splat(simd, f32::INFINITY); 4], [splat(simd, f32::NEG_INFINITY); 4]);
    for at in vectors(simd, balls.len()) {
        let used = first_lanes(simd, balls.len() - at);
        for field in 0..4 {
            let some = floats(simd, stack[field], balls.start + at);
            min[field] = used.select(min[field].min(some), min[field]);
            max[field] = used.select(max[field].max(some), max[field]);
        }
    }
    Extent { min: least_of_each::<S>(min), max: greatest_of_each::<S>(max) }
}
