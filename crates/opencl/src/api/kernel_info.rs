//! Asking about kernels.

use std::sync::Arc;

use opencl_sys::*;

use crate::boundary::{Address, Info, Object, Out, Result, ensure};
use crate::objects::device::PREFERRED_GROUP_MULTIPLE;
use crate::objects::{Device, KernelObject};

pub fn get_kernel_info(kernel: Arc<KernelObject>, name: cl_kernel_info) -> Result<Info> {
    Ok(match name {
        CL_KERNEL_FUNCTION_NAME => kernel.signature().name.as_str().into(),
        CL_KERNEL_NUM_ARGS => (kernel.signature().params.len() as cl_uint).into(),
        CL_KERNEL_REFERENCE_COUNT => kernel.handle().references().into(),
        CL_KERNEL_CONTEXT => (&kernel.program.context).into(),
        CL_KERNEL_PROGRAM => (&kernel.program).into(),
        CL_KERNEL_ATTRIBUTES => kernel.description().attributes.as_str().into(),
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub fn get_kernel_arg_info(
    kernel: Arc<KernelObject>,
    index: cl_uint,
    name: cl_kernel_arg_info,
) -> Result<Info> {
    let param = kernel.signature().params.get(index as usize).ok_or(CL_INVALID_ARG_INDEX)?;
    ensure(kernel.program.state().describes_arguments, CL_KERNEL_ARG_INFO_NOT_AVAILABLE)?;
    let qualifiers = &kernel.description().qualifiers[index as usize];
    let flag = |word| match word {
        "const" => CL_KERNEL_ARG_TYPE_CONST,
        "restrict" => CL_KERNEL_ARG_TYPE_RESTRICT,
        "volatile" => CL_KERNEL_ARG_TYPE_VOLATILE,
        "pipe" => CL_KERNEL_ARG_TYPE_PIPE,
        _ => CL_KERNEL_ARG_TYPE_NONE,
    };
    Ok(match name {
        CL_KERNEL_ARG_NAME => param.name.as_str().into(),
        CL_KERNEL_ARG_TYPE_NAME => param.type_name.as_str().into(),
        CL_KERNEL_ARG_TYPE_QUALIFIER => qualifiers
            .of_type
            .split(' ')
            .fold(0, |all, word| all | cl_bitfield::from(flag(word)))
            .into(),
        CL_KERNEL_ARG_ADDRESS_QUALIFIER => Info::from(match qualifiers.address_space {
            1 => CL_KERNEL_ARG_ADDRESS_GLOBAL,
            2 => CL_KERNEL_ARG_ADDRESS_CONSTANT,
            3 => CL_KERNEL_ARG_ADDRESS_LOCAL,
            _ => CL_KERNEL_ARG_ADDRESS_PRIVATE,
        }),
        CL_KERNEL_ARG_ACCESS_QUALIFIER => Info::from(match qualifiers.access.as_str() {
            "read_only" => CL_KERNEL_ARG_ACCESS_READ_ONLY,
            "write_only" => CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
            "read_write" => CL_KERNEL_ARG_ACCESS_READ_WRITE,
            _ => CL_KERNEL_ARG_ACCESS_NONE,
        }),
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub fn get_kernel_work_group_info(
    kernel: Arc<KernelObject>,
    device: Address,
    name: cl_kernel_work_group_info,
) -> Result<Info> {
    check_device(&kernel, device)?;
    let required = kernel.signature().required_size.unwrap_or_default();
    Ok(match name {
        CL_KERNEL_WORK_GROUP_SIZE => max_items(&kernel).into(),
        CL_KERNEL_COMPILE_WORK_GROUP_SIZE => Info::list(&required.map(|size| size as usize)),
        CL_KERNEL_LOCAL_MEM_SIZE => kernel.local_bytes().into(),
        CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => PREFERRED_GROUP_MULTIPLE.into(),
        CL_KERNEL_PRIVATE_MEM_SIZE | CL_KERNEL_SPILL_MEM_SIZE_INTEL => {
            kernel.description().private_bytes.into()
        }
        _ => return Err(CL_INVALID_VALUE),
    })
}

/// One answer has as many dimensions as there is room for, so this deals with the room itself.
pub fn get_kernel_sub_group_info(
    kernel: Arc<KernelObject>,
    device: Address,
    name: cl_kernel_sub_group_info,
    input_size: usize,
    input: Address,
    room: usize,
    value: Address,
    size: Out<usize>,
) -> Result {
    check_device(&kernel, device)?;
    let dimensions_in = |bytes: usize| {
        let count = bytes / size_of::<usize>();
        ensure(
            bytes.is_multiple_of(size_of::<usize>()) && (1..=3).contains(&count),
            CL_INVALID_VALUE,
        )
        .map(|()| count)
    };
    let product = || {
        let sizes = input.to::<usize>().list(dimensions_in(input_size)?).ok_or(CL_INVALID_VALUE)?;
        Ok::<_, cl_int>(sizes.into_iter().fold(1, usize::saturating_mul))
    };
    let required = kernel.signature().required_sub_group_size.map(|size| size as usize);
    let lanes = kernel.signature().sub_group_size() as usize;
    let answer = match name {
        CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE => {
            required.unwrap_or(product()?.min(lanes)).into()
        }
        CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL => required.unwrap_or(0).into(),
        CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE => product()?.div_ceil(lanes).into(),
        CL_KERNEL_MAX_NUM_SUB_GROUPS => max_items(&kernel).div_ceil(lanes).into(),
        CL_KERNEL_COMPILE_NUM_SUB_GROUPS => 0usize.into(),
        CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT => {
            ensure(input_size == size_of::<usize>(), CL_INVALID_VALUE)?;
            let dimensions = if value.is_null() { 3 } else { dimensions_in(room)? };
            Info::list(&local_size_for(&kernel, product()?, dimensions)[..dimensions])
        }
        _ => return Err(CL_INVALID_VALUE),
    };
    answer.deliver(room, value, size)
}

/// All zeros if no size gives that many sub-groups.
fn local_size_for(kernel: &KernelObject, sub_groups: usize, dimensions: usize) -> [usize; 3] {
    let required = kernel.signature().required_size.map(|sizes| sizes.map(|size| size as usize));
    let lanes = kernel.signature().sub_group_size() as usize;
    let sizes = required.unwrap_or([sub_groups.saturating_mul(lanes), 1, 1]);
    let items: usize = sizes.iter().product();
    let fits = (1..=max_items(kernel)).contains(&items)
        && sizes[dimensions..].iter().all(|&size| size == 1);
    if fits && items.div_ceil(lanes) == sub_groups { sizes } else { [0; 3] }
}

fn max_items(kernel: &KernelObject) -> usize {
    let signature = kernel.signature();
    let required = signature
        .required_size
        .map(|sizes| sizes.into_iter().fold(1u64, |all, size| all.saturating_mul(size.into())));
    required.unwrap_or(u64::MAX).min(signature.max_group_items) as usize
}

/// Null stands for the only device of the kernel's program.
fn check_device(kernel: &KernelObject, device: Address) -> Result {
    let devices = &kernel.program.devices.all;
    match device.is_null() {
        true => ensure(devices.as_slice().len() == 1, CL_INVALID_DEVICE),
        false => devices.ensure_has(&Device::find(device)?),
    }
}
