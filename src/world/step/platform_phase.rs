//! Moves the platforms, before every other mover. Each carries its riders, pushes what it meets, and waits for what cannot yield.

use super::pusher::{ForcedMoves, Pusher};
use crate::geometry::{fast_max, fast_min};
use crate::map::BodyId;
use crate::world::broad_phase::{Space, SpaceView};
use crate::world::contact::{is_against, rests_on};
use crate::world::motion::{MoveRequest, Path, ShapeCaster, compute_move};
use crate::world::state::{Activity, BodySet};
use glam::{DVec3, Vec3Swizzles};

/// Among movers, a move is divided into at most this many substeps, each at most half the smallest one's radius.
const MAX_SUBSTEP_COUNT: f64 = 256.0;

/// Returns the paths so far of the platforms, and of the movers that they have displaced.
pub fn run_platform_phase<'m>(bodies: &mut BodySet<'m>, space: &mut Space<'m>) -> ForcedMoves {
    let platforms: Vec<_> = bodies.platforms.iter().copied().filter(|&id| bodies.tries_to_move(id)).collect();
    let (mut pusher, mut path) = (Pusher::new(bodies, space), Path::default());
    for id in platforms {
        let (segments, mut unused) = (pusher.bodies.take_bent_step(id), Vec::new());
        path.clear();
        let caster = ShapeCaster::new(pusher.get_view(), id, &mut unused, true);
        let result = compute_move(caster, &MoveRequest::new(pusher.bodies, id, segments.as_deref()), &mut path);
        pusher.bodies.store_velocity(id, result.velocity);
        pusher.bodies.get_mover_mut(id).activity = Activity::Moving;
        // No floor is under it, so it needs no support contacts.
        pusher.begin_platform(id).path.is_level = true;
        let (origin, is_complete) = (
            pusher.bodies.get_position(id),
            path.segments.iter().all(|segment| move_platform(&mut pusher, id, segment.displacement)),
        );
        if path.segments.len() == 1 {
            // The sum of the substeps may differ from the whole by rounding.
            let end = if is_complete { result.position } else { pusher.bodies.get_position(id) };
            pusher.set_position(id, end).path.straighten(origin, end);
        }
    }
    pusher.into_moves()
}

/// False if it had to wait before the end of `displacement`.
fn move_platform(pusher: &mut Pusher, id: BodyId, displacement: DVec3) -> bool {
    let movers = pusher.list_movers_near(id, displacement.xz());
    let min_radius = movers.iter().map(|&other| pusher.bodies.get(other).size.radius).fold(f64::INFINITY, fast_min);
    let count = if displacement.xz() == glam::DVec2::ZERO {
        1.0
    } else {
        (2.0 * displacement.length() / min_radius).ceil().clamp(1.0, MAX_SUBSTEP_COUNT)
    };
    (0..count as u32).all(|_| advance_platform(pusher, id, displacement / count))
}

fn advance_platform(pusher: &mut Pusher, id: BodyId, displacement: DVec3) -> bool {
    let (riders, mut met) = (list_riders(pusher.get_view(), id), Vec::new());
    let is_slanting = displacement.y != 0.0 && displacement.xz() != glam::DVec2::ZERO;
    let mut fraction = pusher.clear_path(id, displacement, &mut met);
    let is_complete = fraction == 1.0;
    if !is_complete && (is_slanting || met.len() > 1 || riders.len() > 1) {
        // The movers that did yield have gone farther than the platform will.
        pusher.undo_pushes();
        let second_fraction = pusher.clear_path(id, displacement * fraction, &mut met);
        if is_slanting && second_fraction < 1.0 {
            pusher.undo_pushes();
            fraction = 0.0;
        }
        fraction *= second_fraction;
    }
    let (from, displacement) = (pusher.bodies.get_position(id), displacement * fraction);
    pusher.set_position(id, from + displacement).path.push_segment(from, displacement, displacement.length());
    met.retain(|&other| is_complete || is_against(pusher.bodies, other, id));
    pusher.record_blockers(id, &met);
    carry_riders(pusher, id, riders, displacement);
    is_complete
}

/// The movers that stand on a platform, or on others that do; the lowest first.
fn list_riders(view: SpaceView, platform: BodyId) -> Vec<BodyId> {
    let (bodies, mut stack) = (view.bodies, vec![platform]);
    for index in 0.. {
        let Some(&lower) = stack.get(index) else { break };
        let mut riders = view.list_neighbors(lower);
        riders.retain(|&other| {
            bodies.can_move(other) && rests_on(bodies, other, lower) && (index == 0 || !stack.contains(&other))
        });
        riders.sort_unstable();
        stack.extend(riders);
    }
    stack.split_off(1)
}

/// The platform has lifted them already, if it rose.
fn carry_riders(pusher: &mut Pusher, platform: BodyId, mut riders: Vec<BodyId>, displacement: DVec3) {
    riders.retain(|&rider| pusher.assign_carrier(rider, platform));
    // The foremost goes first, so that none is in the way of another.
    let get_order =
        |id| (pusher.bodies.get(id).get_bottom_y(), -pusher.bodies.get_ground_position(id).dot(displacement.xz()));
    riders.sort_by(|&a, &b| get_order(a).partial_cmp(&get_order(b)).unwrap_or(std::cmp::Ordering::Equal));
    let platform_bottom_y = pusher.bodies.get(platform).get_bottom_y();
    for rider in riders.into_iter().filter(|_| displacement != DVec3::ZERO) {
        pusher.move_body(rider, |controller| {
            controller.slide_by(displacement.xz());
            if displacement.y < 0.0 {
                // On a map with no floor, a rider's own plane goes down with the platform.
                controller.support.last_floor = fast_min(controller.support.last_floor, platform_bottom_y);
                let (y, limits) = (controller.position.y, controller.caster.find_vertical_limits(controller.position));
                let resting_y = fast_min(controller.caster.get_resting_y(&limits, controller.support.last_floor), y);
                controller.move_to_height(fast_max(y + displacement.y, resting_y));
            }
        });
    }
}
