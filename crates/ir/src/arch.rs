//! The family of processors that a triple or an intrinsic belongs to.

use lanefold_llvm::Module;

/// A family of processors.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs)]
pub enum Arch {
    Amdgcn,
    R600,
    Nvptx,
    /// SPIR and SPIR-V.
    Spir,
    X86,
    AArch64,
}

/// The parts of a target triple. One that is left out is empty.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Triple {
    pub arch: String,
    pub vendor: String,
    pub system: String,
}

impl Triple {
    /// Takes a triple apart.
    pub fn parse(text: &str) -> Triple {
        let mut parts = text.split('-');
        let [arch, vendor, system] = [(); 3].map(|()| parts.next().unwrap_or_default().into());
        Triple { arch, vendor, system }
    }
}

impl Arch {
    /// The family that a module was made for, if it is one of these.
    pub fn of(module: &Module) -> Option<Arch> {
        Arch::of_triple(&module.triple())
    }

    /// The family that a triple names first.
    pub fn of_triple(triple: &str) -> Option<Arch> {
        Some(match triple.split('-').next()? {
            "amdgcn" => Arch::Amdgcn,
            "r600" => Arch::R600,
            "nvptx" | "nvptx64" => Arch::Nvptx,
            "spir" | "spir64" | "spirv" | "spirv32" | "spirv64" => Arch::Spir,
            "x86_64" | "x86_64h" => Arch::X86,
            "aarch64" | "arm64" => Arch::AArch64,
            _ => return None,
        })
    }

    /// The family that has an intrinsic to itself, and the rest of the intrinsic's name.
    pub fn of_intrinsic(name: &str) -> Option<(Arch, &str)> {
        let (namespace, operation) = name.strip_prefix("llvm.")?.split_once('.')?;
        let arch = match namespace {
            "amdgcn" => Arch::Amdgcn,
            "r600" => Arch::R600,
            "nvvm" => Arch::Nvptx,
            "spv" => Arch::Spir,
            "x86" => Arch::X86,
            "aarch64" => Arch::AArch64,
            _ => return None,
        };
        Some((arch, operation))
    }

    /// Whether it is that of GPUs, or their portable form.
    pub fn is_gpu(self) -> bool {
        !matches!(self, Arch::X86 | Arch::AArch64)
    }
}
