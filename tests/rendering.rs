//! Tests of the `svg` and `html` formats that need no browser. `tests/browser` tests the page's behavior.

mod common;

use common::{TestDirectory, get_project_path};
use roxmltree::{Document, Node};
use serde_json::{Value, json};

const GATE_MAP: &str = "trigger gate (0 0 300) 50
    solid rock (400 0 0) 20
    player (0 0 0)
    actor dog (200 0 0) 10
    script player: goto (0 0 600)
    script dog: goto (200 0 600)";

const MARKUP_NAMES: [&str; 5] =
    ["</script><script>alert(1)", "<!--<script>", "a&amp;b ]]>", "it's {title} $1", "門\u{fffe}"];

fn render_map(map: &str, format: &str, flags: &[&str]) -> String {
    let output =
        TestDirectory::with_files(&[("map.txt", map)]).run_sim(&[&["map.txt", "--format", format], flags].concat());
    assert!(output.exit_code < 2, "{}", output.stderr);
    output.stdout
}

/// The elements with `class` in the plans, excluding their legends.
fn find_elements<'a>(svg: &'a Document, class: &str) -> Vec<Node<'a, 'a>> {
    let plans = svg.root_element().descendants().skip(1).filter(|node| node.has_tag_name("svg"));
    plans
        .flat_map(|plan| plan.children())
        .filter(|node| node.attribute("class").unwrap_or("").split(' ').any(|candidate| candidate == class))
        .collect()
}

fn list_texts(svg: &str, class: &str) -> Vec<String> {
    let get_text = |node: &Node| node.descendants().filter(Node::is_text).filter_map(|node| node.text()).collect();
    find_elements(&Document::parse(svg).unwrap(), class).iter().map(get_text).collect()
}

fn parse_attribute(node: &Node, attribute: &str) -> f64 {
    node.attribute(attribute).unwrap().parse().unwrap()
}

fn extract_page_data(page: &str) -> Value {
    let (_, json) = page.split_once(r#"type="application/json">"#).unwrap();
    serde_json::from_str(json.split_once("</script>").unwrap().0).unwrap()
}

fn format_markup_names_map() -> String {
    let triggers = MARKUP_NAMES.iter().zip(1..).map(|(name, index)| format!("trigger \"{name}\" (0 0 {index}00) 9\n"));
    let scenario =
        format!("player (0 0 0)\nscript player: goto (0 0 700)\nexpect no touch player \"{}\"", MARKUP_NAMES[0]);
    triggers.collect::<String>() + &scenario
}

#[test]
fn readme_svg_is_up_to_date() {
    let map = get_project_path("maps/manor-walk.txt");
    let actual = TestDirectory::with_files(&[]).run_sim(&[map.to_str().unwrap(), "--format", "svg"]).stdout;
    let expected = std::fs::read_to_string(get_project_path("docs/manor-walk.svg")).unwrap();
    assert!(actual == expected, "run `sim maps/manor-walk.txt -o docs/manor-walk.svg`");
}

#[test]
fn extension_selects_format_and_map_directory_does_not_affect_output() {
    let map = format!("{GATE_MAP}\nexpect no touch player gate");
    let directory = TestDirectory::with_files(&[("deep/down/map.txt", &map)]);
    for format in ["svg", "html"] {
        let file = format!("run.{format}");
        assert_eq!(directory.run_sim(&["deep/down/map.txt", "-o", &file]).exit_code, 1);
        assert!(directory.read_file(&file) == render_map(&map, format, &[]));
    }
}

#[test]
fn svg_has_paths_markers_labels_legend_and_scale() {
    let svg = render_map(GATE_MAP, "svg", &[]);
    assert_eq!(list_texts(&svg, "start"), ["player: start", "dog: start"]);
    assert_eq!(list_texts(&svg, "marker"), ["release player gate 46f", "touch player gate 27f"]);
    assert_eq!(list_texts(&svg, "label"), ["player", "dog", "touch gate 27f", "release gate 46f", "gate", "rock"]);
    assert!([">trigger<", ">path<", "100 units", "prefers-color-scheme: dark"].iter().all(|part| svg.contains(part)));
}

#[test]
fn level_without_actors_renders_floors_shaded_by_height() {
    let format_room =
        |name, floor, x| format!("room {name}\nfloor {floor}\nceil 300\nwall {x} 0\nwall {x} 90\nwall 500 0\n");
    let svg = render_map(
        &(format_room("attic", 90, 0) + &format_room("cellar", -40, 900) + "bounds (0 0 0) (900 0 90)"),
        "svg",
        &[],
    );
    assert_eq!(list_texts(&svg, "floor0"), ["cellar: floor -40"]);
    assert_eq!(list_texts(&svg, "floor3"), ["attic: floor 90"]);
    assert_eq!(["wall", "bounds", "path"].map(|class| list_texts(&svg, class).len()), [1, 1, 0]);
}

#[test]
fn z_axis_points_down_and_fast_mover_marker_is_at_crossing() {
    let map =
        "trigger a (0 0 200) 1\ntrigger b (0 0 600) 1\nactor shot (0 0 0) 1\nscript shot: move (0 0 60000) for 1f";
    let svg = render_map(map, "svg", &[]);
    let svg = Document::parse(&svg).unwrap();
    let [triggers, touches] = ["trigger", "touch"].map(|class| find_elements(&svg, class));
    assert!(parse_attribute(&triggers[0], "cy") < parse_attribute(&triggers[1], "cy"));
    for (trigger, touch) in triggers.iter().zip(touches.iter().rev()) {
        assert!((parse_attribute(trigger, "cy") - parse_attribute(touch, "cy")).abs() < 2.0);
    }
}

#[test]
fn labels_do_not_overlap() {
    let triggers: String =
        (0..60).map(|index| format!("trigger pad{index} ({} 0 {}) 5\n", index % 8, index / 8)).collect();
    let svg = render_map(&(triggers + "player (-900 0 0)\nscript player: goto (900 0 0)"), "svg", &[]);
    assert!(svg.contains("No room for"));
    let svg = Document::parse(&svg).unwrap();
    let get_extent = |label: &Node| {
        (parse_attribute(label, "x"), parse_attribute(label, "y"), 6.6 * label.text().unwrap().len() as f64)
    };
    let labels: Vec<_> = find_elements(&svg, "label").iter().map(get_extent).collect();
    assert!(labels.len() > 5);
    for (index, label) in labels.iter().enumerate() {
        assert!(labels[..index].iter().all(|other| (label.1 - other.1).abs() >= 13.0
            || label.0 >= other.0 + other.2
            || other.0 >= label.0 + label.2));
    }
}

#[test]
fn dense_svg_reports_omitted_labels_and_keeps_markers() {
    let coins: String = (1..=400).map(|index| format!("trigger coin ({index}0 0 0) 1\n")).collect();
    let svg = render_map(&(coins + "player (-99 0 0)\nscript player: goto (4100 0 0)"), "svg", &[]);
    assert!(svg.contains("Too busy to label"));
    assert_eq!(list_texts(&svg, "label"), ["player"]);
    assert!(list_texts(&svg, "touch").len() > 100);
}

#[test]
fn teleport_splits_path_and_removed_body_is_dimmed() {
    let svg =
        render_map(&format!("{GATE_MAP}\non touch player gate: teleport player (90 0 400); remove gate"), "svg", &[]);
    assert_eq!(list_texts(&svg, "teleport"), ["player"]);
    assert_eq!(list_texts(&svg, "absent"), ["gate"]);
}

#[test]
fn distant_mover_does_not_expand_viewport() {
    let svg = render_map(&format!("{GATE_MAP}\nscript dog: move (0 0 -1000000) for 9s"), "svg", &[]);
    assert!(svg.contains("Paths go on beyond the edge."));
    assert!(parse_attribute(&find_elements(&Document::parse(&svg).unwrap(), "trigger")[0], "r") > 30.0);
}

#[test]
fn only_and_events_flags_filter_rendered_elements() {
    let svg = render_map(GATE_MAP, "svg", &["--only", "dog"]);
    assert_eq!(list_texts(&svg, "label"), ["dog", "rock", "gate"]);
    let svg = render_map(GATE_MAP, "svg", &["--events", "touch"]);
    assert_eq!(list_texts(&svg, "marker"), ["touch player gate 27f"]);
    assert_eq!(list_texts(&svg, "start").len(), 2);
    let page = extract_page_data(&render_map(GATE_MAP, "html", &["--only", "dog"]));
    assert_eq!((page["bodyNames"].as_array().unwrap().len(), &page["run"]["eventCount"]), (3, &0.into()));
}

#[test]
fn svg_escapes_names() {
    let names = list_texts(&render_map(&format_markup_names_map(), "svg", &[]), "trigger");
    assert_eq!(names, MARKUP_NAMES.map(|name| name.replace('\u{fffe}', "\u{fffd}")));
}

#[test]
fn html_escapes_names() {
    let page = render_map(&format_markup_names_map(), "html", &[]);
    assert_eq!(["<script", "</script", "<!--"].map(|markup| page.matches(markup).count()), [2, 2, 0]);
    let data = extract_page_data(&page);
    assert!(
        MARKUP_NAMES
            .iter()
            .enumerate()
            .all(|(index, name)| data["bodyNames"][index] == name.replace('\u{fffe}', "\u{fffd}"))
    );
}

#[test]
fn html_has_no_external_resources() {
    let page = render_map(&format!("{GATE_MAP}\nexpect no touch player gate"), "html", &[]);
    assert!(["://", " src=", "\nimport ", ".js\";"].iter().all(|part| !page.contains(part)));
}

#[test]
fn failed_check_has_its_frame_position_and_bodies() {
    // The bodies are gate, rock, player and dog, in that order.
    for (line, expected) in [
        ("expect no touch player gate", json!([27, [0.0, 225.0], [2, 0]])),
        ("expect touch player gate by 5f", json!([27, [0.0, 225.0], [2, 0]])),
        ("expect touch dog rock", json!([90, [400.0, 0.0], [3, 1]])),
        ("expect release player gate then touch player gate", json!([27, [0.0, 225.0], [2, 0]])),
        ("expect not rock present", json!([90, [400.0, 0.0], [1]])),
        ("at 9f: expect not player present", json!([9, [0.0, 66.667], [2]])),
    ] {
        let data = extract_page_data(&render_map(&format!("{GATE_MAP}\n{line}"), "html", &["--frames", "90"]));
        let item = &data["items"][0];
        assert_eq!(json!([item["frame"], item["position"], item["bodies"]]), expected, "{line}");
    }
}

#[test]
fn svg_lists_and_marks_failed_checks() {
    let map = format!("{GATE_MAP}\nexpect no touch player gate");
    for (flags, expected) in [(&[][..], &["player", "gate"][..]), (&["--only", "dog"], &["gate"])] {
        let svg = render_map(&map, "svg", flags);
        assert!(["1 check failed", "map.txt:7", "frame 27: touch player gate"].iter().all(|part| svg.contains(part)));
        assert_eq!(list_texts(&svg, "item-ring"), ["1. `expect no touch player gate` failed"]);
        assert_eq!(list_texts(&svg, "marked"), expected);
    }
    assert!(list_texts(&render_map(GATE_MAP, "svg", &[]), "item-ring").is_empty());
}

#[test]
fn svg_ends_right_to_left_name_before_frame_number() {
    let svg = render_map(&GATE_MAP.replace("gate", "שער"), "svg", &[]);
    assert!(list_texts(&svg, "label").contains(&"touch שער\u{200e} 27f".to_owned()));
}

#[test]
fn floors_are_detected_only_where_player_fits_beneath() {
    let format_room = |floor, ceiling| {
        format!("room\nfloor {floor}\nceil {ceiling}\nwall 0 0\nwall 0 900\nwall 900 900\nwall 900 0\n")
    };
    for (map, expected) in [
        (format_room(0, 200) + &format_room(220, 400) + &format_room(400, 600), json!([0.0, 220.0, 400.0])),
        (format_room(0, 900) + &format_room(300, 900), json!([])),
        ("block deck (0 180 0) (500 200 500)".into(), json!([0.0, 200.0])),
        ("block shelf (0 50 0) (500 200 500)".into(), json!([])),
        ("block base (0 0 0) (500 180 500)\nblock lid (0 180 0) (500 200 500)".into(), json!([])),
        (format_room(0, 900) + "block bridge (800 300 0) (3000 320 200)", json!([0.0, 320.0])),
    ] {
        let data = extract_page_data(&render_map(&map, "html", &[]));
        assert_eq!(data["levels"][0]["floorHeights"], expected, "{map}");
    }
}

#[test]
fn svg_has_one_plan_for_each_visited_level_in_order() {
    let map = get_project_path("maps/lighthouse/errand.txt");
    let svg = TestDirectory::with_files(&[]).run_sim(&[map.to_str().unwrap(), "--format", "svg"]).stdout;
    let svg = Document::parse(&svg).unwrap();
    let headings = svg.descendants().filter(|node| node.attribute("class") == Some("heading"));
    assert_eq!(Vec::from_iter(headings.filter_map(|node| node.text())), ["harbor", "tavern", "cellar", "tower"]);
    let players = find_elements(&svg, "body");
    assert!(players.len() == 4 && players.iter().all(|player| (0.0..900.0).contains(&parse_attribute(player, "cx"))));
    assert!(find_elements(&svg, "teleport").is_empty());
}

/// A level of 8 by 3 cells with a wall in column 5, `coin_count` coins, and a door in cell (3, 1).
fn format_level(destination: &str, coin_count: usize) -> String {
    let coins = r#"<object name="coin" x="0" y="0" width="4" height="4"/>"#.repeat(coin_count);
    let property = format!(r#"<properties><property name="to" value="{destination}"/></properties>"#);
    format!(
        r#"<map orientation="orthogonal" width="8" height="3" tilewidth="16" tileheight="16">
        <tileset firstgid="1" name="t" tilewidth="16" tileheight="16"/>
        <layer name="Walls" width="8" height="3"><data encoding="csv">{}</data></layer>
        <objectgroup><object name="door" x="48" y="16" width="16" height="16">{property}</object>{coins}</objectgroup></map>"#,
        ["0,0,0,0,0,1,0,0"; 3].join(",")
    )
}

const GAME_FILE: &str = "levels *.tmx\nfor door: link {self} to tile 1 1 in {to}\nplayer tile 1 1 in a\n";

#[test]
fn run_of_large_game_has_only_levels_that_it_enters() {
    let levels = [format_level("b", 0), format_level("a", 0), format_level("a", 50_001)];
    let game = format!("{GAME_FILE}script player: walk a/door");
    let files = [("a.tmx", &*levels[0]), ("b.tmx", &levels[1]), ("c.tmx", &levels[2]), ("game.txt", &game)];
    let data = extract_page_data(&TestDirectory::with_files(&files).run_sim(&["game.txt", "--format", "html"]).stdout);
    assert_eq!(Vec::from_iter(data["levels"].as_array().unwrap().iter().map(|level| &level["name"])), ["a", "b"]);
    assert!(data["bodyNames"].as_array().unwrap().contains(&"b/Walls".into()));
    assert_eq!(data["levels"][1]["extent"], json!([0.0, 0.0, 128.0, 48.0]));
}

#[test]
fn report_shades_ground_only_where_reachability_was_checked() {
    let levels = [format_level("b", 0), format_level("nowhere", 0), format_level("b", 0)];
    let files = [("a.tmx", &*levels[0]), ("b.tmx", &levels[1]), ("c.tmx", &levels[2]), ("game.txt", GAME_FILE)];
    let directory = TestDirectory::with_files(&files);
    let data = extract_page_data(&directory.run_sim(&["check", "game.txt", "--format", "html"]).stdout);
    let collect_field =
        |list: &str, field: &str| Value::from_iter(data[list].as_array().unwrap().iter().map(|row| row[field].clone()));
    assert_eq!(collect_field("items", "tag"), json!(["broken-link", "unreachable-level"]));
    assert_eq!(collect_field("links", "isFaulty"), json!([false, true, false]));
    assert_eq!([0, 1, 2].map(|index| data["levels"][index]["groundGrid"].is_object()), [true, true, false]);
    let svg = directory.run_sim(&["check", "game.txt", "--format", "svg"]).stdout;
    assert_eq!(["reachable", "unreachable"].map(|class| list_texts(&svg, class).len()), [1, 1]);
    assert_eq!(list_texts(&svg, "marked"), ["b/door"]);
}

#[test]
fn report_of_plain_map_marks_body_and_lists_load_error() {
    let map =
        "fence cage (90 0 0) (300 0 0) (300 0 200) (90 0 200) (90 0 0)\ntrigger gem (200 0 100) 9\nplayer (0 0 0)";
    let directory = TestDirectory::with_files(&[("a.txt", map), ("b.txt", "trigger")]);
    let svg = directory.run_sim(&["check", "a.txt", "b.txt", "--format", "svg"]).stdout;
    assert_eq!(list_texts(&svg, "marked"), ["gem"]);
    assert!(svg.contains("b.txt:1: load-error"));
}

#[test]
fn witness_svg_marks_irreversible_step_and_unreachable_ground() {
    let (map, directory) = (get_project_path("maps/crypt-softlock.txt"), TestDirectory::with_files(&[]));
    directory.run_sim(&["explore", map.to_str().unwrap(), "--goal", "touch player exit", "-o", "run.svg"]);
    let svg = directory.read_file("run.svg");
    assert_eq!(list_texts(&svg, "item"), ["1. walk key", "2. irreversible", "3. unreachable"]);
    assert_eq!(list_texts(&svg, "marked"), ["player", "exit"]);
    assert_eq!(["reachable", "unreachable"].map(|class| list_texts(&svg, class).len()), [0, 1]);
}

#[test]
fn constant_velocity_and_repeated_collisions_do_not_grow_html() {
    let [short_run_size, long_run_size] = ["100", "20000"].map(|frames| {
        let map = "trigger lane (0 0 0) 1000000\nplayer (0 0 0)\nscript player: move (7 0 3) for 1000s";
        render_map(map, "html", &["--frames", frames]).len()
    });
    assert!(long_run_size < short_run_size + 100);
}

#[test]
fn oversized_run_error_suggests_flags() {
    let map = "trigger coin (0 0 0) 1 off\nplayer (0 0 0)\nat 2f: repeat 100000: spawn coin (500 0 0)";
    let directory = TestDirectory::with_files(&[("map.txt", map)]);
    let output = directory.run_sim(&["map.txt", "-o", "run.html"]);
    assert_eq!((output.exit_code, directory.list_file_names()), (2, vec!["map.txt".to_owned()]));
    assert!(
        ["too large to draw", "--only WHO", "--frames 1"].iter().all(|part| output.stderr.contains(part)),
        "{output:?}"
    );
    for flags in [["--frames", "1"], ["--only", "player"]] {
        assert_eq!(directory.run_sim(&[&["map.txt", "-o", "run.html"], &flags[..]].concat()).exit_code, 0);
    }
}
