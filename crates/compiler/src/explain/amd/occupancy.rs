//! How many waves of a kernel fit on a SIMD, and what keeps that from being more.

use lanefold_passes::Processor;

use super::metadata::KernelMetadata;
use crate::explain::gpu::outline::KernelOutline;
use crate::explain::report::{Limit, Occupancy};

/// That of a kernel whose attributes are known.
pub fn of_built(metadata: &KernelMetadata, kernel: &KernelOutline) -> Occupancy {
    let processor = &kernel.processor;
    // The back end ignores a request for fewer waves than one group has.
    let least = processor.waves_of_one_group(metadata.max_group_size);
    let requested = kernel.requested_waves.filter(|&(min, max)| (least..=max).contains(&min));
    // It meets one by reserving registers, which it can do only in steps and up to a limit.
    let reserved = requested.map_or(0, |(_, max)| processor.registers_at(max));
    of(metadata, processor, processor.waves_with_registers(reserved))
}

/// That of a kernel whose descriptor reserves this many vector registers.
pub fn of_loaded(metadata: &KernelMetadata, processor: &Processor, reserved: u64) -> Occupancy {
    // The back end also reserves the registers that the other limits leave idle.
    let unrequested = of(metadata, processor, processor.max_waves);
    match processor.waves_with_registers(reserved) {
        waves if waves < unrequested.waves => of(metadata, processor, waves),
        _ => unrequested,
    }
}

/// For groups of the largest size that the kernel allows.
fn of(metadata: &KernelMetadata, processor: &Processor, by_request: u64) -> Occupancy {
    let (max_waves, group_size) = (processor.max_waves, metadata.max_group_size);
    let by_group_size = processor.waves_with_lds(0, group_size);
    let by_lds = processor.waves_with_lds(metadata.lds_bytes, group_size);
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
