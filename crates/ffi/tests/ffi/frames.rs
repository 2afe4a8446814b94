//! Each frame's right, forward and up mean what its engine says they do.

use std::f32::consts::FRAC_PI_2;
use std::ffi::c_void;
use std::ptr::null_mut;

use tickproof_fast::glam::{Quat, Vec3};
use tickproof_ffi::*;

use crate::support::*;

#[derive(Clone, Copy, Debug)]
struct Axes {
    frame: TkpFrame,
    right: Vec3,
    forward: Vec3,
    up: Vec3,
    /// The yaw that faces right.
    quarter_turn: f32,
}

impl Axes {
    fn point(self, right: f32, forward: f32, up: f32) -> TkpVec3 {
        let point = self.right * right + self.forward * forward + self.up * up;
        at(point.x, point.y, point.z)
    }
}

fn every_frame() -> [Axes; 6] {
    let (x, y, z, clockwise) = (Vec3::X, Vec3::Y, Vec3::Z, FRAC_PI_2);
    [
        (TKP_FRAME_BLENDER, -x, -y, z, -clockwise),
        (TKP_FRAME_UNITY, x, z, y, clockwise),
        (TKP_FRAME_GODOT, x, -z, y, -clockwise),
        (TKP_FRAME_BEVY, x, -z, y, -clockwise),
        (TKP_FRAME_GLTF, -x, z, y, -clockwise),
        (TKP_FRAME_UNREAL, y, x, z, clockwise),
    ]
    .map(|(frame, right, forward, up, quarter_turn)| Axes {
        frame,
        right,
        forward,
        up,
        quarter_turn,
    })
}

#[test]
fn yaws_and_quaternions_turn_the_frames_forward_to_its_right() {
    for axes in every_frame() {
        let world = rotation(axes.frame, &TkpTurning { smooth: 0, ..defaults(tkp_turning_init) });
        ok(unsafe { tkp_rotation_step(world.0, 0.1, &1, &ORIGIN, &axes.point(5.0, 0.0, 3.0), 1) });
        let yaw = got(|out| unsafe { tkp_rotation_get_agents(world.0, &1, out, 1) }).yaw;
        assert_eq!(yaw, axes.quarter_turn, "{axes:?}");

        let quat = got(|out| unsafe { tkp_yaw_to_quat(axes.frame, yaw, out) });
        let turned = Quat::from_xyzw(quat.x, quat.y, quat.z, quat.w) * axes.forward;
        assert!(turned.abs_diff_eq(axes.right, 1e-6), "{axes:?} turns to {turned}");
        assert_eq!(got(|out| unsafe { tkp_quat_to_yaw(axes.frame, quat, out) }), yaw);
    }
}

#[test]
fn poses_come_back_as_they_went_in() {
    let rotation = TkpQuat { x: 0.1, y: -0.2, z: 0.3, w: 0.4 };
    let pose = TkpPose { position: at(1.1, 0.0, -3.3), rotation };
    for axes in every_frame() {
        let spawner = spawner(axes.frame, &[pose]);
        let active =
            listed(|out, room, count| unsafe { tkp_spawner_active(spawner.0, out, room, count) });
        assert_eq!(active[0].pose, pose, "{axes:?}");
        assert!(active[0].pose.position.y.is_sign_positive(), "{axes:?} gives -0");
    }
}

#[test]
fn a_hit_is_placed_in_the_callers_frame() {
    for axes in every_frame() {
        let world = projectiles(axes.frame, 1);
        let fired =
            TkpShot { position: axes.point(1.0, 0.0, 2.0), ..shot(5, axes.point(0.0, 1.0, 0.0)) };
        unsafe {
            ok(tkp_projectiles_set_obstacle(world.0, 7, &ball(axes.point(1.0, 5.0, 2.0), 1.0)));
            ok(tkp_projectiles_prepare(world.0));
            ok(tkp_projectiles_fire(world.0, &fired, 1, null_mut()));
            ok(tkp_projectiles_step(world.0, 1.0));
        }
        let hits =
            listed(|out, room, count| unsafe { tkp_projectiles_hits(world.0, out, room, count) });
        assert_eq!(hits, [TkpHit { id: 5, obstacle: 7, position: axes.point(1.0, 4.0, 2.0) }]);
    }
}

#[test]
fn a_custom_area_is_asked_about_points_along_the_observers_own_axes() {
    unsafe extern "C" fn is_the_spot(user: *mut c_void, x: f64, y: f64, z: f64) -> TkpBool {
        (at(x as f32, y as f32, z as f32) == unsafe { *user.cast::<TkpVec3>() }).into()
    }

    for axes in every_frame() {
        let mut spot = axes.point(1.0, 4.0, 2.0);
        let mut sight = TkpSight { area: TKP_AREA_CUSTOM, ..defaults(tkp_sight_init) };
        sight.contains = Some(is_the_spot);
        sight.user = (&raw mut spot).cast();
        let world = detection(axes.frame);
        unsafe {
            // It faces right, so its own right is the world's backward.
            ok(tkp_detection_set_observer(world.0, 1, ORIGIN, axes.point(1.0, 0.0, 0.0), &sight));
            ok(tkp_detection_set_target(world.0, 10, &target_at(axes.point(4.0, -1.0, 2.0))));
            ok(tkp_detection_set_target(world.0, 11, &target_at(axes.point(4.0, 1.0, 2.0))));
        }
        assert_eq!(seen_after_a_pass(&world), [10], "{axes:?}");
    }
}
