//! Areas and cones against an observer turned by quaternions and the platform's angles.

use std::sync::Arc;

use glam::{DQuat, DVec3, Vec3, vec3};
use tickproof_math::view::{View, cone_threshold};
use tickproof_spec::detection::{Area, DetectionArea, Sight};

use crate::random::Random;

/// Everything to the observer's left, within 6 m.
#[derive(Debug)]
struct LeftHalf;

impl DetectionArea for LeftHalf {
    fn contains(&self, local: DVec3) -> bool {
        local.x > 0.0
    }

    fn reach(&self) -> f32 {
        6.0
    }
}

#[test]
fn areas_and_cones_follow_the_observer() {
    let (mut random, mut inside) = (Random::new(11), [0; 6]);
    for _ in 0..20_000 {
        let (eye, forward, offset) = (random.point(100.0), random.point(5.0), random.point(3.0));
        let (point, half_extents) = (eye + random.point(8.0), random.point(4.0).abs() + 3.0);
        let (fov, planar) = (random.between(1.0, 360.0), random.0.bool());
        let sight = Sight::cone(fov, 7.0).with_offset(offset).with_planar(planar);
        let sight = sight.with_lose_range(9.0).with_close_radius(5.0);

        let level = |v: DVec3| if planar { v.with_z(0.0) } else { v };
        let (ahead, apart) = (level(forward.as_dvec3()), level(point.as_dvec3() - eye.as_dvec3()));
        let (yaw, pitch) = (ahead.x.atan2(-ahead.y), ahead.z.atan2(ahead.x.hypot(ahead.y)));
        let turn = DQuat::from_rotation_z(yaw) * DQuat::from_rotation_x(-pitch);
        let local = turn.inverse() * apart - level(offset.as_dvec3());
        let expected = [
            local.length() <= 7.0,
            (0..3).all(|axis| local[axis].abs() <= f64::from(half_extents[axis])),
            local.x > 0.0 && local.length() <= 6.0,
            local.length() <= 9.0,
            apart.length() <= 5.0,
            ahead.angle_between(apart).to_degrees() <= f64::from(fov) / 2.0,
        ];

        let in_area = |area| View::new(&sight.clone().with_area(area), eye, forward).in_area(point);
        let view = View::new(&sight, eye, forward);
        let found = [
            view.in_area(point),
            in_area(Area::Box { half_extents }),
            in_area(Area::Custom(Arc::new(LeftHalf))),
            view.in_lose_range(point),
            view.is_close(point),
            view.in_cone(point),
        ];
        assert_eq!(found, expected, "{view:?} {point}");
        inside.iter_mut().zip(found).for_each(|(count, found)| *count += i32::from(found));
    }
    assert!(inside.iter().all(|count| (1000..19_000).contains(count)), "{inside:?}");
}

#[test]
fn boundaries_count() {
    let sight = Sight::cone(90.0, 5.0).with_lose_range(5.0).with_close_radius(5.0);
    let view = View::new(&sight, Vec3::ZERO, Vec3::NEG_Y);
    let tests = |point| [view.in_area(point), view.in_lose_range(point), view.is_close(point)];
    assert_eq!(tests(vec3(3.0, -4.0, 0.0)), [true; 3]);
    assert_eq!(tests(vec3(3f32.next_up(), -4.0, 0.0)), [false; 3]);
    assert!(view.in_cone(vec3(3.0, -3.0, 0.0)) && view.in_cone(Vec3::ZERO));
    assert!(!view.in_cone(vec3(3f32.next_up(), -3.0, 0.0)));
    assert!((cone_threshold(120.0) - (0.5 - 1e-12)).abs() < 1e-15);
}

#[test]
fn a_radius_of_zero_is_off_even_at_the_eye() {
    let sight = Sight::default();
    let view = View::new(&sight, Vec3::ONE, Vec3::X);
    assert!(!view.in_lose_range(Vec3::ONE) && !view.is_close(Vec3::ONE));
}

#[test]
fn right_is_negative_x_when_forward_is_vertical() {
    let sight = Sight::cone(90.0, 0.0).with_offset(vec3(2.0, -8.0, 4.0));
    assert!(View::new(&sight, Vec3::ZERO, Vec3::NEG_Z).in_area(vec3(2.0, -4.0, -8.0)));
    assert!(View::new(&sight, Vec3::ZERO, Vec3::Z).in_area(vec3(2.0, 4.0, 8.0)));
}
