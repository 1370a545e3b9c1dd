//! A kernel object: one kernel of a built program, and the arguments that have been set for it.

#![allow(unsafe_code, reason = "this is the border to generated code")]

use std::sync::{Arc, Weak};

use lanefold_abi::{Range, Signature};
use lanefold_compiler::cpu::{Binary, Description};
use lanefold_device::stream::Demand;
use lanefold_device::{Argument, LaunchConfig, LoadedModule};
use lanefold_threads::sync::Mutex;
use opencl_sys::*;

use super::device::LOCAL_MEMORY_BYTES;
use super::{Built, Device, Footprint, Memory, ProgramObject, SharedMemory};
use crate::boundary::{self, Address, Handle, Result, ensure, heap, object};

pub struct KernelObject {
    pub program: Arc<ProgramObject>,
    /// What it reaches through pointers that are not its arguments.
    pub indirect: Mutex<Footprint>,
    built: Arc<Built>,
    /// Among the program's kernels.
    position: usize,
    settings: Mutex<Vec<Option<Setting>>>,
    handle: Handle,
}

object!(KernelObject, CL_INVALID_KERNEL);

/// The argument for one parameter.
#[derive(Clone)]
pub enum Setting {
    Plain(Argument),
    /// To any memory of the process, or null.
    Pointer(Address),
    /// A kernel must not keep a memory object alive. A launch does.
    Memory(Weak<Memory>),
}

impl KernelObject {
    pub fn new(program: Arc<ProgramObject>, built: Arc<Built>, position: usize) -> KernelObject {
        let settings = vec![None; built.module.kernels()[position].params.len()].into();
        let (indirect, handle) = Default::default();
        KernelObject { program, indirect, built, position, settings, handle }
    }

    /// Another object with the same arguments.
    pub fn duplicate(&self) -> KernelObject {
        let settings = self.settings.lock().clone().into();
        KernelObject {
            settings,
            indirect: self.indirect.lock().clone().into(),
            ..KernelObject::new(self.program.clone(), self.built.clone(), self.position)
        }
    }

    pub fn signature(&self) -> &Signature {
        &self.built.module.kernels()[self.position]
    }

    pub fn description(&self) -> &Description {
        &self.built.descriptions[self.position]
    }

    pub fn set(&self, index: usize, setting: Setting) {
        self.settings.lock()[index] = Some(setting);
    }

    /// For its variables, and for the arguments that have been set.
    pub fn local_bytes(&self) -> u64 {
        let add = |sum: u64, setting: &Option<Setting>| match setting {
            Some(Setting::Plain(Argument::Local(bytes))) => sum.saturating_add(*bytes),
            _ => sum,
        };
        self.settings.lock().iter().fold(self.description().local_bytes, add)
    }

    /// Fails unless all have been set.
    pub fn check_arguments(&self) -> Result {
        self.arguments(&mut Vec::new()).map(drop)
    }

    /// The unified shared memory that a launch may use.
    pub fn footprint(&self) -> Footprint {
        let mut footprint = self.indirect.lock().clone();
        footprint.pointers.extend(self.settings.lock().iter().filter_map(
            |setting| match setting {
                Some(Setting::Pointer(address)) => Some(*address),
                _ => None,
            },
        ));
        footprint
    }

    fn arguments(&self, in_use: &mut Vec<Arc<Memory>>) -> Result<Vec<Argument>> {
        let shared = &self.program.context.shared_memory;
        let convert = |setting: &Option<Setting>| setting.as_ref()?.to_argument(shared, in_use);
        self.settings
            .lock()
            .iter()
            .map(convert)
            .collect::<Option<_>>()
            .ok_or(CL_INVALID_KERNEL_ARGS)
    }

    /// The module that runs it on a device, and its position there. Devices share one that has no variables.
    fn code_for(&self, device: &Arc<Device>) -> Result<(Arc<LoadedModule>, usize)> {
        let Built { module, variable_bytes, instances, .. } = &*self.built;
        if *variable_bytes == 0 {
            return Ok((module.clone(), self.position));
        }
        let binary = || self.program.state().binary.as_ref().map(Binary::source);
        let module = instances.of(device, module, binary)?;
        let position = module.find(&self.signature().name).map_err(|_| CL_OUT_OF_RESOURCES)?;
        Ok((module, position))
    }

    /// Compiles for a range and takes the present arguments. The closure runs the launch.
    pub fn launch(
        &self,
        device: &Arc<Device>,
        range: Range,
    ) -> Result<(Demand, impl Fn() -> Result + Send + Sync + use<>)> {
        let mut in_use = Vec::new();
        let arguments = self.arguments(&mut in_use)?;
        ensure(self.local_bytes() <= LOCAL_MEMORY_BYTES, CL_OUT_OF_RESOURCES)?;

        let (module, position) = self.code_for(device)?;
        let context = self.program.context.clone();
        let queue = context.default_queue(device).map(|default| default.queue);
        let threads = device.confinement().map(|it| it.threads());
        let config = LaunchConfig { range, queue, threads, ..LaunchConfig::default() };
        let launch = module.prepare(position, &config, &arguments).map_err(|error| {
            let (message, mut state) = (format!("{error}\n"), self.program.state());
            if !state.log.contains(&message) {
                state.log += &message;
            }
            drop(state);
            context.complain(message.trim_end());
            heap::ensure_enough().err().unwrap_or(CL_OUT_OF_RESOURCES)
        })?;
        let demand = launch.demand();
        let action = move || {
            let _kept_alive = &in_use;
            // SAFETY: the memory objects live, and OpenCL makes the host program answer
            // for what its kernels do.
            let outcome = unsafe { module.run(&launch) };
            let printed =
                outcome.as_ref().map_or_else(|error| &error.printed, |report| &report.printed);
            if !printed.is_empty() {
                boundary::print(printed);
            }
            outcome.map(drop).map_err(|error| {
                context.complain(&error.to_string());
                CL_OUT_OF_RESOURCES
            })
        };
        Ok((demand, action))
    }
}

impl Setting {
    /// Fails for a memory object that is gone.
    ///
    /// The compiler takes buffers whose extents are apart not to alias. An index may be negative, so whatever lies in
    /// a shared allocation extends to the end of that, and so overlaps all else that does.
    fn to_argument(
        &self,
        shared: &SharedMemory,
        in_use: &mut Vec<Arc<Memory>>,
    ) -> Option<Argument> {
        Some(match self {
            Setting::Plain(argument) => argument.clone(),
            Setting::Pointer(start) if start.is_null() => buffer(*start, Some(0)),
            Setting::Pointer(start) => buffer(*start, shared.bytes_from(*start)),
            Setting::Memory(memory) => {
                in_use.push(memory.upgrade()?);
                let memory = in_use.last()?;
                match memory.image {
                    Some(layout) => Argument::Image(layout.argument(memory)),
                    None if memory.pipe.is_some() => Argument::Pipe(memory.start.pointer().cast()),
                    None if memory.flags.has(CL_MEM_USE_HOST_PTR) => {
                        buffer(memory.start, shared.bytes_from(memory.start).or(Some(memory.size)))
                    }
                    None => buffer(memory.start, Some(memory.size)),
                }
            }
        })
    }
}

/// Programs often pass a read-only buffer for a pointer that merely lacks `const`.
fn buffer(start: Address, bytes: Option<usize>) -> Argument {
    let bytes = bytes.map(|bytes| bytes as u64);
    Argument::Buffer { address: start.pointer().cast(), bytes, writable: true }
}
