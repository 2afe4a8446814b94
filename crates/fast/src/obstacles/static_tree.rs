//! The tree of the obstacles that stand still.
//!
//! A level is built whole. After that, obstacles come and go one at a time, as in an R-tree: a
//! newcomer goes down to its nearest neighbours, a full node is split in two, and a node that is left
//! with one child gives way to it. So streaming costs what is streamed, whatever the level's size.

use glam::Vec3A;

use super::STATIC;
use crate::column::{bytes, set_or_push};
use crate::lanes::BLOCK;
use crate::tree::{Bounds, Builder, Item, Link, Node};

/// The seat of the root, and of an obstacle that is not here.
const NOWHERE: u32 = u32::MAX;

/// The fewest children that a split leaves in either node.
const LEAST_FILL: usize = 4;

/// Of two nodes that would grow alike, the smaller takes a newcomer: its area counts this much.
const SIZE_WEIGHT: f32 = 1.0 / 64.0;

/// It is always up to date. A *seat* is a node × 16 + a lane, and used lanes come first.
#[derive(Debug)]
pub(super) struct StaticTree {
    nodes: Vec<Node>,
    /// For each node, its own seat.
    node_seats: Vec<u32>,
    /// For each slot of an obstacle, its seat.
    seats: Vec<u32>,
    spare_nodes: Vec<u32>,
    builder: Builder,
    root: usize,
    /// The root's bounds.
    bounds: Bounds,
    len: usize,
}

/// One lane of a node. It moves as it is stored, since `Node::set` pads a box each time.
#[derive(Clone, Copy)]
struct Child {
    middle: Vec3A,
    half: Vec3A,
    link: Link,
}

impl Child {
    fn new(bounds: Bounds, link: Link) -> Self {
        let (middle, half) = bounds.centred();
        Self { middle: middle.into(), half: half.into(), link }
    }

    fn of(node: &Node, lane: usize) -> Self {
        let (middle, half) = node.get(lane);
        Self { middle: middle.into(), half: half.into(), link: node.link(lane) }
    }

    /// Rounding a box's ends cannot carry them past the f32 coordinates that they bound.
    fn bounds(self) -> Bounds {
        Bounds::new(self.middle - self.half, self.middle + self.half)
    }

    /// The node of this tree that it stands for, unless it is an obstacle.
    fn node(self) -> Option<usize> {
        (self.link.owner == STATIC).then(|| self.link.index())
    }
}

fn count(node: &Node) -> usize {
    node.half[0].iter().filter(|&&half| half >= 0.0).count()
}

fn bounds_of(node: &Node) -> Bounds {
    (0..count(node)).fold(Bounds::EMPTY, |all, lane| all.union(Child::of(node, lane).bounds()))
}

impl StaticTree {
    pub(super) fn new() -> Self {
        Self {
            nodes: vec![Node::EMPTY],
            node_seats: vec![NOWHERE],
            seats: Vec::new(),
            spare_nodes: Vec::new(),
            builder: Builder::default(),
            root: 0,
            bounds: Bounds::EMPTY,
            len: 0,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(super) fn node(&self, index: usize) -> &Node {
        &self.nodes[index]
    }

    /// The node that a search starts from. A level of one mesh starts from the mesh's own.
    pub(super) fn top(&self) -> (Bounds, Link) {
        let first = self.nodes[self.root].link(0);
        let is_one_mesh = self.len == 1 && first.is_node();
        (self.bounds, if is_one_mesh { first } else { Link::to_node(STATIC, self.root) })
    }

    pub(super) fn bytes(&self) -> usize {
        let seats = bytes(&self.node_seats) + bytes(&self.seats);
        seats + bytes(&self.nodes) + bytes(&self.spare_nodes) + self.builder.bytes()
    }

    pub(super) fn give_back_room(&mut self) {
        self.builder = Builder::default();
        self.nodes.shrink_to(self.nodes.len() * 9 / 8);
    }

    /// Becomes the best tree over the obstacles in these slots, whose bounds are not empty.
    pub(super) fn build(
        &mut self,
        slots: impl Iterator<Item = Item>,
        link_of: impl Fn(u32) -> Link,
    ) {
        let items = &mut self.builder.items;
        items.clear();
        items.extend(slots);
        self.nodes.clear();
        self.spare_nodes.clear();
        self.seats.clear();
        (self.root, self.bounds, self.len) = (0, Bounds::EMPTY, items.len());
        if items.len() > 1 {
            let mut leaf = |items: &[Item]| link_of(items[0].index);
            self.bounds = self.builder.build(1, STATIC, &mut self.nodes, &mut leaf).0;
        } else {
            self.nodes.push(Node::EMPTY);
            if let [only] = items[..] {
                self.nodes[0].set(0, only.bounds, link_of(only.index));
                self.bounds = only.bounds;
            }
        }
        self.node_seats.clear();
        self.node_seats.resize(self.nodes.len(), NOWHERE);
        for node in 0..self.nodes.len() {
            for lane in 0..count(&self.nodes[node]) {
                self.seat(node, lane, Child::of(&self.nodes[node], lane));
            }
        }
    }

    /// Adds the obstacle whose slot is the link's owner. Its bounds are not empty.
    pub(super) fn insert(&mut self, bounds: Bounds, link: Link) {
        let (mut node, mut child) = (self.root, Child::new(bounds, link));
        while let Some(below) = self.best_child(node, bounds) {
            node = below;
        }
        while count(&self.nodes[node]) == BLOCK {
            child = self.split(node, child);
            if node == self.root {
                self.root = self.new_node();
                self.seat(self.root, 0, self.summary(node));
            }
            let seat = self.node_seats[node] as usize;
            self.seat(seat / BLOCK, seat % BLOCK, self.summary(node));
            node = seat / BLOCK;
        }
        self.seat(node, count(&self.nodes[node]), child);
        self.len += 1;
        self.refit_above(node);
    }

    /// Takes out the obstacle in a slot, if it is here.
    pub(super) fn remove(&mut self, slot: u32) {
        let Some(seat) = self.seats.get_mut(slot as usize).filter(|seat| **seat != NOWHERE) else {
            return;
        };
        let seat = std::mem::replace(seat, NOWHERE) as usize;
        let (mut node, lane) = (seat / BLOCK, seat % BLOCK);
        let last = count(&self.nodes[node]) - 1;
        if lane != last {
            self.seat(node, lane, Child::of(&self.nodes[node], last));
        }
        self.nodes[node].set(last, Bounds::EMPTY, Link::default());
        self.len -= 1;

        let only = Child::of(&self.nodes[node], 0);
        if last == 1 && node != self.root {
            let seat = self.node_seats[node] as usize;
            self.spare_nodes.push(node as u32);
            node = seat / BLOCK;
            self.seat(node, seat % BLOCK, only);
        } else if let (1, Some(below)) = (last, only.node()) {
            self.spare_nodes.push(node as u32);
            (self.root, node, self.node_seats[below]) = (below, below, NOWHERE);
        }
        self.refit_above(node);
    }

    /// The node under this one that a newcomer should go down into, or none if it belongs here,
    /// beside an obstacle or a node that is no larger than itself.
    fn best_child(&self, node: usize, bounds: Bounds) -> Option<usize> {
        let (node, size) = (&self.nodes[node], bounds.area());
        let (mut least, mut best) = (f32::INFINITY, None);
        for lane in 0..count(node) {
            let child = Child::of(node, lane);
            let (area, joined) = (child.bounds().area(), child.bounds().union(bounds).area());
            let below = child.node().filter(|_| area > size);
            let cost = if below.is_some() { joined - area * (1.0 - SIZE_WEIGHT) } else { joined };
            if cost < least {
                (least, best) = (cost, below);
            }
        }
        best
    }

    /// Shares a full node's children, and one more, between it and a new node, which it gives.
    fn split(&mut self, node: usize, extra: Child) -> Child {
        let mut children = [extra; BLOCK + 1];
        (0..BLOCK).for_each(|lane| children[lane] = Child::of(&self.nodes[node], lane));
        let mut best = (f32::INFINITY, children, LEAST_FILL);
        for axis in 0..3 {
            children.sort_unstable_by(|a, b| a.middle[axis].total_cmp(&b.middle[axis]));
            let mut above = [Bounds::EMPTY; BLOCK + 2];
            (0..=BLOCK).rev().for_each(|at| above[at] = above[at + 1].union(children[at].bounds()));
            let mut below = Bounds::EMPTY;
            for at in 1..=children.len() - LEAST_FILL {
                below = below.union(children[at - 1].bounds());
                let cost = below.area() + above[at].area();
                if at >= LEAST_FILL && cost < best.0 {
                    best = (cost, children, at);
                }
            }
        }
        let ((low, high), other) = (best.1.split_at(best.2), self.new_node());
        self.nodes[node] = Node::EMPTY;
        for (node, children) in [(node, low), (other, high)] {
            children.iter().enumerate().for_each(|(lane, &child)| self.seat(node, lane, child));
        }
        self.summary(other)
    }

    fn new_node(&mut self) -> usize {
        let node = self.spare_nodes.pop().map_or(self.nodes.len(), |node| node as usize);
        set_or_push(&mut self.nodes, node, Node::EMPTY);
        set_or_push(&mut self.node_seats, node, NOWHERE);
        node
    }

    /// A node as its parent holds it.
    fn summary(&self, node: usize) -> Child {
        Child::new(bounds_of(&self.nodes[node]), Link::to_node(STATIC, node))
    }

    fn seat(&mut self, node: usize, lane: usize, child: Child) {
        let parent = &mut self.nodes[node];
        for axis in 0..3 {
            (parent.middle[axis][lane], parent.half[axis][lane]) =
                (child.middle[axis], child.half[axis]);
        }
        (parent.item[lane], parent.owner[lane]) = (child.link.item, child.link.owner);
        let (seats, index) = match child.node() {
            Some(below) => (&mut self.node_seats, below),
            None => (&mut self.seats, child.link.owner as usize),
        };
        if index >= seats.len() {
            seats.resize(index + 1, NOWHERE);
        }
        seats[index] = (node * BLOCK + lane) as u32;
    }

    /// Brings the boxes above a changed node up to date, as far as they change.
    fn refit_above(&mut self, mut node: usize) {
        while node != self.root {
            let (seat, new) = (self.node_seats[node] as usize, self.summary(node));
            node = seat / BLOCK;
            let old = Child::of(&self.nodes[node], seat % BLOCK);
            if (old.middle, old.half) == (new.middle, new.half) {
                return;
            }
            self.seat(node, seat % BLOCK, new);
        }
        self.bounds = bounds_of(&self.nodes[node]);
    }
}
