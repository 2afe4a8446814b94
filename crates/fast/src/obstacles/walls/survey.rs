//! Draws up the plan of one place: which of the boxes there hold nothing but upright walls.

use fearless_simd::{f32x4, f32x8, mask32x4, mask32x8};
use tickproof_spec::Layers;

use super::outline::{Heights, Outline, WALLS};
use super::plan::{Draft, FIELDS, GROUP, Plan, WHOLE_RING, WINDOW};
use crate::lanes::*;
use crate::obstacles::{CUBOID, Form, NOBODY, Obstacles, Part};
use crate::prefetch::prefetch;
use crate::roster::Roster;
use crate::tree::{Bounds, Cut, MOST_BOXES};

/// The error grows with the longest wall, so one that is this many times the rays' length is left out.
const TOO_LONG: f32 = 4.0;

/// The four sides of an upright box, clockwise.
pub(in crate::obstacles) struct Ring {
    pub(in crate::obstacles) x: [f32; 4],
    pub(in crate::obstacles) y: [f32; 4],
}

/// The rays that a plan is to serve.
#[derive(Clone, Copy)]
pub(in crate::obstacles) struct Brief<'a> {
    pub(in crate::obstacles) bounds: Bounds,
    /// The layers that block every one of them.
    pub(in crate::obstacles) blocked_by: Layers,
    /// About how long they are at most.
    pub(in crate::obstacles) reach: f32,
    /// Everyone who may be at an end of one.
    pub(in crate::obstacles) entities: [&'a Roster; 2],
    /// A plan must have a box of walls for every so many others, unless a test wants one in any case.
    pub(in crate::obstacles) boxes_per_walled: Option<usize>,
}

impl Brief<'_> {
    /// Whether none of the rays is let through an obstacle.
    #[inline(always)]
    fn all_heed(&self, part: &Part) -> bool {
        part.layers.intersects(self.blocked_by)
            && part.owner == NOBODY
            && self.entities.iter().all(|roster| roster.lacks(part.id))
    }

    #[inline(always)]
    fn pays(&self, walled: usize, others: usize) -> bool {
        self.boxes_per_walled.is_none_or(|most| others <= most * walled)
    }
}

/// The numbers of some boxes of a cut.
#[derive(Debug)]
struct Numbers {
    numbers: [u32; MOST_BOXES + BLOCK],
    len: usize,
}

impl Default for Numbers {
    fn default() -> Self {
        Self { numbers: [0; _], len: 0 }
    }
}

impl Numbers {
    #[inline(always)]
    fn append<S: Simd>(&mut self, at: usize, keep: Keep<S>) {
        put(keep.numbers() + at as u32, &mut self.numbers, self.len);
        self.len += keep.count();
    }

    #[inline(always)]
    fn iter(&self) -> impl Iterator<Item = usize> {
        self.numbers[..self.len].iter().map(|&number| number as usize % MOST_BOXES)
    }
}

/// Room to survey in.
#[derive(Debug, Default)]
pub(super) struct Survey {
    /// The boxes that reach past the rays' heights, and all others that are not walls.
    tall: Numbers,
    rest: Numbers,
}

impl Survey {
    /// Writes the plan of a cut of the static tree, unless that would be no quicker than the cut.
    #[inline(always)]
    pub(super) fn draw<S: Simd>(
        &mut self,
        simd: S,
        world: &Obstacles,
        cut: &Cut,
        brief: &Brief,
        room: &mut [f32; WINDOW],
    ) -> Option<Plan> {
        let (Self { tall, rest }, boxes) = (self, &cut.boxes);
        let slab = [brief.bounds.min.z, brief.bounds.max.z];
        (tall.len, rest.len) = (0, 0);
        for at in vectors(simd, cut.len.min(MOST_BOXES)) {
            let (middle, half) =
                (floats(simd, &boxes.middle[2], at), Triple::load(simd, &boxes.half, at));
            let is_tall = (middle - half.z).simd_lt(slab[0])
                & (middle + half.z).simd_gt(slab[1])
                & half.x.max(half.y).simd_lt(TOO_LONG / 2.0 * brief.reach);
            tall.append(at, Keep::new(simd, is_tall));
            rest.append(at, Keep::new(simd, !is_tall & first_lanes(simd, cut.len - at)));
        }
        if cut.has_nodes || !brief.pays(tall.len, rest.len) {
            return None;
        }
        for link in tall.iter().map(|index| boxes.link(index)) {
            match &world.parts[link.owner as usize] {
                part if link.item == CUBOID => prefetch::<3>(part),
                Part { form: Form::Mesh(mesh), .. } => {
                    mesh.outlines.get(link.index()).into_iter().for_each(prefetch::<6>);
                }
                _ => {}
            }
        }

        let (mut draft, mut heeded) = (Draft::new(room, WALLS / GROUP * tall.len), NOBODY);
        for index in tall.iter() {
            let (link, (middle, half)) = (boxes.link(index), boxes.get(index));
            let part = &world.parts[link.owner as usize];
            let is_heeded = heeded == link.owner || brief.all_heed(part);
            heeded = if is_heeded { link.owner } else { heeded };
            let is_taken = match &part.form {
                _ if !is_heeded || !draft.has_room(WALLS / GROUP) => false,
                Form::Cuboid(cuboid) => match cuboid.ring(slab) {
                    Some(Ring { x, y }) => {
                        let onward = |[a, b, c, d]: [f32; 4]| [b - a, c - b, d - c, a - d];
                        let (low, high) = (middle - half, middle + half);
                        let group = [x, y, onward(x), onward(y), [WHOLE_RING; GROUP]];
                        draft.add_group(group, [low.x, low.y, high.x, high.y]);
                        true
                    }
                    None => false,
                },
                Form::Mesh(mesh) => match mesh.outlines.get(link.index()) {
                    Some(outline) => add_outline(simd, outline, slab, &mut draft),
                    None => false,
                },
                Form::Round(_) | Form::Posed(_) | Form::Vacant => false,
            };
            rest.numbers[rest.len] = index as u32;
            rest.len += usize::from(!is_taken);
        }
        brief.pays(cut.len - rest.len, rest.len).then(
            #[inline(always)]
            || draft.finish(simd, cut, rest.iter(), rest.len),
        )
    }
}

/// Adds a leaf's walls if they are all that it has between two heights, and says whether so.
#[inline(always)]
fn add_outline<S: Simd>(simd: S, outline: &Outline, slab: [f32; 2], draft: &mut Draft) -> bool {
    let Outline { outer, inner, others, groups, bounds } = outline;
    let spans =
        lanes(simd, &inner.low).simd_lt(slab[0]) & lanes(simd, &inner.high).simd_gt(slab[1]);
    let wanted = reaches(simd, outer, slab);
    if (wanted & !spans | reaches(simd, others, slab)).any_true() {
        return false;
    }
    for (number, (&group, &bounds)) in groups.iter().zip(bounds).enumerate() {
        let wanted = wanted.to_bitmask() >> (number * GROUP) & low_bits(GROUP);
        if wanted != 0 {
            let (mut group, none) = (group, f32x4::splat(simd, f32::NEG_INFINITY));
            let behind = f32x4::from_slice(simd, &group[FIELDS - 1]);
            put(
                mask32x4::from_bitmask(simd, wanted).select(behind, none),
                &mut group[FIELDS - 1],
                0,
            );
            draft.add_group(group, bounds);
        }
    }
    true
}

#[inline(always)]
fn reaches<S: Simd>(simd: S, heights: &Heights, [low, high]: [f32; 2]) -> mask32x8<S> {
    lanes(simd, &heights.low).simd_le(high) & lanes(simd, &heights.high).simd_ge(low)
}

#[inline(always)]
fn lanes<S: Simd>(simd: S, from: &[f32; WALLS]) -> f32x8<S> {
    f32x8::from_slice(simd, from)
}
