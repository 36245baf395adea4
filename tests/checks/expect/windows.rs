//! `after` and `within`.

use super::{assert_load_errors, assert_results, render_failures};
use crate::WALK_MAP;
use crate::common::create_proptest_config;
use proptest::prelude::*;

#[test]
fn after_counts_only_later_frames() {
    assert_results(
        WALK_MAP,
        &[
            ("expect touch gate after 16f", &[]),
            ("expect touch player gate by 17f times 1 after 0.25s", &[]),
            ("expect collision gate after 20f times 3", &[]),
            ("expect no touch gate after 17f", &[]),
            ("expect no touch gate after 1000f", &[]),
            ("expect touch gate after 17f", &["no `touch gate` after frame 17", "the nearest was frame 17"]),
            ("expect collision gate after 30f by 40f", &["after frame 30 and by frame 40", "nearest was frame 23"]),
            ("expect no touch gate after 16f", &["it happened 1 time after frame 16"]),
        ],
    );
}

#[test]
fn window_without_checked_frames_fails() {
    assert_results(
        WALK_MAP,
        &[
            ("frames 20\nexpect no release gate after 20f", &["ended too early", "frame 21"]),
            ("frames 20\nexpect release gate after 20f times 0", &["ended too early"]),
            ("frames 20\nexpect no release gate after 19f", &[]),
            ("expect no touch gate after 30f by 0.5s", &["range of frames is empty", "at 60 fps"]),
            ("fps 10\nexpect no touch gate after 0.11s by 0.12s", &["range of frames is empty"]),
        ],
    );
}

#[test]
fn within_limits_the_delay_after_the_previous_event() {
    assert_results(
        WALK_MAP,
        &[
            ("expect touch gate then release gate within 7f", &[]),
            ("expect collision gate then release gate within 1f", &[]),
            ("expect collision gate then touch gate within 0f", &[]),
            ("expect touch gate then collision gate after 20f times 3 within 6f", &[]),
            ("expect touch gate then collision gate after 20f times 3 within 5f", &["shortest delay was 6 frames"]),
            ("expect touch gate then release gate within 0.1s", &["7 frames, and `within` allows 6", "17", "24"]),
            ("expect touch gate then touch gate within 9f", &["no `touch gate` came after"]),
        ],
    );
}

#[test]
fn misplaced_qualifier_is_an_error() {
    assert_load_errors(
        WALK_MAP,
        &[
            ("expect touch gate within 1s", "delay between two events"),
            ("expect no touch gate within 1s", "delay between two events"),
            ("expect touch gate then release gate times 0 within 1s", "delay between two events"),
            ("expect no touch gate after 2s by 2s", "no frame is in this range"),
            ("expect touch gate after 1s at 2s", "takes no `after`"),
            ("expect touch gate after 1s after 2s", "only one `after`"),
            ("expect touch gate after 2", "add a unit"),
        ],
    );
}

#[test]
fn qualifiers_can_be_body_names() {
    assert_results(
        &format!("{WALK_MAP}trigger after (0 0 100) 3\ntrigger within (0 0 250) 3"),
        &[
            ("expect touch player after", &[]),
            ("expect touch after after 1f then touch player within within 1s", &[]),
            ("expect touch after then touch within by 1s", &[]),
        ],
    );
}

/// Tests every choice. `signals` are frames and names, and `parts` are names and maximum delays.
fn has_valid_choice(signals: &[(u32, u8)], parts: &[(u8, u32)], previous_frame: Option<u32>) -> bool {
    let Some((&(expected_name, max_delay), later_parts)) = parts.split_first() else { return true };
    signals.iter().enumerate().any(|(index, &(frame, name))| {
        name == expected_name
            && previous_frame.is_none_or(|previous_frame| frame - previous_frame <= max_delay)
            && has_valid_choice(&signals[index + 1..], later_parts, Some(frame))
    })
}

proptest! {
    #![proptest_config(create_proptest_config(300))]
    #[test]
    fn within_matches_exhaustive_search(
        mut signals in prop::collection::vec((0..20_u32, 0..3_u8), 1..14),
        parts in prop::collection::vec((0..3_u8, 0..6_u32), 2..5),
    ) {
        signals.sort_by_key(|&(frame, _)| frame);
        let mut map: String = signals.iter().map(|(frame, name)| format!("at {frame}f: signal s{name}\n")).collect();
        map += &format!("expect signal s{}", parts[0].0);
        map.extend(parts[1..].iter().map(|(name, delay)| format!(" then signal s{name} within {delay}f")));
        prop_assert_eq!(render_failures(&map).is_empty(), has_valid_choice(&signals, &parts, None), "{}", map);
    }
}
