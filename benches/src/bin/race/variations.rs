//! The engine against itself. Each row is one variation, interleaved with the plain town.

use std::error::Error;
use std::sync::Arc;

use glam::Vec3;
use tickproof_benches::{FrameInput, Game, Workload};
use tickproof_fast::detection::Sight;
use tickproof_fast::rayon::ThreadPoolBuilder;
use tickproof_fast::{Layers, Obstacle, Threads};
use tickproof_profile::scene::{Scene, Town};

use crate::Options;
use crate::clock::Times;

pub(crate) fn run(options: &Options) -> Result<(), Box<dyn Error>> {
    let frames = options.frames as usize;
    let town = || Workload::town(Town::default(), frames);
    let crowd =
        |size, frames| Workload::walk(&Scene::town(Town::for_crowd(size)), [size; 2], 20.0, frames);
    let mesh_town = || Workload::town(Town::default().with_mesh(true), frames);
    let far = Vec3::new(1e8, 0.0, 0.0);
    let variations: [(&str, &dyn Fn() -> Workload); _] = [
        ("features: lose range 24, layers, memory 3 s", &|| with_features(town())),
        ("features: used by one observer alone", &|| one_user_of_features(town())),
        ("crowd: 100,000 × 100,000", &|| crowd(100_000, frames)),
        ("million: 1,000,000 × 1,000,000", &|| crowd(1_000_000, 5)),
        ("cliff: two strays 1e8 m away", &|| {
            town().with_frames(|_, frame| (frame.eyes[0], frame.targets[0]) = (far, -far))
        }),
        ("cliff: one observer with a range of 1e9", &|| {
            town()
                .with_sights(|index, sight| if index == 0 { Sight::cone(90.0, 1e9) } else { sight })
        }),
        ("cliff: 2,000 × 2,000 in one 10 m room", &|| one_room(frames)),
        ("cliff: a tower of 100 storeys", &|| tower(frames)),
        ("cliff: 200 doors moving", &|| town().with_doors(200)),
        ("cliff: 20 targets teleport in each frame", &|| teleporting(town(), 20)),
        ("cliff: town as a mesh, at the origin", &mesh_town),
        ("cliff: town as a mesh, 100 km away", &|| {
            mesh_town().translated(Vec3::new(1e5, -1e5, 0.0))
        }),
    ];

    let plain = town();
    println!(
        "{:<46}{:>10}{:>10}{:>8}{:>11}{:>8}{:>6}",
        "", "ms", "worst", "× town", "rays", "ns/ray", "MB"
    );
    for (name, workload) in variations.iter().filter(|(name, _)| options.wants(name)) {
        race(options, name, &plain, &workload(), &Threads::Off);
    }
    if options.wants("bodies") {
        let (name, bare) = ("bodies: 3,000 × 3,000 against none", crowd(3000, frames));
        race(options, name, &bare, &crowd(3000, frames).with_bodies(), &Threads::Off);
    }
    let pool = Arc::new(ThreadPoolBuilder::new().num_threads(2).build()?);
    if options.wants("threads") {
        let (mesh, threads) = (mesh_town(), Threads::Pool(pool.clone()));
        race(options, "threads: 2, called from outside the pool", &plain, &plain, &threads);
        race(options, "threads: 2, town as a mesh against itself", &mesh, &mesh, &threads);
        let large = crowd(100_000, frames.min(20));
        race(options, "threads: 2, 100,000 × 100,000 against itself", &large, &large, &threads);
        let name = "threads: 2, called from inside the pool";
        pool.install(|| race(options, name, &plain, &plain, &Threads::Ambient));
        println!(
            "{:<46}{:>28.2}",
            "(the best that this machine's two cores allow)",
            two_at_once(&plain)
        );
    }
    Ok(())
}

fn race(options: &Options, name: &str, plain: &Workload, varied: &Workload, threads: &Threads) {
    let (mut base, mut times, mut copy) =
        (Times::default(), Times::default(), FrameInput::default());
    for run in 1..=options.runs {
        let (mut yardstick, mut game) = (Game::new(plain), Game::new(varied));
        yardstick.world.set_backend(options.backend.unwrap_or_default());
        game.world.set_backend(options.backend.unwrap_or_default());
        game.world.set_threads(threads.clone());
        for number in 0..plain.frames.len() {
            base.frame(&mut yardstick, &plain.frames, number, &mut copy);
            if number < varied.frames.len() {
                times.frame(&mut game, &varied.frames, number, &mut copy);
            }
        }
        if run == options.runs {
            game.verify(&varied.frames[varied.frames.len() - 1], 8);
            let rays: u64 = game.world.reports().map(|(_, report)| u64::from(report.rays())).sum();
            let (mean, megabytes) = (times.mean(), game.world.memory_bytes() as f64 / 1e6);
            let (ratio, per_ray) = (mean / base.mean(), mean * 1e6 / rays as f64);
            println!(
                "{name:<46}{mean:>10.3}{:>10.3}{ratio:>8.2}{rays:>11}{per_ray:>8.1}{megabytes:>6.0}",
                times.percentile(1.0)
            );
        }
    }
}

/// The time for each frame when two unrelated games run at once, over that of one alone.
fn two_at_once(workload: &Workload) -> f64 {
    let play = || {
        let (mut game, mut times, mut copy) =
            (Game::new(workload), Times::default(), FrameInput::default());
        (0..workload.frames.len())
            .for_each(|number| times.frame(&mut game, &workload.frames, number, &mut copy));
        times.mean()
    };
    let alone = play();
    let (first, second) = std::thread::scope(|scope| {
        let other = scope.spawn(play);
        (play(), other.join().expect("the other game ends"))
    });
    (first + second) / 4.0 / alone
}

/// Targets and obstacles are spread over layers that all count, so the rays stay comparable.
fn with_features(mut town: Workload) -> Workload {
    let layer = |index: usize| Layers::from_bits(1 << (index % 3));
    town.target_layers.iter_mut().enumerate().for_each(|(index, layers)| *layers = layer(index));
    town.obstacles
        .iter_mut()
        .enumerate()
        .for_each(|(index, (_, obstacle))| obstacle.layers = layer(index));
    let three = Layers::from_bits(0b111);
    town.with_sights(|_, sight| {
        sight.with_lose_range(24.0).with_memory(3.0).with_looks_for(three).with_blocked_by(three)
    })
}

/// What the others pay for features that they do not use.
fn one_user_of_features(mut town: Workload) -> Workload {
    town.target_layers[1] = Layers::from_bits(2);
    let sight =
        town.sights[1].clone().with_lose_range(24.0).with_close_radius(2.0).with_planar(true);
    town.sights[1] = sight.with_memory(3.0).with_blocked_by(Layers::FIRST).with_interval(0.2);
    town
}

/// The town's crowd, shrunk into a room with one pillar.
fn one_room(frames: usize) -> Workload {
    let mut room = Workload::walk(&Scene::town(Town::default()), [2000; 2], 20.0, frames);
    room.obstacles = vec![
        (1 << 30, Obstacle::cuboid(Vec3::new(0.0, 0.0, 1.5), Vec3::new(12.0, 12.0, 1.5))),
        (1 << 30 | 1, Obstacle::cuboid(Vec3::new(2.0, 2.0, 1.5), Vec3::new(0.4, 0.4, 1.5))),
    ];
    let shrink = Vec3::new(1.0 / 40.0, 1.0 / 40.0, 1.0);
    room.with_frames(|_, frame| {
        frame.eyes.iter_mut().chain(&mut frame.targets).for_each(|point| *point *= shrink)
    })
}

/// The town cut into 100 squares, stacked on slabs 14 m apart.
fn tower(frames: usize) -> Workload {
    let mut tower = Workload::town(Town::default(), frames);
    let stacking = |point: Vec3| {
        let square = (point / 40.0).floor();
        Vec3::new(-40.0 * square.x, -40.0 * square.y, 14.0 * (square.x * 10.0 + square.y))
    };
    for (_, obstacle) in &mut tower.obstacles {
        if let tickproof_fast::Shape::Box { center, .. } = &mut obstacle.shape {
            *center += stacking(*center);
        }
    }
    let slab = |storey: i32| {
        Obstacle::cuboid(
            Vec3::new(20.0, 20.0, 14.0 * storey as f32 - 0.1),
            Vec3::new(25.0, 25.0, 0.1),
        )
    };
    tower.obstacles.extend((1 << 30..).zip((-56..110).map(slab)));
    let first = &tower.frames[0];
    let moves: Vec<Vec3> =
        first.eyes.iter().chain(&first.targets).map(|&point| stacking(point)).collect();
    tower.with_frames(|_, frame| {
        frame
            .eyes
            .iter_mut()
            .chain(&mut frame.targets)
            .zip(&moves)
            .for_each(|(point, by)| *point += *by);
    })
}

/// In each frame, some more targets swap walks with others.
fn teleporting(town: Workload, per_frame: usize) -> Workload {
    town.with_frames(|number, frame| {
        let count = frame.targets.len();
        (0..(number * per_frame / 2).min(count / 2))
            .for_each(|index| frame.targets.swap(index, count - 1 - index));
    })
}
