//! Rounding between steps, and the two slacks.

use glam::{dvec3, vec3};
use tickproof_math::{DISTANCE_SLACK, TIME_SLACK, store, store_point, store_position};

#[test]
fn values_are_rounded_and_tiny_ones_become_positive_zero() {
    let least = 2f64.powi(-60);
    assert_eq!([0.1, least, -least].map(store), [0.1, least as f32, -least as f32]);
    assert_eq!([least * 0.99, -least * 0.99, -0.0].map(|tiny| store(tiny).to_bits()), [0; 3]);
}

#[test]
fn only_integrated_positions_are_clamped() {
    let far = dvec3(2e9, -2e9, 0.1);
    assert_eq!(store_point(far), vec3(2e9, -2e9, 0.1));
    assert_eq!(store_position(far), vec3(1e9, -1e9, 0.1));
}

#[test]
fn slacks_are_those_in_the_docs() {
    assert_eq!((TIME_SLACK, DISTANCE_SLACK), (1.0 + 2f64.powi(-23), 1.000_000_001));
}
