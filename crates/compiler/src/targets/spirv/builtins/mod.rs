//! Defines the built-in functions that the code generator lacks or translates wrongly. It turns the
//! others into instructions.

mod conversions;

use lanefold_ir::mangling;
use lanefold_llvm::Module;
use rustc_hash::FxHashSet;

use super::retarget;
use crate::frontends::opencl;
use crate::targets::gpu::retarget::definitions;
use crate::{Error, Log, Options, Source};

/// Each file, and parts of the names that it defines. One is compiled only if it may be needed.
const FILES: [(&str, &[&str]); 4] = [
    (include_str!("atomics.cl"), &["atom"]),
    (include_str!("fences.cl"), &["barrier", "_fence"]),
    (include_str!("vectors.cl"), &["all", "any", "ldexp"]),
    (include_str!("spaces.cl"), &["__to_", "get_fence"]),
];

pub(super) fn link(module: &mut Module) -> Result<(), Error> {
    let own: FxHashSet<_> = definitions(module).map(|function| function.name()).collect();
    for (text, parts) in FILES {
        let is_wanted = |symbol: String| {
            let name = name_in(&symbol);
            !own.contains(&symbol) && parts.iter().any(|part| name.contains(part))
        };
        if module.functions().iter().any(|function| is_wanted(function.name())) {
            let library = compile(text, module)?;
            module.link_library(&library)?;
        }
    }
    module.functions().into_iter().for_each(conversions::define);
    for function in definitions(module).filter(|function| !own.contains(&function.name())) {
        function.internalize();
        function.attributes().add("alwaysinline");
    }
    Ok(())
}

/// A built-in's name in the source. Some are not mangled.
pub(super) fn name_in(symbol: &str) -> &str {
    mangling::split(symbol).map_or(symbol, |(name, _)| name)
}

fn compile(text: &str, module: &Module) -> Result<Vec<u8>, Error> {
    let own = [format!("--target={}", module.triple()), "-cl-std=CL3.0".into(), "-g0".into()];
    let arguments = [retarget::front_end_arguments(), own.into()].concat();
    let source = Source::new("built-ins.cl", [include_str!("common.h"), text].concat());
    opencl::translate(&source, &Options::default(), &arguments, &mut Log::default())
}
