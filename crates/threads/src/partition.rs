//! Divides a loop among the threads of one call of [`run`](crate::run).
//!
//! Each thread owns a range, the same in every launch so that its cache stays warm. It takes that chunk
//! by chunk, and then steals chunks from the ranges of the others.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The iterations that no thread has taken yet.
pub struct Partition {
    ranges: Vec<Remainder>,
    chunk: usize,
}

/// Aligned so that threads do not share a cache line.
#[repr(align(128))]
struct Remainder {
    next: AtomicUsize,
    end: usize,
}

impl Partition {
    /// The lengths of ranges and chunks are multiples of `granule`, but for the last. A range has about
    /// `chunks` chunks, unless it has fewer granules.
    pub fn new(all: Range<usize>, threads: usize, granule: usize, chunks: usize) -> Partition {
        let granules = all.len().div_ceil(granule);
        let start = |thread: usize| {
            let before = (granules as u128 * thread as u128).div_ceil(threads as u128) as usize;
            all.end.min(all.start + before * granule)
        };
        let range = |thread| Remainder { next: start(thread).into(), end: start(thread + 1) };
        let chunk = (granules / threads / chunks).max(1) * granule;
        Partition { ranges: (0..threads).map(range).collect(), chunk }
    }

    /// Does the work for all of `0..length`, on as many cores as there are whole chunks of this length.
    pub fn share(length: usize, chunk: usize, work: impl Fn(Range<usize>) + Sync) {
        let chunk = chunk.max(1);
        let cores = crate::Confinement::current().map_or_else(crate::cores, |it| it.threads());
        let threads = (length / chunk).min(cores);
        if threads < 2 {
            return work(0..length);
        }
        let partition = Partition::new(0..length, threads, chunk, usize::MAX);
        crate::run(threads, &|thread| partition.chunks(thread, |_| true).for_each(&work));
    }

    /// Takes chunks for a thread until none is left. It leaves a range at a chunk whose start is not needed.
    pub fn chunks(
        &self,
        thread: usize,
        is_needed: impl Fn(usize) -> bool + Copy,
    ) -> impl Iterator<Item = Range<usize>> {
        let ranges = self.ranges[thread..].iter().chain(&self.ranges[..thread]);
        ranges.flat_map(move |Remainder { next, end }| {
            let starts = std::iter::repeat_with(move || next.fetch_add(self.chunk, Relaxed));
            let chunk = move |start: usize| start..(start + self.chunk).min(*end);
            starts.take_while(move |&start| start < *end && is_needed(start)).map(chunk)
        })
    }

    /// Whether all chunks have been taken.
    pub fn is_empty(&self) -> bool {
        self.ranges.iter().all(|range| range.next.load(Relaxed) >= range.end)
    }
}
