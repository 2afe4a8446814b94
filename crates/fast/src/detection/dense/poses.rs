//! Every observer's pose in one piece, since a batch's slots are scattered over the columns.

use glam::Vec3;

use crate::column::Column;
use crate::detection::eye::Pose;
use crate::detection::observers::Observers;
use crate::lanes::*;
use crate::prefetch::prefetch_at;

/// The fields of a [`Pose`].
const FIELDS: usize = 8;

#[derive(Debug, Default)]
pub(super) struct Poses(Column<u32>);

impl Poses {
    #[inline(always)]
    pub(super) fn update<S: Simd>(&mut self, simd: S, observers: &Observers) {
        let (all_ids, mut tail) = (observers.roster.ids(), [0; BLOCK]);
        self.0.set_len(FIELDS * all_ids.len().next_multiple_of(BLOCK));
        let rooms = self.0.as_mut_slice().chunks_exact_mut(FIELDS * width::<S>());
        for ((room, mut ids), at) in
            rooms.zip(all_ids.chunks(width::<S>())).zip((0..).step_by(width::<S>()))
        {
            if ids.len() < width::<S>() {
                tail[..ids.len()].copy_from_slice(ids);
                ids = &tail;
            }
            let (ids, slots) = (words(simd, ids, 0).bitcast(), lane_numbers(simd) + at as u32);
            let (eye, ahead) = (observers.position.load(simd, at), observers.aheads(simd, at));
            let mut fields = [eye.x, eye.y, eye.z, ids, ahead.x, ahead.y, ahead.z, slots.bitcast()];
            // Three perfect shuffles turn eight fields into records of eight.
            for _ in 0..FIELDS.ilog2() {
                let old = fields;
                for pair in 0..FIELDS / 2 {
                    (fields[2 * pair], fields[2 * pair + 1]) =
                        old[pair].interleave(old[pair + FIELDS / 2]);
                }
            }
            for (number, lanes) in fields.into_iter().enumerate() {
                put(lanes.to_bits(), room, number * width::<S>());
            }
        }
    }

    #[inline(always)]
    pub(super) fn reader(&self) -> impl Fn(u32) -> Pose {
        let records = self.0.as_slice().as_chunks::<FIELDS>().0;
        #[inline(always)]
        move |slot| {
            let [x, y, z, id, ahead @ .., slot] = records[slot as usize];
            let vector = |bits: [u32; 3]| Vec3::from_array(bits.map(f32::from_bits));
            Pose { position: vector([x, y, z]), id, ahead: vector(ahead), slot }
        }
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, slot: u32) {
        prefetch_at::<1, _>(self.0.as_slice(), FIELDS * slot as usize);
    }

    pub(super) fn bytes(&self) -> usize {
        self.0.bytes()
    }
}
