//! Makes calls agree with functions whose types differ from theirs only in the names of structs.
//!
//! LLVM's linker merges a struct with any that has the same fields, so two files may disagree on one function.

use lanefold_ir::Patterns;
use lanefold_llvm::{Builder, Inst, Module, Opcode, Type, TypeKind, Value};

pub(super) fn conform_calls(module: &Module) {
    let differs = |call: &Inst| {
        let types = call.callee().map(|callee| (callee.value_type(), call.called_type()));
        types.is_some_and(|(one, other)| one != other && are_alike(one, other))
    };
    let calls = module.functions().into_iter().flat_map(|function| function.calls());
    calls.filter(|call| call.opcode() == Opcode::Call).filter(differs).for_each(conform);
}

pub(super) fn are_alike<'m>(one: Type<'m>, other: Type<'m>) -> bool {
    let pairwise = |ones: Vec<Type<'m>>, others: Vec<Type<'m>>| {
        ones.len() == others.len() && ones.into_iter().zip(others).all(|(a, b)| are_alike(a, b))
    };
    match (one.kind(), other.kind()) {
        _ if one == other => true,
        (TypeKind::Struct, TypeKind::Struct) => pairwise(one.fields(), other.fields()),
        (TypeKind::Array(a, length), TypeKind::Array(b, same)) => length == same && are_alike(a, b),
        (TypeKind::Function, TypeKind::Function) => {
            !one.is_variadic()
                && !other.is_variadic()
                && are_alike(one.return_type(), other.return_type())
                && pairwise(one.params(), other.params())
        }
        _ => false,
    }
}

fn conform<'m>(call: Inst<'m>) {
    let (b, callee) = (Builder::before(call), call.callee().expect("it is direct"));
    let convert = |value: Value<'m>, ty: Type<'m>| match value.ty() == ty {
        true => value,
        false => b.assemble(ty, &mut b.scalars(value).into_iter()),
    };
    let pairs = call.args().into_iter().zip(callee.value_type().params());
    let new = b.call(callee, &Vec::from_iter(pairs.map(|(arg, ty)| convert(arg, ty))));
    (0..call.args().len())
        .for_each(|at| new.param_attributes(at).extend(call.param_attributes(at)));
    if !call.ty().is_void() {
        call.replace_uses_with(convert(new.value(), call.ty()));
    }
    call.erase();
}
