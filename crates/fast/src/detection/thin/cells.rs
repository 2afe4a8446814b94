//! Lists the targets near each cell of a level grid, in order of id.
//!
//! A cell is as wide as a view ball's radius, and each target is entered in the 3 × 3 cells about
//! it. So the one cell that holds a ball's centre lists every target in that ball. When targets are
//! not far fewer than observers, cells are twice as wide and 2 × 2 serve. Cells share the buckets
//! of a table, so the size of the world does not matter. `docs/bounds.md` covers the rounding.

use std::ops::Range;

use glam::{Vec2, Vec3Swizzles};

use crate::buffer::Buffer;
use crate::column::{Column, Flags, Points, bytes};
use crate::detection::eye::{Candidates, ahead};
use crate::detection::observers::Observers;
use crate::detection::optics::SQUARE_UNDERFLOW;
use crate::detection::targets::Targets;
use crate::lanes::*;

/// Cells further than this many from the origin are all one, since f32 could not tell them apart.
const FURTHEST: f32 = 16_384.0;

/// A cell is this much wider than it would need to be without rounding.
const SLACK: f32 = 1.0 + 1.0 / 32.0;

const MOST_BUCKETS: usize = 1 << 22;

/// Up to this many targets for each lane of a vector are simply held against every view ball.
const FEW_TARGETS: usize = 5;

/// With this many observers for each of a few targets, so few have one near that reading everyone's
/// forward costs more than it saves.
const OUTNUMBERED: usize = 768;

/// How positions are turned into buckets.
#[derive(Clone, Copy, Debug, Default)]
struct Grid {
    /// The largest view ball that a cell serves.
    radius: f32,
    /// A target is entered in this many cells each way. If all fit a vector, there is just one cell.
    span: u32,
    /// A power of two. One more bucket after these lists everyone, for larger view balls.
    buckets: u32,
    /// How many buckets further on the next row of cells is.
    row: u32,
}

impl Grid {
    /// `extent` is how far the targets spread along x and y.
    fn new(radius: f32, observers: usize, targets: usize, extent: Vec2) -> Self {
        let span = if observers > 4 * targets { 3 } else { 2 };
        let most = (2 * span * span * targets).max(observers / 2).clamp(64, MOST_BUCKETS);
        let mut grid =
            Self { radius, span: span as u32, buckets: most.next_power_of_two() as u32, row: 0 };
        let cells = (extent * grid.cells_per_metre()).ceil() + span as f32;
        if cells.element_product() <= grid.buckets as f32 {
            (grid.buckets, grid.row) =
                ((cells.element_product() as u32).next_power_of_two(), cells.x as u32);
        } else {
            // The golden ratio spreads a world of any shape evenly.
            grid.row = (grid.buckets as f32 * 0.618) as u32 | 1;
        }
        grid
    }

    #[inline(always)]
    fn cells_per_metre(self) -> f32 {
        (self.span - 1) as f32 / (2.0 * SLACK * self.radius)
    }

    /// The buckets of the cells that hold some points, once moved back by so many cells.
    #[inline(always)]
    fn buckets_of<S: Simd>(self, x: S::f32s, y: S::f32s, back: f32) -> S::u32s {
        let per_metre = self.cells_per_metre();
        let (column, row) = (cell::<S>(x * per_metre, back), cell::<S>(y * per_metre, back));
        (row * self.row + column) & (self.buckets - 1)
    }

    /// Visits the buckets of a target, given the first.
    #[inline(always)]
    fn spread(self, first: u32, mut visit: impl FnMut(usize)) {
        let mut rows = |span: u32| {
            for row in (0..span).map(|row| first + row * self.row) {
                (0..span).for_each(|column| visit(((row + column) & (self.buckets - 1)) as usize));
            }
        };
        // Spelled out, so that each is unrolled.
        match self.span {
            1 => rows(1),
            2 => rows(2),
            _ => rows(3),
        }
    }
}

#[inline(always)]
fn cell<S: Simd>(cells: S::f32s, back: f32) -> S::u32s {
    (cells.max(-FURTHEST).min(FURTHEST) + (FURTHEST + 2.0 - back)).to_int::<S::i32s>().bitcast()
}

#[derive(Debug, Default)]
pub(super) struct Cells {
    grid: Grid,
    /// Where each bucket starts among the entries. Until they are filled, where it ends.
    starts: Vec<u32>,
    /// The bucket that each observer looks in.
    pub(super) of_observer: Column<u32>,
    /// Each observer's forward, of unit length, and level if it is planar.
    pub(super) ahead: Points,
    /// Who may have a target in view.
    pub(super) has_company: Flags,
    has_aheads: bool,
    /// Each target's first bucket.
    of_target: Column<u32>,
    /// The targets' slots in order of id, as of a revision.
    by_id: Vec<u32>,
    revision: u64,
    /// Whether any observer looks in the bucket that lists everyone.
    has_far_sighted: bool,
    entries: Entries,
}

/// Targets, bucket after bucket.
#[derive(Debug, Default)]
struct Entries {
    positions: [Buffer<f32>; 3],
    ids: Buffer<u32>,
    layers: Buffer<u32>,
    slots: Buffer<u32>,
}

impl Cells {
    /// Finds everyone's buckets, and the size of each. With `all_round`, cones are left aside.
    #[inline(always)]
    pub(super) fn count<S: Simd>(
        &mut self,
        simd: S,
        observers: &Observers,
        targets: &Targets,
        all_round: bool,
    ) {
        let count = targets.roster.len();
        let has_few_targets = count <= FEW_TARGETS * width::<S>();

        let all_round =
            all_round || has_few_targets && observers.roster.len() > OUTNUMBERED * count;
        let radii = if all_round { &observers.reach } else { &observers.ball_radius };
        let radius = if all_round { observers.usual.reach } else { observers.usual.ball_radius };
        let grid = match count <= width::<S>() {
            true => Grid { radius, span: 1, buckets: 1, row: 0 },
            false => Grid::new(
                radius,
                observers.roster.len(),
                count,
                targets.position.bounds(simd).size().xy(),
            ),
        };
        (self.grid, self.has_aheads) = (grid, !(has_few_targets && all_round));
        // Spelled out, so that each loop has nothing of the other in it.
        match has_few_targets {
            true => self.place_observers::<S, true>(simd, observers, targets, (radii, all_round)),
            false => self.place_observers::<S, false>(simd, observers, targets, (radii, all_round)),
        }

        self.of_target.set_len(count);
        for at in vectors(simd, count) {
            let Triple { x, y, .. } = targets.position.load(simd, at);
            self.of_target.put(at, grid.buckets_of::<S>(x, y, (grid.span - 1) as f32 / 2.0));
        }
        self.starts.clear();
        self.starts.resize(grid.buckets as usize + 2, 0);
        let sizes = &mut self.starts[..];
        for &first in self.of_target.as_slice() {
            grid.spread(first, |bucket| sizes[bucket] += 1);
        }
        sizes[grid.buckets as usize] = if self.has_far_sighted { count as u32 } else { 0 };
        if !has_few_targets {
            for (flags, buckets) in
                self.has_company.words.iter_mut().zip(self.of_observer.as_slice().chunks(64))
            {
                let has_any = |&bucket: &u32| u64::from(sizes[bucket as usize] > 0);
                *flags = buckets.iter().rev().fold(0, |flags, bucket| 2 * flags + has_any(bucket));
            }
        }
    }

    /// With few targets, it also finds who has one in their view ball, height aside.
    #[inline(always)]
    fn place_observers<S: Simd, const FEW: bool>(
        &mut self,
        simd: S,
        observers: &Observers,
        targets: &Targets,
        (radii, all_round): (&Column<f32>, bool),
    ) {
        let (total, grid) = (observers.roster.len(), self.grid);
        self.of_observer.set_len(total);
        self.ahead.set_len(total);
        self.has_company.reset(total);
        let places = targets.position.x.as_slice().iter().zip(targets.position.y.as_slice());
        let mut far_sighted = S::mask32s::splat(simd, false);
        let is_uniform = observers.optics.is_uniform();
        for at in vectors(simd, total) {
            // The first vector of sights is already in the cache.
            let own = if is_uniform { 0 } else { at };
            let (eyes, radius) = (&observers.position, radii.floats(simd, own));
            let (mut x, mut y) = (eyes.x.floats(simd, at), eyes.y.floats(simd, at));
            if !(FEW && all_round) {
                let mut forward = observers.forward.load(simd, at);
                let height_bits: S::u32s = observers.height_bits.load(simd, own);
                forward.z = S::f32s::from_bits(forward.z.to_bits() & height_bits);
                let ahead = forward.scaled(splat(simd, 1.0) / forward.dot(forward).sqrt());
                let offset = observers.ball_ahead.floats(simd, own) * f32::from(!all_round);
                (x, y) = (ahead.x.mul_add(offset, x), ahead.y.mul_add(offset, y));
                self.ahead.put(at, ahead);
            }

            let used = first_lanes(simd, total - at);
            let (is_far, everyone) =
                (radius.simd_gt(grid.radius) & used, S::u32s::splat(simd, grid.buckets));
            self.of_observer.put(at, is_far.select(everyone, grid.buckets_of::<S>(x, y, 0.0)));
            far_sighted |= is_far;
            if FEW {
                let mut nearest = S::u32s::splat(simd, u32::MAX);
                for (&target_x, &target_y) in places.clone() {
                    let (across, along) = (x - target_x, y - target_y);
                    nearest = nearest.min(across.mul_add(across, along * along).to_bits());
                }
                let radius = (x.abs() + y.abs()).mul_add(4.0 * ROUNDING, radius * SLACK);
                let is_near = nearest.simd_le(radius.mul_add(radius, SQUARE_UNDERFLOW).to_bits());
                self.has_company.raise(at, (is_near & used).to_bitmask());
            }
        }
        self.has_far_sighted = far_sighted.any_true();
    }

    /// Makes sure of [`ahead`](Self::ahead) for some observers.
    #[inline(always)]
    pub(super) fn face(&mut self, observers: &Observers, slots: &[u32]) {
        if self.has_aheads {
            return;
        }
        let (forwards, heights) = (observers.forward.reader(), observers.height_bits.as_slice());
        let Points { x, y, z } = &mut self.ahead;
        let (x, y, z) = (x.as_mut_slice(), y.as_mut_slice(), z.as_mut_slice());
        for slot in slots.iter().map(|&slot| slot as usize) {
            (x[slot], y[slot], z[slot]) = ahead(forwards(slot), heights[slot]).into();
        }
    }

    /// The size of each bucket, after [`count`](Self::count) and until [`fill`](Self::fill).
    #[inline(always)]
    pub(super) fn sizes(&self) -> &[u32] {
        &self.starts
    }

    /// How many entries the targets take, about.
    pub(super) fn entries(&self) -> usize {
        self.of_target.len() * self.grid.span.pow(2) as usize
    }

    /// Enters the targets in their buckets.
    pub(super) fn fill(&mut self, targets: &Targets) {
        let ids = targets.roster.ids();
        if std::mem::replace(&mut self.revision, targets.revision) != targets.revision {
            self.by_id.clear();
            self.by_id.extend(0..ids.len() as u32);
            self.by_id.sort_unstable_by_key(|&slot| ids[slot as usize]);
        }
        let mut total = 0;
        for end in &mut self.starts {
            total += *end;
            *end = total;
        }

        // One scattered write for each entry, and then the other columns in order.
        let (size, ends) = (total as usize, &mut self.starts[..]);
        let slots = &mut self.entries.slots.emptied_room(size)[..size];
        for &slot in self.by_id.iter().rev() {
            let mut enter = |bucket: usize| {
                ends[bucket] -= 1;
                slots[ends[bucket] as usize] = slot;
            };
            self.grid.spread(self.of_target[slot as usize], &mut enter);
            if self.has_far_sighted {
                enter(self.grid.buckets as usize);
            }
        }
        let [x, y, z] =
            self.entries.positions.each_mut().map(|axis| &mut axis.emptied_room(size)[..size]);
        let entered = &mut self.entries.ids.emptied_room(size)[..size];
        let layers = &mut self.entries.layers.emptied_room(size)[..size];
        let (positions, all_layers) = (targets.position.reader(), &targets.layers[..ids.len()]);
        let points = x.iter_mut().zip(y).zip(z).zip(&*slots);
        points.for_each(|(((x, y), z), &slot)| (*x, *y, *z) = positions(slot as usize).into());
        for ((id, layers), &slot) in entered.iter_mut().zip(layers).zip(&*slots) {
            (*id, *layers) = (ids[slot as usize], all_layers[slot as usize].bits());
        }
    }

    /// Gives a way to read the filled buckets.
    #[inline(always)]
    pub(super) fn reader(&self) -> Reader<'_> {
        let Entries { positions: [x, y, z], ids, layers, slots } = &self.entries;
        let size = ids.data.len();
        Reader {
            of_observer: self.of_observer.as_slice(),
            starts: &self.starts,
            positions: [&x.data[..size], &y.data[..size], &z.data[..size]],
            ids: &ids.data,
            layers: &layers.data[..size],
            slots: &slots.data[..size],
        }
    }

    pub(super) fn bytes(&self) -> usize {
        let buckets = self.of_observer.bytes() + self.of_target.bytes() + bytes(&self.starts);
        buckets + self.ahead.bytes() + bytes(&self.by_id) + 6 * self.entries.ids.bytes()
    }
}

/// Slices known to be equally long, so that one bounds check serves them all.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    of_observer: &'a [u32],
    starts: &'a [u32],
    positions: [&'a [f32]; 3],
    ids: &'a [u32],
    layers: &'a [u32],
    slots: &'a [u32],
}

impl Reader<'_> {
    /// The entries that an observer must look at.
    #[inline(always)]
    pub(super) fn near(&self, observer: usize) -> Range<usize> {
        let bucket = self.of_observer[observer] as usize;
        self.starts[bucket] as usize..self.starts[bucket + 1] as usize
    }

    /// The first vector of so many entries.
    #[inline(always)]
    pub(super) fn candidates<S: Simd>(&self, simd: S, at: usize, count: u32) -> Candidates<S> {
        let used = first_lanes(simd, count as usize);
        Candidates {
            positions: Triple::load(simd, &self.positions, at),
            ids: words(simd, self.ids, at),
            layers: used.select(words(simd, self.layers, at), S::u32s::splat(simd, 0)),
        }
    }

    /// The slots of the vector of targets from an entry on.
    #[inline(always)]
    pub(super) fn slots<S: Simd>(&self, simd: S, entry: usize) -> S::u32s {
        words(simd, self.slots, entry)
    }
}
