//! What `corrected` collision promises, at full resolution and at any speed.

use proptest::collection::vec;
use proptest::prelude::*;
use tickproof_reference::Rules;
use tickproof_reference::collision::*;

use crate::support::{advance, level, map, px, seeded};

const TILE: i32 = 32 * 256;
const SPAN: i32 = 65_536 * 256;

/// Eight rows of eight tiles. The tile in column 3 and row 4, where bodies start, is empty.
fn rows() -> impl Strategy<Value = Vec<String>> {
    vec(prop::bool::weighted(0.25), 64).prop_map(|mut solid| {
        solid[4 * 8 + 3] = false;
        let row = |row: &[bool]| row.iter().map(|&solid| if solid { '#' } else { '.' }).collect();
        solid.chunks(8).map(row).collect()
    })
}

fn start(rows: &[String], column: f64) -> Collision {
    let body = Body::new(px(column * 32.0), px(128.0));
    level(Rules::Corrected, TileMap::from_rows(32, rows).unwrap(), body)
}

fn moves() -> impl Strategy<Value = Vec<(Option<Resize>, [i32; 2])>> {
    let delta = || prop_oneof![4 => -300..=300, 12 => -2 * TILE..=2 * TILE, 1 => -SPAN..=SPAN];
    let resize = prop::sample::select(&[None, None, Some(Resize::Grow), Some(Resize::Shrink)]);
    vec((resize, [delta(), delta()]), 20)
}

fn play(world: &mut Collision, resize: Option<Resize>, [dx, dy]: [i32; 2]) -> [BodyState; 2] {
    if let Some(resize) = resize {
        world.resize(1, resize).unwrap();
    }
    let before = world.body(1).unwrap();
    [before, advance(world, Move::new(Fixed::from_raw(dx), Fixed::from_raw(dy)))]
}

/// Whether any solid tile overlaps the rectangle between these edges.
fn overlaps(rows: &[String], [left, right]: [i32; 2], [top, bottom]: [i32; 2]) -> bool {
    let within = |line: i32, low: i32, high: i32| line * TILE < high && low < (line + 1) * TILE;
    (0..).zip(rows).any(|(row, tiles)| {
        (0..).zip(tiles.chars()).any(|(column, tile)| {
            tile == '#' && within(column, left, right) && within(row, top, bottom)
        })
    })
}

#[test]
fn the_worked_example() {
    let world = &mut level(Rules::Corrected, map("...# ...# ####"), Body::new(px(10.0), px(20.0)));
    let body = advance(world, Move::new(px(100.0), px(30.0)));
    assert_eq!((body.x, body.y, body.right, body.floor), (px(64.0), px(32.0), true, true));
}

#[test]
fn half_a_change_of_width_rounds_toward_zero() {
    let mut world = level(Rules::Corrected, map("."), Body::new(px(0.0), px(0.0)));
    let xs = [TILE + 3, TILE].map(|width| {
        world.resize(1, Resize::To { width: Fixed::from_raw(width), height: px(32.0) }).unwrap();
        world.body(1).unwrap().x.raw()
    });
    assert_eq!(xs, [-1, 0]);
}

#[test]
fn coordinates_are_clamped_with_no_flag() {
    let world =
        &mut level(Rules::Corrected, map("."), Body::new(px(1_999_990.0), px(-1_999_990.0)));
    world.resize(1, Resize::Grow).unwrap();
    let body = advance(world, Move::new(px(99.0), px(5.0)));
    assert_eq!((body.x, body.y, body.right), (px(2e6), px(-1_999_995.0), false));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_body_never_enters_or_crosses_a_solid_tile(rows in rows(), moves in moves()) {
        let world = &mut start(&rows, 3.0);
        for (resize, by) in moves {
            let [from, to] = play(world, resize, by);
            let swept = |a: Fixed, b: Fixed, size: Fixed| [a.min(b).raw(), a.max(b).raw() + size.raw()];
            let (w, h) = (to.width, to.height);
            prop_assert!(!overlaps(&rows, swept(from.x, to.x, w), swept(from.y, from.y, h)));
            prop_assert!(!overlaps(&rows, swept(to.x, to.x, w), swept(from.y, to.y, h)));

            // It goes the whole way, or else a flag is set and one 256th more would overlap.
            prop_assert_eq!(to.x.raw() != from.x.raw() + by[0], to.left || to.right);
            prop_assert_eq!(to.y.raw() != from.y.raw() + by[1], to.ceiling || to.floor);
            let further = |at: Fixed, size, by: i32| swept(at, at, size).map(|e| e + by.signum());
            if to.left || to.right {
                prop_assert!(overlaps(&rows, further(to.x, w, by[0]), further(from.y, h, 0)));
            }
            if to.ceiling || to.floor {
                prop_assert!(overlaps(&rows, further(to.x, w, 0), further(to.y, h, by[1])));
            }
        }
    }

    #[test]
    fn a_mirrored_level_plays_as_its_mirror_image(rows in rows(), moves in moves()) {
        let flipped: Vec<String> = rows.iter().map(|row| row.chars().rev().collect()).collect();
        let (world, mirror) = (&mut start(&rows, 3.0), &mut start(&flipped, 4.0));
        for (resize, [dx, dy]) in moves {
            let [_, mut expected] = play(world, resize, [dx, dy]);
            expected.x = Fixed::from_raw(7 * TILE - expected.x.raw());
            (expected.left, expected.right) = (expected.right, expected.left);
            prop_assert_eq!(play(mirror, resize, [-dx, dy])[1], expected);
        }
    }
}
