//! Assigns unique instance names to the objects of a level, whatever their names in the editor.

use super::model::{ImportedObject, ImportedShape};
use crate::map::InstanceName;
use crate::map::symbol_table::ReservedNumbers;
use crate::parser::{Interner, split_instance_number};
use rustc_hash::{FxHashMap, FxHashSet};

/// Any number of objects inherit the names of templates and layers, so the name length is bounded.
pub const MAX_NAME_LENGTH: usize = 256;

/// Makes a name safe to print and to write in a map. A blank name becomes empty.
pub fn sanitize_name(text: &str) -> String {
    let name: String = text
        .chars()
        .take(MAX_NAME_LENGTH)
        .map(|character| if character.is_control() { ' ' } else { character })
        .collect();
    if name.trim().is_empty() { String::new() } else { crate::parser::printable(&name).into_owned() }
}

/// Returns one name per object. Body numbers are added to `reserved_numbers`, so that automatic numbering skips them.
/// Each name starts with `prefix`. If `numbers_all`, none is left to automatic numbering.
pub fn assign_instance_names(
    objects: &[&ImportedObject],
    prefix: &str,
    numbers_all: bool,
    names: &mut Interner,
    reserved_numbers: &mut ReservedNumbers,
) -> Vec<InstanceName> {
    let is_point = |object: &ImportedObject| matches!(object.shape, ImportedShape::Point(_));
    let mut name_counts = FxHashMap::<&str, (usize, usize)>::default();
    for object in objects {
        let (body_count, total_count) = name_counts.entry(object.get_base_name()).or_default();
        *body_count += usize::from(!is_point(object));
        *total_count += 1;
    }
    // A body shadows a point of the same name, so the point needs a number and the body does not.
    let is_name_repeated = |object: &ImportedObject| {
        (if is_point(object) { name_counts[object.get_base_name()].1 } else { name_counts[object.get_base_name()].0 })
            > 1
    };
    let mut point_numbers = ReservedNumbers::default();
    let mut reserve_name = |object: &ImportedObject, name: &str, number: Option<u32>| {
        // `script player:` must select the player alone.
        let name = if name == "player" && !is_point(object) { "player_" } else { name };
        let name = names.intern_name(&format!("{prefix}{name}"));
        let used_numbers = if is_point(object) { &mut point_numbers } else { &mut *reserved_numbers };
        number.is_none_or(|number| used_numbers.insert((name, number))).then_some(InstanceName::new(name, number))
    };
    // Ids are reserved first, so that a name with a numeric suffix cannot take one.
    let names_by_id: Vec<_> = objects
        .iter()
        .map(|object| {
            reserve_name(object, object.get_base_name(), Some(object.number.filter(|_| is_name_repeated(object))?))
        })
        .collect();
    // If objects are named `guard` and `guard#2`, the first is number 1.
    let numbered_stems: FxHashSet<_> = name_counts
        .keys()
        .map(|name| split_instance_number(name))
        .filter_map(|(stem, number)| number.and(Some(stem)))
        .collect();
    let choose_name = |(object, instance_name): (&&ImportedObject, Option<InstanceName>)| {
        let (stem, explicit_number) = split_instance_number(object.get_base_name());
        // A uniquely named object also gets its id, so that `NAME#ID` remains valid after others of that name are
        // deleted.
        let implicit_id = object.number.filter(|_| !numbered_stems.contains(stem));
        let make_implicit =
            |instance_name: InstanceName| InstanceName::with_implicit_number(instance_name.name, instance_name.number);
        instance_name
            .or_else(|| reserve_name(object, stem, Some(implicit_id?)).map(make_implicit))
            .or_else(|| reserve_name(object, stem, explicit_number))
            .or_else(|| reserve_name(object, &object.get_base_name().replace('#', "_"), None))
    };
    let mut instance_names: Vec<_> = objects.iter().zip(names_by_id).filter_map(choose_name).collect();
    let mut last_numbers = FxHashMap::<_, u32>::default();
    for (object, instance_name) in
        objects.iter().zip(&mut instance_names).filter(|(_, name)| numbers_all && name.is_counted())
    {
        let used_numbers = if is_point(object) { &mut point_numbers } else { &mut *reserved_numbers };
        let number = last_numbers.entry((instance_name.name, is_point(object))).or_insert(1);
        while !used_numbers.insert((instance_name.name, *number)) {
            *number += 1;
        }
        *instance_name = InstanceName::with_implicit_number(instance_name.name, *number);
    }
    instance_names
}
