//! The initial values of variables, such as those that a host program would copy to them.

use lanefold_abi::{InitialValue, Items, Layout};
use lanefold_ir::space;
use lanefold_llvm::{Builder, Linkage, Module, Type, TypeKind, Value};
use lanefold_passes::analysis::references::symbols_in;

use crate::{Error, demangle};

pub(crate) fn set_initial_value(initial: &InitialValue, module: &Module) -> Result<(), Error> {
    let name = &initial.name;
    let mut variables = module.variables();
    variables.retain(|it| !it.is_declaration() && it.address_space() != space::LOCAL);
    let old = variables.into_iter().find(|it| demangle::of_function(&it.name()) == *name);
    let old = old.filter(|it| it.is_externally_initialized()).ok_or_else(|| {
        Error::input(format!("there is no __device__ or __constant__ variable '{name}'"))
    })?;
    let (ty, given) = (old.value_type(), initial.bytes.len());
    if given as u64 > ty.size() {
        return Err(Error::input(format!("'{name}' has {} bytes, not {given}", ty.size())));
    }
    if let Some(complaint) = initial.items.as_ref().and_then(|items| mismatch(items, ty)) {
        let advice = Items::NUMPY_ADVICE;
        return Err(Error::input(format!("the file for '{name}' {complaint}: {advice}")));
    }
    let mut bytes = initial.bytes.clone();
    bytes.resize(ty.size() as usize, 0);
    // A host may still find it by its symbol.
    old.set_linkage(Linkage::External);
    old.redefine(module.const_bytes(&bytes), old.address_space());
    Ok(())
}

/// Clang takes a `static` variable that the file's host code does not name to keep its first value. But
/// a host may find it by its symbol. A constant that is not all zeros was surely meant as one.
pub(super) fn make_statics_settable(module: &Module) {
    for variable in module.variables() {
        let name = variable.name();
        let is_at_file_scope = name.starts_with("_ZL") || name.starts_with("_ZN");
        let may_change =
            !variable.is_read_only() || variable.initializer().is_some_and(Value::is_zero);
        let is_static = variable.is_local() && variable.address_space() != space::LOCAL;
        if is_static && is_at_file_scope && may_change {
            variable.set_externally_initialized();
        }
    }
}

/// Clang fills `float *both[] = {a, b}` from a constant. Where those are `__shared__`, no device can
/// hold their addresses in one, so its value is stored instead.
pub(super) fn store_shared_addresses(module: &Module) {
    for copy in module.intrinsic_calls("llvm.memcpy") {
        if let Some(source) =
            copy.operand(1).strip_casts().as_variable().filter(|it| it.is_read_only())
            && let Some(value) = source.initializer()
            && copy.operand(2).as_uint() == Some(value.ty().size())
            && symbols_in(source.value()).iter().any(|it| it.address_space() == space::LOCAL)
        {
            let alignment = copy.param_attributes(0).number("align").unwrap_or(1);
            Builder::before(copy).store(value, copy.operand(0)).set_alignment(alignment);
            copy.erase();
        }
    }
}

fn mismatch(items: &Items, ty: Type) -> Option<String> {
    let levels: Vec<_> = std::iter::successors(Some(ty), |ty| element_of(*ty)).collect();
    let unit = match levels[..] {
        // A struct with no name is how clang spells an array whose initial value ends in zeros.
        [.., last] if last.kind() == TypeKind::Struct => {
            Some(last).filter(|it| !it.name().is_empty())
        }
        [_, .., row, _] if !matches!(items.layout, Layout::Record(_)) && items.shape.len() > 1 => {
            Some(row)
        }
        _ => None,
    };
    let of_size = unit.and_then(|unit| items.mismatch_of_size(unit.size() as usize));
    of_size.or_else(|| items.mismatch_of_types(&lanefold_cpu::members_of(ty), ty.size() as usize))
}

fn element_of(ty: Type<'_>) -> Option<Type<'_>> {
    match ty.kind() {
        TypeKind::Array(element, _) | TypeKind::Vector(element, _) => Some(element),
        _ => None,
    }
}
