use crate::common::{TestDirectory, parse_map, run_to_jsonl};
use mapsim::print::Json;
use mapsim::{Action, Cause, Change, DVec3, Event, EventKind, EventKinds, Filter, Map, Options, State, World};
use std::assert_matches;

const MAP: &str = "counter score \n trigger coin (50 0 0) 5 \n block door (90 0 -9) (99 0 9) \n actor a (0 0 0) 5 \n on signal paid: add score 5";

#[test]
fn program_can_steer_body_and_handle_events() {
    let map = parse_map(MAP);
    let mut world = World::new(&map).unwrap();
    let [actor, coin] = ["a", "coin"].map(|name| world.find(name).unwrap());
    world.apply(Action::Steer(actor, DVec3::X * 600.0)).unwrap();
    while !world.step().unwrap().iter().any(|event| event.kind() == EventKind::Touch) {}
    assert_eq!((world.frame().0, world.position(actor).x), (5, 50.0));

    let events = world.apply(Action::Remove(coin)).unwrap();
    assert_matches!(events, [Event::Body { kind: EventKind::Remove, .. }, Event::Release(contact)] if contact.cause == Some(Cause::Action(EventKind::Remove)));
    assert_matches!(
        world.apply(Action::Signal("paid", None, None)).unwrap(),
        [Event::Signal { .. }, Event::Counter { value: 5, .. }]
    );
    assert_eq!((world.state(coin), world.touching().count()), (State::Removed, 0));
}

#[test]
fn rejected_action_has_no_effect() {
    let map = parse_map(MAP);
    let mut world = World::new(&map).unwrap();
    let [actor, door] = ["a", "door"].map(|name| world.find(name).unwrap());
    for action in [
        Action::Change(door, Change::Radius(1.0)),
        Action::Push(actor, DVec3::NAN),
        Action::Change(actor, Change::Radius(0.0)),
        Action::Change(actor, Change::Only(&["coin"])),
        Action::Add(Some(actor), "score", 1),
        Action::Run("coin", actor),
    ] {
        assert!(world.apply(action).is_err(), "{action:?}");
    }
    assert_eq!(world.step().unwrap(), []);
}

/// Accepts one byte per call, so that the simulation thread outpaces the writer and encodes batches too.
struct SingleByteWriter<'a>(&'a mut Vec<u8>);

impl std::io::Write for SingleByteWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.write(&bytes[..bytes.len().min(1)])
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

#[test]
fn background_json_matches_single_threaded_json() {
    let map = parse_map(
        "frames 300 \n trigger a_name_too_long_to_be_kept_ready_made (0 0 0) 999 \n trigger t (0 0 0) 999
        actor a (0 0 0) 1 flags=A ignores=A velocity=(9 0 0) \n every 3f: spawn a",
    );
    let create_world = || World::with_options(&map, Options { events: EventKinds::ALL, ..Options::default() }).unwrap();
    for is_document in [false, true] {
        let (mut expected, mut actual) = (Vec::new(), Vec::new());
        let create_printer =
            |buffer| if is_document { Json::document } else { Json::lines }(SingleByteWriter(buffer), Filter::new(EventKinds::ALL));
        mapsim::run(&mut create_world(), None, create_printer(&mut expected)).unwrap();
        let background_printer = create_printer(&mut actual);
        std::thread::scope(|scope| {
            mapsim::run(&mut create_world(), None, background_printer.in_background(scope, &map))
        })
        .unwrap();
        assert!(expected.len() > 4_000_000, "{}", expected.len());
        assert!(expected == actual);
    }
}

#[test]
fn unloaded_source_is_quoted_only_if_file_is_unchanged() {
    let text = format!("# {}\nactor a (0 0 0) 1\nat 1f: signal x\non signal x: signal x\n", "-".repeat(4 << 20));
    let directory = TestDirectory::with_files(&[("map.txt", &text)]);
    let [unchanged, changed] = [(); 2].map(|()| {
        let mut map = Map::load(directory.get_path("map.txt")).unwrap();
        map.shelve_text();
        map
    });
    let get_error_message = |map| World::new(map).unwrap().step().unwrap_err().to_string();
    assert!(
        get_error_message(&unchanged).contains("map.txt:4:1") && get_error_message(&unchanged).contains("on signal x"),
        "{}",
        get_error_message(&unchanged)
    );
    directory.write_file("map.txt", text.replace("signal x", "signal y"));
    let message = get_error_message(&changed);
    assert!(message.contains("chain of rules") && message.contains("has changed since it was read"), "{message}");
    assert!(!message.contains("signal y"), "{message}");
}

#[test]
fn serde_json_parses_each_line_to_original_event() {
    let text = std::fs::read_to_string(crate::common::get_project_path("maps/bashing.txt"))
        .unwrap()
        .replace("bullseye", "b\\ü\"ll");
    let (map, options) = (parse_map(&text), Options { events: EventKinds::ALL, ..Options::default() });
    let mut lines = crate::common::parse_jsonl(&run_to_jsonl(&map, options)).into_iter();
    let mut world = World::with_options(&map, options).unwrap();
    while !world.is_stopped() {
        for event in world.events() {
            let line = lines.next().unwrap();
            let get_string = |key| line.get(key).map(|value| value.as_str().unwrap().to_owned());
            assert_eq!(
                (line["frame"].as_u64(), get_string("event").as_deref()),
                (Some(world.frame().0), Some(event.kind().word()))
            );
            assert_eq!(
                [get_string("actor"), get_string("other")],
                [event.actor(), event.other()].map(|id| id.map(|id| world.name(id).into_owned()))
            );
            assert_eq!(get_string("name").as_deref(), event.name().map(|name| map.spell(name)));
            assert_eq!(
                get_string("cause").as_deref(),
                event.contact().and_then(|contact| contact.cause).map(Cause::word)
            );
            assert_eq!(
                line["value"].as_i64(),
                if let Event::Counter { value, .. } = *event { Some(value) } else { None }
            );
            let position = serde_json::from_value::<Option<[f64; 3]>>(line["pos"].clone()).unwrap();
            assert_eq!(position, event.pos().map(|position| ((position * 1000.0).round() / 1000.0).to_array()));
        }
        world.step().unwrap();
    }
}
