//! Gives kernels the names that the source has for them: `blur`, `filters::blur`, `sum<float,256>`,
//! and only where that would be ambiguous, `blur(float*,int)`.

use lanefold_ir::names::attribute;
use lanefold_llvm::Module;

use crate::demangle;

/// Demangling writes `(unsigned int)256` and `256u` where the source has `256`.
const LITERAL_TYPES: [&str; 5] = ["int", "long", "long long", "short", "char"];

/// Returns each kernel's old symbol and its new name.
pub(super) fn name_as_in_source(module: &Module) -> Vec<(String, String)> {
    let mut kernels = module.functions();
    kernels.retain(|function| function.attributes().has(attribute::WARP_SIZE));
    let symbols: Vec<_> = kernels.iter().map(|kernel| kernel.name()).collect();
    let plain: Vec<_> = kernels.iter().map(|it| tidy(&demangle::of_function(&it.name()))).collect();
    for (kernel, name) in kernels.iter().zip(&plain) {
        let is_overloaded = plain.iter().filter(|&other| other == name).count() > 1;
        let full = demangle::with_parameters(&kernel.name()).filter(|_| is_overloaded);
        let name = full.map_or(name.clone(), |full| tidy(full.trim_start_matches("void ")));
        if let Some(other) = module.global(&name).filter(|other| other.is_local()) {
            other.set_name(&format!("{name}.own"));
        }
        kernel.leave_comdat();
        kernel.set_name(&name);
    }
    symbols.into_iter().zip(kernels.iter().map(|kernel| kernel.name())).collect()
}

fn tidy(name: &str) -> String {
    let name = name.replace("(anonymous namespace)::", "").replace(", ", ",").replace(" >", ">");
    let types = LITERAL_TYPES.into_iter().flat_map(|ty| [ty.into(), format!("unsigned {ty}")]);
    types.fold(name, |name, ty| {
        name.replace(&format!("<({ty})"), "<").replace(&format!(",({ty})"), ",")
    })
}
