//! Versions, backends, defaults, and the layouts that callers have compiled in.

use std::ffi::CStr;

use tickproof_fast::Backend;
use tickproof_fast::chase::Movement;
use tickproof_fast::detection::{Area, Sight};
use tickproof_fast::rotation::Turning;
use tickproof_ffi::*;

use crate::support::*;

#[test]
fn the_version_is_the_packages() {
    let text = unsafe { CStr::from_ptr(tkp_version_string()) }.to_str().unwrap();
    assert_eq!(text, env!("CARGO_PKG_VERSION"));
    let parts = text.split(['.', '-']).take(3).map(|part| part.parse::<u32>().unwrap());
    assert_eq!(tkp_version(), parts.fold(0, |number, part| number * 1000 + part));
}

#[test]
fn every_backend_is_named_widest_first_and_can_be_chosen() {
    let names: Vec<_> =
        (0..).map(|at| tkp_backend_name(at)).take_while(|it| !it.is_null()).collect();
    let text = names.iter().rev().map(|&name| unsafe { CStr::from_ptr(name) }.to_str().unwrap());
    assert_eq!(Vec::from_iter(text), Vec::from_iter(Backend::available().map(Backend::name)));

    let world = watchtower(&defaults(tkp_sight_init), &[AHEAD]);
    let turrets = rotation(TKP_FRAME_UNITY, &defaults(tkp_turning_init));
    for name in names {
        unsafe {
            ok(tkp_detection_set_backend(world.0, name));
            ok(tkp_rotation_set_backend(turrets.0, name));
            ok(tkp_chase_set_backend(chase().0, name));
            ok(tkp_collision_set_backend(collision().0, name));
            ok(tkp_projectiles_set_backend(projectiles(TKP_FRAME_UNITY, 1).0, name));
        }
        assert_eq!(seen_after_a_pass(&world), [10]);
    }
}

#[test]
fn the_defaults_are_the_engines() {
    let sight = defaults(tkp_sight_init);
    assert_eq!(sight.fov, Sight::default().fov);
    assert_eq!(Area::Sphere { range: sight.range }, Sight::default().area);
    assert_eq!(defaults(tkp_turning_init).speed, Turning::default().speed);
    let TkpMovement { move_speed, stop_radius, smoothing, .. } = defaults(tkp_movement_init);
    let movement = Movement::default().with_move_speed(move_speed).with_stop_radius(stop_radius);
    assert_eq!(movement.with_smoothing(smoothing), Movement::default());
}

#[test]
fn records_keep_their_sizes() {
    macro_rules! sizes {
        ($($record:ty = $bytes:literal),*) => {$(
            assert_eq!((size_of::<$record>(), align_of::<$record>()), ($bytes, 4), stringify!($record));
        )*};
    }
    sizes!(TkpVec3 = 12, TkpQuat = 16, TkpEvent = 12, TkpSighting = 12, TkpPair = 8);
    sizes!(TkpMemory = 24, TkpVerdict = 12, TkpFacing = 8, TkpAgentState = 36, TkpLease = 8);
    sizes!(TkpPose = 28, TkpSpawned = 40, TkpShot = 36, TkpBullet = 16, TkpHit = 20);
    sizes!(TkpMove = 12, TkpBodyState = 20, TkpStrike = 16);
}

#[test]
#[cfg(target_pointer_width = "64")]
fn descriptions_are_accepted_at_the_sizes_of_the_first_release() {
    got(|out| unsafe { tkp_sight_init(out, 96) });
    got(|out| unsafe { tkp_target_init(out, 40) });
    got(|out| unsafe { tkp_obstacle_init(out, 120) });
    got(|out| unsafe { tkp_turning_init(out, 24) });
    got(|out| unsafe { tkp_movement_init(out, 24) });
    got(|out| unsafe { tkp_tile_map_init(out, 32) });
    got(|out| unsafe { tkp_body_init(out, 32) });
    got(|out| unsafe { tkp_detection_stats(detection(TKP_FRAME_UNITY).0, out, 72) });
}
