//! Calls of the CPU's library.

use lanefold_ir::mangling;
use lanefold_ir::names::symbol::INTERNAL_PREFIX;
use lanefold_llvm::{Builder, Type, TypeKind, Value};

/// What `library/cpu/nvvm.cl` defines for one of LLVM's intrinsics for NVIDIA's GPUs.
pub fn nvvm<'m>(b: &Builder<'m>, name: &str, result: Type<'m>, args: &[Value<'m>]) -> Value<'m> {
    call(b, &format!("{INTERNAL_PREFIX}llvm.nvvm.{name}"), result, args)
}

/// What `library/cpu/ptx.cl` defines.
pub fn ptx<'m>(b: &Builder<'m>, name: &str, result: Type<'m>, args: &[Value<'m>]) -> Value<'m> {
    call(b, &ptx_symbol(name), result, args)
}

pub fn ptx_symbol(name: &str) -> String {
    format!("{INTERNAL_PREFIX}ptx.{name}")
}

/// A built-in of OpenCL C that takes numbers. Its integers have 32 or 64 bits.
pub fn opencl<'m>(
    b: &Builder<'m>,
    name: &str,
    result: Type<'m>,
    args: &[Value<'m>],
    is_signed: bool,
) -> Value<'m> {
    let code = |arg: &Value| match (arg.ty().kind(), is_signed) {
        (TypeKind::Int(64), true) => 'l',
        (TypeKind::Int(64), false) => 'm',
        (TypeKind::Int(32), false) => 'j',
        _ => mangling::encode_number(arg.ty()).expect("it is a number"),
    };
    call(b, &mangling::join(name, &args.iter().map(code).collect::<String>()), result, args)
}

fn call<'m>(b: &Builder<'m>, symbol: &str, result: Type<'m>, args: &[Value<'m>]) -> Value<'m> {
    let ty = result.function(&args.iter().map(|arg| arg.ty()).collect::<Vec<_>>());
    b.call(b.module().declare(symbol, ty), args).value()
}
