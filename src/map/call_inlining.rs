//! Replaces each `call` step by a copy of its routine's steps, so that the interpreter, the lints and the proofs need
//! no call stack.

use super::builder::MapBuilder;
use crate::parser::syntax::{Block, BodyCommand, Command, Identifier, Operation, Step, StepIndex};
use crate::parser::{Interner, MAX_NESTING_DEPTH, Name, SpannedError};
use rustc_hash::{FxHashMap, FxHashSet};

/// The limit on the steps that all calls copy. Routines that each call the next one twice grow exponentially.
const MAX_COPIED_STEP_COUNT: usize = 1_000_000;

/// A long step counts against [`MAX_COPIED_STEP_COUNT`] once for each this many bytes of its text.
const BYTES_PER_STEP: usize = 100;

/// The size of a routine once its calls are inlined.
#[derive(Clone, Copy, Default)]
struct RoutineSize {
    /// In the unit of [`MAX_COPIED_STEP_COUNT`]. Nested calls count too, since empty routines take time to inline.
    cost: usize,
    /// The length of the longest chain of calls in it.
    call_depth: usize,
}

/// Rejects recursion and excessive growth before any step is copied.
struct CallValidator<'a> {
    steps: &'a [Step],
    routines: &'a FxHashMap<Name, Block>,
    names: &'a Interner,
    sizes: FxHashMap<Name, RoutineSize>,
    call_stack: Vec<Name>,
}

fn get_callee(step: &Step) -> Option<Identifier> {
    if let Operation::Call(routine) = step.operation { Some(routine) } else { None }
}

fn get_run_routine(step: &Step) -> Option<Name> {
    let Operation::Execute(command) = &step.operation else { return None };
    if let Command::ForEachBody(BodyCommand::Run(routine), _) = **command { Some(routine.name) } else { None }
}

impl MapBuilder {
    /// Also removes from `self.routines` those that are only called. They are validated as part of each caller, with
    /// its `self`, `$1` and `$2`.
    pub(super) fn inline_calls(&mut self) {
        let callees: Vec<_> = self.program.steps.iter().filter_map(get_callee).collect();
        if callees.is_empty() {
            return;
        }
        let run_routines: FxHashSet<_> = self.program.steps.iter().filter_map(get_run_routine).collect();
        let only_called = callees.iter().filter(|callee| !run_routines.contains(&callee.name));
        let only_called: FxHashSet<_> = only_called.filter_map(|callee| self.map.routines.get(&callee.name)).collect();
        self.routines.retain(|block| !only_called.contains(block));
        for &callee in callees.iter().filter(|callee| !self.map.routines.contains_key(&callee.name)) {
            let error = self.create_unknown_routine_error(callee);
            self.program.errors.extend(error);
        }

        let (steps, routines, names) = (&self.program.steps, &self.map.routines, &self.program.names);
        let mut validator = CallValidator { steps, routines, names, sizes: FxHashMap::default(), call_stack: vec![] };
        if let Err(error) = validator.validate_calls(&callees) {
            return self.program.errors.push(error);
        }
        let mut inlined_steps = Vec::new();
        let new_indices = copy_block(steps, routines, Block::new(0, steps.len() as StepIndex), &mut inlined_steps);
        self.program.steps = inlined_steps;
        let blocks = (self.scripts.iter_mut().map(|(_, block)| block))
            .chain(self.map.rules.iter_mut().map(|rule| &mut rule.block))
            .chain(self.map.routines.values_mut())
            .chain(&mut self.routines);
        for block in blocks {
            *block = Block::new(new_indices[block.start as usize], new_indices[block.get_end() as usize]);
        }
    }
}

/// Appends the steps of `block` to `output`, with its calls inlined. Returns the index in `output` of each of its
/// steps, and of its end.
fn copy_block(
    steps: &[Step],
    routines: &FxHashMap<Name, Block>,
    block: Block,
    output: &mut Vec<Step>,
) -> Vec<StepIndex> {
    let mut new_indices = vec![output.len() as StepIndex];
    for step in block.get_steps(steps) {
        match get_callee(step).map(|callee| routines.get(&callee.name)) {
            None => output.push(step.clone()),
            Some(Some(&routine)) => _ = copy_block(steps, routines, routine, output),
            Some(None) => {}
        }
        new_indices.push(output.len() as StepIndex);
    }
    for (_, &index) in block.get_steps(steps).iter().zip(&new_indices).filter(|(step, _)| get_callee(step).is_none()) {
        // After a syntax error, a jump may be unresolved.
        if let Some(target) = output[index as usize].operation.get_jump_target_mut() {
            *target = new_indices[target.saturating_sub(block.start) as usize];
        }
    }
    new_indices
}

impl CallValidator<'_> {
    fn validate_calls(&mut self, callees: &[Identifier]) -> Result<(), SpannedError> {
        let mut total_cost = 0_usize;
        for &callee in callees {
            total_cost = total_cost.saturating_add(self.measure_routine(callee)?.cost);
            if total_cost > MAX_COPIED_STEP_COUNT {
                let message = "the steps that `call` copies are past the limit of 1 million in all";
                let help = "`repeat N:` runs a block many times without copying it".to_owned();
                return Err(SpannedError::new(callee.span, message).with_help(help));
            }
        }
        Ok(())
    }

    fn measure_routine(&mut self, callee: Identifier) -> Result<RoutineSize, SpannedError> {
        if let Some(index) = self.call_stack.iter().position(|&name| name == callee.name) {
            let cycle = self.call_stack[index..].iter().chain([&callee.name]);
            let cycle: Vec<_> = cycle.map(|&name| self.names.resolve_name(name)).collect();
            let message = format!("this `call` is recursive: `{}`", cycle.join("` calls `"));
            return Err(SpannedError::new(callee.span, message).with_help("use `repeat` for a loop".to_owned()));
        }
        let known_size = self.sizes.get(&callee.name).copied();
        if self.call_stack.len() + known_size.unwrap_or_default().call_depth >= MAX_NESTING_DEPTH {
            let message = format!("calls are nested past the limit of {MAX_NESTING_DEPTH} deep");
            return Err(SpannedError::new(callee.span, message));
        }
        let (None, Some(block)) = (known_size, self.routines.get(&callee.name)) else {
            return Ok(known_size.unwrap_or_default());
        };
        let mut size = RoutineSize::default();
        self.call_stack.push(callee.name);
        for step in block.get_steps(self.steps) {
            let text_length = (step.span.end - step.span.start) as usize;
            size.cost = size.cost.saturating_add(text_length.div_ceil(BYTES_PER_STEP));
            if let Some(nested_callee) = get_callee(step) {
                let nested_size = self.measure_routine(nested_callee)?;
                size.cost = size.cost.saturating_add(nested_size.cost);
                size.call_depth = size.call_depth.max(nested_size.call_depth + 1);
            }
        }
        self.call_stack.pop();
        self.sizes.insert(callee.name, size);
        Ok(size)
    }
}
