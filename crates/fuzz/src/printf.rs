//! `printf` formats, with arguments that need not fit them.

#[path = "../../device/src/workers/printf.rs"]
mod runtime;

use lanefold_abi::group::PrintKind;

use crate::Reader;

/// The format ends at a NUL. Then each argument has a byte for its type, and eight for its elements.
pub fn reader() -> Reader {
    let sample = |format: &str, types: &[u8]| {
        let arguments = types.iter().flat_map(|&ty| [ty, 1, 2, 3, 4, 5, 6, 0xf7, 0x3f]);
        format.bytes().chain([0]).chain(arguments).collect()
    };
    Reader {
        samples: vec![
            sample("%d%% %-+08.3lx %c\n", &[0, 0, 0]),
            sample("%#10.4v4hlf %a %v2hhu", &[10, 1, 3]),
            sample("%.2s at %p", &[2, 2]),
        ],
        words: "%% %n %* %ls %lc %v16 %1$ hl hh ll .9999 9999",
        read: Box::new(read),
    }
}

fn read(input: &[u8]) {
    let mut parts = input.splitn(2, |&byte| byte == 0);
    let format = parts.next().unwrap_or_default();
    let words: Vec<_> =
        parts.next().unwrap_or_default().as_chunks().0.iter().flat_map(argument).collect();
    let mut text = Vec::new();
    #[allow(unsafe_code, reason = "strings are passed by their addresses")]
    // SAFETY: each pointer is null or leads to a C string.
    let fits = unsafe { runtime::format(format, &words, &mut text) };
    let plain = format.split(|&byte| byte == b'%').next().unwrap_or_default();
    assert!(text.starts_with(plain) && (fits || text.contains(&b'%')));
}

fn argument(&[ty, ref element @ ..]: &[u8; 9]) -> Vec<u64> {
    let (element, count) =
        (u64::from_le_bytes(*element), [1, 2, 3, 4, 8, 16][usize::from(ty) / 3 % 6]);
    let (kind, element) = match ty % 3 {
        0 => (PrintKind::Integer, element),
        1 => (PrintKind::Float, element),
        _ => (PrintKind::Pointer, element % 2 * c"text".as_ptr().expose_provenance() as u64),
    };
    [kind as u64, count].into_iter().chain((0..count).map(|_| element)).collect()
}
