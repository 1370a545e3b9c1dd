//! How many warps of a kernel fit on a multiprocessor, and what keeps that from being more.

use crate::explain::gpu::outline::KernelOutline;
use crate::explain::report::{NvidiaLimit, NvidiaOccupancy, NvidiaResources};

/// What is assumed of a kernel that states no bound: the commonest choice.
const USUAL_BLOCK: u64 = 256;

/// For blocks of the largest size that the kernel states.
pub fn of(kernel: &KernelOutline, resources: &NvidiaResources) -> NvidiaOccupancy {
    let (processor, stated) = (&kernel.processor, kernel.bounds.max_threads);
    let block_size = stated.unwrap_or(USUAL_BLOCK);
    let registers = resources.registers.unwrap_or(0);
    let residency = processor.residency(block_size, registers, resources.shared_bytes);
    let (blocks, warps, max_warps) = (residency.blocks(), residency.warps(), processor.max_warps());
    let caps = [
        (NvidiaLimit::Registers, residency.by_registers),
        (NvidiaLimit::Shared, residency.by_shared_memory),
        (NvidiaLimit::BlockSize, residency.by_warps.min(residency.by_blocks)),
    ];
    let binding = caps.into_iter().filter(|&(_, cap)| cap == blocks && warps < max_warps);
    NvidiaOccupancy {
        warps,
        max_warps,
        blocks,
        block_size,
        block_size_is_stated: stated.is_some(),
        limited_by: binding.map(|it| it.0).collect(),
    }
}
