use super::{Fixed, needs_corrected};
use crate::limits::{MAX_BODY_COORDINATE, MAX_BODY_SPAN};
use crate::{Error, Id, Rules};

/// A box as it enters a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Body {
    /// Its left edge.
    pub x: Fixed,
    /// Its top edge.
    pub y: Fixed,
    /// How large it is.
    pub size: Size,
}

impl Body {
    /// A small body with this top-left corner.
    pub fn new(x: Fixed, y: Fixed) -> Self {
        Self { x, y, size: Size::Small }
    }

    builders!(with_size => size: Size);

    /// The body, if these rules can run it.
    pub fn validated(self, rules: Rules) -> Result<Self, Error> {
        self.x.within("x", MAX_BODY_COORDINATE)?;
        self.y.within("y", MAX_BODY_COORDINATE)?;
        if let Size::Custom { width, height } = self.size {
            check_size(rules, width, height)?;
        }
        Ok(self)
    }
}

/// How large a body is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    /// One tile wide and one tall.
    Small,
    /// One tile wide and two tall.
    Big,
    /// Any size. Needs the `corrected` rules.
    Custom {
        /// Above 0, at most 65,536 px.
        width: Fixed,
        /// Above 0, at most 65,536 px.
        height: Fixed,
    },
}

impl Size {
    /// The width and height on a map with tiles of `tile_size` pixels.
    pub fn on_tiles_of(self, tile_size: u32) -> (Fixed, Fixed) {
        let tiles = |count: f64| Fixed::from_px(count * f64::from(tile_size));
        match self {
            Self::Small => (tiles(1.0), tiles(1.0)),
            Self::Big => (tiles(1.0), tiles(2.0)),
            Self::Custom { width, height } => (width, height),
        }
    }
}

/// A change of size that keeps the middle of the feet in place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resize {
    /// To two tiles tall, if it is shorter.
    Grow,
    /// To one tile tall, if it is taller.
    Shrink,
    /// To any size. Needs the `corrected` rules.
    To {
        /// Above 0, at most 65,536 px.
        width: Fixed,
        /// Above 0, at most 65,536 px.
        height: Fixed,
    },
}

impl Resize {
    /// The change, if these rules can make it.
    pub fn validated(self, rules: Rules) -> Result<Self, Error> {
        if let Self::To { width, height } = self {
            check_size(rules, width, height)?;
        }
        Ok(self)
    }
}

fn check_size(rules: Rules, width: Fixed, height: Fixed) -> Result<(), Error> {
    for (field, side) in [("width", width), ("height", height)] {
        needs_corrected(rules, field)?;
        if side.within(field, MAX_BODY_SPAN)? <= Fixed::ZERO {
            return Err(Error::invalid(field, format!("must be above 0, but is {side}")));
        }
    }
    Ok(())
}

/// How far a body tries to go in one step: along X first, then along Y.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Move {
    /// To the right.
    pub dx: Fixed,
    /// Downward.
    pub dy: Fixed,
    /// Falls through one-way tiles in this step. Needs the `corrected` rules.
    pub drop: bool,
}

impl Move {
    /// A move that lands on one-way tiles.
    #[inline]
    pub fn new(dx: Fixed, dy: Fixed) -> Self {
        Self { dx, dy, drop: false }
    }

    builders!(with_drop => drop: bool);

    /// The move, if these rules can make it.
    #[inline]
    pub fn validated(self, rules: Rules) -> Result<Self, Error> {
        self.dx.within("dx", MAX_BODY_SPAN)?;
        self.dy.within("dy", MAX_BODY_SPAN)?;
        if self.drop {
            needs_corrected(rules, "drop")?;
        }
        Ok(self)
    }
}

/// Where a body is, and what stopped it in the last step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BodyState {
    /// Its left edge.
    pub x: Fixed,
    /// Its top edge.
    pub y: Fixed,
    /// Its width.
    pub width: Fixed,
    /// Its height.
    pub height: Fixed,
    /// Stopped on its left.
    pub left: bool,
    /// Stopped on its right.
    pub right: bool,
    /// Stopped below.
    pub floor: bool,
    /// Stopped above.
    pub ceiling: bool,
}

/// A side of a body or of a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Side {
    /// Toward lower x.
    Left,
    /// Toward higher x.
    Right,
    /// Toward lower y.
    Top,
    /// Toward higher y.
    Bottom,
}

/// A tile of the map that cut a body's move short.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Strike {
    /// The body.
    pub id: Id,
    /// The side of the body that met the tile: `Top` for a block bumped from below.
    pub side: Side,
    /// The tile's column.
    pub column: u32,
    /// The tile's row.
    pub row: u32,
}

impl Strike {
    #[doc(hidden)]
    pub fn new(id: Id, side: Side, column: u32, row: u32) -> Self {
        Self { id, side, column, row }
    }
}
