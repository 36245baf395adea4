//! Validates every script, routine, rule and `expect` statement, so that no undefined name is reached at run time.

use super::BodyId;
use super::builder::MapBuilder;
use crate::parser::syntax::*;
use crate::parser::{EventKind, MAX_NESTING_DEPTH, Name, Span, SpannedError, suggest_similar_name};
use rustc_hash::{FxHashMap, FxHashSet};
use std::mem::take;

/// What `self`, `$1` or `$2` is bound to in a block.
#[derive(Clone, Copy, Default)]
enum BindingType {
    #[default]
    Unbound,
    AnyBody,
    AllOf(SelectorKey),
    OneOf(SelectorKey),
}

#[derive(Clone, Copy, Default)]
struct BindingScope {
    self_body: BindingType,
    first: BindingType,
    second: BindingType,
}

/// A capability that a step requires and some bodies lack.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum RequiredCapability {
    Locomotion,
    Walking,
    Attribute(Span),
}

struct Validator<'a> {
    builder: &'a mut MapBuilder,
    steps: &'a [Step],
    /// The flags that a `change` step assigns.
    runtime_flags: FxHashSet<Name>,
    /// Whether a step spawns bodies, whose instance numbers can then be referenced.
    has_spawn_steps: bool,
    /// The maximum number of bodies that each signal is sent with.
    signal_body_counts: FxHashMap<Name, usize>,
    counters: FxHashSet<Name>,
    body_counters: FxHashSet<Name>,
    rooms: FxHashSet<Name>,
    /// For each routine, whether it has a step that moves `self`.
    routine_movement: FxHashMap<Name, bool>,
    /// Completed checks, cached because each iterates over many bodies.
    checked_capabilities: FxHashSet<(SelectorKey, bool, RequiredCapability)>,
    checked_counter_owners: FxHashSet<(SelectorKey, Name)>,
}

impl MapBuilder {
    pub(super) fn validate_references(&mut self) {
        let (steps, scripts) = (take(&mut self.program.steps), take(&mut self.scripts));
        let (rules, expectations) = (take(&mut self.map.rules), take(&mut self.map.expectations));
        let mut validator = Validator::new(self, &steps);
        for (selector, block) in scripts {
            validator.validate_block(
                block,
                BindingScope {
                    self_body: selector.get_key().map_or(BindingType::AnyBody, BindingType::AllOf),
                    ..BindingScope::default()
                },
            );
        }
        for block in take(&mut validator.builder.routines) {
            validator
                .validate_block(block, BindingScope { self_body: BindingType::AnyBody, ..BindingScope::default() });
        }
        rules.iter().for_each(|rule| validator.validate_rule(rule));
        expectations.iter().for_each(|expectation| validator.validate_expectation(expectation));
        let claims = take(&mut validator.builder.map.claims);
        for goal in claims.iter().flat_map(Claim::iter_goals) {
            match goal {
                ClaimGoal::Event(pattern) => validator.validate_pattern(pattern),
                ClaimGoal::Condition(condition) => validator.validate_condition(condition, BindingScope::default()),
            }
        }
        validator.builder.map.claims = claims;
        let leaders = take(&mut validator.builder.leader_selectors);
        for &leader in &leaders {
            validator.validate_enumerated_selector(leader, BindingScope::default());
        }
        (self.program.steps, self.map.rules, self.map.expectations) = (steps, rules, expectations);
        if !leaders.is_empty() {
            self.validate_follower_chains();
        }
    }

    fn validate_follower_chains(&mut self) {
        let map = &self.map;
        for follower in (0..map.bodies.len() as u32).map(BodyId) {
            let iter_leaders = || {
                std::iter::successors(map.find_leader(follower), |&id| map.find_leader(id)).take(MAX_NESTING_DEPTH + 1)
            };
            let message = match iter_leaders().count() > MAX_NESTING_DEPTH {
                true if iter_leaders().any(|id| id == follower) => {
                    "this trigger follows itself, directly or through others".into()
                }
                true => format!("this chain of followers is past the limit of {MAX_NESTING_DEPTH}, or is a cycle"),
                false => continue,
            };
            return self.program.errors.push(SpannedError::new(map.bodies[follower.index()].span, message));
        }
    }
}

impl<'a> Validator<'a> {
    fn new(builder: &'a mut MapBuilder, steps: &'a [Step]) -> Self {
        let iter_counters =
            |has_owner: bool| builder.counters.iter().filter(move |(counter, _)| counter.owner.is_some() == has_owner);
        let mut validator = Self {
            steps,
            runtime_flags: FxHashSet::default(),
            has_spawn_steps: false,
            signal_body_counts: FxHashMap::default(),
            counters: iter_counters(false).map(|(counter, _)| counter.identifier.name).collect(),
            body_counters: iter_counters(true).map(|(counter, _)| counter.identifier.name).collect(),
            rooms: builder.map.rooms.iter().filter_map(|room| room.name).collect(),
            routine_movement: (builder.map.routines.iter())
                .map(|(&name, block)| (name, block.get_steps(steps).iter().any(Step::requires_body)))
                .collect(),
            checked_capabilities: FxHashSet::default(),
            checked_counter_owners: FxHashSet::default(),
            builder,
        };
        validator.signal_body_counts.extend(validator.builder.map.inputs.iter().map(|signal| (signal.name, 1)));
        for step in steps {
            let Operation::Execute(command) = &step.operation else { continue };
            match &**command {
                Command::ForEachBody(BodyCommand::Spawn(_), _) => validator.has_spawn_steps = true,
                Command::ForEachBody(BodyCommand::Change(attributes), _) => {
                    for attribute in attributes {
                        if let AttributeValue::Flags(flags) = &attribute.value {
                            validator.runtime_flags.extend(flags);
                        }
                    }
                }
                Command::Signal { identifier, recipient, argument } => {
                    let max_body_count = validator.signal_body_counts.entry(identifier.name).or_default();
                    *max_body_count = (*max_body_count).max(recipient.iter().chain(argument).count());
                }
                _ => {}
            }
        }
        validator
    }

    fn report_error(&mut self, error: impl Into<Option<SpannedError>>) {
        self.builder.program.errors.extend(error.into());
    }

    fn validate_rule(&mut self, rule: &Rule) {
        let mut scope = BindingScope::default();
        if let RuleActivation::On(pattern) = &rule.activation {
            self.validate_pattern(pattern);
            let body_count = match pattern.signal {
                Some(signal) => self.signal_body_counts.get(&signal.name).copied().unwrap_or(0),
                None => 1 + usize::from(EventKind::is_contact(pattern.kind)),
            };
            let get_binding_type =
                |selector: Option<BodySelector>, ordinal| match selector.and_then(|selector| selector.get_key()) {
                    Some(selector_key) => BindingType::OneOf(selector_key),
                    None if body_count >= ordinal => BindingType::AnyBody,
                    None => BindingType::Unbound,
                };
            (scope.first, scope.second) = (get_binding_type(pattern.first, 1), get_binding_type(pattern.second, 2));
        }
        rule.condition.iter().for_each(|condition| self.validate_condition(condition, scope));
        self.validate_block(rule.block, scope);
    }

    fn validate_expectation(&mut self, expectation: &Expectation) {
        match &expectation.assertion {
            Assertion::Events(events) => events.iter().for_each(|event| self.validate_pattern(&event.pattern)),
            Assertion::Never(event) => self.validate_pattern(&event.pattern),
            Assertion::AtEnd(condition) | Assertion::Always(condition) => {
                self.validate_condition(condition, BindingScope::default())
            }
        }
        for event in expectation.assertion.list_forbidden_events() {
            self.validate_forbidden_signal(&event.pattern);
        }
    }

    /// A check that a signal is not sent could not fail if no step sends it.
    fn validate_forbidden_signal(&mut self, pattern: &EventPattern) {
        let Some(signal) = pattern.signal.filter(|_| !self.builder.has_missing_file) else { return };
        let (names, body_count) = (&self.builder.program.names, pattern.first.iter().chain(&pattern.second).count());
        let name = names.resolve_name(signal.name);
        let (reason, help) = match self.signal_body_counts.get(&signal.name) {
            None => (
                String::new(),
                suggest_similar_name(
                    name,
                    self.signal_body_counts.keys().map(|&signal_name| names.resolve_name(signal_name)),
                ),
            ),
            Some(&sent_body_count) if sent_body_count < body_count => {
                (format!(" with {}", if body_count == 1 { "a recipient" } else { "two bodies" }), None)
            }
            Some(_) => return,
        };
        self.report_error(
            SpannedError::new(
                signal.span,
                format!("no step sends the signal `{name}`{reason}, so this check cannot fail"),
            )
            .with_help(help),
        );
    }

    fn validate_pattern(&mut self, pattern: &EventPattern) {
        for selector in pattern.first.into_iter().chain(pattern.second) {
            self.validate_selector(selector, BindingScope::default());
        }
    }

    fn validate_block(&mut self, block: Block, scope: BindingScope) {
        for step in block.get_steps(self.steps) {
            if step.requires_body() {
                self.validate_movement_step(step.span, scope);
            }
            match &step.operation {
                Operation::Navigate(navigation) => {
                    match navigation.destination {
                        PositionExpression::Named(selector) if navigation.is_tour => {
                            _ = self.validate_enumerated_selector(selector, scope)
                        }
                        destination => self.validate_position(destination, scope),
                    }
                    if navigation.uses_route {
                        self.validate_capability(scope.self_body, RequiredCapability::Walking, None, step.span);
                    }
                    navigation
                        .avoided_selectors
                        .iter()
                        .for_each(|&selector| _ = self.validate_enumerated_selector(selector, scope));
                }
                Operation::WaitUntil(condition) | Operation::If { condition, .. } => {
                    self.validate_condition(condition, scope)
                }
                Operation::Execute(command) => self.validate_command(command, scope),
                Operation::Move(..)
                | Operation::Wait(_)
                | Operation::LoopStart { .. }
                | Operation::LoopEnd(_)
                | Operation::Branch(_)
                | Operation::Call(_) => {}
            }
        }
    }

    fn validate_movement_step(&mut self, span: Span, scope: BindingScope) {
        if let BindingType::Unbound = scope.self_body {
            let help = "put it in a `routine`, and start that with `run ROUTINE WHO`";
            self.report_error(
                SpannedError::new(span, "a rule has no body of its own to move").with_help(help.to_owned()),
            );
        }
        self.validate_capability(scope.self_body, RequiredCapability::Locomotion, None, span);
    }

    fn validate_command(&mut self, command: &Command, scope: BindingScope) {
        match command {
            Command::ForEachBody(body_command, selector) => self.validate_body_command(body_command, *selector, scope),
            Command::Add(counter, operand) | Command::Set(counter, operand) => {
                self.validate_counter(*counter, scope);
                self.validate_operand(*operand, scope);
            }
            Command::Signal { recipient, argument, .. } => recipient
                .iter()
                .chain(argument)
                .for_each(|&selector| _ = self.validate_enumerated_selector(selector, scope)),
            Command::Expect(condition) => self.validate_condition(condition, scope),
            Command::Jump(_) | Command::Stop => {}
        }
    }

    fn validate_body_command(&mut self, body_command: &BodyCommand, selector: BodySelector, scope: BindingScope) {
        let binding = self.validate_enumerated_selector(selector, scope);
        match *body_command {
            BodyCommand::Teleport(position)
            | BodyCommand::Spawn(Some(position))
            | BodyCommand::Respawn { position: Some(position), .. } => {
                self.validate_position(position, scope);
            }
            BodyCommand::Push(_) => {
                self.validate_capability(binding, RequiredCapability::Locomotion, None, selector.span)
            }
            BodyCommand::Change(ref attributes) => {
                let result = self.builder.record_attribute_references(attributes);
                self.report_error(result.err());
                for Attribute { value, span } in attributes {
                    self.validate_capability(binding, RequiredCapability::Attribute(*span), Some(value), *span);
                }
            }
            BodyCommand::Run(routine) => match self.routine_movement.get(&routine.name) {
                Some(true) => self.validate_capability(binding, RequiredCapability::Locomotion, None, selector.span),
                Some(false) => {}
                None => self.report_error(self.builder.create_unknown_routine_error(routine)),
            },
            _ => {}
        }
    }

    /// Reports a step that always requires a `capability` that a body lacks. Other violations are detected at run time.
    fn validate_capability(
        &mut self,
        binding: BindingType,
        capability: RequiredCapability,
        value: Option<&AttributeValue>,
        span: Span,
    ) {
        let (BindingType::AllOf(selector_key) | BindingType::OneOf(selector_key)) = binding else { return };
        let cache_key = (selector_key, matches!(binding, BindingType::AllOf(_)), capability);
        let map = &self.builder.map;
        let members = map.symbol_table.get_selected_bodies(selector_key, &map.bodies);
        if members.len() > 1 && !self.checked_capabilities.insert(cache_key) {
            return;
        }
        let find_violation = |id: &BodyId| {
            let body = &map.bodies[id.index()];
            let reason = match value {
                Some(value) => body.find_attribute_error(value),
                None if capability == RequiredCapability::Walking && body.outline.is_some() => {
                    Some("a box or polygon cannot `walk`; use `goto`")
                }
                None => (capability == RequiredCapability::Locomotion && map.get_attributes(*id).leader.is_some())
                    .then_some("a follower moves only with its leader"),
            };
            reason.map(|reason| (body, reason))
        };
        if cache_key.1 || members.iter().all(|id| find_violation(id).is_some()) {
            let violation = members.iter().find_map(find_violation);
            let names = &self.builder.program.names;
            self.report_error(violation.map(|(body, reason)| {
                SpannedError::new(span, format!("`{}` cannot do this: {reason}", body.instance_name.format_name(names)))
            }));
        }
    }

    fn validate_condition(&mut self, condition: &Condition, scope: BindingScope) {
        condition.visit_predicates(&mut |predicate| match *predicate {
            Condition::Compare(counter, _, operand) => {
                self.validate_counter(counter, scope);
                self.validate_operand(operand, scope);
            }
            Condition::Touching(a, b) | Condition::Is(a, b) | Condition::Sees(a, b) => {
                self.builder.map.has_touching_condition |= matches!(predicate, Condition::Touching(..));
                self.validate_enumerated_selector(a, scope);
                self.validate_enumerated_selector(b, scope);
            }
            Condition::Present(selector) => _ = self.validate_enumerated_selector(selector, scope),
            Condition::In(selector, room) => {
                self.validate_enumerated_selector(selector, scope);
                let (levels, name) = (&self.builder.map.game.table, self.builder.program.names.resolve_name(room.name));
                if levels.count_levels() > 0 {
                    let error = SpannedError::new(room.span, format!("no level is named `{name}`"));
                    self.report_error(
                        levels.find_level(name).is_none().then(|| error.with_help(levels.suggest_level(name))),
                    );
                } else if !self.rooms.contains(&room.name) {
                    self.report_error(self.builder.create_unknown_name_error(room, "room", self.rooms.iter().copied()));
                }
            }
            Condition::Near(selector, position, _) => {
                self.validate_enumerated_selector(selector, scope);
                self.validate_position(position, scope);
            }
            Condition::ForAll(_) | Condition::Not(_) | Condition::All(_) | Condition::Any(_) => {}
        });
    }

    fn validate_operand(&mut self, operand: Operand, scope: BindingScope) {
        if let Operand::Counter(counter) = operand {
            self.validate_counter(counter, scope);
        }
    }

    fn validate_counter(&mut self, CounterReference { owner, identifier }: CounterReference, scope: BindingScope) {
        let (known_names, kind) =
            if owner.is_some() { (&self.body_counters, "body's counter") } else { (&self.counters, "counter") };
        if !known_names.contains(&identifier.name) {
            let help = format!(
                "declare it with `counter {}{}`",
                if owner.is_some() { "WHO." } else { "" },
                self.builder.program.names.resolve_name(identifier.name)
            );
            let error = self.builder.create_unknown_name_error(identifier, kind, known_names.iter().copied());
            return self
                .report_error(error.map(|error| SpannedError { help: error.help.clone().or(Some(help)), ..error }));
        }
        let Some(BindingType::AllOf(selector_key) | BindingType::OneOf(selector_key)) =
            owner.map(|selector| self.validate_enumerated_selector(selector, scope))
        else {
            return;
        };
        let map = &self.builder.map;
        let members = map.symbol_table.get_selected_bodies(selector_key, &map.bodies);
        let is_static_selection = !matches!(selector_key, SelectorKey::Flag(flag) if self.runtime_flags.contains(&flag))
            && !members.is_empty();
        if is_static_selection
            && self.checked_counter_owners.insert((selector_key, identifier.name))
            && !members
                .iter()
                .filter_map(|id| map.body_counters.get(id))
                .flatten()
                .any(|counter| counter.0 == identifier.name)
        {
            self.report_error(SpannedError::new(identifier.span, "none of the bodies selected has this counter"));
        }
    }

    fn validate_position(&mut self, position: PositionExpression, scope: BindingScope) {
        let PositionExpression::Named(selector) = position else { return };
        match selector.get_key() {
            Some(selector_key)
                if !self.has_matching_body(selector_key)
                    && self.builder.map.named_positions.contains_key(&selector_key) => {}
            Some(selector_key) if !self.has_matching_body(selector_key) => {
                self.report_error(self.builder.create_unknown_position_error(selector, selector_key))
            }
            _ => _ = self.validate_enumerated_selector(selector, scope),
        }
    }

    fn has_matching_body(&mut self, selector_key: SelectorKey) -> bool {
        !self.builder.select_bodies(selector_key).is_empty()
            || match selector_key {
                SelectorKey::Flag(flag) => self.runtime_flags.contains(&flag),
                SelectorKey::Numbered(name, _) => {
                    self.has_spawn_steps && !self.builder.map.symbol_table.get_bodies_by_name(name).is_empty()
                }
                SelectorKey::Name(_) | SelectorKey::Glob(_) => false,
            }
    }

    /// Validates a `selector` whose bodies are enumerated, not only matched, at run time.
    fn validate_enumerated_selector(&mut self, selector: BodySelector, scope: BindingScope) -> BindingType {
        let map = &mut self.builder.map;
        let selects_one_body = |selector_key: &SelectorKey| {
            matches!(selector_key, SelectorKey::Numbered(..))
                || matches!(*selector_key, SelectorKey::Name(name) if map.symbol_table.get_bodies_by_name(name).len() < 2)
        };
        map.enumerated_selectors.extend(selector.get_key().filter(|selector_key| !selects_one_body(selector_key)));
        self.validate_selector(selector, scope)
    }

    fn validate_selector(&mut self, selector: BodySelector, scope: BindingScope) -> BindingType {
        let (binding, unbound_message) = match selector.kind {
            SelectorKind::Key(selector_key) => {
                if !self.has_matching_body(selector_key) {
                    self.report_error(self.builder.create_unknown_body_error(selector, selector_key));
                }
                return BindingType::AllOf(selector_key);
            }
            SelectorKind::SelfBody => {
                (scope.self_body, "there is no `self` here: it is the body that runs a script or routine")
            }
            SelectorKind::FirstBinding => {
                (scope.first, "there is no `$1` here: it is the first body of the event that an `on` rule matches")
            }
            SelectorKind::SecondBinding => {
                (scope.second, "there is no `$2` here: it is the second body of a contact or signal")
            }
        };
        if let BindingType::Unbound = binding {
            self.report_error(SpannedError::new(selector.span, unbound_message));
        }
        binding
    }
}
