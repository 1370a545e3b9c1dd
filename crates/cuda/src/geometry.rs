//! Divides a range into blocks, within CUDA's limits for each dimension.

use std::cmp::Reverse;

use lanefold_abi::{Error, Grid, Range, Signature, show_sizes};

const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];
const MAX_BLOCKS: [u64; 3] = [(1 << 31) - 1, 65535, 65535];
/// Kernels tend to assume no more threads in a block, so a larger one is chosen only if need be.
const USUAL_THREADS: u64 = 256;

pub(crate) fn divide(range: &Range, kernel: &Signature) -> Result<Grid, Error> {
    let grid = range.divide(kernel)?;
    let Some(complaint) = excess(&grid) else { return Ok(grid) };
    let is_free = range.local.is_empty() && kernel.required_size.is_none();
    let other = is_free.then(|| best_within_limits(grid, kernel.max_group_items)).flatten();
    other.ok_or_else(|| Error::Input(format!("the GPU cannot launch {complaint}")))
}

fn excess(grid: &Grid) -> Option<String> {
    if grid.local.iter().zip(MAX_BLOCK).any(|(&size, most)| size > most) {
        let (block, most) = (show_sizes(&grid.local), show_sizes(&MAX_BLOCK));
        Some(format!("a block of {block} threads, as {most} is the most"))
    } else if grid.groups.iter().zip(MAX_BLOCKS).any(|(&count, most)| count > most) {
        let (blocks, most) = (show_sizes(&grid.groups), show_sizes(&MAX_BLOCKS));
        Some(format!("{blocks} blocks, as {most} is the most"))
    } else {
        None
    }
}

/// Of all blocks that can be launched, one that is nearest to the usual size and has the longest rows.
fn best_within_limits(grid: Grid, most_threads: u64) -> Option<Grid> {
    let [columns, rows, layers] = [0, 1, 2].map(|at| {
        let fits = |&size: &u32| {
            let (global, size) = (grid.global[at], u64::from(size));
            global.is_multiple_of(size) && global / size <= MAX_BLOCKS[at]
        };
        (1..=MAX_BLOCK[at]).filter(fits).collect::<Vec<_>>()
    });
    let threads = |block: &[u32; 3]| u64::from(block.iter().product::<u32>());
    let planes = columns.iter().flat_map(|&x| rows.iter().map(move |&y| (x, y)));
    let blocks = planes.flat_map(|(x, y)| layers.iter().map(move |&z| [x, y, z]));
    let local = blocks.filter(|block| threads(block) <= most_threads).min_by_key(|block| {
        (threads(block).saturating_sub(USUAL_THREADS), Reverse((threads(block), *block)))
    })?;
    let groups = [0, 1, 2].map(|at| grid.global[at] / u64::from(local[at]));
    Some(Grid { local, groups, ..grid })
}
