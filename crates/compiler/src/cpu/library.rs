//! The built-ins that are linked in as bitcode.

use lanefold_llvm::Module;

use super::language::NEUTRAL_TRIPLE;
use crate::{Error, libclc};

const MATHS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/maths.bc"));

/// Whether the library leaves this function to the C library of the process.
pub(super) fn is_from_host(name: &str) -> bool {
    ["cos", "pow", "sin"].contains(&name)
}

/// libclc takes longer to open than most kernels take to compile, so it is opened only if needed.
pub(super) fn link(module: &mut Module) -> Result<(), Error> {
    let lacks_built_ins = |module: &Module| {
        module.functions().iter().any(|it| it.is_declaration() && it.name().starts_with("_Z"))
    };
    if lacks_built_ins(module) {
        module.link_library(MATHS)?;
    }
    if lacks_built_ins(module) {
        module.link_library(&libclc::read(NEUTRAL_TRIPLE)?)?;
    }
    Ok(())
}
