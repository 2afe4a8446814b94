//! A point or a direction of every entity, and the checking of a batch of new ones.

use fearless_simd::dispatch;
use glam::Vec3;
use tickproof_spec::limits::MAX_MAGNITUDE;
use tickproof_spec::{Error, Id, check};

use crate::Backend;
use crate::column::first_error;
use crate::lanes::*;
use crate::table::Table;

pub(crate) type Points = Table<3>;

impl Points {
    #[inline(always)]
    pub(crate) fn get(&self, slot: usize) -> Vec3 {
        self.reader()(slot)
    }

    /// Like [`get`](Self::get), for loops.
    #[inline(always)]
    pub(crate) fn reader(&self) -> impl Fn(usize) -> Vec3 {
        let [x, y, z] = self.lanes();
        move |slot| Vec3::new(x[slot], y[slot], z[slot])
    }

    /// The vector that starts at `at`, a multiple of its width.
    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S, at: usize) -> Triple<S> {
        Triple::load(simd, &self.lanes(), at)
    }

    #[inline(always)]
    pub(crate) fn put<S: Simd>(&mut self, at: usize, points: Triple<S>) {
        points.put(&mut self.lanes_mut(), at);
    }

    /// Becomes a checked copy of a batch of positions.
    #[inline(always)]
    pub(crate) fn stage(
        &mut self,
        backend: Backend,
        ids: &[Id],
        positions: &[Vec3],
    ) -> Result<(), Error> {
        check::same_length("positions", ids.len(), positions.len())?;
        match self.read(backend, positions, false) {
            true => Ok(()),
            false => first_error(ids, positions, |position| check::point("position", position)),
        }
    }

    /// Becomes a checked copy of a batch of forward directions.
    #[inline(always)]
    pub(crate) fn stage_forwards(
        &mut self,
        backend: Backend,
        ids: &[Id],
        forwards: &[Vec3],
    ) -> Result<(), Error> {
        check::same_length("forwards", ids.len(), forwards.len())?;
        match self.read(backend, forwards, true) {
            true => Ok(()),
            false => first_error(ids, forwards, |forward| check::direction("forward", forward)),
        }
    }

    /// Becomes a flushed copy of `points`, and says whether all are valid: within the world, and
    /// not zero if they `are_directions`. One function serves both, since it is mostly loaded cold.
    #[inline(never)]
    fn read(&mut self, backend: Backend, points: &[Vec3], are_directions: bool) -> bool {
        dispatch!(backend.level, simd => self.read_with(simd, points, are_directions))
    }

    #[inline(always)]
    fn read_with<S: Simd>(&mut self, simd: S, points: &[Vec3], are_directions: bool) -> bool {
        self.set_len(points.len());
        // As integers, sizes keep their order, and what is not a number is the greatest.
        let (mut least, mut greatest) = (S::u32s::splat(simd, u32::MAX), S::u32s::splat(simd, 0));
        let mut axes = self.lanes_mut();
        for at in vectors(simd, points.len()) {
            let read = Triple::transposed(simd, points, at, Vec3::ONE).flushed(simd);
            let Triple { x, y, z } = read.abs();
            let size = x.to_bits().max(y.to_bits()).max(z.to_bits());
            (least, greatest) = (least.min(size), greatest.max(size));
            read.put(&mut axes, at);
        }
        greatest.simd_le(MAX_MAGNITUDE.to_bits()).all_true()
            && !(are_directions && least.simd_eq(0).any_true())
    }

    /// Takes the points that a batch staged: all of them in order, or else one for each slot.
    #[inline(always)]
    pub(crate) fn take(&mut self, staged: &mut Self, slots: Option<&[u32]>) {
        match slots {
            None => std::mem::swap(self, staged),
            Some(slots) => self.scatter(staged, slots),
        }
    }

    #[inline(never)]
    fn scatter(&mut self, staged: &Self, slots: &[u32]) {
        for (to, from) in self.columns_mut().into_iter().zip(staged.columns()) {
            slots.iter().zip(from).for_each(|(&slot, &value)| to[slot as usize] = value);
        }
    }
}
