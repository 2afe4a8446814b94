//! Finds everyone's cell in a level grid, and who may have a target in view.
//!
//! An observer's cell is the one that holds the centre of its view ball. A target's *patch* is the
//! block of cells about it that holds the centre of every ball that it can be in. Cells share the
//! buckets of a table, so the size of the world does not matter, and each row of a patch is a run
//! of buckets. `docs/bounds.md` covers the rounding.

use fearless_simd::u8x16;

use crate::column::{Column, Flags, bytes};
use crate::detection::observers::Observers;
use crate::detection::optics::BALL_SLACK;
use crate::detection::targets::Targets;
use crate::lanes::*;

/// Cells further than this many from the origin are all one, since f32 could not tell them apart.
const FURTHEST: f32 = 16_384.0;

const MOST_BUCKETS: usize = 1 << 22;

/// The most buckets in a row of a patch.
pub(super) const LONGEST_RUN: usize = 8;

/// The bucket that is in every patch. It is for view balls that are too large for the grid.
pub(super) const EVERYWHERE: u32 = 0;

/// How positions are turned into buckets, which are numbered from 1.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Grid {
    /// The largest view ball that it serves.
    radius: f32,
    /// The size of a patch.
    pub(super) columns: u32,
    rows: u32,
    /// A power of two.
    pub(super) buckets: u32,
    /// How many buckets further on the next row of cells is.
    stride: u32,
}

impl Grid {
    fn new(radius: f32, observers: usize, targets: usize) -> Self {
        // Small cells fit a patch closely, but each of its rows must be looked up.
        let (columns, rows) =
            if observers > 2 * targets { (LONGEST_RUN as u32, 3) } else { (2, 2) };
        let buckets = (observers / 4 + 2 * targets).clamp(256, MOST_BUCKETS).next_power_of_two();
        // The golden ratio spreads a world of any shape evenly, and keeps a patch's rows apart.
        let stride = (buckets as f32 * 0.618) as u32 | 1;
        Self { radius, columns, rows, buckets: buckets as u32, stride }
    }

    /// The cells that hold some points, or with `is_patch` the first cells of their patches.
    #[inline(always)]
    fn cells_of<S: Simd>(self, x: S::f32s, y: S::f32s, is_patch: bool) -> S::u32s {
        let column = self.cell_along::<S>(x, self.columns, is_patch);
        self.cell_along::<S>(y, self.rows, is_patch) * self.stride + column
    }

    #[inline(always)]
    fn cell_along<S: Simd>(self, metres: S::f32s, span: u32, is_patch: bool) -> S::u32s {
        let half = (span - 1) as f32 / 2.0;
        let cells = (metres * (half / (BALL_SLACK * self.radius))).max(-FURTHEST).min(FURTHEST);
        let origin = FURTHEST + LONGEST_RUN as f32 - if is_patch { half } else { 0.0 };
        (cells + origin).to_int::<S::i32s>().bitcast()
    }

    /// The bucket at which each row of a patch starts. A run may go past the last bucket, and
    /// then stands for the first ones.
    #[inline(always)]
    pub(super) fn runs(self, patch: u32) -> impl Iterator<Item = usize> {
        let cell = move |row: u32| patch.wrapping_add(row * self.stride);
        (0..self.rows).map(move |row| (cell(row) & (self.buckets - 1)) as usize + 1)
    }
}

#[derive(Debug, Default)]
pub(super) struct Cells {
    pub(super) grid: Grid,
    /// Each observer's bucket.
    pub(super) of_observer: Column<u32>,
    /// Each target's first cell.
    pub(super) patches: Column<u32>,
    /// How many patches each bucket is in, up to 255.
    patches_over: Vec<u8>,
    /// Who is in some target's patch.
    pub(super) has_company: Flags,
}

impl Cells {
    /// With `all_round`, cones are left aside.
    #[inline(always)]
    pub(super) fn place<S: Simd>(
        &mut self,
        simd: S,
        observers: &Observers,
        targets: &Targets,
        all_round: bool,
    ) {
        let (total, count) = (observers.roster.len(), targets.roster.len());
        self.has_company.reset(total);
        self.patches.set_len(count);
        let radius = if all_round { observers.usual.reach } else { observers.usual.ball_radius };
        self.grid = Grid::new(radius, total, count);
        apart!(simd, {
            self.place_observers(simd, observers, all_round);
            self.place_targets(simd, targets);
            self.find_company(simd);
        });
    }

    #[inline(always)]
    fn place_observers<S: Simd>(&mut self, simd: S, observers: &Observers, all_round: bool) {
        let (total, grid) = (observers.roster.len(), self.grid);
        let balls = observers.view_balls(simd, all_round);
        self.of_observer.set_len(total);
        for at in vectors(simd, total) {
            let (Triple { x, y, .. }, radius) = balls(at);
            let buckets = (grid.cells_of::<S>(x, y, false) & (grid.buckets - 1)) + 1;
            let is_far = radius.simd_gt(grid.radius);
            self.of_observer.put(at, is_far.select(S::u32s::splat(simd, EVERYWHERE), buckets));
        }
    }

    #[inline(always)]
    fn place_targets<S: Simd>(&mut self, simd: S, targets: &Targets) {
        let (grid, count) = (self.grid, targets.roster.len());
        for at in vectors(simd, count) {
            let Triple { x, y, .. } = targets.position.load(simd, at);
            self.patches.put(at, grid.cells_of::<S>(x, y, true));
        }
        let (counts, end) = (&mut self.patches_over, grid.buckets as usize + 1);
        counts.clear();
        counts.resize(end + u8x16::<S>::LEN, 0);
        let ones = u8x16::from_fn(simd, |lane| u8::from(lane < grid.columns as usize));
        for &patch in self.patches.as_slice() {
            for run in grid.runs(patch) {
                put(ones.saturating_add(load::<S, u8x16<S>>(simd, counts, run)), counts, run);
            }
        }
        let past_the_end: u8x16<S> = load(simd, counts, end);
        put(past_the_end.saturating_add(load::<S, u8x16<S>>(simd, counts, 1)), counts, 1);
        counts[EVERYWHERE as usize] = count.try_into().unwrap_or(u8::MAX);
    }

    #[inline(always)]
    fn find_company<S: Simd>(&mut self, simd: S) {
        let (buckets, patches_over) =
            (self.of_observer.as_slice().chunks(64), &self.patches_over[..]);
        for (flags, buckets) in self.has_company.words.iter_mut().zip(buckets) {
            let mut counts = [0; 64];
            for (count, &bucket) in counts.iter_mut().zip(buckets) {
                *count = patches_over[bucket as usize];
            }
            for at in (0..64).step_by(S::u8s::LEN) {
                *flags |= load::<S, S::u8s>(simd, &counts, at).simd_ne(0).to_bitmask() << at;
            }
        }
    }

    /// About how many targets an observer is held against.
    #[inline(always)]
    pub(super) fn company(&self, slot: usize) -> usize {
        match self.patches_over[self.of_observer[slot] as usize] {
            u8::MAX => self.patches.len(),
            count => count.into(),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.of_observer.bytes() + self.patches.bytes() + bytes(&self.patches_over)
    }
}
