//! What this crate needs of Linux's C library. It is declared here, since the run-time library of
//! parallel C++ compiles this crate with no dependencies.

#![allow(unsafe_code, reason = "this is the border to the C library")]

use std::ffi::{c_int, c_void};
use std::os::unix::thread::{JoinHandleExt, RawPthread};
use std::ptr;
use std::thread::JoinHandle;

type SignalSet = [u64; 16];
pub(crate) type CoreSet = [u64; 16];
type Handler = Option<extern "C" fn()>;

pub(crate) const THIS_THREAD: u32 = 0;
const SIG_SETMASK: c_int = 2;
/// SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGSEGV and SIGSYS, which a thread brings on itself.
const SYNCHRONOUS_SIGNALS: [c_int; 7] = [4, 5, 6, 7, 8, 11, 31];
const FE_DFL_ENV: *const c_void = ptr::without_provenance(usize::MAX);

/// What Linux limits, by its numbers.
#[derive(Clone, Copy)]
pub(crate) enum Resource {
    Data = 2,
    AddressSpace = 9,
}

unsafe extern "C" {
    safe fn sigfillset(set: &mut SignalSet) -> c_int;
    safe fn sigdelset(set: &mut SignalSet, signal: c_int) -> c_int;
    safe fn pthread_sigmask(how: c_int, set: &SignalSet, old: Option<&mut SignalSet>) -> c_int;
    pub(crate) safe fn pthread_atfork(
        before: Handler,
        in_parent: Handler,
        in_child: Handler,
    ) -> c_int;
    /// The handler also runs when a shared library that holds this crate is unloaded.
    pub(crate) safe fn atexit(handler: extern "C" fn()) -> c_int;
    safe fn getrlimit(resource: c_int, soft_and_hard: &mut [usize; 2]) -> c_int;
    safe fn getpagesize() -> c_int;
    safe fn get_nprocs() -> c_int;
    safe fn sched_getcpu() -> c_int;
    fn sched_getaffinity(process: u32, size: usize, set: &mut CoreSet) -> c_int;
    fn sched_setaffinity(process: u32, size: usize, set: &CoreSet) -> c_int;
    fn pthread_setaffinity_np(thread: RawPthread, size: usize, set: &CoreSet) -> c_int;
    fn fesetenv(environment: *const c_void) -> c_int;
}

/// Threads started within `action` inherit the mask, and so leave signals to the program's own.
pub(crate) fn with_signals_blocked<T>(action: impl FnOnce() -> T) -> T {
    let (mut blocked, mut before) = ([0; 16], [0; 16]);
    sigfillset(&mut blocked);
    for signal in SYNCHRONOUS_SIGNALS {
        sigdelset(&mut blocked, signal);
    }
    pthread_sigmask(SIG_SETMASK, &blocked, Some(&mut before));
    let result = action();
    pthread_sigmask(SIG_SETMASK, &before, None);
    result
}

/// A new thread has the rounding mode of whichever thread started it.
pub(crate) fn reset_floating_point() {
    // SAFETY: this is the C library's name for the default environment, which Rust assumes.
    unsafe { fesetenv(FE_DFL_ENV) };
}

/// Those of the whole machine.
pub(crate) fn online_cores() -> usize {
    get_nprocs().max(1) as usize
}

pub(crate) fn this_core() -> Option<usize> {
    sched_getcpu().try_into().ok()
}

/// It is empty if the machine has more processors than a set can hold.
pub(crate) fn affinity_of(thread: u32) -> CoreSet {
    let mut cores = [0; 16];
    // SAFETY: the size is the set's.
    unsafe { sched_getaffinity(thread, size_of::<CoreSet>(), &mut cores) };
    cores
}

/// That of this thread. A set with no processor that it may use changes nothing.
pub(crate) fn set_affinity(cores: &CoreSet) {
    // SAFETY: the size is the set's.
    unsafe { sched_setaffinity(THIS_THREAD, size_of::<CoreSet>(), cores) };
}

/// Lets a thread use all these cores but one, if that is one of several.
pub(crate) fn keep_off(thread: &JoinHandle<()>, core: usize, mut cores: CoreSet) {
    let bit = 1 << (core % 64);
    if let Some(word) = cores.get_mut(core / 64).filter(|word| **word & bit != 0) {
        *word &= !bit;
        // SAFETY: the size is the set's, and the handle keeps the thread's id valid. An empty set is refused.
        unsafe { pthread_setaffinity_np(thread.as_pthread_t(), size_of::<CoreSet>(), &cores) };
    }
}

/// No limit is `usize::MAX`.
pub(crate) fn limit(resource: Resource) -> usize {
    let mut limits = [usize::MAX; 2];
    getrlimit(resource as c_int, &mut limits);
    limits[0]
}

pub(crate) fn page_bytes() -> usize {
    getpagesize() as usize
}
