//! Decides which functions can run in SIMD lanes.
//!
//! Lanes take turns at each call of the host's code. That is wrong for a pair such as the two ends of a
//! lock or of a static variable's initialisation, and gains nothing elsewhere. A kernel with such an
//! obstacle runs as the host's own code, one element after another on each thread.

use lanefold_ir::names::attribute::MAY_CALL_ANYTHING;
use lanefold_llvm::{CallingConvention, Function, Inst, Module, Opcode, TypeKind, Value};
use lanefold_passes::analysis::calls::callees;
use lanefold_passes::analysis::graph::{Nodes, reachable};

use crate::demangle;
use crate::frontends::cxx::{CATCHES, maths, reachability};

/// Whether a kernel gets a copy of a function that it calls, rather than calling the host's.
pub(super) fn is_copied(function: Function) -> bool {
    !function.is_declaration()
        && !function.is_interposable()
        && !function.attributes().has("noreturn")
        && !reachability::is_library_check(&function.name())
}

/// A function, and those that are copied with it.
pub(super) fn closure(root: Function<'_>) -> Nodes<Function<'_>> {
    reachable([root], |function| callees(function).filter(|&callee| is_copied(callee)))
}

/// The first obstacle in some functions, in words.
pub(super) fn find(functions: &Nodes<Function>) -> Option<String> {
    functions.iter().find_map(|&function| {
        let what = match function.attributes().has(CATCHES) {
            true => "a catch".into(),
            false => function.insts().into_iter().find_map(obstacle)?,
        };
        Some(format!("{what} in '{}'", demangle::of_function(&function.name())))
    })
}

fn obstacle(inst: Inst) -> Option<String> {
    if let Some(error) = reachability::forbidden(inst) {
        return Some(error.message);
    }
    let is_static = || inst.allocated_size().is_some() && inst.block() == inst.function().entry();
    match inst.opcode() {
        // The host's stack has more room for it than a kernel's.
        Opcode::Alloca if !is_static() => Some("an array of a run-time size".into()),
        Opcode::IndirectBr => Some("a computed goto".into()),
        Opcode::Call if inst.calling_convention() != CallingConvention::C => {
            Some("a special calling convention".into())
        }
        Opcode::Call => match inst.callee() {
            Some(callee) => obstacle_in_call(callee),
            // How these are passed depends on the processor, which may not be the host's.
            None if has_wide_vectors(inst) => Some("a vector argument".into()),
            None if inst.attributes().has(MAY_CALL_ANYTHING) => None,
            None => Some("a call of an unknown target".into()),
        },
        _ => None,
    }
}

fn obstacle_in_call(callee: Function) -> Option<String> {
    let name = callee.name();
    let is_harmless = match callee.intrinsic_name() {
        Some(intrinsic) => !callee.is_target_intrinsic() && !depends_on_frame(&intrinsic),
        None => {
            is_copied(callee)
                || callee.attributes().has("noreturn")
                || reachability::is_library_check(&name)
                || maths::is_stateless(callee)
        }
    };
    (!is_harmless).then(|| format!("a call of '{}'", demangle::of_function(&name)))
}

/// Whether an intrinsic depends on the function that it is in.
fn depends_on_frame(intrinsic: &str) -> bool {
    matches!(
        intrinsic.split('.').collect::<Vec<_>>()[1..],
        ["coro" | "eh" | "instrprof" | "va_copy" | "va_end" | "va_start", ..]
            | ["frameaddress" | "returnaddress" | "stacksave"]
            | ["experimental", "constrained", ..]
    )
}

fn has_wide_vectors(call: Inst) -> bool {
    let is_wide =
        |value: Value| matches!(value.ty().kind(), TypeKind::Vector(..)) && value.ty().size() > 16;
    call.operands().chain([call.value()]).any(is_wide)
}

/// Whether a flattened kernel does more with a `long double` than compute, as `<random>` does. A vector
/// of them lies in memory otherwise than an array.
pub(super) fn moves_long_double(module: &Module) -> bool {
    let is_long = |value: Value| value.ty().kind() == TypeKind::Float && value.ty().size() > 8;
    let computes = |inst: Inst| match inst.opcode() {
        Opcode::Call => inst.callee().is_some_and(Function::is_elementwise_intrinsic),
        Opcode::FAdd | Opcode::FSub | Opcode::FMul | Opcode::FDiv => true,
        opcode => opcode.is_cast() && opcode != Opcode::BitCast,
    };
    let has_long = |inst: &Inst| inst.operands().chain([inst.value()]).any(is_long);
    !module.insts().filter(has_long).all(computes)
}
