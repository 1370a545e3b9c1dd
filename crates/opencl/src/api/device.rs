//! The device.

use std::sync::Arc;

use lanefold_abi::SUB_GROUP_SIZES;
use lanefold_compiler::extensions;
use lanefold_device::stream::now;
use lanefold_spirv_reader::VERSIONS as SPIRV_VERSIONS;
use opencl_sys::*;

use super::{command_buffer, device_queue, image, pipe, platform, sub_device, usm};
use crate::boundary::{Address, In, Info, List, Out, Result, ensure, release, retain};
use crate::objects::device::*;
use crate::objects::machine;

/// There is no limit on arguments, but programs size arrays by these answers.
const MAX_PARAMETER_BYTES: usize = 4096;
const MAX_ARGUMENTS: cl_uint = 512;
const PRINTF_BUFFER_BYTES: usize = 16 << 20;
const CACHE_LINE_BYTES: cl_uint = 64;

const FLOATING_POINT: cl_device_fp_config =
    CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_FMA;
const DIRECTED_ROUNDING: cl_device_fp_config = CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF;
const ATOMICS: cl_device_atomic_capabilities = CL_DEVICE_ATOMIC_ORDER_RELAXED
    | CL_DEVICE_ATOMIC_ORDER_ACQ_REL
    | CL_DEVICE_ATOMIC_ORDER_SEQ_CST
    | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP
    | CL_DEVICE_ATOMIC_SCOPE_DEVICE
    | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;
/// Of `cl_ext_float_atomics`: the queries for floats, doubles and halves.
const REAL_ATOMIC_QUERIES: [cl_device_info; 3] = [0x4231, 0x4232, 0x4233];
/// Load and store, addition, and minimum and maximum: in global memory, and from bit 16 on in local.
const REAL_ATOMICS: cl_bitfield = 0b111 | 0b111 << 16;
const SHARED_MEMORY: cl_device_svm_capabilities = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER
    | CL_DEVICE_SVM_FINE_GRAIN_BUFFER
    | CL_DEVICE_SVM_FINE_GRAIN_SYSTEM
    | CL_DEVICE_SVM_ATOMICS;

pub fn get_device_ids(
    platform: Address,
    kind: cl_device_type,
    room: cl_uint,
    devices: Out<cl_device_id>,
    count: Out<cl_uint>,
) -> Result {
    platform::check(platform)?;
    ensure(if devices.is_null() { !count.is_null() } else { room > 0 }, CL_INVALID_VALUE)?;
    count.set(0);
    check_type(kind)?;
    platform::list_one(&*DEVICE, room, devices, count)
}

/// The root device is not counted.
pub fn retain_device(device: Arc<Device>) -> Result {
    if device.partition.is_some() { retain(device) } else { Ok(()) }
}

pub fn release_device(device: Arc<Device>) -> Result {
    if device.partition.is_some() { release(device) } else { Ok(()) }
}

pub fn get_device_and_host_timer(
    _: Arc<Device>,
    on_device: Out<cl_ulong>,
    on_host: Out<cl_ulong>,
) -> Result {
    ensure(!on_device.is_null() && !on_host.is_null(), CL_INVALID_VALUE)?;
    let time = now();
    on_device.set(time);
    on_host.set(time);
    Ok(())
}

pub fn get_host_timer(device: Arc<Device>, time: Out<cl_ulong>) -> Result {
    get_device_and_host_timer(device, time, time)
}

pub fn get_device_info(device: Arc<Device>, name: cl_device_info) -> Result<Info> {
    let topics = [
        identity,
        execution,
        arithmetic,
        memory,
        language,
        image::device_info,
        device_queue::device_info,
        pipe::device_info,
        usm::device_info,
        command_buffer::device_info,
        absent,
    ];
    let of_any_device = topics.into_iter().find_map(|topic| topic(name));
    of_any_device.or_else(|| sub_device::device_info(&device, name)).ok_or(CL_INVALID_VALUE)
}

pub(super) fn check_type(kind: cl_device_type) -> Result {
    let ours = CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_DEFAULT;
    let known = ours | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
    ensure(
        kind == CL_DEVICE_TYPE_ALL || (kind != 0 && kind & !known == 0),
        CL_INVALID_DEVICE_TYPE,
    )?;
    ensure(kind & ours != 0, CL_DEVICE_NOT_FOUND)
}

/// The devices in a list, which must be among `all`. One that is left out stands for all.
pub(super) fn chosen(all: &Devices, count: cl_uint, list: In<cl_device_id>) -> Result<Devices> {
    let listed = super::find_all::<Device>(list.optional_list(count).ok_or(CL_INVALID_VALUE)?)?;
    listed.iter().try_for_each(|device| all.ensure_has(device))?;
    Ok(if listed.is_empty() { all.clone() } else { listed.into_iter().collect() })
}

fn identity(name: cl_device_info) -> Option<Info> {
    Some(match name {
        CL_DEVICE_TYPE => CL_DEVICE_TYPE_CPU.into(),
        CL_DEVICE_PLATFORM => (&*PLATFORM).into(),
        CL_DEVICE_NAME => format!("{} {}", platform::NAME, *machine::NAME).into(),
        CL_DEVICE_VENDOR => machine::VENDOR.as_str().into(),
        CL_DEVICE_VENDOR_ID => machine::vendor_id().into(),
        CL_DEVICE_PROFILE => platform::PROFILE.into(),
        CL_DEVICE_VERSION => platform::version().into(),
        CL_DEVICE_NUMERIC_VERSION => platform::API_VERSION.into(),
        CL_DRIVER_VERSION => VERSION.into(),
        CL_DEVICE_EXTENSIONS => platform::extensions(),
        CL_DEVICE_EXTENSIONS_WITH_VERSION => platform::extensions_with_versions(),
        // The form for a device that has passed none.
        CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED => "v0000-01-01-00".into(),
        CL_DEVICE_AVAILABLE | CL_DEVICE_COMPILER_AVAILABLE | CL_DEVICE_LINKER_AVAILABLE => {
            true.into()
        }
        _ => return None,
    })
}

fn execution(name: cl_device_info) -> Option<Info> {
    Some(match name {
        CL_DEVICE_MAX_CLOCK_FREQUENCY => (*machine::MEGAHERTZ).into(),
        CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS => 3u32.into(),
        CL_DEVICE_MAX_WORK_ITEM_SIZES => Info::list(&[MAX_GROUP_ITEMS; 3]),
        CL_DEVICE_MAX_WORK_GROUP_SIZE => MAX_GROUP_ITEMS.into(),
        CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => PREFERRED_GROUP_MULTIPLE.into(),
        CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT => true.into(),
        CL_DEVICE_MAX_NUM_SUB_GROUPS => {
            (MAX_GROUP_ITEMS as cl_uint).div_ceil(SUB_GROUP_SIZES[0]).into()
        }
        CL_DEVICE_SUB_GROUP_SIZES_INTEL => Info::list(&SUB_GROUP_SIZES.map(|size| size as usize)),
        CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS => true.into(),
        CL_DEVICE_MAX_PARAMETER_SIZE => MAX_PARAMETER_BYTES.into(),
        CL_DEVICE_MAX_CONSTANT_ARGS => MAX_ARGUMENTS.into(),
        CL_DEVICE_PRINTF_BUFFER_SIZE => PRINTF_BUFFER_BYTES.into(),
        CL_DEVICE_EXECUTION_CAPABILITIES => (CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL).into(),
        CL_DEVICE_QUEUE_ON_HOST_PROPERTIES => QUEUE_PROPERTIES.into(),
        CL_DEVICE_PROFILING_TIMER_RESOLUTION => 1usize.into(),
        CL_DEVICE_PREFERRED_INTEROP_USER_SYNC => true.into(),
        _ => return None,
    })
}

fn arithmetic(name: cl_device_info) -> Option<Info> {
    let native_width = |bytes: u32| (machine::vector_bytes() / bytes).min(16).into();
    Some(match name {
        // Work-items fill the lanes, so vector types gain nothing.
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR..=CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE
        | CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF => 1u32.into(),
        CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR => native_width(1),
        CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT | CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF => native_width(2),
        CL_DEVICE_NATIVE_VECTOR_WIDTH_INT | CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT => native_width(4),
        CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG | CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE => {
            native_width(8)
        }
        CL_DEVICE_HALF_FP_CONFIG => FLOATING_POINT.into(),
        CL_DEVICE_SINGLE_FP_CONFIG => {
            (FLOATING_POINT | DIRECTED_ROUNDING | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT).into()
        }
        CL_DEVICE_DOUBLE_FP_CONFIG => (FLOATING_POINT | DIRECTED_ROUNDING).into(),
        CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES => ATOMICS.into(),
        _ if REAL_ATOMIC_QUERIES.contains(&name) => REAL_ATOMICS.into(),
        CL_DEVICE_ATOMIC_FENCE_CAPABILITIES => (ATOMICS | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM).into(),
        CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT => CACHE_LINE_BYTES.into(),
        CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT => 0u32.into(),
        _ => return None,
    })
}

fn memory(name: cl_device_info) -> Option<Info> {
    Some(match name {
        CL_DEVICE_ADDRESS_BITS => usize::BITS.into(),
        CL_DEVICE_ENDIAN_LITTLE | CL_DEVICE_HOST_UNIFIED_MEMORY => true.into(),
        CL_DEVICE_ERROR_CORRECTION_SUPPORT => false.into(),
        CL_DEVICE_GLOBAL_MEM_SIZE => (*machine::MEMORY_BYTES).into(),
        CL_DEVICE_MAX_MEM_ALLOC_SIZE => max_allocation().into(),
        CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE => MAX_VARIABLE_BYTES.min(max_allocation()).into(),
        CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE | CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE => {
            MAX_VARIABLE_BYTES.into()
        }
        CL_DEVICE_MEM_BASE_ADDR_ALIGN => (8 * ALIGNMENT as cl_uint).into(),
        CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE => (ALIGNMENT as cl_uint).into(),
        CL_DEVICE_GLOBAL_MEM_CACHE_TYPE => CL_READ_WRITE_CACHE.into(),
        CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE => CACHE_LINE_BYTES.into(),
        CL_DEVICE_GLOBAL_MEM_CACHE_SIZE => (*machine::CACHE_BYTES).into(),
        CL_DEVICE_LOCAL_MEM_TYPE => CL_GLOBAL.into(),
        CL_DEVICE_LOCAL_MEM_SIZE => LOCAL_MEMORY_BYTES.into(),
        CL_DEVICE_SVM_CAPABILITIES => SHARED_MEMORY.into(),
        _ => return None,
    })
}

fn language(name: cl_device_info) -> Option<Info> {
    Some(match name {
        // That of source which is built with no `-cl-std`.
        CL_DEVICE_OPENCL_C_VERSION => format!("OpenCL C 1.2 {}", platform::NAME).into(),
        CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR => make_version(1, 2, 0).into(),
        // That of a bare `-cl-std=CLC++`.
        CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT => make_version(1, 0, 0).into(),
        CL_DEVICE_OPENCL_C_ALL_VERSIONS => Info::versions(
            [(1, 0), (1, 1), (1, 2), (2, 0), (3, 0)]
                .map(|(major, minor)| ("OpenCL C", make_version(major, minor, 0))),
        ),
        CL_DEVICE_OPENCL_C_FEATURES => {
            Info::versions(extensions::FEATURES.iter().map(|&name| (name, platform::API_VERSION)))
        }
        CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT => {
            has_feature("__opencl_c_generic_address_space").into()
        }
        CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT => {
            has_feature("__opencl_c_work_group_collective_functions").into()
        }
        CL_DEVICE_IL_VERSION => {
            SPIRV_VERSIONS.map(|(major, minor)| format!("SPIR-V_{major}.{minor}")).join(" ").into()
        }
        CL_DEVICE_ILS_WITH_VERSION => Info::versions(
            SPIRV_VERSIONS.map(|(major, minor)| ("SPIR-V", make_version(major, minor, 0))),
        ),
        _ => return None,
    })
}

/// The optional parts that the device does not have.
fn absent(name: cl_device_info) -> Option<Info> {
    Some(match name {
        CL_DEVICE_BUILT_IN_KERNELS => "".into(),
        CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION => Info::versions([]),
        _ => return None,
    })
}
