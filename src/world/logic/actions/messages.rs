//! `add`, `set` and `signal`.

use crate::map::BodyId;
use crate::parser::Name;
use crate::world::event::Event;
use crate::world::logic::context::{ActionError, LogicContext};
use crate::world::state::State;

#[derive(Clone, Copy)]
pub enum CounterUpdate {
    Add(i64),
    Set(i64),
}

/// An `owner` that lacks the counter, or is removed, is skipped.
pub fn update_counter(
    context: &mut LogicContext,
    owner: Option<BodyId>,
    name: Name,
    update: CounterUpdate,
) -> Result<(), ActionError> {
    let (map, is_removed) =
        (context.get_map(), owner.is_some_and(|id| context.state.bodies.get(id).state == State::Removed));
    let Some(counter) = context.state.counters.get_mut(owner, name).filter(|_| !is_removed) else { return Ok(()) };
    let value = match update {
        CounterUpdate::Add(amount) => counter
            .checked_add(amount)
            .ok_or_else(|| format!("`{}` is past the limit of a counter, ±2^63", map.spell(name)))?,
        CounterUpdate::Set(value) => value,
    };
    if std::mem::replace(counter, value) != value {
        context.log.events.push(Event::Counter { name, value, actor: owner });
    }
    Ok(())
}

pub fn send_signal(context: &mut LogicContext, name: Name, recipient: Option<BodyId>, attached: Option<BodyId>) {
    let is_removed = |id: &BodyId| context.state.bodies.get(*id).state == State::Removed;
    if recipient.is_some_and(|id| is_removed(&id)) {
        return;
    }
    if let Some(removed) = attached.filter(is_removed) {
        context.queue.record_unnamed_body(context.log.events.len(), removed);
    }
    context.log.events.push(Event::Signal { name, actor: recipient, other: attached.filter(|id| !is_removed(id)) });
}
