//! The state alone decides the future: clones and worlds without caches go on as the original does.

use crate::common::{create_proptest_config, parse_map};
use crate::strategies::{add_kinematic_bodies, generate_long_move_scene, generate_scene_with_rules};
use mapsim::{Action, BodyId, Change, DVec3, EventKinds, Options, World};
use proptest::prelude::*;

const ACTION_COUNT: usize = 16;

fn create_action(index: usize, bodies: &[BodyId], rng: &mut fastrand::Rng) -> Action<'static> {
    let [id, other] = [(); 2].map(|()| bodies[rng.usize(..bodies.len())]);
    let vector =
        DVec3::new(rng.i32(-200..200).into(), rng.choice([0.0, 0.0, 40.0]).unwrap(), rng.i32(-200..200).into());
    let changes = [
        Change::Radius(25.0),
        Change::Height(20.0),
        Change::Velocity(vector),
        Change::Mass(2.0),
        Change::Flying,
        Change::NotFlying,
        Change::Step(40.0),
    ];
    let actions: [_; ACTION_COUNT] = [
        Action::Enable(id),
        Action::Disable(id),
        Action::Toggle(id),
        Action::Remove(id),
        Action::Respawn(id, rng.bool().then_some(vector)),
        Action::Spawn(id, Some(vector)),
        Action::Teleport(id, vector),
        Action::Push(id, vector),
        Action::Steer(id, vector),
        Action::Jump(id, 50.0),
        Action::Change(id, rng.choice(changes).unwrap()),
        Action::Add(None, "score", 1),
        Action::Set(None, "score", 7),
        Action::Signal("ping", Some(id), Some(other)),
        Action::Run("wander", id),
        Action::Stop,
    ];
    actions[index]
}

fn check_against_exhaustive_world(text: &str, seed: u64, action_interval: u32) -> Result<(), TestCaseError> {
    let (map, mut rng) =
        (parse_map(&format!("{text}\ncounter score\nroutine pinger: signal ping")), fastrand::Rng::with_seed(seed));
    let events = if rng.bool() { EventKinds::ALL } else { [].into_iter().collect() };
    let [mut world, mut reference] =
        [false, true].map(|exhaustive| World::with_options(&map, Options { events, exhaustive, fps: None }).unwrap());
    for frame in 0..map.frames().unwrap() {
        match rng.u32(..4 * action_interval) {
            0 => world = world.clone(),
            1 => world.drop_caches(),
            _ => {}
        }
        if rng.u32(..action_interval) == 0 {
            let action = create_action(rng.usize(..ACTION_COUNT), &world.bodies().collect::<Vec<_>>(), &mut rng);
            prop_assert_eq!(world.apply(action).ok(), reference.apply(action).ok(), "frame {}: {:?}", frame, action);
        }
        prop_assert_eq!(world.step().ok(), reference.step().ok(), "frame {}", frame + 1);
        prop_assert!(world.compute_state_key() == reference.compute_state_key(), "frame {}", frame + 1);
        prop_assert_eq!(world.is_at_rest(), reference.is_at_rest());
    }
    Ok(())
}

#[test]
fn clone_runs_on_another_thread_and_leaves_the_original_unchanged() {
    let map = parse_map("actor a (0 0 0) 1 velocity=(60 0 0)");
    let world = World::new(&map).unwrap();
    let mut clone = world.clone();
    std::thread::scope(|scope| _ = scope.spawn(|| clone.step().map(drop).unwrap()));
    assert_eq!([&world, &clone].map(|world| world.position(world.find("a").unwrap()).x), [0.0, 1.0]);
}

proptest! {
    #![proptest_config(create_proptest_config(48))]

    #[test]
    fn busy_world_matches_exhaustive_world(scene in add_kinematic_bodies(generate_scene_with_rules(60)), seed: u64) {
        check_against_exhaustive_world(&scene.to_map_text(0.0), seed, 3)?;
    }

    #[test]
    fn sparse_world_matches_exhaustive_world(scene in generate_long_move_scene(), seed: u64) {
        check_against_exhaustive_world(&scene.to_map_text(0.0), seed, 20)?;
    }
}
