//! What the IR is for, and where clang keeps each kind of memory there.

use std::collections::BTreeMap;

use lanefold_ir::space::{CONSTANT, GENERIC, GLOBAL, LOCAL};
use spirv::StorageClass;

use crate::error::{Result, unsupported};

const AMD_PRIVATE: u32 = 5;

/// How to translate.
pub struct Settings<'a> {
    /// Whose IR to make.
    pub target: Target,
    /// The bits of the specialisation constants that do not keep their defaults, by their numbers.
    pub spec_constants: &'a BTreeMap<u32, u64>,
    /// Whether the size of a group must divide that of its launch.
    pub has_uniform_groups: bool,
}

/// A dialect of IR.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Target {
    /// NVIDIA's, which also serves the CPU.
    Nvptx,
    /// AMD's. Its private and local pointers have 32 bits where the module has laid out 64, so they are kept
    /// generic, as in HIP.
    Amdgcn,
}

impl Target {
    /// The lines that start the module.
    pub(crate) fn preamble(self) -> &'static str {
        match self {
            Target::Nvptx => concat!(
                "target datalayout = \"e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64\"\n",
                "target triple = \"nvptx64-unknown-unknown\"\n"
            ),
            // LLVM derives the layout.
            Target::Amdgcn => "target triple = \"amdgcn-amd-amdhsa\"\n",
        }
    }

    pub(crate) fn kernel_convention(self) -> &'static str {
        match self {
            Target::Nvptx => "ptx_kernel",
            Target::Amdgcn => "amdgpu_kernel",
        }
    }

    /// The address space in which memory of a class lies.
    pub(crate) fn home(self, class: StorageClass) -> Result<u32> {
        use StorageClass::*;
        Ok(match class {
            CrossWorkgroup | DeviceOnlyINTEL | HostOnlyINTEL => GLOBAL,
            UniformConstant => CONSTANT,
            Workgroup => LOCAL,
            Function => self.private_space(),
            Generic | Input => GENERIC,
            _ => return Err(unsupported(format!("the storage class {class:?}"))),
        })
    }

    /// The address space of pointers to it.
    pub(crate) fn pointer_space(self, class: StorageClass) -> Result<u32> {
        Ok(match self.home(class)? {
            LOCAL | AMD_PRIVATE if self == Target::Amdgcn => GENERIC,
            home => home,
        })
    }

    pub(crate) fn private_space(self) -> u32 {
        if self == Target::Amdgcn { AMD_PRIVATE } else { GENERIC }
    }

    pub(crate) fn image_space(self) -> u32 {
        if self == Target::Amdgcn { CONSTANT } else { GLOBAL }
    }
}
