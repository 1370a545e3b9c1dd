//! The ids of a work-item, from the one number by which it names itself.

use lanefold_abi::group::{Group, ID_BITS};
use lanefold_abi::show_sizes;

/// The size of this group, which is smaller if it is a last one.
fn sizes(group: &Group) -> [u64; 3] {
    [0, 1, 2].map(|at| {
        let whole = u64::from(group.local_size[at]);
        whole.min(group.global_size[at] - group.id[at] * whole)
    })
}

/// The local ids of the group in ascending order, as work-items report them.
pub(crate) fn items(group: &Group) -> impl Iterator<Item = u64> + use<> {
    let [length, height, depth] = sizes(group);
    (0..length * height * depth).map(move |linear| {
        let (x, y, z) = (linear % length, linear / length % height, linear / length / height);
        (z << ID_BITS | y) << ID_BITS | x
    })
}

pub(crate) fn local_id(group: &Group, item: u64) -> Vec<u64> {
    (0..group.dimensions).map(|at| item >> (at * ID_BITS) & ((1 << ID_BITS) - 1)).collect()
}

pub(crate) fn linear_id(group: &Group, item: u64) -> u64 {
    let axes = local_id(group, item).into_iter().zip(sizes(group));
    axes.rfold(0, |rest, (id, size)| rest * size + id)
}

pub(crate) fn global_id(group: &Group, item: u64) -> String {
    let first = |at: usize| group.offset[at] + group.id[at] * u64::from(group.local_size[at]);
    let ids = local_id(group, item).into_iter().enumerate().map(|(at, id)| first(at) + id);
    show_sizes(&ids.collect::<Vec<_>>())
}
