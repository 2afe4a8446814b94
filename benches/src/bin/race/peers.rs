//! The engine against general ray tracers.

use std::error::Error;
use std::time::Instant;

use tickproof_benches::peers::{Parry, Peer};
use tickproof_benches::{Contender, FrameInput, Game, Workload, disagreements, places};
use tickproof_fast::detection::{Detection, Sight};
use tickproof_fast::{Backend, Rules};
use tickproof_profile::level::{Import, Level};
use tickproof_profile::scene::{Scene, Town};

use crate::Options;
use crate::clock::{Evictor, Times};

/// Answers are compared in every so many frames.
const COMPARE_EVERY: usize = 10;

/// A scene whose name ends so is run with emptied caches.
const COLD: &str = ", cold";

/// A peer, and its name.
type Entrant<'a> = (&'static str, Box<dyn Contender + 'a>);

pub(crate) fn run(options: &Options) -> Result<(), Box<dyn Error>> {
    let frames = options.frames as usize;
    let (boxes, mesh) = (Town::default(), Town::default().with_mesh(true));
    let town = |town, crowd| Workload::walk(&Scene::town(town), crowd, 20.0, frames);
    let village = |crowd| town(Town::for_crowd(600).with_mesh(true), crowd);
    let with_fov = |fov| town(mesh, [10_000; 2]).with_sights(|_, sight| sight.with_fov(fov));
    let mixed = |town: Town| {
        let mut random = fastrand::Rng::with_seed(7);
        let sight = |_, _| Sight::cone(30.0 + 150.0 * random.f32(), 5.0 + 30.0 * random.f32());
        Workload::town(town.with_uneven_ground(true).with_seed(2), frames)
            .with_sights(sight)
            .with_sparse_ids()
    };
    let wide = || Scene::town(Town::for_crowd(100_000).with_mesh(true));
    let scenes: [(&str, &dyn Fn() -> Workload); _] = [
        ("town as a mesh", &|| town(mesh, [10_000; 2])),
        ("town as boxes", &|| town(boxes, [10_000; 2])),
        ("fov 30", &|| with_fov(30.0)),
        ("fov 360", &|| with_fov(360.0)),
        ("1,000 targets", &|| town(mesh, [10_000, 1000])),
        ("200 targets", &|| town(mesh, [10_000, 200])),
        ("50 targets", &|| town(mesh, [10_000, 50])),
        ("8 targets", &|| town(mesh, [10_000, 8])),
        ("8 targets, boxes", &|| town(boxes, [10_000, 8])),
        ("teleporting", &|| town(mesh, [10_000; 2]).teleporting()),
        ("teleporting, 200 targets", &|| town(mesh, [10_000, 200]).teleporting()),
        ("100 × 4", &|| village([100, 4])),
        ("100 × 4, cold", &|| village([100, 4])),
        ("300 × 8", &|| village([300, 8])),
        ("300 × 8, cold", &|| village([300, 8])),
        ("sparse", &|| Workload::walk(&wide(), [2000; 2], 12.0, frames)),
        ("tile map", &|| Workload::walk(&places::tile_map(), [3000; 2], 16.0, frames)),
        ("gently uneven", &|| places::gently_uneven_town(frames)),
        ("mixed, mesh", &|| mixed(mesh)),
        ("mixed, boxes", &|| mixed(boxes)),
        ("terrain", &|| Workload::walk(&places::terrain(), [1000; 2], 150.0, frames)),
        ("three storeys", &|| Workload::walk(&Scene::interior(2000), [2000; 2], 12.0, frames)),
        ("three storeys, 200 × 200", &|| {
            Workload::walk(&Scene::interior(2000), [200; 2], 12.0, frames)
        }),
    ];
    print_heading();
    for (name, workload) in scenes.iter().filter(|(name, _)| options.wants(name)) {
        race(options, name, &workload());
    }
    for path in &options.levels {
        let scene = Scene::of_mesh(Level::read(path, Import::default())?.mesh().clone());
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        for (name, targets) in [(name.to_string(), 2000), (format!("{name}, 40 targets"), 40)] {
            if options.wants(&name) {
                race(options, &name, &Workload::walk(&scene, [2000, targets], 12.0, frames));
            }
        }
    }
    Ok(())
}

/// Shows whether the engine has a cliff where it changes from one path to another.
pub(crate) fn sweep(options: &Options) -> Result<(), Box<dyn Error>> {
    let scene = Scene::town(Town::default().with_mesh(true));
    print_heading();
    for targets in [1, 3, 10, 16, 17, 30, 100, 300, 1000, 1500, 2000, 3000, 4000, 6000, 10_000] {
        let workload = Workload::walk(&scene, [10_000, targets], 20.0, options.frames as usize);
        race(options, &format!("10,000 × {targets}"), &workload);
    }
    Ok(())
}

fn print_heading() {
    println!("Each peer's columns say how many times longer it takes. Embree is at its quickest.");
    println!("{:<26}{:>8}{:>9}{:>8}{:>8}  peers", "scene", "rays", "our ms", "p99/50", "on AVX2");
}

fn race(options: &Options, name: &str, workload: &Workload) {
    let ((), our_build) = timed(|| {
        let mut world = Detection::new(Rules::Corrected);
        for (id, obstacle) in &workload.obstacles {
            world.set_obstacle(*id, obstacle.clone()).expect("a workload is valid");
        }
        world.prepare();
    });
    let mut notes = vec![format!("ready in {our_build:.1} ms")];

    #[cfg(feature = "embree")]
    let (embree, build) = timed(|| tickproof_benches::peers::Embree::new(&workload.mesh));
    #[cfg(feature = "embree")]
    let packets =
        ([false, true].map(|hint| embree.packets::<8>(hint)), embree.packets::<16>(false));
    #[cfg(feature = "obvhs")]
    let obvhs = (!options.quick).then(|| tickproof_benches::peers::Obvhs::new(&workload.mesh));
    let parry = (!options.quick).then(|| Parry::new(&workload.obstacles, &workload.mesh));

    let (mut copy, mut evictor) = (FrameInput::default(), Evictor::new(name.ends_with(COLD)));
    let mut peers: Vec<Entrant> = Vec::new();
    #[cfg(feature = "embree")]
    {
        notes.push(format!("Embree in {build:.1}"));
        let ways: Vec<Entrant> = vec![
            ("Embree 1", Box::new(Peer::new(workload, &embree))),
            ("Embree 8", Box::new(Peer::new(workload, &packets.0[0]))),
            ("Embree 8 coherent", Box::new(Peer::new(workload, &packets.0[1]))),
            ("Embree 16", Box::new(Peer::new(workload, &packets.1))),
        ];
        peers.push(quickest(ways, workload, options.runs, &mut evictor));
    }
    #[cfg(feature = "obvhs")]
    if let Some(obvhs) = &obvhs {
        peers.push(("obvhs", Box::new(Peer::new(workload, obvhs))));
    }
    if let Some(parry) = &parry {
        peers.push(("parry3d", Box::new(Peer::new(workload, parry))));
    }

    // A backend that ran each frame twice would have its branches learnt the second time.
    let (first, avx2) = (options.backend.unwrap_or_default(), Backend::from_name("avx2"));
    let backends = [Some(first), avx2.filter(|&avx2| avx2 != first)];
    let (mut ours, mut theirs) = (vec![Times::default(); 2], vec![Times::default(); peers.len()]);
    let (mut wrong, mut compared, mut rays) = (vec![0; peers.len()], 0, 0);
    for run in 0..options.runs {
        let game_on = |backend| {
            let mut game = Game::new(workload);
            game.world.set_backend(backend);
            game
        };
        let mut games: Vec<Game> = backends.into_iter().flatten().map(game_on).collect();
        for number in 0..workload.frames.len() {
            let engines = games.iter_mut().map(|game| game as &mut dyn Contender).zip(&mut ours);
            let others = peers.iter_mut().map(|(_, peer)| &mut **peer as _).zip(&mut theirs);
            for (contender, times) in engines.chain(others) {
                evictor.evict();
                times.frame(contender, &workload.frames, number, &mut copy);
            }
            if run == 0 && number % COMPARE_EVERY == 0 {
                let seen = games[0].seen();
                assert!(games[1..].iter().all(|game| game.seen() == seen), "the backends differ");
                compared += seen.len();
                for ((_, peer), wrong) in peers.iter().zip(&mut wrong) {
                    *wrong += disagreements(&seen, &peer.seen());
                }
            }
        }
        if run == 0 {
            games[0].verify(&copy, (2_000_000 / workload.mesh.indices().len()).clamp(2, 50));
            rays = games[0].world.reports().map(|(_, report)| report.rays()).sum();
        }
    }

    let on_avx2 = match (theirs.first().filter(|_| cfg!(feature = "embree")), avx2) {
        (Some(embree), Some(avx2)) => {
            format!("{:.2}", embree.mean() / ours[usize::from(avx2 != first)].mean())
        }
        _ => "-".into(),
    };
    let (mean, spread) = (ours[0].mean(), ours[0].percentile(0.99) / ours[0].percentile(0.5));
    print!("{name:<26}{rays:>8}{mean:>9.4}{spread:>8.2}{on_avx2:>8}");
    for (((name, _), times), wrong) in peers.iter().zip(theirs).zip(wrong) {
        print!("  {:5.2} {name}", times.mean() / mean);
        if wrong > 0 {
            notes.push(format!("{name} differs on {wrong} of {compared}"));
        }
    }
    println!("  ({})", notes.join(", "));
}

/// The winner of some heats, in which each way of calling a library does the whole walk alone. In
/// one race they would share its tree, and one would warm the caches for the next one's same rays.
#[cfg(feature = "embree")]
fn quickest<'a>(
    ways: Vec<Entrant<'a>>,
    workload: &Workload,
    runs: u32,
    evictor: &mut Evictor,
) -> Entrant<'a> {
    let mut heats: Vec<_> = ways.into_iter().map(|way| (way, Times::default())).collect();
    let mut copy = FrameInput::default();
    for _ in 0..runs {
        for ((_, way), times) in &mut heats {
            for number in 0..workload.frames.len() {
                evictor.evict();
                times.frame(&mut **way, &workload.frames, number, &mut copy);
            }
        }
    }
    let winner = heats.into_iter().min_by(|a, b| a.1.mean().total_cmp(&b.1.mean()));
    winner.expect("there are ways to try").0
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64() * 1e3)
}
