//! The reference and the fast engine side by side, for scenes that are built call by call.

use tickproof_conformance::generate::Choices;
use tickproof_fast::detection::Detection;
use tickproof_fast::{Backend, Rules};
use tickproof_reference::detection as reference;

/// Makes the same call on both engines.
macro_rules! on_both {
    ($worlds:ident.$call:ident($($argument:expr),*)) => {{
        let expected = $worlds.0.$call($($argument.to_owned()),*);
        assert_eq!($worlds.1.$call($($argument.to_owned()),*), expected);
    }};
}
pub(crate) use on_both;

pub(crate) type Worlds = (reference::Detection, Detection);

pub(crate) fn new_worlds(choices: &mut Choices<'_>) -> Worlds {
    let mut world = Detection::new(Rules::Corrected);
    world.set_backend(choices.pick(&Vec::from_iter(Backend::available())));
    (reference::Detection::new(Rules::Corrected), world)
}

/// Runs a pass, and gives how many sightings there were.
pub(crate) fn agree((expected, world): &mut Worlds, round: u32) -> usize {
    expected.pass(0.0).unwrap();
    world.pass(0.0).unwrap();
    for (id, report) in world.reports() {
        let (seen, backend) = (&expected.report(id).unwrap().seen, world.backend());
        assert_eq!(report.seen(), seen, "the engines disagree in round {round}: {id} on {backend}");
    }
    world.reports().map(|(_, report)| report.seen().len()).sum()
}
