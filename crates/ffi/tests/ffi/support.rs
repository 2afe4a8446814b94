use std::ffi::CStr;
use std::mem::MaybeUninit;
use std::ptr::null_mut;

use tickproof_ffi::*;

/// In Unity's frame, which the tests use unless they are about frames.
pub(crate) const AHEAD: TkpVec3 = at(0.0, 0.0, 1.0);
pub(crate) const ORIGIN: TkpVec3 = at(0.0, 0.0, 0.0);
pub(crate) const UPRIGHT: TkpQuat = TkpQuat { x: 0.0, y: 0.0, z: 0.0, w: 1.0 };

pub(crate) const fn at(x: f32, y: f32, z: f32) -> TkpVec3 {
    TkpVec3 { x, y, z }
}

pub(crate) fn last_error() -> String {
    unsafe { CStr::from_ptr(tkp_last_error()) }.to_str().unwrap().to_owned()
}

#[track_caller]
pub(crate) fn ok(status: TkpStatus) {
    assert_eq!(status, TKP_OK, "{}", last_error());
}

/// What a function writes through its one output.
#[track_caller]
pub(crate) fn got<T>(call: impl FnOnce(*mut T) -> TkpStatus) -> T {
    let mut out = MaybeUninit::uninit();
    ok(call(out.as_mut_ptr()));
    unsafe { out.assume_init() }
}

pub(crate) fn defaults<T>(init: unsafe extern "C" fn(*mut T, usize) -> TkpStatus) -> T {
    got(|out| unsafe { init(out, size_of::<T>()) })
}

/// Counts, and then fetches.
#[track_caller]
pub(crate) fn listed<T: Default + Clone>(
    list: impl Fn(*mut T, usize, *mut usize) -> TkpStatus,
) -> Vec<T> {
    let mut items = vec![T::default(); got(|count| list(null_mut(), 0, count))];
    assert_eq!(got(|count| list(items.as_mut_ptr(), items.len(), count)), items.len());
    items
}

/// A handle that is destroyed at the end of a test.
pub(crate) struct Owned<T>(pub(crate) *mut T, unsafe extern "C" fn(*mut T) -> TkpStatus);

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        ok(unsafe { self.1(self.0) });
    }
}

pub(crate) fn detection(frame: TkpFrame) -> Owned<TkpDetection> {
    let world = got(|out| unsafe { tkp_detection_create(TKP_RULES_CORRECTED, frame, out) });
    Owned(world, tkp_detection_destroy)
}

/// Observer 1 at the origin, and a target at each position, with ids from 10.
pub(crate) fn watchtower(sight: &TkpSight, targets: &[TkpVec3]) -> Owned<TkpDetection> {
    let world = detection(TKP_FRAME_UNITY);
    ok(unsafe { tkp_detection_set_observer(world.0, 1, ORIGIN, AHEAD, sight) });
    for (id, &position) in (10..).zip(targets) {
        ok(unsafe { tkp_detection_set_target(world.0, id, &target_at(position)) });
    }
    world
}

pub(crate) fn seen_after_a_pass(world: &Owned<TkpDetection>) -> Vec<TkpId> {
    ok(unsafe { tkp_detection_pass(world.0, 0.0) });
    let seen =
        listed(|out, room, count| unsafe { tkp_detection_seen(world.0, 1, out, room, count) });
    seen.iter().map(|sighting| sighting.target).collect()
}

pub(crate) fn target_at(position: TkpVec3) -> TkpTarget {
    TkpTarget { position, ..defaults(tkp_target_init) }
}

pub(crate) fn ball(center: TkpVec3, radius: f32) -> TkpObstacle {
    TkpObstacle { shape: TKP_SHAPE_SPHERE, center, radius, ..defaults(tkp_obstacle_init) }
}

/// With agent 1.
pub(crate) fn rotation(frame: TkpFrame, turning: &TkpTurning) -> Owned<TkpRotation> {
    let world = got(|out| unsafe { tkp_rotation_create(TKP_RULES_CORRECTED, frame, out) });
    ok(unsafe { tkp_rotation_set_agent(world, 1, 0.0, turning) });
    Owned(world, tkp_rotation_destroy)
}

/// With agent 1 at the origin, and target 2 five metres ahead.
pub(crate) fn chase() -> Owned<TkpChase> {
    let world = got(|out| unsafe { tkp_chase_create(TKP_RULES_CORRECTED, TKP_FRAME_UNITY, out) });
    let (sight, movement) = (defaults(tkp_sight_init), defaults(tkp_movement_init));
    let turning = defaults(tkp_turning_init);
    ok(unsafe { tkp_chase_set_agent(world, 1, ORIGIN, 0.0, &sight, &movement, &turning) });
    ok(unsafe { tkp_chase_set_target(world, 2, &target_at(at(0.0, 0.0, 5.0))) });
    Owned(world, tkp_chase_destroy)
}

pub(crate) fn pool(rules: TkpRules, capacity: usize) -> Owned<TkpPool> {
    Owned(got(|out| unsafe { tkp_pool_create(rules, capacity, out) }), tkp_pool_destroy)
}

/// Its timer fires every second.
pub(crate) fn spawner(frame: TkpFrame, points: &[TkpPose]) -> Owned<TkpSpawner> {
    let (start, count) = (points.as_ptr(), points.len());
    let spawner = got(|out| unsafe {
        tkp_spawner_create(TKP_RULES_CORRECTED, frame, start, count, 1.0, 1.0, out)
    });
    Owned(spawner, tkp_spawner_destroy)
}

pub(crate) fn projectiles(frame: TkpFrame, capacity: usize) -> Owned<TkpProjectiles> {
    let world = got(|out| unsafe { tkp_projectiles_create(frame, capacity, out) });
    Owned(world, tkp_projectiles_destroy)
}

pub(crate) fn shot(id: TkpId, direction: TkpVec3) -> TkpShot {
    TkpShot { id, position: ORIGIN, direction, speed: 10.0, range: 15.0 }
}

/// One column: two empty tiles above a solid one.
pub(crate) fn shaft() -> TkpTileMap {
    let tiles: &'static [TkpTile] = &[TKP_TILE_EMPTY, TKP_TILE_EMPTY, TKP_TILE_SOLID];
    TkpTileMap { columns: 1, rows: 3, tiles: tiles.as_ptr(), ..defaults(tkp_tile_map_init) }
}

/// With body 1 at the top of the shaft.
pub(crate) fn collision() -> Owned<TkpCollision> {
    let world = got(|out| unsafe { tkp_collision_create(TKP_RULES_CORRECTED, &shaft(), out) });
    ok(unsafe { tkp_collision_set_body(world, 1, &defaults(tkp_body_init)) });
    Owned(world, tkp_collision_destroy)
}
