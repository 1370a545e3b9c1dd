//! Which address space a generic pointer points into. All memory is alike on a CPU, so the address
//! decides. A frame holds local variables, then private memory, then local arguments.

use std::mem::offset_of;

use lanefold_abi::group::Group;
use lanefold_ir::{Patterns, Query, SpaceQuery, space};
use lanefold_llvm::{Builder, Function, IntPredicate, Opcode, Value};

const LOCAL_FENCE: i64 = 1;
const GLOBAL_FENCE: i64 = 2;

pub(super) fn emit<'m>(question: SpaceQuery, b: &Builder<'m>, function: Function<'m>) {
    let (module, word) = (b.module(), b.module().int_type(64));
    let (pointer, result) = (function.params()[0], function.value_type().return_type());
    let ask = |query: Query| query.ask(b, module.const_i32(0));
    let offset = b.sub(b.cast(Opcode::PtrToInt, pointer, word), ask(Query::Frame));
    let is_below = |end| b.icmp(IntPredicate::Ult, offset, end);
    let size = b.advance(Query::group_address(b), offset_of!(Group, frame_bytes) as i64);
    // A pointer may lie just past the last local argument.
    let is_in_frame = b.icmp(IntPredicate::Ule, offset, b.read(word, size));
    let is_private =
        b.and(b.not(is_below(ask(Query::PrivateStart))), is_below(ask(Query::PrivateEnd)));
    let is_local = b.and(is_in_frame, b.not(is_private));
    let only_if = |holds: Value<'m>| {
        b.select(holds, b.cast(Opcode::AddrSpaceCast, pointer, result), result.zero())
    };
    b.ret(Some(match question {
        SpaceQuery::ToGlobal => only_if(b.not(is_in_frame)),
        SpaceQuery::ToLocal => only_if(is_local),
        SpaceQuery::ToPrivate => only_if(is_private),
        SpaceQuery::ToConstant => only_if(is_constant(b, pointer)),
        SpaceQuery::Fence => {
            b.select(is_local, result.const_int(LOCAL_FENCE), result.const_int(GLOBAL_FENCE))
        }
    }));
}

fn is_constant<'m>(b: &Builder<'m>, pointer: Value<'m>) -> Value<'m> {
    let module = b.module();
    let address = |pointer| b.cast(Opcode::PtrToInt, pointer, module.int_type(64));
    let mut constants = module.variables();
    constants.retain(|it| it.address_space() == space::CONSTANT && it.value_type().is_sized());
    constants.into_iter().fold(module.const_bool(false), |found, variable| {
        let offset = b.sub(address(pointer), address(variable.value()));
        let size = module.const_i64(variable.value_type().size() as i64);
        b.or(found, b.icmp(IntPredicate::Ult, offset, size))
    })
}
