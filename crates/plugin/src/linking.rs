//! What follows when a module is only part of a program.
//!
//! `lower-lds` must know every caller of a function that needs LDS, since the addresses in that
//! function hold only for the kernels that were seen. A compiler's module may instead be linked to
//! other object files. So such functions are hidden from those, which turns a call that would get
//! wrong addresses into an error of the linker. Where the module shows that it expects such calls,
//! it is left as it is, for LLVM's lowering.

use std::collections::HashSet;

use lanefold_ir::names::symbol::KERNEL_BODY_PREFIX;
use lanefold_llvm::{Function, Global, Linkage, Module};
use lanefold_passes::Diagnostic;
use lanefold_passes::analysis::local::{Local, LocalNeeds, Storage};
use lanefold_passes::analysis::reach::Reach;
use lanefold_passes::analysis::references::closure;
use lanefold_passes::rewrite::symbols;

/// Why a module's LDS cannot be laid out here.
pub enum WhyOpen<'m> {
    /// This function needs LDS, and is kept for some caller other than the module's kernels.
    NoKernel(Function<'m>),
    /// The first needs LDS, and the second is not defined and may call it.
    Callback(Function<'m>, Function<'m>),
    /// This function needs LDS, and the linker may put another in its place.
    Weak(Function<'m>),
    /// The address sanitiser will move this function's LDS to global memory.
    Sanitized(Function<'m>),
}

/// Makes sure that only the module's own kernels can run the functions that need LDS. If that is
/// not possible, it changes nothing.
pub fn close(module: &Module) -> Result<(), WhyOpen<'_>> {
    if let Some(function) = module.definitions().find(|it| it.attributes().has("sanitize_address"))
    {
        return Err(WhyOpen::Sanitized(function));
    }
    let reach = Reach::of(module);
    let (kernels, functions): (Vec<_>, Vec<_>) =
        needing_lds(module, &reach).into_iter().partition(|function| function.is_kernel());
    let kept = kept_symbols(module, &functions);
    let (live, dead): (Vec<_>, Vec<_>) =
        functions.into_iter().partition(|function| kept.contains(&function.global()));
    let reached = reach.beyond(kernels);
    if let Some(&function) = live.iter().find(|it| !reached.contains(&it.global())) {
        return Err(WhyOpen::NoKernel(function));
    }
    if let Some(&function) = live.iter().find(|it| it.is_interposable()) {
        return Err(WhyOpen::Weak(function));
    }
    if let Some(&function) = live.iter().find(|&&it| is_callable_from_outside(it))
        && let Some(undefined) = module.functions().into_iter().find(|&it| is_undefined(it))
    {
        return Err(WhyOpen::Callback(function, undefined));
    }

    live.iter().for_each(|function| function.internalize());
    symbols::delete(module, dead.iter().map(|function| function.global()));
    define_sized_declarations(module);
    Ok(())
}

/// LLVM reserves room for a declared variable unless its size is zero, where `lower-lds` takes any
/// declaration for dynamic memory. ThinLTO leaves such declarations in the code that it imports.
fn define_sized_declarations(module: &Module) {
    for Local { variable, storage, item } in module.variables().into_iter().filter_map(Local::of) {
        if storage == Storage::Dynamic && item.size > 0 {
            variable.set_initializer(Some(variable.value_type().poison()));
            variable.internalize();
        }
    }
}

/// Whether this is a kernel's body that is left only for other modules. Remarks on it would repeat
/// or contradict those on the kernel.
pub fn is_spare_kernel_body(function: Function) -> bool {
    is_kernel_body(function) && !function.is_used()
}

/// Whether this is the copy of an OpenCL kernel that clang exports for other kernels to call.
fn is_kernel_body(function: Function) -> bool {
    function.name().starts_with(KERNEL_BODY_PREFIX)
}

/// The functions that need a variable with no address yet.
fn needing_lds<'m>(module: &'m Module, reach: &Reach<'m>) -> Vec<Function<'m>> {
    let needs = LocalNeeds::of(module, reach);
    let needs_lds = |&function: &Function<'m>| {
        needs.needed_by(function).any(|it| matches!(it.storage, Storage::Static | Storage::Dynamic))
    };
    module.functions().into_iter().filter(needs_lds).collect()
}

/// The symbols that the module offers to others, and all that those refer to. A kernel's body is not
/// on offer if it needs LDS: OpenCL leaves a call of it to the implementation.
fn kept_symbols<'m>(module: &'m Module, needing_lds: &[Function<'m>]) -> HashSet<Global<'m>> {
    let bodies = needing_lds.iter().filter(|&&function| is_kernel_body(function));
    let withdrawn: HashSet<_> = bodies.map(|function| function.global()).collect();
    let is_root = |&symbol: &Global<'m>| {
        symbol.as_function().is_some_and(|function| function.is_kernel())
            || (is_exported(symbol) && !withdrawn.contains(&symbol))
    };
    closure(module.globals().into_iter().filter(is_root), |_| Vec::new()).into_iter().collect()
}

/// Whether other modules may rely on this one for the symbol. Each has its own inline functions.
fn is_exported(symbol: Global) -> bool {
    !symbol.is_local() && symbol.linkage() != Linkage::LinkOnceOdr
}

fn is_callable_from_outside(function: Function) -> bool {
    let is_address_taken = function.uses().into_iter().any(|used| !used.is_callee());
    is_address_taken || (is_exported(function.global()) && !is_kernel_body(function))
}

fn is_undefined(function: Function) -> bool {
    function.is_declaration() && function.is_used() && function.intrinsic_name().is_none()
}

impl WhyOpen<'_> {
    pub fn remark(&self) -> Diagnostic {
        let (function, reason) = match *self {
            WhyOpen::NoKernel(function) => (function, "needs some, and no kernel calls it".into()),
            WhyOpen::Callback(function, undefined) => (
                function,
                format!("needs some, and the undefined '{}' may call it", undefined.name()),
            ),
            WhyOpen::Weak(function) => (function, "needs some, and is weak".into()),
            WhyOpen::Sanitized(function) => (function, "is built for the address sanitiser".into()),
        };
        let message = format!("LDS is left to LLVM: '{}' {reason}", function.name());
        Diagnostic::remark(message).within(function).missed()
    }
}
