//! The constructors of program-scope variables, as one kernel that runs before the program's first launch.

use lanefold_abi::Signature;
use lanefold_ir::Arch;
use lanefold_llvm::{Builder, CallingConvention, Function, Module, Value};
use lanefold_passes::Diagnostic;

/// The name of that kernel.
pub(super) const KERNEL: &str = "lanefold.constructors";

/// Takes them off their list, and returns them in their order as plain functions.
pub(super) fn take(module: &Module) -> Result<Vec<Function<'_>>, Diagnostic> {
    let Some(list) = module.variable("llvm.global_ctors") else { return Ok(Vec::new()) };
    if let Some(call) = module.calls_of("__cxa_atexit").pop() {
        let message = "the destructor of a program-scope variable cannot run on the CPU";
        // The call has no line of its own.
        let destructor = call.args().first().and_then(|it| it.strip_casts().as_function());
        return Err(destructor.into_iter().fold(Diagnostic::error(message), Diagnostic::within));
    }
    let entry = |index| list.initializer()?.element(index);
    let priority = |entry: Value| entry.element(0)?.as_uint();
    let entries = (0..).map_while(entry).filter_map(|it| Some((priority(it)?, it.element(1)?)));
    let mut entries = Vec::from_iter(entries);
    entries.sort_by_key(|&(priority, _)| priority);
    let constructors: Vec<_> =
        entries.into_iter().filter_map(|(_, it)| it.strip_casts().as_function()).collect();
    for constructor in &constructors {
        if Arch::of(module) == Some(Arch::Amdgcn) || !constructor.params().is_empty() {
            let message = "this constructor of program-scope variables cannot run on the CPU";
            return Err(Diagnostic::error(message).within(*constructor));
        }
        // Clang makes them kernels, for a driver to launch.
        constructor.set_calling_convention(CallingConvention::C);
    }
    list.erase();
    Ok(constructors)
}

/// Like the kernel of a block, it is not for the host to see.
pub(super) fn make_kernel<'m>(
    module: &'m Module,
    constructors: &[Function<'m>],
) -> Result<Option<Signature>, Diagnostic> {
    if constructors.is_empty() {
        return Ok(None);
    }
    let kernel = module.add_function(KERNEL, module.void_type().function(&[]));
    kernel.set_calling_convention(CallingConvention::SPIR_KERNEL);
    let b = Builder::at_end(kernel.append_block(""));
    constructors.iter().for_each(|&constructor| _ = b.call(constructor, &[]));
    b.ret(None);
    Ok(Some(Signature { is_block: true, ..lanefold_cpu::signature_of(kernel)? }))
}
