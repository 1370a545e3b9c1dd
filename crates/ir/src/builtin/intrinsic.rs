//! The families of AMD's and NVIDIA's intrinsics.

use lanefold_llvm::Function;

use crate::Arch;

/// What one does on a GPU. [`Builtin`](super::Builtin) tells those apart that the CPU can run.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum GpuIntrinsic {
    /// Any form or half of a barrier for the work-group.
    GroupBarrier,
    /// Any other barrier or fence of NVIDIA's.
    Ordering,
    /// Reads one of PTX's special registers.
    SpecialRegister,
    /// None of those.
    Other,
}

impl GpuIntrinsic {
    /// The family of a function, if it is an intrinsic of either vendor.
    pub fn of(function: Function) -> Option<GpuIntrinsic> {
        let name = function.intrinsic_name()?;
        let (arch, operation) = Arch::of_intrinsic(&name)?;
        Some(match (arch, &operation.split('.').collect::<Vec<_>>()[..]) {
            (Arch::Amdgcn, ["s", "barrier", ..]) => GpuIntrinsic::GroupBarrier,
            (Arch::Nvptx, ["barrier", "cta", ..]) => GpuIntrinsic::GroupBarrier,
            (Arch::Nvptx, ["bar" | "barrier" | "membar", ..]) => GpuIntrinsic::Ordering,
            (Arch::Nvptx, ["read", "ptx", "sreg", ..]) => GpuIntrinsic::SpecialRegister,
            (Arch::Amdgcn | Arch::Nvptx, _) => GpuIntrinsic::Other,
            _ => return None,
        })
    }
}
