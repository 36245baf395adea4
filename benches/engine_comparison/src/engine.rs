//! Runs a scene on a physics engine, in the fastest configuration found for both engines.
//!
//! Triggers use only the engine's broad phase, followed by a circle test, which is two to four times faster than the
//! engine's sensors. Actors are dynamic bodies if `actors_collide` is set; otherwise they are not added to the engine.

use crate::scenes::{ACTOR_RADIUS, FPS, Scene};
use std::io::{BufWriter, StdoutLock, Write};

/// Body indices are assigned to actors first, then solids, walls and triggers.
pub trait Engine {
    fn new(scene: &Scene) -> Self;
    fn set_velocity(&mut self, actor: usize, velocity: [f64; 2]);
    /// Appends to `contacts` each pair of solids whose contact began (`true`) or ended (`false`).
    fn step(&mut self, contacts: &mut Vec<(bool, u32, u32)>);
    fn get_position(&self, actor: usize) -> [f64; 2];
    /// Appends to `results` the zero-based indices of the triggers whose AABBs intersect that of an actor at
    /// `position`.
    fn query_triggers(&self, position: [f64; 2], results: &mut Vec<u32>);
}

#[derive(serde::Serialize)]
struct TraceRecord<'a> {
    frame: u32,
    event: &'a str,
    actor: &'a str,
    other: &'a str,
    pos: [f64; 2],
}

struct TraceWriter {
    names: Vec<String>,
    writer: BufWriter<StdoutLock<'static>>,
}

impl TraceWriter {
    fn write_event(&mut self, frame: u32, is_touch: bool, actor: usize, other: usize, position: [f64; 2]) {
        let (event, pos) =
            (if is_touch { "touch" } else { "release" }, position.map(|value| (value * 1e3).round_ties_even() / 1e3));
        serde_json::to_writer(
            &mut self.writer,
            &TraceRecord { frame, event, actor: &self.names[actor], other: &self.names[other], pos },
        )
        .unwrap();
        self.writer.write_all(b"\n").unwrap();
    }
}

pub fn run_scene<E: Engine>(scene: &Scene) {
    let groups =
        [("a", scene.actors.len()), ("s", scene.solids.len()), ("w", scene.walls.len()), ("t", scene.triggers.len())];
    let names: Vec<_> =
        groups.iter().flat_map(|&(prefix, count)| (0..count).map(move |index| format!("{prefix}{index}"))).collect();
    let first_trigger_index = names.len() - scene.triggers.len();
    let (mut engine, mut trace) =
        (E::new(scene), TraceWriter { names, writer: BufWriter::with_capacity(1 << 16, std::io::stdout().lock()) });
    let all_actors = Vec::from_iter(0..scene.actors.len());
    let movers: Vec<_> = all_actors.iter().copied().filter(|&index| scene.actors[index].velocity != [0.0; 2]).collect();
    let mut positions: Vec<_> = scene.actors.iter().map(|actor| actor.position).collect();
    let (mut previous_overlaps, mut overlaps, mut contacts) =
        (vec![Vec::new(); positions.len()], Vec::new(), Vec::new());
    for frame in 0..=scene.frames {
        for &index in movers.iter().filter(|_| frame > 0) {
            let actor = &scene.actors[index];
            let velocity =
                actor.velocity.map(|speed| if ((frame - 1) / actor.period).is_multiple_of(2) { speed } else { -speed });
            match scene.actors_collide {
                true => engine.set_velocity(index, velocity),
                false => {
                    positions[index] =
                        [0, 1].map(|axis| positions[index][axis] + velocity[axis] * (1.0 / f64::from(FPS)))
                }
            }
        }
        if scene.actors_collide {
            engine.step(&mut contacts);
            movers.iter().for_each(|&index| positions[index] = engine.get_position(index));
            contacts.drain(..).for_each(|(is_touch, first_body, second_body)| {
                trace.write_event(
                    frame,
                    is_touch,
                    first_body.min(second_body) as usize,
                    first_body.max(second_body) as usize,
                    positions[first_body.min(second_body) as usize],
                )
            });
        }
        for &index in if frame == 0 { &all_actors } else { &movers } {
            let position = positions[index];
            overlaps.clear();
            engine.query_triggers(position, &mut overlaps);
            overlaps.retain(|&trigger| {
                let [x, z, radius] = scene.triggers[trigger as usize];
                (x - position[0]).powi(2) + (z - position[1]).powi(2) < (radius + ACTOR_RADIUS).powi(2)
            });
            overlaps.sort_unstable();
            if overlaps != previous_overlaps[index] {
                for (is_touch, triggers, other) in
                    [(false, &previous_overlaps[index], &overlaps), (true, &overlaps, &previous_overlaps[index])]
                {
                    triggers.iter().filter(|id| !other.contains(id)).for_each(|&id| {
                        trace.write_event(frame, is_touch, index, first_trigger_index + id as usize, position)
                    });
                }
                previous_overlaps[index].clone_from(&overlaps);
            }
        }
    }
    trace.writer.flush().unwrap();
}
