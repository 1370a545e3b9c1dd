//! Measures how deeply the types in a text of IR nest, before LLVM reads it. Its parser and its data
//! layout both take time that grows with the square of that.

use lanefold_launch::limits::TYPE_DEPTH;
use rustc_hash::FxHashMap;

/// The first line, counted from 1, with a type or constant that lies too deep.
pub(super) fn first_excess(text: &[u8]) -> Option<u32> {
    let mut depths = FxHashMap::default();
    let mut open = 0u64;
    for (line, number) in text.split(|&byte| byte == b'\n').zip(1..) {
        let defines_type = words(line).skip(1).take(2).eq(["=", "type"].map(str::as_bytes));
        let defined = words(line).next().filter(|_| defines_type);
        let mut deepest = 0;
        for word in words(line) {
            match word {
                b"{" | b"[" => open += 1,
                b"}" | b"]" => open = open.saturating_sub(1),
                _ => {}
            }
            let within = defined.and_then(|_| depths.get(word)).unwrap_or(&0);
            deepest = deepest.max(open + within);
        }
        if deepest > TYPE_DEPTH {
            return Some(number);
        }
        depths.extend(defined.map(|name| (name, deepest)));
    }
    None
}

/// The names, strings and single marks of a line, without its comment.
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
