//! Running a case on one of the two engines.

mod fast;
mod reference;
mod screen;
mod tally;

use std::borrow::Cow;
use std::fmt;

use tickproof_fast::{Backend, Threads};

use self::tally::Tally;
use crate::{Case, Invalid, Mismatch, Results, Tolerances, compare};

/// One of tickproof's own engines.
#[derive(Clone, Debug)]
pub enum Engine {
    /// The plain one, which says what is right.
    Reference,
    /// The one that games link.
    Fast {
        /// The instruction set.
        backend: Backend,
        /// Where perception runs.
        threads: Threads,
    },
}

/// Results that are not the reference's, and where they first depart from them.
#[derive(Clone, Debug, PartialEq)]
pub struct Disagreement {
    /// What the engine gave.
    pub results: Results,
    /// The first difference.
    pub mismatch: Mismatch,
}

impl Engine {
    /// The fast engine on the caller's thread.
    pub fn fast(backend: Backend) -> Self {
        Self::Fast { backend, threads: Threads::Off }
    }

    /// Validates a case and runs it. Its `expect` plays no part.
    pub fn run(&self, case: &Case) -> Result<Results, Invalid> {
        case.validate()?;
        screen::refuse_oversized(case)?;
        let tally = &Tally::keeping();
        match self {
            Self::Reference => reference::run(case, tally),
            Self::Fast { backend, threads } => {
                fast::Settings { backend: *backend, threads: threads.clone(), as_game: false }
                    .run(case, tally)
            }
        }
    }

    /// Runs a case and compares every bit with the reference's results.
    ///
    /// The fast engine takes other paths for a game, which moves entities in batches and does not
    /// ask for `in_area`, so it runs a detection case both ways.
    pub fn disagreement(
        &self,
        case: &Case,
        reference: &Results,
    ) -> Result<Option<Disagreement>, Invalid> {
        let differs = |results: Results| {
            let mismatch = compare(case, reference, &results, &Tolerances::EXACT)?;
            Some(Disagreement { results, mismatch })
        };
        let found = differs(self.run(case)?);
        let (None, Self::Fast { backend, threads }, Results::Detection(right)) =
            (&found, self, reference)
        else {
            return Ok(found);
        };
        let settings =
            fast::Settings { backend: *backend, threads: threads.clone(), as_game: true };
        let mut results = settings.run(case, &Tally::keeping())?;
        if let Results::Detection(outcomes) = &mut results {
            let reports = outcomes.iter_mut().flat_map(|outcome| &mut outcome.observers);
            for (report, right) in reports.zip(right.iter().flat_map(|outcome| &outcome.observers))
            {
                report.in_area.clone_from(&right.in_area);
            }
        }
        Ok(differs(results))
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Reference => f.write_str("the reference"),
            Self::Fast { backend, threads: Threads::Off } => {
                write!(f, "the fast engine on {}", backend.name())
            }
            Self::Fast { backend, .. } => {
                write!(f, "the fast engine on {} and threads", backend.name())
            }
        }
    }
}

impl Case {
    /// The right results: `expect`, or else what the reference computes.
    pub fn expected(&self) -> Result<Cow<'_, Results>, Invalid> {
        match &self.expect {
            Some(expect) => Ok(Cow::Borrowed(expect)),
            None => Engine::Reference.run(self).map(Cow::Owned),
        }
    }
}
