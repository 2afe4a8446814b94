//! The observers' storage.

use std::sync::atomic::{AtomicU64, Ordering};

use tickproof_math::view::{View, edges};
use tickproof_spec::detection::{Observer, Sight};
use tickproof_spec::{Error, Id};

use super::by_id::ById;
use super::eye::{Pose, ahead};
use super::lists::{Lists, Place, Record};
use super::optics::{ANY_HEIGHT, Optics};
use super::palette::Palette;
use super::shortcuts::Shortcuts;
use crate::column::{Column, Flags, bytes, set_or_push};
use crate::lanes::*;
use crate::points::Points;
use crate::prefetch::prefetch_at;
use crate::roster::Roster;
use crate::table::Table;

/// What a small pass reads lies together, from `position` to the start of `optics`.
#[derive(Debug, Default)]
#[repr(C)]
pub(crate) struct Observers {
    pub(crate) position: Points,
    pub(crate) forward: Points,
    /// Parts of each one's optics again, for kernels whose lanes are observers: how far ahead its
    /// view ball is, that ball's radius, its height bits and its reach.
    outlooks: Table<4>,
    /// Has a record in the last pass's lists.
    pub(crate) busy: Flags,
    /// Where that record is.
    pub(super) places: Vec<Place>,
    /// Waiting for a check that an interval or a budget has put off.
    pub(super) due: Flags,
    census: Census,
    /// The targets' largest radius, which every [`Optics`] allows for.
    pub(super) margin: f32,
    pub(crate) roster: Roster,
    pub(super) optics: Palette,
    pub(crate) sights: Vec<Sight>,
    /// Filled in only for those whose view is no round cone.
    pub(super) edges: Vec<Edges>,
    /// What the schedule reads, apart from the rest so that it can go 64 observers at a time.
    pub(super) watching: Flags,
    pub(super) has_interval: Flags,
    pub(super) interval: Column<f32>,
    pub(super) usual: Usual,
    /// Only a budget keeps it up to date.
    pub(super) by_id: ById,
    /// Observers with the same stamp, in any world, have the same roster and the same sights.
    pub(super) stamp: u64,
}

/// How far a view reaches to each side, up and down.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Edges {
    pub(super) side: Edge,
    pub(super) up: Edge,
    pub(super) down: Edge,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Edge {
    pub(super) sin: f32,
    pub(super) cos: f32,
}

impl Edges {
    fn of(sight: &Sight) -> Self {
        let edge = |(sin, cos): (f64, f64)| Edge { sin: sin as f32, cos: cos as f32 };
        let [side, up, down] = edges(sight).map(edge);
        Self { side, up, down }
    }
}

fn fresh_stamp() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed) + 1
}

/// How far observers see, a few snipers aside. It sizes grids, so any value gives right results.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Usual {
    /// The largest of each that is within twice the geometric mean of the reaches, or about that.
    pub(super) reach: f32,
    pub(super) ball_radius: f32,
    /// The totals that these were found for.
    reach_bits: i64,
    ball_bits: i64,
}

/// Totals over every observer's sight.
#[derive(Debug, Default)]
struct Census {
    planar: i64,
    intervals: i64,
    reach_bits: i64,
    ball_bits: i64,
}

impl Census {
    fn count(&mut self, sight: &Sight, optics: &Optics, times: i64) {
        self.planar += times * i64::from(sight.planar);
        self.intervals += times * i64::from(sight.interval > 0.0);
        self.reach_bits += times * i64::from(optics.reach.max(1e-3).to_bits());
        self.ball_bits += times * i64::from(optics.view_ball().radius.to_bits());
    }
}

impl Observers {
    pub(super) fn set(&mut self, id: Id, observer: Observer) {
        let (slot, new) = self.roster.enter(id);
        if new || self.sights[slot] != observer.sight {
            self.stamp = fresh_stamp();
        }
        if new {
            self.places.push(Place::NOWHERE);
            self.by_id.is_stale = true;
        } else {
            self.census.count(&self.sights[slot], self.optics.get(slot), -1);
        }
        let optics = Optics::new(&observer.sight, self.margin);
        self.census.count(&observer.sight, &optics, 1);
        self.position.set(slot, observer.position);
        self.forward.set(slot, observer.forward);
        let ball = optics.view_ball();
        let height_bits = f32::from_bits(optics.height_bits);
        self.outlooks.set(slot, [ball.ahead, ball.radius, height_bits, optics.reach]);
        self.watching.set(slot, optics.watching);
        self.has_interval.set(slot, observer.sight.interval > 0.0);
        self.interval.set(slot, observer.sight.interval);
        let is_round = optics.shortcuts.allow(Shortcuts::ROUND_CONE);
        let edges = if is_round { Edges::default() } else { Edges::of(&observer.sight) };
        set_or_push(&mut self.edges, slot, edges);
        self.optics.set(slot, optics);
        set_or_push(&mut self.sights, slot, observer.sight);
    }

    #[inline(always)]
    pub(super) fn has_intervals(&self) -> bool {
        self.census.intervals > 0
    }

    /// Makes every observer allow for targets of this radius.
    #[cold]
    pub(super) fn allow_for(&mut self, margin: f32) {
        self.margin = margin;
        (0..self.roster.len()).for_each(|slot| self.set(self.roster.ids()[slot], self.get(slot)));
    }

    pub(super) fn remove(&mut self, id: Id) {
        let Some(slot) = self.roster.remove(id) else { return };
        let last = self.roster.len();
        self.stamp = fresh_stamp();
        self.census.count(&self.sights.swap_remove(slot), self.optics.get(slot), -1);
        self.optics.swap_remove(slot);
        self.position.swap_remove(slot);
        self.forward.swap_remove(slot);
        self.outlooks.swap_remove(slot);
        self.interval.swap_remove(slot);
        for flags in [&mut self.watching, &mut self.has_interval, &mut self.due, &mut self.busy] {
            flags.swap_remove(slot, last);
        }
        self.places.swap_remove(slot);
        self.edges.swap_remove(slot);
        self.by_id.is_stale = true;
    }

    pub(super) fn get(&self, slot: usize) -> Observer {
        let observer = Observer::new(self.position.get(slot));
        observer.with_forward(self.forward.get(slot)).with_sight(self.sights[slot].clone())
    }

    #[inline]
    pub(super) fn take_poses(
        &mut self,
        ids: &[Id],
        positions: &mut Points,
        forwards: &mut Points,
    ) -> Result<(), Error> {
        let slots = self.roster.resolve(ids)?;
        if self.census.planar > 0 {
            check_planar(&self.sights, (ids, slots), forwards)?;
        }
        self.position.take(positions, slots);
        self.forward.take(forwards, slots);
        Ok(())
    }

    /// The precise tests, for what the filters leave in doubt.
    pub(super) fn view(&self, slot: usize) -> View<'_> {
        View::new(&self.sights[slot], self.position.get(slot), self.forward.get(slot))
    }

    /// Brings [`usual`](Self::usual) up to date.
    #[inline(always)]
    pub(super) fn measure<S: Simd>(&mut self, simd: S) {
        let Census { reach_bits, ball_bits, .. } = self.census;
        if self.usual.reach > 0.0
            && (self.usual.reach_bits, self.usual.ball_bits) == (reach_bits, ball_bits)
        {
            return;
        }
        let mean = reach_bits / self.roster.len().max(1) as i64;
        let typical_reach = f32::from_bits(mean as u32).max(1e-3);
        let [_, radii, _, reaches] = self.outlooks.lanes();
        let (count, limit) = (self.roster.len(), 2.0 * typical_reach);
        self.usual = apart!(
            simd,
            Usual {
                reach: largest_up_to(simd, reaches, count, limit),
                ball_radius: largest_up_to(simd, radii, count, limit),
                reach_bits,
                ball_bits,
            }
        );
    }

    /// The centres of a vector of view balls, and their radii. A centre may be off by 0.2% of the
    /// radius, and a planar observer's is at [`ANY_HEIGHT`]. With `all_round`, cones are left aside.
    #[inline(always)]
    pub(super) fn view_balls<S: Simd>(
        &self,
        simd: S,
        all_round: bool,
    ) -> impl Fn(usize) -> (Triple<S>, S::f32s) {
        let (positions, forwards) = (self.position.lanes(), self.forward.lanes());
        let [offsets, radii, heights, reaches] = self.outlooks.lanes();
        let radii = if all_round { reaches } else { radii };
        // The first vector of outlooks is already in the cache.
        let own_bits = if self.optics.common().is_some() { 0 } else { usize::MAX };
        #[inline(always)]
        move |at| {
            let (mut centre, own) = (Triple::load(simd, &positions, at), at & own_bits);
            let heights = floats(simd, heights, own).to_bits();
            if !all_round {
                let forward = Triple::load(simd, &forwards, at).with_z_bits(heights);
                let ahead = forward.scaled(rough_inverse_root(simd, forward.dot(forward)));
                let offset = floats(simd, offsets, own);
                centre = ahead.mul_add(Triple { x: offset, y: offset, z: offset }, centre);
            }
            centre.z = heights.simd_eq(0).select(splat(simd, ANY_HEIGHT), centre.z);
            (centre, floats(simd, radii, own))
        }
    }

    /// What [`ahead`] gives for a vector of them.
    #[inline(always)]
    pub(super) fn aheads<S: Simd>(&self, simd: S, at: usize) -> Triple<S> {
        let [_, _, heights, _] = self.outlooks.lanes();
        self.forward
            .load(simd, at)
            .with_z_bits(floats(simd, heights, at).to_bits())
            .normalized(simd)
    }

    #[inline(always)]
    pub(super) fn pose(&self, slot: usize) -> Pose {
        let (position, id) = (self.position.get(slot), self.roster.ids()[slot]);
        let ahead = ahead(self.forward.get(slot), self.optics.get(slot).height_bits);
        Pose { position, id, ahead, slot: slot as u32 }
    }

    /// Starts to load what a pass needs of an observer, but for its pose.
    #[inline(always)]
    pub(super) fn prefetch(&self, slot: usize) {
        self.optics.prefetch(slot);
        prefetch_at::<1, _>(&self.places, slot);
    }

    /// Starts to load what a pass reads first, but for the poses.
    #[inline(always)]
    pub(super) fn prefetch_first(&self) {
        self.outlooks.prefetch(0);
        prefetch_at::<1, _>(&self.busy.words, 0);
    }

    /// An observer's part of `lists`, which must be the last pass's.
    #[inline(always)]
    pub(super) fn record<'a>(&self, slot: usize, lists: &'a [Lists]) -> Record<'a> {
        self.places[slot].only_if(self.busy.get(slot)).record(lists)
    }

    pub(super) fn bytes(&self) -> usize {
        let poses = self.position.bytes()
            + self.forward.bytes()
            + self.outlooks.bytes()
            + self.interval.bytes();
        let sights = self.optics.bytes() + bytes(&self.sights) + bytes(&self.edges);
        self.roster.bytes() + poses + sights + bytes(&self.places) + self.by_id.bytes()
    }
}

#[inline(never)]
fn check_planar(
    sights: &[Sight],
    (ids, slots): (&[Id], Option<&[u32]>),
    forwards: &Points,
) -> Result<(), Error> {
    let [x, y, _] = forwards.columns();
    for (place, id) in ids.iter().enumerate() {
        let slot = slots.map_or(place, |slots| slots[place] as usize);
        if x[place] == 0.0 && y[place] == 0.0 && sights[slot].planar {
            let problem = format!("of id {id} must not be vertical for a planar observer");
            return Err(Error::invalid("forward", problem));
        }
    }
    Ok(())
}

#[inline(always)]
fn largest_up_to<S: Simd>(simd: S, values: &[f32], count: usize, limit: f32) -> f32 {
    let mut largest = splat(simd, 1e-3);
    for at in vectors(simd, count) {
        let some = floats(simd, values, at);
        let counts = some.simd_le(limit) & first_lanes(simd, count - at);
        largest = counts.select(largest.max(some), largest);
    }
    largest.reduce_max()
}

/// `1 / √value`, to within 0.2%. Halving a float's bits roughly halves its logarithm, and one step
/// of Newton's method does the rest.
#[inline(always)]
fn rough_inverse_root<S: Simd>(simd: S, value: S::f32s) -> S::f32s {
    let guess = S::f32s::from_bits(S::u32s::splat(simd, 0x5f37_5a86) - (value.to_bits() >> 1));
    guess * (value * guess * -0.5).mul_add(guess, 1.5)
}
