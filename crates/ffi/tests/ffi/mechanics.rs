//! The calls that a game makes and the golden cases do not.

use std::f32::consts::FRAC_PI_2;
use std::ptr::{null, null_mut};

use tickproof_ffi::*;

use crate::support::*;

#[test]
fn a_moved_observer_gains_loses_remembers_and_forgets() {
    let spot = at(1.0, 2.0, 5.0);
    let world = watchtower(&TkpSight { memory: 1.0, ..defaults(tkp_sight_init) }, &[ORIGIN]);
    let events_facing = |forward: TkpVec3| unsafe {
        ok(tkp_detection_move_observers(world.0, &1, &ORIGIN, &forward, 1));
        ok(tkp_detection_pass(world.0, 0.5));
        listed(|out, room, count| tkp_detection_events(world.0, out, room, count))
    };
    let event = |kind| [TkpEvent { observer: 1, target: 10, kind }];
    ok(unsafe { tkp_detection_move_targets(world.0, &10, &spot, 1) });
    assert_eq!(events_facing(AHEAD), event(TKP_EVENT_GAINED));
    assert_eq!(events_facing(AHEAD), []);
    assert_eq!(events_facing(at(0.0, 0.0, -1.0)), event(TKP_EVENT_LOST));
    assert_eq!(
        listed(|out, room, count| unsafe {
            tkp_detection_remembered(world.0, 1, out, room, count)
        }),
        [TkpMemory { observer: 1, target: 10, position: spot, age: 0.5 }]
    );
    assert_eq!(events_facing(at(0.0, 0.0, -1.0)), event(TKP_EVENT_FORGOTTEN));
}

#[test]
fn a_changed_sight_keeps_the_pose_and_explain_names_the_obstacle() {
    let world = watchtower(&defaults(tkp_sight_init), &[at(0.0, 0.0, 20.0)]);
    let explain = || got(|out| unsafe { tkp_detection_explain(world.0, 1, 10, out) });
    assert_eq!(
        explain(),
        TkpVerdict { reason: TKP_REASON_OUT_OF_AREA, obstacle: TKP_NO_ID, share: 0.0 }
    );
    let keen = TkpSight { range: 30.0, ..defaults(tkp_sight_init) };
    ok(unsafe { tkp_detection_set_sight(world.0, 1, &keen) });
    assert_eq!(
        explain(),
        TkpVerdict { reason: TKP_REASON_DETECTED, obstacle: TKP_NO_ID, share: 1.0 }
    );
    ok(unsafe { tkp_detection_set_obstacle(world.0, 7, &ball(at(0.0, 0.0, 9.0), 1.0)) });
    ok(unsafe { tkp_detection_prepare(world.0) });
    assert_eq!(explain(), TkpVerdict { reason: TKP_REASON_BLOCKED, obstacle: 7, share: 0.0 });
}

#[test]
fn each_part_of_an_entity_can_be_removed_alone() {
    let (near, far) = (at(0.0, 0.0, 2.0), at(0.0, 0.0, 6.0));
    let world = watchtower(&defaults(tkp_sight_init), &[near, far]);
    unsafe {
        ok(tkp_detection_set_obstacle(world.0, 10, &ball(near, 0.5)));
        ok(tkp_detection_set_observer(world.0, 10, near, AHEAD, &defaults(tkp_sight_init)));
        ok(tkp_detection_remove_observers(world.0, &10, 1));
        assert_eq!(tkp_detection_seen(world.0, 10, null_mut(), 0, &mut 0), TKP_ERROR_UNKNOWN_ID);
        assert_eq!(seen_after_a_pass(&world), [10]);
        ok(tkp_detection_remove_targets(world.0, &10, 1));
        assert!(seen_after_a_pass(&world).is_empty());
        ok(tkp_detection_remove_obstacles(world.0, [10, 11].as_ptr(), 2));
        assert_eq!(seen_after_a_pass(&world), [11]);
    }
}

#[test]
fn stats_count_the_world_and_time_a_pass_when_asked() {
    let world = watchtower(&defaults(tkp_sight_init), &[AHEAD, AHEAD, at(0.0, 0.0, -1.0)]);
    let stats = || {
        assert_eq!(seen_after_a_pass(&world), [10, 11]);
        got(|out| unsafe { tkp_detection_stats(world.0, out, size_of::<TkpDetectionStats>()) })
    };
    let total = |it: TkpDetectionStats| {
        it.index_seconds + it.broad_phase_seconds + it.rays_seconds + it.lists_seconds
    };
    let plain = stats();
    assert_eq!((plain.observers, plain.targets, plain.rays, total(plain)), (1, 3, 2, 0.0));
    assert!(plain.memory_bytes > 0);
    ok(unsafe { tkp_detection_track_stage_times(world.0, 1) });
    assert!(total(stats()) > 0.0);
}

#[test]
fn a_world_keeps_its_threads_after_their_handle_is_destroyed() {
    let sightings = |threads: *mut TkpThreads| unsafe {
        let (world, sight) = (detection(TKP_FRAME_UNITY), defaults(tkp_sight_init));
        ok(tkp_detection_set_threads(world.0, threads));
        ok(tkp_threads_destroy(threads));
        for id in 0..2000 {
            let place = at((id % 40) as f32 * 4.0, 0.0, (id / 40) as f32 * 4.0);
            ok(tkp_detection_set_observer(world.0, id, place, AHEAD, &sight));
            ok(tkp_detection_set_target(world.0, id, &target_at(place)));
        }
        ok(tkp_detection_pass(world.0, 0.0));
        listed(|out, room, count| tkp_detection_seen(world.0, TKP_EVERYONE, out, room, count))
    };
    let alone = sightings(null_mut());
    assert!(alone.len() > 2000);
    for count in [0, 3] {
        assert!(sightings(got(|out| unsafe { tkp_threads_create(count, out) })) == alone);
    }
}

#[test]
fn a_chase_agent_can_be_moved_blinded_and_removed() {
    let world = chase();
    let step = || unsafe {
        ok(tkp_chase_step(world.0, 0.1, null(), null(), 0));
        got(|out| tkp_chase_get_agents(world.0, &1, out, 1))
    };
    unsafe {
        ok(tkp_chase_move_agents(world.0, &1, &at(3.0, 1.0, 0.0), 1));
        ok(tkp_chase_move_targets(world.0, &2, &at(3.0, 1.0, 8.0), 1));
        let state = step();
        assert_eq!((state.chasing, state.position.x, state.position.y), (2, 3.0, 1.0));
        assert!(state.velocity.z > 0.0 && state.position.z > 0.0);
        let seen = listed(|out, room, count| tkp_chase_seen(world.0, 1, out, room, count));
        assert_eq!(seen, [TkpSighting { observer: 1, target: 2, share: 1.0 }]);

        ok(tkp_chase_set_sight(world.0, 1, &TkpSight { watching: 0, ..defaults(tkp_sight_init) }));
        assert_eq!(step().chasing, TKP_NO_ID);
        assert_eq!(
            got(|out| tkp_chase_explain(world.0, 1, 2, out)).reason,
            TKP_REASON_NOT_WATCHING
        );

        ok(tkp_chase_remove_agents(world.0, &1, 1));
        let mut state = TkpAgentState::default();
        assert_eq!(tkp_chase_get_agents(world.0, &1, &mut state, 1), TKP_ERROR_UNKNOWN_ID);
    }
}

#[test]
fn agents_can_be_given_new_ways_to_walk_and_turn() {
    let (world, right) = (chase(), at(100.0, 0.0, 0.0));
    let snap = TkpTurning { smooth: 0, ..defaults(tkp_turning_init) };
    let sprint = TkpMovement { move_speed: 10.0, smoothing: 1.0, ..defaults(tkp_movement_init) };
    let patrol = || unsafe {
        ok(tkp_chase_step(world.0, 0.5, &1, &right, 1));
        got(|out| tkp_chase_get_agents(world.0, &1, out, 1))
    };
    unsafe {
        ok(tkp_chase_prepare(world.0));
        ok(tkp_chase_set_movement(world.0, 1, &sprint));
        ok(tkp_chase_set_facing(world.0, 1, 3.0, &snap));
        let state = patrol();
        assert_eq!((state.position, state.yaw), (at(5.0, 0.0, 0.0), 3.0));
        ok(tkp_chase_face_destinations(world.0, 1));
        assert_eq!(patrol().yaw, FRAC_PI_2);

        let turret = rotation(TKP_FRAME_UNITY, &defaults(tkp_turning_init));
        ok(tkp_rotation_set_turning(turret.0, 1, &TkpTurning { turn_rate: 1.0, ..snap }));
        ok(tkp_rotation_step(turret.0, 0.5, &1, &ORIGIN, &right, 1));
        assert_eq!(got(|out| tkp_rotation_get_agents(turret.0, &1, out, 1)).yaw, 0.5);
    }
}

#[test]
fn a_pool_fills_what_it_can_and_a_zeroed_lease_names_nothing() {
    for rules in [TKP_RULES_CLASSIC, TKP_RULES_CORRECTED] {
        let (pool, none) = (pool(rules, 2), TkpLease::default());
        let is_active = |lease| got(|out| unsafe { tkp_pool_is_active(pool.0, lease, out) }) == 1;
        let mut leases = [TkpLease { slot: 9, generation: 9 }; 3];
        assert_eq!(got(|out| unsafe { tkp_pool_acquire(pool.0, leases.as_mut_ptr(), 3, out) }), 2);
        assert_eq!((leases[0].slot, leases[1].slot, leases[2]), (0, 1, none));
        assert_eq!(leases.map(is_active), [true, true, false]);

        let released = [none, leases[1], leases[1], TkpLease { slot: u32::MAX, generation: 1 }];
        assert_eq!(got(|out| unsafe { tkp_pool_release(pool.0, released.as_ptr(), 4, out) }), 1);
        assert_eq!(leases.map(is_active), [true, false, false]);
        ok(unsafe { tkp_pool_release_all(pool.0) });
        assert_eq!(leases.map(is_active), [false; 3]);
    }
}

#[test]
fn a_despawned_object_comes_back_with_its_points_pose_and_a_new_lease() {
    let points = [1.0, 2.0].map(|x| TkpPose { position: at(x, 0.0, 0.0), rotation: UPRIGHT });
    let spawner = spawner(TKP_FRAME_UNITY, &points);
    let despawn = |lease| got(|out| unsafe { tkp_spawner_despawn(spawner.0, lease, out) }) == 1;
    let old =
        listed(|out, room, count| unsafe { tkp_spawner_active(spawner.0, out, room, count) })[1];
    assert!(despawn(old.lease) && !despawn(TkpLease::default()));
    assert_eq!(got(|out| unsafe { tkp_spawner_hit(spawner.0, 1, out) }), 0);

    ok(unsafe { tkp_spawner_step(spawner.0, 1.0, &7, 1) });
    let new =
        listed(|out, room, count| unsafe { tkp_spawner_spawned(spawner.0, out, room, count) });
    assert_eq!((new.len(), new[0].point, new[0].pose), (1, 1, points[1]));
    assert!(!despawn(old.lease) && despawn(new[0].lease));
}

#[test]
fn a_resize_says_whether_it_fitted_and_a_body_can_be_removed() {
    let world = collision();
    let resize = |width, height| {
        let [width, height] = [width, height].map(|pixels| tkp_fixed_from_pixels(pixels));
        got(|out| unsafe { tkp_collision_resize(world.0, 1, TKP_RESIZE_TO, width, height, out) })
    };
    let mut state = TkpBodyState::default();
    unsafe {
        ok(tkp_collision_step(world.0, &1, &TkpMove { dx: 0, dy: 99 * TKP_PIXEL, flags: 0 }, 1));
        ok(tkp_collision_set_tile(world.0, 0, 0, TKP_TILE_SOLID));
        assert_eq!((resize(32.0, 32.5), resize(16.0, 8.5)), (0, 1));
        ok(tkp_collision_get_bodies(world.0, &1, &mut state, 1));
        assert_eq!([state.x, state.y, state.width, state.height], [2048, 14208, 4096, 2176]);
        assert_eq!(state.stopped, TKP_SIDE_BOTTOM);
        ok(tkp_collision_remove(world.0, &1, 1));
        assert_eq!(tkp_collision_get_bodies(world.0, &1, &mut state, 1), TKP_ERROR_UNKNOWN_ID);
    }
}
