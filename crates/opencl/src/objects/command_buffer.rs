//! A command buffer: commands that are recorded once and run many times.
//!
//! They run as one command of a queue, in the order of their recording. That honours every sync point, since a
//! command can name only earlier ones.

use std::sync::Arc;

use lanefold_device::stream::Demand;
use lanefold_threads::sync::Mutex;
use opencl_sys::*;

use super::queue::Action;
use super::{Command, Footprint, Queue};
use crate::boundary::{Handle, Result, ensure, object};

pub struct CommandBuffer {
    pub queue: Arc<Queue>,
    /// As the host program listed them.
    pub properties: Vec<cl_command_buffer_properties_khr>,
    state: Mutex<State>,
    handle: Handle,
}

object!(CommandBuffer, CL_INVALID_COMMAND_BUFFER_KHR);

enum State {
    Recording(Recording),
    Executable(Arc<Recording>),
}

#[derive(Default)]
struct Recording {
    actions: Vec<Action>,
    /// Those of all the commands together.
    demand: Demand,
    footprint: Footprint,
}

impl CommandBuffer {
    pub fn new(queue: Arc<Queue>, properties: Vec<cl_command_buffer_properties_khr>) -> Self {
        let state = State::Recording(Recording::default()).into();
        CommandBuffer { queue, properties, state, handle: Handle::default() }
    }

    pub fn is_recording(&self) -> bool {
        matches!(*self.state.lock(), State::Recording(_))
    }

    /// Returns the command's sync point, which is its position counted from 1.
    pub fn record(
        &self,
        command: Command,
        awaited: &[cl_sync_point_khr],
    ) -> Result<cl_sync_point_khr> {
        let State::Recording(Recording { actions, demand, footprint }) = &mut *self.state.lock()
        else {
            return Err(CL_INVALID_OPERATION);
        };
        let own =
            cl_sync_point_khr::try_from(actions.len() + 1).map_err(|_| CL_OUT_OF_RESOURCES)?;
        let are_earlier = awaited.iter().all(|point| (1..own).contains(point));
        ensure(are_earlier, CL_INVALID_SYNC_POINT_WAIT_LIST_KHR)?;
        actions.try_reserve(1).map_err(|_| CL_OUT_OF_HOST_MEMORY)?;
        actions.push(command.action);
        demand.time = demand.time.saturating_add(command.demand.time);
        demand.threads = demand.threads.max(command.demand.threads);
        footprint.add(&command.footprint);
        Ok(own)
    }

    pub fn finalize(&self) -> Result {
        let mut state = self.state.lock();
        let State::Recording(recording) = &mut *state else { return Err(CL_INVALID_OPERATION) };
        recording.footprint.pointers.sort_unstable();
        recording.footprint.pointers.dedup();
        *state = State::Executable(Arc::new(std::mem::take(recording)));
        Ok(())
    }

    /// A command that runs all, up to the first that fails.
    pub fn replay(&self, queue: Arc<Queue>) -> Result<Command> {
        let State::Executable(recording) = &*self.state.lock() else {
            return Err(CL_INVALID_OPERATION);
        };
        let kept = recording.clone();
        let run_all = move || kept.actions.iter().try_for_each(|action| action());
        let command = Command::fallible(queue, CL_COMMAND_COMMAND_BUFFER_KHR, run_all);
        Ok(command.demanding(recording.demand).using(recording.footprint.clone()))
    }
}
