//! Puts a device image into the host's module, with the constructor that registers it.
//!
//! Clang's own constructor runs after the source's others, and for relocatable code calls a function that only
//! NVIDIA's linker writes. So only its list of kernels and variables is kept.

use lanefold_llvm::{Builder, Global, Inst, Linkage, Module};
use lanefold_passes::rewrite::symbols;

use crate::Error;

/// The linker puts these images end to end.
pub(super) const RELOCATABLE_SECTION: &str = ".lanefold.relocatable";
const WHOLE_SECTION: &str = ".lanefold.whole";

const REGISTER_SYMBOLS: &str = "__cuda_register_globals";
const REPLACED: [&str; 4] =
    ["__cuda_module_ctor", "__cuda_module_dtor", "__cuda_fatbin_wrapper", "__cuda_gpubin_handle"];

pub(super) fn embed(host: &mut Module, image: &[u8], is_relocatable: bool) -> Result<(), Error> {
    symbols::delete(host, REPLACED.into_iter().filter_map(|name| host.global(name)));
    if !is_relocatable && host.function(REGISTER_SYMBOLS).is_none() {
        return Ok(());
    }
    name_stubs_as_kernels(host);
    let text = format!(
        "target datalayout = {:?}\ntarget triple = {:?}\n{}",
        host.data_layout(),
        host.triple(),
        include_str!("registration.ll")
    );
    host.link(&Module::parse(text.as_bytes(), "registration.ll")?)?;
    let placeholder = |name| host.global(name).expect("the constructor refers to it");

    let bytes = symbols::define("", Linkage::Private, host.const_bytes(image), 0);
    bytes.set_read_only();
    bytes.set_alignment(1);
    bytes.set_section(if is_relocatable { RELOCATABLE_SECTION } else { WHOLE_SECTION });
    placeholder("lanefold.image").replace_with(bytes.global());

    let (group, none) = (placeholder("lanefold.link_group"), host.pointer_type(0).zero());
    group.replace_uses_with(if is_relocatable {
        placeholder("__dso_handle").value()
    } else {
        none
    });
    group.erase();

    let wanted = placeholder("lanefold.register_symbols");
    let list = host.function(REGISTER_SYMBOLS).unwrap_or_else(|| {
        let empty = host.add_function(REGISTER_SYMBOLS, wanted.value_type());
        Builder::at_end(empty.append_block("")).ret(None);
        empty.internalize();
        empty
    });
    wanted.merge_into(list.global());
    Ok(())
}

/// What each call of one of clang's registering functions ties together: a name in the device code, and the
/// host's stand-in.
pub(super) fn registered<'m>(host: &'m Module, function: &str) -> Vec<(String, Global<'m>)> {
    let read = |call: Inst<'m>| {
        let name = call.operand(2).as_variable()?.initializer()?.as_text()?;
        Some((name, call.operand(1).as_global()?))
    };
    host.calls_of(function).into_iter().filter_map(read).collect()
}

/// Plain C++ that takes a kernel's address knows it by its own name, and not by that of clang's stub.
fn name_stubs_as_kernels(host: &Module) {
    for (kernel, stub) in registered(host, "__cudaRegisterFunction") {
        if stub.linkage() == Linkage::External && host.global(&kernel).is_none() {
            host.add_alias(&kernel, stub);
        }
    }
}
