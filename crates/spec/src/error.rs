use std::fmt;

use crate::Id;

/// Why an input was refused. The call that returned it changed nothing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// A value breaks a rule.
    Invalid {
        /// The value's name, as a case file spells it.
        field: &'static str,
        /// What is wrong with it, as the rest of a sentence.
        problem: String,
    },
    /// No entity of the kind that the call needs has this id.
    UnknownId(Id),
    /// A batch names this id twice.
    DuplicateId(Id),
}

impl Error {
    /// An [`Error::Invalid`].
    #[cold]
    pub fn invalid(field: &'static str, problem: impl Into<String>) -> Self {
        Self::Invalid { field, problem: problem.into() }
    }

    /// The name of the value at fault, as a case file spells it.
    pub fn field(&self) -> &'static str {
        match self {
            Self::Invalid { field, .. } => field,
            Self::UnknownId(_) | Self::DuplicateId(_) => "id",
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid { field, problem } => write!(f, "`{field}` {problem}"),
            Self::UnknownId(id) => write!(f, "id {id} is unknown"),
            Self::DuplicateId(id) => write!(f, "id {id} is listed twice"),
        }
    }
}

impl std::error::Error for Error {}
