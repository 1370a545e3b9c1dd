//! Shows the host's linker what relocatable device code defines and needs.
//!
//! Each such symbol gets a stand-in of one byte in the host's object. Any linker then takes the members of
//! archives that kernels need, and reports what is missing or defined twice:
//!
//! ```text
//! main.o:(.data.rel.ro.main.cu:12+0x0): undefined reference to `area(int) [clone .device]'
//! ```

use lanefold_ir::names::symbol::INTERNAL_PREFIX;
use lanefold_ir::{Builtin, space};
use lanefold_llvm::{Global, Inst, Linkage, Module};
use lanefold_passes::analysis::references::symbols_in;
use lanefold_passes::rewrite::symbols;

use crate::frontends::hip;
use crate::toolchain::library;
use crate::{Dialect, Error};

pub(super) fn export(device: &Module, host: &Module) {
    for symbol in device.globals().into_iter().filter(|it| !it.is_declaration()) {
        let linkage = match symbol.linkage() {
            Linkage::External => Linkage::External,
            Linkage::WeakAny | Linkage::WeakOdr => Linkage::WeakAny,
            _ => continue,
        };
        symbols::define(&stand_in(&symbol.name()), linkage, host.int_type(8).zero(), 0)
            .set_read_only();
    }
}

pub(super) fn import(imports: &[Global], host: &Module) {
    for symbol in imports {
        let name = stand_in(&symbol.name());
        let wanted = host.add_variable(&name, host.int_type(8), 0);
        let reference =
            symbols::define(&format!("{name}.use"), Linkage::WeakAny, wanted.value(), 0);
        // Linkers name the section of a reference that they cannot resolve.
        if let Some(place) = first_use(*symbol).and_then(|inst| inst.location()) {
            let file = place.file.rsplit('/').next().unwrap_or_default();
            reference.set_section(&format!(".data.rel.ro.{file}:{}", place.line));
        }
    }
}

/// The symbols that only another source could define.
pub(super) fn imports(device: &Module, dialect: Dialect) -> Result<Vec<Global<'_>>, Error> {
    let mut completed = device.duplicate("device code")?;
    hip::adapt(&mut completed, dialect, None)?;
    hip::finish(&mut completed)?;
    library::CPU.link(&mut completed)?;
    Ok(device.globals().into_iter().filter(|it| is_of_another_source(*it, &completed)).collect())
}

pub(super) fn first_use(symbol: Global<'_>) -> Option<Inst<'_>> {
    // A variable is as a rule used through a constant cast.
    let indirect = || symbol.module().insts().find(|it| symbols_in(it.value()).contains(&symbol));
    symbol.users().pop().or_else(indirect)
}

fn stand_in(symbol: &str) -> String {
    format!("{symbol}.device")
}

/// Whether it is still only declared in `completed`, which has the built-in libraries, and is no built-in.
fn is_of_another_source(symbol: Global, completed: &Module) -> bool {
    let name = symbol.name();
    let is_reserved = ["__", "llvm.", INTERNAL_PREFIX].iter().any(|it| name.starts_with(it));
    let is_built_in = symbol.as_function().and_then(Builtin::of).is_some()
        || library::is_from_host(&name)
        || ["malloc", "free"].contains(&name.as_str());
    symbol.is_declaration()
        && symbol.is_used()
        && symbol.linkage() == Linkage::External
        && symbol.address_space() != space::LOCAL
        && !is_reserved
        && !is_built_in
        && completed.global(&name).is_some_and(Global::is_declaration)
}

/// Lets the kernels of one source be checked by themselves.
pub(super) fn define_dummy(symbol: Global) {
    if let Some(function) = symbol.as_function() {
        symbols::make_trap(function);
    } else if let Some(variable) = symbol.as_variable() {
        variable.redefine(symbol.module().int_type(8).zero(), symbol.address_space());
    }
}
