//! Chooses the version of the code object, which decides where a kernel finds its implicit arguments.

use lanefold_llvm::Module;
use lanefold_passes::Processor;

use crate::toolchain::rocm::{Rocm, VERSIONS, code_object_version};
use crate::{Error, Options};

const FIRST_WITH_FAMILIES: u64 = 6;

/// Its value is a hundred times the version.
const FLAG: &str = "amdhsa_code_object_version";

/// Checks the module's version, and gives it one if it has none.
pub(super) fn settle(
    module: &Module,
    processor: &Processor,
    options: &Options,
    rocm: Option<&Rocm>,
) -> Result<u64, Error> {
    let stated = module.flag(FLAG).map(|flag| flag / 100);
    let version = stated.unwrap_or_else(|| code_object_version(options, rocm));
    if !VERSIONS.contains(&version) || options.code_object_version.is_some_and(|it| it != version) {
        let wanted = code_object_version(options, rocm);
        return Err(Error::input(format!(
            "the IR was compiled for code objects of version {version}, not of version {wanted}"
        )));
    }
    if processor.name.ends_with("-generic") && version < FIRST_WITH_FAMILIES {
        return Err(Error::Request(format!(
            "{} needs code objects of version {FIRST_WITH_FAMILIES}, not of version {version}",
            processor.name
        )));
    }
    if stated.is_none() {
        module.add_flag(FLAG, 100 * version as u32);
    }
    Ok(version)
}
