//! The dependency graph behind all commands, whether the host submits them or a kernel does.
//!
//! A task is *ready* when its predecessors have ended. It *ends* when it has finished and its children have
//! ended, and is then forgotten. Each step costs a constant time for each edge, however many tasks wait.

use rustc_hash::{FxHashMap, FxHashSet};

/// Ids rise in the order of insertion, and none is 0 or is used twice.
pub(crate) type TaskId = u64;

pub(crate) struct TaskGraph<T> {
    nodes: FxHashMap<TaskId, Node<T>>,
    last: TaskId,
    ready: Vec<TaskId>,
}

struct Node<T> {
    /// Until it starts. A gate never has any.
    work: Option<T>,
    parent: Option<TaskId>,
    /// The predecessors that have not ended.
    waits: usize,
    /// Itself until it has finished, and its children until they end.
    unfinished: usize,
    /// 0, or a negative error, which spreads to its successors and its parent.
    status: i32,
    successors: Vec<TaskId>,
}

impl<T> Default for TaskGraph<T> {
    fn default() -> Self {
        TaskGraph { nodes: FxHashMap::default(), last: 0, ready: Vec::new() }
    }
}

impl<T> TaskGraph<T> {
    /// Makes room for some tasks that follow these, so that no large allocation can fail later.
    pub fn try_reserve(&mut self, tasks: usize, predecessors: &[TaskId]) -> bool {
        // All may become ready at once.
        let unready = self.nodes.len() + tasks - self.ready.len();
        self.nodes.try_reserve(tasks).is_ok()
            && self.ready.try_reserve(unready).is_ok()
            && predecessors.iter().all(|id| {
                self.nodes.get_mut(id).is_none_or(|it| it.successors.try_reserve(1).is_ok())
            })
    }

    /// Adds a task that never gets ready: others wait for it until the caller finishes it.
    pub fn add_gate(&mut self) -> TaskId {
        self.insert(None, None, 0, 0)
    }

    /// Predecessors that have ended are ignored, so `status` stands for them.
    pub fn add(
        &mut self,
        work: T,
        parent: Option<TaskId>,
        predecessors: &[TaskId],
        status: i32,
    ) -> TaskId {
        let (id, mut waits) = (self.next_id(), 0);
        for predecessor in predecessors {
            if let Some(node) = self.nodes.get_mut(predecessor) {
                node.successors.push(id);
                waits += 1;
            }
        }
        parent.into_iter().for_each(|parent| self.node(parent).unfinished += 1);
        self.ready.extend((waits == 0).then_some(id));
        self.insert(Some(work), parent, waits, status)
    }

    pub fn next_id(&self) -> TaskId {
        self.last + 1
    }

    /// Whether the task has yet to end.
    pub fn contains(&self, id: TaskId) -> bool {
        self.nodes.contains_key(&id)
    }

    /// Whether one of the `later` tasks cannot end before `task` has. This walks the graph.
    pub fn holds_up(&self, task: TaskId, later: &[TaskId]) -> bool {
        let (mut pending, mut seen) = (vec![task], FxHashSet::default());
        while let Some(id) = pending.pop() {
            let Some(node) = self.nodes.get(&id) else { continue };
            if later.contains(&id) {
                return true;
            }
            pending
                .extend(node.successors.iter().chain(&node.parent).filter(|&&it| seen.insert(it)));
        }
        false
    }

    pub fn has_unstarted(&self) -> bool {
        self.nodes.values().any(|node| node.work.is_some())
    }

    /// The task that became ready last.
    pub fn pop_ready(&mut self) -> Option<(TaskId, &T)> {
        let id = self.ready.pop()?;
        Some((id, self.nodes[&id].work.as_ref()?))
    }

    /// The work of a task that has been popped, and the status that it inherits.
    pub fn start(&mut self, id: TaskId) -> (T, i32) {
        let node = self.node(id);
        (node.work.take().expect("a task starts once"), node.status)
    }

    /// Ends a task unless it has children that have not, and then its ancestors likewise. `on_end` gets
    /// the status of each.
    pub fn finish(&mut self, id: TaskId, mut status: i32, mut on_end: impl FnMut(TaskId, i32)) {
        let mut next = Some(id);
        while let Some(id) = next
            && let Some(node) = self.nodes.get_mut(&id)
        {
            (node.status, node.unfinished) = (node.status.min(status), node.unfinished - 1);
            if node.unfinished > 0 {
                return;
            }
            (next, status) = (node.parent, node.status);
            for successor in std::mem::take(&mut node.successors) {
                let node = self.node(successor);
                (node.status, node.waits) = (node.status.min(status), node.waits - 1);
                if node.waits == 0 {
                    self.ready.push(successor);
                }
            }
            self.nodes.remove(&id);
            on_end(id, status);
        }
    }

    /// Empties the graph without running any destructor.
    pub fn leak_all(&mut self) {
        std::mem::forget(std::mem::take(&mut self.nodes));
        self.ready.clear();
    }

    fn insert(
        &mut self,
        work: Option<T>,
        parent: Option<TaskId>,
        waits: usize,
        status: i32,
    ) -> TaskId {
        self.last += 1;
        let node = Node { work, parent, waits, unfinished: 1, status, successors: Vec::new() };
        self.nodes.insert(self.last, node);
        self.last
    }

    fn node(&mut self, id: TaskId) -> &mut Node<T> {
        self.nodes.get_mut(&id).expect("a task is kept until it has ended")
    }
}
