#[cfg(feature = "rayon")]
use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

/// Where a pass runs. The results are the same wherever that is.
///
/// The caller's thread takes a share of the work, in place of one of the pool's. A pass that is
/// called from outside the pool makes one small allocation to hand work over, and one called from
/// inside makes none. A thread also grows its buffers when it takes a far larger share of a pass
/// than it has before.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Threads {
    /// On the caller's thread alone.
    #[default]
    Off,
    /// On the rayon pool that the caller is running in, or else rayon's global pool.
    #[cfg(feature = "rayon")]
    Ambient,
    /// On this pool.
    #[cfg(feature = "rayon")]
    Pool(std::sync::Arc<rayon::ThreadPool>),
}

impl Threads {
    pub(crate) fn count(&self) -> usize {
        match self {
            Self::Off => 1,
            #[cfg(feature = "rayon")]
            Self::Ambient => rayon::current_num_threads(),
            #[cfg(feature = "rayon")]
            Self::Pool(pool) => pool.current_num_threads(),
        }
    }

    /// Runs `work` on each pair of items, at the same time if there are threads for it.
    pub(crate) fn zip<A: Send, B: Send>(
        &self,
        a: &mut [A],
        b: &mut [B],
        work: impl Fn(&mut A, &mut B) + Sync,
    ) {
        #[cfg(feature = "rayon")]
        if a.len() > 1 {
            let (work, done) = (&work, &AtomicBool::new(false));
            return match self {
                Self::Pool(pool) if pool.current_thread_index().is_none() => {
                    pool.in_place_scope(|scope| lend_a_hand(scope, a, b, work, done));
                }
                Self::Ambient if rayon::current_thread_index().is_none() => {
                    rayon::in_place_scope(|scope| lend_a_hand(scope, a, b, work, done));
                }
                _ => fork(a, b, work),
            };
        }
        a.iter_mut().zip(b).for_each(|(a, b)| work(a, b));
    }
}

/// Does the first pair's work on a thread outside the pool. If it only waited, two wake-ups would
/// come before the work and one after.
#[cfg(feature = "rayon")]
fn lend_a_hand<'scope, A: Send, B: Send>(
    scope: &rayon::Scope<'scope>,
    a: &'scope mut [A],
    b: &'scope mut [B],
    work: &'scope (impl Fn(&mut A, &mut B) + Sync),
    done: &'scope AtomicBool,
) {
    let ((own_a, other_a), (own_b, other_b)) = (a.split_at_mut(1), b.split_at_mut(1));
    scope.spawn(|_| {
        fork(other_a, other_b, work);
        done.store(true, Ordering::Relaxed);
    });
    fork(own_a, own_b, work);

    // The others are in their last turn, which is shorter than falling asleep and being woken.
    let start = Instant::now();
    while !done.load(Ordering::Relaxed) && start.elapsed() < Duration::from_micros(100) {
        std::thread::yield_now();
    }
    // Lets the job that has just finished tell the scope so.
    std::thread::yield_now();
}

/// Splits with `join`, which unlike `spawn` keeps its jobs on the stack.
#[cfg(feature = "rayon")]
fn fork<A: Send, B: Send>(a: &mut [A], b: &mut [B], work: &(impl Fn(&mut A, &mut B) + Sync)) {
    if let [only] = a {
        return work(only, &mut b[0]);
    }
    let half = a.len() / 2;
    let ((a0, a1), (b0, b1)) = (a.split_at_mut(half), b.split_at_mut(half));
    rayon::join(|| fork(a0, b0, work), || fork(a1, b1, work));
}
