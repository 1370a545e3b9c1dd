//! Describes a kernel's parameters in the metadata that clang attaches to OpenCL's.

use lanefold_abi::{Composition, Member, Number, Repetition};
use lanefold_ir::names::metadata;
use lanefold_ir::space;
use lanefold_llvm::{DebugKind, DebugType, Function, Metadata};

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
    attach(metadata::ARG_TYPE, texts(&|ty| spelling(Some(ty))));
    attach(metadata::ARG_BASE_TYPE, texts(&opencl_spelling));
    let qualifiers = texts(&|ty| if points_to_const(ty) { "const" } else { "" }.into());
    attach(metadata::ARG_QUALIFIERS, qualifiers);
    attach(metadata::ARG_SPACE, numbers(&|ty| pointee(ty).map_or(0, |_| space::GLOBAL.into())));
    let sizes =
        numbers(&|ty| pointee(ty).flatten().and_then(bare).map_or(0, |it| it.size() as i64));
    attach(metadata::ARG_POINTEE_SIZE, sizes);
    attach(metadata::ARG_MEMBERS, texts(&|ty| Member::write_all(&members(ty))));
}

/// The numbers of the struct that a parameter is or points to, unless they are all alike.
fn members(ty: DebugType) -> Vec<Member> {
    let record = pointee(ty).unwrap_or(Some(ty)).filter(|&it| numbers(it).is_none());
    record.map_or(Vec::new(), |record| Member::all_of(record, composition))
}

fn composition(ty: DebugType) -> Composition<DebugType> {
    let open = |ty| {
        let ty = bare(ty)?;
        Some(match ty.kind() {
            DebugKind::Record => {
                let placed =
                    ty.fields().into_iter().filter_map(|it| Some((it.offset? as usize, it.ty)));
                Composition::Record(placed.collect())
            }
            DebugKind::Array => {
                let element = bare(ty.base()?)?;
                let count = ty.size().checked_div(element.size())? as usize;
                Composition::Array(element, Repetition { count, stride: element.size() as usize })
            }
            _ => Composition::Number(numbers(ty)?.0),
        })
    };
    open(ty).unwrap_or(Composition::Opaque)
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
        Some((number, count)) if is_vector(count) => format!("{number}{count}{star}"),
        Some((number, _)) => format!("{number}{star}"),
        None => format!("struct{star}"),
    }
}

/// The type and the count of the numbers that a type consists of, if they are alike.
fn numbers(ty: DebugType) -> Option<(Number, u64)> {
    let ty = bare(ty)?;
    let number = match ty.kind() {
        DebugKind::Number => number(&ty.name(), ty.size())?,
        DebugKind::Enum => match ty.base() {
            Some(base) => return numbers(base),
            None => number("int", ty.size())?,
        },
        DebugKind::Array => numbers(ty.base()?)?.0,
        // An empty class, such as a functor, is one byte.
        DebugKind::Record if ty.fields().is_empty() && ty.size() == 1 => Number::Uchar,
        DebugKind::Record => {
            let fields: Vec<_> =
                ty.fields().into_iter().map(|field| numbers(field.ty)).collect::<Option<_>>()?;
            let &(number, _) = fields.first()?;
            let bytes = fields.iter().map(|(_, count)| count).sum::<u64>() * number.size() as u64;
            let is_row = bytes == ty.size() && fields.iter().all(|field| field.0 == number);
            is_row.then_some(number)?
        }
        _ => return None,
    };
    Some((number, ty.size() / number.size() as u64))
}

fn number(name: &str, size: u64) -> Option<Number> {
    let is_float = ["_Float16", "__fp16", "float", "double"].contains(&name);
    let is_unsigned = name.contains("unsigned") || name == "bool" || name.ends_with("_t");
    Number::ALL.into_iter().find(|it| {
        (it.size() as u64, it.is_float(), it.is_unsigned()) == (size, is_float, is_unsigned)
    })
}
