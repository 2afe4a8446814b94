//! The generators.

use tickproof_conformance::generate::{Choices, Generator};
use tickproof_conformance::stability::Stability;
use tickproof_conformance::{Case, Engine, Feature, Features, Mechanic, Tier};
use tickproof_mistakes::{Mistake, NaivePort};

use crate::{RULES, assert_none, fresh, passes, stable};

fn generators() -> impl Iterator<Item = Generator> {
    Mechanic::ALL
        .into_iter()
        .flat_map(|mechanic| RULES.map(|rules| Generator::new(mechanic, rules)))
}

fn survives_a_file(case: &Case) -> bool {
    Case::parse("case.json", case.to_json().as_bytes()).is_ok_and(|read| read == *case)
}

#[test]
fn right_ports_pass_stable_cases() {
    let ports = [NaivePort::default(), NaivePort::default().turning_by_acos()];
    for case in Mechanic::ALL.into_iter().flat_map(fresh) {
        assert!(ports.iter().all(|port| passes(port, case)), "{}", case.to_json());
    }
}

#[test]
fn stable_cases_catch_every_core_mistake() {
    let caught = |mistake: Mistake| {
        let port = NaivePort::default().with(mistake);
        mistake.mechanics().iter().flat_map(|&it| fresh(it)).any(|case| !passes(&port, case))
    };
    let missed = Mistake::ALL.iter().filter(|it| it.tier() == Tier::Core && !caught(**it));
    assert_none(missed.map(Mistake::to_string));
}

#[test]
fn stable_cases_use_every_feature_and_survive_a_file() {
    let cases = || Mechanic::ALL.into_iter().flat_map(|mechanic| &fresh(mechanic)[..60]);
    let used: Features = cases().flat_map(|case| case.features().iter()).collect();
    assert_eq!(used, Features::all());
    assert_none(cases().filter(|case| !survives_a_file(case)).map(Case::to_json));
}

#[test]
fn cases_keep_to_the_declared_features() {
    for (index, feature) in Feature::ALL.into_iter().enumerate() {
        let declared = Features::from_iter([feature]);
        for generator in generators().map(|generator| generator.with_features(declared)) {
            let wild = generator.wild(&mut Choices::from_seed(index as u64));
            for case in [stable(&generator, index as u64), wild] {
                assert_eq!(case.features().without(declared), Features::NONE);
            }
        }
    }
}

#[test]
fn wild_cases_are_valid_and_survive_a_file() {
    for generator in generators() {
        for seed in 0..150 {
            let case = generator.wild(&mut Choices::from_seed(seed));
            assert_eq!(case.validate(), Ok(()), "seed {seed} of {generator:?}");
            assert!(seed >= 25 || survives_a_file(&case), "seed {seed} of {generator:?}");
        }
    }
}

#[test]
fn any_bytes_make_a_case() {
    let port = NaivePort::default();
    let mut source = Choices::from_seed(5);
    for generator in generators() {
        let random =
            (0..12).map(|power| (0..1 << power).map(|_| source.below(256) as u8).collect());
        for bytes in random.chain([vec![], vec![255; 4000], vec![1; 4000]]) {
            Engine::Reference.run(&generator.wild(&mut Choices::from_bytes(&bytes))).unwrap();
            generator.stable(&mut Choices::from_bytes(&bytes), &Stability::new(&port)).unwrap();
        }
    }
}
