//! The commands and events of one launch by the host, and what waits for what.
//!
//! A command is *ready* when its wait list has ended, and *ends* when it has run and all that it
//! enqueued has ended. Its event is the command itself.

use std::ops::Range;
use std::time::{Duration, Instant};

use lanefold_threads::memory;
use rustc_hash::FxHashMap;

use super::{MAX_EVENTS, Queue};

/// A command or user event, and what a kernel holds as a `clk_event_t`. None is used twice.
pub(super) type Id = u64;
/// Is told how long a command took to run, and how long to end.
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
                format!("its queue is full at the limit of {} bytes", Queue::MAX_BYTES)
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
pub(super) struct Command<T> {
    pub parent: Option<Id>,
    pub queue: Queue,
    /// What it takes of the queue until it starts.
    pub bytes: usize,
    pub awaited: Vec<Id>,
    /// Whether the kernel gets a reference to its event.
    pub is_held: bool,
    /// A marker has none.
    pub work: Option<T>,
}

pub(super) struct Schedule<T> {
    nodes: FxHashMap<Id, Node<T>>,
    last: Id,
    ready: Vec<Id>,
    /// By the handle of the queue.
    room: FxHashMap<u64, Room>,
    /// The nodes that have references.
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

struct Node<T> {
    /// Until it starts. A user event never has one.
    command: Option<Command<T>>,
    is_user: bool,
    parent: Option<Id>,
    references: usize,
    /// The entries of its wait list that have not ended.
    waits: usize,
    /// Itself until it has run, and its children until they end.
    unfinished: usize,
    /// 0, or the error that it has or will end with.
    status: i32,
    dependents: Vec<Id>,
    ran: Option<Range<Instant>>,
    /// What profilers are told, once it has ended.
    times: [Duration; 2],
    profilers: Vec<Profiler>,
}

impl<T> Default for Schedule<T> {
    fn default() -> Self {
        let (nodes, last, ready, room, held, failure, abandoned_for) = Default::default();
        Schedule { nodes, last, ready, room, held, failure, abandoned_for }
    }
}

impl<T> Default for Node<T> {
    fn default() -> Self {
        let (command, is_user, parent, references, waits, status) = Default::default();
        let (dependents, ran, times, profilers) = Default::default();
        let unfinished = 1;
        Node {
            command,
            is_user,
            parent,
            references,
            waits,
            unfinished,
            status,
            dependents,
            ran,
            times,
            profilers,
        }
    }
}

impl<T> Schedule<T> {
    pub fn submit(&mut self, command: Command<T>) -> Result<Id, Refusal> {
        if !command.awaited.iter().all(|id| self.nodes.contains_key(id)) {
            return Err(Refusal::InvalidWaitList);
        }
        if command.is_held && self.held == MAX_EVENTS {
            return Err(Refusal::NoEvent);
        }
        if !self.has_memory_for_node() {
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

        self.last += 1;
        let (id, parent) = (self.last, command.parent);
        let mut node = Node { parent, references: command.is_held.into(), ..Node::default() };
        for &awaited in &command.awaited {
            let awaited = self.node(awaited);
            if awaited.unfinished == 0 {
                node.status = node.status.min(awaited.status);
            } else {
                awaited.dependents.push(id);
                node.waits += 1;
            }
        }
        parent.into_iter().for_each(|parent| self.node(parent).unfinished += 1);
        self.ready.extend((node.waits == 0).then_some(id));
        self.held += node.references;
        self.nodes.insert(id, Node { command: Some(command), ..node });
        Ok(id)
    }

    /// Lets the queues grow that have been too small. Any other refusal makes the launch fail.
    pub fn overcome(&mut self, refusal: Refusal) {
        let is_growth = |room: &Room| room.wanted <= room.size.max(Queue::MAX_BYTES);
        if refusal != Refusal::QueueFull || !self.room.values().all(is_growth) {
            self.abandoned_for = Some(refusal);
        }
        for room in self.room.values_mut().filter(|room| room.wanted > room.size) {
            room.size = room.wanted.next_power_of_two().min(Queue::MAX_BYTES).max(room.size);
        }
    }

    /// Whether the launch fails, and so runs no more commands.
    pub fn is_abandoned(&self) -> bool {
        self.abandoned_for.is_some()
    }

    /// Starts up to this many of the newest commands that are ready, and lists them oldest first.
    /// Markers and cancelled commands end on the way.
    pub fn take_ready(&mut self, most: usize) -> Vec<(Id, T)> {
        let mut started = Vec::new();
        while started.len() < most
            && !self.is_abandoned()
            && let Some(id) = self.ready.pop()
        {
            let node = self.node(id);
            let (command, status) = (node.command.take().expect("it is ready once"), node.status);
            self.room(command.queue).used -= command.bytes;
            self.failure = self.failure.or((status < 0).then_some(status));
            match command.work.filter(|_| status == 0) {
                Some(work) => started.push((id, work)),
                None => self.finish(id),
            }
        }
        started.sort_by_key(|(id, _)| *id);
        started
    }

    pub fn has_run(&mut self, id: Id, during: Range<Instant>) {
        self.node(id).ran = Some(during);
        self.finish(id);
    }

    /// What has gone wrong, once nothing is ready or running.
    pub fn complaint(&self) -> Option<String> {
        if let Some(refusal) = self.abandoned_for {
            return Some(format!("cannot be enqueued: {}", refusal.cause()));
        }
        if self.nodes.values().any(|node| node.command.is_some()) {
            return Some("waits for an event that can never complete".into());
        }
        self.failure.map(|status| format!("waited for an event that failed with status {status}"))
    }

    pub fn create_user_event(&mut self) -> Option<Id> {
        (self.held < MAX_EVENTS && self.has_memory_for_node()).then(|| {
            (self.last, self.held) = (self.last + 1, self.held + 1);
            self.nodes.insert(self.last, Node { is_user: true, references: 1, ..Node::default() });
            self.last
        })
    }

    /// Has an effect only once, and only with `CL_COMPLETE` or an error.
    pub fn set_status(&mut self, id: Id, status: i32) {
        let is_open = |node: &&mut Node<T>| node.is_user && node.unfinished > 0 && status <= 0;
        if let Some(node) = self.nodes.get_mut(&id).filter(is_open) {
            node.status = status;
            self.finish(id);
        }
    }

    pub fn is_held(&self, id: Id) -> bool {
        self.nodes.get(&id).is_some_and(|node| node.references > 0)
    }

    pub fn retain(&mut self, id: Id) {
        if self.is_held(id) {
            self.node(id).references += 1;
        }
    }

    pub fn release(&mut self, id: Id) {
        if self.is_held(id) {
            self.node(id).references -= 1;
            self.held -= usize::from(!self.is_held(id));
            self.forget_if_unused(id);
        }
    }

    pub fn profile(&mut self, id: Id, profiler: Profiler) {
        match self.nodes.get_mut(&id).filter(|node| !node.is_user) {
            Some(node) if node.unfinished == 0 => profiler(node.times),
            Some(node) => node.profilers.push(profiler),
            None => {}
        }
    }

    fn room(&mut self, queue: Queue) -> &mut Room {
        self.room.entry(queue.handle).or_insert(Room { used: 0, size: queue.bytes(), wanted: 0 })
    }

    /// All nodes may become ready at once.
    fn has_memory_for_node(&mut self) -> bool {
        let unready = self.nodes.len() + 1 - self.ready.len();
        self.nodes.try_reserve(1).is_ok()
            && self.ready.try_reserve(unready).is_ok()
            && !memory::is_short()
    }

    fn node(&mut self, id: Id) -> &mut Node<T> {
        self.nodes.get_mut(&id).expect("a node is kept until it has ended")
    }

    /// Ends a node unless it has children that have not, and then its ancestors likewise.
    fn finish(&mut self, id: Id) {
        let (mut next, mut status) = (Some(id), 0);
        while let Some(id) = next {
            let node = self.node(id);
            node.status = node.status.min(status);
            node.unfinished -= 1;
            if node.unfinished > 0 {
                return;
            }
            if let Some(ran) = &node.ran {
                node.times = [ran.end - ran.start, ran.start.elapsed()];
            }
            node.profilers.drain(..).for_each(|profiler| profiler(node.times));
            (next, status) = (node.parent, node.status);
            for dependent in std::mem::take(&mut node.dependents) {
                let node = self.node(dependent);
                node.status = node.status.min(status);
                node.waits -= 1;
                if node.waits == 0 {
                    self.ready.push(dependent);
                }
            }
            self.forget_if_unused(id);
        }
    }

    fn forget_if_unused(&mut self, id: Id) {
        if matches!(self.node(id), Node { references: 0, unfinished: 0, .. }) {
            self.nodes.remove(&id);
        }
    }
}
