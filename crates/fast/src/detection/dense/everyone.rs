//! Every target in one piece, in order of id.
//!
//! A list of some is written as their *places* here, and their fields are fetched once it is
//! complete. Few of those tested are kept, so that is quicker than moving every field along.

use glam::Vec3;
use tickproof_spec::limits::MAX_MAGNITUDE;
use tickproof_spec::{Id, Layers};

use crate::column::Column;
use crate::detection::targets::Targets;
use crate::lanes::*;

/// A target's x, y, z and id. Its place is where those start.
pub(super) const FIELDS: usize = 4;

/// The first record is of a target that is out of every observer's reach, and fills up a list's last vector.
const FILLER: [f32; FIELDS] = [1024.0 * MAX_MAGNITUDE, 0.0, 0.0, 0.0];

#[derive(Debug, Default)]
pub(super) struct Everyone {
    records: Column<f32>,
    layers: Column<u32>,
    len: usize,
    /// The least id and the greatest.
    span: [Id; 2],
    /// The layers that all are on, and those that any is.
    shared_layers: u32,
    used_layers: u32,
}

impl Everyone {
    /// It leaves out those who are on no layer.
    pub(super) fn update(&mut self, targets: &Targets) {
        let (entries, positions) = (targets.by_id.entries(), targets.position.reader());
        assert!(entries.len() < u32::MAX as usize / FIELDS, "there are 2³⁰ targets or more");
        self.records.set_len(FIELDS * (entries.len() + 1));
        self.layers.set_len(entries.len() + 1);
        let records = self.records.as_mut_slice().as_chunks_mut().0;
        let all_layers = &mut self.layers.as_mut_slice()[..records.len()];
        let (mut len, mut shared, mut used) = (0, u32::MAX, 0);
        records[0] = FILLER;
        for &(id, slot) in entries {
            let (Vec3 { x, y, z }, layers) =
                (positions(slot as usize), targets.layers[slot as usize].bits());
            if layers != 0 {
                (len, shared, used) = (len + 1, shared & layers, used | layers);
                (records[len], all_layers[len]) = ([x, y, z, f32::from_bits(id)], layers);
            }
        }
        self.span = [entries.first(), entries.last()].map(|entry| entry.map_or(0, |&(id, _)| id));
        (self.len, self.shared_layers, self.used_layers) = (len, shared, used);
    }

    #[inline(always)]
    pub(super) fn places(&self) -> impl ExactSizeIterator<Item = u32> {
        (1..self.len as u32 + 1).map(|number| FIELDS as u32 * number)
    }

    /// Whether it is plain that an observer is none of them, and looks for them all.
    #[inline(always)]
    pub(super) fn are_all_wanted(&self, observer: Id, looks_for: Layers) -> bool {
        let (&Self { span: [least, greatest], shared_layers, used_layers, .. }, sought) =
            (self, looks_for.bits());
        ((observer < least) | (observer > greatest))
            & ((shared_layers & sought != 0) | (used_layers & !sought == 0))
    }

    /// Fills up the last vector of the first `len` places, and gives `write` the start and the fields of each vector.
    #[inline(always)]
    pub(super) fn fetch<S: Simd>(
        &self,
        simd: S,
        (places, len): (&mut [u32], usize),
        mut write: impl FnMut(usize, [S::f32s; FIELDS]),
    ) {
        put(S::u32s::splat(simd, 0), places, len);
        let records = self.records.as_slice();
        for (at, some) in vectors(simd, len).zip(places.chunks_exact(width::<S>())) {
            write(
                at,
                fields_of(
                    simd,
                    #[inline(always)]
                    |lane| load(simd, records, some[lane] as usize),
                ),
            );
        }
    }

    #[inline(always)]
    pub(super) fn fetch_layers(&self, places: &[u32], layers: &mut [u32]) {
        let all = self.layers.as_slice();
        for (layers, &place) in layers.iter_mut().zip(places) {
            *layers = all[place as usize / FIELDS];
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.records.bytes() + self.layers.bytes()
    }
}
