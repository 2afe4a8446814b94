//! Chooses a pass's path, from counts.

use super::few;
use super::thin::Counts;

/// A way through a pass. All give the same results.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Path {
    Dense,
    #[default]
    Thin,
    /// A pass that this cannot do is a thin one.
    Few,
}

/// Paths for a test to force, where the engine would otherwise choose.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Forced {
    pub path: Option<Path>,
    /// Wall lists wherever they apply, or else nowhere.
    pub walls: Option<bool>,
}

/// What each thing costs, in about CPU cycles. `just sweep` shows how well they fit.
mod cost {
    pub(super) const DENSE_OBSERVER: usize = 460;
    pub(super) const DENSE_TARGET: usize = 15;
    pub(super) const THIN_WATCHER: usize = 90;
    pub(super) const THIN_TARGET: usize = 50;
    /// Less what its share of a ray would cost the dense path.
    pub(super) const THIN_CANDIDATE: usize = 11;
    /// An observer with a target in its area, when everyone needs a check in full.
    pub(super) const THIN_HANDED: usize = 400;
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
    /// The most observers that a thin pass has had, plus one.
    thin_room: usize,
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
    /// Whether to try the path for few targets. The thin path must have made its room by then, since
    /// a steady frame may fall back on it.
    #[inline(always)]
    pub(super) fn tries_few(&self, crowd: &Crowd) -> bool {
        let suits =
            crowd.rays_last_time <= few::MOST_RAYS as u64 / 2 && crowd.observers < self.thin_room;
        let is_wanted = self.forced.path.map_or(suits, |path| path == Path::Few);
        is_wanted && crowd.targets <= few::MOST_TARGETS && !crowd.all_round
    }

    /// `count` makes the first half of the thin path's index, and is always called before that
    /// path is chosen.
    #[inline(always)]
    pub(super) fn choose(&mut self, crowd: &Crowd, count: impl FnOnce() -> Counts) -> Path {
        self.wait = self.wait.saturating_sub(1);
        let may_be_thin = self.last == Path::Thin
            || self.wait == 0 && crowd.rays_last_time <= MOST_RAYS * crowd.observers as u64;
        let is_forced_thin = self.forced.path.map(|path| path != Path::Dense);
        if is_forced_thin.unwrap_or(may_be_thin) {
            let is_cheaper = self.is_thin_cheaper(crowd, &count());
            if is_forced_thin.unwrap_or(is_cheaper) {
                (self.last, self.thin_room) = (Path::Thin, self.thin_room.max(crowd.observers + 1));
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
        let handed = if crowd.all_round { counts.watchers.min(counts.candidates / 2) } else { 0 };
        let thin = times(counts.watchers, cost::THIN_WATCHER)
            + times(crowd.targets, cost::THIN_TARGET)
            + times(counts.candidates, cost::THIN_CANDIDATE)
            + times(handed, cost::THIN_HANDED)
            + times(bundles, cost::THIN_BUNDLE);
        let dense =
            times(crowd.observers, cost::DENSE_OBSERVER) + times(crowd.targets, cost::DENSE_TARGET);
        // A crowd on the border must not change paths in every pass.
        thin <= dense * if self.last == Path::Thin { 1.1 } else { 0.9 }
    }
}
