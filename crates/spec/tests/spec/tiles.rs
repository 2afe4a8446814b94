//! Fixed point, maps and bodies.

use tickproof_spec::collision::{Body, Fixed, Move, Resize, Side, Size, Tile, TileMap};
use tickproof_spec::{Error, Rules};

fn refused<T>(result: Result<T, Error>) -> Option<&'static str> {
    result.err().map(|error| error.field())
}

#[test]
fn pixels_round_to_256ths_with_halves_away_from_zero() {
    let raw = [0.1, 1.0 / 512.0, -1.0 / 512.0, 0.0019, -2.5].map(|px| Fixed::from_px(px).raw());
    assert_eq!(raw, [26, 1, -1, 0, -640]);
    assert_eq!(Fixed::from_raw(-640).to_string(), "-2.5");
}

#[test]
fn bodies_and_moves_are_bounded() {
    let (zero, rules) = (Fixed::ZERO, Rules::Corrected);
    let body = |x, y| refused(Body::new(x, y).validated(rules));
    let motion = |dx, dy| refused(Move::new(dx, dy).validated(rules));
    let size = |width, height| refused(Resize::To { width, height }.validated(rules));
    for sign in [1.0, -1.0] {
        let [far, fast] = [2e6, 65_536.0].map(|limit| Fixed::from_px(limit * sign));
        assert_eq!((body(far, far), motion(fast, fast)), (None, None));
        for past in [1.0 / 256.0, 1e30, f64::INFINITY, f64::NAN] {
            let [far, fast] = [2e6, 65_536.0].map(|limit| Fixed::from_px((limit + past) * sign));
            assert_eq!([body(far, zero), body(zero, far)], [Some("x"), Some("y")]);
            assert_eq!([motion(fast, zero), motion(zero, fast)], [Some("dx"), Some("dy")]);
            assert_eq!(size(fast, Fixed::ONE), Some("width"));
        }
    }
    assert_eq!(size(Fixed::from_raw(1), Fixed::from_px(65_536)), None);
    assert_eq!(size(Fixed::ONE, zero), Some("height"));
}

#[test]
fn features_need_the_corrected_rules() {
    let (one, map) = (Fixed::ONE, |row| TileMap::from_rows(32, &[row]).unwrap());
    let features = |rules| {
        let body = Body::new(one, one).with_size(Size::Custom { width: one, height: one });
        [
            refused(body.validated(rules)),
            refused(Move::default().with_drop(true).validated(rules)),
            refused(map("-").validated(rules)),
            refused(map(".").with_solid_edge(Side::Top).validated(rules)),
        ]
    };
    assert_eq!(features(Rules::Corrected), [None; 4]);
    assert_eq!(features(Rules::Classic), ["width", "drop", "map", "solid_edges"].map(Some));
}

#[test]
fn a_map_is_read_by_column_and_row() {
    let mut map = TileMap::from_rows(16, &[".#.", "..-"]).unwrap();
    map.set(0, 1, Tile::Solid).unwrap();
    assert_eq!((map.tile_size(), map.columns(), map.rows()), (16, 3, 2));
    let tiles = [(1, 0), (2, 1), (0, 1), (3, 0), (0, 2)].map(|(column, row)| map.get(column, row));
    assert_eq!(tiles, [Some(Tile::Solid), Some(Tile::OneWay), Some(Tile::Solid), None, None]);
    assert_eq!(refused(map.set(3, 0, Tile::Solid)), Some("column"));
    assert_eq!(refused(map.set(0, 2, Tile::Solid)), Some("row"));
}

#[test]
fn a_bad_map_says_where() {
    let message = |rows: &[&str]| TileMap::from_rows(32, rows).unwrap_err().to_string();
    assert_eq!(message(&[]), "`map` must not be empty");
    assert_eq!(message(&[""]), "`map` must not be empty");
    assert_eq!(message(&["..", "..", "."]), "`map` has 1 tiles in row 2, but 2 in row 0");
    assert_eq!(
        message(&["...", "..é"]),
        "`map` has 'é' in row 1, column 2; tiles are '#', '.' and '-'"
    );

    let tiles = [0, 1, 2, 31, 256, 258].map(|tile| TileMap::new(tile, 1, 1).is_ok());
    assert_eq!(tiles, [false, false, true, false, true, false]);
    assert_eq!(refused(TileMap::new(32, usize::MAX, 2)), Some("map"));
}
