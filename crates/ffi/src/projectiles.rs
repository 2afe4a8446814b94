//! Pooled bullets that fly straight until they hit something or pass their range.

use std::ffi::c_char;

use tickproof_fast::Id;
use tickproof_fast::projectiles::{Projectiles, Shot};

use crate::handle::{self, Kind};
use crate::pointer::{List, Optional, input};
use crate::*;

/// A bullet about to be fired.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TkpShot {
    /// Labels the bullet in results. It is apart from obstacles' ids.
    pub id: TkpId,
    /// Where it starts.
    pub position: TkpVec3,
    /// Which way it flies. Any length but zero.
    pub direction: TkpVec3,
    /// Distance a second.
    pub speed: f32,
    /// It expires once it has flown further than this.
    pub range: f32,
}

impl TkpShot {
    fn checked(&self, frame: Frame) -> Outcome<(Id, Shot)> {
        let (position, direction) = (frame.point_in(self.position), frame.point_in(self.direction));
        Ok((new_id(self.id)?, Shot::new(position, direction, self.speed, self.range).validated()?))
    }
}

/// A bullet in flight.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct TkpBullet {
    pub id: TkpId,
    pub position: TkpVec3,
}

/// A bullet that met an obstacle.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TkpHit {
    /// The bullet.
    pub id: TkpId,
    /// What it hit.
    pub obstacle: TkpId,
    /// Where.
    pub position: TkpVec3,
}

/// Bullets, and what they can hit. No speed tunnels through a still obstacle. The order of results
/// is repeatable, but means nothing.
pub struct TkpProjectiles {
    engine: Projectiles,
    frame: Frame,
}

impl Kind for TkpProjectiles {
    const ARGUMENT: &'static str = "world";
    const TAG: [u8; 8] = *b"tkp-proj";
}

/// Makes room for `capacity` bullets in flight, at most 1048576. The two rule sets agree here.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tkp_projectiles_create(
    frame: TkpFrame,
    capacity: usize,
    out: *mut *mut TkpProjectiles,
) -> TkpStatus {
    let make =
        || Ok(TkpProjectiles { frame: Frame::new(frame)?, engine: Projectiles::new(capacity)? });
    // SAFETY: the caller keeps the pointer rules.
    unsafe { handle::create(out, make) }
}

/// Frees a world. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tkp_projectiles_destroy(world: *mut TkpProjectiles) -> TkpStatus {
    // SAFETY: the caller keeps the pointer rules.
    unsafe { handle::destroy(world) }
}

/// Adds an obstacle, or moves or reshapes one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tkp_projectiles_set_obstacle(
    world: *mut TkpProjectiles,
    id: TkpId,
    obstacle: *const TkpObstacle,
) -> TkpStatus {
    // SAFETY: the caller keeps the pointer rules.
    unsafe {
        handle::change(world, |TkpProjectiles { engine, frame }| {
            Ok(engine.set_obstacle(new_id(id)?, TkpObstacle::load(obstacle, *frame)?)?)
        })
    }
}

/// Removes each listed obstacle. An unknown id is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tkp_projectiles_remove_obstacles(
    world: *mut TkpProjectiles,
    ids: *const TkpId,
    count: usize,
) -> TkpStatus {
    // SAFETY: the caller keeps the pointer rules.
    unsafe { handle::each_id(world, ids, count, |world, id| world.engine.remove_obstacle(id)) }
}

/// Fires shots in order, until every object is in flight. `fired`, which may be null, is set to how
/// many flew; the rest are dropped.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tkp_projectiles_fire(
    world: *mut TkpProjectiles,
    shots: *const TkpShot,
    count: usize,
    fired: *mut usize,
) -> TkpStatus {
    guarded(|| {
        // SAFETY: the caller keeps the pointer rules.
        let (mut world, shots, fired) = unsafe {
            (handle::write(world)?, input("shots", shots, count)?, Optional::new("fired", fired)?)
        };
        // All are checked first, so that a refused batch fires nothing.
        for (index, shot) in shots.iter().enumerate() {
            shot.checked(world.frame).map_err(|failure| failure.at("shots", index))?;
        }
        let mut flown = 0;
        for shot in shots {
            let (id, shot) = shot.checked(world.frame)?;
            flown += usize::from(world.engine.fire(id, shot)?);
        }
        fired.set(flown);
        Ok(())
    })
}

/// Moves every bullet, those just fired included, by `dt` seconds (0 to 60).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tkp_projectiles_step(world: *mut TkpProjectiles, dt: f32) -> TkpStatus {
    // SAFETY: the caller keeps the pointer rules.
    unsafe { handle::change(world, |world| Ok(world.engine.step(dt).map(drop)?)) }
}

/// Lists the bullets that met an obstacle in the last step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tkp_projectiles_hits(
    world: *const TkpProjectiles,
    out: *mut TkpHit,
    capacity: usize,
    count: *mut usize,
) -> TkpStatus {
    let body = |TkpProjectiles { engine, frame }: &TkpProjectiles, list: List<_>| {
        list.fill(engine.outcome().hits().iter().map(|hit| TkpHit {
            id: hit.id.cast_signed(),
            obstacle: hit.obstacle.cast_signed(),
            position: frame.point_out(hit.position),
        }))
    };
    // SAFETY: the caller keeps the pointer rules.
    unsafe { handle::list(world, (out, capacity, count), body) }
}

/// Lists the bullets that passed their range in the last step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tkp_projectiles_expired(
    world: *const TkpProjectiles,
    out: *mut TkpId,
    capacity: usize,
    count: *mut usize,
) -> TkpStatus {
    let body = |world: &TkpProjectiles, list: List<_>| {
        list.fill(world.engine.outcome().expired().iter().map(|id| id.cast_signed()))
    };
    // SAFETY: the caller keeps the pointer rules.
    unsafe { handle::list(world, (out, capacity, count), body) }
}

/// Lists the bullets in flight.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tkp_projectiles_bullets(
    world: *const TkpProjectiles,
    out: *mut TkpBullet,
    capacity: usize,
    count: *mut usize,
) -> TkpStatus {
    let body = |TkpProjectiles { engine, frame }: &TkpProjectiles, list: List<_>| {
        list.fill(engine.bullets().map(|(id, position)| TkpBullet {
            id: id.cast_signed(),
            position: frame.point_out(position),
        }))
    };
    // SAFETY: the caller keeps the pointer rules.
    unsafe { handle::list(world, (out, capacity, count), body) }
}

/// Indexes the obstacles now, on a loading screen say, and not in the next step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tkp_projectiles_prepare(world: *mut TkpProjectiles) -> TkpStatus {
    // SAFETY: the caller keeps the pointer rules.
    unsafe { handle::set(world, |world| world.engine.prepare()) }
}

/// Chooses the instruction set, by a name that `tkp_backend_name` gives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tkp_projectiles_set_backend(
    world: *mut TkpProjectiles,
    name: *const c_char,
) -> TkpStatus {
    // SAFETY: the caller keeps the pointer rules.
    unsafe { handle::set_backend(world, name, |world, it| world.engine.set_backend(it)) }
}
