//! The fast paths for tile data give the results and errors of the general ones.

use crate::fixtures::*;
use proptest::prelude::*;

/// The summary of `level`, or its error.
fn describe_level(level: &str, lines: &str) -> String {
    let result = try_load_map(&format!("include level.tmx\n{lines}"), &[("level.tmx", level)]);
    result.map_or_else(|error| error, |map| map.levels()[0].to_string().split_once(": read").unwrap().1.to_owned())
}

fn format_layer(name: &str, csv: &str) -> String {
    format!("\n<layer name=\"{name}\" width=\"2\" height=\"2\">\n<data encoding=\"csv\">{csv}</data>\n</layer>\n")
}

proptest! {
    #![proptest_config(create_proptest_config(300))]

    #[test]
    fn fast_paths_change_no_result_or_error(
        csv in "([, \t\r\n]{0,2}(0|0|00|7|12|99999999|268435456|2147483649|4294967296|-1|x|&#49;|<!---->),){3,5}",
        name in "Ground|Walls",
        first_id in prop::sample::select(vec!["1", "1", "8"]),
        suffix in "|||<objectgroup><object x=\"no\"/></objectgroup>|<a></b>",
    ) {
        let level = format_tmx(&(format_layer(&name, &csv) + &suffix));
        let level = level.replace("firstgid=\"1\"", &format!("firstgid=\"{first_id}\""));
        // A DTD disables the removal of payloads, and a statement that may make a tile solid disables the scan.
        let expected = describe_level(&format!("<!DOCTYPE map>\n\n{level}"), "read tiles as solid where absent");
        prop_assert_eq!(describe_level(&format!("<!-- -->\n\n{level}"), "").replace("<!-- -->", "<!DOCTYPE map>"), expected);
    }
}

#[test]
fn data_tag_in_a_comment_or_cdata_section_is_not_markup() {
    let object = r#"<object name="sign" x="8" y="8" width="8" height="8"><properties>
        <property name="a"><![CDATA[<data>12<]]></property></properties></object>"#;
    let level = format_tmx(&format_object_layer("Things", object));
    assert!(describe_level(&level, r#"read objects as solid where a="<data>12<""#).contains("\"Things\": 1 solid"));
    let level = format_tmx(&format_layer("Walls", "1,1,<!-- <data -->1,1"));
    assert!(describe_level(&level, "").contains("\"Walls\": 1 solid"));
}

#[test]
fn scanned_layer_counts_ids_across_blocks() {
    let ids: Vec<_> = (0..900).map(|index| index * index % 1013).collect();
    let level = format_tmx(&format_tile_layer("Ground", 30, &ids));
    assert!(describe_level(&level, "").contains("passed over: tile layer \"Ground\""));
    assert!(describe_level(&level.replace(">0,", ">"), "").contains("it has 899 tiles"));
    assert!(describe_level(&level.replace(">0,", ">0,0,"), "").contains("past the limit of 900 tiles"));
}
