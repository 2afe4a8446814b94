//! What the kernels derive from an observer's sight.

use tickproof_math::view::{cone_threshold, edges, is_round};
use tickproof_spec::Layers;
use tickproof_spec::detection::{Area, Sight};
use tickproof_spec::limits::{MAX_MAGNITUDE, MIN_MAGNITUDE};

use super::shortcuts::Shortcuts;
use crate::lanes::ROUNDING;

/// How far an f32 squared length, or squared cosine, can be off: relatively, and by underflow.
pub(super) const SQUARE_ERROR: f32 = 32.0 * ROUNDING;
pub(super) const SQUARE_UNDERFLOW: f32 = MIN_MAGNITUDE * MIN_MAGNITUDE;

/// A view ball is taken as this much larger, for the errors in finding its centre.
pub(super) const BALL_SLACK: f32 = 1.0 + 1.0 / 32.0;

/// How far up and down a planar observer reaches: more than the world is high.
pub(super) const ANY_HEIGHT: f32 = 4.0 * MAX_MAGNITUDE;

/// A sight as the f32 filters need it, in one cache line.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(64))]
pub(super) struct Optics {
    /// Nothing further from the eye than this is in the area.
    pub(super) reach: f32,
    pub(super) reach_squared: f32,
    /// The radius of the area's own shape.
    pub(super) range: f32,
    /// A squared distance under this is surely within `range`.
    pub(super) surely_in_range: f32,
    pub(super) lose_range: f32,
    /// It holds all that is in view, and is the view if that is a round cone.
    pub(super) cone: Cone,
    /// The lenience of the cone to scan, which a pass widens when targets outside its own matter.
    pub(super) scanned: f32,
    pub(super) close_radius: f32,
    /// A squared distance up to this may be within the close radius.
    pub(super) maybe_close: f32,
    pub(super) looks_for: Layers,
    pub(super) blocked_by: Layers,
    /// In seconds, or negative for none.
    pub(super) memory: f32,
    /// The bits of a height that count: all, or none for a planar observer.
    pub(super) height_bits: u32,
    pub(super) watching: bool,
    pub(super) shortcuts: Shortcuts,
}

const _: () = assert!(size_of::<Optics>() == 64);

/// A ball that holds all that an observer can see.
#[derive(Clone, Copy, Debug)]
pub(super) struct ViewBall {
    /// How far ahead of the eye its centre is.
    pub(super) ahead: f32,
    pub(super) radius: f32,
}

impl Optics {
    /// `margin` is the targets' largest radius.
    pub(super) fn new(sight: &Sight, margin: f32) -> Self {
        let range = match &sight.area {
            Area::Sphere { range } => *range,
            Area::Box { half_extents } => half_extents.length(),
            Area::Custom(shape) => shape.reach(),
        };
        let (reach, reach_squared) =
            padded(range.max(sight.lose_range) + sight.offset.length() + margin);
        let cone = Cone::around(sight, margin);
        Self {
            reach,
            reach_squared,
            range,
            surely_in_range: surely_within(range),
            lose_range: sight.lose_range,
            cone,
            scanned: cone.lenience,
            close_radius: sight.close_radius,
            maybe_close: sight.close_radius * sight.close_radius * (1.0 + SQUARE_ERROR),
            looks_for: sight.looks_for,
            blocked_by: sight.blocked_by,
            memory: sight.memory.unwrap_or(-1.0),
            height_bits: if sight.planar { 0 } else { u32::MAX },
            watching: sight.watching,
            shortcuts: Shortcuts::of_sight(sight, margin),
        }
    }

    #[inline(always)]
    pub(super) fn is_planar(&self) -> bool {
        self.height_bits == 0
    }

    /// A target that is deeper than this in the reach and in the cone is beyond doubt.
    #[inline(always)]
    pub(super) fn shallow(&self) -> f32 {
        let past_the_range = (self.reach_squared - self.surely_in_range).max(0.0);
        self.reach_squared * (2.5 * SQUARE_ERROR) + past_the_range + 4.0 * SQUARE_UNDERFLOW
    }

    /// Drops a sphere's lose range, for a pass in which it holds nobody.
    #[inline(always)]
    pub(super) fn let_go(&mut self) {
        (self.reach, self.reach_squared) = padded(self.range);
        self.shortcuts = self.shortcuts.and(Shortcuts::NO_HOLDING);
    }

    /// A narrow cone's ball passes through its eye and its rim, and a wide one's is about its rim.
    pub(super) fn view_ball(&self) -> ViewBall {
        let square = self.cone.ball_square;
        let (ahead, radius) = match square.sqrt() {
            cos if square >= 0.5 => (0.5 / cos, 0.5 / cos),
            cos => (cos, (1.0 - square).sqrt()),
        };
        let ahead = ahead * self.reach;
        match (radius * self.reach).max(ahead + self.close_radius) {
            radius if radius < self.reach => ViewBall { ahead, radius },
            _ => ViewBall { ahead: 0.0, radius: self.reach },
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Cone {
    /// [`SQUARE_ERROR`] less `cos × |cos|` of the half angle. That compares with squared lengths,
    /// and so spares a root.
    pub(super) lenience: f32,
    /// `cos²` for the view ball, or 0 from a right angle on.
    ball_square: f32,
}

impl Cone {
    /// Holds every direction, beyond any doubt.
    pub(super) const ALL_ROUND: Self = Self { lenience: 2.0, ball_square: 0.0 };

    /// A round cone that holds a sight's view, and every sphere of radius `margin` that reaches it.
    fn around(sight: &Sight, margin: f32) -> Self {
        if margin > 0.0 {
            return Self::ALL_ROUND;
        } else if is_round(sight) {
            return Self::new(sight.fov);
        }
        // Its corners are furthest from forward, or else its sides if those are behind.
        let [(_, side), (_, up), (_, down)] = edges(sight);
        let cos = side.min(side * up.min(down));
        let half = tickproof_math::trig::atan2((1.0 - cos * cos).max(0.0).sqrt(), cos);
        Self::new((2.0 * half.to_degrees() as f32 + 0.01).min(360.0))
    }

    fn new(fov: f32) -> Self {
        if fov == 360.0 {
            return Self::ALL_ROUND;
        }
        let cos = cone_threshold(fov);
        let square = (cos * cos.abs()) as f32;
        Self { lenience: SQUARE_ERROR - square, ball_square: square.max(0.0) }
    }
}

/// A reach and its square, each rounded well up.
#[inline(always)]
fn padded(reach: f32) -> (f32, f32) {
    let reach = reach * (1.0 + 16.0 * ROUNDING) + MIN_MAGNITUDE;
    (reach, reach * reach * (1.0 + SQUARE_ERROR))
}

#[inline(always)]
fn surely_within(radius: f32) -> f32 {
    radius * radius * (1.0 - SQUARE_ERROR) - SQUARE_UNDERFLOW
}
