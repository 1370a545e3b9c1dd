//! Turns calls of the C maths library, and of the header's `__opencl_` functions, into calls of
//! OpenCL's built-ins. The first also arrive as intrinsics, from the inline functions of `<cmath>`.

use lanefold_ir::{Arch, mangling};
use lanefold_llvm::{Builder, Function, Module, Opcode, Type};

const PREFIX: &str = "__opencl_";
const LIBDEVICE_PREFIX: &str = "__nv_";

/// The functions that C and OpenCL C share, and that are more than an instruction or two.
#[rustfmt::skip]
const MATHS: [&str; 40] = [
    "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "cos", "cosh", "cospi", "erf",
    "erfc", "exp", "exp10", "exp2", "expm1", "fdim", "fmod", "frexp", "hypot", "ilogb", "ldexp", "lgamma",
    "log", "log10", "log1p", "log2", "logb", "modf", "nextafter", "pow", "remainder", "remquo", "sin",
    "sinh", "sinpi", "tan", "tanh", "tgamma",
];

/// Those for which CUDA states a smaller error than the usual form in our library has, with the bits of
/// their types. They have a `precise_` form there.
const PRECISE: [(&str, &[u64]); 6] = [
    ("cospi", &[32]),
    ("erfc", &[32, 64]),
    ("log1p", &[32, 64]),
    ("sinpi", &[32]),
    ("tan", &[64]),
    ("tanh", &[32, 64]),
];

pub(crate) fn map_to_opencl(module: &Module) {
    // A program's own `clamp(float, float, float)` has the symbol of OpenCL's, which the library calls
    // and AMD's optimiser knows.
    for function in module.definitions().filter(|function| !function.is_kernel()) {
        function.internalize();
        function.attributes().add("nobuiltin");
    }
    for function in module.declarations() {
        if let Some(symbol) = opencl_symbol(function) {
            function.merge_into(declare(module, &symbol, function.value_type()).global());
        }
    }
    for remainder in module.insts().filter(|inst| inst.opcode() == Opcode::FRem) {
        let ty = remainder.ty().function(&[remainder.ty(); 2]);
        if let Some(symbol) = mangle("fmod", ty) {
            let operands: Vec<_> = remainder.operands().collect();
            let call = Builder::before(remainder).call(declare(module, &symbol, ty), &operands);
            remainder.replace_with(call.value());
        }
    }
}

fn opencl_symbol(function: Function) -> Option<String> {
    let symbol = function.name();
    if let Some((name, params)) = mangling::split(&symbol) {
        return Some(mangling::join(name.strip_prefix(PREFIX)?, params));
    }
    let intrinsic = function.intrinsic_name();
    let name = intrinsic.as_deref().map_or(symbol.as_str(), |name| &name["llvm.".len()..]);
    let name = name.trim_start_matches(LIBDEVICE_PREFIX).replace("scalbn", "ldexp");
    let is_meant = |known: &&str| name == *known || name.strip_suffix('f') == Some(known);
    let (name, ty) = (MATHS.into_iter().find(is_meant)?, function.value_type());
    let usual = mangle(name, ty)?;
    let has_our_library = Arch::of(function.module()) == Some(Arch::Nvptx);
    let bits = ty.return_type().bits();
    match PRECISE.iter().any(|(it, widths)| *it == name && widths.contains(&bits)) {
        true if has_our_library => mangle(&format!("precise_{name}"), ty),
        _ => Some(usual),
    }
}

/// `None` for types that OpenCL's function lacks, such as an intrinsic's pair of results.
fn mangle(name: &str, ty: Type) -> Option<String> {
    let code = mangling::encode_number;
    code(ty.return_type())?;
    let params = ty.params();
    let param = |&param: &Type| match param.address_space() {
        Some(_) if name == "modf" => Some(format!("P{}", code(params[0])?)),
        Some(_) => Some("Pi".into()),
        None => code(param).map(String::from),
    };
    Some(mangling::join(name, &params.iter().map(param).collect::<Option<String>>()?))
}

fn declare<'m>(module: &'m Module, symbol: &str, ty: Type<'m>) -> Function<'m> {
    if let Some(own) = module.function(symbol).filter(|function| !function.is_declaration()) {
        own.set_name(&format!("{symbol}.own"));
    }
    module.declare(symbol, ty)
}
