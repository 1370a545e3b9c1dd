//! Uses the GPU's quicker arithmetic where it keeps the error bounds that OpenCL sets.

use lanefold_ir::mangling;
use lanefold_llvm::{Builder, Function, Inst, Module, Opcode};

use crate::Options;

/// Clang's mark on an operation that need not be rounded correctly.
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
            && function.value_type().return_type().lanes().0 == module.f32_type()
            && (NEARLY_EXACT.contains(&name) || (is_relaxed && RELAXED.contains(&name)))
        {
            let native = format!("native_{name}");
            let symbol = format!("_Z{}{native}{params}", native.len());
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
            && inst.ty().lanes().0 == float
            && bound == Some(float.const_float(2.5))
    };
    for division in module.functions().into_iter().flat_map(Function::insts).filter(may_be_rough) {
        let (b, ty) = (Builder::before(division), division.ty());
        let operands = [division.operand(0), division.operand(1)];
        let divide = |pair: [_; 2]| b.intrinsic("llvm.nvvm.div.full", float, &pair).value();
        let lanes = (0..ty.lanes().1).map(|lane| module.const_i32(lane.into()));
        division.replace_with(match ty.is_scalar() {
            true => divide(operands),
            false => lanes.fold(ty.poison(), |vector, lane| {
                let quotient = divide(operands.map(|operand| b.extract_element(operand, lane)));
                b.insert_element(vector, quotient, lane)
            }),
        });
    }
}
