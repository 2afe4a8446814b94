//! What a port says that it can do.

use std::fmt;
use std::str::FromStr;

use tickproof_spec::Rules;

use crate::text::unknown;
use crate::{Case, Feature, Features, Frame, Mechanic};

/// One entry of `supports`: `mechanic/rules`, or a bare mechanic for both rule sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Support {
    /// The mechanic.
    pub mechanic: Mechanic,
    /// The one rule set, or `None` for both.
    pub rules: Option<Rules>,
}

impl Support {
    /// Whether this entry includes a mechanic under a rule set.
    pub fn covers(self, mechanic: Mechanic, rules: Rules) -> bool {
        self.mechanic == mechanic && self.rules.is_none_or(|own| own == rules)
    }
}

impl FromStr for Support {
    type Err = String;

    fn from_str(entry: &str) -> Result<Self, String> {
        let Some((mechanic, word)) = entry.split_once('/') else {
            return Ok(Self { mechanic: entry.parse()?, rules: None });
        };
        let both = [Rules::Classic, Rules::Corrected];
        let rules = (both.into_iter().find(|rules| rules.name() == word))
            .ok_or_else(|| unknown("rule set", word, &both.map(Rules::name)))?;
        Ok(Self { mechanic: mechanic.parse()?, rules: Some(rules) })
    }
}

impl fmt::Display for Support {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.rules {
            Some(rules) => write!(f, "{}/{}", self.mechanic, rules.name()),
            None => self.mechanic.fmt(f),
        }
    }
}

/// A port's answer to the hello.
#[derive(Clone, Debug, PartialEq)]
pub struct Abilities {
    /// What reports call it.
    pub name: String,
    /// The axes that it works in.
    pub frame: Frame,
    /// The mechanics that it has.
    pub supports: Vec<Support>,
    /// The optional parts that it has.
    pub features: Features,
    /// Complaints about entries that were ignored: typos, or names from a later release.
    pub ignored: Vec<String>,
}

/// What the user says of a port, which outranks what the port says of itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Declared {
    /// In place of the hello's `frame`.
    pub frame: Option<Frame>,
    /// In place of the hello's `supports`.
    pub supports: Option<Vec<Support>>,
    /// In place of the hello's `features`.
    pub features: Option<Features>,
}

impl Abilities {
    /// What a port that works by files is taken to have, unless the user says otherwise.
    pub fn assumed(name: impl Into<String>, declared: &Declared) -> Self {
        let features = [Feature::Mesh, Feature::Sphere, Feature::Capsule, Feature::BoxArea];
        let assumed = Self {
            name: name.into(),
            frame: Frame::default(),
            supports: Mechanic::ALL.map(|mechanic| Support { mechanic, rules: None }).into(),
            features: features.into_iter().collect(),
            ignored: Vec::new(),
        };
        assumed.overridden(declared)
    }

    /// Whether the port has a mechanic under a rule set.
    pub fn has(&self, mechanic: Mechanic, rules: Rules) -> bool {
        self.supports.iter().any(|entry| entry.covers(mechanic, rules))
    }

    /// Why a case is not sent to this port, if it is not.
    pub fn lacks(&self, case: &Case) -> Option<String> {
        let mechanic = case.mechanic();
        if !self.has(mechanic, case.rules) {
            let has_other_rules = self.supports.iter().any(|entry| entry.mechanic == mechanic);
            let missing = Support { mechanic, rules: has_other_rules.then_some(case.rules) };
            return Some(format!("not in the port's `supports`: {missing}"));
        }
        let missing = case.features().without(self.features);
        (!missing.is_empty()).then(|| format!("not in the port's `features`: {missing}"))
    }

    pub(super) fn overridden(self, declared: &Declared) -> Self {
        Self {
            frame: declared.frame.unwrap_or(self.frame),
            supports: declared.supports.clone().unwrap_or(self.supports),
            features: declared.features.unwrap_or(self.features),
            ..self
        }
    }
}
