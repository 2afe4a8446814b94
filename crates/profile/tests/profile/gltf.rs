use std::fs;

use serde_json::{Value, json};
use tickproof_profile::level::{Import, Level, Up};

use crate::gltf_file::{File, TRIANGLE, floats, packed, shorts};
use crate::{facing, parse, triangles};

#[test]
fn every_container_reads_the_same() {
    let file = File::triangle().with("/accessors/0/count", 3.0);
    let utf16 =
        format!("\u{feff}{}", file.embedded()).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let escaped: String = file.buffer.iter().map(|byte| format!("%{byte:02x}")).collect();
    let files = [
        ("a.GLB", file.glb()),
        ("misnamed.gltf", file.glb()),
        ("misnamed.glb", file.embedded().into()),
        ("a.gltf", utf16),
        ("a.gltf", file.text(&format!("data:application/gltf-buffer,{escaped}")).into()),
    ];
    for (name, bytes) in files {
        assert_eq!(triangles(&parse(name, bytes).unwrap()), [TRIANGLE], "{name}");
    }
}

#[test]
fn a_buffer_is_found_beside_the_file_and_unneeded_ones_may_be_missing() {
    let folder = tempfile::tempdir().unwrap();
    let buffers = json!([{"byteLength": 40}, {"byteLength": 9, "uri": "missing.bin"}]);
    let file =
        File::triangle().with("/buffers", buffers).with("/images", json!([{"uri": "no.png"}]));
    fs::create_dir(folder.path().join("data")).unwrap();
    for name in ["data/café 1.bin", "100%25.bin"] {
        fs::write(folder.path().join(name), &file.buffer).unwrap();
    }
    let path = folder.path().join("my level.gltf");
    for uri in ["data/caf%C3%A9%201.bin", "data\\café 1.bin", "100%25.bin"] {
        fs::write(&path, file.text(uri)).unwrap();
        assert_eq!(triangles(&Level::read(&path, Import::new(Up::Z, 1.0)).unwrap()), [TRIANGLE]);
    }
}

#[test]
fn transforms_apply_from_the_leaf_up() {
    let quarter_turn = [0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 10, 0, 0, 1];
    let nodes = json!([
        {"matrix": quarter_turn, "children": [1]},
        {"mesh": 0, "translation": [0, 5, 1], "rotation": [0, 0, 1, 0], "scale": [2, 3, 1]},
        {"mesh": 0, "name": "in no scene"},
    ]);
    let level = File::triangle().with("/nodes", nodes).level();
    assert_eq!(triangles(&level), [[[5., 0., 1.], [5., -2., 1.], [8., 0., 1.]]]);
}

#[test]
fn the_default_scene_is_read_or_else_every_root() {
    let nodes = json!([{"mesh": 0}, {"mesh": 0, "children": [2]}, {"mesh": 0}]);
    let file = File::triangle().with("/nodes", nodes);
    let two =
        file.clone().with("/scenes", json!([{"nodes": [0]}, {"nodes": [1]}])).with("/scene", 1);
    assert_eq!(triangles(&two.level()).len(), 2);
    assert_eq!(two.level().notes(), ["of 2 scenes, only scenes[1] is read"]);
    assert_eq!(triangles(&file.with("/scenes", json!([])).level()).len(), 3);
}

#[test]
fn a_mirror_keeps_a_floor_facing_up() {
    let level = File::triangle().with("/nodes/0/scale", json!([-1, 1, 1])).level();
    assert_eq!((facing(&level), level.file_bounds().min.x), (vec![1.0], -1.0));
}

#[test]
fn strips_and_fans_keep_their_winding() {
    let strip = [[0., 0., 0.], [1., 0., 0.], [0., 1., 0.], [1., 1., 0.], [0., 2., 0.]];
    let fan = [[0., 0., 0.], [1., 0., 0.], [1., 1., 0.], [0., 1., 0.], [-1., 1., 0.]];
    for (mode, points) in [(5, strip), (6, fan)] {
        assert_eq!(
            facing(&File::of(&points).with("/meshes/0/primitives/0/mode", mode).level()),
            [1.0; 3]
        );
    }
}

#[test]
fn instances_are_placed_within_their_node() {
    let mut file = File::triangle();
    let attributes = json!({
        "TRANSLATION": file.vectors(&[[0., 0., 0.], [4., 0., 0.]]),
        "SCALE": file.vectors(&[[1., 1., 1.], [1., 3., 1.]]),
        "ROTATION": file.accessor(&shorts(&[0, 0, 0, 32767, 0, 0, 32767, 0]), 5122, "VEC4", 2),
    });
    let node = json!({"mesh": 0, "scale": [2, 1, 1], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}});
    let placed =
        [[[0., 0., 0.], [2., 0., 0.], [0., 1., 0.]], [[8., 0., 0.], [6., 0., 0.], [8., -3., 0.]]];
    assert_eq!(triangles(&file.with("/nodes", json!([node])).level()), placed);
}

#[test]
fn sparse_values_replace_stored_ones_or_zeros() {
    let mut file = File::of(&[[7., 7., 7.]; 3]);
    let sparse = json!({
        "count": 2,
        "indices": {"bufferView": file.view(&[1, 2]), "componentType": 5121},
        "values": {"bufferView": file.view(&floats(TRIANGLE[1..].as_flattened()))},
    });
    let file = file.with("/accessors/0/sparse", sparse);
    assert_eq!(triangles(&file.level()), [[[7., 7., 7.], TRIANGLE[1], TRIANGLE[2]]]);
    assert_eq!(triangles(&file.with("/accessors/0/bufferView", Value::Null).level()), [TRIANGLE]);
}

#[test]
fn quantized_positions_follow_their_stride_and_scale() {
    let mut file = File::of(&[]);
    let padded = shorts(&[0, 0, 0, 9, 32767, 0, 0, 9, 0, -32768, 0, 9]);
    file.primitive()["attributes"]["POSITION"] = file.accessor(&padded, 5122, "VEC3", 3).into();
    let required = json!(["KHR_mesh_quantization", "KHR_texture_basisu", "KHR_materials_unlit"]);
    let file = file.with("/bufferViews/1/byteStride", 8).with("/extensionsRequired", required);
    assert_eq!(triangles(&file.level()), [[[0., 0., 0.], [32767., 0., 0.], [0., -32768., 0.]]]);
    let normalized = file.with("/accessors/1/normalized", true).level();
    assert_eq!(triangles(&normalized), [[[0., 0., 0.], [1., 0., 0.], [0., -1., 0.]]]);
}

#[test]
fn meshopt_is_unpacked() {
    assert_eq!(triangles(&packed().level()), [[[0., 0., 0.], [-1., 0., 0.], [0., -1., 0.]]; 2]);
}

#[test]
fn vertices_that_no_triangle_uses_do_not_count() {
    let mut file = File::of(&[[[f32::NAN; 3]; 3], TRIANGLE].concat());
    file.primitive()["indices"] = file.accessor(&[3, 4, 5], 5121, "SCALAR", 3).into();
    assert_eq!(file.level().mesh().vertices().len(), 3);
    assert_eq!(triangles(&file.level()), [TRIANGLE]);
}

#[test]
fn draco_with_a_fallback_is_read() {
    let draco = json!({"KHR_draco_mesh_compression": {"bufferView": 0}});
    let file = File::triangle().with("/meshes/0/primitives/0/extensions", draco);
    assert_eq!(triangles(&file.level()), [TRIANGLE]);
}
