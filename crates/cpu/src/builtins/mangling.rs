//! The Itanium names of OpenCL's built-ins.

use lanefold_llvm::{Builder, Function, Module, Opcode, Value};
use lanefold_passes::analysis::mangling;

/// Functions whose `native_` and `half_` forms libclc leaves to the scalar maths library. Its full
/// versions vectorise, and so are faster as well as more exact.
const BETTER_IN_FULL: [&str; 10] =
    ["cos", "exp", "exp10", "exp2", "log", "log10", "log2", "powr", "sin", "tan"];

/// How clang spells address spaces for a CPU's triple, where all pointers count as global.
const NAMED_SPACES: [&str; 5] =
    ["U8CLglobal", "U7CLlocal", "U9CLprivate", "U9CLgeneric", "U10CLconstant"];

/// A symbol, split into the name in the source and the encoding of the parameters.
#[derive(Clone, Copy)]
pub(super) struct Name<'a> {
    pub base: &'a str,
    pub params: &'a str,
}

impl<'a> Name<'a> {
    pub fn of(symbol: &'a str) -> Self {
        let (base, params) = mangling::split(symbol).unwrap_or((symbol, ""));
        Name { base, params }
    }
}

/// Makes each declared built-in forward to the overload that libclc has for it, where that differs.
/// libclc has none for generic pointers, and all memory is alike here, so they count as global.
pub fn redirect_to_library(module: &Module) {
    let spaces: &[(u32, u32)] =
        if module.triple().starts_with("spir") { &[(4, 1), (2, 4)] } else { &[(0, 1), (5, 1)] };
    for function in module.functions().into_iter().filter(|function| function.is_declaration()) {
        let symbol = function.name();
        let Name { base, params } = Name::of(&symbol);
        let reduced = base.strip_prefix("native_").or(base.strip_prefix("half_"));
        let base = reduced.filter(|full| BETTER_IN_FULL.contains(full)).unwrap_or(base);
        let rename = |params: String, (from, to): &(u32, u32)| {
            params.replace(&format!("U3AS{from}"), &format!("U3AS{to}"))
        };
        let numbered = NAMED_SPACES
            .iter()
            .fold(params.to_owned(), |params, name| params.replace(name, "U3AS1"));
        let renamed = spaces.iter().fold(numbered, rename);
        let target = format!("_Z{}{base}{renamed}", base.len());
        if !params.is_empty() && target != symbol {
            super::define_as(function, |builder, function| {
                forward(builder, function, &target, spaces)
            });
        }
    }
}

fn forward<'m>(builder: &Builder<'m>, function: Function<'m>, target: &str, spaces: &[(u32, u32)]) {
    let module = function.module();
    let convert = |param: Value<'m>| match spaces
        .iter()
        .find(|(from, _)| param.ty().address_space() == Some(*from))
    {
        Some(&(_, to)) => builder.cast(Opcode::AddrSpaceCast, param, module.pointer_type(to)),
        None => param,
    };
    let args: Vec<_> = function.params().into_iter().map(convert).collect();
    let result = function.value_type().return_type();
    let ty = result.function(&args.iter().map(|arg| arg.ty()).collect::<Vec<_>>());
    let callee = module.function(target).unwrap_or_else(|| module.add_function(target, ty));
    let call = builder.call_pointer(ty, callee.value(), &args);
    builder.ret((!result.is_void()).then(|| call.value()));
}
