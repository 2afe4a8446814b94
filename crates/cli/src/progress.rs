//! Progress on stderr, drawn only on a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar of `total` steps, which clears itself when dropped.
pub(crate) fn bar(total: u64, doing: &str) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix} [{bar:30}] {pos}/{len} {wide_msg}")
        .expect("the template is fixed")
        .progress_chars("=> ");
    ProgressBar::new(total)
        .with_style(style)
        .with_prefix(doing.to_owned())
        .with_finish(ProgressFinish::AndClear)
}
