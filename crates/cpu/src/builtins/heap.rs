//! `malloc` and `free` in kernels, as CUDA and HIP have them.

use lanefold_abi::group::runtime::{FREE, MALLOC};
use lanefold_llvm::Module;
use lanefold_llvm::clang::DECLARED_IN_SOURCE;

/// Binds both to the run time's heap. In OpenCL C they are names like any other.
pub fn use_device_heap(module: &Module) {
    let (pointer, size) = (module.pointer_type(0), module.int_type(64));
    for (name, ty, symbol) in [
        ("malloc", pointer.function(&[size]), MALLOC),
        ("free", module.void_type().function(&[pointer]), FREE),
    ] {
        if let Some(function) = module.function(name)
            && function.is_declaration()
            && function.value_type() == ty
            && !function.attributes().has(DECLARED_IN_SOURCE)
        {
            function.set_name(symbol);
        }
    }
}
