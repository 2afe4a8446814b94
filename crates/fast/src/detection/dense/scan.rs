//! Holds each observer of a batch against its team's shortlist.

use super::Room;
use super::regions::{Regions, Team};
use super::shortlists::Shortlist;
use crate::detection::eye::{ENOUGH_RAYS, Eye, Finder, Pose, Scanned};
use crate::detection::lists::BATCH;
use crate::detection::observers::Observers;
use crate::detection::shortcuts::Shortcuts;
use crate::lanes::*;
use crate::obstacles::{Rays, Writer};

pub(super) struct Scanner<'a> {
    observers: &'a Observers,
    regions: &'a Regions,
    room: &'a mut Room,
    /// The place of the batch's first observer in the order, and the teams from there on.
    first: u32,
    teams: &'a [Team],
    /// The slots of the batch that most likely comes next. A few are prefetched with each team,
    /// since all at once would stall the CPU.
    next: &'a [u32],
}

impl<'a> Scanner<'a> {
    #[inline(always)]
    pub(super) fn new(
        observers: &'a Observers,
        (regions, batch): (&'a Regions, usize),
        room: &'a mut Room,
    ) -> Self {
        let ((_, first, teams), (next, ..)) = (regions.batch(batch), regions.batch(batch + 1));
        Self { observers, regions, room, first, teams, next }
    }
}

impl Finder for Scanner<'_> {
    #[inline(always)]
    fn poses(&self) -> impl Fn(u32) -> Pose {
        self.room.poses.reader()
    }

    #[inline(always)]
    fn scan<S: Simd>(
        &mut self,
        simd: S,
        eyes: &[Eye; BATCH],
        wanted: u64,
        rays: &mut Rays,
        scanned: &mut Scanned,
    ) {
        (rays.len, scanned.left, scanned.doubts) = (0, wanted, 0);
        for team in self.teams {
            if scanned.left == 0 || rays.len >= ENOUGH_RAYS {
                break;
            }
            let members = scanned.left & low_bits((team.end - self.first) as usize);
            if members != 0 {
                let few = members.count_ones() as usize * 5 / 4;
                for &slot in self.next.split_off(..few.min(self.next.len())).unwrap_or_default() {
                    self.room.poses.prefetch(slot);
                    self.observers.prefetch(slot as usize);
                }
                let index = (&self.room.everyone, self.regions);
                let list = apart!(simd, self.room.shortlists.of(simd, index, team.region));
                apart!(simd, scan_team(simd, (eyes, members), list, rays, scanned));
            }
        }
    }
}

#[inline(always)]
fn scan_team<S: Simd>(
    simd: S,
    (eyes, members): (&[Eye; BATCH], u64),
    list: Shortlist,
    rays: &mut Rays,
    scanned: &mut Scanned,
) {
    let mut writer = rays.writer(ENOUGH_RAYS - rays.len + list.len);
    for number in Bits(members) {
        let eye = &eyes[number % BATCH];
        let has_doubts = match eye.optics.shortcuts.allow(Shortcuts::POINTS_AS_THEY_ARE) {
            true => look::<S, true>(simd, eye, list, &mut writer),
            false => look::<S, false>(simd, eye, list, &mut writer),
        };
        scanned.add(number, writer.len, has_doubts);
        if writer.len >= ENOUGH_RAYS {
            break;
        }
    }
    rays.len = writer.len;
}

/// Writes the targets that may be in view, and says whether any is in doubt.
#[inline(always)]
fn look<S: Simd, const IS_PLAIN: bool>(
    simd: S,
    eye: &Eye,
    list: Shortlist,
    writer: &mut Writer,
) -> bool {
    // As integers with no sign, negative depths are the greatest.
    let (lanes, mut least) = (eye.in_every_lane(simd), S::u32s::splat(simd, u32::MAX));
    for at in vectors(simd, list.len) {
        let targets = list.candidates(simd, at);
        let (ends, depth) = lanes.glance::<IS_PLAIN>(targets);
        least = least.min(depth);
        writer.append(ends, targets.ids, Keep::new(simd, depth.bitcast::<S::i32s>().simd_ge(0)));
    }
    least.simd_le(eye.optics.shallow().to_bits()).any_true()
}
