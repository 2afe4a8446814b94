//! What one run of the naive port does wrong, and how it rounds.

use std::cell::RefCell;

use glam::Vec3;
use tickproof_conformance::Case;
use tickproof_conformance::generate::Choices;
use tickproof_spec::Rules;

use super::NaivePort;
use crate::Mistake;

/// The most that noise moves a value, relative to its size: two to four units in the last place.
const NOISE: f32 = 2.0 * f32::EPSILON;

pub(super) struct Habits {
    pub(super) classic: bool,
    pub(super) turns_by_acos: bool,
    /// Indexed by mistake.
    forms: [Option<usize>; Mistake::ALL.len()],
    noise: Option<RefCell<Choices<'static>>>,
}

impl Habits {
    pub(super) fn new(port: &NaivePort, case: &Case) -> Self {
        let mut forms = [None; Mistake::ALL.len()];
        for &(mistake, form) in &port.mistakes {
            if mistake.mechanics().contains(&case.mechanic()) {
                forms[mistake as usize] = Some(form);
            }
        }
        let classic = match forms[Mistake::OtherRules as usize] {
            None => case.rules == Rules::Classic,
            Some(0) => true,
            Some(1) => false,
            Some(_) => case.rules != Rules::Classic,
        };
        let noise = port.noise.map(|seed| Choices::from_seed(seed).into());
        Self { classic, turns_by_acos: port.acos, forms, noise }
    }

    pub(super) fn has(&self, mistake: Mistake) -> bool {
        self.form(mistake).is_some()
    }

    /// Which way the mistake is written, if it is made.
    pub(super) fn form(&self, mistake: Mistake) -> Option<usize> {
        self.forms[mistake as usize]
    }

    /// The clock after a step. The rules sum it in f64; a noisy run, as most engines do, in f32.
    pub(super) fn later(&self, time: f64, dt: f32) -> f64 {
        match self.noise {
            Some(_) => f64::from(time as f32 + self.rounded(dt)),
            None => time + f64::from(dt),
        }
    }

    /// The value as another engine might have rounded it.
    pub(super) fn rounded(&self, value: f32) -> f32 {
        match self.any_of(9) {
            Some(step) => value + value * NOISE * (step as f32 / 4.0 - 1.0),
            None => value,
        }
    }

    pub(super) fn rounded_point(&self, point: Vec3) -> Vec3 {
        point.map(|coordinate| self.rounded(coordinate))
    }

    /// In a noisy run, a random choice where engines are free to differ.
    pub(super) fn any_of(&self, count: usize) -> Option<usize> {
        self.noise.as_ref().map(|noise| noise.borrow_mut().below(count as u32) as usize)
    }
}
