//! Turns calls of `<cmath>` into intrinsics and OpenCL's built-ins, which vectorise. Neither sets
//! `errno`; a kernel that reads it has no vector form, and keeps the C library.

use lanefold_ir::mangling;
use lanefold_ir::mangling::encode_number;
use lanefold_llvm::{Builder, Function, Inst, Module, Opcode, Type};

/// The functions that are exact, with their intrinsics.
const EXACT: [(&str, &str); 12] = [
    ("ceil", "llvm.ceil"),
    ("copysign", "llvm.copysign"),
    ("fabs", "llvm.fabs"),
    ("floor", "llvm.floor"),
    ("fma", "llvm.fma"),
    ("fmax", "llvm.maxnum"),
    ("fmin", "llvm.minnum"),
    ("nearbyint", "llvm.nearbyint"),
    ("rint", "llvm.rint"),
    ("round", "llvm.round"),
    ("sqrt", "llvm.sqrt"),
    ("trunc", "llvm.trunc"),
];

/// The functions that OpenCL has under the same name.
const BUILT_IN: [&str; 29] = [
    "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "cos", "cosh", "erf",
    "erfc", "exp", "exp10", "exp2", "expm1", "fdim", "fmod", "hypot", "ldexp", "log", "log10",
    "log1p", "log2", "pow", "sin", "sinh", "tan", "tanh",
];

/// Those that are taken from OpenCL only on a GPU, which has no C library to leave them to.
pub(crate) const BUILT_IN_ON_GPU: [&str; 5] =
    ["lgamma", "logb", "nextafter", "remainder", "tgamma"];

/// Other functions that stay the C library's, and that lanes can call in any order.
const OTHERS: [&str; 29] = [
    "__divdc3", "__divsc3", "__muldc3", "__mulsc3", "abs", "bcmp", "cabs", "carg", "ccos", "cexp",
    "clog", "cpow", "csin", "csqrt", "frexp", "ilogb", "labs", "llabs", "llrint", "llround",
    "logl", "lrint", "lround", "memchr", "memcmp", "modf", "scalbn", "strcmp", "strlen",
];

/// Whether this is one of the C library's functions that keep nothing from one call to the next.
pub(crate) fn is_stateless(function: Function) -> bool {
    let (name, others) = (function.name(), BUILT_IN_ON_GPU.iter().chain(&OTHERS));
    let mut known = EXACT.iter().map(|(name, _)| name).chain(&BUILT_IN).chain(others);
    function.is_declaration()
        && known.any(|known| [Some(name.as_str()), name.strip_suffix('f')].contains(&Some(known)))
}

/// `also` names further built-ins.
pub(crate) fn redirect(module: &Module, also: &[&str]) {
    // `<random>` takes these of constants for each number. As intrinsics they leave the loop.
    let long = module.function("logl").filter(|it| it.is_declaration());
    for call in long.into_iter().flat_map(direct_calls) {
        let log = Builder::before(call).intrinsic("llvm.log", call.ty(), &call.args());
        call.replace_with(log.value());
    }
    for function in module.declarations() {
        let Some(name) = generic_name(function) else { continue };
        let intrinsic = EXACT.iter().find(|(exact, _)| *exact == name).map(|(_, it)| *it);
        for call in direct_calls(function) {
            let b = Builder::before(call);
            let new = match intrinsic {
                Some(intrinsic) if function.intrinsic_name().is_none() => {
                    b.intrinsic(intrinsic, call.ty(), &call.args())
                }
                None if BUILT_IN.iter().chain(also).any(|known| *known == name) => {
                    b.call(built_in(module, &name, function.value_type()), &call.args())
                }
                _ => continue,
            };
            call.replace_with(new.value());
        }
    }
}

fn direct_calls(function: Function<'_>) -> Vec<Inst<'_>> {
    let fits = |call: &Inst| call.called_type() == function.value_type();
    function.calls().into_iter().filter(|call| call.opcode() == Opcode::Call).filter(fits).collect()
}

/// `sin` for `sinf`, `sin` and `llvm.sin.f32`, if the type is one that a maths function has.
fn generic_name(function: Function) -> Option<String> {
    let ty = function.value_type();
    let code = encode_number(ty.return_type()).filter(|&code| code != 'i')?;
    let params: String = ty.params().into_iter().map(encode_number).collect::<Option<_>>()?;
    let name = match function.intrinsic_name() {
        Some(name) => name.strip_prefix("llvm.")?.to_owned(),
        None if code == 'f' => function.name().strip_suffix('f')?.to_owned(),
        None => function.name(),
    };
    let expected = match name.as_str() {
        "ldexp" => format!("{code}i"),
        "fma" => code.to_string().repeat(3),
        "atan2" | "copysign" | "fdim" | "fmax" | "fmin" | "fmod" | "hypot" | "nextafter"
        | "pow" | "remainder" => code.to_string().repeat(2),
        _ => code.to_string(),
    };
    (params == expected).then_some(name)
}

fn built_in<'m>(module: &'m Module, name: &str, ty: Type<'m>) -> Function<'m> {
    let params: String = ty.params().into_iter().filter_map(encode_number).collect();
    module.declare(&mangling::join(name, &params), ty)
}

/// Makes `a * b + c` round twice, as it does in the code of a host that cannot fuse them.
pub(crate) fn unfuse(module: &Module) {
    for call in module.intrinsic_calls("llvm.fmuladd") {
        let b = Builder::before(call);
        let product = b.binary(Opcode::FMul, call.operand(0), call.operand(1));
        call.replace_with(b.binary(Opcode::FAdd, product, call.operand(2)));
    }
}
