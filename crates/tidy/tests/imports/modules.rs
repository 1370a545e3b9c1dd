//! The modules of a crate, and the paths that each names.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Item, UseTree};

/// The segments of a path.
pub type Name = Vec<String>;

#[derive(Default)]
pub struct Module {
    pub is_folder: bool,
    /// Every path in it, as written.
    pub paths: Vec<Name>,
    /// What each name that it imports stands for.
    imports: BTreeMap<String, Name>,
    globs: Vec<Name>,
    items: BTreeSet<String>,
    generated: BTreeSet<String>,
}

/// The modules by their paths from the root. Those for tests are left out.
pub struct Crate(pub BTreeMap<Name, Module>);

impl Crate {
    pub fn read(root: &Path) -> Crate {
        let mut tree = Crate(BTreeMap::new());
        tree.add(Vec::new(), &parse(root), root.parent().expect("it is in a folder"));
        tree
    }

    fn add(&mut self, name: Name, items: &[Item], folder: &Path) {
        let mut module = Module { is_folder: folder.is_dir(), ..Module::default() };
        for item in items {
            let Item::Mod(child) = item else {
                module.items.extend(defined_by(item));
                module.visit_item(item);
                continue;
            };
            // A module with a `path` is borrowed from another crate, and is checked there.
            if !child.attrs.iter().any(|it| is_for_tests(it) || it.path().is_ident("path")) {
                let folder = folder.join(child.ident.to_string());
                let name = [name.clone(), vec![child.ident.to_string()]].concat();
                match (&child.content, folder.with_extension("rs")) {
                    (Some((_, items)), _) => self.add(name, items, &folder),
                    (None, file) if file.is_file() => self.add(name, &parse(&file), &folder),
                    (None, _) => self.add(name, &parse(&folder.join("mod.rs")), &folder),
                }
            }
        }
        self.0.insert(name, module);
    }

    /// The module that defines what a path in `scope` names, if this crate does. Re-exports are followed.
    pub fn resolve(&self, scope: &[String], path: &[String]) -> Option<Name> {
        self.follow(scope, path, &mut BTreeSet::new())
    }

    fn follow(
        &self,
        scope: &[String],
        path: &[String],
        seen: &mut BTreeSet<(Name, Name)>,
    ) -> Option<Name> {
        let Some((first, rest)) = path.split_first() else { return Some(scope.to_vec()) };
        if !seen.insert((scope.to_vec(), path.to_vec())) {
            return None;
        }
        let (module, child) = (&self.0[scope], [scope, &path[..1]].concat());
        match (first.as_str(), module.imports.get(first)) {
            ("crate", _) => self.follow(&[], rest, seen),
            ("self", _) => self.follow(scope, rest, seen),
            ("super", _) => self.follow(scope.split_last()?.1, rest, seen),
            _ if self.0.contains_key(&child) => self.follow(&child, rest, seen),
            _ if module.items.contains(first) => Some(scope.to_vec()),
            // `use a::a` takes a name from the crate `a`, and would expand for ever.
            (_, Some(import)) if import[0] == *first => None,
            (_, Some(import)) => self.follow(scope, &[import, rest].concat(), seen),
            _ if module.generated.contains(first) => Some(scope.to_vec()),
            _ => module.globs.iter().find_map(|glob| {
                let source = self.follow(scope, glob, &mut seen.clone())?;
                self.follow(&source, path, seen)
            }),
        }
    }
}

impl Module {
    fn import(&mut self, mut path: Name, tree: &UseTree) {
        let (last, name) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.import(path, &step.tree);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.import(path.clone(), tree));
            }
            UseTree::Glob(_) => {
                self.globs.push(path.clone());
                return self.paths.push(path);
            }
            UseTree::Name(it) => (&it.ident, None),
            UseTree::Rename(it) => (&it.ident, Some(it.rename.to_string())),
        };
        path.extend((last != "self").then(|| last.to_string()));
        self.imports.extend(name.or(path.last().cloned()).map(|name| (name, path.clone())));
        self.paths.push(path);
    }

    /// The arguments of a macro have no syntax, so this takes each run of names and colons for a path.
    fn scan(&mut self, tokens: TokenStream) {
        let (mut path, mut colons) = (Name::new(), 0);
        for token in tokens {
            match token {
                TokenTree::Punct(it) if it.as_char() == ':' => {
                    colons += 1;
                    continue;
                }
                TokenTree::Ident(it) if colons == 2 => {
                    path.push(it.to_string());
                    self.paths.push(path.clone());
                }
                TokenTree::Ident(it) => path = vec![it.to_string()],
                TokenTree::Group(group) => self.scan(group.stream()),
                _ => path.clear(),
            }
            colons = 0;
        }
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.import(Vec::new(), &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        // A single name is local, or has been imported.
        if path.segments.len() > 1 {
            self.paths.push(path.segments.iter().map(|it| it.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }

    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        // Such a macro may define a type of any name that it is given.
        let words = item.mac.tokens.clone().into_iter().map(|token| token.to_string());
        self.generated.extend(words.filter(|word| word.starts_with(char::is_uppercase)));
        self.visit_macro(&item.mac);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        // The paths in a definition are those of the modules that expand it.
        if !call.path.is_ident("macro_rules") {
            self.scan(call.tokens.clone());
        }
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

fn parse(file: &Path) -> Vec<Item> {
    let text = fs::read_to_string(file).unwrap_or_else(|cause| panic!("{file:?}: {cause}"));
    syn::parse_file(&text).unwrap_or_else(|cause| panic!("{file:?}: {cause}")).items
}

fn is_for_tests(attribute: &syn::Attribute) -> bool {
    attribute.path().is_ident("cfg")
        && attribute.parse_args::<syn::Ident>().is_ok_and(|it| it == "test")
}

fn defined_by(item: &Item) -> Option<String> {
    let name = match item {
        Item::Const(it) => &it.ident,
        Item::Enum(it) => &it.ident,
        Item::Fn(it) => &it.sig.ident,
        Item::Static(it) => &it.ident,
        Item::Struct(it) => &it.ident,
        Item::Trait(it) => &it.ident,
        Item::Type(it) => &it.ident,
        Item::Union(it) => &it.ident,
        _ => return None,
    };
    Some(name.to_string())
}
