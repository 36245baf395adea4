use crate::common::parse_map;
use mapsim::print::Json;
use mapsim::{Action, DVec3, Error, Filter, Obstacle, Reason, Sink, World};
use std::io;

const MAP: &str = "actor a (0 0 0) 5 \n trigger coin (50 0 0) 5 \n block wall (90 0 -40) (99 50 40)";

#[test]
fn spatial_queries_find_obstacles_and_leave_the_state_unchanged() {
    let map = parse_map(MAP);
    let world = World::new(&map).unwrap();
    let ([actor, coin, wall], key) =
        (["a", "coin", "wall"].map(|name| world.find(name).unwrap()), world.compute_state_key());
    let destination = DVec3::X * 200.0;
    assert_eq!(world.list_overlapping_bodies(DVec3::X * 52.0, 0.0).unwrap(), [coin]);
    assert_eq!(world.list_overlapping_bodies(DVec3::X * 70.0, 21.0).unwrap(), [coin, wall]);
    let hit = world.cast_shape(actor, destination).unwrap().unwrap();
    assert_eq!((hit.obstacle, hit.position.x), (Obstacle::Solid(wall), 85.0));
    let cast_ray =
        |y| world.cast_ray(DVec3::Y * y, destination.with_y(y), &[actor]).unwrap().map(|hit| hit.position.x.round());
    assert_eq!([10.0, 60.0].map(cast_ray), [Some(90.0), None]);
    let route = world.find_route(actor, destination).unwrap();
    assert!(route.gap.is_none() && route.waypoints.iter().any(|waypoint| waypoint.z.abs() >= 45.0));
    assert!(world.find_route(wall, destination).is_err() && world.cast_shape(actor, DVec3::NAN).is_err());
    assert_eq!(world.compute_state_key(), key);
}

#[test]
fn state_key_repeats_with_the_situation_and_not_before() {
    let map = parse_map(
        "actor a (0 0 0) 5 \n trigger t (20 0 0) 5 \n script a: repeat: move (600 0 0) for 3f; move (-600 0 0) for 3f",
    );
    let mut world = World::new(&map).unwrap();
    let keys: Vec<_> = (0..13)
        .map(|_| {
            world.step().unwrap();
            world.compute_state_key()
        })
        .collect();
    assert_eq!(
        keys.iter().map(|key| keys.iter().position(|other| other == key).unwrap()).collect::<Vec<_>>(),
        [0, 1, 2, 3, 4, 5, 0, 1, 2, 3, 4, 5, 0]
    );
}

#[test]
fn work_limit_does_not_depend_on_the_broad_phase() {
    let solids: String = (0..12_000).map(|index| format!("solid box ({} 0 0) 1 off\n", index * 10)).collect();
    let map = parse_map(&(solids + "at 1f: enable box"));
    let mut world = World::with_options(&map, mapsim::Options { exhaustive: true, ..Default::default() }).unwrap();
    assert_eq!(world.step().unwrap().len(), 12_000);
}

/// Removes the coin and stops the run on frame 2.
struct CoinRemover;

impl Sink for CoinRemover {
    fn apply_actions(&mut self, world: &mut World) -> Result<(), Error> {
        if world.frame().0 == 2 {
            world.apply(Action::Remove(world.find("coin").unwrap()))?;
            world.apply(Action::Stop)?;
        }
        Ok(())
    }

    fn frame(&mut self, _: &World) -> io::Result<()> {
        Ok(())
    }

    fn end(&mut self, _: &World, _: Reason) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn actions_of_a_later_sink_reach_an_earlier_printer() {
    let (map, mut trace) = (parse_map(&format!("{MAP} \n script a: wait 9f")), Vec::new());
    let reason =
        mapsim::run(&mut World::new(&map).unwrap(), None, (Json::lines(&mut trace, Filter::default()), CoinRemover));
    assert_eq!(reason.unwrap(), Reason::Stop);
    assert!(String::from_utf8(trace).unwrap().contains(r#"{"frame":2,"event":"remove","actor":"coin""#));
}
