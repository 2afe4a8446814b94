//! The obstacles, and the hierarchy over them that sight lines and bullets share.
//!
//! Each mesh has a tree of its own. Above those stand two trees of whole obstacles: the static one
//! for the level, and the loose one for whatever has moved or was added lately. So a door that
//! swings refits a small tree and leaves the level alone. A mesh with a pose is one leaf of those
//! trees, and the tree under it, which all of its poses share, is searched apart.

mod changes;
mod cuboid;
mod fan;
mod loose_tree;
mod mesh;
mod part;
mod posed;
mod ray;
mod rays;
mod round;
mod static_tree;
mod strays;
mod tilts;
mod tracer;
mod upright;
mod walls;

use std::hint::black_box;

pub(crate) use changes::{Change, Version};
pub(crate) use fan::Viewer;
use glam::{Vec3, Vec4};
pub use mesh::prepare_mesh;
pub(crate) use part::Part;
pub(crate) use ray::{Crossing, Filter, Segment, Walker};
pub(crate) use rays::Rays;
use rustc_hash::FxHashMap;
pub(crate) use strays::{STRAYS, Stray, Strays};
use tickproof_math::capsule::Capsule;
use tickproof_spec::limits::{MAX_MAGNITUDE, MIN_MAGNITUDE};
use tickproof_spec::{Error, Id, Obstacle, Shape, check};
pub(crate) use tracer::{Bundle, Outcome, Surroundings, Tracer};

use self::changes::Changes;
use self::loose_tree::{LooseTree, Member};
use self::mesh::Leaf;
use self::part::{CUBOID, Form, Home, NOBODY};
use self::static_tree::StaticTree;
use self::tilts::Tilts;
use crate::column::{bytes, set_or_push};
use crate::lanes::Simd;
use crate::prefetch::{prefetch, prefetch_at};
use crate::recent::Recent;
use crate::tree::{Bounds, Cut, Cutter, Item, Link, Node};

/// The owners of the nodes that are not in a mesh. Any other owner is a slot in `parts`.
const STATIC: u32 = u32::MAX;
const LOOSE: u32 = u32::MAX - 1;
const TOP: u32 = u32::MAX - 2;

/// More newcomers than this become static, since each makes the loose tree slower to rebuild.
const MOST_NEWCOMERS: usize = 64;

/// So many newcomers at once do not come in a steady frame, so the room that they took is freed.
const A_WHOLE_LEVEL: usize = 10_000;

/// What a small pass reads comes first.
#[derive(Debug)]
#[repr(C)]
pub(crate) struct Obstacles {
    parts: Vec<Part>,
    /// The first node of both trees together, of the static one, and of the loose one.
    roots: Box<[Node; 3]>,
    has_loose: bool,
    /// Whether `roots` and the loose tree are out of date.
    is_stale: bool,
    slots: FxHashMap<Id, u32>,
    vacant: Vec<u32>,
    /// The slot that was set last. Games set their bodies in the same order in every frame.
    last_set: u32,
    static_tree: StaticTree,
    loose_tree: LooseTree,
    /// How many in the loose tree are `Home::New`.
    newcomers: usize,
    changes: Changes,
    /// Where static obstacles have come, gone, or changed whom they block.
    static_changes: Recent<Bounds>,
}

impl Obstacles {
    pub(crate) const ROOT: Link = Link { item: Link::INNER, owner: TOP };
    const STATIC_ROOT: Link = Link { item: Link::INNER | 1, owner: TOP };
    const LOOSE_ROOT: Link = Link { item: Link::INNER | 2, owner: TOP };

    pub(crate) fn new() -> Self {
        Self {
            slots: FxHashMap::default(),
            parts: Vec::new(),
            vacant: Vec::new(),
            last_set: 0,
            static_tree: StaticTree::new(),
            loose_tree: LooseTree::new(LOOSE),
            newcomers: 0,
            changes: Changes::new(),
            static_changes: Recent::default(),
            is_stale: false,
            roots: Box::new([Node::EMPTY; 3]),
            has_loose: false,
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// The present moment, to ask later what has [changed since](Self::change_since).
    pub(crate) fn version(&self) -> Version {
        self.changes.now()
    }

    /// Call [`prepare`](Self::prepare) first, which may move obstacles to the static tree.
    pub(crate) fn change_since(&self, then: Version) -> Change {
        self.changes.since(then)
    }

    /// Whether the last call to place an obstacle was [`travel`](Self::travel).
    pub(crate) fn was_moved(&self, id: Id) -> bool {
        self.slots.get(&id).is_some_and(|&slot| self.parts[slot as usize].was_moved)
    }

    pub(crate) fn contains(&self, id: Id) -> bool {
        self.slots.contains_key(&id)
    }

    /// An obstacle as it was set.
    pub(crate) fn get(&self, id: Id) -> Option<Obstacle> {
        let part = &self.parts[*self.slots.get(&id)? as usize];
        let shape = match part.form {
            Form::Cuboid(ref cuboid) => cuboid.shape(),
            Form::Round(Capsule { a, radius, .. }) if part.is_sphere => {
                Shape::Sphere { center: a, radius }
            }
            Form::Round(Capsule { a, b, radius }) => Shape::Capsule { a, b, radius },
            Form::Mesh(ref tree) => Shape::Mesh(tree.mesh.clone()),
            Form::Posed(ref posed) => posed.shape(),
            Form::Vacant => return None,
        };
        let mut obstacle = Obstacle::new(shape).with_layers(part.layers);
        obstacle.owner = Some(part.owner).filter(|&owner| owner != NOBODY);
        Some(obstacle)
    }

    pub(crate) fn set(&mut self, id: Id, obstacle: Obstacle) -> Result<(), Error> {
        match self.move_body(id, &obstacle) {
            Some(()) => Ok(()),
            None => self.place(id, obstacle, false),
        }
    }

    /// A short way for what a crowd does in every frame: a capsule that has moved before moves again.
    #[inline(always)]
    fn move_body(&mut self, id: Id, obstacle: &Obstacle) -> Option<()> {
        let &Shape::Capsule { a, b, radius } = &obstacle.shape else { return None };
        let is_next = |part: &Part| part.id == id && matches!(part.form, Form::Round(_));
        let slot = match self.parts.get(self.last_set as usize + 1).is_some_and(is_next) {
            true => self.last_set + 1,
            false => *self.slots.get(&id)?,
        };
        self.last_set = slot;
        prefetch_at::<1, _>(&self.parts, slot as usize + 8);
        let part = &mut self.parts[slot as usize];
        let (Form::Round(old), Home::Moving(place)) = (&mut part.form, part.home) else {
            return None;
        };
        let (a, b) = (stored(a, radius)?, stored(b, radius)?);
        let capsule = Capsule { a: a.truncate(), b: b.truncate(), radius: a.w };
        let owner = Some(part.owner).filter(|&owner| owner != NOBODY);
        if radius < 0.0
            || (old.a, old.b) == (capsule.a, capsule.b)
            || (part.layers, owner) != (obstacle.layers, obstacle.owner)
        {
            return None;
        }
        (*old, part.is_sphere, part.was_moved) = (capsule, false, false);
        self.loose_tree.replace(place, part.round_member(&capsule, slot));
        self.record(Change::Loose);
        Some(())
    }

    /// Sets an obstacle, and remembers that it [was moved](Self::was_moved) there.
    pub(crate) fn travel(&mut self, id: Id, obstacle: Obstacle) -> Result<(), Error> {
        self.place(id, obstacle, true)
    }

    #[inline(never)]
    fn place(&mut self, id: Id, obstacle: Obstacle, was_moved: bool) -> Result<(), Error> {
        let (id, Obstacle { shape, layers, owner, .. }) = (check::id(id)?, obstacle.validated()?);
        let (owner, is_sphere) = (owner.unwrap_or(NOBODY), matches!(shape, Shape::Sphere { .. }));
        let Some(&slot) = self.slots.get(&id) else {
            let slot = self.vacant.last().copied().unwrap_or(self.parts.len() as u32);
            let (form, home) = (Form::new(shape, slot)?, Home::Static);
            self.add(slot, Part { id, owner, layers, form, home, is_sphere, was_moved });
            return Ok(());
        };
        let part = &mut self.parts[slot as usize];
        let (has_moved, was_static) = (!part.form.is(&shape), matches!(part.home, Home::Static));
        let blocks_others = (part.layers, part.owner) != (layers, owner);
        let old_bounds = (was_static && (has_moved || blocks_others)).then(|| part.bounds());
        if has_moved {
            part.form = Form::new(shape, slot)?;
        }
        (part.layers, part.owner, part.is_sphere, part.was_moved) =
            (layers, owner, is_sphere, was_moved);
        old_bounds.into_iter().for_each(|bounds| self.static_changes.push(bounds));
        if !has_moved && blocks_others {
            // It may now stop a bullet that was to pass through it.
            self.changes.record(Change::Everywhere);
        }
        // A loose link names its owner.
        if has_moved || blocks_others && !was_static {
            let member = part.member(slot);
            match part.home {
                Home::Static => {
                    self.static_tree.remove(slot);
                    part.home = Home::Moving(self.loose_tree.add(member));
                }
                Home::New(place) if has_moved => {
                    self.loose_tree.replace(place, member);
                    (part.home, self.newcomers) = (Home::Moving(place), self.newcomers - 1);
                }
                Home::New(place) | Home::Moving(place) => self.loose_tree.replace(place, member),
            }
            self.record(Change::Loose);
        }
        Ok(())
    }

    /// The slot is the last vacant one, or else the one past the end.
    #[inline(never)]
    fn add(&mut self, slot: u32, mut part: Part) {
        part.home = Home::New(self.loose_tree.add(part.member(slot)));
        self.vacant.pop();
        self.slots.insert(part.id, slot);
        self.newcomers += 1;
        set_or_push(&mut self.parts, slot as usize, part);
        self.record(Change::Loose);
    }

    pub(crate) fn remove(&mut self, id: Id) {
        let Some(slot) = self.slots.remove(&id) else { return };
        let part = &mut self.parts[slot as usize];
        match part.home {
            Home::Static => {
                self.static_changes.push(part.bounds());
                self.static_tree.remove(slot);
            }
            Home::New(place) | Home::Moving(place) => self.loose_tree.remove(place),
        }
        part.form = Form::Vacant;
        self.newcomers -= usize::from(matches!(part.home, Home::New(_)));
        self.vacant.push(slot);
        self.record(Change::Removals);
    }

    fn record(&mut self, change: Change) {
        self.changes.record(change);
        self.is_stale = true;
    }

    /// Brings the trees up to date. Only a [`Walker`] may search them before this.
    #[inline(always)]
    pub(crate) fn prepare(&mut self) {
        if std::mem::take(&mut self.is_stale) {
            self.update_trees();
        }
    }

    #[inline(never)]
    fn update_trees(&mut self) {
        if self.newcomers > MOST_NEWCOMERS.min(self.static_tree.len() / 4) {
            self.admit_newcomers();
        }
        let tops = [self.static_tree.top(), self.loose_tree.prepare()];
        self.has_loose = !tops[1].0.is_empty();
        for (number, (bounds, link)) in (1..).zip(tops) {
            // One level fewer to walk, in the usual case of a tree of several obstacles.
            let mut root = Node::EMPTY;
            match link.is_node() && !bounds.is_empty() {
                true => root.clone_from(self.children(link)),
                false => root.set(0, bounds, link),
            }
            self.roots[number] = root;
        }
        let [both, only_static, _] = &mut *self.roots;
        if self.has_loose {
            *both = Node::EMPTY;
            (0..2).for_each(|lane| both.set(lane, tops[lane].0, tops[lane].1));
        } else {
            both.clone_from(only_static);
        }
    }

    /// Notes that an observer or a target now has this id, and so sees through its obstacle.
    pub(crate) fn note_entity(&mut self, id: Id) {
        let part = self.slots.get(&id).map(|&slot| &self.parts[slot as usize]);
        if let Some(part) = part.filter(|part| part.home == Home::Static) {
            self.static_changes.push(part.bounds());
        }
    }

    /// Moves the newcomers from the loose tree to the static one.
    fn admit_newcomers(&mut self) {
        // A whole build gives a better tree, and for so many costs little more than adding each.
        let rebuilds = self.newcomers > self.static_tree.len() / 4;
        let Self { parts, static_tree, loose_tree, static_changes, .. } = self;
        loose_tree.retain(|old, new, Member { bounds, link, .. }| {
            let part = &mut parts[link.owner as usize];
            match part.home {
                // A vacant place names slot 0, whatever is there.
                _ if matches!(part.form, Form::Vacant) => false,
                Home::Moving(place) if place == old => {
                    part.home = Home::Moving(new);
                    true
                }
                Home::New(place) if place == old => {
                    part.home = Home::Static;
                    static_changes.push(bounds);
                    if !rebuilds && !bounds.is_empty() {
                        static_tree.insert(bounds, link);
                    }
                    false
                }
                Home::Static | Home::New(_) | Home::Moving(_) => false,
            }
        });
        if rebuilds {
            let root = |slot: u32| parts[slot as usize].root(slot);
            let slots = (0..parts.len() as u32)
                .filter(|&slot| parts[slot as usize].home == Home::Static)
                .map(|index| Item { bounds: root(index).0, index, size: 1 })
                .filter(|item| !item.bounds.is_empty());
            static_tree.build(slots, |slot| root(slot).1);
        }
        if self.newcomers > A_WHOLE_LEVEL {
            self.parts.shrink_to(self.parts.len() * 9 / 8);
            self.static_tree.give_back_room();
            self.loose_tree.give_back_room();
        }
        self.newcomers = 0;
        self.changes.record(Change::Everywhere);
    }

    #[inline(always)]
    pub(crate) fn root(&self) -> &Node {
        &self.roots[0]
    }

    /// Cuts the trees under a root down to some bounds, while no more than so many nodes wait.
    #[inline(always)]
    fn cut<S: Simd>(
        &self,
        simd: S,
        cutter: &mut Cutter,
        root: Link,
        limits: (Bounds, usize),
        cut: &mut Cut,
    ) {
        cutter.cut(simd, self.children(root), |link| self.children(link), limits, cut);
    }

    #[inline(always)]
    pub(crate) fn children(&self, link: Link) -> &Node {
        match link.owner {
            TOP => &self.roots[link.index()],
            STATIC => self.static_tree.node(link.index()),
            LOOSE => self.loose_tree.node(link.index()),
            slot => match &self.parts[slot as usize].form {
                Form::Mesh(mesh) => &mesh.tree.nodes[link.index()],
                _ => unreachable!("only a mesh has nodes"),
            },
        }
    }

    /// A node's tilts, if it has any.
    #[inline(always)]
    fn tilts(&self, node: Link) -> Option<&Tilts> {
        match &self.parts.get(node.owner as usize)?.form {
            Form::Mesh(mesh) => mesh.tilts.get(node.index()),
            _ => None,
        }
    }

    /// Starts to load the node or the leaf of triangles that a link stands for.
    #[inline(always)]
    fn prefetch(&self, link: Link) {
        if link.is_node() {
            self.tilts(link).into_iter().for_each(prefetch::<4>);
            return prefetch::<8>(self.children(link));
        }
        if link.item >= CUBOID {
            prefetch::<2>(&self.parts[link.owner as usize]);
        } else if let Form::Mesh(mesh) = &self.parts[link.owner as usize].form
            && !matches!(mesh.tree.uprights.get(link.index()), Some(Some(_)))
        {
            prefetch::<{ Leaf::HOT_LINES }>(&mesh.tree.leaves[link.index()]);
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        let (mut own, mut shared) = (0, FxHashMap::default());
        for part in &self.parts {
            match &part.form {
                Form::Mesh(mesh) => own += mesh.bytes(),
                Form::Posed(posed) => shared.extend([posed.shared_bytes()]),
                Form::Cuboid(_) | Form::Round(_) | Form::Vacant => {}
            }
        }
        let table = self.slots.capacity() * (size_of::<(Id, u32)>() + 1);
        own + shared.values().sum::<usize>()
            + table
            + bytes(&self.parts)
            + self.static_tree.bytes()
            + self.loose_tree.bytes()
    }
}

/// An end of a capsule and its radius as they are stored, if all are within the world.
#[inline(always)]
fn stored(Vec3 { x, y, z }: Vec3, radius: f32) -> Option<Vec4> {
    // The caller has just written these, and one wide load would wait for that to reach the cache.
    let numbers = Vec4::new(black_box(x), black_box(y), black_box(z), black_box(radius));
    let size = numbers.abs();
    let flushed = Vec4::select(size.cmplt(Vec4::splat(MIN_MAGNITUDE)), Vec4::ZERO, numbers);
    size.cmple(Vec4::splat(MAX_MAGNITUDE)).all().then_some(flushed)
}
