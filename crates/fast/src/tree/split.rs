//! Splits a group of items in two, by the surface area heuristic over their binned centres.

use glam::Vec3A;

use super::{Bounds, Item};

const BINS: usize = 16;

/// A group small enough for one leaf is still split if that leaves less than this much exposure.
const WORTH_SPLITTING: f32 = 0.65;

/// Reorders the items into two groups, and gives the first one's size and the bounds of both.
/// `as_leaf` is their bounds, if they would fit in one leaf.
pub(super) fn split(
    items: &mut [Item],
    as_leaf: Option<Bounds>,
    leaf_size: usize,
) -> Option<(usize, [Bounds; 2])> {
    if items.len() <= 1 {
        return None;
    }
    let binning = Binning::of(items);
    let Some(plane) = cheapest_plane(items, &binning, leaf_size) else {
        return as_leaf.is_none().then(|| halve(items));
    };
    if as_leaf.is_some_and(|bounds| plane.cost >= WORTH_SPLITTING * bounds.exposure()) {
        return None;
    }
    let mut left = 0;
    for at in 0..items.len() {
        let is_low = binning.bins(&items[at])[plane.axis] < plane.bin;
        items.swap(left, at);
        left += usize::from(is_low);
    }
    Some((left, plane.sides))
}

/// How many places in leaves some items take.
pub(super) fn places(items: &[Item]) -> usize {
    items.iter().map(|item| item.size as usize).sum()
}

/// What it costs to look into the leaves for so many places within some bounds, where a look into
/// a node costs its exposure. Most CPUs test a leaf in two halves, and skip one that is empty.
#[inline(always)]
pub(super) fn leaves_cost((bounds, places): (Bounds, usize), leaf_size: usize) -> f32 {
    let (leaves, halves) = (places.div_ceil(leaf_size), (2 * places).div_ceil(leaf_size));
    bounds.exposure() * (0.4 * leaves as f32 + 0.3 * halves as f32)
}

/// What [`split`] gives, with the items as they are.
pub(super) fn halve(items: &[Item]) -> (usize, [Bounds; 2]) {
    let (low, high) = items.split_at(items.len() / 2);
    (low.len(), [bounds_of(low), bounds_of(high)])
}

fn cheapest_plane(items: &[Item], binning: &Binning, leaf_size: usize) -> Option<Plane> {
    let mut bins = [[(Bounds::EMPTY, 0usize); BINS]; 3];
    for item in items {
        for (axis, bin) in binning.bins(item).into_iter().enumerate() {
            let (bounds, count) = &mut bins[axis][bin];
            (*bounds, *count) = (bounds.union(item.bounds), *count + item.size as usize);
        }
    }
    let join = |a: (Bounds, usize), b: (Bounds, usize)| (a.0.union(b.0), a.1 + b.1);
    let mut best: Option<Plane> = None;
    for (axis, bins) in bins.iter().enumerate() {
        let mut above = *bins;
        for bin in (1..BINS - 1).rev() {
            above[bin] = join(above[bin], above[bin + 1]);
        }
        let mut below = (Bounds::EMPTY, 0);
        for bin in (1..BINS).filter(|&bin| bins[bin - 1].1 > 0 && above[bin].1 > 0) {
            below = join(below, bins[bin - 1]);
            let cost = leaves_cost(below, leaf_size) + leaves_cost(above[bin], leaf_size);
            if best.is_none_or(|best| cost < best.cost) {
                best = Some(Plane { axis, bin, cost, sides: [below.0, above[bin].0] });
            }
        }
    }
    best
}

#[derive(Clone, Copy)]
struct Plane {
    axis: usize,
    /// The first bin on the high side.
    bin: usize,
    cost: f32,
    sides: [Bounds; 2],
}

/// Spreads the items' centres over the bins of each axis.
struct Binning {
    start: Vec3A,
    scale: Vec3A,
}

impl Binning {
    fn of(items: &[Item]) -> Self {
        let centres = items.iter().map(|item| item.bounds.min + item.bounds.max);
        let all = centres.fold(Bounds::EMPTY, |all, centre| all.union(Bounds::new(centre, centre)));
        let size = (all.max - all.min).max(Vec3A::splat(1e-30));
        Self { start: all.min, scale: (BINS as f32 - 0.01) / size }
    }

    #[inline]
    fn bins(&self, item: &Item) -> [usize; 3] {
        let place = (item.bounds.min + item.bounds.max - self.start) * self.scale;
        // Adding 2²³ − ½ leaves the floor in the low bits, without a saturating conversion.
        let place = place.max(Vec3A::splat(0.5)) + 8_388_607.5;
        place.to_array().map(|place| place.to_bits() as usize % BINS)
    }
}

pub(super) fn bounds_of(items: &[Item]) -> Bounds {
    items.iter().fold(Bounds::EMPTY, |all, item| all.union(item.bounds))
}
