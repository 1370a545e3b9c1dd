//! Reads what the header `hip/ptx.h` says about accesses and kernels, for which clang has no attributes.
//!
//! An access takes its address from a call of `__lanefold_access_NAME`, where the name is a scope or
//! one of PTX's cache operators. A kernel has an annotation.

use lanefold_ir::space;
use lanefold_llvm::{Builder, Inst, Linkage, Module, Value};
use lanefold_passes::rewrite::symbols;

/// The address of a volatile load or store passes through this, whose text names the operator. Unlike
/// metadata, it survives the optimiser.
pub(crate) const ANNOTATION: &str = "llvm.ptr.annotation";
pub(crate) const OPERATOR_PREFIX: &str = "lanefold.cache.";

const ACCESS_PREFIX: &str = "__lanefold_access_";
const MAX_REGISTERS: &str = "nvvm.maxnreg";

pub(super) fn apply(module: &Module) {
    qualify_accesses(module);
    if let Some(list) = module.variable("llvm.global.annotations") {
        list.initializer().into_iter().flat_map(Value::operands).for_each(|it| _ = annotate(it));
        // It would keep its functions alive, and its strings would end up in the program.
        list.erase();
    }
}

fn qualify_accesses(module: &Module) {
    for marker in module.functions() {
        let symbol = marker.name();
        let Some(name) = symbol.strip_prefix(ACCESS_PREFIX) else { continue };
        for call in marker.users() {
            for access in call.users().into_iter().filter(|it| it.address() == Some(call.value())) {
                match name {
                    "block" | "device" => access.set_scope(name),
                    _ => add_cache_operator(access, name),
                }
            }
            call.replace_with(call.operand(0));
        }
    }
}

fn add_cache_operator(access: Inst, operator: &str) {
    let (module, name) = (access.module(), format!("{OPERATOR_PREFIX}{operator}"));
    let text = module.variable(&name).unwrap_or_else(|| {
        let bytes = module.const_bytes(name.as_bytes());
        let text = symbols::define(&name, Linkage::Internal, bytes, space::GLOBAL);
        text.set_read_only();
        text.set_section("llvm.metadata");
        text
    });
    let index = access.address_index().expect("it is an access");
    let (address, none) = (access.operand(index), text.ty().zero());
    let args = [address, text.value(), none, module.const_i32(0), none];
    let annotated = Builder::before(access).intrinsic(ANNOTATION, address.ty(), &args);
    access.set_operand(index, annotated.value());
    // Its words stand for an object of any type.
    access.set_metadata("tbaa", None);
}

/// An entry holds a symbol, a name, a file, a line and the arguments.
fn annotate(entry: Value) -> Option<()> {
    let contents = |index| entry.element(index)?.strip_casts().as_variable()?.initializer();
    let kernel = entry.element(0)?.as_function()?;
    if contents(1)?.as_text()? == MAX_REGISTERS {
        let count = contents(4)?.element(0)?.as_uint()?;
        kernel.attributes().set_text(MAX_REGISTERS, &count.to_string());
    }
    Some(())
}
