use anyhow::Result;
use tickproof_profile::measure::{Engine, Workload};

pub(super) const UNSUPPORTED: &str = "--flamegraph needs a Unix system, as pprof does";

/// Samples the engine in a run of its own, so that the figures are not disturbed.
#[cfg(unix)]
pub(super) fn record(workload: &Workload, engine: &Engine) -> Result<Vec<u8>> {
    use anyhow::{Context, ensure};
    use tickproof_profile::measure::Rehearsal;

    /// Out of step with anything periodic.
    const SAMPLES_PER_SECOND: i32 = 997;

    let rehearsal = Rehearsal::new(workload, engine)?;
    // Unwinding through these from a signal handler can deadlock.
    let sampler = pprof::ProfilerGuardBuilder::default()
        .frequency(SAMPLES_PER_SECOND)
        .blocklist(&["libc", "libgcc", "pthread", "vdso"])
        .build()
        .context("cannot start the sampler")?;
    rehearsal.play(std::time::Duration::from_secs(2))?;
    let mut svg = Vec::new();
    sampler.report().build()?.flamegraph(&mut svg)?;
    ensure!(!svg.is_empty(), "the sampler caught nothing, so there is no flame graph");
    Ok(svg)
}

#[cfg(not(unix))]
pub(super) fn record(_: &Workload, _: &Engine) -> Result<Vec<u8>> {
    anyhow::bail!(UNSUPPORTED)
}
