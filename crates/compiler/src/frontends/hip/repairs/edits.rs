//! The edits for each thing that is repaired. `code` is the text without its comments and literals.

use std::collections::BTreeMap;
use std::ops::Range;

use super::text::{Places, find, is_in_word, line_starts, offsets};

const SHARED: &[u8] = b"__shared__";
pub(super) const BOTH_SIDES: &str = "__host__ __device__ ";

/// Bytes of a text, and what takes their place.
pub(super) type Edit = (Range<usize>, String);

/// Editors that do not know CUDA put spaces into `<<<` and `>>>`.
pub(super) fn spaced_chevrons(code: &[u8]) -> Vec<Edit> {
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
pub(super) fn special_registers(text: &[u8], code: &[u8]) -> Vec<Edit> {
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

/// NVIDIA's compiler reads the preprocessor's output again, so a macro may expand to a directive.
pub(super) fn pragmas_in_macros(code: &[u8]) -> Vec<Edit> {
    let edit = |(line, start): (&[u8], usize)| {
        let line = str::from_utf8(line).ok()?.trim_end();
        let (definition, pragma) = line.split_once("#pragma ")?;
        let mut words = definition.trim_start().strip_prefix('#')?.split_whitespace();
        let is_plain =
            matches!([words.next(), words.next(), words.next()], [Some("define"), Some(_), None]);
        (is_plain && !definition.contains('(') && !pragma.contains('\\')).then(|| {
            (start + definition.len()..start + line.len(), format!("_Pragma(\"{pragma}\")"))
        })
    };
    code.split(|&it| it == b'\n').zip(line_starts(code)).filter_map(edit).collect()
}

/// NVIDIA's compiler merges the sides of a function's declarations, which to clang are overloads. The places are those of
/// its own name, which may be qualified.
pub(super) fn both_sides(code: &[u8], places: &Places) -> Vec<Edit> {
    let qualifier_before = |&at: &usize| {
        let mut scope = code[..at].trim_ascii_end().strip_suffix(b"::")?.trim_ascii_end();
        if scope.ends_with(b">") {
            let mut depth = 0;
            let opens = |&sign: &u8| {
                depth += i32::from(sign == b'>') - i32::from(sign == b'<');
                depth == 0
            };
            scope = &scope[..scope.iter().rposition(opens)?];
        }
        Some(scope.iter().rposition(|&it| !is_in_word(it)).map_or(0, |before| before + 1))
    };
    let starts = offsets(code, places).into_iter();
    let starts =
        starts.filter_map(|name| std::iter::successors(Some(name), qualifier_before).last());
    let lacking = starts.filter(|&at| !code[..at].ends_with(BOTH_SIDES.as_bytes()));
    lacking.map(|at| (at..at, format!(" {BOTH_SIDES}"))).collect()
}

/// NVIDIA's compiler runs neither the constructor nor the destructor, and a union's members are spared them too.
pub(super) fn constructed_shared(code: &[u8], places: &Places) -> Vec<Edit> {
    let declared = |at: usize| {
        let name = code.get(at..)?.split(|&it| !is_in_word(it)).next()?;
        let keyword = code[..at].windows(SHARED.len()).rposition(|it| it == SHARED)?;
        let end = find(code, keyword, b";").filter(|&end| end > at)?;
        let before = code[..keyword].rsplit(|it| b";{}\n".contains(it)).next()?;
        let is_plain = matches!(before.trim_ascii(), b"" | b"static")
            && !code[at..end].iter().any(|it| b"={".contains(it));
        is_plain.then(|| ((keyword - before.len(), keyword, end), String::from_utf8_lossy(name)))
    };
    let mut declarations = BTreeMap::<_, Vec<_>>::new();
    for (extent, name) in offsets(code, places).into_iter().filter_map(declared) {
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
