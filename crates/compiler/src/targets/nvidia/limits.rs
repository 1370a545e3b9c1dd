//! Finds kernels that ask for more than the GPU has. Its driver would refuse the whole file.

use lanefold_abi::ptx::MAX_BLOCK_THREADS;
use lanefold_llvm::{Function, Module};
use lanefold_passes::analysis::frame::align_up;
use lanefold_passes::analysis::launch_bounds::LaunchBounds;
use lanefold_passes::analysis::local::LocalNeeds;
use lanefold_passes::analysis::reach::Reach;
use lanefold_passes::{Diagnostic, Processor};

const PARAMETER_BYTES: u64 = 4096;
const MAX_BLOCK_DEPTH: u64 = 64;

pub(super) fn find_excesses(module: &Module, processor: &Processor) -> Vec<Diagnostic> {
    let needs = LocalNeeds::of(module, &Reach::of(module));
    let mut excesses = Vec::new();
    for kernel in module.kernels() {
        let bounds = LaunchBounds::of(kernel);
        let threads = bounds.required_size.and(bounds.max_threads).unwrap_or(1);
        let depth = bounds.required_size.map_or(1, |size| size[2]);
        let demands = [
            ("bytes of static shared memory", needs.static_bytes(kernel), processor.lds_bytes),
            ("bytes of parameters", parameter_bytes(kernel), PARAMETER_BYTES),
            ("threads in a block", threads, MAX_BLOCK_THREADS),
            ("threads along z", depth, MAX_BLOCK_DEPTH),
        ];
        for (what, needed, most) in demands.into_iter().filter(|(_, needed, most)| needed > most) {
            let message =
                format!("the kernel needs {needed} {what}, and {} allows {most}", processor.name);
            excesses.push(Diagnostic::error(message).within(kernel));
        }
    }
    excesses
}

fn parameter_bytes(kernel: Function) -> u64 {
    let params = kernel.params().into_iter().enumerate();
    let types =
        params.map(|(at, param)| kernel.param_attributes(at).ty("byval").unwrap_or(param.ty()));
    types.fold(0, |end, ty| align_up(end, ty.alignment()).saturating_add(ty.size()))
}
