//! A platformer hero who bumps a block, grows, and then fits under a ledge only by crouching.
//!
//! ```text
//! cargo run -p tickproof-fast --example platformer
//! ```

use tickproof_fast::collision::{
    Body, BodyState, Collision, Fixed, Move, Resize, Side, Tile, TileMap,
};
use tickproof_fast::{Error, Id, Rules};

const HERO: Id = 1;
const TILE: f64 = 32.0;
// Pixels and frames.
const RUN: f64 = 4.0;
const JUMP: f64 = -10.0;
const GRAVITY: f64 = 0.5;

const LEVEL: [&str; 6] = [
    "........####....",
    "........####....",
    "...#....####....",
    "........####....",
    "................",
    "################",
];

struct Game {
    world: Collision,
    falling: f64,
}

impl Game {
    fn new() -> Result<Self, Error> {
        let map = TileMap::from_rows(TILE as u32, &LEVEL)?.with_solid_edge(Side::Right);
        let mut world = Collision::new(Rules::Corrected, map)?;
        world.track_strikes(true);
        world.set_body(HERO, Body::new(Fixed::ZERO, Fixed::from_px(3.0 * TILE)))?;
        Ok(Self { world, falling: 0.0 })
    }

    fn hero(&self) -> BodyState {
        self.world.body(HERO).expect("the hero is never removed")
    }

    /// The game owns the velocity. The engine says what stopped it.
    fn frame(&mut self, run: f64, jump: bool) -> Result<(), Error> {
        self.falling = if jump && self.hero().floor { JUMP } else { self.falling + GRAVITY };
        self.world
            .step(&[HERO], &[Move::new(Fixed::from_px(run), Fixed::from_px(self.falling))])?;
        if self.hero().floor || self.hero().ceiling {
            self.falling = 0.0;
        }
        // A block that is bumped from below breaks, and makes the hero big.
        if let Some(&block) = self.world.strikes().iter().find(|strike| strike.side == Side::Top) {
            self.world.set_tile(block.column, block.row, Tile::Empty)?;
            self.world.resize(HERO, Resize::Grow)?;
        }
        Ok(())
    }

    fn run_right(&mut self, frames: u32) -> Result<(), Error> {
        (0..frames).try_for_each(|_| self.frame(RUN, false))
    }

    fn jump(&mut self) -> Result<(), Error> {
        self.frame(0.0, true)?;
        while !self.hero().floor {
            self.frame(0.0, false)?;
        }
        Ok(())
    }

    /// Prints the level, and gives the hero's column, row and height in tiles.
    fn draw(&self, caption: &str) -> [f64; 3] {
        let (map, hero) = (self.world.map(), self.hero());
        let [x, y, height] = [hero.x, hero.y, hero.height].map(|length| length.to_px() / TILE);
        println!("\n{caption}");
        for row in 0..map.rows() {
            let cell = |column| {
                let (across, down) = (f64::from(column) + 0.5, f64::from(row) + 0.5);
                let covered = (x..x + 1.0).contains(&across) && (y..y + height).contains(&down);
                if covered { '@' } else { map.get(column, row).map_or(' ', Tile::to_char) }
            };
            println!("{}", String::from_iter((0..map.columns()).map(cell)));
        }
        [x, y, height]
    }
}

fn main() -> Result<(), Error> {
    let mut game = Game::new()?;
    game.run_right(24)?;
    assert_eq!(game.draw("The hero drops in, and runs to the block."), [3.0, 4.0, 1.0]);

    game.jump()?;
    assert_eq!(game.draw("A jump breaks it, and the hero grows."), [3.0, 3.0, 2.0]);
    assert_eq!(game.world.map().get(3, 2), Some(Tile::Empty));

    game.run_right(60)?;
    assert_eq!(game.draw("Two tiles tall, the hero is stopped by the ledge."), [7.0, 3.0, 2.0]);
    assert!(game.hero().right);

    game.world.resize(HERO, Resize::Shrink)?;
    game.run_right(24)?;
    assert!(!game.world.resize(HERO, Resize::Grow)?);
    assert_eq!(game.draw("Crouching fits, with no room to stand up."), [10.0, 4.0, 1.0]);

    game.run_right(60)?;
    assert!(game.world.resize(HERO, Resize::Grow)?);
    assert_eq!(game.draw("Beyond it there is, and the map's edge is a wall."), [15.0, 3.0, 2.0]);
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
