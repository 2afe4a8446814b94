//! Prints the hash for every backend, thread count and floating-point mode that this CPU has.
//! With `--reference`, prints the reference's hash alone.

mod flush;

use std::env::consts::ARCH;
use std::sync::{Arc, LazyLock};

use tickproof_conformance::Engine;
use tickproof_fast::rayon::ThreadPoolBuilder;
use tickproof_fast::{Backend, Threads};
use tickproof_tests::cross::{CASES, hash};

fn main() {
    LazyLock::force(&CASES);
    if std::env::args().any(|argument| argument == "--reference") {
        return println!("{:016x}", hash(&Engine::Reference));
    }
    for (flushes, mode) in [(false, ""), (true, ", flush-to-zero")] {
        let pool = ThreadPoolBuilder::new().num_threads(4).build().expect("threads can be started");
        if flushes {
            pool.broadcast(|_| flush::flush_to_zero());
            flush::flush_to_zero();
        }
        let pool = Threads::Pool(Arc::new(pool));
        for backend in Backend::available() {
            for (threads, count) in [(Threads::Off, "1 thread"), (pool.clone(), "4 threads")] {
                let hash = hash(&Engine::Fast { backend, threads });
                println!("{hash:016x} {ARCH} {backend}, {count}{mode}");
            }
        }
    }
}
