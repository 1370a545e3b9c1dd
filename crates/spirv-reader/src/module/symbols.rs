//! Variables and functions: their names, their linkage and their declarations.

use lanefold_ir::names::symbol::KERNEL_BODY_PREFIX;
use lanefold_ir::space::{CONSTANT, GLOBAL, LOCAL};
use spirv::{BuiltIn, Decoration, LinkageType, Op, StorageClass};

use super::constant::Constant;
use super::globals::{Entity, Globals, Prototype};
use super::output::{global, is_reserved};
use crate::binary::{Id, Instruction};
use crate::error::{Result, ensure, invalid, unsupported};
use crate::types::{Kind, Type};
use crate::value::reinterpretation;

/// Translators leave some of LLVM's intrinsics as imports. These only compute with integers.
const INTRINSICS: [&str; 12] = [
    "bswap.",
    "fshl.",
    "fshr.",
    "sadd.sat.",
    "smax.",
    "smin.",
    "ssub.sat.",
    "uadd.sat.",
    "umax.",
    "umin.",
    "usub.sat.",
    "bitreverse.",
];

/// Keeps the names that the host or other modules use from being given to internal symbols.
pub fn claim_external_names(globals: &Globals) -> Result {
    for entry in &globals.annotations.entry_points {
        check_name(&entry.name)?;
        ensure(globals.output.claim(&entry.name), "two entry points have one name")?;
    }
    for id in globals.annotations.linked_ids() {
        if let Some((name, _)) = globals.annotations.linkage(id)? {
            globals.output.claim(&name);
        }
    }
    Ok(())
}

fn check_name(name: &str) -> Result {
    if is_reserved(name) { Err(unsupported(format!("the symbol '{name}'"))) } else { Ok(()) }
}

/// The symbol and the keyword for an id that other modules see.
fn external(globals: &Globals, id: Id) -> Result<Option<(String, &'static str, LinkageType)>> {
    let Some((name, kind)) = globals.annotations.linkage(id)? else { return Ok(None) };
    // A kernel's body is often exported under the kernel's own name.
    if globals.annotations.is_kernel_name(&name) {
        return Ok(None);
    }
    let is_intrinsic = |rest: &str| INTRINSICS.iter().any(|it| rest.starts_with(it));
    if !(kind == LinkageType::Import && name.strip_prefix("llvm.").is_some_and(is_intrinsic)) {
        check_name(&name)?;
    }
    // `linkonce_odr` would let the linker drop what only a later object needs.
    let keyword = if kind == LinkageType::LinkOnceODR { "weak_odr" } else { "" };
    Ok(Some((global(&name), keyword, kind)))
}

/// `instructions` are those of the function, but for its end.
pub fn declare_function(globals: &mut Globals, instructions: &[Instruction]) -> Result {
    let (header, id) = (instructions[0], instructions[0].word(1)?);
    let ty = globals.ty(header.word(3)?)?;
    let Kind::Function(result, types) = &ty.kind else {
        return Err(invalid("a function's type is needed"));
    };
    let ids = instructions.iter().filter(|it| it.op == Op::FunctionParameter).map(|it| it.word(1));
    let ids = ids.collect::<Result<Vec<_>>>()?;
    ensure(ids.len() == types.len(), "the parameters do not fit the type")?;
    let has_body = instructions.iter().any(|it| it.op == Op::Label);
    let (symbol, linkage) = match external(globals, id)? {
        Some((symbol, keyword, kind)) if has_body != (kind == LinkageType::Import) => {
            (symbol, keyword)
        }
        None if has_body => (internal_function(globals, id), "internal"),
        _ => return Err(invalid("a function needs either a body or to be imported")),
    };
    let params = ids.into_iter().zip(types.iter().cloned()).collect();
    let prototype = Prototype { symbol, linkage, result: result.clone(), params };
    globals.define(id, Entity::Function(prototype))
}

/// Only a kernel's body has a bare name, the one that clang gives it. Any other could be that of a built-in.
fn internal_function(globals: &Globals, id: Id) -> String {
    let (output, annotations) = (&globals.output, &globals.annotations);
    match annotations.kernel_name(id) {
        Some(kernel) => output.internal_symbol(&format!("{KERNEL_BODY_PREFIX}{kernel}"), id, true),
        None => output.internal_symbol(annotations.name(id).unwrap_or("function"), id, false),
    }
}

pub fn declare_variable(globals: &mut Globals, inst: Instruction) -> Result {
    let (pointer, id) = (globals.ty(inst.word(0)?)?, inst.word(1)?);
    let ty = globals.pointee(&pointer)?;
    ty.ensure_storable()?;
    if let Some(number) = globals.annotations.operand(id, Decoration::BuiltIn) {
        let unknown = || unsupported(format!("the built-in variable {number}"));
        let built_in = BuiltIn::from_u32(number).ok_or_else(unknown)?;
        return globals.define(id, Entity::BuiltIn(pointer, built_in));
    }
    let is_constant = globals.annotations.has(id, Decoration::Constant);
    let space = match pointer.class()? {
        // Translators put here the constants that private variables start as.
        StorageClass::Function if is_constant => GLOBAL,
        class @ (StorageClass::Function | StorageClass::Generic | StorageClass::Input) => {
            return Err(unsupported(format!("a variable of class {class:?} outside a function")));
        }
        class => globals.settings.target.home(class)?,
    };
    let initial = match *inst.rest(3) {
        [] if space == LOCAL => Constant::undefined(&ty),
        [] => Constant::null(&ty),
        [initial, ..] => globals.constant(initial)?.clone(),
    };
    ensure(initial.ty == ty, "the initial value has another type")?;
    let initial = initial.to_value(&globals.output)?.text;
    if space == LOCAL && initial != "undef" {
        return Err(unsupported("an initial value for a variable of class Workgroup"));
    }
    let (symbol, linkage, initial) = match external(globals, id)? {
        Some((symbol, _, LinkageType::Import)) => (symbol, "external", ""),
        Some((symbol, keyword, _)) => (symbol, keyword, &*initial),
        None => {
            let name = globals.annotations.name(id).unwrap_or("variable");
            (globals.output.internal_symbol(name, id, true), "internal", &*initial)
        }
    };
    let kind =
        if space == CONSTANT || (is_constant && space != LOCAL) { "constant" } else { "global" };
    let alignment = globals.alignment(id, &ty);
    globals.output.write(&format!(
        "{symbol} = {linkage} addrspace({space}) {kind} {ty} {initial}, align {alignment}"
    ))?;
    let home = Type::pointer(space);
    let address = match reinterpretation(&home, &pointer) {
        Some(cast) => format!("{cast} ({home} {symbol} to {pointer})"),
        None => symbol,
    };
    globals.define(id, Entity::Constant(Constant::symbolic(&pointer, &address)))
}
