//! Changing any value of a result is noticed, and explained.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tickproof_conformance::port::Answer;
use tickproof_conformance::{Frame, Tier, Tolerances, compare, protocol};

use crate::round_trips::{golden, read_reply};

/// Longer replies add time, and no new fields.
const MAX_REPLY_BYTES: usize = 900;

/// The cases whose messages are in the snapshot.
const EXAMPLES: [&str; 12] = [
    "detection/ahead-and-behind-classic",
    "detection/explain-a-stuck-target",
    "detection/memory-ages-and-forgets-classic",
    "detection/samples-close-target-is-whole",
    "rotation/aligned-across-the-back",
    "pool/acquire-and-release-classic",
    "spawner/delay-0",
    "projectiles/back-face",
    "projectiles/box-appears-around-a-bullet",
    "collision/body-size-crouch",
    "collision/struck-block-from-below",
    "chase/accelerates-by-smoothing",
];

/// The value, with each of its parts in turn made wrong.
fn spoiled(value: &Value) -> Vec<Value> {
    let each_part = |key: &dyn Fn(&mut Value) -> &mut Value| {
        let with = |part| {
            let mut whole = value.clone();
            *key(&mut whole) = part;
            whole
        };
        spoiled(key(&mut value.clone())).into_iter().map(with).collect::<Vec<_>>()
    };
    match value {
        Value::Bool(flag) => vec![json!(!flag)],
        Value::Number(number) => {
            let number = number.as_f64().unwrap();
            vec![json!(number + 1.0 + (number.abs() / 1000.0).floor())]
        }
        Value::Array(items) if items.is_empty() => vec![json!([2])],
        Value::Array(items) => (0..items.len())
            .flat_map(|at| each_part(&|whole| &mut whole[at]))
            .chain([json!(items[1..])])
            .collect(),
        Value::Object(fields) => {
            fields.keys().flat_map(|name| each_part(&|whole| &mut whole[name.as_str()])).collect()
        }
        _ => Vec::new(),
    }
}

#[test]
fn every_field_is_compared_and_has_a_reason() {
    let mut examples = BTreeMap::new();
    for (mut case, expect) in golden() {
        case.tier = Tier::Exact;
        let line = protocol::reply(&expect, 1, case.features());
        if line.len() > MAX_REPLY_BYTES {
            continue;
        }
        let mut reply: Value = serde_json::from_str(&line).unwrap();
        for results in spoiled(&reply["results"].take()) {
            reply["results"] = results;
            // Some changes are no longer results at all.
            let Answer::Results(wrong) = read_reply(&reply.to_string(), &case, Frame::Blender)
            else {
                continue;
            };
            let mismatch = compare(&case, &expect, &wrong, &Tolerances::default())
                .unwrap_or_else(|| panic!("{} passes with {reply}", case.name));
            let description = mismatch.describe(&case, &expect, Frame::Blender);
            let is_stock = description.why.contains("the reference");
            assert!(!is_stock, "{}: {description}", case.name);
            if EXAMPLES.contains(&case.name.as_str()) {
                let example = || format!("{}: {description}\n", case.name);
                examples.entry((case.mechanic(), mismatch.field)).or_insert_with(example);
            }
        }
    }
    insta::assert_snapshot!(examples.into_values().collect::<String>());
}
