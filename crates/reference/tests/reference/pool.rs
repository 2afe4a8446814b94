//! The pool against a model that knows each object's owner.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use tickproof_reference::Rules;
use tickproof_reference::pool::Pool;

use crate::support::{any_rules, seeded};

#[test]
fn the_worked_example() {
    for (rules, left) in [(Rules::Classic, vec![11]), (Rules::Corrected, vec![10, 11])] {
        let mut pool = Pool::new(rules, 2, |slot| 10 + slot).unwrap();
        let handles = [(); 3].map(|()| pool.acquire());
        assert_eq!(handles.map(|handle| Some(handle?.slot())), [Some(0), Some(1), None]);
        let first = handles[0].unwrap();
        assert!(pool.release(first));
        assert_eq!(pool.acquire().map(|handle| handle.slot()), Some(0));
        assert_eq!(pool.release(first), rules == Rules::Classic);
        assert_eq!(pool.iter().map(|(_, object)| *object).collect::<Vec<_>>(), left);
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn long_histories_match_the_model(
        rules in any_rules(),
        capacity in 0..12usize,
        releases in vec(prop::option::weighted(0.7, any::<Index>()), 0..2000),
    ) {
        let mut pool = Pool::new(rules, capacity, |_| usize::MAX).unwrap();
        let (mut owners, mut handles) = (vec![None; capacity], Vec::new());
        for release in releases {
            match release {
                Some(which) if !handles.is_empty() => {
                    // Mostly recent tickets, or the pool would fill with ones never drawn.
                    let ticket = handles.len() - 1 - which.index(handles.len().min(24));
                    let handle: tickproof_reference::pool::Handle = handles[ticket];
                    let owner = owners[handle.slot()]
                        .take_if(|owner| rules == Rules::Classic || *owner == ticket);
                    prop_assert_eq!(pool.get_mut(handle).copied(), owner);
                    prop_assert_eq!(pool.release(handle), owner.is_some());
                }
                _ => {
                    let (handle, free) = (pool.acquire(), owners.iter().position(Option::is_none));
                    prop_assert_eq!(handle.map(|handle| handle.slot()), free);
                    if let Some(handle) = handle {
                        *pool.get_mut(handle).unwrap() = handles.len();
                        owners[handle.slot()] = Some(handles.len());
                        handles.push(handle);
                    }
                }
            }
            let expected = owners.iter().flatten().map(|ticket| (handles[*ticket], ticket));
            prop_assert!(pool.iter().eq(expected));
        }
    }
}
