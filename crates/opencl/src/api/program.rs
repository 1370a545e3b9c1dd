//! Creating programs, and asking about them.

use std::ffi::c_char;
use std::sync::Arc;

use lanefold_compiler::cpu::{Binary, Stage};
use opencl_sys::*;

use super::device;
use crate::boundary::{Address, In, Info, List, Object, Out, Result, ensure, heap, pointers};
use crate::objects::{Context, Device, Il, ProgramObject};

pub fn create_program_with_source(
    context: Arc<Context>,
    count: cl_uint,
    strings: In<*const c_char>,
    lengths: In<usize>,
) -> Result<Arc<ProgramObject>> {
    let (strings, lengths) =
        (pointers(strings, count)?, lengths.list(count as usize).unwrap_or_default());
    let mut source = Vec::<u8>::new();
    for (index, string) in strings.into_iter().enumerate() {
        let length = lengths.get(index).copied().filter(|&length| length > 0);
        let length = length.or_else(|| string.length()).ok_or(CL_INVALID_VALUE)?;
        heap::ensure_room_for_copies(length)?;
        let bytes = string.address().bytes(length).ok_or(CL_INVALID_VALUE)?;
        source.try_reserve(length).map_err(|_| CL_OUT_OF_HOST_MEMORY)?;
        // Many programs count the terminator in a length.
        source.extend(bytes.split(|&byte| byte == 0).next().unwrap_or_default());
    }
    Ok(Arc::new(ProgramObject::new(context, Some(source), None)))
}

/// Only the module's form is checked here. What else is wrong with it fails the build, which has a log.
pub fn create_program_with_il(
    context: Arc<Context>,
    il: Address,
    length: usize,
) -> Result<Arc<ProgramObject>> {
    heap::ensure_room_for_copies(length)?;
    let bytes = il.bytes(length).ok_or(CL_INVALID_VALUE)?;
    let constant_sizes = lanefold_spirv_reader::spec_constant_sizes(&bytes)
        .inspect_err(|cause| tracing::warn!("the module {cause}"))
        .map_err(|_| CL_INVALID_VALUE)?;
    Ok(Arc::new(ProgramObject::with_il(context, Il { bytes, constant_sizes })))
}

pub fn set_program_specialization_constant(
    program: Arc<ProgramObject>,
    id: cl_uint,
    size: usize,
    value: Address,
) -> Result {
    let il = program.il.as_ref().ok_or(CL_INVALID_PROGRAM)?;
    ensure(size == *il.constant_sizes.get(&id).ok_or(CL_INVALID_SPEC_ID)?, CL_INVALID_VALUE)?;
    let bytes = value.bytes(size).ok_or(CL_INVALID_VALUE)?;
    let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
    program.state().spec_constants.insert(id, bits);
    Ok(())
}

pub fn create_program_with_binary(
    context: Arc<Context>,
    count: cl_uint,
    devices: In<cl_device_id>,
    lengths: In<usize>,
    binaries: In<*const u8>,
    statuses: Out<cl_int>,
) -> Result<Arc<ProgramObject>> {
    ensure(count > 0, CL_INVALID_VALUE)?;
    let devices = device::chosen(&context.devices, count, devices)?;
    let decode = |(start, length): (In<u8>, usize)| {
        heap::ensure_room_for_copies(length)?;
        let bytes = start.address().bytes(length).filter(|_| length > 0).ok_or(CL_INVALID_VALUE)?;
        Binary::decode(&bytes)
            .inspect_err(|cause| tracing::warn!("{cause}"))
            .map_err(|_| CL_INVALID_BINARY)
    };
    let given = pointers(binaries, count)?.into_iter().zip(lengths.required_list(count)?);
    let decoded: Vec<_> = given.map(decode).collect();
    statuses.set_all(decoded.iter().map(|each| each.as_ref().err().copied().unwrap_or(CL_SUCCESS)));
    let mut binaries = decoded.into_iter().collect::<Result<Vec<_>>>()?;
    // One build serves all devices.
    let are_alike = binaries.windows(2).all(|pair| pair[0].encode() == pair[1].encode());
    ensure(are_alike, CL_INVALID_BINARY)?;
    let mut program = ProgramObject::new(context, None, binaries.pop());
    program.devices.all = devices;
    Ok(Arc::new(program))
}

/// The device has no built-in kernels, so every name is wrong.
pub fn create_program_with_built_in_kernels(
    context: Arc<Context>,
    count: cl_uint,
    devices: In<cl_device_id>,
    _: Address,
) -> Result<Arc<ProgramObject>> {
    device::chosen(&context.devices, count, devices)?;
    Err(CL_INVALID_VALUE)
}

pub fn get_program_info(program: Arc<ProgramObject>, name: cl_program_info) -> Result<Info> {
    let devices = program.devices.all.as_slice();
    let binary = || {
        let state = program.state();
        heap::ensure_room_for_copies(state.binary_bytes())
            .map(|()| state.binary.as_ref().map(Binary::encode).unwrap_or_default())
    };
    Ok(match name {
        CL_PROGRAM_REFERENCE_COUNT => program.handle().references().into(),
        CL_PROGRAM_CONTEXT => (&program.context).into(),
        CL_PROGRAM_NUM_DEVICES => (devices.len() as cl_uint).into(),
        CL_PROGRAM_DEVICES => Info::handles(devices),
        CL_PROGRAM_SOURCE => {
            let source = program.source.as_deref().unwrap_or_default();
            heap::ensure_room_for_copies(source.len()).map(|()| source)?.into()
        }
        CL_PROGRAM_IL => {
            let il = program.il.as_ref().map_or(&[][..], |il| &il.bytes);
            Info::Bytes(heap::ensure_room_for_copies(il.len()).map(|()| il.to_vec())?)
        }
        CL_PROGRAM_BINARY_SIZES => Info::list(&vec![binary()?.len(); devices.len()]),
        CL_PROGRAM_BINARIES => Info::Indirect(binary()?, devices.len()),
        CL_PROGRAM_NUM_KERNELS => program.built()?.module.kernels().len().into(),
        CL_PROGRAM_KERNEL_NAMES => {
            let built = program.built()?;
            let names: Vec<_> = built.module.kernels().iter().map(|it| it.name.as_str()).collect();
            names.join(";").into()
        }
        CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT => program.built()?.module.has_constructors().into(),
        CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT => program.built().map(|_| false)?.into(),
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub fn get_program_build_info(
    program: Arc<ProgramObject>,
    device: Arc<Device>,
    name: cl_program_build_info,
) -> Result<Info> {
    program.devices.all.ensure_has(&device)?;
    let (is_target, state) = (program.devices.is_target(&device), program.state());
    Ok(match name {
        CL_PROGRAM_BUILD_STATUS if !is_target => CL_BUILD_NONE.into(),
        CL_PROGRAM_BUILD_OPTIONS | CL_PROGRAM_BUILD_LOG if !is_target => "".into(),
        CL_PROGRAM_BUILD_STATUS => state.status.into(),
        CL_PROGRAM_BUILD_OPTIONS => state.options.as_str().into(),
        CL_PROGRAM_BUILD_LOG => state.log.as_str().into(),
        CL_PROGRAM_BINARY_TYPE => match state.binary.as_ref().map(|binary| binary.stage) {
            None => CL_PROGRAM_BINARY_TYPE_NONE.into(),
            Some(Stage::Object) => CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT.into(),
            Some(Stage::Library) => CL_PROGRAM_BINARY_TYPE_LIBRARY.into(),
            Some(Stage::Executable) => CL_PROGRAM_BINARY_TYPE_EXECUTABLE.into(),
        },
        CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE => {
            state.built.as_ref().map_or(0, |built| built.variable_bytes).into()
        }
        _ => return Err(CL_INVALID_VALUE),
    })
}
