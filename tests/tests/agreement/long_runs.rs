//! Histories too long to generate as cases.

use std::collections::BTreeSet;

use tickproof_conformance::generate::Choices;
use tickproof_fast::Rules;
use tickproof_fast::limits::MAX_CAPACITY;
use tickproof_fast::pool::Pool;
use tickproof_tests::LongChase;

use crate::{announce, setting};

fn chase(rules: Rules) {
    let (guards, steps) = (1000, setting("TICKPROOF_CHASE_STEPS", 200));
    let chases = LongChase::new(guards).compare(rules, steps).unwrap();
    let share = 100 * chases / (guards * steps as usize);
    assert!((5..95).contains(&share), "guards must both chase and idle, but {share}% chase");
    let rules = rules.name();
    announce(format_args!(
        "{rules}: {guards} agents agree for {steps} steps, {share}% of them chasing"
    ));
}

#[test]
fn a_classic_chase_never_drifts() {
    chase(Rules::Classic);
}

#[test]
fn a_corrected_chase_never_drifts() {
    chase(Rules::Corrected);
}

/// The reference scans for a slot, so it cannot fill the largest pool. A sorted set can follow it.
#[test]
fn the_largest_pool_always_gives_its_lowest_slot() {
    let mut pool = Pool::new(Rules::Corrected, MAX_CAPACITY, |_| ()).unwrap();
    let mut handles: Vec<_> = std::iter::from_fn(|| pool.acquire()).collect();
    assert!(handles.iter().map(|handle| handle.slot()).eq(0..MAX_CAPACITY));

    let (mut free, mut choices) = (BTreeSet::new(), Choices::from_seed(0));
    for turn in 0..200_000 {
        let draining = turn / 500 % 2 == 0;
        if choices.below(8) < if draining { 5 } else { 2 } {
            // Each level of the pool's bit set changes words at a multiple of one of these.
            let word = choices.pick(&[1, 64, 4096, 262_144]);
            let near = choices.index(MAX_CAPACITY / word) * word;
            let slot = near.wrapping_add_signed(choices.signed(2) as isize) % MAX_CAPACITY;
            assert_eq!(pool.release(handles[slot]), free.insert(slot));
        } else {
            let handle = pool.acquire();
            assert_eq!(handle.map(|handle| handle.slot()), free.pop_first());
            if let Some(handle) = handle {
                let old = std::mem::replace(&mut handles[handle.slot()], handle);
                assert!(!pool.release(old));
            }
        }
        assert_eq!(pool.inactive(), free.len());
    }
}
