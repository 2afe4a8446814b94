//! `classic` collision, with each answer worked out from the probe formulas. The recordings from
//! the original program are checked with the golden cases.

use tickproof_reference::Rules;
use tickproof_reference::collision::{Body, Move, Resize, Size};

use crate::support::{advance, level, map, px};

/// Where one move ends, and the initials of its flags: left, right, floor, ceiling.
fn moved(rows: &str, size: Size, [x, y]: [f64; 2], [dx, dy]: [f64; 2]) -> (f64, f64, String) {
    let world = &mut level(Rules::Classic, map(rows), Body::new(px(x), px(y)).with_size(size));
    let body = advance(world, Move::new(px(dx), px(dy)));
    let flags = "lrfc".chars().zip([body.left, body.right, body.floor, body.ceiling]);
    (body.x.to_px(), body.y.to_px(), flags.filter_map(|(name, set)| set.then_some(name)).collect())
}

type Example = (&'static str, [f64; 2], [f64; 2], (f64, f64, &'static str));

#[track_caller]
fn check(size: Size, examples: &[Example]) {
    for &(rows, from, by, (x, y, flags)) in examples {
        assert_eq!(moved(rows, size, from, by), (x, y, flags.into()), "{rows}: {from:?} by {by:?}");
    }
}

const ROOM: &str = "##### #...# #...# #...# #####";

#[test]
fn slow_whole_pixel_moves_stop_flush() {
    check(
        Size::Small,
        &[
            (ROOM, [60.0, 70.0], [5.0, -7.0], (65.0, 63.0, "")),
            (ROOM, [90.0, 85.0], [20.0, 20.0], (96.0, 96.0, "rf")),
            (ROOM, [40.0, 45.0], [-20.0, -20.0], (32.0, 32.0, "lc")),
            (ROOM, [90.0, 85.0], [6.0, 11.0], (96.0, 96.0, "")),
            (ROOM, [96.0, 96.0], [1.0, 1.0], (96.0, 96.0, "rf")),
            ("... .#. ...", [-4.0, -4.0], [10.0, 10.0], (6.0, 0.0, "f")),
        ],
    );
    check(Size::Big, &[(ROOM, [64.0, 50.0], [0.0, 20.0], (64.0, 64.0, "f"))]);
}

#[test]
fn a_stop_is_measured_from_the_tile_that_was_struck() {
    check(
        Size::Small,
        &[
            (". # . .", [0.0, 70.0], [0.0, -20.0], (0.0, 64.0, "c")),
            (". . . . #", [0.0, 0.0], [0.0, 100.0], (0.0, 96.0, "f")),
        ],
    );
}

#[test]
fn the_probes_are_the_corners_and_the_waist() {
    let block = ".... .... ..#. .... ....";
    check(
        Size::Big,
        &[
            (block, [20.0, 0.0], [20.0, 0.0], (40.0, 0.0, "")),
            (block, [20.0, 1.0], [20.0, 0.0], (32.0, 1.0, "r")),
            (block, [20.0, 33.0], [20.0, 0.0], (32.0, 33.0, "r")),
            (block, [20.0, 63.0], [20.0, 0.0], (32.0, 63.0, "r")),
            (block, [100.0, 48.0], [-20.0, 0.0], (96.0, 48.0, "l")),
            (block, [20.0, 95.0], [20.0, 0.0], (32.0, 95.0, "r")),
            (block, [20.0, 96.0], [20.0, 0.0], (40.0, 96.0, "")),
        ],
    );
    check(
        Size::Small,
        &[
            (block, [32.0, 32.0], [0.0, 5.0], (32.0, 37.0, "")),
            (block, [32.5, 32.0], [0.0, 5.0], (32.5, 37.0, "")),
            (block, [33.0, 32.0], [0.0, 5.0], (33.0, 32.0, "f")),
            (block, [95.0, 32.0], [0.0, 5.0], (95.0, 32.0, "f")),
        ],
    );
}

#[test]
fn the_defects_are_kept() {
    check(
        Size::Small,
        &[
            (".#...", [0.0, 0.0], [70.0, 0.0], (70.0, 0.0, "")),
            (".## ...", [0.0, 0.0], [40.0, 0.0], (32.0, 32.0, "rfc")),
            (". # .", [0.0, 2.0], [0.0, 0.0], (0.0, 4.0, "f")),
            ("..#. ....", [40.0, 0.0], [-1.0, 0.0], (48.0, 32.0, "rfc")),
            (". # # .", [0.0, 0.0], [0.0, 40.0], (0.0, 32.0, "fc")),
            (".. .#", [200.0, 0.0], [0.0, 5.0], (200.0, 0.0, "f")),
            (".. #.", [-200.0, 0.0], [0.0, 5.0], (-200.0, 0.0, "f")),
            ("... .#.", [0.0, 200.0], [9.0, 0.0], (0.0, 200.0, "r")),
            (".#. ...", [0.0, -200.0], [9.0, 0.0], (0.0, -200.0, "r")),
        ],
    );
}

#[test]
fn coordinates_are_clamped_with_no_flag() {
    check(Size::Small, &[(".", [1_999_990.0, -1_999_990.0], [99.0, -99.0], (2e6, -2e6, ""))]);
}

#[test]
fn growing_keeps_the_feet_and_ignores_the_ceiling() {
    let mut world = level(Rules::Classic, map("# . #"), Body::new(px(0.0), px(32.0)));
    let sizes = [Resize::Shrink, Resize::Grow, Resize::Grow, Resize::Shrink].map(|resize| {
        assert_eq!(world.resize(1, resize), Ok(true));
        world.body(1).map(|body| (body.y.to_px(), body.height.to_px())).unwrap()
    });
    assert_eq!(sizes, [(32.0, 32.0), (0.0, 64.0), (0.0, 64.0), (32.0, 32.0)]);
}

#[test]
fn a_body_that_is_not_listed_is_left_alone() {
    let mut world = level(Rules::Classic, map(". # ."), Body::new(px(0.0), px(2.0)));
    world.set_body(2, Body::new(px(0.0), px(0.0))).unwrap();
    world.step(&[2, 1], &[Move::new(px(7.0), px(0.0)), Move::default()]).unwrap();
    assert!(world.body(1).unwrap().floor);
    world.step(&[], &[]).unwrap();
    let [first, second] = [1, 2].map(|id| world.body(id).unwrap());
    assert_eq!((first.y, first.floor, second.x), (px(4.0), false, px(7.0)));
    world.remove(2);
    assert_eq!(world.body(2), None);
}
