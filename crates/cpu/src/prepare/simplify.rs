//! Removes from the optimised kernel what would mislead or hinder the later stages.

use lanefold_ir::Patterns;
use lanefold_ir::space::LOCAL;
use lanefold_llvm::{Builder, Function, Inst, Opcode, Value};
use rustc_hash::FxHashMap;

/// A copy or fill of up to this many bytes becomes loads and stores, which can be vectorised.
const MAX_EXPANDED_BYTES: u64 = 256;
const WORDS_PER_ACCESS: u64 = 4;

/// Hints that speak of one work-item's execution, and are false or useless for a group's.
const HINTS: [&str; 7] = [
    "llvm.assume",
    "llvm.donothing",
    "llvm.experimental.noalias.scope.decl",
    "llvm.invariant.end",
    "llvm.lifetime.end",
    "llvm.lifetime.start",
    "llvm.var.annotation",
];

/// Memory may be reused at another type after a barrier, and the barrier is about to go.
const ALIAS_METADATA: [&str; 5] =
    ["tbaa", "tbaa.struct", "alias.scope", "noalias", "invariant.load"];

pub fn drop_hints(kernel: Function) {
    for inst in kernel.insts() {
        if inst.intrinsic_name().is_some_and(|name| HINTS.contains(&name.as_str())) {
            inst.erase();
        } else if inst.address().is_some() || inst.is_call() {
            ALIAS_METADATA.into_iter().for_each(|kind| inst.set_metadata(kind, None));
        }
        // A host that passes an array of `float` for `float4` need not have aligned it so.
        if inst.address().is_some() && !inst.is_atomic() {
            inst.set_alignment(
                inst.alignment().min(inst.accessed_type().scalar().alignment()).min(8),
            );
        }
    }
}

pub fn expand_small_transfers(kernel: Function) {
    for call in kernel.insts().into_iter().filter(|inst| inst.opcode() == Opcode::Call) {
        let is_fill = match call.intrinsic_name().as_deref() {
            Some("llvm.memset") => true,
            Some("llvm.memcpy" | "llvm.memmove") => false,
            _ => continue,
        };
        let is_small = |bytes: &u64| *bytes <= MAX_EXPANDED_BYTES && bytes.is_multiple_of(4);
        if let Some(bytes) = call.operand(2).as_uint().filter(is_small)
            && call.operand(3).is_zero()
        {
            expand(call, bytes / 4, is_fill);
        }
    }
}

fn expand(call: Inst, words: u64, is_fill: bool) {
    let (b, word) = (Builder::before(call), call.module().int_type(32));
    let alignment = |index| call.param_attributes(index).number("align").unwrap_or(1).min(4);
    let read = |start: u64| {
        let count = WORDS_PER_ACCESS.min(words - start) as u32;
        if is_fill {
            return b.splat(
                b.mul(b.resize(call.operand(1), word, false), word.const_int(0x0101_0101)),
                count,
            );
        }
        let load = b.load(word.vector(count), b.advance(call.operand(1), 4 * start as i64));
        load.set_alignment(alignment(1));
        load.value()
    };
    // All is read before any is written, since the two may overlap.
    let pieces: Vec<_> =
        (0..words).step_by(WORDS_PER_ACCESS as usize).map(|start| (start, read(start))).collect();
    for (start, piece) in pieces {
        b.store(piece, b.advance(call.operand(0), 4 * start as i64)).set_alignment(alignment(0));
    }
    call.erase();
}

/// Lets accesses through generic pointers show that they are to the frame, where they need neither
/// masks nor locks. HIP and CUDA reach all their shared memory that way.
pub fn narrow_generic_accesses(kernel: Function) {
    let mut narrowed = FxHashMap::default();
    for access in kernel.insts() {
        let Some(index) = access.address_index() else { continue };
        let address = access.operand(index);
        if address.ty().address_space() != Some(LOCAL)
            && let Some(local) = narrow(address, &mut narrowed)
        {
            access.set_operand(index, local);
        }
    }
}

/// The same address as a local pointer, if it is an offset from one.
fn narrow<'m>(
    address: Value<'m>,
    known: &mut FxHashMap<Value<'m>, Option<Value<'m>>>,
) -> Option<Value<'m>> {
    if address.ty().address_space() == Some(LOCAL) {
        return Some(address);
    }
    if let Some(&local) = known.get(&address) {
        return local;
    }
    let inst = address.as_inst()?;
    let local = match inst.opcode() {
        Opcode::AddrSpaceCast => narrow(inst.operand(0), known),
        Opcode::GetElementPtr => {
            let offsets = inst.gep_offsets().filter(|it| it.scaled.iter().all(|term| term.1 >= 0));
            narrow(inst.operand(0), known).zip(offsets).map(|(base, offsets)| {
                let b = Builder::before(inst);
                let step = |from, &(index, scale): &(Value<'m>, i64)| {
                    b.gep(b.module().int_type(8).array(scale as u64), from, &[index])
                };
                b.advance(offsets.scaled.iter().fold(base, step), offsets.constant)
            })
        }
        _ => None,
    };
    known.insert(address, local);
    local
}
