//! What `tickproof profile` and the benchmarks run on: level files, and crowds that walk them.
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
pub mod scene;

pub use bounds::Bounds;
