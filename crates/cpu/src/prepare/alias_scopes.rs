//! Tells the optimiser which accesses cannot overlap, as the launch knows.
//!
//! ```text
//! for (k = 0; k < n; k++) c[i] += a[k];    =>    sum = c[i]; for (..) sum += a[k]; c[i] = sum;
//! ```
//!
//! Each class of buffers, each local argument and the local variables together get a scope. Unlike
//! `restrict`, scopes say nothing of a barrier, during which other work-items write to all of them. And
//! they hold between the accesses of different work-items too.

use lanefold_abi::{ParamKind, Signature, Variant};
use lanefold_ir::space::{GLOBAL, LOCAL};
use lanefold_llvm::{Function, Metadata, Value};
use rustc_hash::FxHashMap;

use crate::inputs;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
enum Scope {
    Buffers(u8),
    LocalArgument(usize),
    LocalVariables,
}

pub fn add_alias_scopes<'m>(kernel: Function<'m>, signature: &Signature, variant: &Variant) {
    let of_param = |index: usize| match signature.params[index].kind {
        ParamKind::Buffer { .. } => Some(Scope::Buffers((*variant.alias_classes.get(index)?)?)),
        ParamKind::Local => Some(Scope::LocalArgument(index)),
        _ => None,
    };
    let params = inputs::other_params(kernel).into_iter().enumerate();
    let mut objects: Vec<_> = params.filter_map(|(at, it)| Some((it, of_param(at)?))).collect();
    let locals = kernel.module().variables().into_iter().filter(|it| it.address_space() == LOCAL);
    objects.extend(locals.map(|variable| (variable.value(), Scope::LocalVariables)));
    let mut scopes: Vec<Scope> = Vec::new();
    for &(_, scope) in &objects {
        scopes.extend((!scopes.contains(&scope)).then_some(scope));
    }

    let module = kernel.module();
    let domain = module.metadata_node(&[module.metadata_text("launch")]);
    let list = |is_wanted: &dyn Fn(Scope) -> bool| -> Metadata<'m> {
        let node =
            |scope| module.metadata_node(&[module.metadata_text(&format!("{scope:?}")), domain]);
        let wanted: Vec<_> = scopes.iter().copied().filter(|&it| is_wanted(it)).map(node).collect();
        module.metadata_node(&wanted)
    };
    let lists = |&own: &Scope| (own, [list(&|it| it == own), list(&|it| it != own)]);
    let lists: FxHashMap<_, _> = scopes.iter().map(lists).collect();
    let all_local = list(&|it| !matches!(it, Scope::Buffers(_)));
    let objects = FxHashMap::from_iter(objects);
    for access in kernel.insts().into_iter().filter(|inst| inst.is_plain_access()) {
        let address = access.address().expect("this is a load or store");
        let [own, others] = match scope_of(address, &objects) {
            Some(scope) => lists[&scope].map(Some),
            None => {
                [None, Some(all_local).filter(|_| address.ty().address_space() == Some(GLOBAL))]
            }
        };
        access.set_metadata("alias.scope", own);
        access.set_metadata("noalias", others);
    }
}

/// The scope of all the objects that a pointer may point into, if they share one.
fn scope_of<'m>(pointer: Value<'m>, objects: &FxHashMap<Value<'m>, Scope>) -> Option<Scope> {
    let mut origins = crate::analysis::objects(pointer)?.into_iter();
    let scope = *objects.get(&origins.next()?)?;
    origins.all(|origin| objects.get(&origin) == Some(&scope)).then_some(scope)
}
