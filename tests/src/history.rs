use tickproof_conformance::generate::{Choices, Generator};
use tickproof_conformance::{Case, Mechanic, Rules, Scenario};
use tickproof_fast::Backend;

use crate::twins::choices_from;
use crate::{Agreed, play};

/// A case, and one of the many ways to play it through the library.
#[derive(Clone, Debug)]
pub struct History {
    /// The numbers.
    pub case: Case,
    /// Seeds the choice of calls. With 0, the case is played as written.
    pub call_seed: u32,
    /// Leaves out the other backends, which makes a small history several times quicker.
    pub(crate) only: Option<Backend>,
}

impl History {
    /// A case that is played on every backend.
    pub fn new(case: Case, call_seed: u32) -> Self {
        Self { case, call_seed, only: None }
    }

    /// A history that is dense with ties and extremes.
    pub fn wild(mechanic: Mechanic, choices: &mut Choices<'_>) -> Self {
        let call_seed = choices.below(u32::MAX);
        Self::new(generator(mechanic, choices).wild(choices), call_seed)
    }

    /// One large enough for threads, nested regions and deep trees.
    pub fn crowded(mechanic: Mechanic, choices: &mut Choices<'_>) -> Self {
        let call_seed = choices.below(u32::MAX);
        Self::new(generator(mechanic, choices).crowded(choices), call_seed)
    }

    /// One with a handful of entities and steps. Detection and chase play it on one backend.
    fn small(mechanic: Mechanic, choices: &mut Choices<'_>) -> Self {
        let call_seed = choices.below(u32::MAX);
        let only = Some(choices.pick(&Backend::available().collect::<Vec<_>>()));
        Self { case: generator(mechanic, choices).small(choices), call_seed, only }
    }

    /// The history that an input of a mechanic's fuzz target stands for.
    pub fn from_bytes(mechanic: Mechanic, bytes: &[u8]) -> Self {
        // Bytes that steer each choice let a fuzzer follow coverage, but they can run out, and
        // the rest of the history is then bland. So some inputs are only a seed.
        let choices = &mut Choices::from_bytes(bytes);
        match choices.below(256) {
            0..128 => Self::small(mechanic, choices),
            _ => Self::small(mechanic, &mut choices.fork()),
        }
    }

    /// The history that an input of the `crowds` fuzz target stands for.
    pub fn crowd_from_bytes(bytes: &[u8]) -> Self {
        let choices = &mut Choices::from_bytes(bytes);
        let mechanic = choices.pick(&[Mechanic::Detection, Mechanic::Chase, Mechanic::Projectiles]);
        let draw = if choices.one_in(8) { Self::crowded } else { Self::wild };
        draw(mechanic, &mut choices.fork())
    }

    /// Plays it on the reference and the fast engine, and compares all that can be read.
    pub fn check(&self) -> Agreed {
        let choices = choices_from(self.call_seed.into());
        let rules = self.case.rules;
        match &self.case.scenario {
            Scenario::Detection(script) => play::detection(rules, script, choices, self.only),
            Scenario::Rotation(script) => play::rotation(rules, script, choices),
            Scenario::Pool(script) => play::pool(rules, script, choices),
            Scenario::Spawner(script) => play::spawner(rules, script, choices),
            Scenario::Projectiles(script) => play::projectiles(script, choices),
            Scenario::Collision(script) => play::collision(rules, script, choices),
            Scenario::Chase(script) => play::chase(rules, script, choices, self.only),
            Scenario::Custom(_) => unreachable!("no engine runs a custom mechanic"),
        }
    }
}

fn generator(mechanic: Mechanic, choices: &mut Choices<'_>) -> Generator {
    // Detection takes its boldest short cuts only under the corrected rules.
    let classic = choices.one_in(if mechanic == Mechanic::Detection { 6 } else { 2 });
    Generator::new(mechanic, if classic { Rules::Classic } else { Rules::Corrected })
}
