use std::cell::LazyCell;

use criterion::{BenchmarkId, Criterion, Throughput};
use tickproof_fast::collision::{Body, Collision, Fixed, Move, Size, Tile, TileMap};
use tickproof_fast::{Id, Rules};
use tickproof_reference::collision::Collision as Reference;

use crate::SIZES;

const TILES: u32 = 1024;

/// A walled map that is a fifth solid, bodies in its gaps, and runs and jumps that cancel out.
struct Level {
    map: TileMap,
    ids: Vec<Id>,
    bodies: Vec<Body>,
    moves: [Vec<Move>; 4],
}

impl Level {
    fn new(count: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        let mut map = TileMap::new(32, TILES as usize, TILES as usize).unwrap();
        for (column, row) in (0..TILES * TILES).map(|tile| (tile % TILES, tile / TILES)) {
            if column % (TILES - 1) == 0 || row % (TILES - 1) == 0 || random.u8(..5) == 0 {
                map.set(column, row, Tile::Solid).unwrap();
            }
        }
        let mut bodies = Vec::new();
        while bodies.len() < count {
            let (column, row) = (random.u32(..TILES), random.u32(..TILES));
            if (row..row + 2).all(|row| map.get(column, row) == Some(Tile::Empty)) {
                let size = if random.bool() { Size::Big } else { Size::Small };
                bodies.push(
                    Body::new(Fixed::from_px(32 * column), Fixed::from_px(32 * row))
                        .with_size(size),
                );
            }
        }
        let mut moves = || -> Vec<Move> {
            (0..count)
                .map(|_| {
                    Move::new(
                        Fixed::from_px(random.i32(-12..=12)),
                        Fixed::from_px(random.i32(-20..=20)),
                    )
                })
                .collect()
        };
        let back =
            |moves: &[Move]| moves.iter().map(|motion| Move::new(-motion.dx, -motion.dy)).collect();
        let (first, second) = (moves(), moves());
        Self {
            map,
            ids: (0..count as Id).collect(),
            bodies,
            moves: [back(&first), back(&second), first, second],
        }
    }

    /// Both engines, checked to agree after a round of the moves.
    fn engines(&self, rules: Rules) -> (Collision, Reference) {
        let mut fast = Collision::new(rules, self.map.clone()).unwrap();
        let mut reference = Reference::new(rules, self.map.clone()).unwrap();
        for (&id, &body) in self.ids.iter().zip(&self.bodies) {
            fast.set_body(id, body).unwrap();
            reference.set_body(id, body).unwrap();
        }
        for moves in &self.moves {
            fast.step(&self.ids, moves).unwrap();
            reference.step(&self.ids, moves).unwrap();
        }
        assert!(fast.bodies().all(|(id, body)| reference.body(id) == Some(body)));
        (fast, reference)
    }
}

pub(crate) fn bench(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("collision");
    for count in SIZES {
        let level = LazyCell::new(|| Level::new(count));
        group.throughput(Throughput::Elements(count as u64));
        for rules in [Rules::Classic, Rules::Corrected] {
            let mut engines = LazyCell::new(|| (level.engines(rules), level.moves.iter().cycle()));
            group.bench_function(
                BenchmarkId::new(format!("{}/fast", rules.name()), count),
                |bencher| {
                    let ((fast, _), moves) = &mut *engines;
                    bencher.iter(|| fast.step(&level.ids, moves.next().unwrap()).unwrap());
                },
            );
            if count == SIZES[0] {
                group.bench_function(
                    BenchmarkId::new(format!("{}/reference", rules.name()), count),
                    |bencher| {
                        let ((_, reference), moves) = &mut *engines;
                        bencher.iter(|| reference.step(&level.ids, moves.next().unwrap()).unwrap());
                    },
                );
            }
        }
    }
}
