//! The keys of `replay`.

use crate::common::{create_proptest_config, format_event, parse_jsonl, run_to_jsonl};
use crate::fixtures::*;
use glam::DVec2;
use mapsim::{Map, Options};
use proptest::prelude::*;

fn load_with_keys(map: &str, keys: &str, log: &str) -> Map {
    load_map(&format!("{map}\nreplay log {keys}"), &[("log", log)])
}

fn format_csv(rows: &str) -> String {
    format!("frame,actor,x,y,z\n{}", rows.replace(' ', "\n"))
}

/// All events but `start`, `end`, `move` and `collision`.
fn list_main_events(map: &Map) -> Vec<String> {
    let events = parse_jsonl(&trace_to_jsonl(map));
    let is_main =
        |event: &&serde_json::Value| ["start", "end", "move", "collision"].iter().all(|kind| event["event"] != *kind);
    events.iter().filter(is_main).map(format_event).collect()
}

#[test]
fn logs_of_engines_and_spreadsheets_give_identical_traces() {
    const MAP: &str = "player (9 0 9)\ntrigger t (50 0 10) 4";
    const VECTOR_KEYS: &str = "body=player x=at.x y=none z=at.y";
    let expected = trace_to_jsonl(&load_with_keys(MAP, "", &format_csv("0,player,0,0,0 6,player,100.5,0,20")));
    assert!(expected.contains("release"));
    for (keys, log) in [
        (VECTOR_KEYS, "frame,at\n0,\"(0, 0)\"\n6,\"(100.5, 20.0)\""),
        (
            "",
            r#"{"frame":0,"actor":"player","pos":[0,0,0]}
               {"frame":2,"actor":"player","event":"impulse","x":1,"y":2,"z":3}
               {"frame":6,"actor":"player","pos":"(100.5, 0, 20)"}"#,
        ),
        (VECTOR_KEYS, "frame,at,hp\n0,(0, 0),3\n6,(100.50, 20.00),3"),
        (VECTOR_KEYS, "frame,at\n0,Vec3(0.0, 0.0, 1.0)\n6,Vec3(100.5, 20.0, 1.0)"),
        (VECTOR_KEYS, "frame;at\n0;(0,00, 0,00)\n6;(100,50, 20,00)"),
        (VECTOR_KEYS, "frame\tat\n0\t{X:0 Y:0}\n6\t{X:100.5 Y:20}"),
        (VECTOR_KEYS, "Engine v4\n\n{\"frame\":0,\"at\":\"(0, 0)\"}\n{\"frame\":6,\"at\":\"(100.5, 20)\"}"),
        (VECTOR_KEYS, "{\"frame\":0,\"at.x\":0,\"at.y\":0}\n{\"frame\":6,\"at\":[100.5,20]}"),
        ("z=y y=none", "frame,actor,pos\n0,player,[0, 0]\n6,player,[100.5, 20]"),
        (
            "z=y y=none",
            "{\"frame\":0,\"actor\":\"player\",\"x\":0,\"y\":0}\n{\"frame\":6,\"actor\":\"player\",\"x\":100.5,\"y\":20}",
        ),
        ("y=z z=y scale=100", "frame\tactor\tx\ty\tz\n0\tplayer\t0\t0\t0\n6\tplayer\t1,00500000001\t0,2\t0"),
        (
            "TIME=\"Time (s)\" actor = Who",
            "Playtest, monday\nTime (s);Who;X;Y;Z\n7,1;player;100,5;0;20\n7;player;0;0;0",
        ),
        (
            "time=t unit=ms body=player",
            "t,x,y,z,note\n1700000000000,0,0,0\n1700000000050,,,,saved\n1700000000100,100.5,0,20",
        ),
        (
            "frame=fields.n actor=fields.who x=fields.p.0 y=fields.p.1 z=fields.p.2",
            r#"{"level":"INFO","fields":{"n":0,"who":"player","p":[0,0,0]}}
               {"level":"WARN","fields":{"message":"slow frame"}}
               {"level":"INFO","fields":{"n":6,"who":"player","p":"Vec3(100.5, 0.0, 20.0)"}}"#,
        ),
    ] {
        assert_eq!(trace_to_jsonl(&load_with_keys(MAP, keys, log)), expected, "{log}");
    }
}

#[test]
fn missing_columns_are_listed_with_keys_that_read_the_log() {
    for (log, columns, keys) in [
        ("tick,who,px,py,pz\n1,a,0,0,0", "`tick`, `who`, `px`, `py`, `pz`", "frame=tick actor=who x=px y=py z=pz"),
        (
            "Run 4\nticks_msec;name;x;y\n1;a;0,5;0",
            "`ticks_msec`, `name`",
            "time=ticks_msec unit=ms actor=name y=none z=y",
        ),
        ("frame,actor,position\n1,a,(1.5, 2.0)", "`position.x`, `position.y`", "x=position.x y=none z=position.y"),
        (
            "Time,Name,Vel X,Vel Y,Pos X,Pos Y\n1,a,0,0,0,0",
            "`Pos X`",
            "time=Time actor=Name x=\"Pos X\" y=none z=\"Pos Y\"",
        ),
        (r#"{"t":1,"entity":"a","p":[1,2,3]}"#, "`t`, `entity`, `p.0`", "time=t actor=entity x=p.0 y=p.1 z=p.2"),
        (r#"{"frame":1,"actor":"a","pos":{"x":1,"y":2}}"#, "`pos.x`, `pos.y`", "x=pos.x y=none z=pos.y"),
    ] {
        assert_load_error("actor a (0 0 0) 1\nreplay log", &[("log", log)], &[columns, &format!("`{keys}`")]);
        assert!(load_with_keys("actor a (0 0 0) 1", keys, log).has_mover());
    }
}

#[test]
fn invalid_keys_and_values_are_reported_with_cause() {
    let log = format_csv("0,a,0,0,0");
    for (keys, log, cause) in [
        ("scael=2", &*log, "did you mean `scale`"),
        ("scale=0", &log, "above 0"),
        ("scale=2 scale=3", &log, "given twice"),
        ("box=16", &log, "WIDTH,DEPTH"),
        ("unit=ms", &log, "requires `time="),
        ("time=t unit=h", &log, "`s` or `ms`"),
        ("frame=a time=b", &log, "cannot be combined"),
        ("touch=enter", &log, "only to `sim diff`"),
        ("x=", &log, "has no value"),
        ("2.csv", &log, "needs quotes"),
        ("x=east", &log, "no `east` column"),
        ("template=ghost", &log, "no body is named `ghost`"),
        ("tolerance=1", &log, "less than half the width"),
        ("time=frame", &format_csv("0,a,0,0,0 1e12,a,0,0,0"), "10^9 frames"),
        ("time=frame", &format_csv("12:00:01,a,0,0,0"), "not a number"),
        ("", &format_csv("0,a,0,0,0 #DIV/0!,a,5,0,0"), "`#DIV/0!`"),
        ("scale=1e9", &format_csv("0,a,2,0,0"), "±10^9"),
        ("z=y y=none", "frame,actor,pos\n0,a,\"(1,5,2,5)\"", "expected two or three numbers"),
        ("", "f\0r\0a\0m\0e\0", "UTF-16"),
        ("scale=2", "{\"frame\":0,\"event\":\"start\",\"version\":1}", "no keys for a trace"),
    ] {
        assert_load_error(&format!("actor a (0 0 0) 1\nreplay log {keys}"), &[("log", log)], &[cause]);
    }
}

#[test]
fn path_passes_through_rows_between_frames_and_at_equal_times() {
    let map = "actor a (0 0 0) 1\ntrigger t (0 0 50) 1";
    for rows in ["500,0,0 521,0,50 529,0,0", "500,0,0 600,0,50 600,0,0"] {
        let log = format!("t,x,z\n{}", rows.replace(' ', "\n"));
        let frame = if rows.contains("521") { 2 } else { 6 };
        assert_eq!(
            list_contacts(&load_with_keys(map, "time=t unit=ms body=a y=none", &log)),
            [format!("{frame} touch a t"), format!("{frame} release a t")]
        );
    }
}

#[test]
fn time_uses_frame_rate_that_is_declared_later() {
    let map = load_map(
        "actor a (0 0 0) 1\ntrigger t (11 0 0) 0.5\nreplay log time=frame\nfps 10",
        &[("log", &format_csv("3,a,0,0,0 4,a,10,0,0"))],
    );
    assert_eq!(list_contacts(&map), ["10 touch a t"]);
}

#[test]
fn one_file_is_read_once_for_each_set_of_keys() {
    let map = "actor a (0 0 0) 1\nactor b (0 0 9) 1\nreplay log body=a x=ax y=none z=none";
    let map = load_with_keys(map, "body=b x=bx y=none z=none", "frame,ax,bx\n0,0,20\n10,10,10");
    assert_eq!(list_contacts(&map), ["10 touch a b", "10 touch b a"]);
}

#[test]
fn step_beyond_teleport_distance_is_not_swept() {
    let map = "actor a (0 0 0) 1\ntrigger pad (10 0 0) 1\ntrigger pit (50 0 0) 1\ntrigger exit (90 0 0) 1";
    let list_events =
        |map: &str, rows| list_main_events(&load_with_keys(map, "teleport_distance=5 scale=2", &format_csv(rows)));
    let expected = ["2 touch a pad", "2 teleport a", "2 release a pad teleport", "2 touch a exit teleport"];
    let rows = "0,a,0,0,0 1,a,2.5,0,0 2,a,5,0,0 2,a,45,0,0";
    assert_eq!(list_events(map, rows), expected);
    assert_eq!(list_events(&format!("{map}\non touch a pad: teleport a exit"), rows), expected);
    assert_eq!(list_events(map, "0,a,0,0,0 7,a,45,0,0"), ["7 teleport a", "7 touch a exit teleport"]);
}

#[test]
fn no_row_is_dropped_after_several_teleports_in_the_last_frame() {
    let rows: Vec<_> =
        (0..8).map(|index| format!("{index},a,{},0,0 {index}.5,a,{},0,0", index * 100, index * 100 + 5)).collect();
    let map = "actor a (0 0 0) 1\ntrigger t (706 0 0) 1";
    let events =
        list_main_events(&load_with_keys(map, "time=frame unit=ms teleport_distance=50", &format_csv(&rows.join(" "))));
    assert_eq!(events.iter().filter(|event| event.contains("teleport")).count(), 7);
    assert!(events.last().unwrap().ends_with("touch a t"), "{events:?}");
}

#[test]
fn undeclared_actors_are_copies_of_the_template_from_first_row_to_last() {
    let map = "actor bot (0 0 0) 1 flags=BOT off\nchange bot radius=2\ncounter bot.hp 3\ntrigger t (50 0 0) 1
        actor a (0 0 90) 1\non touch @BOT t: add $1.hp -1\nat 1f: enable grunt*\nexpect spawn bot#7";
    let log = format_csv("2,grunt,40,0,0 3,grunt,48,0,0 0,bot#7,0,0,20 1,a,0,0,91");
    let expected = [
        "0 spawn bot#7",
        "0 remove bot#7",
        "2 spawn grunt",
        "3 touch grunt t",
        "3 counter grunt hp 2",
        "3 remove grunt",
        "3 release grunt t remove",
    ];
    assert_eq!(list_main_events(&load_with_keys(map, "template=bot", &log)), expected);
}

#[test]
fn script_of_a_copy_starts_at_its_spawn() {
    let map = "actor bot (0 0 0) 1 off\ncounter bot.age\nscript bot: add self.age 1";
    assert_eq!(
        list_main_events(&load_with_keys(map, "template=bot", &format_csv("5,q,0,0,0 9,q,0,0,0"))),
        ["1 counter bot age 1", "5 spawn q", "6 counter q age 1", "9 remove q"]
    );
}

#[test]
fn copy_that_starts_between_frames_is_swept_from_its_first_row() {
    let map = "actor bot (0 0 0) 1 off\ntrigger t (50 0 0) 1";
    let log = format_csv("0,p,0,0,99 20,q,40,0,0 30,q,60,0,0");
    assert_eq!(
        list_main_events(&load_with_keys(map, "template=bot time=frame unit=ms", &log))[2..],
        ["2 spawn q", "2 touch q t", "2 release q t", "2 remove q"]
    );
}

#[test]
fn box_touches_with_its_corner_and_slides_along_a_wall() {
    let map =
        "player (0 0 0)\ntrigger post (50 0 10) 1\nblock wall (-99 0 -20) (999 0 -10)\narea far (0 0 11) (99 0 20)
        script player: walk post";
    assert_eq!(
        list_contacts(&load_with_keys(map, "box=8,20", &format_csv("100,player,100,0,0"))),
        ["46 touch player post", "55 release player post"]
    );
}

#[test]
fn box_that_fits_a_corridor_has_no_findings() {
    let map = "player (0 0 0)\nfence f (99 0 8) (-9 0 8) (-9 0 -8) (99 0 -8) (99 0 8)\ntrigger pad (40 0 0) 2\ntrigger exit (85 0 0) 2
        on touch player pad: teleport player (60 0 0)";
    let findings = mapsim::check::lint(&load_with_keys(map, "box=14,14", &format_csv("1,player,1,0,0"))).unwrap();
    assert!(findings.is_empty(), "{findings:?}");
}

#[test]
fn tolerance_applies_to_solids_on_every_side_and_not_to_triggers() {
    let map = "actor a (0 0 0) 5 10\nblock wall (20 0 -9) (30 4 9)\narea zone (20 0 -9) (30 0 9)\nactor b (-25 0 0) 5
        script b: move (0 0 0.01) for 9f";
    for shape in ["", "box=10,10"] {
        let list_solid_contacts = |rows| {
            let contacts = list_contacts(&load_with_keys(map, &format!("tolerance=2 {shape}"), &format_csv(rows)));
            contacts.into_iter().filter(|contact| !contact.contains("zone")).collect::<Vec<_>>()
        };
        assert_eq!(list_solid_contacts("1,a,17,0,0 2,a,0,2,0 3,a,25,2,0 4,a,0,2,0 5,a,-17,0,0"), [""; 0]);
        assert_eq!(
            list_solid_contacts("1,a,16,0,0 2,a,16.9,0,0 3,a,17.1,0,0 4,a,16.9,0,0"),
            ["3 touch a wall", "4 release a wall"]
        );
        assert_eq!(list_solid_contacts("1,a,0,3,0 2,a,25,3,0 3,a,25,1.9,0"), ["3 touch a wall"]);
        assert_eq!(list_solid_contacts("1,a,-17.1,0,0"), ["1 touch a b", "1 touch b a"]);
        let map = load_with_keys(map, &format!("tolerance=2 {shape}"), &format_csv("1,a,15.1,0,0"));
        assert_eq!(list_contacts(&map), ["1 touch a zone"]);
    }
}

/// The penetration depth of a box and a convex polygon, or a disc if there is one vertex. Negative if they are apart.
fn compute_depth(center: DVec2, half_extents: DVec2, vertices: &[DVec2], radius: f64) -> f64 {
    if let [vertex] = vertices {
        let gap = (*vertex - center).abs() - half_extents;
        return radius - gap.max(DVec2::ZERO).length() - gap.max_element().min(0.0);
    }
    let normals = vertices.iter().zip(vertices.iter().cycle().skip(1)).map(|(a, b)| (*b - *a).perp().normalize());
    let depths = normals.chain(DVec2::AXES).flat_map(|axis| [axis, -axis]).map(|axis| {
        half_extents.dot(axis.abs())
            - vertices.iter().map(|vertex| (*vertex - center).dot(axis)).fold(f64::MAX, f64::min)
    });
    depths.fold(f64::MAX, f64::min)
}

fn generate_point() -> impl Strategy<Value = DVec2> {
    (-40.0..40.0, -40.0..40.0).prop_map(DVec2::from)
}

proptest! {
    #![proptest_config(create_proptest_config(64))]

    #[test]
    fn swept_box_agrees_with_dense_sampling(
        vertices in prop::collection::vec(generate_point(), 1..4),
        path in prop::collection::vec(generate_point(), 2..6),
        (radius, width, depth, tolerance) in (0.5..9.0, 5.0..20.0, 5.0..20.0, 0.0..2.0),
    ) {
        let corners: String = vertices.iter().map(|vertex| format!("({} 0 {}) ", vertex.x, vertex.y)).collect();
        let solid = [format!("solid s {corners}{radius}"), format!("fence s {corners}"), format!("block s {corners}")];
        let rows: Vec<_> = path.iter().enumerate().map(|(frame, point)| format!("{frame},a,{},0,{}", point.x, point.y)).collect();
        let keys = format!("box={width},{depth} tolerance={tolerance}");
        let map = load_with_keys(&format!("actor a (0 0 0) 1\n{}", solid[vertices.len() - 1]), &keys, &format_csv(&rows.join(" ")));
        let (mut expected, mut was_touching) = (Vec::new(), false);
        for sample in 0..=(path.len() - 1) * 4000 {
            let frame = sample.div_ceil(4000);
            let center = path[frame].lerp(path[frame.saturating_sub(1)], frame as f64 - sample as f64 / 4000.0);
            let is_touching = compute_depth(center, DVec2::new(width, depth) * 0.5, &vertices, radius) > tolerance;
            if std::mem::replace(&mut was_touching, is_touching) != is_touching {
                let (kind, cause) = (if is_touching { "touch" } else { "release" }, if frame == 0 { " start" } else { "" });
                expected.push(format!("{frame} {kind} a s{cause}"));
            }
        }
        prop_assert_eq!(list_contacts(&map), expected);
    }

    #[test]
    fn caches_do_not_change_events_of_boxes_tolerances_and_copies(
        rows in prop::collection::vec((0..3, generate_point()), 2..12),
        keys in prop::sample::select(&["box=6,14", "tolerance=2", "box=14,6 tolerance=2 teleport_distance=60"]),
    ) {
        let map = "actor a (0 0 0) 5\nactor bot (0 0 0) 6 off\nblock wall (-9 0 20) (9 0 30)\nsolid post (20 0 -20) 7
            trigger t (-20 0 0) 9\nactor guard (-40 0 -5) 4\nscript guard: move (20 0 1) for 4s";
        let format_row = |(index, (actor, point)): (usize, &(i32, DVec2))| {
            format!("{},{},{},0,{}", index * 25, ["a", "p", "q"][*actor as usize], point.x, point.y)
        };
        let rows: Vec<_> = rows.iter().enumerate().map(format_row).collect();
        let map = load_with_keys(map, &format!("template=bot {keys}"), &format_csv(&rows.join(" ")));
        prop_assert_eq!(run_to_jsonl(&map, Options::default()), run_to_jsonl(&map, Options { exhaustive: true, ..Options::default() }));
    }
}
