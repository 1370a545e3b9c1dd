//! Uses the GPU's quicker arithmetic where it keeps the error bounds that OpenCL sets.

use lanefold_ir::{Patterns, mangling};
use lanefold_llvm::{Builder, Inst, Module, Opcode};

use crate::Options;

/// Clang's metadata on an operation that need not be rounded correctly.
pub(super) const ERROR_BOUND: &str = "fpmath";

/// Their `native_` forms are within 2 ulp.
const NEARLY_EXACT: [&str; 2] = ["sqrt", "rsqrt"];
/// Theirs keep the bounds of `-cl-fast-relaxed-math`.
const RELAXED: [&str; 8] = ["cos", "exp", "exp10", "exp2", "log", "log2", "powr", "sin"];

/// This precedes the library, whose own calls must stay exact.
pub(super) fn choose_functions(module: &Module, options: &Options, is_opencl: bool) {
    if !is_opencl || options.has_any(&["-cl-fp32-correctly-rounded-divide-sqrt"]) {
        return;
    }
    let is_relaxed = options.has_any(&["-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations"]);
    for function in module.functions() {
        // Keeping subnormal numbers is allowed, and a function that flushes them cannot inline the library.
        function.attributes().remove("denormal-fp-math-f32");
        let symbol = function.name();
        let Some((name, params)) = mangling::split(&symbol) else { continue };
        if function.is_declaration()
            && function.value_type().return_type().scalar() == module.f32_type()
            && (NEARLY_EXACT.contains(&name) || (is_relaxed && RELAXED.contains(&name)))
        {
            let symbol = mangling::join(&format!("native_{name}"), params);
            match module.function(&symbol) {
                Some(known) if known.is_declaration() => function.replace_uses_with(known.value()),
                Some(_) => {}
                None => function.set_name(&symbol),
            }
        }
    }
}

/// Division of floats that may be 2.5 ulp off becomes `div.full`, which is at most 2 off.
pub(super) fn relax_divisions(module: &Module) {
    let float = module.f32_type();
    let may_be_rough = |inst: &Inst| {
        let bound = inst.metadata(ERROR_BOUND).and_then(|node| node.operand(0)?.as_constant());
        inst.opcode() == Opcode::FDiv
            && inst.ty().scalar() == float
            && bound == Some(float.const_float(2.5))
    };
    for division in module.insts().filter(may_be_rough) {
        let (b, ty) = (Builder::before(division), division.ty());
        let [dividends, divisors] = [0, 1].map(|at| b.scalars(division.operand(at)));
        let divide = |(x, y)| b.intrinsic("llvm.nvvm.div.full", float, &[x, y]).value();
        division.replace_with(b.assemble(ty, &mut dividends.into_iter().zip(divisors).map(divide)));
    }
}
