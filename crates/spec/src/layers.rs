use crate::Error;

/// A set of the layers 0 to 31.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layers(u32);

impl Layers {
    /// No layer.
    pub const NONE: Self = Self(0);
    /// Layer 0 alone, where targets and obstacles are unless told otherwise.
    pub const FIRST: Self = Self(1);
    /// Every layer.
    pub const ALL: Self = Self(u32::MAX);

    /// The set of the listed layers.
    pub fn of(layers: impl IntoIterator<Item = u32>) -> Result<Self, Error> {
        layers.into_iter().try_fold(Self::NONE, |set, layer| match 1u32.checked_shl(layer) {
            Some(bit) => Ok(Self(set.0 | bit)),
            None => Err(Error::invalid("layers", format!("must be from 0 to 31, but has {layer}"))),
        })
    }

    /// The set in which bit `n` stands for layer `n`, as in an engine's layer mask.
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    /// The mask in which bit `n` stands for layer `n`.
    pub const fn bits(self) -> u32 {
        self.0
    }

    /// Whether the two sets share a layer.
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// The layers in the set, lowest first.
    pub fn iter(self) -> impl Iterator<Item = u32> {
        (0..32).filter(move |layer| self.0 >> layer & 1 == 1)
    }
}
