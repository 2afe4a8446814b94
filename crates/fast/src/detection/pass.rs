//! One pass: choose a path, index the world, choose who checks, and share the work out.

use fearless_simd::dispatch;

use super::checker::Checker;
use super::choice::{Crowd, Path};
use super::context::Context;
use super::few::{self, Few};
use super::lists::{Entry, Lists, Place};
use super::shortcuts::Shortcuts;
use super::{Detection, dense, memory, thin};
use crate::lanes::*;
use crate::prefetch::{prefetch, prefetch_at};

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
        self.checker.bytes() + self.dense.bytes() + self.thin.bytes()
    }
}

/// It borrows only some of a world's fields, which a method could not.
macro_rules! context {
    ($world:ident, $shortcuts:expr, $drift:expr, $before:expr) => {
        Context {
            rules: $world.rules,
            observers: &$world.observers,
            targets: &$world.targets,
            obstacles: &$world.obstacles,
            last_lists: &$world.lists,
            chosen: None,
            tracks_area: $world.tracks_area,
            shortcuts: $shortcuts,
            drift: $drift,
            before: $before,
            now: $world.time,
        }
    };
}

/// How a dense or a thin pass is to go.
struct Plan {
    path: Path,
    threads: usize,
    drift: f32,
}

impl Detection {
    /// Starts to load what a small pass reads first.
    #[inline(always)]
    pub(super) fn prefetch_pass(&self) {
        prefetch_at::<3, _>(&self.lists, 0);
        prefetch_at::<3, _>(&self.spare_lists, 0);
        prefetch_at::<1, _>(&self.targets.layers, 0);
        self.targets.by_id.prefetch();
        self.observers.prefetch_first();
        self.few.as_deref().into_iter().for_each(prefetch::<3>);
        prefetch::<8>(self.obstacles.root());
    }

    #[inline(always)]
    pub(super) fn run_pass(&mut self, before: f64) {
        self.stopwatch.restart(self.times_stages);
        self.obstacles.prepare();
        self.targets.by_id.update(&self.targets.roster);
        if self.observers.margin != self.targets.widest {
            self.observers.allow_for(self.targets.widest);
        }
        self.observers.busy.cover(self.observers.roster.len());
        let has_samples = !self.targets.samples.is_empty();
        let shortcuts = Shortcuts::of_pass(self.rules, has_samples, self.tracks_area);
        let crowd = Crowd {
            observers: self.observers.roster.len(),
            targets: self.targets.roster.len(),
            rays_last_time: self.lists.iter().map(|lists| lists.rays).sum(),
            all_round: !shortcuts.allow(Shortcuts::CONE_ONLY),
        };
        let is_scheduled = self.schedule.is_needed(&self.observers);
        if !is_scheduled {
            self.observers.due.words.clear();
        }
        let tries_few = !is_scheduled && self.chooser.tries_few(&crowd);
        if tries_few && self.run_few(shortcuts, before) {
            self.publish();
        } else {
            self.run_many((&crowd, shortcuts, is_scheduled), before);
        }
        self.stopwatch.lap(|times| &mut times.lists);
    }

    /// Says whether it could.
    #[inline(always)]
    fn run_few(&mut self, shortcuts: Shortcuts, before: f64) -> bool {
        self.reset_lists();
        self.stopwatch.lap(|times| &mut times.index);
        let pass = context!(self, shortcuts, f32::INFINITY, before);
        let (few, lists) = (self.few.get_or_insert_with(Few::new), &mut self.spare_lists[0]);
        let is_done = few.run(self.backend, &pass, lists, &mut self.stopwatch);
        if lists.optional.is_used() {
            memory::place(&pass, &mut lists.optional);
        }
        is_done
    }

    #[inline(never)]
    fn run_many(
        &mut self,
        (crowd, shortcuts, is_scheduled): (&Crowd, Shortcuts, bool),
        before: f64,
    ) {
        let level = self.backend.level;
        let Plan { path, threads, drift } = named!(stage_index, {
            let rosters = [&self.observers.roster, &self.targets.roster];
            for (roster, known) in rosters.into_iter().zip(&mut self.known_arrivals) {
                roster.visit_arrivals(known, |id| self.obstacles.note_entity(id));
            }
            if is_scheduled {
                self.schedule.mark_due(&mut self.observers, before, self.time);
            }
            dispatch!(level, simd => self.index(simd, crowd))
        });
        self.make_room(threads, crowd);

        let mut pass = context!(self, shortcuts, drift, before);
        let (dense, thin) = (&mut self.dense, &self.thin);
        if is_scheduled {
            let (Worker { checker, dense: dense_room, thin: room, .. }, schedule) =
                (&mut self.workers[0], &mut self.schedule);
            match schedule.budget {
                None => schedule.choose_all(&self.observers.due),
                Some(budget) => named!(stage_index, {
                    if path != Path::Dense {
                        dispatch!(level, simd => thin.survey(simd, &pass, room));
                    }
                    schedule.choose(pass.observers, budget, |wanted, counts| {
                        dispatch!(level, simd => match path {
                            Path::Dense => dense.count_in_areas(simd, &pass, (checker, dense_room), wanted, counts),
                            Path::Thin | Path::Few => room.count_in_areas(simd, &pass, checker, wanted, counts),
                        })
                    })
                }),
            }
            pass.chosen = Some(&self.schedule.chosen);
        }
        self.stopwatch.lap(|times| &mut times.index);

        let (workers, lists) = (&mut self.workers[..threads], &mut self.spare_lists[..threads]);
        let (times_stages, forced) = (self.times_stages, self.chooser.forced);
        self.threads.zip(workers, lists, |worker, lists| {
            let checker = &mut worker.checker;
            checker.stopwatch.restart(times_stages);
            checker.tracer.begin_pass(pass.surroundings(), forced.walls);
            named!(
                stage_broad_phase,
                match path {
                    Path::Dense => dispatch!(level, simd => {
                        dense.run(simd, &pass, worker.number, (checker, &mut worker.dense), lists);
                    }),
                    Path::Thin | Path::Few => dispatch!(level, simd => {
                        thin.run(simd, &pass, worker.number, (checker, &mut worker.thin), lists);
                    }),
                }
            );
            named!(stage_lists, memory::place(&pass, &mut lists.optional));
        });

        self.stopwatch
            .take_over(self.workers[..threads].iter().map(|worker| &worker.checker.stopwatch));
        if is_scheduled {
            self.schedule.clear_served(&mut self.observers.due);
        }
        named!(stage_lists, self.publish());
    }

    #[inline(always)]
    fn index<S: Simd>(&mut self, simd: S, crowd: &Crowd) -> Plan {
        let Self { observers, targets, .. } = self;
        observers.measure(simd);
        // A budget counts the targets in each whole area.
        let all_round = crowd.all_round || self.schedule.budget.is_some();
        let path = self.chooser.choose(
            crowd,
            #[inline(always)]
            || self.thin.count(simd, observers, targets, all_round),
        );
        let (threads, is_forced) = (self.threads.count(), self.chooser.forced.path.is_some());
        let (threads, drift) = match path {
            Path::Thin | Path::Few => {
                (self.thin.index(observers, threads, is_forced), f32::INFINITY)
            }
            Path::Dense => {
                apart!(simd, (self.dense.index(observers, threads), targets.drift(simd)))
            }
        };
        Plan { path, threads, drift }
    }

    fn make_room(&mut self, threads: usize, crowd: &Crowd) {
        for number in self.workers.len()..threads {
            let (dense, thin) = Default::default();
            self.workers.push(Worker { number, checker: Checker::new(), dense, thin });
        }
        if crowd.targets <= few::MOST_TARGETS {
            self.few.get_or_insert_with(Few::new);
        }
        self.reset_lists();
    }

    #[inline(always)]
    fn reset_lists(&mut self) {
        let threads = self.workers.len().max(1);
        if self.spare_lists.len() < threads {
            self.spare_lists.resize_with(threads, Lists::default);
        }
        for lists in &mut self.spare_lists {
            lists.reset(&self.lists, self.observers.roster.len(), threads, self.tracks_area);
        }
    }

    /// Makes the lists just written the ones that reports read.
    #[inline(always)]
    fn publish(&mut self) {
        std::mem::swap(&mut self.lists, &mut self.spare_lists);
        self.observers.busy.clear();
        for (thread, lists) in self.lists.iter().enumerate() {
            lists.check_lengths();
            for (entry, &Entry { slot, .. }) in lists.entries.iter().enumerate().skip(1) {
                self.observers.busy.raise(slot as usize, 1);
                self.observers.places[slot as usize] = Place::new(thread, entry);
            }
        }
        self.targets.end_pass();
    }
}
