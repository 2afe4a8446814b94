//! The walls near one bundle, as seen from its eye, and their test against its rays.

use fearless_simd::f32x4;
use glam::{Vec3, Vec3A, Vec3Swizzles, vec2};

use super::plan::{FIELDS, GROUP, PlanView, WHOLE_RING};
use crate::lanes::*;
use crate::obstacles::Rays;
use crate::tree::Bounds;

/// How far off a test can be, for each square metre of the largest coordinate in it.
const ERROR: f32 = 64.0 * ROUNDING;

/// With more groups than this near a bundle, the tree is the quicker.
const MOST_GROUPS: usize = 96;

/// Holds them all, and is a power of two so that a mask can stand for a bounds check.
const MASKED: usize = (MOST_GROUPS * GROUP * FIELDS).next_power_of_two();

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
    /// For each vector of walls, a vector each of: the x and y of `a` and of `b`, which are the
    /// walls' ends less the eye, and `a × b` plus the error. Where that product would be negative,
    /// both ends are negated, which to the test is the same as swapping them.
    numbers: [f32; MASKED + BLOCK * FIELDS],
    /// Where each wall that must be tested is in those.
    walls: [u32; MOST_GROUPS * GROUP + BLOCK],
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

    /// Takes the walls of some whole vectors of groups that rays from `eye` may cross.
    /// It fails, and holds none, if they are too many or the eye is too nearly on one to tell its side.
    #[inline(always)]
    pub(in crate::obstacles) fn take<S: Simd>(
        &mut self,
        simd: S,
        plan: PlanView,
        groups: &[u32],
        eye: Vec3,
        error: f32,
    ) -> bool {
        (self.eye, self.error, self.len) = (eye, error, 0);
        if groups.len() > MOST_GROUPS {
            return false;
        }
        let (mut len, mut least_area) = (0, S::u32s::splat(simd, u32::MAX));
        let (mut place, width) = (0, width::<S>());
        let rooms = self.numbers.chunks_exact_mut(width * FIELDS);
        for (some, room) in groups.chunks_exact(width / GROUP).zip(rooms) {
            let groups = std::array::from_fn(|number| plan.group(some[number % some.len()]));
            let (ax, ay) = (field(simd, groups, 0) - eye.x, field(simd, groups, 1) - eye.y);
            let (bx, by) = (field(simd, groups, 2) - eye.x, field(simd, groups, 3) - eye.y);
            let area = ax.mul_sub(by, ay * bx);
            let behind = field(simd, groups, 4);
            // An eye that is in front of one of a ring's walls is outside it.
            let may_be_inside =
                behind.simd_eq(WHOLE_RING) & greatest_of_fours(simd, area).simd_le(error);
            let keep = Keep::new(simd, (area + behind).simd_ge(-error) | may_be_inside);
            least_area = least_area.min(area.abs().to_bits());
            let sign = area.to_bits() & 1 << 31;
            for (number, end) in [ax, ay, bx, by].into_iter().enumerate() {
                put(S::f32s::from_bits(end.to_bits() ^ sign), room, number * width);
            }
            put(area.abs() + error, room, 4 * width);
            put(keep.numbers() + place, &mut self.walls, len);
            len += keep.count();
            place += (width * FIELDS) as u32;
        }
        self.len = len;
        let fails = least_area.simd_le(error.to_bits()).any_true() && self.is_on_a_wall(width);
        self.len = if fails { 0 } else { len };
        !fails
    }

    /// On a wall's line but beyond its ends, the eye's side makes no difference.
    #[cold]
    #[inline(never)]
    fn is_on_a_wall(&self, width: usize) -> bool {
        self.walls[..self.len].iter().any(|&wall| {
            let number = |field: usize| self.numbers[wall as usize + field * width];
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
            let numbers = &self.numbers[wall as usize % MASKED..][..BLOCK * FIELDS];
            let number = |field: usize| numbers[field * width::<S>()];
            let (ax, ay) = (splat(simd, number(0)), splat(simd, number(1)));
            let (bx, by) = (splat(simd, number(2)), splat(simd, number(3)));
            let area = splat(simd, number(4));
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

/// One field of as many groups as fill a vector. The others are never read.
#[inline(always)]
fn field<S: Simd>(simd: S, [a, b, c, d]: [&[f32]; BLOCK / GROUP], number: usize) -> S::f32s {
    let at = number * GROUP;
    let low = load::<S, f32x4<S>>(simd, a, at).combine(load::<S, f32x4<S>>(simd, b, at));
    let high = load::<S, f32x4<S>>(simd, c, at).combine(load::<S, f32x4<S>>(simd, d, at));
    floats(simd, low.combine(high).as_slice(), 0)
}

/// In each lane, the greatest of its group.
#[inline(always)]
fn greatest_of_fours<S: Simd>(simd: S, mut numbers: S::f32s) -> S::f32s {
    for partner in [1, 2] {
        let bytes = S::u8s::from_fn(
            simd,
            #[inline(always)]
            |byte| ((byte % 16) ^ (4 * partner)) as u8,
        );
        numbers = numbers.max(numbers.swizzle_dyn_within_blocks(bytes));
    }
    numbers
}
