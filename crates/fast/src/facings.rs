//! Agents' yaws and the kernel that turns them, which rotation and chase share.

use std::f64::consts::{PI, TAU};

use tickproof_math::real::Real;
use tickproof_math::{store, trig};
use tickproof_spec::Rules;
use tickproof_spec::rotation::Turning;

use crate::column::{Column, Flags};
use crate::lanes::*;

const HALF_TURN: f32 = std::f32::consts::PI;

#[derive(Clone, Debug, Default)]
pub(crate) struct Facings {
    pub(crate) yaw: Column<f32>,
    pub(crate) aligned: Flags,
    /// Above 0, a smooth turn's speed. Below 0, a constant rate. At 0, a turn at once.
    pace: Column<f32>,
    /// −1 for an agent that is never aligned.
    aligned_within: Column<f32>,
    /// How many have a constant rate or an aligned flag. With none, the kernel skips both.
    with_options: usize,
}

impl Facings {
    pub(crate) fn set(&mut self, slot: usize, yaw: f32, turning: Turning) {
        if slot < self.yaw.len() {
            self.with_options -= self.has_options(slot);
        }
        let smoothly = if turning.smooth { turning.speed } else { 0.0 };
        self.pace.set(slot, turning.turn_rate.map_or(smoothly, |rate| -rate));
        self.aligned_within.set(slot, turning.aligned_within.unwrap_or(-1.0));
        self.yaw.set(slot, stored_yaw(f64::from(yaw)));
        self.aligned.set(slot, false);
        self.with_options += self.has_options(slot);
    }

    pub(crate) fn swap_remove(&mut self, slot: usize) {
        self.with_options -= self.has_options(slot);
        self.yaw.swap_remove(slot);
        self.pace.swap_remove(slot);
        self.aligned_within.swap_remove(slot);
        self.aligned.swap_remove(slot, self.yaw.len());
    }

    fn has_options(&self, slot: usize) -> usize {
        usize::from(self.pace[slot] < 0.0 || self.aligned_within[slot] >= 0.0)
    }

    pub(crate) fn begin_step(&mut self) {
        self.aligned.reset(self.yaw.len());
    }

    /// Turns the vector of agents from `at`. One whose target has its own x and y stays as it is.
    #[inline(always)]
    pub(crate) fn turn<S: Simd>(
        &mut self,
        simd: S,
        rules: Rules,
        dt: f64,
        at: usize,
        position: Triple<S>,
        target: Triple<S>,
    ) {
        let limit = Triple::splat(simd, glam::Vec3::MAX);
        let aims = position.abs().all_le(limit)
            & target.abs().all_le(limit)
            & (position.x.simd_ne(target.x) | position.y.simd_ne(target.y));
        let before = self.yaw.floats(simd, at);

        let (yaw, pace) = (Doubles::<S>::widen(before), Doubles::widen(self.pace.floats(simd, at)));
        let across = Doubles::widen(target.x) - Doubles::widen(position.x);
        let ahead = -(Doubles::widen(target.y) - Doubles::widen(position.y));
        let number = |value: f64| yaw.constant(value);

        let angle = trig::atan2(across, ahead) - yaw;
        let angle = number(PI).if_less(angle, angle - number(TAU), angle);
        let angle = angle.if_less(number(-PI + 1e-5), angle + number(TAU), angle);
        let share = match rules {
            Rules::Classic => {
                let share = pace * number(dt) * number(60.0);
                share.if_less(number(1.0), share, number(1.0))
            }
            Rules::Corrected => number(1.0) - trig::exp(-pace.abs() * number(dt)),
        };
        let mut turn = number(0.0).if_less(pace, angle * share, angle);

        if self.with_options > 0 {
            let most = -pace * number(dt);
            let steady = angle.if_less(-most, -most, most.if_less(angle, most, angle));
            turn = pace.if_less(number(0.0), steady, turn);
            let within = Doubles::widen(self.aligned_within.floats(simd, at));
            let aligned =
                within.if_less((angle - turn).abs(), number(0.0), number(1.0)).stored(simd);
            self.aligned.raise(at, (aims & aligned.simd_eq(1.0)).to_bitmask());
        }

        let yaw = yaw + turn;
        let yaw =
            number(f64::from(HALF_TURN)).if_less(yaw.abs(), trig::wrap(yaw), yaw).stored(simd);
        let yaw = yaw.simd_eq(-HALF_TURN).select(splat(simd, HALF_TURN), yaw);
        self.yaw.put(at, aims.select(yaw, before));
    }
}

/// Wraps and rounds one yaw, as the kernel does a vector of them.
pub(crate) fn stored_yaw(yaw: f64) -> f32 {
    match store(f64::from(HALF_TURN).if_less(yaw.abs(), trig::wrap(yaw), yaw)) {
        yaw if yaw == -HALF_TURN => HALF_TURN,
        yaw => yaw,
    }
}
