//! Why the right answer is right, in terms of the case's own entities and numbers.
//!
//! Every decision is taken from the reference's results. The arithmetic here only illustrates.

mod collision;
mod motion;
mod pooling;
mod sight;

use tickproof_spec::{Id, Rules};

use super::{Mismatch, Shown, Tolerances, compare};
use crate::{Case, Engine, Frame, Results, Scenario};

/// A mismatch, and how to speak of it.
struct Question<'a> {
    mismatch: &'a Mismatch,
    rules: Rules,
    frame: Frame,
}

impl Question<'_> {
    fn subject(&self) -> Option<Id> {
        self.mismatch.subject.map(|(_, id)| id)
    }

    /// The outcome of the step before the one that differs.
    fn before<'a, T>(&self, outcomes: &'a [T]) -> Option<&'a T> {
        outcomes.get(self.mismatch.step.checked_sub(1)?)
    }
}

pub(super) fn explain(
    mismatch: &Mismatch,
    case: &Case,
    expected: &Results,
    frame: Frame,
) -> String {
    if let Shown::Ids(ids) = &mismatch.actual
        && let Some(twice) = ids.windows(2).find(|pair| pair[0] == pair[1])
    {
        return format!("an id belongs in the list once, and {} is there twice", twice[0]);
    }
    match mismatch.field {
        "results" | "mechanic" => return "each step gives one result of its mechanic".into(),
        "observers" | "agents" | "bodies" => {
            return format!("each result lists all the {} that exist, once each", mismatch.field);
        }
        _ => {}
    }
    let (mut case, mut expected) = (Case { expect: None, ..case.clone() }, expected.clone());
    let features = case.features();
    expected.truncate(mismatch.step + 1);
    let reference = Engine::Reference.run(&case).ok().map(|mut reference| {
        reference.truncate(mismatch.step + 1);
        reference.normalize(features);
        reference
    });
    let agrees = |reference: &Results| {
        compare(&case, reference, &expected, &Tolerances::default()).is_none()
    };
    let Some(reference) = reference.filter(agrees) else {
        return "the case's `expect` says so, but the reference does not; `tickproof run` prints \
                what it computes"
            .into();
    };

    case.scenario.truncate(mismatch.step + 1);
    let question = Question { mismatch, rules: case.rules, frame };
    let why = match (&case.scenario, &reference) {
        (Scenario::Detection(script), Results::Detection(right)) => {
            question.detection(script, right)
        }
        (Scenario::Rotation(script), Results::Rotation(right)) => question.rotation(script, right),
        (Scenario::Pool(script), Results::Pool(right)) => question.pool(script, right),
        (Scenario::Spawner(script), Results::Spawner(right)) => question.spawner(script, right),
        (Scenario::Projectiles(script), Results::Projectiles(right)) => {
            question.projectiles(script, right)
        }
        (Scenario::Collision(script), Results::Collision(right)) => {
            question.collision(script, right)
        }
        (Scenario::Chase(script), Results::Chase(right)) => question.chase(script, right),
        _ => None,
    };
    why.unwrap_or_else(|| "the reference computes it".into())
}
