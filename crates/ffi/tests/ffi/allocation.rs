//! A steady frame allocates nothing.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::null_mut;

use tickproof_ffi::*;

use crate::support::*;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static COUNTING: Counting = Counting;

unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// `frame` is given a side, 1 or −1 by turns, and returns how many results it read.
#[track_caller]
fn is_steady(mut frame: impl FnMut(f32) -> usize) {
    let mut run = || (0..40).map(|count| frame([1.0, -1.0][count % 2])).sum::<usize>();
    run();
    let before = ALLOCATIONS.get();
    assert!(run() >= 20, "the frames have results");
    assert_eq!(ALLOCATIONS.get() - before, 0);
}

fn read<T: Default + Copy>(list: impl Fn(*mut T, usize, *mut usize) -> TkpStatus) -> usize {
    got(|count| list([T::default(); 8].as_mut_ptr(), 8, count))
}

#[test]
fn in_detection() {
    let world = watchtower(&TkpSight { memory: 9.0, ..defaults(tkp_sight_init) }, &[AHEAD; 2]);
    ok(unsafe { tkp_detection_track_in_area(world.0, 1) });
    is_steady(|side| unsafe {
        let places = [at(0.0, 0.0, side), at(0.0, 0.0, -side)];
        ok(tkp_detection_move_observers(world.0, &1, &ORIGIN, &AHEAD, 1));
        ok(tkp_detection_move_targets(world.0, [11, 10].as_ptr(), places.as_ptr(), 2));
        ok(tkp_detection_set_obstacle(world.0, 7, &ball(at(5.0, 0.0, side), 1.0)));
        ok(tkp_detection_pass(world.0, 0.1));
        read(|out, room, count| tkp_detection_events(world.0, out, room, count))
            * read(|out, room, count| tkp_detection_seen(world.0, TKP_EVERYONE, out, room, count))
            * read(|out, room, count| tkp_detection_remembered(world.0, 1, out, room, count))
            * read(|out, room, count| tkp_detection_in_area(world.0, 1, out, room, count))
    });
}

#[test]
fn in_rotation_and_chase() {
    let (turrets, guards) = (rotation(TKP_FRAME_UNITY, &defaults(tkp_turning_init)), chase());
    is_steady(|side| unsafe {
        ok(tkp_rotation_step(turrets.0, 0.1, &1, &ORIGIN, &at(side, 0.0, 1.0), 1));
        got(|out| tkp_rotation_get_agents(turrets.0, &1, out, 1));
        ok(tkp_chase_move_targets(guards.0, &2, &at(0.0, 0.0, 5.0 * side), 1));
        ok(tkp_chase_step(guards.0, 0.1, &1, &ORIGIN, 1));
        got(|out| tkp_chase_get_agents(guards.0, &1, out, 1));
        read(|out, room, count| tkp_chase_events(guards.0, out, room, count))
    });
}

#[test]
fn in_pools_spawners_and_projectiles() {
    let (pool, bullets) = (pool(TKP_RULES_CORRECTED, 2), projectiles(TKP_FRAME_UNITY, 4));
    let spawner = spawner(TKP_FRAME_UNITY, &[TkpPose { position: ORIGIN, rotation: UPRIGHT }]);
    ok(unsafe { tkp_projectiles_set_obstacle(bullets.0, 7, &ball(at(0.0, 0.0, 5.0), 1.0)) });
    is_steady(|side| unsafe {
        let lease = got(|out| tkp_pool_acquire(pool.0, out, 1, null_mut()));
        ok(tkp_pool_release(pool.0, &lease, 1, null_mut()));
        ok(tkp_spawner_hit(spawner.0, 0, null_mut()));
        ok(tkp_spawner_step(spawner.0, 1.0, &3, 1));
        ok(tkp_projectiles_fire(bullets.0, &shot(1, at(0.0, 0.0, side)), 1, null_mut()));
        ok(tkp_projectiles_step(bullets.0, 1.0));
        read(|out, room, count| tkp_spawner_spawned(spawner.0, out, room, count))
            * read(|out, room, count| tkp_projectiles_hits(bullets.0, out, room, count))
            * read(|out, room, count| tkp_projectiles_expired(bullets.0, out, room, count))
    });
}

#[test]
fn in_collision() {
    let world = collision();
    ok(unsafe { tkp_collision_track_strikes(world.0, 1) });
    is_steady(|side| unsafe {
        let motion = TkpMove { dx: 0, dy: (side as i32 * 40 + 10) * TKP_PIXEL, flags: 0 };
        ok(tkp_collision_step(world.0, &1, &motion, 1));
        got(|out| tkp_collision_get_bodies(world.0, &1, out, 1));
        read(|out, room, count| tkp_collision_strikes(world.0, out, room, count))
    });
}
