//! Box2D 3, on one thread, with one sub-step and no continuous collision.
//!
//! Safety: every `unsafe` block passes Box2D only ids that it returned, and the worlds are never destroyed.

use crate::engine::Engine;
use crate::scenes::{ACTOR_RADIUS, FPS, Scene};
use boxdd_sys::ffi::*;
use std::ffi::c_void;

const ACTOR_CATEGORY: u64 = 1;
const STATIC_CATEGORY: u64 = 2;

pub struct Box2d {
    solids: b2WorldId,
    triggers: b2WorldId,
    actors: Vec<b2BodyId>,
}

fn to_vector([x, z]: [f64; 2]) -> b2Vec2 {
    b2Vec2 { x: x as f32, y: z as f32 }
}

fn to_circle(&[x, z, radius]: &[f64; 3]) -> b2Circle {
    b2Circle { center: to_vector([x, z]), radius: radius as f32 }
}

/// Shapes are created in body order, so a shape's index is its body's index.
fn get_body_index(shape: b2ShapeId) -> u32 {
    shape.index1 as u32 - 1
}

fn create_body(world: b2WorldId, type_: b2BodyType, position: [f64; 2]) -> b2BodyId {
    let rotation_lock = b2MotionLocks { linearX: false, linearY: false, angularZ: true };
    unsafe {
        b2CreateBody(
            world,
            &b2BodyDef { type_, position: to_vector(position), motionLocks: rotation_lock, ..b2DefaultBodyDef() },
        )
    }
}

fn create_shape_definition(category: u64, mask: u64) -> b2ShapeDef {
    let mut shape = unsafe { b2DefaultShapeDef() };
    (shape.filter.categoryBits, shape.filter.maskBits, shape.material.friction) = (category, mask, 0.0);
    (shape.enableContactEvents, shape.invokeContactCreation, shape.updateBodyMass) =
        (true, false, category == ACTOR_CATEGORY);
    shape
}

impl Engine for Box2d {
    fn new(scene: &Scene) -> Self {
        unsafe {
            b2SetLengthUnitsPerMeter(32.0);
            let world = b2WorldDef {
                gravity: to_vector([0.0; 2]),
                enableSleep: false,
                enableContinuous: false,
                ..b2DefaultWorldDef()
            };
            let (solids, triggers, mut actors) = (b2CreateWorld(&world), b2CreateWorld(&world), Vec::new());
            for actor in scene.actors.iter().filter(|_| scene.actors_collide) {
                let id = create_body(solids, b2BodyType_b2_dynamicBody, actor.position);
                b2CreateCircleShape(
                    id,
                    &create_shape_definition(ACTOR_CATEGORY, ACTOR_CATEGORY | STATIC_CATEGORY),
                    &to_circle(&[0.0, 0.0, ACTOR_RADIUS]),
                );
                actors.push(id);
            }
            let ([solid_body, trigger_body], static_shape) = (
                [solids, triggers].map(|world| create_body(world, b2BodyType_b2_staticBody, [0.0; 2])),
                create_shape_definition(STATIC_CATEGORY, ACTOR_CATEGORY),
            );
            scene.solids.iter().for_each(|solid| _ = b2CreateCircleShape(solid_body, &static_shape, &to_circle(solid)));
            for &[x, z, end_x, end_z] in &scene.walls {
                b2CreateSegmentShape(
                    solid_body,
                    &static_shape,
                    &b2Segment { point1: to_vector([x, z]), point2: to_vector([end_x, end_z]) },
                );
            }
            scene
                .triggers
                .iter()
                .for_each(|trigger| _ = b2CreateCircleShape(trigger_body, &static_shape, &to_circle(trigger)));
            b2World_RebuildStaticTree(solids);
            b2World_RebuildStaticTree(triggers);
            Self { solids, triggers, actors }
        }
    }

    fn set_velocity(&mut self, actor: usize, velocity: [f64; 2]) {
        unsafe { b2Body_SetLinearVelocity(self.actors[actor], to_vector(velocity)) }
    }

    fn step(&mut self, contacts: &mut Vec<(bool, u32, u32)>) {
        unsafe {
            b2World_Step(self.solids, 1.0 / FPS as f32, 1);
            let events = b2World_GetContactEvents(self.solids);
            let begin_events = (0..events.beginCount as usize).map(|index| &*events.beginEvents.add(index));
            contacts.extend(
                begin_events.map(|event| (true, get_body_index(event.shapeIdA), get_body_index(event.shapeIdB))),
            );
            let end_events = (0..events.endCount as usize).map(|index| &*events.endEvents.add(index));
            contacts.extend(
                end_events.map(|event| (false, get_body_index(event.shapeIdA), get_body_index(event.shapeIdB))),
            );
        }
    }

    fn get_position(&self, actor: usize) -> [f64; 2] {
        let position = unsafe { b2Body_GetPosition(self.actors[actor]) };
        [position.x, position.y].map(f64::from)
    }

    fn query_triggers(&self, position: [f64; 2], results: &mut Vec<u32>) {
        unsafe extern "C" fn collect_shape(shape: b2ShapeId, results: *mut c_void) -> bool {
            unsafe { &mut *results.cast::<Vec<u32>>() }.push(get_body_index(shape));
            true
        }
        let aabb = b2AABB { lowerBound: to_vector([-ACTOR_RADIUS; 2]), upperBound: to_vector([ACTOR_RADIUS; 2]) };
        let filter = b2QueryFilter { categoryBits: ACTOR_CATEGORY, maskBits: STATIC_CATEGORY };
        unsafe {
            b2World_OverlapAABB(
                self.triggers,
                to_vector(position),
                aabb,
                filter,
                Some(collect_shape),
                std::ptr::from_mut(results).cast(),
            )
        };
    }
}
