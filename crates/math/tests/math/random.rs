//! Seeded inputs.

use glam::{Quat, Vec3};

pub(crate) struct Random(pub(crate) fastrand::Rng);

impl Random {
    pub(crate) fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    /// A number within `size` of zero.
    pub(crate) fn signed(&mut self, size: f64) -> f64 {
        (self.0.f64() * 2.0 - 1.0) * size
    }

    /// A number from `low` to `high`.
    pub(crate) fn between(&mut self, low: f32, high: f32) -> f32 {
        low + self.0.f32() * (high - low)
    }

    pub(crate) fn point(&mut self, size: f64) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| self.signed(size) as f32))
    }

    /// A point on a small grid, where ties are common.
    pub(crate) fn grid_point(&mut self, size: i32) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| self.0.i32(-size..=size) as f32))
    }

    /// A point whose coordinates have unrelated sizes, over the whole legal range.
    pub(crate) fn wild_point(&mut self) -> Vec3 {
        self.point(1.0) * Vec3::from_array([(); 3].map(|()| 2f32.powi(self.0.i32(-40..=29))))
    }

    pub(crate) fn rotation(&mut self) -> Quat {
        Quat::from_vec4(self.point(1.0).extend(self.signed(1.0) as f32)).normalize()
    }
}
