//! The machine code of a kernel for one way of launching it, through the cache.

use std::sync::OnceLock;

use lanefold_abi::{Lds, Variant};
use lanefold_cpu::RegionSummary;
use lanefold_llvm::with_deep_stack;
use serde::{Deserialize, Serialize};

use super::{CpuProgram, FlatKernel};
use crate::toolchain::cache::digest;
use crate::{Cache, Error};

/// A work-group function, and what its caller must know.
#[derive(Serialize, Deserialize)]
pub struct GroupCode {
    /// An object file for the host.
    #[serde(with = "serde_bytes")]
    pub object: Vec<u8>,
    /// The function's name, which no other variant or kernel of the program has.
    pub symbol: String,
    /// The bytes of frame that it uses, not counting local arguments or margins.
    pub frame_bytes: u64,
    /// The most work-items that it runs at the same time.
    pub width: u32,
    /// Its LDS, if it was made for an AMD GPU.
    pub lds: Option<Lds>,
}

/// Makes code for a program's kernels on demand. A kernel that has been flattened is kept.
pub struct Generator {
    /// The program.
    pub program: CpuProgram,
    flattened: Vec<OnceLock<FlatKernel>>,
    cache: Option<Cache>,
}

impl Generator {
    /// Nothing is compiled yet.
    pub fn new(program: CpuProgram, cache: Option<Cache>) -> Generator {
        let flattened = program.kernels.iter().map(|_| OnceLock::new()).collect();
        Generator { program, flattened, cache }
    }

    /// The kernel at a position. A failure is what keeps it from running however it is launched.
    pub fn kernel(&self, position: usize) -> Result<&FlatKernel, Error> {
        let slot = &self.flattened[position];
        // A failure is not kept, since it may be for lack of memory.
        let flatten = || {
            let kernel = self.program.kernel(&self.program.kernels[position])?;
            Ok(slot.get_or_init(|| kernel))
        };
        slot.get().map_or_else(|| with_deep_stack(flatten), Ok)
    }

    /// The code for a variant of the kernel at a position.
    pub fn code(&self, position: usize, variant: &Variant) -> Result<GroupCode, Error> {
        let inputs = (&self.program.digest, &self.program.kernels[position].name, variant);
        let slot = self.cache.as_ref().map(|cache| (cache, cache.key(inputs)));
        if let Some(code) = slot.as_ref().and_then(|(cache, key)| cache.get(key)) {
            tracing::debug!("found the code in the cache");
            return Ok(code);
        }
        let code = with_deep_stack(|| self.compile(position, variant))?;
        slot.into_iter().for_each(|(cache, key)| cache.put(&key, &code));
        Ok(code)
    }

    fn compile(&self, position: usize, variant: &Variant) -> Result<GroupCode, Error> {
        let name = &self.program.kernels[position].name;
        let tag = blake3::Hash::from_bytes(digest((name, variant))).to_hex();
        let (kernel, symbol) = (self.kernel(position)?, format!("lanefold.group.{}", &tag[..32]));
        let (object, facts) = kernel.compile(variant, &symbol)?;
        let widths: Vec<_> = facts.regions.iter().map(RegionSummary::width).collect();
        tracing::debug!("the regions of {name} have widths {widths:?}");
        let width = widths.into_iter().max().unwrap_or(1);
        Ok(GroupCode { object, symbol, frame_bytes: facts.frame_bytes, width, lds: kernel.lds })
    }
}
