//! What it costs to change a world, each beside a yardstick from the same run.

use std::error::Error;
use std::time::Instant;

use glam::{Quat, Vec3, vec3};
use tickproof_benches::{Contender, FrameInput, Game, Workload};
use tickproof_fast::detection::Detection;
use tickproof_fast::{Id, Mesh, MeshPose, Obstacle, Ray, Rules, Snapshot};
use tickproof_math::pose::Placement;
use tickproof_profile::scene::{Scene, Town};

use crate::Options;
use crate::clock::Times;

type Outcome = Result<(), Box<dyn Error>>;

const TRUCK: Id = 2_000_000_000;
const TRUCK_SIZE: Vec3 = vec3(3.0, 1.2, 1.5);

const BOXES: Id = 50_000;
const STREAMED: Id = 500;

pub(crate) fn run(options: &Options) -> Outcome {
    type Race = fn(&Options) -> Outcome;
    let races: [(&str, Race); 3] =
        [("truck", truck), ("streaming", streaming), ("rollback", rollback)];
    let mut chosen = races.iter().filter(|(name, _)| options.wants(name));
    chosen.try_for_each(|(_, race)| race(options))
}

fn microseconds(work: impl FnOnce() -> Outcome) -> Result<f64, Box<dyn Error>> {
    let start = Instant::now();
    work()?;
    Ok(start.elapsed().as_secs_f64() * 1e6)
}

/// A closed and rounded hull of 5,000 triangles.
fn hull() -> Result<Mesh, tickproof_fast::Error> {
    const SIDE: u32 = 50;
    let cells = |side: u32| (0..side * side).map(move |at| (at % side, at / side));
    let vertex = |(x, y): (u32, u32)| {
        let [around, up] = [2 * x, y].map(|it| it as f32 / SIDE as f32 * std::f32::consts::PI);
        let way = vec3(around.cos() * up.sin(), around.sin() * up.sin(), up.cos());
        (way * 1.3).clamp(Vec3::NEG_ONE, Vec3::ONE) * TRUCK_SIZE
    };
    let quad = |(x, y): (u32, u32)| {
        let (low, high) = (y * (SIDE + 1) + x, (y + 1) * (SIDE + 1) + x);
        [[low, high, high + 1], [low, high + 1, low + 1]]
    };
    Mesh::new(cells(SIDE + 1).map(vertex).collect(), cells(SIDE).flat_map(quad).collect())
}

/// A truck drives among 100 guards, as a box, as a mesh with a pose, and as a mesh that is set anew.
fn truck(options: &Options) -> Outcome {
    let (town, count) = (Scene::town(Town::for_crowd(100)), options.frames as usize * 5);
    let (workload, hull) = (Workload::walk(&town, [100, 100], 20.0, count), hull()?);
    let (mut forms, mut copy): ([Vec<FrameInput>; 3], _) =
        (Default::default(), FrameInput::default());
    for (frame, number) in workload.frames.iter().zip(0u32..) {
        let turn = Quat::from_rotation_z(number as f32 / 100.0);
        let pose = MeshPose::at(turn * vec3(0.0, -8.0, 1.5)).with_rotation(turn);
        let placed = hull.vertices().iter().map(|&vertex| Placement::new(pose).place(vertex));
        let obstacles = [
            Obstacle::turned_cuboid(pose.position, TRUCK_SIZE, turn),
            Obstacle::posed_mesh(hull.clone(), pose),
            Obstacle::mesh(Mesh::new(placed.collect(), hull.indices().to_vec())?),
        ];
        for (frames, obstacle) in forms.iter_mut().zip(obstacles) {
            let mut with_truck = FrameInput::default();
            with_truck.copy_from(frame);
            with_truck.moved.push((TRUCK, obstacle));
            frames.push(with_truck);
        }
    }
    let (mut moves, mut times) = ([f64::INFINITY; 3], [(); 3].map(|()| Times::default()));
    for _ in 0..options.runs * 3 {
        for ((frames, quickest), times) in forms.iter().zip(&mut moves).zip(&mut times) {
            let mut game = Game::new(&workload);
            game.world.set_backend(options.backend.unwrap_or_default());
            (0..count).for_each(|number| times.frame(&mut game, frames, number, &mut copy));
            game.verify(&copy, 10);
            let taken = microseconds(|| {
                for (id, obstacle) in frames.iter().flat_map(|frame| &frame.moved) {
                    game.world.set_obstacle(*id, obstacle.clone())?;
                    game.world.prepare();
                }
                Ok(())
            })?;
            *quickest = quickest.min(taken / count as f64);
        }
    }
    println!("\ntruck: {} triangles, among 100 observers and 100 targets", hull.indices().len());
    for (at, name) in ["a box", "a mesh with a pose", "a mesh set anew"].into_iter().enumerate() {
        let (each, frame) = (moves[at], times[at].mean() * 1e3);
        let ratios = [each / moves[0], frame / (times[0].mean() * 1e3)];
        println!(
            "  {name:<20}{each:>9.2} µs a move {:>8.2}× {frame:>9.1} µs a frame {:>6.2}×",
            ratios[0], ratios[1]
        );
    }
    Ok(())
}

/// Where a box stands. The level is a strip, which gains boxes at one end and loses them at the other.
fn site(id: Id) -> Vec3 {
    let jitter = fastrand::Rng::with_seed(id.into()).f32() * 3.0;
    vec3((id / 250) as f32 * 6.0 + jitter, (id % 250) as f32 * 6.0 - jitter, 1.0)
}

fn streaming(options: &Options) -> Outcome {
    let add = |world: &mut Detection, ids: std::ops::Range<Id>| -> Outcome {
        for id in ids {
            world.set_obstacle(id, Obstacle::cuboid(site(id), Vec3::ONE))?;
        }
        world.prepare();
        Ok(())
    };
    // Enough for the whole level to be replaced twice.
    let mut swaps = [f64::INFINITY; (2 * BOXES / STREAMED) as usize];
    let mut whole = f64::INFINITY;
    for _ in 0..options.runs * 3 {
        let mut world = Detection::new(Rules::Corrected);
        whole = whole.min(microseconds(|| add(&mut world, 0..BOXES))?);
        for (quickest, first) in swaps.iter_mut().zip((0..).step_by(STREAMED as usize)) {
            *quickest = quickest.min(microseconds(|| {
                (first..first + STREAMED).for_each(|id| world.remove(id));
                add(&mut world, first + BOXES..first + BOXES + STREAMED)
            })?);
        }
        for id in 0..3 * BOXES {
            let hit = world.raycast(Ray::between(site(id) + Vec3::Z * 5.0, site(id)))?;
            assert_eq!(hit.map(|it| it.obstacle), (id >= 2 * BOXES).then_some(id));
        }
    }
    let (mean, worst) =
        (swaps.iter().sum::<f64>() / swaps.len() as f64, swaps.into_iter().fold(0.0, f64::max));
    println!("\nstreaming: {STREAMED} of {BOXES} boxes out and as many in, {} times", swaps.len());
    for (name, taken) in
        [("building the level", whole), ("the mean swap", mean), ("the worst swap", worst)]
    {
        println!("  {name:<20}{taken:>9.0} µs {:>8.3}×", taken / whole);
    }
    Ok(())
}

fn rollback(options: &Options) -> Outcome {
    let count = options.frames as usize * 5;
    let workload = Workload::walk(&Scene::interior(300), [300, 8], 20.0, count);
    let (mut passes, mut rollbacks) = (Times::default(), vec![f64::INFINITY; count]);
    for _ in 0..options.runs * 3 {
        let (mut game, mut saved, mut copy) =
            (Game::new(&workload), Snapshot::new(), FrameInput::default());
        game.world.set_backend(options.backend.unwrap_or_default());
        game.frame(&workload.frames[0]);
        game.world.snapshot(&mut saved);
        for (number, quickest) in rollbacks.iter_mut().enumerate() {
            // Each restore has a frame to undo, and the pass that is timed is the one after it.
            game.frame(&workload.frames[number]);
            let hash = game.world.state_hash();
            let restore = microseconds(|| Ok(game.world.restore(&saved)?))?;
            passes.frame(&mut game, &workload.frames, number, &mut copy);
            let snapshot = microseconds(|| {
                game.world.snapshot(&mut saved);
                Ok(())
            })?;
            assert_eq!(saved.state_hash(), hash);
            *quickest = quickest.min(restore + snapshot);
        }
    }
    let (pass, both) = (passes.mean() * 1e3, rollbacks.iter().sum::<f64>() / count as f64);
    println!("\nrollback: 300 observers and 8 targets");
    for (name, taken) in [("a pass", pass), ("snapshot and restore", both)] {
        println!("  {name:<20}{taken:>9.1} µs {:>8.2}×", taken / pass);
    }
    Ok(())
}
