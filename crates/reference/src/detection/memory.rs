//! Where an observer last saw each target: the `memory` feature.

use std::collections::BTreeMap;

use glam::Vec3;
use tickproof_math::{TIME_SLACK, store};
use tickproof_spec::Id;
use tickproof_spec::detection::{Remembered, Target};

use super::Report;

/// Each target's position, and the time, in the last pass that had it in `seen`.
#[derive(Default)]
pub(super) struct Memory(BTreeMap<Id, (Vec3, f64)>);

impl Memory {
    /// Fills in `remembered` and `forgotten`, given a report whose `seen` is current.
    pub(super) fn update(
        &mut self,
        seconds: Option<f32>,
        now: f64,
        targets: &BTreeMap<Id, Target>,
        report: &mut Report,
    ) {
        for id in &report.seen {
            self.0.insert(*id, (targets[id].position, now));
        }
        report.remembered.clear();
        report.forgotten.clear();
        self.0.retain(|&id, &mut (position, then)| {
            if report.seen.binary_search(&id).is_ok() {
                return true;
            }
            let Some(seconds) = seconds else { return false };
            let age = now - then;
            let forgotten = f64::from(seconds) <= age * TIME_SLACK;
            if forgotten {
                report.forgotten.push(id);
            } else {
                report.remembered.push(Remembered::new(id, position, store(age)));
            }
            !forgotten
        });
    }
}
