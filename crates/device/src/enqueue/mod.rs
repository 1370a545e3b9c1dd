//! Device-side enqueue: runs a launch, and then all that descends from it.
//!
//! A kernel starts only when its parent's work-items have all finished, which is late enough for each
//! of the three wait flags. Ready kernels run in rounds. One with many groups has the threads to
//! itself, and small ones share them. One that can have a thread for each group gets that, since its
//! groups may wait for one another.

#![allow(unsafe_code, reason = "this is the border to generated code")]

mod child;
mod queue;
mod requests;
mod retries;
mod schedule;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use lanefold_compiler::Error;
use lanefold_threads::sync::Mutex;

use crate::sanitize::Escaped;
use crate::transcript::Transcript;
use crate::{Argument, Executable, Failure, Launch, Range, Ready, Report};
use child::Child;
pub use queue::Queue;
pub(crate) use retries::Retries;
use schedule::{Id, Schedule};

/// The most events that the kernels of one launch may hold at a time.
pub const MAX_EVENTS: usize = 1 << 20;
/// The newest kernels run first, this many at a time, so that recursion goes deep before it goes wide
/// and fills the queue.
const ROUND: usize = 1024;

/// A kernel that is about to run, after its [turn](Member::turn).
type Numbered = (u64, (Id, Child));

/// What a launch passes on to its descendants.
pub(crate) struct Heritage {
    /// With no range.
    launch: Launch,
    /// Its images and queues, to which a block may have captured handles.
    arguments: Vec<Argument>,
}

// SAFETY: the addresses of the images are only passed on to kernels, which run on any thread.
unsafe impl Send for Heritage {}
// SAFETY: as above.
unsafe impl Sync for Heritage {}

/// A launch by the host, with its descendants.
struct Family<'a> {
    executable: &'a Executable,
    heritage: &'a Heritage,
    schedule: Mutex<Schedule<Child>>,
    escaped: Escaped,
    transcript: Transcript,
}

/// A kernel that is running.
pub(crate) struct Member<'a> {
    family: &'a Family<'a>,
    /// The host's own launch has none.
    id: Option<Id>,
    /// Its place in the order of the family's kernels.
    pub turn: u64,
}

/// # Safety
/// As for [`Executable::run`].
pub(crate) unsafe fn run(executable: &Executable, ready: &Ready) -> Result<Report, Failure> {
    let family = Family {
        executable,
        heritage: &ready.heritage,
        schedule: Mutex::default(),
        escaped: Escaped::default(),
        transcript: Transcript::default(),
    };
    // SAFETY: the caller's promise.
    let outcome = crate::workers::awaiting(&family.transcript, || unsafe { family.run(ready) });
    let (printed, is_whole) = family.transcript.into_text();
    match outcome {
        Ok(_) if !is_whole => Err(Failure {
            error: Error::input("there is no more memory for printf's output"),
            printed,
        }),
        Ok(report) => Ok(Report { printed, ..report }),
        Err(error) => Err(Failure { error, printed }),
    }
}

impl Member<'_> {
    /// The pointers that have escaped from it and its relatives, if they check themselves.
    pub fn escaped(&self) -> &Escaped {
        &self.family.escaped
    }

    /// What it and its relatives have printed.
    pub fn transcript(&self) -> &Transcript {
        &self.family.transcript
    }
}

impl Heritage {
    pub fn of(launch: &Launch, arguments: &[Argument]) -> Heritage {
        let is_handle = |it: &&Argument| matches!(it, Argument::Image(_) | Argument::Queue(_));
        Heritage {
            launch: Launch { range: Range::default(), ..*launch },
            arguments: arguments.iter().filter(is_handle).cloned().collect(),
        }
    }
}

impl Family<'_> {
    /// # Safety
    /// As for [`Executable::run`].
    unsafe fn run(&self, ready: &Ready) -> Result<Report, Error> {
        // SAFETY: the caller's promise covers the program's constructors.
        unsafe { self.construct_variables() }?;
        let root = Member { family: self, id: None, turn: 1 };
        // SAFETY: the caller's promise.
        let mut report = unsafe { self.executable.run_alone(ready, &root) }?;
        let threads = self.heritage.launch.threads.unwrap_or_else(lanefold_threads::cores);
        let needs = |(_, (_, child)): &Numbered| child.threads_needed(threads);
        let mut turns = 2..;
        loop {
            let round = self.schedule.lock().take_ready(ROUND);
            if round.is_empty() {
                break;
            }
            let mut round: Vec<_> = turns.by_ref().zip(round).collect();
            round.sort_by_key(needs);
            for batch in round.chunk_by(|one, next| needs(one) == needs(next)) {
                let sharers = batch.len().min(threads / needs(&batch[0]));
                // SAFETY: the caller's promise covers what its kernel enqueues.
                unsafe { self.run_together(batch, sharers, threads, &mut report) }?;
            }
        }
        let Some(complaint) = self.schedule.lock().complaint() else { return Ok(report) };
        let name = &self.executable.signature(ready.kernel).name;
        Err(Error::input(format!("a command that descends from kernel '{name}' {complaint}")))
    }

    /// Runs the constructors of the program's variables, unless an earlier launch has.
    ///
    /// # Safety
    /// As for [`Executable::run`].
    unsafe fn construct_variables(&self) -> Result<(), Error> {
        if let Some(mut pending) = self.executable.pending_constructors()
            && let Some(kernel) = *pending
        {
            let range = Range { global: vec![1], ..Range::default() };
            let ready =
                self.executable.ready(kernel, &Launch { range, ..Launch::default() }, &[])?;
            // SAFETY: the caller's promise.
            unsafe {
                self.executable.run_alone(&ready, &Member { family: self, id: None, turn: 0 })
            }?;
            *pending = None;
        }
        Ok(())
    }

    /// # Safety
    /// As for [`Executable::launch`].
    unsafe fn run_together(
        &self,
        batch: &[Numbered],
        sharers: usize,
        threads: usize,
        total: &mut Report,
    ) -> Result<(), Error> {
        let next = AtomicUsize::new(0);
        let outcomes = Mutex::new(Vec::with_capacity(batch.len()));
        lanefold_threads::run(sharers, &|sharer| {
            let claims = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            for index in claims.take_while(|&index| index < batch.len()) {
                let (turn, (id, child)) = &batch[index];
                // SAFETY: the caller's promise.
                let outcome = unsafe { self.run_child(*id, *turn, child, threads / sharers) };
                outcomes.lock().push((index, sharer, outcome));
            }
        });
        let mut outcomes = outcomes.into_inner();
        outcomes.sort_by_key(|outcome| outcome.0);
        let mut busy = vec![Duration::ZERO; sharers];
        for (_, sharer, outcome) in outcomes {
            let report = outcome?;
            busy[sharer] += report.elapsed;
            total.width = total.width.max(report.width);
            total.threads = total.threads.max(report.threads).max(sharer + 1);
        }
        total.elapsed += busy.into_iter().max().unwrap_or_default();
        Ok(())
    }

    /// # Safety
    /// As for [`Executable::launch`].
    unsafe fn run_child(
        &self,
        id: Id,
        turn: u64,
        child: &Child,
        threads: usize,
    ) -> Result<Report, Error> {
        let (executable, Heritage { launch, arguments }) = (self.executable, self.heritage);
        let launch = Launch { range: child.range.clone(), threads: Some(threads), ..*launch };
        let arguments = child.arguments(executable.signature(child.kernel), arguments);
        let ready = executable.ready(child.kernel, &launch, &arguments)?;
        // SAFETY: the context outlives the call, and the rest is the caller's promise.
        let report =
            unsafe { executable.run_alone(&ready, &Member { family: self, id: Some(id), turn }) }?;
        let end = Instant::now();
        self.schedule.lock().has_run(id, end - report.elapsed..end);
        Ok(report)
    }
}
