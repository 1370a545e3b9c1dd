//! Gives each `__managed__` variable one home, on the host.
//!
//! Clang defines it on the device, and leaves the host a shadow with no value. The shadow gets the value, and
//! the kernels import the shadow, so host code can use the variable before any device code is loaded.

use std::collections::HashMap;

use lanefold_llvm::{Module, Value, Variable};
use lanefold_passes::rewrite::symbols;

use super::registration::registered;
use crate::targets::cpu::embedded::MANAGED_PREFIX;
use crate::{Error, demangle};

/// The headers mark the variables with this.
const SECTION: &str = "lanefold.managed";

pub(super) fn move_to_host(
    device: &Module,
    host: &Module,
    is_relocatable: bool,
) -> Result<(), Error> {
    let shadows: HashMap<_, _> = registered(host, "__cudaRegisterVar").into_iter().collect();
    for variable in device.variables().into_iter().filter(|it| it.section() == SECTION) {
        let name = variable.name();
        variable.set_section("");
        if let Some(value) = variable.initializer() {
            // One that the host does not name is like any other of the device's.
            let Some(shadow) = shadows.get(&name).and_then(|it| it.as_variable()) else { continue };
            initialise(shadow, value).ok_or_else(|| {
                let name = demangle::of_variable(&name);
                Error::input(format!(
                    "the __managed__ variable '{name}' cannot start as an address"
                ))
            })?;
        } else if !is_relocatable {
            // It is reported as undefined.
            continue;
        }
        let (ty, space) = (variable.value_type(), variable.address_space());
        let import = device.add_variable(&format!("{MANAGED_PREFIX}{name}"), ty, space);
        import.set_alignment(variable.alignment());
        symbols::unlist(device, &[variable.global()]);
        variable.merge_into(import.global());
    }
    Ok(())
}

fn initialise(shadow: Variable, value: Value) -> Option<()> {
    let host = shadow.module();
    let copy = match value.is_zero() || value.is_undefined() {
        true => shadow.value_type().zero(),
        false => host.const_bytes(&bytes_of(value)?),
    };
    shadow.redefine(copy, 0);
    Some(())
}

/// `None` if it holds an address.
fn bytes_of(value: Value) -> Option<Vec<u8>> {
    let (constant, byte) = (symbols::define_constant("", value, 0), value.module().int_type(8));
    let read = |offset| match constant.const_offset(offset).const_load(byte)? {
        padding if padding.is_undefined() => Some(0),
        number => Some(number.as_uint()? as u8),
    };
    let bytes = (0..value.ty().size()).map(read).collect();
    constant.erase();
    bytes
}
