//! Builds a tree.
//!
//! ```text
//! split the items in two, again and again, which gives a tree of forks
//! on the way back up, find each fork's least cost in 1, 2, … 16 lanes of a node
//! from the top, share each node's lanes out as was cheapest
//! ```
//!
//! The cost is the exposure of the boxes that a ray must look into. Simply filling each node from the
//! top would leave the lowest nodes, which are by far the most, with two or three children each.

use super::split::{bounds_of, halve, leaves_cost, places, split};
use super::{Bounds, Link, Node};
use crate::column::bytes;
use crate::lanes::BLOCK;

/// Forks below this are simply halved, so that no arrangement of items can overflow the stack.
const DEEPEST: usize = 64;

/// One thing to be placed in a tree.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Item {
    pub(crate) bounds: Bounds,
    pub(crate) index: u32,
    /// How many of a leaf's places it takes.
    pub(crate) size: u32,
}

/// Some items, which may be split in two. The fork of the first part comes next.
#[derive(Clone, Copy, Debug)]
struct Fork {
    bounds: Bounds,
    items: [u32; 2],
    second: u32,
    /// Whether it is a leaf when it has one lane, or else a node.
    is_leaf: bool,
    /// For each number of lanes less one, how many go to the first part, or 0 if it stays whole.
    shares: [u8; BLOCK],
    /// The same for the lanes of a node of its own.
    own_share: u8,
}

/// Room to build in.
#[derive(Debug, Default)]
pub(crate) struct Builder {
    pub(crate) items: Vec<Item>,
    forks: Vec<Fork>,
}

impl Builder {
    /// Appends a tree over the items to `nodes`, parents before children, and gives its root.
    /// `leaf` turns items that take up to `leaf_size` places into a link.
    pub(crate) fn build(
        &mut self,
        leaf_size: usize,
        owner: u32,
        nodes: &mut Vec<Node>,
        leaf: &mut impl FnMut(&[Item]) -> Link,
    ) -> (Bounds, Link) {
        let bounds = bounds_of(&self.items);
        self.forks.clear();
        self.forks.reserve(2 * places(&self.items) / leaf_size);
        self.add_fork([0, self.items.len()], bounds, leaf_size, 0);
        (bounds, self.link_to(0, owner, nodes, leaf))
    }

    pub(crate) fn bytes(&self) -> usize {
        bytes(&self.items) + bytes(&self.forks)
    }

    /// Gives its least cost in each number of lanes, and how many lanes it has any use for.
    fn add_fork(
        &mut self,
        [start, end]: [usize; 2],
        bounds: Bounds,
        leaf_size: usize,
        depth: usize,
    ) -> ([f32; BLOCK], usize) {
        let (number, items) = (self.forks.len(), &mut self.items[start..end]);
        let mut fork = Fork {
            bounds,
            items: [start as u32, end as u32],
            second: 0,
            is_leaf: true,
            shares: [0; _],
            own_share: 0,
        };
        self.forks.push(fork);
        let places = places(items);
        let (fits_leaf, as_leaf) = (places <= leaf_size, leaves_cost((bounds, places), leaf_size));
        let mut costs = [if fits_leaf { as_leaf } else { f32::INFINITY }; BLOCK];
        let parts = match depth < DEEPEST {
            true => split(items, fits_leaf.then_some(bounds), leaf_size),
            false => (!fits_leaf).then(|| halve(items)),
        };
        let Some((len, sides)) = parts else { return (costs, 1) };
        let (first, first_uses) =
            self.add_fork([start, start + len], sides[0], leaf_size, depth + 1);
        fork.second = self.forks.len() as u32;
        let (second, second_uses) =
            self.add_fork([start + len, end], sides[1], leaf_size, depth + 1);

        let cheapest = |lanes: usize| {
            let shares =
                lanes.saturating_sub(second_uses).clamp(1, first_uses)..=first_uses.min(lanes - 1);
            let costs =
                shares.map(|share| (first[share - 1] + second[lanes - share - 1], share as u8));
            costs
                .reduce(|a, b| if b.0 < a.0 { b } else { a })
                .expect("there is a way to share them")
        };
        let uses = BLOCK.min(first_uses + second_uses);
        let (inside, own_share) = cheapest(uses);
        (fork.is_leaf, fork.own_share) = (costs[0] <= bounds.exposure() + inside, own_share);
        costs[0] = costs[0].min(bounds.exposure() + inside);
        for lanes in 2..=uses {
            let (cost, share) = cheapest(lanes);
            (costs[lanes - 1], fork.shares[lanes - 1]) =
                if cost <= costs[0] { (cost, share) } else { (costs[0], 0) };
        }
        for spare in uses..BLOCK {
            (costs[spare], fork.shares[spare]) = (costs[uses - 1], fork.shares[uses - 1]);
        }
        self.forks[number] = fork;
        (costs, uses)
    }

    /// Makes a leaf or a node of a fork.
    fn link_to(
        &self,
        number: usize,
        owner: u32,
        nodes: &mut Vec<Node>,
        leaf: &mut impl FnMut(&[Item]) -> Link,
    ) -> Link {
        let Fork { items: [start, end], is_leaf, own_share, .. } = self.forks[number];
        if is_leaf {
            return leaf(&self.items[start as usize..end as usize]);
        }
        let (index, mut children, mut count) = (nodes.len(), [0; BLOCK], 0);
        nodes.push(Node::EMPTY);
        self.share_out(number, own_share.into(), BLOCK, &mut |child| {
            (children[count], count) = (child, count + 1);
        });
        for (lane, &child) in children[..count].iter().enumerate() {
            let link = self.link_to(child, owner, nodes, leaf);
            nodes[index].set(lane, self.forks[child].bounds, link);
        }
        Link::to_node(owner, index)
    }

    /// Visits the forks that fill some lanes, of which a fork's first part has this share. Each is
    /// beside the one before.
    fn share_out(&self, number: usize, share: usize, lanes: usize, visit: &mut impl FnMut(usize)) {
        for (part, lanes) in
            [(number + 1, share), (self.forks[number].second as usize, lanes - share)]
        {
            match self.forks[part].shares[lanes - 1] {
                0 => visit(part),
                share => self.share_out(part, share.into(), lanes, visit),
            }
        }
    }
}
