//! Ray queries, along lines that the case has aimed at its boundaries.

use glam::Vec3;
use tickproof_spec::{Error, Layers, Ray, RayHit};
use {tickproof_fast as fast, tickproof_reference as reference};

use super::batch;
use super::scenery::{Scenery, any_id};
use crate::Agreed;
use crate::twins::{Exact, Within, exact, same};

pub(super) trait CastsRays {
    fn raycast(&self, ray: Ray) -> Result<Option<RayHit>, Error>;
    fn blocked(&self, ray: Ray) -> Result<bool, Error>;
}

pub(super) trait CastsBatches: CastsRays {
    fn batches(&self, rays: &[Ray]) -> Result<(Vec<Option<RayHit>>, Vec<bool>), Error>;
}

macro_rules! forward {
    ($($module:ident::$world:ident),+) => {$(
        forward!(@single reference::$module::$world);
        forward!(@single fast::$module::$world);

        impl CastsBatches for fast::$module::$world {
            fn batches(&self, rays: &[Ray]) -> Result<(Vec<Option<RayHit>>, Vec<bool>), Error> {
                let (mut hits, mut blocked) = (vec![None; rays.len()], vec![false; rays.len()]);
                self.raycast_batch(rays, &mut hits).and(self.blocked_batch(rays, &mut blocked))?;
                Ok((hits, blocked))
            }
        }
    )+};
    (@single $world:ty) => {
        impl CastsRays for $world {
            fn raycast(&self, ray: Ray) -> Result<Option<RayHit>, Error> {
                self.raycast(ray)
            }

            fn blocked(&self, ray: Ray) -> Result<bool, Error> {
                self.blocked(ray)
            }
        }
    };
}

forward!(detection::Detection, projectiles::Projectiles);

impl<Reference: CastsRays, Fast: CastsBatches> Scenery<Reference, Fast> {
    pub(super) fn cast_rays(&mut self, lines: impl IntoIterator<Item = [Vec3; 2]>) -> Agreed {
        let Self { twins, choices, obstacles, .. } = self;
        let ray = |[from, to]: [Vec3; 2]| {
            let mut ray = Ray::between(from, batch::dusty(choices, to));
            ray.ignore = any_id(choices, obstacles).filter(|_| choices.one_in(4));
            ray.with_blocked_by(Layers::from_bits(choices.pick(&[u32::MAX, u32::MAX, 1, 2])))
        };
        let mut rays: Vec<Ray> =
            lines.into_iter().map(ray).filter(|it| it.validated().is_ok()).collect();
        let bits = |hit: Option<RayHit>| {
            hit.map(|it| (it.obstacle, Exact(it.distance), exact(it.point), exact(it.normal)))
        };
        let answer =
            |&ray: &Ray| (twins.reference.raycast(ray).map(bits), twins.reference.blocked(ray));
        let expected = Vec::from_iter(rays.iter().map(answer));
        twins.each(|_, fast| {
            let (hits, blocked) = fast.batches(&rays).expect("the rays are valid");
            rays.iter().zip(&expected).enumerate().try_for_each(|(at, (&ray, expected))| {
                let in_batch = (Ok(bits(hits[at])), Ok(blocked[at]));
                same("a ray", expected, &(fast.raycast(ray).map(bits), fast.blocked(ray)))
                    .and(same("a ray in a batch", expected, &in_batch))
                    .within(|| format!("{ray:?}"))
            })
        })?;
        rays.push(Ray::between(Vec3::ZERO, batch::bad_point(choices)));
        twins.refuse("a bad ray", |fast| fast.batches(&rays).map(drop))
    }
}
