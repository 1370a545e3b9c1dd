//! Records that accesses to different variables do not overlap, which merging them would hide from
//! the instruction scheduler.

use lanefold_llvm::{Inst, Metadata, Opcode, Value};

use super::survey::{Survey, User};
use crate::analysis::local::Storage;
use crate::analysis::web::{original, pointer_copy_of};

/// Each variable's list names all the others, so a function with more than this gets no lists.
const MOST_VARIABLES: usize = 32;

pub fn annotate<'m>(survey: &Survey<'m>, user: &User<'m>) {
    let mut variables = user.variables.clone();
    variables.retain(|&variable| survey.variables[variable].local.storage == Storage::Static);
    if !(2..=MOST_VARIABLES).contains(&variables.len()) {
        return;
    }
    // Scopes and domains are identified by their names.
    let module = user.function.module();
    let domain = module.metadata_text(&format!("LDS in {}", user.function.name()));
    let domain = module.metadata_node(&[domain]);
    let scope =
        |number| module.metadata_node(&[module.metadata_text(&format!("lds.{number}")), domain]);
    let scopes: Vec<_> = variables.iter().map(scope).collect();

    for access in user.function.insts() {
        let object = access.address().and_then(|it| original(it, derived_from).as_global());
        let variable = object.and_then(|object| survey.index_of(object));
        if let Some(own) = variables.iter().position(|&it| Some(it) == variable) {
            append(access, "alias.scope", &scopes[own..=own]);
            append(access, "noalias", &[&scopes[..own], &scopes[own + 1..]].concat());
        }
    }
}

fn derived_from(pointer: Value<'_>) -> Option<Value<'_>> {
    let is_offset = pointer.operation() == Some(Opcode::GetElementPtr);
    is_offset.then(|| pointer.operand(0)).or_else(|| pointer_copy_of(pointer))
}

fn append<'m>(access: Inst<'m>, kind: &str, scopes: &[Metadata<'m>]) {
    let existing = access.metadata(kind).map(|list| list.operands()).unwrap_or_default();
    let all: Vec<_> = existing.into_iter().flatten().chain(scopes.iter().copied()).collect();
    access.set_metadata(kind, Some(access.module().metadata_node(&all)));
}
