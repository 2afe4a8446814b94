use std::fmt;

names! {
    /// An optional part of a mechanic. A port is sent only cases whose features it declares.
    pub enum Feature {
        /// Triangle mesh obstacles.
        Mesh = "mesh",
        /// Sphere obstacles.
        Sphere = "sphere",
        /// Capsule obstacles.
        Capsule = "capsule",
        /// Detection areas that are boxes.
        BoxArea = "box-area",
        /// A larger range for losing a target than for gaining it.
        LoseRange = "lose-range",
        /// A radius in which cone and walls are ignored.
        CloseRadius = "close-radius",
        /// Perception that ignores height.
        Planar = "planar",
        /// Where lost targets were last seen.
        Memory = "memory",
        /// Whom an observer looks for, and what blocks its sight.
        Layers = "layers",
        /// Several points on a target.
        Samples = "samples",
        /// Checks that come less often than every pass.
        Interval = "interval",
        /// A limit on the pairs checked in a pass.
        Budget = "budget",
        /// Why a target is or is not seen.
        Explain = "explain",
        /// Turning at a constant rate.
        TurnRate = "turn-rate",
        /// Whether an agent faces its aim.
        Aligned = "aligned",
        /// Bodies of any width and height.
        BodySize = "body-size",
        /// One-way platforms.
        OneWay = "one-way",
        /// Tiles changed between steps.
        TileEdits = "tile-edits",
        /// The tiles that stopped a body.
        Struck = "struck",
        /// Walls around the map.
        SolidEdges = "solid-edges",
    }
}

/// A set of features.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Features(u32);

impl Features {
    /// The empty set.
    pub const NONE: Self = Self(0);

    /// Every feature.
    pub fn all() -> Self {
        Feature::ALL.into_iter().collect()
    }

    /// Adds a feature.
    pub fn insert(&mut self, feature: Feature) {
        self.0 |= 1 << feature as u32;
    }

    /// Takes a feature out.
    pub fn remove(&mut self, feature: Feature) {
        self.0 &= !(1 << feature as u32);
    }

    /// Whether the set has this feature.
    pub fn contains(self, feature: Feature) -> bool {
        self.0 >> feature as u32 & 1 == 1
    }

    /// The features in this set that `other` lacks.
    #[must_use]
    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Whether the set is empty.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The features, in the order of [`Feature::ALL`].
    pub fn iter(self) -> impl Iterator<Item = Feature> {
        Feature::ALL.into_iter().filter(move |&feature| self.contains(feature))
    }
}

impl FromIterator<Feature> for Features {
    fn from_iter<I: IntoIterator<Item = Feature>>(features: I) -> Self {
        let mut set = Self::NONE;
        features.into_iter().for_each(|feature| set.insert(feature));
        set
    }
}

impl fmt::Display for Features {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.iter().map(Feature::name).collect::<Vec<_>>().join(", "))
    }
}

impl fmt::Debug for Features {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
