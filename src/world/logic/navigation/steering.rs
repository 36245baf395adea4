//! Steers each body towards its destination, and notices when it has arrived or is stuck.

use super::crowd::review_walkers;
use super::link_chain::select_next_goal;
use super::planning::{RoutePlanner, create_goal, find_body_to_touch};
use super::replanning::Walker;
use super::route_following::SteeringCommand;
use super::tour::{create_tour, select_tour_target};
use crate::geometry::TOLERANCE;
use crate::map::{BodyId, Map};
use crate::parser::EventKind;
use crate::parser::syntax::{NavigateCommand, Operation, PositionExpression, StepIndex};
use crate::world::contact::TRACE_ROUNDING;
use crate::world::logic::actions::jump_body;
use crate::world::logic::context::LogicContext;

use crate::world::route::{VisibilityGraphCache, find_goal_floor};
use crate::world::state::{Bindings, BodySet, Goal, ProgressWindow, SteeringState, SteeringTarget, Wait, WalkState};
use glam::{DVec2, DVec3, Vec3Swizzles};

/// A `goto` is stuck if it gains less than this fraction of its attempted distance.
const MIN_GAIN_FRACTION: f64 = 0.1;

fn get_command(map: &Map, step_index: StepIndex) -> &NavigateCommand {
    let Operation::Navigate(command) = &map.steps[step_index as usize].operation else {
        unreachable!("the step is a `goto` or a `walk`")
    };
    command
}

/// Steering is on the ground plane unless the body flies.
#[inline(always)]
fn flatten_vector(bodies: &BodySet, id: BodyId, vector: DVec3) -> DVec3 {
    if vector.y == 0.0 || bodies.is_flying(id) { vector } else { vector.with_y(0.0) }
}

#[inline(always)]
fn is_within(bodies: &BodySet, id: BodyId, destination: DVec3, distance: f64) -> bool {
    let distance = distance + if bodies.is_traced(id) { TRACE_ROUNDING } else { TOLERANCE };
    flatten_vector(bodies, id, destination - bodies.get_position(id)).length_squared() <= distance * distance
}

/// Whether a walker is within `goal.within` of the goal's position, and on its floor.
#[inline(always)]
fn is_at_goal_position(context: &LogicContext, id: BodyId, goal: Goal) -> bool {
    let bodies = &context.state.bodies;
    is_within(bodies, id, goal.position, goal.within)
        && find_goal_floor(context.get_view(), id, goal).contains(&bodies.get(id).y)
}

/// Begins the `goto` or `walk` at `step_index`. False if the body has nowhere to go.
pub fn start_navigation(context: &mut LogicContext, step_index: StepIndex, bindings: Bindings) -> bool {
    let (command, view) = (get_command(context.get_map(), step_index), context.get_view());
    let (Some(id), Some(destination)) =
        (bindings.self_body, context.get_resolver(bindings).resolve_position(command.destination))
    else {
        return false;
    };
    let (bodies, body) = (view.bodies, find_body_to_touch(view, id, destination.1).filter(|_| command.uses_route));
    let is_near = match command.uses_route {
        // With no `within=`, a `walk` to a body must touch it.
        true => {
            (command.arrival_distance > 0.0 || body.is_none())
                && is_at_goal_position(context, id, create_goal(view, id, command, destination))
        }
        false => is_within(bodies, id, destination.0, command.arrival_distance),
    };
    let is_inside =
        body.is_some_and(|body| !bodies.get(body).is_solid && context.state.contacts.are_in_contact(id, body));
    let tour = create_tour(context, id, command, bindings);
    let is_needed =
        tour.as_ref().map_or(!bodies.can_move(id) || !(is_inside || is_near), |tour| !tour.targets.is_empty());
    if is_needed {
        let priority = (bodies.frame, Some(id).filter(|&id| Some(id) != bodies.map.player));
        let walk = command.uses_route.then(|| Box::new(WalkState { tour, priority, ..WalkState::default() }));
        context
            .state
            .steering
            .insert(id, SteeringState { step_index, destination, target: None, window: None, walk, is_stuck: false });
    }
    is_needed
}

/// Sets the step of each body that is on a `goto` or `walk`, once scripts and rules have run.
pub fn steer_bodies(context: &mut LogicContext, graphs: &mut VisibilityGraphCache) {
    let (mut all_steering, mut planner) = (std::mem::take(&mut context.state.steering), RoutePlanner::new(graphs));
    if context.get_frame().0.is_multiple_of(context.state.get_review_interval().into()) {
        review_walkers(context, &mut planner, &mut all_steering);
    }
    for (&id, steering) in &mut all_steering {
        if context.state.bodies.can_move(id) {
            steer_body(context, &mut planner, id, steering);
        } else {
            (steering.target, steering.window) = (None, None);
        }
    }
    context.state.steering = all_steering;
}

#[inline(always)]
fn steer_body(context: &mut LogicContext, planner: &mut RoutePlanner, id: BodyId, steering: &mut SteeringState) {
    let (map, command) = (context.get_map(), get_command(context.get_map(), steering.step_index));
    if let Some(walk) = steering.walk.as_mut().filter(|walk| walk.tour.is_some()) {
        let body = select_tour_target(context, planner, id, command, walk).unwrap_or(id);
        steering.destination = (context.state.bodies.get_position(body), Some(body));
    } else if let PositionExpression::Named(_) = command.destination {
        steering.destination = context
            .get_resolver(Bindings::for_script(id))
            .resolve_position(command.destination)
            .unwrap_or(steering.destination);
    }
    let bodies = &mut context.state.bodies;
    let distance_per_frame = command.speed.unwrap_or_else(|| bodies.get_attributes(id).speed) / f64::from(bodies.fps);
    let (position, destination) =
        (flatten_vector(bodies, id, bodies.get_position(id)), flatten_vector(bodies, id, steering.destination.0));
    if bodies.get_mover(id).replay.is_some() {
        // The recording moves it, so the step only waits for the arrival or the recorded `stuck`.
        steering.is_stuck = bodies.get_recorded_events(id).iter().any(|event| event.kind == EventKind::Stuck);
        steering.target = Some(SteeringTarget {
            position: destination,
            step: DVec3::ZERO,
            distance_per_frame,
            expected_position: position,
        });
        return;
    }
    let Some(walk) = &mut steering.walk else {
        let window = steering.window.get_or_insert_with(|| ProgressWindow {
            start: position,
            direction: (destination - position).normalize_or_zero(),
            frame_count: 0,
            attempted_distance: 0.0,
        });
        (window.frame_count, window.attempted_distance) =
            (window.frame_count + 1, window.attempted_distance + distance_per_frame);
        let is_new_window = window.frame_count == 1;
        bodies.set_step(
            id,
            aim_at(&mut steering.target, position, destination, command.arrival_distance, distance_per_frame),
        );
        if is_new_window && steering.destination.1.is_none() {
            bodies.predict_step_duration(
                id,
                ((position.distance(destination) - command.arrival_distance) / distance_per_frame) as u64 + 2,
            );
        }
        return;
    };
    let goal = create_goal(context.get_view(), id, command, steering.destination);
    let goal = select_next_goal(context, planner.graphs, id, command, goal, walk.follower.as_ref());
    let decision =
        Walker { id, command, span: map.steps[steering.step_index as usize].span, goal, distance_per_frame, walk }
            .steer(context, planner);
    steering.is_stuck = matches!(decision, SteeringCommand::GiveUp);
    if let SteeringCommand::Jump(_) = decision {
        jump_body(context, id, context.state.bodies.get_attributes(id).jump_height);
    }
    let bodies = &mut context.state.bodies;
    let segments = match decision {
        SteeringCommand::Approach(waypoint) => {
            return bodies.set_step(
                id,
                aim_at(&mut steering.target, position, flatten_vector(bodies, id, waypoint), 0.0, distance_per_frame),
            );
        }
        SteeringCommand::Follow(segments) => segments,
        SteeringCommand::Jump(displacement) => vec![displacement],
        SteeringCommand::Wait | SteeringCommand::GiveUp => Vec::new(),
    };
    let sum = segments.iter().sum::<DVec2>();
    let step = DVec3::new(sum.x, 0.0, sum.y);
    steering.target =
        Some(SteeringTarget { position: DVec3::NAN, step, distance_per_frame, expected_position: position + step });
    bodies.set_bent_step(id, segments);
}

/// One frame's step from `from` towards `position`, or less if that ends `within` a distance of it.
#[inline(always)]
fn aim_at(
    target: &mut Option<SteeringTarget>,
    from: DVec3,
    position: DVec3,
    within: f64,
    distance_per_frame: f64,
) -> DVec3 {
    let (offset, last_step_range) = (position - from, distance_per_frame + within + TOLERANCE);
    let step = match *target {
        _ if offset.length_squared() <= within * within => DVec3::ZERO,
        _ if offset.length_squared() <= last_step_range * last_step_range => offset * (1.0 - within / offset.length()),
        Some(target)
            if (target.expected_position, target.distance_per_frame, target.position)
                == (from, distance_per_frame, position) =>
        {
            target.step
        }
        _ => offset / offset.length() * distance_per_frame,
    };
    *target = Some(SteeringTarget { position, step, distance_per_frame, expected_position: from + step });
    step
}

/// After the frame's moves: ends each `goto` and `walk` that has arrived or is stuck.
pub fn review_navigation(context: &mut LogicContext) {
    let (mut all_steering, mut ended) = (std::mem::take(&mut context.state.steering), Vec::new());
    let bodies = &context.state.bodies;
    for (&id, steering) in &mut all_steering {
        let Some(target) = steering.target else { continue };
        if let Some(walk) = &mut steering.walk {
            record_walk_progress(bodies, id, walk, target);
        }
        let mut is_at_goal = has_arrived(context, id, steering);
        // A jump is completed, since its middle may be over a gap or an avoided body.
        if let Some(walk) = &mut steering.walk {
            // A joint plan may lead it through its goal, and out again to make way.
            walk.has_reached_goal |= is_at_goal && walk.has_finished_schedule();
            is_at_goal = walk.has_reached_goal && !walk.is_jumping();
        }
        if is_at_goal {
            ended.push((id, false));
            continue;
        }
        if let Some(window) = steering.window.take_if(|window| window.frame_count >= bodies.fps) {
            let gain = (flatten_vector(bodies, id, bodies.get_position(id)) - window.start).dot(window.direction);
            steering.is_stuck = gain < MIN_GAIN_FRACTION * window.attempted_distance && !bodies.get(id).is_platform;
        }
        ended.extend(steering.is_stuck.then_some((id, true)));
    }
    ended.sort_unstable_by_key(|&(id, _)| bodies.get_turn_order(id));
    for (id, is_stuck) in ended {
        if is_stuck {
            context.emit_event(EventKind::Stuck, id);
        }
        if let Some(steering) = all_steering.get_mut(&id)
            && steering.walk.as_mut().is_some_and(|walk| walk.advance_tour())
        {
            (steering.target, steering.is_stuck) = (None, false);
            continue;
        }
        all_steering.remove(&id);
        let (script_id, next_frame) = (context.state.get_script_id(id), context.get_frame() + 1);
        context.state.tasks.set_wait(script_id, Wait::Until(next_frame));
    }
    context.state.steering = all_steering;
}

fn record_walk_progress(bodies: &BodySet, id: BodyId, walk: &mut WalkState, target: SteeringTarget) {
    let Some(follower) = walk.get_active_follower_mut() else { return };
    let (support, position) = (bodies.get_mover(id).support, bodies.get_position(id));
    let error = flatten_vector(bodies, id, target.expected_position - position);
    follower.record_move(position.xz(), error.xz().length(), bodies.get(id).size.radius);
    if support.is_standing {
        follower.jump_delay = None;
    }
    let attempted = target.step.length();
    if !support.needs_vertical_move && attempted > TOLERANCE {
        walk.attempted_distance += attempted;
        walk.gained_distance += attempted - error.dot(target.step) / attempted;
    }
}

#[inline(always)]
fn has_arrived(context: &LogicContext, id: BodyId, steering: &SteeringState) -> bool {
    let (bodies, contacts, (destination, body)) =
        (&context.state.bodies, &context.state.contacts, steering.destination);
    let within = get_command(bodies.map, steering.step_index).arrival_distance;
    if steering.walk.is_none() {
        return body.is_some_and(|body| bodies.get(body).is_solid && contacts.are_in_contact(id, body))
            || is_within(bodies, id, destination, within);
    }
    match find_body_to_touch(context.get_view(), id, body) {
        Some(body) if contacts.are_in_contact(id, body) => true,
        Some(_) if within == 0.0 => false,
        body => is_at_goal_position(context, id, Goal { position: destination, within, body }),
    }
}
