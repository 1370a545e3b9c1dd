//! Errors, and the two places where they linger: each thread's last error, and the fault that sticks to the device.

mod codes;

use std::cell::Cell;
use std::fmt::Display;
use std::io::{Write, stderr};
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

pub use codes::{Error, Wording};

pub type Result<T = ()> = std::result::Result<T, Error>;

/// The code of the first kernel that has failed since the device was reset, or 0.
static FAULT: AtomicI32 = AtomicI32::new(0);

thread_local!(static LAST: Cell<Result> = const { Cell::new(Ok(())) });

/// Fails with `error` unless the condition holds. The log tells which check it was.
#[track_caller]
pub fn ensure(condition: bool, error: Error) -> Result {
    if !condition {
        tracing::debug!("{error:?} from the check at {}", std::panic::Location::caller());
    }
    if condition { Ok(()) } else { Err(error) }
}

/// As C has it.
pub fn code_of(outcome: Result) -> i32 {
    outcome.map_or_else(|error| error as i32, |()| 0)
}

/// Makes a failure the thread's last error. Work that is not ready is no failure.
pub fn remember(outcome: Result) {
    if outcome.is_err_and(|error| error != Error::NotReady) {
        LAST.set(outcome);
    }
}

pub fn peek_at_last() -> Result {
    LAST.get().and(check_fault())
}

pub fn take_last() -> Result {
    LAST.replace(Ok(())).and(check_fault())
}

/// Fails once a kernel has.
#[inline]
pub fn check_fault() -> Result {
    match FAULT.load(Relaxed) {
        0 => Ok(()),
        code => Err(Error::of_code(code).unwrap_or(Error::Unknown)),
    }
}

/// Says why on standard error, since many programs check no code, and makes all later work fail.
pub fn raise_fault(error: Error, cause: impl Display) -> Error {
    if FAULT.compare_exchange(0, error as i32, Relaxed, Relaxed).is_ok() {
        _ = writeln!(stderr(), "{cause}");
    }
    error
}

pub fn clear_fault() {
    FAULT.store(0, Relaxed);
    LAST.set(Ok(()));
}
