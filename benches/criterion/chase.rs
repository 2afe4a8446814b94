use std::cell::LazyCell;

use criterion::{BenchmarkId, Criterion, Throughput};
use tickproof_benches::Workload;
use tickproof_fast::Rules;
use tickproof_fast::chase::{Agent, Chase, Movement};
use tickproof_fast::detection::{Sight, Target};
use tickproof_profile::scene::{Scene, Town};

use crate::{DT, SIZES};

/// Fills either engine with the workload's town, agents and targets.
macro_rules! filled {
    ($engine:ty, $workload:expr, $agents:expr) => {{
        let (mut world, frame) = (<$engine>::new(Rules::Corrected), &$workload.frames[0]);
        $workload
            .obstacles
            .iter()
            .for_each(|(id, obstacle)| world.set_obstacle(*id, obstacle.clone()).unwrap());
        for (&id, &position) in $workload.target_ids.iter().zip(&frame.targets) {
            world.set_target(id, Target::new(position)).unwrap();
        }
        for index in 0..$agents {
            let agent = Agent::new(frame.eyes[index])
                .with_yaw(index as f32)
                .with_sight(Sight::cone(90.0, 20.0));
            // They stop well short, so that the scene stays as it began however long it runs.
            let agent = agent.with_movement(Movement::default().with_stop_radius(8.0));
            world.set_agent($workload.observer_ids[index], agent).unwrap();
        }
        world.step(DT, &[], &[]).unwrap();
        world
    }};
}

/// Agents in a town of their own density, with one target for every ten of them.
pub(crate) fn bench(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("chase");
    group.sample_size(10);
    for count in SIZES {
        let mut world = LazyCell::new(|| {
            let workload =
                Workload::walk(&Scene::town(Town::for_crowd(count)), [count, count / 10], 20.0, 1);
            let fast = filled!(Chase, workload, count);
            let reference = filled!(tickproof_reference::chase::Chase, workload, 4);
            assert!(
                workload.observer_ids[..4].iter().all(|&id| fast.agent(id) == reference.agent(id))
            );
            fast
        });
        group.throughput(Throughput::Elements(count as u64));
        group.bench_function(BenchmarkId::new("fast", count), |bencher| {
            let world = &mut *world;
            bencher.iter(|| world.step(DT, &[], &[]).unwrap());
        });
    }
}
