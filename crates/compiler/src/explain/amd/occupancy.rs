//! How many waves of a kernel fit on a SIMD, and what keeps that from being more.

use super::metadata;
use crate::explain::gpu::outline::KernelOutline;
use crate::explain::report::{Limit, Occupancy};

/// For groups of the largest size that the kernel allows.
pub fn of(metadata: &metadata::Kernel, kernel: &KernelOutline) -> Occupancy {
    let (processor, group_size) = (&kernel.processor, metadata.max_group_size);
    let max_waves = processor.max_waves;
    let by_group_size = processor.waves_with_lds(0, group_size);
    let by_lds = processor.waves_with_lds(metadata.lds_bytes, group_size);
    // The back end ignores a request for fewer waves than one group has.
    let least = processor.waves_of_one_group(group_size);
    let requested = kernel.requested_waves.filter(|&(min, max)| (least..=max).contains(&min));
    // It meets one by reserving registers, which it can do only in steps and up to a limit.
    let by_request = requested
        .map_or(max_waves, |(_, max)| processor.waves_with_registers(processor.registers_at(max)));
    let caps = [
        (Limit::VectorRegisters, processor.waves_with_registers(metadata.vector_registers)),
        (Limit::ScalarRegisters, processor.waves_with_scalar_registers(metadata.scalar_registers)),
        (Limit::Lds, if by_lds < by_group_size { by_lds } else { max_waves }),
        (Limit::GroupSize, by_group_size),
        (Limit::Attribute, by_request),
    ];
    let waves = caps.iter().map(|&(_, cap)| cap).fold(max_waves, u64::min);
    let binding = caps.into_iter().filter(|&(_, cap)| cap == waves && cap < max_waves);
    Occupancy { waves, max_waves, group_size, limited_by: binding.map(|it| it.0).collect() }
}
