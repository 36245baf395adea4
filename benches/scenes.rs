//! The seeded scenes shared by the `sim` and physics engine benchmarks.

use fastrand::Rng;
use glam::DVec2;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::f64::consts::{PI, TAU};
use std::fmt::Write;

pub const ACTOR_RADIUS: f64 = 16.0;
pub const FPS: u32 = 60;

/// `(x, z, radius)`
pub type Disc = [f64; 3];

/// Moves at `velocity` for `period` frames, then at `-velocity` for `period` frames, and repeats.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Actor {
    pub position: [f64; 2],
    pub velocity: [f64; 2],
    pub period: u32,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Scene {
    pub frames: u32,
    pub actors: Vec<Actor>,
    pub solids: Vec<Disc>,
    pub walls: Vec<[f64; 4]>,
    pub triggers: Vec<Disc>,
    pub actors_collide: bool,
}

struct SceneRng(Rng);

/// Level editors save coordinates with two decimals.
fn round_to_hundredths(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

impl SceneRng {
    fn sample_range(&mut self, min: f64, max: f64) -> f64 {
        round_to_hundredths(min + self.0.f64() * (max - min))
    }

    fn sample_position(&mut self, side_length: f64, center: DVec2) -> DVec2 {
        (center + (DVec2::new(self.0.f64(), self.0.f64()) - 0.5) * side_length).map(round_to_hundredths)
    }

    fn sample_vector(&mut self, min: f64, max: f64) -> DVec2 {
        (DVec2::from_angle(self.0.f64() * TAU) * self.sample_range(min, max)).map(round_to_hundredths)
    }

    fn sample_actor(&mut self, position: DVec2) -> Actor {
        Actor {
            position: position.into(),
            velocity: self.sample_vector(100.0, 480.0).into(),
            period: self.0.u32(60..=240),
        }
    }
}

/// A spatial hash of the discs inserted so far, which prevents initial overlaps in the `crowd` scene.
#[derive(Default)]
struct OccupancyGrid(HashMap<(i64, i64), Vec<(DVec2, f64)>>);

impl OccupancyGrid {
    fn try_insert(&mut self, discs: &[(DVec2, f64)]) -> bool {
        let get_cell = |position: DVec2| ((position.x / 100.0).floor() as i64, (position.y / 100.0).floor() as i64);
        let is_free = discs.iter().all(|&(position, radius)| {
            let neighbors = (0..9).filter_map(|index| {
                self.0.get(&(get_cell(position).0 + index % 3 - 1, get_cell(position).1 + index / 3 - 1))
            });
            neighbors.flatten().all(|&(other, other_radius)| position.distance(other) >= radius + other_radius + 2.0)
        });
        discs.iter().filter(|_| is_free).for_each(|&disc| self.0.entry(get_cell(disc.0)).or_default().push(disc));
        is_free
    }
}

impl Scene {
    /// `kind` is `field`, `mixed`, `crowd` or `idle`; docs/performance.md describes them.
    pub fn new(kind: &str, body_count: usize, seed: u64) -> Self {
        /// The mean area in which an actor overlaps a trigger of radius 32 to 256.
        const TRIGGER_AREA: f64 = PI * (160.0 * 160.0 + 224.0 * 224.0 / 12.0);
        let (mut rng, is_crowd) = (SceneRng(Rng::with_seed(seed)), kind == "crowd");
        let side_length =
            (body_count as f64 * if is_crowd { 10.0 * PI * ACTOR_RADIUS * ACTOR_RADIUS } else { TRIGGER_AREA }).sqrt();
        let frames = if body_count <= 1000 {
            3000
        } else if body_count <= 10_000 {
            300
        } else {
            60
        };
        let mut scene = Self { frames, actors_collide: is_crowd, ..Self::default() };
        match kind {
            "field" | "idle" => {
                scene.scatter_triggers(&mut rng, body_count, side_length);
                for index in 0..body_count + if kind == "idle" { 10 } else { 0 } {
                    let position = rng.sample_position(side_length, DVec2::ZERO);
                    let mover = rng.sample_actor(position);
                    scene.actors.push(if kind == "idle" && index < body_count {
                        Actor { velocity: [0.0; 2], ..mover }
                    } else {
                        mover
                    });
                }
            }
            "mixed" => scene.fill_clusters(&mut rng, body_count, side_length),
            "crowd" => {
                scene.scatter_triggers(&mut rng, body_count / 4, side_length);
                scene.fill_crowd(&mut rng, body_count, side_length);
            }
            _ => panic!("no scene is named {kind}"),
        }
        scene
    }

    fn scatter_triggers(&mut self, rng: &mut SceneRng, count: usize, side_length: f64) {
        self.triggers.extend(
            (0..count).map(|_| {
                rng.sample_position(side_length, DVec2::ZERO).extend(rng.sample_range(32.0, 256.0)).to_array()
            }),
        );
    }

    /// Each trigger is distributed over an area proportional to its own, so that an actor overlaps about one trigger.
    fn fill_clusters(&mut self, rng: &mut SceneRng, body_count: usize, side_length: f64) {
        const CLUSTER_COUNT: f64 = 8.0;
        let sample_cluster_center = |rng: &mut SceneRng| {
            DVec2::from_angle(TAU * (rng.0.f64() * CLUSTER_COUNT).floor() / CLUSTER_COUNT) * 0.4 * side_length
        };
        let cluster_side_length = 100.0 * (body_count as f64 / CLUSTER_COUNT).sqrt();
        for _ in 0..body_count {
            let (actor_center, trigger_center, radius) = (
                sample_cluster_center(rng),
                sample_cluster_center(rng),
                round_to_hundredths(8.0 * 1024f64.powf(rng.0.f64())),
            );
            let (position, width) = (
                rng.sample_position(cluster_side_length, actor_center),
                (radius + ACTOR_RADIUS) * (PI * body_count as f64).sqrt(),
            );
            self.actors.push(rng.sample_actor(position));
            let position = if width > side_length {
                rng.sample_position(width, DVec2::ZERO)
            } else {
                rng.sample_position(cluster_side_length.max(width / CLUSTER_COUNT.sqrt()), trigger_center)
            };
            self.triggers.push([position.x, position.y, radius]);
        }
    }

    fn fill_crowd(&mut self, rng: &mut SceneRng, body_count: usize, side_length: f64) {
        let mut occupancy = OccupancyGrid::default();
        while self.solids.len() < body_count / 4 {
            let (position, radius) = (rng.sample_position(side_length, DVec2::ZERO), rng.sample_range(16.0, 48.0));
            self.solids.extend(occupancy.try_insert(&[(position, radius)]).then_some([position.x, position.y, radius]));
        }
        while self.walls.len() < body_count / 4 {
            let start = rng.sample_position(side_length, DVec2::ZERO);
            let end = (start + rng.sample_vector(64.0, 192.0)).map(round_to_hundredths);
            let samples: Vec<_> = (0..=16).map(|index| (start.lerp(end, f64::from(index) / 16.0), 1.0)).collect();
            self.walls.extend(occupancy.try_insert(&samples).then_some([start.x, start.y, end.x, end.y]));
        }
        while self.actors.len() < body_count {
            let position = rng.sample_position(side_length, DVec2::ZERO);
            self.actors.extend(occupancy.try_insert(&[(position, ACTOR_RADIUS)]).then(|| rng.sample_actor(position)));
        }
    }

    pub fn to_map_text(&self) -> String {
        let mut map = format!("fps {FPS}\nframes {}\n", self.frames);
        let filter = if self.actors_collide { "" } else { " flags=NPC ignores=NPC" };
        for (index, &Actor { position: [x, z], velocity: [velocity_x, velocity_z], period }) in
            self.actors.iter().enumerate()
        {
            writeln!(map, "v {x} 0 {z}\nactor a{index} -1 {ACTOR_RADIUS}{filter}").unwrap();
            if [velocity_x, velocity_z] != [0.0; 2] {
                writeln!(
                    map,
                    "script a{index}: repeat: move ({velocity_x} 0 {velocity_z}) for {period}f; move ({} 0 {}) for {period}f",
                    -velocity_x, -velocity_z
                )
                .unwrap();
            }
        }
        map.extend(
            self.solids
                .iter()
                .enumerate()
                .map(|(index, [x, z, radius])| format!("v {x} 0 {z}\nsolid s{index} -1 {radius}\n")),
        );
        map.extend(
            self.walls
                .iter()
                .enumerate()
                .map(|(index, [x, z, end_x, end_z])| format!("fence w{index} ({x} 0 {z}) ({end_x} 0 {end_z})\n")),
        );
        map.extend(
            self.triggers
                .iter()
                .enumerate()
                .map(|(index, [x, z, radius])| format!("v {x} 0 {z}\ntrigger t{index} -1 {radius}\n")),
        );
        map
    }
}
