//! Turns small copies and fills into the widest accesses that their alignment allows. The code generator
//! would move at most 8 bytes at once, and from 128 bytes on only one.

use lanefold_llvm::{Builder, Inst, Module, Opcode, Type};

/// The widest access.
const VECTOR_BYTES: u64 = 16;
/// Up to this size a struct is likely to end up in registers.
const VALUE_BYTES: u64 = 64;
/// All of these are loaded before any is stored, so that the loads can overlap.
const BATCH_ACCESSES: usize = 16;
/// Longer transfers stay loops.
const MAX_ACCESSES: u64 = 64;

/// For before the optimiser, which would cut a copy of a `float4` into its used and its unused part.
pub(super) fn widen_copies_of_values(module: &Module) {
    let is_of_value = |it: &Transfer| {
        // The optimiser reads a constant in place of its copy, which is better still.
        it.alignment >= VECTOR_BYTES && it.bytes <= VALUE_BYTES && !it.call.operand(1).is_constant()
    };
    transfers(module).filter(is_of_value).for_each(Transfer::expand);
}

/// For after the optimiser, which makes copies and fills of its own.
pub(super) fn widen_all_copies(module: &Module) {
    transfers(module).for_each(Transfer::expand);
}

fn transfers(module: &Module) -> impl Iterator<Item = Transfer<'_>> {
    module.insts().filter_map(Transfer::of)
}

struct Transfer<'m> {
    call: Inst<'m>,
    bytes: u64,
    /// What holds for both addresses.
    alignment: u64,
    is_fill: bool,
}

impl<'m> Transfer<'m> {
    fn of(call: Inst<'m>) -> Option<Self> {
        let name = (call.opcode() == Opcode::Call).then(|| call.intrinsic_name())??;
        let (is_fill, most_accesses) = match name.as_str() {
            "llvm.memset" => (true, MAX_ACCESSES),
            "llvm.memcpy" => (false, MAX_ACCESSES),
            // The two may overlap, so it must be one batch, even with four narrower accesses at its end.
            "llvm.memmove" => (false, BATCH_ACCESSES as u64 - 4),
            _ => return None,
        };
        let aligned = |index| call.param_attributes(index).number("align").unwrap_or(1);
        let alignment = aligned(0).min(if is_fill { u64::MAX } else { aligned(1) });
        let (bytes, is_volatile) = (call.operand(2).as_uint()?, !call.operand(3).is_zero());
        let is_short = bytes / alignment.min(VECTOR_BYTES) <= most_accesses;
        (is_short && !is_volatile).then_some(Transfer { call, bytes, alignment, is_fill })
    }

    fn expand(self) {
        let (b, module) = (Builder::before(self.call), self.call.module());
        let at = |operand, offset| {
            let (start, offset) = (self.call.operand(operand), module.const_i64(offset as i64));
            b.element_within(module.int_type(8), start, offset)
        };
        let read = |&(offset, bytes): &(u64, u64)| {
            let ty = piece_type(module, bytes);
            if self.is_fill {
                return b.bitcast(b.splat(self.call.operand(1), bytes as u32), ty);
            }
            let load = b.load(ty, at(1, offset));
            load.set_alignment(bytes);
            load.value()
        };
        for batch in self.pieces().chunks(BATCH_ACCESSES) {
            let values: Vec<_> = batch.iter().map(read).collect();
            for (value, &(offset, bytes)) in values.into_iter().zip(batch) {
                b.store(value, at(0, offset)).set_alignment(bytes);
            }
        }
        self.call.erase();
    }

    /// The offset and the size of each access.
    fn pieces(&self) -> Vec<(u64, u64)> {
        let (mut pieces, mut offset) = (Vec::new(), 0);
        while offset < self.bytes {
            let bytes = self.alignment.min(VECTOR_BYTES).min(1 << (self.bytes - offset).ilog2());
            pieces.push((offset, bytes));
            offset += bytes;
        }
        pieces
    }
}

fn piece_type(module: &Module, bytes: u64) -> Type<'_> {
    match bytes {
        VECTOR_BYTES => module.int_type(32).vector(4),
        _ => module.int_type(8 * bytes as u32),
    }
}
