//! Buffer views packed by `EXT_meshopt_compression` or `KHR_meshopt_compression`.

use optimesh::{indexcodec, vertexcodec, vertexfilter};

use super::document::Meshopt;
use crate::level::text::quoted;
use crate::level::{Parsed, reserve};

/// No stream unpacks to more than this many times its size, so a larger claim is false.
const MAX_RATIO: usize = 1024;

pub(super) fn decode(view: &Meshopt, source: &[u8]) -> Parsed<Vec<u8>> {
    let (count, stride) = (view.count.0, view.byte_stride.0);
    let size = count.saturating_mul(stride);
    if size > source.len().saturating_mul(MAX_RATIO) {
        let packed = source.len();
        return Err(format!("{packed} bytes of meshopt data cannot hold {count} elements"));
    }
    let mut bytes = Vec::new();
    match (view.mode.as_str(), stride) {
        ("ATTRIBUTES", 4..=256) if stride % 4 == 0 => {
            reserve(&mut bytes, size)?;
            bytes.resize(size, 0);
            vertexcodec::decode_vertex_buffer(&mut bytes, count, stride, source)
                .map_err(|_| damaged())?;
            unfilter(view.filter.as_deref().unwrap_or("NONE"), stride, &mut bytes)?;
        }
        (mode @ ("TRIANGLES" | "INDICES"), 2 | 4) => {
            // Every triangle takes a byte at least.
            if count / 3 > source.len() || mode == "TRIANGLES" && count % 3 != 0 {
                return Err(damaged());
            }
            let mut indices = vec![0u32; count];
            match mode {
                "TRIANGLES" => indexcodec::decode_index_buffer(&mut indices, source),
                _ => indexcodec::decode_index_sequence(&mut indices, source),
            }
            .map_err(|_| damaged())?;
            reserve(&mut bytes, size)?;
            bytes.extend(indices.iter().flat_map(|i| i.to_le_bytes().into_iter().take(stride)));
        }
        (mode, _) => {
            return Err(format!("meshopt has no mode {} with a stride of {stride}", quoted(mode)));
        }
    }
    Ok(bytes)
}

fn damaged() -> String {
    "its meshopt data is damaged or truncated".into()
}

/// Only the filters that positions and instance transforms can have.
fn unfilter(filter: &str, stride: usize, bytes: &mut [u8]) -> Parsed<()> {
    match filter {
        "NONE" => {}
        "EXPONENTIAL" => {
            for word in bytes.as_chunks_mut().0 {
                let mut value = [u32::from_le_bytes(*word)];
                vertexfilter::decode_filter_exp(&mut value);
                *word = value[0].to_le_bytes();
            }
        }
        "QUATERNION" if stride == 8 => {
            for element in bytes.as_chunks_mut::<2>().0.as_chunks_mut::<4>().0 {
                let mut parts = element.map(i16::from_le_bytes);
                vertexfilter::decode_filter_quat(&mut parts);
                *element = parts.map(i16::to_le_bytes);
            }
        }
        _ => return Err(format!("the meshopt filter {} does not suit its data", quoted(filter))),
    }
    Ok(())
}
