use crate::CONTACT_KINDS;
use crate::common::{get_last_position, list_events, trace_map};

#[test]
fn drag_stopping_distance_is_independent_of_fps() {
    for fps in [7, 60, 240] {
        assert_eq!(
            get_last_position(&format!("fps {fps} \n actor a (0 0 0) 1 velocity=(300 0 0) drag=450"), "a"),
            [100.0, 0.0, 0.0]
        );
    }
}

#[test]
fn collision_removes_or_reflects_normal_velocity() {
    let format_map = |actor_attributes, fence_attributes| {
        format!(
            "frames 60 \n fence f (51 0 -999) (51 0 999) {fence_attributes} \n actor a (0 0 0) 1 velocity=(100 0 30) {actor_attributes}"
        )
    };
    assert_eq!(get_last_position(&format_map("", ""), "a"), [50.0, 0.0, 30.0]);
    assert_eq!(get_last_position(&format_map("bounce=1", ""), "a"), [0.0, 0.0, 30.0]);
    assert_eq!(get_last_position(&format_map("bounce=0.1", "bounce=0.5"), "a"), [25.0, 0.0, 30.0]);
}

#[test]
fn floor_bounce_decays_to_rest() {
    for bounce in [0.5, 1.0] {
        let events = trace_map(&format!("ground 0 \n actor a (0 200 0) 1 bounce={bounce}"));
        assert!(events.iter().filter(|event| event["event"] == "floor").count() > 2);
        assert_eq!(events.last().unwrap()["reason"], "rest");
    }
}

#[test]
fn impulse_conserves_momentum() {
    let format_map = |bounce, frame_count| {
        format!(
            "frames {frame_count} \n actor a (0 0 0) 5 mass=1 bounce={bounce} velocity=(240 0 0) \n solid b (30 0 0) 5 mass=3"
        )
    };
    let measure_speed = |bounce, body| {
        (get_last_position(&format_map(bounce, 90), body)[0] - get_last_position(&format_map(bounce, 30), body)[0])
            .round()
    };
    assert_eq!((measure_speed(0, "a"), measure_speed(0, "b")), (60.0, 60.0));
    assert_eq!((measure_speed(1, "a"), measure_speed(1, "b")), (-120.0, 120.0));
}

#[test]
fn massless_mover_does_not_recoil() {
    let map = "frames 60 \n actor a (0 0 0) 5 bounce=1 velocity=(60 0 0) \n solid b (30 0 0) 5 mass=1000";
    assert!(get_last_position(map, "a")[0] >= 59.0 && get_last_position(map, "b")[0] >= 108.0);
}

#[test]
fn continuous_push_is_one_contact() {
    for drag in ["", "drag=50", "drag=5000", "drag=90000"] {
        let (player_line, crate_line) = ("player (0 0 0)\n", format!("solid crate (103 0 0) 20 mass=2 {drag}\n"));
        let actor_line = player_line.replace("player", "actor player").replace(")", ") 32");
        for bodies in [format!("{player_line}{crate_line}"), format!("{crate_line}{actor_line}")] {
            let map = format!("{bodies}frames 90 \n script player: move (300 0 0) for 90f");
            assert_eq!(list_events(&map, CONTACT_KINDS), ["11 touch player crate"], "{drag}");
            assert!(get_last_position(&map, "crate")[0] > 120.0);
        }
    }
}

#[test]
fn push_converts_static_cylinder_to_mover() {
    let map = "solid rock (0 0 0) 5 drag=600 \n trigger t (0 0 0) 9 \n at 3f: push rock (600 0 0)";
    assert_eq!(list_events(map, "push touch release"), ["3 push rock", "3 touch rock t change", "4 release rock t"]);
    assert_eq!(get_last_position(map, "rock"), [300.0, 0.0, 0.0]);
}

#[test]
fn launch_height_is_independent_of_fps() {
    for (fps, launch) in
        [(30, "velocity=(0 400 0)"), (60, "\nat 1f: push a (0 400 0)"), (144, "\nat 1f: change a velocity=(0 400 0)")]
    {
        let trace = trace_map(&format!("fps {fps}\nactor a (0 0 0) 1 {launch}"));
        assert_eq!(trace.iter().filter_map(|event| event["pos"][1].as_f64()).fold(0.0, f64::max), 40.0);
    }
}

#[test]
fn elastic_body_under_ceiling_comes_to_rest() {
    let trace = trace_map("block lid (-9 30 -9) (9 40 9)\nactor a (0 0 0) 1 9 bounce=1\nscript a: jump");
    assert_eq!(trace[trace.len() - 1]["reason"], "rest");
}

#[test]
fn body_falls_when_flying_is_cleared() {
    assert_eq!(get_last_position("ground 0\nactor a (0 50 0) 1 flying\nat 1f: change a flying=false", "a"), [0.0; 3]);
}
