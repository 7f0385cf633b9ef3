//! docs/api.txt lists the public API. `OROGEN_BLESS=1` writes it anew.

use syn::{Attribute, ImplItem, Item, TraitItem, Visibility};

use crate::modules::Modules;

fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

fn keep_promises(attributes: &mut Vec<Attribute>) {
    assert!(
        !attributes.iter().any(|it| it.path().is_ident("doc") && it.meta.require_list().is_ok()),
        "nothing is hidden"
    );
    attributes.retain(|it| {
        ["cfg", "derive", "non_exhaustive"].iter().any(|name| it.path().is_ident(name))
    });
}

/// What a user sees of an item, if it declares or extends `name`.
fn outline(mut item: Item, name: &str) -> Option<Item> {
    let nothing = || -> syn::Block { syn::parse_quote!({}) };
    let (attributes, own_name) = match &mut item {
        Item::Struct(it) => {
            let fields = it.fields.iter().filter(|field| is_public(&field.vis)).cloned();
            let mut named: syn::FieldsNamed = syn::parse_quote!({});
            named.named.extend(fields);
            named.named.iter_mut().for_each(|field| keep_promises(&mut field.attrs));
            it.fields = named.into();
            (&mut it.attrs, it.ident.clone())
        }
        Item::Enum(it) => {
            for variant in &mut it.variants {
                keep_promises(&mut variant.attrs);
                variant.fields.iter_mut().for_each(|field| keep_promises(&mut field.attrs));
            }
            (&mut it.attrs, it.ident.clone())
        }
        Item::Trait(it) => {
            for method in &mut it.items {
                let TraitItem::Fn(method) = method else { continue };
                keep_promises(&mut method.attrs);
                method.default = method.default.as_ref().map(|_| nothing());
            }
            (&mut it.attrs, it.ident.clone())
        }
        Item::Const(it) => {
            *it.expr = syn::parse_quote!(..);
            (&mut it.attrs, it.ident.clone())
        }
        Item::Type(it) => (&mut it.attrs, it.ident.clone()),
        Item::Fn(it) => {
            *it.block = nothing();
            (&mut it.attrs, it.sig.ident.clone())
        }
        Item::Impl(it) => {
            it.items.retain_mut(|member| {
                let ImplItem::Fn(method) = member else {
                    return matches!(member, ImplItem::Const(it) if is_public(&it.vis));
                };
                keep_promises(&mut method.attrs);
                method.block = nothing();
                is_public(&method.vis)
            });
            let syn::Type::Path(target) = &*it.self_ty else { return None };
            let implemented = it
                .trait_
                .as_ref()
                .and_then(|(_, path, _)| path.get_ident())
                .filter(|it| *it == name);
            let target = implemented.or(target.path.segments.last().map(|it| &it.ident))?.clone();
            (&mut it.attrs, Some(target).filter(|_| it.trait_.is_some() || !it.items.is_empty())?)
        }
        _ => return None,
    };
    keep_promises(attributes);
    (own_name == name).then_some(item)
}

fn listing() -> String {
    let modules = Modules::read();
    let root = &modules.0[&Vec::new()];
    assert!(!root.items.iter().any(|item| matches!(item, Item::Mod(it) if is_public(&it.vis))));
    let mut exports: Vec<_> = root.uses.iter().filter(|(.., is_exported)| *is_exported).collect();
    exports.sort();
    let entry = |(name, path, _): &(String, Vec<String>, bool)| {
        let home = modules.resolve(&[], path);
        let others = modules.0.iter().filter(|(file, _)| **file != home);
        let extending =
            others.filter(|(file, _)| modules.resolve(file, &path[path.len() - 1..]) == home);
        let items = [&modules.0[&home]].into_iter().chain(extending.map(|(_, module)| module));
        let mut items: Vec<_> =
            items.flat_map(|it| &it.items).filter_map(|it| outline(it.clone(), name)).collect();
        // A private trait's methods are out of a user's reach.
        let is_private = |path: &syn::Path| {
            modules.0.values().flat_map(|it| &it.items).any(|item| {
            matches!(item, Item::Trait(it) if path.segments[0].ident == it.ident && root.uses.iter().all(|(name, ..)| it.ident != name))
        })
        };
        items.retain(|item| !matches!(item, Item::Impl(syn::ItemImpl { trait_: Some((_, path, _)), .. }) if is_private(path)));
        assert!(!items.is_empty(), "{name} was not found");
        prettyplease::unparse(&syn::File { shebang: None, attrs: Vec::new(), items })
            .replace(" {}\n", ";\n")
    };
    exports.into_iter().map(entry).collect::<Vec<_>>().join("\n")
}

#[test]
fn the_listing_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/api.txt");
    if std::env::var_os("OROGEN_BLESS").is_some() {
        std::fs::write(path, listing()).unwrap();
    }
    let advice = "the public API has changed; if that is meant, run the tests with OROGEN_BLESS=1";
    assert!(std::fs::read_to_string(path).unwrap() == listing(), "{advice}");
}

// The source does not show these, and a private field could take them away.
const _: () = {
    use orogen::*;
    const fn crosses_threads<T: Send + Sync>() {}
    crosses_threads::<(Device, Error, Terrain, Objects, Drape, RendererOptions)>();
    crosses_threads::<(Renderer, View, ObjectRenderer, ObjectView, HeadlessDevice)>();
};
