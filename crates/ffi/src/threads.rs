//! Worker threads that worlds can share.

use std::sync::Arc;
use std::thread::{self, JoinHandle};

use tickproof_fast::Threads;
use tickproof_fast::rayon::{ThreadPool, ThreadPoolBuilder};

use crate::handle::{self, Kind};
use crate::status::{Failure, Outcome};
use crate::{TKP_ERROR_SYSTEM, TKP_ERROR_VALUE, TkpStatus};

const MAX_THREADS: usize = 256;

/// Worker threads for perception. Any number of worlds can share them.
pub struct TkpThreads(Arc<Workers>);

impl Kind for TkpThreads {
    const ARGUMENT: &'static str = "threads";
    const TAG: [u8; 8] = *b"tkp-thrd";
}

/// Fields drop in order: the pool tells its threads to end, and then they are waited for.
/// Whatever holds this must therefore drop the engine that shares the pool first.
pub(crate) struct Workers {
    pool: Arc<ThreadPool>,
    _running: Running,
}

/// Rayon does not wait for its threads, and a host may unload the library right after.
#[derive(Default)]
struct Running(Vec<JoinHandle<()>>);

impl Drop for Running {
    fn drop(&mut self) {
        for worker in self.0.drain(..) {
            // A job's panic was already reported by the call that ran it.
            let _ = worker.join();
        }
    }
}

impl Workers {
    fn start(count: usize) -> Outcome<Self> {
        let cores = || thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
        if count > MAX_THREADS {
            let problem = format_args!("must be at most {MAX_THREADS}, but is {count}");
            return Err(Failure::of(TKP_ERROR_VALUE, "count", problem));
        }
        let mut running = Running::default();
        let pool = ThreadPoolBuilder::new()
            .num_threads(if count == 0 { cores() } else { count })
            .spawn_handler(|worker| {
                let named = thread::Builder::new().name(format!("tickproof-{}", worker.index()));
                running.0.push(named.spawn(|| worker.run())?);
                Ok(())
            })
            .build()
            .map_err(|error| {
                Failure::new(TKP_ERROR_SYSTEM, format_args!("cannot start a thread: {error}"))
            })?;
        Ok(Self { pool: Arc::new(pool), _running: running })
    }

    /// The setting for an engine, and what keeps its threads alive. Null is the caller's thread.
    pub(crate) unsafe fn share(
        threads: *const TkpThreads,
    ) -> Outcome<(Threads, Option<Arc<Self>>)> {
        if threads.is_null() {
            return Ok((Threads::Off, None));
        }
        // SAFETY: the caller keeps the pointer rules.
        let workers = Arc::clone(&unsafe { handle::read(threads) }?.0);
        Ok((Threads::Pool(Arc::clone(&workers.pool)), Some(workers)))
    }
}

/// Starts `count` worker threads, at most 256. With 0, it starts one for each core.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tkp_threads_create(count: usize, out: *mut *mut TkpThreads) -> TkpStatus {
    // SAFETY: the caller keeps the pointer rules.
    unsafe { handle::create(out, || Ok(TkpThreads(Arc::new(Workers::start(count)?)))) }
}

/// Lets go of the threads. They end once no world uses them, and the call that lets go last waits
/// for that, so the library can then be unloaded. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tkp_threads_destroy(threads: *mut TkpThreads) -> TkpStatus {
    // SAFETY: the caller keeps the pointer rules.
    unsafe { handle::destroy(threads) }
}
