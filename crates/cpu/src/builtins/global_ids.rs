//! Recognises how CUDA and HIP spell the global id and the global size.
//!
//! ```text
//! blockIdx.x * blockDim.x + threadIdx.x    =>    get_global_id(0)
//! gridDim.x * blockDim.x                   =>    get_global_size(0)
//! ```
//!
//! A kernel that asks nothing else cannot tell how it is grouped, so it may be regrouped. And the sum is known not
//! to wrap. This works on IR as a front end leaves it, since the signature depends on it.

use lanefold_ir::{Builtin, Query, mangling};
use lanefold_llvm::{Builder, Function, Inst, Module, Opcode, Value};
use rustc_hash::FxHashSet;

/// No id or size of a grid loses bits in this many.
const MIN_BITS: u32 = 32;

/// For a module whose launches have no offset.
pub fn recognise_global_ids(module: &Module) {
    for accessor in module.definitions().filter(|&it| is_accessor(it)) {
        accessor.calls().into_iter().for_each(|call| _ = call.inline());
    }
    let is_size =
        |it: &Function| matches!(Builtin::of(*it), Some(Builtin::WorkItem(Query::LocalSize, _)));
    let calls = module.declarations().filter(is_size).flat_map(Function::calls);
    let users: FxHashSet<_> = calls.map(Inst::function).collect();
    for function in module.definitions().filter(|it| users.contains(it)) {
        let is_integer =
            |it: &Inst| it.opcode() == Opcode::Alloca && it.allocated_type().int_bits().is_some();
        function.promote_to_registers(
            function.entry().insts().into_iter().filter(is_integer).collect(),
        );
        for inst in function.insts().into_iter().filter(|it| !it.is_erased()) {
            match inst.opcode() {
                Opcode::Add => {
                    join(inst, Query::GlobalId, first_id, |it| along(it, Query::LocalId))
                }
                Opcode::Mul => join(
                    inst,
                    Query::GlobalSize,
                    |it| along(it, Query::GroupCount),
                    |it| along(it, Query::LocalSize),
                ),
                _ => {}
            }
        }
    }
}

/// Whether it only returns an id or a size.
fn is_accessor(function: Function) -> bool {
    let end = function.entry().terminator();
    end.opcode() == Opcode::Ret
        && end.operands().any(|result| query_of(result).is_some())
        && function.entry().insts().len() <= 3
}

/// Among the terms of a sum or the factors of a product, replaces two of one dimension with a query.
fn join<'m>(
    root: Inst<'m>,
    query: Query,
    one: impl Fn(Value<'m>) -> Option<u64>,
    other: impl Fn(Value<'m>) -> Option<u64>,
) {
    let (mut nodes, mut leaves) = (vec![root], Vec::new());
    for at in 0.. {
        let Some(&node) = nodes.get(at) else { break };
        for (index, operand) in node.operands().enumerate() {
            let is_inner = |it: &Inst| it.opcode() == root.opcode() && it.uses().len() == 1;
            match operand.as_inst().filter(is_inner) {
                Some(inner) => nodes.push(inner),
                None => leaves.push((node, index, operand)),
            }
        }
    }
    let with_partner = |&first: &(_, _, Value<'m>)| {
        let dimension = one(first.2)?;
        Some((first, *leaves.iter().find(|it| other(it.2) == Some(dimension))?, dimension))
    };
    let Some((first, second, dimension)) = leaves.iter().find_map(with_partner) else { return };
    let (module, ty, b) = (root.module(), root.ty(), Builder::before(first.0));
    let name = if query == Query::GlobalId { "get_global_id" } else { "get_global_size" };
    let asks = module.int_type(64).function(&[module.int_type(32)]);
    let answer = b.call(
        module.declare(&mangling::join(name, "j"), asks),
        &[module.const_i32(dimension as i64)],
    );
    first.0.set_operand(first.1, b.resize(answer.value(), ty, false));
    second.0.set_operand(second.1, ty.const_int((root.opcode() == Opcode::Mul).into()));
    // The partial results are others now.
    nodes.into_iter().for_each(Inst::drop_assumptions);
    erase_if_unused(first.2);
    erase_if_unused(second.2);
}

/// The dimension of `blockIdx.x * blockDim.x`.
fn first_id(value: Value) -> Option<u64> {
    let product = value.as_inst().filter(|it| it.opcode() == Opcode::Mul)?;
    let dimension = |query| product.operands().find_map(|factor| along(factor, query));
    dimension(Query::GroupId).filter(|&it| Some(it) == dimension(Query::LocalSize))
}

fn along(value: Value, wanted: Query) -> Option<u64> {
    query_of(value).filter(|&(query, _)| query == wanted).map(|(_, dimension)| dimension)
}

fn query_of(value: Value) -> Option<(Query, u64)> {
    let inst = value.as_inst().filter(|it| it.ty().int_bits() >= Some(MIN_BITS))?;
    if matches!(inst.opcode(), Opcode::Trunc | Opcode::ZExt | Opcode::SExt) {
        return query_of(inst.operand(0));
    }
    let Builtin::WorkItem(query, fixed) = Builtin::called_by(inst)? else { return None };
    Some((query, fixed.map(u64::from).or_else(|| inst.operand(0).as_uint())?))
}

/// For queries, and arithmetic on them.
fn erase_if_unused(value: Value) {
    if let Some(inst) = value.as_inst().filter(|it| !it.is_erased() && !it.is_used()) {
        let operands: Vec<_> = inst.operands().collect();
        inst.erase();
        operands.into_iter().for_each(erase_if_unused);
    }
}
