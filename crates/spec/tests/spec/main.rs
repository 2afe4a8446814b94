//! What is accepted, what is refused, and how a refusal reads.

mod ranges;
mod tiles;
mod values;
