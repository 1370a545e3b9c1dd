use crate::Error;
use lanefold_llvm::Module;
pub(super) fn link(_module: &mut Module) -> Result<(), Error> {
    Ok(())
}
