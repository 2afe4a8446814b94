//! What the golden cases promise to hold.

use std::collections::BTreeMap;

use tickproof_conformance::{Case, Feature, Mechanic, Rules, Tier};
use tickproof_golden::CASES;

/// The pairs in the table of defects, in `docs/rules/README.md`.
const DEFECTS: [&str; 12] = [
    "detection/leaves-the-area",
    "detection/stops-watching",
    "rotation/three-speeds-at-60-hz",
    "rotation/frame-rate",
    "pool/old-handle",
    "spawner/occupied-point",
    "collision/fast-move-tunnels",
    "collision/fast-move-embeds",
    "collision/grow-under-ceiling",
    "collision/half-pixel-overlap",
    "collision/outside-the-map",
    "chase/frame-rate",
];

fn cases() -> BTreeMap<String, Case> {
    let parsed = CASES.iter().map(|file| Case::parse(file.path, file.text.as_bytes()).unwrap());
    parsed.map(|case| (case.name.clone(), case)).collect()
}

#[test]
fn each_defect_has_a_core_pair_with_one_input_and_two_answers() {
    let cases = cases();
    for defect in DEFECTS {
        let [classic, corrected] = [Rules::Classic, Rules::Corrected].map(|rules| {
            let case = &cases[&format!("{defect}-{}", rules.name())];
            assert_eq!((case.rules, case.tier), (rules, Tier::Core), "{defect}");
            case
        });
        assert_eq!(classic.scenario, corrected.scenario, "{defect}");
        assert_ne!(classic.expect, corrected.expect, "{defect}");
    }
}

#[test]
fn every_mechanic_and_feature_has_cases_that_say_what_they_show() {
    let cases = cases();
    let count = |wanted: &dyn Fn(&Case) -> bool| cases.values().filter(|case| wanted(case)).count();
    assert_eq!(count(&|case| case.about.is_empty()), 0);
    for feature in Feature::ALL {
        let uses = |case: &Case| case.tier == Tier::Core && case.features().contains(feature);
        assert!(count(&uses) >= 3, "{feature} has too few core cases");
    }
    for mechanic in Mechanic::ALL {
        for tier in Tier::ALL {
            // A port with no optional feature must still be held to something.
            let plain = |case: &Case| {
                case.mechanic() == mechanic && case.tier == tier && case.features().is_empty()
            };
            assert!(count(&plain) >= 5, "{mechanic} has too few plain {tier} cases");
        }
    }
}
