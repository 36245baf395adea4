//! Evaluates conditions, and lists their operands.

use super::report::ObservedValue;
use super::selection::SelectorResolver;
use crate::geometry::TOLERANCE;
use crate::map::BodyId;
use crate::parser::Name;
use crate::parser::syntax::{BodySelector, ComparisonOperator, Condition, Operand};
use crate::world::broad_phase::{Space, SpaceView};
use crate::world::frame_log::FrameLog;
use crate::world::query::has_line_of_sight;
use crate::world::state::{Bindings, State, WorldState};
use glam::Vec3Swizzles;

/// How many bodies of one selector are described.
const MAX_EXAMPLE_COUNT: usize = 3;

#[derive(Clone, Copy)]
pub struct ConditionEvaluator<'a> {
    resolver: SelectorResolver<'a>,
    space: &'a Space<'a>,
}

impl<'a> ConditionEvaluator<'a> {
    pub fn new(state: &'a WorldState<'a>, space: &'a Space<'a>, log: &'a FrameLog, bindings: Bindings) -> Self {
        Self { resolver: SelectorResolver { state, log, bindings }, space }
    }

    pub fn evaluate_condition(self, condition: &Condition) -> bool {
        let resolver = self.resolver;
        // Either side may select thousands, so the shorter is listed and the other matched.
        let order_by_count = |a: BodySelector, b: BodySelector| {
            if resolver.count_selected(a) <= resolver.count_selected(b) { (a, b) } else { (b, a) }
        };
        match *condition {
            Condition::Compare(counter, operator, operand) => resolver
                .iter_counter_values(counter)
                .any(|(_, value)| self.compare_to_operand(value, operator, operand)),
            Condition::Touching(a, b) => {
                let (listed, matched) = order_by_count(a, b);
                resolver.select_present(listed).any(|id| self.is_touching(id, matched))
            }
            Condition::Is(a, b) => {
                let (listed, matched) = match (a.get_key(), b.get_key()) {
                    (_, None) => (b, a),
                    (None, _) => (a, b),
                    _ => order_by_count(a, b),
                };
                resolver.select_bodies(listed).any(|id| resolver.is_selected(matched, id))
            }
            Condition::Sees(subject, _)
            | Condition::Present(subject)
            | Condition::In(subject, _)
            | Condition::Near(subject, ..) => resolver.select_present(subject).any(self.create_body_test(condition)),
            Condition::ForAll(ref predicate) => {
                let mut ids = self.iter_quantified_bodies(predicate).peekable();
                ids.peek().is_some() && ids.all(self.create_body_test(predicate))
            }
            Condition::Not(ref inner) => !self.evaluate_condition(inner),
            Condition::All(ref parts) => parts.iter().all(|part| self.evaluate_condition(part)),
            Condition::Any(ref parts) => parts.iter().any(|part| self.evaluate_condition(part)),
        }
    }

    /// The bodies that `all` ranges over in `predicate`. A disabled replay template only describes its copies.
    fn iter_quantified_bodies(self, predicate: &Condition) -> impl Iterator<Item = BodyId> + use<'a> {
        let resolver = self.resolver;
        let ids = predicate.get_subject().into_iter().flat_map(move |subject| resolver.select_bodies(subject));
        let bodies = &resolver.state.bodies;
        ids.filter(move |&id| match bodies.get(id).state {
            State::Removed => false,
            _ => bodies.get(id).is_present() || !bodies.map.replay.templates.contains(&id),
        })
    }

    /// Returns a function that evaluates the leaf `predicate` with one body as its subject.
    fn create_body_test(self, predicate: &Condition) -> impl Fn(BodyId) -> bool {
        let (resolver, WorldState { bodies, counters, .. }) = (self.resolver, self.resolver.state);
        let levels = &bodies.map.game.table;
        let get_level = move |id| levels.locate_position(bodies.get_position(id));
        let (target, level) = match *predicate {
            Condition::Near(_, expression, _) => (resolver.resolve_position(expression), None),
            Condition::In(_, name) => (None, levels.find_level(bodies.map.spell(name.name))),
            _ => (None, None),
        };
        move |id| match *predicate {
            Condition::Compare(counter, operator, operand) => (counters.get(Some(id), counter.identifier.name))
                .is_some_and(|value| self.compare_to_operand(value, operator, operand)),
            Condition::Is(_, object) => resolver.is_selected(object, id),
            _ if !bodies.get(id).is_present() => false,
            Condition::Present(_) => true,
            Condition::Touching(_, object) => self.is_touching(id, object),
            Condition::Sees(_, object) => resolver.select_present(object).any(|other| {
                resolver.log.record_tests(1);
                id != other
                    && get_level(id) == get_level(other)
                    && has_line_of_sight(SpaceView::new(bodies, self.space), id, other)
            }),
            Condition::In(_, room) => {
                level.map_or_else(|| self.is_in_room(id, room.name), |level| get_level(id) == level)
            }
            Condition::Near(_, _, distance) => target.is_some_and(|(position, _)| {
                bodies.get_ground_position(id).distance(position.xz()) <= distance + TOLERANCE
            }),
            Condition::ForAll(_) | Condition::Not(_) | Condition::All(_) | Condition::Any(_) => {
                unreachable!("`predicate` is a leaf")
            }
        }
    }

    fn compare_to_operand(self, value: i64, operator: ComparisonOperator, operand: Operand) -> bool {
        self.resolver.iter_amounts(operand).any(|amount| compare_values(value, operator, amount))
    }

    fn is_touching(self, id: BodyId, selector: BodySelector) -> bool {
        let contacts = &self.resolver.state.contacts;
        let mut others = contacts.get_contacts(id).iter().copied().chain(contacts.iter_holders(id));
        others.any(|other| self.resolver.is_selected(selector, other))
    }

    /// Its center is over the room's ground, and it is neither wholly below the floor nor above the ceiling.
    fn is_in_room(self, id: BodyId, name: Name) -> bool {
        let (bodies, mut is_inside) = (&self.resolver.state.bodies, false);
        self.space.for_each_room_at(bodies.get_position(id), |_, room| {
            is_inside |= room.name == Some(name)
                && bodies.get(id).get_top_y() > room.floor_y
                && (room.is_raised_block() || bodies.get(id).get_bottom_y() < room.ceiling_y);
        });
        is_inside
    }

    /// `Err` has the operands of a condition that is false.
    pub fn check_condition(self, condition: &Condition) -> Result<(), Vec<ObservedValue>> {
        if self.evaluate_condition(condition) {
            return Ok(());
        }
        let mut values = Vec::new();
        self.observe_condition(condition, false, &mut values);
        Err(values)
    }

    /// Appends the operands of `condition`. Of each predicate's subjects, it prefers those for which the predicate is
    /// false or, if `is_negated`, true.
    fn observe_condition(self, condition: &Condition, is_negated: bool, values: &mut Vec<ObservedValue>) {
        match condition {
            Condition::Not(inner) => self.observe_condition(inner, !is_negated, values),
            Condition::ForAll(predicate) => self.observe_predicate(predicate, is_negated, true, values),
            Condition::All(parts) | Condition::Any(parts) => {
                parts.iter().for_each(|part| self.observe_condition(part, is_negated, values))
            }
            predicate => self.observe_predicate(predicate, is_negated, false, values),
        }
    }

    fn observe_predicate(
        self,
        predicate: &Condition,
        is_negated: bool,
        is_universal: bool,
        values: &mut Vec<ObservedValue>,
    ) {
        let (resolver, WorldState { bodies, counters, .. }) = (self.resolver, self.resolver.state);
        let iter_examples = |selector: Option<BodySelector>| {
            selector.into_iter().flat_map(|selector| resolver.select_with_declared(selector)).take(MAX_EXAMPLE_COUNT)
        };
        let test_body = self.create_body_test(predicate);
        // Only `all` is affected by the bodies that lack a counter.
        let is_relevant = |id| match predicate {
            Condition::Compare(counter, ..) => {
                is_universal || counters.get(Some(id), counter.identifier.name).is_some()
            }
            _ => true,
        };
        let counterexamples =
            self.iter_quantified_bodies(predicate).filter(|&id| is_relevant(id) && test_body(id) == is_negated);
        let mut subjects: Vec<_> = counterexamples.take(MAX_EXAMPLE_COUNT).collect();
        if subjects.is_empty() {
            subjects.extend(iter_examples(predicate.get_subject()));
        }
        let observe_body =
            |id| ObservedValue::Body { id, position: bodies.get_position(id), state: bodies.get(id).state };
        match *predicate {
            Condition::Compare(counter, _, operand) => {
                let observe_counter = |owner: Option<BodyId>, name| {
                    let value = counters.get(owner, name).map(|value| ObservedValue::Counter { owner, name, value });
                    value.or(owner.map(|id| ObservedValue::MissingCounter { id, name }))
                };
                let owners = subjects.iter().copied().map(Some).chain(counter.owner.is_none().then_some(None));
                values.extend(owners.filter_map(|owner| observe_counter(owner, counter.identifier.name)));
                let is_removed = |&id: &BodyId| bodies.get(id).state == State::Removed;
                values.extend(subjects.into_iter().filter(is_removed).map(observe_body));
                if let Operand::Counter(other) = operand {
                    let examples = resolver.iter_counter_values(other).take(MAX_EXAMPLE_COUNT);
                    values.extend(examples.filter_map(|(owner, _)| observe_counter(owner, other.identifier.name)));
                }
            }
            Condition::Near(_, expression, _) => {
                let target = resolver.resolve_position(expression);
                for id in subjects {
                    let distance = target.map(|(position, _)| bodies.get_ground_position(id).distance(position.xz()));
                    values.push(observe_body(id));
                    values.extend(distance.map(|distance| ObservedValue::Distance { id, distance }));
                }
            }
            _ => values.extend(subjects.into_iter().chain(iter_examples(predicate.get_object())).map(observe_body)),
        }
    }
}

fn compare_values(a: i64, operator: ComparisonOperator, b: i64) -> bool {
    match operator {
        ComparisonOperator::Equal => a == b,
        ComparisonOperator::NotEqual => a != b,
        ComparisonOperator::Less => a < b,
        ComparisonOperator::LessOrEqual => a <= b,
        ComparisonOperator::Greater => a > b,
        ComparisonOperator::GreaterOrEqual => a >= b,
    }
}
