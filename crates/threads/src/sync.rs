//! A mutex and a condition variable that the child of a `fork` can use.
//!
//! They are the standard library's, which share no table of waiters that a fork could leave locked.
//! They ignore poisoning, and make no system call unless a thread waits.

use std::ops::{Deref, DerefMut};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{self, PoisonError, TryLockError};
use std::time::{Duration, Instant};

use crate::fork;

/// A mutex that does not wait for a thread which a fork has left behind.
pub struct Mutex<T> {
    inner: sync::Mutex<T>,
    /// That of the process whose threads may hold it.
    generation: AtomicU32,
}

/// Access to what a [`Mutex`] guards.
pub struct MutexGuard<'a, T> {
    mutex: &'a Mutex<T>,
    /// Absent only while the lock is given up for a time.
    inner: Option<sync::MutexGuard<'a, T>>,
}

impl<T> Mutex<T> {
    /// One that is not locked.
    pub fn new(value: T) -> Mutex<T> {
        Mutex { inner: value.into(), generation: fork::generation().into() }
    }

    /// Waits until no other thread holds it.
    ///
    /// # Panics
    /// In the child of a `fork`, if another thread of the parent held it then.
    pub fn lock(&self) -> MutexGuard<'_, T> {
        if self.generation.load(Acquire) != fork::generation() {
            self.adopt();
        }
        let inner = self.inner.lock().unwrap_or_else(PoisonError::into_inner);
        MutexGuard { mutex: self, inner: Some(inner) }
    }

    /// The value, which no other thread can reach.
    pub fn get_mut(&mut self) -> &mut T {
        self.inner.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    /// The value.
    pub fn into_inner(self) -> T {
        self.inner.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// No thread of this process locks it before this has passed, so any holder is the parent's.
    #[cold]
    fn adopt(&self) {
        let _alone = fork::ADOPTION.lock();
        if self.generation.load(Acquire) != fork::generation() {
            let is_held = matches!(self.inner.try_lock(), Err(TryLockError::WouldBlock));
            assert!(!is_held, "another thread was using this object when the process forked");
            self.generation.store(fork::generation(), Release);
        }
    }
}

impl<T: Default> Default for Mutex<T> {
    fn default() -> Self {
        Mutex::new(T::default())
    }
}

impl<T> From<T> for Mutex<T> {
    fn from(value: T) -> Self {
        Mutex::new(value)
    }
}

impl<T> MutexGuard<'_, T> {
    /// Gives up the lock for the time of the work.
    pub fn unlocked(guard: &mut Self, work: impl FnOnce()) {
        guard.inner = None;
        work();
        *guard = guard.mutex.lock();
    }
}

impl<T> Deref for MutexGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.inner.as_ref().expect("the lock is held")
    }
}

impl<T> DerefMut for MutexGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.inner.as_mut().expect("the lock is held")
    }
}

/// A place to wait for a change that is made under a [`Mutex`].
#[derive(Default)]
pub struct Condvar {
    inner: sync::Condvar,
    /// Set under the mutex, so whoever makes the change sees it.
    has_waiters: AtomicBool,
}

impl Condvar {
    /// Sleeps until it is notified. It may also wake for no reason.
    pub fn wait<T>(&self, guard: &mut MutexGuard<T>) {
        self.has_waiters.store(true, Relaxed);
        let sleep = |inner| self.inner.wait(inner).unwrap_or_else(PoisonError::into_inner);
        guard.inner = guard.inner.take().map(sleep);
    }

    /// Sleeps while the condition holds, but no longer than `most`.
    pub fn wait_while_for<T>(
        &self,
        guard: &mut MutexGuard<T>,
        condition: impl Fn(&T) -> bool,
        most: Duration,
    ) {
        let start = Instant::now();
        while condition(guard)
            && let Some(left) = most.checked_sub(start.elapsed())
        {
            self.has_waiters.store(true, Relaxed);
            let woken = guard.inner.take().map(|inner| self.inner.wait_timeout(inner, left));
            guard.inner = woken.map(|it| it.unwrap_or_else(PoisonError::into_inner).0);
        }
    }

    /// Wakes one who waits.
    pub fn notify_one(&self) {
        self.inner.notify_one();
    }

    /// Wakes all who wait. The caller must hold the mutex.
    pub fn notify_all(&self) {
        if self.has_waiters.load(Relaxed) {
            self.has_waiters.store(false, Relaxed);
            self.inner.notify_all();
        }
    }
}
