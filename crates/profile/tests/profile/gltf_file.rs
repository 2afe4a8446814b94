//! Writes small glTF files.

use base64::prelude::*;
use serde_json::{Value, json};
use tickproof_profile::level::Level;

pub(crate) const TRIANGLE: [[f32; 3]; 3] = [[0., 0., 0.], [1., 0., 0.], [0., 1., 0.]];

#[derive(Clone)]
pub(crate) struct File {
    pub(crate) json: Value,
    pub(crate) buffer: Vec<u8>,
}

impl File {
    /// One node with one primitive, whose positions are accessor 0.
    pub(crate) fn of(points: &[[f32; 3]]) -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [],
            "bufferViews": [],
        });
        let mut file = Self { json, buffer: Vec::new() };
        file.vectors(points);
        file
    }

    /// [`TRIANGLE`], with its indices in accessor 1.
    pub(crate) fn triangle() -> Self {
        let mut file = Self::of(&TRIANGLE);
        file.primitive()["indices"] = file.accessor(&[0, 1, 2, 0], 5121, "SCALAR", 3).into();
        file
    }

    pub(crate) fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Sets the value at a JSON pointer, whose parent must exist.
    pub(crate) fn with(mut self, pointer: &str, value: impl Into<Value>) -> Self {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        self.json.pointer_mut(parent).unwrap()[key] = value.into();
        self
    }

    fn push(&mut self, list: &str, entry: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(entry);
        list.len() - 1
    }

    pub(crate) fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len()});
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.json["buffers"] = json!([{"byteLength": self.buffer.len()}]);
        self.push("bufferViews", view)
    }

    pub(crate) fn accessor(
        &mut self,
        bytes: &[u8],
        component: u32,
        shape: &str,
        count: usize,
    ) -> usize {
        let view = self.view(bytes);
        let accessor =
            json!({"bufferView": view, "componentType": component, "type": shape, "count": count});
        self.push("accessors", accessor)
    }

    pub(crate) fn vectors(&mut self, points: &[[f32; 3]]) -> usize {
        self.accessor(&floats(points.as_flattened()), 5126, "VEC3", points.len())
    }

    /// Marks an accessor's view as meshopt data, and points the view itself at nothing.
    pub(crate) fn mark_packed(&mut self, accessor: usize, mode: &str, stride: usize, filter: &str) {
        let accessor = self.json["accessors"][accessor].clone();
        let view = &mut self.json["bufferViews"][accessor["bufferView"].as_u64().unwrap() as usize];
        let mut packed = view.clone();
        (packed["mode"], packed["filter"]) = (mode.into(), filter.into());
        (packed["count"], packed["byteStride"]) = (accessor["count"].clone(), stride.into());
        (view["buffer"], view["extensions"]) =
            (1.into(), json!({"EXT_meshopt_compression": packed}));
    }

    pub(crate) fn text(&self, uri: &str) -> String {
        self.clone().with("/buffers/0/uri", uri).json.to_string()
    }

    pub(crate) fn embedded(&self) -> String {
        self.text(&format!(
            "data:application/octet-stream;base64,{}",
            BASE64_STANDARD.encode(&self.buffer)
        ))
    }

    pub(crate) fn glb(&self) -> Vec<u8> {
        let mut json = self.json.to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let word = |value: usize| (value as u32).to_le_bytes();
        let (text, data) = (json.len(), self.buffer.len());
        let header = [*b"glTF", word(2), word(28 + text + data), word(text), *b"JSON"];
        [header.as_flattened(), &json, &word(data), b"BIN\0", &self.buffer].concat()
    }

    pub(crate) fn level(&self) -> Level {
        crate::parse("a.glb", self.glb()).unwrap()
    }
}

pub(crate) fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub(crate) fn shorts(values: &[i16]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// [`TRIANGLE`] through every meshopt codec, and instanced once with a half turn about Z.
pub(crate) fn packed() -> File {
    use optimesh::{indexcodec, vertexcodec};
    fn encoded(encode: impl FnOnce(&mut [u8]) -> usize) -> Vec<u8> {
        let mut bytes = vec![0; 4096];
        let length = encode(&mut bytes);
        bytes[..length].to_vec()
    }
    let attributes = |bytes: &[u8], count: usize| {
        encoded(|out| vertexcodec::encode_vertex_buffer(out, bytes, count, bytes.len() / count))
    };
    let mut file = File::of(&[]);
    // A mantissa of 2 and an exponent of −1 make 1.
    let words = TRIANGLE.as_flattened().iter().flat_map(|&part| [2 * part as u8, 0, 0, 0xff]);
    let positions = file.accessor(&attributes(&Vec::from_iter(words), 3), 5126, "VEC3", 3);
    file.mark_packed(positions, "ATTRIBUTES", 12, "EXPONENTIAL");
    let list = encoded(|out| indexcodec::encode_index_buffer(out, &[0, 1, 2]));
    let list = file.accessor(&list, 5123, "SCALAR", 3);
    file.mark_packed(list, "TRIANGLES", 2, "NONE");
    let sequence = encoded(|out| indexcodec::encode_index_sequence(out, &[0, 1, 2]));
    let sequence = file.accessor(&sequence, 5125, "SCALAR", 3);
    file.mark_packed(sequence, "INDICES", 4, "NONE");
    // The last two bits say that Z is the part left out, and the others are zero.
    let turn = file.accessor(&attributes(&shorts(&[0, 0, 0, 0x7ffe]), 1), 5122, "VEC4", 1);
    file.mark_packed(turn, "ATTRIBUTES", 8, "QUATERNION");
    let primitives =
        [list, sequence].map(|it| json!({"attributes": {"POSITION": positions}, "indices": it}));
    file.with("/meshes/0/primitives", primitives.to_vec())
        .with(
            "/nodes/0/extensions",
            json!({"EXT_mesh_gpu_instancing": {"attributes": {"ROTATION": turn}}}),
        )
        .with("/extensionsRequired", json!(["EXT_meshopt_compression"]))
}
