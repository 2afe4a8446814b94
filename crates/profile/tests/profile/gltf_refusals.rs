use serde_json::{Value, json};

use crate::gltf_file::{File, packed};
use crate::parse;

/// Nodes in a line, each of which names the next this many times.
fn chain(length: usize, links: usize) -> Value {
    let inner = (1..length).map(|next| json!({"children": vec![next; links]}));
    inner.chain([json!({"mesh": 0})]).collect()
}

#[test]
fn messages() {
    let with = |pointer, value: Value| File::triangle().with(pointer, value);
    let instanced = |attributes: Value| {
        with("/nodes/0/extensions", json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}}))
    };
    let packed_view = "/bufferViews/1/extensions/EXT_meshopt_compression";
    let files = [
        with("/asset/version", json!("1.0")),
        with("/extensionsRequired", json!(["KHR_draco_mesh_compression"])),
        with("/extensionsRequired", json!(["ACME_voxels"])),
        with("/scene", json!(4)),
        with("/scenes", json!([{}])),
        with("/nodes", json!([{"children": [1]}, {"children": [0]}])),
        with("/nodes", json!([{"children": [0]}])).with("/scenes", json!([])),
        with("/nodes", chain(257, 1)),
        with("/nodes", chain(27, 2)),
        with("/nodes", chain(200, 2)),
        with("/nodes/0/children", json!([9])),
        with("/nodes/0/mesh", json!(1)),
        with("/nodes/0/mesh", json!(-1)),
        with("/nodes/0/rotation", json!([0, 0, 0, 0])),
        with("/nodes/0/scale", json!([1e12, 1, 1])),
        with("/meshes/0/primitives/0/mode", json!(1)),
        with("/meshes/0/primitives/0/indices", json!(7)),
        with("/accessors/0/type", json!("VEC2")),
        with("/accessors/0/count", json!(2)),
        with("/accessors/0/count", json!(1e18)),
        with("/accessors/1/count", json!(4)),
        with("/accessors/1/count", json!(3e9)),
        with("/accessors/1/componentType", json!(5126)),
        with("/bufferViews/0/byteOffset", json!(8)),
        with("/bufferViews/0/byteStride", json!(4)),
        with("/buffers/0/byteLength", json!(41)),
        with("/buffers/0/uri", json!("data:;base64,@@")),
        with("/buffers/0/uri", json!("https://example.invalid/a.bin")),
        File::of(&[[f32::NAN; 3]; 3]),
        instanced(json!({"TRANSLATION": 0, "_ID": 1})).with("/accessors/0/count", 6),
        instanced(json!({"TRANSLATION": 0})).with("/accessors/0/count", 50_000_001),
        packed().with(&format!("{packed_view}/count"), 1e12),
        packed().with(&format!("{packed_view}/byteLength"), 9),
    ];
    let (glb, text) = (File::triangle().glb(), File::triangle().embedded().into_bytes());
    let others = [glb[..glb.len() - 1].to_vec(), text[..40].to_vec(), br#"{"format": 1}"#.to_vec()];
    let all = files.iter().map(File::glb).chain(others);
    let messages = all.map(|bytes| format!("{}\n", parse("a.glb", bytes).unwrap_err()));
    insta::assert_snapshot!(messages.collect::<String>());
}

#[test]
fn the_deepest_hierarchy_that_is_allowed_is_read() {
    let level = File::triangle().with("/nodes", chain(256, 1)).level();
    assert_eq!(level.mesh().indices().len(), 1);
}

#[test]
fn every_truncation_is_refused() {
    for whole in [packed().glb(), File::triangle().embedded().into_bytes()] {
        for length in 0..whole.len() {
            assert!(parse("a.gltf", &whole[..length]).is_err(), "cut at {length}");
        }
    }
}

#[test]
fn damage_gives_a_level_or_an_error_and_never_a_panic() {
    let (mut random, whole) = (fastrand::Rng::with_seed(1), packed().glb());
    let data = whole.len() - packed().buffer.len();
    let digits: Vec<usize> = (20..data).filter(|&at| whole[at].is_ascii_digit()).collect();
    let mut refused = 0;
    for _ in 0..10_000 {
        let mut bytes = whole.clone();
        match random.u8(..3) {
            0 => bytes[digits[random.usize(..digits.len())]] = random.u8(b'0'..=b'9'),
            1 => bytes[random.usize(data..whole.len())] = random.u8(..),
            _ => bytes[random.usize(..whole.len())] = random.u8(..),
        }
        refused += usize::from(parse("a.glb", bytes).is_err());
    }
    assert!((1_000..9_000).contains(&refused), "the damage misses its mark: {refused} refused");
}
