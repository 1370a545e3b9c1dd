//! The regions of a kernel on the CPU.

use std::collections::BTreeSet;

use lanefold_cpu::{self as cpu, RegionSummary, ScalarCause};

use super::report::{Fallback, FallbackKind, Lines, Location, Mode, Region};
use super::{at, count_equals};
use crate::demangle;

/// Describes the regions of one work-group function.
pub fn cpu_regions(summaries: &[RegionSummary]) -> Vec<Region> {
    let all_lines: BTreeSet<_> = summaries.iter().flat_map(lines).collect();
    let all_lines = Vec::from_iter(all_lines);
    let describe = |summary: &RegionSummary| {
        let (mode, tile, reason) = match &summary.mode {
            cpu::Mode::Once => (Mode::Once, [1; 3], None),
            cpu::Mode::Scalar(cause) => (Mode::Scalar, [1; 3], Some(reason(cause))),
            cpu::Mode::Vector(tile) => (Mode::Vector, *tile, None),
        };
        let mut fallbacks: Vec<_> = summary.fallbacks.iter().map(fallback).collect();
        fallbacks.sort();
        Region {
            lines: ranges(&lines(summary), &all_lines),
            mode,
            width: summary.width(),
            tile,
            reason,
            fallbacks: count_equals(fallbacks, |it| &mut it.count),
        }
    };
    summaries.iter().map(describe).collect()
}

fn lines(summary: &RegionSummary) -> BTreeSet<Location> {
    summary.locations.iter().cloned().map(Location::from).collect()
}

/// Joins a region's lines into ranges, which only the code of other regions interrupts.
fn ranges(own: &BTreeSet<Location>, all: &[Location]) -> Vec<Lines> {
    let runs = all.chunk_by(|a, b| a.file == b.file && own.contains(a) == own.contains(b));
    let range = |run: &[Location]| Lines {
        file: run[0].file.clone(),
        first: run[0].line,
        last: run[run.len() - 1].line,
    };
    runs.filter(|run| own.contains(&run[0])).map(range).collect()
}

fn reason(cause: &ScalarCause) -> String {
    match cause {
        ScalarCause::Requested => "a width of 1 was asked for".into(),
        ScalarCause::SingleItem => "the group has one work-item".into(),
        ScalarCause::MaySpin(location) => format!(
            "a loop uses an atomic or volatile result{}, so lanes could wait for each other",
            at(location.as_ref())
        ),
        ScalarCause::Prints(location) => format!("it calls printf{}", at(location.as_ref())),
        ScalarCause::OddType(location) => {
            format!("a value{} has a type that cannot be spread over lanes", at(location.as_ref()))
        }
        ScalarCause::OwnVectors => "its own vectors fill the registers".into(),
        ScalarCause::Cheaper => {
            "vector code is estimated to be slower; --width shows what it would do".into()
        }
    }
}

fn fallback(fallback: &cpu::Fallback) -> Fallback {
    let (kind, what) = match &fallback.kind {
        cpu::FallbackKind::Gather => (FallbackKind::Gather, None),
        cpu::FallbackKind::Scatter => (FallbackKind::Scatter, None),
        cpu::FallbackKind::Serial(what) => (FallbackKind::LaneByLane, Some(what.clone())),
        cpu::FallbackKind::Call(callee) => {
            (FallbackKind::Call, callee.as_deref().map(demangle::of_function))
        }
    };
    Fallback { location: fallback.location.clone().map(Location::from), kind, what, count: 1 }
}
