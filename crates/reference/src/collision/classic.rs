//! The original platformer's collision: probe the tiles at the destination, and snap.
//!
//! Its defects are kept. Nothing between the start and the destination is looked at, and the
//! snap measures a distance without its sign, so a body that overlaps a tile is pushed deeper.

use tickproof_spec::collision::{Move, Side, Tile, TileMap};

use super::{PIXEL, Rect, clamp_to_world, raw, tile_size};

pub(super) fn advance(map: &TileMap, body: &mut Rect, motion: Move) {
    let t = tile_size(map);
    // Clamping repeats the edge rows and columns for ever outside the map.
    let column = |x: i64| x.div_euclid(t).clamp(0, i64::from(map.columns()) - 1);
    let row = |y: i64| y.div_euclid(t).clamp(0, i64::from(map.rows()) - 1);
    let solid = |column: i64, row: i64| map.get(column as u32, row as u32) == Some(Tile::Solid);
    let gap = |from: i64, to: i64| (t - (from - to).abs()).abs();
    let (x, y, height) = (body.x, body.y, body.height);

    let mut dx = raw(motion.dx);
    if dx != 0 {
        // The middle row stops a big body slipping past a block at waist height.
        let rows = [row(y), row(y + height / 2 - PIXEL), row(y + height - PIXEL)];
        let (left, right) = (column(x + dx), column(x + dx + t - PIXEL));
        if rows.iter().any(|&row| solid(right, row)) {
            dx = gap(x, right * t);
            body.stopped[Side::Right as usize] = true;
        } else if rows.iter().any(|&row| solid(left, row)) {
            dx = -gap(x, left * t);
            body.stopped[Side::Left as usize] = true;
        }
        body.x = clamp_to_world(x + dx);
    }

    let mut dy = raw(motion.dy);
    let columns = [column(body.x), column(body.x + t - PIXEL)];
    let (above, below) = (row(y + dy), row(y + dy + height - PIXEL));
    if columns.iter().any(|&column| solid(column, above)) {
        dy = -gap(y, above * t);
        body.stopped[Side::Top as usize] = true;
    }
    if columns.iter().any(|&column| solid(column, below)) {
        dy = gap(y + height - t, below * t);
        body.stopped[Side::Bottom as usize] = true;
    }
    body.y = clamp_to_world(y + dy);
}
