//! Finds things in C++ source without parsing it.

use std::collections::BTreeSet;

/// Lines and columns, from 1.
pub(super) type Places = BTreeSet<(usize, usize)>;

/// The text with spaces in their place. Lines keep their ends.
pub(super) fn without_comments_and_literals(text: &[u8]) -> Vec<u8> {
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

pub(super) fn line_starts(text: &[u8]) -> impl Iterator<Item = usize> {
    let lines = text.split_inclusive(|&it| it == b'\n');
    lines.scan(0, |end, line| Some(std::mem::replace(end, *end + line.len())))
}

pub(super) fn offsets(text: &[u8], places: &Places) -> Vec<usize> {
    let starts: Vec<_> = line_starts(text).collect();
    let offset = |&(row, column): &(usize, usize)| {
        Some(starts.get(row.checked_sub(1)?)? + column.checked_sub(1)?)
            .filter(|&at| at < text.len())
    };
    places.iter().filter_map(offset).collect()
}

pub(super) fn find(text: &[u8], from: usize, wanted: &[u8]) -> Option<usize> {
    Some(from + text.get(from..)?.windows(wanted.len()).position(|it| it == wanted)?)
}

pub(super) fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}
