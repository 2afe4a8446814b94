//! The tree of the obstacles that move or are new, which is refitted until it is worn out.

use crate::column::{bytes, set_or_push};
use crate::lanes::BLOCK;
use crate::tree::{Bounds, Builder, Item, Link, Node};

/// Refitting stops, and the tree is rebuilt, once its boxes have grown by this factor.
const WORN_OUT: f32 = 1.5;

/// Marks a lane that holds a node, or nothing, rather than a member.
const NO_MEMBER: u32 = u32::MAX;

const NOTHING: (Bounds, Link) = (Bounds::EMPTY, Link { item: 0, owner: 0 });

#[derive(Debug)]
pub(super) struct LooseTree {
    owner: u32,
    /// A member keeps its place until [`retain`](Self::retain). A vacant one is [`NOTHING`].
    members: Vec<(Bounds, Link)>,
    vacant: Vec<u32>,
    nodes: Vec<Node>,
    /// For each node, the member in each lane.
    lanes: Vec<[u32; BLOCK]>,
    /// For each member, its node × 16 + its lane.
    seats: Vec<u32>,
    node_bounds: Vec<Bounds>,
    builder: Builder,
    area_when_built: f32,
    need: Need,
    top: (Bounds, Link),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Nothing,
    Refit,
    Rebuild,
}

impl LooseTree {
    pub(super) fn new(owner: u32) -> Self {
        Self {
            owner,
            members: Vec::new(),
            vacant: Vec::new(),
            nodes: Vec::new(),
            lanes: Vec::new(),
            seats: Vec::new(),
            node_bounds: Vec::new(),
            builder: Builder::default(),
            area_when_built: 0.0,
            need: Need::Nothing,
            top: NOTHING,
        }
    }

    fn len(&self) -> usize {
        self.members.len() - self.vacant.len()
    }

    /// Keeps the members that `keep` accepts, and closes the gaps. It is given each place, vacant
    /// ones too, then where that member would go, and the member.
    pub(super) fn retain(&mut self, mut keep: impl FnMut(usize, usize, (Bounds, Link)) -> bool) {
        let (mut old, mut new) = (0, 0);
        self.members.retain(|&member| {
            let kept = keep(old, new, member);
            (old, new) = (old + 1, new + usize::from(kept));
            kept
        });
        self.vacant.clear();
        self.seats.clear();
        self.need = Need::Rebuild;
    }

    #[inline(always)]
    pub(super) fn node(&self, index: usize) -> &Node {
        &self.nodes[index]
    }

    /// What a search must start from to reach every member: the top, or the members themselves
    /// while the tree is out of date.
    pub(super) fn starts(&self) -> &[(Bounds, Link)] {
        if self.need == Need::Nothing { std::slice::from_ref(&self.top) } else { &self.members }
    }

    pub(super) fn add(&mut self, bounds: Bounds, link: Link) -> usize {
        let place = self.vacant.pop().map_or(self.members.len(), |place| place as usize);
        set_or_push(&mut self.members, place, NOTHING);
        self.replace(place, bounds, link);
        place
    }

    #[inline]
    pub(super) fn replace(&mut self, place: usize, bounds: Bounds, link: Link) {
        self.members[place] = (bounds, link);
        let need = if self.seat(place).is_some() { Need::Refit } else { Need::Rebuild };
        self.need = self.need.max(need);
    }

    /// Empties the member's lane. The boxes above it stay as they are, which is only slack.
    pub(super) fn remove(&mut self, place: usize) {
        self.members[place] = NOTHING;
        self.vacant.push(place as u32);
        match self.seat(place) {
            Some(seat) if self.len() > 0 => {
                self.nodes[seat / BLOCK].set(seat % BLOCK, NOTHING.0, NOTHING.1);
            }
            _ => self.need = Need::Rebuild,
        }
    }

    pub(super) fn prepare(&mut self) -> (Bounds, Link) {
        match std::mem::replace(&mut self.need, Need::Nothing) {
            Need::Nothing => {}
            Need::Refit if self.refit() <= WORN_OUT * self.area_when_built => {}
            _ => self.rebuild(),
        }
        self.top
    }

    pub(super) fn give_back_room(&mut self) {
        self.members.shrink_to(2 * self.members.len());
    }

    pub(super) fn bytes(&self) -> usize {
        let tree = bytes(&self.nodes) + bytes(&self.lanes) + bytes(&self.node_bounds);
        tree + bytes(&self.members) + bytes(&self.seats) + self.builder.bytes()
    }

    fn seat(&self, place: usize) -> Option<usize> {
        self.seats.get(place).filter(|&&seat| seat != NO_MEMBER).map(|&seat| seat as usize)
    }

    fn rebuild(&mut self) {
        if self.len() == 0 {
            self.members.clear();
            self.vacant.clear();
        }
        let members = self.members.iter().zip(0..).filter(|((bounds, _), _)| !bounds.is_empty());
        self.builder.items.clear();
        self.builder.items.extend(members.map(|(&(bounds, _), index)| Item {
            bounds,
            index,
            size: 1,
        }));
        self.seats.clear();
        self.seats.resize(self.members.len(), NO_MEMBER);
        self.nodes.clear();
        self.lanes.clear();
        if self.builder.items.len() <= 1 {
            self.top = self
                .builder
                .items
                .first()
                .map_or(NOTHING, |only| self.members[only.index as usize]);
            return;
        }

        // Leaves name members for now, under an owner that no node has. Refitting fills them in.
        let mut name_member = |items: &[Item]| Link::to_leaf(self.owner, items[0].index as usize);
        self.top = self.builder.build(1, self.owner, &mut self.nodes, &mut name_member);
        // The next build may need a few more nodes, and must not allocate in a steady frame.
        if self.nodes.capacity() < self.nodes.len() * 5 / 4 + 4
            || self.lanes.capacity() < self.nodes.capacity()
        {
            self.nodes.reserve(self.nodes.len() + 8);
            self.lanes.reserve(self.nodes.capacity());
            self.node_bounds.reserve(self.nodes.capacity());
        }
        for (index, node) in self.nodes.iter().enumerate() {
            self.lanes.push(std::array::from_fn(|lane| {
                let link = node.link(lane);
                if link.is_node() || link.owner != self.owner {
                    return NO_MEMBER;
                }
                self.seats[link.index()] = (index * BLOCK + lane) as u32;
                link.item
            }));
        }
        self.area_when_built = self.refit();
    }

    /// Recomputes every box from the members up, and gives the nodes' total area.
    fn refit(&mut self) -> f32 {
        self.node_bounds.resize(self.nodes.len(), Bounds::EMPTY);
        for (index, node) in self.nodes.iter_mut().enumerate().rev() {
            let mut all = Bounds::EMPTY;
            for (lane, &member) in self.lanes[index].iter().enumerate() {
                let (bounds, link) = match (member, node.link(lane)) {
                    (NO_MEMBER, link) if link.is_node() => (self.node_bounds[link.index()], link),
                    (NO_MEMBER, _) => break,
                    _ => self.members[member as usize],
                };
                node.set(lane, bounds, link);
                all = all.union(bounds);
            }
            self.node_bounds[index] = all;
        }
        self.top.0 = self.node_bounds[0];
        // Square roots keep one far outlier from hiding what happens to the rest.
        self.node_bounds.iter().map(|bounds| bounds.area().sqrt().sqrt()).sum::<f32>().powi(4)
    }
}
