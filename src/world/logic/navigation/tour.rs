//! `walk each`: one walk for each selected body.

use super::planning::{RoutePlanner, create_goal, create_profile, list_avoided};
use crate::map::BodyId;
use crate::parser::syntax::{NavigateCommand, PositionExpression};
use crate::world::logic::context::LogicContext;
use crate::world::route::plan_tour;
use crate::world::state::{Bindings, TourState, WalkState};

/// `None` unless `command` is a `walk each`.
pub fn create_tour(
    context: &LogicContext,
    id: BodyId,
    command: &NavigateCommand,
    bindings: Bindings,
) -> Option<TourState> {
    let (true, PositionExpression::Named(selector)) = (command.is_tour, command.destination) else { return None };
    let targets = context.get_resolver(bindings).select_present(selector).filter(|&other| other != id).collect();
    Some(TourState { targets, is_ordered: false })
}

/// The body to walk to in this frame; `None` if none is left.
pub fn select_tour_target(
    context: &LogicContext,
    planner: &mut RoutePlanner,
    id: BodyId,
    command: &NavigateCommand,
    walk: &mut WalkState,
) -> Option<BodyId> {
    let (view, tour) = (context.get_view(), walk.tour.as_mut()?);
    if !std::mem::replace(&mut tour.is_ordered, true) {
        let to_goal = |body| create_goal(view, id, command, (view.bodies.get_position(body), Some(body)));
        let goals: Vec<_> = tour.targets.iter().copied().map(to_goal).collect();
        let avoided = list_avoided(context, id, command, to_goal(id));
        let avoided = avoided.iter().copied().filter(|body| tour.targets.binary_search(&body.id).is_err()).collect();
        let profile = create_profile(context.state, id, &planner.list_obstacles(context, id, true), &avoided);
        tour.targets = plan_tour(view, planner.graphs, id, &goals, &profile)
            .into_iter()
            .rev()
            .map(|index| tour.targets[index])
            .collect();
    }
    loop {
        let target = *walk.tour.as_ref()?.targets.last()?;
        if view.bodies.get(target).is_present() || walk.is_jumping() {
            return Some(target);
        }
        walk.advance_tour();
    }
}

impl WalkState {
    /// Ends the walk to the tour's current body. Returns whether there is another.
    pub(super) fn advance_tour(&mut self) -> bool {
        let Some(mut tour) = self.tour.take() else { return false };
        tour.targets.pop();
        let has_target = !tour.targets.is_empty();
        *self = Self { tour: Some(tour), priority: self.priority, ..Self::default() };
        has_target
    }
}
