//! Creating kernels, and setting their arguments.

use std::ffi::c_char;
use std::sync::Arc;

use lanefold_abi::ParamKind;
use lanefold_device::Argument;
use opencl_sys::*;

use super::{device_queue, image, pipe, sampler};
use crate::boundary::{Address, In, Object, Out, Result, ensure};
use crate::objects::{KernelObject, Memory, ProgramObject, Setting, UsmKind};

pub fn create_kernel(program: Arc<ProgramObject>, name: In<c_char>) -> Result<Arc<KernelObject>> {
    let (built, name) = (program.built()?, name.text().ok_or(CL_INVALID_VALUE)?);
    let position = built.module.find(&name).map_err(|_| CL_INVALID_KERNEL_NAME)?;
    Ok(Arc::new(KernelObject::new(program, built, position)))
}

pub fn create_kernels_in_program(
    program: Arc<ProgramObject>,
    room: cl_uint,
    kernels: Out<cl_kernel>,
    count: Out<cl_uint>,
) -> Result {
    let built = program.built()?;
    let all = built.module.kernels().len();
    ensure(kernels.is_null() || room as usize >= all, CL_INVALID_VALUE)?;
    let create = |position| Arc::new(KernelObject::new(program.clone(), built.clone(), position));
    let made: Vec<_> = (0..if kernels.is_null() { 0 } else { all }).map(create).collect();
    kernels.set_all(super::publish_all(made)?);
    count.set(all as cl_uint);
    Ok(())
}

pub fn clone_kernel(kernel: Arc<KernelObject>) -> Result<Arc<KernelObject>> {
    Ok(Arc::new(kernel.duplicate()))
}

pub fn set_kernel_arg(
    kernel: Arc<KernelObject>,
    index: cl_uint,
    size: usize,
    value: Address,
) -> Result {
    let handle = || {
        ensure(size == size_of::<Address>(), CL_INVALID_ARG_SIZE)?;
        Ok::<_, cl_int>(value.to::<Address>().read().filter(|handle| !handle.is_null()))
    };
    let setting = match kind_of(&kernel, index)? {
        ParamKind::Value(wanted) => {
            ensure(!value.is_null(), CL_INVALID_ARG_VALUE)?;
            ensure(size == wanted, CL_INVALID_ARG_SIZE)?;
            Setting::Plain(Argument::Value(value.bytes(size).unwrap_or_default()))
        }
        ParamKind::Local => {
            ensure(value.is_null(), CL_INVALID_ARG_VALUE)?;
            ensure(size > 0, CL_INVALID_ARG_SIZE)?;
            Setting::Plain(Argument::Local(size as u64))
        }
        ParamKind::Buffer { .. } => match handle()? {
            None => Setting::Pointer(Address::default()),
            Some(handle) => {
                let buffer = Memory::find(handle)?;
                buffer
                    .ensure_buffer_in(&kernel.program.context)
                    .map_err(|_| CL_INVALID_MEM_OBJECT)?;
                Setting::Memory(Arc::downgrade(&buffer))
            }
        },
        ParamKind::Image { shape, access } => {
            image::setting(&kernel.program.context, handle()?, shape, access)?
        }
        ParamKind::Sampler => sampler::setting(&kernel.program.context, handle()?)?,
        ParamKind::Queue => device_queue::setting(&kernel.program.context, handle()?)?,
        ParamKind::Pipe => pipe::setting(&kernel.program.context, handle()?)?,
        ParamKind::Opaque => return Err(CL_INVALID_ARG_VALUE),
    };
    kernel.set(index as usize, setting);
    Ok(())
}

/// This is `clSetKernelArgMemPointerINTEL` too.
pub fn set_kernel_arg_svm_pointer(
    kernel: Arc<KernelObject>,
    index: cl_uint,
    value: Address,
) -> Result {
    ensure(matches!(kind_of(&kernel, index)?, ParamKind::Buffer { .. }), CL_INVALID_ARG_VALUE)?;
    kernel.set(index as usize, Setting::Pointer(value));
    Ok(())
}

/// A kernel sees all memory. What it is said to use matters only to `clMemBlockingFreeINTEL`.
pub fn set_kernel_exec_info(
    kernel: Arc<KernelObject>,
    name: cl_kernel_exec_info,
    size: usize,
    value: Address,
) -> Result {
    let flag = || {
        ensure(size == size_of::<cl_bool>(), CL_INVALID_VALUE)?;
        value.to::<cl_bool>().read().map(|flag| flag != CL_FALSE).ok_or(CL_INVALID_VALUE)
    };
    let pointers = || {
        let fits = size.is_multiple_of(size_of::<Address>()) && (size == 0 || !value.is_null());
        ensure(fits, CL_INVALID_VALUE)?;
        Ok(value.to::<Address>().list(size / size_of::<Address>()).unwrap_or_default())
    };
    let allow =
        |kind: UsmKind| flag().map(|it| kernel.indirect.lock().is_indirect[kind as usize] = it);
    match name {
        CL_KERNEL_EXEC_INFO_SVM_PTRS => pointers().map(drop),
        CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM => flag().map(drop),
        CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL => {
            pointers().map(|it| kernel.indirect.lock().pointers = it)
        }
        CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL => allow(UsmKind::Host),
        CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL => allow(UsmKind::Device),
        CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL => allow(UsmKind::Shared),
        _ => Err(CL_INVALID_VALUE),
    }
}

fn kind_of(kernel: &KernelObject, index: cl_uint) -> Result<ParamKind> {
    kernel
        .signature()
        .params
        .get(index as usize)
        .map(|param| param.kind)
        .ok_or(CL_INVALID_ARG_INDEX)
}
