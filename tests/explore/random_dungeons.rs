//! Seeded dungeons, whose verdicts are compared with a brute-force search of the room graph that they were built from.

use crate::assert_verdicts;
use std::collections::{BTreeMap, BTreeSet};

const SIDE_ROOM_COUNT: usize = 3;
const ROOM_COUNT: usize = SIDE_ROOM_COUNT * SIDE_ROOM_COUNT;
const ROOM_SIZE: usize = 400;
const BUTTON_COUNT: usize = 6;
const MAX_COUNT: u32 = 2;
/// More inputs than this in one frame repeat a state.
const MAX_INPUT_COUNT: usize = 6;

#[derive(Clone, Copy)]
enum Effect {
    Door(&'static str, usize),
    Teleport(usize),
    Count,
    Stop,
}

#[derive(Clone, Copy, PartialEq)]
enum Activation {
    Touch,
    /// The input `use` while the player touches the button, any number of times in one frame.
    Input,
    /// A touch, and then a `wait until` the door at this index is open. It works once.
    Deferred(usize),
}

struct Button {
    room: usize,
    activation: Activation,
    fires_once: bool,
    /// It works only once the counter has this value.
    min_count: u32,
    /// It works only while this door is open.
    required_door: Option<usize>,
    effects: Vec<Effect>,
}

struct Dungeon {
    doors: Vec<[usize; 2]>,
    /// For each door, the room from which it can be passed while it is shut.
    oneway_origins: Vec<Option<usize>>,
    initial_open_doors: u32,
    buttons: Vec<Button>,
    exit_room: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct GraphState {
    room: usize,
    open_doors: u32,
    spent_buttons: u32,
    count: u32,
    /// The last button is in its `wait until`.
    is_waiting: bool,
}

fn generate_dungeon(random: &mut fastrand::Rng) -> Dungeon {
    let east = (0..ROOM_COUNT).filter(|room| room % SIDE_ROOM_COUNT + 1 < SIDE_ROOM_COUNT).map(|room| [room, room + 1]);
    let doors: Vec<_> = east.chain((SIDE_ROOM_COUNT..ROOM_COUNT).map(|room| [room - SIDE_ROOM_COUNT, room])).collect();
    let generate_effect = |random: &mut fastrand::Rng| match random.u32(0..16) {
        0 => Effect::Stop,
        1 | 2 => Effect::Teleport(random.usize(..ROOM_COUNT)),
        3 => Effect::Count,
        choice => {
            Effect::Door(["toggle", "toggle", "disable", "enable"][choice as usize % 4], random.usize(..doors.len()))
        }
    };
    let generate_button = |index| {
        let activation = match random.u32(0..3) {
            0 => Activation::Input,
            1 if index + 1 == BUTTON_COUNT => Activation::Deferred(random.usize(..doors.len())),
            _ => Activation::Touch,
        };
        Button {
            room: random.usize(..ROOM_COUNT / 2 + 2),
            activation,
            fires_once: random.u32(0..3) == 0 || matches!(activation, Activation::Deferred(_)),
            min_count: random.u32(0..=MAX_COUNT + 8).saturating_sub(8),
            required_door: (random.u32(0..4) == 0).then(|| random.usize(..doors.len())),
            effects: (0..random.u32(1..4)).map(|_| generate_effect(random)).collect(),
        }
    };
    let buttons = (0..BUTTON_COUNT).map(generate_button).collect();
    let oneway_origins = doors.iter().map(|rooms| rooms.get(random.usize(..10)).copied()).collect();
    let (initial_open_doors, exit_room) = (random.u32(..), random.usize(1..ROOM_COUNT));
    Dungeon { buttons, oneway_origins, initial_open_doors, exit_room, doors }
}

impl Dungeon {
    fn format_map(&self) -> String {
        let format_position = |room, x: usize, z: usize| {
            format!("({} 0 {})", room % SIDE_ROOM_COUNT * ROOM_SIZE + x, room / SIDE_ROOM_COUNT * ROOM_SIZE + z)
        };
        let size = SIDE_ROOM_COUNT * ROOM_SIZE;
        let mut lines = vec![
            format!("fence outer (0 0 0) ({size} 0 0) ({size} 0 {size}) (0 0 {size}) (0 0 0)"),
            "counter count\ninput use".to_owned(),
            format!("player {} radius=12", format_position(0, 200, 200)),
            format!("trigger exit {} 8", format_position(self.exit_room, 320, 320)),
        ];
        for (index, &[room, other]) in self.doors.iter().enumerate() {
            let format_corner = |along, across| {
                if other == room + 1 {
                    format_position(room, across, along)
                } else {
                    format_position(room, along, across)
                }
            };
            let format_box = |start, end| format!("{} {}", format_corner(start, 390), format_corner(end, 410));
            let attribute = if self.initial_open_doors >> index & 1 == 1 { "off" } else { "" };
            lines.push(format!("block wall {}\nblock wall {}", format_box(0, 160), format_box(240, 400)));
            let oneway = self.oneway_origins[index].map_or(String::new(), |origin| {
                let sign = if origin == room { 1 } else { -1 };
                if other == room + 1 { format!("oneway=({sign} 0 0)") } else { format!("oneway=(0 0 {sign})") }
            });
            lines.push(format!("block door{index} {} {attribute} {oneway}", format_box(160, 240)));
        }
        for (index, button) in self.buttons.iter().enumerate() {
            let format_effect = |effect: &Effect| match *effect {
                Effect::Door(action, door) => format!("{action} door{door}"),
                Effect::Teleport(room) => format!("teleport player {}", format_position(room, 200, 200)),
                Effect::Count => "add count 1".to_owned(),
                Effect::Stop => "stop".to_owned(),
            };
            let condition = button.required_door.map(|door| format!("and not door{door} present")).unwrap_or_default();
            let (header, wait) = match button.activation {
                Activation::Input => (format!("signal use player if player touching button{index} and"), String::new()),
                Activation::Touch => (format!("touch player button{index} if"), String::new()),
                Activation::Deferred(door) => {
                    (format!("touch player button{index} if"), format!("wait until not door{door} present;"))
                }
            };
            let (once, steps) =
                (if button.fires_once { "once" } else { "" }, Vec::from_iter(button.effects.iter().map(format_effect)));
            lines.push(format!(
                "trigger button{index} {} 8",
                format_position(button.room, 80 + index % 3 * 110, 70 + index / 3 * 70)
            ));
            lines.push(format!(
                "on {header} count >= {} {condition} {once}: {wait} {}",
                button.min_count,
                steps.join("; ")
            ));
        }
        lines.join("\n")
    }

    /// `None` if the play stops.
    fn apply_effects(&self, index: usize, mut state: GraphState) -> Option<GraphState> {
        for &effect in &self.buttons[index].effects {
            match effect {
                Effect::Door("toggle", door) => state.open_doors ^= 1 << door,
                Effect::Door("disable", door) => state.open_doors |= 1 << door,
                Effect::Door(_, door) => state.open_doors &= !(1 << door),
                Effect::Teleport(destination) => state.room = destination,
                Effect::Count => state.count = MAX_COUNT.min(state.count + 1),
                Effect::Stop => return None,
            }
        }
        Some(state)
    }

    fn end_wait(&self, state: GraphState) -> Option<GraphState> {
        match self.buttons[BUTTON_COUNT - 1].activation {
            Activation::Deferred(door) if state.is_waiting && state.open_doors >> door & 1 == 1 => {
                self.apply_effects(BUTTON_COUNT - 1, GraphState { is_waiting: false, ..state })
            }
            _ => Some(state),
        }
    }

    fn press_button(&self, index: usize, mut state: GraphState) -> Option<GraphState> {
        let button = &self.buttons[index];
        let is_shut = |door| state.open_doors >> door & 1 == 0;
        if state.spent_buttons >> index & 1 == 1
            || state.count < button.min_count
            || button.required_door.is_some_and(is_shut)
        {
            return Some(state);
        }
        state.spent_buttons |= u32::from(button.fires_once) << index;
        match button.activation {
            Activation::Deferred(_) => Some(GraphState { is_waiting: true, ..state }),
            _ => self.apply_effects(index, state),
        }
    }

    /// The states after a frame in which the button at `index` is pressed.
    fn list_press_results(&self, index: usize, state: GraphState) -> Vec<GraphState> {
        let button = &self.buttons[index];
        let is_teleport = |effect: &Effect| matches!(effect, Effect::Teleport(_));
        let can_repeat = button.activation == Activation::Input && !button.effects.iter().any(is_teleport);
        let results = std::iter::successors(Some(state), |&state| self.press_button(index, state)).skip(1);
        results.take(if can_repeat { MAX_INPUT_COUNT } else { 1 }).filter_map(|state| self.end_wait(state)).collect()
    }

    /// The successors of each state that is reachable without touching the button `excluded`.
    fn search_states(&self, excluded: Option<usize>) -> BTreeMap<GraphState, Vec<GraphState>> {
        let start = GraphState { open_doors: self.initial_open_doors, ..GraphState::default() };
        let (mut graph, mut stack) = (BTreeMap::new(), vec![start]);
        while let Some(state @ GraphState { room, open_doors, .. }) = stack.pop() {
            graph.entry(state).or_insert_with(|| {
                let is_passable =
                    |index: usize| open_doors >> index & 1 == 1 || self.oneway_origins[index] == Some(room);
                let doors =
                    self.doors.iter().enumerate().filter(|&(index, rooms)| is_passable(index) && rooms.contains(&room));
                let buttons =
                    (0..BUTTON_COUNT).filter(|&index| self.buttons[index].room == room && Some(index) != excluded);
                let walks = doors.map(|(_, [a, b])| GraphState { room: a + b - room, ..state });
                let successors: Vec<_> =
                    walks.chain(buttons.flat_map(|index| self.list_press_results(index, state))).collect();
                stack.extend(&successors);
                successors
            });
        }
        graph
    }

    fn can_reach_exit(&self, excluded: Option<usize>) -> bool {
        self.search_states(excluded).keys().any(|state| state.room == self.exit_room)
    }

    fn has_softlock(&self) -> bool {
        let graph = self.search_states(None);
        let mut losing: BTreeSet<_> = graph.keys().filter(|state| state.room != self.exit_room).collect();
        while let Some(&state) = losing.iter().find(|&&state| graph[state].iter().any(|next| !losing.contains(next))) {
            losing.remove(state);
        }
        !losing.is_empty()
    }
}

#[test]
fn verdicts_match_brute_force_search() {
    let mut outcomes = BTreeSet::new();
    for seed in 0..80 {
        let dungeon = generate_dungeon(&mut fastrand::Rng::with_seed(seed));
        let expected = [dungeon.can_reach_exit(None), !dungeon.has_softlock(), !dungeon.can_reach_exit(Some(0))];
        let [can, always, cannot] = expected.map(|holds| if holds { "holds" } else { "fails" });
        assert_verdicts(&format!(
            "{}
             expect can touch player exit # {can}
             expect can always touch player exit # {always}
             expect cannot touch player exit before touch player button0 # {cannot}",
            dungeon.format_map()
        ));
        outcomes.extend(expected.into_iter().enumerate());
    }
    assert_eq!(outcomes.len(), 6, "each claim must both hold and fail for some seed: {outcomes:?}");
}
