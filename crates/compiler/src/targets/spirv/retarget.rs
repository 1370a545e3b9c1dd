//! Makes a module one for SPIR-V, or says why it cannot be.

use lanefold_ir::Triple;
use lanefold_llvm::{CallingConvention, Global, Linkage, Machine, Module};
use lanefold_passes::analysis::references::{is_list, is_used_list};
use lanefold_passes::rewrite::symbols;

use crate::frontends::extensions;
use crate::{Error, Language, Source};

pub(super) fn front_end_arguments() -> Vec<String> {
    let own = ["--target=spirv64", "-D__IMAGE_SUPPORT__=1"];
    // Without extensions, SPIR-V has no atomics of 16 bits, and none of Intel's functions.
    let has =
        |name: &str| !name.starts_with("__opencl_c_ext_fp16") && !name.starts_with("cl_intel_");
    extensions::arguments_with(has).into_iter().chain(own.map(String::from)).collect()
}

pub(super) fn check_languages(sources: &[Source]) -> Result<(), Error> {
    for source in sources {
        if !matches!(source.language()?, Language::OpenCl | Language::Ir) {
            return Err(Error::input(format!(
                "{}: SPIR-V is built from OpenCL C and LLVM IR, not from HIP, CUDA, C++ or SPIR-V",
                source.name
            )));
        }
    }
    Ok(())
}

/// Gives the module SPIR-V's triple and layout. IR that names no target is taken to be for this one.
pub(super) fn adopt(module: &Module) -> Result<(), Error> {
    machine_for(module, 0)?.adopt(module);
    for kernel in module.functions().into_iter().filter(|it| it.is_kernel()) {
        kernel.set_calling_convention(CallingConvention::SPIR_KERNEL);
    }
    let invalid = |cause| Error::input(format!("the IR is not valid for SPIR-V: {cause}"));
    module.verify().map_err(invalid)
}

/// The generator for the module's size of pointers, and for version 1.`minor`.
pub(super) fn machine_for(module: &Module, minor: u32) -> Result<Machine, Error> {
    let triple = module.triple();
    let Triple { arch, vendor, .. } = Triple::parse(&triple);
    // The name may end in a version, as in `spirv64v1.3`.
    let bits = match arch.split_once("v1.").map_or(&*arch, |(plain, _)| plain) {
        "spir64" | "spirv64" | "" if vendor != "amd" => 64,
        "spir" | "spirv32" => 32,
        _ => {
            return Err(Error::input(format!(
                "the IR is for {triple}, and SPIR-V needs IR for spir64, spirv64, spir or spirv32"
            )));
        }
    };
    // Above level 0 the generator would optimise the IR further, after it has been legalised.
    Ok(Machine::new(&format!("spirv{bits}v1.{minor}-unknown-unknown"), "", "", 0)?)
}

/// Of a program, only the kernels are called from outside.
pub(super) fn hide_symbols(module: &Module, is_program: bool) {
    symbols::resolve_aliases(module, module.globals());
    module.globals().into_iter().filter(|&it| is_used_list(it)).for_each(Global::erase);
    for global in module.globals().into_iter().filter(|&it| !is_list(it)) {
        let is_kernel = global.as_function().is_some_and(|it| it.is_kernel());
        let is_inline = global.linkage() == Linkage::AvailableExternally;
        if is_inline || (is_program && !is_kernel && !global.is_declaration()) {
            global.internalize();
        }
    }
}
