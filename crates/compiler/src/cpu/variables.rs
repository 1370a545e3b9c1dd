//! Program-scope variables, which must exist once although each kernel is compiled by itself.

use lanefold_llvm::{FileKind, Linkage, Machine, Module, Variable};
use lanefold_passes::Diagnostic;
use lanefold_passes::analysis::local::LOCAL_SPACE;
use lanefold_passes::analysis::mentions::symbols_in;

use crate::Error;

/// Keeps the variables' names apart from those of the process.
const PREFIX: &str = "lanefold.variable.";

/// Moves the writable variables to an object file, if there are any, and leaves declarations.
pub(super) fn share(module: &Module, machine: &Machine) -> Result<Option<Vec<u8>>, Error> {
    let is_shared = |variable: &Variable| {
        !variable.is_declaration()
            && !variable.is_read_only()
            && variable.address_space() != LOCAL_SPACE
            && variable.linkage() != Linkage::Appending
    };
    let shared: Vec<_> = module.variables().into_iter().filter(is_shared).collect();
    if shared.is_empty() {
        return Ok(None);
    }
    for variable in &shared {
        if symbols_in(variable.value()).iter().any(|symbol| symbol.as_function().is_some()) {
            let message = format!(
                "the variable '{}' starts as a function's address, which cannot be used on the CPU",
                variable.name()
            );
            return Err(Diagnostic::error(message).into());
        }
        variable.set_name(&format!("{PREFIX}{}", variable.name()));
        variable.internalize();
        variable.set_linkage(Linkage::External);
    }

    let mut data = Module::parse(&module.to_bitcode(), "variables")?;
    for global in data.globals().into_iter().filter(|global| !global.name().starts_with(PREFIX)) {
        match global.name().starts_with("llvm.") && global.as_variable().is_some() {
            true => global.erase(),
            false if global.is_declaration() => {}
            false => global.internalize(),
        }
    }
    machine.adopt(&data);
    data.strip_debug_info();
    data.run_passes("globaldce", None)?;

    // A new declaration, unlike the old variable, is not assumed to lie near the code.
    for variable in shared {
        let (name, ty, space) = (variable.name(), variable.value_type(), variable.address_space());
        let declaration = module.add_variable("", ty, space);
        variable.replace_uses_with(declaration.value());
        variable.erase();
        declaration.set_name(&name);
    }
    Ok(Some(machine.emit(&mut data, FileKind::Object)?))
}
