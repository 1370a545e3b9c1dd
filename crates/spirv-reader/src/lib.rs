//! Translates SPIR-V of the Kernel execution model to the LLVM IR that clang makes of OpenCL C. Internal to
//! lanefold: its interface may change in any release.
//!
//! The IR is written as text. LLVM's builder trusts its caller with the types of operands, while its parser
//! checks them, so a module that breaks SPIR-V's rules gets an error without a second type checker here.
//!
//! Each layer uses only those above it in this list:
//!
//! | Module | Holds |
//! |---|---|
//! | `binary`, `annotations` | Instructions as words, and what names, decorations and entry points say |
//! | `target`, `types`, `value`, `mangling` | The vocabulary of the IR |
//! | `module` | Types, constants, variables and prototypes, by their ids |
//! | `body` | The function that is being written |
//! | `instructions` | One file for each family of instructions |
//! | `functions`, `kernels` | Whole functions, and the entry points with their metadata |

#![forbid(unsafe_code)]

mod annotations;
mod binary;
mod body;
mod error;
mod functions;
mod instructions;
mod kernels;
mod mangling;
mod module;
mod target;
mod types;
mod value;

use std::collections::BTreeMap;

use lanefold_llvm::Module;

use crate::annotations::Annotations;
use crate::binary::Binary;
use crate::module::Globals;

pub use binary::has_magic;
pub use error::Error;
pub use target::{Settings, Target};

/// The versions that a device may list, as major and minor numbers.
pub const VERSIONS: [(u32, u32); 5] = [(1, 0), (1, 1), (1, 2), (1, 3), (1, 4)];

/// Translates a module, and verifies the result.
pub fn translate(bytes: &[u8], name: &str, settings: &Settings) -> Result<Module, Error> {
    let binary = Binary::new(bytes)?;
    let instructions = binary.instructions()?;
    let globals = Globals::read(&instructions, settings, bytes.len())?;
    functions::translate_all(&globals, &instructions)?;
    kernels::define_all(&globals)?;
    let ill_typed = |cause| Error::Invalid(format!("its operands do not fit together: {cause}"));
    let module = Module::parse(globals.output.finish().as_bytes(), name)
        .map_err(|cause| ill_typed(cause.to_string()))?;
    module.verify().map_err(ill_typed)?;
    Ok(module)
}

/// The bytes of each specialisation constant, by its number. It fails only if the module's form is broken,
/// whatever its instructions are.
pub fn spec_constant_sizes(bytes: &[u8]) -> Result<BTreeMap<u32, usize>, Error> {
    let binary = Binary::new(bytes)?;
    let instructions = binary.known_instructions()?;
    Annotations::read(&instructions)?.spec_constant_sizes(&instructions)
}
