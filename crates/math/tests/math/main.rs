//! Both engines share this crate, so comparing them cannot find its faults. These tests ask
//! arbitrary-precision arithmetic and parry3d.

mod capsule;
mod cuboid;
mod parry;
mod random;
mod rational;
mod seams;
mod series;
mod store;
mod triangle;
mod trig;
mod view;
