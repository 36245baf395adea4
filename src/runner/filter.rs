//! Which events a printer shows. Rules and checks see them all regardless.

use crate::map::{BodyDefinition, BodyId, Map, create_glob_matcher};
use crate::parser::{Error, EventKind, RawSelectorKey, suggest_similar_name};
use crate::world::{Event, EventKinds, World};

/// The kinds of event to show, and whose. `start` and `end` are always shown.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    kinds: EventKinds,
    /// For each declared body, whether it and its spawned copies are shown.
    shown_declarations: Option<Vec<bool>>,
    /// Single bodies, by their names in the trace.
    shown_instances: Vec<String>,
}

impl Filter {
    /// Shows these kinds, of every body.
    pub fn new(kinds: EventKinds) -> Self {
        Self { kinds, ..Self::default() }
    }

    /// Shows only events that name a body which `who` selects: a name, a glob or a `@FLAG`, as declared. Calls add up.
    pub fn only(mut self, map: &Map, who: &str) -> Result<Self, Error> {
        let name = |body: &BodyDefinition| map.spell(body.instance_name.name);
        // A body of a game's level can also be named without the level.
        let local_name = |body: &BodyDefinition| {
            let qualified_name = map.game.table.split_qualified_name(name(body)).filter(|_| !who.contains('/'));
            qualified_name.map_or(name(body), |(_, local_name)| local_name)
        };
        // A name that a body has is that name, whatever letters are in it.
        let selector = RawSelectorKey::new(who, map.bodies.iter().any(|body| name(body) == who));
        let selected: Vec<bool> = match selector {
            RawSelectorKey::Name(expected, None) => {
                map.bodies.iter().map(|body| local_name(body) == expected).collect()
            }
            RawSelectorKey::Name(expected, _) => map.bodies.iter().map(|body| name(body) == expected).collect(),
            RawSelectorKey::Glob(glob) => map.bodies.iter().map(local_name).map(create_glob_matcher(glob)).collect(),
            RawSelectorKey::Flag(flag) => map
                .bodies
                .iter()
                .map(|body| map.attributes[body.attributes_id].flags.iter().any(|&has| map.spell(has) == flag))
                .collect(),
        };
        if !selected.contains(&true) {
            let mut error = Error::new(format!("`{who}` selects no body"));
            error.diagnostics[0].help.extend(suggest_similar_name(who, map.bodies.iter().map(name)));
            return Err(error);
        }
        let families = self.shown_declarations.get_or_insert_with(|| vec![false; map.bodies.len()]);
        match selector {
            RawSelectorKey::Name(name, Some(number)) => {
                self.shown_instances.extend([who.to_owned()].into_iter().chain((number == 1).then(|| name.to_owned())))
            }
            _ => families.iter_mut().zip(selected).for_each(|(shown, selected)| *shown |= selected),
        }
        Ok(self)
    }

    /// The kinds that it shows.
    pub fn kinds(&self) -> EventKinds {
        self.kinds
    }

    #[inline]
    pub(crate) fn shows_body(&self, world: &World, id: BodyId) -> bool {
        self.shown_declarations.as_ref().is_none_or(|families| {
            families[world.get_declared_id(id).index()]
                || !self.shown_instances.is_empty() && self.shown_instances.iter().any(|name| *name == world.name(id))
        })
    }

    /// Whether it shows an event.
    #[inline(always)]
    pub fn shows(&self, world: &World, event: &Event) -> bool {
        let kind = event.kind();
        self.kinds.contains(kind) && (self.shown_declarations.is_none() || self.shows_any_body(world, event))
            || kind == EventKind::Start
    }

    fn shows_any_body(&self, world: &World, event: &Event) -> bool {
        event.actor().into_iter().chain(event.other()).any(|id| self.shows_body(world, id))
    }

    /// The open contacts of the bodies that it shows.
    pub(crate) fn iter_open_contacts<'a>(&'a self, world: &'a World) -> impl Iterator<Item = (BodyId, BodyId)> + 'a {
        world.touching().filter(|&(actor, other)| self.shows_body(world, actor) || self.shows_body(world, other))
    }
}
