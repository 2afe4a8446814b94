//! The walls near one bundle, as seen from its eye, and their test against its rays.

use fearless_simd::{f32x4, f32x8, u32x8};
use glam::{Vec3, Vec3A, Vec3Swizzles, vec2};

use super::plan::{FIELDS, GROUP, PlanView};
use crate::lanes::*;
use crate::obstacles::Rays;
use crate::tree::Bounds;

/// How far off a test can be, for each square metre of the largest coordinate in it.
const ERROR: f32 = 64.0 * ROUNDING;

/// Groups are read two at a time.
const PAIR: usize = 2 * GROUP;

/// With more pairs of groups than this near a bundle, the tree is the quicker.
const MOST_PAIRS: usize = 48;

/// Holds them all, and is a power of two so that a mask can stand for a bounds check.
const MASKED: usize = (MOST_PAIRS * PAIR * FIELDS).next_power_of_two();

/// The most vectors of rays that are held against a wall together.
const VECTORS: usize = 4;

/// The most rays that [`Near::test`] takes.
#[inline(always)]
pub(in crate::obstacles) const fn rays_together<S: Simd>() -> usize {
    VECTORS * width::<S>()
}

#[derive(Debug)]
#[repr(C, align(64))]
pub(in crate::obstacles) struct Near {
    /// For each pair of groups, a vector each of: the x and y of `a` and of `b`, which are the
    /// walls' ends less the eye, and `a × b` plus the error. Where that product would be negative,
    /// both ends are negated, which to the test is the same as swapping them.
    numbers: [f32; MASKED + PAIR * FIELDS],
    /// Where each wall that must be tested is in those.
    walls: [u32; (MOST_PAIRS + 1) * PAIR],
    len: usize,
    eye: Vec3,
    error: f32,
}

impl Default for Near {
    fn default() -> Self {
        Self { numbers: [0.0; _], walls: [0; _], len: 0, eye: Vec3::ZERO, error: 0.0 }
    }
}

impl Near {
    /// How far off the tests of a plan's walls can be, for rays from `eye` within some bounds.
    #[inline(always)]
    pub(in crate::obstacles) fn error(plan: PlanView, eye: Vec3, bounds: Bounds) -> f32 {
        let furthest = (bounds.max - Vec3A::from(eye)).max(Vec3A::from(eye) - bounds.min);
        let size = furthest.xy().max_element() + plan.longest();
        ERROR * size * size + TINY
    }

    /// Takes the walls of some pairs of groups that rays from `eye` may cross.
    /// It fails, and holds none, if they are too many or the eye is too nearly on one to tell its side.
    #[inline(always)]
    pub(in crate::obstacles) fn take<S: Simd>(
        &mut self,
        simd: S,
        plan: PlanView,
        pairs: &[[u32; 2]],
        eye: Vec3,
        error: f32,
    ) -> bool {
        (self.eye, self.error, self.len) = (eye, error, 0);
        if pairs.len() > MOST_PAIRS {
            return false;
        }
        let (mut len, mut least_area) = (0, u32x8::splat(simd, u32::MAX));
        let mut places = u32x8::from_slice(simd, &[0, 1, 2, 3, 4, 5, 6, 7]);
        let rooms = self.numbers.as_chunks_mut::<{ PAIR * FIELDS }>().0;
        for (&[first, second], room) in pairs.iter().zip(rooms) {
            let groups = [plan.group(first), plan.group(second)];
            let (ax, ay) = (field(simd, groups, 0) - eye.x, field(simd, groups, 1) - eye.y);
            let (bx, by) = (field(simd, groups, 2) - eye.x, field(simd, groups, 3) - eye.y);
            let area = ax.mul_sub(by, ay * bx);
            let keep = (area + field(simd, groups, 4)).simd_ge(-error);
            least_area = least_area.min(area.abs().to_bits());
            let sign = area.to_bits() & 1 << 31;
            for (number, end) in [ax, ay, bx, by].into_iter().enumerate() {
                put(f32x8::from_bits(end.to_bits() ^ sign), room, number * PAIR);
            }
            put(area.abs() + error, room, 4 * PAIR);
            put(places.compress(keep), &mut self.walls, len);
            len += keep.to_bitmask().count_ones() as usize;
            places += (PAIR * FIELDS) as u32;
        }
        self.len = len;
        let fails = least_area.simd_le(error.to_bits()).any_true() && self.is_on_a_wall();
        self.len = if fails { 0 } else { len };
        !fails
    }

    /// On a wall's line but beyond its ends, the eye's side makes no difference.
    #[cold]
    #[inline(never)]
    fn is_on_a_wall(&self) -> bool {
        self.walls[..self.len].iter().any(|&wall| {
            let number = |field: usize| self.numbers[wall as usize + field * PAIR];
            let (a, b) = (vec2(number(0), number(1)), vec2(number(2), number(3)));
            a.perp_dot(b).abs().max(a.dot(b)) <= self.error
        })
    }

    /// Which of the first [`rays_together`] of some rays the walls block. Bits past the last mean nothing.
    #[inline(always)]
    pub(in crate::obstacles) fn test<S: Simd>(
        &self,
        simd: S,
        rays: &Rays,
        first: usize,
        count: usize,
    ) -> Filtered {
        // Spelled out, so that each loop is unrolled.
        match count.div_ceil(width::<S>()) {
            0 | 1 => self.test_vectors::<S, 1>(simd, rays, first),
            2 => self.test_vectors::<S, 2>(simd, rays, first),
            3 => self.test_vectors::<S, 3>(simd, rays, first),
            _ => self.test_vectors::<S, VECTORS>(simd, rays, first),
        }
    }

    /// A wall blocks a ray `d` if `a × d`, `d × b` and their sum less `a × b` are all positive.
    /// Each has the error added, so that only positive numbers need ordering, which their bits do
    /// as integers and on more of the CPU's units.
    #[inline(always)]
    fn test_vectors<S: Simd, const N: usize>(
        &self,
        simd: S,
        rays: &Rays,
        first: usize,
    ) -> Filtered {
        let padding = splat(simd, self.error);
        let mut directions = [(padding, padding); N];
        let [xs, ys] = [&rays.ends[0], &rays.ends[1]];
        let (xs, ys) = (&xs[first..first + N * width::<S>()], &ys[first..first + N * width::<S>()]);
        for (vector, direction) in directions.iter_mut().enumerate() {
            let at = vector * width::<S>();
            *direction = (floats(simd, xs, at) - self.eye.x, floats(simd, ys, at) - self.eye.y);
        }
        let mut deepest = [S::i32s::splat(simd, -1); N];
        for &wall in &self.walls[..self.len] {
            let numbers = &self.numbers[wall as usize % MASKED..][..PAIR * FIELDS];
            let (ax, ay) = (splat(simd, numbers[0]), splat(simd, numbers[PAIR]));
            let (bx, by) = (splat(simd, numbers[2 * PAIR]), splat(simd, numbers[3 * PAIR]));
            let area = splat(simd, numbers[4 * PAIR]);
            for vector in 0..N {
                let (x, y) = directions[vector];
                let right = ax.mul_sub(y, ay.mul_sub(x, padding));
                let left = x.mul_sub(by, y.mul_sub(bx, padding));
                let beyond = (right + left - area).bitcast::<S::i32s>();
                let depth = right.bitcast::<S::i32s>().min(left.bitcast::<S::i32s>()).min(beyond);
                deepest[vector] = deepest[vector].max(depth);
            }
        }
        let (mut all, surely) =
            (Filtered { sure: 0, maybe: 0 }, (2.0 * self.error).to_bits() as i32);
        for (vector, deepest) in deepest.iter().enumerate() {
            all.sure |= deepest.simd_gt(surely).to_bitmask() << (vector * width::<S>());
            all.maybe |= deepest.simd_ge(0).to_bitmask() << (vector * width::<S>());
        }
        all
    }
}

/// One field of two groups.
#[inline(always)]
fn field<S: Simd>(simd: S, [first, second]: [&[f32]; 2], number: usize) -> f32x8<S> {
    let low: f32x4<S> = load(simd, first, number * GROUP);
    low.combine(load::<S, f32x4<S>>(simd, second, number * GROUP))
}
