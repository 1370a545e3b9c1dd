//! The globals that stand for work-item queries on CPUs, and the kernels that read them.

use lanefold_llvm::{CallingConvention, Function, Metadata, Module};
use rustc_hash::FxHashSet;

/// What a placeholder stands for. A number is a dimension, from 0.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Placeholder {
    /// The work-item's position in its group.
    LocalId(u32),
    /// The size of a group.
    LocalSize(u32),
    /// The number of groups.
    GroupCount(u32),
    /// The group's position in the launch.
    GroupId(u32),
    /// What the launch adds to each global id.
    GlobalOffset(u32),
    /// The work-item's position in the launch.
    GlobalId(u32),
    /// The number of dimensions.
    Dimensions,
    /// The size of a sub-group.
    SubGroupSize,
    /// The address of the program's global variables.
    GlobalsBuffer,
}

impl Placeholder {
    /// Every placeholder, with the name of its global.
    pub const ALL: [(&str, Placeholder); 21] = [
        ("_local_id_x", Self::LocalId(0)),
        ("_local_id_y", Self::LocalId(1)),
        ("_local_id_z", Self::LocalId(2)),
        ("_local_size_x", Self::LocalSize(0)),
        ("_local_size_y", Self::LocalSize(1)),
        ("_local_size_z", Self::LocalSize(2)),
        ("_num_groups_x", Self::GroupCount(0)),
        ("_num_groups_y", Self::GroupCount(1)),
        ("_num_groups_z", Self::GroupCount(2)),
        ("_group_id_x", Self::GroupId(0)),
        ("_group_id_y", Self::GroupId(1)),
        ("_group_id_z", Self::GroupId(2)),
        ("_global_offset_x", Self::GlobalOffset(0)),
        ("_global_offset_y", Self::GlobalOffset(1)),
        ("_global_offset_z", Self::GlobalOffset(2)),
        ("_global_id_x", Self::GlobalId(0)),
        ("_global_id_y", Self::GlobalId(1)),
        ("_global_id_z", Self::GlobalId(2)),
        ("_work_dim", Self::Dimensions),
        ("_pocl_sub_group_size", Self::SubGroupSize),
        ("_pocl_gvar_buffer", Self::GlobalsBuffer),
    ];
}

/// The definitions that are marked as OpenCL kernels, in any of the ways that clang and PoCL have,
/// in the module's order.
pub fn opencl_kernels(module: &Module) -> Vec<Function<'_>> {
    let listed: FxHashSet<_> = match module.named_metadata("opencl.kernels") {
        Some(entries) => entries.into_iter().filter_map(listed_function).collect(),
        None => {
            let entries = module.named_metadata("pocl_meta").unwrap_or_default();
            entries.into_iter().filter_map(named_function).collect()
        }
    };
    let is_kernel = |function: &Function| {
        let is_marked = function.calling_convention() == CallingConvention::SPIR_KERNEL
            || function.metadata("kernel_arg_access_qual").is_some()
            || listed.contains(function);
        is_marked && !function.is_declaration() && function.metadata("pocl_generated").is_none()
    };
    module.functions().into_iter().filter(is_kernel).collect()
}

fn listed_function(entry: Metadata<'_>) -> Option<Function<'_>> {
    entry.operand(0)?.as_constant()?.strip_casts().as_function()
}

fn named_function(entry: Metadata<'_>) -> Option<Function<'_>> {
    let text = |index| entry.operand(index)?.as_text();
    entry.module().function(&text(1).filter(|_| text(0).as_deref() == Some("KernelName"))?)
}
