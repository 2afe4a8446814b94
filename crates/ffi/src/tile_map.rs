//! Tile maps, and the units of collision.

use tickproof_fast::collision::{Fixed, Side, Tile, TileMap};

use crate::description::{self, Description, size_through};
use crate::pointer::input;
use crate::*;

/// A coordinate or a length in 1/256 of a pixel.
pub type TkpFixed = i32;
/// One pixel.
pub const TKP_PIXEL: TkpFixed = 256;

/// The nearest value to so many pixels, halves away from zero. NaN, or a number too large to hold,
/// gives a value that every function refuses.
#[unsafe(no_mangle)]
pub extern "C" fn tkp_fixed_from_pixels(pixels: f64) -> TkpFixed {
    Fixed::from_px(pixels).raw()
}

/// A `TKP_TILE_` constant.
pub type TkpTile = u8;
/// Nothing.
pub const TKP_TILE_EMPTY: TkpTile = 0;
/// Stops a body from every side.
pub const TKP_TILE_SOLID: TkpTile = 1;
/// Stops only a body that comes down on it and is not dropping through. Needs the corrected rules.
pub const TKP_TILE_ONE_WAY: TkpTile = 2;

pub(crate) fn tile_in(tile: TkpTile) -> Outcome<Tile> {
    match tile {
        TKP_TILE_EMPTY => Ok(Tile::Empty),
        TKP_TILE_SOLID => Ok(Tile::Solid),
        TKP_TILE_ONE_WAY => Ok(Tile::OneWay),
        other => Err(Failure::not_among("tile", "TKP_TILE_", other.into())),
    }
}

/// `TKP_SIDE_` bits: sides of a body or of a map.
pub type TkpSides = u32;
/// Toward lower x.
pub const TKP_SIDE_LEFT: TkpSides = 1;
/// Toward higher x.
pub const TKP_SIDE_RIGHT: TkpSides = 2;
/// Toward lower y: a body's head.
pub const TKP_SIDE_TOP: TkpSides = 4;
/// Toward higher y: a body's feet.
pub const TKP_SIDE_BOTTOM: TkpSides = 8;

pub(crate) fn side_out(side: Side) -> TkpSides {
    match side {
        Side::Left => TKP_SIDE_LEFT,
        Side::Right => TKP_SIDE_RIGHT,
        Side::Top => TKP_SIDE_TOP,
        Side::Bottom => TKP_SIDE_BOTTOM,
    }
}

/// A grid of square tiles whose top-left corner is the origin. Start it with `tkp_tile_map_init`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct TkpTileMap {
    /// Set by `tkp_tile_map_init`.
    pub size: usize,
    /// The side of a tile in pixels: an even number, 2 to 256. Default: 32.
    pub tile_size: u32,
    /// How many tiles wide the map is.
    pub columns: u32,
    /// How many tiles high the map is.
    pub rows: u32,
    /// The sides beyond which everything is solid. Needs the corrected rules. Default: none.
    pub solid_edges: TkpSides,
    /// `columns * rows` tiles, row by row from the top.
    pub tiles: *const TkpTile,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and a raw pointer.
unsafe impl Description for TkpTileMap {
    const FIRST_SIZE: usize = size_through!(tiles: *const TkpTile);

    fn defaults() -> Self {
        let tiles = std::ptr::null();
        Self { size: size_of::<Self>(), tile_size: 32, columns: 0, rows: 0, solid_edges: 0, tiles }
    }
}

/// Fills in the defaults. `size` is `sizeof(TkpTileMap)`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tkp_tile_map_init(out: *mut TkpTileMap, size: usize) -> TkpStatus {
    // SAFETY: the caller keeps the pointer rules.
    unsafe { description::init(out, size) }
}

impl TkpTileMap {
    pub(crate) unsafe fn load(given: *const Self) -> Outcome<TileMap> {
        // SAFETY: the caller keeps the pointer rules.
        let given = unsafe { description::load("map", given) }?;
        let (columns, rows) = (given.columns as usize, given.rows as usize);
        let mut map = TileMap::new(given.tile_size, columns, rows)?;
        // SAFETY: the pointer rules cover the pointers in a struct too.
        let tiles = unsafe { input("tiles", given.tiles, columns * rows) }?;
        for (at, &tile) in tiles.iter().enumerate().filter(|&(_, &tile)| tile != TKP_TILE_EMPTY) {
            let tile = tile_in(tile).map_err(|failure| failure.at("tiles", at))?;
            map.set((at % columns) as u32, (at / columns) as u32, tile)?;
        }

        let mut edges = given.solid_edges;
        for side in [Side::Left, Side::Right, Side::Top, Side::Bottom] {
            if edges & side_out(side) != 0 {
                (map, edges) = (map.with_solid_edge(side), edges & !side_out(side));
            }
        }
        if edges != 0 {
            let problem =
                format_args!("must hold only TKP_SIDE_ bits, but is {}", given.solid_edges);
            return Err(Failure::of(TKP_ERROR_VALUE, "solid_edges", problem));
        }
        Ok(map)
    }
}
