//! The instructions within a block. Each family yields the result of one that it knows, and else `None`.

mod arithmetic;
mod atomics;
mod bits;
mod comparisons;
mod composites;
mod conversions;
mod enqueue;
mod groups;
mod images;
mod memory;
mod opencl_std;
mod pipes;
mod sub_groups;

use spirv::Op;

use crate::binary::Instruction;
use crate::body::{Body, Local};
use crate::error::{Result, ensure};
use crate::module::{InstructionSet, has_no_effect};
use crate::value::{Value, list};

type Family = fn(&Body, Instruction) -> Result<Option<Value>>;

const FAMILIES: [Family; 14] = [
    memory::emit,
    arithmetic::emit,
    comparisons::emit,
    conversions::emit,
    composites::emit,
    bits::emit,
    opencl_std::emit,
    call,
    atomics::emit,
    groups::emit,
    sub_groups::emit,
    images::emit,
    pipes::emit,
    enqueue::emit,
];

/// Whether an instruction is only a hint or debug information.
pub fn is_ignored(b: &Body, inst: Instruction) -> bool {
    match inst.op {
        Op::SelectionMerge | Op::LifetimeStart | Op::LifetimeStop | Op::AssumeTrueKHR => true,
        Op::ExtInst => {
            let set = inst.word(2).and_then(|id| b.globals.instruction_set(id));
            set == Ok(InstructionSet::NonSemantic)
        }
        op => has_no_effect(op),
    }
}

pub fn translate(b: &Body, inst: Instruction) -> Result {
    let result = FAMILIES.iter().find_map(|emit| emit(b, inst).transpose());
    let result = result.unwrap_or_else(|| Err(inst.unsupported()))?;
    if result.ty.is_void() {
        return Ok(());
    }
    let ty = b.result_type(inst)?;
    ensure(result.ty == ty, "the result has another type")?;
    // Only the declared type knows what a pointer leads to.
    b.define(inst.word(1)?, Local::Value(Value { ty, ..result }))
}

fn call(b: &Body, inst: Instruction) -> Result<Option<Value>> {
    if inst.op != Op::FunctionCall {
        return Ok(None);
    }
    let (callee, args) = (b.globals.function(inst.word(2)?)?, b.all_values(inst.rest(3))?);
    // IR allows a call to differ from its function.
    let fits = args.iter().map(|arg| &arg.ty).eq(callee.params.iter().map(|(_, ty)| ty));
    ensure(fits, "the arguments do not fit the function")?;
    let (result, symbol) = (&callee.result, &callee.symbol);
    Ok(Some(b.emit(result, format_args!("call {result} {symbol}({})", list(args)))))
}
