//! Reads a SPIR-V module's binary form.

const HEADER_WORDS: usize = 5;
const OP_DECORATE: u32 = 71;
const LINKAGE_ATTRIBUTES: u32 = 41;
const IMPORT: u32 = 1;

/// The names of the functions and variables that another module must define.
pub(super) fn imports(binary: &[u8]) -> Vec<String> {
    let words: Vec<_> = binary.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let imported = |instruction: &[u32]| match instruction {
        [first, _, LINKAGE_ATTRIBUTES, name @ .., IMPORT] if first & 0xffff == OP_DECORATE => {
            Some(text(name))
        }
        _ => None,
    };
    instructions(&words).filter_map(imported).collect()
}

/// Each starts with a word that has its length in the upper half, and its opcode in the lower.
fn instructions(words: &[u32]) -> impl Iterator<Item = &[u32]> {
    let mut rest = words.get(HEADER_WORDS..).unwrap_or_default();
    std::iter::from_fn(move || {
        let length = (rest.first()? >> 16).max(1);
        rest.split_off(..length as usize)
    })
}

fn text(words: &[u32]) -> String {
    let bytes = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0);
    String::from_utf8_lossy(&bytes.collect::<Vec<_>>()).into_owned()
}
