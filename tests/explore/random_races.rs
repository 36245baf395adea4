//! Seeded timed courses through several triggers, whose verdicts are compared with the shortest path through them.

use crate::assert_verdicts;
use mapsim::DVec3;

const SPEED: f64 = 500.0;
/// A trigger's radius plus the player's.
const COMBINED_RADIUS: f64 = 48.0;
const SAMPLE_COUNT: u32 = 180;

/// The length of the shortest path that touches the circles around `centers` in order.
fn compute_course_length(centers: &[DVec3]) -> f64 {
    let list_samples = |center: DVec3| {
        let angles = (0..SAMPLE_COUNT).map(|index| f64::from(index) * std::f64::consts::TAU / f64::from(SAMPLE_COUNT));
        angles.map(move |angle| center + DVec3::new(angle.cos(), 0.0, angle.sin()) * COMBINED_RADIUS)
    };
    let mut lengths: Vec<_> = list_samples(centers[0]).map(|point| (point, 0.0)).collect();
    for &center in &centers[1..] {
        let measure_length = |point: DVec3| {
            lengths.iter().map(|(from, length)| length + from.distance(point)).fold(f64::INFINITY, f64::min)
        };
        lengths = list_samples(center).map(|point| (point, measure_length(point))).collect();
    }
    lengths.iter().map(|sample| sample.1).fold(f64::INFINITY, f64::min)
}

#[test]
fn courses_are_decided_within_five_percent() {
    for seed in 0..4 {
        let mut random = fastrand::Rng::with_seed(seed);
        let centers: Vec<_> = (0..random.u32(3..6))
            .map(|index| DVec3::new(f64::from(index * 300), 0.0, f64::from(random.u32(0..700))))
            .collect();
        let mut map = "player (-200 0 0)\ncounter stage\n".to_owned();
        for (index, center) in centers.iter().enumerate() {
            map += &format!("trigger gate{index} ({} 0 {}) 16\n", center.x, center.z);
        }
        for index in 1..centers.len() {
            map += &format!("on touch player gate{index} if stage == {index}: set stage {}\n", index + 1);
        }
        for (factor, verdict) in [(0.95, "fails"), (1.05, "holds")] {
            let seconds = compute_course_length(&centers) / SPEED * factor;
            assert_verdicts(&format!(
                "{map}on touch player gate0 if stage == 0: set stage 1; wait {seconds:.3}s; set stage 0\nexpect can stage == {} # {verdict}",
                centers.len()
            ));
        }
    }
}
