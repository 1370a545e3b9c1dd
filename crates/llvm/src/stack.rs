//! Where a compilation runs. Clang and LLVM recurse as deeply as their input nests, and the thread that
//! asks for one may have little stack.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;
use std::thread;

use lanefold_threads::{fork, memory};

use crate::Error;
use crate::ffi::{Sink, Status};

/// A stack is only address space until it is used.
const MOST_BYTES: usize = 1 << 30;
const LEAST_BYTES: usize = 8 << 20;
/// Under a limit on address space, a stack takes this part of what is left.
const SHARE: usize = 16;
/// With less address space than this, compilations take turns. Each thread has a heap of its own.
const CROWDED_BYTES: usize = 4 << 30;
/// What a thread that is not ours is taken to have.
const ASSUMED_BYTES: usize = 1 << 20;
/// Enough for the cause of a failure, which may be that no memory is left.
const MESSAGE_BYTES: usize = 256;

type Work<'a> = &'a mut (dyn FnMut() + Send);

#[expect(improper_ctypes, reason = "the shim only passes the work and a sink's buffer back")]
unsafe extern "C" {
    fn lf_compile(call: extern "C" fn(&mut Work), work: &mut Work, message: Sink) -> Status;
    fn lf_abandon_for_lack_of_memory();
    safe fn lf_is_guarded() -> bool;
}

thread_local! {
    /// The stack of the compilation that this thread is running.
    static BYTES: Cell<Option<usize>> = const { Cell::new(None) };
}

/// Does the work on a thread with a large stack, or on this one if none can be started. Forks wait for
/// it, and a crash or a lack of memory within it becomes an error.
pub fn with_deep_stack<T: Send, E: Send + From<Error>>(
    work: impl FnOnce() -> Result<T, E> + Send,
) -> Result<T, E> {
    if BYTES.get().is_some() {
        return work();
    }
    let (mut work, mut outcome) = (Some(work), None);
    let mut run = || outcome = work.take().map(|work| panic::catch_unwind(AssertUnwindSafe(work)));
    fork::postpone(|| on_deep_thread(&mut run))?;
    outcome.expect("it has run").unwrap_or_else(|payload| panic::resume_unwind(payload))
}

/// Whether this thread runs a compilation, which can be [abandoned](abandon_compilation).
pub fn is_compiling() -> bool {
    lf_is_guarded()
}

/// For an allocator that has failed: ends this thread's compilation with an error, and leaks its memory.
///
/// # Safety
/// The thread must [be compiling](is_compiling), and the callers' destructors must be safe to skip.
pub unsafe fn abandon_compilation() {
    // SAFETY: the caller's promise.
    unsafe { lf_abandon_for_lack_of_memory() }
}

/// Whether address space is so short that one compilation waits for another.
pub fn compilations_take_turns() -> bool {
    memory::address_space_left() < CROWDED_BYTES
}

/// The size of this thread's stack.
pub(crate) fn bytes() -> usize {
    BYTES.get().unwrap_or(ASSUMED_BYTES)
}

fn on_deep_thread(work: Work) -> Result<(), Error> {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = compilations_take_turns().then(|| TURN.lock());
    let wanted = (memory::address_space_left() / SHARE).clamp(LEAST_BYTES, MOST_BYTES);
    let mut message = Vec::with_capacity(MESSAGE_BYTES);
    let on_thread = |size: usize| {
        thread::scope(|scope| {
            let builder = thread::Builder::new().name("lanefold-build".into()).stack_size(size);
            let run = || fork::while_postponed(|| compile(size, work, &mut message));
            builder.spawn_scoped(scope, run).ok()?.join().ok()
        })
    };
    // A system that does not overcommit may refuse a large stack whatever the limits.
    let sizes = [wanted, LEAST_BYTES].into_iter();
    let status = sizes.filter(|&size| memory::has_room_for_thread(size)).find_map(on_thread);
    match status.unwrap_or_else(|| compile(ASSUMED_BYTES, work, &mut message)) {
        Status::Fatal => Err(Error::Fatal(String::from_utf8_lossy(&message).into())),
        _ => Ok(()),
    }
}

fn compile(stack_bytes: usize, mut work: Work, message: &mut Vec<u8>) -> Status {
    extern "C" fn call(work: &mut Work) {
        work();
    }
    BYTES.set(Some(stack_bytes));
    // SAFETY: the work catches its panics. If it is cut short, what it owns is leaked and not used again.
    let status = unsafe { lf_compile(call, &mut work, Sink::new(message)) };
    BYTES.set(None);
    status
}
