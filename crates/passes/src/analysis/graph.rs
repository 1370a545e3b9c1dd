//! Searches of graphs that are given by a function from a node to its successors.
//!
//! None of them recurses, since chains of calls, blocks and constants can be of any length.

use std::hash::Hash;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

/// A set that keeps the order in which its nodes were found.
pub type Nodes<N> = IndexSet<N, FxBuildHasher>;

/// The roots and all that they lead to, breadth first. `successors` sees each node once.
pub fn reachable<N: Copy + Eq + Hash, I: IntoIterator<Item = N>>(
    roots: impl IntoIterator<Item = N>,
    mut successors: impl FnMut(N) -> I,
) -> Nodes<N> {
    let mut found = Nodes::from_iter(roots);
    for index in 0.. {
        let Some(&node) = found.get_index(index) else { break };
        found.extend(successors(node));
    }
    found
}

/// The same nodes, depth first. Each follows its successors, except those that close a cycle.
pub fn post_order<N: Copy + Eq + Hash, I: Iterator<Item = N>>(
    roots: impl IntoIterator<Item = N>,
    mut successors: impl FnMut(N) -> I,
) -> Vec<N> {
    let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
    for root in roots {
        let mut path = Vec::from_iter(seen.insert(root).then(|| (root, successors(root))));
        while let Some((_, rest)) = path.last_mut() {
            match rest.find(|&next| seen.insert(next)) {
                Some(next) => path.push((next, successors(next))),
                None => order.extend(path.pop().map(|(node, _)| node)),
            }
        }
    }
    order
}
