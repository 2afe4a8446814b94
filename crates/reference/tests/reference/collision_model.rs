//! `corrected` collision, with every feature, against a model that inches a body along.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use tickproof_reference::Rules;
use tickproof_reference::collision::*;

use crate::support::{advance, level, seeded};

const SIDES: [Side; 4] = [Side::Left, Side::Right, Side::Top, Side::Bottom];
const COLUMNS: i32 = 6;
const ROWS: i32 = 5;

/// Tiles are 2 px, and the model moves in quarter pixels.
const TILE: i32 = 8;

fn fixed(quarters: i32) -> Fixed {
    Fixed::from_raw(quarters * 64)
}

#[derive(Clone, Copy, Debug)]
struct Rect {
    corner: [i32; 2],
    size: [i32; 2],
}

impl Rect {
    fn cells(self) -> BTreeSet<[i32; 2]> {
        let lines = |axis: usize| {
            let points = self.corner[axis]..self.corner[axis] + self.size[axis];
            points.map(|at| at.div_euclid(TILE)).collect::<BTreeSet<_>>()
        };
        let rows = lines(1);
        lines(0).into_iter().flat_map(|column| rows.iter().map(move |&row| [column, row])).collect()
    }

    /// The tiles that this overlaps, that `before` does not, and that `stops` holds for.
    fn enters(self, before: Self, map: &TileMap, stops: impl Fn(Tile) -> bool) -> Vec<[i32; 2]> {
        let tile = |[column, row]: [i32; 2]| {
            let beyond = [column < 0, column >= COLUMNS, row < 0, row >= ROWS];
            let walled = SIDES.iter().zip(beyond).any(|(&side, is)| is && map.has_solid_edge(side));
            let outside = if walled { Tile::Solid } else { Tile::Empty };
            map.get(column as u32, row as u32).unwrap_or(outside)
        };
        self.cells().difference(&before.cells()).copied().filter(|&at| stops(tile(at))).collect()
    }

    /// Moves along one axis, and gives the tiles that stopped it.
    fn inch(&mut self, map: &TileMap, axis: usize, by: i32, lands: bool) -> Vec<[i32; 2]> {
        for _ in 0..by.abs() {
            let mut next = *self;
            next.corner[axis] += by.signum();
            let stops = |tile| tile == Tile::Solid || (lands && tile == Tile::OneWay);
            let struck = next.enters(*self, map, stops);
            if !struck.is_empty() {
                return struck;
            }
            *self = next;
        }
        Vec::new()
    }
}

fn tile() -> impl Strategy<Value = Tile> {
    prop_oneof![8 => Just(Tile::Empty), 2 => Just(Tile::Solid), 1 => Just(Tile::OneWay)]
}

fn tile_map() -> impl Strategy<Value = TileMap> {
    let edges = prop::sample::subsequence(&SIDES, 0..=4);
    (vec(tile(), (COLUMNS * ROWS) as usize), edges).prop_map(|(tiles, edges)| {
        let row = |row: &[Tile]| row.iter().map(|tile| tile.to_char()).collect::<String>();
        let rows: Vec<_> = tiles.chunks(COLUMNS as usize).map(row).collect();
        edges.into_iter().fold(TileMap::from_rows(2, &rows).unwrap(), TileMap::with_solid_edge)
    })
}

/// Widths are even, so that half a change of width is whole.
fn size() -> impl Strategy<Value = [i32; 2]> {
    [(1..12).prop_map(|half| half * 2).boxed(), (1..24).boxed()]
}

fn resize() -> impl Strategy<Value = Resize> {
    let to = size().prop_map(|[w, h]| Resize::To { width: fixed(w), height: fixed(h) });
    prop_oneof![Just(Resize::Grow), Just(Resize::Shrink), to]
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn histories_match_the_model(
        mut map in tile_map(),
        corner in [-30..70, -30..60],
        size in size(),
        steps in vec(
            (
                prop::option::weighted(0.2, (0..COLUMNS as u32, 0..ROWS as u32, tile())),
                prop::option::weighted(0.4, resize()),
                prop_oneof![[-3..=3, -3..=3], [-40..=40, -40..=40]],
                prop::bool::weighted(0.2),
            ),
            12,
        ),
    ) {
        let mut model = Rect { corner, size };
        let ([x, y], [width, height]) = (corner.map(fixed), size.map(fixed));
        let body = Body::new(x, y).with_size(Size::Custom { width, height });
        let world = &mut level(Rules::Corrected, map.clone(), body);

        for (edit, resize, [dx, dy], drop) in steps {
            if let Some((column, row, tile)) = edit {
                map.set(column, row, tile)?;
                world.set_tile(column, row, tile)?;
            }
            if let Some(resize) = resize {
                let ([x, y], [w, h]) = (model.corner, model.size);
                let size = match resize {
                    Resize::Grow => [w, h.max(2 * TILE)],
                    Resize::Shrink => [w, h.min(TILE)],
                    Resize::To { width, height } => [width, height].map(|side| side.raw() / 64),
                };
                let resized = Rect { corner: [x + w / 2 - size[0] / 2, y + h - size[1]], size };
                let fits = resized.enters(model, &map, |tile| tile == Tile::Solid).is_empty();
                prop_assert_eq!(world.resize(1, resize)?, fits);
                model = if fits { resized } else { model };
            }

            let mut struck: [Vec<[i32; 2]>; 4] = Default::default();
            struck[usize::from(dx > 0)] = model.inch(&map, 0, dx, false);
            struck[2 + usize::from(dy > 0)] = model.inch(&map, 1, dy, dy > 0 && !drop);

            let body = advance(world, Move::new(fixed(dx), fixed(dy)).with_drop(drop));
            prop_assert_eq!([body.x, body.y], model.corner.map(fixed));
            prop_assert_eq!([body.width, body.height], model.size.map(fixed));
            let flags = struck.each_ref().map(|tiles| !tiles.is_empty());
            prop_assert_eq!([body.left, body.right, body.ceiling, body.floor], flags);

            let strikes: Vec<_> = (SIDES.into_iter().zip(struck))
                .flat_map(|(side, tiles)| tiles.into_iter().map(move |at| (side, at)))
                .map(|(side, [column, row])| Strike::new(1, side, column as u32, row as u32))
                .filter(|strike| map.get(strike.column, strike.row).is_some())
                .collect();
            prop_assert_eq!(world.strikes(), strikes);
        }
    }
}
