//! Generated histories, played on the reference and on every backend.
//!
//! `TICKPROOF_SEED` picks other histories, and `TICKPROOF_SCALE` multiplies how many.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};
use tickproof_conformance::Mechanic;
use tickproof_conformance::generate::Choices;
use tickproof_tests::History;

use crate::{announce, report, setting};

fn agree(
    mechanic: Mechanic,
    kind: &str,
    cases: u32,
    draw: fn(Mechanic, &mut Choices<'_>) -> History,
) {
    let (cases, seed) = (cases * setting("TICKPROOF_SCALE", 1), setting("TICKPROOF_SEED", 0));
    let rng_seed = RngSeed::Fixed(seed.into());
    let config = Config { cases, rng_seed, failure_persistence: None, ..Config::default() };
    // A smaller seed is no smaller a history, so it is the case that is shrunk.
    let histories = any::<u64>().no_shrink();
    let history = |seed| draw(mechanic, &mut Choices::from_seed(seed));
    let check = |seed| history(seed).check().map_err(|found| TestCaseError::fail(found.0));
    match TestRunner::new(config).run(&histories, check) {
        Ok(()) => {}
        Err(TestError::Fail(_, seed)) => panic!("{}", report(&history(seed))),
        Err(error) => panic!("{error}"),
    }
    announce(format_args!("{mechanic}: {cases} {kind} histories agree"));
}

macro_rules! properties {
    ($($name:ident: $cases:literal $kind:ident $mechanic:ident,)*) => {$(
        #[test]
        fn $name() {
            agree(Mechanic::$mechanic, stringify!($kind), $cases, History::$kind);
        }
    )*};
}

properties! {
    detection: 1000 wild Detection,
    detection_in_crowds: 40 crowded Detection,
    rotation: 500 wild Rotation,
    pool: 200 wild Pool,
    spawner: 500 wild Spawner,
    projectiles: 500 wild Projectiles,
    projectiles_in_clutter: 12 crowded Projectiles,
    collision: 500 wild Collision,
    chase: 200 wild Chase,
    chase_in_crowds: 12 crowded Chase,
}
