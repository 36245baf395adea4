//! Static analysis of every effect that a map's steps may have on each declared body.
//!
//! The analysis over-approximates, so a finding based on the absence of an effect is sound. A spawned copy is treated
//! as its original.

use crate::map::{BodyId, Map};
use crate::parser::syntax::{
    AttributeValue, Block, BodyCommand, BodySelector, Command, EventPattern, Operation, RuleActivation, SelectorKey,
    SelectorKind,
};
use crate::parser::{Name, Span};
use enumset::{EnumSet, EnumSetType};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::rc::Rc;

/// A change that a step may make to a body.
#[derive(EnumSetType, Hash)]
pub enum Effect {
    /// The body is a mover, or becomes one.
    Moves,
    /// The body is teleported, or respawned at another position.
    Displaced,
    /// The body is disabled or removed.
    Deactivated,
    Resized,
    /// The body's flags, filters or leader change.
    FilterChanged,
    Spawned,
}

/// The declared bodies that a selector may match, sorted by id. Equal selectors share one list.
pub type BodyList = Rc<[BodyId]>;

/// Returns the address of a shared list, as a key for memoization.
pub fn get_list_id(bodies: &BodyList) -> usize {
    bodies.as_ptr().addr()
}

/// An instantaneous step, with the possible bindings of `self`, `$1` and `$2`.
pub struct CommandSite<'m> {
    pub command: &'m Command,
    pub span: Span,
    /// The enclosing script, routine or rule.
    pub block: Block,
    bindings: [BodyList; 3],
}

pub struct EffectAnalysis<'m> {
    map: &'m Map,
    pub all_bodies: BodyList,
    /// The commands of every rule, routine and script, except scripts that a later one replaces.
    pub command_sites: Vec<CommandSite<'m>>,
    /// The flags that a `change` step assigns.
    pub dynamic_flags: FxHashSet<Name>,
    selector_cache: RefCell<FxHashMap<SelectorKey, BodyList>>,
    /// By body.
    effects: Vec<EnumSet<Effect>>,
}

/// Iterates over the commands of all instantaneous steps, including unreachable ones.
pub fn iter_commands(map: &Map) -> impl Iterator<Item = &Command> {
    map.steps
        .iter()
        .filter_map(|step| if let Operation::Execute(command) = &step.operation { Some(&**command) } else { None })
}

impl<'m> EffectAnalysis<'m> {
    pub fn new(map: &'m Map) -> Self {
        let mut dynamic_flags = FxHashSet::default();
        for command in iter_commands(map) {
            let Command::ForEachBody(BodyCommand::Change(attributes), _) = command else { continue };
            for attribute in attributes {
                if let AttributeValue::Flags(flags) = &attribute.value {
                    dynamic_flags.extend(flags);
                }
            }
        }
        let all_bodies = (0..map.bodies.len() as u32).map(BodyId).collect();
        let effects =
            map.bodies.iter().map(|body| body.is_mover().then_some(Effect::Moves).into_iter().collect()).collect();
        let mut analysis = Self {
            map,
            all_bodies,
            command_sites: Vec::new(),
            dynamic_flags,
            selector_cache: Default::default(),
            effects,
        };
        map.replay.list_declared_bodies().for_each(|id| analysis.effects[id.index()] |= Effect::Moves);
        map.replay.list_template_copies().for_each(|id| analysis.effects[id.index()] |= Effect::Deactivated);
        let declared_effects = analysis.effects.clone();
        analysis.collect_command_sites(None);
        analysis.compute_effects();
        // The set of possible movers narrows the bindings of `$2`, and so the effects on the other bodies.
        let movers =
            analysis.all_bodies.iter().copied().filter(|&id| analysis.may_have_effect(id, Effect::Moves)).collect();
        analysis.collect_command_sites(Some(movers));
        analysis.effects = declared_effects;
        analysis.compute_effects();
        analysis
    }

    pub fn may_have_effect(&self, id: BodyId, effect: Effect) -> bool {
        self.effects[id.index()].contains(effect)
    }

    pub fn may_have_any_effect(&self, id: BodyId, effects: &[Effect]) -> bool {
        effects.iter().any(|&effect| self.may_have_effect(id, effect))
    }

    /// Whether no step can move, alter, disable or remove the body.
    pub fn is_constant(&self, id: BodyId) -> bool {
        !self.may_have_any_effect(
            id,
            &[Effect::Moves, Effect::Displaced, Effect::Deactivated, Effect::Resized, Effect::FilterChanged],
        )
    }

    /// Returns the bodies that a pattern's `selector` may match, or all bodies for `None`.
    pub fn resolve_pattern_selector(&self, selector: Option<BodySelector>) -> BodyList {
        let (symbol_table, bodies) = (&self.map.symbol_table, &self.map.bodies);
        let key = match selector.and_then(|selector| selector.get_key()) {
            None => return self.all_bodies.clone(),
            Some(SelectorKey::Flag(flag)) if self.dynamic_flags.contains(&flag) => return self.all_bodies.clone(),
            Some(key @ SelectorKey::Numbered(name, _)) if symbol_table.get_selected_bodies(key, bodies).is_empty() => {
                SelectorKey::Name(name)
            }
            Some(key) => key,
        };
        self.selector_cache
            .borrow_mut()
            .entry(key)
            .or_insert_with(|| symbol_table.get_selected_bodies(key, bodies).into())
            .clone()
    }

    /// Whether `selector` can only be resolved at run time: it names a flag that a step assigns, or a copy's number.
    pub fn is_dynamic_selector(&self, selector: BodySelector) -> bool {
        match selector.get_key() {
            Some(SelectorKey::Flag(flag)) => self.dynamic_flags.contains(&flag),
            Some(key @ SelectorKey::Numbered(name, _)) => {
                self.map.symbol_table.get_selected_bodies(key, &self.map.bodies).is_empty()
                    && !self.map.symbol_table.get_bodies_by_name(name).is_empty()
            }
            _ => false,
        }
    }

    /// Returns the bodies that `selector` may match at `site`.
    pub fn resolve_step_selector(&self, selector: BodySelector, site: &CommandSite) -> BodyList {
        match selector.kind {
            SelectorKind::Key(_) => self.resolve_pattern_selector(Some(selector)),
            SelectorKind::SelfBody => site.bindings[0].clone(),
            SelectorKind::FirstBinding => site.bindings[1].clone(),
            SelectorKind::SecondBinding => site.bindings[2].clone(),
        }
    }

    fn add_command_sites(&mut self, block: Block, bindings: [BodyList; 3]) {
        for step in self.map.get_block_steps(block) {
            if let Operation::Execute(command) = &step.operation {
                self.command_sites.push(CommandSite { command, span: step.span, block, bindings: bindings.clone() });
            }
        }
    }

    /// Returns the possible bindings of `$1` and `$2` for `pattern`. Only one of the `movers` can contact a stationary
    /// body.
    fn infer_bindings(&self, pattern: &EventPattern, movers: Option<&BodyList>) -> [BodyList; 2] {
        /// Longer lists are not scanned, since the scan is repeated for each rule.
        const MAX_SCANNED_BODY_COUNT: usize = 4096;
        let first = self.resolve_pattern_selector(pattern.first);
        let is_stationary = || {
            first.len() <= MAX_SCANNED_BODY_COUNT && !first.iter().any(|&id| self.may_have_effect(id, Effect::Moves))
        };
        let movers = movers.filter(|_| pattern.kind.is_contact() && pattern.second.is_none() && is_stationary());
        [first, movers.cloned().unwrap_or_else(|| self.resolve_pattern_selector(pattern.second))]
    }

    fn collect_command_sites(&mut self, movers: Option<BodyList>) {
        let (map, empty_list) = (self.map, BodyList::default());
        let bind_self_only = |self_bodies: BodyList| [self_bodies, empty_list.clone(), empty_list.clone()];
        self.command_sites.clear();
        for rule in &map.rules {
            let [first, second] = match &rule.activation {
                RuleActivation::On(pattern) => self.infer_bindings(pattern, movers.as_ref()),
                _ => [empty_list.clone(), empty_list.clone()],
            };
            self.add_command_sites(rule.block, [empty_list.clone(), first, second]);
        }
        let mut scripts = FxHashMap::<Block, Vec<BodyId>>::default();
        for (body, id) in map.bodies.iter().zip((0..).map(BodyId)) {
            body.script.into_iter().for_each(|block| scripts.entry(block).or_default().push(id));
        }
        scripts.into_iter().for_each(|(block, owners)| self.add_command_sites(block, bind_self_only(owners.into())));
        let routine_bodies = self.infer_routine_bodies();
        for (name, &block) in &map.routines {
            self.add_command_sites(block, bind_self_only(routine_bodies.get(name).unwrap_or(&empty_list).clone()));
        }
        self.command_sites.sort_by_key(|site| site.span);
    }

    /// Returns the bodies that may run each routine, from the sites collected so far. Any body may run a routine that
    /// another routine starts.
    fn infer_routine_bodies(&self) -> FxHashMap<Name, BodyList> {
        /// Above this total body count, lists are not merged, and any body may run the routine.
        const MAX_MERGED_BODY_COUNT: usize = 10_000_000;
        let (mut lists, mut seen_lists) = (FxHashMap::<Name, Vec<BodyList>>::default(), FxHashSet::default());
        for site in &self.command_sites {
            if let Command::ForEachBody(BodyCommand::Run(routine), selector) = *site.command
                && let bodies = self.resolve_step_selector(selector, site)
                && seen_lists.insert((routine.name, get_list_id(&bodies)))
            {
                lists.entry(routine.name).or_default().push(bodies);
            }
        }
        let merged_body_count: usize =
            lists.values().filter(|lists| lists.len() > 1).flatten().map(|list| list.len()).sum();
        let merge_lists = |lists: &[BodyList]| match lists {
            [list] => list.clone(),
            _ if merged_body_count > MAX_MERGED_BODY_COUNT => self.all_bodies.clone(),
            _ => {
                let mut merged: Vec<_> = lists.iter().flat_map(|list| list.iter().copied()).collect();
                merged.sort_unstable();
                merged.dedup();
                merged.into()
            }
        };
        let mut routine_bodies: FxHashMap<_, _> =
            lists.iter().map(|(&name, lists)| (name, merge_lists(lists))).collect();
        for step in self.map.routines.values().flat_map(|&block| self.map.get_block_steps(block)) {
            if let Operation::Execute(command) = &step.operation
                && let Command::ForEachBody(BodyCommand::Run(routine), _) = **command
            {
                routine_bodies.insert(routine.name, self.all_bodies.clone());
            }
        }
        routine_bodies
    }

    fn compute_effects(&mut self) {
        let mut visited = FxHashSet::default();
        for site in &self.command_sites {
            let Command::ForEachBody(body_command, selector) = site.command else { continue };
            let bodies = self.resolve_step_selector(*selector, site);
            // A cylinder that runs a script or routine is a mover already.
            let is_mover = matches!(
                (body_command, selector.kind),
                (BodyCommand::Run(_) | BodyCommand::Push(_), SelectorKind::SelfBody)
            );
            for effect in list_effects(body_command)
                .into_iter()
                .filter(|&effect| !is_mover && visited.insert((get_list_id(&bodies), effect)))
            {
                bodies.iter().for_each(|id| self.effects[id.index()] |= effect);
            }
        }
    }
}

fn list_effects(body_command: &BodyCommand) -> Vec<Effect> {
    let get_attribute_effects = |value: &AttributeValue| match value {
        AttributeValue::Flags(_) | AttributeValue::Only(_) | AttributeValue::Ignores(_) => &[Effect::FilterChanged][..],
        AttributeValue::Radius(_) | AttributeValue::Height(_) | AttributeValue::Step(_) => &[Effect::Resized],
        AttributeValue::Velocity(_) | AttributeValue::Mass(_) => &[Effect::Moves],
        AttributeValue::Follows(_) => &[Effect::Moves, Effect::FilterChanged],
        AttributeValue::Off => &[Effect::Deactivated],
        AttributeValue::Kinematic
        | AttributeValue::OneWay(_)
        | AttributeValue::Jump(_)
        | AttributeValue::Speed(_)
        | AttributeValue::Bounce(_)
        | AttributeValue::Drag(_)
        | AttributeValue::Flying(_) => &[],
    };
    match body_command {
        BodyCommand::Enable | BodyCommand::Respawn { position: None, .. } => vec![],
        BodyCommand::Disable | BodyCommand::Toggle | BodyCommand::Remove => vec![Effect::Deactivated],
        BodyCommand::Teleport(_) | BodyCommand::Respawn { .. } => vec![Effect::Displaced],
        BodyCommand::Spawn(_) => vec![Effect::Spawned],
        BodyCommand::Push(_) | BodyCommand::Run(_) => vec![Effect::Moves],
        BodyCommand::Change(attributes) => {
            attributes.iter().flat_map(|attribute| get_attribute_effects(&attribute.value)).copied().collect()
        }
    }
}
