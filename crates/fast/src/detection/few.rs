//! The path for a few targets and few rays, which is what most games have.
//!
//! ```text
//! put all the targets in one block, in order of id
//! for each observer that has one in its view ball, or has lists to carry on: test the block
//! trace each ray alone, and write the lists
//! ```
//!
//! Such a pass takes microseconds, and with cold caches most of those go on loading its code and its
//! buffers. So this is one short function with next to no buffers. It knows no optional feature but
//! memory, and gives the pass up to the thin path as soon as one matters or anything is in doubt.

use fearless_simd::dispatch;
use glam::Vec3;
use tickproof_spec::Id;

use super::context::Context;
use super::eye::{Candidates, Eye, Pose, ahead};
use super::lists::{Lists, Work};
use super::optics::{BALL_SLACK, SQUARE_UNDERFLOW};
use super::shortcuts::Shortcuts;
use super::sorted::write_sorted;
use super::stopwatch::Stopwatch;
use super::targets::Targets;
use crate::Backend;
use crate::lanes::*;
use crate::obstacles::{Obstacles, Stray, Strays, Viewer};
use crate::prefetch::prefetch;

pub(super) const MOST_TARGETS: usize = BLOCK;

/// It has room for this many rays, and for as many observers with lists.
pub(super) const MOST_RAYS: usize = 256;

/// With this many observers for each target, so few have one near that reading everyone's forward
/// costs more than it saves.
const OUTNUMBERED: usize = 1024;

/// Room for such a pass.
#[derive(Debug)]
#[repr(C)]
pub(super) struct Few {
    strays: Strays,
    /// Each is tagged with its observer's place in `listed`.
    rays: [Stray; MOST_RAYS],
    listed: [Listed; MOST_RAYS],
    /// The targets that each observer sees.
    found: [Id; MOST_RAYS + BLOCK],
}

#[derive(Clone, Copy, Debug, Default)]
struct Listed {
    slot: u32,
    work: Work,
    seen: u32,
}

/// All the targets, in order of id. An unused lane is on no layer.
#[derive(Default)]
struct Block {
    positions: [[f32; BLOCK]; 3],
    ids: [Id; BLOCK],
    layers: [u32; BLOCK],
    len: usize,
}

impl Block {
    #[inline(always)]
    fn of(targets: &Targets) -> Self {
        let (entries, positions) = (targets.by_id.entries(), &targets.position);
        let mut block = Self { len: entries.len().min(BLOCK), ..Self::default() };
        for (lane, &(id, slot)) in entries[..block.len].iter().enumerate() {
            let slot = slot as usize;
            let [x, y, z] = &mut block.positions;
            (x[lane], y[lane], z[lane]) = positions.get(slot).into();
            (block.ids[lane], block.layers[lane]) = (id, targets.layers[slot].bits());
        }
        block
    }

    /// One target's position and id.
    #[inline(always)]
    fn get(&self, lane: usize) -> (Vec3, Id) {
        let ([x, y, z], lane) = (&self.positions, lane % BLOCK);
        (Vec3::new(x[lane], y[lane], z[lane]), self.ids[lane])
    }

    /// A bit for each of a vector of view balls that may hold a target, height aside.
    #[inline(always)]
    fn company<S: Simd>(
        &self,
        simd: S,
        (Triple { x, y, .. }, radius): (Triple<S>, S::f32s),
    ) -> u64 {
        let radius = (x.abs() + y.abs()).mul_add(4.0 * ROUNDING, radius * BALL_SLACK);
        let (most, mut signs) = (radius.mul_add(radius, SQUARE_UNDERFLOW), S::u32s::splat(simd, 0));
        for (&target_x, &target_y) in self.positions[0][..self.len].iter().zip(&self.positions[1]) {
            let (across, along) = (x - target_x, y - target_y);
            signs |= across.mul_add(across, along.mul_sub(along, most)).to_bits();
        }
        signs.bitcast::<S::i32s>().simd_lt(0).to_bitmask()
    }

    /// A bit for each target in an eye's view, unless any is in doubt.
    #[inline(always)]
    fn in_view<S: Simd>(&self, simd: S, eye: &Eye) -> Option<u64> {
        let (mut lanes, mut doubts) = (0, 0);
        for at in vectors(simd, self.len.min(BLOCK)) {
            let (ids, layers) = (words(simd, &self.ids, at), words(simd, &self.layers, at));
            let targets =
                Candidates { positions: Triple::load(simd, &self.positions, at), ids, layers };
            let sifted = eye.in_every_lane(simd).sift(targets);
            lanes |= sifted.likely.to_bitmask() << at;
            doubts |= (sifted.likely & sifted.needs_more(targets)).to_bitmask();
        }
        (doubts == 0).then_some(lanes)
    }
}

impl Few {
    /// Inlined, it would make every pass probe the stack for its size.
    #[inline(never)]
    pub(super) fn new() -> Box<Self> {
        Box::new(Self {
            listed: [Listed::default(); _],
            rays: [Stray::NONE; _],
            found: [0; _],
            strays: Strays::new(),
        })
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>() + self.strays.bytes()
    }

    /// Runs a pass and says so, or gives it up before it has written anything.
    #[inline(always)]
    pub(super) fn run(
        &mut self,
        backend: Backend,
        pass: &Context,
        lists: &mut Lists,
        stopwatch: &mut Stopwatch,
    ) -> bool {
        dispatch!(backend.level, simd => self.run_with(simd, pass, lists, stopwatch)).is_some()
    }

    #[inline(always)]
    fn run_with<S: Simd>(
        &mut self,
        simd: S,
        pass: &Context,
        lists: &mut Lists,
        stopwatch: &mut Stopwatch,
    ) -> Option<()> {
        self.prefetch(pass, lists);
        let block = Block::of(pass.targets);
        let (listed, rays) = self.find(simd, pass, &block)?;
        stopwatch.lap(|times| &mut times.broad_phase);
        let seen = self.trace(simd, pass, rays);
        stopwatch.lap(|times| &mut times.rays);
        let mut end = 0;
        let findings = self.listed[..listed].iter().map(|&Listed { slot, work, seen }| {
            end += seen as usize;
            (slot, work, end - seen as usize..end)
        });
        write_sorted(simd, pass, findings, (&self.found, seen), lists);
        Some(())
    }

    /// Starts to load what the later steps would each wait for.
    #[inline(always)]
    fn prefetch(&self, pass: &Context, lists: &Lists) {
        self.strays.prefetch(pass.obstacles);
        pass.last_lists[0].prefetch();
        lists.prefetch();
        prefetch::<5>(&self.rays);
        prefetch::<1>(&self.listed);
        prefetch::<1>(&self.found);
    }

    /// Lists the observers that need lists and their rays, and counts both.
    #[inline(always)]
    fn find<S: Simd>(&mut self, simd: S, pass: &Context, block: &Block) -> Option<(usize, usize)> {
        let (all, ids) = (pass.observers, pass.observers.roster.ids());
        let (positions, forwards) = (all.position.reader(), all.forward.reader());
        let balls = all.view_balls(simd, ids.len() > OUTNUMBERED * block.len);
        let (mut listed, mut rays) = (0, 0);
        for (word, &busy) in all.busy.words[..ids.len().div_ceil(64)].iter().enumerate() {
            let mut company = 0;
            for at in vectors(simd, 64.min(ids.len() - 64 * word)) {
                company |= block.company(simd, balls(64 * word + at)) << at;
            }
            for bit in Bits(company & low_bits(ids.len() - 64 * word) | busy) {
                let (slot, is_busy) = (64 * word + bit, busy >> bit & 1 == 1);
                let (optics, id, position) = (*all.optics.get(slot), ids[slot], positions(slot));
                let ahead = ahead(forwards(slot), optics.height_bits);
                let eye = Eye { optics, pose: Pose { position, id, ahead, slot: slot as u32 } };
                let lanes = if optics.watching { block.in_view(simd, &eye)? } else { 0 };
                let is_plain = optics.watching & optics.shortcuts.allow(Shortcuts::RAY_DECIDES);
                if cfg!(tickproof_audit) && is_plain {
                    pass.audit(slot, |id| Bits(lanes).any(|lane| block.ids[lane] == id));
                }
                if !is_busy & (lanes == 0) {
                    continue;
                } else if !is_plain {
                    return None;
                }
                all.prefetch(slot);
                let blocked_by = optics.blocked_by;
                let viewer = Viewer { id, eye: position, blocked_by, looks_back: false };
                for lane in Bits(lanes) {
                    *self.rays.get_mut(rays)? = Stray::new(&viewer, block.get(lane), listed as u32);
                    rays += 1;
                }
                let work = Work { rays: lanes.count_ones(), tests: 0 };
                *self.listed.get_mut(listed)? = Listed { slot: slot as u32, work, seen: 0 };
                listed += 1;
            }
        }
        Some((listed, rays))
    }

    /// Finds the targets at the ends of the clear rays, and counts them.
    #[inline(always)]
    fn trace<S: Simd>(&mut self, simd: S, pass: &Context, rays: usize) -> usize {
        let (rays, mut seen) = (&mut self.rays[..rays], 0);
        self.strays.trace(simd, pass.obstacles, Obstacles::ROOT, rays);
        for ray in rays {
            if cfg!(tickproof_audit) {
                ray.audit(simd, pass.obstacles);
            }
            let listed = &mut self.listed[ray.tag as usize % MOST_RAYS];
            self.found[seen % MOST_RAYS] = ray.id();
            listed.work.tests += ray.steps;
            listed.seen += u32::from(!ray.is_blocked);
            seen += usize::from(!ray.is_blocked);
        }
        seen
    }
}
