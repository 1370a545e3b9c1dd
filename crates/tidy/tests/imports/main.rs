//! No crate has an import cycle between its top-level modules, or between sibling folders deeper down.
//!
//! A module counts with all that is inside it. It may use its parent, and files within a folder may use
//! one another. Method calls name no module, so they are not seen.

mod modules;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use modules::{Crate, Name};

#[test]
fn the_workspace_has_no_cycles() {
    let mut found = Vec::new();
    for package in entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..")) {
        let programs = entries(&package.join("src/bin")).map(|folder| folder.join("main.rs"));
        let roots = ["src/lib.rs", "src/main.rs"].map(|name| package.join(name));
        let name = package.file_name().expect("it has one").to_string_lossy();
        for root in roots.into_iter().chain(programs).filter(|root| root.is_file()) {
            found.extend(cycles(&root).iter().map(|cycle| format!("a cycle in {name}:\n{cycle}")));
        }
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn a_cycle_is_found_however_it_is_spelled() {
    for spelling in [
        "use crate::a::A;",
        "use crate::{a::{self}};",
        "use crate::a::*;",
        "use crate::Renamed;",
        "use crate::ByGlob;",
        "fn f() -> Vec<super::a::A> {}",
        "fn f() { println!(\"{}\", crate::a::A); }",
    ] {
        let root = "mod a; mod b; pub use a::A as Renamed; pub use a::*;";
        let a = "use crate::b; pub struct A; pub struct ByGlob;";
        assert_eq!(count(&[("lib.rs", root), ("a.rs", a), ("b.rs", spelling)]), 1, "{spelling}");
        let tests = format!("#[cfg(test)] mod tests {{ {spelling} }}");
        assert_eq!(count(&[("lib.rs", root), ("a.rs", a), ("b.rs", &tests)]), 0, "{spelling}");
    }
}

#[test]
fn deeper_down_only_folders_count() {
    let of = |a, b| {
        let parents = [("lib.rs", "mod top;"), ("top/mod.rs", "mod a; mod b;")];
        count(&[parents, [(a, "use super::b;"), (b, "use super::a;")]].concat())
    };
    assert_eq!(of("top/a.rs", "top/b.rs"), 0);
    assert_eq!(of("top/a/mod.rs", "top/b/mod.rs"), 1);
}

/// Each strongly connected component, as one import for each of its edges.
fn cycles(root: &Path) -> Vec<String> {
    let tree = Crate::read(root);
    let mut graph = DiGraph::<&Name, String>::new();
    let nodes: BTreeMap<_, _> =
        tree.0.keys().map(|name| (&name[..], graph.add_node(name))).collect();
    for (user, module) in &tree.0 {
        for path in &module.paths {
            let Some(used) = tree.resolve(user, path) else { continue };
            // The edge joins the two siblings at which the paths part.
            if let Some(depth) = user.iter().zip(&used).position(|(a, b)| a != b) {
                let import = format!("  {} uses {}\n", user.join("::"), path.join("::"));
                graph.update_edge(nodes[&user[..=depth]], nodes[&used[..=depth]], import);
            }
        }
    }
    let is_layer = |name: &Name| name.len() == 1 || tree.0[name].is_folder;
    let mut components = kosaraju_scc(&graph);
    components.retain(|nodes| nodes.iter().filter(|&&node| is_layer(graph[node])).count() > 1);
    let describe = |nodes: Vec<_>| {
        let pairs = nodes.iter().flat_map(|&from| nodes.iter().map(move |&to| (from, to)));
        pairs.filter_map(|(from, to)| Some(graph[graph.find_edge(from, to)?].as_str())).collect()
    };
    components.into_iter().map(describe).collect()
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().map(|entry| entry.expect("it is readable").path())
}

/// The number of cycles in a crate of these files.
fn count(files: &[(&str, &str)]) -> usize {
    let folder = tempfile::tempdir().expect("there is room");
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().expect("it is in the folder")).expect("there is room");
        fs::write(path, text).expect("there is room");
    }
    cycles(&folder.path().join("lib.rs")).len()
}
