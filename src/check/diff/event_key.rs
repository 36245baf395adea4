//! The text fields of an event, encoded as two strings that can be interned: its key and its details.

use crate::parser::{EventKind, split_instance_number};
use smallvec::SmallVec;
use std::borrow::Cow;

/// A token that contains a control character is quoted, so none contains this one.
const SEPARATOR: char = '\u{1f}';

/// The fields that may differ between two events with the same key.
pub const DETAIL_NAMES: [&str; 5] = ["cause", "room", "reason", "fps", "level"];
pub const LEVEL_INDEX: usize = 4;

pub type Token<'a> = Option<Cow<'a, str>>;

/// What identifies an event. A final counter or an open contact has the kind `end`, with a name or two bodies.
#[derive(Clone)]
pub struct DiffKey<'a> {
    pub kind: EventKind,
    pub name: Token<'a>,
    /// The actor and the other body.
    pub bodies: [Token<'a>; 2],
}

impl<'a> DiffKey<'a> {
    /// Appends the encoded key to `output`. The bodies of a contact are sorted, and the result is whether that swapped
    /// them.
    pub fn encode_into(&self, output: &mut String) -> bool {
        let [actor, other] = self.bodies.each_ref().map(Option::as_deref);
        let is_swapped = (self.kind.is_contact() || self.kind == EventKind::End) && actor > other;
        let [first, second] = if is_swapped { [other, actor] } else { [actor, other] };
        output.push_str(self.kind.word());
        encode_tokens(&[self.name.as_deref(), first, second], output);
        is_swapped
    }

    pub fn decode(text: &'a str, is_swapped: bool) -> Self {
        let (kind, tokens) = text.split_at(text.find(SEPARATOR).expect("a key has tokens"));
        let [name, first, second] = decode_tokens(tokens);
        let bodies = if is_swapped { [second, first] } else { [first, second] };
        Self { kind: EventKind::named(kind).expect("a key starts with a kind"), name, bodies }
    }

    /// The keys that match this one and name its bodies as `list_aliases` does, or omit them.
    pub fn list_patterns(&self, list_aliases: fn(&str) -> SmallVec<Cow<str>, 4>) -> Vec<String> {
        let [actors, others] = self.bodies.each_ref().map(|body| {
            let aliases = body.iter().flat_map(|body| list_aliases(body)).map(Some);
            aliases.chain([None]).collect::<Vec<_>>()
        });
        let encode_pattern = |actor: &Token, other: &Token| {
            let mut pattern = String::new();
            let bodies = [actor.clone(), other.clone()];
            DiffKey { kind: self.kind, name: self.name.clone(), bodies }.encode_into(&mut pattern);
            pattern
        };
        let pairs = actors.iter().flat_map(|actor| others.iter().map(move |other| (actor, other)));
        pairs.map(|(actor, other)| encode_pattern(actor, other)).collect()
    }

    /// As a pattern, a key with a greater specificity matches fewer events.
    pub fn compute_specificity(&self) -> usize {
        let get_weight = |body: &Cow<str>| 4 + usize::from(body.contains('#')) + usize::from(body.contains('/'));
        self.bodies.iter().flatten().map(get_weight).sum()
    }
}

/// The names by which a game's log may refer to `body`: with or without its number, and with or without its level.
pub fn list_log_aliases(body: &str) -> SmallVec<Cow<'_, str>, 4> {
    let names = [Some(body), body.rsplit_once('/').map(|(_, local_name)| local_name)].into_iter().flatten();
    let aliases = names.flat_map(|name| match split_instance_number(name) {
        (stem, Some(_)) => [name.into(), stem.into()],
        (_, None) => [name.into(), format!("{name}#1").into()],
    });
    aliases.collect()
}

pub fn is_log_alias(alias: &str, body: &str) -> bool {
    alias == body || list_log_aliases(body).iter().any(|candidate| candidate == alias)
}

/// Quotes `token` as a JSON string if it would be ambiguous.
pub fn quote_token(token: &str) -> Cow<'_, str> {
    match token.is_empty() || token.bytes().any(|byte| matches!(byte, 0..=b' ' | b'"' | b'=')) {
        true => serde_json::Value::from(token).to_string().into(),
        false => token.into(),
    }
}

pub fn encode_tokens(tokens: &[Option<&str>], output: &mut String) {
    for token in tokens {
        output.push(SEPARATOR);
        token.inspect(|token| output.push_str(&quote_token(token)));
    }
}

pub fn decode_tokens<const COUNT: usize>(text: &str) -> [Token<'_>; COUNT] {
    let mut tokens = text.split(SEPARATOR).skip(1).map(|token| match token {
        "" => None,
        _ if token.starts_with('"') => serde_json::from_str::<String>(token).ok().map(Cow::Owned),
        _ => Some(token.into()),
    });
    std::array::from_fn(|_| tokens.next().flatten())
}
