//! Holds a kernel to the size of sub-group that it requires.

use lanefold_ir::mangling;
use lanefold_llvm::{Function, Module};
use lanefold_passes::Diagnostic;
use lanefold_passes::analysis::calls::callees_first;

const ATTRIBUTE: &str = "intel_reqd_sub_group_size";

/// An error for each kernel that would see another size than it requires. `size_of` tells the device's. The
/// built-ins must not have been linked.
pub(crate) fn check_required_size(
    module: &Module,
    size_of: impl Fn(Function) -> u64,
) -> Vec<Diagnostic> {
    let is_sub_group_function = |function: Function| {
        let symbol = function.name();
        function.is_declaration()
            && mangling::split(&symbol).is_some_and(|(name, _)| name.contains("sub_group"))
    };
    let check = |kernel: Function| {
        let (required, size) = (*kernel.metadata_integers(ATTRIBUTE)?.first()?, size_of(kernel));
        let differs =
            required != size && callees_first([kernel]).into_iter().any(is_sub_group_function);
        let message = format!(
            "{ATTRIBUTE}({required}) cannot be met: this device's sub-groups have {size} work-items"
        );
        differs.then(|| Diagnostic::error(message).within(kernel))
    };
    let kernels = module.functions().into_iter().filter(|it| it.calling_convention().is_kernel());
    kernels.filter_map(check).collect()
}
