//! Finds the upright walls among a mesh's triangles, leaf by leaf, for [wall lists](super).

use glam::{Vec2, Vec3, Vec3Swizzles, vec2};
use tickproof_math::triangle;
use tickproof_spec::Mesh;

use super::plan::{FIELDS, GROUP, Group, WHOLE_RING};
use crate::lanes::{BLOCK, ROUNDING, TINY};
use crate::obstacles::mesh::Leaf;

/// Two triangles make a wall.
pub(super) const WALLS: usize = BLOCK / 2;

/// A mesh gets outlines only if it has a wall for every so many leaves.
const LEAVES_PER_WALL: usize = 1;

/// The most walls in a ring whose far side is skipped.
const LONGEST_RING: usize = 32;

/// One leaf's walls as seen from above, and the heights at which they are all that it holds.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(in crate::obstacles) struct Outline {
    /// The heights that each wall reaches.
    pub(super) outer: Heights,
    /// Those over which it is a full rectangle, and its ring is closed.
    pub(super) inner: Heights,
    /// Those that the leaf's other triangles reach.
    pub(super) others: Heights,
    pub(super) groups: [Group; WALLS / GROUP],
    /// The least x and y of each group, and the greatest.
    pub(super) bounds: [[f32; 4]; WALLS / GROUP],
}

/// An unused lane is an empty range.
#[derive(Clone, Debug)]
pub(super) struct Heights {
    pub(super) low: [f32; WALLS],
    pub(super) high: [f32; WALLS],
}

impl Heights {
    const NONE: Self = Self { low: [f32::INFINITY; WALLS], high: [f32::NEG_INFINITY; WALLS] };

    fn include(&mut self, lane: usize, low: f32, high: f32) {
        (self.low[lane], self.high[lane]) = (self.low[lane].min(low), self.high[lane].max(high));
    }

    /// Adds a range, merged with the last if there is no room.
    fn add(&mut self, low: f32, high: f32) {
        let fits = |&lane: &usize| {
            self.low[lane] > self.high[lane] || (self.low[lane], self.high[lane]) == (low, high)
        };
        self.include((0..WALLS).find(fits).unwrap_or(WALLS - 1), low, high);
    }
}

/// A vertical edge.
#[derive(Clone, Copy, PartialEq)]
struct Post {
    at: Vec2,
    low: f32,
    high: f32,
}

/// A triangle with a vertical edge.
#[derive(Clone, Copy)]
struct Half {
    post: Post,
    apex: Vec3,
}

impl Half {
    fn of([a, b, c]: [Vec3; 3]) -> Option<Self> {
        let is_upright = |[a, b, apex]: &[Vec3; 3]| a.xy() == b.xy() && a.xy() != apex.xy();
        let [a, b, apex] = [[a, b, c], [b, c, a], [c, a, b]].into_iter().find(is_upright)?;
        Some(Self { post: Post { at: a.xy(), low: a.z.min(b.z), high: a.z.max(b.z) }, apex })
    }

    /// Whether the two share a diagonal of the wall between their posts.
    fn completes(self, other: Self) -> bool {
        let rises =
            |from: Self, to: Self| from.apex.z == to.post.high && to.apex.z == from.post.low;
        (self.apex.xy(), other.apex.xy()) == (other.post.at, self.post.at)
            && (rises(self, other) || rises(other, self))
    }
}

struct Wall {
    posts: [Post; 2],
    leaf: usize,
    lane: usize,
}

/// One outline for each leaf, or none at all if the mesh has too few walls to repay their memory.
pub(in crate::obstacles) fn outlines(mesh: &Mesh, leaves: &[Leaf]) -> Vec<Outline> {
    if mesh.indices().is_empty() {
        return Vec::new();
    }
    let mut walls = Vec::new();
    let outline = |(index, leaf)| pair_up(mesh, leaf, index, &mut walls);
    let mut outlines: Vec<Outline> = leaves.iter().enumerate().map(outline).collect();
    if walls.len() * LEAVES_PER_WALL < leaves.len() {
        return Vec::new();
    }
    close_rings(&walls, &mut outlines);
    outlines
}

/// A wall's triangles have the same bounds, which puts them in the same leaf.
fn pair_up(mesh: &Mesh, leaf: &Leaf, index: usize, walls: &mut Vec<Wall>) -> Outline {
    let mut outline = Outline {
        outer: Heights::NONE,
        inner: Heights::NONE,
        others: Heights::NONE,
        groups: [[[0.0; GROUP]; FIELDS]; _],
        bounds: [[0.0; 4]; _],
    };
    let halves: [Option<Half>; BLOCK] =
        std::array::from_fn(|lane| leaf.holds(lane).then(|| Half::of(leaf.corners(mesh, lane)))?);
    let (mut is_paired, first) = ([false; BLOCK], walls.len());
    for own in (0..BLOCK).take_while(|&lane| leaf.holds(lane)) {
        if is_paired[own] {
            continue;
        }
        let partner = halves[own].and_then(|half| {
            let mut later = (own + 1..BLOCK).filter(|&other| !is_paired[other]);
            later.find_map(|other| {
                let found = halves[other].filter(|&found| half.completes(found))?;
                Some((other, [half.post, found.post]))
            })
        });
        if let Some((other, posts @ [a, b])) = partner {
            let lane = walls.len() - first;
            is_paired[other] = true;
            outline.outer.include(lane, a.low.min(b.low), a.high.max(b.high));
            outline.inner.include(lane, a.low.max(b.low), a.high.min(b.high));
            outline.add_wall(lane, a.at, b.at);
            walls.push(Wall { posts, leaf: index, lane });
        } else {
            let [a, b, c] = leaf.corners(mesh, own).map(|corner| corner.z);
            outline.others.add(a.min(b).min(c), a.max(b).max(c));
        }
    }
    outline
}

impl Outline {
    /// Adds the next wall. The unused lanes of its group repeat it, and so are never out of place.
    fn add_wall(&mut self, lane: usize, start: Vec2, end: Vec2) {
        let (mut low, mut high) = (start.min(end), start.max(end));
        if !lane.is_multiple_of(GROUP) {
            let [low_x, low_y, high_x, high_y] = self.bounds[lane / GROUP];
            (low, high) = (low.min(vec2(low_x, low_y)), high.max(vec2(high_x, high_y)));
        }
        self.bounds[lane / GROUP] = [low.x, low.y, high.x, high.y];
        for lane in lane..(lane + 1).next_multiple_of(GROUP) {
            self.set_wall(lane, start, end, f32::INFINITY);
        }
    }

    fn set_wall(&mut self, lane: usize, start: Vec2, end: Vec2, behind: f32) {
        let fields = [start.x, start.y, end.x - start.x, end.y - start.y, behind];
        (0..FIELDS)
            .for_each(|field| self.groups[lane / GROUP][field][lane % GROUP] = fields[field]);
    }
}

/// Finds the walls that stand in convex rings. A wall's ends are numbered 2 × its index and 1 more.
fn close_rings(walls: &[Wall], outlines: &mut [Outline]) {
    let post = |end: usize| walls[end / 2].posts[end % 2];
    let key = |end: usize| {
        let Post { at, low, high } = post(end);
        ([at.x, at.y, low, high].map(f32::to_bits), end)
    };
    let mut ends: Vec<_> = (0..2 * walls.len()).map(key).collect();
    ends.sort_unstable();
    let mut joined = vec![None; ends.len()];
    for at_one_post in ends.chunk_by(|a, b| a.0 == b.0) {
        if let &[(_, one), (_, other)] = at_one_post {
            (joined[one], joined[other]) = (Some(other), Some(one));
        }
    }

    let (mut is_visited, mut starts) = (vec![false; walls.len()], Vec::new());
    for first in (0..walls.len()).map(|wall| 2 * wall) {
        starts.clear();
        let mut next = Some(first);
        while let Some(start) = next.filter(|start| !is_visited[start / 2]) {
            is_visited[start / 2] = true;
            starts.push(start);
            next = joined[start ^ 1];
        }
        if next != Some(first) || !(3..=LONGEST_RING).contains(&starts.len()) {
            continue;
        }
        let posts: Vec<Post> = starts.iter().map(|&start| post(start)).collect();
        let Some(is_clockwise) = winding(&posts) else { continue };
        let low = posts.iter().fold(f32::NEG_INFINITY, |low, post| low.max(post.low));
        let high = posts.iter().fold(f32::INFINITY, |high, post| high.min(post.high));
        let group = |start: &usize| (walls[start / 2].leaf, walls[start / 2].lane / GROUP);
        let is_whole =
            starts.len() == GROUP && starts.iter().all(|start| group(start) == group(&first));
        for start in starts.iter().map(|start| start ^ usize::from(!is_clockwise)) {
            let (Wall { leaf, lane, .. }, a, b) = (&walls[start / 2], post(start), post(start ^ 1));
            let outline = &mut outlines[*leaf];
            let behind = if is_whole { WHOLE_RING } else { reach_behind(a.at, b.at, &posts) };
            outline.set_wall(*lane, a.at, b.at, behind);
            (outline.inner.low[*lane], outline.inner.high[*lane]) = (low, high);
        }
    }
}

/// Whether a ring is clockwise, or `None` unless it is convex and has an area. Exact.
fn winding(ring: &[Post]) -> Option<bool> {
    let (mut has_left, mut has_right) = (false, false);
    for (start, end) in ring.iter().zip(ring.iter().cycle().skip(1)) {
        let plane = [start.at.extend(0.0), end.at.extend(0.0), end.at.extend(1.0)];
        for post in ring.iter().filter(|post| post.at != start.at && post.at != end.at) {
            let side = triangle::side(plane, post.at.extend(0.0));
            (has_left, has_right) = (has_left | (side < 0), has_right | (side > 0));
        }
    }
    (has_left != has_right).then_some(has_right)
}

/// The largest cross product of a wall with the way to a post of its ring, rounded well up.
fn reach_behind(start: Vec2, end: Vec2, ring: &[Post]) -> f32 {
    let along = end.as_dvec2() - start.as_dvec2();
    let reach = |post: &Post| {
        let to_post = post.at.as_dvec2() - start.as_dvec2();
        along.perp_dot(to_post).abs() + f64::from(ROUNDING) * along.length() * to_post.length()
    };
    ring.iter().map(reach).fold(0.0, f64::max) as f32 * (1.0 + 4.0 * ROUNDING) + TINY
}
