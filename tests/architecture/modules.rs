//! The library's files as syntax trees, without their tests, and the file that a path names.

use std::collections::BTreeMap;
use std::path::Path;

use syn::{Attribute, Item, UseTree};

/// From the crate's root, which is the empty one.
pub type ModulePath = Vec<String>;

pub struct Module {
    pub items: Vec<Item>,
    /// Each name that a `use` brings in, its path as written, and whether it is exported again.
    pub uses: Vec<(String, Vec<String>, bool)>,
}

pub struct Modules(pub BTreeMap<ModulePath, Module>);

impl Modules {
    pub fn read() -> Self {
        let mut modules = Self(BTreeMap::new());
        modules.add(Vec::new());
        modules
    }

    fn add(&mut self, path: ModulePath) {
        let base = Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(path.join("/"));
        let names = [base.join("lib.rs"), base.join("mod.rs"), base.with_extension("rs")];
        let text = names.iter().find_map(|name| std::fs::read_to_string(name).ok()).unwrap();
        let mut items = syn::parse_file(&text).unwrap().items;
        items.retain(|item| match item {
            Item::Mod(item) => !is_for_tests(&item.attrs),
            Item::Use(item) => !is_for_tests(&item.attrs),
            _ => true,
        });
        let mut uses = Vec::new();
        for item in &items {
            match item {
                Item::Mod(child) if child.content.is_none() => {
                    self.add([&path[..], &[child.ident.to_string()]].concat());
                }
                Item::Use(item) => flatten(&item.tree, Vec::new(), &mut |name, target| {
                    uses.push((name, target, !matches!(item.vis, syn::Visibility::Inherited)));
                }),
                _ => {}
            }
        }
        self.0.insert(path, Module { items, uses });
    }

    /// The file that defines what `path` names in `from`. Other crates' items count as its own.
    pub fn resolve(&self, from: &[String], path: &[String]) -> ModulePath {
        let Some((first, rest)) = path.split_first() else { return from.to_vec() };
        let child = [from, &path[..1]].concat();
        let import =
            self.0[from].uses.iter().find(|(name, target, _)| name == first && target[0] != *first);
        match (first.as_str(), import) {
            ("crate", _) => self.resolve(&[], rest),
            ("super", _) => self.resolve(&from[..from.len() - 1], rest),
            ("self", _) => self.resolve(from, rest),
            _ if self.0.contains_key(&child) => self.resolve(&child, rest),
            (_, Some((_, target, _))) => self.resolve(from, &[target, rest].concat()),
            _ => from.to_vec(),
        }
    }
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    let mut conditions = attributes.iter().filter_map(|it| it.meta.require_list().ok());
    conditions.any(|it| {
        it.path.is_ident("cfg")
            && ["test", "fuzzing"].iter().any(|word| it.tokens.to_string().contains(word))
    })
}

fn flatten(tree: &UseTree, mut path: Vec<String>, found: &mut impl FnMut(String, Vec<String>)) {
    let mut leaf = |ident: &syn::Ident, name: &syn::Ident, mut path: Vec<String>| {
        path.extend((ident != "self").then(|| ident.to_string()));
        found(if name == "self" { path[path.len() - 1].clone() } else { name.to_string() }, path);
    };
    match tree {
        UseTree::Name(it) => leaf(&it.ident, &it.ident, path),
        UseTree::Rename(it) => leaf(&it.ident, &it.rename, path),
        UseTree::Glob(_) => found("*".into(), path),
        UseTree::Group(group) => group.items.iter().for_each(|it| flatten(it, path.clone(), found)),
        UseTree::Path(it) => {
            path.push(it.ident.to_string());
            flatten(&it.tree, path, found);
        }
    }
}
