//! Waiting for a condition on atomics: by spinning first, since launches tend to follow each other
//! closely, and then asleep.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

/// How long a worker stays awake after a launch: a few times what it costs to sleep and be woken.
pub const SPIN_TIME: Duration = Duration::from_micros(50);
const SPINS_BETWEEN_CLOCK_READS: u32 = 32;

/// A place to sleep. The condition must be read and changed with `SeqCst`, so that either a sleeper
/// sees the change or the notifier sees the sleeper.
#[derive(Default)]
pub(crate) struct Signal {
    sleepers: AtomicU32,
    lock: Mutex<()>,
    changed: Condvar,
}

impl Signal {
    pub fn sleep_until(&self, condition: impl Fn() -> bool) {
        let guard = self.lock.lock().unwrap_or_else(PoisonError::into_inner);
        self.sleepers.fetch_add(1, SeqCst);
        drop(self.changed.wait_while(guard, |_| !condition()));
        self.sleepers.fetch_sub(1, SeqCst);
    }

    /// Sleeps until it is notified, but no longer than `most`, and not at all if the condition holds.
    pub fn nap_unless(&self, condition: impl Fn() -> bool, most: Duration) {
        let guard = self.lock.lock().unwrap_or_else(PoisonError::into_inner);
        self.sleepers.fetch_add(1, SeqCst);
        if !condition() {
            drop(self.changed.wait_timeout(guard, most));
        }
        self.sleepers.fetch_sub(1, SeqCst);
    }

    pub fn has_sleepers(&self) -> bool {
        self.sleepers.load(SeqCst) > 0
    }

    /// Makes the sleepers look at their conditions again, and says whether there were any.
    pub fn notify(&self) -> bool {
        let has_sleepers = self.has_sleepers();
        if has_sleepers {
            drop(self.lock.lock());
            self.changed.notify_all();
        }
        has_sleepers
    }
}

/// Spins for a short time, and says whether the condition came true.
pub(crate) fn spin_until(condition: impl Fn() -> bool) -> bool {
    let mut start = None;
    loop {
        for _ in 0..SPINS_BETWEEN_CLOCK_READS {
            if condition() {
                return true;
            }
            std::hint::spin_loop();
        }
        if start.get_or_insert_with(Instant::now).elapsed() > SPIN_TIME {
            return false;
        }
    }
}
