//! The `interior` scene: storeys of square rooms.

use std::f32::consts::PI;

use fastrand::Rng;
use glam::{Quat, Vec3, Vec3Swizzles, vec3};
use tickproof_spec::Obstacle;

use super::{Draft, Ground, MAX_AGENTS, Scene, between, turn};

/// The standard building: its crowd, and its rooms along a side.
const CROWD: f64 = 2_000.0;
const ROOMS: f64 = 6.0;

const STOREYS: usize = 3;
const ROOM: f32 = 9.0;
const STOREY: f32 = 4.0;
const THICKNESS: f32 = 0.3;
const DOOR_HEIGHT: f32 = 2.4;
const STEPS: usize = 20;

/// A flight climbs along X over this stretch of its room, and is this wide.
const FLIGHT: [f32; 2] = [1.0, 8.0];
const FLIGHT_WIDTH: f32 = 2.0;

pub(super) fn build(crowd: usize) -> Scene {
    let rooms = (ROOMS * (crowd.min(MAX_AGENTS) as f64 / CROWD).sqrt()).round().max(2.0) as usize;
    let mut site = Site { draft: Draft::default(), random: Rng::with_seed(0), origin: Vec3::ZERO };
    for storey in 0..STOREYS {
        for (column, row) in (0..rooms * rooms).map(|room| (room % rooms, room / rooms)) {
            site.origin = vec3(column as f32 * ROOM, row as f32 * ROOM, storey as f32 * STOREY);
            let climbs = |from: usize| from + 1 < STOREYS && row % 3 == 1 && column % 3 == from;
            let has_well = storey > 0 && climbs(storey - 1);
            site.floor(has_well);
            if climbs(storey) {
                site.stairs();
            } else if !has_well {
                site.furniture();
            }
            site.wall(|point| point, 0.0, row == 0);
            site.wall(Vec3::yxz, 0.0, column == 0);
            if row + 1 == rooms {
                site.wall(|point| point, ROOM, true);
            }
            if column + 1 == rooms {
                site.wall(Vec3::yxz, ROOM, true);
            }
        }
    }
    // The roof comes last, so that no one is placed on it.
    let (below_roof, side) = (site.draft.triangles.len(), rooms as f32 * ROOM);
    site.origin = Vec3::Z * (STOREYS as f32 * STOREY);
    site.block(Vec3::splat(-THICKNESS), vec3(side, side, 0.0) + THICKNESS);
    let mesh = site.draft.finish();
    Scene::new([Obstacle::mesh(mesh.clone())], mesh.clone(), Ground::new(mesh, below_roof))
}

/// Builds one room at a time, measuring from the corner of its floor.
struct Site {
    draft: Draft,
    random: Rng,
    origin: Vec3,
}

impl Site {
    fn block(&mut self, min: Vec3, max: Vec3) {
        self.draft.add_box(self.origin + (min + max) / 2.0, (max - min) / 2.0, Quat::IDENTITY);
    }

    fn floor(&mut self, has_well: bool) {
        let mut slab = |[x0, x1]: [f32; 2], [y0, y1]: [f32; 2]| {
            self.block(vec3(x0, y0, -THICKNESS), vec3(x1, y1, 0.0));
        };
        let (near, far) = ((ROOM - FLIGHT_WIDTH) / 2.0, (ROOM + FLIGHT_WIDTH) / 2.0);
        if has_well {
            slab([0.0, ROOM], [0.0, near]);
            slab([0.0, ROOM], [far, ROOM]);
            slab([0.0, FLIGHT[0]], [near, far]);
            slab([FLIGHT[1], ROOM], [near, far]);
        } else {
            slab([0.0, ROOM], [0.0, ROOM]);
        }
    }

    fn stairs(&mut self) {
        let (run, near) = ((FLIGHT[1] - FLIGHT[0]) / STEPS as f32, (ROOM - FLIGHT_WIDTH) / 2.0);
        for step in 0..STEPS {
            let (start, top) = (FLIGHT[0] + run * step as f32, (step + 1) as f32 / STEPS as f32);
            self.block(
                vec3(start, near, 0.0),
                vec3(start + run, near + FLIGHT_WIDTH, top * STOREY),
            );
        }
    }

    fn furniture(&mut self) {
        if self.random.bool() {
            for (x, y) in [(2.5, 2.5), (2.5, 6.5), (6.5, 2.5), (6.5, 6.5)] {
                self.block(vec3(x - 0.3, y - 0.3, 0.0), vec3(x + 0.3, y + 0.3, STOREY - THICKNESS));
            }
        }
        for _ in 0..self.random.u32(0..4) {
            let mut draw = |low, high| between(&mut self.random, low, high);
            let half = vec3(draw(0.3, 0.9), draw(0.3, 0.6), draw(0.4, 1.0));
            let center = vec3(draw(1.5, ROOM - 1.5), draw(1.5, ROOM - 1.5), half.z);
            self.draft.add_box(self.origin + center, half, turn(draw(0.0, PI)));
        }
    }

    /// A wall along X at this Y, or the reverse if `axes` swaps them. Inner walls have a doorway,
    /// or are left out to make a hall.
    fn wall(&mut self, axes: fn(Vec3) -> Vec3, at: f32, is_outer: bool) {
        let (is_open, width) = (self.random.f32() < 0.3, between(&mut self.random, 1.5, 3.0));
        let door = between(&mut self.random, 0.5, ROOM - 0.5 - width);
        // An outer wall covers the edge of the floor above, or its top would be a ledge.
        let top = if is_outer { STOREY } else { STOREY - THICKNESS };
        let mut piece = |from: f32, to: f32, bottom: f32| {
            let min = vec3(from, at - THICKNESS / 2.0, bottom);
            self.block(axes(min), axes(vec3(to, at + THICKNESS / 2.0, top)));
        };
        if is_outer {
            piece(0.0, ROOM, 0.0);
        } else if !is_open {
            piece(0.0, door, 0.0);
            piece(door, door + width, DOOR_HEIGHT);
            piece(door + width, ROOM, 0.0);
        }
    }
}
