//! The built-ins that are written in OpenCL C. Each `library/*.cl` is embedded as one piece of bitcode.

use lanefold_llvm::Module;

use super::language::NEUTRAL_TRIPLE;
use crate::{Error, libclc};

include!(concat!(env!("OUT_DIR"), "/library.rs"));

/// Whether the library leaves this function to the C library of the process.
pub(super) fn is_from_host(name: &str) -> bool {
    ["cos", "pow", "sin"].contains(&name)
}

/// libclc takes longer to open than most kernels take to compile, so it is opened only if needed.
pub(crate) fn link(module: &mut Module) -> Result<(), Error> {
    link_pieces(module)?;
    lanefold_cpu::redirect_to_library(module);
    link_pieces(module)?;
    if module.functions().iter().any(|it| it.is_declaration() && it.name().starts_with("_Z")) {
        module.link_library(&libclc::read(NEUTRAL_TRIPLE)?)?;
    }
    Ok(())
}

/// Pieces call each other, so linking one may call for another.
fn link_pieces(module: &mut Module) -> Result<(), Error> {
    let next = |module: &Module| {
        let missing = module.globals().into_iter().filter(|global| global.is_declaration());
        missing.map(|global| global.name()).find_map(|symbol| piece_with(&symbol))
    };
    while let Some(piece) = next(module) {
        module.link_library(piece)?;
    }
    Ok(())
}

fn piece_with(symbol: &str) -> Option<&'static [u8]> {
    let at = SYMBOLS.binary_search_by_key(&symbol, |&(symbol, _)| symbol).ok()?;
    Some(PIECES[SYMBOLS[at].1])
}
