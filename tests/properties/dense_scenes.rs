//! Scenes in which one cache does most of the work give the events of the exhaustive search.

use crate::check_matches_exhaustive_trace;
use crate::common::create_proptest_config;
use fastrand::Rng;
use proptest::prelude::*;

fn format_vector(rng: &mut Rng, extent: i32, y: i32) -> String {
    format!("({} {y} {})", rng.i32(-extent..=extent), rng.i32(-extent..=extent))
}

fn choose_text(rng: &mut Rng, texts: &[&'static str]) -> &'static str {
    texts[rng.usize(..texts.len())]
}

fn format_room(floor_y: i32, ceiling_y: i32, [left, right]: [i32; 2], material: &str) -> String {
    format!(
        "room\nfloor {floor_y}\nceil {ceiling_y}\nusemtl {material}\nwall {left} -90\nwall {left} 90\nwall {right} 90\nwall {right} -90"
    )
}

/// Two spawners, each with forty equal actors at one position.
fn generate_piles(rng: &mut Rng) -> Vec<String> {
    let mut lines = vec!["frames 30".to_owned()];
    for name in ["a", "b"] {
        let attributes = choose_text(rng, &["", "", "mass=1", "step=40", "flags=A ignores=B", "flags=B"]);
        let (step, next_step) = (format_vector(rng, 200, 0), choose_text(rng, &["wait 2f", "jump 30", "goto (0 0 0)"]));
        lines.push(format!(
            "actor {name} {} 12 off {attributes}\nat 1f: repeat 40: spawn {name}",
            format_vector(rng, 40, 0)
        ));
        lines.push(format!("script {name}: repeat: move {step} for {}f; {next_step}", rng.u32(3..20)));
    }
    for declaration in ["solid s _ 12", "trigger t _ 20", "solid low _ 20 3", "trigger m _ 5 velocity=(99 0 9)"] {
        lines.push(declaration.replace('_', &format_vector(rng, 60, 0)));
    }
    lines.push(format!("at 9f: {}", choose_text(rng, &["disable a#3", "teleport a#5 (9 0 9)", "push a#4 (99 99 0)"])));
    lines
}

/// Eight stories, whose actors climb, jump, fly and fall from one to another.
fn generate_stories(rng: &mut Rng) -> Vec<String> {
    let mut lines = vec!["frames 60\nground -50".to_owned()];
    for story in 0..8 {
        let (y, x) = (50 * story, rng.i32(-80..50));
        let material = choose_text(rng, &["null", "brick"]);
        lines.push(format_room(y, y + rng.i32(30..=50), [-rng.i32(60..150), rng.i32(60..150)], material));
        lines.push(format_room(y + rng.i32(1..15), y, [x, x + 30], "brick"));
        let attributes = choose_text(rng, &["", "", "flying", "step=30", "step=100"]);
        let rise = rng.i32(-200..200);
        lines.push(format!("actor a{story} {} 8 20 {attributes}", format_vector(rng, 50, y)));
        lines.push(format!("script a{story}: repeat: move {} for 25f; jump 60", format_vector(rng, 300, rise)));
        lines.push(format!(
            "{} b {} 15 {}",
            choose_text(rng, &["solid", "trigger"]),
            format_vector(rng, 50, y),
            rng.u32(3..70)
        ));
    }
    lines
}

fn generate_diagonal_fences(rng: &mut Rng) -> Vec<String> {
    let mut lines = vec!["frames 30".to_owned()];
    for index in 0..12 {
        lines.push(format!("fence f {} {}", format_vector(rng, 2000, 0), format_vector(rng, 2000, 0)));
        let (role, speed) = (choose_text(rng, &["actor", "trigger"]), rng.choice([500, 90_000]).unwrap());
        lines.push(format!("{role} a{index} {} 40", format_vector(rng, 1000, 0)));
        lines.push(format!(
            "script a{index}: move {} for 20f; teleport self {}",
            format_vector(rng, speed, 0),
            format_vector(rng, 900, 0)
        ));
    }
    lines
}

/// More walkers than one batch of turns has, in each other's way.
fn generate_crowd(rng: &mut Rng) -> Vec<String> {
    let mut lines = vec![format!("frames 40\nplayer (0 0 0) velocity={}", format_vector(rng, 300, 0))];
    for index in 0..70 {
        lines.push(format!("actor a{index} {} 12", format_vector(rng, 500, 0)));
        lines.push(format!(
            "script a{index}: repeat: move {} for {}f; wait 1f",
            format_vector(rng, 400, 0),
            rng.u32(5..40)
        ));
    }
    lines.push(format!("trigger aura (0 0 0) 30 follows=a{}", rng.u32(..70)));
    lines
}

proptest! {
    #![proptest_config(create_proptest_config(12))]

    #[test]
    fn piles_match_exhaustive_trace(seed: u64) {
        check_matches_exhaustive_trace(&generate_piles(&mut Rng::with_seed(seed)).join("\n"))?;
    }

    #[test]
    fn stories_match_exhaustive_trace(seed: u64) {
        check_matches_exhaustive_trace(&generate_stories(&mut Rng::with_seed(seed)).join("\n"))?;
    }

    #[test]
    fn diagonal_fences_match_exhaustive_trace(seed: u64) {
        check_matches_exhaustive_trace(&generate_diagonal_fences(&mut Rng::with_seed(seed)).join("\n"))?;
    }

    #[test]
    fn crowd_matches_exhaustive_trace(seed: u64) {
        check_matches_exhaustive_trace(&generate_crowd(&mut Rng::with_seed(seed)).join("\n"))?;
    }
}
