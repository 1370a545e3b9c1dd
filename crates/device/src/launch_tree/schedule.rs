//! The commands and events that the kernels of one launch tree make, and the room in their queues.

use std::ops::Range;
use std::time::{Duration, Instant};

use lanefold_threads::memory;
use rustc_hash::FxHashMap;

use super::{ChildLaunch, MAX_EVENTS};
use crate::arguments::DeviceQueue;
use crate::graph::{TaskGraph, TaskId};

/// Gets how long a command took to run, and how long to end.
pub(super) type Profiler = Box<dyn FnOnce([Duration; 2]) + Send>;

/// Why a command was not enqueued, by OpenCL C's numbers.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Refusal {
    Other = -101,
    InvalidQueue = -102,
    InvalidRange = -160,
    InvalidWaitList = -57,
    QueueFull = -161,
    InvalidArgumentSize = -51,
    NoEvent = -100,
    OutOfMemory = -5,
}

impl Refusal {
    fn cause(self) -> String {
        match self {
            Refusal::Other => "its flags are not valid".into(),
            Refusal::InvalidQueue => "there is no such queue on the device".into(),
            Refusal::InvalidRange => "its range or its group is too large".into(),
            Refusal::InvalidWaitList => "its wait list is not valid".into(),
            Refusal::QueueFull => {
                format!("its queue is full at the limit of {} bytes", DeviceQueue::MAX_BYTES)
            }
            Refusal::InvalidArgumentSize => "the size of a local argument is not valid".into(),
            Refusal::NoEvent => {
                format!("there is no room for another event, of at most {MAX_EVENTS}")
            }
            Refusal::OutOfMemory => "there is no more memory".into(),
        }
    }
}

/// A command on its way in.
pub(super) struct DeviceCommand {
    pub parent: Option<TaskId>,
    pub queue: DeviceQueue,
    /// What it takes of the queue until it starts.
    pub bytes: usize,
    pub awaited: Vec<TaskId>,
    /// Whether the kernel gets a reference to its event.
    pub is_held: bool,
    /// A marker has none.
    pub work: Option<ChildLaunch>,
}

/// A command until it starts.
struct Waiting {
    work: Option<ChildLaunch>,
    /// The queue in which it takes room, and how much.
    room: Option<(DeviceQueue, usize)>,
}

#[derive(Default)]
pub(super) struct Schedule {
    graph: TaskGraph<Waiting>,
    /// Until they have both ended and been released. A kernel holds the id as a `clk_event_t`.
    events: FxHashMap<TaskId, DeviceEvent>,
    /// By the handle of the queue.
    room: FxHashMap<u64, Room>,
    /// The events that have references.
    held: usize,
    /// The status of the first command that was cancelled.
    failure: Option<i32>,
    /// What has kept a command from ever being taken.
    abandoned_for: Option<Refusal>,
}

/// The bytes of a queue.
struct Room {
    used: usize,
    size: usize,
    /// The size that the last command to be refused would have needed.
    wanted: usize,
}

#[derive(Default)]
struct DeviceEvent {
    is_user: bool,
    references: usize,
    /// Once it has ended, 0 or its error.
    status: Option<i32>,
    ran: Option<Range<Instant>>,
    /// What profilers get, once it has ended.
    times: [Duration; 2],
    profilers: Vec<Profiler>,
}

impl Schedule {
    pub fn submit(&mut self, mut command: DeviceCommand) -> Result<TaskId, Refusal> {
        let awaited = std::mem::take(&mut command.awaited);
        if !awaited.iter().all(|&id| self.events.contains_key(&id)) {
            return Err(Refusal::InvalidWaitList);
        }
        if command.is_held && self.held == MAX_EVENTS {
            return Err(Refusal::NoEvent);
        }
        if !self.try_reserve(&awaited) {
            self.abandoned_for.get_or_insert(Refusal::OutOfMemory);
        }
        if let Some(refusal) = self.abandoned_for {
            return Err(refusal);
        }
        let room = self.room(command.queue);
        if command.bytes > room.size - room.used {
            room.wanted = room.used + command.bytes;
            return Err(Refusal::QueueFull);
        }
        room.used += command.bytes;

        let status = awaited.iter().filter_map(|id| self.events[id].status).min().unwrap_or(0);
        let DeviceCommand { parent, queue, bytes, is_held, work, .. } = command;
        let id =
            self.graph.add(Waiting { work, room: Some((queue, bytes)) }, parent, &awaited, status);
        if is_held {
            self.hold(id, false);
        }
        Ok(id)
    }

    /// Adds a kernel that is in no queue and has no event.
    pub fn add(&mut self, work: ChildLaunch, parent: Option<TaskId>, awaited: &[TaskId]) -> TaskId {
        self.graph.add(Waiting { work: Some(work), room: None }, parent, awaited, 0)
    }

    /// Lets the queues grow that have been too small. Any other refusal makes the launch fail.
    pub fn overcome(&mut self, refusal: Refusal) {
        let is_growth = |room: &Room| room.wanted <= room.size.max(DeviceQueue::MAX_BYTES);
        if refusal != Refusal::QueueFull || !self.room.values().all(is_growth) {
            self.abandoned_for = Some(refusal);
        }
        for room in self.room.values_mut().filter(|room| room.wanted > room.size) {
            room.size = room.wanted.next_power_of_two().min(DeviceQueue::MAX_BYTES).max(room.size);
        }
    }

    /// Whether the launch fails, and so runs no more commands.
    pub fn is_abandoned(&self) -> bool {
        self.abandoned_for.is_some()
    }

    /// Starts up to this many of the newest commands that are ready, and lists them oldest first.
    /// Markers and cancelled commands end on the way.
    pub fn take_ready(&mut self, most: usize) -> Vec<(TaskId, ChildLaunch)> {
        let mut started = Vec::new();
        while started.len() < most
            && !self.is_abandoned()
            && let Some((id, _)) = self.graph.pop_ready()
        {
            let (command, status) = self.graph.start(id);
            command.room.into_iter().for_each(|(queue, bytes)| self.room(queue).used -= bytes);
            self.failure = self.failure.or((status < 0).then_some(status));
            match command.work.filter(|_| status == 0) {
                Some(work) => started.push((id, work)),
                None => self.finish(id, 0),
            }
        }
        started.sort_by_key(|(id, _)| *id);
        started
    }

    pub fn has_run(&mut self, id: TaskId, during: Range<Instant>) {
        if let Some(event) = self.events.get_mut(&id) {
            event.ran = Some(during);
        }
        self.finish(id, 0);
    }

    /// What has gone wrong, once nothing is ready or running.
    pub fn complaint(&self) -> Option<String> {
        if let Some(refusal) = self.abandoned_for {
            return Some(format!("cannot be enqueued: {}", refusal.cause()));
        }
        if self.graph.has_unstarted() {
            return Some("waits for an event that can never complete".into());
        }
        self.failure.map(|status| format!("waited for an event that failed with status {status}"))
    }

    pub fn create_user_event(&mut self) -> Option<TaskId> {
        let id =
            (self.held < MAX_EVENTS && self.try_reserve(&[])).then(|| self.graph.add_gate())?;
        self.hold(id, true);
        Some(id)
    }

    /// Has an effect only once, and only with 0 or an error.
    pub fn set_status(&mut self, id: TaskId, status: i32) {
        if status <= 0 && self.events.get(&id).is_some_and(|event| event.is_user) {
            self.finish(id, status);
        }
    }

    pub fn is_held(&self, id: TaskId) -> bool {
        self.events.get(&id).is_some_and(|event| event.references > 0)
    }

    pub fn retain(&mut self, id: TaskId) {
        if let Some(event) = self.events.get_mut(&id).filter(|event| event.references > 0) {
            event.references += 1;
        }
    }

    pub fn release(&mut self, id: TaskId) {
        if let Some(event) = self.events.get_mut(&id).filter(|event| event.references > 0) {
            event.references -= 1;
            self.held -= usize::from(event.references == 0);
            if event.references == 0 && event.status.is_some() {
                self.events.remove(&id);
            }
        }
    }

    pub fn profile(&mut self, id: TaskId, profiler: Profiler) {
        match self.events.get_mut(&id).filter(|event| !event.is_user) {
            Some(event) if event.status.is_some() => profiler(event.times),
            Some(event) => event.profilers.push(profiler),
            None => {}
        }
    }

    fn room(&mut self, queue: DeviceQueue) -> &mut Room {
        self.room.entry(queue.handle).or_insert(Room { used: 0, size: queue.bytes(), wanted: 0 })
    }

    fn try_reserve(&mut self, awaited: &[TaskId]) -> bool {
        self.graph.try_reserve(1, awaited)
            && self.events.try_reserve(1).is_ok()
            && !memory::is_short()
    }

    fn hold(&mut self, id: TaskId, is_user: bool) {
        self.held += 1;
        self.events.insert(id, DeviceEvent { is_user, references: 1, ..DeviceEvent::default() });
    }

    fn finish(&mut self, id: TaskId, status: i32) {
        self.graph.finish(id, status, |id, status| {
            let Some(event) = self.events.get_mut(&id) else { return };
            event.status = Some(status);
            if let Some(ran) = &event.ran {
                event.times = [ran.end - ran.start, ran.start.elapsed()];
            }
            event.profilers.drain(..).for_each(|profiler| profiler(event.times));
            if event.references == 0 {
                self.events.remove(&id);
            }
        });
    }
}
