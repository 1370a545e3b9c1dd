//! Reachability in any graph.

use std::hash::Hash;

use indexmap::IndexSet;

/// The roots and all that they lead to, breadth first.
pub(crate) fn reachable<T: Copy + Eq + Hash, I: IntoIterator<Item = T>>(
    roots: impl IntoIterator<Item = T>,
    successors: impl Fn(T) -> I,
) -> IndexSet<T> {
    let (mut nodes, mut next) = (IndexSet::from_iter(roots), 0);
    while let Some(&node) = nodes.get_index(next) {
        nodes.extend(successors(node));
        next += 1;
    }
    nodes
}
