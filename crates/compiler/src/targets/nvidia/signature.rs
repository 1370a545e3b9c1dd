//! Describes the kernels to whoever launches the PTX.

use lanefold_abi::ptx::{self, Kind, MAX_BLOCK_THREADS};
use lanefold_llvm::{Function, Module};
use lanefold_passes::Diagnostic;

use super::entry::{IS_DIMENSIONS, IS_OFFSET, SOURCE_NAME};

/// Fails if a kernel has a parameter that cannot be passed.
pub(super) fn of_program(module: &Module) -> Result<ptx::Program, Diagnostic> {
    Ok(ptx::Program::new(module.kernels().into_iter().map(of_kernel).collect::<Result<_, _>>()?))
}

fn of_kernel(kernel: Function) -> Result<ptx::Kernel, Diagnostic> {
    let mut signature = lanefold_cpu::signature_of(kernel)?;
    let is = |attribute: &str, index: usize| kernel.param_attributes(index).has(attribute);
    let last = signature.params.len().checked_sub(1);
    let takes_dimensions = last.is_some_and(|last| is(IS_DIMENSIONS, last));
    signature.params.pop_if(|_| takes_dimensions);
    let fits = |index: usize| {
        let bits = kernel.params()[index].ty().scalar().int_bits();
        bits.is_none_or(|bits| bits == 1 || (bits >= 8 && bits.is_power_of_two()))
    };
    let passed = |index, param| ptx::Param::of(param).filter(|_| fits(index));
    let describe = |(index, param)| match passed(index, param) {
        Some(offset) if is(IS_OFFSET, index) => {
            Ok(ptx::Param { kind: Kind::Local, bytes: param.pointee_size, ..offset })
        }
        Some(described) => Ok(described),
        None => {
            let (label, ty) = (signature.label(index), &param.type_name);
            let message = format!(
                "the parameter '{label}' is of type {ty}, which is not supported on NVIDIA's GPUs"
            );
            Err(Diagnostic::error(message).within(kernel))
        }
    };
    let params: Vec<_> =
        signature.params.iter().enumerate().map(describe).collect::<Result<_, _>>()?;
    let name = kernel.attributes().text(SOURCE_NAME).unwrap_or(signature.name);
    let has_local_params = params.iter().any(|param| param.kind == Kind::Local);
    Ok(ptx::Kernel {
        entry: Some(kernel.name()).filter(|entry| *entry != name),
        name,
        params,
        required_size: signature.required_size,
        max_group_items: signature.max_group_items.min(MAX_BLOCK_THREADS),
        takes_dimensions,
        has_dynamic_shared: signature.dynamic_local_bytes.is_some() && !has_local_params,
    })
}
