//! A box of bytes within linear memory: what every read, write, copy and fill works on.

#![allow(unsafe_code, reason = "this is the border to the host program's memory")]

use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use lanefold_threads::Partition;
use opencl_sys::CL_INVALID_VALUE;

use super::Memory;
use crate::boundary::{Address, Result, ensure};

/// A pattern is repeated to this length, and then copied from the cache.
const FILL_BYTES: usize = 4096;

/// One core cannot use all the bandwidth of memory, so each of several copies this much at a time.
const CHUNK_BYTES: usize = 1 << 20;

/// Where a box lies, from the start of some memory.
#[derive(Clone, Copy)]
pub struct Rect {
    offset: usize,
    /// The bytes of a row, the rows of a slice, and the slices.
    region: [usize; 3],
    pub row_pitch: usize,
    pub slice_pitch: usize,
    /// The offset after its last byte.
    end: usize,
}

impl Rect {
    pub fn linear(offset: usize, size: usize) -> Result<Rect> {
        let end = offset.checked_add(size).ok_or(CL_INVALID_VALUE)?;
        Ok(Rect { offset, region: [size, 1, 1], row_pitch: size, slice_pitch: size, end })
    }

    /// A pitch of 0 stands for the least that the region allows.
    pub fn new(origin: [usize; 3], region: [usize; 3], pitches: [usize; 2]) -> Result<Rect> {
        ensure(!region.contains(&0), CL_INVALID_VALUE)?;
        let at_least = |pitch: usize, least: Option<usize>| {
            let least = least.ok_or(CL_INVALID_VALUE)?;
            ensure(pitch == 0 || pitch >= least, CL_INVALID_VALUE).map(|()| pitch.max(least))
        };
        let row_pitch = at_least(pitches[0], Some(region[0]))?;
        let slice_pitch = at_least(pitches[1], row_pitch.checked_mul(region[1]))?;
        let distance = |[x, y, z]: [usize; 3]| {
            x.checked_add(y.checked_mul(row_pitch)?)?.checked_add(z.checked_mul(slice_pitch)?)
        };
        let offset = distance(origin).ok_or(CL_INVALID_VALUE)?;
        let length = distance([region[0], region[1] - 1, region[2] - 1]);
        let end = length.and_then(|length| length.checked_add(offset)).ok_or(CL_INVALID_VALUE)?;
        Ok(Rect { offset, region, row_pitch, slice_pitch, end })
    }

    fn is_contiguous(&self) -> bool {
        self.end - self.offset == self.region.iter().product::<usize>()
    }
}

/// A box that may be read and written for as long as this lives.
pub struct Block {
    base: Address,
    shape: Rect,
    _owner: Option<Arc<Memory>>,
}

impl Block {
    pub fn within(memory: &Arc<Memory>, shape: Rect) -> Result<Block> {
        ensure(shape.end <= memory.size, CL_INVALID_VALUE)?;
        Ok(Block { base: memory.start, shape, _owner: Some(memory.clone()) })
    }

    /// The host program answers for the memory until its command has run.
    pub fn on_host(base: Address, shape: Rect) -> Result<Block> {
        let fits =
            base.number().checked_add(shape.end).is_some_and(|end| end <= isize::MAX as usize);
        ensure(!base.is_null() && fits, CL_INVALID_VALUE)?;
        Ok(Block { base, shape, _owner: None })
    }

    pub fn start(&self) -> Address {
        self.base.plus(self.shape.offset)
    }

    pub fn overlaps(&self, other: &Block) -> bool {
        let (mut ours, mut theirs) = (self.rows(false).peekable(), other.rows(false).peekable());
        while let (Some(&(one, length)), Some(&(another, other_length))) =
            (ours.peek(), theirs.peek())
        {
            if one.plus(length) <= another {
                ours.next();
            } else if another.plus(other_length) <= one {
                theirs.next();
            } else {
                return true;
            }
        }
        false
    }

    pub fn copy_from(&self, source: &Block) {
        assert_eq!(self.shape.region, source.shape.region);
        let as_one = self.shape.is_contiguous() && source.shape.is_contiguous();
        for ((to, length), (from, _)) in self.rows(as_one).zip(source.rows(as_one)) {
            let copy = |part: Range<usize>| {
                let (from, to) = (from.plus(part.start).pointer(), to.plus(part.start).pointer());
                // SAFETY: both rows lie in their blocks, and no other thread has this part.
                unsafe { ptr::copy(from.cast::<u8>(), to.cast(), part.len()) }
            };
            let are_apart = from.number().abs_diff(to.number()) >= length;
            if are_apart { in_chunks(length, copy) } else { copy(0..length) }
        }
    }

    /// Each row must be a whole number of patterns.
    pub fn fill(&self, pattern: &[u8]) {
        let repeated = pattern.repeat(FILL_BYTES.div_ceil(pattern.len()));
        for (row, length) in self.rows(self.shape.is_contiguous()) {
            for offset in (0..length).step_by(repeated.len()) {
                let (to, count) = (row.plus(offset).pointer(), repeated.len().min(length - offset));
                // SAFETY: the bytes lie in the row, and the row in the block.
                unsafe { ptr::copy_nonoverlapping(repeated.as_ptr(), to.cast(), count) };
            }
        }
    }

    /// The start and length of each row, in the order of their addresses.
    fn rows(&self, as_one: bool) -> impl Iterator<Item = (Address, usize)> {
        let Rect { offset, region, row_pitch, slice_pitch, end } = self.shape;
        let [length, rows, slices] = if as_one { [end - offset, 1, 1] } else { region };
        let start = self.start();
        (0..slices).flat_map(move |z| {
            (0..rows).map(move |y| (start.plus(z * slice_pitch + y * row_pitch), length))
        })
    }
}

fn in_chunks(length: usize, work: impl Fn(Range<usize>) + Sync) {
    let threads = (length / CHUNK_BYTES).min(lanefold_threads::cores());
    if threads < 2 {
        return work(0..length);
    }
    let partition = Partition::new(0..length, threads, CHUNK_BYTES, usize::MAX);
    lanefold_threads::run(threads, &|thread| partition.chunks(thread, |_| true).for_each(&work));
}
