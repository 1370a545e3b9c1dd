//! Building, compiling and linking. Each has finished, and called its callback, when it returns.

use std::ffi::c_char;
use std::sync::Arc;

use lanefold_compiler::cpu::Stage;
use lanefold_compiler::{Options, Source};
use opencl_sys::*;

use super::device;
use crate::boundary::{
    Address, Created, Function, In, List, Object, OnObject, Result, ensure, heap, pointers,
};
use crate::objects::{Context, ProgramObject, options};

pub fn build_program(
    program: Arc<ProgramObject>,
    count: cl_uint,
    devices: In<cl_device_id>,
    options: In<c_char>,
    notify: Function<OnObject>,
    data: Address,
) -> Result {
    let devices = device::chosen(&program.devices.all, count, devices)?;
    let (text, notify) = (options.text().unwrap_or_default(), notify.optional(data)?);
    let input = program.input()?.filter(|_| !program.is_linked).ok_or(CL_INVALID_OPERATION)?;
    let build = program.begin((!options.is_null()).then_some(&text))?;
    program.devices.note_build(&devices, &text);
    let outcome = match options::for_compiling(&text) {
        Ok(options) => build.run(vec![input], options, Stage::Executable, CL_BUILD_PROGRAM_FAILURE),
        Err(cause) => build.fail(cause, CL_INVALID_BUILD_OPTIONS),
    };
    notify.inspect(|notify| notify.call(program.handle().address()));
    outcome
}

pub fn compile_program(
    program: Arc<ProgramObject>,
    count: cl_uint,
    devices: In<cl_device_id>,
    options: In<c_char>,
    header_count: cl_uint,
    headers: In<cl_program>,
    names: In<*const c_char>,
    notify: Function<OnObject>,
    data: Address,
) -> Result {
    let devices = device::chosen(&program.devices.all, count, devices)?;
    let (text, notify) = (options.text().unwrap_or_default(), notify.optional(data)?);
    let headers = read_headers(header_count, headers, names)?;
    let input =
        program.input()?.filter(|_| program.code().is_some()).ok_or(CL_INVALID_OPERATION)?;
    let build = program.begin((!options.is_null()).then_some(&text))?;
    program.devices.note_build(&devices, &text);
    let outcome = match options::for_compiling(&text) {
        Ok(mut options) => {
            options.headers = headers;
            build.run(vec![input], options, Stage::Object, CL_COMPILE_PROGRAM_FAILURE)
        }
        Err(cause) => build.fail(cause, CL_INVALID_COMPILER_OPTIONS),
    };
    notify.inspect(|notify| notify.call(program.handle().address()));
    outcome
}

/// A link that fails still gives a program, for the sake of its log.
pub fn link_program(
    context: Arc<Context>,
    count: cl_uint,
    devices: In<cl_device_id>,
    options: In<c_char>,
    input_count: cl_uint,
    inputs: In<cl_program>,
    notify: Function<OnObject>,
    data: Address,
) -> Result<Created> {
    let devices = device::chosen(&context.devices, count, devices)?;
    let (text, notify) = (options.text().unwrap_or_default(), notify.optional(data)?);
    let inputs = super::find_all::<ProgramObject>(inputs.required_list(input_count)?)?;
    let is_library = options::ask_for_library(&text).map_err(|_| CL_INVALID_LINKER_OPTIONS)?;
    let binary_of = |input: &Arc<ProgramObject>| {
        let state = input.state();
        let binary = state.binary.as_ref().filter(|binary| binary.stage != Stage::Executable);
        let binary = binary.ok_or(CL_INVALID_OPERATION)?;
        heap::ensure_room_for_copies(state.binary_bytes()).map(|()| binary.source())
    };
    let sources = inputs.iter().map(binary_of).collect::<Result<_>>()?;
    let mut program = ProgramObject::new(context, None, None);
    program.devices.all = devices;
    let program = Arc::new(program);
    let stage = if is_library { Stage::Library } else { Stage::Executable };
    let outcome = program.begin((!options.is_null()).then_some(&text))?.run(
        sources,
        Options::default(),
        stage,
        CL_LINK_PROGRAM_FAILURE,
    );
    let handle = program.publish()?;
    notify.inspect(|notify| notify.call(handle));
    Ok(Created(handle, outcome.err().unwrap_or(CL_SUCCESS)))
}

fn read_headers(
    count: cl_uint,
    headers: In<cl_program>,
    names: In<*const c_char>,
) -> Result<Vec<Source>> {
    let headers = headers.optional_list(count).ok_or(CL_INVALID_VALUE)?;
    ensure(names.is_null() == (count == 0), CL_INVALID_VALUE)?;
    let read = |(header, name): (Arc<ProgramObject>, In<c_char>)| {
        let text = header.source.as_deref().ok_or(CL_INVALID_OPERATION)?;
        heap::ensure_room_for_copies(text.len())?;
        Ok(Source::new(name.text().ok_or(CL_INVALID_VALUE)?, text))
    };
    super::find_all(headers)?
        .into_iter()
        .zip(pointers(names, count).unwrap_or_default())
        .map(read)
        .collect()
}
