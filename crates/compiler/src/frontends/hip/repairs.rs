//! Rewrites what NVIDIA's compiler accepts and clang does not. If clang fails, it tries again with repaired copies of the
//! files that its messages name. Every line keeps its number.
//!
//! ```text
//! kernel << <grid, block >> > (x);         kernel <<< grid, block >>>  (x);
//! asm("mov.u32 %0, %laneid;" : "=r"(x));   asm("mov.u32 %0, %%laneid;" : "=r"(x));
//! __shared__ Constructed sum;              a union with such a member, and a reference to that
//! ```

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::ops::Range;

use lanefold_llvm::clang::Translation;

use crate::frontends::clang;
use crate::frontends::recoding::Recoding;
use crate::{Error, Source};

/// Clang stops after some errors, so one round may not find all.
const MAX_ROUNDS: usize = 8;
const CONSTRUCTED_SHARED: &str = " error: initialization is not supported for __shared__ variables";
const SHARED: &[u8] = b"__shared__";

/// Bytes of a text, and what takes their place.
type Edit = (Range<usize>, String);

/// Lines and columns, from 1.
type Places = BTreeSet<(usize, usize)>;

pub(super) fn compile_leniently(
    source: &Source,
    arguments: &[String],
) -> Result<Translation, Error> {
    let mut translation = clang::run_subprocess(source, arguments)?;
    let (mut source, mut headers) = (source.clone(), BTreeMap::<String, Vec<u8>>::new());
    for _ in 0..MAX_ROUNDS {
        let mut has_changed = false;
        for (file, shared) in blamed_files(&translation) {
            if file == source.name {
                let Some(bytes) = repair(&source.bytes, &shared) else { continue };
                source = Source { bytes, is_recoded: true, ..source };
            } else {
                let text = headers.get(file).cloned().or_else(|| fs::read(file).ok());
                let Some(bytes) = text.and_then(|text| repair(&text, &shared)) else { continue };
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
        let arguments: Vec<_> = given.chain(copies.iter().flat_map(Recoding::for_driver)).collect();
        translation = clang::run_subprocess(&source, &arguments)?;
    }
    Ok(translation)
}

/// The files that the messages of a failure name, each with its `__shared__` variables that clang will not construct.
fn blamed_files(translation: &Translation) -> BTreeMap<&str, Places> {
    fn parse(line: &str) -> Option<(&str, (usize, usize), &str)> {
        let end = [": error:", ": note:"].iter().filter_map(|kind| line.find(kind)).min()?;
        let (rest, column) = line[..end].rsplit_once(':')?;
        let (file, row) = rest.rsplit_once(':')?;
        Some((file, (row.parse().ok()?, column.parse().ok()?), &line[end + 1..]))
    }
    let mut files = BTreeMap::<_, Places>::new();
    let lines = translation.messages.lines().filter(|_| translation.bitcode.is_none());
    for (file, place, message) in lines.filter_map(parse) {
        files.entry(file).or_default().extend((message == CONSTRUCTED_SHARED).then_some(place));
    }
    files
}

/// It is `None` if there is nothing to repair.
fn repair(text: &[u8], shared: &Places) -> Option<Vec<u8>> {
    let code = without_comments_and_literals(text);
    let mut edits =
        [spaced_chevrons(&code), special_registers(text, &code), constructed_shared(&code, shared)]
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

/// Editors that do not know CUDA put spaces into `<<<` and `>>>`.
fn spaced_chevrons(code: &[u8]) -> Vec<Edit> {
    let three = |start: usize, sign: u8| {
        let mut signs = (start..code.len()).filter(|&at| !matches!(code[at], b' ' | b'\t')).take(3);
        (code[start] == sign && signs.clone().all(|at| code[at] == sign))
            .then(|| Some(start..signs.nth(2)? + 1))?
    };
    let joined = |range: Range<usize>, signs: &str| {
        (range.clone(), format!("{signs:width$}", width = range.len()))
    };
    let launch = |start| {
        let open = three(start, b'<')
            .filter(|_| !code[..start].trim_ascii_end().ends_with(b"operator"))?;
        // Those that close templates' arguments may be joined as well.
        let closes = (open.end..find(code, open.end, b";")?).filter_map(|at| three(at, b'>'));
        let closes = closes.filter(|close| code[close.end..].trim_ascii_start().starts_with(b"("));
        Some(
            closes
                .map(|close| joined(close, ">>>"))
                .chain([joined(open, "<<<")])
                .collect::<Vec<_>>(),
        )
    };
    (0..code.len()).filter_map(launch).flatten().collect()
}

/// In a statement with operands, clang takes `%l` for the start of one. A modifier is one letter before a number or a name
/// in brackets.
fn special_registers(text: &[u8], code: &[u8]) -> Vec<Edit> {
    let template = |start: usize| {
        let rest =
            [&b"asm"[..], b"__asm"].iter().find_map(|word| code[start..].strip_prefix(*word))?;
        let open = rest.iter().position(|&it| !is_in_word(it) && !it.is_ascii_whitespace())?;
        let length = rest.iter().position(|it| b":;".contains(it))?;
        let is_whole_word = start == 0 || !is_in_word(code[start - 1]);
        let first = code.len() - rest.len();
        (is_whole_word && rest[open] == b'(' && rest[length] == b':')
            .then_some(first..first + length)
    };
    let is_lone = |&at: &usize| {
        matches!(text[at - 1..], [before, b'%', letter, next, ..]
            if before != b'%' && letter.is_ascii_alphabetic() && !next.is_ascii_digit() && next != b'[')
            && code[at] != b'%'
    };
    (0..code.len())
        .filter_map(template)
        .flatten()
        .filter(is_lone)
        .map(|at| (at..at, "%".into()))
        .collect()
}

/// NVIDIA's compiler runs neither the constructor nor the destructor, and a union's members are spared them too.
fn constructed_shared(code: &[u8], places: &Places) -> Vec<Edit> {
    let lines = code.split_inclusive(|&it| it == b'\n');
    let starts: Vec<_> =
        lines.scan(0, |end, line| Some(std::mem::replace(end, *end + line.len()))).collect();
    let declared = |&(row, column): &(usize, usize)| {
        let at = starts.get(row.checked_sub(1)?)? + column.checked_sub(1)?;
        let name = code.get(at..)?.split(|&it| !is_in_word(it)).next()?;
        let keyword = code[..at].windows(SHARED.len()).rposition(|it| it == SHARED)?;
        let end = find(code, keyword, b";").filter(|&end| end > at)?;
        let before = code[..keyword].rsplit(|it| b";{}\n".contains(it)).next()?;
        let is_plain = matches!(before.trim_ascii(), b"" | b"static")
            && !code[at..end].iter().any(|it| b"={".contains(it));
        is_plain.then(|| ((keyword - before.len(), keyword, end), String::from_utf8_lossy(name)))
    };
    let mut declarations = BTreeMap::<_, Vec<_>>::new();
    for (extent, name) in places.iter().filter_map(declared) {
        declarations.entry(extent).or_default().push(name);
    }
    let rewrite = |((start, keyword, end), names): ((usize, usize, usize), Vec<_>)| {
        let (union, variable) =
            (format!("__unconstructed_{}_{start}", names[0]), format!("__shared_{}", names[0]));
        let references: String = names
            .iter()
            .map(|it| format!("; static constexpr auto &{it} = {variable}.all.{it}"))
            .collect();
        let members = format!("__device__ {union}() {{}} __device__ ~{union}() {{}}");
        [
            (start..keyword + SHARED.len(), format!("union {union} {{ struct {{")),
            (
                end..end,
                format!("; }} all; {members} }}; __shared__ {union} {variable}{references}"),
            ),
        ]
    };
    declarations.into_iter().flat_map(rewrite).collect()
}

/// The text with spaces in their place. Lines keep their ends.
fn without_comments_and_literals(text: &[u8]) -> Vec<u8> {
    let (mut code, mut at) = (text.to_vec(), 0);
    while at < text.len() {
        let after =
            |end: &[u8], from| find(text, from, end).map_or(text.len(), |found| found + end.len());
        let end = match text[at..] {
            [b'/', b'/', ..] => after(b"\n", at),
            [b'/', b'*', ..] => after(b"*/", at + 2),
            [b'R', b'"', ..] => {
                let delimiter = text[at + 2..].split(|&it| it == b'(').next().unwrap_or_default();
                after(&[b")", delimiter, b"\""].concat(), at)
            }
            // It may separate digits.
            [b'\'', ..] if at > 0 && text[at - 1].is_ascii_hexdigit() => at + 1,
            [quote @ (b'"' | b'\''), ..] => {
                let mut end = at + 1;
                while text.get(end).is_some_and(|&it| it != quote && it != b'\n') {
                    end += if text[end] == b'\\' { 2 } else { 1 };
                }
                text.len().min(end + 1)
            }
            _ => at,
        };
        code[at..end].iter_mut().filter(|it| **it != b'\n').for_each(|it| *it = b' ');
        at = end.max(at + 1);
    }
    code
}

fn find(text: &[u8], from: usize, wanted: &[u8]) -> Option<usize> {
    Some(from + text.get(from..)?.windows(wanted.len()).position(|it| it == wanted)?)
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}
