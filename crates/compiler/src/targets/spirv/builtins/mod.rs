//! Defines the built-in functions that the code generator lacks or translates wrongly. It turns the
//! others into instructions.

mod conversions;

use std::collections::BTreeSet;

use lanefold_ir::Builtin;
use lanefold_ir::mangling::Name;
use lanefold_llvm::{Function, Module};
use rustc_hash::FxHashSet;

use super::retarget;
use crate::frontends::opencl;
use crate::{Error, Log, Options, Source};

pub(super) fn link(module: &mut Module) -> Result<(), Error> {
    let own: FxHashSet<_> = module.definitions().map(|function| function.name()).collect();
    // Only the files that are needed are compiled.
    for text in module.declarations().filter_map(source_of).collect::<BTreeSet<_>>() {
        module.link_library(&compile(text, module)?)?;
    }
    module.functions().into_iter().for_each(conversions::define);
    for function in module.definitions().filter(|function| !own.contains(&function.name())) {
        function.internalize();
        function.attributes().add("alwaysinline");
    }
    Ok(())
}

/// The file that may define a built-in.
fn source_of(function: Function) -> Option<&'static str> {
    use Builtin::*;
    Some(match (Builtin::of(function), Name::of(&function.name()).base) {
        (Some(Atomic(_)), _) => include_str!("atomics.cl"),
        (Some(Barrier | Fence), _) | (_, "sub_group_barrier") => include_str!("fences.cl"),
        (Some(AddressSpace(_)), _) => include_str!("spaces.cl"),
        (_, "all" | "any" | "ldexp") => include_str!("vectors.cl"),
        _ => return None,
    })
}

fn compile(text: &str, module: &Module) -> Result<Vec<u8>, Error> {
    let own = [format!("--target={}", module.triple()), "-cl-std=CL3.0".into(), "-g0".into()];
    let arguments = [retarget::front_end_arguments(), own.into()].concat();
    let source = Source::new("built-ins.cl", [include_str!("common.h"), text].concat());
    opencl::translate(&source, &Options::default(), &arguments, &mut Log::default())
}
