//! Sight, turning, pooling and tile collision for games: structure-of-arrays storage, SIMD chosen
//! at run time, and the same bits as `tickproof-reference` on every CPU and thread count.
//!
//! | module | does |
//! |---|---|
//! | [`detection`] | who sees whom, among any number of observers, targets and obstacles |
//! | [`rotation`] | turns agents to face points |
//! | [`pool`] | hands out objects that were all made at the start |
//! | [`spawner`] | respawns pooled objects on spawn points |
//! | [`projectiles`] | flies pooled bullets that no speed makes tunnel |
//! | [`collision`] | moves platformer bodies on a tile map |
//! | [`chase`] | runs enemies that perceive, then move, then turn |
//!
//! Space is right-handed with +Z up and forward −Y, in metres, seconds and radians (`fov` alone
//! is in degrees). Collision uses pixels, with y down. To work in another engine's axes, put a
//! world in a [`Framed`].
//!
//! Detection and projectiles answer [`Ray`] queries. Every mechanic can be saved in a [`Snapshot`]
//! and rolled back to it.
//!
//! A call that returns an [`Error`] has changed nothing. A value is *out of range* if it is not
//! finite, or is beyond what its field's documentation or the [`limits`] allow.
//!
//! Once its buffers have grown to fit the scene, a frame allocates nothing. A batch is quickest
//! when it lists every entity in the order that they were added, and nearly as quick when it lists
//! the same ids as the batch before.

mod backend;
mod buffer;
pub mod chase;
pub mod collision;
mod column;
pub mod detection;
mod facings;
mod frame;
mod lanes;
mod obstacles;
#[cfg(feature = "parry3d")]
pub mod parry;
mod points;
pub mod pool;
mod prefetch;
pub mod projectiles;
mod queries;
mod recent;
mod roster;
pub mod rotation;
mod snapshot;
pub mod spawner;
mod table;
mod threads;
mod tree;

pub use backend::Backend;
pub use frame::{Frame, Framed};
pub use obstacles::prepare_mesh;
#[cfg(feature = "rayon")]
pub use rayon;
pub use snapshot::Snapshot;
pub use threads::Threads;
pub use tickproof_spec::{
    Error, Id, Layers, Mesh, MeshPose, Obstacle, Ray, RayHit, Rules, Shape, glam, limits,
};
