//! Rewrites what NVIDIA's compiler accepts and clang does not. If clang fails, it tries again with repaired copies of the
//! files that its messages name. Every line keeps its number.
//!
//! ```text
//! kernel << <grid, block >> > (x);         kernel <<< grid, block >>>  (x);
//! asm("mov.u32 %0, %laneid;" : "=r"(x));   asm("mov.u32 %0, %%laneid;" : "=r"(x));
//! __shared__ Constructed sum;              a union with such a member, and a reference to that
//! #define UNROLL #pragma unroll            #define UNROLL _Pragma("unroll")
//! __host__ __device__ int f(); int f();    both for both sides
//! ```

mod edits;
mod text;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;

use lanefold_llvm::clang::Translation;

use self::edits::{
    BOTH_SIDES, both_sides, constructed_shared, pragmas_in_macros, spaced_chevrons,
    special_registers,
};
use self::text::{Places, without_comments_and_literals};
use crate::frontends::clang;
use crate::frontends::recoding::Recoding;
use crate::{Error, Source};

/// Clang stops after some errors, so one round may not find all.
const MAX_ROUNDS: usize = 8;
const CONSTRUCTED_SHARED: &str = " error: initialization is not supported for __shared__ variables";
/// An error that is deferred in a lambda of a template can crash clang.
const NO_DEFERRING: &str = "-fno-gpu-defer-diag";

/// The places in a file that need more than its text shows.
#[derive(Default)]
struct Blame {
    /// The `__shared__` variables that clang will not construct.
    constructed: Places,
    /// The declarations of functions that only some of their declarations give to both sides.
    for_both_sides: Places,
}

pub(super) fn compile_leniently(
    source: &Source,
    arguments: &[String],
) -> Result<Translation, Error> {
    let mut translation = compile(source, arguments.iter().map(OsString::from).collect())?;
    let (mut source, mut headers) = (source.clone(), BTreeMap::<String, Vec<u8>>::new());
    for _ in 0..MAX_ROUNDS {
        let mut has_changed = false;
        for (file, blame) in blamed_files(&translation) {
            if file == source.name {
                let Some(bytes) = repair(&source.bytes, &blame) else { continue };
                source = Source { bytes, is_recoded: true, ..source };
            } else {
                let text = headers.get(file).cloned().or_else(|| fs::read(file).ok());
                let Some(bytes) = text.and_then(|text| repair(&text, &blame)) else { continue };
                headers.insert(file.into(), bytes);
            }
            has_changed = true;
        }
        if !has_changed {
            break;
        }
        let copies =
            headers.iter().map(|(file, bytes)| Recoding::standing_in(file.as_ref(), bytes));
        let copies: Vec<_> = copies.collect::<Result<_, _>>()?;
        let given = arguments.iter().map(OsString::from);
        let arguments = given.chain(copies.iter().flat_map(Recoding::for_driver)).collect();
        translation = compile(&source, arguments)?;
    }
    Ok(translation)
}

fn compile(source: &Source, mut arguments: Vec<OsString>) -> Result<Translation, Error> {
    let translation = clang::run_subprocess(source, &arguments)?;
    if !clang::has_crashed(&translation) {
        return Ok(translation);
    }
    arguments.push(NO_DEFERRING.into());
    clang::run_subprocess(source, &arguments)
}

/// The files that the messages of a failure name.
fn blamed_files(translation: &Translation) -> BTreeMap<&str, Blame> {
    fn parse(line: &str) -> Option<(&str, (usize, usize), &str)> {
        let end = [": error:", ": note:"].iter().filter_map(|kind| line.find(kind)).min()?;
        let (rest, column) = line[..end].rsplit_once(':')?;
        let (file, row) = rest.rsplit_once(':')?;
        Some((file, (row.parse().ok()?, column.parse().ok()?), &line[end + 1..]))
    }
    let mut files = BTreeMap::<_, Blame>::new();
    let mut follows_clash = false;
    let lines = translation.messages.lines().filter(|_| translation.bitcode.is_none());
    for (file, place, message) in lines.filter_map(parse) {
        let blame = files.entry(file).or_default();
        blame.constructed.extend((message == CONSTRUCTED_SHARED).then_some(place));
        let is_clash = message.contains("' cannot overload __")
            && message.contains(BOTH_SIDES)
            && !message.contains("__global__");
        let is_previous = follows_clash && message == " note: previous declaration is here";
        blame.for_both_sides.extend((is_clash || is_previous).then_some(place));
        follows_clash = is_clash;
    }
    files
}

/// It is `None` if there is nothing to repair.
fn repair(text: &[u8], blame: &Blame) -> Option<Vec<u8>> {
    let code = without_comments_and_literals(text);
    let mut edits = [
        spaced_chevrons(&code),
        special_registers(text, &code),
        pragmas_in_macros(&code),
        constructed_shared(&code, &blame.constructed),
        both_sides(&code, &blame.for_both_sides),
    ]
    .concat();
    edits.sort_by_key(|(range, _)| range.start);
    edits.dedup();
    let (mut repaired, mut done) = (Vec::new(), 0);
    for (range, new) in edits {
        repaired.extend([text.get(done..range.start)?, new.as_bytes()].concat());
        done = range.end;
    }
    repaired.extend(&text[done..]);
    (repaired != text).then_some(repaired)
}
