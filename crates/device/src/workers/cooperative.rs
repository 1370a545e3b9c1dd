//! Runs a launch whose groups are all resident at once, so that they can wait for one another.
//!
//! Each group has a frame and a [fiber](super::fiber). In each round the threads resume every group that can go on,
//! until it ends, spins or reaches the grid's barrier. That opens when no group is left before it.

#![allow(unsafe_code, reason = "this is the border to generated code")]

use std::cell::UnsafeCell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use lanefold_threads::Partition;
use lanefold_threads::sync::Mutex;

use super::fiber::{Fiber, Pause, Stop};
use super::{StandardArithmetic, Team, Worker, as_current, keep_frame, signals, take_frame};

/// There may be thousands, and no GPU gives a thread nearly as much.
const STACK_BYTES: usize = 1 << 20;
/// Frames start on pages of their own.
const PAGE_BYTES: usize = 4096;
const CHUNKS_PER_THREAD: usize = 4;

struct Resident<'a, 'team> {
    fiber: Fiber<'a>,
    worker: &'a UnsafeCell<Worker<'team>>,
    stop: Stop,
}

// SAFETY: a paused fiber holds generated code's state and nothing of its thread's, and only it uses the worker.
unsafe impl Send for Resident<'_, '_> {}

/// Fails, and leaves the team's outcome as it is, if there is not enough memory.
///
/// # Safety
/// As for [`run`](super::run).
pub(super) unsafe fn run(team: &Team) -> Option<()> {
    let (count, threads) = (team.work.grid.group_count() as usize, team.work.threads);
    let stride = team.work.bytes_for_group().next_multiple_of(PAGE_BYTES);
    let mut frames = take_frame(stride.checked_mul(count)?)?;
    let workers: Vec<_> = (0..count).map(|at| UnsafeCell::new(Worker::new(team, at))).collect();
    let residents = workers.iter().zip(frames.chunks_mut(stride)).map(|(worker, frame)| {
        // SAFETY: the caller's promise, and the worker is this fiber's.
        let fiber =
            Fiber::new(STACK_BYTES, move || unsafe { Worker::run_group(worker.get(), frame) })?;
        Some(Mutex::new(Resident { fiber, worker, stop: Stop::Paused(Pause::GridBarrier) }))
    });
    let residents: Vec<_> = residents.collect::<Option<_>>()?;

    let mut going_on = Some(Pause::GridBarrier);
    while let Some(pause) = going_on.filter(|_| !team.has_fault()) {
        going_on = run_round(&residents, pause, threads);
    }
    drop(residents);
    let mut outcome = team.outcome.lock();
    outcome.threads = threads;
    outcome.faults.extend(workers.into_iter().flat_map(|worker| worker.into_inner().faults));
    keep_frame(frames);
    Some(())
}

/// Resumes the groups that have paused for one reason. Returns which go on next, unless all have ended.
fn run_round(residents: &[Mutex<Resident>], pause: Pause, threads: usize) -> Option<Pause> {
    let partition = Partition::new(0..residents.len(), threads, 1, CHUNKS_PER_THREAD);
    let (any_spins, any_waits) = (AtomicBool::new(false), AtomicBool::new(false));
    lanefold_threads::run(threads, &|thread| {
        let _mode = StandardArithmetic::enter();
        signals::prepare_for_faults();
        for at in partition.chunks(thread, |_| true).flatten() {
            let mut resident = residents[at].lock();
            if resident.stop == Stop::Paused(pause) {
                resident.resume();
            }
            match resident.stop {
                Stop::Paused(Pause::Spinning) => any_spins.store(true, Relaxed),
                Stop::Paused(Pause::GridBarrier) => any_waits.store(true, Relaxed),
                Stop::Finished | Stop::Faulted(_) => {}
            }
        }
    });
    let spinning = any_spins.into_inner().then_some(Pause::Spinning);
    spinning.or(any_waits.into_inner().then_some(Pause::GridBarrier))
}

impl Resident<'_, '_> {
    fn resume(&mut self) {
        self.stop = as_current(self.worker.get(), || self.fiber.resume());
        // SAFETY: the fiber is not running.
        unsafe { &mut *self.worker.get() }.note_stop(self.stop);
    }
}
