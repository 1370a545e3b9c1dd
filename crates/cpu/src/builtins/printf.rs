//! `printf`, as a call of the group's [`PrintFunction`](lanefold_abi::group::PrintFunction).

use std::mem::offset_of;

use lanefold_abi::group::{Group, PrintKind};
use lanefold_ir::names::attribute::CALLS_HOST;
use lanefold_ir::{Patterns, Query};
use lanefold_llvm::{Builder, Inst, Module, Opcode, TypeKind, Value};

/// Lowers the calls whose arguments OpenCL allows. Others are left to be reported.
pub(crate) fn lower_printf(module: &Module) {
    let Some(printf) = module.function("printf").filter(|printf| printf.is_declaration()) else {
        return;
    };
    let is_lowerable = |call: &Inst| {
        call.opcode() == Opcode::Call
            && call.called_operand() == printf.value()
            && call.ty().int_bits() == Some(32)
            && call.args().first().is_some_and(|format| format.ty().address_space().is_some())
            && call
                .args()
                .iter()
                .all(|arg| arg.ty().scalar().is_scalar() && arg.ty().scalar().bits() <= 64)
    };
    printf.users().into_iter().filter(is_lowerable).for_each(lower);
}

fn lower(call: Inst) {
    let (module, b) = (call.module(), Builder::before(call));
    let (word, pointer) = (module.int_type(64), module.pointer_type(0));
    let args = call.args();
    let words: Vec<_> = args[1..].iter().flat_map(|&arg| describe(&b, arg)).collect();
    let buffer = Builder::before(call.function().entry().first_insertion_point())
        .alloca(word.array(words.len() as u64));
    for (&value, at) in words.iter().zip(0..) {
        b.store(value, b.advance(buffer.value(), 8 * at));
    }
    let group = Query::group_address(&b);
    let print = b.read(pointer, b.advance(group, offset_of!(Group, print) as i64));
    let format = b.cast(Opcode::AddrSpaceCast, args[0], pointer);
    let ty = call.ty().function(&[pointer, pointer, pointer, word]);
    let status = b.call_pointer(
        ty,
        print,
        &[
            group,
            format,
            b.cast(Opcode::AddrSpaceCast, buffer.value(), pointer),
            word.const_int(words.len() as i64),
        ],
    );
    status.attributes().add(CALLS_HOST);
    call.replace_with(status.value());
}

fn describe<'m>(b: &Builder<'m>, arg: Value<'m>) -> Vec<Value<'m>> {
    let (module, word) = (b.module(), b.module().int_type(64));
    let (scalar, count) = arg.ty().lanes();
    let kind = match scalar.kind() {
        TypeKind::Float => PrintKind::Float,
        TypeKind::Pointer(_) => PrintKind::Pointer,
        _ => PrintKind::Integer,
    };
    let elements = (0..count).map(|at| {
        let element = if arg.ty().is_scalar() {
            arg
        } else {
            b.extract_element(arg, module.const_i32(at.into()))
        };
        match kind {
            PrintKind::Float => b.bitcast(b.cast(Opcode::FPExt, element, module.f64_type()), word),
            PrintKind::Pointer => b.cast(Opcode::PtrToInt, element, word),
            PrintKind::Integer => b.resize(element, word, true),
        }
    });
    [word.const_int(kind as i64), word.const_int(count.into())]
        .into_iter()
        .chain(elements)
        .collect()
}
