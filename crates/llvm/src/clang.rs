//! Clang's front end, within this process.

use std::ffi::{OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr;

use crate::ffi::{Sink, Status, Text, c_string};
use crate::{Error, stack};

/// The folder of clang's own headers on the machine that built this crate.
pub const RESOURCES: &str = env!("LANEFOLD_CLANG_RESOURCES");

/// The header in `include/` there that all OpenCL C needs.
pub const OPENCL_HEADER: (&str, &[u8]) = (
    concat!(env!("LANEFOLD_CLANG_RESOURCES"), "/include/opencl-c-base.h"),
    include_bytes!(concat!(env!("LANEFOLD_CLANG_RESOURCES"), "/include/opencl-c-base.h")),
);

/// The attribute of a function that the source declares, and does not define.
pub const DECLARED_IN_SOURCE: &str = "declared-in-source";

/// All that clang sees of the file system.
pub trait Files: Send {
    /// What is at a path.
    fn find(&mut self, path: &Path) -> Option<FileEntry<'_>>;
}

/// A file or a folder.
pub struct FileEntry<'a> {
    /// The same for all paths that lead to it, and for no other.
    pub identity: [u64; 2],
    /// A folder has none.
    pub contents: Option<&'a [u8]>,
}

/// What clang made of a source.
#[derive(Default)]
pub struct Translation {
    /// Unoptimised IR, unless there were errors.
    pub bitcode: Option<Vec<u8>>,
    /// Errors and warnings, ready to print.
    pub messages: String,
    /// Whether the source uses `__DATE__` or `__TIME__`.
    pub reads_clock: bool,
}

/// Compiles `contents`, or else the file `name`. The arguments are those of the `clang` command, and
/// must name the language but no input.
pub fn translate(
    arguments: &[String],
    name: &Path,
    contents: Option<&[u8]>,
    files: &mut dyn Files,
) -> Translation {
    let outcome = stack::with_deep_stack(|| {
        attempt(arguments, name, contents, files).or_else(|cause| {
            // Clang crashes on some wrong programs for one target only, and explains them for another.
            let arguments = [arguments, &["--target=spir64".into()]].concat();
            let explained = attempt(&arguments, name, contents, files).ok();
            explained.filter(|it| it.bitcode.is_none()).ok_or(Error::Fatal(cause))
        })
    });
    outcome.unwrap_or_else(|cause| Translation {
        messages: format!("{}: error: {cause}", name.display()),
        ..Translation::default()
    })
}

/// Fails if clang did not return.
fn attempt(
    arguments: &[String],
    name: &Path,
    contents: Option<&[u8]>,
    mut files: &mut dyn Files,
) -> Result<Translation, String> {
    crate::ffi::initialize();
    let fixed = ["clang", "-resource-dir", RESOURCES];
    let words = fixed.into_iter().chain(arguments.iter().map(String::as_str)).chain(["-"]);
    let words: Vec<_> = words.map(c_string).collect();
    let pointers: Vec<_> = words.iter().map(|word| word.as_ptr()).collect();
    let request = ShimRequest {
        arguments: pointers.as_ptr(),
        argument_count: pointers.len(),
        name: Text::new(name.as_os_str().as_bytes()),
        contents: contents.map_or(Text::ABSENT, Text::new),
        stack_bytes: stack::bytes(),
        files: ptr::from_mut(&mut files).cast(),
        find,
    };
    let (mut bitcode, mut messages, mut reads_clock) = (Vec::new(), Vec::new(), false);
    let (output, message) = (Sink::new(&mut bitcode), Sink::new(&mut messages));
    // SAFETY: all that the request points to outlives the call.
    let status = unsafe { lf_translate(&request, &mut reads_clock, output, message) };
    let messages = String::from_utf8_lossy(&messages).trim_end().to_owned();
    let bitcode = (status == Status::Done).then_some(bitcode);
    match status {
        Status::Fatal => Err(messages),
        _ => Ok(Translation { bitcode, messages, reads_clock }),
    }
}

#[repr(C)]
struct ShimRequest<'a> {
    arguments: *const *const c_char,
    argument_count: usize,
    name: Text<'a>,
    contents: Text<'a>,
    stack_bytes: usize,
    files: *mut (),
    find: unsafe extern "C" fn(*mut (), Text, &mut Found),
}

#[repr(C)]
enum EntryKind {
    #[expect(dead_code, reason = "the shim starts with it")]
    Missing,
    Folder,
    File,
}

#[repr(C)]
struct Found<'a> {
    kind: EntryKind,
    identity: [u64; 2],
    contents: Text<'a>,
}

#[expect(improper_ctypes, reason = "the shim only passes a sink's buffer back")]
unsafe extern "C" {
    fn lf_translate(
        request: &ShimRequest,
        reads_clock: &mut bool,
        ir: Sink,
        message: Sink,
    ) -> Status;
}

/// # Safety
/// `files` must be the request's, and the contents must be copied before the next call.
unsafe extern "C" fn find(files: *mut (), path: Text, found: &mut Found) {
    // SAFETY: the caller's promise.
    let files = unsafe { &mut *files.cast::<&mut dyn Files>() };
    if let Some(FileEntry { identity, contents }) =
        files.find(OsStr::from_bytes(path.bytes()).as_ref())
    {
        let kind = if contents.is_some() { EntryKind::File } else { EntryKind::Folder };
        *found = Found { kind, identity, contents: contents.map_or(Text::ABSENT, Text::new) };
    }
}
