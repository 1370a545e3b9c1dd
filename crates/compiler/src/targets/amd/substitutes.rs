//! Takes from lanefold's own library the maths functions that libclc 22 or ROCm's libraries get wrong.

use lanefold_ir::{Convert, mangling};
use lanefold_llvm::{Function, Module};

use crate::Error;
use crate::toolchain::library;

/// Of floats, these lose subnormal numbers.
const OF_FLOATS: [&str; 7] = ["erfc", "exp", "exp2", "fmod", "remainder", "remquo", "rootn"];
/// Of doubles, the powers fail for a vast exponent, and the others lose the sign of a zero.
const OF_DOUBLES: [&str; 11] =
    ["asin", "asinpi", "atan", "atanpi", "erf", "expm1", "pow", "powr", "sin", "sincos", "tan"];
/// Of longs, this misses some overflows of its sum.
const OF_LONGS: [&str; 1] = ["mad_sat"];
/// Of floats and of doubles, `tgamma` overflows where it should vanish, and the others mistake a special value.
const OF_BOTH: [&str; 9] =
    ["clamp", "cospi", "fract", "lgamma", "lgamma_r", "sign", "sinpi", "tanpi", "tgamma"];

/// Defines the functions that `is_wrong` picks by their names and the encodings of their parameters, and
/// returns whether there were any. This must precede the library that they replace.
pub(super) fn link(module: &mut Module, is_wrong: fn(&str, &str) -> bool) -> Result<bool, Error> {
    let is_substituted = |symbol: &str| {
        mangling::split(symbol).is_some_and(|(name, params)| is_wrong(name, params))
            && library::NVIDIA.defines(symbol)
    };
    lanefold_cpu::derive_overloads(module, is_substituted);
    let mut wanted = module.functions();
    wanted.retain(|function| function.is_declaration() && is_substituted(&function.name()));
    if wanted.is_empty() {
        return Ok(false);
    }
    wanted.iter().copied().for_each(prefer_precise_form);
    let substitutes = define(&wanted)?.to_bitcode();
    module.link_library(&substitutes)?;
    Ok(true)
}

pub(super) fn is_wrong_in_libclc(name: &str, params: &str) -> bool {
    let of_its_type = match params.chars().next() {
        Some('f') => &OF_FLOATS[..],
        Some('d') => &OF_DOUBLES[..],
        Some('l') => return OF_LONGS.contains(&name),
        _ => return false,
    };
    of_its_type.contains(&name) || OF_BOTH.contains(&name)
}

/// There, `mad_sat` of longs overflows a signed sum, and a saturated NaN is the least integer and not 0.
pub(super) fn is_wrong_in_rocm(name: &str, params: &str) -> bool {
    let is_signed_saturation =
        Convert::named(name).is_some_and(|it| it.saturates && !it.is_to_unsigned);
    (name, params) == ("mad_sat", "lll")
        || (is_signed_saturation && ["f", "d", "Dh"].contains(&params))
}

/// It keeps CUDA's bound. The front end cannot ask for it, since ROCm's libraries have none.
fn prefer_precise_form(function: Function) {
    let symbol = function.name();
    let (name, params) = mangling::split(&symbol).expect("it is a built-in");
    let precise = mangling::join(&format!("precise_{name}"), params);
    if library::NVIDIA.defines(&precise) {
        function.set_name(&precise);
    }
}

/// A module that exports these functions alone. Linking the library's modules into the program would
/// bring in their other functions too.
fn define(wanted: &[Function]) -> Result<Module, Error> {
    let mut module = Module::new("substitutes");
    // The linker goes by names, and each definition brings its own type.
    for function in wanted {
        module.add_function(&function.name(), module.void_type().function(&[]));
    }
    library::NVIDIA.link(&mut module)?;
    lanefold_cpu::tell_library(&module, true);
    let is_wanted = |function: Function| wanted.iter().any(|it| it.name() == function.name());
    for function in module.definitions() {
        if !is_wanted(function) {
            function.internalize();
        }
        function.attributes().remove("target-features");
        // A call would cost the kernel a stack.
        function.attributes().remove("noinline");
        function.attributes().add("alwaysinline");
        // The error bounds assume exact division.
        function.insts().into_iter().for_each(|inst| inst.set_metadata("fpmath", None));
    }
    // AMD's private variables lie in another address space, so none may remain.
    module.run_passes("always-inline,globaldce,function(sroa)", None)?;
    Ok(module)
}
