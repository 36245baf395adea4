//! The most recently used visibility graphs, by profile.

use super::navigation_profile::NavigationProfile;
use super::visibility_graph::VisibilityGraph;
use crate::map::BodyId;
use crate::world::broad_phase::SpaceView;

const MAX_GRAPH_COUNT: usize = 16;

/// The most recently used is last.
#[derive(Default)]
pub struct VisibilityGraphCache(Vec<VisibilityGraph>);

impl VisibilityGraphCache {
    pub(super) fn get_or_build(
        &mut self,
        view: SpaceView,
        id: BodyId,
        profile: NavigationProfile,
    ) -> &mut VisibilityGraph {
        if view.space.is_exhaustive {
            self.0.clear();
        }
        let is_similar = |graph: &VisibilityGraph| graph.context.profile.differs_only_in_layout(&profile);
        let Some(index) = self.0.iter().rposition(is_similar) else {
            self.0.drain(..self.0.len().saturating_sub(MAX_GRAPH_COUNT - 1));
            return self.0.push_mut(VisibilityGraph::new(view, id, profile, None));
        };
        self.0[index..].rotate_left(1);
        let graph = self.0.last_mut().expect("`index` is that of a graph");
        graph.set_profile(view, id, profile);
        graph
    }
}
