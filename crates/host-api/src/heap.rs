//! What happens when the heap runs out.
//!
//! Rust and LLVM abort when an allocation fails. So the linker sends all of the library's allocations
//! here (see `lanefold-static-llvm`), where one that fails frees a part of a *reserve* and tries again. Memory is
//! then *short*: whatever would take more is refused, until the reserve has been filled again.

#![allow(unsafe_code, reason = "this is the border to the allocator")]

use std::arch::global_asm;
use std::ffi::{c_int, c_void};
use std::hint::black_box;
use std::iter;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, AtomicU32, Ordering::SeqCst};

use lanefold_threads::fork::{self, Lazy};
use lanefold_threads::memory::{is_short, set_short};

/// Large enough that the C library maps it by itself, so that freeing it helps any thread. Small
/// enough to fit again into what the program has freed.
const PART_BYTES: usize = 512 << 10;
const PARTS: usize = 32;
/// These parts are kept from compilations and large allocations, so that a failure can be reported.
const LAST_PARTS: usize = 4;

static RESERVE: [AtomicPtr<c_void>; PARTS] = [const { AtomicPtr::new(null_mut()) }; PARTS];

/// The right to use the reserve, so that no thread takes what another has just freed for itself.
/// Its holder must not allocate, except from the C library directly.
struct Turn;

/// One more than the generation of the process that holds the turn, so that no fork inherits it.
static HOLDER: AtomicU32 = AtomicU32::new(0);

impl Turn {
    fn take() -> Turn {
        let ours = fork::generation() + 1;
        while HOLDER.swap(ours, SeqCst) == ours {
            std::thread::yield_now();
        }
        Turn
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        HOLDER.store(0, SeqCst);
    }
}

/// Fills the reserve as far as there is memory. Half of it is enough to go on with, since what has
/// been drawn may sit in a table that never shrinks.
pub fn fill_reserve() {
    let _turn = Turn::take();
    let missing = || RESERVE.iter().filter(|part| part.load(SeqCst).is_null());
    let blocks = iter::repeat_with(|| __real_malloc(PART_BYTES)).take_while(|it| !it.is_null());
    for (part, block) in missing().zip(blocks) {
        // SAFETY: whoever takes a block out of the reserve owns it.
        unsafe { libc::free(part.swap(block, SeqCst)) };
    }
    set_short(missing().count() > PARTS / 2);
}

/// Ends a shortage, if memory has been freed since.
#[inline]
pub fn recover() {
    if is_short() {
        fill_reserve();
    }
}

/// At a thread's first call, makes its variables. The C library allocates those past the reserve.
#[inline]
pub fn admit_thread() {
    const ROOM_BYTES: usize = 256 << 10;
    /// Reading a key, unlike a thread's variable, allocates nothing.
    static IS_ADMITTED: Lazy<Option<libc::pthread_key_t>> = Lazy::new(|| {
        let mut key = 0;
        // SAFETY: it only writes the key.
        (unsafe { libc::pthread_key_create(&mut key, None) } == 0).then_some(key)
    });
    // SAFETY: the key is ours, its value is never followed, and the block is ours or null.
    unsafe {
        if let Some(key) = IS_ADMITTED.filter(|&key| libc::pthread_getspecific(key).is_null()) {
            let _turn = Turn::take();
            let probe = || black_box(__real_malloc(ROOM_BYTES));
            let room = Some(probe()).filter(|block| !block.is_null());
            libc::free(room.or_else(|| free_parts(&RESERVE, probe)).unwrap_or(null_mut()));
            lanefold_device::prepare_thread();
            libc::pthread_setspecific(key, std::ptr::dangling());
        }
    }
}

/// To be asked before the work on a source or binary, whose copies may be larger than the reserve.
pub fn has_room_for_copies(bytes: usize) -> bool {
    const COPIES: usize = 4;
    let fits = |bytes| {
        let block = black_box(__real_malloc(bytes));
        // SAFETY: the block is ours, or null.
        unsafe { libc::free(block) };
        !block.is_null()
    };
    bytes < PART_BYTES || fits(bytes.saturating_mul(COPIES))
}

/// Follows a first attempt that has failed.
#[cold]
fn draw_on_reserve(bytes: usize, attempt: impl Fn() -> *mut c_void) -> *mut c_void {
    let is_compiling = lanefold_llvm::is_compiling();
    let first = if is_compiling || bytes > PART_BYTES { LAST_PARTS } else { 0 };
    let turn = Turn::take();
    let parts = if bytes < PARTS * PART_BYTES { &RESERVE[first..] } else { &[] };
    let block = free_parts(parts, attempt);
    drop(turn);
    if block.is_none() && is_compiling {
        // SAFETY: a compilation is written to be cut short.
        unsafe { lanefold_llvm::abandon_compilation() };
    }
    block.unwrap_or(null_mut())
}

/// Frees one part after another, until the attempt succeeds.
fn free_parts(
    parts: &[AtomicPtr<c_void>],
    attempt: impl Fn() -> *mut c_void,
) -> Option<*mut c_void> {
    set_short(true);
    let blocks = parts.iter().rev().map(|part| part.swap(null_mut(), SeqCst));
    blocks.filter(|block| !block.is_null()).find_map(|block| {
        // SAFETY: whoever takes a block out of the reserve owns it.
        unsafe { libc::free(block) };
        Some(attempt()).filter(|result| !result.is_null())
    })
}

#[inline(always)]
fn allocate(bytes: usize, attempt: impl Fn() -> *mut c_void) -> *mut c_void {
    if HOLDER.load(SeqCst) != 0 {
        drop(Turn::take());
    }
    let result = attempt();
    if result.is_null() && bytes > 0 { draw_on_reserve(bytes, attempt) } else { result }
}

unsafe extern "C" {
    safe fn __real_malloc(bytes: usize) -> *mut c_void;
    safe fn __real_calloc(count: usize, size: usize) -> *mut c_void;
    safe fn __real_aligned_alloc(alignment: usize, bytes: usize) -> *mut c_void;
    safe fn __real_posix_memalign(block: &mut *mut c_void, alignment: usize, bytes: usize)
    -> c_int;
    fn __real_realloc(block: *mut c_void, bytes: usize) -> *mut c_void;
}

// Rust would export them.
global_asm!(
    ".hidden __wrap_malloc, __wrap_calloc, __wrap_realloc",
    ".hidden __wrap_aligned_alloc, __wrap_posix_memalign"
);

#[unsafe(no_mangle)]
extern "C" fn __wrap_malloc(bytes: usize) -> *mut c_void {
    allocate(bytes, || __real_malloc(bytes))
}

#[unsafe(no_mangle)]
extern "C" fn __wrap_calloc(count: usize, size: usize) -> *mut c_void {
    allocate(count.saturating_mul(size), || __real_calloc(count, size))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_realloc(block: *mut c_void, bytes: usize) -> *mut c_void {
    // SAFETY: the block is the caller's, and a failure leaves it as it was.
    allocate(bytes, || unsafe { __real_realloc(block, bytes) })
}

#[unsafe(no_mangle)]
extern "C" fn __wrap_aligned_alloc(alignment: usize, bytes: usize) -> *mut c_void {
    allocate(bytes, || __real_aligned_alloc(alignment, bytes))
}

#[unsafe(no_mangle)]
extern "C" fn __wrap_posix_memalign(
    out: &mut *mut c_void,
    alignment: usize,
    bytes: usize,
) -> c_int {
    *out = allocate(bytes, || {
        let mut block = null_mut();
        if __real_posix_memalign(&mut block, alignment, bytes) == 0 { block } else { null_mut() }
    });
    if out.is_null() { libc::ENOMEM } else { 0 }
}
