use crate::common::{TestDirectory, get_last_position, list_events, trace_map};

const MAP: &str = "# café\nv 0 0 90\ntrigger médaille -1 9\nplayer (0 0 0) speed=600 flags=A,B\nscript player:\n  goto médaille # there\nend\n";

#[test]
fn encoding_whitespace_and_case_do_not_affect_trace() {
    let encode_utf16 =
        |to_bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{MAP}").encode_utf16().flat_map(to_bytes).collect::<Vec<u8>>();
    let variants = [
        format!("\u{feff}{MAP}").into_bytes(),
        encode_utf16(u16::to_le_bytes),
        encode_utf16(u16::to_be_bytes),
        MAP.replace('\n', "\r\n").into_bytes(),
        MAP.replace('\n', "\r").into_bytes(),
        MAP.replace(' ', "\t").into_bytes(),
        MAP.replace(' ', "\u{a0}").into_bytes(),
        MAP.replace('=', " = ").replace(',', ", ").replace(" (", "(").trim_end().into(),
        MAP.replace("trigger", "TRIGGER").replace("goto", "GoTo").replace("speed", "Speed").into_bytes(),
        [b"# caf\xe9\n", MAP.as_bytes()].concat(),
    ];
    let directory = TestDirectory::with_files(&[("clean.txt", MAP)]);
    let expected = directory.run_sim(&["clean.txt"]).stdout;
    assert!(expected.contains("médaille"));
    for (index, bytes) in variants.iter().enumerate() {
        directory.write_file("my maps/MAP.TXT", bytes);
        assert_eq!(directory.run_sim(&["my maps/MAP.TXT"]).stdout, expected, "variant {index}");
    }
}

#[test]
fn all_number_formats_are_parsed() {
    for x in ["12.5", "+12.5", "012.500", "1.25e1", "125E-1", ".125e2", "12.50000000000000000001"] {
        assert_eq!(
            get_last_position(&format!("actor a ({x} 3. -.5) 1\nscript a: move (0 0 60) for 1f"), "a"),
            [12.5, 3.0, 0.5],
            "{x}"
        );
    }
}

#[test]
fn duplicate_names_are_numbered_and_selectable() {
    let map = "trigger coin (0 0 0) 5 \n trigger null (0 0 0) 5 \n trigger coin (0 0 0) 5 \n trigger coin (0 0 0) 5 off \n actor a (0 0 0) 1 \n change coin#1 off \n at 1f: enable coin#3";
    assert_eq!(
        list_events(map, "touch"),
        ["0 touch a trigger start", "0 touch a coin#2 start", "1 touch a coin#3 enable"]
    );
}

#[test]
fn quoted_token_is_always_a_name() {
    let map = r#"trigger "once" (0 0 0) 5 flags="my flag"
                 actor "red car; #1" (0 0 0) 1
                 counter "red car; #1".laps
                 on touch "once" @"my flag" once: stop
                 on touch "red car; #1" "once" once: add "red car; #1".laps 1"#;
    assert_eq!(trace_map(map).last().unwrap()["counters"]["red car; #1.laps"], 1);
}

#[test]
fn position_may_reference_later_declaration() {
    let map = "player gate \n point gate yard \n area yard (0 5 0) (100 5 40) \n script player: move (60 0 0) for 1f";
    assert_eq!(get_last_position(map, "player"), [51.0, 5.0, 20.0]);
}

#[test]
fn include_is_deduplicated_relative_and_has_local_vertices() {
    let directory = TestDirectory::with_files(&[
        (
            "tests/run.txt",
            "v 0 0 0\ninclude ..\\levels\\one.map\ninclude \"../levels/shared parts.map\"\nplayer -1\nchange player radius=70",
        ),
        ("levels/one.map", "include \"shared parts.map\"\nv 500 0 0\nplayer 1"),
        ("levels/shared parts.map", "v 70 0 0\ntrigger t 1 5"),
    ]);
    let trace = directory.run_sim(&["tests/run.txt"]).stdout;
    assert!(trace.ends_with("\"touching\":[[\"player\",\"t\"]]}\n"), "{trace}");
}
