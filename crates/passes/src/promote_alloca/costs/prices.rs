//! The work of an array's accesses in each home: the instructions that a wave executes, plus 16
//! for each access to scratch. `benchmarks/amd/work.py` counts the same on the finished code.
//!
//! The rates were read from what LLVM 22 generates for AMD, and `ptxas` 13.5 for NVIDIA.

use std::collections::BTreeMap;

use super::profile::{AccessGroup, AccessProfile, Index, Span};
use crate::promote_alloca::layout::{Form, Part, RegisterLayout};
use crate::promote_alloca::limits::{GpuAbi, Limits, REGISTER_BYTES};

/// What an access to scratch counts beyond its instruction. This is an assumption.
const SCRATCH_ACCESS: f64 = 16.0;

/// The most bytes that one access to global memory moves.
const WIDEST_ACCESS: u64 = 16;

/// Making an address in memory from a run-time index, and waiting for a load.
const ADDRESS: f64 = 1.0;
const WAIT: f64 = 1.0;

/// What an address of 64 bits takes more.
const WIDE_ADDRESS: f64 = 2.0;

/// Numbering the work-items of a group whose sizes are not known.
const SLICE_NUMBER: f64 = 12.0;

/// The shifts and masks for a part of an element.
const NARROW_READ: f64 = 3.0;
const NARROW_WRITE: f64 = 5.0;

/// Bringing a uniform index into the range of one of several vectors.
const CLAMP: f64 = 2.0;

/// The loop over the lanes around an indexed move whose index lies in a vector register.
const WATERFALL: f64 = 7.0;

/// The instructions for each step of an access, on one processor.
#[derive(Clone, Copy)]
pub(in crate::promote_alloca) struct Rates {
    /// The most bytes that one access to scratch moves.
    scratch_bytes: u64,
    select: f64,
    /// A select in a tree. `ptxas` turns some into predicated moves, and drops others.
    tree_select: f64,
    /// Comparing a uniform index. AMD must then turn the scalar condition into a mask.
    uniform_test: f64,
    /// Testing one bit of an index. `ptxas` moves all of them to predicates at once.
    bit_test: f64,
    /// Reading or writing a vector's register at a uniform index.
    indexed_move: f64,
    slice_number: f64,
}

impl Rates {
    pub fn of(limits: &Limits) -> Rates {
        let slice_number = if limits.required_size.is_some() { ADDRESS } else { SLICE_NUMBER };
        let amd = Rates {
            scratch_bytes: limits.processor.widest_scratch_access,
            select: 1.0,
            tree_select: 1.0,
            uniform_test: 2.0,
            bit_test: 2.0,
            indexed_move: 3.0,
            slice_number,
        };
        match limits.platform {
            GpuAbi::Nvidia => Rates { tree_select: 0.7, uniform_test: 1.0, bit_test: 0.0, ..amd },
            // RDNA has relative moves, and its code has delays between instructions that depend.
            _ if limits.processor.wave_size == 32 => {
                Rates { select: 1.25, tree_select: 1.25, indexed_move: 2.0, ..amd }
            }
            _ => amd,
        }
    }

    pub fn in_scratch(&self, profile: &AccessProfile) -> f64 {
        total(profile, |site| in_memory(site, self.scratch_bytes, 1.0 + SCRATCH_ACCESS))
    }

    /// `word` is that by which the slices are interleaved, if they are.
    pub fn in_lds(&self, profile: &AccessProfile, word: Option<u64>) -> f64 {
        self.slice_number
            + total(profile, |site| in_memory(site, word.unwrap_or(WIDEST_ACCESS), 1.0))
    }

    /// All waves share a table, so it is taken to be cached.
    pub fn in_table(&self, profile: &AccessProfile) -> f64 {
        total(profile, |site| reads_from_global(site, 1.0))
    }

    /// Scratch lies in global memory, so a read of the original is priced as one of a copy there.
    pub fn in_original(&self, profile: &AccessProfile) -> f64 {
        total(profile, |site| reads_from_global(site, SCRATCH_ACCESS - WIDE_ADDRESS))
    }

    pub fn in_registers(&self, profile: &AccessProfile, layout: &RegisterLayout) -> f64 {
        let copy = if profile.copies(layout) { layout.vector_registers() as f64 } else { 0.0 };
        total(profile, |site| {
            let rows = rows_of(site, layout).into_values();
            match site.index {
                Index::Constant => {
                    rows.map(|row| row.writes * layout.words() + row.shifts / 2.0).sum()
                }
                _ => {
                    let writes = site.index == Index::Uniform && site.writes();
                    let selection = rows.map(|row| self.at_index(site, &row, layout) + row.shifts);
                    selection.sum::<f64>() + if writes { copy } else { 0.0 }
                }
            }
        })
    }

    /// The work for the elements of one row, which share the tests of its index.
    fn at_index(&self, site: &AccessGroup, row: &Row, layout: &RegisterLayout) -> f64 {
        let is_uniform = site.index == Index::Uniform;
        let test =
            if is_uniform && !site.needs_waterfall { self.uniform_test } else { self.select };
        let (words, rows) = (layout.words(), layout.rows as f64);
        let select = self.select * words;
        if layout.form == Form::Vector && layout.element.size() < REGISTER_BYTES {
            // So short a vector is one integer to the back end.
            return row.reads * NARROW_READ + row.writes * NARROW_WRITE;
        }
        if layout.form == Form::Tree {
            let reads = row.reads * words * (rows - 1.0) * self.tree_select;
            let bit_tests = row.reads.min(1.0) * rows.log2().ceil() * self.bit_test;
            return reads + bit_tests + rows * (row.writes.min(1.0) * test + row.writes * select);
        }
        let waterfall = if site.needs_waterfall { WATERFALL * self.select } else { 0.0 };
        let indexed_move = (self.indexed_move + waterfall) * words;
        let in_part = |part: &Part| {
            let is_split = layout.parts.len() > 1 && part.length > 1;
            // A write that misses a vector with no padding puts back what it has read there.
            let rewrites = if is_split && part.length == part.rows { row.writes } else { 0.0 };
            let accesses = row.reads.max(rewrites) + row.writes;
            let moves = match is_uniform && layout.has_indexed_moves(part) {
                true => accesses * indexed_move,
                false => part.length as f64 * (test + accesses * select),
            };
            moves + if is_split { CLAMP + test + (row.reads + rewrites) * select } else { 0.0 }
        };
        layout.parts.iter().map(in_part).sum()
    }
}

/// What a site does to the elements of one row.
#[derive(Default)]
struct Row {
    reads: f64,
    writes: f64,
    shifts: f64,
}

fn rows_of(site: &AccessGroup, layout: &RegisterLayout) -> BTreeMap<i64, Row> {
    let (mut rows, element) = (BTreeMap::<i64, Row>::new(), layout.element.size());
    for span in &site.spans {
        let piece = span.word.min(element);
        for offset in (0..span.bytes).step_by(piece as usize) {
            let number = (span.start + offset as i64).div_euclid(layout.row_bytes as i64);
            let row = rows.entry(number).or_default();
            match (span.writes, piece < element) {
                (false, false) => row.reads += 1.0,
                (true, false) => row.writes += 1.0,
                (false, true) => {
                    (row.reads, row.shifts) = (row.reads + 1.0, row.shifts + NARROW_READ)
                }
                (true, true) => {
                    row.reads += 1.0;
                    row.writes += 1.0;
                    row.shifts += NARROW_WRITE;
                }
            }
        }
    }
    rows
}

fn total(profile: &AccessProfile, price: impl Fn(&AccessGroup) -> f64) -> f64 {
    profile.sites.iter().map(|site| site.frequency * price(site)).sum()
}

fn in_memory(site: &AccessGroup, widest: u64, access: f64) -> f64 {
    let [reads, writes] = [false, true].map(|writes| accesses(site, writes, widest));
    let address = if site.index == Index::Constant { 0.0 } else { ADDRESS };
    (reads + writes) * access + reads.min(1.0) * WAIT + address
}

/// The price where the writes are not needed.
fn reads_from_global(site: &AccessGroup, access: f64) -> f64 {
    let reads = accesses(site, false, WIDEST_ACCESS);
    reads * access + reads.min(1.0) * (WAIT + ADDRESS + WIDE_ADDRESS)
}

/// How many loads or stores a site takes, once the back end has merged those that are adjacent.
fn accesses(site: &AccessGroup, writes: bool, widest: u64) -> f64 {
    let mut spans: Vec<&Span> = site.spans.iter().filter(|span| span.writes == writes).collect();
    spans.sort_by_key(|span| span.start);
    let mut runs = Vec::<(i64, u64)>::new();
    for span in spans {
        // Narrow accesses merge only where their alignment is known.
        let merges = span.bytes >= REGISTER_BYTES || site.index == Index::Constant;
        match runs.last_mut() {
            Some((start, bytes)) if merges && *start + *bytes as i64 == span.start => {
                *bytes += span.bytes
            }
            _ => runs.push((span.start, span.bytes)),
        }
    }
    runs.iter().map(|&(_, bytes)| bytes.div_ceil(widest) as f64).sum()
}
