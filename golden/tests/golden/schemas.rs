//! The schemas, as an independent validator reads them.

use serde_json::{Value, json};
use tickproof_conformance::{Frame, protocol, schema};
use tickproof_golden::CASES;

use crate::round_trips::golden;

/// A check of a text against a schema, or against the part of one that follows `#`.
fn validator(location: &str) -> impl Fn(&str) -> Result<(), String> {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    for (name, text) in schema::files() {
        compiler
            .add_resource(&format!("mem:///{name}"), serde_json::from_str(&text).unwrap())
            .unwrap();
    }
    let index = compiler.compile(&format!("mem:///{location}"), &mut schemas).unwrap();
    move |text| {
        let value: Value = serde_json::from_str(text).unwrap();
        schemas.validate(&value, index).map_err(|error| format!("{error:#}"))
    }
}

#[test]
fn every_case_fits() {
    let check = validator("case.schema.json");
    for file in CASES {
        assert_eq!(check(file.text), Ok(()), "{}", file.path);
    }
}

#[test]
fn every_message_fits() {
    let [request, reply] = ["request.schema.json", "reply.schema.json"].map(validator);
    assert_eq!(request(protocol::HELLO), Ok(()));
    for (case, expect) in golden() {
        assert_eq!(request(&protocol::request(&case, 1, Frame::Unity)), Ok(()), "{}", case.name);
        assert_eq!(reply(&protocol::reply(&expect, 1, case.features())), Ok(()), "{}", case.name);
    }
}

#[test]
fn wrong_shapes_do_not_fit() {
    let check = validator("case.schema.json");
    let case = |agent| {
        let setup = json!({ "agents": [agent] });
        json!({"format": 1, "mechanic": "rotation", "rules": "classic", "setup": setup, "steps": []})
    };
    assert_eq!(check(&case(json!({"id": 1})).to_string()), Ok(()));
    for agent in
        [json!({}), json!({"id": -1}), json!({"id": 1, "yew": 0}), json!({"id": 1, "yaw": "0"})]
    {
        assert!(check(&case(agent.clone()).to_string()).is_err(), "{agent}");
    }
    let reply = |results| json!({"tickproof": 1, "type": "reply", "seq": 1, "results": results});
    let check = validator("reply.schema.json");
    assert!(check(&reply(json!([{"agents": [{"id": 1, "yaw": "0"}]}])).to_string()).is_err());
    assert!(check(&reply(json!([{"observers": [{"seen": []}]}])).to_string()).is_err());
}
