//! The library behind `tickproof profile` and the benchmarks: level files, crowds that walk them,
//! and measurement. The command and its JSON are stable; **this Rust interface is not**.
//!
//! ```
//! use tickproof_profile::scene::{Scene, Town};
//!
//! let town = Scene::town(Town::for_crowd(100));
//! let mut crowd = town.crowd(100, 8, 1);
//! crowd.step();
//! assert_eq!(crowd.observers().positions().len(), 100);
//! ```

#![forbid(unsafe_code)]

mod bounds;
pub mod level;
#[cfg(feature = "measure")]
pub mod measure;
#[cfg(feature = "measure")]
pub mod report;
pub mod scene;

pub use bounds::Bounds;
