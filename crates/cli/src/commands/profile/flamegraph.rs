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
    sampler.report().frames_post_processor(name_stages).build()?.flamegraph(&mut svg)?;
    ensure!(!svg.is_empty(), "the sampler caught nothing, so there is no flame graph");
    Ok(svg)
}

/// Rewrites a stack as its stage, and then the engine's functions within that stage.
#[cfg(unix)]
fn name_stages(stack: &mut pprof::Frames) {
    /// The functions that the engine keeps out of line for this, and the stages that they are.
    const STAGES: [(&str, &str); 7] = [
        ("hand_over", "hand-over"),
        ("stage_index", "index"),
        ("stage_broad_phase", "broad phase"),
        ("stage_rays", "rays"),
        ("stage_lists", "lists"),
        ("update_trees", "index"),
        // A pass with few targets is one function.
        ("pass", "pass"),
    ];
    const PLUMBING: [&str; 4] = ["{", "vectorize", "out_of_line", "dispatch"];

    let (mut names, mut stage) = (Vec::new(), "other");
    for symbol in stack.frames.iter().flatten() {
        let path = without_types(&symbol.name());
        let function = path.rsplit("::").next().unwrap_or_default();
        if let Some((_, found)) = STAGES.iter().find(|(name, _)| *name == function) {
            stage = found;
            break;
        }
        let in_engine = |part: &std::ffi::OsStr| {
            part == "fast" || part.to_string_lossy().starts_with("tickproof-fast")
        };
        let is_ours =
            path.starts_with("tickproof_") || symbol.filename.iter().flatten().any(in_engine);
        if is_ours && !PLUMBING.iter().any(|start| function.starts_with(start)) {
            names.push(function.to_owned());
        }
    }
    names.dedup();
    names.push(stage.into());
    let symbol = |name: String| {
        vec![pprof::Symbol { name: Some(name.into()), addr: None, lineno: None, filename: None }]
    };
    stack.frames = names.into_iter().map(symbol).collect();
    (stack.thread_name, stack.thread_id) = ("tickproof_fast::detection".into(), 0);
}

/// Drops whatever is in angle brackets. That leaves a path or, with debug information, a bare name.
#[cfg(unix)]
fn without_types(symbol: &str) -> String {
    let mut depth = 0;
    let is_outside = |&character: &char| {
        depth += i32::from(character == '<') - i32::from(character == '>');
        depth == 0 && character != '>'
    };
    symbol
        .replace("->", "")
        .chars()
        .filter(is_outside)
        .collect::<String>()
        .trim_end_matches(':')
        .into()
}

#[cfg(not(unix))]
pub(super) fn record(_: &Workload, _: &Engine) -> Result<Vec<u8>> {
    anyhow::bail!(UNSUPPORTED)
}
