//! The bounds on every input.

use crate::Id;

/// The largest id: every engine's JSON reader holds it in a signed 32-bit integer.
pub const MAX_ID: Id = i32::MAX as Id;

/// The largest size of a coordinate, length, speed, yaw or duration.
pub const MAX_MAGNITUDE: f32 = 1e9;

/// 2⁻⁶⁰. Anything smaller becomes +0, so a host's flush-to-zero mode changes no result.
pub const MIN_MAGNITUDE: f32 = 1.0 / (1u64 << 60) as f32;

/// The longest step, in seconds.
pub const MAX_DT: f32 = 60.0;

/// The most objects in a pool, and the most points in a spawner.
pub const MAX_CAPACITY: usize = 1 << 20;

/// The most triangles in a mesh or a level.
pub const MAX_TRIANGLES: usize = 50_000_000;

/// The most sample points on one target.
pub const MAX_SAMPLES: usize = 32;

/// How far from the origin a body can be, in pixels.
pub const MAX_BODY_COORDINATE: i32 = 2_000_000;

/// The longest move along one axis, and the longest side of a body, in pixels.
pub const MAX_BODY_SPAN: i32 = 65_536;

/// The most tiles in a map.
pub const MAX_TILES: usize = 1 << 28;
