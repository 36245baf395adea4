//! The variables that can change, their order, and the codes of their values.

use super::counter_domain::CounterDomain;
use super::state::{Timer, VariableValue};
use crate::explore::interner::ValueTable;
use crate::explore::slice::{Slice, Variable};
use crate::map::{BodyId, Map};
use crate::world::{State, World};
use rustc_hash::{FxHashMap, FxHashSet};

/// For a counter that is not known to be bounded.
const DEFAULT_COUNTER_BIT_COUNT: u32 = 12;
const MAX_COUNTER_BIT_COUNT: u32 = 22;
const TIMER_BIT_COUNT: u32 = 12;
const ORDERING_ROUND_COUNT: usize = 30;

pub struct StateVariable {
    pub variable: Variable,
    pub bit_count: u32,
    /// Only `toggle` steps change it, so a step negates its code whatever that is.
    pub is_toggle: bool,
    /// A value's index is its code.
    values: ValueTable<VariableValue>,
    /// Used only by counters.
    pub domain: CounterDomain,
}

/// Moves the variables of each group towards the group's center, which keeps decision diagrams small.
fn order_variables(variables: &mut [Variable], groups: &[Vec<Variable>]) {
    for _ in 0..ORDERING_ROUND_COUNT {
        let positions: FxHashMap<_, _> =
            variables.iter().zip(0u32..).map(|(&variable, index)| (variable, f64::from(index))).collect();
        let mut sums = FxHashMap::<Variable, (f64, f64)>::default();
        for group in groups {
            let center = group.iter().map(|variable| positions[variable]).sum::<f64>() / group.len() as f64;
            for &variable in group {
                let sum = sums.entry(variable).or_default();
                *sum = (sum.0 + center, sum.1 + 1.0);
            }
        }
        variables.sort_by(|a, b| (sums[a].0 / sums[a].1).total_cmp(&(sums[b].0 / sums[b].1)));
    }
    variables.sort_by_key(|variable| !matches!(variable, Variable::Counter(None, _)));
}

pub fn list_state_variables(world: &World, player: BodyId, slice: &Slice) -> Vec<StateVariable> {
    let is_state = |variable: &&Variable| {
        ![Variable::Position, Variable::Body(player)].contains(variable)
            && slice.variables.find_index(variable).is_some()
    };
    let mut table = ValueTable::default();
    slice
        .iter_effects()
        .flat_map(|effects| &effects.writes)
        .filter(is_state)
        .for_each(|variable| _ = table.intern_value(variable));
    let groups: Vec<Vec<_>> = (slice.iter_effects())
        .map(|effects| {
            effects
                .reads
                .iter()
                .chain(&effects.writes)
                .copied()
                .filter(|variable| table.find_index(variable).is_some())
                .collect()
        })
        .collect();
    order_variables(&mut table.values, &groups);
    let assigned: FxHashSet<_> = slice
        .iter_effects()
        .flat_map(|effects| &effects.assigned_states)
        .map(|&(id, state)| (id, state as u8))
        .collect();
    let overwritten: FxHashSet<_> = slice.iter_effects().flat_map(|effects| &effects.overwritten_bodies).collect();
    let create_variable = |variable| {
        let (mut values, mut domain) = (ValueTable::default(), CounterDomain::from_range([0, 0]));
        let bit_count = match variable {
            Variable::Body(id) => {
                let states = [State::Present, State::Disabled, State::Removed];
                let is_possible = |&state: &State| {
                    state == world.state(id)
                        || state == State::Present && world.iter_pending_enables().any(|pending| pending == id)
                        || assigned.contains(&(id, state as u8))
                };
                if states.iter().all(is_possible) { 2 } else { 1 }
            }
            Variable::Counter(owner, name) => {
                let initial = world.get_counter(owner, name).unwrap_or_default();
                domain = CounterDomain::compute(world.map(), name, initial);
                let min_bit_count = if domain.range == [i64::MIN, i64::MAX] { DEFAULT_COUNTER_BIT_COUNT } else { 1 };
                let magnitude = domain.bound.unsigned_abs().max(initial.unsigned_abs());
                (magnitude.bit_width() + 1).clamp(min_bit_count, MAX_COUNTER_BIT_COUNT)
            }
            Variable::RespawnCount(_) => {
                let limit =
                    slice.iter_effects().flat_map(|effects| &effects.respawn_limits).copied().max().unwrap_or(0);
                domain = CounterDomain::from_range([0, limit.into()]);
                limit.bit_width().clamp(1, MAX_COUNTER_BIT_COUNT)
            }
            Variable::Timers(_) => {
                values.intern_value(&VariableValue::Timers(Vec::new()));
                TIMER_BIT_COUNT
            }
            Variable::Spent(_) | Variable::Position => 1,
        };
        let is_toggle = matches!(variable, Variable::Body(id) if !overwritten.contains(&id));
        StateVariable { variable, bit_count, is_toggle, values, domain }
    };
    table.values.into_iter().map(create_variable).collect()
}

impl StateVariable {
    pub fn is_timer(&self) -> bool {
        matches!(self.variable, Variable::Timers(_))
    }

    /// Empty unless it [is a timer](Self::is_timer).
    pub fn get_timers(&self, code: usize) -> &[Timer] {
        if let VariableValue::Timers(timers) = &self.values.values[code] { timers } else { &[] }
    }

    /// `None` once the codes are used up.
    pub fn encode_value(&mut self, mut value: VariableValue) -> Option<usize> {
        if let VariableValue::Counter(count) = &mut value {
            *count = self.domain.get_representative(*count);
        }
        Some(self.values.intern_value(&value)).filter(|code| code >> self.bit_count == 0)
    }

    /// Timers are not read from a world, and count as empty.
    pub fn read_value(&self, world: &World) -> VariableValue {
        let clamp_counter =
            |value: i64| VariableValue::Counter(value.clamp(self.domain.range[0], self.domain.range[1]));
        match self.variable {
            // A solid that waits for clearance counts as enabled, as it does for `toggle`.
            Variable::Body(id) if world.iter_pending_enables().any(|pending| pending == id) => State::Present.into(),
            Variable::Body(id) => world.state(id).into(),
            Variable::Spent(rule_index) => VariableValue::Spent(world.is_rule_spent(rule_index)),
            Variable::Counter(owner, name) => clamp_counter(world.get_counter(owner, name).unwrap_or_default()),
            Variable::RespawnCount(id) => clamp_counter(world.get_respawn_count(id).into()),
            Variable::Timers(_) | Variable::Position => VariableValue::Timers(Vec::new()),
        }
    }

    /// The value of a counter's `code`, if that stands for a whole interval.
    pub fn find_merged_value(&self, code: usize) -> Option<i64> {
        match self.values.values.get(code) {
            Some(&VariableValue::Counter(value)) if self.domain.is_merged(value) => Some(value),
            _ => None,
        }
    }

    /// The number of codes that are in use.
    pub fn count_codes(&self) -> usize {
        self.values.values.len().min(1 << self.bit_count)
    }

    pub fn write_code(&self, world: &mut World, code: usize) {
        match (self.variable, &self.values.values[code]) {
            (Variable::Body(id), VariableValue::Body { is_present: true, .. }) => {
                world.restore_body_state(id, State::Present)
            }
            (Variable::Body(id), VariableValue::Body { is_removed: true, .. }) => {
                world.restore_body_state(id, State::Removed)
            }
            (Variable::Body(id), _) => world.restore_body_state(id, State::Disabled),
            (Variable::Spent(rule_index), &VariableValue::Spent(is_spent)) => {
                world.restore_spent_rule(rule_index, is_spent)
            }
            (Variable::Counter(owner, name), &VariableValue::Counter(value)) => {
                world.restore_counter(owner, name, value)
            }
            (Variable::RespawnCount(id), &VariableValue::Counter(count)) => {
                world.restore_respawn_count(id, count as u32)
            }
            _ => {}
        }
    }

    pub fn format_overflow(&self, map: &Map) -> String {
        match self.variable {
            Variable::Counter(_, name) => {
                format!("the counter `{}` takes more than {} values", map.spell(name), 1 << self.bit_count)
            }
            Variable::RespawnCount(_) => format!("a body respawns more than {} times", 1 << self.bit_count),
            _ => "too many runs of one rule are in a `wait` at once".into(),
        }
    }
}
