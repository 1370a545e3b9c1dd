//! Links the built-in functions: the ROCm device libraries where there are any, and else libclc.
//! lanefold's own library has what either lacks or gets wrong.

use lanefold_ir::names::attribute;
use lanefold_llvm::{Builder, Inst, Machine, Module, Opcode, Type};
use lanefold_passes::{Diagnostic, Processor};

use super::code_modes::Modes;
use super::{substitutes, version};
use crate::targets::gpu::{GpuBuild, local_memory};
use crate::toolchain::library::add_library;
use crate::toolchain::rocm::Rocm;
use crate::toolchain::{AMD_TRIPLE, libclc, library};
use crate::{Error, Options};

/// What an atomic may promise of its memory, so that it can be one instruction.
const PROMISES: [&str; 2] = ["amdgpu.no.fine.grained.memory", "amdgpu.no.remote.memory"];
/// The system's scope, for all address spaces and for one.
const SYSTEM_SCOPES: [&str; 2] = ["", "one-as"];

/// Adds the built-ins that the module uses, as internal symbols.
pub(super) fn link(module: &mut Module, build: &mut GpuBuild) -> Result<(), Error> {
    let GpuBuild { processor, machine, job, log, .. } = build;
    let rocm = Rocm::find(&job.options, processor, log)?;
    let version = version::settle(module, processor, &job.options, rocm.as_ref())?;
    lower_printf(module, machine, rocm.is_some())?;
    let uses_controls = module.variables().iter().any(|it| it.name().starts_with("__oclc_"));
    if module.declarations().all(|it| it.intrinsic_name().is_some()) && !uses_controls {
        return Ok(());
    }
    let has_ours = define(module, processor, &job.options, rocm.as_ref(), version)?;
    // Ours take generic pointers, which must be gone even at -O0.
    if has_ours && !processor.has_flat_addresses {
        module
            .run_passes("always-inline,globaldce,function(infer-address-spaces)", Some(machine))?;
    }
    Ok(())
}

/// Returns whether any definition is from our own library.
pub(super) fn define(
    module: &mut Module,
    processor: &Processor,
    options: &Options,
    rocm: Option<&Rocm>,
    version: u64,
) -> Result<bool, Error> {
    let modes = Modes::of(module, processor);
    let mut has_ours = false;
    let added = add_library(module, |module| {
        let Some(rocm) = rocm else {
            has_ours =
                link_ours(module)? | substitutes::link(module, substitutes::is_wrong_in_libclc)?;
            return link_libclc(module, version);
        };
        let controls = rocm.controls(options, &modes.rocm_controls(), version);
        substitutes::link(module, substitutes::is_wrong_in_rocm)?;
        rocm.link(module, &controls)?;
        has_ours = link_ours(module)?;
        // Ours call other built-ins.
        if has_ours { rocm.link(module, &controls) } else { Ok(()) }
    })?;
    added.into_iter().for_each(|function| modes.impose_on(function));
    module.insts().for_each(|inst| _ = adapt_spaces(inst));
    Ok(has_ours)
}

/// An `event_t` is a private pointer before OpenCL C 2.0 and a generic one since, under one symbol. So a
/// call may differ from a library's function in its address spaces, which the optimiser would not inline.
fn adapt_spaces(call: Inst) -> Option<()> {
    let callee = call.callee().filter(|callee| callee.value_type() != call.called_type())?;
    let (ty, args) = (callee.value_type(), call.args());
    let is_pointer = |ty: Type| ty.address_space().is_some();
    let fits = |a: Type, b: Type| a == b || (is_pointer(a) && is_pointer(b));
    let is_adaptable = call.opcode() == Opcode::Call
        && args.len() == ty.params().len()
        && args.iter().zip(ty.params()).all(|(arg, param)| fits(arg.ty(), param))
        && fits(call.ty(), ty.return_type());
    is_adaptable.then(|| {
        let b = Builder::before(call);
        let cast = |(value, ty)| b.cast(Opcode::AddrSpaceCast, value, ty);
        let args: Vec<_> = args.into_iter().zip(ty.params()).map(cast).collect();
        call.replace_with(cast((b.call(callee, &args).value(), call.ty())));
    })
}

/// Returns whether the library had any of the functions that are missing.
fn link_ours(module: &mut Module) -> Result<bool, Error> {
    let added = add_library(module, |module| library::AMD.link(module))?;
    for function in &added {
        // A call would cost the kernel a stack, and keep a switch on the order and the scope.
        lanefold_ir::edit::mark_inline(*function);
        for inst in function.insts() {
            if inst.is_call() {
                inst.attributes().remove("noinline");
            } else if inst.is_atomic() && SYSTEM_SCOPES.iter().any(|scope| inst.has_scope(scope)) {
                PROMISES.iter().for_each(|promise| inst.set_metadata(promise, None));
            }
        }
    }
    let has_any = !added.is_empty();
    local_memory::define_scratch(module);
    Ok(has_any)
}

/// Turns `printf` into writes to the run time's buffer. That brings in a call of the library's
/// allocator, so it cannot wait for the optimiser.
fn lower_printf(module: &mut Module, machine: &Machine, has_rocm: bool) -> Result<(), Error> {
    // For HIP, clang has already made calls of the library out of it.
    let forms =
        ["printf", "__ockl_printf_begin"].into_iter().filter_map(|name| module.function(name));
    let printf = forms.filter(|printf| printf.is_declaration()).find(|printf| printf.is_used());
    let Some(call) = printf.and_then(|printf| printf.users().pop()) else { return Ok(()) };
    if !has_rocm {
        let message = format!("printf needs ROCm device libraries for {}", machine.processor());
        let error = Diagnostic::error(message).note("--device-libs names their folder");
        return Err(error.at(call).into());
    }
    // A format that is held in a variable must become a constant first.
    let passes = "function(sroa,early-cse),ipsccp,amdgpu-printf-runtime-binding";
    Ok(module.run_passes(passes, Some(machine))?)
}

/// libclc reads the implicit arguments where Mesa puts them, so the queries that need those are ours.
fn link_libclc(module: &mut Module, version: u64) -> Result<(), Error> {
    let global_offsets = if version < 5 { "0" } else { "40" };
    let has_whole_groups = module.definitions().filter(|it| it.is_kernel()).all(|kernel| {
        kernel.attributes().text(attribute::UNIFORM_GROUPS).as_deref() == Some("true")
    });

    let queries = include_str!("queries.ll")
        .replace("GLOBAL_OFFSETS", global_offsets)
        .replace("HAS_WHOLE_GROUPS", &has_whole_groups.to_string());
    module.link_library(&Module::parse(queries.as_bytes(), "queries.ll")?.to_bitcode())?;
    Ok(module.link_library(&libclc::read(AMD_TRIPLE)?)?)
}
