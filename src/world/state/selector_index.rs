//! Which bodies each selector selects as the run goes on. Its lists leave removed bodies out, so those cost nothing.

use super::body::State;
use super::body_set::BodySet;
use crate::map::{BodyId, InstanceName, Map};
use crate::parser::Name;
use crate::parser::syntax::SelectorKey;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::collections::BTreeSet;

/// The bodies of one selector that are not removed.
#[derive(Clone, Default)]
pub struct SelectorMembers {
    pub present: BTreeSet<BodyId>,
    pub disabled: BTreeSet<BodyId>,
}

impl SelectorMembers {
    fn new(bodies: &BodySet, ids: &[BodyId]) -> Self {
        let collect_ids = |state| ids.iter().copied().filter(|&id| bodies.get(id).state == state).collect();
        Self { present: collect_ids(State::Present), disabled: collect_ids(State::Disabled) }
    }

    pub fn count(&self) -> usize {
        self.present.len() + self.disabled.len()
    }

    /// In order.
    pub fn iter(&self) -> impl Iterator<Item = BodyId> {
        self.present.iter().merge(&self.disabled).copied()
    }
}

#[derive(Clone)]
pub struct SelectorIndex {
    /// For each selector of several that a step lists.
    members: FxHashMap<SelectorKey, SelectorMembers>,
    /// The removed bodies of each flag, which `respawn` still selects.
    removed_by_flag: FxHashMap<Name, BTreeSet<BodyId>>,
    /// The map's globs that match each name.
    globs_by_name: FxHashMap<Name, SmallVec<Name, 2>>,
    /// For each name, its highest declared number and the bodies spawned since.
    spawned_by_name: FxHashMap<Name, (u32, Vec<BodyId>)>,
}

impl SelectorIndex {
    pub fn new(bodies: &BodySet) -> Self {
        let map = bodies.map;
        let mut globs_by_name = FxHashMap::<Name, SmallVec<Name, 2>>::default();
        for (glob, members) in map.symbol_table.iter_globs() {
            for id in members {
                let globs = globs_by_name.entry(map.bodies[id.index()].instance_name.name).or_default();
                globs.extend((globs.last() != Some(&glob)).then_some(glob));
            }
        }
        let members = map
            .enumerated_selectors
            .iter()
            .map(|&key| (key, SelectorMembers::new(bodies, map.symbol_table.get_selected_bodies(key, &map.bodies))))
            .collect();
        Self { members, removed_by_flag: FxHashMap::default(), globs_by_name, spawned_by_name: FxHashMap::default() }
    }

    /// `None` for a selector that means one body.
    pub fn get_members(&self, key: SelectorKey) -> Option<&SelectorMembers> {
        self.members.get(&key)
    }

    /// Every selector that selects a body with this `label` and these `flags`.
    pub fn list_keys(
        &self,
        InstanceName { name, number, .. }: InstanceName,
        flags: &[Name],
    ) -> SmallVec<SelectorKey, 8> {
        let mut keys = SmallVec::from([SelectorKey::Name(name), SelectorKey::Numbered(name, number)]);
        keys.extend(flags.iter().map(|&flag| SelectorKey::Flag(flag)));
        keys.extend(self.globs_by_name.get(&name).into_iter().flatten().map(|&glob| SelectorKey::Glob(glob)));
        keys
    }

    pub fn list_current_keys(&self, bodies: &BodySet, id: BodyId) -> SmallVec<SelectorKey, 8> {
        self.list_keys(bodies.get_label(id), &bodies.get_attributes(id).flags)
    }

    pub fn has_key(&self, bodies: &BodySet, id: BodyId, key: SelectorKey) -> bool {
        let get_name = || bodies.get_declaration(id).instance_name.name;
        match key {
            SelectorKey::Name(name) => get_name() == name,
            SelectorKey::Numbered(name, number) => get_name() == name && bodies.get_label(id).number == number,
            SelectorKey::Flag(flag) => bodies.get_attributes(id).flags.contains(&flag),
            SelectorKey::Glob(glob) => self.globs_by_name.get(&get_name()).is_some_and(|globs| globs.contains(&glob)),
        }
    }

    /// Call before a body's flags or state change, and [`insert_body`](Self::insert_body) after.
    pub fn remove_body(&mut self, bodies: &BodySet, id: BodyId) {
        self.update_sets(bodies, id, |set| _ = set.remove(&id));
    }

    pub fn insert_body(&mut self, bodies: &BodySet, id: BodyId) {
        self.update_sets(bodies, id, |set| _ = set.insert(id));
    }

    /// Calls `update` on each set that the body belongs in.
    fn update_sets(&mut self, bodies: &BodySet, id: BodyId, update: impl Fn(&mut BTreeSet<BodyId>)) {
        for key in self.list_current_keys(bodies, id) {
            match (self.members.get_mut(&key), bodies.get(id).state, key) {
                (Some(members), State::Present, _) => update(&mut members.present),
                (Some(members), State::Disabled, _) => update(&mut members.disabled),
                (Some(_), State::Removed, SelectorKey::Flag(flag)) => {
                    update(self.removed_by_flag.entry(flag).or_default())
                }
                _ => {}
            }
        }
    }

    /// Adds a disabled copy of the declared body `original`, under the next number of its name.
    pub fn spawn_copy(&mut self, bodies: &mut BodySet, original: BodyId) -> BodyId {
        let (map, name) = (bodies.map, bodies.get_label(original).name);
        let declared = map.symbol_table.get_bodies_by_name(name);
        let find_max_number =
            || declared.iter().map(|id| map.bodies[id.index()].instance_name.number).max().unwrap_or(0);
        let (max_number, spawned) = self.spawned_by_name.entry(name).or_insert_with(|| (find_max_number(), Vec::new()));
        let id = bodies.insert_copy(original, max_number.saturating_add(spawned.len() as u32 + 1));
        spawned.push(id);
        self.members.entry(SelectorKey::Name(name)).or_insert_with(|| SelectorMembers::new(bodies, declared));
        self.insert_body(bodies, id);
        id
    }

    /// The declared bodies of a selector and, for a name, its spawned ones; removed or not, in order.
    pub fn iter_named<'a>(&'a self, map: &'a Map, key: SelectorKey) -> impl Iterator<Item = BodyId> + 'a {
        let spawned = match key {
            SelectorKey::Name(name) => self.spawned_by_name.get(&name).map(|(_, spawned)| spawned.as_slice()),
            SelectorKey::Numbered(name, number) => self.spawned_by_name.get(&name).and_then(|(max_number, spawned)| {
                spawned.get(number.checked_sub(*max_number)?.checked_sub(1)? as usize).map(std::slice::from_ref)
            }),
            SelectorKey::Flag(_) | SelectorKey::Glob(_) => None,
        };
        map.symbol_table.get_selected_bodies(key, &map.bodies).iter().chain(spawned.unwrap_or_default()).copied()
    }

    /// Every body of a selector, removed ones too, in order.
    pub fn list_all(&self, bodies: &BodySet, key: SelectorKey) -> SmallVec<BodyId, 4> {
        let mut ids: SmallVec<BodyId, 4> = match key {
            SelectorKey::Name(_) | SelectorKey::Numbered(..) => self.iter_named(bodies.map, key).collect(),
            SelectorKey::Flag(flag) => {
                let removed = self.removed_by_flag.get(&flag).into_iter().flatten().copied();
                self.members.get(&key).into_iter().flat_map(SelectorMembers::iter).chain(removed).collect()
            }
            SelectorKey::Glob(_) => {
                let spawned = self
                    .spawned_by_name
                    .values()
                    .map(|(_, spawned)| spawned)
                    .filter(|spawned| self.has_key(bodies, spawned[0], key));
                self.iter_named(bodies.map, key).chain(spawned.flatten().copied()).collect()
            }
        };
        ids.sort_unstable();
        ids
    }
}
