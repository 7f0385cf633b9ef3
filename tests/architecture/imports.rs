//! Imports run one way: between the rooms of docs/architecture.md, and between any two files.

use std::collections::{BTreeMap, BTreeSet};

use syn::visit::Visit;

use crate::modules::{ModulePath, Modules};

/// Each room and those that it may use, besides what they may.
const ROOMS: &[(&str, &[&str])] = &[
    ("advice", &[]),
    ("shared_struct", &[]),
    ("error", &["advice"]),
    ("geom", &["error"]),
    ("store", &["error"]),
    ("gpu", &["error"]),
    ("terrain", &["store", "geom"]),
    ("bake", &["terrain"]),
    ("sources", &["bake"]),
    ("edit", &["bake"]),
    ("invent", &["bake"]),
    ("lod", &["terrain"]),
    ("stream", &["terrain"]),
    ("objects", &["stream"]),
    ("formats", &["bake", "objects"]),
    ("open", &["formats", "sources", "edit", "invent"]),
    ("locate", &["formats"]),
    ("render", &["lod", "stream", "objects", "gpu"]),
    ("headless", &["render"]),
    ("app", &["headless", "open", "locate"]),
];

fn may_use(room: &str, other: &str) -> bool {
    let (_, below) = ROOMS.iter().find(|(name, _)| *name == room).expect("a new room is listed");
    room == other || below.iter().any(|next| may_use(next, other))
}

#[derive(Default)]
struct Paths(Vec<Vec<String>>);

impl Visit<'_> for Paths {
    fn visit_path(&mut self, path: &syn::Path) {
        self.0.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        syn::visit::visit_path(self, path);
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

/// The paths in a file's code and its private imports. To export an item again is not to use it.
fn paths(modules: &Modules, file: &ModulePath) -> Vec<Vec<String>> {
    let module = &modules.0[file];
    let mut paths = Paths::default();
    module.items.iter().for_each(|item| paths.visit_item(item));
    // A lone lower-case word is a variable, though a module may share its name.
    paths.0.retain(|path| path.len() > 1 || path[0].starts_with(char::is_uppercase));
    let imports = module.uses.iter().filter(|(name, target, is_exported)| {
        // A module that is imported is used only through the paths that start with it.
        !is_exported && modules.resolve(file, target).last() != Some(name)
    });
    paths.0.into_iter().chain(imports.map(|(_, target, _)| target.clone())).collect()
}

fn graph() -> BTreeMap<ModulePath, BTreeSet<ModulePath>> {
    let modules = Modules::read();
    let used_by = |file: &ModulePath| {
        let targets = paths(&modules, file).into_iter().map(|path| modules.resolve(file, &path));
        (file.clone(), targets.filter(|target| target != file).collect())
    };
    modules.0.keys().map(used_by).collect()
}

#[test]
fn each_room_uses_only_those_below_it() {
    let graph = graph();
    let edges = graph.iter().flat_map(|(file, used)| used.iter().map(move |it| (file, it)));
    assert!(edges.clone().count() > 1000);
    let upward: Vec<_> = edges.filter(|(file, used)| !may_use(&file[0], &used[0])).collect();
    assert!(upward.is_empty(), "{upward:#?}");
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let graph = graph();
    let reaches = |from: &ModulePath, to: &ModulePath| {
        let mut seen = BTreeSet::new();
        let mut waiting = vec![from];
        while let Some(file) = waiting.pop() {
            waiting.extend(graph[file].iter().filter(|&next| seen.insert(next)));
        }
        seen.contains(to)
    };
    let edges = graph.iter().flat_map(|(file, used)| used.iter().map(move |it| (file, it)));
    let circular = edges.filter(|(file, used)| reaches(used, file));
    let lines: Vec<_> =
        circular.map(|(file, used)| [file, used].map(|it| it.join("/")).join(" uses ")).collect();
    assert!(lines.is_empty(), "{}", lines.join("\n"));
}

#[test]
fn the_viewer_and_render_reach_the_renderer_only_through_its_public_names() {
    let modules = Modules::read();
    for file in ["app/commands/render", "app/viewer/world"] {
        for path in paths(&modules, &file.split('/').map(Into::into).collect()) {
            let is_private = ["render", "lod", "stream", "objects", "terrain", "gpu", "headless"]
                .contains(&&**path.get(1).unwrap_or(&path[0]));
            assert!(!(path[0] == "crate" && is_private), "{file} uses {}", path.join("::"));
        }
    }
}
