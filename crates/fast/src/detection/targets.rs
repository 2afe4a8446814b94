//! The targets' storage.

use glam::Vec3;
use rustc_hash::FxHashMap;
use tickproof_spec::detection::Target;
use tickproof_spec::{Error, Id, Layers};

use super::by_id::ById;
use crate::Backend;
use crate::column::{bytes, set_or_push};
use crate::lanes::*;
use crate::points::Points;
use crate::roster::Roster;

#[derive(Debug, Default)]
#[repr(C)]
pub(crate) struct Targets {
    pub(crate) position: Points,
    /// Where each was in the last pass, which is what an observer that loses it remembers.
    pub(super) last_position: Points,
    staged: Points,
    pub(super) layers: Vec<Layers>,
    /// The sample points of those that have any.
    pub(super) samples: FxHashMap<Id, Vec<Vec3>>,
    /// Those removed since the last pass, and where they were in it.
    pub(super) removed: FxHashMap<Id, Vec3>,
    /// At least the largest of the `radii`, or 0 if there are none.
    pub(super) widest: f32,
    pub(super) by_id: ById,
    pub(crate) roster: Roster,
    /// The radii of those that have one.
    radii: FxHashMap<Id, f32>,
}

impl Targets {
    pub(super) fn set(&mut self, id: Id, target: Target) {
        let (slot, new) = self.roster.enter(id);
        if new {
            self.last_position.set(slot, target.position);
            self.by_id.is_stale = true;
        }
        self.position.set(slot, target.position);
        set_or_push(&mut self.layers, slot, target.layers);
        self.set_radius(id, target.radius);
        if target.samples.is_empty() {
            self.samples.remove(&id);
        } else {
            self.samples.insert(id, target.samples);
        }
    }

    pub(super) fn remove(&mut self, id: Id) {
        let Some(slot) = self.roster.remove(id) else { return };
        self.removed.entry(id).or_insert(self.last_position.get(slot));
        self.samples.remove(&id);
        self.set_radius(id, 0.0);
        self.position.swap_remove(slot);
        self.last_position.swap_remove(slot);
        self.layers.swap_remove(slot);
        self.by_id.is_stale = true;
    }

    fn set_radius(&mut self, id: Id, radius: f32) {
        if radius > 0.0 {
            self.radii.insert(id, radius);
        } else {
            self.radii.remove(&id);
        }
        self.widest = if self.radii.is_empty() { 0.0 } else { self.widest.max(radius) };
    }

    #[inline]
    pub(super) fn radius(&self, id: Id) -> f32 {
        self.radii.get(&id).copied().unwrap_or(0.0)
    }

    /// Sample points take the place of the sphere in the cone.
    pub(super) fn radius_in_cone(&self, id: Id) -> f32 {
        if self.samples.contains_key(&id) { 0.0 } else { self.radius(id) }
    }

    #[inline]
    pub(super) fn take_positions(
        &mut self,
        backend: Backend,
        ids: &[Id],
        positions: &[Vec3],
    ) -> Result<(), Error> {
        self.staged.stage(backend, ids, positions)?;
        self.position.take(&mut self.staged, self.roster.resolve(ids)?);
        Ok(())
    }

    /// The offsets of the points of a target that are looked at.
    #[inline]
    pub(super) fn offsets(&self, id: Id) -> &[Vec3] {
        self.samples.get(&id).map_or(&[Vec3::ZERO], Vec::as_slice)
    }

    /// Where a target that the last pass knew was in that pass.
    #[inline]
    pub(super) fn last_position(&self, id: Id) -> Vec3 {
        let present = || self.roster.slot(id).map(|slot| self.last_position.get(slot));
        self.removed.get(&id).copied().or_else(present).unwrap_or_default()
    }

    /// The furthest that any has moved since the last pass.
    #[inline(always)]
    pub(super) fn drift<S: Simd>(&self, simd: S) -> f32 {
        let (total, mut most) = (self.roster.len(), splat(simd, 0.0));
        for at in vectors(simd, total) {
            let moved = self.position.load(simd, at) - self.last_position.load(simd, at);
            most = first_lanes(simd, total - at).select(most.max(moved.dot(moved)), most);
        }
        most.reduce_max().sqrt()
    }

    #[inline]
    pub(super) fn end_pass(&mut self) {
        self.last_position.copy_from(&self.position);
        self.removed.clear();
    }

    pub(super) fn bytes(&self) -> usize {
        let points = self.position.bytes() + self.last_position.bytes() + self.staged.bytes();
        let samples: usize = self.samples.values().map(|points| bytes(points) + 32).sum();
        self.roster.bytes()
            + points
            + bytes(&self.layers)
            + self.by_id.bytes()
            + samples
            + 9 * self.radii.capacity()
    }
}
