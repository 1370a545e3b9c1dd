//! A kernel on an AMD GPU, as text.

use lanefold_compiler::explain::report::{AmdKernel, Limit, Occupancy, Resources};

use super::gpu::{self, GroupMemory};
use super::layout::Places;

pub fn describe(kernel: &AmdKernel, places: &Places) -> Vec<String> {
    let AmdKernel { source, resources, lds, arrays, .. } = kernel;
    let static_bytes = resources.lds_bytes;
    let lds = GroupMemory { name: "LDS", group: "group", variables: lds, static_bytes };
    let figures = [
        ("registers", registers(resources)),
        ("scratch", gpu::stack(resources.scratch_bytes, resources.dynamic_stack, "work-item")),
        (lds.name, lds.size()),
        ("occupancy", occupancy(&kernel.occupancy, lds.is_open_ended())),
    ];
    gpu::describe(source, figures, &lds, arrays, places)
}

fn registers(resources: &Resources) -> String {
    let kind = |name, used, spilled| match spilled {
        0 => format!("{used} {name}"),
        _ => format!("{used} {name} ({spilled} spilled)"),
    };
    let vector = kind("vector", resources.vector_registers, resources.spilled_vector_registers);
    let scalar = kind("scalar", resources.scalar_registers, resources.spilled_scalar_registers);
    format!("{vector}, {scalar}")
}

fn occupancy(occupancy: &Occupancy, may_fall: bool) -> String {
    let Occupancy { waves, max_waves, group_size, limited_by } = occupancy;
    let name = |limit: &Limit| match limit {
        Limit::VectorRegisters => "vector registers",
        Limit::ScalarRegisters => "scalar registers",
        Limit::Lds => "LDS",
        Limit::GroupSize => "the group size",
        Limit::Attribute => "amdgpu_waves_per_eu",
    };
    let figures = format!("{waves} of {max_waves} waves, in groups of {group_size}");
    gpu::occupancy(&figures, may_fall, limited_by.iter().map(name).collect())
}
