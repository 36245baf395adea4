//! Which values of a counter the model tells apart.

use crate::map::Map;
use crate::parser::Name;
use crate::parser::syntax::{Command, Condition, Operand, Operation};
use std::ops::RangeInclusive;

/// An interval that takes more steps than this to cross is merged into one value. No script would be short that did.
const MIN_GAP_STEP_COUNT: i64 = 20_000;

/// A merged interval ends this many steps before a test changes, so that one frame does not reach that.
const MARGIN_STEP_COUNT: i64 = 16;
const MAX_MARGIN: i64 = 4096;

pub struct CounterDomain {
    /// Values beyond this range are equivalent to its ends.
    pub range: [i64; 2],
    /// Exceeds the magnitude of every number that it is compared with or set to.
    pub bound: i64,
    /// Each of these intervals is represented by its middle. A frame may change that by up to `margin`.
    gaps: Vec<RangeInclusive<i64>>,
    margin: i64,
}

impl CounterDomain {
    pub fn from_range(range: [i64; 2]) -> Self {
        Self { range, bound: range[1], gaps: Vec::new(), margin: 0 }
    }

    /// For the counters called `name`, one of which begins at `initial`. Values are equivalent only if they only grow or
    /// only shrink, and are compared only with numbers.
    pub fn compute(map: &Map, name: Name, initial: i64) -> Self {
        let mut conditions: Vec<_> = map.rules.iter().filter_map(|rule| rule.condition.as_ref()).collect();
        let (mut uses, mut can_jump) = (Vec::new(), false);
        for step in &map.steps {
            match &step.operation {
                Operation::If { condition, .. } | Operation::WaitUntil(condition) => conditions.push(condition),
                Operation::Execute(command) => match **command {
                    Command::Add(counter, operand) => uses.push((counter, operand, true)),
                    Command::Set(counter, operand) => {
                        can_jump |= counter.identifier.name == name;
                        uses.push((counter, operand, false));
                    }
                    _ => {}
                },
                _ => {}
            }
        }
        for condition in conditions {
            condition.visit_predicates(&mut |predicate| {
                if let Condition::Compare(counter, _, operand) = *predicate {
                    uses.push((counter, operand, false));
                }
            });
        }
        let (mut numbers, mut amounts, mut has_other_use) = (Vec::new(), Vec::new(), false);
        for (counter, operand, is_addition) in uses {
            match operand {
                Operand::Counter(other) => {
                    has_other_use |= [other, counter].iter().any(|used| used.identifier.name == name)
                }
                Operand::Literal(_) if counter.identifier.name != name => {}
                Operand::Literal(amount) if is_addition => amounts.push(amount),
                Operand::Literal(number) => numbers.push(number),
            }
            can_jump |= counter.identifier.name == name && counter.owner.is_some();
        }
        let bound = numbers.iter().map(|number| number.saturating_abs().saturating_add(1)).max().unwrap_or(0);
        let [can_grow, can_shrink] =
            [1, -1].map(|sign| has_other_use || amounts.iter().any(|amount| amount.signum() == sign));
        let range = [if can_grow { i64::MIN } else { -bound }, if can_shrink { i64::MAX } else { bound }];

        let max_amount = amounts.iter().map(|amount| amount.saturating_abs()).max().unwrap_or(0);
        let margin = max_amount.saturating_mul(MARGIN_STEP_COUNT);
        numbers.push(initial);
        numbers.sort_unstable();
        let is_wide = |&&[low, high]: &&[i64; 2]| {
            can_grow != can_shrink
                && !can_jump
                && margin <= MAX_MARGIN
                && high.saturating_sub(low) > MIN_GAP_STEP_COUNT * max_amount
        };
        let gaps =
            numbers.array_windows().filter(is_wide).map(|[low, high]| low + margin + 1..=high - margin - 1).collect();
        Self { range, bound, gaps, margin }
    }

    fn find_gap(&self, value: i64) -> Option<&RangeInclusive<i64>> {
        self.gaps.iter().find(|gap| gap.contains(&value))
    }

    pub fn has_gaps(&self) -> bool {
        !self.gaps.is_empty()
    }

    pub fn is_merged(&self, value: i64) -> bool {
        self.find_gap(value).is_some()
    }

    pub fn get_representative(&self, value: i64) -> i64 {
        self.find_gap(value).map_or(value, |gap| gap.start().midpoint(*gap.end()))
    }

    /// Whether a frame that changes `old` to `new` runs the same rules from every value that `old` stands for.
    pub fn covers_change(&self, old: i64, new: i64) -> bool {
        !self.is_merged(old) || old.abs_diff(new) <= self.margin.unsigned_abs()
    }

    /// The values at which the counter can leave the interval that `value` stands for.
    pub fn list_exits(&self, value: i64) -> Vec<i64> {
        let can_grow = self.range[0] == i64::MIN;
        let list_values = |gap: &RangeInclusive<i64>| {
            (1..=self.margin).map(|offset| if can_grow { gap.end() + offset } else { gap.start() - offset }).collect()
        };
        self.find_gap(value).map(list_values).unwrap_or_default()
    }
}
