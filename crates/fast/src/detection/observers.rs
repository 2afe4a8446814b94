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
use crate::column::{Column, Flags, Points, bytes, set_or_push};
use crate::lanes::*;
use crate::prefetch::prefetch_at;
use crate::roster::Roster;

#[derive(Debug, Default)]
pub(crate) struct Observers {
    pub(crate) roster: Roster,
    pub(crate) position: Points,
    pub(crate) forward: Points,
    /// Parts of each one's optics and view ball again, for kernels whose lanes are observers.
    reach: Column<f32>,
    ball_ahead: Column<f32>,
    ball_radius: Column<f32>,
    height_bits: Column<u32>,
    pub(super) optics: Palette,
    pub(crate) sights: Vec<Sight>,
    /// Filled in only for those whose view is no round cone.
    pub(super) edges: Vec<Edges>,
    /// The targets' largest radius, which every [`Optics`] allows for.
    pub(super) margin: f32,
    /// What the schedule reads, apart from the rest so that it can go 64 observers at a time.
    pub(super) watching: Flags,
    pub(super) has_interval: Flags,
    pub(super) interval: Column<f32>,
    /// Waiting for a check that an interval or a budget has put off.
    pub(super) due: Flags,
    /// Has a record in the last pass's lists.
    pub(crate) busy: Flags,
    /// Where that record is.
    pub(super) places: Vec<Place>,
    census: Census,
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
    reach_bits: i64,
    ball_bits: i64,
}

impl Census {
    fn count(&mut self, sight: &Sight, optics: &Optics, times: i64) {
        self.planar += times * i64::from(sight.planar);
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
        self.reach.set(slot, optics.reach);
        self.ball_ahead.set(slot, ball.ahead);
        self.ball_radius.set(slot, ball.radius);
        self.height_bits.set(slot, optics.height_bits);
        self.watching.set(slot, optics.watching);
        self.has_interval.set(slot, observer.sight.interval > 0.0);
        self.interval.set(slot, observer.sight.interval);
        let is_round = optics.shortcuts.allow(Shortcuts::ROUND_CONE);
        let edges = if is_round { Edges::default() } else { Edges::of(&observer.sight) };
        set_or_push(&mut self.edges, slot, edges);
        self.optics.set(slot, optics);
        set_or_push(&mut self.sights, slot, observer.sight);
    }

    /// Makes every observer allow for targets of this radius.
    #[inline]
    pub(super) fn allow_for(&mut self, margin: f32) {
        if std::mem::replace(&mut self.margin, margin) != margin {
            (0..self.roster.len())
                .for_each(|slot| self.set(self.roster.ids()[slot], self.get(slot)));
        }
    }

    pub(super) fn remove(&mut self, id: Id) {
        let Some(slot) = self.roster.remove(id) else { return };
        let last = self.roster.len();
        self.stamp = fresh_stamp();
        self.census.count(&self.sights.swap_remove(slot), self.optics.get(slot), -1);
        self.optics.swap_remove(slot);
        self.position.swap_remove(slot);
        self.forward.swap_remove(slot);
        let Self { reach, ball_ahead, ball_radius, interval, .. } = self;
        [reach, ball_ahead, ball_radius, interval].into_iter().for_each(|it| it.swap_remove(slot));
        self.height_bits.swap_remove(slot);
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
            for (place, id) in ids.iter().enumerate() {
                let slot = slots.map_or(place, |slots| slots[place] as usize);
                if forwards.x[place] == 0.0 && forwards.y[place] == 0.0 && self.sights[slot].planar
                {
                    let problem = format!("of id {id} must not be vertical for a planar observer");
                    return Err(Error::invalid("forward", problem));
                }
            }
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
        self.usual = apart!(
            simd,
            Usual {
                reach: largest_up_to(simd, &self.reach, 2.0 * typical_reach),
                ball_radius: largest_up_to(simd, &self.ball_radius, 2.0 * typical_reach),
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
        let (Points { x, y, z }, forward) = (&self.position, &self.forward);
        let radii = if all_round { &self.reach } else { &self.ball_radius };
        let len = self.roster.len().next_multiple_of(BLOCK);
        let columns = [x, y, z, &forward.x, &forward.y, &forward.z, &self.ball_ahead, radii];
        let mut padded: [&[f32]; 8] = Default::default();
        for (padded, column) in padded.iter_mut().zip(columns) {
            *padded = column.lanes(len);
        }
        let [x, y, z, forward_x, forward_y, forward_z, offsets, radii] = padded;
        // The first vector of sights is already in the cache.
        let (heights, own_bits) =
            (self.height_bits.lanes(len), if self.optics.is_uniform() { 0 } else { usize::MAX });
        #[inline(always)]
        move |at| {
            let (mut centre, own) = (Triple::load(simd, &[x, y, z], at), at & own_bits);
            let heights = words(simd, heights, own);
            if !all_round {
                let forward =
                    Triple::load(simd, &[forward_x, forward_y, forward_z], at).with_z_bits(heights);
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
        self.forward.load(simd, at).with_z_bits(self.height_bits.load(simd, at)).normalized(simd)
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

    /// An observer's part of `lists`, which must be the last pass's.
    #[inline(always)]
    pub(super) fn record<'a>(&self, slot: usize, lists: &'a [Lists]) -> Record<'a> {
        self.places[slot].only_if(self.busy.get(slot)).record(lists)
    }

    pub(super) fn bytes(&self) -> usize {
        let poses = self.position.bytes() + self.forward.bytes() + 5 * self.reach.bytes();
        let sights = self.optics.bytes() + bytes(&self.sights) + bytes(&self.edges);
        self.roster.bytes() + poses + sights + bytes(&self.places) + self.by_id.bytes()
    }
}

#[inline(always)]
fn largest_up_to<S: Simd>(simd: S, values: &Column<f32>, limit: f32) -> f32 {
    let mut largest = splat(simd, 1e-3);
    for at in vectors(simd, values.len()) {
        let some = values.floats(simd, at);
        let counts = some.simd_le(limit) & first_lanes(simd, values.len() - at);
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
