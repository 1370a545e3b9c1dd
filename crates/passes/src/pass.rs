//! The passes by name.

use lanefold_llvm::Module;

use crate::{Diagnostic, Processor};

/// A pass that users can ask for.
#[derive(Clone, Copy)]
pub struct Pass {
    /// Its name.
    pub name: &'static str,
    /// The name of the pass that it replaces, to which it also answers.
    pub alias: &'static str,
    /// Runs it. The processor is the one that the user named, if any; without one, a pass that
    /// needs it reads each function's `target-cpu`.
    pub run: fn(&Module, Option<&'static Processor>) -> Vec<Diagnostic>,
}

impl Pass {
    /// Every pass.
    pub const ALL: &[Pass] = &[
        Pass {
            name: "select-accelerator-code",
            alias: "hipstdpar-select-accelerator-code",
            run: crate::select_accelerator_code,
        },
        Pass {
            name: "interpose-allocations",
            alias: "hipstdpar-interpose-alloc",
            run: crate::interpose_allocations,
        },
        Pass { name: "promote-alloca", alias: "amdgpu-promote-alloca", run: crate::promote_alloca },
        Pass { name: "lower-lds", alias: "amdgpu-lower-module-lds", run: crate::lower_lds },
        Pass { name: "lower-blocks", alias: "spvblocks", run: crate::lower_blocks },
        Pass {
            name: "hoist-work-item-loads",
            alias: "optimize-wi-gvars",
            run: crate::hoist_work_item_loads,
        },
    ];

    /// The pass that answers to a name.
    pub fn named(name: &str) -> Option<Pass> {
        Self::ALL.iter().copied().find(|pass| pass.name == name || pass.alias == name)
    }

    /// The passes of some names, or what to say of the first that is none.
    pub fn all_named<'a>(names: impl Iterator<Item = &'a str>) -> Result<Vec<Pass>, String> {
        let known = Pass::ALL.iter().map(|pass| pass.name).collect::<Vec<_>>().join(", ");
        let unknown = |name| format!("unknown pass '{name}': the passes are {known}");
        names.map(|name| Pass::named(name).ok_or_else(|| unknown(name))).collect()
    }
}
