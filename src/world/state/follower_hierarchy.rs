//! The trees of leaders and followers.

use crate::map::BodyId;
use smallvec::SmallVec;
use std::collections::BTreeSet;

/// Both lists are by body, as far as the last that has had an entry.
#[derive(Clone, Default)]
pub struct FollowerHierarchy {
    leaders: Vec<Option<BodyId>>,
    followers: Vec<BTreeSet<BodyId>>,
}

impl FollowerHierarchy {
    pub fn is_empty(&self) -> bool {
        self.leaders.is_empty()
    }

    pub fn get_leader(&self, id: BodyId) -> Option<BodyId> {
        *self.leaders.get(id.index())?
    }

    /// Its leader, that one's leader, and so on.
    pub fn iter_ancestors(&self, id: BodyId) -> impl Iterator<Item = BodyId> {
        std::iter::successors(self.get_leader(id), |&id| self.get_leader(id))
    }

    /// The body whose moves take this one along: itself, if it follows none.
    pub fn get_root(&self, id: BodyId) -> BodyId {
        self.iter_ancestors(id).last().unwrap_or(id)
    }

    /// Directly, or through other followers.
    pub fn is_following(&self, follower: BodyId, leader: BodyId) -> bool {
        self.iter_ancestors(follower).any(|id| id == leader)
    }

    pub fn has_followers(&self, id: BodyId) -> bool {
        self.followers.get(id.index()).is_some_and(|followers| !followers.is_empty())
    }

    /// The body, then those that follow it, each straight after its own leader.
    pub fn collect_subtree(&self, id: BodyId) -> SmallVec<BodyId, 4> {
        let (mut subtree, mut stack) = (SmallVec::new(), SmallVec::<BodyId, 4>::from([id]));
        while let Some(id) = stack.pop() {
            subtree.push(id);
            stack.extend(self.followers.get(id.index()).into_iter().flatten().rev().copied());
        }
        subtree
    }

    pub(super) fn set_leader(&mut self, id: BodyId, leader: Option<BodyId>) {
        self.leaders.resize(self.leaders.len().max(id.index() + 1), None);
        if let Some(previous) = std::mem::replace(&mut self.leaders[id.index()], leader) {
            self.followers[previous.index()].remove(&id);
        }
        if let Some(leader) = leader {
            self.followers.resize(self.followers.len().max(leader.index() + 1), BTreeSet::new());
            self.followers[leader.index()].insert(id);
        }
    }
}
