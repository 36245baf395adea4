//! Resolves selectors, PLACEs and counters against the current state.

use crate::map::BodyId;
use crate::parser::syntax::{BodySelector, CounterReference, Operand, PositionExpression, SelectorKind};
use crate::world::frame_log::FrameLog;
use crate::world::state::{Bindings, BodyIds, SelectorMembers, State, WorldState};
use glam::DVec3;

#[derive(Clone, Copy)]
pub struct SelectorResolver<'a> {
    pub state: &'a WorldState<'a>,
    /// Counts the bodies that are listed.
    pub log: &'a FrameLog,
    pub bindings: Bindings,
}

impl<'a> SelectorResolver<'a> {
    fn get_bound_body(self, selector: BodySelector) -> Option<BodyId> {
        match selector.kind {
            SelectorKind::SelfBody => self.bindings.self_body,
            SelectorKind::FirstBinding => self.bindings.first,
            SelectorKind::SecondBinding => self.bindings.second,
            SelectorKind::Key(_) => None,
        }
    }

    fn get_members(self, selector: BodySelector) -> Option<&'a SelectorMembers> {
        self.state.selectors.get_members(selector.get_key()?)
    }

    /// The bodies that are not removed, in order; but `self`, `$1`, `$2` and a name that one body has mean it even if it is.
    pub fn select_bodies(self, selector: BodySelector) -> impl Iterator<Item = BodyId> + use<'a> {
        self.select_members(selector, SelectorMembers::iter)
    }

    /// The body of a selector that means one, or else those that `iter_members` lists.
    fn select_members<I: Iterator<Item = BodyId>>(
        self,
        selector: BodySelector,
        iter_members: fn(&'a SelectorMembers) -> I,
    ) -> impl Iterator<Item = BodyId> + use<'a, I> {
        let members = self.get_members(selector);
        let single = match selector.get_key() {
            Some(_) if members.is_some() => None,
            Some(key) => self.state.selectors.iter_named(self.state.bodies.map, key).next(),
            None => self.get_bound_body(selector),
        };
        single.into_iter().chain(members.into_iter().flat_map(iter_members).inspect(move |_| self.log.record_tests(1)))
    }

    /// Includes each selected body that is disabled, in order.
    pub fn select_disabled(self, selector: BodySelector) -> BodyIds {
        self.select_members(selector, |members| members.disabled.iter().copied()).collect()
    }

    /// Each selected body that is present, or waits for clearance to be.
    pub fn select_enabled(self, selector: BodySelector) -> BodyIds {
        let pending = self.state.lifecycle.pending_enables.iter().copied().inspect(|_| self.log.record_tests(1));
        pending.filter(|&id| self.is_selected(selector, id)).chain(self.select_present(selector)).collect()
    }

    /// At most how many bodies it [selects](Self::select_bodies).
    pub fn count_selected(self, selector: BodySelector) -> usize {
        self.get_members(selector).map_or(1, SelectorMembers::count)
    }

    pub fn select_with_removed(self, selector: BodySelector) -> BodyIds {
        selector.get_key().map_or_else(
            || self.select_bodies(selector).collect(),
            |key| self.state.selectors.list_all(&self.state.bodies, key),
        )
    }

    /// Those that are not removed, then the declared ones that are.
    pub fn select_with_declared(self, selector: BodySelector) -> impl Iterator<Item = BodyId> + use<'a> {
        let (bodies, key) = (&self.state.bodies, selector.get_key().filter(|_| self.get_members(selector).is_some()));
        let declared = key
            .map_or(&[][..], |key| bodies.map.symbol_table.get_selected_bodies(key, &bodies.map.bodies))
            .iter()
            .copied();
        self.select_bodies(selector).chain(declared.filter(move |&id| bodies.get(id).state == State::Removed))
    }

    pub fn select_present(self, selector: BodySelector) -> impl Iterator<Item = BodyId> + use<'a> {
        self.select_members(selector, |members| members.present.iter().copied())
            .filter(move |&id| self.state.bodies.get(id).is_present())
    }

    pub fn is_selected(self, selector: BodySelector, id: BodyId) -> bool {
        selector.get_key().map_or_else(
            || self.get_bound_body(selector) == Some(id),
            |key| self.state.selectors.has_key(&self.state.bodies, id, key),
        )
    }

    /// The first that is present, or failing that the first.
    pub fn select_first_body(self, selector: BodySelector) -> Option<BodyId> {
        self.select_present(selector).next().or_else(|| self.select_with_declared(selector).next())
    }

    /// Where a PLACE is now, and the body that is there. `None` if it names a body that does not exist.
    pub fn resolve_position(self, expression: PositionExpression) -> Option<(DVec3, Option<BodyId>)> {
        match expression {
            PositionExpression::Coordinates(position) => Some((position, None)),
            PositionExpression::Named(selector) => match self.select_first_body(selector) {
                Some(id) => Some((self.state.bodies.get_position(id), Some(id))),
                None => {
                    self.state.bodies.map.named_positions.get(&selector.get_key()?).map(|&position| (position, None))
                }
            },
        }
    }

    /// The counter's value for each body that has it, or once if it is the map's.
    pub fn iter_counter_values(
        self,
        counter: CounterReference,
    ) -> impl Iterator<Item = (Option<BodyId>, i64)> + use<'a> {
        let owners = counter.owner.map(|selector| self.select_with_declared(selector)).into_iter().flatten().map(Some);
        let owners = counter.owner.is_none().then_some(None).into_iter().chain(owners);
        owners.filter_map(move |owner| Some((owner, self.state.counters.get(owner, counter.identifier.name)?)))
    }

    pub fn iter_amounts(self, amount: Operand) -> impl Iterator<Item = i64> + use<'a> {
        let (number, values) = match amount {
            Operand::Literal(number) => (Some(number), None),
            Operand::Counter(counter) => (None, Some(self.iter_counter_values(counter))),
        };
        number.into_iter().chain(values.into_iter().flatten().map(|(_, value)| value))
    }
}
