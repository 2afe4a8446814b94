//! The spawner: examples, and a model that goes through every firing.

use proptest::collection::vec;
use proptest::prelude::*;
use tickproof_reference::Rules;
use tickproof_reference::spawner::{Spawner, Timer};

use crate::support::{any_rules, seeded};

#[test]
fn the_worked_example() {
    let draw = |firing: u64| [5, 2, 7][firing as usize % 3];
    let mut range = Spawner::new(Rules::Corrected, 4, Timer::default()).unwrap();
    assert_eq!(range.step(3.5, draw), Ok(vec![]));
    assert_eq!([0, 1, 3, 3].map(|point| range.hit(point).unwrap()), [true, true, true, false]);
    assert_eq!(range.step(3.0, draw), Ok(vec![3]));
    assert_eq!(range.occupancy(), [0, 0, 1, 1]);
    assert_eq!(range.step(6.0, draw), Ok(vec![1, 0]));
}

#[test]
fn the_timer_fires_on_the_step_that_reaches_it() {
    for (delay, dt, steps) in [(3.0, 0.02, 150), (0.0, 0.0, 1), (3.0, 2.999_999, 2)] {
        let mut range = Spawner::new(Rules::Classic, 1, Timer::new(delay, 3.0)).unwrap();
        range.hit(0).unwrap();
        assert_eq!((1..200).find(|_| range.step(dt, |_| 0).unwrap() == [0]), Some(steps));
    }
}

#[test]
fn a_long_interval_fires_once_in_each() {
    let mut range = Spawner::new(Rules::Classic, 1, Timer::new(0.0, 50.0)).unwrap();
    let spawns = [(); 6].map(|()| {
        range.hit(0).unwrap();
        range.step(20.0, |_| 0).unwrap().len()
    });
    assert_eq!(spawns, [1, 0, 1, 0, 1, 0]);
}

#[test]
fn idle_firings_are_counted_without_being_run() {
    let mut range = Spawner::new(Rules::Classic, 1, Timer::new(0.0, 1.0 / 512.0)).unwrap();
    for _ in 0..100 {
        range.step(60.0, |_| unreachable!("no object is inactive")).unwrap();
    }
    range.hit(0).unwrap();
    let mut asked = Vec::new();
    let draw = |firing| {
        asked.push(firing);
        0
    };
    range.step(1.0, draw).unwrap();
    assert_eq!(asked, [100 * 60 * 512 + 1]);
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn histories_match_the_model(
        rules in any_rules(),
        points in 1..7usize,
        (delay, interval) in (0..40u8, 1..20u8),
        draws in vec(0..1000u32, 1..5),
        steps in vec((vec(0..60usize, 0..4), 0..30u8), 0..40),
    ) {
        // Eighths of a second add up exactly, so the model can count in whole ones.
        let seconds = |eighths: u8| f32::from(eighths) / 8.0;
        let draw = |firing: u64| draws[firing as usize % draws.len()];
        let mut range = Spawner::new(rules, points, Timer::new(seconds(delay), seconds(interval)))?;
        let (mut standing, mut now, mut fired): (Vec<usize>, _, _) = ((0..points).collect(), 0, 0);

        for (hits, dt) in steps {
            for point in hits.into_iter().map(|hit| hit % points) {
                let target = standing.iter().position(|&at| at == point);
                prop_assert_eq!(range.hit(point)?, target.map(|at| standing.remove(at)).is_some());
            }
            now += u64::from(dt);
            let before = standing.len();
            while u64::from(delay) + fired * u64::from(interval) <= now {
                let allowed = |point: &usize| rules == Rules::Classic || !standing.contains(point);
                let choices: Vec<usize> = (0..points).filter(allowed).collect();
                if standing.len() < points {
                    standing.push(choices[draw(fired) as usize % choices.len()]);
                }
                fired += 1;
            }
            prop_assert_eq!(&range.step(seconds(dt), draw)?, &standing[before..]);
            let count = |point| standing.iter().filter(|&&at| at == point).count() as u32;
            prop_assert_eq!(range.occupancy(), (0..points).map(count).collect::<Vec<_>>());
        }
    }
}
