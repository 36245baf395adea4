//! Seeded maps of overlapping shapes, in which no random play may meet a goal that was proved unreachable.

use crate::common::parse_map;
use crate::judge_claims;
use mapsim::explore::ClaimVerdict;
use mapsim::{Action, DVec3, Event, World};

const BODY_COUNT: usize = 7;

/// Their maps take seconds or more to search: each of many states has up to thousands of moves that fit in one frame.
const SLOW_SEEDS: [u64; 4] = [5, 11, 15, 21];

fn generate_map(random: &mut fastrand::Rng, can_jump: bool) -> String {
    let mut map = "ground 0\nfence outer (0 0 0) (600 0 0) (600 0 200) (0 0 200) (0 0 0) height=900\nplayer (25 0 100) radius=20\ncounter count\ninput use\n".to_owned();
    map += if can_jump { "change player jump=30\n" } else { "" };
    for index in 0..BODY_COUNT {
        let (x, z, other_x) =
            (90 + index * 70 + random.usize(..40), random.usize(..200), 100 + index * 70 + random.usize(..60));
        map += &match random.u32(0..7) {
            0 => format!("trigger body{index} ({x} 0 {z}) {}", random.u32(5..60)),
            1 => format!("area body{index} ({x} 0 -10) ({} 0 210)", x + 10),
            2 => format!("solid body{index} ({x} 0 {z}) {}", random.u32(5..40)),
            3 => format!("block body{index} ({x} 0 0) ({} {} 200)", x + 30, random.u32(10..40)),
            4 => format!("fence body{index} ({x} 0 {}) ({other_x} 0 200)", random.u32(0..70)),
            5 => format!("block body{index} ({x} 0 0) ({} {} 200) oneway=(-1 0 0)", x + 10, random.u32(10..100)),
            _ => format!("block body{index} ({x} 0 0) ({} 0 200) off", x + 10),
        };
        let target = random.usize(..BODY_COUNT);
        let event = match random.u32(0..5) {
            0 => format!("release player body{index}"),
            1 => format!("signal use player if player touching body{index}"),
            2 => format!("touch player body{index} if count < 2"),
            _ => format!("touch player body{index}"),
        };
        let steps = match random.u32(0..9) {
            0 => "add count 1".to_owned(),
            // Timers multiply the states of a flight, which would make the test slow.
            1 if !can_jump => format!("disable body{target}; wait 0.3s; enable body{target}"),
            7 => format!("wait until count == 1; toggle body{target}"),
            8 => "signal relay".to_owned(),
            choice => {
                format!("{} body{target}", ["toggle", "toggle", "enable", "disable", "remove"][choice as usize % 5])
            }
        };
        map +=
            &format!("\non {event} {}: {steps}\n", if random.bool() || steps.contains("wait") { "once" } else { "" });
    }
    let [first, second] = [(); 2].map(|()| random.usize(..BODY_COUNT));
    map + &format!("on signal relay: toggle body{first}\nwhen count == 2: disable body{second}\n")
}

#[test]
fn random_plays_touch_no_body_proved_unreachable() {
    let (mut proof_count, mut touch_count) = (0, 0);
    for seed in (0..24).filter(|seed| !SLOW_SEEDS.contains(seed)) {
        let mut random = fastrand::Rng::with_seed(seed);
        let can_jump = seed % 6 == 5;
        let text = generate_map(&mut random, can_jump);
        let claims =
            String::from_iter((0..BODY_COUNT).map(|index| format!("expect cannot touch player body{index}\n")));
        let reports = judge_claims(&format!("{text}{claims}"));
        let proved = reports.iter().enumerate().filter(|(_, report)| report.verdict == ClaimVerdict::Holds);
        let unreachable: Vec<_> = proved.map(|(index, _)| format!("body{index}")).collect();
        proof_count += unreachable.len();
        let map = parse_map(&text);
        for _ in 0..20 {
            let mut world = World::new(&map).unwrap();
            let player = world.find("player").unwrap();
            for _ in 0..600 {
                if random.u32(0..10) == 0 {
                    let heading = DVec3::new(random.f64() * 2.0 - 0.7, 0.0, random.f64() * 2.0 - 1.0);
                    world.apply(Action::Steer(player, heading.normalize() * 500.0)).unwrap();
                }
                world.step().unwrap();
                if random.u32(0..20) == 0 {
                    world.apply(Action::Signal("use", Some(player), None)).unwrap();
                }
                if can_jump && random.u32(0..30) == 0 {
                    world.apply(Action::Jump(player, 30.0)).unwrap();
                }
                for event in world.events() {
                    if let Event::Touch(contact) = event {
                        let name = world.name(contact.other).into_owned();
                        assert!(!unreachable.contains(&name), "seed {seed}: a play touched `{name}`\n{text}");
                        touch_count += 1;
                    }
                }
            }
        }
    }
    assert!(proof_count > 50 && touch_count > 500, "{proof_count} proofs, {touch_count} touches");
}
