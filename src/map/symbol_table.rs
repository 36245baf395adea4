//! Maps names, flags and globs to declared bodies.

use super::{AttributesTable, BodyDefinition, BodyId, InstanceName};
use crate::parser::syntax::SelectorKey;
use crate::parser::{Interner, Name};
use rustc_hash::{FxHashMap, FxHashSet};
use wildmatch::WildMatchPattern;

/// `*` is the only wildcard; no name contains a NUL.
pub fn create_glob_matcher(glob: &str) -> impl Fn(&str) -> bool + use<> {
    let pattern = WildMatchPattern::<'*', '\0'>::new(glob);
    move |name| pattern.matches(name)
}

/// The explicitly assigned instance numbers, which automatic numbering skips.
pub type ReservedNumbers = FxHashSet<(Name, u32)>;

/// Counts repeated names: the second `coin` is number 2.
#[derive(Default)]
pub struct InstanceNumbering(Vec<u32>);

impl InstanceNumbering {
    pub fn assign_number(&mut self, instance_name: &mut InstanceName, reserved_numbers: &ReservedNumbers) {
        if instance_name.is_counted() {
            let index = instance_name.name.to_index();
            self.0.resize(self.0.len().max(index + 1), 0);
            self.0[index] += 1;
            while reserved_numbers.contains(&(instance_name.name, self.0[index])) {
                self.0[index] += 1;
            }
            instance_name.number = self.0[index];
        }
    }
}

#[derive(Debug, Default)]
pub struct SymbolTable {
    /// Bodies grouped by name; a name's group extends from its start index to that of the next name.
    bodies_by_name: Vec<BodyId>,
    group_starts: Vec<u32>,
    /// The bodies whose instance number differs from their one-based index in the group.
    nonsequential_bodies: FxHashMap<(Name, u32), BodyId>,
    bodies_by_flag: Option<FxHashMap<Name, Vec<BodyId>>>,
    bodies_by_glob: FxHashMap<Name, Vec<BodyId>>,
    /// The distinct body names in lexicographic order, so that a glob tests only those with its prefix.
    sorted_names: Vec<Name>,
    /// In a game, the bodies of levels by their names without the level.
    pub(super) bodies_by_local_name: FxHashMap<Name, Vec<BodyId>>,
}

impl SymbolTable {
    /// Numbers repeated names. Also returns the bodies whose instance name duplicates an earlier one.
    pub(super) fn new(
        bodies: &mut [BodyDefinition],
        names: &Interner,
        reserved_numbers: &ReservedNumbers,
    ) -> (Self, Vec<BodyId>) {
        let (mut numbering, mut group_starts) =
            (InstanceNumbering(vec![0; names.count_names()]), vec![0; names.count_names() + 2]);
        // The bodies of a large map exceed the CPU cache, so they are traversed only once.
        let (mut body_names, mut nonsequential_ids) = (Vec::with_capacity(bodies.len()), Vec::new());
        let mut implicitly_numbered = Vec::new();
        for (BodyDefinition { instance_name, .. }, id) in bodies.iter_mut().zip((0..).map(BodyId)) {
            if !instance_name.is_counted() && instance_name.has_implicit_number() {
                implicitly_numbered.push(id);
            }
            numbering.assign_number(instance_name, reserved_numbers);
            group_starts[instance_name.name.to_index() + 2] += 1;
            body_names.push(instance_name.name);
            nonsequential_ids
                .extend((instance_name.number != group_starts[instance_name.name.to_index() + 2]).then_some(id));
        }
        (1..group_starts.len()).for_each(|index| group_starts[index] += group_starts[index - 1]);
        let mut bodies_by_name = vec![BodyId(0); bodies.len()];
        for (name, id) in body_names.into_iter().zip(0..) {
            let next_index = &mut group_starts[name.to_index() + 1];
            bodies_by_name[*next_index as usize] = BodyId(id);
            *next_index += 1;
        }
        let (mut table, mut duplicates) = (Self { bodies_by_name, group_starts, ..Self::default() }, Vec::new());
        for id in implicitly_numbered {
            let instance_name = &mut bodies[id.index()].instance_name;
            if table.get_bodies_by_name(instance_name.name).len() > 1 {
                *instance_name = InstanceName::new(instance_name.name, Some(instance_name.number));
            }
        }
        for id in nonsequential_ids {
            let InstanceName { name, number, .. } = bodies[id.index()].instance_name;
            let sequential_id = table.get_bodies_by_name(name).get(number as usize - 1).copied();
            let duplicate = sequential_id.filter(|other| bodies[other.index()].instance_name.number == number);
            duplicates.extend(
                duplicate.or(table.nonsequential_bodies.insert((name, number), id)).map(|duplicate| duplicate.max(id)),
            );
        }
        (table, duplicates)
    }

    pub fn get_bodies_by_name(&self, name: Name) -> &[BodyId] {
        match self.group_starts.get(name.to_index()..name.to_index() + 2) {
            Some(&[start, end]) => &self.bodies_by_name[start as usize..end as usize],
            _ => &[],
        }
    }

    /// In declaration order. A flag or glob must have been [indexed](Self::index_selector); those in the map are.
    pub fn get_selected_bodies<'a>(&'a self, selector_key: SelectorKey, bodies: &[BodyDefinition]) -> &'a [BodyId] {
        let selected_bodies = match selector_key {
            SelectorKey::Name(name) => return self.get_bodies_by_name(name),
            SelectorKey::Numbered(name, number) => {
                let sequential_id = self
                    .get_bodies_by_name(name)
                    .get(number as usize - 1)
                    .filter(|id| bodies[id.index()].instance_name.number == number);
                return sequential_id
                    .or_else(|| self.nonsequential_bodies.get(&(name, number)))
                    .map_or(&[], std::slice::from_ref);
            }
            SelectorKey::Flag(flag) => self.bodies_by_flag.as_ref().and_then(|flags| flags.get(&flag)),
            SelectorKey::Glob(glob) => self.bodies_by_glob.get(&glob),
        };
        selected_bodies.map_or(&[], Vec::as_slice)
    }

    /// Every glob of the map, with its bodies.
    pub fn iter_globs(&self) -> impl Iterator<Item = (Name, &[BodyId])> {
        self.bodies_by_glob.iter().map(|(&glob, members)| (glob, members.as_slice()))
    }

    /// Returns the number of bodies examined.
    pub(super) fn index_selector(
        &mut self,
        selector_key: SelectorKey,
        bodies: &[BodyDefinition],
        attributes: &AttributesTable,
        names: &Interner,
    ) -> usize {
        match selector_key {
            SelectorKey::Flag(_) if self.bodies_by_flag.is_none() => {
                let mut flags = FxHashMap::<Name, Vec<BodyId>>::default();
                for (body, id) in bodies.iter().zip((0..).map(BodyId)) {
                    for &flag in &attributes[body.attributes_id].flags {
                        let members = flags.entry(flag).or_default();
                        members.extend((members.last() != Some(&id)).then_some(id));
                    }
                }
                self.bodies_by_flag = Some(flags);
                bodies.len()
            }
            SelectorKey::Glob(glob) if !self.bodies_by_glob.contains_key(&glob) => {
                let (members, tested_count) =
                    match self.bodies_by_local_name.is_empty() || names.resolve_name(glob).contains('/') {
                        true => self.expand_glob(names.resolve_name(glob), bodies, names),
                        false => self.expand_local_glob(glob, bodies, names),
                    };
                self.bodies_by_glob.insert(glob, members);
                tested_count
            }
            _ => 0,
        }
    }

    pub(super) fn invalidate_flag_index(&mut self) {
        self.bodies_by_flag = None;
    }

    /// Matches the name of a level's body without the level, and the whole name of any other body.
    fn expand_local_glob(&self, glob: Name, bodies: &[BodyDefinition], names: &Interner) -> (Vec<BodyId>, usize) {
        let mut members = self.bodies_by_local_name.get(&glob).cloned().unwrap_or_default();
        members.extend(self.get_bodies_by_name(glob));
        let has_wildcard = names.resolve_name(glob).contains('*');
        if has_wildcard {
            let is_match = create_glob_matcher(names.resolve_name(glob));
            let mut local_names: Vec<_> = bodies.iter().map(|body| body.instance_name.name).collect();
            for (&name, ids) in &self.bodies_by_local_name {
                ids.iter().for_each(|id| local_names[id.index()] = name);
            }
            let matches = local_names.into_iter().zip(0..).filter(|&(name, _)| is_match(names.resolve_name(name)));
            members = matches.map(|(_, index)| BodyId(index)).collect();
        }
        members.sort_unstable();
        let tested_count = if has_wildcard { bodies.len() } else { members.len() };
        (members, tested_count)
    }

    fn expand_glob(&mut self, glob: &str, bodies: &[BodyDefinition], names: &Interner) -> (Vec<BodyId>, usize) {
        /// Sorting the names costs more than this many linear scans.
        const MAX_SCANNED_GLOB_COUNT: usize = 4;
        let (prefix, is_match) = (glob.split('*').next().unwrap_or_default(), create_glob_matcher(glob));
        if self.bodies_by_glob.len() < MAX_SCANNED_GLOB_COUNT {
            let body_names = bodies.iter().map(|body| names.resolve_name(body.instance_name.name));
            let matches = body_names.zip(0..).filter(|&(name, _)| name.starts_with(prefix) && is_match(name));
            let members: Vec<_> = matches.map(|(_, index)| BodyId(index)).collect();
            let tested_count = members.len();
            return (members, tested_count);
        }
        if self.sorted_names.is_empty() {
            self.sorted_names = self.bodies_by_name.iter().map(|id| bodies[id.index()].instance_name.name).collect();
            self.sorted_names.dedup();
            self.sorted_names.sort_by_cached_key(|&name| names.resolve_name(name));
        }
        let first_index = self.sorted_names.partition_point(|&name| names.resolve_name(name) < prefix);
        let candidates =
            self.sorted_names[first_index..].iter().take_while(|&&name| names.resolve_name(name).starts_with(prefix));
        let tested_count = candidates.clone().count();
        let mut members: Vec<_> = candidates
            .filter(|&&name| is_match(names.resolve_name(name)))
            .flat_map(|&name| self.get_bodies_by_name(name))
            .copied()
            .collect();
        members.sort_unstable();
        let tested_count = tested_count.max(members.len());
        (members, tested_count)
    }
}
