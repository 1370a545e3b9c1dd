//! Which address space a generic pointer points into. All memory is alike on a CPU, so the address
//! decides. A frame holds local variables, then private memory, then local arguments.

use std::mem::offset_of;

use lanefold_abi::group::Group;
use lanefold_llvm::{Builder, Function, IntPredicate, Opcode, Value};

use super::{Query, group_address};
use crate::emit::Patterns;

const CONSTANT_SPACE: u32 = 4;
const LOCAL_FENCE: i64 = 1;
const GLOBAL_FENCE: i64 = 2;

#[derive(Clone, Copy)]
pub(super) enum Question {
    ToGlobal,
    ToLocal,
    ToPrivate,
    /// Only CUDA has generic pointers to constant memory.
    ToConstant,
    Fence,
}

impl Question {
    pub fn named(name: &str, declaration: Function) -> Option<Question> {
        let ty = declaration.value_type();
        let yields_pointer = ty.return_type().address_space().is_some();
        let question = match name {
            "__to_global" | "to_global" if yields_pointer => Question::ToGlobal,
            "__to_local" | "to_local" if yields_pointer => Question::ToLocal,
            "__to_private" | "to_private" if yields_pointer => Question::ToPrivate,
            "__to_constant" if yields_pointer => Question::ToConstant,
            "get_fence" if ty.return_type().int_bits().is_some() => Question::Fence,
            _ => return None,
        };
        matches!(ty.params()[..], [pointer] if pointer.address_space().is_some())
            .then_some(question)
    }

    pub fn emit<'m>(self, b: &Builder<'m>, function: Function<'m>) {
        let (module, word) = (b.module(), b.module().int_type(64));
        let (pointer, result) = (function.params()[0], function.value_type().return_type());
        let ask = |query: Query| query.ask(b, module.const_i32(0));
        let offset = b.sub(b.cast(Opcode::PtrToInt, pointer, word), ask(Query::Frame));
        let is_below = |end| b.icmp(IntPredicate::Ult, offset, end);
        let size = b.advance(group_address(b), offset_of!(Group, frame_bytes) as i64);
        // A pointer may lie just past the last local argument.
        let is_in_frame = b.icmp(IntPredicate::Ule, offset, b.read(word, size));
        let is_private =
            b.and(b.not(is_below(ask(Query::PrivateStart))), is_below(ask(Query::PrivateEnd)));
        let is_local = b.and(is_in_frame, b.not(is_private));
        let only_if = |holds: Value<'m>| {
            b.select(holds, b.cast(Opcode::AddrSpaceCast, pointer, result), result.zero())
        };
        b.ret(Some(match self {
            Question::ToGlobal => only_if(b.not(is_in_frame)),
            Question::ToLocal => only_if(is_local),
            Question::ToPrivate => only_if(is_private),
            Question::ToConstant => only_if(is_constant(b, pointer)),
            Question::Fence => {
                b.select(is_local, result.const_int(LOCAL_FENCE), result.const_int(GLOBAL_FENCE))
            }
        }));
    }
}

fn is_constant<'m>(b: &Builder<'m>, pointer: Value<'m>) -> Value<'m> {
    let module = b.module();
    let address = |pointer| b.cast(Opcode::PtrToInt, pointer, module.int_type(64));
    let mut constants = module.variables();
    constants.retain(|it| it.address_space() == CONSTANT_SPACE && it.value_type().is_sized());
    constants.into_iter().fold(module.const_bool(false), |found, variable| {
        let offset = b.sub(address(pointer), address(variable.value()));
        let size = module.const_i64(variable.value_type().size() as i64);
        b.or(found, b.icmp(IntPredicate::Ult, offset, size))
    })
}
