//! Lays out variables in one block of memory, with little padding.
//!
//! The most aligned go first, so that padding arises only after a variable whose size is not a
//! multiple of its alignment. Later variables fill such gaps. Sizes saturate, so a frame that is
//! too large for 64 bits still exceeds every limit.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;

/// How many gaps are tried for one item, which keeps the layout at O(n log n).
const GAPS_TRIED: usize = 16;

/// Something to be given an offset.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Item {
    /// In bytes.
    pub size: u64,
    /// A power of two.
    pub alignment: u64,
}

/// Where some items lie.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct FrameLayout {
    /// The offset of each item, in the order given.
    pub offsets: Vec<u64>,
    /// The end of the last item, not rounded up.
    pub size: u64,
    /// The largest alignment among the items.
    pub alignment: u64,
}

/// Lays out items from offset 0.
pub fn lay_out(items: &[Item]) -> FrameLayout {
    lay_out_around(items, &[])
}

/// Lays out items in the room that some ranges leave. The frame's size covers those too.
pub fn lay_out_around(items: &[Item], taken: &[Range<u64>]) -> FrameLayout {
    let mut free = FreeSpace::around(taken);
    let mut order: Vec<_> = (0..items.len()).collect();
    order.sort_by_key(|&index| {
        let Item { size, alignment } = items[index];
        // Among equals, the one that leaves the widest gap is last, where its gap may cost nothing.
        (Reverse(alignment), align_up(size, alignment) - size, Reverse(size))
    });
    let mut offsets = vec![0; items.len()];
    for index in order {
        offsets[index] = free.take(items[index]);
    }
    let alignment = items.iter().map(|item| item.alignment).max().unwrap_or(1);
    FrameLayout { offsets, size: free.end, alignment }
}

/// The first multiple of `alignment` that is not below `offset`.
pub fn align_up(offset: u64, alignment: u64) -> u64 {
    offset.checked_next_multiple_of(alignment).unwrap_or(u64::MAX)
}

#[derive(Default)]
struct FreeSpace {
    /// The length and start of each free range below `end`.
    gaps: BTreeSet<(u64, u64)>,
    end: u64,
}

impl FreeSpace {
    fn around(taken: &[Range<u64>]) -> FreeSpace {
        let mut taken = taken.to_vec();
        taken.sort_by_key(|range| range.start);
        let mut free = FreeSpace::default();
        for range in taken {
            free.release(free.end..range.start);
            free.end = free.end.max(range.end);
        }
        free
    }

    fn take(&mut self, Item { size, alignment }: Item) -> u64 {
        let fits = |&&(length, start): &&_| align_up(start, alignment) - start <= length - size;
        let gap = self.gaps.range((size, 0)..).take(GAPS_TRIED).find(fits).copied();
        let start = gap.map_or(self.end, |(_, start)| start);
        let offset = align_up(start, alignment);
        self.release(start..offset);
        match gap {
            Some(gap @ (length, _)) => {
                self.gaps.remove(&gap);
                self.release(offset + size..start + length);
            }
            None => self.end = offset.saturating_add(size),
        }
        offset
    }

    fn release(&mut self, range: Range<u64>) {
        if !range.is_empty() {
            self.gaps.insert((range.end - range.start, range.start));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn items(pairs: &[(u64, u64)]) -> Vec<Item> {
        pairs.iter().map(|&(size, alignment)| Item { size, alignment }).collect()
    }

    #[test]
    fn small_items_fill_the_gaps() {
        let frame = lay_out(&items(&[(1, 1), (4, 16), (8, 8), (4, 16), (2, 2)]));
        assert_eq!(frame, FrameLayout { offsets: vec![6, 0, 8, 16, 4], size: 20, alignment: 16 });
    }

    #[test]
    fn sizes_saturate() {
        assert_eq!(lay_out(&items(&[(1 << 63, 8), (1 << 63, 8), (3, 4)])).size, u64::MAX);
    }

    #[test]
    fn items_are_aligned_and_apart() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let item = |_| Item { size: random.u64(1..40), alignment: 1 << random.u32(..6) };
            let items: Vec<_> = (0..12).map(item).collect();
            let mut ranges = vec![random.u64(..20)..30, 70..random.u64(71..99)];
            let frame = lay_out_around(&items, &ranges);
            for (item, &offset) in items.iter().zip(&frame.offsets) {
                assert_eq!(offset % item.alignment, 0);
                ranges.push(offset..offset + item.size);
            }
            ranges.sort_by_key(|range| range.start);
            assert!(ranges.windows(2).all(|pair| pair[0].end <= pair[1].start));
            assert_eq!(ranges.last().unwrap().end, frame.size);
        }
    }
}
