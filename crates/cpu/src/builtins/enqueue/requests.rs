//! The built-ins that become calls of the group's [`RequestFunction`](lanefold_abi::group::RequestFunction).
//!
//! Before its arguments, one that enqueues a command says whether the kernel looks at the result.

use std::mem::offset_of;

use indexmap::IndexSet;
use lanefold_abi::group::{Group, Request};
use lanefold_ir::{Patterns, Query, mangling};
use lanefold_llvm::{Builder, Function, Inst, IntPredicate, Opcode, Type, Value};

/// `CLK_ENQUEUE_FAILURE`.
const FAILURE: i64 = -101;

/// The request that a built-in makes, and which of its arguments is a block's function.
fn meaning(name: &str) -> Option<(Request, Option<usize>)> {
    Some(match name {
        "get_default_queue" => (Request::DefaultQueue, None),
        "enqueue_marker" => (Request::EnqueueMarker, None),
        "create_user_event" => (Request::CreateUserEvent, None),
        "retain_event" => (Request::RetainEvent, None),
        "release_event" => (Request::ReleaseEvent, None),
        "is_valid_event" => (Request::IsValidEvent, None),
        "set_user_event_status" => (Request::SetEventStatus, None),
        "capture_event_profiling_info" => (Request::CaptureProfile, None),
        "__spirv_EnqueueKernel" => (Request::EnqueueKernel, Some(6)),
        "__spirv_GetKernelWorkGroupSize" => (Request::GroupSize, Some(0)),
        "__spirv_GetKernelPreferredWorkGroupSizeMultiple" => (Request::GroupMultiple, Some(0)),
        "__spirv_GetKernelNDrangeSubGroupCount" => (Request::SubGroupCount, Some(1)),
        "__spirv_GetKernelNDrangeMaxSubGroupSize" => (Request::SubGroupSize, Some(1)),
        _ => return None,
    })
}

/// A block is numbered by its place in `blocks`, to which it is added.
pub(super) fn lower_calls<'m>(
    declaration: Function<'m>,
    blocks: &mut IndexSet<Function<'m>>,
    explains: bool,
) {
    let symbol = declaration.name();
    let Some((request, block_at)) = mangling::split(&symbol).and_then(|(name, _)| meaning(name))
    else {
        return;
    };
    let is_word =
        |ty: Type| ty.address_space().is_some() || ty.int_bits().is_some_and(|it| it <= 64);
    let is_lowerable = |call: &Inst| {
        call.opcode() == Opcode::Call
            && call.callee() == Some(declaration)
            && call.args().iter().all(|arg| is_word(arg.ty()))
            && (call.ty().is_void() || is_word(call.ty()))
    };
    for call in declaration.users().into_iter().rev().filter(is_lowerable) {
        let mut args = call.args();
        if let Some(at) = block_at {
            let Some(block) = args.get(at).and_then(|it| it.strip_casts().as_function()) else {
                continue;
            };
            args[at] = call.module().const_i64(blocks.insert_full(block).0 as i64);
        }
        let is_command = matches!(request, Request::EnqueueKernel | Request::EnqueueMarker);
        if is_command {
            args.insert(0, call.module().const_bool(call.is_used()));
        }
        let b = Builder::before(call);
        let mut answer = ask(&b, request, &args);
        if !explains && is_command {
            let has_failed = b.icmp(IntPredicate::Ne, answer, answer.ty().zero());
            answer = b.select(has_failed, answer.ty().const_int(FAILURE), answer);
        }
        match call.ty().address_space() {
            _ if call.ty().is_void() => call.erase(),
            Some(_) => call.replace_with(b.cast(Opcode::IntToPtr, answer, call.ty())),
            None => call.replace_with(b.resize(answer, call.ty(), false)),
        }
    }
}

fn ask<'m>(b: &Builder<'m>, request: Request, args: &[Value<'m>]) -> Value<'m> {
    let module = b.module();
    let (word, pointer) = (module.int_type(64), module.pointer_type(0));
    let entry = b.block().function().entry().first_insertion_point();
    let words = Builder::before(entry).alloca(word.array(args.len() as u64)).value();
    for (&arg, at) in args.iter().zip(0..) {
        let widened = match arg.ty().address_space() {
            Some(_) => b.cast(Opcode::PtrToInt, arg, word),
            None => b.resize(arg, word, false),
        };
        b.store(widened, b.advance(words, 8 * at));
    }
    let group = Query::group_address(b);
    let function = b.read(pointer, b.advance(group, offset_of!(Group, request) as i64));
    let args = [group, module.const_i32(request as i64), words, word.const_int(args.len() as i64)];
    let call = b.call_pointer(word.function(&args.map(Value::ty)), function, &args);
    call.attributes().add(lanefold_ir::names::attribute::MAY_CALL_ANYTHING);
    call.value()
}
