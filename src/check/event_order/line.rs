//! One event as a line: `KIND [BODY [BODY]] [name=NAME] [value=N]`, with the tokens of the text trace.

use crate::parser::EventKind;
use crate::print::quote_name;
use crate::world::{Event, World};
use smallvec::SmallVec;

/// Whether order snapshots have this kind. The others depend on the frame rate or on the exact path.
fn is_ordered_kind(kind: EventKind) -> bool {
    use EventKind::{Ceiling, Collision, End, Floor, Move, Start, Wall};
    !matches!(kind, Start | Collision | Wall | Floor | Ceiling | Move | End)
}

/// `None` for an event that order snapshots omit.
pub fn format_event(world: &World, event: &Event) -> Option<String> {
    if !is_ordered_kind(event.kind()) || event.contact().is_some_and(|contact| contact.echo) {
        return None;
    }
    let ids = event.actor().into_iter().chain(event.other());
    let mut bodies: SmallVec<_, 2> = ids.map(|id| (Some(id) != world.map().player, world.name(id))).collect();
    // Which of two movers reports their contact depends on the timing.
    if event.kind().is_contact() {
        bodies.sort();
    }
    let mut text = event.kind().word().to_owned();
    bodies.iter().for_each(|(_, name)| text.extend([" ", &quote_name(name)]));
    if let Some(name) = event.name() {
        text.extend([" name=", &quote_name(world.map().spell(name))]);
    }
    if let Event::Counter { value, .. } = event {
        text += &format!(" value={value}");
    }
    Some(text)
}

/// Splits at the spaces that are outside quotes and parentheses.
fn split_tokens(text: &str) -> impl Iterator<Item = &str> {
    let (mut closing_delimiter, mut is_escaped) = (None, false);
    let is_separator = move |character: char| {
        match (closing_delimiter, character) {
            _ if std::mem::take(&mut is_escaped) => {}
            (Some(_), '\\') => is_escaped = true,
            (Some(delimiter), _) => closing_delimiter = (character != delimiter).then_some(delimiter),
            (None, '"') => closing_delimiter = Some('"'),
            (None, '(') => closing_delimiter = Some(')'),
            (None, _) => return character.is_ascii_whitespace(),
        }
        false
    };
    text.split(is_separator).filter(|token| !token.is_empty())
}

fn parse_ordered_kind(token: Option<&str>) -> Option<EventKind> {
    token.and_then(EventKind::named).filter(|&kind| is_ordered_kind(kind))
}

/// Returns a stored line with single spaces, or `None` if it is not an event.
pub fn normalize_order_line(text: &str) -> Option<String> {
    /// A signal's kind, bodies and name, or a counter's kind, body, name and value.
    const MAX_TOKEN_COUNT: usize = 4;
    let tokens: Vec<_> = split_tokens(text).collect();
    parse_ordered_kind(tokens.first().copied())?;
    (2..=MAX_TOKEN_COUNT).contains(&tokens.len()).then(|| tokens.join(" "))
}

/// Converts a line of a text trace.
pub fn strip_frames_and_position(text: &str) -> String {
    split_tokens(text).skip(1).filter(|token| !token.starts_with('(')).collect::<Vec<_>>().join(" ")
}

/// The distinct subjects of the event `text`. An event that has none is its own subject, so that it is counted.
pub fn list_subjects(text: &str) -> SmallVec<&str, 2> {
    let (mut tokens, mut subjects) = (split_tokens(text), SmallVec::new());
    if let Some(kind) = parse_ordered_kind(tokens.next()) {
        for token in tokens {
            let is_body = token.starts_with('"') || !token.contains('=');
            let is_global_counter = kind == EventKind::Counter && subjects.is_empty();
            if (is_body || is_global_counter) && !subjects.contains(&token) {
                subjects.push(token);
            }
        }
    }
    if subjects.is_empty() {
        subjects.push(text);
    }
    subjects
}
