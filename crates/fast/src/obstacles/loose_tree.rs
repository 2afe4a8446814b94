//! The tree of the obstacles that move or are new, which is refitted until it is worn out.
//!
//! It is rebuilt often, so by median splits, which take a tenth of the time of the static tree's.

use glam::Vec3;
use tickproof_spec::Layers;

use crate::column::{bytes, set_or_push};
use crate::lanes::BLOCK;
use crate::tree::{Bounds, Link, Node};

/// Refitting stops, and the tree is rebuilt, once its boxes have grown by this factor.
const WORN_OUT: f32 = 1.3;

/// Marks a lane that holds a node, or nothing, rather than a member.
const NO_MEMBER: u32 = u32::MAX;

const NOTHING: Member =
    Member { bounds: Bounds::EMPTY, link: Link { item: 0, owner: 0 }, post: Layers::NONE };

#[derive(Clone, Copy, Debug)]
pub(super) struct Member {
    pub(super) bounds: Bounds,
    pub(super) link: Link,
    /// Its layers if it is a *post*: a sphere or an upright capsule that lets only the rays of the
    /// entity in its link through.
    pub(super) post: Layers,
}

#[derive(Debug)]
pub(super) struct LooseTree {
    owner: u32,
    /// A member keeps its place until [`retain`](Self::retain). A vacant one is [`NOTHING`].
    members: Vec<Member>,
    vacant: Vec<u32>,
    nodes: Vec<Node>,
    /// For each node, the member in each lane.
    lanes: Vec<[u32; BLOCK]>,
    /// For each node, the [`post`](Member::post) of the member in each lane.
    posts: Vec<[u32; BLOCK]>,
    /// For each member, its node × 16 + its lane.
    seats: Vec<u32>,
    node_bounds: Vec<Bounds>,
    /// Room to order the members' centres and places in.
    centres: Vec<(Vec3, u32)>,
    area_when_built: f32,
    need: Need,
    top: Member,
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
            posts: Vec::new(),
            seats: Vec::new(),
            node_bounds: Vec::new(),
            centres: Vec::new(),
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
    pub(super) fn retain(&mut self, mut keep: impl FnMut(u32, u32, Member) -> bool) {
        let (mut old, mut new) = (0, 0);
        self.members.retain(|&member| {
            let kept = keep(old, new, member);
            (old, new) = (old + 1, new + u32::from(kept));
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

    /// The [`post`](Member::post) in each lane of a node, or of the copy of the first that is its root.
    #[inline(always)]
    pub(super) fn posts(&self, node: Link) -> &[u32; BLOCK] {
        let index = if node.owner == self.owner { node.index() } else { 0 };
        self.posts.get(index).unwrap_or(&[0; _])
    }

    /// What a search must start from to reach every member: the top, or the members themselves
    /// while the tree is out of date.
    pub(super) fn starts(&self) -> &[Member] {
        if self.need == Need::Nothing { std::slice::from_ref(&self.top) } else { &self.members }
    }

    pub(super) fn add(&mut self, member: Member) -> u32 {
        let place = self.vacant.pop().unwrap_or(self.members.len() as u32);
        set_or_push(&mut self.members, place as usize, NOTHING);
        self.replace(place, member);
        place
    }

    #[inline(always)]
    pub(super) fn replace(&mut self, place: u32, member: Member) {
        self.members[place as usize] = member;
        let need = if self.seat(place).is_some() { Need::Refit } else { Need::Rebuild };
        self.need = self.need.max(need);
    }

    /// Empties the member's lane. The boxes above it stay as they are, which is only slack.
    pub(super) fn remove(&mut self, place: u32) {
        self.members[place as usize] = NOTHING;
        self.vacant.push(place);
        match self.seat(place) {
            Some(seat) if self.len() > 0 => {
                self.nodes[seat / BLOCK].set(seat % BLOCK, NOTHING.bounds, NOTHING.link);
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
        (self.top.bounds, self.top.link)
    }

    pub(super) fn give_back_room(&mut self) {
        self.members.shrink_to(2 * self.members.len());
    }

    pub(super) fn bytes(&self) -> usize {
        let tree =
            bytes(&self.nodes) + bytes(&self.lanes) + bytes(&self.posts) + bytes(&self.node_bounds);
        tree + bytes(&self.members) + bytes(&self.seats) + bytes(&self.centres)
    }

    fn seat(&self, place: u32) -> Option<usize> {
        self.seats.get(place as usize).filter(|&&seat| seat != NO_MEMBER).map(|&seat| seat as usize)
    }

    fn rebuild(&mut self) {
        if self.len() == 0 {
            self.members.clear();
            self.vacant.clear();
        }
        let members = self.members.iter().zip(0..).filter(|(it, _)| !it.bounds.is_empty());
        let mut centres = std::mem::take(&mut self.centres);
        centres.clear();
        centres.extend(
            members.map(|(Member { bounds, .. }, place)| ((bounds.min + bounds.max).into(), place)),
        );
        self.seats.clear();
        self.seats.resize(self.members.len(), NO_MEMBER);
        self.nodes.clear();
        self.lanes.clear();
        self.posts.clear();
        if centres.len() <= 1 {
            self.top = centres.first().map_or(NOTHING, |&(_, only)| self.members[only as usize]);
        } else {
            order(&mut centres);
            self.top = Member { link: self.add_node(&centres), ..NOTHING };
            self.area_when_built = self.refit();
        }
        self.centres = centres;
    }

    /// Adds a node over some members in [`order`], and those below it. Refitting fills in the boxes.
    fn add_node(&mut self, members: &[(Vec3, u32)]) -> Link {
        let index = self.nodes.len();
        self.nodes.push(Node::EMPTY);
        self.lanes.push([NO_MEMBER; BLOCK]);
        for (lane, some) in members.chunks(unit(members.len())).enumerate() {
            if let &[(_, place)] = some {
                self.lanes[index][lane] = place;
                self.seats[place as usize] = (index * BLOCK + lane) as u32;
            } else {
                let child = self.add_node(some);
                self.nodes[index].set(lane, Bounds::EMPTY, child);
            }
        }
        Link::to_node(self.owner, index)
    }

    /// Recomputes every box from the members up, and gives the nodes' total area.
    fn refit(&mut self) -> f32 {
        self.node_bounds.resize(self.nodes.len(), Bounds::EMPTY);
        self.posts.resize(self.nodes.len(), [0; _]);
        for (index, node) in self.nodes.iter_mut().enumerate().rev() {
            let (mut all, posts) = (Bounds::EMPTY, &mut self.posts[index]);
            for (lane, &member) in self.lanes[index].iter().enumerate() {
                let Member { bounds, link, post } = match (member, node.link(lane)) {
                    (NO_MEMBER, link) if link.is_node() => {
                        Member { bounds: self.node_bounds[link.index()], link, ..NOTHING }
                    }
                    (NO_MEMBER, _) => break,
                    _ => self.members[member as usize],
                };
                node.set(lane, bounds, link);
                (all, posts[lane]) = (all.union(bounds), post.bits());
            }
            self.node_bounds[index] = all;
        }
        self.top.bounds = self.node_bounds[0];
        // Square roots keep one far outlier from hiding what happens to the rest.
        self.node_bounds.iter().map(|bounds| bounds.area().sqrt().sqrt()).sum::<f32>().powi(4)
    }
}

/// How many of so many members go under each lane of a node: a power of sixteen.
fn unit(members: usize) -> usize {
    BLOCK.pow((members - 1).ilog(BLOCK))
}

/// Halves along the longest axis, always at a whole number of [`unit`]s. So every aligned run of
/// 16, 256, 4096, … members is compact.
fn order(members: &mut [(Vec3, u32)]) {
    if members.len() <= BLOCK {
        return;
    }
    let unit = unit(members.len());
    let middle = members.len().div_ceil(unit) / 2 * unit;
    // A sample is enough to choose the axis, and mostly misses a stray.
    let sample = members.iter().step_by(members.len().div_ceil(32));
    let axis = Bounds::of(sample.map(|&(centre, _)| centre)).size().max_position();
    let by = |axis: usize| move |a: &(Vec3, u32), b: &(Vec3, u32)| a.0[axis].total_cmp(&b.0[axis]);
    match axis {
        0 => members.select_nth_unstable_by(middle, by(0)),
        1 => members.select_nth_unstable_by(middle, by(1)),
        _ => members.select_nth_unstable_by(middle, by(2)),
    };
    let (low, high) = members.split_at_mut(middle);
    order(low);
    order(high);
}
