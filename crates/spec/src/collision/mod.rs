//! Tile maps and the bodies that move on them. Pixels, y down.

mod body;
mod fixed;
mod map;

pub use body::{Body, BodyState, Move, Resize, Side, Size, Strike};
pub use fixed::Fixed;
pub use map::{Tile, TileMap};

use crate::{Error, Rules};

/// Refuses, under `classic` rules, something that the original platformer did not have.
#[doc(hidden)]
pub fn needs_corrected(rules: Rules, field: &'static str) -> Result<(), Error> {
    match rules {
        Rules::Corrected => Ok(()),
        Rules::Classic => Err(Error::invalid(field, "needs the `corrected` rules")),
    }
}
