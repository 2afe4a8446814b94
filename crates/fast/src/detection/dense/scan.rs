//! Holds each observer of a batch against its team's shortlist.

use super::Room;
use super::everyone::Everyone;
use super::regions::{Regions, Team};
use super::shortlists::{Finds, Shortlist};
use crate::buffer::Buffer;
use crate::detection::eye::{Candidates, ENOUGH_RAYS, Eye, Finder, Pose, Scanned};
use crate::detection::lists::BATCH;
use crate::detection::observers::Observers;
use crate::detection::shortcuts::Shortcuts;
use crate::lanes::*;
use crate::obstacles::Rays;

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
        let Room { everyone, poses, shortlists, notes, .. } = self.room;
        (notes.places.len, notes.planar, scanned.left, scanned.doubts) = (0, 0, wanted, 0);
        for team in self.teams {
            if scanned.left == 0 || notes.places.len >= ENOUGH_RAYS {
                break;
            }
            let members = scanned.left & low_bits((team.end - self.first) as usize);
            if members != 0 {
                let few = members.count_ones() as usize * 5 / 4;
                for &slot in self.next.split_off(..few.min(self.next.len())).unwrap_or_default() {
                    poses.prefetch(slot);
                    self.observers.prefetch(slot as usize);
                }
                let list = apart!(simd, shortlists.of(simd, (everyone, self.regions), team.region));
                apart!(simd, notes.scan_team(simd, (eyes, members), (everyone, list), scanned));
            }
        }
        apart!(simd, notes.write_rays(simd, everyone, rays));
        for number in Bits(notes.planar) {
            let before = (wanted & low_bits(number)).checked_ilog2();
            let start = before.map_or(0, |before| scanned.ends[before as usize]);
            rays.ends[2][start as usize..scanned.ends[number] as usize]
                .fill(eyes[number].pose.position.z);
        }
    }
}

/// What one scan has found so far.
#[derive(Debug, Default)]
pub(super) struct Notes {
    /// The places of the targets that may be in view, observer after observer.
    places: Buffer<u32>,
    /// A bit for each observer whose rays are level.
    planar: u64,
    /// What the last observer found in its team's shortlist, and that list's layers once one needs them.
    finds: Buffer<Finds>,
    layers: Buffer<u32>,
}

/// The same while one team looks.
struct Lookout<'a> {
    list: Shortlist<'a>,
    layers: &'a mut [u32],
    finds: &'a mut [Finds],
    places: &'a mut [u32],
    len: usize,
}

impl Notes {
    #[inline(always)]
    fn scan_team<S: Simd>(
        &mut self,
        simd: S,
        (eyes, members): (&[Eye; BATCH], u64),
        (everyone, list): (&Everyone, Shortlist),
        scanned: &mut Scanned,
    ) {
        let count = list.places.len();
        let mut team = Lookout {
            list,
            layers: self.layers.emptied_room(count),
            finds: self.finds.emptied_room(count / width::<S>()),
            len: self.places.len,
            places: self.places.emptied_room(ENOUGH_RAYS + 2 * count),
        };
        team.finds.fill(0);
        let (mut last, mut has_layers) = (None, false);
        for number in Bits(members) {
            let eye @ Eye { optics, pose } = &eyes[number % BATCH];
            let is_plain = optics.shortcuts.allow(Shortcuts::POINTS_AS_THEY_ARE);
            let has_doubts = if is_plain & everyone.are_all_wanted(pose.id, optics.looks_for) {
                team.look::<S, true, true>(simd, eye)
            } else {
                if !std::mem::replace(&mut has_layers, true) {
                    everyone.fetch_layers(list.places, team.layers);
                }
                self.planar |= u64::from(optics.is_planar()) << number;
                match is_plain {
                    true => team.look::<S, true, false>(simd, eye),
                    false => team.look::<S, false, false>(simd, eye),
                }
            };
            if let Some((number, has_doubts)) = last.replace((number, has_doubts)) {
                scanned.add(number, team.len, has_doubts);
            }
            if team.len >= ENOUGH_RAYS {
                break;
            }
        }
        self.places.len = list.pick_all(simd, team.finds, team.places, team.len);
        if let Some((number, has_doubts)) = last {
            scanned.add(number, self.places.len, has_doubts);
        }
    }

    #[inline(always)]
    fn write_rays<S: Simd>(&mut self, simd: S, everyone: &Everyone, rays: &mut Rays) {
        let len = self.places.len;
        rays.len = 0;
        let mut writer = rays.writer(len);
        everyone.fetch(
            simd,
            (self.places.emptied_room(len), len),
            #[inline(always)]
            |at, [x, y, z, ids]| {
                writer.put::<S>(Triple { x, y, z }, ids.to_bits(), at);
            },
        );
        rays.len = len;
    }

    pub(super) fn bytes(&self) -> usize {
        self.places.bytes() + self.finds.bytes() + self.layers.bytes()
    }
}

impl Lookout<'_> {
    /// Finds the targets that may be in an observer's view, and says whether any is in doubt.
    /// Meanwhile it picks out those that the one before found.
    #[inline(always)]
    fn look<S: Simd, const IS_PLAIN: bool, const WANTS_ALL: bool>(
        &mut self,
        simd: S,
        eye: &Eye,
    ) -> bool {
        // As integers with no sign, negative depths are the greatest.
        let (lanes, mut least) = (eye.in_every_lane(simd), S::u32s::splat(simd, u32::MAX));
        let (list, layers) = (self.list.evened(), &self.layers[..self.list.places.len()]);
        for (at, finds) in whole_vectors(simd, layers.len()).zip(&mut *self.finds) {
            self.len = list.pick(simd, (at, *finds), self.places, self.len);
            let positions = list.positions(simd, at);
            let mut depth = lanes.glance::<IS_PLAIN>(positions);
            if !WANTS_ALL {
                let (ids, layers) = (list.ids(simd, at), words(simd, layers, at));
                depth |= !ones::<S>(lanes.wants(Candidates { positions, ids, layers }));
            }
            least = least.min(depth);
            *finds = depth.bitcast::<S::i32s>().simd_ge(0).to_bitmask() as Finds;
        }
        least.simd_le(eye.optics.shallow().to_bits()).any_true()
    }
}
