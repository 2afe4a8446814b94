//! Targets that respawn on spawn points, on a timer.
//!
//! ```
//! use tickproof_reference::{Rules, spawner::{Spawner, Timer}};
//!
//! let mut range = Spawner::new(Rules::Classic, 3, Timer::default())?;
//! range.hit(2)?;
//! assert_eq!(range.step(3.0, |_| 0)?, [0]);
//! assert_eq!(range.occupancy(), [2, 1, 0], "the classic rules let two targets overlap");
//! # Ok::<(), tickproof_reference::Error>(())
//! ```

use tickproof_math::TIME_SLACK;
pub use tickproof_spec::spawner::*;
use tickproof_spec::{Error, Rules, check};

/// Spawn points, with as many pooled objects as points.
#[derive(Clone, Debug)]
pub struct Spawner {
    rules: Rules,
    timer: Timer,
    time: f64,
    firings: u64,
    occupancy: Vec<u32>,
}

impl Spawner {
    /// A spawner with one target on every point.
    pub fn new(rules: Rules, points: usize, timer: Timer) -> Result<Self, Error> {
        let occupancy = vec![1; check::capacity("points", points, 1)?];
        Ok(Self { rules, timer: timer.validated()?, time: 0.0, firings: 0, occupancy })
    }

    /// Deactivates one target on a point, and says whether there was one.
    pub fn hit(&mut self, point: usize) -> Result<bool, Error> {
        check::index("hit", point, self.occupancy.len())?;
        let occupied = self.occupancy[point] > 0;
        self.occupancy[point] -= u32::from(occupied);
        Ok(occupied)
    }

    /// Advances the timer, and gives the points spawned on, in order.
    ///
    /// `draw` gives the random number of a firing, counted from 0. It is not asked about firings
    /// that find no inactive object.
    pub fn step(&mut self, dt: f32, mut draw: impl FnMut(u64) -> u32) -> Result<Vec<usize>, Error> {
        self.time += f64::from(check::dt(dt)?);
        let firings = self.firings..self.firings_so_far();
        self.firings = firings.end;

        let points = self.occupancy.len();
        let inactive = points - self.occupancy.iter().sum::<u32>() as usize;
        let mut free: Vec<usize> = (0..points).filter(|&at| self.occupancy[at] == 0).collect();
        let mut spawned = Vec::new();
        for firing in firings.take(inactive) {
            let draw = draw(firing) as usize;
            let point = match self.rules {
                // The classic defect: this point may be occupied.
                Rules::Classic => draw % points,
                Rules::Corrected => free.remove(draw % free.len()),
            };
            self.occupancy[point] += 1;
            spawned.push(point);
        }
        Ok(spawned)
    }

    /// How many targets stand on each point.
    pub fn occupancy(&self) -> &[u32] {
        &self.occupancy
    }

    /// How many of the times `delay + k × interval` have been reached.
    fn firings_so_far(&self) -> u64 {
        let (delay, interval) = (f64::from(self.timer.delay), f64::from(self.timer.interval));
        let now = self.time * TIME_SLACK;
        // Division skips the idle firings. It starts low, and the rule itself has the last word.
        let mut count = (((now - delay) / interval) as u64).saturating_sub(1);
        while delay + count as f64 * interval <= now {
            count += 1;
        }
        count
    }
}
