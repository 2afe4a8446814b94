//! The files under `golden/` against the code that generates them.

mod blessed;
mod coverage;
mod explaining;
mod round_trips;
mod schemas;
