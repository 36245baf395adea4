//! Formats one change as a line of text.

use super::change::{ChangeKind, ComparedFormats, EntryComparator};
use super::entry::{DiffEntry, DiffPayload, EntryKind};
use super::event_key::{DETAIL_NAMES, LEVEL_INDEX, Token, quote_token};
use crate::print::format_position;

pub fn format_change(kind: ChangeKind, entries: [Option<&DiffEntry>; 2], comparator: &EntryComparator) -> String {
    let (old, new) = match entries {
        [Some(old), Some(new)] => (old, new),
        [old, new] => return format_unpaired_entry(old.or(new).expect("a change has an entry"), comparator),
    };
    if kind == ChangeKind::Reordered {
        let [old_label, new_label] = [old, new].map(|entry| format_label(entry, entry, comparator));
        return format!("{}: {new_label} now comes before {old_label}", format_frames(old));
    }
    let label = format_label(old, new, comparator);
    if old.kind == EntryKind::FinalState
        && let (DiffPayload::Value(old_value), DiffPayload::Value(new_value)) = (old.payload, new.payload)
    {
        return format!("{label}: {old_value}, now {new_value}");
    }
    let mut line = format!("{label}: {}", format_frames(old));
    if old.get_frames() != new.get_frames() {
        line += &format!(", now {}", format_frame_range(new));
    }
    if kind == ChangeKind::Changed && comparator.has_position_change(old, new) {
        line += &match (old.payload, new.payload) {
            (DiffPayload::Position(old_position), DiffPayload::Position(new_position))
                if old_position != new_position =>
            {
                let separator = if old.get_frames() == new.get_frames() { "" } else { ";" };
                format!("{separator} at {}, now at {}", format_position(old_position), format_position(new_position))
            }
            _ => ", by another path".to_owned(),
        };
    }
    if comparator.has_field_change(old, new) {
        line.extend(list_field_changes(old, new, comparator).iter().map(|change| format!("; {change}")));
    }
    line
}

fn format_unpaired_entry(entry: &DiffEntry, comparator: &EntryComparator) -> String {
    let mut line = format_label(entry, entry, comparator);
    if entry.kind != EntryKind::FinalState {
        line += &format!(": {}", format_frames(entry));
    }
    match entry.payload {
        DiffPayload::None => line,
        DiffPayload::Position(position) => format!("{line} at {}", format_position(position)),
        DiffPayload::Value(value) => format!("{line}, value {value}"),
    }
}

/// `touch player door cause=teleport`, without the details in which `partner` differs.
fn format_label(entry: &DiffEntry, partner: &DiffEntry, comparator: &EntryComparator) -> String {
    let key = entry.decode_key(&comparator.keys);
    let tokens: String =
        key.name.iter().chain(key.bodies.iter().flatten()).map(|token| format!(" {}", quote_token(token))).collect();
    if entry.kind == EntryKind::FinalState {
        return format!("{}{tokens} at the end", if key.name.is_some() { "counter" } else { "touching" });
    }
    let [details, partner_details] = [entry, partner].map(|entry| entry.decode_details(&comparator.keys));
    let shared_indices = (0..LEVEL_INDEX).filter(|&index| details[index] == partner_details[index]);
    let details = shared_indices
        .filter_map(|index| Some(format!(" {}={}", DETAIL_NAMES[index], quote_token(details[index].as_ref()?))));
    format!("{}{tokens}{}", key.kind.word(), details.collect::<String>())
}

fn list_field_changes(old: &DiffEntry, new: &DiffEntry, comparator: &EntryComparator) -> Vec<String> {
    let format_token = |token: Token| token.map(|token| quote_token(&token).into_owned());
    let [old_details, new_details] = [old, new].map(|entry| entry.decode_details(&comparator.keys).map(format_token));
    let mut fields: Vec<_> = DETAIL_NAMES.into_iter().zip(old_details.into_iter().zip(new_details)).collect();
    if comparator.formats == ComparedFormats::TraceAndLog {
        fields.drain(..LEVEL_INDEX);
    } else {
        if old.key != new.key || comparator.formats == ComparedFormats::TextTraces {
            let [old_bodies, new_bodies] =
                [old, new].map(|entry| entry.decode_key(&comparator.keys).bodies.map(format_token));
            fields.extend(["actor", "other"].into_iter().zip(old_bodies.into_iter().zip(new_bodies)));
        }
        let get_value = |entry: &DiffEntry| match entry.payload {
            DiffPayload::Value(value) => Some(value.to_string()),
            _ => None,
        };
        let get_position = |entry: &DiffEntry| match entry.payload {
            DiffPayload::Position(position) => Some(format_position(position)),
            _ => None,
        };
        let positions = (get_position(old), get_position(new));
        fields.extend((positions.0.is_some() != positions.1.is_some()).then_some(("place", positions)));
        fields.push(("value", (get_value(old), get_value(new))));
    }
    let describe_field = |(name, values): (&str, _)| match values {
        (Some(old), Some(new)) if old != new => Some(format!("{name} {old}, now {new}")),
        (Some(old), None) => Some(format!("the {name} {old} is now missing")),
        (None, Some(new)) => Some(format!("the {name} {new} was missing before")),
        _ => None,
    };
    fields.into_iter().filter_map(describe_field).collect()
}

fn format_frames(entry: &DiffEntry) -> String {
    format!("frame{} {}", if entry.first_frame < entry.last_frame { "s" } else { "" }, format_frame_range(entry))
}

fn format_frame_range(entry: &DiffEntry) -> String {
    match entry.get_frames() {
        (first_frame, last_frame) if first_frame < last_frame => format!("{first_frame}-{last_frame}"),
        (_, frame) => frame.to_string(),
    }
}
