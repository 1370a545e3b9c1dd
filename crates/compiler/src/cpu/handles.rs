//! Images, samplers, queues and events, which clang gives types of their own for a SPIR triple.

use lanefold_llvm::{Function, Module, TypeKind};

use crate::Error;

const OPENING: &str = "target(\"spirv.";
const HANDLES: [&str; 4] = ["Image\"", "Sampler\"", "Queue\"", "DeviceEvent\""];

/// Makes them the pointers that they are for every other triple. LLVM has no way to change a type
/// in place, so the module passes through its text. No string there holds a bare quotation mark, so
/// only types match.
pub(super) fn make_pointers(module: Module) -> Result<Module, Error> {
    let has_any = |function: &Function| {
        let ty = function.value_type();
        ty.params().into_iter().chain([ty.return_type()]).any(|it| it.kind() == TypeKind::Target)
    };
    if !module.functions().iter().any(has_any) {
        return Ok(module);
    }
    let text = module.to_string();
    let mut pieces = text.split(OPENING);
    let mut retyped = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_handle = HANDLES.iter().any(|name| piece.starts_with(name));
        match piece.split_once(')').filter(|_| is_handle) {
            Some((_, rest)) => retyped.extend(["ptr", rest]),
            None => retyped.extend([OPENING, piece]),
        }
    }
    Ok(Module::parse(retyped.as_bytes(), "program")?)
}
