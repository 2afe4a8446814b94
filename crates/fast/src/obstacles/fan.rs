//! Which of one observer's rays are blocked.
//!
//! The rays share an eye, so they share work. Boxes are culled by the bounds of the whole fan.
//! Each ray then meets a vector of the survivors at a time, which leaves every box a mask of its
//! rays. A leaf's triangles are set up once for the eye, and tested only against that mask.

use glam::Vec3;
use tickproof_math::triangle;
use tickproof_spec::{Id, Layers};

use super::mesh::{Facing, Leaf, MeshTree};
use super::{Form, Obstacles, Part, round};
use crate::buffer::Buffer;
use crate::lanes::*;
use crate::tree::{Bounds, Boxes, CUT, Cut, Link, Relative, invert};

/// The most rays traced together: one bit of a mask each.
pub(crate) const PACKET: usize = 64;

/// The far ends of rays, and whose they are.
#[derive(Debug, Default)]
pub(crate) struct Rays {
    pub(crate) ends: [Vec<f32>; 3],
    pub(crate) ids: Vec<Id>,
    pub(crate) len: usize,
}

impl Rays {
    /// Makes room to write `extra` more rays, and to read a whole packet past them.
    #[inline(always)]
    pub(crate) fn reserve(&mut self, extra: usize) {
        let needed = self.len + extra + PACKET;
        if needed > self.ids.len() {
            self.grow(needed);
        }
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, needed: usize) {
        let size = (2 * needed).max(1 << 14);
        self.ends.iter_mut().for_each(|axis| axis.resize(size, 0.0));
        self.ids.resize(size, 0);
    }

    /// Appends the lanes in `keep`.
    #[inline(always)]
    pub(crate) fn append<S: Simd>(&mut self, ends: Triple<S>, ids: S::u32s, keep: S::mask32s) {
        ends.compress(keep).put(&mut self.ends, self.len);
        put(ids.compress(keep), &mut self.ids, self.len);
        self.len += count::<S>(keep);
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, end: Vec3, id: Id) {
        for axis in 0..3 {
            self.ends[axis][self.len] = end[axis];
        }
        self.ids[self.len] = id;
        self.len += 1;
    }

    /// The bounds of every end.
    #[inline(always)]
    pub(crate) fn bounds<S: Simd>(&self, simd: S) -> Bounds {
        let first = Triple::splat(simd, self.end(0));
        let (mut min, mut max) = (first, first);
        for at in vectors(simd, self.len) {
            let ends =
                Triple::load(simd, &self.ends, at).only_in(first_lanes(simd, self.len - at), first);
            (min, max) = (min.min(ends), max.max(ends));
        }
        Bounds::new(min.reduce_min(), max.reduce_max())
    }

    #[inline(always)]
    pub(crate) fn end(&self, ray: usize) -> Vec3 {
        Vec3::new(self.ends[0][ray], self.ends[1][ray], self.ends[2][ray])
    }
}

/// Up to [`PACKET`] consecutive rays from one eye.
#[derive(Clone, Copy)]
pub(crate) struct Fan<'a> {
    pub(crate) observer: Id,
    pub(crate) eye: Vec3,
    pub(crate) blocked_by: Layers,
    pub(crate) rays: &'a Rays,
    pub(crate) first: usize,
    pub(crate) count: usize,
}

/// What every test needs to know about each ray of a fan.
#[derive(Debug)]
#[repr(align(64))]
struct Packet {
    direction: [[f32; PACKET]; 3],
    inverse: [[f32; PACKET]; 3],
    inverse_size: [[f32; PACKET]; 3],
    /// The height of its lower end.
    low: [f32; PACKET],
    target: [Id; PACKET],
}

/// Room to trace in.
#[derive(Debug)]
pub(crate) struct Tracer {
    packet: Packet,
    culled: Boxes<CUT>,
    pending: Pending,
    /// How many boxes and leaves have been opened, for profiles.
    pub(crate) tests: u32,
}

/// A stack of links, each with the rays that meet its box, in two halves.
#[derive(Debug, Default)]
struct Pending {
    item: Buffer<u32>,
    owner: Buffer<u32>,
    rays: [Buffer<u32>; 2],
}

impl Default for Tracer {
    fn default() -> Self {
        let zeros = [[0.0; PACKET]; 3];
        let (low, target) = ([0.0; PACKET], [0; PACKET]);
        let packet = Packet { direction: zeros, inverse: zeros, inverse_size: zeros, low, target };
        Self { packet, culled: Boxes::EMPTY, pending: Pending::default(), tests: 0 }
    }
}

impl Tracer {
    /// The mask of the fan's rays that nothing blocks. `near` must cover all of them; without
    /// it the search starts at the root.
    #[inline(always)]
    pub(crate) fn clear_rays<S: Simd>(
        &mut self,
        simd: S,
        world: &Obstacles,
        near: Option<&Cut>,
        fan: Fan,
    ) -> u64 {
        let eye = Triple::splat(simd, fan.eye);
        let (min, max) = self.packet.fill(simd, &fan);
        let mut clear = low_bits(fan.count);
        self.pending.item.len = 0;
        match near {
            Some(cut) => self.open_cut(simd, cut, eye, (min, max), clear),
            None => self.open_node(simd, world.root(), eye, clear),
        }

        let longest = max.max(-min).max_element();
        while let Some((link, rays)) = self.pending.pop() {
            let rays = rays & clear;
            if rays == 0 {
                continue;
            }
            self.tests += 1;
            if link.is_node() {
                self.open_node(simd, world.children(link), eye, rays);
                continue;
            }
            let part = &world.parts[link.owner as usize];
            if part.id != fan.observer && part.layers.intersects(fan.blocked_by) {
                clear &= !self.packet.blocked(simd, part, link, &fan, longest, rays);
            }
        }
        clear
    }

    #[inline(always)]
    fn open_cut<S: Simd>(
        &mut self,
        simd: S,
        cut: &Cut,
        eye: Triple<S>,
        (min, max): (Vec3, Vec3),
        rays: u64,
    ) {
        let (min, max) = (Triple::splat(simd, min), Triple::splat(simd, max));
        let (kept, mut len) = (&mut self.culled, 0);
        for at in vectors(simd, cut.len) {
            let Relative { middle, half } = cut.boxes.relative_to(simd, at, eye);
            let near = (middle - half).all_le(max) & min.all_le(middle + half);
            middle.compress(near).put(&mut kept.middle, len);
            half.compress(near).put(&mut kept.half, len);
            put(words(simd, &cut.boxes.item, at).compress(near), &mut kept.item, len);
            put(words(simd, &cut.boxes.owner, at).compress(near), &mut kept.owner, len);
            len += count::<S>(near);
        }
        for at in vectors(simd, len) {
            let kept = &self.culled;
            let middle = Triple::load(simd, &kept.middle, at);
            let boxes = Relative { middle, half: Triple::load(simd, &kept.half, at) };
            let met = self.packet.meet(simd, boxes, rays);
            self.pending.push(simd, kept, at, met, first_lanes(simd, len - at));
        }
    }

    #[inline(always)]
    fn open_node<S: Simd>(&mut self, simd: S, node: &Boxes<BLOCK>, eye: Triple<S>, rays: u64) {
        for at in vectors(simd, BLOCK) {
            let met = self.packet.meet(simd, node.relative_to(simd, at, eye), rays);
            self.pending.push(simd, node, at, met, S::mask32s::splat(simd, true));
        }
    }
}

impl Packet {
    /// Gives the bounds of the fan, relative to its eye.
    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, fan: &Fan) -> (Vec3, Vec3) {
        let eye = Triple::splat(simd, fan.eye);
        let mut min = Triple::splat(simd, Vec3::ZERO);
        let mut max = min;
        for at in vectors(simd, fan.count.min(PACKET)) {
            let used = first_lanes(simd, fan.count - at);
            let end = Triple::load(simd, &fan.rays.ends, fan.first + at).only_in(used, eye);
            let direction = end - eye;
            let (inverse, size) = invert(simd, direction);
            direction.put(&mut self.direction, at);
            inverse.put(&mut self.inverse, at);
            size.put(&mut self.inverse_size, at);
            put(end.z.min(eye.z), &mut self.low, at);
            put(words(simd, &fan.rays.ids, fan.first + at), &mut self.target, at);
            (min, max) = (min.min(direction), max.max(direction));
        }
        (min.reduce_min(), max.reduce_max())
    }

    /// For each box, the low and the high half of the mask of `rays` that meet it.
    #[inline(always)]
    fn meet<S: Simd>(&self, simd: S, boxes: Relative<S>, rays: u64) -> [S::u32s; 2] {
        let whole = [splat(simd, 0.0), splat(simd, 1.0)];
        let mut met = [S::u32s::splat(simd, 0); 2];
        for (half, met) in met.iter_mut().enumerate() {
            for bit in Bits(rays >> (32 * half) & 0xffff_ffff) {
                let ray = (32 * half + bit) % PACKET;
                let inverse = broadcast(simd, &self.inverse, ray);
                let [enter, leave] =
                    boxes.span(inverse, broadcast(simd, &self.inverse_size, ray), whole);
                *met = enter.simd_le(leave).select(*met | SINGLE_BITS[bit % 32], *met);
            }
        }
        met
    }

    /// Which of `rays` one obstacle, or one leaf of a mesh, blocks.
    #[inline(always)]
    fn blocked<S: Simd>(
        &self,
        simd: S,
        part: &Part,
        link: Link,
        fan: &Fan,
        longest: f32,
        rays: u64,
    ) -> u64 {
        let mut blocked = 0;
        match &part.form {
            Form::Mesh(mesh) => {
                let leaf = &mesh.leaves[link.index()];
                for at in vectors(simd, BLOCK) {
                    if leaf.holds(at) {
                        let facing = Facing::new(simd, mesh, leaf, at, fan.eye, longest);
                        for ray in Bits(rays & !blocked) {
                            let ray = ray % PACKET;
                            let direction = broadcast(simd, &self.direction, ray);
                            let filtered = facing.test(direction, splat(simd, self.low[ray]));
                            let hit = any_triangle_blocks::<S>(filtered, mesh, leaf, at, fan, ray);
                            blocked |= u64::from(hit & (self.target[ray] != part.id)) << ray;
                        }
                    }
                }
            }
            Form::Cuboid(cuboid) => {
                let viewed = cuboid.seen_from(fan.eye, longest);
                for at in vectors(simd, fan.count.min(PACKET)) {
                    let direction = Triple::load(simd, &self.direction, at);
                    let filtered = viewed.test(simd, direction, floats(simd, &self.low, at));
                    let precise =
                        |lane| viewed.blocks(fan.eye, fan.rays.end(fan.first + at + lane));
                    blocked |= filtered.decide(self.asked(simd, part, rays, at), precise) << at;
                }
            }
            Form::Round(capsule) => {
                for at in vectors(simd, fan.count.min(PACKET)) {
                    let asked = self.asked(simd, part, rays, at);
                    if asked != 0 {
                        let direction = Triple::load(simd, &self.direction, at);
                        let filtered = round::test(simd, capsule, fan.eye, longest, direction);
                        let precise =
                            |lane| capsule.blocks(fan.eye, fan.rays.end(fan.first + at + lane));
                        blocked |= filtered.decide(asked, precise) << at;
                    }
                }
            }
            Form::Vacant => {}
        }
        blocked
    }

    /// The lanes from `at` that are among `rays` and do not end at the obstacle's own entity.
    #[inline(always)]
    fn asked<S: Simd>(&self, simd: S, part: &Part, rays: u64, at: usize) -> u64 {
        rays >> at & words(simd, &self.target, at).simd_ne(part.id).to_bitmask()
    }
}

/// In memory, so that a ray's bit is one broadcast load.
const SINGLE_BITS: [u32; 32] = {
    let (mut bits, mut bit) = ([0; 32], 0);
    while bit < 32 {
        bits[bit] = 1 << bit;
        bit += 1;
    }
    bits
};

#[inline(always)]
fn broadcast<S: Simd>(simd: S, [x, y, z]: &[[f32; PACKET]; 3], ray: usize) -> Triple<S> {
    Triple::splat(simd, Vec3::new(x[ray], y[ray], z[ray]))
}

#[inline(always)]
fn any_triangle_blocks<S: Simd>(
    filtered: Filtered,
    mesh: &MeshTree,
    leaf: &Leaf,
    at: usize,
    fan: &Fan,
    ray: usize,
) -> bool {
    #[cold]
    #[inline(never)]
    fn precisely(
        filtered: Filtered,
        lanes: usize,
        mesh: &MeshTree,
        leaf: &Leaf,
        at: usize,
        fan: &Fan,
        ray: usize,
    ) -> bool {
        let end = fan.rays.end(fan.first + ray);
        let used =
            (0..lanes).filter(|lane| leaf.holds(at + lane)).fold(0, |used, lane| used | 1 << lane);
        filtered.decide(used, |lane| triangle::blocks(mesh.corners(leaf, at + lane), fan.eye, end))
            != 0
    }
    if filtered.sure == filtered.maybe && !cfg!(tickproof_audit) {
        return filtered.sure != 0;
    }
    precisely(filtered, width::<S>(), mesh, leaf, at, fan, ray)
}

impl Pending {
    /// Pushes the boxes in `used` that some ray met.
    #[inline(always)]
    fn push<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        boxes: &Boxes<N>,
        at: usize,
        met: [S::u32s; 2],
        used: S::mask32s,
    ) {
        let keep = used & (met[0] | met[1]).simd_ne(0);
        let [low, high] = &mut self.rays;
        (self.owner.len, low.len, high.len) = (self.item.len, self.item.len, self.item.len);
        put(words(simd, &boxes.item, at).compress(keep), self.item.room(0), 0);
        put(words(simd, &boxes.owner, at).compress(keep), self.owner.room(0), 0);
        put(met[0].compress(keep), low.room(0), 0);
        put(met[1].compress(keep), high.room(0), 0);
        self.item.len += count::<S>(keep);
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<(Link, u64)> {
        let top = self.item.len.checked_sub(1)?;
        self.item.len = top;
        let rays = u64::from(self.rays[0].data[top]) | u64::from(self.rays[1].data[top]) << 32;
        Some((Link { item: self.item.data[top], owner: self.owner.data[top] }, rays))
    }
}
