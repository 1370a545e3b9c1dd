//! Stream capture, which turns the work that streams are given into the nodes of a graph.
//!
//! Each stream of a capture has a *frontier*: the nodes that its next one will wait for. An event keeps the frontier
//! where it was recorded, and a stream that waits for that event joins the capture. A call that has no place in a graph
//! *spoils* the capture, which then ends without one.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread::{self, ThreadId};

use lanefold_threads::fork::Lazy;
use lanefold_threads::sync::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::timeline::Role;
use super::{Graph, Operation, Stream};
use crate::boundary::Address;
use crate::error::{Error, Result, ensure};

static CAPTURES: Lazy<Mutex<Vec<Capture>>> = Lazy::new(Mutex::default);
/// Whether there is any, so that other calls need no lock.
static IS_ACTIVE: AtomicBool = AtomicBool::new(false);

thread_local!(static THREAD_MODE: Cell<Mode> = const { Cell::new(Mode::Global) });

/// Whose calls of `cudaMalloc` and the like spoil a capture, as `cudaStreamCaptureMode` numbers it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Global,
    ThreadLocal,
    Relaxed,
}

struct Capture {
    id: u64,
    graph: Arc<Graph>,
    mode: Mode,
    thread: ThreadId,
    /// The id of the stream in which it began.
    origin: u64,
    /// By the ids of their streams.
    members: FxHashMap<u64, Member>,
    is_spoiled: bool,
}

struct Member {
    is_blocking: bool,
    frontier: Vec<Address>,
}

/// Where an event was recorded.
#[derive(Clone)]
pub struct Place {
    capture: u64,
    frontier: Vec<Address>,
}

/// What the host program may know of a stream's capture.
pub struct Report {
    pub id: u64,
    pub is_spoiled: bool,
    pub graph: Arc<Graph>,
    /// The address and the length of the frontier, which last until the stream's next call.
    pub frontier: (Address, usize),
}

impl Mode {
    pub fn of(number: u32) -> Result<Mode> {
        let modes = [Mode::Global, Mode::ThreadLocal, Mode::Relaxed];
        modes.get(number as usize).copied().ok_or(Error::InvalidValue)
    }
}

pub fn exchange_thread_mode(mode: Mode) -> Mode {
    THREAD_MODE.replace(mode)
}

/// The stream's first node will wait for `frontier`.
pub fn begin(stream: &Stream, mode: Mode, graph: Arc<Graph>, frontier: &[Address]) -> Result {
    static LAST_ID: AtomicU64 = AtomicU64::new(0);
    ensure(stream.timeline.role != Role::Legacy, Error::StreamCaptureUnsupported)?;
    graph.nodes().check_members(frontier)?;
    let mut captures = CAPTURES.lock();
    ensure(position_of(&captures, stream).is_none(), Error::IllegalState)?;
    let mut capture = Capture {
        id: LAST_ID.fetch_add(1, Relaxed) + 1,
        graph,
        mode,
        thread: thread::current().id(),
        origin: stream.id(),
        members: FxHashMap::default(),
        is_spoiled: false,
    };
    extend(capture.frontier(stream), frontier);
    captures.push(capture);
    IS_ACTIVE.store(true, Relaxed);
    Ok(())
}

pub fn end(stream: &Stream) -> Result<Arc<Graph>> {
    let mut captures = CAPTURES.lock();
    let position = position_of(&captures, stream).ok_or(Error::IllegalState)?;
    let capture = &mut captures[position];
    if capture.origin != stream.id() {
        return Err(capture.spoil(Error::StreamCaptureUnmatched));
    }
    let is_own = capture.mode == Mode::Relaxed || capture.thread == thread::current().id();
    ensure(is_own, Error::StreamCaptureWrongThread)?;
    let capture = captures.remove(position);
    IS_ACTIVE.store(!captures.is_empty(), Relaxed);
    ensure(!capture.is_spoiled, Error::StreamCaptureInvalidated)?;
    ensure(capture.is_joined(), Error::StreamCaptureUnjoined)?;
    Ok(capture.graph)
}

pub(super) fn abandon_all() {
    CAPTURES.lock().clear();
    IS_ACTIVE.store(false, Relaxed);
}

/// To be asked before a stream is given work. The legacy stream cannot be, while a blocking one is captured.
#[inline]
pub fn is_capturing(stream: &Stream) -> Result<bool> {
    if !IS_ACTIVE.load(Relaxed) {
        return Ok(false);
    }
    if stream.timeline.role == Role::Legacy {
        spoil_all(Capture::holds_up_legacy, Error::StreamCaptureImplicit)?;
    }
    Ok(position_of(&CAPTURES.lock(), stream).is_some())
}

pub fn report(stream: &Stream) -> Result<Option<Report>> {
    let mut captures = CAPTURES.lock();
    let is_held_up =
        stream.timeline.role == Role::Legacy && captures.iter().any(Capture::holds_up_legacy);
    ensure(!is_held_up, Error::StreamCaptureImplicit)?;
    Ok(position_of(&captures, stream).map(|position| {
        let capture = &mut captures[position];
        let nodes = capture.frontier(stream);
        let frontier = (Address::of(nodes.as_ptr()), nodes.len());
        Report {
            id: capture.id,
            is_spoiled: capture.is_spoiled,
            graph: capture.graph.clone(),
            frontier,
        }
    }))
}

pub(super) fn add(stream: &Stream, operation: Operation) -> Result {
    with_capture(stream, |capture| {
        let dependencies = std::mem::take(capture.frontier(stream));
        let node =
            capture.graph.add(operation, dependencies).map_err(|error| capture.spoil(error))?;
        capture.frontier(stream).push(node);
        Ok(())
    })
}

pub(super) fn place_of(stream: &Stream) -> Result<Place> {
    with_capture(stream, |it| Ok(Place { capture: it.id, frontier: it.frontier(stream).clone() }))
}

/// Has a stream wait for a place, which makes it part of that capture.
pub(super) fn join(stream: &Stream, place: &Place) -> Result {
    let mut captures = CAPTURES.lock();
    let position =
        captures.iter().position(|it| it.id == place.capture).ok_or(Error::CapturedEvent)?;
    if stream.timeline.role == Role::Legacy {
        return Err(captures[position].spoil(Error::StreamCaptureImplicit));
    }
    if let Some(other) = position_of(&captures, stream).filter(|&other| other != position) {
        captures[other].is_spoiled = true;
        return Err(captures[position].spoil(Error::StreamCaptureMerge));
    }
    extend(captures[position].frontier(stream), &place.frontier);
    Ok(())
}

/// Adds nodes to a stream's frontier, or makes them all of it.
pub fn update_frontier(stream: &Stream, nodes: &[Address], replaces: bool) -> Result {
    with_capture(stream, |capture| {
        capture.graph.nodes().check_members(nodes)?;
        let frontier = capture.frontier(stream);
        frontier.retain(|_| !replaces);
        extend(frontier, nodes);
        Ok(())
    })
}

/// Spoils a stream's capture, and gives the error back.
pub(super) fn spoil(stream: &Stream, error: Error) -> Error {
    _ = with_capture(stream, |capture| Ok(capture.spoil(error)));
    error
}

/// For a call that waits for a stream, or that has no node.
pub fn forbid_in(stream: &Stream) -> Result {
    if is_capturing(stream)? { Err(spoil(stream, Error::StreamCaptureUnsupported)) } else { Ok(()) }
}

/// For one that waits for all streams.
pub(super) fn forbid_all() -> Result {
    spoil_all(|_| true, Error::StreamCaptureUnsupported)
}

/// For one that belongs to no stream, and so would be missing from the graph.
pub fn forbid_unsafe_call() -> Result {
    let forbids = |capture: &Capture| match (THREAD_MODE.get(), capture.mode) {
        (Mode::Relaxed, _) | (_, Mode::Relaxed) => false,
        (Mode::Global, Mode::Global) => true,
        _ => capture.thread == thread::current().id(),
    };
    spoil_all(forbids, Error::StreamCaptureUnsupported)
}

impl Capture {
    /// A stream that is new to the capture gets an empty one.
    fn frontier(&mut self, stream: &Stream) -> &mut Vec<Address> {
        let new = Member { is_blocking: stream.is_blocking(), frontier: Vec::new() };
        &mut self.members.entry(stream.id()).or_insert(new).frontier
    }

    fn spoil(&mut self, error: Error) -> Error {
        self.is_spoiled = true;
        error
    }

    fn holds_up_legacy(&self) -> bool {
        self.members.values().any(|member| member.is_blocking)
    }

    /// Whether the stream in which it began waits for the work of all others.
    fn is_joined(&self) -> bool {
        let nodes = self.graph.nodes();
        let (mut pending, mut awaited) =
            (self.members[&self.origin].frontier.clone(), FxHashSet::default());
        while let Some(handle) = pending.pop() {
            if awaited.insert(handle) {
                pending
                    .extend(nodes.0.get(&handle).into_iter().flat_map(|node| &node.dependencies));
            }
        }
        self.members.values().flat_map(|member| &member.frontier).all(|node| awaited.contains(node))
    }
}

fn position_of(captures: &[Capture], stream: &Stream) -> Option<usize> {
    captures.iter().position(|capture| capture.members.contains_key(&stream.id()))
}

fn with_capture<T>(stream: &Stream, work: impl FnOnce(&mut Capture) -> Result<T>) -> Result<T> {
    let mut captures = CAPTURES.lock();
    let position = position_of(&captures, stream).ok_or(Error::IllegalState)?;
    ensure(!captures[position].is_spoiled, Error::StreamCaptureInvalidated)?;
    work(&mut captures[position])
}

/// Fails if there is any that is concerned.
fn spoil_all(is_concerned: impl Fn(&Capture) -> bool, error: Error) -> Result {
    if !IS_ACTIVE.load(Relaxed) {
        return Ok(());
    }
    let mut outcome = Ok(());
    for capture in CAPTURES.lock().iter_mut().filter(|capture| is_concerned(capture)) {
        outcome = Err(capture.spoil(error));
    }
    outcome
}

fn extend(frontier: &mut Vec<Address>, nodes: &[Address]) {
    for node in nodes {
        if !frontier.contains(node) {
            frontier.push(*node);
        }
    }
}
