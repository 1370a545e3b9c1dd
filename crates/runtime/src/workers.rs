//! Deals a launch's groups to threads.
//!
//! Each thread has a stretch of groups, the same in every launch so that its cache stays warm. It
//! claims them a few at a time, and helps with the stretches of others when its own is done.

#![allow(unsafe_code, reason = "this is the border to generated code")]

use std::cell::Cell;
use std::ffi::c_char;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use lanefold_compiler::Error;
use lanefold_cpu::abi::{FRAME_MARGIN, Fault, Group, GroupFunction, Request};
use lanefold_launch::Grid;
use parking_lot::Mutex;

use crate::arithmetic::StandardArithmetic;
use crate::enqueue::Member;
use crate::{GuardedBytes, printf};

/// Into how many claims a stretch is cut: enough to balance uneven groups.
const CLAIMS_PER_STRETCH: u64 = 64;
/// A thread keeps a frame of up to this size for its next launch.
const MAX_KEPT_FRAME_BYTES: usize = 64 << 20;

pub(crate) struct Work<'a> {
    pub function: GroupFunction,
    pub arguments: &'a [u8],
    pub grid: Grid,
    pub frame_bytes: u64,
    pub lds_bytes: u32,
    pub fill: u8,
    pub member: &'a Member<'a>,
}

pub(crate) struct Outcome {
    pub printed: Vec<u8>,
    /// The first group that met a fault.
    pub fault: Option<([u64; 3], Fault)>,
}

/// Runs all groups on this thread and up to `threads - 1` others.
///
/// # Safety
/// `work.function` must be sound to call with these arguments for every group of the grid.
pub(crate) unsafe fn run(work: &Work, threads: usize) -> Result<Outcome, Error> {
    let boundary = |thread: usize| {
        (u128::from(work.grid.group_count()) * thread as u128 / threads as u128) as u64
    };
    let stretches: Vec<_> = (0..threads)
        .map(|thread| Stretch { next: boundary(thread).into(), end: boundary(thread + 1) })
        .collect();
    let gathered = Mutex::new(Ok(Vec::new()));
    lanefold_threads::run(threads, &|thread| {
        // SAFETY: the caller's promise.
        match (unsafe { work_through(work, &stretches, thread) }, &mut *gathered.lock()) {
            (Ok(own), Ok(all)) => all.extend(own),
            (Err(error), all) => *all = Err(error),
            (Ok(_), Err(_)) => {}
        }
    });
    let mut events = gathered.into_inner()?;
    events.sort_by_key(|event| [event.group[2], event.group[1], event.group[0]]);
    Ok(Outcome {
        fault: events.iter().find_map(|event| Some((event.group, event.fault?))),
        printed: events.into_iter().flat_map(|event| event.printed).collect(),
    })
}

/// Aligned so that threads do not share a cache line.
#[repr(align(128))]
struct Stretch {
    next: AtomicU64,
    end: u64,
}

/// What a group has to tell.
#[derive(Clone)]
struct Event {
    group: [u64; 3],
    printed: Vec<u8>,
    fault: Option<Fault>,
}

/// A thread's state. Generated code has the address of `group`, and so of all of it.
#[repr(C)]
struct Worker<'a> {
    group: Group,
    member: &'a Member<'a>,
    printed: Vec<u8>,
}

/// Whether this thread is running a kernel. A signal handler may ask.
pub fn is_in_kernel() -> bool {
    IS_IN_KERNEL.get()
}

thread_local! {
    static IS_IN_KERNEL: Cell<bool> = const { Cell::new(false) };
    static KEPT_FRAME: Cell<Option<GuardedBytes>> = const { Cell::new(None) };
}

/// # Safety
/// As for [`run`].
unsafe fn work_through(
    work: &Work,
    stretches: &[Stretch],
    thread: usize,
) -> Result<Vec<Event>, Error> {
    let needed = (work.frame_bytes.max(work.lds_bytes.into()) + 2 * FRAME_MARGIN) as usize;
    // A thread may launch from its last destructors, when it can keep nothing.
    let kept = KEPT_FRAME.try_with(Cell::take).ok().flatten().filter(|frame| frame.len() >= needed);
    let frame = kept.or_else(|| GuardedBytes::zeroed(needed));
    let mut frame = frame
        .ok_or_else(|| Error::input(format!("cannot allocate {needed} bytes for a work-group")))?;
    let Grid { dimensions, groups, offset, global, local } = work.grid;
    let group = Group {
        id: [0; 3],
        count: groups,
        offset,
        global_size: global,
        local_size: local,
        frame_bytes: work.frame_bytes,
        dimensions,
        fault: 0,
        lds_bytes: work.lds_bytes,
        fill: work.fill.into(),
        print,
        request,
    };
    let (mut worker, mut events) =
        (Worker { group, member: work.member, printed: Vec::new() }, Vec::new());
    let claim = (work.grid.group_count() / stretches.len() as u64 / CLAIMS_PER_STRETCH).max(1);

    let _mode = StandardArithmetic::enter();
    IS_IN_KERNEL.set(true);
    for stretch in stretches[thread..].iter().chain(&stretches[..thread]) {
        let claims = std::iter::repeat_with(|| stretch.next.fetch_add(claim, Relaxed));
        for first in claims.take_while(|&first| first < stretch.end) {
            let mut id =
                [first % groups[0], first / groups[0] % groups[1], first / groups[0] / groups[1]];
            for _ in first..stretch.end.min(first + claim) {
                worker.group.id = id;
                frame[FRAME_MARGIN as usize..][..work.lds_bytes as usize].fill(work.fill);
                // SAFETY: the frame is this thread's and has its margins; the rest is the caller's promise.
                unsafe {
                    let start = frame.as_mut_ptr().add(FRAME_MARGIN as usize);
                    (work.function)(work.arguments.as_ptr(), (&raw mut worker).cast(), start);
                }
                if worker.group.fault != 0 || !worker.printed.is_empty() {
                    let code = std::mem::take(&mut worker.group.fault);
                    let fault = Fault::ALL.into_iter().find(|&fault| fault as u32 == code);
                    events.push(Event {
                        group: id,
                        printed: std::mem::take(&mut worker.printed),
                        fault,
                    });
                }
                id = following(id, groups);
            }
        }
    }
    IS_IN_KERNEL.set(false);
    _ = KEPT_FRAME
        .try_with(|kept| kept.set(Some(frame).filter(|frame| frame.len() <= MAX_KEPT_FRAME_BYTES)));
    Ok(events)
}

fn following([x, y, z]: [u64; 3], count: [u64; 3]) -> [u64; 3] {
    match (x + 1 == count[0], y + 1 == count[1]) {
        (false, _) => [x + 1, y, z],
        (true, false) => [0, y + 1, z],
        (true, true) => [0, 0, z + 1],
    }
}

unsafe extern "C" fn request(
    group: *mut Group,
    what: Request,
    words: *const u64,
    count: u64,
) -> u64 {
    // SAFETY: generated code passes back its worker, and `count` words. The kernel answers for the
    // addresses among them.
    unsafe {
        let words =
            if count == 0 { &[] } else { std::slice::from_raw_parts(words, count as usize) };
        (*group.cast::<Worker>()).member.answer(what, words)
    }
}

unsafe extern "C" fn print(
    group: *mut Group,
    format: *const c_char,
    words: *const u64,
    count: u64,
) -> i32 {
    // SAFETY: generated code passes back its worker, and `count` words. The kernel answers for the
    // strings.
    unsafe {
        let words =
            if count == 0 { &[] } else { std::slice::from_raw_parts(words, count as usize) };
        let format = std::ffi::CStr::from_ptr(format).to_bytes();
        if printf::format(format, words, &mut (*group.cast::<Worker>()).printed) { 0 } else { -1 }
    }
}
