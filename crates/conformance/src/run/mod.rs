//! Running a case on one of the two engines.

mod reference;
mod tally;

use std::borrow::Cow;
use std::fmt;

use crate::{Case, Invalid, Results};

/// One of tickproof's own engines.
#[derive(Clone, Debug)]
pub enum Engine {
    /// The plain one, which says what is right.
    Reference,
}

impl Engine {
    /// Validates a case and runs it. Its `expect` plays no part.
    pub fn run(&self, case: &Case) -> Result<Results, Invalid> {
        case.validate()?;
        tally::refuse_early(&case.scenario)?;
        match self {
            Self::Reference => reference::run(case),
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Reference => f.write_str("reference"),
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
