use std::fs::{self, File};
use std::path::Path;

use criterion::profiler::Profiler;
use pprof::ProfilerGuard;

/// Writes `flamegraph.svg` into a benchmark's folder when criterion is given `--profile-time`.
#[derive(Default)]
pub(crate) struct Flamegraph(Option<ProfilerGuard<'static>>);

impl Profiler for Flamegraph {
    fn start_profiling(&mut self, _: &str, _: &Path) {
        self.0 = Some(ProfilerGuard::new(997).expect("the profiler starts"));
    }

    fn stop_profiling(&mut self, _: &str, folder: &Path) {
        let Some(guard) = self.0.take() else { return };
        let path = folder.join("flamegraph.svg");
        let file = fs::create_dir_all(folder)
            .and_then(|()| File::create(&path))
            .expect("the folder is writable");
        guard
            .report()
            .build()
            .and_then(|report| report.flamegraph(file))
            .expect("the graph is drawn");
        println!("\n{}", path.display());
    }
}
