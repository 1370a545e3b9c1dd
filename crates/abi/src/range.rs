//! The work-items of a launch, and their division into groups.

use crate::limits::LAUNCH_ITEMS;
use crate::{Error, ParamKind, Signature};

/// The most in a group whose size is left to us. Kernels tend to assume no more.
const CHOSEN_GROUP_ITEMS: u64 = 256;
/// The groups that a small launch is cut into, if they need not be shorter than a row.
const CHOSEN_GROUPS: u64 = 16;
/// Joining leaves at least this many, so that the work can be balanced.
const GROUPS_FOR_EACH_CORE: u64 = 8;
/// The longest rows that are chosen where there are several, so that a tile can span some.
const CHOSEN_ROW_ITEMS: u64 = 64;
/// The work-items that fill a common vector register.
const REGISTER_ITEMS: u64 = 8;
/// Those that fill the widest.
const VECTOR_ITEMS: u64 = 16;
/// At most one in this many work-items of a dimension should fall into its last, smaller group.
const RAGGED_SHARE: u64 = 8;

/// An index space. Each list has one to three dimensions, or is empty where it is optional.
#[derive(Clone, Debug, Default)]
pub struct Range {
    /// The number of work-items.
    pub global: Vec<u64>,
    /// The size of a group. By default it is the one that the kernel requires, or a good one.
    pub local: Vec<u64>,
    /// The first global id. By default it is 0.
    pub offset: Vec<u64>,
}

/// A range that has been checked and divided.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Grid {
    /// How many were given. The others have one work-item.
    pub dimensions: u32,
    /// The number of work-items.
    pub global: [u64; 3],
    /// The size of a whole group.
    pub local: [u32; 3],
    /// The number of groups.
    pub groups: [u64; 3],
    /// The first global id.
    pub offset: [u64; 3],
}

impl Range {
    /// That of a launch in CUDA or HIP, where `grid` counts groups.
    pub fn of_blocks(grid: [u32; 3], block: [u32; 3]) -> Range {
        let global = (0..3).map(|at| u64::from(grid[at]) * u64::from(block[at])).collect();
        Range { global, local: block.map(u64::from).into(), offset: Vec::new() }
    }

    /// Checks the range against the kernel, and chooses the size of a group if none is given.
    pub fn divide(&self, kernel: &Signature) -> Result<Grid, Error> {
        let dimensions = self.global.len();
        if !(1..=3).contains(&dimensions) {
            return Err(Error::Request(format!(
                "the global size has {dimensions} dimensions, and must have 1 to 3"
            )));
        }
        for (what, list) in [("local size", &self.local), ("offset", &self.offset)] {
            if !list.is_empty() && list.len() != dimensions {
                let (list, global) = (show_sizes(list), show_sizes(&self.global));
                return Err(Error::Request(format!(
                    "the {what} {list} and the global size {global} differ in their dimensions"
                )));
            }
        }
        let (global, offset) = (padded(&self.global, 1), padded(&self.offset, 0));
        let fits = |dimension: usize| {
            global[dimension].checked_add(offset[dimension]).is_some_and(|end| end < 1 << 63)
        };
        let items = global.into_iter().fold(1, u64::saturating_mul);
        if !(0..3).all(fits) || items > LAUNCH_ITEMS {
            return Err(Error::Request(format!(
                "the global size {} is too large: the limit is {LAUNCH_ITEMS} work-items, with ids below 2^63",
                show_sizes(&self.global)
            )));
        }
        let required = kernel.required_size.map(|size| size.map(u64::from));
        let (local, may_be_ragged) = match required {
            _ if !self.local.is_empty() => (padded(&self.local, 1), !kernel.uniform_groups),
            Some(required) => (required, !kernel.uniform_groups),
            None => choose(global, kernel),
        };
        let Signature { name, max_group_items: most, .. } = kernel;
        let complaint = if let Some(required) = required.filter(|&required| required != local) {
            format!("is not the {} that kernel '{name}' requires", show_sizes(&required))
        } else if local.into_iter().fold(1, u64::saturating_mul) > *most {
            format!("has more than the {most} work-items that kernel '{name}' allows")
        } else if (0..3).any(|at| local[at] == 0 || (global[at] % local[at] != 0 && !may_be_ragged))
        {
            format!("does not divide the global size {}", show_sizes(&self.global))
        } else {
            let groups = [0, 1, 2].map(|at| global[at].div_ceil(local[at]));
            let (dimensions, local) = (dimensions as u32, local.map(|size| size as u32));
            return Ok(Grid { dimensions, global, local, groups, offset });
        };
        let shown = if self.local.is_empty() { &local[..] } else { &self.local };
        Err(Error::Input(format!("the local size {} {complaint}", show_sizes(shown))))
    }
}

impl Grid {
    /// The groups in all dimensions.
    pub fn group_count(&self) -> u64 {
        self.groups.iter().product()
    }

    /// Regroups the work-items of a kernel that cannot tell. Sizes are chosen for GPUs, while long
    /// rows of neighbouring addresses suit a CPU's vectors and prefetchers.
    pub fn with_longer_rows(self, kernel: &Signature, cores: usize) -> Grid {
        if kernel.observes_groups {
            return self;
        }
        let along = kernel.contiguous_dimension;
        let suits = along == 0 && self.group_count() >= cores as u64;
        let start = if suits || kernel.may_wait {
            self
        } else {
            self.in_groups_of(choose(self.global, kernel).0)
        };
        let mut local = start.local.map(u64::from);
        let (length, rows) = (local[along], local.iter().product::<u64>() / local[along]);
        let most = if kernel.is_large { VECTOR_ITEMS } else { CHOSEN_GROUP_ITEMS };
        let longest = self.global[along].next_power_of_two().min(most);
        let lengths = std::iter::successors(Some(longest), |length| Some(length / 2));
        let longer = lengths.take_while(|&each| each > length && each >= VECTOR_ITEMS);
        let longer = longer.filter(|each| !kernel.may_wait || each % length == 0);
        let mut grids = longer.filter(|each| each * rows <= kernel.max_group_items).map(|length| {
            local[along] = length;
            self.in_groups_of(local)
        });
        grids
            .find(|grid| grid.group_count() >= GROUPS_FOR_EACH_CORE * cores as u64)
            .unwrap_or(start)
    }

    fn in_groups_of(self, local: [u64; 3]) -> Grid {
        let groups = [0, 1, 2].map(|at| self.global[at].div_ceil(local[at]));
        Grid { local: local.map(|size| size as u32), groups, ..self }
    }

    /// Whether the last group of some dimension is smaller than the others.
    pub fn is_ragged(&self) -> bool {
        (0..3).any(|at| !self.global[at].is_multiple_of(self.local[at].into()))
    }

    /// Whether a global id may not fit in 31 bits.
    pub fn has_wide_ids(&self) -> bool {
        // Code that is shared between sizes has up to twice the work-items in its last group.
        (0..3).any(|at| {
            self.offset[at] + (self.groups[at] + 1) * u64::from(self.local[at]) >= 1 << 31
        })
    }
}

/// The size of a group, and whether it need not divide the global size.
fn choose(mut global: [u64; 3], kernel: &Signature) -> ([u64; 3], bool) {
    let most = kernel.max_group_items;
    if kernel.observes_groups || kernel.may_wait {
        let divisor = choose_divisor(global, most);
        let is_tiny = |size: [u64; 3]| size.iter().product::<u64>() < REGISTER_ITEMS;
        if kernel.uniform_groups || !is_tiny(divisor) || is_tiny(global) {
            return (divisor, false);
        }
    }
    global.swap(0, kernel.contiguous_dimension);
    let mut local = choose_freely(global, most, longest_row(kernel));
    local.swap(0, kernel.contiguous_dimension);
    (local, true)
}

/// Prefers rows that fill whole vectors, and leaves groups for several threads. The choice is
/// the same on every machine, since results may depend on it.
fn choose_divisor(global: [u64; 3], most: u64) -> [u64; 3] {
    let share = global.iter().product::<u64>() / CHOSEN_GROUPS;
    let mut room = share.clamp(CHOSEN_ROW_ITEMS, CHOSEN_GROUP_ITEMS).min(most);
    let mut local = [1; 3];
    for at in 0..3 {
        let has_more = global[at + 1..].iter().any(|&size| size > 1);
        let limit = if has_more { room.min(CHOSEN_ROW_ITEMS) } else { room };
        let divisors = (1..=limit).filter(|&size| global[at].is_multiple_of(size));
        local[at] = divisors.max_by_key(|&size| (size % 32 == 0, size % 8 == 0, size)).unwrap_or(1);
        room /= local[at];
    }
    local
}

/// Images stream from memory fastest in long runs, and rows of a tile seldom share their loads.
fn longest_row(kernel: &Signature) -> u64 {
    let has_images = kernel.params.iter().any(|it| matches!(it.kind, ParamKind::Image { .. }));
    if has_images { CHOSEN_GROUP_ITEMS } else { CHOSEN_ROW_ITEMS }
}

/// For a kernel whose last group may be smaller. Few sizes are ever chosen, since each is compiled by itself.
fn choose_freely(global: [u64; 3], most: u64, longest_row: u64) -> [u64; 3] {
    // Few work-items tend to be long ones, which should not share a thread.
    let mut room = match global.iter().product::<u64>() {
        0..32 => 1,
        32..512 => VECTOR_ITEMS,
        512..4096 => CHOSEN_ROW_ITEMS,
        _ => CHOSEN_GROUP_ITEMS,
    }
    .min(most);
    let is_line = global.iter().filter(|&&size| size > 1).count() == 1;
    global.map(|size| {
        let longest = 1 << room.min(longest_row).ilog2();
        let wastes_little =
            |&length: &u64| length <= REGISTER_ITEMS || size % length <= size / RAGGED_SHARE;
        let length = match size {
            0 | 1 => 1,
            _ if is_line => room,
            _ if size < REGISTER_ITEMS => size.min(room),
            _ => std::iter::successors(Some(longest), |length| Some(length / 2))
                .find(wastes_little)
                .expect("lengths shrink to a register's"),
        };
        room /= length;
        length
    })
}

fn padded(list: &[u64], filler: u64) -> [u64; 3] {
    [0, 1, 2].map(|at| list.get(at).copied().unwrap_or(filler))
}

/// Sizes as a command line spells them.
pub fn show_sizes(list: &[impl ToString]) -> String {
    list.iter().map(ToString::to_string).collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use super::{choose_divisor, choose_freely};

    #[test]
    fn chosen_groups_divide_the_range_and_fill_vectors() {
        assert_eq!(choose_divisor([1 << 20, 1, 1], 1024), [256, 1, 1]);
        assert_eq!(choose_divisor([1000, 1, 1], 1024), [40, 1, 1]);
        assert_eq!(choose_divisor([1920, 1080, 1], 1024), [64, 4, 1]);
        assert_eq!(choose_divisor([1, 512, 1], 1024), [1, 64, 1]);
        assert_eq!(choose_divisor([1_000_003, 1, 1], 1024), [1, 1, 1]);
    }

    #[test]
    fn free_choices_are_few() {
        let lines = (2..20_000).map(|size| choose_freely([size, 1, 1], 1024, 64));
        assert_eq!(lines.collect::<std::collections::BTreeSet<_>>().len(), 4);
        assert_eq!(choose_freely([1_000_003, 1, 1], 1024, 64), [256, 1, 1]);
        assert_eq!(choose_freely([1921, 1081, 1], 1024, 64), [64, 4, 1]);
        assert_eq!(choose_freely([1921, 1081, 1], 1024, 256), [256, 1, 1]);
        assert_eq!(choose_freely([100, 100, 1], 1024, 64), [32, 8, 1]);
        assert_eq!(choose_freely([3, 10_007, 1], 1024, 64), [3, 64, 1]);
    }

    #[test]
    fn a_small_range_still_has_several_groups() {
        assert_eq!(choose_divisor([256, 1, 1], 1024), [64, 1, 1]);
    }
}
