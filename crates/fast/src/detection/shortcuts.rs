//! Which shortcuts each feature rules out. This is the only place that says so.

use glam::Vec3;
use tickproof_math::view::is_round;
use tickproof_spec::Rules;
use tickproof_spec::detection::{Area, Sight};

/// A set of claims about an observer, each of which spares a pass some work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Shortcuts(u8);

impl Shortcuts {
    /// The area is a sphere about the eye, and targets are points.
    pub(super) const SPHERE: Self = Self(1);
    /// Nobody outside the area's own shape counts as in it.
    pub(super) const NO_HOLDING: Self = Self(2);
    /// The view is a round cone, and targets are points.
    pub(super) const ROUND_CONE: Self = Self(4);
    /// Nobody is seen merely for being close.
    pub(super) const NO_CLOSENESS: Self = Self(8);
    /// Rays end at the targets' own heights.
    pub(super) const TRUE_HEIGHTS: Self = Self(16);
    /// Only targets in the cone matter, and each clear ray is one target in `seen`.
    pub(super) const CONE_ONLY: Self = Self(32);
    /// Nobody is remembered.
    const NO_MEMORY: Self = Self(64);

    /// The scan's word on the range is the last.
    pub(super) const RANGE_DECIDES: Self = Self::SPHERE.and(Self::NO_HOLDING);
    /// The scan's word on the cone is the last.
    pub(super) const CONE_DECIDES: Self =
        Self::ROUND_CONE.and(Self::NO_CLOSENESS).and(Self::CONE_ONLY);
    /// The scan takes each target as it is, and only if it is in the cone.
    pub(super) const POINTS_AS_THEY_ARE: Self = Self::NO_CLOSENESS.and(Self::TRUE_HEIGHTS);
    /// The ends of the clear rays are just where the seen targets are.
    pub(super) const SEEN_AT_ENDS: Self = Self::POINTS_AS_THEY_ARE.and(Self::CONE_ONLY);
    /// A target that is well inside the range and the cone is seen if its one ray is clear.
    pub(super) const RAY_DECIDES: Self = Self::SPHERE.and(Self::ROUND_CONE).and(Self::CONE_ONLY);

    /// The scan's word is the last, and the lists follow from the clear rays alone.
    pub(super) const PLAIN: Self = Self::RANGE_DECIDES.and(Self::CONE_DECIDES).and(Self::NO_MEMORY);

    const ALL: Self = Self(u8::MAX);

    /// What an observer's own sight leaves, among targets whose largest radius is `margin`.
    pub(super) fn of_sight(sight: &Sight, margin: f32) -> Self {
        let is_sphere = matches!(sight.area, Area::Sphere { .. });
        let holds_on = !matches!(sight.area, Area::Sphere { range } if sight.lose_range <= range);
        Self::without([
            (!is_sphere || sight.offset != Vec3::ZERO, Self::SPHERE),
            (holds_on, Self::NO_HOLDING),
            (!is_round(sight), Self::ROUND_CONE),
            (margin > 0.0, Self::SPHERE.and(Self::ROUND_CONE)),
            (sight.close_radius > 0.0, Self::NO_CLOSENESS),
            (sight.planar, Self::TRUE_HEIGHTS),
            (sight.memory.is_some(), Self::NO_MEMORY),
        ])
    }

    /// What the settings of a whole pass leave.
    pub(super) fn of_pass(rules: Rules, has_samples: bool, tracks_area: bool) -> Self {
        Self::without([(rules == Rules::Classic || has_samples || tracks_area, Self::CONE_ONLY)])
    }

    fn without<const N: usize>(features: [(bool, Self); N]) -> Self {
        let used = features.into_iter().filter(|&(is_used, _)| is_used);
        used.fold(Self::ALL, |left, (_, ruled_out)| Self(left.0 & !ruled_out.0))
    }

    pub(super) const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Those that `other` has too.
    #[inline(always)]
    pub(super) fn within(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    #[inline(always)]
    pub(super) fn allow(self, wanted: Self) -> bool {
        self.0 & wanted.0 == wanted.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `Sight` cannot be taken apart exhaustively outside its crate, so its `Debug` stands in.
    #[test]
    fn every_field_of_a_sight_is_accounted_for() {
        let rule_some_out = [
            "area",
            "offset",
            "lose_range",
            "close_radius",
            "planar",
            "memory",
            "fov_up",
            "fov_down",
        ];
        let heeded_everywhere =
            ["fov", "watching", "looks_for", "blocked_by", "threshold", "interval"];
        let listing = format!("{:#?}", Sight::default());
        let fields = listing.lines().filter_map(|line| line.strip_prefix("    ")?.split_once(':'));
        let mut fields: Vec<&str> = fields.map(|(name, _)| name).collect();
        fields.retain(|name| !name.starts_with(' '));
        let mut known = [&rule_some_out[..], &heeded_everywhere].concat();
        known.sort_unstable();
        fields.sort_unstable();
        assert_eq!(fields, known, "say in `of_sight` which shortcuts a new field rules out");
    }
}
