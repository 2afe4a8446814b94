//! Keeps a plan for each tile that rays often start in.
//!
//! A plan serves any rays within the bounds that it was drawn up for, so tiles matter only for
//! speed. Plans follow each other round a ring, and the oldest are dropped to make room.

use std::ops::Range;

use glam::{Vec3, Vec3A};
use tickproof_spec::Layers;
use tickproof_spec::limits::MIN_MAGNITUDE;

use super::plan::{EYES, GROUP, Plan, PlanView, WINDOW, sighted};
use super::survey::{Brief, Survey};
use crate::column::{Column, bytes};
use crate::lanes::*;
use crate::obstacles::{Obstacles, Surroundings, Viewer};
use crate::prefetch::prefetch_at;
use crate::tree::{Bounds, Cut, Cutter, MOST_BOXES};

/// A tile is as wide as the usual reach, and this many times as wide as it is high.
const FLATNESS: f32 = 8.0;

/// Drawing up a plan costs about what it saves on this many rays. A tile gets one once it has gone
/// without for so many, or for two passes in a row.
const PRICE: i16 = 96;

/// Where a plan would not pay, this many rays go by before the next try.
const PATIENCE: i16 = 16_384;

/// A plan grows to hold whoever jumps or climbs, so each is dropped once in so many passes.
const LIFETIME: usize = 1024;

/// A ring that is gone round in fewer passes than this is too small.
const SHORTEST_LAP: u32 = 8;

/// A batch starts with room for a plan of this size for each bundle, and for a window more. Those
/// that do not fit wait for the next pass.
const USUAL_SIZE: usize = 2048;

/// In numbers: 4 KB, and 256 MB.
const PAGE: usize = 1024;
const LONGEST_RING: usize = 1 << 26;

const _: () = assert!(2 * LONGEST_RING / GROUP <= u32::MAX as usize / EYES, "a sighting is a word");

/// 1.5 × 2²³. Adding it to a number leaves the nearest whole one in the low bits.
const ROUNDS: f32 = 12_582_912.0;

#[derive(Debug, Default)]
pub(in crate::obstacles) struct Plans {
    /// A power of two of them. Tiles that are far apart share one.
    tiles: Vec<Tile>,
    tiles_per_metre: Vec3A,
    /// How many places further on the next row of tiles is.
    row: u32,
    ring: Column<f32>,
    /// The part of the ring that the next plans go in.
    free: Range<usize>,
    headroom: usize,
    /// The pass in which the last plan was put at the ring's start.
    lap_began: u32,
    pass: u32,
    /// Where this pass's first plan goes.
    pass_began: usize,
    /// How many of the static obstacles' changes it has allowed for.
    known_changes: u64,
    survey: Survey,
}

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Tile {
    /// The rays that its plan serves. Empty if it has none.
    bounds: Bounds,
    blocked_by: Layers,
    plan: Plan,
    /// Tells apart the tiles that share this place.
    tag: u32,
    /// How many rays have gone without a plan, and in which pass last.
    debt: i16,
    missed: u16,
    /// The last pass in which its plan was read.
    read: u16,
}

impl Tile {
    const NONE: Self = Self {
        bounds: Bounds::EMPTY,
        blocked_by: Layers::ALL,
        plan: Plan::NONE,
        tag: 0,
        debt: 0,
        missed: 0,
        read: 0,
    };

    /// Whether its plan may name an obstacle. A cut takes some that only rounding brings near.
    fn may_hold(&self, obstacle: Bounds) -> bool {
        let Bounds { min, max } = self.bounds.union(obstacle);
        let slack = (min.abs() + max.abs()) * (64.0 * ROUNDING) + 4.0 * MIN_MAGNITUDE;
        self.bounds.overlaps(Bounds::new(obstacle.min - slack, obstacle.max + slack))
    }

    /// Its tile was in use, so the next rays get a new plan at once.
    fn drop_plan(&mut self) {
        if !self.bounds.is_empty() {
            *self = Self { tag: self.tag, debt: PRICE, ..Self::NONE };
        }
    }
}

/// Where a tile is in the table, and its tag.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::obstacles) struct Address {
    place: u32,
    tag: u32,
}

impl Plans {
    /// Drops the plans that are out of date, and makes room for batches of so many bundles.
    pub(in crate::obstacles) fn begin_pass(&mut self, world: Surroundings, bundles: usize) {
        (self.pass, self.pass_began) = (self.pass.wrapping_add(1), self.free.start);
        let crowd = world.entities.iter().map(|roster| roster.len()).sum::<usize>();
        let (places, scale) = ((crowd / 4).max(64).next_power_of_two(), 1.0 / world.reach);
        let still_fits =
            self.tiles.len() >= places && (0.7..1.4).contains(&(scale / self.tiles_per_metre.x));
        match world.obstacles.static_changes.catch_up(&mut self.known_changes) {
            Some(changes) if still_fits => changes.for_each(|changed| {
                let outdated = self.tiles.iter_mut().filter(|it| it.may_hold(changed));
                outdated.for_each(Tile::drop_plan);
            }),
            _ => {
                let places = places.max(self.tiles.len());
                self.tiles.clear();
                self.tiles.resize(places, Tile::NONE);
                self.tiles_per_metre = Vec3A::new(scale, scale, FLATNESS * scale);
                // The golden ratio spreads a world of any shape evenly.
                self.row = (places as f32 * 0.618) as u32 | 1;
            }
        }
        let too_old = self.tiles.iter_mut().skip(self.pass as usize % LIFETIME).step_by(LIFETIME);
        too_old.for_each(Tile::drop_plan);
        self.headroom = WINDOW + USUAL_SIZE * bundles.min(crowd / 64);
        if self.ring.len() < 2 * self.headroom {
            self.grow(3 * self.headroom);
        }
    }

    /// Its new pages are touched now, so that no later frame waits for them.
    #[cold]
    fn grow(&mut self, len: usize) {
        let old = self.ring.len();
        self.ring.set_len(len);
        self.ring.as_mut_slice()[old..].iter_mut().step_by(PAGE).for_each(|it| *it = 1.0);
    }

    fn is_lap_short(&self) -> bool {
        self.pass.wrapping_sub(self.lap_began) < SHORTEST_LAP && self.ring.len() < LONGEST_RING
    }

    /// Makes room for some plans. None that was found before this may be read after it.
    #[inline(always)]
    pub(in crate::obstacles) fn make_room(&mut self, may_grow: bool) {
        if self.free.len() < self.headroom {
            self.free_more(may_grow);
        }
    }

    #[cold]
    fn free_more(&mut self, may_grow: bool) {
        // A pass that draws many plans leaves room for half as many more, so that the few which
        // follow in steady frames need none.
        let (needed, drawn) =
            (self.free.start + self.headroom, self.free.start.saturating_sub(self.pass_began));
        if may_grow && self.is_lap_short() && needed + drawn / 2 > self.ring.len() {
            self.grow(2 * self.ring.len());
        } else if needed > self.ring.len() {
            (self.free, self.lap_began) = (0..0, self.pass);
        }
        let end = self.ring.len().min(self.free.end + self.headroom + self.ring.len() / 32);
        let in_the_way =
            |tile: &&mut Tile| (self.free.end..end).contains(&(tile.plan.start as usize));
        self.tiles.iter_mut().filter(in_the_way).for_each(Tile::drop_plan);
        self.free.end = end;
    }

    /// Finds the tile that holds a point, and starts to load it.
    #[inline(always)]
    pub(in crate::obstacles) fn locate(&self, point: Vec3A) -> Address {
        let [x, y, z] = self.tile_of(point).to_array().map(f32::to_bits);
        let row = y.wrapping_add(z.wrapping_mul(self.row)).wrapping_mul(self.row);
        let place = x.wrapping_add(row) & (self.tiles.len() as u32 - 1);
        prefetch_at::<1, _>(&self.tiles, place as usize);
        Address { place, tag: x ^ y.rotate_left(11) ^ z.rotate_left(22) }
    }

    #[inline(always)]
    fn tile_of(&self, point: Vec3A) -> Vec3A {
        point * self.tiles_per_metre + ROUNDS
    }

    /// A tile's plan, if it serves a viewer's rays within some bounds, and whether this pass has
    /// yet to read it.
    #[inline(always)]
    pub(in crate::obstacles) fn find(
        &mut self,
        address: Address,
        viewer: &Viewer,
        bounds: Bounds,
    ) -> Option<(Plan, bool)> {
        let tile = &mut self.tiles[address.place as usize];
        let is_cold = std::mem::replace(&mut tile.read, self.pass as u16) != self.pass as u16;
        let is_stopped_as_much = tile.blocked_by.bits() & !viewer.blocked_by.bits() == 0;
        (tile.bounds.holds(bounds) & is_stopped_as_much).then_some((tile.plan, is_cold))
    }

    #[inline(always)]
    pub(super) fn ring(&self) -> &[f32] {
        self.ring.as_slice()
    }

    /// Starts to load the groups of some sightings.
    #[inline(always)]
    pub(in crate::obstacles) fn prefetch(&self, sightings: &[u32]) {
        sightings.iter().for_each(|&it| prefetch_at::<2, _>(sighted(self.ring(), it), 0));
    }

    /// Gives a way to read the plans that were found.
    #[inline(always)]
    pub(in crate::obstacles) fn reader<'a>(&'a self) -> impl Fn(Plan) -> PlanView<'a> {
        let ring = self.ring.as_slice();
        #[inline(always)]
        move |plan| {
            let numbers =
                ring[plan.start as usize..].first_chunk().expect("it had a window's room");
            PlanView { plan, numbers }
        }
    }

    /// Notes that some rays found no plan, and says whether it is time to draw one up.
    pub(in crate::obstacles) fn miss(
        &mut self,
        Address { place, tag }: Address,
        rays: usize,
    ) -> bool {
        let tile = &mut self.tiles[place as usize];
        if tile.tag != tag {
            *tile = Tile { tag, missed: self.pass as u16, ..Tile::NONE };
        }
        let missed = std::mem::replace(&mut tile.missed, self.pass as u16);
        tile.debt = tile.debt.saturating_add(rays.try_into().unwrap_or(i16::MAX));
        tile.debt >= if missed.wrapping_add(1) == self.pass as u16 { 0 } else { PRICE }
    }

    #[inline(always)]
    pub(in crate::obstacles) fn has_room(&self) -> bool {
        self.free.len() >= WINDOW
    }

    /// Draws up a plan that lasts until the next is drawn up. There must be room.
    #[inline(never)]
    pub(in crate::obstacles) fn draw_up<S: Simd>(
        &mut self,
        simd: S,
        world: &Obstacles,
        brief: &Brief,
        (cutter, cut): (&mut Cutter, &mut Cut),
    ) -> Option<Plan> {
        let room = self.ring.as_mut_slice()[self.free.clone()].first_chunk_mut()?;
        let mut plan = apart!(list_walls: simd, {
            world.cut(simd, cutter, Obstacles::STATIC_ROOT, (brief.bounds, MOST_BOXES / 4), cut);
            self.survey.draw(simd, world, cut, brief, room)
        })?;
        plan.start = self.free.start as u32;
        Some(plan)
    }

    /// Gives the tile of an eye a plan that serves some rays, and all that its last one did.
    #[inline(never)]
    pub(in crate::obstacles) fn renew<S: Simd>(
        &mut self,
        simd: S,
        world: &Obstacles,
        (address, eye, wanted): (Address, Vec3, &Brief),
        room: (&mut Cutter, &mut Cut),
    ) {
        let old = self.tiles[address.place as usize];
        let bounds = self.widened(old.bounds, eye, wanted.bounds, wanted.reach);
        let blocked_by = Layers::from_bits(old.blocked_by.bits() & wanted.blocked_by.bits());
        let drawn = self.draw_up(simd, world, &Brief { bounds, blocked_by, ..*wanted }, room);
        self.free.start += drawn.map_or(0, |plan| plan.size.into());
        self.tiles[address.place as usize] = match drawn {
            Some(plan) => Tile { bounds, blocked_by, plan, debt: 0, ..old },
            None => Tile { debt: -PATIENCE, ..old },
        };
    }

    /// The bounds for a tile's next plan. They grow by more than is asked, so as to soon stop.
    fn widened(&self, old: Bounds, eye: Vec3, wanted: Bounds, reach: f32) -> Bounds {
        let side = 1.0 / self.tiles_per_metre.x;
        let middle = (self.tile_of(eye.into()) - ROUNDS) * side;
        let furthest = (wanted.max - Vec3A::from(eye)).max(Vec3A::from(eye) - wanted.min);
        let furthest = furthest.x.max(furthest.y);
        let half = 0.5 * side + if furthest > reach { 1.125 * furthest } else { 1.01 * reach };
        let (mut low, mut high) = (wanted.min.z, wanted.max.z);
        if !old.is_empty() {
            let extra = (old.max.z - old.min.z).max(high - low) / 8.0;
            low -= if low < old.min.z { extra } else { 0.0 };
            high += if high > old.max.z { extra } else { 0.0 };
        }
        let around = Bounds::new((middle - half).with_z(low), (middle + half).with_z(high));
        around.union(old).union(wanted)
    }

    pub(in crate::obstacles) fn bytes(&self) -> usize {
        bytes(&self.tiles) + self.ring.bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_half_full_ring_grows_in_a_busy_pass_and_not_for_a_straggler() {
        let ring_after = |pass_began: usize| {
            let mut plans =
                Plans { headroom: 1000, free: 1500..1500, pass_began, ..Plans::default() };
            plans.grow(3000);
            plans.make_room(true);
            assert!(plans.free.len() >= plans.headroom);
            plans.ring.len()
        };
        assert_eq!([0, 1490].map(ring_after), [6000, 3000]);
    }
}
