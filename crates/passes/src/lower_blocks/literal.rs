//! Rewrites the built-ins that clang calls with a block literal, `{ size, align, invoke, ... }`.
//!
//! ```text
//! @__enqueue_kernel_varargs(%q, 0, %range, @kernel, %literal, 1, %sizes)
//!   =>  @__spirv_EnqueueKernel(%q, 0, %range, 0, null, null, @kernel, %literal, 24, 8, %size0)
//! ```

use lanefold_llvm::{Builder, Function, Inst, Module, Opcode, Type, TypeKind, Value};
use rustc_hash::FxHashMap;

use super::built_in::{BlockBuiltin, Declarations};
use super::origin::is_pointer;
use super::variables::{self, Accesses};
use crate::Diagnostic;
use crate::analysis::address::is_alloca;
use crate::analysis::phi_web::base_and_offset;
use crate::analysis::references::Users;

/// Where a literal holds its size and its alignment, each an `i32`.
const EXTENT_OFFSETS: [i64; 2] = [0, 4];
/// Where it holds the address of its function.
pub const INVOKE_OFFSET: i64 = 8;
/// More local sizes than a kernel could have parameters for.
const TOO_MANY_SIZES: u64 = 1 << 12;

pub fn rewrite_built_ins<'m>(
    module: &'m Module,
    declared: &[Function<'m>],
    declarations: &mut Declarations<'m>,
) -> Vec<Diagnostic> {
    let kernels = kernels_by_handle(module);
    let mut errors = Vec::new();
    let users = Users::of(declared.iter().map(|function| function.global())).insts;
    for call in users.into_iter().rev() {
        if let Some(callee) = call.callee()
            && let Some(built_in) = BlockBuiltin::clang(callee)
            && rewrite(call, built_in, &kernels, declarations).is_none()
        {
            let name = callee.name();
            let error = Diagnostic::error(format!("cannot lower this call of '{name}'")).at(call);
            let note = "it must take a kernel, a literal, and a constant number of sizes";
            errors.push(error.note(note));
        }
    }
    errors
}

/// On AMD GPUs clang passes a handle, which the block's kernel names as `!associated`.
fn kernels_by_handle(module: &Module) -> FxHashMap<Value<'_>, Value<'_>> {
    let mut kernels = FxHashMap::default();
    for kernel in module.functions() {
        let handle = kernel.metadata("associated").and_then(|node| node.operand(0)?.as_constant());
        kernels.extend(handle.and_then(Value::as_variable).map(|it| (it.value(), kernel.value())));
    }
    kernels
}

fn rewrite<'m>(
    call: Inst<'m>,
    built_in: BlockBuiltin,
    kernels: &FxHashMap<Value<'m>, Value<'m>>,
    declarations: &mut Declarations<'m>,
) -> Option<()> {
    let index = built_in.block_index(call)?;
    let size_count = match call.args()[index + 1..] {
        [literal] if is_pointer(literal) => 0,
        [literal, count, sizes] if is_pointer(literal) && is_pointer(sizes) => {
            count.as_uint().filter(|&count| count < TOO_MANY_SIZES)?
        }
        _ => return None,
    };
    let [kernel, literal] = [index, index + 1].map(|index| call.operand(index));
    if kernel.strip_casts().as_global().is_none() || constant_extent(literal).is_none() {
        variables::promote_around(call.function(), [kernel, literal]);
    }
    let (kernel, literal) = (call.operand(index).strip_casts(), call.operand(index + 1));

    let (module, builder) = (call.module(), Builder::before(call));
    let load =
        |ty, base, offset| builder.load(ty, builder.offset(base, module.const_i64(offset))).value();
    let mut rest = vec![kernels.get(&kernel).copied().unwrap_or(kernel), literal];
    rest.extend(constant_extent(literal).unwrap_or_else(|| {
        EXTENT_OFFSETS.map(|offset| load(module.int_type(32), literal, offset))
    }));
    for number in 0..size_count {
        let sizes = call.operand(index + 3);
        let ty = size_type(sizes);
        rest.push(load(ty, sizes, (number * ty.size()) as i64));
    }
    built_in.rewrite(call, index, rest, declarations);
    Some(())
}

/// The `size_t` of an array of local sizes.
fn size_type(sizes: Value<'_>) -> Type<'_> {
    let alloca = base_and_offset(sizes).0.as_inst().filter(|it| it.opcode() == Opcode::Alloca);
    match alloca.map(|alloca| alloca.allocated_type().kind()) {
        Some(TypeKind::Array(element, _)) if matches!(element.int_bits(), Some(32 | 64)) => element,
        _ => sizes.module().int_type(sizes.module().pointer_type(0).bits() as u32),
    }
}

/// A literal's size and alignment, if it is a constant or a variable that is given each once.
pub fn constant_extent(literal: Value<'_>) -> Option<[Value<'_>; 2]> {
    let (base, 0) = base_and_offset(literal) else { return None };
    let word = literal.module().int_type(32);
    let [size, alignment] = if is_alloca(base) {
        let accesses = Accesses::of(base).direct;
        EXTENT_OFFSETS.map(|offset| {
            let writes_it = |(it, at): &&(Inst, i64)| it.opcode() == Opcode::Store && *at == offset;
            let mut stores = accesses.iter().filter(writes_it).map(|(store, _)| store.operand(0));
            stores.next().filter(|first| first.ty() == word && stores.all(|it| it == *first))
        })
    } else {
        let variable = base.as_variable()?;
        EXTENT_OFFSETS.map(|offset| variable.const_offset(offset as u64).const_load(word))
    };
    Some([size?, alignment?]).filter(|extent| extent.iter().all(|it| it.as_uint().is_some()))
}
