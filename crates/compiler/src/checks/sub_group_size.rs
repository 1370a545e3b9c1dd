//! Holds a kernel to the size of sub-group that it requires.

use lanefold_ir::Builtin;
use lanefold_ir::names::metadata::REQUIRED_SUB_GROUP_SIZE as ATTRIBUTE;
use lanefold_llvm::{Function, Module};
use lanefold_passes::Diagnostic;
use lanefold_passes::analysis::calls::callees_first;

/// An error for each kernel that would see another size than it requires. `sizes_for` tells those that the device
/// can give it. The built-ins must not have been linked.
pub(crate) fn check_required_size<const N: usize>(
    module: &Module,
    sizes_for: impl Fn(Function) -> [u64; N],
) -> Vec<Diagnostic> {
    let is_sub_group_function =
        |it: Function| Builtin::of(it).is_some_and(Builtin::observes_sub_groups);
    let check = |kernel: Function| {
        let (required, sizes) = (*kernel.metadata_integers(ATTRIBUTE)?.first()?, sizes_for(kernel));
        let differs = !sizes.contains(&required)
            && callees_first([kernel]).into_iter().any(is_sub_group_function);
        let sizes = sizes.map(|size| size.to_string()).join(" or ");
        let message = format!(
            "{ATTRIBUTE}({required}) cannot be met: this device's sub-groups have {sizes} work-items"
        );
        differs.then(|| Diagnostic::error(message).within(kernel))
    };
    module.kernels().into_iter().filter_map(check).collect()
}
