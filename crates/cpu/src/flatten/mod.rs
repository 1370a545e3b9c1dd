//! Reduces a kernel to one function for the host, with its queries in one form.

mod alignment;
mod arithmetic;
mod dynamic_allocas;
mod indirect;
mod inlining;
mod stack;
mod unsupported;

use lanefold_abi::Lds;
use lanefold_llvm::{CallingConvention, Function, Machine, Module};
use lanefold_passes::analysis::mentions::is_list;
use lanefold_passes::rewrite::prototype::allow_unset_arguments;
use lanefold_passes::rewrite::symbols::resolve_aliases;

use crate::amdgcn;
use crate::builtins::{self, Query};
use crate::{Error, sanitize};

pub use inlining::too_much_inlining;

const GPU_ATTRIBUTES: [&str; 5] =
    ["target-cpu", "target-features", "tune-cpu", "frame-pointer", "denormal-fp-math-f32"];

/// `kernel` must be the module's only kernel. `link_library` supplies OpenCL's other
/// built-ins. The result does not depend on how the kernel is launched; for IR that was made for an AMD
/// GPU, what a launch must know of its LDS is returned.
pub fn flatten<E: From<Error>>(
    module: &mut Module,
    kernel: &str,
    machine: &Machine,
    link_library: impl FnOnce(&mut Module) -> Result<(), E>,
) -> Result<Option<Lds>, E> {
    let is_amdgcn = amdgcn::is_its_target(module);
    resolve_aliases(module, module.globals().into_iter().filter(|global| !global.is_alias()));
    let layout = is_amdgcn.then(|| amdgcn::prepare(module, kernel)).transpose()?;
    builtins::define(module);
    link_library(module)?;
    builtins::describe_processor(module, machine);
    // The data layout stays for now, since AMD's differs from the host's.
    module.set_triple(&machine.triple());
    arithmetic::define_results(module, is_amdgcn);
    builtins::define(module);
    make_plain(module, kernel);
    builtins::lower_printf(module);
    let marked = sanitize::mark(named(module, kernel));
    // Private arrays of AMD's stay in memory, where their accesses are checked.
    let simplify = if is_amdgcn { "mem2reg" } else { "lower-expect,sroa,instsimplify,simplifycfg" };
    inline(module, kernel, simplify, !is_amdgcn)?;
    marked.as_ref().map(|marked| marked.thin_out(module, simplify)).transpose()?;

    let function = named(module, kernel);
    function.set_calling_convention(CallingConvention::SPIR_KERNEL);
    lanefold_passes::hoist_work_item_loads(module, None);
    function.set_calling_convention(CallingConvention::C);
    builtins::replace_placeholders(module);
    marked.map(|marked| marked.check(function)).transpose()?;
    // The sanitizer has seen each of these arrays as an object of its own.
    dynamic_allocas::lower(function);
    alignment::relax(function);
    stack::make_faults_certain(function);
    match &layout {
        Some(layout) => amdgcn::emulate(function, layout, machine).map_err(Error::from)?,
        None => machine.adopt(module),
    }
    module.verify().map_err(|cause| Error::Bug(format!("flattening left invalid IR: {cause}")))?;
    match unsupported::find(module, function) {
        Some(fault) => Err(Error::from(fault).into()),
        None => Ok(layout.map(|layout| layout.lds)),
    }
}

fn named<'m>(module: &'m Module, kernel: &str) -> Function<'m> {
    module.function(kernel).expect("the kernel is external")
}

fn inline(
    module: &mut Module,
    kernel: &str,
    simplify: &str,
    may_keep_calls: bool,
) -> Result<(), Error> {
    module
        .run_passes(&format!("globaldce,function(lower-constant-intrinsics,{simplify})"), None)?;
    indirect::make_calls_direct(module);
    inlining::choose(named(module, kernel), may_keep_calls)?;
    module.run_passes("always-inline,globaldce", None)?;
    Ok(())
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
        !Query::Barrier.calls(module).is_empty() || builtins::sub_group_size(module).is_some();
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
