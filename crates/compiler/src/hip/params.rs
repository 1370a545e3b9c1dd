//! Describes a kernel's parameters in the metadata that clang attaches to OpenCL's.

use lanefold_cpu::Signature;
use lanefold_llvm::{DebugKind, DebugType, Function, Metadata};

const GLOBAL_SPACE: i64 = 1;

pub(super) fn describe(kernel: Function) {
    let module = kernel.module();
    let Some(types) = kernel.debug_params().filter(|types| types.len() == kernel.params().len())
    else {
        return;
    };
    let attach = |list: &str, entries: Vec<Metadata>| {
        kernel.set_metadata(list, Some(module.metadata_node(&entries)))
    };
    let texts = |text: &dyn Fn(DebugType) -> String| {
        types.iter().map(|&ty| module.metadata_text(&text(ty))).collect()
    };
    let numbers = |number: &dyn Fn(DebugType) -> i64| {
        types.iter().map(|&ty| module.const_i32(number(ty)).to_metadata()).collect()
    };
    attach("kernel_arg_type", texts(&|ty| spelling(Some(ty))));
    attach("kernel_arg_base_type", texts(&opencl_spelling));
    attach(
        "kernel_arg_type_qual",
        texts(&|ty| if points_to_const(ty) { "const" } else { "" }.into()),
    );
    attach("kernel_arg_addr_space", numbers(&|ty| pointee(ty).map_or(0, |_| GLOBAL_SPACE)));
    attach(
        Signature::POINTEE_SIZES,
        numbers(&|ty| pointee(ty).flatten().and_then(bare).map_or(0, |it| it.size() as i64)),
    );
}

/// The type and what its aliases and qualifiers stand for, in turn.
fn layers(ty: DebugType) -> impl Iterator<Item = Option<DebugType>> {
    let is_wrapper = |ty: &DebugType| matches!(ty.kind(), DebugKind::Alias | DebugKind::Const);
    std::iter::successors(Some(Some(ty)), move |ty| Some(ty.filter(is_wrapper)?.base()))
}

/// What is left without aliases and qualifiers, or `None` for `void`.
fn bare(ty: DebugType) -> Option<DebugType> {
    layers(ty).last().flatten()
}

/// For a pointer or reference, what it points to.
fn pointee(ty: DebugType) -> Option<Option<DebugType>> {
    bare(ty).filter(|ty| ty.kind() == DebugKind::Pointer).map(DebugType::base)
}

fn points_to_const(ty: DebugType) -> bool {
    let mut layers = pointee(ty).flatten().into_iter().flat_map(layers).flatten();
    layers.any(|layer| layer.kind() == DebugKind::Const)
}

fn spelling(ty: Option<DebugType>) -> String {
    let Some(ty) = ty else { return "void".into() };
    match (ty.kind(), ty.name()) {
        (DebugKind::Pointer, _) => format!("{}*", spelling(ty.base())),
        (DebugKind::Array, _) => format!("{}[]", spelling(ty.base())),
        (DebugKind::Alias | DebugKind::Const, name) if name.is_empty() => spelling(ty.base()),
        (_, name) if name.is_empty() => "struct".into(),
        (_, name) => name,
    }
}

/// A struct that is a row of numbers of one type counts as a vector of them. Three do not take the
/// room of four here, so a buffer of such rows is one of plain numbers.
fn opencl_spelling(ty: DebugType) -> String {
    let target = pointee(ty);
    let star = if target.is_some() { "*" } else { "" };
    let is_vector = |count: u64| count > 1 && (target.is_none() || matches!(count, 2 | 4 | 8 | 16));
    match target.unwrap_or(Some(ty)).and_then(numbers) {
        Some((number, _, count)) if is_vector(count) => format!("{number}{count}{star}"),
        Some((number, ..)) => format!("{number}{star}"),
        None => {
            let names =
                target.flatten().into_iter().flat_map(layers).flatten().map(DebugType::name);
            // A struct with no name of its own has that of its typedef, also in the IR.
            let name = names.filter(|name| !name.is_empty()).last().unwrap_or_default();
            format!("struct {name}{star}")
        }
    }
}

/// OpenCL's name, the size and the count of the numbers that a type consists of, if they are alike.
fn numbers(ty: DebugType) -> Option<(String, u64, u64)> {
    let ty = bare(ty)?;
    let (number, size) = match ty.kind() {
        DebugKind::Number => (number(&ty.name(), ty.size())?, ty.size()),
        DebugKind::Enum => match ty.base() {
            Some(base) => return numbers(base),
            None => (number("int", ty.size())?, ty.size()),
        },
        DebugKind::Array => numbers(ty.base()?).map(|(number, size, _)| (number, size))?,
        // An empty class, such as a functor, is one byte.
        DebugKind::Record if ty.fields().is_empty() && ty.size() == 1 => ("uchar".into(), 1),
        DebugKind::Record => {
            let fields: Vec<_> = ty.fields().into_iter().map(numbers).collect::<Option<_>>()?;
            let (number, size, _) = fields.first()?.clone();
            let bytes: u64 = fields.iter().map(|(_, size, count)| size * count).sum();
            let is_row = bytes == ty.size() && fields.iter().all(|field| field.0 == number);
            is_row.then_some((number, size))?
        }
        _ => return None,
    };
    Some((number, size, ty.size() / size))
}

fn number(name: &str, size: u64) -> Option<String> {
    let width = [1, 2, 4, 8].iter().position(|&each| each == size)?;
    if ["_Float16", "__fp16", "float", "double"].contains(&name) {
        return Some(["", "half", "float", "double"][width].into());
    }
    let is_unsigned = name.contains("unsigned") || name == "bool" || name.ends_with("_t");
    Some(format!(
        "{}{}",
        if is_unsigned { "u" } else { "" },
        ["char", "short", "int", "long"][width]
    ))
}
