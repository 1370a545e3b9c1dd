//! The most that lanefold takes of each thing, as `docs/limits.md` states it. Each is far above what real
//! programs need, and keeps a mistake from taking all memory or all day.

#![allow(unsafe_code, reason = "this is the border to the system's limits")]

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::process::Child;

/// The bytes of one source, header or file of IR.
pub const SOURCE_BYTES: u64 = 256 << 20;
/// The tokens that the preprocessor handles for one source of OpenCL C, within macros too.
/// One use of a macro may take a sixteenth.
pub const SOURCE_TOKENS: u32 = 64_000_000;
/// The memory of a program that is started for a part of the work.
pub const TOOL_BYTES: u64 = 4 << 30;
/// The instructions of a function, with all that must be inlined into it.
pub const INLINED_INSTRUCTIONS: u64 = 4_000_000;
/// The functions in a chain of calls, not counting recursion.
pub const CALL_DEPTH: u64 = 1024;
/// The structs and arrays within one another, in a type of IR.
pub const TYPE_DEPTH: u64 = 4096;
/// The bytes of one value in IR, such as a vector.
pub const VALUE_BYTES: u64 = 1 << 20;
/// The bytes of a program's variables together, not counting local ones.
pub const VARIABLE_BYTES: u64 = 4 << 30;
/// The bytes of local and private memory of one group on the CPU.
pub const FRAME_BYTES: u64 = 4 << 30;
/// The bytes of one work-item's private arrays whose sizes are known only when it runs.
pub const DYNAMIC_STACK_BYTES: u64 = 256 << 10;
/// The bytes that all kernels of a process may hold from `malloc` and `new`.
pub const HEAP_BYTES: u64 = 1 << 30;
/// The bytes of one local argument.
pub const LOCAL_ARGUMENT_BYTES: u64 = 1 << 30;
/// The bytes of an argument that comes from a pipe or a device, and so has no known end.
pub const STREAM_BYTES: u64 = 1 << 30;
/// The work-items of a group.
pub const GROUP_ITEMS: u64 = 8192;
/// The work-items of a launch.
pub const LAUNCH_ITEMS: u64 = 1 << 40;
/// The launches that one kernel of CUDA makes.
pub const PENDING_LAUNCHES: usize = 1 << 22;
/// The bytes that one launch prints.
pub const PRINTED_BYTES: u64 = 256 << 20;

/// The bytes of one buffer that the command makes: all the memory that the process may use.
pub fn buffer_bytes() -> u64 {
    crate::memory_bytes()
}

/// Reads a whole file, unless it has more than `most` bytes.
pub fn read_file(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let facts = file.metadata()?;
    match facts.len() {
        length if length > most => Err(too_long(most)),
        _ if facts.is_file() => read(file, facts.len(), most),
        _ => read_stream(file, most.min(STREAM_BYTES)),
    }
}

/// Reads to the end, unless there are more than `most` bytes.
pub fn read_stream(stream: impl Read, most: u64) -> io::Result<Vec<u8>> {
    read(stream, 0, most)
}

fn read(from: impl Read, expected: u64, most: u64) -> io::Result<Vec<u8>> {
    let mut contents = Vec::new();
    contents.try_reserve_exact(expected as usize)?;
    let mut limited = from.take(most);
    limited.read_to_end(&mut contents)?;
    let has_more = limited.limit() == 0 && limited.into_inner().read(&mut [0])? > 0;
    if has_more { Err(too_long(most)) } else { Ok(contents) }
}

fn too_long(most: u64) -> io::Error {
    let message = format!("it is longer than the limit of {most} bytes");
    io::Error::new(io::ErrorKind::FileTooLarge, message)
}

/// Holds a program that has just been started to [`TOOL_BYTES`], unless it has less already.
pub fn confine(child: &Child) {
    let (process, mut limit) =
        (child.id() as libc::pid_t, libc::rlimit { rlim_cur: 0, rlim_max: 0 });
    // SAFETY: the structure is ours, and the child keeps its id until it is waited for.
    unsafe {
        if libc::prlimit(process, libc::RLIMIT_DATA, std::ptr::null(), &mut limit) == 0 {
            limit.rlim_cur = limit.rlim_cur.min(TOOL_BYTES);
            libc::prlimit(process, libc::RLIMIT_DATA, &limit, std::ptr::null_mut());
        }
    }
}
