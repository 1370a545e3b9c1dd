//! Keeps a `fork` from leaving its child with state that is locked or half made.
//!
//! The child has only the thread that forked. So state that all of a process shares is changed only
//! while forks are [postponed](postpone), or under a lock that [a fork takes](hold_across) itself.
//! State that belongs to one object is left to its [`Mutex`](crate::sync::Mutex).

use std::any::Any;
use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError, RwLock};

use crate::system;

/// Locks that have been taken, and are released when this is dropped.
pub type Guards = Box<dyn Any>;

/// Read by those who postpone forks, and written by a fork.
static GATE: RwLock<()> = RwLock::new(());
static LOCKERS: Mutex<Vec<fn() -> Guards>> = Mutex::new(Vec::new());
static GENERATION: AtomicU32 = AtomicU32::new(0);
/// Held while a process first looks at a mutex that it has inherited.
pub(crate) static ADOPTION: Mutex<()> = Mutex::new(());

// Neither has a destructor, so both last as long as their thread.
thread_local! {
    static IS_POSTPONING: Cell<bool> = const { Cell::new(false) };
    static HELD: Cell<Option<ManuallyDrop<Vec<Guards>>>> = const { Cell::new(None) };
}

/// How many forks lie between the first process and this one.
#[inline]
pub fn generation() -> u32 {
    GENERATION.load(Relaxed)
}

/// Makes other threads' forks wait for the work, which must not wait for the host program.
pub fn postpone<T>(work: impl FnOnce() -> T) -> T {
    let _gate = (!IS_POSTPONING.get()).then(|| GATE.read());
    while_postponed(work)
}

/// For work that a thread in [`postpone`] has handed to this one, and waits for.
pub fn while_postponed<T>(work: impl FnOnce() -> T) -> T {
    struct Restore(bool);

    impl Drop for Restore {
        fn drop(&mut self) {
            IS_POSTPONING.set(self.0);
        }
    }

    let _restore = Restore(IS_POSTPONING.replace(true));
    work()
}

/// Has each later fork call `lock`, and hold the result until both processes go on. No thread may
/// call [`postpone`] while it holds one of those locks.
pub fn hold_across(lock: fn() -> Guards) {
    postpone(|| LOCKERS.lock().unwrap_or_else(PoisonError::into_inner).push(lock));
}

/// A `LazyLock` that no fork leaves half initialised.
pub struct Lazy<T> {
    value: OnceLock<T>,
    make: fn() -> T,
}

impl<T> Lazy<T> {
    /// `make` is called when the value is first wanted.
    pub const fn new(make: fn() -> T) -> Lazy<T> {
        Lazy { value: OnceLock::new(), make }
    }
}

impl<T> Deref for Lazy<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value.get().unwrap_or_else(|| postpone(|| self.value.get_or_init(self.make)))
    }
}

/// Runs when the code is loaded. A fork that is under way would skip handlers that came later.
#[used]
#[allow(unsafe_code, reason = "the section holds functions of this type")]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = register_handlers;

extern "C" fn register_handlers() {
    system::pthread_atfork(Some(prepare), Some(resume), Some(resume_in_child));
}

extern "C" fn prepare() {
    // This fork is our own, to start a tool, and would wait for itself.
    if IS_POSTPONING.get() {
        return;
    }
    let mut held: Vec<Guards> = vec![Box::new(GATE.write())];
    let lockers = LOCKERS.lock().unwrap_or_else(PoisonError::into_inner);
    held.extend(while_postponed(|| Vec::from_iter(lockers.iter().map(|lock| lock()))));
    held.push(Box::new(ADOPTION.lock()));
    HELD.set(Some(ManuallyDrop::new(held)));
}

extern "C" fn resume() {
    HELD.take().into_iter().flat_map(ManuallyDrop::into_inner).rev().for_each(drop);
}

extern "C" fn resume_in_child() {
    GENERATION.fetch_add(1, Relaxed);
    resume();
}
