//! The bullets' storage, and the kernel that flies them.

use glam::DVec3;
use tickproof_math::real::Real;
use tickproof_math::store_point;
use tickproof_spec::Id;
use tickproof_spec::projectiles::Shot;

use crate::column::Column;
use crate::lanes::*;
use crate::obstacles::{Crossing, Filter, Segment};
use crate::points::Points;
use crate::prefetch::prefetch;

/// The bullets in flight, with no gaps. Every step reads the columns; few read a `Course`.
#[derive(Debug)]
pub(super) struct Flights {
    pub(super) speed: Column<f32>,
    pub(super) flown: Column<f64>,
    /// Nothing happens to the bullet until it has flown further than this.
    pub(super) clear: Column<f64>,
    pub(super) origin: Points,
    pub(super) unit: [Column<f64>; 3],
    pub(super) position: Points,
    pub(super) ids: Vec<Id>,
    pub(super) courses: Vec<Course>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Course {
    pub(super) range: f32,
    pub(super) filter: Filter,
    /// What it will hit, if that was beyond dispute. A clear path has a crossing at infinity.
    pub(super) ahead: Option<Crossing>,
    /// The obstacles' version when it was cast.
    pub(super) version: u64,
}

impl Flights {
    pub(super) fn with_capacity(capacity: usize) -> Self {
        Self {
            speed: Column::with_capacity(capacity),
            flown: Column::with_capacity(capacity),
            clear: Column::with_capacity(capacity),
            origin: Points::with_capacity(capacity),
            unit: [(); 3].map(|()| Column::with_capacity(capacity)),
            position: Points::with_capacity(capacity),
            ids: Vec::with_capacity(capacity),
            courses: Vec::with_capacity(capacity),
        }
    }

    #[inline]
    pub(super) fn push(&mut self, id: Id, shot: Shot) {
        let direction = shot.direction.as_dvec3();
        self.push_along(id, shot, direction / direction.length());
    }

    /// Adds a bullet that flies along `unit`, whatever the shot's direction.
    #[inline]
    pub(super) fn push_along(&mut self, id: Id, shot: Shot, unit: DVec3) {
        let bullet = self.ids.len();
        self.speed.set(bullet, shot.speed);
        self.flown.set(bullet, 0.0);
        self.clear.set(bullet, 0.0);
        self.origin.set(bullet, shot.position);
        (0..3).for_each(|axis| self.unit[axis].set(bullet, unit[axis]));
        self.position.set(bullet, shot.position);
        self.ids.push(id);
        let filter = Filter { ignore: shot.owner, blocked_by: shot.blocked_by };
        self.courses.push(Course { range: shot.range, filter, ahead: None, version: 0 });
    }

    pub(super) fn clear(&mut self) {
        let [x, y, z] = &mut self.unit;
        [x, y, z, &mut self.flown, &mut self.clear].into_iter().for_each(|it| it.set_len(0));
        [&mut self.origin, &mut self.position].into_iter().for_each(|it| it.set_len(0));
        self.speed.set_len(0);
        self.ids.clear();
        self.courses.clear();
    }

    /// Leaves `position` to the [`advance`](Self::advance) that follows.
    #[inline]
    pub(super) fn swap_remove(&mut self, bullet: usize) {
        self.speed.swap_remove(bullet);
        self.flown.swap_remove(bullet);
        self.clear.swap_remove(bullet);
        self.origin.swap_remove(bullet);
        self.unit.iter_mut().for_each(|axis| axis.swap_remove(bullet));
        self.ids.swap_remove(bullet);
        self.courses.swap_remove(bullet);
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, bullet: usize) {
        self.origin.prefetch(bullet);
        for column in self.unit.iter().chain([&self.flown, &self.clear]) {
            prefetch::<1>(&column[bullet]);
        }
        prefetch::<1>(&self.speed[bullet]);
        prefetch::<1>(&self.ids[bullet]);
        prefetch::<2>(&self.courses[bullet]);
    }

    #[inline(always)]
    pub(super) fn at(&self, bullet: usize, distance: f64) -> DVec3 {
        let [x, y, z] = &self.unit;
        self.origin.get(bullet).as_dvec3() + DVec3::new(x[bullet], y[bullet], z[bullet]) * distance
    }

    /// A bullet's whole path, with the stretch from where it is up to `end`.
    #[inline(always)]
    pub(super) fn path(&self, bullet: usize, end: f64) -> Segment {
        let from = self.origin.get(bullet);
        let to = store_point(self.at(bullet, f64::from(self.courses[bullet].range)));
        let length = (to.as_dvec3() - from.as_dvec3()).length();
        Segment { from, to, length, start: self.flown[bullet], end }
    }

    /// How far a bullet will have flown after this step.
    #[inline(always)]
    pub(super) fn will_fly(&self, bullet: usize, dt: f64) -> f64 {
        self.flown[bullet] + f64::from(self.speed[bullet]) * dt
    }

    #[inline(always)]
    pub(super) fn flown_after<S: Simd>(&self, simd: S, at: usize, dt: f64) -> Doubles<S> {
        let speed = Doubles::widen(self.speed.floats(simd, at));
        Doubles::load(simd, &self.flown, at) + speed * speed.constant(dt)
    }

    #[inline(always)]
    pub(super) fn advance<S: Simd>(&mut self, simd: S, dt: f64) {
        self.position.set_len(self.ids.len());
        for at in vectors(simd, self.ids.len()) {
            let (flown, origin) = (self.flown_after(simd, at, dt), self.origin.load(simd, at));
            flown.put(&mut self.flown, at);
            let [x, y, z] = &self.unit;
            let x = Doubles::widen(origin.x) + Doubles::load(simd, x, at) * flown;
            let y = Doubles::widen(origin.y) + Doubles::load(simd, y, at) * flown;
            let z = Doubles::widen(origin.z) + Doubles::load(simd, z, at) * flown;
            let (x, y) = (x.stored_position(simd), y.stored_position(simd));
            self.position.put(at, Triple::<S> { x, y, z: z.stored_position(simd) });
        }
    }
}
