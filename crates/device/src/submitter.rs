//! Knows whether a host thread is submitting commands, and so needs a core for itself.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// A thread that has submitted nothing for this long is taken to have stopped. A script needs a third of it for a launch.
const PAUSE: Duration = Duration::from_micros(100);

static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
static THREAD: AtomicUsize = AtomicUsize::new(0);
/// In nanoseconds since the epoch.
static BUSY_UNTIL: AtomicU64 = AtomicU64::new(0);

pub(crate) fn note_submission() {
    THREAD.store(this_thread(), Relaxed);
    BUSY_UNTIL.store((EPOCH.elapsed() + PAUSE).as_nanos() as u64, Relaxed);
}

pub(crate) fn note_wait() {
    BUSY_UNTIL.store(0, Relaxed);
}

pub(crate) fn is_another_thread_submitting(now: Instant) -> bool {
    let until = Duration::from_nanos(BUSY_UNTIL.load(Relaxed));
    !until.is_zero() && THREAD.load(Relaxed) != this_thread() && now < *EPOCH + until
}

/// Unlike the standard library's ids, this is there until a thread's last destructor has run.
pub(crate) fn this_thread() -> usize {
    thread_local!(static MARK: u8 = const { 0 });
    MARK.with(|mark| std::ptr::from_ref(mark).addr())
}
