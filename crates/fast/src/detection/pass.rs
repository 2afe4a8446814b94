//! One pass: choose a path, index the world, choose who checks, and share the work out.

use fearless_simd::dispatch;

use super::checker::Checker;
use super::choice::{Crowd, Path};
use super::context::Context;
use super::lists::{Lists, Place};
use super::shortcuts::Shortcuts;
use super::stopwatch::Stopwatch;
use super::{Detection, dense, memory, thin};
use crate::lanes::*;

/// One thread's room to work in.
#[derive(Debug)]
pub(super) struct Worker {
    number: usize,
    checker: Checker,
    dense: dense::Room,
    thin: thin::Room,
}

impl Worker {
    pub(super) fn bytes(&self) -> usize {
        self.checker.bytes() + self.thin.bytes()
    }
}

/// How one pass is to go.
struct Plan {
    path: Path,
    threads: usize,
    /// Whether intervals or a budget decide who checks.
    is_scheduled: bool,
    drift: f32,
}

impl Detection {
    pub(super) fn run_pass(&mut self, before: f64) {
        let (level, mut stopwatch) = (self.backend.level, Stopwatch::start(self.times_stages));
        let has_samples = !self.targets.samples.is_empty();
        let shortcuts = Shortcuts::of_pass(self.rules, has_samples, self.tracks_area);
        let Plan { path, threads, is_scheduled, drift } = named!(stage_index, {
            self.obstacles.prepare();
            let rosters = [&self.observers.roster, &self.targets.roster];
            for (roster, known) in rosters.into_iter().zip(&mut self.known_arrivals) {
                roster.visit_arrivals(known, |id| self.obstacles.note_entity(id));
            }
            self.observers.allow_for(self.targets.widest);
            dispatch!(level, simd => self.index(simd, shortcuts, before))
        });
        self.make_room(threads);

        let mut pass = Context {
            rules: self.rules,
            observers: &self.observers,
            targets: &self.targets,
            obstacles: &self.obstacles,
            last_lists: &self.lists,
            chosen: None,
            tracks_area: self.tracks_area,
            shortcuts,
            drift,
            before,
            now: self.time,
        };
        let (dense, thin) = (&self.dense, &self.thin);
        if is_scheduled {
            let (worker, due) = (&mut self.workers[0], &self.observers.due);
            let (checker, schedule) = (&mut worker.checker, &mut self.schedule);
            match schedule.budget {
                None => schedule.choose_all(due),
                Some(budget) => named!(
                    stage_index,
                    dispatch!(level, simd => match path {
                        Path::Dense => {
                            let finder = &mut dense.finder(simd, &mut worker.dense);
                            schedule.choose(due, budget, #[inline(always)] |slot| checker.count_in_area(simd, &pass, finder, slot));
                        }
                        Path::Thin => {
                            let finder = &mut thin.survey(simd, &pass, &mut worker.thin);
                            schedule.choose(due, budget, #[inline(always)] |slot| checker.count_in_area(simd, &pass, finder, slot));
                        }
                    })
                ),
            }
            pass.chosen = Some(&self.schedule.chosen);
        }
        stopwatch.lap(|times| &mut times.index);

        let (workers, lists) = (&mut self.workers[..threads], &mut self.spare_lists[..threads]);
        let (times_stages, forced) = (self.times_stages, self.chooser.forced);
        self.threads.zip(workers, lists, |worker, lists| {
            let checker = &mut worker.checker;
            checker.stopwatch = Stopwatch::start(times_stages);
            checker.tracer.begin_pass(pass.surroundings(), forced.walls);
            named!(
                stage_broad_phase,
                match path {
                    Path::Dense => dispatch!(level, simd => {
                        dense.run(simd, &pass, (checker, &mut worker.dense), lists);
                    }),
                    Path::Thin => dispatch!(level, simd => {
                        thin.run(simd, &pass, worker.number, (checker, &mut worker.thin), lists);
                    }),
                }
            );
            named!(stage_lists, memory::place(&pass, lists));
        });

        let mut times = stopwatch.times;
        for worker in &self.workers[..threads] {
            let own = worker.checker.stopwatch.times;
            times.broad_phase += own.broad_phase;
            times.rays += own.rays;
            times.lists += own.lists;
        }
        let mut stopwatch = Stopwatch::start(self.times_stages);
        if is_scheduled {
            self.schedule.clear_served(&mut self.observers.due);
        }
        named!(stage_lists, self.publish());
        stopwatch.lap(|times| &mut times.lists);
        times.lists += stopwatch.times.lists;
        self.stage_times = times;
    }

    #[inline(always)]
    fn index<S: Simd>(&mut self, simd: S, shortcuts: Shortcuts, before: f64) -> Plan {
        let Self { observers, targets, .. } = self;
        observers.measure(simd);
        observers.busy.cover(observers.roster.len());
        let is_scheduled = self.schedule.mark_due(observers, before, self.time);
        let crowd = Crowd {
            observers: observers.roster.len(),
            targets: targets.roster.len(),
            rays_last_time: self.lists.iter().map(|lists| lists.rays).sum(),
            all_round: !shortcuts.allow(Shortcuts::CONE_ONLY),
        };
        // A budget counts the targets in each whole area.
        let all_round = crowd.all_round || self.schedule.budget.is_some();
        let path = self.chooser.choose(
            &crowd,
            #[inline(always)]
            || self.thin.count(simd, observers, targets, all_round),
        );
        let (threads, is_forced) = (self.threads.count(), self.chooser.forced.thin.is_some());
        let (threads, drift) = match path {
            Path::Thin => (self.thin.index(observers, targets, threads, is_forced), f32::INFINITY),
            Path::Dense => {
                apart!(
                    simd,
                    (self.dense.index(simd, observers, targets, threads), targets.drift(simd))
                )
            }
        };
        Plan { path, threads, is_scheduled, drift }
    }

    fn make_room(&mut self, threads: usize) {
        for number in self.workers.len()..threads {
            let (dense, thin) = Default::default();
            self.workers.push(Worker { number, checker: Checker::new(), dense, thin });
        }
        self.spare_lists.resize_with(self.workers.len(), Lists::default);
        for lists in &mut self.spare_lists {
            lists.reset(&self.lists, self.workers.len(), self.tracks_area);
        }
    }

    /// Makes the lists just written the ones that reports read.
    fn publish(&mut self) {
        std::mem::swap(&mut self.lists, &mut self.spare_lists);
        self.observers.busy.reset(self.observers.roster.len());
        for (thread, lists) in self.lists.iter().enumerate() {
            lists.check_lengths();
            for (&slot, entry) in lists.slots.iter().zip(1..) {
                self.observers.busy.raise(slot as usize, 1);
                self.observers.places[slot as usize] = Place::new(thread, entry);
            }
        }
        self.targets.end_pass();
    }
}
