//! The structure of `src/`: layer order, no import cycles and unique type names. `#[cfg(test)]` items are exempt.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Attribute, Expr, Item, Meta, Token, UseTree, Visibility};
use walkdir::WalkDir;

/// The top-level modules. Each may import only from those before it.
const LAYERS: [&str; 9] = ["geometry", "parser", "map", "world", "runner", "print", "check", "explore", "cli"];

/// Ends the recursion on `use name::name` and on glob imports that refer to each other.
const MAX_RESOLUTION_DEPTH: usize = 12;

/// The segments of a path. A module is identified by its path from the crate root.
type Segments = Vec<String>;

/// A path that occurs in `module`, as written.
struct Reference {
    module: Segments,
    path: Segments,
    is_reexport: bool,
}

/// The declarations and references of all source files. `lib.rs` and `main.rs` share the root module.
#[derive(Default)]
struct SourceIndex {
    current_module: Segments,
    modules: BTreeSet<Segments>,
    definitions: BTreeSet<(Segments, String)>,
    imports: BTreeMap<(Segments, String), Segments>,
    glob_imports: BTreeMap<Segments, Vec<Segments>>,
    references: Vec<Reference>,
    modules_by_type_name: BTreeMap<String, BTreeSet<String>>,
}

fn append_segment(path: &[String], segment: &impl ToString) -> Segments {
    [path, &[segment.to_string()]].concat()
}

fn format_module(module: &[String]) -> String {
    if module.is_empty() { "crate".to_owned() } else { module.join("::") }
}

fn is_test_only(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| {
        matches!(&attribute.meta, Meta::List(list) if list.path.is_ident("cfg") && list.tokens.to_string() == "test")
    })
}

impl SourceIndex {
    fn load() -> Self {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
        let paths = WalkDir::new(&root).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
        let mut index = Self::default();
        for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "rs")) {
            let stem = path.strip_prefix(&root).unwrap().with_extension("");
            let mut module: Segments = stem.iter().map(|segment| segment.to_str().unwrap().to_owned()).collect();
            if stem.ends_with("mod") || module == ["lib"] || module == ["main"] {
                module.pop();
            }
            // A parent's file may sort after its children, so test modules in files of their own are matched by name.
            if !module.iter().any(|segment| segment == "tests") {
                index.add_file(module, &std::fs::read_to_string(&path).unwrap());
            }
        }
        index
    }

    fn add_file(&mut self, module: Segments, source: &str) {
        let file = syn::parse_file(source).unwrap_or_else(|error| panic!("{}: {error}", format_module(&module)));
        self.modules.insert(module.clone());
        self.current_module = module;
        self.visit_file(&file);
    }

    fn add_use_tree(&mut self, prefix: &[String], tree: &UseTree, is_reexport: bool) {
        let module = self.current_module.clone();
        let (name, alias) = match tree {
            UseTree::Path(path) => {
                return self.add_use_tree(&append_segment(prefix, &path.ident), &path.tree, is_reexport);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.add_use_tree(prefix, tree, is_reexport));
            }
            UseTree::Glob(_) => {
                self.glob_imports.entry(module.clone()).or_default().push(prefix.to_vec());
                return self.references.push(Reference { module, path: prefix.to_vec(), is_reexport });
            }
            UseTree::Name(name) => (&name.ident, None),
            UseTree::Rename(rename) => (&rename.ident, Some(rename.rename.to_string())),
        };
        let path = if name == "self" { prefix.to_vec() } else { append_segment(prefix, name) };
        let local_name = alias.unwrap_or_else(|| path.last().unwrap().clone());
        self.imports.insert((module.clone(), local_name), path.clone());
        self.references.push(Reference { module, path, is_reexport });
    }

    /// The module that defines the item at `path`, which is relative to `module`. `None` for another crate's item.
    fn resolve_path(&self, module: &[String], path: &[String], depth: usize) -> Option<Segments> {
        let Some((name, rest)) = path.split_first() else { return Some(module.to_vec()) };
        let (child, key) = (append_segment(module, name), (module.to_vec(), name.clone()));
        let resolve_import = |target: &[String], rest: &[String]| {
            (depth < MAX_RESOLUTION_DEPTH).then(|| self.resolve_path(module, &[target, rest].concat(), depth + 1))?
        };
        match name.as_str() {
            "crate" => self.resolve_path(&[], rest, depth),
            "self" => self.resolve_path(module, rest, depth),
            "super" => self.resolve_path(module.split_last()?.1, rest, depth),
            // A function may share the name of a module, so only a prefix is certain to be the module.
            _ if self.modules.contains(&child) && !rest.is_empty() => self.resolve_path(&child, rest, depth),
            _ if self.definitions.contains(&key) => Some(module.to_vec()),
            _ if let Some(target) = self.imports.get(&key) => resolve_import(target, rest),
            _ if self.modules.contains(&child) => Some(child),
            _ => self.glob_imports.get(module)?.iter().find_map(|target| {
                let is_local = |first: &String| {
                    ["crate", "self", "super"].contains(&first.as_str())
                        || self.modules.contains(&append_segment(module, first))
                };
                target.first().filter(|first| is_local(first)).and_then(|_| resolve_import(target, path))
            }),
        }
    }

    /// The edges `(importer, imported)`, each with one example. An edge joins two siblings, which stand for their
    /// subtrees, or a module's own file and one of its children. Re-exporting a child's item is not an edge.
    fn list_dependencies(&self) -> BTreeMap<(Segments, Segments), String> {
        let mut dependencies = BTreeMap::new();
        for Reference { module, path, is_reexport } in &self.references {
            let Some(target) = self.resolve_path(module, path, 0) else { continue };
            if target == *module || *is_reexport && target.starts_with(module) {
                continue;
            }
            let shared_length = module.iter().zip(&target).take_while(|(left, right)| left == right).count();
            let [importer, imported] =
                [module, &target].map(|path| path.iter().take(shared_length + 1).cloned().collect());
            let example = format!("{} uses {}", format_module(module), path.join("::"));
            dependencies.entry((importer, imported)).or_insert(example);
        }
        dependencies
    }

    /// One line for each edge that is part of a cycle.
    fn list_cyclic_dependencies(&self) -> Vec<String> {
        let dependencies = self.list_dependencies();
        // An edge belongs to the graph of one directory: the parent of its deeper end.
        let get_directory = |(importer, imported): &(Segments, Segments)| {
            let deeper = if importer.len() > imported.len() { importer } else { imported };
            deeper[..deeper.len() - 1].to_vec()
        };
        let is_in_cycle = |edge: &(Segments, Segments)| {
            let directory = get_directory(edge);
            let edges: Vec<_> = dependencies.keys().filter(|other| get_directory(other) == directory).collect();
            let (mut visited, mut stack) = (BTreeSet::new(), vec![&edge.1]);
            while let Some(module) = stack.pop() {
                if visited.insert(module) {
                    stack.extend(edges.iter().filter(|other| other.0 == *module).map(|other| &other.1));
                }
            }
            visited.contains(&edge.0)
        };
        let cyclic = dependencies.iter().filter(|(edge, _)| is_in_cycle(edge));
        cyclic
            .map(|((importer, imported), example)| {
                format!("{} -> {} ({example})", format_module(importer), format_module(imported))
            })
            .collect()
    }
}

impl Visit<'_> for SourceIndex {
    fn visit_item(&mut self, item: &Item) {
        let (attributes, name, is_type) = match item {
            Item::Struct(item) => (&item.attrs, Some(&item.ident), true),
            Item::Enum(item) => (&item.attrs, Some(&item.ident), true),
            Item::Union(item) => (&item.attrs, Some(&item.ident), true),
            Item::Trait(item) => (&item.attrs, Some(&item.ident), true),
            Item::Type(item) => (&item.attrs, Some(&item.ident), true),
            Item::Fn(item) => (&item.attrs, Some(&item.sig.ident), false),
            Item::Const(item) => (&item.attrs, Some(&item.ident), false),
            Item::Static(item) => (&item.attrs, Some(&item.ident), false),
            Item::Macro(item) => (&item.attrs, item.ident.as_ref(), false),
            Item::Impl(item) => (&item.attrs, None, false),
            Item::Mod(item) => (&item.attrs, None, false),
            Item::Use(item) => (&item.attrs, None, false),
            _ => return,
        };
        if is_test_only(attributes) {
            return;
        }
        if let Some(name) = name {
            self.definitions.insert((self.current_module.clone(), name.to_string()));
            if is_type {
                let modules = self.modules_by_type_name.entry(name.to_string()).or_default();
                modules.insert(format_module(&self.current_module));
            }
        }
        visit::visit_item(self, item);
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        self.current_module.push(item.ident.to_string());
        self.modules.insert(self.current_module.clone());
        visit::visit_item_mod(self, item);
        self.current_module.pop();
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use_tree(&[], &item.tree, !matches!(item.vis, Visibility::Inherited));
    }

    /// A single identifier counts only if it is an imported type or constant, since it may be a local variable.
    fn visit_path(&mut self, path: &syn::Path) {
        let segments: Segments = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        let module = self.current_module.clone();
        let is_type_or_constant = segments[0].starts_with(char::is_uppercase);
        if segments.len() > 1
            || is_type_or_constant && self.imports.contains_key(&(module.clone(), segments[0].clone()))
        {
            self.references.push(Reference { module, path: segments, is_reexport: false });
        }
        visit::visit_path(self, path);
    }

    /// Macro arguments are visited if they parse as a list of expressions.
    fn visit_macro(&mut self, invocation: &syn::Macro) {
        self.visit_path(&invocation.path);
        let arguments = invocation.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        arguments.iter().flatten().for_each(|argument| self.visit_expr(argument));
    }

    /// The path in `pub(in path)` is not a dependency.
    fn visit_visibility(&mut self, _: &Visibility) {}
}

#[test]
fn layers_import_only_earlier_layers() {
    let index = SourceIndex::load();
    let top_level_modules = index.modules.iter().filter_map(|module| module.first()).map(String::as_str);
    assert_eq!(BTreeSet::from_iter(top_level_modules), BTreeSet::from(LAYERS));
    let get_layer_index = |name: &String| LAYERS.iter().position(|layer| layer == name);
    for ((importer, imported), example) in index.list_dependencies() {
        if let ([importer], [imported]) = (&importer[..], &imported[..]) {
            assert!(get_layer_index(imported) < get_layer_index(importer), "{example}, which is in a later layer");
        }
    }
}

#[test]
fn modules_have_no_import_cycles() {
    let edges = SourceIndex::load().list_cyclic_dependencies();
    assert!(edges.is_empty(), "{} imports are part of a cycle:\n{}", edges.len(), edges.join("\n"));
}

#[test]
fn type_names_are_unique() {
    let duplicates = SourceIndex::load().modules_by_type_name.into_iter().filter(|(_, modules)| modules.len() > 1);
    let lines: Vec<_> = duplicates.map(|(name, modules)| format!("{name}: {modules:?}")).collect();
    assert!(lines.is_empty(), "{} type names are declared more than once:\n{}", lines.len(), lines.join("\n"));
}

#[test]
fn cycle_detection_follows_reexports() {
    for (parent_source, second_source, expected_edge_count) in [
        ("pub use first::First;", "", 0),
        ("pub use first::First;", "use super::First;", 2),
        ("pub use first::*;", "fn convert(_: crate::parent::First) {}", 2),
        ("pub use first::First;", "#[cfg(test)] mod tests { use crate::parent::First; }", 0),
        ("pub struct Shared;", "use super::Shared;", 0),
        ("pub struct Shared(first::First);", "use super::Shared;", 3),
    ] {
        let mut index = SourceIndex::default();
        for (module, source) in [
            ("parent", parent_source),
            ("parent::first", "pub struct First(super::second::Second);"),
            ("parent::second", &format!("pub struct Second; {second_source}")),
        ] {
            index.add_file(module.split("::").map(String::from).collect(), source);
        }
        assert_eq!(index.list_cyclic_dependencies().len(), expected_edge_count, "{parent_source} {second_source}");
    }
}
