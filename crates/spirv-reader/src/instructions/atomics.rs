//! Atomics, barriers and fences. Every atomic gets the strongest order and the widest scope, as those of
//! OpenCL C do on the CPU.

use spirv::{MemorySemantics, Op, Scope};

use crate::binary::{Id, Instruction};
use crate::body::Body;
use crate::error::Result;
use crate::mangling::Arg;
use crate::types::Type;
use crate::value::Value;

/// Values of OpenCL C's `memory_scope` and `memory_order`.
const WORK_GROUP: u32 = 1;
const DEVICE: u32 = 2;
const ALL_DEVICES: u32 = 3;
const SUB_GROUP: u32 = 4;
const SEQ_CST: u32 = 5;

/// The memory that each bit of `cl_mem_fence_flags` stands for.
const FENCED: [MemorySemantics; 3] = [
    MemorySemantics::WORKGROUP_MEMORY,
    MemorySemantics::CROSS_WORKGROUP_MEMORY,
    MemorySemantics::IMAGE_MEMORY,
];

pub fn emit(b: &Body, inst: Instruction) -> Result<Option<Value>> {
    let update = |operation: &str, x: &Value| -> Result<Value> {
        let ([pointer], size) = (b.operands(inst)?, x.ty.size);
        Ok(b.emit(
            &x.ty,
            format_args!("atomicrmw {operation} {pointer}, {x} seq_cst, align {size}"),
        ))
    };
    let store = |x: &Value| -> Result<Value> {
        let ([pointer], size) = (b.values(inst, 0)?, x.ty.size);
        Ok(b.effect(format_args!("store atomic {x}, {pointer} seq_cst, align {size}")))
    };
    if let Some(operation) = operation(inst.op) {
        return update(operation, &b.value(inst.word(5)?)?).map(Some);
    }
    Ok(Some(match inst.op {
        Op::AtomicIIncrement => update("add", &Value::from_bits(&b.result_type(inst)?, 1))?,
        Op::AtomicIDecrement => update("sub", &Value::from_bits(&b.result_type(inst)?, 1))?,
        Op::AtomicFlagTestAndSet => b.is_nonzero(&update("xchg", &Value::int(1))?),
        Op::AtomicFlagClear => store(&Value::int(0))?,
        Op::AtomicStore => store(&b.value(inst.word(3)?)?)?,
        Op::AtomicLoad => {
            let ([pointer], ty) = (b.operands(inst)?, b.result_type(inst)?);
            b.emit(&ty, format_args!("load atomic {ty}, {pointer} seq_cst, align {}", ty.size))
        }
        Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => {
            let ([pointer], [new, old]) = (b.operands(inst)?, b.values(inst, 6)?);
            let (pair, size) = (b.fresh_name(None), new.ty.size);
            b.line(format!(
                "{pair} = cmpxchg {pointer}, {old}, {new} seq_cst seq_cst, align {size}"
            ));
            b.emit(&new.ty, format_args!("extractvalue {{ {}, i1 }} {pair}, 0", new.ty))
        }
        Op::ControlBarrier => {
            let (scope, flags) = (memory_scope(b, inst.word(1)?), fence_flags(b, inst.word(2)?));
            let (name, args) = match b.is_sub_group(inst.op, inst.word(0)?)? {
                true => ("sub_group_barrier", vec![flags, scope_argument(scope)]),
                false if matches!(scope, WORK_GROUP | SUB_GROUP) => ("barrier", vec![flags]),
                false => ("work_group_barrier", vec![flags, scope_argument(scope)]),
            };
            b.call(name, &Type::void(), &args)?
        }
        Op::MemoryBarrier => {
            let (scope, flags) = (memory_scope(b, inst.word(0)?), fence_flags(b, inst.word(1)?));
            let args = [flags, Value::int(SEQ_CST).of_enum("memory_order"), scope_argument(scope)];
            b.call("atomic_work_item_fence", &Type::void(), &args)?
        }
        _ => return Ok(None),
    }))
}

fn operation(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::AtomicExchange => "xchg",
        Op::AtomicIAdd => "add",
        Op::AtomicISub => "sub",
        Op::AtomicSMin => "min",
        Op::AtomicSMax => "max",
        Op::AtomicUMin => "umin",
        Op::AtomicUMax => "umax",
        Op::AtomicAnd => "and",
        Op::AtomicOr => "or",
        Op::AtomicXor => "xor",
        Op::AtomicFAddEXT => "fadd",
        Op::AtomicFMinEXT => "fmin",
        Op::AtomicFMaxEXT => "fmax",
        _ => return None,
    })
}

/// One that is not constant is taken to be the widest.
fn memory_scope(b: &Body, id: Id) -> u32 {
    match b.globals.number(id).and_then(|number| Scope::from_u32(number as u32)) {
        Some(Scope::Subgroup | Scope::Invocation) => SUB_GROUP,
        Some(Scope::Workgroup) => WORK_GROUP,
        Some(Scope::Device) => DEVICE,
        _ => ALL_DEVICES,
    }
}

fn scope_argument(scope: u32) -> Arg {
    Value::int(scope).of_enum("memory_scope")
}

/// Semantics that are not constant are taken to cover all memory.
fn fence_flags(b: &Body, id: Id) -> Arg {
    let semantics = b.globals.number(id).map_or(u32::MAX, |number| number as u32);
    let flag =
        |(memory, at): (&MemorySemantics, u32)| u32::from(semantics & memory.bits() != 0) << at;
    Value::int(FENCED.iter().zip(0..).map(flag).sum()).unsigned()
}
