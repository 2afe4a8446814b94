//! The far ends of sight lines, as the broad phase finds them.

use std::ops::Range;

use glam::Vec3;
use tickproof_spec::Id;

use super::fan::FAN;
use crate::buffer::lengthen;
use crate::lanes::*;
use crate::tree::Bounds;

#[derive(Debug, Default)]
pub(crate) struct Rays {
    pub(crate) ends: [Vec<f32>; 3],
    /// The target at each end.
    pub(crate) ids: Vec<Id>,
    pub(crate) len: usize,
}

impl Rays {
    /// Makes room to write `extra` more rays, and to read a whole fan past them.
    #[inline(always)]
    pub(crate) fn reserve(&mut self, extra: usize) {
        let needed = self.len + extra + FAN;
        if needed > self.ids.len() {
            self.grow(needed);
        }
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, needed: usize) {
        // An odd size keeps the four arrays from falling on the same cache sets.
        let size = (2 * needed).max(1 << 14) + 136;
        self.ends.iter_mut().for_each(|axis| lengthen(axis, size));
        lengthen(&mut self.ids, size);
    }

    /// Gives a kernel a way to add up to `most` rays.
    #[inline(always)]
    pub(crate) fn writer(&mut self, most: usize) -> Writer<'_> {
        self.reserve(most);
        let ([x, y, z], size) = (&mut self.ends, self.ids.len());
        Writer {
            ends: [&mut x[..size], &mut y[..size], &mut z[..size]],
            ids: &mut self.ids,
            len: self.len,
        }
    }

    /// Appends the lanes in `keep`, for which there must be room.
    #[inline(always)]
    pub(crate) fn append<S: Simd>(&mut self, ends: Triple<S>, ids: S::u32s, keep: Keep<S>) {
        put(keep.words(ids), &mut self.ids, self.len);
        keep.triple(ends).put(&mut self.ends, self.len);
        self.len += keep.count();
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, end: Vec3, id: Id) {
        for axis in 0..3 {
            self.ends[axis][self.len] = end[axis];
        }
        self.ids[self.len] = id;
        self.len += 1;
    }

    /// The bounds of an eye and of some ends. `counts` gives those that count among a vector of them.
    #[inline(always)]
    pub(super) fn bounds<S: Simd>(
        &self,
        simd: S,
        eye: Vec3,
        rays: Range<usize>,
        counts: impl Fn(usize) -> S::mask32s,
    ) -> Bounds {
        let eye = Triple::splat(simd, eye);
        let (mut min, mut max) = (eye, eye);
        let [x, y, z] = &self.ends;
        let axes = [x, &y[..x.len()], &z[..x.len()]];
        for pair in pairs_of_vectors(simd, rays.end - rays.start) {
            for at in pair {
                let ends = Triple::load(simd, &axes, rays.start + at).only_in(counts(at), eye);
                (min, max) = (min.min(ends), max.max(ends));
            }
        }
        Bounds::of_lanes(min, max)
    }

    /// A whole fan's worth from some ray on, which can be read with no more bounds checks.
    #[inline(always)]
    pub(crate) fn fan(&self, first: usize) -> Window<'_> {
        let ([x, y, z], size) = (&self.ends, self.ids.len());
        let ends =
            [&x[..size][first..][..FAN], &y[..size][first..][..FAN], &z[..size][first..][..FAN]];
        Window { ends, ids: &self.ids[first..][..FAN] }
    }

    #[inline(always)]
    pub(crate) fn end(&self, ray: usize) -> Vec3 {
        Vec3::new(self.ends[0][ray], self.ends[1][ray], self.ends[2][ray])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Window<'a> {
    pub(crate) ends: [&'a [f32]; 3],
    pub(crate) ids: &'a [Id],
}

/// Slices known to be equally long, so that one bounds check serves all four.
pub(crate) struct Writer<'a> {
    ends: [&'a mut [f32]; 3],
    ids: &'a mut [Id],
    pub(crate) len: usize,
}

impl Writer<'_> {
    /// Appends the lanes in `keep`.
    #[inline(always)]
    pub(crate) fn append<S: Simd>(&mut self, ends: Triple<S>, ids: S::u32s, keep: Keep<S>) {
        self.put(keep.triple(ends), keep.words(ids), self.len);
        self.len += keep.count();
    }

    #[inline(always)]
    pub(crate) fn put<S: Simd>(&mut self, ends: Triple<S>, ids: S::u32s, at: usize) {
        put(ids, self.ids, at);
        ends.put(&mut self.ends, at);
    }
}
