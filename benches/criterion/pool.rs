use std::cell::LazyCell;
use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::{BenchmarkId, Criterion, Throughput};
use slab::Slab;
use tickproof_fast::Rules;
use tickproof_fast::pool::Pool;
use tickproof_fast::spawner::{Pose, Spawner, Timer};

use crate::SIZES;

/// How many objects are released, and then acquired, in one go.
const BURST: usize = 64;

/// Times bursts that release random objects and then acquire as many. `handles` are the active
/// ones. Fetching them from that list is not timed: at a million it misses the cache, whatever the pool.
fn churn<P, H: Copy>(
    (pool, handles): &mut (P, Vec<H>),
    bursts: u64,
    random: &mut fastrand::Rng,
    release: impl Fn(&mut P, H),
    acquire: impl Fn(&mut P) -> H,
) -> Duration {
    let stretch = handles.len() / BURST;
    let burst = |_| {
        // One from each stretch of the list, so that none is chosen twice.
        let chosen: [usize; BURST] =
            std::array::from_fn(|index| index * stretch + random.usize(..stretch));
        let mut in_hand = black_box(chosen.map(|place| handles[place]));
        let start = Instant::now();
        in_hand.iter().for_each(|&handle| release(pool, handle));
        in_hand.fill_with(|| acquire(pool));
        let taken = start.elapsed();
        chosen.into_iter().zip(in_hand).for_each(|(place, handle)| handles[place] = handle);
        taken
    };
    (0..bursts).map(burst).sum()
}

/// Fills a pool, then releases a random tenth.
fn nine_tenths<P, H: Copy>(
    mut pool: P,
    capacity: usize,
    release: impl Fn(&mut P, H),
    acquire: impl Fn(&mut P) -> H,
) -> (P, Vec<H>) {
    let mut handles: Vec<H> = (0..capacity).map(|_| acquire(&mut pool)).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut handles);
    handles.drain(..capacity / 10).for_each(|handle| release(&mut pool, handle));
    (pool, handles)
}

pub(crate) fn bench(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("pool");
    group.throughput(Throughput::Elements(BURST as u64));
    let mut random = fastrand::Rng::with_seed(2);
    for capacity in SIZES {
        let release = |pool: &mut Pool<u64>, handle| assert!(pool.release(handle));
        let acquire = |pool: &mut Pool<u64>| pool.acquire().unwrap();
        let fresh = || Pool::new(Rules::Corrected, capacity, |_| 0).unwrap();
        let mut state = LazyCell::new(|| nine_tenths(fresh(), capacity, release, acquire));
        group.bench_function(BenchmarkId::new("fast", capacity), |bencher| {
            let state = &mut *state;
            bencher.iter_custom(|bursts| churn(state, bursts, &mut random, release, acquire));
            let lowest_inactive = state
                .0
                .iter()
                .zip(0..)
                .take_while(|((handle, _), slot)| handle.slot() == *slot)
                .count();
            let handle = acquire(&mut state.0);
            assert_eq!(handle.slot(), lowest_inactive);
            release(&mut state.0, handle);
        });

        let release = |slab: &mut Slab<u64>, key| assert!(slab.try_remove(key).is_some());
        let acquire = |slab: &mut Slab<u64>| slab.insert(0);
        let mut state = LazyCell::new(|| {
            nine_tenths(Slab::with_capacity(capacity), capacity, release, acquire)
        });
        group.bench_function(BenchmarkId::new("slab", capacity), |bencher| {
            let state = &mut *state;
            bencher.iter_custom(|bursts| churn(state, bursts, &mut random, release, acquire));
        });
    }
}

/// A burst of hits, and a step whose firings respawn them, with a tenth of the points free.
pub(crate) fn bench_spawner(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("spawner");
    group.throughput(Throughput::Elements(BURST as u64));
    let mut random = fastrand::Rng::with_seed(3);
    for points in SIZES {
        let mut spawner = LazyCell::new(|| {
            let timer = Timer::new(1.0 / BURST as f32, 1.0 / BURST as f32);
            let mut spawner =
                Spawner::new(Rules::Corrected, &vec![Pose::default(); points], timer).unwrap();
            (0..points).step_by(10).for_each(|point| assert!(spawner.hit(point).unwrap()));
            spawner
        });
        group.bench_function(BenchmarkId::new("fast", points), |bencher| {
            let spawner = &mut *spawner;
            bencher.iter(|| {
                (0..BURST).for_each(|_| while !spawner.hit(random.usize(..points)).unwrap() {});
                spawner.step(1.0, |_| random.u32(..)).unwrap().len()
            });
            assert!(spawner.occupancy().iter().all(|&targets| targets <= 1));
        });
    }
}
