//! Layers and handles.

use tickproof_spec::Layers;
use tickproof_spec::pool::Handle;

#[test]
fn layers_are_the_bits_of_a_mask() {
    let layers = Layers::of([31, 0, 4, 4]).unwrap();
    assert_eq!(layers, Layers::from_bits(0x8000_0011));
    assert_eq!(layers.iter().collect::<Vec<_>>(), [0, 4, 31]);
    let others = [Layers::FIRST, Layers::ALL, Layers::NONE, Layers::from_bits(!layers.bits())];
    assert_eq!(others.map(|other| layers.intersects(other)), [true, true, false, false]);
    let refusal = Layers::of([3, 32]).unwrap_err();
    assert_eq!(refusal.to_string(), "`layers` must be from 0 to 31, but has 32");
}

#[test]
fn a_handle_survives_the_trip_through_a_number() {
    let handle = Handle::new(70_000, u32::MAX - 1);
    assert_eq!(Handle::from_bits(handle.to_bits()), handle);
    assert_eq!((handle.slot(), handle.generation()), (70_000, u32::MAX - 1));
}
