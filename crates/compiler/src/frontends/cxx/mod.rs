//! The kernels of a C++ source, as IR for an AMD GPU.
//!
//! Clang compiles the whole program for the device, and selection keeps what the kernels reach. Clang
//! does not say there what it has changed, so the checks are made on the host's IR.

pub mod driver;
pub mod markers;
pub mod maths;
pub mod reachability;
pub mod support;

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use lanefold_llvm::{Builder, Global, Inst, Linkage, Module, Opcode, Type, TypeKind, Variable};
use lanefold_passes::analysis::references::is_list;
use lanefold_passes::rewrite::symbols::resolve_aliases;
use lanefold_passes::{Architecture, Diagnostic};

use self::reachability::KernelCallGraph;
use self::support::Support;
use super::{amd_arguments, clang};
use crate::checks::verify_after;
use crate::error::cannot;
use crate::toolchain::library;
use crate::toolchain::library::add_library;
use crate::{Error, Log, Options, Source, TargetId};

/// Marks a function that has a `catch`.
pub(crate) const CATCHES: &str = "lanefold-catches";
/// An exception that leaves a kernel ends the program, so nothing has to be cleaned up.
const DROP_LANDING_PADS: &str = "function(lower-invoke,unreachableblockelim)";

pub(crate) fn translate(
    source: &Source,
    options: &Options,
    gpu: Option<TargetId>,
    log: &mut Log,
) -> Result<Module, Error> {
    let Some(id) = gpu.filter(|id| id.processor.architecture == Architecture::Amdgcn) else {
        let name = &source.name;
        return Err(Error::input(format!(
            "{name}: C++ can be built for an AMD GPU, or into a program by 'lanefold c++'. \
            If it has kernels of CUDA or HIP, give -x cuda or -x hip"
        )));
    };
    let support = Support::install()?;
    let front_end = |side: &[OsString], log: &mut Log| {
        let lines = if options.debug { "-g" } else { "-gline-tables-only" };
        let level = format!("-O{}", options.level());
        let own = [lines, &level, "-fdebug-compilation-dir=.", "-Xclang", "-disable-O0-optnone"];
        let mut arguments = support.driver_arguments();
        arguments.extend(own.map(OsString::from));
        arguments.extend(options.front_end.iter().map(OsString::from).chain(side.to_vec()));
        let bitcode = log.accept(clang::run_subprocess(source, &arguments)?)?;
        Ok::<_, Error>(Module::parse(&bitcode, &source.name)?)
    };

    let host = checked_copy(&front_end(&["-xc++".into()], log)?)?;
    if !markers::are_in(&host) {
        return Err(Error::input(format!(
            "{} has no kernels: it calls no algorithm of ours with std::execution::par_unseq",
            source.name
        )));
    }
    log.record(reachability::findings(&KernelCallGraph::of_all(&host), differs_on_device))?;

    let mut device =
        front_end(&device_arguments(id, options, support.scratch())?, &mut Log::default())?;
    maths::redirect(&device, &maths::BUILT_IN_ON_GPU);
    trap_instead_of_failing(&device);
    log.record(lanefold_passes::select_accelerator_code(&device, None))?;
    leave_variables_to_loader(&device);
    add_library(&mut device, |device| library::AMD_C.link(device))?;
    verify_after("select-accelerator-code", &device)?;
    Ok(device)
}

/// The host's module with no landing pads, unless a kernel reaches what no kernel may.
pub(crate) fn checked_copy(host: &Module) -> Result<Module, Error> {
    let mut copy = host.duplicate("kernels")?;
    resolve_aliases(&copy, copy.globals().into_iter().filter(|global| !global.is_alias()));
    // Nothing will show the handlers once the landing pads are gone.
    for handler in copy.calls_of("__cxa_begin_catch") {
        handler.function().attributes().add(CATCHES);
    }
    for function in copy.functions() {
        ["optnone", "noinline"].into_iter().for_each(|it| function.attributes().remove(it));
    }
    copy.run_passes(DROP_LANDING_PADS, None)?;
    Log::default()
        .record(reachability::findings(&KernelCallGraph::of_all(&copy), reachability::forbidden))?;
    Ok(copy)
}

/// Unlike the symbol, the declaration is not assumed to lie near the code.
pub(crate) fn replace_with_declaration<'m>(symbol: Global<'m>, name: &str) -> Variable<'m> {
    let module = symbol.module();
    let declaration = module.add_variable("", module.int_type(8).array(0), symbol.address_space());
    symbol.replace_with(declaration.global());
    declaration.set_name(name);
    declaration
}

/// Selection leaves some of the host's variables hidden, which the linker would resolve to null, and
/// inline ones defined, which would give the device a copy of its own.
fn leave_variables_to_loader(module: &Module) {
    module.globals().into_iter().filter(|&it| is_list(it)).for_each(|list| list.erase());
    for variable in module.variables() {
        if variable.address_space() == module.globals_address_space()
            && (variable.is_declaration() || !variable.is_read_only())
        {
            replace_with_declaration(variable.global(), &variable.name())
                .set_linkage(Linkage::ExternalWeak);
        }
    }
}

/// Clang insists on finding AMD's libraries, of which our header needs nothing.
fn device_arguments(
    id: TargetId,
    options: &Options,
    folder: &Path,
) -> Result<Vec<OsString>, Error> {
    let make = || {
        ["thrust", "rocprim"].iter().try_for_each(|name| fs::create_dir(folder.join(name)))?;
        fs::write(folder.join("hipstdpar_lib.hpp"), "")
    };
    make().map_err(|cause| cannot("write in", folder, cause))?;
    let fixed = [
        "-xhip",
        "--hipstdpar",
        "--cuda-device-only",
        "--no-gpu-bundle-output",
        "-nogpuinc",
        "-nogpulib",
        "-w",
        // The device has none of the helpers that recover infinities.
        "-fcomplex-arithmetic=improved",
        "-fno-discard-value-names",
    ];
    let paths =
        ["", "-thrust", "-prim"].map(|it| format!("--hipstdpar{it}-path={}", folder.display()));
    let own = fixed.map(String::from).into_iter().chain(paths);
    let arguments =
        own.chain([format!("--offload-arch={id}")]).chain(amd_arguments::common(id, options));
    Ok(arguments.map(OsString::from).collect())
}

fn differs_on_device(inst: Inst) -> Option<Diagnostic> {
    if reachability::is_indirect_call(inst) {
        return Some(Diagnostic::error(
            "Accelerator does not support a function pointer or virtual call, which may lead to the host's code",
        ));
    }
    let laid_out = match inst.opcode() {
        Opcode::Alloca => Some(inst.allocated_type()),
        Opcode::GetElementPtr => Some(inst.indexed_type()),
        _ => None,
    };
    let mut types = inst.operands().chain([inst.value()]).map(|value| value.ty()).chain(laid_out);
    let is_long_double = |ty: Type| ty.kind() == TypeKind::Float && ty.size() > 8;
    let message = "Accelerator does not support long double, which would be laid out as a double";
    types.any(|ty| ty.has_part(&is_long_double)).then(|| Diagnostic::error(message))
}

/// `abort`, a failed `assert` and the standard library's checks end a kernel as well as it can be ended.
fn trap_instead_of_failing(module: &Module) {
    for function in module.functions() {
        let is_fatal = function.is_declaration()
            && function.attributes().has("noreturn")
            && function.intrinsic_name().is_none();
        if is_fatal || reachability::is_library_check(&function.name()) {
            let is_plain = |it: &Inst| it.opcode() == Opcode::Call && !it.is_used();
            for call in function.calls().into_iter().filter(is_plain) {
                Builder::before(call).intrinsic("llvm.trap", module.void_type(), &[]);
                call.erase();
            }
        }
    }
}
