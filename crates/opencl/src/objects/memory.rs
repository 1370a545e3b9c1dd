//! A memory object. The device's memory is the host's, so each has one place for its whole life.

use std::sync::Arc;

use lanefold_abi::PipeLayout;
use lanefold_device::{Allocation, stream};
use lanefold_threads::sync::Mutex;
use opencl_sys::*;

use super::Context;
use super::image::ImageLayout;
use crate::boundary::{Address, Callback, Handle, OnObject, Result, ensure, object};

pub struct Memory {
    pub context: Arc<Context>,
    pub flags: Flags,
    pub start: Address,
    pub size: usize,
    pub origin: Origin,
    /// A buffer has neither of these.
    pub image: Option<ImageLayout>,
    pub pipe: Option<PipeLayout>,
    pub properties: Vec<cl_mem_properties>,
    /// The addresses that have been mapped and not yet unmapped.
    pub mappings: Mutex<Vec<Address>>,
    pub destructors: Mutex<Vec<Callback<OnObject>>>,
    handle: Handle,
}

object!(Memory, CL_INVALID_MEM_OBJECT);

/// Whose bytes a memory object has.
pub enum Origin {
    Own(Allocation),
    Host(Address),
    /// Those of another object, from this offset on.
    Part(Arc<Memory>, usize),
}

impl Memory {
    pub fn new(context: Arc<Context>, flags: Flags, size: usize, origin: Origin) -> Memory {
        let start = match &origin {
            Origin::Own(allocation) => Address::of(allocation.start()),
            Origin::Host(address) => *address,
            Origin::Part(parent, offset) => parent.start.plus(*offset),
        };
        let (image, pipe, properties, mappings, destructors, handle) = Default::default();
        Memory {
            context,
            flags,
            start,
            size,
            origin,
            image,
            pipe,
            properties,
            mappings,
            destructors,
            handle,
        }
    }

    pub fn kind(&self) -> cl_mem_object_type {
        match (self.image, self.pipe) {
            (Some(layout), _) => layout.kind(),
            (_, Some(_)) => CL_MEM_OBJECT_PIPE,
            _ => CL_MEM_OBJECT_BUFFER,
        }
    }

    /// For the functions that take a buffer and no other kind of memory object.
    #[track_caller]
    pub fn ensure_buffer_in(&self, context: &Context) -> Result {
        ensure(self.kind() == CL_MEM_OBJECT_BUFFER, CL_INVALID_MEM_OBJECT)?;
        self.context.ensure_is(context)
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        let (destructors, handle) =
            (std::mem::take(self.destructors.get_mut()), self.handle.address());
        if !destructors.is_empty() {
            // A command may hold the last reference, and a destructor may wait for that command's queue.
            stream::outside_commands(move || {
                destructors.iter().rev().for_each(|it| it.call(handle))
            });
        }
    }
}

const DEVICE_ACCESS: cl_mem_flags = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
const HOST_ACCESS: cl_mem_flags =
    CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
const HOST_POINTER: cl_mem_flags =
    CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

/// A `cl_mem_flags` that does not contradict itself.
#[derive(Clone, Copy)]
pub struct Flags(cl_mem_flags);

impl Flags {
    pub fn new(bits: cl_mem_flags) -> Result<Flags> {
        let exclusive = [
            DEVICE_ACCESS,
            HOST_ACCESS,
            CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR,
            CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR,
        ];
        ensure(bits & !(DEVICE_ACCESS | HOST_ACCESS | HOST_POINTER) == 0, CL_INVALID_VALUE)?;
        ensure(exclusive.iter().all(|set| (bits & set).count_ones() <= 1), CL_INVALID_VALUE)?;
        Ok(Flags(bits))
    }

    /// Those of a part of a buffer, which may ask for less access than these allow but not for more.
    pub fn for_part(self, bits: cl_mem_flags) -> Result<Flags> {
        Flags::new(bits)?;
        ensure(bits & HOST_POINTER == 0, CL_INVALID_VALUE)?;
        let inherited =
            [DEVICE_ACCESS, HOST_ACCESS, HOST_POINTER].into_iter().filter(|set| bits & set == 0);
        let part = Flags(inherited.fold(bits, |bits, set| bits | (self.0 & set)));
        let rights = [
            Flags::kernel_may_read,
            Flags::kernel_may_write,
            Flags::host_may_read,
            Flags::host_may_write,
        ];
        ensure(rights.iter().all(|has| has(self) || !has(part)), CL_INVALID_VALUE)?;
        Ok(part)
    }

    /// A pointer must be given exactly if the flags ask for one.
    pub fn check_host_pointer(self, pointer: Address) -> Result {
        let is_wanted = self.has(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
        ensure(is_wanted != pointer.is_null(), CL_INVALID_HOST_PTR)
    }

    pub fn bits(self) -> cl_mem_flags {
        self.0
    }

    /// Whether it has any of these.
    pub fn has(self, bits: cl_mem_flags) -> bool {
        self.0 & bits != 0
    }

    pub fn kernel_may_read(self) -> bool {
        !self.has(CL_MEM_WRITE_ONLY)
    }

    pub fn kernel_may_write(self) -> bool {
        !self.has(CL_MEM_READ_ONLY)
    }

    pub fn host_may_read(self) -> bool {
        !self.has(CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)
    }

    pub fn host_may_write(self) -> bool {
        !self.has(CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)
    }
}
