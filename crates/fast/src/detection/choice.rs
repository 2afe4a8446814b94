//! Chooses between the dense path and the thin one, from counts.

use super::thin::Counts;

/// A way through a pass. Both give the same results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Path {
    Dense,
    #[default]
    Thin,
}

/// Paths for a test to force, where the engine would otherwise choose.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Forced {
    /// The thin path, or else the dense one.
    pub thin: Option<bool>,
    /// Wall lists wherever they apply, or else nowhere.
    pub walls: Option<bool>,
}

/// What each thing costs, in about CPU cycles. `just sweep` shows how well they fit.
mod cost {
    pub(super) const DENSE_OBSERVER: usize = 520;
    pub(super) const DENSE_TARGET: usize = 15;
    pub(super) const THIN_WATCHER: usize = 50;
    pub(super) const THIN_TARGET: usize = 50;
    pub(super) const THIN_CANDIDATE: usize = 16;
    /// A target that has rays must search the obstacles alone.
    pub(super) const THIN_BUNDLE: usize = 450;
}

/// About one candidate in this many becomes a ray.
const CANDIDATES_PER_RAY: usize = 5;

/// With more rays than this for each observer, the thin path is not worth counting for.
const MOST_RAYS: u64 = 12;

/// How many passes go by before a thin path that was turned down is counted again.
const PATIENCE: u32 = 30;

#[derive(Debug, Default)]
pub(super) struct Chooser {
    pub(super) forced: Forced,
    last: Path,
    wait: u32,
}

/// What is known before anything is counted.
pub(super) struct Crowd {
    pub(super) observers: usize,
    pub(super) targets: usize,
    pub(super) rays_last_time: u64,
    /// Whether every observer needs a check in full, which the thin path is slower at.
    pub(super) all_round: bool,
}

impl Chooser {
    /// `count` makes the first half of the thin path's index, and is always called before that
    /// path is chosen.
    #[inline(always)]
    pub(super) fn choose(&mut self, crowd: &Crowd, count: impl FnOnce() -> Counts) -> Path {
        self.wait = self.wait.saturating_sub(1);
        let may_be_thin = self.last == Path::Thin
            || self.wait == 0 && crowd.rays_last_time <= MOST_RAYS * crowd.observers as u64;
        if self.forced.thin.unwrap_or(may_be_thin) {
            let is_cheaper = self.is_thin_cheaper(crowd, &count());
            if self.forced.thin.unwrap_or(is_cheaper) {
                self.last = Path::Thin;
                return Path::Thin;
            }
            self.wait = PATIENCE;
        }
        self.last = Path::Dense;
        Path::Dense
    }

    fn is_thin_cheaper(&self, crowd: &Crowd, counts: &Counts) -> bool {
        let times = |count: usize, cost: usize| count as f32 * cost as f32;
        let bundles = crowd.targets.min(counts.candidates / CANDIDATES_PER_RAY);
        let thin = times(counts.watchers, cost::THIN_WATCHER)
            + times(crowd.targets, cost::THIN_TARGET)
            + times(counts.candidates, cost::THIN_CANDIDATE << usize::from(crowd.all_round))
            + times(bundles, cost::THIN_BUNDLE);
        let dense =
            times(crowd.observers, cost::DENSE_OBSERVER) + times(crowd.targets, cost::DENSE_TARGET);
        // A crowd on the border must not change paths in every pass.
        thin <= dense * if self.last == Path::Thin { 1.1 } else { 0.9 }
    }
}
