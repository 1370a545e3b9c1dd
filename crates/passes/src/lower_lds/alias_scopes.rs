//! Records that accesses to different variables do not overlap, which merging them would hide from
//! the instruction scheduler.

use lanefold_llvm::{Inst, Metadata};

use super::uses::{LdsUses, User};
use crate::analysis::address::object;
use crate::analysis::local::Storage;

/// Each variable's list names all the others, so a function with more than this gets no lists.
const MOST_VARIABLES: usize = 32;

pub fn annotate<'m>(uses: &LdsUses<'m>, user: &User<'m>) {
    let mut variables = user.variables.clone();
    variables.retain(|&variable| uses.variables[variable].local.storage == Storage::Static);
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
        let object = access.address().and_then(|it| object(it).as_global());
        let variable = object.and_then(|object| uses.index_of(object));
        if let Some(own) = variables.iter().position(|&it| Some(it) == variable) {
            append(access, "alias.scope", &scopes[own..=own]);
            append(access, "noalias", &[&scopes[..own], &scopes[own + 1..]].concat());
        }
    }
}

fn append<'m>(access: Inst<'m>, kind: &str, scopes: &[Metadata<'m>]) {
    let existing = access.metadata(kind).map(|list| list.operands()).unwrap_or_default();
    let all: Vec<_> = existing.into_iter().flatten().chain(scopes.iter().copied()).collect();
    access.set_metadata(kind, Some(access.module().metadata_node(&all)));
}
