//! The steps that reduce a kernel to one function for the host, with its queries in one form. They are
//! in the order in which they must run, and none depends on how the kernel is launched.

mod alignment;
mod arithmetic;
mod call_types;
mod context;
mod dynamic_allocas;
mod indirect;
mod inlining;
mod stack;
mod unsupported;
mod volatile_variables;

use lanefold_abi::SUB_GROUP_SIZE;
use lanefold_ir::{Arch, CrossLane, Query};
use lanefold_llvm::{CallingConvention, Function, Machine, Module};
use lanefold_passes::analysis::references::is_list;
use lanefold_passes::rewrite::prototype::allow_unset_arguments;

use crate::error::Error;
use crate::{builtins, sub_groups};

pub use context::pass_context_to_callees;
pub use indirect::make_calls_direct;
pub use inlining::too_much_inlining;

const GPU_ATTRIBUTES: [&str; 5] =
    ["target-cpu", "target-features", "tune-cpu", "frame-pointer", "denormal-fp-math-f32"];

/// Links OpenCL's built-ins into a module whose only kernel is `kernel`, and makes it one for the machine.
/// Its data layout stays.
pub fn link_builtins<E>(
    module: &mut Module,
    kernel: &str,
    machine: &Machine,
    link_library: impl FnOnce(&mut Module) -> Result<(), E>,
) -> Result<(), E> {
    let is_for_amd = Arch::of(module) == Some(Arch::Amdgcn);
    let required = module.function(kernel).and_then(sub_groups::required_size);
    let sub_group_size = required.unwrap_or(SUB_GROUP_SIZE);
    builtins::define(module, sub_group_size);
    link_library(module)?;
    sub_groups::tell_library(module, required);
    builtins::describe_processor(module, machine);
    module.set_triple(&machine.triple());
    arithmetic::define_results(module, is_for_amd);
    if !is_for_amd {
        volatile_variables::make_plain(module);
    }
    builtins::define(module, sub_group_size);
    make_plain(module, kernel);
    builtins::lower_printf(module);
    Ok(())
}

/// Runs the function passes `simplify`, and then inlines all but the largest functions, or all.
pub fn inline(
    module: &mut Module,
    kernel: &str,
    simplify: &str,
    may_keep_calls: bool,
) -> Result<(), Error> {
    module
        .run_passes(&format!("globaldce,function(lower-constant-intrinsics,{simplify})"), None)?;
    make_calls_direct(module);
    let choose = |module: &Module| {
        inlining::choose(module.function(kernel).expect("it is external"), may_keep_calls)
    };
    if choose(module)? {
        // Only with its own callees inlined does a function show whether it can have vector variants.
        module.run_passes("always-inline,globaldce,function(sroa),cgscc(function-attrs)", None)?;
        inlining::disqualify_impure_maths(module.function(kernel).expect("it is external"));
        choose(module)?;
    }
    Ok(module.run_passes("always-inline,globaldce", None)?)
}

/// Turns the loads of placeholder globals into [`Query`] calls too.
pub fn unify_queries(kernel: Function) {
    kernel.set_calling_convention(CallingConvention::SPIR_KERNEL);
    lanefold_passes::hoist_work_item_loads(kernel.module(), None);
    kernel.set_calling_convention(CallingConvention::C);
    builtins::replace_placeholders(kernel.module());
}

/// Gives all private memory a fixed size, and makes it safe on a thread's stack.
pub fn lower_private_memory(kernel: Function) {
    dynamic_allocas::lower(kernel);
    alignment::relax(kernel);
    stack::make_faults_certain(kernel);
}

/// Fails if something is left that the CPU cannot run.
pub fn check(kernel: Function) -> Result<(), Error> {
    let module = kernel.module();
    module.verify().map_err(|cause| Error::Bug(format!("flattening left invalid IR: {cause}")))?;
    unsupported::find(module, kernel).map_or(Ok(()), |fault| Err(fault.into()))
}

/// Drops what ties functions to a GPU, or would keep them from being inlined and deleted.
fn make_plain(module: &Module, kernel: &str) {
    for global in module.globals() {
        if is_list(global) {
            global.erase();
        } else if !global.is_declaration() && global.name() != kernel {
            global.internalize();
        }
    }
    let has_barriers =
        !Query::Barrier.calls(module).is_empty() || CrossLane::sub_group_size(module).is_some();
    for function in module.functions() {
        function.set_calling_convention(CallingConvention::C);
        GPU_ATTRIBUTES.into_iter().for_each(|name| function.attributes().remove(name));
        // Other work-items write through a `restrict` pointer during a barrier. Inlining would also
        // record the promise in a form that confuses work-items once they share a loop.
        if !function.is_declaration() && (has_barriers || function.name() != kernel) {
            (0..function.params().len())
                .for_each(|index| function.param_attributes(index).remove("noalias"));
        }
        for call in function.insts().into_iter().filter(|inst| inst.is_call()) {
            call.set_calling_convention(CallingConvention::C);
            call.attributes().remove("noinline");
        }
    }
    if has_barriers {
        allow_unset_arguments(module);
    }
}
