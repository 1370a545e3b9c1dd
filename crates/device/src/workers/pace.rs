//! Decides whether a launch is worth waking workers for, by how long its kernel took before.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use lanefold_threads::{SPIN_TIME, Urgency, cores};

use crate::submitter::is_another_thread_submitting;

/// A sleeping worker costs its waker some microseconds, and arrives tens later. Less work than this is over by then.
pub(super) const WORTH_A_WAKE: Duration = Duration::from_micros(60);
/// Less than this is not worth the cache misses of sharing it, even with a worker that is awake.
const WORTH_SHARING: Duration = Duration::from_micros(3);
/// A host submits launches that are shorter than this no faster than they run, so it is the one to be spared.
const HOST_BOUND: Duration = Duration::from_micros(60);
/// Enough to balance uneven groups.
const MOST_CHUNKS_PER_THREAD: u64 = 64;
const LEAST_CHUNKS_PER_THREAD: u64 = 2;
/// Taking a chunk costs little beside this.
const CHUNK_NANOSECONDS: u64 = 2000;

/// The time of one group in a kernel's last launch, in picoseconds, or 0 before the first.
#[derive(Default)]
pub(crate) struct Pace(AtomicU64);

impl Pace {
    /// On one core. It is the longest of all if nothing is known.
    pub fn time_for(&self, groups: u64) -> Duration {
        match self.0.load(Relaxed) {
            0 => Duration::MAX,
            each => Duration::from_nanos(each.saturating_mul(groups) / 1000),
        }
    }

    pub(super) fn record(&self, groups: u64, time: Duration) {
        let picoseconds = (time.as_nanos() as u64).saturating_mul(1000);
        self.0.store((picoseconds / groups.max(1)).max(1), Relaxed);
    }
}

/// The launches that a thread has made with no pause that would have let workers fall asleep. One wake serves them
/// all, so it is due once they add up to enough.
#[derive(Clone, Copy, Default)]
pub(super) struct Streak {
    end: Option<Instant>,
    work: Duration,
}

thread_local! {
    pub(super) static STREAK: Cell<Streak> = const { Cell::new(Streak { end: None, work: Duration::ZERO }) };
}

impl Streak {
    /// That of a launch which starts now.
    pub fn urgency(self, now: Instant, expected: Duration) -> Urgency {
        let earlier = self.work_until(now);
        if expected < WORTH_SHARING && earlier.is_zero() {
            Urgency::Needless
        } else if expected < WORTH_SHARING || earlier.saturating_add(expected) < WORTH_A_WAKE {
            Urgency::IfAwake
        } else {
            Urgency::Wake
        }
    }

    /// With one more launch, which had this much work to share.
    pub fn extended(self, time: std::ops::Range<Instant>, work: Duration) -> Streak {
        if work < WORTH_SHARING {
            return self;
        }
        Streak { end: Some(time.end), work: self.work_until(time.start) + work }
    }

    fn work_until(self, now: Instant) -> Duration {
        if self.end.is_some_and(|end| now - end < SPIN_TIME) { self.work } else { Duration::ZERO }
    }
}

/// Of those that a launch may use.
pub(super) fn threads_to_use(now: Instant, expected: Duration, threads: usize) -> usize {
    let crowds_host = threads > 1 && threads == cores() && expected < HOST_BOUND;
    threads - usize::from(crowds_host && is_another_thread_submitting(now))
}

pub(super) fn chunks_per_thread(expected: Duration, threads: usize) -> usize {
    let nanoseconds = u64::try_from(expected.as_nanos()).unwrap_or(u64::MAX);
    let chunks = nanoseconds / CHUNK_NANOSECONDS / threads as u64;
    chunks.clamp(LEAST_CHUNKS_PER_THREAD, MOST_CHUNKS_PER_THREAD) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_launches_wake_workers_only_once_they_add_up_without_a_pause() {
        let micros = Duration::from_micros;
        let urgencies = |work: u64, pause: u64| {
            let (mut now, mut streak) = (Instant::now(), Streak::default());
            [(); 4].map(|()| {
                let urgency = streak.urgency(now, micros(work));
                streak = streak.extended(now..now + micros(work), micros(work));
                now += micros(work + pause);
                urgency
            })
        };
        use Urgency::*;
        assert_eq!(urgencies(25, 5), [IfAwake, IfAwake, Wake, Wake]);
        assert_eq!(urgencies(25, 500), [IfAwake; 4]);
        assert_eq!(urgencies(100, 500), [Wake; 4]);
        assert_eq!(urgencies(1, 0), [Needless; 4]);

        // A tiny launch does not send workers to sleep between two that need them.
        let now = Instant::now();
        let streak = Streak::default().extended(now..now, micros(100));
        assert_eq!(streak.urgency(now, micros(1)), IfAwake);
    }

    #[test]
    fn the_expected_time_follows_the_number_of_groups() {
        let pace = Pace::default();
        assert_eq!(pace.time_for(1), Duration::MAX);
        pace.record(10, Duration::from_micros(5));
        assert_eq!(pace.time_for(4000), Duration::from_millis(2));
    }
}
