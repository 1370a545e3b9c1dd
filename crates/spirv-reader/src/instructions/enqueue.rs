//! Device-side enqueue. What takes a block becomes the call that `lower-blocks` makes of OpenCL C.

use spirv::Op;

use crate::binary::Instruction;
use crate::body::Body;
use crate::error::{Result, ensure};
use crate::mangling::Arg;
use crate::types::{Kind, Type};
use crate::value::Value;

/// The operands that describe a block: its function, its context, and the size and alignment of that.
const BLOCK_OPERANDS: usize = 4;

pub fn emit(b: &Body, inst: Instruction) -> Result<Option<Value>> {
    let call = |name, result: &Type, from| {
        let args: Vec<_> =
            b.all_values(inst.rest(from))?.into_iter().map(|it| argument(b, it)).collect();
        b.call(name, result, &args)
    };
    let ask = |name| call(name, &b.result_type(inst)?, 2);
    let tell = |name| call(name, &Type::void(), 0);
    Ok(Some(match inst.op {
        Op::GetDefaultQueue => ask("get_default_queue")?,
        Op::EnqueueMarker => ask("enqueue_marker")?,
        Op::CreateUserEvent => ask("create_user_event")?,
        Op::IsValidEvent => ask("is_valid_event")?,
        Op::RetainEvent => tell("retain_event")?,
        Op::ReleaseEvent => tell("release_event")?,
        Op::SetUserEventStatus => tell("set_user_event_status")?,
        Op::CaptureEventProfilingInfo => tell("capture_event_profiling_info")?,
        Op::BuildNDRange => build_range(b, inst)?,
        Op::EnqueueKernel => with_block(b, inst, 6)?,
        Op::GetKernelNDrangeSubGroupCount | Op::GetKernelNDrangeMaxSubGroupSize => {
            with_block(b, inst, 1)?
        }
        Op::GetKernelWorkGroupSize | Op::GetKernelPreferredWorkGroupSizeMultiple => {
            with_block(b, inst, 0)?
        }
        _ => return Ok(None),
    }))
}

/// A range is passed by its address.
fn argument(b: &Body, x: Value) -> Arg {
    match x.ty.kind {
        Kind::Struct(_) => b.spill(&x).pointing_to(&Type::void()),
        Kind::Pointer { .. } => x.pointing_to(&Type::void()),
        _ => x.signed(),
    }
}

/// `leading` operands come before the block.
fn with_block(b: &Body, inst: Instruction, leading: usize) -> Result<Value> {
    let mut args = Vec::new();
    for (position, &id) in inst.rest(2).iter().enumerate() {
        let value = match position == leading {
            true => Value::new(&Type::pointer(0), &b.globals.function(id)?.symbol),
            false => b.value(id)?,
        };
        // Translators pass the addresses of the sizes of local memory.
        let value = match b.globals.pointee(&value.ty) {
            Ok(size) if position >= leading + BLOCK_OPERANDS => {
                b.emit(&size, format_args!("load {size}, {value}"))
            }
            _ => value,
        };
        args.push(argument(b, value));
    }
    ensure(args.len() >= leading + BLOCK_OPERANDS, "an operand is missing")?;
    b.call(&format!("__spirv_{:?}", inst.op), &b.result_type(inst)?, &args)
}

/// Each operand is a size, or an array of two or three.
fn build_range(b: &Body, inst: Instruction) -> Result<Value> {
    let [global, local, offset] = b.operands(inst)?;
    let dimensions = global.ty.member_count().unwrap_or(1);
    let sizes = |x: Value| match dimensions {
        1 => x.unsigned(),
        _ => b.spill(&x).pointing_to_unsigned(&Type::int(64), true),
    };
    b.call(
        &format!("ndrange_{dimensions}D"),
        &b.result_type(inst)?,
        &[offset, global, local].map(sizes),
    )
}
