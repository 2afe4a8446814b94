/// Where a pass runs. The results are the same wherever that is.
///
/// Rayon's own queue allocates now and then when it is handed work from outside the pool. Call
/// the pass from one of the pool's threads to avoid that, and the cost of waking the pool. A thread
/// also grows its buffers when it takes a far larger share of a pass than it has before.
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
            match self {
                Self::Off => {}
                Self::Ambient => return fork(a, b, &work),
                Self::Pool(pool) => return pool.install(|| fork(a, b, &work)),
            }
        }
        a.iter_mut().zip(b).for_each(|(a, b)| work(a, b));
    }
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
