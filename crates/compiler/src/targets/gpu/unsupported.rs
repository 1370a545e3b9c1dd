//! Finds what the code generator cannot compile, while there are source lines to name.

use lanefold_ir::names::attribute;
use lanefold_ir::{Arch, space};
use lanefold_llvm::{Function, Inst, Module, Opcode, Type, TypeKind, Variable};
use lanefold_passes::{Architecture, Diagnostic, Processor};

/// Intrinsics that become calls of the C library, which a GPU lacks: for every type, and for
/// `double` or on NVIDIA's.
const LIBRARY_MATHS: [&str; 8] = ["acos", "asin", "atan", "atan2", "cosh", "sinh", "tan", "tanh"];
const LIBRARY_MATHS_OF_DOUBLE: [&str; 11] =
    ["cos", "exp", "exp10", "exp2", "log", "log10", "log2", "pow", "powi", "sin", "sincos"];

const PRIVATE_SPACE: u32 = 5;
const LAST_SPACE: u32 = 9;
const PTX_PARAMETER_SPACE: u32 = 101;

/// An error for the first such instruction of each function, and for each such variable.
pub(super) fn find(module: &Module, processor: &Processor) -> Vec<Diagnostic> {
    let error = |what| Diagnostic::error(format!("{} does not support {what}", processor.name));
    let in_function = |function: Function| {
        let mut insts = function.insts().into_iter();
        insts.find_map(|inst| Some(error(in_instruction(inst, processor)?).at(inst)))
    };
    let of_variable = |variable: Variable| {
        let error = error(format!("{}, such as '{}'", in_variable(variable)?, variable.name()));
        Some(error.at_first_use(variable.value()))
    };
    let variables = module.variables().into_iter().filter_map(of_variable);
    variables.chain(module.functions().into_iter().filter_map(in_function)).collect()
}

fn in_variable(variable: Variable) -> Option<&'static str> {
    let is_initialised = variable.initializer().is_some_and(|value| !value.is_undefined());
    match variable.address_space() {
        space::LOCAL if is_initialised => Some("local variables with an initial value"),
        PRIVATE_SPACE => Some("private variables outside functions"),
        _ => None,
    }
}

fn in_instruction(inst: Inst, processor: &Processor) -> Option<String> {
    let is_nvidia = processor.architecture == Architecture::Nvptx;
    match inst.address().and_then(|address| address.ty().address_space()) {
        Some(space::GENERIC) if !processor.has_flat_addresses => {
            return Some("access through a generic pointer".into());
        }
        Some(space) if space > LAST_SPACE && !(is_nvidia && space == PTX_PARAMETER_SPACE) => {
            return Some(format!("address space {space}"));
        }
        Some(_) if !inst.accessed_type().is_sized() => return Some("scalable vectors".into()),
        _ => {}
    }
    match inst.opcode() {
        Opcode::VAArg if !is_nvidia => Some("the va_arg instruction".into()),
        Opcode::Invoke | Opcode::Resume | Opcode::LandingPad => Some("exceptions".into()),
        Opcode::IndirectBr => Some("computed jumps".into()),
        Opcode::Call if !is_nvidia && inst.attributes().has(attribute::INLINE_PTX) => {
            Some("inline PTX".into())
        }
        Opcode::Call => in_intrinsic(inst, &inst.intrinsic_name()?, is_nvidia),
        Opcode::Load | Opcode::Store | Opcode::Phi | Opcode::Select | Opcode::BitCast => None,
        _ => {
            let mut types = inst.operands().map(|operand| operand.ty()).chain([inst.ty()]);
            types.find(|&ty| float_bits(ty) > 64).map(|ty| format!("arithmetic on {ty}"))
        }
    }
}

fn in_intrinsic(call: Inst, name: &str, is_nvidia: bool) -> Option<String> {
    let operation = name.trim_start_matches("llvm.");
    let bits = call.args().first().map_or(0, |arg| float_bits(arg.ty()));
    let own = if is_nvidia { Arch::Nvptx } else { Arch::Amdgcn };
    let is_own = Arch::of_intrinsic(name).is_some_and(|(arch, _)| arch == own);
    let is_missing = (call.callee()?.is_target_intrinsic() && !is_own)
        || LIBRARY_MATHS.contains(&operation)
        || ((bits >= 64 || is_nvidia) && LIBRARY_MATHS_OF_DOUBLE.contains(&operation));
    Some(format!("the intrinsic '{}'", call.callee()?.name())).filter(|_| is_missing)
}

/// The width of a floating-point type or of its elements, and 0 for any other.
fn float_bits(ty: Type) -> u64 {
    let scalar = ty.scalar();
    if scalar.kind() == TypeKind::Float { scalar.bits() } else { 0 }
}
