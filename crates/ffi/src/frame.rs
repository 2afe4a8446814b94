//! The caller's axes. Converting only reorders and negates, so it is exact.

use tickproof_fast::glam::{DVec3, Quat, Vec3};

use crate::status::{Failure, Outcome};
use crate::{TkpQuat, TkpVec3};

/// A `TKP_FRAME_` constant: the axes that the caller works in. Yaw 0 faces the frame's forward.
pub type TkpFrame = u32;
/// Right -X, forward -Y, up +Z. Yaw grows counter-clockwise, seen from above.
pub const TKP_FRAME_BLENDER: TkpFrame = 1;
/// Right +X, forward +Z, up +Y. Yaw grows clockwise.
pub const TKP_FRAME_UNITY: TkpFrame = 2;
/// Right +X, forward -Z, up +Y. Yaw grows counter-clockwise.
pub const TKP_FRAME_GODOT: TkpFrame = 3;
/// Right +X, forward -Z, up +Y. Yaw grows counter-clockwise.
pub const TKP_FRAME_BEVY: TkpFrame = 4;
/// Right -X, forward +Z, up +Y. Yaw grows counter-clockwise.
pub const TKP_FRAME_GLTF: TkpFrame = 5;
/// Right +Y, forward +X, up +Z. Yaw grows clockwise.
pub const TKP_FRAME_UNREAL: TkpFrame = 6;

/// `…_in` goes from the caller's frame to the engine's, and `…_out` comes back.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    order: Order,
    /// What each of the engine's axes is multiplied by, once they are in order.
    signs: Vec3,
    /// −1 in a left-handed frame, where a positive angle turns the other way.
    handedness: f32,
    clockwise_faces: bool,
}

/// Each of these is its own inverse.
#[derive(Clone, Copy, Debug)]
enum Order {
    Xyz,
    Xzy,
    Yxz,
}

impl Frame {
    pub(crate) fn new(frame: TkpFrame) -> Outcome<Self> {
        let (order, signs, handedness) = match frame {
            TKP_FRAME_BLENDER => (Order::Xyz, [1.0, 1.0, 1.0], 1.0),
            TKP_FRAME_UNITY => (Order::Xzy, [-1.0, -1.0, 1.0], -1.0),
            TKP_FRAME_GODOT | TKP_FRAME_BEVY => (Order::Xzy, [-1.0, 1.0, 1.0], 1.0),
            TKP_FRAME_GLTF => (Order::Xzy, [1.0, -1.0, 1.0], 1.0),
            TKP_FRAME_UNREAL => (Order::Yxz, [-1.0, -1.0, 1.0], -1.0),
            other => return Err(Failure::not_among("frame", "TKP_FRAME_", other)),
        };
        let clockwise_faces = matches!(frame, TKP_FRAME_UNITY | TKP_FRAME_GODOT);
        Ok(Self { order, signs: signs.into(), handedness, clockwise_faces })
    }

    #[inline]
    fn reorder<T>(self, [x, y, z]: [T; 3]) -> [T; 3] {
        match self.order {
            Order::Xyz => [x, y, z],
            Order::Xzy => [x, z, y],
            Order::Yxz => [y, x, z],
        }
    }

    #[inline]
    pub(crate) fn extents_in(self, TkpVec3 { x, y, z }: TkpVec3) -> Vec3 {
        self.reorder([x, y, z]).into()
    }

    #[inline]
    pub(crate) fn point_in(self, point: TkpVec3) -> Vec3 {
        self.extents_in(point) * self.signs
    }

    /// Converts a batch into `staged`, which keeps its memory from frame to frame.
    pub(crate) fn points_in<'a>(self, points: &[TkpVec3], staged: &'a mut Vec<Vec3>) -> &'a [Vec3] {
        staged.clear();
        staged.extend(points.iter().map(|&point| self.point_in(point)));
        staged
    }

    /// Adding zero, here and below, turns −0 into +0, which `atan2` tells apart.
    #[inline]
    pub(crate) fn point_out(self, point: Vec3) -> TkpVec3 {
        let [x, y, z] = self.reorder((point * self.signs + 0.0).to_array());
        TkpVec3 { x, y, z }
    }

    pub(crate) fn precise_point_out(self, point: DVec3) -> [f64; 3] {
        self.reorder((point * self.signs.as_dvec3() + 0.0).to_array())
    }

    /// The same in both directions.
    #[inline]
    pub(crate) fn yaw(self, yaw: f32) -> f32 {
        yaw * self.handedness + 0.0
    }

    pub(crate) fn rotation_in(self, TkpQuat { x, y, z, w }: TkpQuat) -> Quat {
        let axis = self.point_in(TkpVec3 { x, y, z }) * self.handedness;
        Quat::from_xyzw(axis.x, axis.y, axis.z, w)
    }

    pub(crate) fn rotation_out(self, rotation: Quat) -> TkpQuat {
        let TkpVec3 { x, y, z } = self.point_out(rotation.xyz() * self.handedness);
        TkpQuat { x, y, z, w: rotation.w }
    }

    /// Both faces block, but the order of corners can move the last bit of a bullet's hit.
    pub(crate) fn triangle_in(self, [a, b, c]: [u32; 3]) -> [u32; 3] {
        if self.clockwise_faces { [a, c, b] } else { [a, b, c] }
    }
}
