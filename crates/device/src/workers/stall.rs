//! Notices that a launch needs more threads, because each that it has waits for a group that has not started.
//!
//! A GPU holds hundreds of groups at once, and programs build barriers for the whole grid on that.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

/// How long a group spins before it counts as stalled. Once a launch has needed a thread, none waits.
const PATIENCE: Duration = Duration::from_millis(20);
/// The clock is read once in so many turns of a group's warps.
const TURNS_PER_LOOK: u32 = 64;

/// What the threads of a launch share.
#[derive(Default)]
pub(crate) struct Headway {
    /// The threads that run a group which is not stalled.
    moving: AtomicUsize,
    has_needed_threads: AtomicBool,
}

/// One thread's part in the headway. It counts as moving from the start.
pub(crate) struct Watchdog<'a> {
    headway: &'a Headway,
    /// The turns that have ended in waiting since a warp last finished.
    turns: u32,
    since: Option<Instant>,
    is_stalled: bool,
}

impl Headway {
    /// Counts a thread that has yet to make its [`Watchdog`].
    pub fn add_thread(&self) {
        self.moving.fetch_add(1, SeqCst);
    }

    /// Takes back [`Headway::add_thread`].
    pub fn remove_thread(&self) {
        self.moving.fetch_sub(1, SeqCst);
    }
}

impl<'a> Watchdog<'a> {
    /// For a thread that has been added.
    pub fn new(headway: &'a Headway) -> Self {
        Watchdog { headway, turns: 0, since: None, is_stalled: false }
    }

    /// A warp has got to the end of its region, or the group to its end.
    #[inline]
    pub fn note_progress(&mut self) {
        if self.is_stalled {
            self.headway.add_thread();
        }
        (self.turns, self.since, self.is_stalled) = (0, None, false);
    }

    /// A warp still waits. Returns true if all threads are stalled, and then one more has been added.
    pub fn note_waiting(&mut self) -> bool {
        self.turns = self.turns.wrapping_add(1);
        if !self.turns.is_multiple_of(TURNS_PER_LOOK) {
            return false;
        }
        let Headway { moving, has_needed_threads } = self.headway;
        let waited = self.since.get_or_insert_with(Instant::now).elapsed();
        if waited < PATIENCE && !has_needed_threads.load(SeqCst) {
            return false;
        }
        if !std::mem::replace(&mut self.is_stalled, true) {
            self.headway.remove_thread();
        }
        // There may be more threads than cores.
        std::thread::yield_now();
        let is_chosen = moving.compare_exchange(0, 1, SeqCst, SeqCst).is_ok();
        has_needed_threads.fetch_or(is_chosen, SeqCst);
        is_chosen
    }
}

impl Drop for Watchdog<'_> {
    fn drop(&mut self) {
        if !self.is_stalled {
            self.headway.remove_thread();
        }
    }
}
