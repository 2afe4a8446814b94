//! Generated files are current. With `TICKPROOF_BLESS` set, these tests rewrite them first.

use std::path::Path;
use std::{env, fs};

use tickproof_conformance::{Case, Engine, schema};
use tickproof_golden::CASES;

/// These results came from another program, so they judge the reference and are never rewritten.
const RECORDED: &str = "platformer/";

/// Says what is wrong if a file under `golden/` does not hold `wanted`.
fn staleness(path: &str, wanted: &str) -> Option<String> {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    if fs::read_to_string(&file).is_ok_and(|text| text.replace("\r\n", "\n") == wanted) {
        return None;
    }
    if env::var_os("TICKPROOF_BLESS").is_none() {
        return Some(format!("golden/{path} is stale: run `just bless`, and review the diff"));
    }
    fs::write(file, wanted).err().map(|error| format!("golden/{path}: {error}"))
}

fn blessed(path: &str, text: &str) -> Result<String, String> {
    let file = format!("golden/cases/{path}");
    let mut case = Case::parse_input(&file, text.as_bytes()).map_err(|error| error.to_string())?;
    case.name = path.trim_end_matches(".json").into();
    case.expect = Some(Engine::Reference.run(&case).map_err(|error| format!("{file}: {error}"))?);
    Ok(case.to_json())
}

#[test]
fn cases_hold_what_the_reference_computes() {
    let problems: Vec<String> = (CASES.iter().filter(|file| !file.path.starts_with(RECORDED)))
        .filter_map(|file| match blessed(file.path, file.text) {
            Ok(wanted) => staleness(&format!("cases/{}", file.path), &wanted),
            Err(error) => Some(error),
        })
        .collect();
    assert!(problems.is_empty(), "\n{}", problems.join("\n"));
}

#[test]
fn the_reference_reproduces_every_recording() {
    let recordings: Vec<_> = CASES.iter().filter(|file| file.path.starts_with(RECORDED)).collect();
    assert!(!recordings.is_empty());
    for file in recordings {
        let case = Case::parse(file.path, file.text.as_bytes()).unwrap();
        let results = Engine::Reference.run(&case).unwrap();
        assert!(case.expect == Some(results), "the reference departs from {}", file.path);
    }
}

#[test]
fn schemas_are_what_the_types_generate() {
    let stale = |(name, text): (&str, String)| staleness(&format!("schema/{name}"), &text);
    let problems: Vec<String> = schema::files().into_iter().filter_map(stale).collect();
    assert!(problems.is_empty(), "\n{}", problems.join("\n"));
}
