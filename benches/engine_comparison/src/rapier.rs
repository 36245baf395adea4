//! Rapier 2D, on one thread, with one solver pass and no continuous collision.

use crate::engine::Engine;
use crate::scenes::{ACTOR_RADIUS, Disc, FPS, Scene};
use rapier2d::prelude::*;
use std::cell::RefCell;

pub struct Rapier {
    solids: PhysicsWorld,
    triggers: PhysicsWorld,
    actors: Vec<RigidBodyHandle>,
}

struct ContactCollector<'a>(RefCell<&'a mut Vec<(bool, u32, u32)>>);

impl EventHandler for ContactCollector<'_> {
    fn handle_collision_event(
        &self,
        _: &RigidBodySet,
        _: &ColliderSet,
        event: CollisionEvent,
        _: Option<&ContactPair>,
    ) {
        self.0.borrow_mut().push((
            event.started(),
            get_body_index(event.collider1()),
            get_body_index(event.collider2()),
        ));
    }

    fn handle_contact_force_event(&self, _: Real, _: &RigidBodySet, _: &ColliderSet, _: &ContactPair, _: Real) {}

    fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
}

/// Colliders are inserted in body order, so a handle's index is its body's index.
fn get_body_index(handle: ColliderHandle) -> u32 {
    handle.into_raw_parts().0
}

fn to_vector([x, z]: [f64; 2]) -> Vector {
    Vector::new(x as f32, z as f32)
}

fn create_disc_collider(&[x, z, radius]: &Disc) -> ColliderBuilder {
    ColliderBuilder::ball(radius as f32).translation(to_vector([x, z]))
}

impl Engine for Rapier {
    fn new(scene: &Scene) -> Self {
        let (mut solids, mut triggers, mut actors) = (PhysicsWorld::new(), PhysicsWorld::new(), Vec::new());
        solids.gravity = Vector::ZERO;
        let settings = &mut solids.integration_parameters;
        (settings.dt, settings.length_unit, settings.num_solver_iterations, settings.max_ccd_substeps) =
            (1.0 / FPS as f32, 32.0, 1, 0);
        let static_filter = InteractionGroups::new(Group::GROUP_2, Group::GROUP_1, InteractionTestMode::And);
        for actor in scene.actors.iter().filter(|_| scene.actors_collide) {
            let body =
                RigidBodyBuilder::dynamic().translation(to_vector(actor.position)).lock_rotations().can_sleep(false);
            let collider =
                ColliderBuilder::ball(ACTOR_RADIUS as f32).friction(0.0).active_events(ActiveEvents::COLLISION_EVENTS);
            actors.push(solids.insert(body, collider).0);
        }
        let walls = scene
            .walls
            .iter()
            .map(|&[x, z, end_x, end_z]| ColliderBuilder::segment(to_vector([x, z]), to_vector([end_x, end_z])));
        for solid in scene.solids.iter().map(create_disc_collider).chain(walls) {
            solids.colliders.insert(solid.friction(0.0).collision_groups(static_filter));
        }
        for trigger in scene.triggers.iter().map(create_disc_collider) {
            triggers.colliders.insert(trigger.sensor(true).collision_groups(static_filter));
        }
        triggers.detect_collisions(&(), &());
        Self { solids, triggers, actors }
    }

    fn set_velocity(&mut self, actor: usize, velocity: [f64; 2]) {
        self.solids.bodies[self.actors[actor]].set_linvel(to_vector(velocity), true);
    }

    fn step(&mut self, contacts: &mut Vec<(bool, u32, u32)>) {
        self.solids.step_with_events(&(), &ContactCollector(RefCell::new(contacts)));
    }

    fn get_position(&self, actor: usize) -> [f64; 2] {
        self.solids.bodies[self.actors[actor]].translation().to_array().map(f64::from)
    }

    fn query_triggers(&self, position: [f64; 2], results: &mut Vec<u32>) {
        let aabb = Aabb::from_half_extents(to_vector(position), to_vector([ACTOR_RADIUS; 2]));
        results.extend(
            self.triggers.query_pipeline().intersect_aabb_conservative(aabb).map(|(handle, _)| get_body_index(handle)),
        );
    }
}
