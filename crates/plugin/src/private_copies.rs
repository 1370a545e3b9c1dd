//! Lets promotion change the parameters of a function that the module exports.
//!
//! An array whose address goes to a call can move only if the callee is rewritten, and an exported
//! function must keep its type. So the module's own calls go to an internal copy while promotion
//! runs. The copy is kept only if it was rewritten.

use lanefold_llvm::{Function, Linkage, Module};
use lanefold_passes::Diagnostic;

/// Ends the name of a copy. Remarks leave it out, since the source has no such function.
const SUFFIX: &str = ".private";

/// Runs `promote` while there is a copy of each function that it might rewrite.
pub fn with_private_copies(
    module: &Module,
    promote: impl FnOnce() -> Vec<Diagnostic>,
) -> Vec<Diagnostic> {
    let originals = module.functions().into_iter().filter(|&function| may_gain(function));
    let pairs: Vec<_> = originals.map(|original| (original, private_copy(original))).collect();
    for &(original, copy) in &pairs {
        redirect_calls(original, copy);
    }
    let mut remarks = promote();
    // To change a function's type is to replace it with a new one.
    for (original, copy) in pairs.into_iter().filter(|(_, copy)| !copy.is_erased()) {
        redirect_calls(copy, original);
        copy.erase();
    }
    for remark in &mut remarks {
        remark.message = remark.message.replace(&format!("{SUFFIX}'"), "'");
    }
    remarks
}

fn may_gain(function: Function) -> bool {
    let private = Some(function.module().alloca_address_space());
    function.linkage() == Linkage::External
        && !function.is_declaration()
        && !function.is_kernel()
        && function.is_used()
        && function.params().iter().any(|param| param.ty().address_space() == private)
}

fn private_copy(original: Function<'_>) -> Function<'_> {
    let copy = original.duplicate();
    copy.internalize();
    copy.set_name(&format!("{}{SUFFIX}", original.name()));
    copy
}

fn redirect_calls<'m>(from: Function<'m>, to: Function<'m>) {
    from.calls().into_iter().for_each(|call| call.set_called_operand(to.value()));
}
