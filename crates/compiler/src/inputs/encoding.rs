//! Text as editors and shells save it, made into what clang and LLVM read.

use encoding_rs::{Encoding, UTF_8};

/// What is said of text that has null bytes among its characters.
pub(crate) const ADVICE: &str = "save it as UTF-8, or as UTF-16 with a byte-order mark";

/// Text with a byte-order mark becomes UTF-8 without one. All else stays as it is: bitcode, and text in
/// a code page, which only comments and strings can hold.
pub(crate) fn decode(bytes: Vec<u8>) -> Vec<u8> {
    match Encoding::for_bom(&bytes) {
        Some((encoding, _)) => encoding.decode_with_bom_removal(&bytes).0.into_owned().into(),
        None => bytes,
    }
}

/// Whether clang would refuse the file if it read it by itself.
pub(crate) fn is_utf16(bytes: &[u8]) -> bool {
    Encoding::for_bom(bytes).is_some_and(|(encoding, _)| encoding != UTF_8)
}
