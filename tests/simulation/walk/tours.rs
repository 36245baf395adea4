//! `walk each`.

use super::{ACTOR, list_events_without_frames, measure_path_length};
use crate::common::{create_proptest_config, get_error_message, get_last_position};
use glam::DVec2;
use proptest::collection::vec;
use proptest::prelude::*;

#[test]
fn tour_skips_absent_bodies_and_continues_after_stuck() {
    let map = format!(
        "{ACTOR}trigger c3 (300 0 0) 5 \n trigger c1 (100 0 0) 5 \n trigger high (0 900 0) 5 5 flags=C \n trigger c4 (300 0 300) 5
        trigger c5 (0 0 300) 5 off \n on touch a c1: remove c1; remove c4; enable c5 \n script a: walk each c*; walk each @C; signal done"
    );
    assert_eq!(
        list_events_without_frames(&map, "touch stuck signal"),
        ["touch a c1", "touch a c3", "stuck a", "signal done"]
    );
}

#[test]
fn tour_order_uses_route_lengths() {
    let coins: String =
        (1..5).map(|index| format!("trigger c ({0} 0 0) 2 \n trigger c ({0} 0 60) 2\n", index * 200)).collect();
    let map = format!("{ACTOR}fence f (-100 0 30) (900 0 30) \n{coins}script a: walk each c");
    assert!(measure_path_length(&map) < 1800.0);
}

#[test]
fn each_is_a_name_unless_a_selector_follows() {
    assert_eq!(
        get_last_position(&format!("{ACTOR}point each (90 0 0) \n script a: walk each speed=99"), "a"),
        [90.0, 0.0, 0.0]
    );
    assert!(get_error_message(&format!("{ACTOR}script a: goto each a")).contains("`each` needs `walk`"));
}

fn find_shortest_tour_length(start: DVec2, points: &[DVec2]) -> f64 {
    let measure_from = |index: usize| {
        start.distance(points[index])
            + find_shortest_tour_length(points[index], &[&points[..index], &points[index + 1..]].concat())
    };
    (0..points.len()).map(measure_from).reduce(f64::min).unwrap_or(0.0)
}

proptest! {
    #![proptest_config(create_proptest_config(48))]

    #[test]
    fn tour_is_within_one_and_a_half_times_the_shortest(points in vec((-900.0..900.0, -900.0..900.0), 1..8)) {
        let points: Vec<_> = points.into_iter().map(DVec2::from).collect();
        let coins: String = points.iter().map(|point| format!("trigger c ({} 0 {}) 1\n", point.x, point.y)).collect();
        let map = format!("{ACTOR}{coins}script a: walk each c \n on touch a c: remove $2");
        prop_assert_eq!(list_events_without_frames(&map, "touch").len(), points.len());
        prop_assert!(measure_path_length(&map) <= 1.5 * find_shortest_tour_length(DVec2::ZERO, &points), "{map}");
    }
}
