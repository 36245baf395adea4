//! Selects the levels of an LDtk project or a Tiled world that an `include` statement puts in one space.

use glam::DVec2;
use rustc_hash::{FxHashMap, FxHashSet};
use std::fmt;

/// An error lists this many choices.
const MAX_LISTED_CHOICE_COUNT: usize = 30;

/// The `level=`, `world=` and `depth=` options.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct LevelSelection {
    pub level: Option<String>,
    pub world: Option<String>,
    pub depth: Option<i64>,
}

pub struct LevelAddress {
    /// Its name, and a longer form of that.
    pub names: [String; 2],
    pub world: Option<String>,
    pub depth: Option<i64>,
    /// `None` if it is a space by itself.
    pub position: Option<DVec2>,
}

/// Levels, each as its index and the position of its top left corner.
pub type SpaceLayout = Vec<(usize, DVec2)>;

/// The levels of one file.
pub struct LevelChoices(Vec<LevelAddress>);

/// It displays as its options, each after a space.
impl fmt::Display for LevelSelection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (key, value) in [("world", &self.world), ("level", &self.level)] {
            let Some(value) = value else { continue };
            let is_plain = value.chars().all(|character| character.is_alphanumeric() || "_-/.".contains(character));
            write!(formatter, " {key}={quote}{value}{quote}", quote = if is_plain { "" } else { "\"" })?;
        }
        self.depth.map_or(Ok(()), |depth| write!(formatter, " depth={depth}"))
    }
}

impl LevelChoices {
    /// A level whose name is repeated is known by its longer form.
    pub fn new(mut addresses: Vec<LevelAddress>) -> Self {
        let mut name_counts = FxHashMap::<String, usize>::default();
        addresses.iter().for_each(|address| *name_counts.entry(address.names[0].clone()).or_default() += 1);
        for LevelAddress { names: [name, long_name], .. } in &mut addresses {
            if name_counts[name] > 1 {
                name.clone_from(long_name);
            }
        }
        Self(addresses)
    }

    pub fn count_levels(&self) -> usize {
        self.0.len()
    }

    pub fn get_names(&self, index: usize) -> &[String; 2] {
        &self.0[index].names
    }

    /// Each space in file order, with the fewest options that select it.
    pub fn list_spaces(&self) -> Vec<(LevelSelection, SpaceLayout)> {
        let mut spaces = self.group_levels(0..self.0.len());
        if let [(selection, _)] = &mut spaces[..] {
            *selection = LevelSelection::default();
        }
        spaces
    }

    fn group_levels(&self, indices: impl Iterator<Item = usize>) -> Vec<(LevelSelection, SpaceLayout)> {
        let has_several_worlds = self.0.iter().any(|address| address.world != self.0[0].world);
        let layers: FxHashSet<_> = self.0.iter().map(|address| (&address.world, address.depth)).collect();
        let mut depth_counts = FxHashMap::<_, usize>::default();
        layers.into_iter().for_each(|(world, _)| *depth_counts.entry(world).or_default() += 1);
        let (mut spaces, mut space_indices) = (Vec::<(_, SpaceLayout)>::new(), FxHashMap::default());
        for index in indices {
            let LevelAddress { names, world, depth, position } = &self.0[index];
            let selection = match position {
                None => LevelSelection { level: Some(names[0].clone()), ..LevelSelection::default() },
                Some(_) => LevelSelection {
                    level: None,
                    world: world.clone().filter(|_| has_several_worlds),
                    depth: depth.filter(|_| depth_counts[world] > 1),
                },
            };
            let space_index = *space_indices.entry(selection.clone()).or_insert_with(|| {
                spaces.push((selection, Vec::new()));
                spaces.len() - 1
            });
            spaces[space_index].1.push((index, position.unwrap_or_default()));
        }
        spaces
    }

    /// The error is a message and its help.
    pub fn select_space(&self, selection: &LevelSelection) -> Result<SpaceLayout, (String, String)> {
        let is_selected = |&index: &usize| {
            let LevelAddress { names, world, depth, .. } = &self.0[index];
            let has_name = |name: &String| {
                names.contains(name) || world.as_ref().is_some_and(|world| names[1] == format!("{world}/{name}"))
            };
            selection.level.as_ref().is_none_or(has_name)
                && (selection.world.is_none() || selection.world == *world)
                && (selection.depth.is_none() || selection.depth == *depth)
        };
        let indices: Vec<_> = (0..self.0.len()).filter(is_selected).collect();
        let select_level =
            |index: usize| LevelSelection { level: Some(self.0[index].names[0].clone()), ..Default::default() };
        let (message, choices): (_, Vec<_>) = match (&selection.level, &indices[..]) {
            (Some(_), &[index]) => return Ok(vec![(index, DVec2::ZERO)]),
            (Some(_), []) => ("has no level with", (0..self.0.len()).map(select_level).collect()),
            (Some(_), _) => ("has several levels with", indices.into_iter().map(select_level).collect()),
            (None, []) => ("has no level with", self.list_spaces().into_iter().map(|space| space.0).collect()),
            (None, _) => match self.group_levels(indices.into_iter()) {
                mut spaces if spaces.len() == 1 => return Ok(spaces.remove(0).1),
                spaces => {
                    let message = format!("has {} separate spaces, and a map can include one", spaces.len());
                    return Err((message, format_choices(spaces.into_iter().map(|space| space.0).collect())));
                }
            },
        };
        Err((format!("{message} `{}`", selection.to_string().trim_start()), format_choices(choices)))
    }
}

fn format_choices(choices: Vec<LevelSelection>) -> String {
    if choices == [LevelSelection::default()] {
        return "all its levels are in one space, so it needs no `world=` or `depth=`".to_owned();
    }
    let format_choice = |choice: &LevelSelection| format!("`{}`", choice.to_string().trim_start());
    let mut listed: Vec<_> = choices.iter().take(MAX_LISTED_CHOICE_COUNT).map(format_choice).collect();
    listed.extend((choices.len() > listed.len()).then(|| format!("and {} more", choices.len() - listed.len())));
    format!("the choices for `include FILE` are {}", listed.join(", "))
}
