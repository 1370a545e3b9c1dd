//! Derives the overloads that the library leaves out. It has scalar functions and generic pointers.
//!
//! ```text
//! vload4(size_t, const local int *)   calls  vload4(size_t, const generic int *)
//! ldexp(float4, int)                  calls  ldexp(float, int) for each element
//! isnan(float4)                       calls  each_isnan(float), since the library has that
//! convert_int4_sat_rte(char4)         calls  convert_int_sat(char) for each element
//! ```

use lanefold_ir::edit::define_as;
use lanefold_ir::mangling::{self, MangledParam, Name};
use lanefold_ir::{Arch, Patterns};
use lanefold_llvm::{Builder, Function, Machine, Module, Opcode, Type, TypeKind, Value};

/// The library's question whether the processor has a fused multiply-add.
const HAS_FMA: &str = "lanefold.has_fma";

/// Gives a body to each declared built-in that the library lacks, but can serve.
pub fn derive_overloads(module: &Module, is_in_library: impl Fn(&str) -> bool) {
    for function in module.declarations() {
        let symbol = function.name();
        if !is_in_library(&symbol)
            && let Some(derivation) = derive(Name::of(&symbol), function, &is_in_library)
        {
            define_as(function, |builder, function| derivation.emit(builder, function));
        }
    }
}

/// Tells the linked library of a CPU.
pub(crate) fn describe_processor(module: &Module, machine: &Machine) {
    let has_fma = Arch::of_triple(&machine.triple()) != Some(Arch::X86)
        || machine.features().split(',').any(|feature| feature == "+fma");
    tell_library(module, has_fma);
}

/// Answers what the linked library asks about the processor.
pub fn tell_library(module: &Module, has_fma: bool) {
    let calls = module.calls_of(HAS_FMA);
    for call in calls.into_iter().filter(|call| call.ty().int_bits() == Some(1)) {
        call.replace_with(module.const_bool(has_fma));
    }
}

enum Derivation {
    /// Calls a function whose pointers are generic.
    Forward(String),
    /// Calls a function for each element. A pointer advances by the given bytes from one to the next.
    EachElement { target: String, strides: Vec<i64> },
    /// `shuffle` or `shuffle2`.
    Shuffle,
}

fn derive(
    name: Name,
    declaration: Function,
    is_in_library: impl Fn(&str) -> bool,
) -> Option<Derivation> {
    let find = |base: &str, params: &str| {
        Some(Name { base, params }.symbol()).filter(|symbol| is_in_library(symbol))
    };
    let generic = mangling::without_spaces(name.params);
    let base = match name.base {
        "async_work_group_strided_copy" if mangling::starts_local(name.params) => "strided_copy_in",
        "async_work_group_strided_copy" => "strided_copy_out",
        base => base,
    };
    if let Some(target) = find(base, &generic) {
        return Some(Derivation::Forward(target));
    }

    let (params, ty) = (mangling::decode(&generic)?, declaration.value_type());
    if !is_passed_plainly(&params, &ty.params()) {
        return None;
    }
    if is_shuffle(name.base, ty) {
        return Some(Derivation::Shuffle);
    }
    let lanes = ty.return_type().lanes().1;
    let is_elementwise = params.iter().map(|param| param.lanes).max() == Some(lanes)
        && params.iter().all(|param| param.lanes == lanes || param.lanes == 1)
        && !base.ends_with("normalize");
    let (base, scalars) =
        (scalar_name(name.base, params.first()?), mangling::encode_scalars(&params));
    let target = find(&format!("each_{base}"), &scalars).or_else(|| find(&base, &scalars))?;
    let strides = params.iter().map(|param| element_size(param.scalar)).collect();
    is_elementwise.then_some(Derivation::EachElement { target, strides })
}

/// A CPU's calling convention passes some vectors as integers or in memory.
fn is_passed_plainly(params: &[MangledParam], types: &[Type]) -> bool {
    let agrees = |(param, ty): (&MangledParam, &Type)| match ty.address_space() {
        Some(_) => param.is_pointer,
        None => !param.is_pointer && ty.lanes().1 == param.lanes,
    };
    params.len() == types.len() && params.iter().zip(types).all(agrees)
}

fn is_shuffle(base: &str, ty: Type) -> bool {
    let (params, (element, lanes)) = (ty.params(), ty.return_type().lanes());
    let (source, mask) = match (base, &params[..]) {
        ("shuffle", &[source, mask]) => (source, mask),
        ("shuffle2", &[source, second, mask]) if second == source => (source, mask),
        _ => return false,
    };
    matches!(source.kind(), TypeKind::Vector(of, count) if of == element && count.is_power_of_two())
        && matches!(mask.kind(), TypeKind::Vector(of, count) if of.int_bits().is_some() && count == lanes)
}

/// A conversion's name loses its width, and between integers its rounding mode.
fn scalar_name(base: &str, first: &MangledParam) -> String {
    if !base.starts_with("convert_") {
        return base.into();
    }
    let name = base.replace(|letter: char| letter.is_ascii_digit(), "");
    let rounds = ["Dh", "f", "d"].contains(&first.scalar)
        || ["half", "float", "double"].iter().any(|real| name.contains(real));
    match name.rsplit_once("_rt") {
        Some((stem, "e" | "n" | "p" | "z")) if !rounds => stem.into(),
        _ => name,
    }
}

fn element_size(scalar: &str) -> i64 {
    match scalar {
        "c" | "h" => 1,
        "s" | "t" | "Dh" => 2,
        "i" | "j" | "f" => 4,
        _ => 8,
    }
}

impl Derivation {
    fn emit<'m>(&self, b: &Builder<'m>, function: Function<'m>) {
        let (module, params) = (b.module(), function.params());
        let result = function.value_type().return_type();
        let value = match self {
            Derivation::Forward(target) => {
                let args: Vec<_> = params.iter().map(|&param| generic(b, param)).collect();
                call(b, target, result, &args)
            }
            Derivation::EachElement { target, strides } => assemble(b, result, |lane| {
                let element = |(&param, stride): (&Value<'m>, &i64)| match param.ty().kind() {
                    TypeKind::Vector(..) => b.extract_element(param, module.const_i32(lane)),
                    TypeKind::Pointer(_) => generic(b, b.advance(param, lane * stride)),
                    _ => param,
                };
                let args: Vec<_> = params.iter().zip(strides).map(element).collect();
                call(b, target, result.scalar(), &args)
            }),
            Derivation::Shuffle => {
                let (&mask, sources) = params.split_last().expect("it has been checked");
                let count = sources.len() as u32 * sources[0].ty().lanes().1;
                let all = b.shuffle(sources[0], sources[sources.len() - 1], 0..count);
                let indices = b.and(mask, mask.ty().const_int(i64::from(count) - 1));
                assemble(b, result, |lane| {
                    b.extract_element(all, b.extract_element(indices, module.const_i32(lane)))
                })
            }
        };
        b.ret((!result.is_void()).then_some(value));
    }
}

fn assemble<'m>(b: &Builder<'m>, ty: Type<'m>, element: impl Fn(i64) -> Value<'m>) -> Value<'m> {
    let TypeKind::Vector(_, lanes) = ty.kind() else { return element(0) };
    (0..lanes.into()).fold(ty.poison(), |vector, lane| {
        b.insert_element(vector, element(lane), b.module().const_i32(lane))
    })
}

fn generic<'m>(b: &Builder<'m>, value: Value<'m>) -> Value<'m> {
    match value.ty().address_space() {
        Some(_) => b.cast(Opcode::AddrSpaceCast, value, b.module().pointer_type(0)),
        None => value,
    }
}

fn call<'m>(b: &Builder<'m>, symbol: &str, result: Type<'m>, args: &[Value<'m>]) -> Value<'m> {
    let ty = result.function(&args.iter().map(|arg| arg.ty()).collect::<Vec<_>>());
    let module = b.module();
    let callee = module.declare(symbol, ty);
    b.call_pointer(ty, callee.value(), args).value()
}
