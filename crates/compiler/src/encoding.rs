//! Text as editors and shells save it, made into what clang and LLVM read.

const UTF8_MARK: &[u8] = b"\xef\xbb\xbf";

/// Drops a byte-order mark, and turns UTF-16 into UTF-8. All else stays as it is: bitcode, and text in
/// a code page, which only comments and strings can hold.
pub(crate) fn decode(mut bytes: Vec<u8>) -> Vec<u8> {
    let Some(unit) = utf16_order(&bytes) else {
        if bytes.starts_with(UTF8_MARK) {
            bytes.drain(..UTF8_MARK.len());
        }
        return bytes;
    };
    let units: Vec<_> = bytes.as_chunks().0.iter().map(|&pair| unit(pair)).collect();
    String::from_utf16_lossy(&units).trim_start_matches('\u{feff}').into()
}

pub(crate) fn is_utf16(bytes: &[u8]) -> bool {
    utf16_order(bytes).is_some()
}

/// Without a mark, the order shows in the first two characters, which are ASCII in any program.
fn utf16_order(bytes: &[u8]) -> Option<fn([u8; 2]) -> u16> {
    match bytes {
        // This is UTF-32, which clang refuses by name.
        [0xff, 0xfe, 0, 0, ..] => None,
        [0xff, 0xfe, ..] | [1..0x80, 0, 1..0x80, 0, ..] => Some(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..0x80, 0, 1..0x80, ..] => Some(u16::from_be_bytes),
        _ => None,
    }
}
