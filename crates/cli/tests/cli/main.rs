//! The program, end to end.

mod batch;
mod checking;
mod fuzzing;
mod harness;
mod misbehaving;
mod mock;
mod pictures;
mod profile;
mod usage;
