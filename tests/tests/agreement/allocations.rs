//! Once its buffers fit the scene, a frame of any mechanic allocates nothing.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use glam::{Quat, Vec3};
use tickproof_conformance::generate::Choices;
use tickproof_fast::chase::{Agent, Chase};
use tickproof_fast::collision::{Body, Collision, Fixed, Move, Resize, Tile, TileMap};
use tickproof_fast::detection::{Detection, Observer, Sight, Target};
use tickproof_fast::pool::Pool;
use tickproof_fast::projectiles::{Projectiles, Shot};
use tickproof_fast::rotation::{Rotation, Turning};
use tickproof_fast::spawner::{Pose, Spawner, Timer};
use tickproof_fast::{Id, Obstacle, Ray, Rules, Snapshot, Threads};
use tickproof_profile::scene::{Crowd, FRAME_SECONDS, Scene, Town};

const WARM_UP: u32 = 120;
const STEADY: u32 = 240;
const CROWD: usize = 1500;

thread_local! {
    /// Where this thread's allocations are counted. Other tests run beside these.
    static COUNTER: Cell<Option<&'static AtomicUsize>> = const { Cell::new(None) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes to `System` unchanged. The counter has no destructor and allocates nothing.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count();
        // SAFETY: the caller's promises are those that `System` needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count();
        // SAFETY: as above, and the block came from `System`.
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

fn count() {
    COUNTER.get().inspect(|counter| _ = counter.fetch_add(1, Ordering::Relaxed));
}

/// The frames after the warm-up that allocate, on this thread or on any that shares its counter.
fn allocating_frames(mut frame: impl FnMut(u32)) -> Vec<u32> {
    let counter = COUNTER.get().unwrap_or_else(|| Box::leak(Box::default()));
    COUNTER.set(Some(counter));
    let allocates = |&number: &u32| {
        let before = counter.load(Ordering::Relaxed);
        frame(number);
        number >= WARM_UP && counter.load(Ordering::Relaxed) > before
    };
    (0..WARM_UP + STEADY).filter(allocates).collect()
}

/// In a pool, a thread's buffers also grow when chance gives it more of the work than it has had
/// before. That soon stops, so there the frames are played again until it has.
#[track_caller]
fn assert_steady(mut frame: impl FnMut(u32)) {
    let laps = if rayon::current_thread_index().is_some() { 8 } else { 1 };
    let mut allocating = Vec::new();
    for _ in 0..laps {
        allocating = allocating_frames(&mut frame);
        if allocating.is_empty() {
            return;
        }
    }
    panic!("these frames allocated: {allocating:?}");
}

/// Runs a test inside a pool, as a game's own job would be.
fn inside_a_pool(threads: usize, test: impl FnOnce(Threads) + Send) {
    let counter: &'static AtomicUsize = Box::leak(Box::default());
    let pool = rayon::ThreadPoolBuilder::new().start_handler(move |_| COUNTER.set(Some(counter)));
    let pool = Arc::new(pool.num_threads(threads).build().unwrap());
    // On a busy machine a thread can be slow to start, and starting allocates.
    pool.broadcast(|_| rayon::yield_now());
    pool.install(|| test(Threads::Pool(pool.clone())));
}

#[test]
fn the_counter_sees_an_allocation_and_every_thread_of_a_pool() {
    inside_a_pool(2, |_| {
        let counts = |_: rayon::BroadcastContext<'_>| COUNTER.get().is_some();
        assert_eq!(rayon::broadcast(counts), [true; 2]);
        let frame = |frame| drop(black_box((frame == 200).then(|| vec![frame])));
        assert_eq!(allocating_frames(frame), [200]);
    });
}

/// A town with a walking crowd and swinging doors. Every frame is worked out beforehand.
struct Street {
    scene: Scene,
    frames: Vec<Crowd>,
}

impl Street {
    fn new(observers: usize, targets: usize) -> Self {
        let scene = Scene::town(Town::for_crowd(CROWD).with_mesh(true));
        let walk = |crowd: &Crowd| {
            let mut next = crowd.clone();
            next.step();
            Some(next)
        };
        let frames = std::iter::successors(Some(scene.crowd(observers, targets, 1)), walk);
        Self { frames: frames.take((WARM_UP + STEADY) as usize).collect(), scene }
    }

    fn doors(&self, frame: u32) -> impl Iterator<Item = (Id, Obstacle)> {
        // They keep pace with some of the crowd, so their tree wears out as well.
        let hinges = self.frames[frame as usize].observers().positions().iter().step_by(7);
        (2_000_000_000..).zip(hinges).map(move |(id, &hinge)| {
            let swing = Quat::from_rotation_z(frame as f32 * 0.05 + (id % 7) as f32);
            (
                id,
                Obstacle::turned_cuboid(
                    hinge + swing * Vec3::X * 2.0,
                    Vec3::new(0.8, 0.05, 1.5),
                    swing,
                ),
            )
        })
    }
}

fn detection(
    rules: Rules,
    sight: Sight,
    targets: usize,
    threads: Threads,
    adjust: fn(&mut Detection),
) {
    let (street, mut world) = (Street::new(CROWD, targets), Detection::new(rules));
    world.set_threads(threads);
    adjust(&mut world);
    let first = &street.frames[0];
    let (mut eyes, mut quarry) = (first.observers().ids().to_vec(), first.targets().ids().to_vec());
    eyes.iter().for_each(|&id| {
        world.set_observer(id, Observer::new(Vec3::ZERO).with_sight(sight.clone())).unwrap()
    });
    quarry.iter().for_each(|&id| world.set_target(id, Target::new(Vec3::ZERO)).unwrap());
    street
        .scene
        .obstacles()
        .iter()
        .for_each(|(id, it)| world.set_obstacle(*id, it.clone()).unwrap());

    let (mut choices, mut changes) = (Choices::from_seed(0), 0);
    assert_steady(|frame| {
        // Trading places changes every list at once.
        if frame % 25 == 24 {
            choices.shuffle(&mut eyes);
            choices.shuffle(&mut quarry);
        }
        let crowd = &street.frames[frame as usize];
        street.doors(frame).for_each(|(id, door)| world.set_obstacle(id, door).unwrap());
        world
            .move_observers(&eyes, crowd.observers().positions(), crowd.observers().forwards())
            .unwrap();
        world.move_targets(&quarry, crowd.targets().positions()).unwrap();
        world.pass(FRAME_SECONDS).unwrap();
        changes += world
            .changes()
            .map(|(_, it)| it.gained().len() + it.remembered().count())
            .sum::<usize>();
        black_box(world.explain(eyes[0], quarry[0]).unwrap());
    });
    assert!(changes > 100);
}

#[test]
fn detection_on_one_thread() {
    detection(Rules::Corrected, Sight::cone(90.0, 20.0), CROWD, Threads::Off, |_| {});
}

#[test]
fn detection_of_a_few_targets() {
    detection(Rules::Corrected, Sight::cone(90.0, 20.0), 8, Threads::Off, |_| {});
}

/// A target in the lose range sends some of these passes down the thin path.
#[test]
fn detection_of_fewer_still() {
    let sight = Sight::cone(90.0, 20.0).with_lose_range(20.02);
    detection(Rules::Corrected, sight, 4, Threads::Off, |_| {});
}

#[test]
fn detection_with_every_option() {
    let sight =
        Sight::cone(120.0, 12.0).with_memory(0.3).with_lose_range(15.0).with_close_radius(2.0);
    detection(Rules::Corrected, sight.with_interval(0.04), CROWD, Threads::Off, |world| {
        world.track_in_area(true);
        world.set_budget(Some(10_000));
    });
}

#[test]
fn detection_inside_a_pool() {
    for threads in [2, 5] {
        let sight = Sight::cone(90.0, 20.0).with_memory(0.3);
        inside_a_pool(threads, |threads| {
            detection(Rules::Corrected, sight, CROWD, threads, |_| {})
        });
    }
}

fn chase(threads: Threads) {
    let (street, mut world) = (Street::new(CROWD, 200), Chase::new(Rules::Corrected));
    let (guards, runners) = (street.frames[0].observers(), street.frames[0].targets());
    world.set_threads(threads);
    for (&id, &position) in guards.ids().iter().zip(guards.positions()) {
        world
            .set_agent(id, Agent::new(position).with_sight(Sight::default().with_memory(1.0)))
            .unwrap();
    }
    runners.ids().iter().for_each(|&id| world.set_target(id, Target::new(Vec3::ZERO)).unwrap());
    street
        .scene
        .obstacles()
        .iter()
        .for_each(|(id, it)| world.set_obstacle(*id, it.clone()).unwrap());
    assert_steady(|frame| {
        let ordered = frame as usize % 100;
        street.doors(frame).for_each(|(id, door)| world.set_obstacle(id, door).unwrap());
        world
            .move_targets(runners.ids(), street.frames[frame as usize].targets().positions())
            .unwrap();
        world
            .step(FRAME_SECONDS, &guards.ids()[..ordered], &guards.positions()[..ordered])
            .unwrap();
    });
    assert!(world.agents().any(|(_, guard)| guard.chasing.is_some()));
}

#[test]
fn chase_on_one_thread_and_inside_a_pool() {
    chase(Threads::Off);
    inside_a_pool(2, chase);
}

#[test]
fn projectiles() {
    let (street, mut world) = (Street::new(200, 0), Projectiles::new(2000).unwrap());
    street
        .scene
        .obstacles()
        .iter()
        .for_each(|(id, it)| world.set_obstacle(*id, it.clone()).unwrap());
    let (mut hits, mut expired) = (0, 0);
    assert_steady(|frame| {
        street.doors(frame).for_each(|(id, door)| world.set_obstacle(id, door).unwrap());
        let guns = street.frames[frame as usize].observers();
        for (&position, &forward) in guns.positions().iter().zip(guns.forwards()) {
            world.fire(frame, Shot::new(position, forward, 60.0, 15.0)).unwrap();
        }
        let outcome = world.step(FRAME_SECONDS).unwrap();
        (hits, expired) = (hits + outcome.hits().len(), expired + outcome.expired().len());
    });
    assert!(hits > 0 && expired > 0);
}

#[test]
fn rotation() {
    let (ids, mut world) = (Vec::from_iter(0..500), Rotation::new(Rules::Corrected));
    let turning = Turning::default().with_aligned_within(0.1);
    ids.iter().for_each(|&id| world.set_agent(id, id as f32, turning).unwrap());
    let (positions, targets) = (vec![Vec3::ZERO; ids.len()], vec![Vec3::X; ids.len()]);
    assert_steady(|frame| {
        let listed = if frame % 2 == 0 { ids.len() } else { frame as usize };
        world
            .step(FRAME_SECONDS, &ids[..listed], &positions[..listed], &targets[..listed])
            .unwrap();
    });
    assert!(ids.iter().all(|&id| world.is_aligned(id) || id >= WARM_UP + STEADY - 1));
}

#[test]
fn collision() {
    let map =
        TileMap::from_rows(16, &["#........#", "#..##....#", "#........#", "##########"]).unwrap();
    for rules in [Rules::Classic, Rules::Corrected] {
        let (ids, mut world) =
            (Vec::from_iter(0..500), Collision::new(rules, map.clone()).unwrap());
        world.track_strikes(true);
        let start = |id: Id| Body::new(Fixed::from_px(16 + id % 100), Fixed::from_px(32));
        ids.iter().for_each(|&id| world.set_body(id, start(id)).unwrap());
        let moves = [3, -3].map(|dx| vec![Move::new(Fixed::from_px(dx), Fixed::ONE); ids.len()]);
        assert_steady(|frame| {
            let listed = if frame % 2 == 0 { ids.len() } else { frame as usize };
            world
                .resize(frame % 7, if frame % 3 == 0 { Resize::Grow } else { Resize::Shrink })
                .unwrap();
            if rules == Rules::Corrected {
                world
                    .set_tile(6, 1, if frame % 2 == 0 { Tile::Solid } else { Tile::OneWay })
                    .unwrap();
            }
            world.step(&ids[..listed], &moves[frame as usize / 50 % 2][..listed]).unwrap();
        });
        assert!(world.bodies().any(|(_, body)| body.floor));
    }
}

#[test]
fn pool_and_spawner() {
    for rules in [Rules::Classic, Rules::Corrected] {
        let mut pool = Pool::new(rules, 5000, |slot| slot).unwrap().with_reset(|it| *it += 1);
        let mut spawner =
            Spawner::new(rules, &[Pose::default(); 300], Timer::new(0.0, 0.001)).unwrap();
        let (mut choices, mut spawned) = (Choices::from_seed(0), 0);
        // These need no warm-up, so they are left alone until it is over.
        assert_steady(|frame| {
            for _ in WARM_UP..frame {
                pool.acquire();
                spawner.hit(choices.index(300)).unwrap();
            }
            if frame >= WARM_UP {
                pool.retain(|_, _| !choices.one_in(50));
                spawned += spawner.step(0.5, |_| choices.below(1000)).unwrap().len();
            }
        });
        assert!(pool.active() > 1000 && spawned > 1000);
    }
}

#[test]
fn rolling_back_and_casting_rays() {
    let place = |id: Id| Vec3::new((id % 20) as f32, (id / 20) as f32, 0.0);
    let (mut chase, mut bullets) = (Chase::new(Rules::Corrected), Projectiles::new(50).unwrap());
    let sight = Sight::cone(120.0, 9.0).with_memory(0.5).with_interval(0.05);
    (0..300).for_each(|id| {
        chase.set_agent(id, Agent::new(place(id)).with_sight(sight.clone())).unwrap()
    });
    (0..8).for_each(|id| chase.set_target(1000 + id, Target::new(place(id * 37))).unwrap());
    let door = |frame: u32| Obstacle::cuboid(place(frame % 20), Vec3::ONE);
    bullets.set_obstacle(1, door(0)).unwrap();
    let mut saved = [Snapshot::new(), Snapshot::new()];
    chase.step(0.1, &[], &[]).unwrap();
    assert_steady(|frame| {
        bullets.cancel(frame % 30);
        bullets.fire(frame % 30, Shot::new(place(frame % 100), Vec3::NEG_Y, 1.0, 9.0)).unwrap();
        chase.snapshot(&mut saved[0]);
        bullets.snapshot(&mut saved[1]);
        for _ in 0..3 {
            bullets.move_obstacle(1, door(frame)).unwrap();
            black_box(bullets.raycast(Ray::between(place(99), Vec3::ZERO)).unwrap());
            chase.step(FRAME_SECONDS, &[], &[]).unwrap();
            bullets.step(FRAME_SECONDS).unwrap();
        }
        chase.restore(&saved[0]).unwrap();
        bullets.restore(&saved[1]).unwrap();
        assert_eq!(chase.state_hash(), saved[0].state_hash());
    });
}
