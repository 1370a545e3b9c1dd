//! Clang and LLVM recurse as deeply as their input nests, and the thread that asks for a compilation
//! may have little stack.

use std::cell::Cell;
use std::{panic, thread};

/// It is only address space until it is used. The others are for a process that is short of that.
const SIZES: [usize; 3] = [1 << 30, 128 << 20, 16 << 20];
/// What a thread that is not ours is taken to have.
const ASSUMED_BYTES: usize = 1 << 20;

unsafe extern "C" {
    fn fesetenv(environment: *const std::ffi::c_void) -> std::ffi::c_int;
}

thread_local! {
    static BYTES: Cell<usize> = const { Cell::new(ASSUMED_BYTES) };
}

/// Does the work on a thread with a large stack, or on this one if none can be started. The thread
/// does not take over the caller's rounding mode or traps, since LLVM folds constants by computing them.
pub fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let mut work = Some(work);
    let mut run = || work.take().expect("it runs once")();
    let on_thread = |size: usize| {
        thread::scope(|scope| {
            let builder = thread::Builder::new().name("lanefold-build".into()).stack_size(size);
            let running = builder.spawn_scoped(scope, || {
                BYTES.set(size);
                // SAFETY: this is the C library's name for the default environment.
                unsafe { fesetenv(std::ptr::without_provenance(usize::MAX)) };
                run()
            });
            Some(running.ok()?.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
        })
    };
    let is_deep = bytes() > ASSUMED_BYTES;
    SIZES.into_iter().filter(|_| !is_deep).find_map(on_thread).unwrap_or_else(run)
}

/// The size of this thread's stack.
pub(crate) fn bytes() -> usize {
    BYTES.get()
}
