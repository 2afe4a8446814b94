//! Ray queries against those of general ray tracers.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use glam::Vec3;
use tickproof_benches::Workload;
use tickproof_benches::peers::Parry;
use tickproof_fast::detection::Detection;
use tickproof_fast::{Ray, Rules};
use tickproof_profile::level::{Import, Level};
use tickproof_profile::scene::{Scene, Town};

use crate::Options;

const EYES: usize = 2000;
const RAYS_FROM_EACH: usize = 25;

/// Writes whether each ray met anything.
type Contender<'a> = (&'a str, &'a dyn Fn(&mut [bool]));

pub(crate) fn run(options: &Options) -> Result<(), Box<dyn Error>> {
    let mut scenes = vec![
        ("town as a mesh".to_owned(), Scene::town(Town::default().with_mesh(true))),
        ("town as boxes".to_owned(), Scene::town(Town::default())),
        ("three storeys".to_owned(), Scene::interior(EYES)),
    ];
    scenes.retain(|(name, _)| options.wants(name));
    for path in &options.levels {
        let scene = Scene::of_mesh(Level::read(path, Import::default())?.mesh().clone());
        scenes.push((path.display().to_string(), scene));
    }
    scenes.iter().try_for_each(|(name, scene)| {
        race(options, name, &Workload::walk(scene, [EYES, 1], 1.0, 1))
    })
}

/// Rays of 2 to 50 m from where a crowd's eyes are, roughly level, in no order.
fn scattered_rays(eyes: &[Vec3]) -> Result<Vec<Ray>, tickproof_fast::Error> {
    let mut random = fastrand::Rng::with_seed(3);
    let ray = |_| {
        let (sin, cos) = (random.f32() * std::f32::consts::TAU).sin_cos();
        let direction = Vec3::new(sin, cos, 0.4 * random.f32() - 0.2);
        Ray::along(eyes[random.usize(..eyes.len())], direction, 2.0 + 48.0 * random.f32())
    };
    (0..eyes.len() * RAYS_FROM_EACH).map(ray).collect()
}

fn race(options: &Options, name: &str, workload: &Workload) -> Result<(), Box<dyn Error>> {
    let mut world = Detection::new(Rules::Corrected);
    world.set_backend(options.backend.unwrap_or_default());
    workload.obstacles.iter().try_for_each(|(id, it)| world.set_obstacle(*id, it.clone()))?;
    world.prepare();
    let (rays, valid) = (&scattered_rays(&workload.frames[0].eyes)?, "the rays are valid");
    let parry = Parry::new(&workload.obstacles, &workload.mesh);
    #[cfg(feature = "embree")]
    let embree = tickproof_benches::peers::Embree::new(&workload.mesh);

    println!("\n{name}: {} triangles, {} rays", workload.mesh.indices().len(), rays.len());
    let any_hit: &[Contender] = &[
        ("blocked_batch", &|met| world.blocked_batch(rays, met).expect(valid)),
        ("blocked", &each(rays, |ray| world.blocked(ray).expect(valid))),
        #[cfg(feature = "embree")]
        ("Embree rtcOccluded1", &each(rays, |ray| embree.blocks([ray.from, ray.to]))),
        #[cfg(feature = "embree")]
        ("Embree rtcOccluded8", &|met| in_packets(&embree, rays, met)),
        ("parry3d, any hit", &each(rays, |ray| parry.blocks([ray.from, ray.to]))),
    ];
    time(options, rays.len(), any_hit);
    let nearest: &[Contender] = &[
        ("raycast_batch", &|met| {
            let mut hits = [None; 256];
            for (rays, met) in rays.chunks(hits.len()).zip(met.chunks_mut(hits.len())) {
                world.raycast_batch(rays, &mut hits[..rays.len()]).expect(valid);
                met.iter_mut().zip(black_box(&hits)).for_each(|(met, hit)| *met = hit.is_some());
            }
        }),
        ("raycast", &each(rays, |ray| black_box(world.raycast(ray).expect(valid)).is_some())),
        #[cfg(feature = "embree")]
        ("Embree rtcIntersect1", &each(rays, |ray| embree.first_hit([ray.from, ray.to]).is_some())),
        (
            "parry3d, no normal",
            &each(rays, |ray| parry.first_hit(ray.from, ray.to - ray.from, 1.0).is_some()),
        ),
    ];
    time(options, rays.len(), nearest);
    Ok(())
}

fn each(rays: &[Ray], meets: impl Fn(Ray) -> bool) -> impl Fn(&mut [bool]) {
    move |met| rays.iter().zip(met).for_each(|(&ray, met)| *met = meets(ray))
}

#[cfg(feature = "embree")]
fn in_packets(embree: &tickproof_benches::peers::Embree, rays: &[Ray], met: &mut [bool]) {
    use tickproof_benches::peers::Tracer;
    let (pairs, mut clear): (Vec<_>, _) =
        ((0..rays.len() as u32).map(|at| (at, 0)).collect(), Vec::new());
    let ends = |(at, _): (u32, u32)| [rays[at as usize].from, rays[at as usize].to];
    embree.packets::<8>(false).keep_clear(&pairs, ends, &mut clear);
    met.fill(true);
    clear.iter().for_each(|&(at, _)| met[at as usize] = false);
}

/// Takes the contenders in turn, and prints each one's quickest run beside the first one's.
fn time(options: &Options, rays: usize, contenders: &[Contender]) {
    // The engine gives the same answers in either mode.
    #[cfg(feature = "embree")]
    let _mode = tickproof_benches::peers::FlushToZero::begin();
    let mut results = vec![(f64::INFINITY, vec![false; rays]); contenders.len()];
    for _ in 0..options.runs * 3 {
        for ((_, cast), (quickest, met)) in contenders.iter().zip(&mut results) {
            let start = Instant::now();
            cast(met);
            *quickest = quickest.min(start.elapsed().as_secs_f64() * 1e9 / rays as f64);
        }
    }
    let (ours, right) = &results[0];
    for ((name, _), (taken, met)) in contenders.iter().zip(&results) {
        let wrong = met.iter().zip(right).filter(|(a, b)| a != b).count();
        println!("  {name:<24}{taken:>8.1} ns a ray {:>6.2}×  {wrong} disagree", taken / ours);
    }
}
