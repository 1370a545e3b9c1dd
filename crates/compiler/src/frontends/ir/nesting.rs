//! Measures how deeply the types in a text of IR nest, before LLVM reads it. Its parser and its data
//! layout both take time that grows with the square of that.

use std::collections::hash_map::Entry;

use lanefold_abi::limits::TYPE_DEPTH;
use rustc_hash::FxHashMap;

/// A type with a name.
struct Definition<'t> {
    line: u32,
    /// The depth of its own brackets.
    depth: u64,
    /// The named types within it, each with the brackets around it.
    parts: Vec<(&'t [u8], u64)>,
}

/// A line, counted from 1, with a type or constant that lies too deep.
pub(super) fn find_excess(text: &[u8]) -> Option<u32> {
    let (mut names, mut definitions) = (Vec::new(), FxHashMap::default());
    let mut open = 0u64;
    for (line, number) in text.split(|&byte| byte == b'\n').zip(1..) {
        let defines_type = words(line).skip(1).take(2).eq(["=", "type"].map(str::as_bytes));
        let mut definition = Definition { line: number, depth: 0, parts: Vec::new() };
        for (index, word) in words(line).enumerate() {
            match word {
                b"{" | b"[" => open += 1,
                b"}" | b"]" => open = open.saturating_sub(1),
                [b'%', ..] if defines_type && index > 0 => definition.parts.push((word, open)),
                _ => {}
            }
            definition.depth = definition.depth.max(open);
        }
        if definition.depth > TYPE_DEPTH {
            return Some(number);
        }
        if let Some(name) = words(line).next().filter(|_| defines_type) {
            names.push(name);
            definitions.insert(name, definition);
        }
    }
    find_deep_definition(&names, &definitions)
}

/// Measures each type after its parts, which the text may define later, or in a cycle.
fn find_deep_definition(
    names: &[&[u8]],
    definitions: &FxHashMap<&[u8], Definition>,
) -> Option<u32> {
    let mut depths = FxHashMap::default();
    let mut stack: Vec<_> = names.iter().rev().map(|&name| (name, false)).collect();
    while let Some((name, are_parts_done)) = stack.pop() {
        let Some(Definition { line, depth, parts }) = definitions.get(name) else { continue };
        if are_parts_done {
            let within = parts.iter().map(|(part, open)| open + depths.get(part).unwrap_or(&0));
            let depth = within.fold(*depth, u64::max);
            if depth > TYPE_DEPTH {
                return Some(*line);
            }
            depths.insert(name, depth);
        } else if let Entry::Vacant(unseen) = depths.entry(name) {
            unseen.insert(0);
            stack.push((name, true));
            stack.extend(parts.iter().map(|&(part, _)| (part, false)));
        }
    }
    None
}

/// The names, strings and punctuation of a line, without its comment.
fn words(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        rest = rest.trim_ascii_start();
        let mut is_quoted = false;
        let continues = |&&byte: &&u8| {
            is_quoted ^= byte == b'"';
            is_quoted || byte.is_ascii_alphanumeric() || b"\"%-$._".contains(&byte)
        };
        let word = rest.split_off(..rest.iter().take_while(continues).count().max(1))?;
        (word != b";").then_some(word)
    })
}
